package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/fleet"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/schedule"
)

// followDelivery follows source, placement, rollout, cluster, work and object.
func (r *reading) followDelivery(ctx context.Context, c *Chain, obj client.Object) {
	f := frontOf(obj)
	if !c.add(f.source) {
		return
	}
	rollouts := r.rolloutsOf(ctx, f.Ref)
	if c.Cluster == "" {
		c.Causes = applicationOf(f, rollouts).Causes
	}
	// A rollout that waits for a person outranks an empty placement: that is what it waits about.
	asks := slices.ContainsFunc(rollouts, func(r Rollout) bool { return len(r.Approvals) > 0 })
	if !c.add(r.selection(ctx, f, c.Cluster)...) && !asks {
		return
	}
	switch {
	case len(rollouts) == 0:
	case c.Cluster != "":
		r.followOnCluster(ctx, c, rollouts)
	default:
		r.followRollout(ctx, c, &rollouts[0])
	}
	if lastBroken(c.Links) != nil {
		return
	}
	if len(rollouts) == 0 || f.verdict.State != rollout.Ready && f.verdict.Next != "" {
		c.add(f.verdict)
	}
	if tenant, isTenant := obj.(*tenantv1.Tenant); isTenant && lastBroken(c.Links) == nil {
		if full := exhausted(tenant); full != nil {
			c.add(*full)
		}
	}
}

// selection says what the selectors choose. For one cluster, any that chooses it will do.
func (r *reading) selection(ctx context.Context, f *front, cluster string) (links []Link) {
	for _, selector := range f.selectors {
		var link Link
		if ref, placed := selector.Ref(f.Namespace); placed {
			link = r.placementLink(ctx, ref, cluster)
		} else if mc := (&clusterv1.ManagedCluster{}); cluster != "" && r.get(ctx, client.ObjectKey{Name: cluster}, mc) {
			verdict, err := selector.Explain(mc)
			link = Link{Step: StepPlacement, Object: f.Ref}.judged(cluster, verdict, err)
		}
		if link.State == rollout.Ready && cluster != "" {
			return []Link{link}
		}
		if link.State != "" {
			links = append(links, link)
		}
	}
	// The worst goes last, where a chain ends.
	slices.SortStableFunc(links, func(a, b Link) int { return rank(b.State) - rank(a.State) })
	return links
}

// placementLink says what a Placement or PlacementRule has chosen. It has no state if the viewer may not know.
func (r *reading) placementLink(ctx context.Context, ref placement.Ref, cluster string) Link {
	step := Link{Step: StepPlacement, Object: Ref(ref)}
	selection, err := placement.Read(ctx, r.Reader, ref)
	switch chosen := selection.Clusters(); {
	case !r.note("Placement and PlacementDecision", err):
		return Link{}
	case selection.Missing:
		return step.is(rollout.Failed, selection.Doubt, "create it, or correct the name in the placementRef")
	case selection.Misconfigured:
		return step.is(rollout.Failed, selection.Doubt, "kubectl edit "+step.Object.Arg())
	case cluster != "" && slices.Contains(chosen, cluster):
		return step.ready(cluster + " is chosen")
	case cluster != "" && slices.Contains(selection.Held, cluster):
		return step.ready(cluster + " keeps its place while it is offline")
	case selection.Doubt != "":
		return step.is(rollout.Progressing, selection.Doubt, step.unseen().Next)
	case cluster != "":
		verdict, err := placement.Explain(ctx, r.Reader, ref, cluster)
		if apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
			r.gap("you may not read all that the scheduler does, so its reason is not known")
			return step.is(rollout.Waiting, cluster+" is not chosen", "")
		}
		return step.judged(cluster, verdict, err)
	default:
		return r.satisfaction(ctx, step, len(chosen)+len(selection.Held))
	}
}

func (r *reading) satisfaction(ctx context.Context, step Link, chosen int) Link {
	p := &clusterv1beta1.Placement{}
	if step.Object.Kind == placement.KindPlacement {
		r.get(ctx, step.Object.key(), p)
	}
	satisfied := condition(p.Status.Conditions, clusterv1beta1.PlacementConditionSatisfied)
	next := "axle why " + step.Object.Arg() + " --cluster NAME says why a cluster is left out"
	if satisfied.Reason == "NoManagedClusterSetBindings" || satisfied.Reason == "NoIntersection" {
		next = "create a ManagedClusterSetBinding for the set in namespace " + step.Object.Namespace
	}
	switch {
	case chosen == 0:
		return step.is(rollout.Waiting, joinText("no cluster is chosen", satisfied.Message), next)
	case satisfied.Status == metav1.ConditionFalse:
		return step.ready(satisfied.Message)
	}
	return step.ready("chooses " + count(chosen, "cluster"))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// judged gives a link the scheduler's verdict on a cluster.
func (l Link) judged(cluster string, verdict schedule.Verdict, err error) Link {
	switch {
	case err != nil:
		return l.is(rollout.Failed, err.Error(), "kubectl describe "+l.Object.Arg())
	case verdict.Reason == schedule.Chosen:
		return l.ready(cluster + " is chosen")
	}
	return l.is(rollout.Waiting, cluster+" is not chosen: "+verdict.Message, cmp.Or(map[schedule.Reason]string{
		schedule.NotInSet: "move the cluster to one of the sets, or bind its set in namespace " + l.Object.Namespace,
		schedule.NoMatch:  "change the cluster's labels, or the selector: kubectl edit " + l.Object.Arg(),
		schedule.Tainted:  "remove the taint, or tolerate it: kubectl edit " + l.Object.Arg(),
		schedule.Offline:  "axle why cluster/" + cluster,
		schedule.Deleting: "axle why cluster/" + cluster,
	}[verdict.Reason], "kubectl edit "+l.Object.Arg()))
}

// followRollout adds a rollout and, if the cause lies on its clusters, the one that is worst off.
func (r *reading) followRollout(ctx context.Context, c *Chain, ro *Rollout) {
	step := Link{Step: StepRollout, Object: ro.Owner}
	if c.add(step.is(ro.State, ro.Message, ro.Next)) || len(ro.Causes) == 0 {
		return
	}
	worst := ro.Causes[0]
	switch ro.Reason {
	case axlev1.RolloutHeld, axlev1.RolloutAwaitingApproval, axlev1.RolloutPaused, axlev1.RolloutRolledBack:
		return
	}
	c.Cluster = worst.Names[0]
	if !r.followConnection(ctx, c) {
		return
	}
	workloads, _ := r.workloads(ctx, c.Cluster)
	if w := workloadBy(workloads, ro.Owner); w != nil && w.State == worst.State {
		c.addWorkload(*w, ro.Next)
	} else {
		c.add(Link{Step: StepWork, Object: Ref{Kind: kindCluster, Name: c.Cluster}}.is(worst.State, worst.Message, ro.Next))
	}
}

// followOnCluster adds the worst of what the rollouts have done on the chain's cluster.
func (r *reading) followOnCluster(ctx context.Context, c *Chain, rollouts []Rollout) {
	if !r.followConnection(ctx, c) {
		return
	}
	workloads, known := r.workloads(ctx, c.Cluster)
	var worst, leftOut []Link
	for i := range rollouts {
		ro, branch := &rollouts[i], &Chain{Cluster: c.Cluster}
		step, w := Link{Step: StepRollout, Object: ro.Owner}, workloadBy(workloads, ro.Owner)
		if w == nil {
			if link := r.targeting(ctx, ro.Owner, c.Cluster); link != nil {
				leftOut = []Link{*link}
				continue
			}
		}
		switch hold := ro.holdOn(c.Cluster, w); {
		case w == nil && !known && !ro.mentions(c.Cluster):
			branch.add(step.is(ro.State, ro.Message, ro.Next))
		case hold != nil:
			branch.add(step.is(hold.State, hold.Message, ro.Next))
		case w != nil:
			branch.add(step.ready("revision " + w.Revision + " was sent"))
			branch.addWorkload(*w, ro.Next)
		case ro.State == rollout.Ready:
			branch.add(step.is(rollout.Waiting, c.Cluster+" is not among its clusters", "kubectl edit "+ro.Owner.Arg()))
		default:
			branch.add(step.is(ro.State, ro.Message, ro.Next))
		}
		if worst == nil || rank(stateOf(branch.Links)) < rank(stateOf(worst)) {
			worst = branch.Links
		}
	}
	if worst == nil {
		worst = leftOut
	}
	c.add(worst...)
}

func stateOf(links []Link) State {
	if link := lastBroken(links); link != nil {
		return link.State
	}
	return rollout.Ready
}

func workloadBy(workloads []Workload, owner Ref) *Workload {
	if i := slices.IndexFunc(workloads, func(w Workload) bool { return w.Owner == owner }); i >= 0 {
		return &workloads[i]
	}
	return nil
}

func (r *Rollout) mentions(cluster string) bool {
	return slices.ContainsFunc(r.Causes, func(c Cause) bool { return slices.Contains(c.Names, cluster) })
}

// holdOn is the rollout's reason for a cluster's state, or nil if the cluster's workload, which may be nil, says it all.
// A rollout names only three clusters for a cause, so one that lacks the revision gets the commonest reason to wait.
func (r *Rollout) holdOn(cluster string, w *Workload) *Cause {
	var likely *Cause
	for i := range r.Causes {
		cause := &r.Causes[i]
		if slices.Contains(cause.Names, cluster) {
			if w != nil && w.State == cause.State {
				return nil
			}
			return cause
		}
		waits := cause.State == rollout.Waiting || cause.State == rollout.Paused
		if waits && cause.Count > len(cause.Names) && (likely == nil || cause.Count > likely.Count) {
			likely = cause
		}
	}
	if w != nil && r.delivers(w.Revision) {
		return nil
	}
	return likely
}

// addWorkload adds a work, and the object that is worst off in it.
func (c *Chain) addWorkload(w Workload, next string) {
	work := Link{Step: StepWork, Object: Ref{kindWork, w.Cluster, w.Work}}
	if w.State == rollout.Ready {
		c.add(work.ready("everything is applied and healthy"))
		return
	}
	if w.Cause == rollout.Unreported {
		next = agentLogs
	}
	c.add(work.is(w.State, w.Cause, cmp.Or(next, "kubectl describe "+work.Object.Arg())))
	if len(w.Resources) == 0 {
		return
	}
	object := w.Resources[0]
	if len(object.Children) > 0 && object.Children[0].State != rollout.Ready {
		object = object.Children[0]
	}
	if object.State != w.State {
		return
	}
	look := "on " + w.Cluster + ": kubectl describe " + object.Arg()
	if next != "" {
		look += "; or " + strings.TrimPrefix(next, "deliver a newer revision, or ")
	}
	message := cmp.Or(object.Message, w.Cause)
	if !strings.Contains(message, object.String()) {
		message = object.String() + ": " + message
	}
	c.add(Link{Step: StepObject, Object: object.Ref}.is(object.State, message, look))
}

// targeting is the broken link of a Bundle that does not go to a cluster, or nil.
func (r *reading) targeting(ctx context.Context, owner Ref, cluster string) *Link {
	b, mc := &fleetv1.Bundle{}, &clusterv1.ManagedCluster{}
	if owner.Kind != kindOf(b) || !r.get(ctx, owner.key(), b) || !r.get(ctx, client.ObjectKey{Name: cluster}, mc) {
		return nil
	}
	reason, err := fleet.LeftOut(ctx, r.Reader, b, mc)
	if !r.note("Cluster and ClusterGroup", err) || reason == "" {
		return nil
	}
	return new(Link{Step: StepPlacement, Object: owner}.is(rollout.Waiting, cluster+" is not chosen: "+reason, "change the targets, or the cluster's labels"))
}
