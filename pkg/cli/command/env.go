// Package command is what every axle subcommand shares: kubectl's flags, streams, exit codes and output.
package command

import (
	"errors"
	"fmt"
	"net/url"
	"os"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
)

// Env is a command's surroundings. Results go to Out; progress, warnings and errors to ErrOut.
type Env struct {
	genericiooptions.IOStreams
	// Flags are kubectl's: --kubeconfig, --context, -n, --as and the rest.
	Flags *genericclioptions.ConfigFlags
}

// Config is the connection that the flags select.
func (e *Env) Config() (*rest.Config, error) {
	// With nothing to go by, client-go would try localhost:8080.
	raw, err := e.Flags.ToRawKubeConfigLoader().RawConfig()
	if err == nil && len(raw.Clusters) == 0 && *e.Flags.APIServer == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return nil, errors.New("no kubeconfig names a cluster; pass --kubeconfig or set KUBECONFIG, or start a hub with axle up")
	}
	config, err := e.Flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	return kube.Unthrottled(config), nil
}

// Client connects to the selected cluster, whatever it is.
func (e *Env) Client() (client.WithWatch, error) {
	config, err := e.Config()
	if err != nil {
		return nil, err
	}
	return kube.NewClient(config)
}

// Hub connects to the selected cluster, and fails plainly if that is not a hub.
func (e *Env) Hub() (client.WithWatch, error) {
	config, err := e.Config()
	if err != nil {
		return nil, err
	}
	c, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	switch _, err := c.IsObjectNamespaced(&clusterv1.ManagedCluster{}); {
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%s is not an Axle hub: it serves no ManagedCluster API; pass --context, or run axle init", config.Host)
	case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err):
		return nil, fmt.Errorf("the hub at %s does not accept your credentials; log in again, or pass another --context", config.Host)
	case err != nil:
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		return nil, fmt.Errorf("cannot reach the hub at %s (%w); check that it runs, and --kubeconfig and --context", config.Host, err)
	}
	return c, nil
}

// Namespace is the one given by -n or the kubeconfig.
func (e *Env) Namespace() (string, error) {
	namespace, _, err := e.Flags.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// Printf writes part of a result that is for people, escaped by [Text].
func (e *Env) Printf(format string, args ...any) {
	_, _ = fmt.Fprint(e.Out, Text(fmt.Sprintf(format, args...)))
}

// Notef writes a line of progress or a warning.
func (e *Env) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(e.ErrOut, Text(fmt.Sprintf(format, args...)))
}
