package importer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

// The keys of an import Secret, in the order to apply them.
const (
	CRDsKey   = "crds.yaml"
	ImportKey = "import.yaml"
)

const (
	fieldManager  = "axle-import"
	bootstrapRole = "axle:bootstrap"
)

// SecretKey names the Secret that holds a cluster's import manifests.
func SecretKey(cluster string) client.ObjectKey {
	return client.ObjectKey{Namespace: cluster, Name: cluster + "-import"}
}

// BootstrapUser is the identity of the token in a cluster's import manifests.
func BootstrapUser(cluster string) string {
	return "system:serviceaccount:" + cluster + ":" + bootstrapAccount(cluster).Name
}

// Made names what the importer may have made for a cluster.
func Made(cluster string) []client.Object {
	return []client.Object{
		bootstrapBinding(cluster),
		bootstrapAccount(cluster),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: SecretKey(cluster).Name}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: join.RenewedTokenSecret}},
	}
}

func bootstrapAccount(cluster string) *corev1.ServiceAccount {
	const suffix = "-bootstrap-sa"
	prefix := cluster[:min(len(cluster), validation.DNS1123LabelMaxLength-len(suffix))]
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: prefix + suffix}}
}

func bootstrapBinding(cluster string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: bootstrapRole + ":" + cluster},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: bootstrapRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: cluster, Name: bootstrapAccount(cluster).Name}},
	}
}

// issuer makes import manifests.
type issuer struct {
	client   client.Client
	endpoint Endpoint
	image    string
	lifetime time.Duration
	// pullSecret, if any, is the .dockerconfigjson for image.
	pullSecret []byte
	// digest covers what all clusters' manifests have in common.
	digest [sha256.Size]byte
}

// token returns a new token with which to ask for the cluster's certificate, and the account that it belongs to.
func (i *issuer) token(ctx context.Context, cluster *clusterv1.ManagedCluster) (authenticationv1.TokenRequestStatus, *corev1.ServiceAccount, error) {
	account := bootstrapAccount(cluster.Name)
	for _, obj := range []client.Object{bootstrapBinding(cluster.Name), account} {
		// A detach deletes these itself; the owner covers a cluster whose finalizer was taken off by hand.
		obj.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: clusterv1.GroupName + "/v1", Kind: "ManagedCluster", Name: cluster.Name, UID: cluster.UID}})
		if err := kube.Apply(ctx, i.client, fieldManager, obj); err != nil {
			return authenticationv1.TokenRequestStatus{}, nil, err
		}
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(i.lifetime.Seconds()))}}
	if err := i.client.SubResource("token").Create(ctx, account, request); err != nil {
		return authenticationv1.TokenRequestStatus{}, nil, fmt.Errorf("requesting a bootstrap token: %w", err)
	}
	return request.Status, account, nil
}

// reachableFrom tells whether the hub has an address that a cluster's agent can use.
func (i *issuer) reachableFrom(cluster *clusterv1.ManagedCluster) bool {
	return !i.endpoint.internal || cluster.Labels[selfLabel] == "true"
}

func (i *issuer) objects(cluster *clusterv1.ManagedCluster, token, spokeURL string) ([]*unstructured.Unstructured, error) {
	if !i.reachableFrom(cluster) {
		return nil, errNoHubURL
	}
	bootstrap, err := i.endpoint.kubeconfig(token)
	if err != nil {
		return nil, err
	}
	agent := deploy.Klusterlet{Cluster: cluster.Name, Image: i.image, PullSecret: i.pullSecret, Bootstrap: bootstrap, SpokeURL: spokeURL}
	if err := shape(&agent, cluster); err != nil {
		return nil, err
	}
	return agent.Objects()
}

// revision changes when a cluster's manifests would differ in more than their token.
func (i *issuer) revision(cluster *clusterv1.ManagedCluster) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%x %q", i.digest, shapeOf(cluster))))
}

// manifests is the data of an import Secret.
func (i *issuer) manifests(cluster *clusterv1.ManagedCluster, token string) (map[string][]byte, error) {
	crds, err := claimCRD()
	if err != nil {
		return nil, err
	}
	objects, err := i.objects(cluster, token, "")
	if err != nil {
		return nil, err
	}
	agent, err := stream(objects)
	return map[string][]byte{CRDsKey: crds, ImportKey: agent}, err
}

var claimCRD = sync.OnceValues(func() ([]byte, error) {
	crds, err := deploy.ClusterClaimCRD()
	if err != nil {
		return nil, err
	}
	return stream(crds)
})

func stream(objects []*unstructured.Unstructured) ([]byte, error) {
	var text []byte
	for _, obj := range objects {
		document, err := yaml.Marshal(obj)
		if err != nil {
			return nil, err
		}
		text = append(append(text, "---\n"...), document...)
	}
	return text, nil
}
