package applier

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// Results are the outcome of one Apply.
type Results []Result

// Verdict is a state and its cause.
type Verdict struct {
	// State is Ready, Progressing or Failed.
	State           axlev1.ObjectState
	Reason, Message string
}

// Failure is the verdict for an error. The reason applies unless err carries its own.
func Failure(reason string, err error) Verdict {
	return Verdict{axlev1.ObjectFailed, ReasonOf(err, reason), err.Error()}
}

// Err is nil for Ready, and otherwise an error with the verdict's reason.
func (v Verdict) Err() error {
	if v.State == axlev1.ObjectReady {
		return nil
	}
	return &Fault{v.Reason, errors.New(v.Message)}
}

// Health gives the first cause in the worst state, and counts the others. Drift does not count.
func (rs Results) Health() Verdict {
	for _, state := range []axlev1.ObjectState{axlev1.ObjectFailed, axlev1.ObjectProgressing} {
		if first, message := rs.summarize(func(r *Result) bool { return r.State == state }, resultMessage); first != nil {
			return Verdict{state, first.Reason, message}
		}
	}
	return Verdict{axlev1.ObjectReady, axlev1.WorkReasonHealthy, "All objects are applied and ready"}
}

// Drift describes the differences that stand. It is empty if there are none.
func (rs Results) Drift() string {
	_, message := rs.summarize(func(r *Result) bool { return r.Drift != "" }, func(r *Result) string { return r.Drift })
	return message
}

// Unapplied describes the objects that were not applied. It is empty if all were.
func (rs Results) Unapplied() string {
	_, message := rs.summarize(func(r *Result) bool { return !r.Applied }, resultMessage)
	return message
}

func resultMessage(r *Result) string { return r.Message }

func (rs Results) summarize(wanted func(*Result) bool, cause func(*Result) string) (first *Result, message string) {
	count := 0
	for i := range rs {
		if wanted(&rs[i]) {
			first = cmp.Or(first, &rs[i])
			count++
		}
	}
	if first == nil {
		return nil, ""
	}
	message = cause(first)
	// A Release's message names the object at fault already.
	if !first.IsRelease() || !first.Applied {
		message = first.Describe() + ": " + message
	}
	if count > 1 {
		message += fmt.Sprintf(" (and %d more)", count-1)
	}
	return first, message
}

// IsRelease tells whether the object is a Release.
func (r Ref) IsRelease() bool {
	return r.Group == axlev1.GroupVersion.Group && r.Resource == "releases"
}

// Err is a failure that may pass without any watched object changing, so that only a retry would find out.
func (rs Results) Err() error {
	for _, r := range rs {
		if r.Cause != nil && r.Reason != axlev1.WorkReasonRefused {
			return describe(r.Object, r.Cause)
		}
	}
	return nil
}

// RetryAfter is when a repair that was held back is due, or 0.
func (rs Results) RetryAfter() time.Duration {
	var after time.Duration
	for _, r := range rs {
		after = max(after, r.RetryAfter)
	}
	return after
}

// Inventory sorts what an owner held before against these results. It returns
// all that the owner holds now, and those that it no longer wants and may remove.
// Nothing may be removed while it is unclear that its successor stands.
func (rs Results) Inventory(before []Ref) (held, unwanted []Ref) {
	doubt := len(rs) == 0
	wanted := map[Ref]bool{}
	for _, r := range rs {
		// Two owners that swap objects conflict until each lets go.
		doubt = doubt || !r.Applied && r.Reason != axlev1.WorkReasonConflict && r.Reason != axlev1.WorkReasonRefused || r.undeployed()
		wanted[r.identity()] = r.Applied
		if r.Applied {
			held = append(held, r.Ref)
		}
	}
	for _, ref := range before {
		switch applied, listed := wanted[ref.identity()]; {
		case applied:
		case listed || doubt:
			held = append(held, ref)
		default:
			unwanted = append(unwanted, ref)
		}
		wanted[ref.identity()] = true
	}
	return held, unwanted
}

// undeployed is true of a Release that has neither claimed its objects nor said that it waits for them.
// What the work no longer lists may be among those.
func (r *Result) undeployed() bool {
	if !r.IsRelease() || !r.Applied || r.Live == nil || r.Reason == axlev1.WorkReasonConflict {
		return false
	}
	return !Reported(r.Live) || value(r.Live.Object, "status", "report", "applied") != true
}

// SortRefs puts refs in order, without duplicates.
func SortRefs(refs []Ref) []Ref {
	slices.SortFunc(refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.identity() == b.identity() })
}

func describe(o *Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", o.Describe(), err)
}
