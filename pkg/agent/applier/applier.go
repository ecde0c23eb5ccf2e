// Package applier keeps objects on a managed cluster as their owners want them.
// It is the one path by which works and releases apply, watch, judge and remove.
//
// What must outlive the process is on the objects themselves: a label that the
// watches select, and an annotation that says who wants what of each object.
package applier

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
)

const (
	// fieldManager is the stock agent's, so that either can follow the other.
	fieldManager = "work-agent"
	// requestTimeout frees a worker from a webhook or aggregated API that hangs.
	requestTimeout = time.Minute
)

// Owner is a work or release that wants objects.
type Owner struct{ Kind, Name string }

func (o Owner) String() string { return o.Kind + "/" + o.Name }

// Controller is how the applier reaches the owners of one kind.
type Controller struct {
	// Wake asks for a pass, because an object changed. It must not block.
	Wake func(name string)
	// Live tells whether an owner still stands. The claims of one that does not are void.
	Live func(name string) bool
	// Describe names an owner in messages.
	Describe func(name string) string
}

// Applier serves every owner on one cluster.
type Applier struct {
	// Client is uncached and has the agent's own rights, as has Discovery.
	Client    client.WithWatch
	Discovery discovery.DiscoveryInterface

	ctx      context.Context // the lifetime of the watches
	config   *rest.Config
	dynamic  dynamic.Interface
	metadata metadata.Interface

	mu          sync.Mutex
	controllers map[string]Controller
	watches     map[watchKey]*watched
	interests   map[Owner]map[interest]*memory
}

// New returns an Applier whose watches last until ctx ends.
func New(ctx context.Context, config *rest.Config) (*Applier, error) {
	a := &Applier{
		ctx: ctx, config: kube.Unthrottled(config),
		controllers: map[string]Controller{}, watches: map[watchKey]*watched{}, interests: map[Owner]map[interest]*memory{},
	}
	var err error
	if a.Client, err = kube.NewClient(a.config); err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	if a.Discovery, err = discovery.NewDiscoveryClientForConfig(a.config); err != nil {
		return nil, err
	}
	if a.metadata, err = metadata.NewForConfig(a.config); err != nil {
		return nil, err
	}
	a.dynamic, err = dynamic.NewForConfig(a.config)
	return a, err
}

// Config is the agent's connection to the cluster.
func (a *Applier) Config() *rest.Config { return rest.CopyConfig(a.config) }

// Register names the controller of a kind of owner, until the returned function is called.
// While a kind has none, all of its claims stand.
func (a *Applier) Register(kind string, c Controller) (unregister func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.controllers[kind] = c
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.controllers, kind)
		for owner := range a.interests {
			if owner.Kind == kind {
				a.retain(owner, nil)
			}
		}
	}
}

func (a *Applier) controller(kind string) (Controller, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c, ok := a.controllers[kind]
	return c, ok
}

func (a *Applier) live(owner Owner) bool {
	c, ok := a.controller(owner.Kind)
	return !ok || c.Live(owner.Name)
}

func (a *Applier) describe(owner Owner) string {
	if c, ok := a.controller(owner.Kind); ok {
		return c.Describe(owner.Name)
	}
	return owner.String()
}

// as returns a client with the rights of user, or the agent's if user is empty.
func (a *Applier) as(user string) (dynamic.Interface, error) {
	if user == "" {
		return a.dynamic, nil
	}
	config := a.Config()
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	return dynamic.NewForConfig(config)
}
