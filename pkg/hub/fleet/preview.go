package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/source"
)

const previewPoll = 20 * time.Millisecond

// Preview runs the controllers' planning with no manager and no write.
type Preview struct {
	bundles *bundleReconciler
	repos   *gitRepoReconciler
	helmOps *helmOpReconciler
}

// NewPreview plans against what c shows, which needs no field index. The store must be running.
func NewPreview(c client.Client, store *source.Store) *Preview {
	settled := &settledHandles{Client: c, lists: map[string][]fleetv1.Cluster{}}
	h := newHub(settled, settled)
	h.secrets.direct, h.configMaps.direct = true, true
	return &Preview{
		bundles: &bundleReconciler{hub: h, charts: store.NewSubscriber()},
		repos:   &gitRepoReconciler{hub: h, sources: store.NewSubscriber()},
		helmOps: &helmOpReconciler{hub: h, charts: store.NewSubscriber()},
	}
}

// Plan is what the hub would hand the engine for a Bundle. One that is too large to list its files must come from Bundles.
// holders names the clusters that have it now; they stand for its BundleDeployments, which are too many to read.
func (p *Preview) Plan(ctx context.Context, b *fleetv1.Bundle, holders []string) (delivery.Plan, error) {
	key := client.ObjectKeyFromObject(b)
	if large := p.bundles.large.get(key); b.Spec.ContentsID != "" && (large == nil || large.id != b.Spec.ContentsID) {
		return delivery.Plan{}, fmt.Errorf("the files of Bundle %s are only in Git: preview its GitRepo", key)
	}
	views, blank := map[string]*fleetv1.BundleDeployment{}, &fleetv1.BundleDeployment{}
	for _, cluster := range holders {
		views[cluster] = blank
	}
	// A proposed Bundle may have the generation of one that was planned before.
	p.bundles.compiled.drop(key)
	planned, err := whenFetched(ctx, func() (*plan, error) { return p.bundles.plan(ctx, b, views) })
	if err != nil {
		return delivery.Plan{}, err
	}
	return planned.Plan, nil
}

// Bundles are those that a GitRepo or HelmOp would make. A GitRepo is read from local, unless that is nil.
// With an error, such as one bundle's bad file, come the bundles that are sound; the hub then removes none.
func (p *Preview) Bundles(ctx context.Context, owner client.Object, local *source.Snapshot) ([]*fleetv1.Bundle, error) {
	return whenFetched(ctx, func() ([]*fleetv1.Bundle, error) {
		switch owner := owner.(type) {
		case *fleetv1.GitRepo:
			return p.fromGit(ctx, owner, local)
		case *fleetv1.HelmOp:
			return p.fromChart(ctx, owner)
		}
		return nil, fmt.Errorf("a %T makes no Bundles", owner)
	})
}

func (p *Preview) fromGit(ctx context.Context, repo *fleetv1.GitRepo, local *source.Snapshot) ([]*fleetv1.Bundle, error) {
	pass := p.repos.sources.Begin(client.ObjectKeyFromObject(repo))
	defer pass.End()
	in := &repoInputs{repo: repo, spec: repo.Spec.DeepCopy(), pass: pass, snapshot: local}
	request, err := p.repos.admit(ctx, in)
	if err == nil && local == nil {
		in.snapshot, err = pass.Get(request)
	}
	if err != nil {
		return nil, err
	}
	var existing fleetv1.BundleList
	if err := p.repos.client.List(ctx, &existing, client.InNamespace(repo.Namespace), client.MatchingLabels{fleetv1.RepoLabel: repo.Name}); err != nil {
		return nil, err
	}
	g := &reading{wanted: map[string]bool{}}
	loaded, faults := g.load(in, existing.Items)
	if g.pending {
		return nil, source.ErrPending
	}
	var bundles []*fleetv1.Bundle
	vanished := g.vanished(existing.Items)
	for _, l := range loaded {
		next, current := bundleFor(in, l), &fleetv1.Bundle{}
		if i := slices.IndexFunc(existing.Items, func(b fleetv1.Bundle) bool { return b.Name == l.Name }); i >= 0 {
			current = &existing.Items[i]
		}
		if local != nil {
			// A checkout may differ from the commit that it is at, so no file of it is taken as already read.
			delete(next.Labels, fleetv1.CommitLabel)
		}
		carryOver(current, next, vanished, g.wanted)
		p.repos.large.put(client.ObjectKeyFromObject(next), &largeFiles{next.Spec.ContentsID, l.Files})
		next.UID, next.Generation = current.UID, current.Generation
		bundles = append(bundles, next)
	}
	return bundles, errors.Join(faults...)
}

func (p *Preview) fromChart(ctx context.Context, op *fleetv1.HelmOp) ([]*fleetv1.Bundle, error) {
	pass := p.helmOps.charts.Begin(client.ObjectKeyFromObject(op))
	defer pass.End()
	spec := op.Spec.DeepCopy()
	chart, err := p.helmOps.admit(ctx, op, spec)
	if err != nil {
		return nil, err
	}
	snapshot, err := pass.Get(source.Request{Spec: chart})
	if err != nil {
		return nil, err
	}
	return []*fleetv1.Bundle{chartBundle(op, spec, snapshot.Revision)}, nil
}

// whenFetched tries until no source is pending. With no queue, nothing else would say when that is.
func whenFetched[T any](ctx context.Context, try func() (T, error)) (result T, err error) {
	if waitErr := wait.PollUntilContextCancel(ctx, previewPoll, true, func(context.Context) (bool, error) {
		result, err = try()
		return !errors.Is(err, source.ErrPending), nil
	}); waitErr != nil {
		return result, waitErr
	}
	return result, err
}

// settledHandles lists a workspace's Clusters as they will be once the controllers have seen every ManagedCluster.
type settledHandles struct {
	client.Client

	mu    sync.Mutex
	lists map[string][]fleetv1.Cluster
}

func (s *settledHandles) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	handles, ok := list.(*fleetv1.ClusterList)
	if !ok {
		return s.Client.List(ctx, list, options...)
	}
	namespace := (&client.ListOptions{}).ApplyOptions(options).Namespace
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.lists[namespace]; !known {
		settled, err := s.settle(ctx, namespace)
		if err != nil {
			return err
		}
		s.lists[namespace] = settled
	}
	handles.Items = s.lists[namespace]
	return nil
}

func (s *settledHandles) settle(ctx context.Context, namespace string) ([]fleetv1.Cluster, error) {
	var handles fleetv1.ClusterList
	var clusters clusterv1.ManagedClusterList
	if err := s.Client.List(ctx, &handles, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	// Someone who may not list ManagedClusters cannot change them either, so the handles stand as they are.
	if namespace == localWorkspace || namespace == defaultWorkspace {
		if err := s.Client.List(ctx, &clusters); err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	byName := map[string]*fleetv1.Cluster{}
	for i := range handles.Items {
		byName[handles.Items[i].Name] = handles.Items[i].DeepCopy()
	}
	for i := range clusters.Items {
		cluster, key := &clusters.Items[i], mirrorKey(clusters.Items[i].Name)
		handle := byName[key.Name]
		switch wanted := wantsMirror(cluster, handle); {
		case key.Namespace != namespace || handle != nil && managedName(handle) != cluster.Name:
		case wanted && handle == nil:
			byName[key.Name] = newMirror(cluster.Name, cluster.Labels)
		case wanted:
			mirrorLabels(handle, cluster.Labels)
		case isMirror(handle):
			delete(byName, key.Name)
		}
	}
	var settled []fleetv1.Cluster
	for _, handle := range byName {
		handle.Status.Namespace = bundle.ClusterNamespace(namespace, handle.Name)
		settled = append(settled, *handle)
	}
	return settled, nil
}
