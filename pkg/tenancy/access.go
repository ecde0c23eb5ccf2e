package tenancy

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client" //nolint:depguard // Only for the type Object.

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// GroupKind is OpenShift's Group.
var GroupKind = schema.GroupVersionKind{Group: "user.openshift.io", Version: "v1", Kind: "Group"}

// Class is a kind of cluster-wide object of which a tenant may be allowed some.
type Class struct {
	schema.GroupVersionKind
	Resource string
	// Allowed is nil if the Tenant does not speak of the kind.
	Allowed *tenantv1beta3.AllowList
}

// Permits tells whether the tenant may use the class of that name.
func (c Class) Permits(name string) bool {
	return len(c.Allowed.Allowed) == 0 || slices.Contains(c.Allowed.Allowed, name)
}

// Classes returns the storage, ingress and priority classes, in that order.
func (t *Tenant) Classes() [3]Class {
	kind := func(group, kind string) schema.GroupVersionKind {
		return schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind}
	}
	return [3]Class{
		{kind("storage.k8s.io", "StorageClass"), "storageclasses", t.Spec.StorageClasses},
		{kind("networking.k8s.io", "IngressClass"), "ingressclasses", t.Spec.IngressClasses},
		{kind("scheduling.k8s.io", "PriorityClass"), "priorityclasses", t.Spec.PodPriorityClasses},
	}
}

func (r Role) clusterRoles(roles tenantv1beta1.Roles) []string {
	return map[Role]tenantv1beta1.ClusterRoles{Owner: roles.Owner, Editor: roles.Editor, Viewer: roles.Viewer}[r].ClusterRoles
}

// rolesIn names the ClusterRoles that a kind of member has in a namespace.
func (t *Tenant) rolesIn(namespace *corev1.Namespace, role Role) []string {
	configured := t.Shared.AccessControl.RBAC.TenantRoles
	names := sets.New[string]()
	for _, custom := range configured.Custom {
		if selector, err := metav1.LabelSelectorAsSelector(&custom.LabelSelector); err == nil && selector.Matches(labels.Set(namespace.Labels)) {
			names.Insert(role.clusterRoles(custom.Roles)...)
		}
	}
	if len(names) == 0 {
		names.Insert(role.clusterRoles(configured.Default)...)
	}
	if len(names) == 0 {
		names.Insert(map[Role]string{Owner: "admin", Editor: "edit", Viewer: "view"}[role])
	}
	return sets.List(names)
}

// Bindings let members into a namespace. There is one for each kind of member and ClusterRole,
// so that a change of members rewrites no other.
func (t *Tenant) Bindings(namespace *corev1.Namespace, groups map[string][]string) []client.Object {
	var bindings []client.Object
	for _, role := range Roles {
		members := role.Members(t.Spec.AccessControl)
		if t.private(namespace) {
			user := namespace.Annotations[SandboxAnnotation]
			if !slices.Contains(members.Users, user) && !slices.ContainsFunc(members.Groups, func(g string) bool { return slices.Contains(groups[g], user) }) {
				continue
			}
			members = tenantv1beta1.Members{Users: []string{user}}
		}
		subjects := subjectsOf(members)
		if len(subjects) == 0 {
			continue
		}
		for _, name := range t.rolesIn(namespace, role) {
			bindings = append(bindings, &rbacv1.RoleBinding{
				ObjectMeta: guarded(namespace.Name, t.roleName(string(role)+":"+name)), RoleRef: clusterRole(name), Subjects: subjects,
			})
		}
	}
	return bindings
}

func (t *Tenant) private(namespace *corev1.Namespace) bool {
	return t.Spec.Namespaces.Sandboxes.Private && namespace.Annotations[SandboxAnnotation] != ""
}

func (t *Tenant) roleName(purpose string) string {
	return fmt.Sprintf("axle:tenant:%s:%s", t.Name, purpose)
}

// ClusterAccess lets owners create and label namespaces, within the guardrails, and members read their classes.
func (t *Tenant) ClusterAccess(namespaces []*corev1.Namespace) []client.Object {
	rule := func(group, resource string, names []string, verbs ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: names, Verbs: verbs}
	}
	set := []string{TenantSetName(t.Name)}
	owning := []rbacv1.PolicyRule{rule(axlev1.GroupVersion.Group, setResource, nil, verbConfined), rule(axlev1.GroupVersion.Group, setResource, set, verbOwn)}
	if t.Quota != nil {
		owning = append(owning, rule(axlev1.GroupVersion.Group, setResource, set, verbExtend), rule("", "namespaces", nil, "create"))
	}
	var names []string
	for _, namespace := range namespaces {
		if !t.private(namespace) {
			names = append(names, namespace.Name)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		owning = append(owning, rule("", "namespaces", names, "update", "patch"))
	}
	var reading []rbacv1.PolicyRule
	for _, class := range t.Classes() {
		if class.Allowed == nil {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(class.Allowed.Allowed), func(name string) bool { return name == "" })
		if len(named) > 0 || len(class.Allowed.Allowed) == 0 {
			reading = append(reading, rule(class.Group, class.Resource, named, "get", "list", "watch"))
		}
	}
	access := t.Spec.AccessControl
	return slices.Concat(
		grant(t.roleName("namespaces"), owning, subjectsOf(access.Owners)),
		grant(t.roleName("classes"), reading, subjectsOf(access.Owners, access.Editors, access.Viewers)),
	)
}

func grant(name string, rules []rbacv1.PolicyRule, subjects []rbacv1.Subject) []client.Object {
	if len(rules) == 0 || len(subjects) == 0 {
		return nil
	}
	return []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: guarded("", name), Rules: rules},
		&rbacv1.ClusterRoleBinding{ObjectMeta: guarded("", name), RoleRef: clusterRole(name), Subjects: subjects},
	}
}

// Groups are the OpenShift Groups of the tenant's users.
func (t *Tenant) Groups() []client.Object {
	var groups []client.Object
	for _, role := range Roles {
		var users []any
		for _, user := range sets.List(sets.New(role.Members(t.Spec.AccessControl).Users...)) {
			if !strings.HasPrefix(user, serviceaccount.ServiceAccountUsernamePrefix) {
				users = append(users, user)
			}
		}
		if len(users) == 0 {
			continue
		}
		metadata := overlay(t.Shared.Metadata.Groups, tenantv1beta1.Metadata{Labels: map[string]string{tenantv1beta3.TenantLabel: t.Name}})
		group := &unstructured.Unstructured{Object: map[string]any{"users": users}}
		group.SetGroupVersionKind(GroupKind)
		group.SetName(role.GroupName(t.Name))
		group.SetLabels(metadata.Labels)
		group.SetAnnotations(metadata.Annotations)
		groups = append(groups, group)
	}
	return groups
}

func clusterRole(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}

func subjectsOf(all ...tenantv1beta1.Members) []rbacv1.Subject {
	users, groups := sets.New[string](), sets.New[string]()
	for _, members := range all {
		users.Insert(members.Users...)
		groups.Insert(members.Groups...)
	}
	var subjects []rbacv1.Subject
	for _, user := range sets.List(users) {
		if namespace, name, err := serviceaccount.SplitUsername(user); err == nil {
			subjects = append(subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name})
		} else {
			subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user})
		}
	}
	for _, group := range sets.List(groups) {
		subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: group})
	}
	return subjects
}
