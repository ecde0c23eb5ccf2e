package schedule

import (
	"fmt"
	"math"
	"slices"

	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// domain is a cluster's value for a topology key.
type domain struct {
	value string
	known bool
}

func domainOf(c *Cluster, constraint clusterv1beta1.SpreadConstraintsTerm) domain {
	values := c.Labels
	if constraint.TopologyKeyType == clusterv1beta1.TopologyKeyTypeClaim {
		values = c.Claims
	}
	value, known := values[constraint.TopologyKey]
	return domain{value, known}
}

// spread chooses from the ranked candidates under the spread constraints. It builds on the earlier choices, and
// starts afresh only if that gives more clusters or less skew.
func (p *Policy) spread(state State, ranked []*candidate) []*candidate {
	wanted := p.wanted(len(ranked))
	kept := newLayout(p.Spread, ranked)
	for rank, c := range ranked[:wanted] {
		if p.Weights.Steady > 0 && state.placed(c.Name) {
			kept.take(rank)
		}
	}
	builtOn := len(kept.chosen) > 0
	kept.fill(wanted)
	if builtOn {
		fresh := newLayout(p.Spread, ranked)
		fresh.fill(wanted)
		if slices.Compare(fresh.shortfall(), kept.shortfall()) < 0 {
			return fresh.chosen
		}
	}
	return kept.chosen
}

// topology counts the chosen clusters in each domain of one constraint.
type topology struct {
	maxSkew int
	strict  bool
	counts  []int
	// strays counts the chosen clusters that lack the key.
	strays int
}

// cell is the candidates that share a domain in every topology, and so differ only in rank.
type cell struct {
	// domains index each topology's counts; -1 stands for a missing key.
	domains []int
	waiting []int
}

// layout is a choice in the making.
type layout struct {
	ranked     []*candidate
	topologies []topology
	cells      []*cell
	cellOf     []*cell
	chosen     []*candidate
}

func newLayout(constraints []clusterv1beta1.SpreadConstraintsTerm, ranked []*candidate) *layout {
	l := &layout{ranked: ranked, cellOf: make([]*cell, len(ranked))}
	domains := make([][]int, len(ranked))
	for _, constraint := range constraints {
		index := map[string]int{}
		for rank, c := range ranked {
			i := -1
			if d := domainOf(c.Cluster, constraint); d.known {
				if _, seen := index[d.value]; !seen {
					index[d.value] = len(index)
				}
				i = index[d.value]
			}
			domains[rank] = append(domains[rank], i)
		}
		l.topologies = append(l.topologies, topology{
			maxSkew: max(int(constraint.MaxSkew), 1),
			strict:  constraint.WhenUnsatisfiable == clusterv1beta1.DoNotSchedule,
			counts:  make([]int, max(len(index), 1)),
		})
	}
	cells := map[string]*cell{}
	for rank := range ranked {
		key := fmt.Sprint(domains[rank])
		if cells[key] == nil {
			cells[key] = &cell{domains: domains[rank]}
			l.cells = append(l.cells, cells[key])
		}
		l.cellOf[rank] = cells[key]
		cells[key].waiting = append(cells[key].waiting, rank)
	}
	return l
}

func (l *layout) take(rank int) {
	c := l.cellOf[rank]
	at := slices.Index(c.waiting, rank)
	c.waiting = slices.Delete(c.waiting, at, at+1)
	for i, d := range c.domains {
		if d < 0 {
			l.topologies[i].strays++
		} else {
			l.topologies[i].counts[d]++
		}
	}
	l.chosen = append(l.chosen, l.ranked[rank])
}

// fill takes, one at a time, the best ranked of the candidates that exceed the constraints least.
func (l *layout) fill(wanted int) {
	floors := make([]int, len(l.topologies))
	var cost, best []int
	for len(l.chosen) < wanted {
		for i, t := range l.topologies {
			floors[i] = slices.Min(t.counts)
		}
		best = best[:0]
		for _, c := range l.cells {
			var allowed bool
			if cost, allowed = l.cost(c, floors, cost[:0]); allowed && (len(best) == 0 || slices.Compare(cost, best) < 0) {
				best, cost = cost, best
			}
		}
		if len(best) == 0 {
			return
		}
		l.take(best[len(best)-1])
	}
}

// cost appends by how much the cell's next candidate would exceed each constraint, and then its rank.
func (l *layout) cost(c *cell, floors, cost []int) (_ []int, allowed bool) {
	if len(c.waiting) == 0 {
		return cost, false
	}
	for i, t := range l.topologies {
		excess := math.MaxInt
		if d := c.domains[i]; d >= 0 {
			excess = max(t.counts[d]+1-floors[i]-t.maxSkew, 0)
		}
		if excess > 0 && t.strict {
			return cost, false
		}
		cost = append(cost, excess)
	}
	return append(cost, c.waiting[0]), true
}

// shortfall orders layouts, best first: by size, then by what strict constraints suffer, then by each constraint.
func (l *layout) shortfall() []int {
	shortfall := []int{-len(l.chosen), 0}
	for _, t := range l.topologies {
		excess := max(slices.Max(t.counts)-slices.Min(t.counts)-t.maxSkew, 0)
		if t.strict {
			shortfall[1] += t.strays + excess
		}
		shortfall = append(shortfall, t.strays, excess)
	}
	return shortfall
}
