package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/axlefleet/axle/pkg/local/controlplane"
)

// spokes names the clusters that axle up joins to the hub.
func (s Settings) spokes() []string {
	names := make([]string, s.Spokes)
	for i := range names {
		names[i] = fmt.Sprintf("spoke%d", i+1)
	}
	return names
}

// runAlike tells whether a cluster that was started with s is as other would have it.
func (s Settings) runAlike(other Settings) bool {
	s.Spokes = other.Spokes
	return s == other
}

// Up starts whatever is down, asks the hub to import its spokes, and names every cluster.
// If a cluster cannot start, those that this call started are stopped again.
func (f Folder) Up(ctx context.Context, settings Settings) ([]string, error) {
	var err error
	if settings.Kubernetes, err = controlplane.FindKubernetes(settings.Kubernetes); err != nil {
		return nil, err
	}
	claim, err := f.claim()
	if err != nil {
		return nil, err
	}
	defer claim.Close()
	previous, err := f.Settings()
	if err != nil {
		return nil, err
	}
	if !previous.runAlike(settings) {
		// Clusters read their settings only as they start.
		if _, err := f.stopAll(ctx); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(store(f.settingsFile(), settings), f.keepExecutable()); err != nil {
		return nil, err
	}
	known, err := f.clusters()
	if err != nil {
		return nil, err
	}
	clusters := slices.Concat([]string{Hub}, settings.spokes())
	for _, name := range known {
		if !slices.Contains(clusters, name) {
			clusters = append(clusters, name)
		}
	}
	if err := f.ensureAll(ctx, clusters); err != nil {
		return nil, errors.Join(err, store(f.settingsFile(), previous))
	}
	return clusters, f.join(ctx, settings.spokes())
}

func (f Folder) ensureAll(ctx context.Context, clusters []string) error {
	var started sync.Map
	group, starting := errgroup.WithContext(ctx)
	for _, cluster := range clusters {
		group.Go(func() error {
			fresh, err := f.ensure(starting, cluster)
			if fresh {
				started.Store(cluster, nil)
			}
			return err
		})
	}
	err := group.Wait()
	if err != nil {
		for cluster := range started.Range {
			_, stopErr := f.stop(context.WithoutCancel(ctx), cluster.(string))
			err = errors.Join(err, stopErr)
		}
	}
	return err
}

// Down stops every cluster and names those that were running. With purge it also deletes all that Axle put in the folder.
func (f Folder) Down(ctx context.Context, purge bool) ([]string, error) {
	if _, err := os.Stat(f.settingsFile()); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	claim, err := f.claim()
	if err != nil {
		return nil, err
	}
	defer claim.Close()
	stopped, err := f.stopAll(ctx)
	if err != nil || !purge {
		return stopped, err
	}
	clusters, err := f.clusters()
	for _, cluster := range clusters {
		err = errors.Join(err, f.erase(ctx, cluster))
	}
	if err := errors.Join(err, os.RemoveAll(f.executable())); err != nil {
		return stopped, err
	}
	err = os.Remove(f.settingsFile())
	// These fail, rightly, where the user keeps files of their own.
	for _, dir := range []string{f.clusterPath(Hub), f.path("clusters"), string(f)} {
		_ = os.Remove(dir)
	}
	return stopped, err
}

func (f Folder) stopAll(ctx context.Context) ([]string, error) {
	var stopped []string
	// Twice, because the hub's installer may boot a site while the first round runs.
	for range 2 {
		clusters, err := f.clusters()
		if err != nil {
			return stopped, err
		}
		for _, cluster := range clusters {
			running, err := f.stop(ctx, cluster)
			if err != nil {
				return stopped, err
			}
			if running {
				stopped = append(stopped, cluster)
			}
		}
	}
	return stopped, nil
}
