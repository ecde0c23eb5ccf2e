package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
)

// shardsVariable can be set on the Deployment for good, whereas an upgrade replaces its arguments.
const shardsVariable = "AXLE_SHARDS"

// process is how the hub behaves as one of a Deployment's pods. All of it is off by default.
type process struct {
	metricsAddress, probeAddress string
	leaderElect                  bool
	replica                      shard.Options
	shardsFlag                   *pflag.Flag
}

func (p *process) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.metricsAddress, "metrics-address", "", "serve Prometheus metrics at this address")
	flags.StringVar(&p.probeAddress, "probe-address", "", "serve /healthz and /readyz at this address")
	flags.BoolVar(&p.leaderElect, "leader-elect", false, "be one of several replicas, and work only under the hub's Leases")
	flags.IntVar(&p.replica.Shards, "shards", 1, "split clusters and deliveries into this many parts, which the replicas share; needs --leader-elect; "+
		"by default $"+shardsVariable+" if that is set")
	p.shardsFlag = flags.Lookup("shards")
}

func (p *process) validate(webhookAddress string) error {
	if text := os.Getenv(shardsVariable); text != "" && !p.shardsFlag.Changed {
		if err := p.shardsFlag.Value.Set(text); err != nil {
			return fmt.Errorf("%s: %q is not a number of shards", shardsVariable, text)
		}
	}
	switch shards := p.replica.Shards; {
	case shards < 1 || shards > shard.Max:
		return fmt.Errorf("--shards: %d is not between 1 and %d", shards, shard.Max)
	case shards > 1 && !p.leaderElect:
		return errors.New("--shards needs --leader-elect")
	case webhookAddress == "" || !p.leaderElect:
		return nil
	}
	host, port, err := net.SplitHostPort(webhookAddress)
	if err != nil {
		return fmt.Errorf("--git-webhook-address: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = os.Getenv("POD_IP")
	}
	if host == "" {
		return errors.New("--git-webhook-address: replicas pass webhooks on to each other, so it needs a host, or POD_IP set")
	}
	p.replica.Webhooks = net.JoinHostPort(host, port)
	return nil
}

// newManager returns no Replica for a process that is the whole hub.
func (p *process) newManager(ctx context.Context, config *rest.Config, controllers []string, options ...kube.ManagerOption) (mgr ctrl.Manager, replica *shard.Replica, err error) {
	options = append(options, func(o *ctrl.Options) {
		o.Metrics.BindAddress = cmp.Or(p.metricsAddress, o.Metrics.BindAddress)
		o.HealthProbeBindAddress = p.probeAddress
	})
	if p.leaderElect {
		// A pod never runs its container twice at once.
		p.replica.Identity, p.replica.Controllers = cmp.Or(os.Getenv("POD_NAME"), string(uuid.NewUUID())), controllers
		mgr, replica, err = shard.NewManager(ctx, config, p.replica, options...)
	} else {
		mgr, err = kube.NewManager(config, options...)
	}
	if err != nil {
		return nil, nil, err
	}
	return mgr, replica, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping))
}
