package delivery_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/kube"
)

var hub = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

var ownerKind = schema.GroupKind{Kind: "ConfigMap"}

// frontEnd delivers whatever plans a test gives it, with ConfigMaps for owners.
type frontEnd struct {
	*deliverytest.Fleet
	t       *testing.T
	options delivery.Options
	stop    func()
	edits   chan event.GenericEvent

	mu        sync.Mutex
	plans     map[string]*delivery.Plan
	summaries map[*delivery.Plan]delivery.Summary
}

func newFrontEnd(t *testing.T, name string, size int, options ...delivery.Options) *frontEnd {
	f := &frontEnd{Fleet: deliverytest.NewFleet(t, hub(t), name, size), t: t, plans: map[string]*delivery.Plan{}, stop: func() {}}
	if len(options) > 0 {
		f.options = options[0]
	}
	f.restart()
	return f
}

// restart replaces the engine with one that remembers nothing.
func (f *frontEnd) restart() {
	f.stop()
	f.summaries, f.edits = map[*delivery.Plan]delivery.Summary{}, make(chan event.GenericEvent, 100)
	for _, plan := range f.plans {
		f.edits <- event.GenericEvent{Object: plan.Owner}
	}
	f.stop = f.RunManager(f.t, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, f.options)
		if err != nil {
			return err
		}
		return ctrl.NewControllerManagedBy(mgr).Named("test").
			WatchesRawSource(engine.Source(ownerKind)).WatchesRawSource(source.Channel(f.edits, &handler.EnqueueRequestForObject{})).
			Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				return ctrl.Result{}, kube.IgnoreConflict(f.sync(ctx, engine, request))
			}))
	}, delivery.Cache())
}

func (f *frontEnd) sync(ctx context.Context, engine *delivery.Engine, request ctrl.Request) error {
	f.mu.Lock()
	given := f.plans[request.Name]
	f.mu.Unlock()
	if given == nil || request.Namespace != f.Name {
		return nil
	}
	plan := *given
	if plan.Selection.Clusters == nil {
		var err error
		if plan.Selection, err = engine.Select(ctx, plan.Owner, delivery.Selector{Labels: &metav1.LabelSelector{MatchLabels: map[string]string{"fleet": f.Name}}}); err != nil {
			return err
		}
	}
	summary, err := engine.Sync(ctx, plan)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.summaries[given] = summary
	}
	return err
}

// give sets an owner's plan. It goes to the whole fleet unless it selects clusters itself.
func (f *frontEnd) give(name string, plan delivery.Plan, policy ...string) {
	f.t.Helper()
	plan.Owner = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace: f.Name, Name: name, Annotations: map[string]string{axlev1.RolloutPolicyAnnotation: strings.Join(policy, "")},
	}}
	testbed.Must(f.t, kube.Apply(f.t.Context(), f.Client, "test", plan.Owner))
	f.mu.Lock()
	f.plans[name] = &plan
	f.mu.Unlock()
	f.edits <- event.GenericEvent{Object: plan.Owner}
}

// await waits for a summary of an owner's latest plan whose "reason: message" holds every text.
func (f *frontEnd) await(name string, texts ...string) (summary delivery.Summary) {
	f.t.Helper()
	testbed.Eventually(f.t, func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		summary = f.summaries[f.plans[name]]
		for _, text := range texts {
			if got := summary.Reason + ": " + summary.Message; !strings.Contains(got, text) {
				return fmt.Errorf("%s: %q lacks %q", name, got, text)
			}
		}
		return nil
	})
	return summary
}

func (f *frontEnd) has(text string, clusters ...string) {
	f.t.Helper()
	testbed.Must(f.t, f.Has(f.t, text, clusters...)())
}

// record is the Rollout of the owner app.
func (f *frontEnd) record() *axlev1.Rollout {
	f.t.Helper()
	record := &axlev1.Rollout{}
	testbed.Must(f.t, f.Client.Get(f.t.Context(), client.ObjectKey{Namespace: f.Name, Name: "configmap-app"}, record))
	return record
}

func (f *frontEnd) patch(obj client.Object, patch string) {
	f.t.Helper()
	testbed.Must(f.t, f.Client.Patch(f.t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// versions identifies the state of each of the fleet's works.
func (f *frontEnd) versions() (versions []string) {
	for _, work := range f.Works(f.t) {
		versions = append(versions, work.ResourceVersion)
	}
	return versions
}

func object(apiVersion, kind, name, value string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}, "data": map[string]any{"v": value},
	}}
}

func content(value string) *delivery.Content {
	return &delivery.Content{Objects: []*unstructured.Unstructured{object("v1", "ConfigMap", "app", value)}}
}

// today names the days around now, so that a test may run across midnight.
func today() []string {
	now := time.Now().UTC()
	return []string{now.Weekday().String(), now.Add(time.Hour * 24).Weekday().String()}
}
