package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Application is something that a person wrote to have it delivered: a Subscription, GitRepo, HelmOp,
// ManifestWorkReplicaSet or ManagedNamespace, or a Bundle that nothing made.
type Application struct {
	Ref
	State State `json:"state"`
	// Message is the one thing that a person most needs to know.
	Message  string `json:"message,omitempty"`
	Source   string `json:"source,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Counts adds up the clusters of its rollouts.
	Counts Counts `json:"counts"`
	// Causes are a fault on the hub, which counts as one, and the causes on its clusters.
	Causes []Cause `json:"causes,omitempty"`
	// Rollouts has one entry, or one for each Bundle of a GitRepo or HelmOp, worst first.
	Rollouts []Rollout `json:"rollouts,omitempty"`
}

// Applications is all that is delivered, tenants aside.
type Applications struct {
	// Counts counts applications, not their clusters.
	Counts    Counts     `json:"counts"`
	Causes    []Cause    `json:"causes"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Items is sorted by namespace and name.
	Items []Application `json:"items,omitempty"`
	Gaps  Gaps          `json:"gaps,omitempty"`
}

// Applications lists the applications. It reads summaries, so its cost does not grow with the fleet.
func (h Hub) Applications(ctx context.Context) (_ *Applications, err error) {
	r := h.begin()
	all := r.applications(ctx, r.rollouts(ctx))
	all.Gaps, err = r.end()
	return all, err
}

// rollouts returns the rollouts by the object that a person wrote.
func (r *reading) rollouts(ctx context.Context) map[Ref][]Rollout {
	var list axlev1.RolloutList
	r.listOwn(ctx, &list)
	written := map[Ref][]Rollout{}
	for i := range list.Items {
		record := &list.Items[i]
		top := ownerRef(*cmp.Or(record.Status.Parent, &record.Spec.Owner))
		written[top] = append(written[top], RolloutOf(record))
	}
	return written
}

// rolloutsOf returns the rollout of an object, or those of the objects that it made.
func (r *reading) rolloutsOf(ctx context.Context, ref Ref) (rollouts []Rollout) {
	var list axlev1.RolloutList
	r.list(ctx, &list, client.InNamespace(cmp.Or(ref.Namespace, deploy.HubNamespace)))
	for i := range list.Items {
		record := &list.Items[i]
		if ownerRef(record.Spec.Owner) == ref || record.Status.Parent != nil && ownerRef(*record.Status.Parent) == ref {
			rollouts = append(rollouts, RolloutOf(record))
		}
	}
	return sortRollouts(rollouts)
}

func sortRollouts(rollouts []Rollout) []Rollout {
	slices.SortFunc(rollouts, func(a, b Rollout) int { return cmp.Or(rank(a.State)-rank(b.State), compareRefs(a.Owner, b.Owner)) })
	return rollouts
}

func (r *reading) applications(ctx context.Context, rollouts map[Ref][]Rollout) *Applications {
	lists := []client.ObjectList{
		&appsv1.SubscriptionList{}, &fleetv1.GitRepoList{}, &fleetv1.HelmOpList{}, &workv1alpha1.ManifestWorkReplicaSetList{},
	}
	namespaces := &axlev1.ManagedNamespaceList{}
	reads := []func(){func() {
		if r.Namespace == "" {
			r.list(ctx, namespaces)
		}
	}}
	for _, list := range lists {
		reads = append(reads, func() { r.listOwn(ctx, list) })
	}
	var bundles fleetv1.BundleList
	if r.Selector != nil {
		reads = append(reads, func() { r.listOwn(ctx, &bundles) })
	}
	together(reads...)
	// Bundles hold their files, so one that nothing made is known by its rollout alone, unless its labels are needed.
	fronts, selected := map[Ref]*front{}, map[Ref]bool{}
	for i := range bundles.Items {
		bundle := &bundles.Items[i]
		selected[Ref{kindOf(bundle), bundle.Namespace, bundle.Name}] = r.selects(bundle)
	}
	for ref := range rollouts {
		if ref.Kind != kindTenant && (r.Namespace == "" || ref.Namespace != "") && (r.Selector == nil || selected[ref]) {
			fronts[ref] = &front{Ref: ref, source: Link{State: rollout.Ready}, verdict: Link{State: rollout.Ready}}
		}
	}
	for _, list := range append(lists, namespaces) {
		_ = meta.EachListItem(list, func(item runtime.Object) error { // It is a list, and nothing here fails.
			if obj := item.(client.Object); r.selects(obj) {
				f := frontOf(obj)
				fronts[f.Ref] = f
			}
			return nil
		})
	}
	all := &Applications{Counts: Counts{}, Causes: []Cause{}}
	for _, ref := range slices.SortedFunc(maps.Keys(fronts), compareRefs) {
		app := applicationOf(fronts[ref], sortRollouts(rollouts[ref]))
		all.Counts[app.State]++
		all.Items, all.Causes, all.Approvals = append(all.Items, app), append(all.Causes, app.Causes...), append(all.Approvals, app.approvals()...)
	}
	sortCauses(all.Causes)
	return all
}

func applicationOf(f *front, rollouts []Rollout) Application {
	app := Application{Ref: f.Ref, State: rollout.Ready, Source: f.origin, Counts: Counts{}, Rollouts: rollouts}
	for _, r := range rollouts {
		app.Revision, app.Causes = cmp.Or(app.Revision, r.Revision), append(app.Causes, r.Causes...)
		for state, n := range r.Counts {
			app.Counts[state] += n
		}
	}
	if len(rollouts) > 0 {
		app.State, app.Message = rollouts[0].State, rollouts[0].Message
	}
	onHub := len(rollouts) > 0 && slices.Contains([]string{axlev1.RolloutHeld, axlev1.RolloutRolledBack}, rollouts[0].Reason)
	switch {
	case f.source.State != rollout.Ready:
		app.State, app.Message, onHub = f.source.State, f.source.Message, true
	case app.State == rollout.Ready && f.verdict.State != rollout.Ready && (len(rollouts) == 0 || f.verdict.Next != ""):
		app.State, app.Message, onHub = f.verdict.State, f.verdict.Message, true
	}
	if onHub || app.State != rollout.Ready && len(app.Causes) == 0 {
		app.Causes = append(app.Causes, Cause{State: app.State, Message: app.Message, Count: 1, Application: &f.Ref, Next: "axle why " + f.Arg()})
	}
	sortCauses(app.Causes)
	return app
}

func (a *Application) approvals() (all []Approval) {
	for _, r := range a.Rollouts {
		all = append(all, r.Approvals...)
	}
	return all
}

// ApplicationDetail is an application with its objects.
type ApplicationDetail struct {
	Application
	// Placements are the Placements and PlacementRules that choose its clusters.
	Placements []Ref `json:"placements,omitempty"`
	// Workloads hold its objects on one cluster.
	Workloads []Workload `json:"workloads,omitempty"`
	Gaps      Gaps       `json:"gaps,omitempty"`
}

// Application describes an application or a tenant, with its objects on a cluster: by default one that is worst off.
// If all are ready there is no such cluster; [Hub.Targets] names them.
func (h Hub) Application(ctx context.Context, ref Ref, cluster string) (_ *ApplicationDetail, err error) {
	r := h.begin()
	f, err := r.front(ctx, ref)
	if err != nil {
		return nil, err
	}
	d := &ApplicationDetail{Application: applicationOf(f, r.rolloutsOf(ctx, f.Ref))}
	for _, p := range f.placements() {
		d.Placements = append(d.Placements, Ref(p))
	}
	for _, cause := range d.Causes {
		if cluster == "" && len(cause.Names) > 0 {
			cluster = cause.Names[0]
		}
	}
	if cluster != "" {
		workloads, _ := r.workloads(ctx, cluster)
		d.Workloads = slices.DeleteFunc(workloads, func(w Workload) bool {
			return !slices.ContainsFunc(d.Rollouts, func(r Rollout) bool { return r.Owner == w.Owner })
		})
	}
	d.Gaps, err = r.end()
	return d, err
}

func (r *reading) front(ctx context.Context, ref Ref) (*front, error) {
	kind, err := KindNamed(ref.Kind)
	if err != nil {
		return nil, err
	}
	if !kind.delivers {
		return nil, fmt.Errorf("a %s delivers nothing", kind.Kind)
	}
	obj := kind.object()
	if err := r.subject(ctx, kind.Ref(ref.Namespace, ref.Name), obj); err != nil {
		return nil, err
	}
	return frontOf(obj), nil
}

func (f *front) placements() (refs []placement.Ref) {
	for _, s := range f.selectors {
		if ref, placed := s.Ref(f.Namespace); placed {
			refs = append(refs, ref)
		}
	}
	return refs
}

const worksByOwner = "explain.owner"

// Index adds to a cache what [Hub.Targets] needs.
func Index(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &workv1.ManifestWork{}, worksByOwner, func(work client.Object) []string {
		return []string{workloadOf(work.(*workv1.ManifestWork)).Owner.String()}
	})
}

// Targets lists by name the clusters that have been sent something by a rollout's owner. A cluster that waits for its
// first revision is only in the rollout's counts. The reader must be a cache that has been given to [Index].
func (h Hub) Targets(ctx context.Context, owner Ref) ([]Workload, Gaps, error) {
	r := h.begin()
	f, err := r.front(ctx, owner)
	if err != nil {
		return nil, nil, err
	}
	groups := map[string]string{}
	for _, ref := range f.placements() {
		selection, err := placement.Read(ctx, r.Reader, ref)
		r.note(ref.Kind, err)
		for _, group := range selection.Groups {
			for _, cluster := range group.Clusters {
				groups[cluster] = cmp.Or(group.Name, fmt.Sprint("group ", group.Index))
			}
		}
	}
	var works workv1.ManifestWorkList
	r.list(ctx, &works, client.MatchingFields{worksByOwner: f.String()})
	rollouts, targets := r.rolloutsOf(ctx, f.Ref), make([]Workload, len(works.Items))
	for i := range works.Items {
		w, mc := workloadOf(&works.Items[i]), &clusterv1.ManagedCluster{}
		if len(rollouts) > 0 {
			if cause := rollouts[0].holdOn(w.Cluster, &w); cause != nil {
				w.State, w.Cause = cause.State, cause.Message
			}
		}
		if r.Reader.Get(ctx, client.ObjectKey{Name: w.Cluster}, mc, client.UnsafeDisableDeepCopy) == nil && agent(mc).State == rollout.Offline {
			w.State, w.Cause = rollout.Offline, rollout.Silent
		}
		w.Group = groups[w.Cluster]
		targets[i] = w
	}
	slices.SortFunc(targets, func(a, b Workload) int { return cmp.Compare(a.Cluster, b.Cluster) })
	gaps, err := r.end()
	return targets, gaps, err
}
