// Package sandbox holds axle up, down and demo: a fleet on this machine.
package sandbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/local"
)

const (
	defaultDir     = ".axle"
	defaultTimeout = 3 * time.Minute
	// maxSpokes refuses a slip of the finger: each spoke is a control plane of about 400 MB.
	maxSpokes = 50
)

// Commands returns up, down and demo.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{upCommand(env), downCommand(env), demoCommand(env)}
}

// inFolder gives cmd its --dir flag, and has it run with that folder.
func inFolder(cmd *cobra.Command, run func(context.Context, local.Folder) error) *cobra.Command {
	dir := cmd.Flags().String("dir", defaultDir, "folder for the clusters' data, kubeconfigs and process IDs")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := local.Open(*dir)
		if err != nil {
			return err
		}
		return run(cmd.Context(), folder)
	}
	return cmd
}

func upCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start a hub and spokes on this machine",
		Long: `Start a hub and spokes on this machine, each a real Kubernetes API server in a background process.
Run again, it restarts what is down, with all its data. The folder remembers the flags.`,
		Example: `  axle up --spokes 2
  kubectl --kubeconfig .axle/hub.kubeconfig get managedclusters`,
	}
	var given local.Settings
	flags := cmd.Flags()
	flags.IntVar(&given.Spokes, "spokes", 0, "how many spokes to start and join")
	flags.BoolVar(&given.Simulate, "simulate", false, "add a stand-in installer, and report workloads as ready without running them")
	flags.StringVar(&given.Listen, "listen", "", "the hub's ADDRESS:PORT; by default a free loopback port")
	flags.StringVar(&given.Advertise, "advertise", "", "name or address at which spokes reach the hub; by default that of --listen")
	flags.StringVar(&given.Kubernetes, "kubernetes", "",
		"folder whose kube-apiserver and kube-controller-manager run in place of the embedded ones, on Linux; for a new --dir, $AXLE_KUBERNETES by default")
	timeout := flags.Duration("timeout", defaultTimeout, "how long to wait for the clusters to join")
	format := command.AddFormat(cmd, command.JSON, command.YAML)
	return inFolder(cmd, func(ctx context.Context, folder local.Folder) error {
		settings, err := folder.Settings()
		if err != nil {
			return err
		}
		if given.Spokes < 0 || given.Spokes > maxSpokes {
			return command.Usagef("--spokes must be from 0 to %d; for more, see axle simulate", maxSpokes)
		}
		settings.Spokes = max(settings.Spokes, given.Spokes)
		if flags.Changed("simulate") {
			settings.Simulate = given.Simulate
		}
		if flags.Changed("listen") {
			settings.Listen = given.Listen
		}
		if flags.Changed("advertise") {
			settings.Advertise = given.Advertise
		}
		if flags.Changed("kubernetes") {
			settings.Kubernetes = given.Kubernetes
		}
		if _, err := settings.Host(); err != nil {
			return command.Usagef("--listen: %w", err)
		}
		clusters, err := up(ctx, env, folder, settings, *timeout)
		if err != nil {
			return err
		}
		return describe(env, format, folder, clusters, settings.Simulate)
	})
}

// summary says how to reach what axle up started.
type summary struct {
	Kubeconfigs map[string]string `json:"kubeconfigs"`
	GitURL      string            `json:"gitURL,omitempty"`
}

func describe(env *command.Env, format *command.Format, folder local.Folder, clusters []string, simulated bool) error {
	s := summary{Kubeconfigs: map[string]string{}}
	for _, cluster := range clusters {
		s.Kubeconfigs[cluster] = folder.Kubeconfig(cluster)
	}
	if simulated {
		url, err := folder.GitURL("")
		if err != nil {
			return err
		}
		s.GitURL = strings.TrimSuffix(url, "/")
	}
	if format.Structured() {
		return format.Encode(env.Out, s)
	}
	for _, cluster := range clusters {
		env.Printf("%-12s %s\n", cluster, s.Kubeconfigs[cluster])
	}
	if simulated {
		env.Notef("The installer and the nodes are simulated: no host is touched and no container is started.")
		env.Notef("The Git repositories in %s are served at %s.", folder.Repositories(), s.GitURL)
	}
	return nil
}

func up(ctx context.Context, env *command.Env, folder local.Folder, settings local.Settings, timeout time.Duration) ([]string, error) {
	env.Notef("Starting the clusters in %s", folder)
	clusters, err := folder.Up(ctx, settings)
	if err != nil {
		return nil, err
	}
	hub, err := folder.Client(local.Hub)
	if err != nil {
		return nil, err
	}
	err = env.Wait(ctx, timeout, func(ctx context.Context) (string, error) {
		names, err := folder.Unavailable(ctx, hub, clusters)
		if len(names) == 0 {
			return "", err
		}
		return kube.Names(names) + " to become Available", nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w\nthe clusters are still running; their logs are in %s/clusters", err, folder)
	}
	return clusters, nil
}

func downCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{Use: "down", Short: "Stop the clusters that axle up started", Example: "  axle down --purge"}
	purge := cmd.Flags().Bool("purge", false, "delete their data too")
	return inFolder(cmd, func(ctx context.Context, folder local.Folder) error {
		stopped, err := folder.Down(ctx, *purge)
		if len(stopped) > 0 {
			env.Printf("Stopped %s.\n", strings.Join(stopped, ", "))
		} else if err == nil {
			env.Printf("Nothing was running in %s.\n", folder)
		}
		return err
	})
}
