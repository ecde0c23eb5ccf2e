package registration

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/join"
)

// tokenPoll is well inside the fifth of a token's life by which its successor is early.
const tokenPoll = time.Hour

var applyOptions = metav1.ApplyOptions{FieldManager: "klusterlet", Force: true}

func (c *Cluster) secrets() coreclient.SecretInterface {
	return c.client.CoreV1().Secrets(join.AgentNamespace)
}

// Identity implements Spoke. A new agent takes the cluster's own ID, so that the hub knows it again if its Secret is lost.
func (c *Cluster) Identity(ctx context.Context) (Identity, error) {
	secret, err := c.secrets().Get(ctx, join.IdentitySecret, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return Identity{}, err
	}
	if identity := identityFrom(secret.Data); identity.Agent != "" {
		return identity, nil
	}
	system, err := c.client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	return Identity{Agent: string(system.UID)}, err
}

// SaveIdentity implements Spoke.
func (c *Cluster) SaveIdentity(ctx context.Context, identity Identity) error {
	data, err := identity.data()
	if err != nil {
		return err
	}
	// Replaced whole, since another agent may own keys that must go.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: join.IdentitySecret}, Data: data}
	if _, err = c.secrets().Update(ctx, secret, metav1.UpdateOptions{}); apierrors.IsNotFound(err) {
		_, err = c.secrets().Create(ctx, secret, metav1.CreateOptions{})
	}
	return err
}

// KeepToken takes each new bootstrap token that the hub offers, until ctx ends. An imported cluster can thereby
// join again after an outage that its certificate did not survive, however long ago it was imported.
func (c *Cluster) KeepToken(ctx context.Context, hub *rest.Config, cluster string) error {
	offers, err := coreclient.NewForConfig(hub)
	if err != nil {
		return err
	}
	faults := complaints{}
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		offer, err := offers.Secrets(cluster).Get(ctx, join.RenewedTokenSecret, metav1.GetOptions{})
		if err == nil {
			err = c.replaceToken(ctx, hub.Host, string(offer.Data[join.TokenKey]))
		}
		// The original hub offers none, and forbids asking.
		if !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			faults.note(ctx, "renewing the bootstrap token", err)
		}
	}, tokenPoll, leaseJitter, true)
	return nil
}

func (c *Cluster) replaceToken(ctx context.Context, server, token string) error {
	secret, err := c.secrets().Get(ctx, join.BootstrapSecret, metav1.GetOptions{})
	if err != nil {
		return err
	}
	config, err := clientcmd.Load(secret.Data[join.KubeconfigKey])
	if err != nil || hubOf(config).Server != server {
		return fmt.Errorf("secret %s is not a kubeconfig for %s", join.BootstrapSecret, server)
	}
	user := config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo]
	if user == nil || user.Token == "" || user.Token == token || token == "" {
		return nil
	}
	user.Token = token
	if secret.Data[join.KubeconfigKey], err = clientcmd.Write(*config); err != nil {
		return err
	}
	_, err = c.secrets().Update(ctx, secret, metav1.UpdateOptions{})
	return err
}

// Uninstall removes the agent's identity and, if it was imported, the agent. What it applied stays, as do its CRDs.
func (c *Cluster) Uninstall(ctx context.Context) error {
	if err := c.secrets().Delete(ctx, join.IdentitySecret, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return err
	}
	bindings := c.client.RbacV1().ClusterRoleBindings()
	binding, err := bindings.Get(ctx, join.AgentBinding, metav1.GetOptions{})
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	// Deleting either the binding or the namespace ends the agent's rights, so the one must take the other along.
	owner := metav1apply.OwnerReference().WithAPIVersion(rbacv1.SchemeGroupVersion.String()).WithKind("ClusterRoleBinding").WithName(binding.Name).WithUID(binding.UID)
	if _, err := c.client.CoreV1().Namespaces().Apply(ctx, corev1apply.Namespace(join.AgentNamespace).WithOwnerReferences(owner), applyOptions); err != nil {
		return err
	}
	return bindings.Delete(ctx, binding.Name, metav1.DeleteOptions{})
}
