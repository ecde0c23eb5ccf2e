// Package report keeps a cluster's ClusterReport on the hub. Against a hub that has none, it watches and writes nothing.
package report

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/apis"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	// After a burst of changes, a busy cluster writes once in each steadyPace.
	burst      = 10
	steadyPace = 5 * time.Second
	// gather lets changes that come together share a write. A long report waits longer.
	gather             = 100 * time.Millisecond
	gatherPerNamespace = 2 * time.Millisecond
	// recheck is how often the hub's copy is read again, in case the hub has lost it.
	recheck = 10 * time.Minute
	// drift is the part by which free capacity must move to be worth a write.
	drift = 0.05

	runningPods = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"
)

// Tenants returns the cluster's tenants, by name and without requests. It is false until they are all known.
type Tenants func() ([]axlev1.TenantReport, bool)

// Reporter writes one cluster's report.
type Reporter struct {
	spoke   client.WithWatch
	hub     client.Client
	key     client.ObjectKey
	changes chan struct{}
	writes  *rate.Limiter

	// stored is the hub's copy, or nil if it must be read.
	stored              *axlev1.ClusterReport
	pods, nodes, claims func() *mirror.Mirror[*entry]
}

// New returns a Reporter that is not yet running.
func New(spoke client.WithWatch, hubConfig *rest.Config, cluster string) (*Reporter, error) {
	// A fixed mapping spares the hub a discovery by every agent that starts.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(axlev1.GroupVersion.WithKind("ClusterReport"), meta.RESTScopeNamespace)
	hub, err := client.New(kube.Unthrottled(hubConfig), client.Options{Scheme: apis.Scheme, Mapper: mapper})
	if err != nil {
		return nil, fmt.Errorf("connecting to the hub: %w", err)
	}
	return &Reporter{
		spoke: spoke, hub: hub, key: client.ObjectKey{Namespace: cluster, Name: axlev1.ClusterReportName},
		changes: make(chan struct{}, 1), writes: rate.NewLimiter(rate.Every(steadyPace), burst),
	}, nil
}

// Changed says that the tenants may have changed. It does not block.
func (r *Reporter) Changed() {
	select {
	case r.changes <- struct{}{}:
	default:
	}
}

// Run reports until ctx ends.
func (r *Reporter) Run(ctx context.Context, tenants Tenants) {
	onDemand := func(kind client.ObjectList, fields string) func() *mirror.Mirror[*entry] {
		return sync.OnceValue(func() *mirror.Mirror[*entry] {
			return tally(ctx, mirror.Matching(r.spoke, kind, "", fields), r.Changed)
		})
	}
	r.pods, r.nodes, r.claims = onDemand(&corev1.PodList{}, runningPods), onDemand(&corev1.NodeList{}, ""), onDemand(&corev1.PersistentVolumeClaimList{}, "")
	fresh := wait.Backoff{Duration: gather, Factor: 2, Jitter: 0.2, Steps: math.MaxInt, Cap: time.Minute}
	backoff, rechecks := fresh, time.NewTicker(recheck)
	defer rechecks.Stop()
	for ctx.Err() == nil {
		if err := r.publish(ctx, tenants); err != nil {
			log.FromContext(ctx).V(1).Info("Will retry the ClusterReport", "cause", err.Error())
			r.stored = nil
			pause(ctx, backoff.Step())
			continue
		}
		backoff = fresh
		select {
		case <-r.changes:
			pause(ctx, gather+gatherPerNamespace*time.Duration(countNamespaces(r.stored.Tenants)))
		case <-rechecks.C:
			r.stored = nil
		case <-ctx.Done():
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func countNamespaces(tenants []axlev1.TenantReport) (count int) {
	for _, tenant := range tenants {
		count += len(tenant.Namespaces)
	}
	return count
}

func (r *Reporter) publish(ctx context.Context, source Tenants) error {
	if r.stored == nil {
		// A stock hub refuses this, and so nothing is watched.
		r.stored = &axlev1.ClusterReport{}
		if err := r.hub.Get(ctx, r.key, r.stored); apierrors.IsNotFound(err) {
			r.stored.Namespace, r.stored.Name = r.key.Namespace, r.key.Name
		} else if err != nil {
			return err
		}
	}
	tenants, known := source()
	if !known {
		return nil
	}
	next, err := r.compose(ctx, tenants)
	if err != nil || equality.Semantic.DeepEqual(next, r.stored) {
		return err
	}
	if next.ResourceVersion == "" {
		err = r.hub.Create(ctx, next)
	} else {
		err = r.hub.Update(ctx, next)
	}
	if err != nil {
		return err
	}
	r.stored = next
	return r.writes.Wait(ctx)
}

func (r *Reporter) compose(ctx context.Context, tenants []axlev1.TenantReport) (*axlev1.ClusterReport, error) {
	next := &axlev1.ClusterReport{TypeMeta: r.stored.TypeMeta, ObjectMeta: *r.stored.ObjectMeta.DeepCopy()}
	next.Tenants, next.Truncated = bound(tenants)
	users := []*mirror.Mirror[*entry]{r.pods()}
	if len(tenants) > 0 {
		users = append(users, r.claims())
	}
	var requested, allocatable amounts
	requests := map[string]amounts{}
	for _, collection := range users {
		if err := collection.Wait(ctx); err != nil {
			return nil, err
		}
		for _, e := range collection.List() {
			sum := requests[e.Namespace]
			sum.add(e.amounts)
			requested.add(e.amounts)
			requests[e.Namespace] = sum
		}
	}
	for _, tenant := range next.Tenants {
		for i := range tenant.Namespaces {
			tenant.Namespaces[i].Requests = requests[tenant.Namespaces[i].Name].list()
		}
	}
	if err := r.nodes().Wait(ctx); err != nil {
		return nil, err
	}
	nodes := r.nodes().List()
	for _, node := range nodes {
		allocatable.add(node.amounts)
	}
	next.Properties = corev1.ResourceList{
		axlev1.PropertyNodeCount:       *resource.NewQuantity(int64(len(nodes)), resource.DecimalSI),
		axlev1.PropertyAvailableCPU:    r.steady(axlev1.PropertyAvailableCPU, resource.NewMilliQuantity(max(allocatable.milliCPU-requested.milliCPU, 0), resource.DecimalSI)),
		axlev1.PropertyAvailableMemory: r.steady(axlev1.PropertyAvailableMemory, resource.NewQuantity(max(allocatable.memory-requested.memory, 0), resource.BinarySI)),
	}
	return next, nil
}

// steady keeps the reported value of a property until the true one has drifted from it.
func (r *Reporter) steady(property corev1.ResourceName, now *resource.Quantity) resource.Quantity {
	reported := r.stored.Properties[property]
	if math.Abs(now.AsApproximateFloat64()-reported.AsApproximateFloat64()) < drift*reported.AsApproximateFloat64() {
		return reported
	}
	return *now
}

// bound leaves out the last tenants and namespaces, past the limits of a report.
func bound(tenants []axlev1.TenantReport) (kept []axlev1.TenantReport, truncated bool) {
	kept, room := tenants[:min(len(tenants), axlev1.MaxReportedTenants)], axlev1.MaxReportedNamespaces
	truncated = len(kept) < len(tenants) || countNamespaces(kept) > room
	for i := range kept {
		kept[i].Namespaces = kept[i].Namespaces[:min(len(kept[i].Namespaces), room)]
		room -= len(kept[i].Namespaces)
	}
	return kept, truncated
}
