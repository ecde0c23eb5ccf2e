// Package steer works out what pause, resume, approve and undo do to a Rollout's spec, for the command line and the console.
package steer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// approvalsKept leaves room in spec.approved for every stage of a revision.
const approvalsKept = 200

// Edit changes the spec of one of all the rollouts that a person named, and says what that does.
// It says nothing to leave that one out.
type Edit func(r *axlev1.Rollout, all []axlev1.Rollout) (string, error)

// Pause stops changes and removals.
func Pause(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
	r.Spec.Paused = true
	return "paused", nil
}

// Resume lifts a pause.
func Resume(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
	ready := meta.FindStatusCondition(r.Status.Conditions, axlev1.RolloutReady)
	if !r.Spec.Paused && r.Status.ObservedGeneration == r.Generation && ready != nil && ready.Reason == axlev1.RolloutPaused {
		return "", errors.New("it is paused by a field or label of its own, which must be edited there")
	}
	r.Spec.Paused = false
	return "resumed", nil
}

// Approve lets the steps in the rollout's status go ahead, and no others.
func Approve(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
	var steps []string
	for _, approval := range r.Status.Approvals {
		if steps = append(steps, approval.Message); !slices.Contains(r.Spec.Approved, approval.ID) {
			r.Spec.Approved = append(r.Spec.Approved, approval.ID)
		}
	}
	if len(steps) == 0 {
		return "", nil
	}
	r.Spec.Approved = r.Spec.Approved[max(len(r.Spec.Approved)-approvalsKept, 0):]
	return "approved to " + strings.Join(steps, ", and to "), nil
}

// Undo returns to a revision given by number or name: by default the last that succeeded, or else the one before the newest.
func Undo(to string) Edit {
	return func(r *axlev1.Rollout, all []axlev1.Rollout) (string, error) {
		target, err := undoTarget(r, all, to)
		if target == nil {
			return "", err
		}
		newest := r.Status.Newest()
		r.Spec.Undo, r.Spec.Paused = &axlev1.RolloutUndo{From: newest.Number, To: target.Number}, false
		return fmt.Sprintf("returns to revision %s, until there is a newer one than %s", target.Revision, newest.Revision), nil
	}
}

// CancelUndo lifts an undo or an automatic rollback.
func CancelUndo(r *axlev1.Rollout, _ []axlev1.Rollout) (string, error) {
	if r.Pin() == nil {
		return "", nil
	}
	newest := r.Status.Newest()
	r.Spec.Undo = &axlev1.RolloutUndo{From: newest.Number, To: newest.Number}
	return "returns to its newest revision, " + newest.Revision, nil
}

// undoTarget is the revision that r returns to, or nil if r is one of several and is not concerned.
func undoTarget(r *axlev1.Rollout, all []axlev1.Rollout, to string) (*axlev1.RolloutRevision, error) {
	several, past := len(all) > 1, r.Status.History
	if to != "" {
		target, err := named(r, to, !several)
		for i := 0; several && target == nil && i < len(all); i++ {
			if elsewhere, _ := named(&all[i], to, false); elsewhere != nil {
				return inForceAt(r, elsewhere.Started.Time), nil
			}
		}
		return target, err
	}
	switch newest := r.Status.Newest(); {
	case several && (len(past) < 2 || newest.First != newest.Revision || overtaken(newest, all)):
		return nil, nil
	case len(past) < 2:
		return nil, errors.New("there is no earlier revision to return to")
	case r.Pin() != nil && r.Status.Numbered(r.Pin().To) != nil:
		// Running the command again does not go further back.
		return r.Status.Numbered(r.Pin().To), nil
	case r.Status.LastGood(newest.Number) != nil:
		return r.Status.LastGood(newest.Number), nil
	}
	return &past[len(past)-2], nil
}

// overtaken tells whether a sibling has changed in a later commit. A Bundle's history has only the commits that changed it.
func overtaken(revision *axlev1.RolloutRevision, all []axlev1.Rollout) bool {
	return slices.ContainsFunc(all, func(other axlev1.Rollout) bool {
		newest := other.Status.Newest()
		return newest != nil && newest.First != revision.First && newest.Started.After(revision.Started.Time)
	})
}

// inForceAt is the revision that r had at a time, or nil if it had none or has not changed since.
func inForceAt(r *axlev1.Rollout, at time.Time) *axlev1.RolloutRevision {
	if later := slices.IndexFunc(r.Status.History, func(revision axlev1.RolloutRevision) bool { return revision.Started.After(at) }); later > 0 {
		return &r.Status.History[later-1]
	}
	return nil
}

// named finds a revision by its number, its name, or the start of a commit's.
func named(r *axlev1.Rollout, text string, byNumber bool) (*axlev1.RolloutRevision, error) {
	const shortCommit = 7
	if number, err := strconv.ParseInt(text, 10, 64); byNumber && err == nil && r.Status.Numbered(number) != nil {
		return r.Status.Numbered(number), nil
	}
	for i, revision := range slices.Backward(r.Status.History) {
		for _, name := range []string{revision.Revision, revision.First} {
			if name == text || (min(len(name), len(text)) >= shortCommit && (strings.HasPrefix(name, text) || strings.HasPrefix(text, name))) {
				return &r.Status.History[i], nil
			}
		}
	}
	return nil, fmt.Errorf("no revision %q is in its history; axle rollout history lists them", text)
}

// Outcome says what became of a revision in a rollout's history.
func Outcome(r *axlev1.Rollout, revision axlev1.RolloutRevision) string {
	pin, newest := r.Pin(), revision.Number == r.Status.Newest().Number
	switch {
	case pin != nil && pin.To == revision.Number:
		return "Current (pinned)"
	case pin == nil && newest:
		return "Current"
	case revision.Failure != "":
		return "RolledBack: " + revision.Failure
	case newest:
		return "Undone"
	case revision.Succeeded != nil:
		return "Succeeded"
	}
	return "Unfinished"
}
