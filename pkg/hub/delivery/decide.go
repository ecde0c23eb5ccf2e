package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// decide gives every site a verdict, and brings the record up to date with it.
func (p *pass) decide(ctx context.Context) error {
	p.Paused = p.Paused || p.record.Spec.Paused
	if err := p.chooseContent(ctx); err != nil {
		return err
	}
	if p.Frozen != nil {
		p.freeze()
		return nil //nolint:nilerr // The summary reports it.
	}
	if err := p.restate(); err != nil {
		return err
	}
	closed := p.sharedHold()
	p.expire(closed)
	p.advance(closed)
	if good := p.rollbackTarget(); good != nil {
		failed := p.summarize()
		p.entry.Failure = kube.Message(p.step.Halted + ": " + failed.worst())
		p.record.Status.Rollback = &axlev1.RolloutUndo{From: p.entry.Number, To: good.Number}
		return p.decide(ctx)
	}
	ready := func(s *site) bool { return s.current && s.verdict.State == rollout.Ready }
	if p.entry != nil && p.entry.Succeeded == nil && p.step.Finished && p.Selection.Doubt == "" && slices.ContainsFunc(p.sites, ready) {
		p.entry.Succeeded = new(metav1.NewTime(p.now.Truncate(time.Second)))
	}
	p.decideRemovals(closed)
	return nil
}

// freeze reports what each cluster has, and changes nothing.
func (p *pass) freeze() {
	p.revision, p.step = p.record.Status.Revision, rollout.Step{}
	for _, s := range p.sites {
		s.want, s.current = nil, false
		switch {
		case s.offline():
			s.verdict = rollout.Verdict{State: rollout.Offline, Cause: rollout.Silent}
		case s.work == nil:
			s.verdict = rollout.Verdict{State: rollout.Waiting, Cause: p.Frozen.Error()}
		default:
			s.verdict = rollout.Verdict{State: s.health.state, Cause: s.health.cause}
		}
	}
}

// sharedHold is what stops both changes and removals on every cluster.
func (p *pass) sharedHold() *rollout.Hold {
	if p.Paused {
		return &rollout.Hold{State: rollout.Paused, Cause: "the rollout is paused"}
	}
	hold, change := p.Windows.Hold(p.now)
	p.wake = rollout.Earliest(p.wake, change)
	return hold
}

// advance asks the rollout which of the selected clusters go next.
func (p *pass) advance(closed *rollout.Hold) {
	strategies, unmet := p.Strategies, p.dependencies()
	switch {
	case closed != nil:
	case p.Selection.Doubt != "" && len(strategies) > 0:
		closed = &rollout.Hold{State: rollout.Waiting, Cause: p.Selection.Doubt}
	case p.Gate != "" && p.record.Pin() == nil:
		closed = &rollout.Hold{State: rollout.Waiting, Cause: p.Gate}
	}
	// A revision that never succeeded is as good as new, or an undo would be a way round approvals.
	if pin := p.record.Pin(); pin != nil && p.entry.Succeeded != nil {
		strategies = returning(strategies, pin == p.record.Status.Rollback)
		unmet = func(string) *rollout.Hold { return nil }
	}
	selected := slices.DeleteFunc(slices.Clone(p.sites), func(s *site) bool { return !s.selected })
	clusters := make([]rollout.Cluster, len(selected))
	for i, s := range selected {
		s.current = s.want != nil && (s.expired || !s.removing && carries(s.work, s.want))
		c := rollout.Cluster{
			Name: s.name, Current: s.current, Offline: s.offline() || (s.current && !s.accepted),
			Health: s.health.state, Cause: s.health.cause, Since: s.health.since,
		}
		// A cluster that returns has the whole deadline to catch up in.
		if back := time.Unix(s.since, 0); back.After(c.Since) {
			c.Since = back
		}
		if !s.current {
			c.Hold = p.holdOn(s, closed, unmet)
		}
		clusters[i] = c
	}
	p.step = rollout.Next(strategies, clusters, p.stageApproved, p.now)
	p.wake = rollout.Earliest(p.wake, p.step.Wake)
	for i, s := range selected {
		s.verdict = p.step.Clusters[i]
	}
}

// holdOn says why a cluster that lacks the wanted content cannot have it now, or is nil.
func (p *pass) holdOn(s *site, closed *rollout.Hold, unmet func(cluster string) *rollout.Hold) *rollout.Hold {
	aside := func(state rollout.State, cause string) *rollout.Hold {
		return &rollout.Hold{State: state, Cause: cause, Aside: true}
	}
	target := p.Targets[s.name]
	switch {
	case !s.exists:
		return aside(rollout.Waiting, "the cluster is not registered")
	case !s.accepted:
		return aside(rollout.Waiting, "the cluster is not accepted")
	case s.want == nil && target.Err != nil:
		return aside(rollout.Failed, target.Err.Error())
	case s.want == nil:
		return aside(rollout.Waiting, fmt.Sprintf("revision %s has no content for this cluster", p.revision))
	case s.agentHold() != nil:
		return s.agentHold()
	case s.removing:
		return aside(rollout.Waiting, "its previous work is still being removed")
	case target.Hold != nil:
		return target.Hold
	case closed != nil:
		return closed
	case s.offline() && len(p.Windows) > 0:
		// It would apply the change on its return, whatever the hour.
		return aside(rollout.Waiting, rollout.Silent)
	}
	return unmet(s.name)
}

// returning adapts strategies for going back to a proven revision, which needs no approval or soak and cannot halt.
// An automatic rollback, which undoes few clusters, waits for no stage either.
func returning(strategies []rollout.Strategy, automatic bool) []rollout.Strategy {
	strategies = slices.Clone(strategies)
	for i := range strategies {
		strategy := &strategies[i]
		strategy.Soak, strategy.Stages = 0, slices.Clone(strategy.Stages)
		for j := range strategy.Stages {
			stage := &strategy.Stages[j]
			stage.Approval, stage.MaxFailures = false, new(len(stage.Clusters))
			if automatic {
				stage.MaxUnfinished = len(stage.Clusters)
			}
		}
	}
	return strategies
}

// stageID is the approval of one stage for one revision.
func (p *pass) stageID(stage string) string {
	var number int64
	if p.entry != nil {
		number = p.entry.Number
	}
	return fmt.Sprintf("revision-%d-%s", number, stage)
}

func (p *pass) stageApproved(stage string) bool {
	return slices.Contains(p.record.Spec.Approved, p.stageID(stage))
}

// rollbackTarget is the revision to return to, if the newest has just halted and never succeeded.
func (p *pass) rollbackTarget() *axlev1.RolloutRevision {
	if !p.autoRollback || p.step.Halted == "" || p.Paused || p.entry == nil || p.entry.Succeeded != nil || p.entry.Failure != "" {
		return nil
	}
	if undo := p.record.Spec.Undo; p.record.Pin() != nil || (undo != nil && undo.From == p.entry.Number) {
		return nil
	}
	return p.record.Status.LastGood(p.entry.Number)
}

// decideRemovals gives a verdict to each cluster that has a work and is not selected.
func (p *pass) decideRemovals(closed *rollout.Hold) {
	held := sets.New(p.Selection.Held...)
	removal := rollout.Removal{Selected: len(p.Selection.Clusters) + len(held), Selector: p.Selection.ID, Approved: p.record.Spec.Approved}
	unwanted := map[string]*site{}
	for _, s := range p.sites {
		switch {
		case s.selected:
			if s.work != nil {
				removal.Staying++
			}
		case s.removing:
			s.verdict = rollout.Verdict{State: rollout.Progressing, Cause: causeRemoving}
		default:
			if hold := p.keep(s, held, closed); hold != nil {
				s.verdict = rollout.Verdict{State: hold.State, Cause: hold.Cause}
				removal.Staying++
			} else {
				removal.Clusters, unwanted[s.name] = append(removal.Clusters, s.name), s
			}
		}
	}
	if p.Selection.Doubt != "" {
		return
	}
	var allowed []string
	allowed, p.heldRemoval, p.record.Status.Removals = rollout.Guard(p.record.Status.Removals, removal, p.now)
	for _, name := range allowed {
		unwanted[name].remove, unwanted[name].verdict = true, rollout.Verdict{State: rollout.Progressing, Cause: causeRemoving}
		delete(unwanted, name)
	}
	for _, s := range unwanted {
		s.verdict = rollout.Verdict{State: rollout.Waiting, Cause: "its removal needs approval"}
	}
	if p.heldRemoval != nil {
		p.heldRemoval.Message += " (" + kube.Names(slices.Collect(maps.Keys(unwanted))) + ")"
	}
}

const causeRemoving = "the workload is being removed"

// keep says why a cluster that is not selected may not lose its work now, or is nil.
func (p *pass) keep(s *site, held sets.Set[string], closed *rollout.Hold) *rollout.Hold {
	switch {
	case held.Has(s.name):
		return &rollout.Hold{State: rollout.Offline, Cause: rollout.Silent}
	case !s.accepted:
		return &rollout.Hold{State: rollout.Offline, Cause: "the cluster is not accepted"}
	case p.Selection.Doubt != "":
		return &rollout.Hold{State: rollout.Waiting, Cause: p.Selection.Doubt}
	case p.Targets[s.name].Hold != nil:
		return p.Targets[s.name].Hold
	}
	return closed
}

// freezeFor stops the pass from changing anything, unless something else has already.
func (p *pass) freezeFor(errs ...error) {
	if p.Frozen == nil {
		p.Frozen = errors.Join(errs...)
	}
}
