package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// pass is one step for one owner: observe, decide, save, apply.
type pass struct {
	Plan
	engine *Engine
	key    ownerKey
	memory *owner
	now    time.Time

	// sites is sorted by name.
	sites []*site
	// stored is the Rollout as the server has it, or nil, and record is what it is to be.
	stored, record *axlev1.Rollout
	autoRollback   bool

	// revision is the label of what is being delivered, and entry its place in history.
	revision string
	entry    *axlev1.RolloutRevision
	step     rollout.Step
	// heldRemoval is the removal that waits for approval.
	heldRemoval *axlev1.RolloutApproval
	cycle       string
	wake        time.Time
}

// site is a cluster that is selected, or that has a work of the owner.
type site struct {
	name string
	standing
	labels   map[string]string
	selected bool
	work     *workv1.ManifestWork
	// removing tells whether the work has been deleted, and waits for its agent.
	removing bool
	health   health

	want    *body
	current bool
	// expired tells whether it has finished with what it wants, and needs no work any more.
	expired bool
	verdict rollout.Verdict
	remove  bool
}

// standing is what delivery needs to know of a ManagedCluster, besides its labels.
type standing struct {
	exists, deleting, accepted, joined, runsReleases bool
	// available is empty for a cluster that has never connected, until the hub gives up waiting for it.
	available metav1.ConditionStatus
	// since is when available last changed, in Unix seconds.
	since int64
}

func standingOf(cluster *clusterv1.ManagedCluster) standing {
	s := standing{
		exists: true, deleting: !cluster.DeletionTimestamp.IsZero(), accepted: cluster.Spec.HubAcceptsClient,
		joined: meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined),
		runsReleases: slices.ContainsFunc(cluster.Status.ClusterClaims, func(claim clusterv1.ManagedClusterClaim) bool {
			return claim.Name == axlev1.ReleasesClaim
		}),
	}
	if c := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); c != nil {
		s.available, s.since = c.Status, c.LastTransitionTime.Unix()
	}
	return s
}

func (s standing) online() bool { return s.accepted && s.available == metav1.ConditionTrue }

func (s standing) offline() bool { return s.available != "" && s.available != metav1.ConditionTrue }

// leaving tells whether the cluster's works are for detaching to deal with, which keeps their workloads.
func (s standing) leaving() bool { return !s.exists || s.deleting }

func (e *Engine) newPass(plan Plan) (*pass, error) {
	key, err := e.keyOf(plan.Owner)
	if err != nil {
		return nil, err
	}
	generation := strconv.FormatInt(plan.Owner.GetGeneration(), 10)
	if plan.Revision == "" {
		plan.Revision = generation
	}
	if plan.Selection.ID == "" {
		plan.Selection.ID = generation
	}
	if plan.WorkName == "" {
		plan.WorkName = defaultWorkName(key)
	}
	plan.Frozen = errors.Join(plan.Frozen, plan.Selection.Err)
	e.mu.Lock()
	defer e.mu.Unlock()
	memory := e.ownerLocked(key)
	memory.removed = false
	return &pass{Plan: plan, engine: e, key: key, memory: memory, now: time.Now()}, nil
}

// defaultWorkName is short enough to be a label's value, and the same for no two owners.
func defaultWorkName(key ownerKey) string {
	const nameLength, hashLength = 52, 10
	return strings.TrimRight(key.Name[:min(len(key.Name), nameLength)], ".-") + "-" + digest(key.String())[:hashLength]
}

func (p *pass) observe(ctx context.Context) error {
	if err := p.observeClusters(ctx); err != nil {
		return err
	}
	p.sites = slices.DeleteFunc(p.sites, func(s *site) bool { return s.deleting || (!s.exists && !s.selected) })
	if err := p.observeRecord(ctx); err != nil {
		return err
	}
	return p.observePolicy(ctx)
}

func (p *pass) observeClusters(ctx context.Context) error {
	works, err := p.observeWorks(ctx)
	if err != nil {
		return err
	}
	selected := sets.New(p.Selection.Clusters...)
	names := slices.AppendSeq(slices.Clone(p.Selection.Clusters), maps.Keys(works))
	slices.Sort(names)
	names = slices.Clip(slices.Compact(names))
	p.engine.mu.Lock()
	p.memory.clusters = names
	p.engine.mu.Unlock()

	deleted := sets.New[types.UID]()
	var cluster clusterv1.ManagedCluster
	for _, name := range names {
		s := &site{name: name, selected: selected.Has(name), work: works[name]}
		switch err := p.engine.client.Get(ctx, client.ObjectKey{Name: name}, &cluster, client.UnsafeDisableDeepCopy); {
		case err == nil:
			s.standing, s.labels = standingOf(&cluster), cluster.Labels
		case client.IgnoreNotFound(err) != nil:
			return fmt.Errorf("reading cluster %s: %w", name, err)
		}
		if s.work != nil {
			s.health = healthOf(s.work)
			if s.removing = !s.work.DeletionTimestamp.IsZero() || p.memory.deleted.Has(s.work.UID); s.removing {
				deleted.Insert(s.work.UID)
			}
		}
		p.sites = append(p.sites, s)
	}
	p.memory.deleted = deleted
	return nil
}

// observeWorks returns the owner's works by cluster: the cache's, overlaid with writes that it has yet to see.
func (p *pass) observeWorks(ctx context.Context) (map[string]*workv1.ManifestWork, error) {
	// This is read first, since the list below is then at least as new.
	p.engine.mu.Lock()
	seen := p.engine.worksSeen
	p.engine.mu.Unlock()
	var list workv1.ManifestWorkList
	if err := p.engine.client.List(ctx, &list, client.MatchingFields{ownerIndex: p.key.String()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing works: %w", err)
	}
	works := make(map[string]*workv1.ManifestWork, len(list.Items))
	for i := range list.Items {
		// A copy that someone made of a work has its annotations too, but is younger.
		work := &list.Items[i]
		if other := works[work.Namespace]; other == nil || precedes(work, other, p.WorkName) {
			works[work.Namespace] = work
		}
	}
	for cluster, work := range p.memory.written {
		if cached := works[cluster]; newer(work.ResourceVersion, seen) && (cached == nil || newer(work.ResourceVersion, cached.ResourceVersion)) {
			works[cluster] = work
		} else {
			delete(p.memory.written, cluster)
		}
	}
	return works, nil
}

func precedes(a, b *workv1.ManifestWork, usualName string) bool {
	if a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.Name == usualName || (b.Name != usualName && a.Name < b.Name)
	}
	return a.CreationTimestamp.Before(&b.CreationTimestamp)
}
