package hub

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

// A standby takes over within leaseDuration of a crash, and within about two retries of a graceful stop.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 750 * time.Millisecond
)

// process is how the hub behaves as one of a Deployment's pods. All of it is off by default.
type process struct {
	metricsAddress, probeAddress string
	leaderElect                  bool
}

func (p *process) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.metricsAddress, "metrics-address", "", "serve Prometheus metrics at this address")
	flags.StringVar(&p.probeAddress, "probe-address", "", "serve /healthz and /readyz at this address")
	flags.BoolVar(&p.leaderElect, "leader-elect", false, "run the controllers only while holding the hub's Lease")
}

func (p *process) newManager(config *rest.Config, options ...kube.ManagerOption) (ctrl.Manager, error) {
	lock, err := newLock(config)
	if err != nil {
		return nil, err
	}
	mgr, err := kube.NewManager(config, append(options, func(o *ctrl.Options) {
		o.Metrics.BindAddress = cmp.Or(p.metricsAddress, o.Metrics.BindAddress)
		o.HealthProbeBindAddress = p.probeAddress
		if p.leaderElect {
			o.LeaderElection, o.LeaderElectionReleaseOnCancel, o.LeaderElectionResourceLockInterface = true, true, lock
			o.LeaseDuration, o.RenewDeadline, o.RetryPeriod = new(leaseDuration), new(renewDeadline), new(retryPeriod)
		}
	})...)
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping))
}

// newLock holds the Lease under the pod's name. A pod never runs its container twice at once,
// so a restarted one may resume its Lease without waiting for it to lapse.
func newLock(config *rest.Config) (resourcelock.Interface, error) {
	config = rest.CopyConfig(config)
	// One hung request must not use up the whole deadline.
	config.Timeout = renewDeadline / 2
	leases, err := coordinationclient.NewForConfig(config)
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: deploy.HubName},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: cmp.Or(os.Getenv("POD_NAME"), string(uuid.NewUUID()))},
	}, err
}
