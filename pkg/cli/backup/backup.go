// Package backup holds axle backup and axle restore.
package backup

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/backup"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
)

// Commands returns backup and restore.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{backupCommand(env), restoreCommand(env)}
}

func backupCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the hub's clusters, sites, applications and Secrets in one file",
		Long: `Saves the hub as it is at one moment, while it runs. The file is replaced only once the backup is whole.
It holds Secrets and is not encrypted, so only you may read it. The name - is standard output.`,
		Example: "  axle backup hub.backup",
		Args:    cobra.ExactArgs(1),
	}
	namespaces := cmd.Flags().StringSlice("include-namespaces", nil, "further namespaces whose Secrets, ConfigMaps, roles and hosts to save")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		taken, err := take(cmd.Context(), env, args[0], *namespaces)
		if err != nil {
			return err
		}
		if len(taken.Deleting) > 0 {
			env.Notef("warning: left out what is being deleted: %s", strings.Join(taken.Deleting, ", "))
		}
		env.Notef("Saved %d objects, Secrets among them. The history of costs is not included.", taken.Objects)
		return nil
	}
	return cmd
}

func take(ctx context.Context, env *command.Env, path string, namespaces []string) (backup.Taken, error) {
	hub, err := env.Hub()
	if err != nil {
		return backup.Taken{}, err
	}
	if path == "-" {
		return backup.Take(ctx, hub, env.Out, namespaces...)
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeType != 0 {
		return backup.Taken{}, command.Usagef("%s is not a plain file; for standard output, pass -", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return backup.Taken{}, err
	}
	defer func() { _ = file.Cleanup() }()
	taken, err := backup.Take(ctx, hub, file, namespaces...)
	if err != nil {
		return taken, err
	}
	return taken, file.CloseAtomicallyReplace()
}

func restoreCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup onto an empty hub",
		Long: `Checks the whole file, stops the hub's controllers, writes every object with its status, and starts them again.
If it is interrupted they stay stopped; run it again to go on. The hub that was saved must be gone or stopped for good.`,
		Example: `  axle restore hub.backup --dry-run
  axle restore hub.backup`,
		Args: cobra.ExactArgs(1),
	}
	options := backup.Options{Progress: func(step string) { env.Notef("%s", step) }}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "check the file and the hub, and write nothing")
	cmd.Flags().BoolVar(&options.Reimport, "reimport", false, "point agents at this hub, on each cluster that the backup has a credential for")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return restore(cmd.Context(), env, args[0], options) }
	return cmd
}

func restore(ctx context.Context, env *command.Env, path string, options backup.Options) error {
	if path == "-" {
		return command.Usagef("a backup is checked before it is used, so it must be a file and not standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	archive, err := backup.Open(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	objects := 0
	for _, count := range archive.Counts {
		objects += count
	}
	env.Notef("%s is whole: %d objects, saved at %s by axle %s", path, objects, archive.Taken.Format(time.RFC3339), archive.Axle)
	hub, err := env.Hub()
	if err != nil {
		return err
	}
	restored, err := backup.Restore(ctx, hub, archive, options)
	if err != nil {
		return err
	}
	if options.DryRun {
		env.Printf("The hub can take the backup. Nothing was written.\n")
	} else {
		env.Printf("Restored %d objects.\n", objects-len(restored.Kept))
	}
	advise(env, archive.Hub, restored, options.Reimport)
	return nil
}

// advise says what is left for a person to do.
func advise(env *command.Env, old backup.Endpoint, restored backup.Restored, reimport bool) {
	if len(restored.Kept) > 0 {
		env.Printf("Already on the hub, and left as they are: %s.\n", kube.Names(restored.Kept))
	}
	if len(restored.Paused) > 0 {
		env.Printf("Left paused, since going on could reinstall a live host or purge a namespace:\n  %s\n", strings.Join(restored.Paused, "\n  "))
	}
	const byHand = "axle import NAME --spoke-kubeconfig FILE"
	switch {
	case reimport:
		env.Printf("The hub imports again each cluster that it has a credential for. For any other: %s\n", byHand)
	case restored.Hub == old:
		env.Printf("The hub has the address and authority of the old one, so agents reconnect by themselves.\n")
	default:
		env.Printf("The hub's address or authority is new, so agents cannot reconnect. Their workloads keep running.\n"+
			"For installed sites: kubectl annotate managedclusters --all --overwrite import.open-cluster-management.io/immediate-import=\n"+
			"For any other cluster: %s\n", byHand)
	}
}
