// Package hub wires the hub's controllers into one program.
package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/backup"
	"github.com/axlefleet/axle/pkg/census"
	"github.com/axlefleet/axle/pkg/daemon"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/fleet"
	"github.com/axlefleet/axle/pkg/hub/integration"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/provision"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/hub/replicaset"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/hub/showback"
	"github.com/axlefleet/axle/pkg/hub/subscription"
	"github.com/axlefleet/axle/pkg/hub/tenant"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

// controller is one of the names that --controllers takes.
type controller struct {
	name string
	// cache is nil for a controller that has no rules of its own.
	cache func() kube.CacheRules
	// needs names the parts of the core that it stands on, which are started with it.
	needs []string
	setup func(context.Context, *hub) error
}

// controllers lists each after what it needs.
var controllers = []controller{
	{name: "registration", cache: registration.Cache, setup: func(ctx context.Context, h *hub) error {
		return registration.Setup(ctx, h.mgr, h.registration)
	}},
	{name: "provision", setup: func(ctx context.Context, h *hub) error { return provision.Setup(ctx, h.mgr, h.provision) }},
	{name: "placement", setup: func(ctx context.Context, h *hub) error { return placement.Setup(ctx, h.mgr) }},
	{name: "delivery", cache: delivery.Cache, setup: func(ctx context.Context, h *hub) (err error) {
		if h.engine, err = delivery.New(ctx, h.mgr, h.delivery); err != nil {
			return err
		}
		h.store = source.NewStore(h.source)
		return errors.Join(h.mgr.Add(shard.Everywhere(h.store)), h.mgr.Add(census.Sources(h.store)), replicaset.Setup(ctx, h.mgr, h.engine))
	}},
	{name: "subscription", needs: []string{"delivery"}, setup: func(ctx context.Context, h *hub) error {
		return subscription.Setup(ctx, h.mgr, h.engine, h.store, h.subscription)
	}},
	{name: "fleet", needs: []string{"registration", "delivery"}, setup: func(ctx context.Context, h *hub) error {
		return fleet.Setup(ctx, h.mgr, h.engine, h.store, h.registration.Import)
	}},
	{name: "tenant", needs: []string{"delivery"}, setup: func(ctx context.Context, h *hub) error { return tenant.Setup(ctx, h.mgr, h.engine) }},
	{name: "showback", setup: func(_ context.Context, h *hub) error { return showback.Setup(h.mgr, h.showback) }},
	{name: "integration", needs: []string{"delivery", "showback"}, setup: func(ctx context.Context, h *hub) error {
		return integration.Setup(ctx, h.mgr, h.engine, h.store)
	}},
}

// hub holds the flags, and what the controllers share.
type hub struct {
	enabled      []string
	process      process
	registration registration.Options
	provision    provision.Options
	delivery     delivery.Options
	source       source.Options
	subscription subscription.Options
	showback     showback.Options

	mgr    ctrl.Manager
	engine *delivery.Engine
	store  *source.Store
}

// Program is axle-hub.
func Program() daemon.Program {
	h := &hub{}
	return daemon.Program{Name: deploy.HubName, AddFlags: h.addFlags, Validate: h.validate, Run: h.run}
}

func names() []string {
	all := make([]string, len(controllers))
	for i, c := range controllers {
		all[i] = c.name
	}
	return all
}

func (h *hub) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&h.enabled, "controllers", names(), "the controllers to run; each brings those that it stands on")
	h.process.addFlags(flags)
	h.registration.AddFlags(flags)
	h.provision.AddFlags(flags)
	h.delivery.AddFlags(flags)
	h.source.AddFlags(flags)
	h.showback.AddFlags(flags)
	h.subscription.AddFlags(flags)
}

func (h *hub) validate() error {
	for _, name := range h.enabled {
		if !slices.Contains(names(), name) {
			return fmt.Errorf("--controllers: no controller %q; there are %s", name, strings.Join(names(), ", "))
		}
	}
	return h.process.validate(h.source.WebhookAddress)
}

func (h *hub) selected() []controller {
	wanted := slices.Clone(h.enabled)
	for _, c := range slices.Backward(controllers) {
		if slices.Contains(wanted, c.name) {
			wanted = append(wanted, c.needs...)
		}
	}
	return slices.DeleteFunc(slices.Clone(controllers), func(c controller) bool { return !slices.Contains(wanted, c.name) })
}

func (h *hub) run(ctx context.Context, config *rest.Config) error {
	err := h.setup(ctx, config)
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("%s lacks the hub's APIs; run axle init: %w", config.Host, err)
	}
	if err != nil {
		return err
	}
	return h.mgr.Start(ctx)
}

func (h *hub) setup(ctx context.Context, config *rest.Config) (err error) {
	var options []kube.ManagerOption
	var running []string
	selected := h.selected()
	for _, c := range selected {
		running = append(running, c.name)
		if c.cache != nil {
			options = append(options, kube.WithCache(c.cache()))
		}
	}
	var replica *shard.Replica
	if h.mgr, replica, err = h.process.newManager(ctx, config, running, options...); err != nil {
		return err
	}
	h.registration.Replica, h.delivery.Replica, h.source.WebhookPeers = replica, replica, replica.Peers
	for _, c := range selected {
		if err := c.setup(ctx, h); err != nil {
			return fmt.Errorf("setting up %s: %w", c.name, err)
		}
	}
	return errors.Join(backup.Guard(ctx, h.mgr), census.Setup(h.mgr, running))
}
