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

// The values of --log-format.
const (
	textFormat = "text"
	jsonFormat = "json"
)

// Program is a server that works on one cluster.
type Program struct {
	Name     string
	AddFlags func(*pflag.FlagSet)
	// Validate, if set, checks the flags.
	Validate func() error
	Run      func(context.Context, *rest.Config) error
}

// settings holds the flags that every program has.
type settings struct {
	kubeconfig, pprofAddress, logFormat string
	verbosity                           int
	version                             bool
}

// Flags returns all of the program's flags, unparsed.
func (p Program) Flags() *pflag.FlagSet { return p.flags(&settings{}) }

func (p Program) flags(s *settings) *pflag.FlagSet {
	flags := pflag.NewFlagSet(p.Name, pflag.ContinueOnError)
	flags.SetOutput(os.Stdout)
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "the cluster to work on; by default $KUBECONFIG, ~/.kube/config or the pod's own")
	flags.IntVarP(&s.verbosity, "v", "v", 0, "how much to log, from 0")
	flags.StringVar(&s.logFormat, "log-format", textFormat, "how to write each log record: text or json")
	flags.StringVar(&s.pprofAddress, "pprof-address", "", "serve Go profiles, without authentication, at this address")
	flags.BoolVar(&s.version, "version", false, "print the version")
	p.AddFlags(flags)
	return flags
}

// Main runs the program until ctx ends or it is signalled, and returns its exit code.
func (p Program) Main(ctx context.Context, args []string) int {
	s, err := p.parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "error: %v\nSee '%s --help'.\n", err, p.Name)
		return exitUsage
	case s.version:
		fmt.Println(p.Name, version.Axle())
		return 0
	}

	logger := s.logger()
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if s.pprofAddress != "" {
		go func() { logger.Error(http.ListenAndServe(s.pprofAddress, nil), "Cannot serve profiles") }()
	}
	ctx, stop := signal.NotifyContext(logr.NewContext(ctx, logger), os.Interrupt, syscall.SIGTERM)
	defer stop()
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = s.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err == nil {
		config.UserAgent = p.Name + "/" + version.Axle()
		err = p.Run(ctx, config)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return 0
	case s.logFormat == jsonFormat:
		logger.Error(err, "Exiting")
	default:
		fmt.Fprintln(os.Stderr, "error:", err)
	}
	return exitFailure
}

func (p Program) parse(args []string) (*settings, error) {
	s := &settings{}
	flags := p.flags(s)
	switch err := flags.Parse(args); {
	case err != nil:
		return s, err
	case flags.NArg() > 0:
		return s, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case s.logFormat != textFormat && s.logFormat != jsonFormat:
		return s, fmt.Errorf("--log-format: %q is neither text nor json", s.logFormat)
	case p.Validate != nil && !s.version:
		return s, p.Validate()
	}
	return s, nil
}

func (s *settings) logger() logr.Logger {
	options := &slog.HandlerOptions{Level: slog.Level(-s.verbosity)}
	if s.logFormat == jsonFormat {
		return logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, options))
	}
	return logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, options))
}
