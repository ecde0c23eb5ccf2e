package testbed

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/apimetrics"
)

// patience is generous because it only matters to a test that fails.
var patience = time.Minute

const (
	poll = 50 * time.Millisecond
	// quiet is how long nothing must move for a cluster to count as settled.
	quiet = time.Second
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually polls until check passes, and ends the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := poll / 5; ; pause = min(pause*2, 4*poll) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) || t.Failed() {
			t.Fatalf("still not so: %v", err)
		}
		time.Sleep(pause)
	}
}

// Consistently ends the test if check fails within the next second.
func Consistently(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(quiet); time.Now().Before(deadline); time.Sleep(poll) {
		if err := check(); err != nil {
			t.Fatalf("did not hold: %v", err)
		}
	}
}

// AwaitCondition refreshes obj until it has a condition with that status, for its current generation
// if the condition names one, whose "reason: message" holds every given text.
func (c *Cluster) AwaitCondition(t testing.TB, obj client.Object, kind, status string, texts ...string) {
	t.Helper()
	Eventually(t, func() error {
		if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err != nil {
			return err
		}
		conditions, _, _ := unstructured.NestedSlice(content, "status", "conditions")
		for _, item := range conditions {
			condition := item.(map[string]any)
			generation, named := condition["observedGeneration"]
			matches := condition["type"] == kind && condition["status"] == status && (!named || generation == obj.GetGeneration())
			for _, text := range texts {
				matches = matches && strings.Contains(fmt.Sprintf("%v: %v", condition["reason"], condition["message"]), text)
			}
			if matches {
				return nil
			}
		}
		return fmt.Errorf("%s at generation %d lacks %s=%s %q: %v", obj.GetName(), obj.GetGeneration(), kind, status, texts, conditions)
	})
}

// AwaitGone waits until obj no longer exists.
func (c *Cluster) AwaitGone(t testing.TB, obj client.Object) {
	t.Helper()
	Eventually(t, func() error {
		if err := c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%s still exists, with finalizers %v", obj.GetName(), obj.GetFinalizers())
	})
}

// Writes reads the API server's count of write requests by "VERB resource[/subresource]".
// Dry runs and refused writes count; leases and access reviews do not.
func (c *Cluster) Writes(t testing.TB) map[string]int {
	t.Helper()
	counters, err := apimetrics.Read(t.Context(), c.Config)
	Must(t, err)
	return counters.Writes
}

// Quiet waits until nothing but leases has been written for a while, and returns the counts of writes then.
// No other test may use the cluster meanwhile.
func (c *Cluster) Quiet(t testing.TB) map[string]int {
	t.Helper()
	settled := c.lastingWrites(t)
	Eventually(t, func() error {
		time.Sleep(quiet)
		before := settled
		if settled = c.lastingWrites(t); !cmp.Equal(before, settled) {
			return errors.New("writes go on:\n" + cmp.Diff(before, settled))
		}
		return nil
	})
	return settled
}

func (c *Cluster) lastingWrites(t testing.TB) map[string]int {
	writes := c.Writes(t)
	delete(writes, "POST serviceaccounts/token")
	return writes
}

// Settle waits for the cluster to go quiet, calls disturb (to restart the controllers, say), and fails if anything
// but a lease is then written. Minting a token for the restart does not count. No other test may use the cluster meanwhile.
func (c *Cluster) Settle(t testing.TB, disturb func()) {
	t.Helper()
	settled := c.Quiet(t)
	disturb()
	time.Sleep(2 * quiet)
	if diff := cmp.Diff(settled, c.lastingWrites(t)); diff != "" {
		t.Fatalf("a settled cluster was written to:\n%s", diff)
	}
}
