package console

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout/steer"
)

func rollouts(p *page) error {
	apps, err := p.hub.Applications(p.Context())
	if err != nil {
		return err
	}
	tenants, err := p.hub.Tenants(p.Context())
	if err != nil {
		return err
	}
	var all []explain.Rollout
	for _, app := range apps.Items {
		all = append(all, app.Rollouts...)
	}
	for _, tenant := range tenants.Items {
		all = append(all, tenant.Rollouts...)
	}
	slices.SortStableFunc(all, func(a, b explain.Rollout) int { return worseFirst(a.State, b.State) })
	p.show("Rollouts", "Rollouts", "rollouts", tableOf(p, all, func(r explain.Rollout) (explain.State, string) {
		return r.State, r.Owner.String() + " " + r.Revision + " " + r.Message
	}), apps.Gaps)
	return nil
}

// bar is the clusters of one stage that have one revision.
type bar struct {
	Stage, Revision string
	Counts          explain.Counts
}

// pastRevision is one line of a rollout's history.
type pastRevision struct {
	axlev1.RolloutRevision
	Outcome string
	// Returnable revisions are neither the newest nor the one pinned.
	Returnable bool
}

func (p *page) rolloutKey() client.ObjectKey {
	return client.ObjectKey{Namespace: p.PathValue("namespace"), Name: p.PathValue("name")}
}

func rolloutDetail(p *page) error {
	record := &axlev1.Rollout{}
	if err := p.hub.Reader.Get(p.Context(), p.rolloutKey(), record); err != nil {
		return err
	}
	r := explain.RolloutOf(record)
	targets, gaps, err := p.hub.Targets(p.Context(), r.Owner)
	if errors.Is(err, explain.ErrForbidden) {
		gaps = explain.Gaps{err.Error()}
	} else if err != nil {
		return err
	}
	var history []pastRevision
	for _, revision := range slices.Backward(r.History) {
		history = append(history, pastRevision{revision, steer.Outcome(record, revision), len(history) > 0 && (r.Pin == nil || r.Pin.To != revision.Number)})
	}
	bars, stage, revision := barsOf(targets), p.Query.Get("stage"), p.Query.Get("revision")
	targets = slices.DeleteFunc(targets, func(w explain.Workload) bool {
		return stage != "" && w.Group != stage || revision != "" && w.Revision != revision
	})
	slices.SortStableFunc(targets, func(a, b explain.Workload) int { return worseFirst(a.State, b.State) })
	p.show("Rollouts", r.Owner.Name, "rollout", map[string]any{
		"Rollout": r, "Bars": bars, "History": history, "Troubles": troublesOf(r.Causes, "", ""),
		"Table": tableOf(p, targets, func(w explain.Workload) (explain.State, string) { return w.State, w.Cluster + " " + w.Cause }),
	}, gaps)
	return nil
}

func barsOf(targets []explain.Workload) (bars []bar) {
	counts := map[[2]string]explain.Counts{}
	for _, w := range targets {
		key := [2]string{w.Group, w.Revision}
		if counts[key] == nil {
			counts[key] = explain.Counts{}
			bars = append(bars, bar{w.Group, w.Revision, counts[key]})
		}
		counts[key][w.State]++
	}
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Revision, b.Revision)) })
	return bars
}

// action is one way to steer a rollout.
type action struct {
	Title string
	// verb and flags are its form on the command line.
	verb, flags string
	edit        steer.Edit
}

func actionOf(p *page) (action, bool) {
	to := p.Query.Get("to")
	undo := action{"Undo", "undo", "", steer.Undo(to)}
	if to != "" {
		undo.flags = " --to-revision " + to
	}
	a, known := map[string]action{
		"pause": {"Pause", "pause", "", steer.Pause}, "resume": {"Resume", "resume", "", steer.Resume},
		"approve": {"Approve", "approve", "", steer.Approve}, "undo": undo, "unpin": {"Lift the pin", "undo", " --cancel", steer.CancelUndo},
	}[p.PathValue("verb")]
	return a, known
}

// act shows what an action would do, and on a POST does it, if that is still what was shown.
func act(p *page) error {
	p.Still = true
	a, known := actionOf(p)
	if !known {
		return &refusal{http.StatusNotFound, "a rollout can be paused, resumed, approved or undone, and no more"}
	}
	before := &axlev1.Rollout{}
	if err := p.client.Get(p.Context(), p.rolloutKey(), before); err != nil {
		return err
	}
	r, after := explain.RolloutOf(before), before.DeepCopy()
	effect, err := a.edit(after, []axlev1.Rollout{*before})
	if err != nil || effect == "" {
		return &refusal{http.StatusConflict, fmt.Sprintf("%s: %v", r.Owner, cmp.Or(err, errors.New("there is nothing to "+a.verb)))}
	}
	spec, err := json.Marshal(after.Spec)
	if err != nil {
		return err
	}
	change := fmt.Sprintf("%x", sha256.Sum256(spec))
	if p.Method == http.MethodPost && p.PostFormValue("change") == change {
		p.redirect = pathOf(r.Ref)
		return p.client.Patch(p.Context(), after, client.MergeFrom(before))
	}
	p.show("Rollouts", a.Title+": "+r.Owner.Name, "action", map[string]any{
		"Action": a, "Rollout": r, "Effect": effect, "Change": change, "Outdated": p.Method == http.MethodPost,
		"Command": "axle rollout " + a.verb + " " + r.Owner.Arg() + a.flags,
		"Refused": p.client.Patch(p.Context(), after, client.MergeFrom(before), client.DryRunAll),
	})
	return nil
}
