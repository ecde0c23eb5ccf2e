package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/apimetrics"
)

const (
	rowFormat = "%-14s %6s %8s %10s %7s %7s %6s %6s %6s %7s %9s %6s\n"
	megabyte  = 1 << 20
)

// trial is one timed piece of work: some requests, and the objects whose change shows that they took effect.
type trial struct {
	label            string
	on               *cluster
	apiVersion, kind string
	// requests is how often start is called. A result is timed from the request with its name, or else from the first.
	requests int
	start    func(i int) error
	// pace, if set, is the time between requests. Without it they come as fast as the server takes them.
	pace time.Duration
	// results is how many objects must become done, or go if done is nil.
	results int
	done    func(object) bool
	// subjectOf, if set, gives the name of the request that a result is timed from.
	subjectOf func(client.ObjectKey) string
	// floor makes the fewest writes that give one result, for a run with no controllers.
	floor func(i int) error
}

// measure runs a trial on a settled cluster and prints its row.
func (b *bench) measure(ctx context.Context, t trial) error {
	if b.floor {
		if t.floor == nil {
			return errors.New("has no floor")
		}
		t.requests, t.start = t.results, t.floor
	}
	if err := t.on.settle(ctx); err != nil {
		return err
	}
	events, err := t.watch(ctx)
	if err != nil {
		return err
	}
	defer events.Stop()
	var latencies []time.Duration
	var started sync.Map
	return b.report(ctx, t.on, t.label, t.results, func() ([]time.Duration, error) {
		began := time.Now()
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			return inParallel(t.requests, func(i int) error {
				time.Sleep(time.Until(began.Add(time.Duration(i) * t.pace)))
				started.Store(b.name(i), time.Now())
				return t.start(i)
			})
		})
		group.Go(func() error {
			return b.await(ctx, t, events, func(name string) {
				since, _ := started.LoadOrStore(name, began)
				latencies = append(latencies, time.Since(since.(time.Time)))
			})
		})
		err := group.Wait()
		return latencies, err
	})
}

// subject names the request that a result answers.
func (t trial) subject(result client.ObjectKey) string {
	if t.subjectOf != nil {
		return t.subjectOf(result)
	}
	return result.Name
}

// watch follows the trial's kind from now on.
func (t trial) watch(ctx context.Context) (watch.Interface, error) {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(t.apiVersion)
	list.SetKind(t.kind + "List")
	if err := t.on.List(ctx, list, client.Limit(1)); err != nil {
		return nil, err
	}
	return watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &toolscache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return t.on.Watch(ctx, list, &client.ListOptions{Raw: &options})
		},
	})
}

func (b *bench) await(ctx context.Context, t trial, events watch.Interface, reached func(name string)) error {
	seen := map[client.ObjectKey]bool{}
	for len(seen) < t.results {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%d of %d were done: %w", len(seen), t.results, ctx.Err())
		case event := <-events.ResultChan():
			obj, ok := event.Object.(object)
			if !ok {
				return fmt.Errorf("the watch of %s ended: %v", t.kind, event.Object)
			}
			key := client.ObjectKeyFromObject(obj)
			done := t.done == nil && event.Type == watch.Deleted || t.done != nil && t.done(obj)
			if done && !seen[key] && strings.Contains(key.String(), b.prefix) {
				seen[key] = true
				reached(t.subject(key))
			}
		}
	}
	return nil
}

// report prints what run cost. Requests are for each of n items, and include the benchmark's own.
func (b *bench) report(ctx context.Context, on *cluster, label string, n int, run func() ([]time.Duration, error)) error {
	before, err := apimetrics.Read(ctx, on.config)
	if err != nil {
		return err
	}
	cpuBefore, _ := b.usage()
	began := time.Now()
	latencies, err := run()
	seconds := time.Since(began).Seconds()
	if err != nil {
		return err
	}
	cpu, peak := b.usage()
	after, err := apimetrics.Read(ctx, on.config)
	if err != nil {
		return err
	}
	slices.Sort(latencies)
	percentile := func(p int) string {
		if len(latencies) == 0 {
			return "-"
		}
		return fmt.Sprint(latencies[len(latencies)*p/100].Milliseconds())
	}
	decimal := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	writes, writeDetail := growth(before.Writes, after.Writes)
	reads, readDetail := growth(before.Reads, after.Reads)
	fmt.Printf(rowFormat, label, fmt.Sprint(n), fmt.Sprintf("%.2f", seconds), decimal(float64(n)/seconds), percentile(50), percentile(99),
		decimal(writes/float64(n)), decimal(reads/float64(n)), decimal(cpu-cpuBefore), fmt.Sprint(peak/megabyte),
		decimal(after.CPUSeconds-before.CPUSeconds), fmt.Sprint(int(after.ResidentBytes/megabyte)))
	if b.verbose {
		fmt.Print(writeDetail, readDetail)
	}
	return nil
}

func growth(before, after map[string]int) (total float64, detail string) {
	for _, request := range slices.Sorted(maps.Keys(after)) {
		if count := after[request] - before[request]; count > 0 {
			total += float64(count)
			detail += fmt.Sprintf("%21d  %s\n", count, request)
		}
	}
	return total, detail
}

// usage sums the controllers' CPU time, and the peaks of their resident memory since they started.
func (b *bench) usage() (seconds float64, peakBytes uint64) {
	for _, pid := range b.pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			continue
		}
		stat, _ := process.Stat()
		status, _ := process.NewStatus()
		seconds, peakBytes = seconds+stat.CPUTime(), peakBytes+status.VmHWM
	}
	return seconds, peakBytes
}

// idle counts what a hub writes in n quiet seconds.
func (b *bench) idle(ctx context.Context) error {
	if err := b.hub.settle(ctx); err != nil {
		return err
	}
	return b.watchWrites(ctx, "idle")
}

func (b *bench) watchWrites(ctx context.Context, label string) error {
	return b.report(ctx, b.hub, label, 1, func() ([]time.Duration, error) {
		time.Sleep(time.Duration(b.n) * time.Second)
		return nil, nil
	})
}
