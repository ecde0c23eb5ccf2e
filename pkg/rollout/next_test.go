package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/axlefleet/axle/pkg/rollout"
)

var epoch = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func never(string) bool { return false }

// fleetOf reads clusters named a, b, c… from one letter each. Capitals have the revision: Ready, Progressing, Failed,
// Drifted, or X for failed and offline. The rest lack it: r ready, p progressing, n new, o offline, h held, a aside.
func fleetOf(letters string) []rollout.Cluster {
	kinds := map[rune]rollout.Cluster{
		'R': {Current: true, Health: rollout.Ready}, 'P': {Current: true, Health: rollout.Progressing},
		'F': {Current: true, Health: rollout.Failed}, 'D': {Current: true, Health: rollout.Drifted},
		'X': {Current: true, Health: rollout.Failed, Offline: true},
		'r': {Health: rollout.Ready}, 'p': {Health: rollout.Progressing}, 'n': {}, 'o': {Offline: true},
		'h': {Hold: &rollout.Hold{State: rollout.Paused}}, 'a': {Hold: &rollout.Hold{State: rollout.Failed, Aside: true}},
	}
	clusters := make([]rollout.Cluster, len(letters))
	for i, letter := range letters {
		clusters[i] = kinds[letter]
		clusters[i].Name, clusters[i].Since = string(rune('a'+i)), epoch.Add(-time.Minute)
	}
	return clusters
}

func stages(template rollout.Stage, members ...string) []rollout.Stage {
	var all []rollout.Stage
	for _, names := range members {
		template.Name, template.Clusters = names, strings.Split(names, "")
		all = append(all, template)
	}
	return all
}

func TestNext(t *testing.T) {
	strict, lenient, plain := rollout.Stage{MaxFailures: new(0)}, rollout.Stage{MaxFailures: new(1)}, rollout.Stage{}
	type strategy = rollout.Strategy
	for name, c := range map[string]struct {
		fleet, sent string
		strategy    strategy
		halted      bool
		wake        time.Duration
	}{
		"all at once includes the offline":            {fleet: "rnoF", sent: "abc", strategy: strategy{Stages: stages(plain, "abcd")}},
		"health of the old revision does not count":   {fleet: "rr", sent: "a", strategy: strategy{Stages: stages(strict, "a", "b")}},
		"a stage waits for the one before":            {fleet: "RPr", strategy: strategy{Stages: stages(strict, "ab", "c")}},
		"drift holds nothing up":                      {fleet: "Dr", sent: "b", strategy: strategy{Stages: stages(strict, "a", "b")}},
		"an offline cluster is passed over":           {fleet: "Ror", sent: "c", strategy: strategy{Stages: stages(strict, "ab", "c")}},
		"a held cluster is waited for":                {fleet: "hr", strategy: strategy{Stages: stages(strict, "a", "b")}},
		"one that is set aside is not":                {fleet: "ar", sent: "b", strategy: strategy{Stages: stages(strict, "a", "b")}},
		"a failure halts its own stage too":           {fleet: "Frr", halted: true, strategy: strategy{Stages: stages(strict, "ab", "c")}},
		"going offline does not excuse a failure":     {fleet: "Xr", halted: true, strategy: strategy{Stages: stages(strict, "a", "b")}},
		"an excused failure frees its place":          {fleet: "Frr", sent: "b", strategy: strategy{Stages: stages(lenient, "abc"), MaxConcurrency: 1}},
		"soaking keeps its place":                     {fleet: "Rr", wake: time.Minute, strategy: strategy{Stages: stages(strict, "ab"), MaxConcurrency: 1, Soak: 2 * time.Minute}},
		"soaking ends":                                {fleet: "Rr", sent: "b", strategy: strategy{Stages: stages(strict, "ab"), MaxConcurrency: 1, Soak: time.Minute}},
		"a deadline lies ahead":                       {fleet: "Pr", wake: time.Minute, strategy: strategy{Stages: stages(strict, "a", "b"), Deadline: 2 * time.Minute}},
		"a deadline halts":                            {fleet: "Pr", halted: true, strategy: strategy{Stages: stages(strict, "a", "b"), Deadline: time.Minute}},
		"a cluster in no stage gets nothing":          {fleet: "rr", sent: "a", strategy: strategy{Stages: stages(plain, "a")}},
		"only the healthy are held by unavailability": {fleet: "rpn", sent: "bc", strategy: strategy{Stages: stages(plain, "abc"), MaxUnavailable: 1}},
		"first installs go in batches":                {fleet: "nnnr", sent: "abd", strategy: strategy{Stages: stages(plain, "abcd"), MaxNew: 2}},
		"a stage has a cap of its own":                {fleet: "rrrr", sent: "ac", strategy: strategy{Stages: stages(rollout.Stage{MaxUnavailable: 1, MaxUnfinished: 2}, "ab", "cd")}},
		"some stages may be behind":                   {fleet: "rrr", sent: "ab", strategy: strategy{Stages: stages(plain, "a", "b", "c"), MaxUnfinishedStages: 1}},
		"an unapproved stage blocks while offline":    {fleet: "or", strategy: strategy{Stages: append(stages(rollout.Stage{Approval: true}, "a"), stages(plain, "b")...)}},
	} {
		t.Run(name, func(t *testing.T) {
			clusters := fleetOf(c.fleet)
			step, sent := rollout.Next([]strategy{c.strategy}, clusters, never, epoch), ""
			for i, verdict := range step.Clusters {
				if verdict.Send {
					sent += clusters[i].Name
				}
			}
			if sent != c.sent || (step.Halted != "") != c.halted || max(step.Wake.Sub(epoch), 0) != c.wake {
				t.Errorf("got %+v; want %q sent, halted %t, wake after %s", step, c.sent, c.halted, c.wake)
			}
		})
	}
}

// world is a fleet in mid-rollout. Broken clusters fail on the new revision.
type world struct {
	strategy rollout.Strategy
	clusters []rollout.Cluster
	stageOf  []int
	broken   []bool
	now      time.Time
}

func drawWorld(t *rapid.T) *world {
	w := &world{now: epoch, strategy: rollout.Strategy{
		MaxConcurrency: rapid.IntRange(0, 4).Draw(t, "concurrency"),
		Soak:           time.Duration(rapid.IntRange(0, 2).Draw(t, "soak")) * time.Minute,
	}}
	for n, size := range rapid.SliceOfN(rapid.IntRange(0, 6), 1, 4).Draw(t, "stages") {
		stage := rollout.Stage{Name: fmt.Sprint(n), MaxFailures: new(rapid.IntRange(0, 2).Draw(t, "budget"))}
		for range size {
			name := fmt.Sprint("c", len(w.clusters))
			stage.Clusters, w.stageOf = append(stage.Clusters, name), append(w.stageOf, n)
			w.clusters = append(w.clusters, rollout.Cluster{Name: name, Health: rollout.Ready})
			w.broken = append(w.broken, rapid.IntRange(0, 5).Draw(t, "luck") == 5)
		}
		w.strategy.Stages = append(w.strategy.Stages, stage)
	}
	return w
}

func (w *world) busy(c rollout.Cluster) bool {
	soaking := c.Health == rollout.Ready && w.now.Sub(c.Since) < w.strategy.Soak
	return c.Current && !c.Offline && (c.Health == rollout.Progressing || soaking)
}

func (w *world) overBudget() bool {
	failures := make([]int, len(w.strategy.Stages))
	for i, c := range w.clusters {
		if n := w.stageOf[i]; c.Current && c.Health == rollout.Failed {
			if failures[n]++; failures[n] > *w.strategy.Stages[n].MaxFailures {
				return true
			}
		}
	}
	return false
}

// step takes one step, and checks each thing that it sends against the rules.
func (w *world) step(t *rapid.T) rollout.Step {
	step := rollout.Next([]rollout.Strategy{w.strategy}, w.clusters, never, w.now)
	if (step.Halted != "") != w.overBudget() {
		t.Fatalf("halted is %q, but over budget is %t", step.Halted, w.overBudget())
	}
	for i, verdict := range step.Clusters {
		c := &w.clusters[i]
		if c.Offline != (verdict.State == rollout.Offline) || !slices.Contains(rollout.States, verdict.State) {
			t.Fatalf("%+v is shown as %q", *c, verdict.State)
		}
		if !verdict.Send {
			continue
		}
		if c.Current || w.overBudget() {
			t.Fatalf("%s is sent the revision twice, or after a halt", c.Name)
		}
		c.Current, c.Health, c.Since = true, rollout.Progressing, w.now
		busy := 0
		for j, other := range w.clusters {
			if w.stageOf[j] < w.stageOf[i] && (w.busy(other) || (!other.Current && !other.Offline)) {
				t.Fatalf("%s goes before %s of an earlier stage has finished", c.Name, other.Name)
			}
			if w.busy(other) {
				busy++
			}
		}
		if limit := w.strategy.MaxConcurrency; limit > 0 && (busy > limit || (c.Offline && limit < len(w.clusters))) {
			t.Fatalf("%+v makes %d at once, with a limit of %d", *c, busy, limit)
		}
	}
	return step
}

func (w *world) answer(i int) {
	if c := &w.clusters[i]; c.Health == rollout.Progressing && !c.Offline {
		if c.Health, c.Since = rollout.Ready, w.now; w.broken[i] {
			c.Health = rollout.Failed
		}
	}
}

func TestARolloutKeepsItsRulesAndEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		if len(w.clusters) == 0 {
			return
		}
		anyCluster := rapid.IntRange(0, len(w.clusters)-1)
		t.Repeat(map[string]func(*rapid.T){
			"step":   func(t *rapid.T) { w.step(t) },
			"answer": func(t *rapid.T) { w.answer(anyCluster.Draw(t, "cluster")) },
			"wait":   func(*rapid.T) { w.now = w.now.Add(40 * time.Second) },
			"flap": func(t *rapid.T) {
				c := &w.clusters[anyCluster.Draw(t, "cluster")]
				c.Offline = !c.Offline
			},
		})
		// Left alone, and woken only when it asks to be, it ends whoever stays offline.
		for range 2*len(w.clusters) + 2 {
			if step := w.step(t); !step.Wake.IsZero() {
				w.now = step.Wake
			}
			for i := range w.clusters {
				w.answer(i)
			}
		}
		step := w.step(t)
		if step.Finished == (step.Halted != "") {
			t.Fatalf("it has neither finished nor halted: %+v", step)
		}
		if step.Finished && slices.ContainsFunc(w.clusters, func(c rollout.Cluster) bool { return !c.Current && !c.Offline }) {
			t.Fatalf("it has finished without every online cluster: %+v", w.clusters)
		}
	})
}

func TestCycle(t *testing.T) {
	graph := map[string][]string{"a": {"x", "b"}, "b": {"c"}, "c": {"x", "a"}, "d": {"a"}, "e": {"e"}}
	for start, want := range map[string][]string{"a": {"a", "b", "c", "a"}, "d": nil, "e": {"e", "e"}, "x": nil} {
		if diff := cmp.Diff(want, rollout.Cycle(start, func(name string) []string { return graph[name] })); diff != "" {
			t.Errorf("from %s:\n%s", start, diff)
		}
	}
}

func BenchmarkNext(b *testing.B) {
	clusters := make([]rollout.Cluster, 10_000)
	for i := range clusters {
		clusters[i].Name = fmt.Sprint(i)
	}
	for b.Loop() {
		rollout.Next(nil, clusters, never, epoch)
	}
}
