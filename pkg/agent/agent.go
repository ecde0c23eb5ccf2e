// Package agent is the klusterlet: it joins its cluster to a hub, and carries out the work that the hub leaves for it.
package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/namespaces"
	"github.com/axlefleet/axle/pkg/agent/registration"
	"github.com/axlefleet/axle/pkg/agent/release"
	"github.com/axlefleet/axle/pkg/agent/work"
	"github.com/axlefleet/axle/pkg/daemon"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	name             = "klusterlet"
	annotationPrefix = "agent.open-cluster-management.io/"
	digestAnnotation = "axlefleet.io/digest"
	// shortestCertificate is Kubernetes' limit.
	shortestCertificate = 10 * time.Minute
)

// Options configures the klusterlet. The first two are required.
type Options struct {
	// ClusterName is the name of the ManagedCluster on the hub.
	ClusterName string
	// BootstrapKubeconfig is a file that names the hub and may ask it for a certificate.
	BootstrapKubeconfig string
	// ServerURLs are addresses of this cluster's API server to publish on the hub.
	ServerURLs []string
	// Annotations are put on the ManagedCluster.
	Annotations map[string]string
	// CertificateLifetime is what to ask of the hub's signer; zero leaves it to the signer.
	CertificateLifetime time.Duration
	// MetricsAddress and ProbeAddress are where to listen; empty opens no port.
	MetricsAddress, ProbeAddress string
}

// AddFlags registers the options as flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.ClusterName, "cluster-name", o.ClusterName, "this cluster's name on the hub (required)")
	flags.StringVar(&o.BootstrapKubeconfig, "bootstrap-kubeconfig", o.BootstrapKubeconfig, "kubeconfig with which to ask the hub for a certificate (required)")
	flags.StringSliceVar(&o.ServerURLs, "spoke-external-server-urls", o.ServerURLs, "addresses of this cluster's API server to publish on the hub")
	flags.StringToStringVar(&o.Annotations, "cluster-annotations", o.Annotations, "annotations for the ManagedCluster, each starting with "+annotationPrefix)
	flags.DurationVar(&o.CertificateLifetime, "certificate-lifetime", o.CertificateLifetime, "how long a certificate to ask for (default: the signer's choice)")
	flags.StringVar(&o.MetricsAddress, "metrics-address", o.MetricsAddress, "serve Prometheus metrics at this address")
	flags.StringVar(&o.ProbeAddress, "probe-address", o.ProbeAddress, "serve /healthz and /readyz at this address")
}

// Validate returns every fault in the options.
func (o *Options) Validate() error {
	var faults []error
	if o.ClusterName == "" {
		faults = append(faults, errors.New("--cluster-name is required"))
	} else if causes := validation.IsDNS1123Label(o.ClusterName); len(causes) > 0 {
		faults = append(faults, fmt.Errorf("--cluster-name: %q: %s", o.ClusterName, causes[0]))
	}
	if o.BootstrapKubeconfig == "" {
		faults = append(faults, errors.New("--bootstrap-kubeconfig is required"))
	}
	for _, server := range o.ServerURLs {
		if address, err := url.Parse(server); err != nil || address.Scheme != "https" || address.Host == "" {
			faults = append(faults, fmt.Errorf("--spoke-external-server-urls: %q is not an https URL", server))
		}
	}
	for key := range o.Annotations {
		if !strings.HasPrefix(key, annotationPrefix) {
			faults = append(faults, fmt.Errorf("--cluster-annotations: %q does not start with %s", key, annotationPrefix))
		}
	}
	if o.CertificateLifetime != 0 && o.CertificateLifetime < shortestCertificate {
		faults = append(faults, fmt.Errorf("--certificate-lifetime: %s is under Kubernetes' limit of %s", o.CertificateLifetime, shortestCertificate))
	}
	return errors.Join(faults...)
}

// Program is the klusterlet's command line.
func Program() daemon.Program {
	options := &Options{}
	return daemon.Program{
		Name: name, AddFlags: options.AddFlags, Validate: options.Validate,
		Run: func(ctx context.Context, spoke *rest.Config) error { return Run(ctx, spoke, *options) },
	}
}

// Run is the klusterlet. It returns when ctx ends or, having uninstalled itself, when the hub detaches the cluster.
func Run(ctx context.Context, spoke *rest.Config, options Options) error {
	var ready atomic.Bool
	stopServing, err := options.serve(&ready)
	if err != nil {
		return err
	}
	defer stopServing()
	cluster, err := registration.NewCluster(ctx, spoke)
	if err != nil {
		return err
	}
	if err := cluster.EnsureNamespace(ctx, join.AgentNamespace); err != nil {
		return fmt.Errorf("making the agent's namespace: %w", err)
	}
	member, err := options.member(cluster, spoke)
	if err != nil {
		return err
	}

	// The CRDs take about as long to be served as the cluster does to join, so the two go side by side.
	group, running := errgroup.WithContext(ctx)
	prepare := sync.OnceValues(func() (*applier.Applier, error) {
		if err := installCRDs(running, spoke); err != nil {
			return nil, err
		}
		return applier.New(running, spoke)
	})
	member.Work = func(ctx context.Context, hub *rest.Config, agentID string) error {
		objects, err := prepare()
		if err != nil {
			return err
		}
		if err := takeOver(ctx, spoke, hub, options.ClusterName, &ready); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			return work.Run(ctx, objects, hub, work.Options{ClusterName: options.ClusterName, AgentID: agentID, Namespace: join.AgentNamespace})
		})
		group.Go(func() error { return release.Run(ctx, objects, hub, release.Options{Namespace: join.AgentNamespace}) })
		group.Go(func() error { return namespaces.Run(ctx, objects, hub, options.ClusterName) })
		group.Go(func() error { return cluster.KeepToken(ctx, hub, options.ClusterName) })
		return group.Wait()
	}
	group.Go(func() error { return member.Run(running) })
	group.Go(func() error {
		if _, err := prepare(); err != nil {
			return err
		}
		group.Go(func() error {
			defer ready.Store(true)
			return awaitTurn(running, spoke, func() {})
		})
		cluster.Observe(running)
		return nil
	})
	if err := group.Wait(); !errors.Is(err, registration.ErrDetached) {
		return err
	}
	log.FromContext(ctx).Info("The hub detached this cluster; uninstalling the agent")
	return cluster.Uninstall(ctx)
}

func (o *Options) member(cluster *registration.Cluster, spoke *rest.Config) (registration.Agent, error) {
	member := registration.Agent{
		ClusterName:         o.ClusterName,
		Spoke:               cluster,
		Bootstrap:           func() (registration.Bootstrap, error) { return registration.LoadBootstrap(o.BootstrapKubeconfig) },
		Annotations:         o.Annotations,
		CertificateLifetime: o.CertificateLifetime,
	}
	trusted := rest.CopyConfig(spoke)
	if err := rest.LoadTLSFiles(trusted); err != nil {
		return member, err
	}
	for _, server := range o.ServerURLs {
		member.ClientConfigs = append(member.ClientConfigs, clusterv1.ClientConfig{URL: server, CABundle: trusted.CAData})
	}
	return member, nil
}

// installCRDs brings the agent's CRDs to this release, so that a new image is a whole upgrade.
func installCRDs(ctx context.Context, spoke *rest.Config) error {
	c, err := kube.NewClient(spoke)
	if err != nil {
		return err
	}
	crds, err := deploy.KlusterletCRDs()
	if err != nil {
		return err
	}
	var stale []*unstructured.Unstructured
	for _, crd := range crds {
		text, err := crd.MarshalJSON()
		if err != nil {
			return err
		}
		digest, present := fmt.Sprintf("%.8x", sha256.Sum256(text)), &metav1.PartialObjectMetadata{}
		present.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		if err := c.Get(ctx, client.ObjectKeyFromObject(crd), present); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading CustomResourceDefinition %s: %w", crd.GetName(), err)
		}
		if present.Annotations[digestAnnotation] != digest {
			crd.SetAnnotations(map[string]string{digestAnnotation: digest})
			stale = append(stale, crd)
		}
	}
	return kube.Install(ctx, c, name, stale)
}
