package cluster

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/simulator/agents"
)

// maxClusters is the most that one hub holds.
const maxClusters = 20000

type simulateOptions struct {
	*command.Env
	fleet   agents.Options
	labels  map[string]string
	failOn  string
	timeout time.Duration
}

func simulateCommand(env *command.Env) *cobra.Command {
	o := &simulateOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "simulate --clusters N",
		Short: "Join simulated clusters to the hub",
		Long: `Runs N light agents in this process until interrupted. Each joins by the real protocol, with its own
certificate. There are no clusters behind them: they report work as applied and healthy, and apply nothing.`,
		Example: `  axle simulate --clusters 200 --labels 'region=eu|us|asia,tier=edge'
  axle simulate --clusters 200 --fail-on nginx:broken`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.IntVar(&o.fleet.Clusters, "clusters", 0, "how many clusters to simulate")
	flags.StringVar(&o.fleet.Prefix, "prefix", agents.DefaultPrefix, "the start of their names")
	flags.StringToStringVar(&o.labels, "labels", nil, "their labels; values split by | are dealt out in turn")
	flags.StringVar(&o.failOn, "fail-on", "", "report a work as failed if one of its manifests holds this text")
	flags.DurationVar(&o.timeout, "timeout", time.Hour, "how long they may take to join")
	return cmd
}

func (o *simulateOptions) run(ctx context.Context) error {
	if o.fleet.Clusters < 1 || o.fleet.Clusters > maxClusters {
		return command.Usagef("--clusters must be from 1 to %d, the limit of clusters on a hub", maxClusters)
	}
	if _, err := o.Hub(); err != nil {
		return err
	}
	config, err := o.Config()
	if err != nil {
		return err
	}
	var joined atomic.Int64
	o.fleet.Labels, o.fleet.Fail, o.fleet.Joined = o.labelsOf, o.failure, func(int) { joined.Add(1) }
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return agents.Run(running, config, o.fleet) })
	group.Go(func() error {
		began := time.Now()
		err := o.Wait(running, o.timeout, func(context.Context) (string, error) {
			if count := int(joined.Load()); count < o.fleet.Clusters {
				// In tenths, so that a pipe gets ten lines at most.
				return fmt.Sprintf("%d simulated clusters to join (%d%%)", o.fleet.Clusters, count*10/o.fleet.Clusters*10), nil
			}
			return "", nil
		})
		if err == nil {
			o.Printf("%d simulated clusters joined in %s; interrupt to stop them\n", o.fleet.Clusters, time.Since(began).Round(100*time.Millisecond))
		}
		return err
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	o.Notef("The simulated clusters stay on the hub, and will go offline. To remove them: kubectl delete managedclusters -l %s", agents.Label)
	return nil
}

func (o *simulateOptions) labelsOf(index int) map[string]string {
	labels := map[string]string{}
	for key, values := range o.labels {
		choices := strings.Split(values, "|")
		labels[key] = choices[index%len(choices)]
	}
	return labels
}

func (o *simulateOptions) failure(work *workv1.ManifestWork) string {
	holds := func(manifest workv1.Manifest) bool { return bytes.Contains(manifest.Raw, []byte(o.failOn)) }
	if o.failOn == "" || !slices.ContainsFunc(work.Spec.Workload.Manifests, holds) {
		return ""
	}
	return fmt.Sprintf("Simulated failure: a manifest holds %q", o.failOn)
}
