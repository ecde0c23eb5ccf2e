// Package faults changes a fleet while it breaks the fleet's processes and links, then checks the safety rules and the
// final state. See docs/faults.md.
package faults

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

var (
	seed     = flag.Uint64("seed", 0, "replay the run that printed this seed")
	soak     = flag.Bool("soak", false, "run for long, and check memory and goroutines too")
	count    = flag.Int("faults", 500, "how many faults a soak injects")
	duration = flag.Duration("duration", time.Hour, "how long a soak takes")
)

// plan is one fleet's part in a run.
type plan struct {
	name string
	// steady spares the hub and one agent from being killed, so that their growth shows.
	steady bool
	// weighted makes costly faults rare. Without it each kind comes once before any comes again.
	weighted bool
	// faults are injected pace apart, with a checkpoint after each round of them.
	faults, round int
	pace          time.Duration
	// outage is the longest that a fault lasts, and quiet how long a converged fleet is watched for writes.
	outage, quiet time.Duration
}

func plans() []plan {
	if !*soak {
		return []plan{{name: "short", faults: len(faults), round: len(faults), pace: time.Second, outage: 2 * time.Second, quiet: 2 * time.Second}}
	}
	const checkpoints = 10
	each := (*count + 1) / 2
	mortal := plan{
		name: "mortal", weighted: true, faults: each, round: max(each/checkpoints, 1), pace: *duration / time.Duration(each),
		outage: 30 * time.Second, quiet: 5 * time.Second,
	}
	steady := mortal
	steady.name, steady.steady = "steady", true
	return []plan{mortal, steady}
}

func TestFaults(t *testing.T) {
	seed := cmp.Or(*seed, rand.Uint64())
	t.Logf("replay with -seed %d", seed)
	var running sync.WaitGroup
	for i, p := range plans() {
		running.Go(func() {
			t.Run(p.name, func(t *testing.T) { startFleet(t, p, rand.New(rand.NewPCG(seed, uint64(i)))).run() })
		})
	}
	running.Wait()
}

// run draws only on the seed and the model, never on what it sees, so a seed always gives the same steps.
func (f *fleet) run() {
	start := time.Now()
	for step := 1; step <= f.faults; step++ {
		// Paced by the clock, so that time lost to a checkpoint or a busy machine is made up for.
		time.Sleep(time.Until(start.Add(time.Duration(step) * f.pace)))
		f.change()
		f.change()
		// Early, so that the fault meets those changes on their way.
		time.Sleep(f.upTo(300 * time.Millisecond))
		f.inject()
		f.change()
		if step%f.round == 0 || step == f.faults {
			f.checkpoint()
			f.logf("checkpoint after %d faults and %d changes: %d audit entries read", step, f.changes, f.audited)
		}
	}
	f.logf("faults by kind: %v", f.injected)
	r := f.rules
	f.logf("checked %d deletions, %d new hosts and installs, %d requests of agents and %d bodies", r.deletions, len(r.made), r.agentRequests, r.bodies)
	if len(r.made) == 0 || r.agentRequests == 0 || r.bodies == 0 {
		f.t.Error("the audit logs lack what the rules are about")
	}
	for name, samples := range f.samples {
		if err := flat(samples); err != nil {
			f.t.Errorf("%s: %v", name, err)
		}
	}
}

func (f *fleet) upTo(limit time.Duration) time.Duration {
	return time.Duration(f.random.Int64N(limit.Milliseconds())) * time.Millisecond
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// logf gives the time as the programs' logs and the audit logs do.
func (f *fleet) logf(format string, args ...any) {
	f.t.Helper()
	f.t.Log(time.Now().Format("15:04:05.000"), f.name+":", fmt.Sprintf(format, args...))
}

// await polls until check passes. It outlasts the longest back-off after an outage, on a busy machine.
func await(t *testing.T, check func(context.Context) error) {
	t.Helper()
	const patience, attempt = 5 * time.Minute, 20 * time.Second
	deadline, remark := time.Now().Add(patience), time.Now().Add(time.Minute)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		ctx, cancel := context.WithTimeout(t.Context(), attempt)
		err := check(ctx)
		cancel()
		switch now := time.Now(); {
		case err == nil:
			return
		case now.After(deadline):
			t.Fatalf("still not so after %s: %v", patience, err)
		case now.After(remark):
			t.Logf("still waiting: %v", err)
			remark = deadline
		}
		time.Sleep(pause)
	}
}
