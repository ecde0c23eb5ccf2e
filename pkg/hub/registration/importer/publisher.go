package importer

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	revisionAnnotation = "axlefleet.io/import-revision"
	renewAnnotation    = "axlefleet.io/renew-after"
	// publishers is few, so that in a burst clusters are accepted first and their manifests follow.
	publishers = 2
)

// publisher keeps each admitted cluster's import Secret current.
type publisher struct {
	*issuer
	metadata client.Reader
}

func setupPublisher(mgr ctrl.Manager, issuer *issuer) error {
	admission := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*clusterv1.ManagedCluster), e.ObjectNew.(*clusterv1.ManagedCluster)
		return importable(after) && (!importable(before) || shapeOf(before) != shapeOf(after))
	}}
	published := predicate.NewPredicateFuncs(func(secret client.Object) bool {
		return client.ObjectKeyFromObject(secret) == SecretKey(secret.GetNamespace())
	})
	return ctrl.NewControllerManagedBy(mgr).
		Named("import-manifests").
		For(&clusterv1.ManagedCluster{}, builder.WithPredicates(admission)).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(clusterOfNamespace), builder.WithPredicates(published)).
		WithOptions(controller.Options{MaxConcurrentReconciles: publishers, RateLimiter: retries()}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &publisher{issuer, mgr.GetCache()}))
}

func importable(cluster *clusterv1.ManagedCluster) bool {
	return join.Admitted(cluster) && cluster.DeletionTimestamp == nil
}

func clusterOfNamespace(_ context.Context, obj client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: obj.GetNamespace()}}}
}

// cachedSecret returns a Secret's metadata, which is empty if there is no such Secret.
func cachedSecret(ctx context.Context, cache client.Reader, key client.ObjectKey) (*metav1.PartialObjectMetadata, error) {
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	return secret, client.IgnoreNotFound(cache.Get(ctx, key, secret))
}

// Reconcile writes the import Secret if it is missing, out of date or in the last fifth of its token's life.
func (r *publisher) Reconcile(ctx context.Context, cluster *clusterv1.ManagedCluster) (ctrl.Result, error) {
	if !importable(cluster) || !r.reachableFrom(cluster) || !shapeable(cluster) {
		// The installer reports the fault, and the last good manifests stay.
		return ctrl.Result{}, nil
	}
	key := SecretKey(cluster.Name)
	current, err := cachedSecret(ctx, r.metadata, key)
	if err != nil {
		return ctrl.Result{}, err
	}
	renewAt, _ := time.Parse(time.RFC3339, current.Annotations[renewAnnotation])
	if left := time.Until(renewAt); left > 0 && current.Annotations[revisionAnnotation] == r.revision(cluster) {
		return ctrl.Result{RequeueAfter: left}, nil
	}

	token, account, err := r.token(ctx, cluster)
	if err != nil {
		return ctrl.Result{}, err
	}
	data, err := r.manifests(cluster, token.Token)
	if err != nil {
		return ctrl.Result{}, err
	}
	// Deleting the account revokes its tokens; as their owner it takes these Secrets along, and so has new ones made.
	owned := metav1.ObjectMeta{Namespace: key.Namespace, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ServiceAccount", Name: account.Name, UID: account.UID}}}
	if current.UID != "" || join.Live(cluster) {
		successor := &corev1.Secret{ObjectMeta: *owned.DeepCopy(), Data: map[string][]byte{join.TokenKey: []byte(token.Token)}}
		successor.Name = join.RenewedTokenSecret
		if err := kube.Apply(ctx, r.client, fieldManager, successor); err != nil {
			return ctrl.Result{}, err
		}
	}
	renewAt = token.ExpirationTimestamp.Add(-time.Until(token.ExpirationTimestamp.Time) / 5)
	secret := &corev1.Secret{ObjectMeta: owned, Data: data}
	secret.Name, secret.Annotations = key.Name, map[string]string{revisionAnnotation: r.revision(cluster), renewAnnotation: renewAt.UTC().Format(time.RFC3339)}
	return ctrl.Result{}, kube.Apply(ctx, r.client, fieldManager, secret)
}
