package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/rollout"
)

// outlook is one owner's plan on each side. A side on which the owner does not exist has the zero Plan.
type outlook struct {
	subject       explain.Ref
	before, after delivery.Plan
}

// compareDeliveries compares the plans of every owner that the proposal can touch.
func (c *comparison) compareDeliveries(ctx context.Context, _ Proposal) error {
	contents := &contents{}
	owners, err := c.owners(ctx)
	if err != nil {
		return err
	}
	for _, o := range owners {
		out := outlook{subject: explain.Ref{Kind: o.kind.Kind, Namespace: o.key.Namespace, Name: o.key.Name}}
		var beforeErr, afterErr error
		out.before, beforeErr = c.current.plan(ctx, o, nil)
		out.after, afterErr = c.proposed.plan(ctx, o, out.before.Selection.Clusters)
		if err := cmp.Or(afterErr, beforeErr); apierrors.IsForbidden(err) {
			c.gap("%s is not compared: %v", out.subject, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", out.subject, err)
		} else {
			c.compareOwner(ctx, &out, contents)
		}
	}
	return nil
}

func (c *comparison) compareOwner(ctx context.Context, o *outlook, contents *contents) {
	g := Group{Subject: o.subject, Scope: Clusters}
	had, has := holders(o.before), holders(o.after)
	if fault := cmp.Or(o.after.Frozen, o.after.Selection.Err); fault != nil {
		c.stall(g, fault, cmp.Or(o.before.Frozen, o.before.Selection.Err), had)
		return
	}
	if fault := cmp.Or(o.before.Frozen, o.before.Selection.Err); fault != nil {
		c.gap("%s is held now, so its clusters may have some of this already: %v", o.subject, fault)
	}
	if o.after.SourceErr != nil {
		c.stall(g, o.after.SourceErr, o.before.SourceErr, has)
	}
	if warning := c.proposed.warnings[o.subject]; warning != "" && warning != c.current.warnings[o.subject] {
		c.stall(g, errors.New(warning), nil, has)
	}
	record := &axlev1.Rollout{}
	if o.subject.Kind != placement.KindPlacement && o.subject.Kind != placement.KindRule {
		record = c.rolloutOf(ctx, o.subject)
	}
	if o.after.Paused || record.Spec.Paused {
		g.Note = "paused, so nothing changes until it is resumed"
	}
	lost := slices.DeleteFunc(sets.List(had.Difference(has)), func(cluster string) bool { return o.after.Targets[cluster].Hold != nil })
	if len(lost) > 0 && o.after.Selection.Doubt == "" {
		removal := g
		removal.Action, removal.Note = Remove, cmp.Or(g.Note, o.guard(record, lost, had.Len()))
		c.join(newAlike(removal), lost...)
	}
	c.compareContents(g, o, had, contents)
}

// holders are the clusters that have a plan's content, or keep it while they are offline.
func holders(plan delivery.Plan) sets.Set[string] {
	return sets.New(plan.Selection.Clusters...).Insert(plan.Selection.Held...)
}

// stall records a fault that the proposal brings. One that is there already only limits what can be compared.
func (c *comparison) stall(g Group, fault, was error, clusters sets.Set[string]) {
	if was != nil && was.Error() == fault.Error() {
		c.gap("%s cannot be compared in full: %v", g.Subject, fault)
		return
	}
	g.Action, g.Note = Stall, fault.Error()
	c.join(newAlike(g), sets.List(clusters)...)
}

// rolloutOf returns an owner's Rollout, or a blank one if there is none that the viewer may read.
func (c *comparison) rolloutOf(ctx context.Context, owner explain.Ref) *axlev1.Rollout {
	var records axlev1.RolloutList
	if err := c.before.List(ctx, &records, client.InNamespace(cmp.Or(owner.Namespace, deploy.HubNamespace)), client.UnsafeDisableDeepCopy); err != nil {
		c.gap("pauses and the removals of the last minutes are not known: %v", err)
	}
	for i, record := range records.Items {
		if o := record.Spec.Owner; o.Kind == owner.Kind && o.Namespace == owner.Namespace && o.Name == owner.Name {
			return &records.Items[i]
		}
	}
	return &axlev1.Rollout{}
}

// guard says whether a removal would wait for approval. Deleting an owner never does.
func (o *outlook) guard(record *axlev1.Rollout, lost []string, had int) string {
	if record.Name == "" || o.after.Owner == nil {
		return ""
	}
	memory := record.Status.Removals
	memory.Selector = o.before.Selection.ID
	removal := rollout.Removal{Clusters: lost, Staying: had - len(lost), Selected: holders(o.after).Len(), Selector: o.after.Selection.ID}
	if _, held, _ := rollout.Guard(memory, removal, time.Now()); held != nil {
		return "held for approval: axle rollout approve " + o.subject.Arg()
	}
	return ""
}

// step is the way from one content to another, which many clusters share. from is nil on a cluster that is gained.
type step struct {
	from, to *delivery.Content
	gained   bool
	note     string
	failed   bool
}

// compareContents records what each selected cluster gets that it does not have.
func (c *comparison) compareContents(g Group, o *outlook, had sets.Set[string], contents *contents) {
	clusters := map[step][]string{}
	var steps []step
	for _, cluster := range o.after.Selection.Clusters {
		was, is := o.before.Targets[cluster], o.after.Targets[cluster]
		s := step{to: cmp.Or(is.Content, o.after.Content), gained: !had.Has(cluster), note: g.Note}
		if !s.gained {
			s.from = cmp.Or(was.Content, o.before.Content)
		}
		switch {
		case is.Err != nil && was.Err != nil && is.Err.Error() == was.Err.Error():
			continue
		case is.Err != nil:
			s = step{failed: true, note: is.Err.Error()}
		case !s.gained && (s.to == nil || o.after.SourceErr != nil):
			continue
		case is.Hold != nil:
			s.note = is.Hold.Cause
		}
		if clusters[s] = append(clusters[s], cluster); len(clusters[s]) == 1 {
			steps = append(steps, s)
		}
	}
	hide := holdsSecrets(o.before.Owner) || holdsSecrets(o.after.Owner)
	for i, group := range manifest.Map(steps, func(s step) *alike { return contents.group(g, s, hide, clusters[s]) }) {
		if group != nil {
			c.join(group, clusters[steps[i]]...)
		}
	}
}

// group describes a step, or is nil if it changes nothing.
func (c *contents) group(g Group, s step, hide bool, clusters []string) *alike {
	g.Action, g.Note = Change, s.note
	var err error
	if s.failed {
		err = errors.New(s.note)
	} else if s.to != nil {
		g.Objects, err = c.changes(s.from, s.to, hide)
	}
	switch {
	case err != nil && hide:
		g.Action, g.Note = Stall, "it does not render; the reason may quote a Secret, and is left out"
	case err != nil:
		g.Action, g.Note = Stall, err.Error()
	case s.gained:
		g.Action = Add
	case len(g.Objects) == 0:
		return nil
	}
	if len(clusters) > 1 {
		return newAlike(g)
	}
	return newAlike(g, clusters...)
}
