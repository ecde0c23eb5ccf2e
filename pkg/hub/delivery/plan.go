// Package delivery is the one engine that puts content on clusters. A front end selects clusters through it, hands it
// a Plan, and turns the Summary into its own status. Only this package writes ManifestWorks for a front end.
package delivery

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/rollout"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Plan is all that one object wants delivered.
type Plan struct {
	// Owner is the front end's object. Its annotation axlefleet.io/rollout-policy is honoured.
	Owner client.Object
	// Parent is the object that made the owner, if any, in the same namespace. `axle rollout` on it acts on all that it made.
	Parent client.Object
	// WorkName names the ManifestWork on every cluster. The default is made from the owner's kind, namespace and name.
	// A work of that name which belongs to another owner is left alone and reported.
	WorkName string
	// Labels go on every work.
	Labels map[string]string

	// Selection is where the content goes: the result of Select, or just a list of names.
	Selection Selection
	// Revision is the source's name for the content, such as a commit. The default is the owner's generation.
	Revision string
	// Content goes to each selected cluster whose Target has none.
	Content *Content
	// Targets holds what differs for some clusters. An entry for a cluster that is not selected can still hold its removal.
	Targets map[string]Target
	// SourceErr says why there is no content now. The last recorded revision goes on rolling out, to new clusters too.
	SourceErr error
	// Frozen says why nothing at all may be sent or removed, such as an invalid spec or a refusal. Status is still reported.
	Frozen error
	// Authority names the rights under which the content was made. A revision recorded under other rights is never sent again.
	Authority string
	// Restate edits each inline object of an earlier revision that an undo sends to a cluster, for what no undo may turn back.
	Restate func(cluster string, obj *unstructured.Unstructured) error

	// Strategies order the clusters. With none, all change at once; otherwise a cluster in no stage waits.
	Strategies []rollout.Strategy
	// Paused stops changes and removals.
	Paused bool
	// Windows limit when clusters are changed or lose the content. Remove ignores them.
	Windows rollout.Windows
	// Gate, when set, is what the new content waits for, such as a hook.
	Gate string
	// DependsOn must be met on a cluster before it is changed. A cycle is reported by name.
	DependsOn []Dependency
}

// Target is what is particular to one cluster.
type Target struct {
	// Content replaces Plan.Content.
	Content *Content
	// Labels go on this cluster's work, over Plan.Labels.
	Labels map[string]string
	// Err says why this cluster has no content. It keeps what it has, shows as Failed, and holds up no other.
	Err error
	// Hold stops changes to this cluster, and its removal.
	Hold *rollout.Hold
	// HoldRepair makes the cluster's Releases report the drift that they would repair. No hold delays it.
	HoldRepair bool
}

// Dependency is a set of other owners. It is met on a cluster when at least one of them selects that cluster,
// and all that do are in an accepted state there, on the revision that they want.
type Dependency struct {
	Kind      schema.GroupKind
	Namespace string
	Names     []string
	// Describe names the set in messages. The default lists Names.
	Describe string
	// Accept defaults to Ready alone.
	Accept []rollout.State
}
