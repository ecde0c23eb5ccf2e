package backup

import (
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

var (
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	accountKind   = schema.GroupKind{Kind: "ServiceAccount"}
	bindingKind   = schema.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"}
	leaseKind     = schema.GroupKind{Group: coordinationv1.GroupName, Kind: "Lease"}

	siteKind         = schema.ParseGroupKind("ClusterInstance.siteconfig.open-cluster-management.io")
	workKind         = schema.ParseGroupKind("ManifestWork.work.open-cluster-management.io")
	payloadKind      = schema.ParseGroupKind("Payload.axlefleet.io")
	subscriptionKind = schema.ParseGroupKind("Subscription.apps.open-cluster-management.io")
	rolloutKind      = schema.ParseGroupKind("Rollout.axlefleet.io")
	tenantKind       = schema.ParseGroupKind("Tenant.tenantoperator.stakater.com")
	handleKind       = schema.ParseGroupKind("Cluster.fleet.cattle.io")
	imageInstallKind = schema.ParseGroupKind("ImageClusterInstall.extensions.hive.openshift.io")
	nodePoolKind     = schema.ParseGroupKind("NodePool.hypershift.openshift.io")
)

// companions are the kinds that are not the hub's own, and are taken from its namespaces. Each comes before those whose
// controllers read it: an installer that finds an installed ClusterDeployment starts no installation.
var companions = parseKinds(`Secret ConfigMap ServiceAccount Role.rbac.authorization.k8s.io RoleBinding.rbac.authorization.k8s.io
	Lease.coordination.k8s.io ExternalSecret.external-secrets.io SealedSecret.bitnami.com
	ClusterImageSet.hive.openshift.io ClusterDeployment.hive.openshift.io
	AgentClusterInstall.extensions.hive.openshift.io ImageClusterInstall.extensions.hive.openshift.io
	NMStateConfig.agent-install.openshift.io InfraEnv.agent-install.openshift.io Agent.agent-install.openshift.io
	HardwareData.metal3.io HostFirmwareSettings.metal3.io HostFirmwareComponents.metal3.io HostUpdatePolicy.metal3.io BareMetalHost.metal3.io
	HostedCluster.hypershift.openshift.io NodePool.hypershift.openshift.io AnsibleJob.tower.ansible.com`)

var (
	// requests are answered within minutes, to someone who is waiting.
	requests = parseKinds("CostQuery.axlefleet.io ClusterRegistration.fleet.cattle.io")
	// Of each of the singletons, only the oldest object counts.
	singletons = parseKinds("IntegrationConfig.tenantoperator.stakater.com Extensions.tenantoperator.stakater.com")
	// referrers name Secrets, ConfigMaps and hosts in other namespaces of the hub.
	referrers = append([]schema.GroupKind{siteKind, handleKind}, singletons...)
)

func parseKinds(names string) (kinds []schema.GroupKind) {
	for name := range strings.FieldsSeq(names) {
		kinds = append(kinds, schema.ParseGroupKind(name))
	}
	return kinds
}

// ownKinds returns the kinds that the hub serves and a backup holds, as they are stored. Works come last: the hub's own
// agent runs throughout a restore, and what its works hold may be objects of the hub.
func ownKinds() ([]schema.GroupVersionKind, error) {
	crds, err := deploy.HubCRDs()
	if err != nil {
		return nil, err
	}
	var first, last []schema.GroupVersionKind
	for _, obj := range crds {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, crd); err != nil {
			return nil, err
		}
		stored, err := apihelpers.GetCRDStorageVersion(crd)
		switch kind := (schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); {
		case err != nil:
			return nil, err
		case kind == workKind:
			last = append(last, kind.WithVersion(stored))
		case !slices.Contains(requests, kind):
			first = append(first, kind.WithVersion(stored))
		}
	}
	return append(first, last...), nil
}

func kindOf(obj *object) schema.GroupKind { return obj.GroupVersionKind().GroupKind() }

func describe(obj *object) string { return kube.Describe(obj.GetKind(), obj) }

func text(obj *object, path ...string) string {
	value, _, _ := unstructured.NestedString(obj.Object, path...)
	return value
}

// isLocal tells whether an object is the ManagedCluster of the hub itself.
func isLocal(obj *object) bool {
	return kindOf(obj) == site.ManagedCluster && obj.GetLabels()["local-cluster"] == "true"
}

// scope is what a backup takes besides the objects of the hub's own kinds.
type scope struct {
	namespaces sets.Set[string]
	// rendered are the kinds that sites' templates have made.
	rendered sets.Set[string]
	// local are the names of the hub's own cluster.
	local sets.Set[string]
}

// widen takes in what an object of the hub's own kinds needs.
func (s *scope) widen(obj *object) {
	s.namespaces.Insert(obj.GetNamespace())
	if kindOf(obj) == site.ManagedCluster {
		s.namespaces.Insert(obj.GetName())
	}
	if isLocal(obj) {
		s.local.Insert(obj.GetName())
	}
	applied, _, _ := unstructured.NestedSlice(obj.Object, "status", "manifestsRendered")
	walk([]any{obj.Object["spec"], applied}, func(fields map[string]any) {
		for _, key := range []string{"namespace", "kubeConfigSecretNamespace"} {
			if name, ok := fields[key].(string); ok {
				s.namespaces.Insert(name)
			}
		}
	})
	walk(applied, func(fields map[string]any) {
		apiVersion, _ := fields["apiGroup"].(string)
		kind, _ := fields["kind"].(string)
		s.rendered.Insert(schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind().String())
	})
}

// walk visits every map in decoded JSON.
func walk(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(value)
		for _, field := range value {
			walk(field, visit)
		}
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	}
}

// holds tells whether an object belongs in the backup.
func (s *scope) holds(obj *object) bool {
	switch kindOf(obj) {
	case namespaceKind:
		return s.namespaces.Has(obj.GetName())
	case leaseKind:
		// It names the agent that may have the cluster's name. A new hub's own agent is another.
		return obj.GetName() == join.Lease && s.namespaces.Has(obj.GetNamespace()) && !s.local.Has(obj.GetNamespace())
	}
	return (obj.GetNamespace() == "" || s.namespaces.Has(obj.GetNamespace())) && !madeAgain(obj)
}

// madeAgain tells whether a new hub makes the object for itself. Tokens are bound to the old hub's keys and accounts.
// The agents' rights are left out so that no agent sees the hub until the hub runs, with all of its data.
func madeAgain(obj *object) bool {
	ownedBy := func(kinds ...string) bool {
		return slices.ContainsFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return slices.Contains(kinds, owner.Kind) })
	}
	switch kindOf(obj) {
	case configMapKind:
		return obj.GetName() == "kube-root-ca.crt" || obj.GetName() == "openshift-service-ca.crt" || obj.GetLabels()["axlefleet.io/default-templates"] != ""
	case accountKind:
		return obj.GetName() == "default" || ownedBy("ManagedCluster", "ClusterRegistrationToken")
	case bindingKind:
		if obj.GetLabels()[clusterv1.ClusterNameLabelKey] != "" {
			return true
		}
	}
	return text(obj, "type") == string(corev1.SecretTypeServiceAccountToken) || ownedBy("ServiceAccount", "ClusterRegistrationToken", "ClusterRegistration")
}
