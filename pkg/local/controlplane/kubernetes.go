package controlplane

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/wait"
	apiversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	cliflag "k8s.io/component-base/cli/flag"
	basecompatibility "k8s.io/component-base/compatibility"
	apiserver "k8s.io/kubernetes/cmd/kube-apiserver/app"
	apiserveroptions "k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	controllermanager "k8s.io/kubernetes/cmd/kube-controller-manager/app"
	controlleroptions "k8s.io/kubernetes/cmd/kube-controller-manager/app/options"

	"github.com/axlefleet/axle/pkg/version"
)

const readyPoll = 50 * time.Millisecond

// controllers are those of kube-controller-manager that make sense without kubelets, volumes or a network.
var controllers = []string{
	"certificatesigningrequest-cleaner-controller", "certificatesigningrequest-signing-controller",
	"clusterrole-aggregation-controller", "garbage-collector-controller", "namespace-controller", "resourcequota-controller",
	"root-ca-certificate-publisher-controller", "serviceaccount-controller", "serviceaccount-token-controller", "token-cleaner-controller",
	"persistentvolume-protection-controller", "persistentvolumeclaim-protection-controller",
	"cronjob-controller", "daemonset-controller", "deployment-controller", "job-controller", "replicaset-controller",
	"replicationcontroller-controller", "statefulset-controller", "ttl-after-finished-controller",
}

func (o Options) apiServerFlags() []string {
	flags := []string{
		"--etcd-servers=unix://" + etcdClientSocket,
		"--tls-cert-file=" + servingCertFile, "--tls-private-key-file=" + servingKeyFile, "--client-ca-file=" + caCertFile,
		"--authorization-mode=RBAC", "--enable-bootstrap-token-auth", "--allow-privileged", "--profiling=true",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + tokenKeyFile, "--service-account-signing-key-file=" + tokenKeyFile,
		"--service-cluster-ip-range=10.96.0.0/16", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		// No controller here would lift the taint that this plugin puts on a new node.
		"--disable-admission-plugins=TaintNodesByCondition",
	}
	if o.AuditPolicy != "" {
		// Size 0 turns rotation off, so that a reader can follow the one file.
		flags = append(flags, "--audit-policy-file="+o.AuditPolicy, "--audit-log-path="+AuditLog, "--audit-log-maxsize=0")
	}
	return flags
}

func controllerFlags() []string {
	return []string{
		"--kubeconfig=" + Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000",
		"--cluster-signing-cert-file=" + caCertFile, "--cluster-signing-key-file=" + caKeyFile, "--root-ca-file=" + caCertFile,
		"--service-account-private-key-file=" + tokenKeyFile, "--controllers=" + strings.Join(controllers, ","),
	}
}

// linkedVersion reports the Kubernetes module's version, which Kubernetes itself learns only from linker flags.
type linkedVersion struct {
	basecompatibility.MutableEffectiveVersion
}

func (v linkedVersion) Info() *apiversion.Info {
	info := v.MutableEffectiveVersion.Info()
	info.GitVersion, info.GitCommit = version.Of("k8s.io/kubernetes"), ""
	return info
}

func runAPIServer(ctx context.Context, o Options) error {
	if o.Kubernetes != "" {
		return o.runOutsideAPIServer(ctx)
	}
	registry := compatibility.DefaultComponentGlobalsRegistry
	effective := linkedVersion{compatibility.DefaultBuildEffectiveVersion()}
	registry.Reset()
	if err := registry.Register(basecompatibility.DefaultKubeComponent, effective, feature.DefaultMutableFeatureGate); err != nil {
		return err
	}
	options := apiserveroptions.NewServerRunOptions()
	if err := parseFlags(options.Flags(), o.apiServerFlags()...); err != nil {
		return err
	}
	options.SecureServing.Listener = o.Listener
	if err := registry.Set(); err != nil {
		return err
	}
	completed, err := options.Complete(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(completed.Validate()...); err != nil {
		return err
	}
	return apiserver.Run(ctx, completed)
}

// RunControllers runs Kubernetes' own controllers until ctx ends or the API server stops.
// The garbage collector notices a kind added after this call within 30 seconds.
func (p *ControlPlane) RunControllers(ctx context.Context) error {
	stopped := make(chan error, 1)
	go func() { stopped <- p.runControllerManager(ctx) }()
	select {
	case err := <-stopped:
		return err
	case err := <-p.Failed:
		return fmt.Errorf("kube-apiserver stopped: %w", err)
	case <-ctx.Done():
		return nil
	}
}

func (p *ControlPlane) runControllerManager(ctx context.Context) error {
	if p.kubernetes != "" {
		return runOutside(ctx, p.kubernetes, controllerManagerProgram, controllerFlags())
	}
	options, err := controlleroptions.NewKubeControllerManagerOptions()
	if err != nil {
		return err
	}
	known, disabled, aliases := controllermanager.KnownControllers(), controllermanager.ControllersDisabledByDefault(), controllermanager.ControllerAliases()
	flags := options.Flags(known, disabled, aliases)
	options.ParsedFlags = &flags
	if err := parseFlags(flags, controllerFlags()...); err != nil {
		return err
	}
	config, err := options.Config(ctx, known, disabled, aliases)
	if err != nil {
		return fmt.Errorf("configuring kube-controller-manager: %w", err)
	}
	return controllermanager.Run(ctx, config.Complete())
}

func parseFlags(sets cliflag.NamedFlagSets, args ...string) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, set := range sets.FlagSets {
		flags.AddFlagSet(set)
	}
	return flags.Parse(args)
}

func awaitReady(ctx context.Context, config *rest.Config, failed <-chan error) error {
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout = -1, time.Second
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, readyPoll, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case err := <-failed:
			return false, err
		default:
			return server.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() == nil, nil
		}
	})
}
