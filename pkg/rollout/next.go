package rollout

import (
	"fmt"
	"slices"
	"time"
)

// phase is how far a cluster has come with the wanted revision.
type phase int

const (
	untouched phase = iota
	changing
	finished
	failed
	// absent clusters are offline or set aside, and hold nothing up.
	absent
)

// Next decides what to send now. With no strategies, all clusters change at once.
// approved tells whether a stage that needs approval has it.
func Next(strategies []Strategy, clusters []Cluster, approved func(stage string) bool, now time.Time) Step {
	d := decision{
		Step:     Step{Clusters: make([]Verdict, len(clusters)), Finished: true},
		clusters: clusters, phases: make([]phase, len(clusters)), approved: approved, now: now,
	}
	unclaimed := make(map[string]int, len(clusters))
	all := make([]string, len(clusters))
	for i, c := range clusters {
		unclaimed[c.Name], all[i] = i, c.Name
	}
	if len(strategies) == 0 {
		strategies = []Strategy{{Stages: []Stage{{Clusters: all}}}}
	}
	for _, strategy := range strategies {
		d.run(strategy, d.claim(strategy, unclaimed))
	}
	for _, i := range unclaimed {
		if d.assess(Strategy{}, i); !clusters[i].Current {
			d.wait(i, "it is in no stage of the rollout")
		}
	}
	for i, c := range clusters {
		if c.Offline {
			d.Clusters[i].State, d.Clusters[i].Cause = Offline, Silent
		}
	}
	return d.Step
}

type decision struct {
	Step
	clusters []Cluster
	phases   []phase
	approved func(string) bool
	now      time.Time
}

// group is a stage with the indexes of its clusters.
type group struct {
	Stage
	members                      []int
	counts                       [absent + 1]int
	unavailable, lackingRevision int
}

func (g *group) unfinished() int {
	n := g.counts[untouched] + g.counts[changing]
	if g.MaxFailures == nil || g.counts[failed] > *g.MaxFailures {
		n += g.counts[failed]
	}
	return n
}

// claim assesses the clusters of a strategy's stages, leaving out stages that have none.
func (d *decision) claim(strategy Strategy, unclaimed map[string]int) []*group {
	var groups []*group
	for _, stage := range strategy.Stages {
		g := &group{Stage: stage}
		for _, name := range stage.Clusters {
			i, ok := unclaimed[name]
			if !ok {
				continue
			}
			delete(unclaimed, name)
			d.assess(strategy, i)
			g.members = append(g.members, i)
			g.counts[d.phases[i]]++
			if d.clusters[i].unavailable() {
				g.unavailable++
			}
			if !d.clusters[i].Current {
				g.lackingRevision++
			}
		}
		if len(g.members) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

func (c *Cluster) unavailable() bool {
	return !c.Offline && (c.Health == Progressing || c.Health == Failed)
}

// assess sets a cluster's phase, and its verdict unless that depends on the others.
func (d *decision) assess(strategy Strategy, i int) {
	c := &d.clusters[i]
	phase, verdict := changing, Verdict{State: c.Health, Cause: c.Cause}
	switch {
	case c.Current && c.Health == Failed:
		// A failure still counts after the cluster has gone silent.
		phase = failed
	case c.Offline, !c.Current && c.Hold != nil && c.Hold.Aside:
		phase = absent
	case !c.Current:
		phase = untouched
	case c.Health != Progressing:
		if d.passed(c.Since, strategy.Soak) {
			phase = finished
		}
	case strategy.Deadline > 0 && d.passed(c.Since, strategy.Deadline):
		phase, verdict = failed, Verdict{State: Failed, Cause: fmt.Sprintf("not ready within %s: %s", strategy.Deadline, c.Cause)}
	}
	d.phases[i], d.Clusters[i] = phase, verdict
}

// passed tells whether a period is over, and asks to be woken when it will be.
func (d *decision) passed(start time.Time, period time.Duration) bool {
	if end := start.Add(period); period > 0 && end.After(d.now) {
		d.Wake = Earliest(d.Wake, end)
		return false
	}
	return true
}

func (d *decision) wait(i int, cause string) {
	d.Clusters[i] = Verdict{State: Waiting, Cause: cause}
	if hold := d.clusters[i].Hold; hold != nil {
		d.Clusters[i] = Verdict{State: hold.State, Cause: hold.Cause}
	}
}

// run decides for the clusters of one strategy.
func (d *decision) run(strategy Strategy, groups []*group) {
	halted := haltedBy(groups)
	if d.Halted == "" {
		d.Halted = halted
	}
	load := loadOf(strategy, groups)
	var behind []*group
	for n, g := range groups {
		unapproved := g.Approval && g.lackingRevision > 0 && !d.approved(g.Name)
		closed := ""
		switch {
		case halted != "":
			closed = "the rollout has halted"
		case len(behind) > strategy.MaxUnfinishedStages:
			closed = "waiting for stage " + behind[0].Name
		case unapproved:
			closed = "stage " + g.Name + " needs approval"
			d.Approvals = append(d.Approvals, g.Name)
		}
		for _, i := range g.members {
			if !d.clusters[i].Current {
				d.admit(i, g, load, closed)
			}
		}
		if unapproved || g.unfinished() > g.MaxUnfinished {
			behind = append(behind, g)
		}
		if unapproved || g.unfinished() > 0 {
			d.Finished = false
			if d.Stage == "" && len(groups) > 1 {
				d.Stage = fmt.Sprintf("%d of %d (%s)", n+1, len(groups), g.Name)
			}
		}
	}
}

func haltedBy(groups []*group) string {
	for _, g := range groups {
		if g.MaxFailures != nil && g.counts[failed] > *g.MaxFailures {
			return fmt.Sprintf("%d failed, %d allowed", g.counts[failed], *g.MaxFailures)
		}
	}
	return ""
}

// load is how much of a strategy's limits is in use.
type load struct {
	Strategy
	changing, unavailable, created int
	// paced tells whether the strategy could ever make a cluster wait for another.
	paced bool
}

func loadOf(strategy Strategy, groups []*group) *load {
	l, size := &load{Strategy: strategy}, 0
	for n, g := range groups {
		size += len(g.members)
		l.changing += g.counts[changing]
		l.unavailable += g.unavailable
		gates := n < len(groups)-1 && g.MaxUnfinished < len(g.members)
		l.paced = l.paced || gates || binds(g.MaxUnavailable, len(g.members))
	}
	l.paced = l.paced || binds(strategy.MaxConcurrency, size) || binds(strategy.MaxUnavailable, size)
	return l
}

func binds(limit, size int) bool { return limit > 0 && limit < size }

func reached(limit, used int) bool { return limit > 0 && used >= limit }

// admit sends to a cluster that lacks the revision, unless its stage is closed or a limit is reached.
func (d *decision) admit(i int, g *group, l *load, closed string) {
	c := &d.clusters[i]
	serving := c.Health == Ready || c.Health == Drifted
	switch {
	case closed != "" || c.Hold != nil:
		d.wait(i, closed)
	case c.Offline && l.paced:
		// What is written now would be applied whenever the cluster returns, past any halt or limit.
	case c.Health == "" && reached(l.MaxNew, l.created):
		d.wait(i, causeQueued)
		d.Wake = d.now
	case c.Offline:
		d.Clusters[i].Send = true
	case reached(l.MaxConcurrency, l.changing),
		serving && (reached(l.MaxUnavailable, l.unavailable) || reached(g.MaxUnavailable, g.unavailable)):
		d.wait(i, causeQueued)
	default:
		d.Clusters[i] = Verdict{Send: true, State: Progressing, Cause: Unreported}
		l.changing++
		if !c.unavailable() {
			l.unavailable++
			g.unavailable++
		}
	}
	if d.Clusters[i].Send && c.Health == "" {
		l.created++
	}
}

const causeQueued = "waiting for its turn"

// Causes that the rollout itself gives.
const (
	// Unreported is the cause of a cluster that has yet to answer what it was sent.
	Unreported = "the agent has not reported on this revision"
	// Silent is the cause of an offline cluster.
	Silent = "the cluster is not reporting"
)

// Cycle returns a chain of dependencies that leads from start back to it, with start at both ends, or nil.
func Cycle[T comparable](start T, dependsOn func(T) []T) []T {
	seen := map[T]bool{}
	var search func(path []T) []T
	search = func(path []T) []T {
		for _, next := range dependsOn(path[len(path)-1]) {
			if next == start {
				return append(slices.Clip(path), next)
			}
			if seen[next] {
				continue
			}
			seen[next] = true
			if cycle := search(append(path, next)); cycle != nil {
				return cycle
			}
		}
		return nil
	}
	return search([]T{start})
}
