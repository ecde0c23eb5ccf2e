package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/axlefleet/axle/apis"
	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/spelling"
)

// Kind is a kind that [Hub.Why] can follow.
type Kind struct {
	schema.GroupVersionKind
	Namespaced bool
	// Names are what a command line may call it, the usual one first.
	Names []string

	delivers bool
}

type trait int

const (
	namespaced trait = 1 << iota
	delivers
)

// Kinds lists the kinds that [Hub.Why] can follow.
var Kinds = []Kind{
	newKind(&clusterv1.ManagedCluster{}, 0, "cluster", "mcl", "mcls"),
	newKind(&sitev1.ClusterInstance{}, namespaced, "site"),
	newKind(&appsv1.Subscription{}, namespaced|delivers, "subscription", "appsub", "sub"),
	newKind(&fleetv1.GitRepo{}, namespaced|delivers, "gitrepo"),
	newKind(&fleetv1.HelmOp{}, namespaced|delivers, "helmop"),
	newKind(&fleetv1.Bundle{}, namespaced|delivers, "bundle"),
	newKind(&workv1alpha1.ManifestWorkReplicaSet{}, namespaced|delivers, "manifestworkreplicaset", "mwrs"),
	newKind(&tenantv1.Tenant{}, delivers, "tenant"),
	newKind(&axlev1.ManagedNamespace{}, delivers, "managednamespace", "mns"),
	newKind(&clusterv1beta1.Placement{}, namespaced, "placement"),
	newKind(&appsv1.PlacementRule{}, namespaced, "placementrule", "plr"),
	newKind(&workv1.ManifestWork{}, namespaced, "manifestwork", "work", "mw"),
	newKind(&axlev1.Rollout{}, namespaced, "rollout"),
}

func newKind(example client.Object, traits trait, names ...string) Kind {
	gvk, _ := apiutil.GVKForObject(example, apis.Scheme) // The scheme has all of them.
	singular := strings.ToLower(gvk.Kind)
	names = append(names, names[0]+"s", singular, singular+"s", singular+"."+gvk.Group, singular+"s."+gvk.Group)
	return Kind{GroupVersionKind: gvk, Namespaced: traits&namespaced != 0, delivers: traits&delivers != 0, Names: names}
}

// KindNamed finds a kind by any of its names, in any case.
func KindNamed(name string) (Kind, error) {
	var usual, all []string
	for _, kind := range Kinds {
		if slices.Contains(kind.Names, strings.ToLower(name)) {
			return kind, nil
		}
		usual, all = append(usual, kind.Names[0]), append(all, kind.Names...)
	}
	if meant := spelling.Closest(name, all); meant != "" && len(name) > 3 {
		return Kind{}, fmt.Errorf("there is no kind %q; did you mean %q?", name, meant)
	}
	return Kind{}, fmt.Errorf("cannot explain a %q; the kinds are %s", name, strings.Join(usual, ", "))
}

// Ref names an object of the kind. The namespace is dropped if the kind has none.
func (k Kind) Ref(namespace, name string) Ref {
	if !k.Namespaced {
		namespace = ""
	}
	return Ref{k.Kind, namespace, name}
}

func (k Kind) object() client.Object {
	obj, _ := apis.Scheme.New(k.GroupVersionKind) // The kind came from the scheme.
	return obj.(client.Object)
}

// Find lists the objects of a kind in a namespace, or in all, by name alone.
func (h Hub) Find(ctx context.Context, kind Kind, namespace string) ([]Ref, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := h.Reader.List(ctx, list, client.InNamespace(kind.Ref(namespace, "").Namespace)); err != nil {
		return nil, err
	}
	refs := make([]Ref, len(list.Items))
	for i := range list.Items {
		refs[i] = kind.Ref(list.Items[i].Namespace, list.Items[i].Name)
	}
	return refs, nil
}

// subject reads the object that an answer is about. Its error is one plain sentence.
func (r *reading) subject(ctx context.Context, ref Ref, obj client.Object) error {
	switch err := r.Reader.Get(ctx, ref.key(), obj); {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w %s; an administrator can grant get on it", ErrForbidden, ref)
	case meta.IsNoMatchError(err):
		return fmt.Errorf("the hub serves no %s API; run axle init", ref.Kind)
	case apierrors.IsNotFound(err):
		return &NotFoundError{ref}
	case err != nil:
		return fmt.Errorf("reading %s: %w", ref, err)
	}
	return nil
}

// NotFoundError says that an object which was asked about does not exist.
type NotFoundError struct{ Ref }

func (e *NotFoundError) Error() string { return e.String() + " does not exist" }
