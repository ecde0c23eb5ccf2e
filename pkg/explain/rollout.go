package explain

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Rollout is the delivery of one Subscription, Bundle, ManifestWorkReplicaSet, Tenant or ManagedNamespace.
type Rollout struct {
	// Ref names the Rollout object, whose spec pauses, approves and undoes.
	Ref
	Owner Ref   `json:"owner"`
	State State `json:"state"`
	// Reason is one of the axlev1.Rollout* reasons.
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	Next     string `json:"next,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Stage is the stage in progress, as in "2 of 3 (eu-west)", and Halted says why no more clusters are changed.
	Stage  string `json:"stage,omitempty"`
	Halted string `json:"halted,omitempty"`
	Paused bool   `json:"paused,omitempty"`
	// Pin is the undo or automatic rollback in force.
	Pin       *axlev1.RolloutUndo      `json:"pin,omitempty"`
	Counts    Counts                   `json:"counts"`
	Causes    []Cause                  `json:"causes,omitempty"`
	Approvals []Approval               `json:"approvals,omitempty"`
	History   []axlev1.RolloutRevision `json:"history,omitempty"`
}

// Approval is a step that waits for a person.
type Approval struct {
	// Owner is the object being delivered, and Rollout the one whose spec.approved takes the ID.
	Owner   Ref    `json:"owner"`
	Rollout Ref    `json:"rollout"`
	ID      string `json:"id"`
	Message string `json:"message"`
	// Next is the command that approves it.
	Next string `json:"next"`
}

var rolloutStates = map[string]State{
	axlev1.RolloutComplete: rollout.Ready, axlev1.RolloutWaiting: rollout.Waiting, axlev1.RolloutAwaitingApproval: rollout.Waiting,
	axlev1.RolloutPaused: rollout.Paused, axlev1.RolloutOffline: rollout.Offline,
	axlev1.RolloutHalted: rollout.Failed, axlev1.RolloutFailed: rollout.Failed, axlev1.RolloutHeld: rollout.Failed,
}

func ownerRef(owner axlev1.RolloutOwner) Ref { return Ref{owner.Kind, owner.Namespace, owner.Name} }

// RolloutOf describes a Rollout object.
func RolloutOf(record *axlev1.Rollout) Rollout {
	status, ready := &record.Status, condition(record.Status.Conditions, axlev1.RolloutReady)
	r := Rollout{
		Ref: Ref{"Rollout", record.Namespace, record.Name}, Owner: ownerRef(record.Spec.Owner),
		State: cmp.Or(rolloutStates[ready.Reason], rollout.Progressing), Reason: cmp.Or(ready.Reason, axlev1.RolloutProgressing), Message: ready.Message,
		Revision: status.Revision, Stage: status.Stage, Halted: status.Halted, Paused: record.Spec.Paused, Pin: record.Pin(),
		Counts: Counts{}, History: status.History,
	}
	for state, n := range status.Counts {
		r.Counts[State(state)] = n
	}
	switch {
	case r.Reason == axlev1.RolloutRolledBack && condition(status.Conditions, axlev1.RolloutStalled).Status == metav1.ConditionTrue:
		r.State = rollout.Failed
	case r.Reason == axlev1.RolloutRolledBack && ready.Status == metav1.ConditionTrue:
		r.State = rollout.Paused
	case r.State == rollout.Ready && r.Counts[rollout.Drifted] > 0:
		r.State = rollout.Drifted
	}
	for _, c := range status.Causes {
		names := sampled(c.Clusters)
		r.Causes = append(r.Causes, Cause{
			State: State(c.State), Message: c.Message, Count: c.Count, Sample: c.Clusters, Names: names,
			Application: &r.Owner, Next: "axle why " + r.Owner.Arg() + " --cluster " + names[0],
		})
	}
	for _, a := range status.Approvals {
		r.Approvals = append(r.Approvals, Approval{Owner: r.Owner, Rollout: r.Ref, ID: a.ID, Message: a.Message, Next: r.command("approve")})
	}
	r.Next = r.nextStep()
	return r
}

func (r *Rollout) command(verb string) string { return "axle rollout " + verb + " " + r.Owner.Arg() }

func (r *Rollout) nextStep() string {
	switch {
	case len(r.Approvals) > 0:
		return r.command("approve") + ", to " + r.Approvals[0].Message
	case r.Paused:
		return r.command("resume")
	case r.Reason == axlev1.RolloutPaused:
		return "take the pause out of its spec or labels: kubectl edit " + r.Owner.Arg()
	case r.Pin != nil:
		return "deliver a newer revision, or " + r.command("undo") + " --cancel"
	case (r.Reason == axlev1.RolloutHalted || r.Reason == axlev1.RolloutFailed) && len(r.History) > 1:
		return "deliver a newer revision, or " + r.command("undo")
	}
	return ""
}

// delivers tells whether a revision's name is one of those of the revision being delivered.
func (r *Rollout) delivers(revision string) bool {
	for _, entry := range r.History {
		if entry.Revision == r.Revision && entry.First == revision {
			return true
		}
	}
	return revision == r.Revision
}
