package tenancy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client" //nolint:depguard // Only for the type Object.

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

const defaultName = "default"

// managed is the blueprint of a ManagedNamespace.
type managed struct {
	name string
	*axlev1.NamespaceSettings
}

// ValidateManagedNamespace finds every fault that only an edit can mend.
func ValidateManagedNamespace(namespace *axlev1.ManagedNamespace) field.ErrorList {
	path, properties := field.NewPath("spec", "managedNamespaceProperties"), namespace.Spec.Properties
	_, quotaFaults := hardOf(properties.DefaultResourceQuota, path.Child("defaultResourceQuota"))
	_, pickFaults := NewPicker(namespace.Spec.PropagationPolicy)
	return sorted(slices.Concat(
		validateNamespaceName(namespace.Name, field.NewPath("metadata", "name")),
		validateMetadata(tenantv1beta1.Metadata{Labels: properties.Labels, Annotations: properties.Annotations}, path),
		quotaFaults, pickFaults,
	))
}

func (m *managed) Declared(map[string][]string) []Wish { return []Wish{{Name: m.name}} }

func (m *managed) Owns(namespace *corev1.Namespace) bool {
	return namespace.Name == m.name && namespace.Labels[ManagedLabel] != "" && namespace.Labels[tenantv1beta3.TenantLabel] == ""
}

func (m *managed) Refuses(namespace *corev1.Namespace) error { return reserved(namespace) }

func (m *managed) Purges() bool { return m.DeletePolicy == axlev1.NamespaceDelete }

func (m *managed) metadata(Wish) (keys, marks tenantv1beta1.Metadata) {
	return tenantv1beta1.Metadata{Labels: m.Properties.Labels, Annotations: m.Properties.Annotations},
		tenantv1beta1.Metadata{Labels: map[string]string{ManagedLabel: "true"}}
}

func (m *managed) Adopts(namespace *corev1.Namespace, find func(client.Object) (bool, error)) error {
	switch m.AdoptionPolicy {
	case axlev1.AdoptAlways:
		return nil
	case axlev1.AdoptIfIdentical:
		difference, err := m.difference(namespace, find)
		if difference == "" {
			return err
		}
		return Refusal("adoptionPolicy is IfIdentical, and " + difference)
	default:
		return Refusal("it exists already, and adoptionPolicy is Never")
	}
}

// difference names the first thing that is declared and that the namespace does not have.
func (m *managed) difference(namespace *corev1.Namespace, find func(client.Object) (bool, error)) (string, error) {
	if difference := cmp.Or(
		keyDifference("label", m.Properties.Labels, namespace.Labels),
		keyDifference("annotation", m.Properties.Annotations, namespace.Annotations),
	); difference != "" {
		return difference, nil
	}
	id := metav1.ObjectMeta{Namespace: m.name, Name: defaultName}
	if want, got := m.quota(), (&corev1.ResourceQuota{ObjectMeta: id}); want != nil {
		if found, err := find(got); err != nil {
			return "", err
		} else if !found || !equality.Semantic.DeepEqual(want.Spec, got.Spec) {
			return "its ResourceQuota default is missing or differs", nil
		}
	}
	if want, got := m.policy(), (&networkingv1.NetworkPolicy{ObjectMeta: id}); want != nil {
		found, err := find(got)
		if err != nil {
			return "", err
		}
		slices.Sort(want.Spec.PolicyTypes)
		slices.Sort(got.Spec.PolicyTypes)
		if !found || !equality.Semantic.DeepEqual(want.Spec, got.Spec) {
			return "its NetworkPolicy default is missing or differs", nil
		}
	}
	return "", nil
}

func keyDifference(kind string, want, got map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if value, ok := got[key]; !ok || value != want[key] {
			return fmt.Sprintf("its %s %s is not %q", kind, key, want[key])
		}
	}
	return ""
}

func (m *managed) Furnishings(string) []client.Object {
	var objects []client.Object
	if quota := m.quota(); quota != nil {
		objects = append(objects, quota)
	}
	if policy := m.policy(); policy != nil {
		objects = append(objects, policy)
	}
	return objects
}

func (m *managed) quota() *corev1.ResourceQuota {
	hard, _ := hardOf(m.Properties.DefaultResourceQuota, nil) // The hub has validated it.
	if len(hard) == 0 {
		return nil
	}
	return &corev1.ResourceQuota{ObjectMeta: guarded(m.name, defaultName), Spec: corev1.ResourceQuotaSpec{Hard: hard}}
}

func hardOf(quota *axlev1.NamespaceQuota, path *field.Path) (hard corev1.ResourceList, errs field.ErrorList) {
	if quota == nil {
		return nil, nil
	}
	hard = corev1.ResourceList{}
	add := func(key corev1.ResourceName, name, text string) {
		if amount, err := resource.ParseQuantity(text); err == nil && amount.Sign() >= 0 {
			hard[key] = amount
		} else if text != "" {
			errs = append(errs, field.Invalid(path.Child(name), text, "must be a quantity of zero or more, such as 500m or 4Gi"))
		}
	}
	add(corev1.ResourceRequestsCPU, "cpuRequest", quota.CPURequest)
	add(corev1.ResourceLimitsCPU, "cpuLimit", quota.CPULimit)
	add(corev1.ResourceRequestsMemory, "memoryRequest", quota.MemoryRequest)
	add(corev1.ResourceLimitsMemory, "memoryLimit", quota.MemoryLimit)
	return hard, errs
}

func (m *managed) policy() *networkingv1.NetworkPolicy {
	network := m.Properties.DefaultNetworkPolicy
	if network == nil {
		return nil
	}
	policy := &networkingv1.NetworkPolicy{ObjectMeta: guarded(m.name, defaultName)}
	policy.Spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress}
	if peers, open := peersOf(cmp.Or(network.Ingress, axlev1.AllowSameNamespace)); open {
		policy.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{From: peers}}
	}
	if peers, open := peersOf(cmp.Or(network.Egress, axlev1.AllowAll)); open {
		policy.Spec.Egress = []networkingv1.NetworkPolicyEgressRule{{To: peers}}
	}
	return policy
}

// peersOf gives the peers of a direction's one rule, and whether it has a rule at all. No peers means any.
func peersOf(rule axlev1.TrafficRule) (peers []networkingv1.NetworkPolicyPeer, open bool) {
	if rule == axlev1.AllowSameNamespace {
		return []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{}}}, true
	}
	return nil, rule == axlev1.AllowAll
}
