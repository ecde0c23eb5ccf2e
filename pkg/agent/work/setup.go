// Package work carries out a cluster's ManifestWorks. It needs of the hub only
// the rights that a stock hub gives, and goes on without it.
package work

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/kube"
)

// hubPatience is how long an agent that starts waits for a silent hub, before it goes by its copies.
const hubPatience = 5 * time.Second

// Options identify the agent.
type Options struct {
	// ClusterName is the cluster's namespace on the hub.
	ClusterName string
	// AgentID tells this agent's AppliedManifestWorks from another's. It must survive restarts.
	AgentID string
	// Namespace, if set, is where on the cluster to keep a copy of each work, so that repair outlasts a restart without the hub.
	Namespace string
}

// controller reconciles by the name of the AppliedManifestWork, which also
// reaches those whose work is gone.
type controller struct {
	Options
	applier *applier.Applier
	hub     client.Client
	hubHash string

	works    *mirror.Mirror[*workv1.ManifestWork]
	applied  *mirror.Mirror[*workv1.AppliedManifestWork]
	queue    mirror.Queue
	reporter *reporter
	rights   *rights
	copies   *copies
	lull     lull
}

// Run carries out the cluster's works until ctx ends.
func Run(ctx context.Context, a *applier.Applier, hubConfig *rest.Config, options Options) error {
	// A fixed mapping spares the hub a discovery by every agent that starts.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWork"), meta.RESTScopeNamespace)
	hub, err := client.NewWithWatch(kube.Unthrottled(hubConfig), client.Options{Scheme: apis.Scheme, Mapper: mapper})
	if err != nil {
		return fmt.Errorf("connecting to the hub: %w", err)
	}
	hash := sha256.Sum256([]byte(hubConfig.Host))
	c := &controller{
		Options: options, applier: a, hub: hub, hubHash: hex.EncodeToString(hash[:]),
		queue: mirror.NewQueue(ctx), rights: newRights(a.Client),
	}
	c.lull.wake = c.queue.Add
	c.reporter = &reporter{hub: hub, namespace: options.ClusterName, queue: mirror.NewQueue(ctx), unsent: map[string]*report{}}
	c.works = mirror.Start(ctx, mirror.Of(hub, &workv1.ManifestWorkList{}, options.ClusterName), c.workChanged)
	c.applied = mirror.Start(ctx, mirror.Of(a.Client, &workv1.AppliedManifestWorkList{}, ""), c.appliedChanged)
	c.reporter.works = c.works
	c.copies = newCopies(ctx, a.Client, options.Namespace, c.queue.Add)

	// Until they are listed, an absent inventory would mean nothing.
	select {
	case <-c.applied.Synced():
	case <-ctx.Done():
		return nil
	}
	defer a.Register(applier.WorkKind, applier.Controller{Wake: c.queue.Add, Live: c.live, Describe: describe})()
	var group sync.WaitGroup
	if !c.hearsHub(ctx) {
		group.Go(func() { c.resume(ctx) })
	}
	group.Go(func() { c.reporter.queue.Serve(ctx, c.reporter.send) })
	group.Go(func() { kube.Export(ctx, c.count, worksDesc, conditionsDesc) })
	c.queue.Serve(ctx, c.reconcile)
	group.Wait()
	return nil
}

func (c *controller) hearsHub(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, hubPatience)
	defer cancel()
	return c.works.Wait(ctx) == nil
}

// resume waits for the hub, and then looks again at each work that was repaired from its copy: it may be gone.
func (c *controller) resume(ctx context.Context) {
	select {
	case <-c.works.Synced():
		for _, applied := range c.applied.List() {
			c.queue.Add(applied.Name)
		}
	case <-ctx.Done():
	}
}

func (c *controller) appliedName(work *workv1.ManifestWork) string {
	return c.hubHash + "-" + work.Name
}

func (c *controller) workChanged(before, after *workv1.ManifestWork) {
	switch {
	case after == nil:
		c.queue.Add(c.appliedName(before))
	case before == nil || before.UID != after.UID || before.Generation != after.Generation ||
		before.Annotations[axlev1.WorkPolicyAnnotation] != after.Annotations[axlev1.WorkPolicyAnnotation] ||
		before.Annotations[axlev1.RestoredAnnotation] != after.Annotations[axlev1.RestoredAnnotation] ||
		before.Labels[axlev1.HoldRepairLabel] != after.Labels[axlev1.HoldRepairLabel] || !c.reporter.knows(after):
		c.queue.Add(c.appliedName(after))
	}
}

func (c *controller) appliedChanged(before, after *workv1.AppliedManifestWork) {
	switch {
	case after == nil:
		c.queue.Add(before.Name)
	case before == nil || after.DeletionTimestamp != nil || !equality.Semantic.DeepEqual(before.Spec, after.Spec):
		c.queue.Add(after.Name)
	}
}

// live is false for a work that has vanished: its objects stay, but another may take them.
func (c *controller) live(name string) bool {
	applied := c.applied.Get("", name)
	return applied != nil && applied.Status.EvictionStartTime == nil
}

func describe(name string) string {
	_, work, _ := strings.Cut(name, "-")
	return "ManifestWork " + work
}
