package delivery

import (
	"context"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// change is a write to one cluster's work.
type change struct {
	*site
	written *workv1.ManifestWork
}

// apply makes the writes that were decided, and tells whether their outcome differs from what was reported.
func (p *pass) apply(ctx context.Context) (surprised bool) {
	var changes []*change
	for _, s := range p.sites {
		if s.remove || s.verdict.Send || (s.current && !s.expired && s.accepted && p.lacksLabels(s)) || p.repairChanges(s) {
			changes = append(changes, &change{site: s})
		}
	}
	errs := kube.InParallel(writers, changes, func(_ int, c *change) (err error) {
		switch {
		case c.remove:
			return p.engine.deleteWork(ctx, c.work)
		case !c.verdict.Send:
			c.written, err = p.relabel(ctx, c.site)
		default:
			if err = p.checkUnclaimed(ctx, c.site); err == nil {
				c.written, err = p.send(ctx, c.site)
			}
		}
		return err
	})
	refusals, again := map[string]error{}, false
	for i, c := range changes {
		switch err := errs[i]; {
		case err == nil && c.remove:
			p.memory.deleted.Insert(c.work.UID)
		case err == nil:
			p.memory.written[c.name] = c.written
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err), ctx.Err() != nil:
			// The cache is behind, or a new cluster's namespace is on its way.
			again = true
		default:
			refusals[c.name], again = err, true
		}
	}
	if again {
		p.memory.retry = min(max(2*p.memory.retry, firstRetry), lastRetry)
		p.wake = rollout.Earliest(p.wake, time.Now().Add(p.memory.retry))
	} else {
		p.memory.retry = 0
	}
	surprised = !maps.EqualFunc(refusals, p.memory.refusals, func(a, b error) bool { return a.Error() == b.Error() })
	p.memory.refusals = refusals
	return surprised
}

// checkUnclaimed fails if a new work's name is taken, so that two owners never fight over one work.
func (p *pass) checkUnclaimed(ctx context.Context, s *site) error {
	if s.work != nil {
		return nil
	}
	var other workv1.ManifestWork
	if err := p.engine.client.Get(ctx, client.ObjectKey{Namespace: s.name, Name: p.WorkName}, &other, client.UnsafeDisableDeepCopy); err != nil {
		return client.IgnoreNotFound(err)
	}
	switch key, owned := ownerOf(&other); {
	case !owned:
		return fmt.Errorf("a ManifestWork named %s exists already, and Axle did not make it", p.WorkName)
	case key != p.key:
		// The other owner may be in a namespace that this one's readers cannot see.
		return fmt.Errorf("a ManifestWork named %s exists already, and belongs to another %s", p.WorkName, key.kind.Kind)
	}
	return nil
}
