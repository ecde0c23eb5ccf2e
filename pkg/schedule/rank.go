package schedule

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const maxScore = 100

// candidate is an eligible cluster with its standing.
type candidate struct {
	*Cluster
	avoid bool
	// order is the cluster's place under Policy.Order: more is better.
	order float64
	// merit is the part of score that the cluster earns by itself.
	merit, score int64
}

// rank scores the candidates and sorts them, best first.
func (p *Policy) rank(v *view, state State, candidates []*candidate) {
	for property, weight := range p.Weights.Properties {
		scoreProperty(candidates, property, int64(weight))
	}
	busiest := 0
	if p.Weights.Balance != 0 {
		for name := range state.Load {
			busiest = max(busiest, state.othersOn(name))
		}
	}
	for _, c := range candidates {
		for addOn, weight := range p.Weights.AddOns {
			for _, score := range v.validScores(c.Name, addOn.ResourceName) {
				if score.Name == addOn.ScoreName {
					c.merit += int64(weight) * int64(score.Value)
				}
			}
		}
		c.score = c.merit + p.Weights.history(state, c.Name, busiest)
		c.order = p.Order.of(c.Cluster)
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		switch {
		case a.avoid && !b.avoid:
			return 1
		case b.avoid && !a.avoid:
			return -1
		}
		return cmp.Or(cmp.Compare(b.order, a.order), cmp.Compare(b.score, a.score), strings.Compare(a.Name, b.Name))
	})
}

// history is the weighted sum of Steady and Balance.
func (w Weights) history(state State, name string, busiest int) int64 {
	var steady int64
	switch {
	case state.StandIns.Has(name):
		// It beats a newcomer, but not a cluster that is back from its outage.
		steady = maxScore / 2
	case state.placed(name):
		steady = maxScore
	}
	balance := int64(maxScore)
	// Unless it outweighs Steady, Balance steers only new choices. Otherwise each policy's decision would unsettle
	// the others, and a restart would move workloads.
	settled := steady > 0 && 0 < w.Balance && w.Balance <= w.Steady
	if busiest > 0 && !settled {
		balance = 2 * int64(maxScore*(0.5-float64(state.othersOn(name))/float64(busiest)))
	}
	return int64(w.Steady)*steady + int64(w.Balance)*balance
}

func (s State) othersOn(name string) int {
	if s.Chosen.Has(name) {
		return max(s.Load[name]-1, 0)
	}
	return s.Load[name]
}

// scoreProperty spreads the candidates that report the property from -100, for the least, to 100.
func scoreProperty(candidates []*candidate, property string, weight int64) {
	least, most := math.Inf(1), math.Inf(-1)
	for _, c := range candidates {
		if amount, reported := c.amount(property); reported {
			least, most = min(least, amount), max(most, amount)
		}
	}
	for _, c := range candidates {
		switch amount, reported := c.amount(property); {
		case !reported:
		case least == most:
			c.merit += weight * maxScore
		default:
			c.merit += weight * int64(((amount-least)/(most-least)-0.5)*2*maxScore)
		}
	}
}

func (o *Order) of(c *Cluster) float64 {
	if o == nil {
		return 0
	}
	switch amount, reported := c.amount(o.Property); {
	case !reported:
		return math.Inf(-1)
	case o.Ascending:
		return -amount
	default:
		return amount
	}
}

// ranksDiffer reports whether two versions of a cluster differ in anything that ranking or spreading reads.
func (p *Policy) ranksDiffer(a, b *Cluster) bool {
	for property := range p.Weights.Properties {
		if by := (Order{Property: property}); by.of(a) != by.of(b) {
			return true
		}
	}
	for _, constraint := range p.Spread {
		if domainOf(a, constraint) != domainOf(b, constraint) {
			return true
		}
	}
	return p.Order.of(a) != p.Order.of(b)
}
