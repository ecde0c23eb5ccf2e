// Bench times any hub, Axle or an original, through its API alone. See docs/performance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// workloads are run in the order given; some build on what an earlier one made.
var workloads = map[string]func(*bench, context.Context) error{
	"sites":       (*bench).sites,
	"delete-site": (*bench).deleteSite,
	"accept":      (*bench).accept,
	"place":       (*bench).place,
	"relabel":     (*bench).relabel,
	"fanout":      (*bench).fanout,
	"work":        (*bench).work,
	"drift":       (*bench).drift,
	"bundle":      (*bench).bundle,
	"releases":    (*bench).releases,
	"deploy":      (*bench).deploy,
	"change":      (*bench).change,
	"restart":     (*bench).restart,
	"idle":        (*bench).idle,
}

type bench struct {
	hub, spoke *cluster
	// n is the number of sites, clusters, placements, works or seconds.
	n int
	// prefix keeps one run's objects apart from another's on the same hub.
	prefix, joined string
	pids           []int
	verbose, floor bool
	// restartCommand stops the controllers and starts them again.
	restartCommand string
	timeout        time.Duration
}

func main() {
	log.SetLogger(logr.Discard())
	b := &bench{}
	hub := pflag.String("hub", os.Getenv("KUBECONFIG"), "the hub's kubeconfig")
	spoke := pflag.String("spoke", "", "the joined cluster's kubeconfig, for drift")
	pflag.StringVar(&b.joined, "joined", "spoke1", "the joined cluster's name, for work and releases")
	pflag.IntVarP(&b.n, "size", "n", 200, "the size of each workload; NAME=N sets that of one")
	pflag.StringVar(&b.prefix, "prefix", "bench", "the prefix of the names made")
	pflag.IntSliceVar(&b.pids, "pids", nil, "the controllers' processes, to report their CPU time and peak memory (Linux)")
	pflag.BoolVar(&b.floor, "floor", false, "make the controllers' writes directly, on a server that has no controllers")
	pflag.StringVar(&b.restartCommand, "restart-command", "", "for restart: a shell command that stops the controllers and starts them in the background")
	pflag.BoolVarP(&b.verbose, "verbose", "v", false, "list the requests by verb and resource")
	pflag.DurationVar(&b.timeout, "timeout", 10*time.Minute, "give up on a workload after this long")
	pflag.Parse()
	if err := b.run(*hub, *spoke, pflag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func (b *bench) run(hub, spoke string, args []string) (err error) {
	known := "there are " + strings.Join(slices.Sorted(maps.Keys(workloads)), ", ")
	if len(args) == 0 {
		return errors.New("name the workloads to run; " + known)
	}
	if b.hub, err = connect(hub); err != nil {
		return err
	}
	if spoke != "" {
		if b.spoke, err = connect(spoke); err != nil {
			return err
		}
	}
	fmt.Printf(rowFormat, "WORKLOAD", "N", "SECONDS", "PER SECOND", "P50 MS", "P99 MS", "WRITES", "READS", "CPU S", "PEAK MB", "API CPU S", "API MB")
	for _, arg := range args {
		sized := *b
		name, size, given := strings.Cut(arg, "=")
		if _, err := fmt.Sscan(size, &sized.n); given && err != nil {
			return fmt.Errorf("%s: %w", arg, err)
		}
		workload, ok := workloads[name]
		if !ok {
			return fmt.Errorf("no workload %q; %s", name, known)
		}
		ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
		err := workload(&sized, ctx)
		cancel()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (b *bench) name(i int) string { return fmt.Sprintf("%s-%d", b.prefix, i) }
