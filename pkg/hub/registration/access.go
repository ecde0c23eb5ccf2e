package registration

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/join"
)

const (
	rolePrefix = "open-cluster-management:managedcluster:"
	// agentRole is a shipped ClusterRole, and the name of its binding in each cluster's namespace.
	agentRole = "axle:agent"
)

var dropFinalizers = client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))

func labelled(cluster, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{clusterv1.ClusterNameLabelKey: cluster}}
}

// clusterRules are an agent's rights outside its namespace. Admission cannot narrow a read, so each cluster needs a role.
func clusterRules(cluster string) []rbacv1.PolicyRule {
	own := []string{cluster}
	return []rbacv1.PolicyRule{
		{APIGroups: []string{clusterv1.GroupName}, Resources: []string{"managedclusters"}, ResourceNames: own, Verbs: []string{"get", "list", "watch", "update"}},
		{APIGroups: []string{clusterv1.GroupName}, Resources: []string{"managedclusters/status"}, ResourceNames: own, Verbs: []string{"update", "patch"}},
		{APIGroups: []string{certificatesv1.GroupName}, Resources: []string{"certificatesigningrequests"}, Verbs: []string{"create", "get", "list", "watch"}},
		{APIGroups: []string{"register.open-cluster-management.io"}, Resources: []string{"managedclusters/clientcertificates"}, Verbs: []string{"renew"}},
		// A Payload is named by its hash, so without list an agent finds only those that its work names.
		{APIGroups: []string{"axlefleet.io"}, Resources: []string{"payloads"}, Verbs: []string{"get"}},
	}
}

// grant gives a cluster's agents their rights and their Lease. The cluster's namespace must exist.
func (r *clusters) grant(ctx context.Context, cluster string) error {
	agents := []rbacv1.Subject{
		{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: join.Group(cluster)},
		{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "open-cluster-management:" + cluster},
	}
	role := func(name string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
	}
	var group errgroup.Group
	group.Go(func() error {
		own := &rbacv1.ClusterRole{ObjectMeta: labelled(cluster, "", rolePrefix+cluster)}
		if err := r.ensure(ctx, own, func() { own.Rules = clusterRules(cluster) }); err != nil {
			return err
		}
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: labelled(cluster, "", own.Name)}
		return r.ensure(ctx, binding, func() { binding.RoleRef, binding.Subjects = role(own.Name), agents })
	})
	group.Go(func() error {
		binding := &rbacv1.RoleBinding{ObjectMeta: labelled(cluster, cluster, agentRole)}
		return r.ensure(ctx, binding, func() { binding.RoleRef, binding.Subjects = role(agentRole), agents })
	})
	group.Go(func() error {
		lease := &coordinationv1.Lease{
			ObjectMeta: labelled(cluster, cluster, join.Lease),
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(join.Lease), RenewTime: new(metav1.NowMicro())},
		}
		return r.ensure(ctx, lease, func() {})
	})
	return group.Wait()
}

// ensure creates a labelled object, or mends what fill sets in it. It writes nothing if that is already so.
func (r *clusters) ensure(ctx context.Context, obj client.Object, fill func()) error {
	key, cluster := client.ObjectKeyFromObject(obj), obj.GetLabels()[clusterv1.ClusterNameLabelKey]
	err := r.client.Get(ctx, key, obj)
	if apierrors.IsNotFound(err) {
		fill()
		if err = r.client.Create(ctx, obj); !apierrors.IsAlreadyExists(err) {
			return err
		}
		// It lost the label by which it is cached, or never had it.
		obj.SetLabels(nil)
		err = r.live.Get(ctx, key, obj)
	}
	if err != nil {
		return err
	}
	stored := obj.DeepCopyObject()
	fill()
	if obj.GetLabels() == nil {
		obj.SetLabels(map[string]string{})
	}
	obj.GetLabels()[clusterv1.ClusterNameLabelKey] = cluster
	if equality.Semantic.DeepEqual(stored, obj) {
		return nil
	}
	return r.client.Update(ctx, obj)
}

// revoke takes away what grant gave, but for the Lease, and the bindings that the original hub made before it.
func (r *clusters) revoke(ctx context.Context, cluster string) error {
	for _, obj := range []client.Object{
		&rbacv1.RoleBinding{ObjectMeta: labelled(cluster, cluster, agentRole)},
		&rbacv1.RoleBinding{ObjectMeta: labelled(cluster, cluster, rolePrefix+cluster+":work")},
		&rbacv1.RoleBinding{ObjectMeta: labelled(cluster, cluster, rolePrefix+cluster+":registration")},
		&rbacv1.ClusterRoleBinding{ObjectMeta: labelled(cluster, "", rolePrefix+cluster)},
		&rbacv1.ClusterRole{ObjectMeta: labelled(cluster, "", rolePrefix+cluster)},
	} {
		if err := r.client.Get(ctx, client.ObjectKeyFromObject(obj), obj); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		if err := r.discard(ctx, obj); err != nil {
			return fmt.Errorf("revoking access: %w", err)
		}
	}
	return nil
}

// discard deletes an object without waiting for whoever finalizes it.
func (r *clusters) discard(ctx context.Context, obj client.Object) error {
	if len(obj.GetFinalizers()) > 0 {
		if err := r.plain.Patch(ctx, obj, dropFinalizers); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	return r.remove(ctx, obj)
}

func (r *clusters) remove(ctx context.Context, obj client.Object) error {
	return client.IgnoreNotFound(r.plain.Delete(ctx, obj))
}
