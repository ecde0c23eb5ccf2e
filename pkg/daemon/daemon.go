// Package daemon is the command line that axle-hub and klusterlet share: flags, logging, the connection and exit codes.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	_ "net/http/pprof" // Registers the handlers that --pprof-address serves.
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/pkg/version"
)

// Exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
)

// Program is a server that works on one cluster.
type Program struct {
	Name     string
	AddFlags func(*pflag.FlagSet)
	// Validate, if set, checks the flags.
	Validate func() error
	Run      func(context.Context, *rest.Config) error
}

// Main runs the program until ctx ends or it is signalled, and returns its exit code.
func (p Program) Main(ctx context.Context, args []string) int {
	flags := pflag.NewFlagSet(p.Name, pflag.ContinueOnError)
	flags.SetOutput(os.Stdout)
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "the cluster to work on; by default $KUBECONFIG, ~/.kube/config or the pod's own")
	verbosity := flags.IntP("v", "v", 0, "how much to log, from 0")
	pprof := flags.String("pprof-address", "", "serve Go profiles, without authentication, at this address")
	showVersion := flags.Bool("version", false, "print the version")
	p.AddFlags(flags)
	switch err := p.parse(flags, args, showVersion); {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "error: %v\nSee '%s --help'.\n", err, p.Name)
		return exitUsage
	case *showVersion:
		fmt.Println(p.Name, version.Axle())
		return 0
	}

	logger := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.Level(-*verbosity)}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if *pprof != "" {
		go func() { logger.Error(http.ListenAndServe(*pprof, nil), "Cannot serve profiles") }()
	}
	ctx, stop := signal.NotifyContext(logr.NewContext(ctx, logger), os.Interrupt, syscall.SIGTERM)
	defer stop()
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err == nil {
		config.UserAgent = p.Name + "/" + version.Axle()
		err = p.Run(ctx, config)
	}
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return exitFailure
	}
	return 0
}

func (p Program) parse(flags *pflag.FlagSet, args []string, showVersion *bool) error {
	switch err := flags.Parse(args); {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case p.Validate != nil && !*showVersion:
		return p.Validate()
	}
	return nil
}
