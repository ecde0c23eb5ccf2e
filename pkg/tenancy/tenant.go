package tenancy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client" //nolint:depguard // Only for the type Object.

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// Tenant is the blueprint of a Tenant.
type Tenant struct {
	Name string
	*axlev1.TenantSettings
	privileged []*regexp.Regexp
}

// NewTenant returns a tenant's blueprint.
func NewTenant(name string, settings *axlev1.TenantSettings) *Tenant {
	t := &Tenant{Name: name, TenantSettings: settings}
	for _, pattern := range settings.Shared.AccessControl.Privileged.Namespaces {
		if compiled, err := regexp.Compile(pattern); err == nil {
			t.privileged = append(t.privileged, compiled)
		}
	}
	return t
}

// SandboxGroups names the groups whose members get sandboxes.
func (t *Tenant) SandboxGroups() []string {
	if !t.Spec.Namespaces.Sandboxes.Enabled {
		return nil
	}
	return sets.List(sets.New(t.Spec.AccessControl.Owners.Groups...).Insert(t.Spec.AccessControl.Editors.Groups...))
}

// Declared lists the tenant's namespaces, and then its sandboxes.
func (t *Tenant) Declared(groups map[string][]string) []Wish {
	var wishes []Wish
	names := sets.New[string]()
	add := func(wish Wish) {
		if !names.Has(wish.Name) {
			wishes = append(wishes, wish)
			names.Insert(wish.Name)
		}
	}
	for _, entry := range t.Spec.Namespaces.WithTenantPrefix {
		add(Wish{Name: t.Name + "-" + entry, Entry: entry})
	}
	for _, entry := range t.Spec.Namespaces.WithoutTenantPrefix {
		add(Wish{Name: entry, Entry: entry})
	}
	if !t.Spec.Namespaces.Sandboxes.Enabled {
		return wishes
	}
	users := sets.New(t.Spec.AccessControl.Owners.Users...).Insert(t.Spec.AccessControl.Editors.Users...)
	for _, group := range t.SandboxGroups() {
		users.Insert(groups[group]...)
	}
	for _, user := range sets.List(users) {
		add(Wish{Name: sandboxName(t.Name, user, names.Has), SandboxOf: user})
	}
	return wishes
}

// KeepSandboxes returns wishes in which every user keeps the sandbox that they have, and nobody
// is given another's, however the names of those who come and go may clash.
func (t *Tenant) KeepSandboxes(wishes []Wish, existing []*corev1.Namespace) []Wish {
	has, taken := map[string]string{}, sets.New[string]()
	for _, namespace := range existing {
		if user := namespace.Annotations[SandboxAnnotation]; user != "" && t.Owns(namespace) {
			has[user] = namespace.Name
			taken.Insert(namespace.Name)
		}
	}
	wishes = slices.Clone(wishes)
	for _, wish := range wishes {
		if wish.SandboxOf == "" {
			taken.Insert(wish.Name)
			maps.DeleteFunc(has, func(_, name string) bool { return name == wish.Name })
		}
	}
	for i := range wishes {
		if wish := &wishes[i]; has[wish.SandboxOf] != "" {
			wish.Name = has[wish.SandboxOf]
		} else if wish.SandboxOf != "" {
			wish.Name = sandboxName(t.Name, wish.SandboxOf, taken.Has)
			taken.Insert(wish.Name)
		}
	}
	return wishes
}

// Owns goes by the tenant label alone.
func (t *Tenant) Owns(namespace *corev1.Namespace) bool {
	return namespace.Labels[tenantv1beta3.TenantLabel] == t.Name && namespace.Labels[ManagedLabel] == ""
}

// Refuses system and privileged namespaces.
func (t *Tenant) Refuses(namespace *corev1.Namespace) error {
	for _, pattern := range t.privileged {
		if pattern.MatchString(namespace.Name) {
			return Refusal(fmt.Sprintf("the IntegrationConfig's pattern %q makes it privileged", pattern))
		}
	}
	return reserved(namespace)
}

// Adopts nothing: someone who is entitled to must label the namespace.
func (t *Tenant) Adopts(*corev1.Namespace, func(client.Object) (bool, error)) error {
	return Refusal(fmt.Sprintf("it exists already; to hand it over, label it %s=%s", tenantv1beta3.TenantLabel, t.Name))
}

// Purges is the Tenant's onDeletePurgeNamespaces.
func (t *Tenant) Purges() bool { return t.Spec.Namespaces.OnDeletePurgeNamespaces }

func (t *Tenant) metadata(wish Wish) (keys, marks tenantv1beta1.Metadata) {
	own, shared := t.Spec.Namespaces.Metadata, t.Shared.Metadata
	layers := []tenantv1beta1.Metadata{shared.Namespaces, own.Common}
	if user := wish.SandboxOf; user != "" {
		layers = []tenantv1beta1.Metadata{
			{Labels: map[string]string{tenantv1beta3.KindLabel: "sandbox"}},
			shared.Namespaces, forUser(shared.Sandboxes, user), own.Common, forUser(own.Sandbox, user),
		}
	}
	for _, specific := range own.Specific {
		if slices.Contains(specific.Namespaces, wish.Name) {
			layers = append(layers, specific.Metadata)
		}
	}
	if keys = overlay(layers...); wish.Entry != "" {
		keys.Labels[tenantv1beta3.KindLabel] = wish.Entry
	}
	return keys, tenantv1beta1.Metadata{Labels: map[string]string{tenantv1beta3.TenantLabel: t.Name}, Annotations: t.rules()}
}

// rules are the annotations that the guardrails read. Being on the namespace, they hold from its first moment.
func (t *Tenant) rules() map[string]string {
	rules := map[string]string{}
	list := func(name string, entries []string) {
		if len(entries) > 0 {
			rules[markPrefix+name] = strings.Join(entries, ",")
		}
	}
	flag := func(name string, on bool) {
		if on {
			rules[markPrefix+name] = "true"
		}
	}
	for name, allow := range t.allowLists() {
		list(name, allow.Allowed)
	}
	if accounts := t.Spec.ServiceAccounts; accounts != nil {
		list("serviceAccounts", accounts.Denied)
	}
	if hosts := t.Spec.HostValidationConfig; hosts != nil {
		list("hosts", hosts.Allowed)
		flag("denyWildcards", hosts.DenyWildcards)
		if hosts.AllowedRegex != "" {
			rules[markPrefix+"hostPattern"] = hosts.AllowedRegex
		}
	}
	flag("denyHostPorts", t.Shared.TenantPolicies.Network.DisableHostPorts)
	flag("denyNodePorts", t.Shared.TenantPolicies.Network.DisableNodePortServices)
	return rules
}

// allowLists holds those that the Tenant has, by the names of their fields.
func (t *Tenant) allowLists() map[string]*tenantv1beta3.AllowList {
	lists := map[string]*tenantv1beta3.AllowList{
		"storageClasses": t.Spec.StorageClasses, "ingressClasses": t.Spec.IngressClasses,
		"podPriorityClasses": t.Spec.PodPriorityClasses, "imageRegistries": t.Spec.ImageRegistries,
	}
	maps.DeleteFunc(lists, func(_ string, list *tenantv1beta3.AllowList) bool { return list == nil })
	return lists
}

// Furnishings are the limit range and the network policy. The pool's shares change too often to be among them.
func (t *Tenant) Furnishings(namespace string) []client.Object {
	var objects []client.Object
	if t.Quota != nil && t.Quota.LimitRange != nil && len(t.Quota.LimitRange.Limits) > 0 {
		objects = append(objects, &corev1.LimitRange{ObjectMeta: guarded(namespace, t.Name), Spec: *t.Quota.LimitRange})
	}
	if !t.Shared.TenantPolicies.Network.DisableIntraTenantNetworking {
		return objects
	}
	from := func(operator metav1.LabelSelectorOperator, values ...string) networkingv1.NetworkPolicyPeer {
		return networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: tenantv1beta3.TenantLabel, Operator: operator, Values: values}},
		}}
	}
	return append(objects, &networkingv1.NetworkPolicy{
		ObjectMeta: guarded(namespace, "disable-intra-tenant-networking-"+t.Name),
		Spec: networkingv1.NetworkPolicySpec{
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{
				from(metav1.LabelSelectorOpDoesNotExist), from(metav1.LabelSelectorOpIn, t.Name),
			}}},
		},
	})
}

// Pool is the tenant's budget on this cluster: its Quota's, cut to its share of a fleet limit. It is nil without a Quota.
func (t *Tenant) Pool() *corev1.ResourceQuotaSpec {
	if t.Quota == nil {
		return nil
	}
	pool := t.Quota.ResourceQuota.DeepCopy()
	if t.Share != nil {
		pool.Hard = Least(pool.Hard, t.Share.Hard)
	}
	return pool
}
