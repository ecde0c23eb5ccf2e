package tenancy

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// unbounded, 32Pi of storage, is where a budget is cut off so that sums of shares cannot overflow.
const unbounded = 1 << 55

// Pool is a budget that is held in shares: by namespaces on a cluster, or by clusters in a fleet.
// Each share is enforced where it is, so the budget holds so long as the shares never add up to more.
type Pool struct {
	Hard corev1.ResourceList
	// Cap is the most that one holder can use. It need not have every resource.
	Cap corev1.ResourceList
	// Holders are served in order.
	Holders []Holder
	// Level lets room be moved to a holder that has much less than the others, though it has not asked.
	Level bool
}

// Holder has a share of a pool.
type Holder struct {
	// Share is what it was last given.
	Share corev1.ResourceList
	// Enforced is the limit that is known to be in force, which may lag behind Share.
	Enforced corev1.ResourceList
	Used     corev1.ResourceList
	// Want is the room that it asks for.
	Want corev1.ResourceList
}

// Held is the most that a holder may come to use unless its share is raised.
func (h Holder) Held() corev1.ResourceList { return Most(h.Share, h.Enforced, h.Used) }

// Next returns the share that each holder is to be given now. A share grows only into room that the others are known
// to have given up, so it may take several steps to reach the goal. Shares that are good enough stay as they are.
func (p Pool) Next() []corev1.ResourceList {
	next := make([]corev1.ResourceList, len(p.Holders))
	for i := range next {
		next[i] = corev1.ResourceList{}
	}
	for key, hard := range p.Hard {
		for i, share := range p.column(key).next() {
			next[i][key] = quantity(key, share, hard.Format)
		}
	}
	return next
}

// Free is what nobody uses.
func (p Pool) Free() corev1.ResourceList {
	var used corev1.ResourceList
	for _, holder := range p.Holders {
		used = Sum(used, holder.Used)
	}
	return Less(p.Hard, used)
}

// column is one resource of a pool, in its smallest unit.
type column struct {
	hard, limit int64
	level       bool
	cells       []cell
}

type cell struct {
	share, held, used, want int64
	// fresh is true of a holder that has no share of this resource yet.
	fresh bool
}

func (p Pool) column(key corev1.ResourceName) column {
	c := column{hard: units(key, p.Hard), level: p.Level, cells: make([]cell, len(p.Holders))}
	if c.limit = c.hard; has(p.Cap, key) {
		c.limit = min(c.hard, units(key, p.Cap))
	}
	for i, h := range p.Holders {
		share, used := units(key, h.Share), units(key, h.Used)
		c.cells[i] = cell{share, max(share, used, units(key, h.Enforced)), used, units(key, h.Want), !has(h.Share, key)}
		c.level = c.level && len(h.Want) == 0
	}
	return c
}

func (c column) next() []int64 {
	shares, room, shrinking := c.goal(), c.hard, false
	for i, cell := range c.cells {
		room = max(room-cell.held, 0)
		shrinking = shrinking || shares[i] < cell.share
	}
	for i, cell := range c.cells {
		switch {
		case shares[i] <= cell.share:
		case shrinking && !cell.fresh:
			// Growing in one step, afterwards, takes fewer writes.
			shares[i] = cell.share
		default:
			shares[i] = min(shares[i], cell.held+room)
			room -= max(shares[i]-cell.held, 0)
		}
	}
	return shares
}

// goal gives each holder what it uses, then what it wants, then an even part of the rest.
func (c column) goal() []int64 {
	goal, free := make([]int64, len(c.cells)), c.hard
	for _, cell := range c.cells {
		if free -= cell.used; free < 0 {
			// While the pool is overdrawn, room that anyone frees must not be used again.
			return goal
		}
	}
	needs := make([]int64, len(c.cells))
	for i, cell := range c.cells {
		served := max(min(cell.want, free, c.limit-cell.used), 0)
		needs[i], free = cell.used+served, free-served
	}
	copy(goal, needs)
	c.spread(goal, free)

	current, surplus := make([]int64, len(c.cells)), int64(0)
	for i, cell := range c.cells {
		if c.level {
			// Half of an even part is near enough. An odd unit is not worth moving.
			needs[i] += (goal[i] - needs[i]) / 2
		}
		if cell.fresh || cell.share < needs[i] || cell.share > max(c.limit, cell.used) {
			return goal
		}
		current[i], surplus = cell.share, surplus+cell.share-goal[i]
	}
	if surplus != 0 {
		return goal
	}
	return current
}

// spread adds free to the shares evenly, as far as the limit allows.
func (c column) spread(shares []int64, free int64) {
	for free > 0 {
		var open int64
		for _, share := range shares {
			if share < c.limit {
				open++
			}
		}
		if open == 0 {
			return
		}
		part := max(free/open, 1)
		for i := range shares {
			added := max(min(part, c.limit-shares[i], free), 0)
			shares[i], free = shares[i]+added, free-added
		}
	}
}

func has(list corev1.ResourceList, key corev1.ResourceName) bool {
	_, ok := list[key]
	return ok
}

func scaleOf(key corev1.ResourceName) resource.Scale {
	if key == corev1.ResourceCPU || strings.HasSuffix(string(key), ".cpu") {
		return resource.Milli
	}
	return 0
}

func units(key corev1.ResourceName, list corev1.ResourceList) int64 {
	amount := list[key].DeepCopy()
	if amount.Cmp(*resource.NewScaledQuantity(unbounded, scaleOf(key))) > 0 {
		return unbounded
	}
	return max(amount.ScaledValue(scaleOf(key)), 0)
}

func quantity(key corev1.ResourceName, units int64, format resource.Format) resource.Quantity {
	amount := resource.NewScaledQuantity(units, scaleOf(key))
	amount.Format = format
	return *amount
}
