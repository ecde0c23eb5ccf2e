package provision

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

// claimRegistry gives each cluster name, host and address to the first valid site that asks.
// An index would not do: two sites that are created together would each see the other.
type claimRegistry struct {
	mu      sync.Mutex
	holders multimap[site.ClaimKey, siteName]
	held    map[siteName][]site.ClaimKey
}

func claimKey(key site.ClaimKey) site.Key { return coreKey(key.What, "", key.Value) }

// claim returns the faults for what other sites hold, and apart from them the advisory ones.
// If there is no fault and take is set, the site's claims become those of its present spec.
func (r *claimRegistry) claim(ctx context.Context, p *pass, take bool) (taken, shared field.ErrorList, err error) {
	claims := site.Claims(p.ci)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held == nil {
		if err := r.load(ctx, p.client); err != nil {
			return nil, nil, fmt.Errorf("listing sites: %w", err)
		}
	}
	for _, claim := range claims {
		holders := r.holders[claim.Key]
		// The first site to use a value hears nothing of later ones.
		if len(holders) == 0 || holders[0] == p.name {
			continue
		}
		p.reads(claimKey(claim.Key))
		fault := claim.Taken("ClusterInstance " + holders[0].String())
		if claim.Advisory || slices.Contains(holders, p.name) {
			shared = append(shared, fault)
		} else {
			taken = append(taken, fault)
		}
	}
	if take && len(taken) == 0 {
		r.hold(p.tracker, p.name, claims)
	}
	return taken, shared, nil
}

// load restores the claims of the specs that were last applied, oldest site first.
func (r *claimRegistry) load(ctx context.Context, c client.Reader) error {
	sites := &v1alpha1.ClusterInstanceList{}
	if err := c.List(ctx, sites, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	slices.SortFunc(sites.Items, func(a, b v1alpha1.ClusterInstance) int {
		if order := a.CreationTimestamp.Compare(b.CreationTimestamp.Time); order != 0 {
			return order
		}
		return strings.Compare(site.Owner(&a), site.Owner(&b))
	})
	r.holders, r.held = multimap[site.ClaimKey, siteName]{}, map[siteName][]site.ClaimKey{}
	for i := range sites.Items {
		ci, applied := &sites.Items[i], &v1alpha1.ClusterInstance{}
		if json.Unmarshal([]byte(ci.Annotations[v1alpha1.LastObservedSpecAnnotation]), &applied.Spec) != nil {
			if ci.Status.ObservedGeneration == 0 {
				continue
			}
			applied = ci
		}
		r.hold(nil, client.ObjectKeyFromObject(ci), site.Claims(applied))
	}
	return nil
}

func (r *claimRegistry) release(tracker *tracker, name siteName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hold(tracker, name, nil)
}

// hold replaces a site's claims, and wakes the sites that wait for those it gives up.
func (r *claimRegistry) hold(tracker *tracker, name siteName, claims []site.Claim) {
	keys, kept := make([]site.ClaimKey, len(claims)), make(map[site.ClaimKey]bool, len(claims))
	for i, claim := range claims {
		keys[i], kept[claim.Key] = claim.Key, true
		if !slices.Contains(r.holders[claim.Key], name) {
			r.holders[claim.Key] = append(r.holders[claim.Key], name)
		}
	}
	for _, key := range r.held[name] {
		if !kept[key] {
			r.holders.remove(key, name)
			tracker.changed(claimKey(key))
		}
	}
	if delete(r.held, name); len(keys) > 0 {
		r.held[name] = keys
	}
}
