package quota

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	// turn is how long a namespace keeps room that it asked for and does not use.
	turn = 2 * time.Second
	// appeal is how long the hub is told of room that the whole pool lacked.
	appeal = 10 * time.Second
	// rewatch is the pause before a failed watch is tried again.
	rewatch = 5 * time.Second
)

// demand guesses which namespaces need room. A refused request leaves no trace in a quota, so there are two signs:
// a controller's event, and a namespace that has just filled its share. Each earns a turn at the free room.
// Room that is split too finely to use gives neither sign, so each change to it ends with one round of turns for all.
type demand struct {
	accounts map[string]*account
	// line holds the namespaces that want room, the longest waiting first.
	line []string
	// touring says that the line is a round. offered is the free room as it was when the last round began.
	touring bool
	offered corev1.ResourceList
	// step is the least by which each resource was seen to grow.
	step corev1.ResourceList
	// active is when any namespace last grew.
	active time.Time
	// unmet is what the whole pool had no room for, until appealEnds.
	unmet      corev1.ResourceList
	appealEnds time.Time
}

// account is what is remembered of one namespace. Losing it loses only a turn.
type account struct {
	used, want corev1.ResourceList
	// admitted is when its use last rose, served when its turn began, and resized when its spec was written.
	admitted, served, resized time.Time
}

// assess takes in what has happened, and returns the pool with the namespace of each of its holders.
func (d *demand) assess(now time.Time, budget Budget, shares map[string]*corev1.ResourceQuota, refusals map[string]corev1.ResourceList) ([]string, tenancy.Pool) {
	if d.accounts == nil {
		d.accounts = map[string]*account{}
	}
	maps.DeleteFunc(d.accounts, func(namespace string, _ *account) bool { return !enforced(shares[namespace]) })
	if !now.Before(d.appealEnds) {
		d.unmet = nil
	}
	pool := tenancy.Pool{Hard: budget.Spec.Hard}
	for _, namespace := range budget.Namespaces {
		pool.Holders = append(pool.Holders, holderOf(shares[namespace]))
	}
	free := pool.Free()
	for _, namespace := range budget.Namespaces {
		if quota := shares[namespace]; enforced(quota) {
			d.observe(now, quota, refusals[namespace], free)
		}
	}
	d.endTurns(now, shares, free)
	if len(d.line) == 0 && now.Sub(d.active) >= turn {
		d.beginRound(budget, free)
		d.endTurns(now, shares, free)
	}

	order, wants := slices.Clone(d.line), map[string]corev1.ResourceList{}
	for _, namespace := range d.line {
		wants[namespace] = d.accounts[namespace].want
	}
	for _, namespace := range budget.Claimants {
		if wants[namespace] == nil {
			order, wants[namespace] = append(order, namespace), budget.Spec.Hard
		}
	}
	order = append(order, slices.DeleteFunc(slices.Clone(budget.Namespaces), func(namespace string) bool { return wants[namespace] != nil })...)
	for i, namespace := range order {
		pool.Holders[i] = holderOf(shares[namespace])
		pool.Holders[i].Want = wants[namespace]
	}
	// A change stops admission for a moment, so room that nobody asked for moves only in a lull.
	pool.Level = now.Sub(d.active) >= turn
	return order, pool
}

func (d *demand) observe(now time.Time, quota *corev1.ResourceQuota, requested, free corev1.ResourceList) {
	namespace, used := quota.Namespace, quota.Status.Used
	a := d.accounts[namespace]
	if a == nil {
		a = &account{used: used, resized: now}
		if d.accounts[namespace] = a; len(tenancy.Excess(used, nil)) > 0 {
			a.admitted = now
		}
	}
	step := tenancy.Excess(used, a.used)
	if a.used = used; len(step) > 0 {
		a.admitted, a.want, d.active, d.step = now, nil, now, tenancy.Least(d.step, step)
		d.endRound()
		d.line = slices.DeleteFunc(d.line, func(other string) bool { return other == namespace })
		if len(tenancy.Excess(step, tenancy.Less(quota.Spec.Hard, used))) > 0 {
			// Another such step would not fit. Doubling reaches any size in a few turns.
			d.ask(namespace, tenancy.Only(used, step))
			d.appeal(now, step, used, free)
		}
	}
	if requested == nil || d.appeal(now, requested, used, free) {
		return
	}
	if len(tenancy.Excess(requested, tenancy.Less(quota.Spec.Hard, used))) > 0 {
		// A controller waits ever longer between tries, so it gets all there is at once.
		d.endRound()
		d.ask(namespace, tenancy.Most(a.want, tenancy.Excess(used, nil), tenancy.Only(free, requested)))
	}
}

func (d *demand) ask(namespace string, want corev1.ResourceList) {
	if d.accounts[namespace].want = want; !slices.Contains(d.line, namespace) {
		d.accounts[namespace].served = time.Time{}
		d.line = append(d.line, namespace)
	}
}

// beginRound offers each namespace room for one more step, unless this much has been offered already or none would fit.
func (d *demand) beginRound(budget Budget, free corev1.ResourceList) {
	step := tenancy.Only(d.step, free)
	if len(step) == 0 || len(budget.Claimants) > 0 || equality.Semantic.DeepEqual(d.offered, free) {
		return
	}
	if d.offered = free; len(tenancy.Excess(tenancy.Only(free, step), nil)) == 0 {
		return
	}
	d.touring = true
	for _, namespace := range budget.Namespaces {
		if d.accounts[namespace] != nil {
			d.ask(namespace, step)
		}
	}
}

// endRound makes way for a namespace that has shown a need. Another round follows.
func (d *demand) endRound() {
	if d.touring {
		d.touring, d.line, d.offered = false, nil, nil
	}
}

// appeal notes a need that the whole pool cannot meet, and tells whether this is one.
func (d *demand) appeal(now time.Time, need, used, free corev1.ResourceList) bool {
	lacking := tenancy.Excess(need, free)
	if len(lacking) > 0 {
		d.unmet, d.appealEnds = tenancy.Most(d.unmet, tenancy.Only(tenancy.Most(need, used), lacking)), now.Add(appeal)
	}
	return len(lacking) > 0
}

// endTurns starts the turn of each namespace that has what it wants, and ends those that have lasted.
func (d *demand) endTurns(now time.Time, shares map[string]*corev1.ResourceQuota, free corev1.ResourceList) {
	d.line = slices.DeleteFunc(d.line, func(namespace string) bool {
		a, quota := d.accounts[namespace], shares[namespace]
		if a == nil {
			return true
		}
		due := tenancy.Only(tenancy.Least(a.want, free), tenancy.Only(a.want, free))
		if a.served.IsZero() && len(tenancy.Excess(due, tenancy.Less(quota.Status.Hard, quota.Status.Used))) == 0 {
			a.served = now
		}
		return !a.served.IsZero() && now.Sub(a.served) >= turn
	})
}

// nextChange is how long until time alone changes the assessment, or 0.
func (d *demand) nextChange(now time.Time) time.Duration {
	times := []time.Time{d.active.Add(turn), d.appealEnds}
	for _, namespace := range d.line {
		times = append(times, d.accounts[namespace].served.Add(turn))
	}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) == 0 {
		return 0
	}
	return slices.MinFunc(times, time.Time.Compare).Sub(now)
}

var exceeded = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (\S+), used:`)

// watchRefusals follows the events of controllers that a quota has refused. It keeps none, and skips those of the past.
func watchRefusals(ctx context.Context, c client.WithWatch, refused func(namespace, quota string, requested corev1.ResourceList)) {
	source := mirror.Matching(c, &corev1.EventList{}, "", "reason=FailedCreate")
	follow := func(ctx context.Context) {
		list, err := source.List(ctx, metav1.ListOptions{Limit: 1})
		if err != nil {
			return
		}
		events, err := watchtools.NewRetryWatcherWithContext(ctx, list.(metav1.ListInterface).GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: source.Watch})
		if err != nil {
			return
		}
		defer events.Stop()
		for change := range events.ResultChan() {
			if event, ok := change.Object.(*corev1.Event); ok && change.Type != watch.Deleted {
				if quota, requested := parseRefusal(event.Message); len(requested) > 0 {
					refused(event.Namespace, quota, requested)
				}
			}
		}
	}
	go wait.UntilWithContext(ctx, follow, rewatch)
}

func parseRefusal(message string) (quota string, requested corev1.ResourceList) {
	match := exceeded.FindStringSubmatch(message)
	if match == nil {
		return "", nil
	}
	requested = corev1.ResourceList{}
	for pair := range strings.SplitSeq(match[2], ",") {
		key, text, _ := strings.Cut(pair, "=")
		if amount, err := resource.ParseQuantity(text); err == nil {
			requested[corev1.ResourceName(key)] = amount
		}
	}
	return match[1], requested
}
