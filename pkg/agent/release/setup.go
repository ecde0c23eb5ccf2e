// Package release deploys a cluster's Releases: Helm charts and large payloads.
//
// Helm renders and keeps the records, but the applier writes every object and
// hook. That holds them to the owner's limits and guards, and makes a revision a
// series of steps that any pass can take up where a killed agent left off.
package release

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/kube"
)

// requestTimeout bounds the read of one chunk, or the write of one record.
const requestTimeout = time.Minute

// Options locate the agent.
type Options struct {
	// Namespace is the agent's own, where service accounts are found by default.
	Namespace string
}

type controller struct {
	Options
	applier  *applier.Applier
	hub      client.Reader
	secrets  corev1client.SecretsGetter
	releases *mirror.Mirror[*axlev1.Release]
	queue    mirror.Queue
	memories sync.Map // a Release's name to its *memory
}

// Run deploys Releases until ctx ends. It needs the hub only for a payload that it has not yet deployed.
func Run(ctx context.Context, a *applier.Applier, hubConfig *rest.Config, options Options) error {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(axlev1.GroupVersion.WithKind("Payload"), meta.RESTScopeRoot)
	hub, err := client.New(kube.Unthrottled(hubConfig), client.Options{Scheme: apis.Scheme, Mapper: mapper})
	if err != nil {
		return fmt.Errorf("connecting to the hub: %w", err)
	}
	config := a.Config()
	config.Timeout = requestTimeout // Helm's storage takes no context
	secrets, err := corev1client.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	c := &controller{Options: options, applier: a, hub: hub, secrets: secrets, queue: mirror.NewQueue(ctx)}
	c.releases = mirror.Start(ctx, mirror.Of(a.Client, &axlev1.ReleaseList{}, ""), c.changed)
	select {
	case <-c.releases.Synced():
	case <-ctx.Done():
		return nil
	}
	defer a.Register(axlev1.ReleaseKind, applier.Controller{
		Wake:     c.queue.Add,
		Live:     func(name string) bool { return c.releases.Get("", name) != nil },
		Describe: func(name string) string { return "Release " + name },
	})()
	c.queue.Serve(ctx, c.reconcile)
	return nil
}

func (c *controller) changed(before, after *axlev1.Release) {
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation {
		return
	}
	for _, release := range []*axlev1.Release{before, after} {
		if release == nil {
			continue
		}
		c.queue.Add(release.Name)
		for _, predecessor := range release.Spec.Succeeds {
			c.queue.Add(predecessor)
		}
	}
}
