package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type object = unstructured.Unstructured

// hubKinds says how the model words the state of each kind that it follows on the hub.
var hubKinds = []struct {
	apiVersion, kind string
	state            func(*object) string
}{
	{"apps.open-cluster-management.io/v1", "Subscription", func(o *object) string { return condition(o, "Ready") + " at " + text(o, "status", "revision") }},
	{"fleet.cattle.io/v1alpha1", "GitRepo", func(o *object) string { return condition(o, "Ready") + " at " + text(o, "status", "commit") }},
	{"tenantoperator.stakater.com/v1beta3", "Tenant", func(o *object) string { return condition(o, "Ready") }},
	{"siteconfig.open-cluster-management.io/v1alpha1", "ClusterInstance", func(o *object) string { return condition(o, "Provisioned") }},
	{"hive.openshift.io/v1", "ClusterDeployment", func(*object) string { return "" }},
	{"metal3.io/v1alpha1", "BareMetalHost", func(o *object) string { return o.GetAnnotations()["rack"] }},
	{"cluster.open-cluster-management.io/v1", "ManagedCluster", func(o *object) string {
		return strings.TrimPrefix(condition(o, clusterv1.ManagedClusterConditionAvailable), "ManagedClusterCondition")
	}},
}

func text(o *object, path ...string) string {
	value, _, _ := unstructured.NestedString(o.Object, path...)
	return value
}

// condition is the condition's type if it is true of the current generation, or else the whole of it.
func condition(o *object, kind string) string {
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, item := range conditions {
		c := item.(map[string]any)
		if c["type"] != kind {
			continue
		}
		if generation, named := c["observedGeneration"]; c["status"] == "True" && (!named || generation == o.GetGeneration()) {
			return kind
		}
		return fmt.Sprint(c)
	}
	return ""
}

// observe describes the fleet in the model's terms.
func (f *fleet) observe(ctx context.Context) (facts, error) {
	got := facts{}
	for _, k := range hubKinds {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": k.apiVersion, "kind": k.kind + "List"}}
		if err := f.hub.user.List(ctx, list); err != nil {
			return nil, err
		}
		for _, o := range list.Items {
			got.set(hub, k.kind, o.GetNamespace(), o.GetName(), k.state(&o)+going(&o))
		}
	}
	var errs []error
	for _, c := range f.spokes {
		errs = append(errs, c.observeTenants(ctx, got))
		for _, a := range f.applications {
			errs = append(errs, c.observeApplication(ctx, a.name, got))
		}
	}
	return got, errors.Join(errs...)
}

func going(o client.Object) string {
	if o.GetDeletionTimestamp() == nil {
		return ""
	}
	return fmt.Sprint(", being deleted, with finalizers ", o.GetFinalizers())
}

func (c *cluster) observeApplication(ctx context.Context, namespace string, got facts) error {
	var configMaps corev1.ConfigMapList
	var secrets corev1.SecretList
	err := errors.Join(c.user.List(ctx, &configMaps, client.InNamespace(namespace)), c.user.List(ctx, &secrets, client.InNamespace(namespace)))
	for _, o := range configMaps.Items {
		if state, ours := o.Data["state"]; ours {
			got.set(c.name, "ConfigMap", namespace, o.Name, state)
		}
	}
	for _, o := range secrets.Items {
		if state, ours := o.Data["state"]; ours {
			got.set(c.name, "Secret", namespace, o.Name, string(state))
		}
	}
	return err
}

func (c *cluster) observeTenants(ctx context.Context, got facts) error {
	var namespaces corev1.NamespaceList
	var bindings rbacv1.RoleBindingList
	err := errors.Join(c.user.List(ctx, &namespaces), c.user.List(ctx, &bindings))
	for _, o := range namespaces.Items {
		if strings.HasPrefix(o.Name, tenantPrefix) {
			got.set(c.name, "Namespace", "", o.Name, going(&o))
		}
	}
	for _, o := range slices.DeleteFunc(bindings.Items, func(o rbacv1.RoleBinding) bool { return o.RoleRef.Name != "edit" }) {
		for _, subject := range o.Subjects {
			if strings.HasPrefix(subject.Name, editorPrefix) {
				got.set(c.name, "editor", o.Namespace, subject.Name, "")
			}
		}
	}
	return err
}
