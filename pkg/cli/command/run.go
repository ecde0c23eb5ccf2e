package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
)

// ErrReported ends a command with exit code 1 when it has already printed its findings.
var ErrReported = errors.New("findings were reported")

type usageError struct{ error }

// Usagef is an error in how a command was called: exit code 2, with a pointer to --help.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Group makes some of axle's subcommands.
type Group func(*Env) []*cobra.Command

// Main runs axle with the process's arguments and streams, and returns its exit code.
func Main(groups ...Group) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log.SetLogger(logr.Discard())
	return Run(ctx, os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}, groups...)
}

// Run runs one axle command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams, groups ...Group) int {
	env := &Env{IOStreams: streams, Flags: genericclioptions.NewConfigFlags(true)}
	root := newRoot(env, groups)
	root.SetArgs(args)
	// Whatever fails before a command starts is a fault in its flags or arguments.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, ErrReported) {
		return exitFailure
	}
	env.Notef("error: %s", strings.TrimSpace(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage || !started {
		env.Notef("See '%s --help'.", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func newRoot(env *Env, groups []Group) *cobra.Command {
	root := &cobra.Command{
		Use:           "axle",
		Short:         "Provision, join and deliver to a fleet of Kubernetes clusters",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.ErrOut)
	env.Flags.AddFlags(root.PersistentFlags())
	// kubectl's rarer flags work, but would bury each command's own in its help.
	for _, name := range []string{
		"as-group", "as-uid", "as-user-extra", "cache-dir", "certificate-authority", "client-certificate", "client-key", "cluster",
		"disable-compression", "insecure-skip-tls-verify", "request-timeout", "server", "tls-server-name", "token", "user",
	} {
		_ = root.PersistentFlags().MarkHidden(name)
	}
	for _, group := range groups {
		root.AddCommand(group(env)...)
	}
	return root
}
