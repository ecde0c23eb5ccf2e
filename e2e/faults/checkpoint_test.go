package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

// checkpoint lets the faults end, and checks everything since the last one.
func (f *fleet) checkpoint() {
	// A broken rule may be why the fleet does not converge, so it is reported first.
	f.audit()
	time.Sleep(time.Until(f.calmAt))
	// With no new change, so that one that was lost shows.
	f.converge()
	// A fleet that lags can match the model by chance. Once new commits are through, nothing older is on its way.
	for _, a := range f.applications {
		f.release(a)
	}
	f.converge()
	f.setLeases(longLease)
	f.vacate()
	f.settle()
	f.checkLogs()
	f.rules.forgetPermits()
	for _, s := range f.sites {
		s.installed, s.workerSeen = true, s.hasWorker
	}
	f.sample()
	f.setLeases(shortLease)
}

// converge waits for the fleet to match the model. It passes over an application whose newest commit is broken,
// since that rests at whichever good one the hub saw last.
func (f *fleet) converge() {
	start := time.Now()
	await(f.t, func(ctx context.Context) error {
		got, err := f.observe(ctx)
		if err != nil {
			return err
		}
		differences := compare(f.expected(), got)
		for _, a := range f.applications {
			differences = slices.DeleteFunc(differences, func(line string) bool { return a.broken && strings.Contains(line, a.name) })
		}
		if len(differences) > 0 {
			return errors.New("the fleet differs from the model:\n" + strings.Join(differences, "\n"))
		}
		return nil
	})
	f.logf("converged in %s", time.Since(start).Round(100*time.Millisecond))
}

func compare(want, got facts) (differences []string) {
	for key, wanted := range want {
		if state, exists := got[key]; !exists {
			differences = append(differences, key+" is missing")
		} else if state != wanted {
			differences = append(differences, fmt.Sprintf("%s is %q, want %q", key, state, wanted))
		}
	}
	for key, state := range got {
		if _, wanted := want[key]; !wanted {
			differences = append(differences, fmt.Sprintf("%s should be gone, and is %q", key, state))
		}
	}
	slices.Sort(differences)
	return differences
}

func (f *fleet) vacate() {
	for _, name := range f.vacated {
		f.remove(f.hub, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name)
	}
	for _, name := range f.vacated {
		await(f.t, func(ctx context.Context) error {
			if err := f.hub.user.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{}); err != nil {
				return client.IgnoreNotFound(err)
			}
			return fmt.Errorf("namespace %s still exists", name)
		})
	}
	f.vacated = nil
}

// settle restarts the programs, and fails unless nothing but leases is written meanwhile and for a while after.
// A late report may spoil one attempt; a loop, or a rewrite at each start, spoils them all.
func (f *fleet) settle() {
	const attempts = 4
	var writes []string
	for range attempts {
		await(f.t, func(context.Context) error {
			time.Sleep(f.quiet / 2)
			return written(lastingWrites(f.audit()))
		})
		if writes = lastingWrites(f.restart()); len(writes) == 0 {
			return
		}
		f.logf("not settled: %v", written(writes))
	}
	f.t.Errorf("a converged fleet is not at rest: %v", written(writes))
}

func written(writes []string) error {
	if len(writes) == 0 {
		return nil
	}
	return errors.New("writes go on:\n" + strings.Join(writes, "\n"))
}

// restart returns the audit entries from the kill until some time after each program is back at work.
func (f *fleet) restart() (entries []entry) {
	away := map[string]time.Time{}
	for _, c := range mortal(f.clusters) {
		for _, pod := range c.pods {
			pod.kill(0)
		}
		away[c.name] = time.Now()
	}
	await(f.t, func(context.Context) error {
		fresh := f.audit()
		entries = append(entries, fresh...)
		for _, e := range fresh {
			if cluster, ok := e.heartbeat(); ok && e.RequestReceivedTimestamp.After(away[cluster].Add(100*time.Millisecond)) {
				delete(away, cluster)
			}
		}
		if len(away) > 0 {
			return fmt.Errorf("no Lease is renewed by the program of %v", slices.Collect(maps.Keys(away)))
		}
		return nil
	})
	time.Sleep(f.quiet)
	return append(entries, f.audit()...)
}

// audit holds the new audit entries to the rules, and returns them.
func (f *fleet) audit() (all []entry) {
	for _, c := range f.clusters {
		entries, err := c.audit.read()
		testbed.Must(f.t, err)
		all = append(all, entries...)
	}
	for _, e := range all {
		if err := f.rules.check(e); err != nil {
			f.t.Errorf("BROKEN RULE: %v", err)
		}
	}
	f.audited += len(all)
	return all
}

func (f *fleet) checkLogs() {
	for _, c := range f.clusters {
		name := "klusterlet.log"
		if c == f.hub {
			name = "axle-hub.log"
		}
		log, err := os.ReadFile(filepath.Join(c.dir, name))
		testbed.Must(f.t, err)
		if err := checkLog(string(log)); err != nil {
			f.t.Errorf("BROKEN RULE: %s: %v", c.path(name), err)
		}
	}
}
