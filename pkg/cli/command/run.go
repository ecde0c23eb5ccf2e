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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
	exitTrouble = 2
)

// ErrReported ends a command with exit code 1 when it has already printed its findings.
var ErrReported = errors.New("findings were reported")

type usageError struct{ error }

// Usagef is an error in how a command was called: exit code 2, with a pointer to --help.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

type troubleError struct{ error }

func (e troubleError) Unwrap() error { return e.error }

// Trouble gives a failure exit code 2, for a command such as diff whose 1 is an answer.
func Trouble(err error) error { return troubleError{err} }

// Group makes some of axle's subcommands.
type Group func(*Env) []*cobra.Command

// Main runs axle with the process's arguments and streams, and returns its exit code.
func Main(groups ...Group) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log.SetLogger(logr.Discard())
	return RunAs(ctx, os.Args[0], os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}, groups...)
}

// Run runs one axle command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams, groups ...Group) int {
	return RunAs(ctx, "axle", args, streams, groups...)
}

// RunAs is Run for a program of any file name, such as kubectl-axle.
func RunAs(ctx context.Context, program string, args []string, streams genericiooptions.IOStreams, groups ...Group) int {
	env := &Env{IOStreams: streams, Flags: genericclioptions.NewConfigFlags(true)}
	root := newRoot(env, groups)
	name, args := invocation(program, args)
	rename(root, name)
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
	code := exitFailure
	if _, trouble := errors.AsType[troubleError](err); trouble {
		code = exitTrouble
	}
	if errors.Is(err, ErrReported) {
		return code
	}
	env.Notef("error: %s%s", strings.TrimSpace(err.Error()), remedy(err))
	if _, usage := errors.AsType[usageError](err); usage || !started {
		env.Notef("See '%s --help'.", cmd.CommandPath())
		return exitUsage
	}
	return code
}

// remedy is what to do about an error of the API server that says only what went wrong.
func remedy(err error) string {
	switch {
	case apierrors.IsUnauthorized(err):
		return "; log in again, or pass another --context"
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot "):
		return "; ask an administrator for that permission"
	case meta.IsNoMatchError(err):
		return "; axle init installs Axle's APIs"
	}
	return ""
}

// Tree returns the commands unrun, for what describes them.
func Tree(groups ...Group) *cobra.Command {
	return newRoot(&Env{Flags: genericclioptions.NewConfigFlags(true)}, groups)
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
	completeFlags(root, env)
	for _, group := range groups {
		root.AddCommand(group(env)...)
	}
	return root
}
