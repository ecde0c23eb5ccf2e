package work

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	feedbackSynced = "StatusFeedbackSynced"
	// ruleReasons starts the reason of every condition that comes from a rule.
	ruleReasons = "ConditionRule"
	// maxMessageBytes is shared by a work's manifests. If one webhook refuses them all, the status must still fit in etcd.
	maxMessageBytes = 128 << 10
)

// conditions is a list being rewritten for one generation of a work.
type conditions struct {
	list []metav1.Condition
	work *workv1.ManifestWork
}

func (c *conditions) set(kind string, holds bool, reason, message string) {
	kube.SetCondition(&c.list, c.work, kind, holds, reason, message)
}

func (c *conditions) setUnknown(kind, reason, message string) {
	meta.SetStatusCondition(&c.list, metav1.Condition{
		Type: kind, Status: metav1.ConditionUnknown, Reason: reason, Message: kube.Message(message), ObservedGeneration: c.work.Generation,
	})
}

// dropRules removes the conditions of rules that are no longer there.
func (c *conditions) dropRules(current func(kind string) bool) {
	c.list = slices.DeleteFunc(c.list, func(condition metav1.Condition) bool {
		return strings.HasPrefix(condition.Reason, ruleReasons) && !current(condition.Type)
	})
}

func (c *conditions) setHealth(verdict applier.Verdict, fromRule func(kind string) bool) {
	if !fromRule(workv1.WorkProgressing) {
		c.set(workv1.WorkProgressing, verdict.State != axlev1.ObjectReady, verdict.Reason, verdict.Message)
	}
	if fromRule(workv1.WorkDegraded) {
		return
	}
	if verdict.State == axlev1.ObjectFailed {
		c.set(workv1.WorkDegraded, true, verdict.Reason, verdict.Message)
	} else {
		c.set(workv1.WorkDegraded, false, verdict.Reason, "")
	}
}

func statusOf(work *workv1.ManifestWork, previous workv1.ManifestWorkStatus, results applier.Results) workv1.ManifestWorkStatus {
	var status workv1.ManifestWorkStatus
	earlier := manifestConditions(previous)
	room := maxMessageBytes
	for i, r := range results {
		if !r.Applied {
			room -= len(kube.Message(r.Message))
		}
		if room < 0 {
			r.Message = ""
		}
		status.ResourceStatus.Manifests = append(status.ResourceStatus.Manifests, manifestStatus(work, i, r, earlier[identifierOf(r.Ref)]))
	}
	c := &conditions{slices.Clone(previous.Conditions), work}
	if unapplied := results.Unapplied(); unapplied == "" {
		c.set(workv1.WorkApplied, true, "AppliedManifestWorkComplete", "All manifests are applied")
	} else {
		c.set(workv1.WorkApplied, false, "AppliedManifestWorkFailed", unapplied)
	}
	c.setAvailable(status.ResourceStatus.Manifests, results)
	ruled := c.aggregateRules(status.ResourceStatus.Manifests, results)
	c.setHealth(results.Health(), ruled)
	if drift := results.Drift(); drift != "" {
		c.set(axlev1.WorkDrifted, true, axlev1.WorkReasonDrifted, drift)
	} else {
		meta.RemoveStatusCondition(&c.list, axlev1.WorkDrifted)
	}
	status.Conditions = c.list
	return status
}

func (c *conditions) setAvailable(manifests []workv1.ManifestCondition, results applier.Results) {
	names := map[metav1.ConditionStatus][]string{}
	for i, m := range manifests {
		state := meta.FindStatusCondition(m.Conditions, workv1.ManifestAvailable).Status
		names[state] = append(names[state], results[i].Describe())
	}
	switch missing, unknown := names[metav1.ConditionFalse], names[metav1.ConditionUnknown]; {
	case len(missing) > 0:
		c.set(workv1.WorkAvailable, false, "ResourcesNotAvailable", "Missing: "+kube.Names(missing))
	case len(unknown) > 0:
		c.setUnknown(workv1.WorkAvailable, "ResourcesStatusUnknown", "Unknown: "+kube.Names(unknown))
	default:
		c.set(workv1.WorkAvailable, true, "ResourcesAvailable", "All objects exist")
	}
}

// aggregateRules makes each type of condition from rules true of the work if it is true of every manifest that has it.
func (c *conditions) aggregateRules(manifests []workv1.ManifestCondition, results applier.Results) (ruled func(kind string) bool) {
	failing := map[string][]string{}
	for i, m := range manifests {
		for _, condition := range m.Conditions {
			if !strings.HasPrefix(condition.Reason, ruleReasons) {
				continue
			}
			names := failing[condition.Type]
			if condition.Status != metav1.ConditionTrue {
				names = append(names, results[i].Describe())
			}
			failing[condition.Type] = names
		}
	}
	ruled = func(kind string) bool {
		_, ok := failing[kind]
		return ok
	}
	c.dropRules(ruled)
	for _, kind := range slices.Sorted(maps.Keys(failing)) {
		message := "True of every manifest with such a rule"
		if len(failing[kind]) > 0 {
			message = "Not true of " + kube.Names(failing[kind])
		}
		c.set(kind, len(failing[kind]) == 0, "ConditionRulesAggregated", message)
	}
	return ruled
}

func manifestStatus(work *workv1.ManifestWork, ordinal int, r applier.Result, previous []metav1.Condition) workv1.ManifestCondition {
	gvk := r.Manifest.GroupVersionKind()
	status := workv1.ManifestCondition{ResourceMeta: workv1.ManifestResourceMeta{
		Ordinal: int32(ordinal), Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Resource: r.Resource, Namespace: r.Namespace, Name: r.Name,
	}}
	c := &conditions{slices.Clone(previous), work}
	switch {
	case r.Applied:
		c.set(workv1.ManifestApplied, true, workv1.AppliedManifestComplete, "")
	case r.Reason == workv1.AppliedManifestSSAIgnoreFieldError:
		c.set(workv1.ManifestApplied, false, r.Reason, r.Message)
	default:
		c.set(workv1.ManifestApplied, false, workv1.AppliedManifestFailed, r.Message)
	}
	switch {
	case r.Resource == "":
		c.setUnknown(workv1.ManifestAvailable, "IncompleteResourceMeta", "Its resource is not known")
	case r.Live != nil:
		c.set(workv1.ManifestAvailable, true, "ResourceAvailable", "")
	case r.Err != nil:
		c.setUnknown(workv1.ManifestAvailable, "FetchingResourceFailed", "It was not looked for")
	default:
		c.set(workv1.ManifestAvailable, false, "ResourceNotAvailable", "It does not exist")
	}
	config := configOf(work, r.Ref)
	// Rules read nothing of an object that the work was not given.
	if !r.Applied && r.Reason == axlev1.WorkReasonConflict {
		r.Live = nil
	}
	values, err := feedback(r, config.FeedbackRules)
	status.StatusFeedbacks.Values = values
	switch {
	case err != nil:
		c.set(feedbackSynced, false, "StatusFeedbackSyncFailed", err.Error())
	case len(values) > 0:
		c.set(feedbackSynced, true, feedbackSynced, "")
	default:
		c.set(feedbackSynced, true, "NoStatusFeedbackSynced", "")
	}
	c.evaluateRules(r, config.ConditionRules)
	status.Conditions = c.list
	return status
}

// failedStatus is for a fault that keeps the whole work from being applied.
func failedStatus(work *workv1.ManifestWork, previous workv1.ManifestWorkStatus, err error) workv1.ManifestWorkStatus {
	c := &conditions{slices.Clone(previous.Conditions), work}
	c.set(workv1.WorkApplied, false, "AppliedManifestWorkFailed", err.Error())
	c.setHealth(applier.Failure(axlev1.WorkReasonApplyFailed, err), func(string) bool { return false })
	previous.Conditions = c.list
	return previous
}

func deletingStatus(work *workv1.ManifestWork, previous workv1.ManifestWorkStatus, message string) workv1.ManifestWorkStatus {
	c := &conditions{slices.Clone(previous.Conditions), work}
	c.set(workv1.WorkDeleting, true, "WorkDeleting", message)
	previous.Conditions = c.list
	return previous
}
