package main

import (
	"context"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/apimetrics"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	// writers is how many requests the benchmark has in flight.
	writers = 16
	// quiet is how long a hub must go without a write before a measurement starts.
	quiet = 2 * time.Second
)

type object = *unstructured.Unstructured

type cluster struct {
	client.WithWatch
	config *rest.Config
}

func connect(kubeconfig string) (*cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	c, err := kube.NewClient(config)
	return &cluster{c, config}, err
}

// apply applies formatted YAML, as a GitOps tool would.
func (c *cluster) apply(ctx context.Context, format string, args ...any) error {
	return eachObject(fmt.Sprintf(format, args...), func(obj object) error { return kube.Apply(ctx, c, "bench", obj) })
}

func eachObject(text string, do func(object) error) error {
	objects, err := manifest.Objects("workload", []byte(text))
	for _, obj := range objects {
		if err := do(obj); err != nil {
			return err
		}
	}
	return err
}

// settle waits until the controllers have finished with whatever came before.
func (c *cluster) settle(ctx context.Context) error {
	var before apimetrics.Counters
	for {
		now, err := apimetrics.Read(ctx, c.config)
		if err != nil || maps.Equal(before.Writes, now.Writes) {
			return err
		}
		before = now
		time.Sleep(quiet)
	}
}

func inParallel(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(writers)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func holds(condition string) func(object) bool {
	return func(obj object) bool {
		conditions, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "status", "conditions")
		list, _ := conditions.([]any)
		for _, item := range list {
			if c, _ := item.(map[string]any); c["type"] == condition && c["status"] == "True" {
				return true
			}
		}
		return false
	}
}
