package explain

import (
	"cmp"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/subscription"
	"github.com/axlefleet/axle/pkg/hub/tenant"
	"github.com/axlefleet/axle/pkg/rollout"
)

// front is what the kinds that deliver something have in common.
type front struct {
	Ref
	// origin says where the content comes from.
	origin string
	// source is what the hub makes of the spec and the content.
	source Link
	// verdict is the object's own word on the whole. It counts when its rollouts have nothing to say against it.
	verdict Link
	// selectors say where the content goes. Fleet's kinds and a ManagedNamespace have none.
	selectors []delivery.Selector
}

func frontOf(obj client.Object) *front {
	f := &front{Ref: Ref{kindOf(obj), obj.GetNamespace(), obj.GetName()}}
	f.source, f.verdict = Link{Step: StepSource, Object: f.Ref}, Link{Step: StepRollout, Object: f.Ref, State: rollout.Ready}
	switch o := obj.(type) {
	case *appsv1.Subscription:
		f.fromSubscription(o)
	case *fleetv1.GitRepo:
		f.origin = withoutPassword(o.Spec.Repo)
		f.fromFleet(o.Generation, o.Status.Conditions, "commit "+o.Status.Commit)
	case *fleetv1.HelmOp:
		if helm := o.Spec.Helm; helm != nil {
			f.origin = withoutPassword(cmp.Or(helm.Repo, helm.Chart))
		}
		f.fromFleet(o.Generation, o.Status.Conditions, "the chart is found")
	case *fleetv1.Bundle:
		f.fromFleet(o.Generation, o.Status.Conditions, "the bundle is accepted")
	case *workv1alpha1.ManifestWorkReplicaSet:
		f.source = f.source.ready("the manifests are in its spec")
		for _, ref := range o.Spec.PlacementRefs {
			f.selectors = append(f.selectors, delivery.Selector{Placement: ref.Name})
		}
	case *tenantv1.Tenant:
		f.fromReady(o.Generation, o.Status.Conditions)
		f.selectors = []delivery.Selector{tenant.SelectorOf(o)}
	case *axlev1.ManagedNamespace:
		f.fromReady(o.Generation, o.Status.Conditions)
	}
	if obj.GetDeletionTimestamp() != nil {
		f.source = f.source.is(rollout.Progressing, joinText("it is being deleted", f.verdict.Message), "kubectl describe "+f.Arg())
	}
	return f
}

func (f *front) fromSubscription(sub *appsv1.Subscription) {
	channel := appsub.Key(sub.Namespace, sub.Spec.Channel)
	channelRef := Ref{"Channel", channel.Namespace, channel.Name}
	f.origin = channelRef.String()
	if sub.Spec.Placement != nil {
		f.selectors = []delivery.Selector{subscription.SelectorOf(sub)}
	}
	switch c := condition(sub.Status.Conditions, appsv1.ConditionPropagated); {
	case c.ObservedGeneration != sub.Generation:
		f.source = f.source.unseen()
	case c.Status == metav1.ConditionTrue:
		f.source = f.source.ready(c.Message)
	case c.Reason == appsv1.ReasonPlacementFailed:
		f.source = f.source.ready("the source is read")
	case c.Reason == appsv1.ReasonFetching, c.Reason == appsv1.ReasonHookRunning:
		f.source = f.source.is(rollout.Progressing, c.Message, "axle rollout status "+f.Arg()+" --watch")
	default:
		f.source = f.source.is(rollout.Failed, c.Message, cmp.Or(map[string]string{
			appsv1.ReasonFetchFailed:    "check the branch that the Subscription names, and the address and credentials of " + f.origin,
			appsv1.ReasonInvalidContent: "correct the file in the source; the hub reads it again by itself",
			appsv1.ReasonChannelInvalid: "create or correct what the message names; the hub reads it again by itself",
			appsv1.ReasonHookFailed:     "kubectl get ansiblejobs -n " + sub.Namespace,
		}[c.Reason], "kubectl edit "+f.Arg()))
	}
	switch c := condition(sub.Status.Conditions, appsv1.ConditionReady); c.Reason {
	case appsv1.ReasonRefused:
		f.verdict = f.verdict.is(rollout.Failed, c.Message, "take the object out of the source, or have a subscription administrator allow it")
	case appsv1.ReasonNoClusters:
		f.verdict = f.verdict.is(rollout.Waiting, c.Message, "axle why "+f.Arg()+" --cluster NAME says why a cluster is left out")
	default:
		f.verdict = f.verdict.follow(c)
	}
}

func (f *front) fromFleet(generation int64, conditions []fleetv1.Condition, read string) {
	var ready fleetv1.Condition
	if i := slices.IndexFunc(conditions, func(c fleetv1.Condition) bool { return c.Type == fleetv1.ConditionReady }); i >= 0 {
		ready = conditions[i]
	}
	f.verdict = f.verdict.follow(metav1.Condition{Status: ready.Status, Reason: cmp.Or(ready.Reason, axlev1.RolloutProgressing), Message: ready.Message})
	switch {
	case ready.ObservedGeneration != generation:
		f.source = f.source.unseen()
	case ready.Reason == fleetv1.ReasonError:
		f.source = f.source.is(rollout.Failed, ready.Message, "correct the field or file that the message names; the hub reads it again by itself")
	case ready.Reason == appsv1.ReasonFetching:
		f.source = f.source.is(rollout.Progressing, ready.Message, "axle rollout status "+f.Arg()+" --watch")
	default:
		f.source = f.source.ready(read)
	}
}

// fromReady reads a kind whose Ready condition has either a rollout's reason, or one of its own for a fault on the hub.
func (f *front) fromReady(generation int64, conditions []metav1.Condition) {
	ready := condition(conditions, axlev1.RolloutReady)
	f.source.Step, f.verdict = StepSpec, f.verdict.follow(ready)
	switch {
	case ready.ObservedGeneration != generation:
		f.source = f.source.unseen()
	case ready.Status != metav1.ConditionTrue && !isRolloutReason(ready.Reason):
		f.source = f.source.is(rollout.Failed, ready.Message, "create or correct what the message names; the hub checks again by itself")
	default:
		f.source = f.source.ready("the spec is valid")
	}
}

// isRolloutReason tells whether a reason comes from the clusters, where a rollout says more.
func isRolloutReason(reason string) bool {
	others := []string{axlev1.RolloutProgressing, axlev1.RolloutRolledBack, axlev1.ReasonAdoptionNotPossible}
	return rolloutStates[reason] != "" || slices.Contains(others, reason)
}

// follow gives a link the state of a Ready condition.
func (l Link) follow(ready metav1.Condition) Link {
	switch {
	case ready.Status == metav1.ConditionTrue:
		return l.ready(ready.Message)
	case isRolloutReason(ready.Reason), ready.Reason == appsv1.ReasonHookRunning, ready.Status == "":
		return l.is(cmp.Or(rolloutStates[ready.Reason], rollout.Progressing), ready.Message, "")
	}
	return l.is(rollout.Failed, ready.Message, "kubectl describe "+l.Object.Arg())
}

// withoutPassword drops the login from an address, since either half of it may be a token.
func withoutPassword(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}
