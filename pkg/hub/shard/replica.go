// Package shard lets several processes be one hub. One of them leads. Clusters and owners fall into a fixed number of
// shards, each held by one replica at a time, and a replica's writes stop before another can take its place.
package shard

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	// Max is the most shards that a hub may have.
	Max = 256
	// LeaseName is the replicas' shared Lease, in the hub's namespace.
	LeaseName = deploy.HubName + "-shards"
	// Annotation on that Lease says which replica holds which shards.
	Annotation = "axlefleet.io/replicas"
)

// Options describe a replica.
type Options struct {
	// Identity must be that of no other running process. One that is restarted resumes its Leases without waiting.
	Identity string
	// Shards is how many there are. A single one goes with the lead.
	Shards int
	// Controllers names what this replica does for a shard.
	Controllers []string
	// Webhooks is the address at which other replicas can pass Git webhooks on to this one, if any.
	Webhooks string
}

// Replica is one process of a hub. A nil Replica is the only process, and does everything.
type Replica struct {
	Options
	leases coordinationclient.LeaseInterface
	leader *leaderLock
	mgr    ctrl.Manager
	gates  []*gate

	// term covers every shard in this replica's row.
	term term
	// tenures holds, by shard, a tenure from when it is taken until its last pass has ended.
	tenures []atomic.Pointer[tenure]
	// known is the table as last read or written.
	known atomic.Pointer[table]
	ended chan struct{}

	// The rest is for the goroutine of Start alone.
	heard map[string]sighting
	// accompanied tells whether another replica has been seen, whose writes the cache may lack.
	accompanied bool
	rival       string
}

// sighting is when this replica first saw another's latest renewal.
type sighting struct{ renewed, at time.Time }

// NewManager returns a manager that takes part in the election and in the sharing out of shards, and its Replica.
func NewManager(ctx context.Context, config *rest.Config, options Options, more ...kube.ManagerOption) (ctrl.Manager, *Replica, error) {
	unfenced := kube.Unthrottled(config)
	// One hung request must not use up the whole term.
	unfenced.Timeout = termLength / 2
	leases, err := coordinationclient.NewForConfig(unfenced)
	if err != nil {
		return nil, nil, err
	}
	r := &Replica{
		Options: options, leases: leases.Leases(deploy.HubNamespace),
		leader: &leaderLock{Interface: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: deploy.HubName},
			Client:    leases, LockConfig: resourcelock.ResourceLockConfig{Identity: options.Identity},
		}},
		tenures: make([]atomic.Pointer[tenure], options.Shards), ended: make(chan struct{}, 1), heard: map[string]sighting{},
	}
	r.known.Store(&table{})
	// Before the cache is filled, so that a replica which leaves meanwhile is not missed.
	if _, _, err := r.read(ctx); err != nil {
		return nil, nil, err
	}
	fenced := rest.CopyConfig(config)
	fenced.Wrap(r.fence)
	if r.mgr, err = kube.NewManager(fenced, append(more, r.leader.elect)...); err != nil {
		return nil, nil, err
	}
	return r.mgr, r, r.mgr.Add(Everywhere(r))
}

// Peers returns the addresses at which the other replicas that hold shards receive Git webhooks.
func (r *Replica) Peers() (addresses []string) {
	if r == nil {
		return nil
	}
	for name, other := range *r.known.Load() {
		if name != r.Identity && other.Webhooks != "" && len(other.Holds) > 0 {
			addresses = append(addresses, other.Webhooks)
		}
	}
	return addresses
}

// Start holds this replica's share until ctx ends, and then gives each shard up once its passes have ended.
func (r *Replica) Start(ctx context.Context) error {
	ctx = ctrl.LoggerInto(ctx, r.mgr.GetLogger().WithName("shards"))
	elected, willing := r.mgr.Elected(), r.Shards > 1
	for ctx.Err() == nil {
		pause := wait.Jitter(pollPeriod, 0.25)
		if err := r.step(ctx, willing); err == nil && len(r.heard) == 0 {
			pause = renewPeriod
		} else if err != nil && !lostRace(err) && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot renew this replica's shards")
		}
		select {
		case <-elected:
			elected, willing = nil, true
		case <-r.ended:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), termLength)
	defer cancel()
	if err := r.leave(ctx); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot give up this replica's shards; they will lapse")
	}
	return nil
}

func (r *Replica) leave(ctx context.Context) error {
	for {
		err := r.step(ctx, false)
		if lostRace(err) {
			continue
		}
		if _, listed := (*r.known.Load())[r.Identity]; err != nil || !listed {
			return err
		}
		select {
		case <-r.ended:
		case <-time.After(pollPeriod):
		}
	}
}

func lostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// step reads the table, and writes it if this replica's row is to change or is due for renewal.
func (r *Replica) step(ctx context.Context, willing bool) error {
	lease, next, err := r.read(ctx)
	if err != nil {
		// The others are probably unable to renew too.
		clear(r.heard)
		return err
	}
	before, listed := next[r.Identity]
	rows := len(next)
	maps.DeleteFunc(next, func(name string, _ row) bool {
		return name != r.Identity && time.Since(r.heard[name].at) > leaseDuration
	})
	evicts := len(next) < rows
	mine, take := r.plan(ctx, next, before.Holds, willing)
	switch absent := !willing && len(mine.Holds) == 0; {
	case absent && !listed:
		return nil
	case absent:
		delete(next, r.Identity)
	case listed && slices.Equal(mine.Holds, before.Holds) && len(take) == 0 && !evicts && r.term.fresh():
		return nil
	default:
		next[r.Identity] = mine
	}
	if err := r.term.renew(func() error { return r.write(ctx, lease, next) }); err != nil {
		return err
	}
	r.begin(ctx, take)
	return nil
}

// plan ends the tenures that are lost or beyond this replica's share. It returns the row to write, and its new shards.
func (r *Replica) plan(ctx context.Context, t table, listed []int, willing bool) (mine row, take []int) {
	mine = row{
		Renewed: metav1.NowMicro(), Webhooks: r.Webhooks,
		Layout: fmt.Sprintf("--shards=%d --controllers=%s", r.Shards, strings.Join(r.Controllers, ",")),
	}
	var working []*tenure
	for shard := range r.tenures {
		switch held := r.tenures[shard].Load(); {
		case held == nil:
		case !slices.Contains(listed, shard):
			held.end()
		default:
			if mine.Holds = append(mine.Holds, shard); held.ctx.Err() == nil {
				working = append(working, held)
			}
		}
	}
	if !willing {
		return mine, nil
	}
	t[r.Identity] = mine
	if rival := t.rival(r.Identity); rival != r.rival {
		if r.rival = rival; rival != "" {
			ctrl.LoggerFrom(ctx).Info("Taking no shard while a replica with other flags holds any", "replica", rival, "its", t[rival].Layout, "ours", mine.Layout)
		}
	}
	quota, take := t.share(r.Identity, r.Shards)
	for _, surplus := range working[min(quota, len(working)):] {
		surplus.end()
	}
	// A lost tenure may still be ending.
	take = slices.DeleteFunc(take, func(shard int) bool { return r.tenures[shard].Load() != nil })
	mine.Holds = slices.Sorted(slices.Values(append(mine.Holds, take...)))
	return mine, take
}

// read returns the Lease and a copy of its table. A Lease that was deleted is made again from memory, since its holders go on.
func (r *Replica) read(ctx context.Context) (*coordinationv1.Lease, table, error) {
	current := table{}
	lease, err := r.leases.Get(ctx, LeaseName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		lease, current, err = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: LeaseName}}, *r.known.Load(), nil
	} else if err == nil && lease.Annotations[Annotation] != "" {
		err = json.Unmarshal([]byte(lease.Annotations[Annotation]), &current)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading Lease %s/%s: %w", deploy.HubNamespace, LeaseName, err)
	}
	r.known.Store(&current)
	heard := map[string]sighting{}
	for name, other := range current {
		if name == r.Identity {
			continue
		}
		last, seen := r.heard[name]
		if !seen || !last.renewed.Equal(other.Renewed.Time) {
			last = sighting{other.Renewed.Time, time.Now()}
		}
		heard[name], r.accompanied = last, true
	}
	r.heard = heard
	next := table{}
	maps.Copy(next, current)
	return lease, next, nil
}

// write fails if the Lease has changed since it was read. So no row is removed whose replica has renewed it meanwhile.
func (r *Replica) write(ctx context.Context, lease *coordinationv1.Lease, next table) error {
	text, err := json.Marshal(next)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, Annotation, string(text))
	if lease.ResourceVersion == "" {
		_, err = r.leases.Create(ctx, lease, metav1.CreateOptions{})
	} else {
		_, err = r.leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("writing Lease %s/%s: %w", deploy.HubNamespace, LeaseName, err)
	}
	r.known.Store(&next)
	return nil
}
