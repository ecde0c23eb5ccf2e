// Package deliverytest gives tests of delivery a fleet of clusters whose agents they script.
package deliverytest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Fleet is a namespace bound to every cluster, and some online clusters named after it: NAME-000, NAME-001 and so on.
// They have the labels fleet=NAME and index=0, 1 and so on.
type Fleet struct {
	*testbed.Cluster
	Name     string
	Clusters []string
}

// NewFleet makes a fleet. Its name must be unique on the hub.
func NewFleet(t testing.TB, hub *testbed.Cluster, name string, size int) *Fleet {
	t.Helper()
	f := &Fleet{Cluster: hub, Name: name}
	hub.Namespace(t, name)
	hub.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: global},
 spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {name: global, namespace: %s},
 spec: {clusterSet: global}}`, name)
	var group errgroup.Group
	group.SetLimit(16)
	for i := range size {
		cluster := &clusterv1.ManagedCluster{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%03d", name, i), Labels: map[string]string{"fleet": name, "index": fmt.Sprint(i)}},
			Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
		}
		f.Clusters = append(f.Clusters, cluster.Name)
		group.Go(func() error { return f.join(t.Context(), cluster) })
	}
	testbed.Must(t, group.Wait())
	return f
}

func (f *Fleet) join(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	for _, obj := range []client.Object{cluster, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Name}}} {
		if err := f.Client.Create(ctx, obj); err != nil {
			return err
		}
	}
	cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: axlev1.ReleasesClaim, Value: axlev1.ReleasesClaimValue}}
	kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionJoined, true, "Joined", "")
	kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionAvailable, true, "Scripted", "")
	return f.Client.Status().Update(ctx, cluster)
}

// Edit changes a cluster, status included.
func (f *Fleet) Edit(t testing.TB, name string, edit func(*clusterv1.ManagedCluster)) {
	t.Helper()
	cluster := &clusterv1.ManagedCluster{}
	testbed.Must(t, f.Client.Get(t.Context(), client.ObjectKey{Name: name}, cluster))
	edit(cluster)
	testbed.Must(t, f.Client.Update(t.Context(), cluster))
	edit(cluster)
	testbed.Must(t, f.Client.Status().Update(t.Context(), cluster))
}

// SetOnline sets a cluster's condition and taint as the hub does when its lease lapses or resumes.
func (f *Fleet) SetOnline(t testing.TB, name string, online bool) {
	t.Helper()
	f.Edit(t, name, func(cluster *clusterv1.ManagedCluster) {
		kube.SetCondition(&cluster.Status.Conditions, cluster, clusterv1.ManagedClusterConditionAvailable, online, "Scripted", "")
		if cluster.Spec.Taints = nil; !online {
			cluster.Spec.Taints = []clusterv1.Taint{{Key: clusterv1.ManagedClusterTaintUnavailable, Effect: clusterv1.TaintEffectNoSelect, TimeAdded: metav1.Now()}}
		}
	})
}

// Works returns the fleet's works that are not being deleted, in order of cluster.
func (f *Fleet) Works(t testing.TB) []workv1.ManifestWork {
	t.Helper()
	var list workv1.ManifestWorkList
	testbed.Must(t, f.Client.List(t.Context(), &list))
	return slices.DeleteFunc(list.Items, func(work workv1.ManifestWork) bool {
		return !slices.Contains(f.Clusters, work.Namespace) || !work.DeletionTimestamp.IsZero()
	})
}

// Holds tells whether some manifest of a work contains text.
func Holds(work *workv1.ManifestWork, text string) bool {
	return slices.ContainsFunc(work.Spec.Workload.Manifests, func(m workv1.Manifest) bool { return strings.Contains(string(m.Raw), text) })
}

// Has returns a check that exactly these clusters have a work that contains text.
func (f *Fleet) Has(t testing.TB, text string, clusters ...string) func() error {
	return func() error {
		var found []string
		for _, work := range f.Works(t) {
			if Holds(&work, text) {
				found = append(found, work.Namespace)
			}
		}
		if !slices.Equal(found, clusters) {
			return fmt.Errorf("%q is on %d clusters (%s), not %d (%s)", text, len(found), kube.Names(found), len(clusters), kube.Names(clusters))
		}
		return nil
	}
}

// Report writes an agent's status for that generation of a work.
func (f *Fleet) Report(ctx context.Context, work *workv1.ManifestWork, state rollout.State) error {
	before := work.DeepCopy()
	message := map[rollout.State]string{rollout.Failed: "Deployment shop/cart: ImagePullBackOff", rollout.Progressing: "Deployment shop/cart: 0 of 1 ready"}[state]
	for kind, holds := range map[string]bool{
		workv1.WorkApplied: true, workv1.WorkAvailable: true,
		workv1.WorkProgressing: state != rollout.Ready, workv1.WorkDegraded: state == rollout.Failed,
	} {
		kube.SetCondition(&work.Status.Conditions, work, kind, holds, "Scripted", message)
	}
	return client.IgnoreNotFound(f.Client.Status().Patch(ctx, work, client.MergeFrom(before)))
}

// Agents stand in for the agents of a fleet.
type Agents struct {
	mu   sync.Mutex
	seen []*workv1.ManifestWork
}

// RunAgents answers each generation of each work once, with the state that judge gives; "" is no answer.
// A work that is deleted loses its finalizer. Call it before the first work is made.
func (f *Fleet) RunAgents(t testing.TB, judge func(*workv1.ManifestWork) rollout.State) *Agents {
	t.Helper()
	agents := &Agents{}
	var list workv1.ManifestWorkList
	testbed.Must(t, f.Client.List(t.Context(), &list, client.InNamespace(f.Name)))
	events, err := watchtools.NewRetryWatcherWithContext(t.Context(), list.ResourceVersion, &toolscache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return f.Client.Watch(ctx, &workv1.ManifestWorkList{}, &client.ListOptions{Raw: &options})
		},
	})
	testbed.Must(t, err)
	testbed.Go(t, func(context.Context) error {
		defer events.Stop()
		var answers errgroup.Group
		generations := map[types.UID]int64{}
		for event := range events.ResultChan() {
			work, ok := event.Object.(*workv1.ManifestWork)
			if !ok || event.Type == watch.Deleted || !slices.Contains(f.Clusters, work.Namespace) {
				continue
			}
			agents.mu.Lock()
			agents.seen = append(agents.seen, work.DeepCopy())
			agents.mu.Unlock()
			if generations[work.UID] < work.Generation {
				generations[work.UID] = work.Generation
				answers.Go(func() error { return f.answer(t.Context(), work, judge) })
			}
		}
		if err := answers.Wait(); t.Context().Err() == nil {
			return errors.Join(errors.New("the watch of works ended"), err)
		}
		return nil
	})
	return agents
}

func (f *Fleet) answer(ctx context.Context, work *workv1.ManifestWork, judge func(*workv1.ManifestWork) rollout.State) error {
	if !work.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(f.Client.Patch(ctx, work, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
	}
	if state := judge(work); state != "" {
		return f.Report(ctx, work, state)
	}
	return nil
}

// FailOn is a judge that fails the works which contain text, and finds the rest ready.
func FailOn(text string) func(*workv1.ManifestWork) rollout.State {
	return func(work *workv1.ManifestWork) rollout.State {
		if Holds(work, text) {
			return rollout.Failed
		}
		return rollout.Ready
	}
}

// EverHad names the clusters that were sent text at any time.
func (a *Agents) EverHad(text string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	clusters := map[string]bool{}
	for _, work := range a.seen {
		if Holds(work, text) {
			clusters[work.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(clusters))
}

// MostAtOnce is the most clusters that ever had text without having answered it, in the server's own order of writes.
func (a *Agents) MostAtOnce(text string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	most, changing := 0, map[string]bool{}
	for _, work := range a.seen {
		if conditions := work.Status.Conditions; Holds(work, text) && (len(conditions) == 0 || conditions[0].ObservedGeneration < work.Generation) {
			changing[work.Namespace] = true
		} else {
			delete(changing, work.Namespace)
		}
		most = max(most, len(changing))
	}
	return most
}
