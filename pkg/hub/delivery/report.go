package delivery

import (
	"fmt"
	"slices"
	"strings"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

const causeNeverConnected = "the cluster has not connected yet"

// summarize says where the plan stands once the decided writes are made.
func (p *pass) summarize() Summary {
	summary := Summary{Revision: p.revision, Pinned: p.record.Pin() != nil, Clusters: make([]ClusterStatus, len(p.sites))}
	for i, s := range p.sites {
		summary.Clusters[i] = p.statusOf(s)
	}
	summary.tally()
	outstanding := slices.ContainsFunc(summary.Clusters, func(c ClusterStatus) bool { return !c.Selected && c.State != rollout.Offline })
	summary.Complete = p.step.Finished && !outstanding && p.Selection.Doubt == ""
	reason, message := p.explain(&summary)
	summary.Reason, summary.Message = reason, kube.Message(message)
	return summary
}

func (p *pass) statusOf(s *site) ClusterStatus {
	c := ClusterStatus{
		Name: s.name, State: s.verdict.State, Cause: s.verdict.Cause, Selected: s.selected, Current: s.current,
		Applied: s.health.applied, Health: s.health.state, Work: s.work,
	}
	if s.work != nil {
		c.Revision = s.work.Annotations[RevisionAnnotation]
	}
	refusal := p.memory.refusals[s.name]
	switch {
	case refusal != nil && (s.verdict.Send || s.remove):
		c.State, c.Cause = rollout.Failed, strings.ReplaceAll(refusal.Error(), `"`+s.name+`"`, "of the cluster")
		return c
	case s.verdict.Send:
		c.Current, c.Revision, c.Applied, c.Health = true, p.revision, false, rollout.Progressing
	case s.current:
		c.Revision = p.revision
	}
	switch {
	case !s.selected && s.offline() && (s.remove || s.removing):
		c.State, c.Cause = rollout.Offline, "the workload goes when the cluster returns"
	case s.available == "" && c.Cause == rollout.Unreported && (s.work == nil || len(s.work.Status.Conditions) == 0):
		c.State, c.Cause = rollout.Offline, causeNeverConnected
	}
	return c
}

// approvals lists the steps that wait for a person.
func (p *pass) approvals() []axlev1.RolloutApproval {
	var approvals []axlev1.RolloutApproval
	if p.heldRemoval != nil {
		approvals = append(approvals, *p.heldRemoval)
	}
	for _, stage := range p.step.Approvals {
		approvals = append(approvals, axlev1.RolloutApproval{
			ID: p.stageID(stage), Message: fmt.Sprintf("send revision %s to stage %s", p.revision, stage),
		})
	}
	return approvals
}

// explain gives the one thing that a person most needs to know.
func (p *pass) explain(s *Summary) (reason, message string) {
	ready := fmt.Sprintf("%d of %d clusters are ready", s.Counts[rollout.Ready], len(s.Clusters))
	if worst := s.worst(); worst != "" {
		ready += ": " + worst
	}
	moving := s.Counts[rollout.Progressing] > 0
	switch approvals := p.approvals(); {
	case p.Frozen != nil:
		return axlev1.RolloutHeld, p.Frozen.Error() + "; nothing is changed or removed"
	case len(approvals) > 0:
		return axlev1.RolloutAwaitingApproval, fmt.Sprintf("approval is needed to %s; to go ahead: %s", approvals[0].Message, p.command("approve"))
	case s.Pinned:
		return axlev1.RolloutRolledBack, fmt.Sprintf("%s; %s; to try it again: %s --cancel", p.describePin(), ready, p.command("undo"))
	case p.step.Halted != "":
		return axlev1.RolloutHalted, fmt.Sprintf("revision %s halted with %s; %s", p.revision, p.step.Halted, ready)
	case p.SourceErr != nil:
		return axlev1.RolloutHeld, fmt.Sprintf("%v; revision %s stays deployed", p.SourceErr, p.revision)
	case p.Paused && !s.Complete:
		return axlev1.RolloutPaused, ready
	case !moving && s.Counts[rollout.Failed] > 0:
		return axlev1.RolloutFailed, ready
	case !moving && s.Counts[rollout.Waiting]+s.Counts[rollout.Paused] > 0:
		return axlev1.RolloutWaiting, ready
	case len(s.Clusters) == 0 && p.Selection.Doubt != "":
		return axlev1.RolloutWaiting, p.Selection.Doubt
	case len(s.Clusters) == 0:
		return axlev1.RolloutComplete, "no cluster is selected"
	case s.Counts[rollout.Offline] == len(s.Clusters):
		return axlev1.RolloutOffline, ready
	case !s.Complete:
		return axlev1.RolloutProgressing, ready
	}
	return axlev1.RolloutComplete, ready
}

func (p *pass) describePin() string {
	newest := p.record.Status.Newest()
	if p.record.Pin() == p.record.Status.Rollback {
		return fmt.Sprintf("revision %s was rolled back to %s after %s", newest.Revision, p.revision, newest.Failure)
	}
	return fmt.Sprintf("revision %s was undone, and %s stays until there is a newer one", newest.Revision, p.revision)
}

func (p *pass) command(verb string) string {
	command := "axle rollout " + verb + " " + p.key.describe()
	if p.key.Namespace != "" {
		command += " -n " + p.key.Namespace
	}
	return command
}
