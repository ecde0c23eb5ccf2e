package hub

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/rollout"
)

const (
	core        = "--controllers=registration,placement,delivery"
	concurrency = 2
)

// rollouts is a fleet with a replica set in every shard, whose agents can be made to keep their answers back.
type rollouts struct {
	*deliverytest.Fleet
	t      testing.TB
	sets   []string
	agents *deliverytest.Agents

	mu      sync.Mutex
	answers chan struct{}
}

func newRollouts(t testing.TB, name string, shards int) *rollouts {
	r := &rollouts{Fleet: deliverytest.NewFleet(t, server(t), name, 3*concurrency), t: t, sets: make([]string, shards), answers: make(chan struct{})}
	for i := 0; slices.Contains(r.sets, ""); i++ {
		set := fmt.Sprint(name, "-app", i)
		r.sets[shard.Of(namespaceOf(set), shards)] = set
	}
	r.agents = r.RunAgents(t, func(work *workv1.ManifestWork) rollout.State {
		r.mu.Lock()
		answers := r.answers
		r.mu.Unlock()
		if work.Namespace >= r.Clusters[concurrency] {
			select {
			case <-answers:
			case <-t.Context().Done():
			}
		}
		return rollout.Ready
	})
	for _, set := range r.sets {
		r.Namespace(t, namespaceOf(set))
		r.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: %[1]s}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: all, namespace: %[1]s},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {fleet: %[2]s}}}}]}}`, namespaceOf(set), name)
	}
	return r
}

// begin starts a rollout of each set, and returns when the first clusters are done and the second are silent.
func (r *rollouts) begin(version string) {
	r.t.Helper()
	r.mu.Lock()
	r.answers = make(chan struct{})
	r.mu.Unlock()
	for _, set := range r.sets {
		r.Apply(r.t, `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {name: %[1]s, namespace: %[2]s},
 spec: {placementRefs: [{name: all, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: %[3]d}}}],
  manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, namespace: default}, data: {v: %[1]s-%[4]s}}]}}}}`,
			set, namespaceOf(set), concurrency, version)
	}
	r.await(version, 2*concurrency)
}

func (r *rollouts) await(version string, clusters int) {
	r.t.Helper()
	for _, set := range r.sets {
		testbed.Eventually(r.t, r.Has(r.t, set+"-"+version, r.Clusters[:clusters]...))
	}
}

func (r *rollouts) answer() { close(r.answers) }

// finish waits for the rollouts to complete, and checks that none ever went past its concurrency.
func (r *rollouts) finish(version string) {
	r.t.Helper()
	r.await(version, len(r.Clusters))
	for _, name := range r.sets {
		set := &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespaceOf(name), Name: name}}
		r.AwaitCondition(r.t, set, "PlacementRolledOut", "True")
		if most := r.agents.MostAtOnce(name + "-" + version); most > concurrency {
			r.t.Errorf("%s changed %d clusters at once, want at most %d", name, most, concurrency)
		}
	}
}

func TestRolloutsOutliveTheirReplicas(t *testing.T) {
	const shards = 6
	apps := newRollouts(t, "outlive", shards)
	all := []*replica{startReplica(t, "a", shards, core), startReplica(t, "b", shards, core), startReplica(t, "c", shards, core)}
	awaitShares(t, shards/3, all...)
	apps.begin("v1")
	for _, r := range all {
		if r.delivered.Load() == 0 {
			t.Errorf("%s has delivered nothing", r.name)
		}
	}

	t.Log("the leader dies, and another replica runs on without hearing that it has lost its shards")
	first := awaitLeader(t, all...)
	leader, stray, survivor := all[first], all[(first+1)%3], all[(first+2)%3]
	stray.isolated.Store(true)
	leader.kill()
	awaitShares(t, shards, survivor)
	awaitLeader(t, survivor)
	apps.answer()
	apps.finish("v1")

	t.Log("the stray comes back for its share, and takes over in mid-rollout when the leader is stopped")
	stray.isolated.Store(false)
	awaitShares(t, shards/2, stray, survivor)
	apps.begin("v2")
	apps.answer()
	survivor.stop()
	if held := survivor.holds(); len(held) > 0 || survivor.leads() {
		t.Errorf("a replica stopped without giving up its Leases; it holds %v", held)
	}
	apps.finish("v2")

	t.Log("registration has followed")
	for _, name := range apps.Clusters {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
		apps.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {hubAcceptsClient: false}}`, name)
		apps.AwaitCondition(t, cluster, clusterv1.ManagedClusterConditionHubAccepted, "False")
	}
}

func TestANewHolderWaitsForOtherLayoutsAndForItsCache(t *testing.T) {
	apps := newRollouts(t, "wait", 2)
	old := startReplica(t, "old", 1, core)
	awaitShares(t, 1, old)
	next := startReplica(t, "next", 2, core)
	testbed.Eventually(t, func() error {
		if !strings.Contains(next.lease(shard.LeaseName).Annotations[shard.Annotation], `"next"`) {
			return fmt.Errorf("%s has not joined", next.name)
		}
		return nil
	})
	next.deaf.Lock()
	hear := sync.OnceFunc(next.deaf.Unlock)
	defer hear()
	apps.begin("v1")
	if held := next.holds(); len(held) > 0 {
		t.Errorf("a replica took %v of 2 shards while another held the only one", held)
	}

	old.stop()
	awaitShares(t, 2, next)
	testbed.Consistently(t, func() error {
		if writes := next.delivered.Load(); writes > 0 {
			return fmt.Errorf("%d writes from a cache that lacks the last holder's works", writes)
		}
		return nil
	})
	hear()
	apps.answer()
	apps.finish("v1")
}

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	t.Setenv("POD_IP", "")
	t.Setenv(shardsVariable, "300")
	for args, want := range map[string]string{
		"--shards=4":                "needs --leader-elect",
		"--leader-elect --shards=0": "between 1 and 256",
		"--leader-elect":            "between 1 and 256",
		"--leader-elect --shards=1 --git-webhook-address=:8082": "POD_IP",
	} {
		h, flags := &hub{}, pflag.NewFlagSet("", pflag.ContinueOnError)
		h.addFlags(flags)
		testbed.Must(t, flags.Parse(strings.Fields(args)))
		if err := h.validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

// BenchmarkHandOver ends the leader in mid-rollout. It reports the time until the other replica leads and every rollout has
// reached its next clusters.
func BenchmarkHandOver(b *testing.B) {
	runs := 0
	for _, shards := range []int{1, 8} {
		for _, how := range []string{"stop", "kill"} {
			b.Run(fmt.Sprintf("shards=%d/%s", shards, how), func(b *testing.B) {
				runs++
				apps, total := newRollouts(b, "bench"+strings.Repeat("x", runs), shards), time.Duration(0)
				leader := startReplica(b, "first", shards, core)
				for i := 0; b.Loop(); i++ {
					awaitLeader(b, leader)
					other, version := startReplica(b, fmt.Sprint("next", i), shards, core), fmt.Sprintf("v%d.0", i)
					awaitShares(b, shards/2, other)
					apps.begin(version)
					began := time.Now()
					map[string]func(){"stop": leader.stop, "kill": leader.kill}[how]()
					apps.answer()
					apps.await(version, len(apps.Clusters))
					awaitLeader(b, other)
					total, leader = total+time.Since(began), other
					apps.finish(version)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(total.Seconds()/float64(b.N), "s/hand-over")
			})
		}
	}
}
