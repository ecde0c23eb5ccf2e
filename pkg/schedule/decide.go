package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Result is a policy's decision.
type Result struct {
	// Groups hold each chosen cluster once. None is empty.
	Groups []Group
	// Held lists, sorted, the clusters that were chosen and are now left out only because they are offline.
	// What was placed on them must stay.
	Held []string
	// StandIns lists, sorted, the chosen or held clusters that have another's place until that one is back.
	StandIns []string
	// Obstacles are the taints and conditions, sorted, that keep out clusters which otherwise match.
	Obstacles []string
	// Expires is when a toleration or a score that counted lapses. It is zero if time alone changes nothing.
	Expires time.Time
}

// Group is a batch of chosen clusters. Its name is empty for those that no [GroupRule] took.
type Group struct {
	Name    string
	Choices []Choice
}

// Choice is a chosen cluster.
type Choice struct {
	Name string
	// Score is the weighted sum of its property and add-on scores. Steady and Balance are left out, since they
	// change with the decision itself.
	Score int64
}

// Names returns the chosen clusters, sorted.
func (r Result) Names() []string {
	var names []string
	for _, g := range r.Groups {
		for _, c := range g.Choices {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Decide chooses clusters.
func (p *Policy) Decide(inv *Inventory, state State) Result {
	v := &view{Inventory: inv, now: state.Now}
	candidates, result := p.filter(v, state)
	p.rank(v, state, candidates)
	chosen := p.choose(state, candidates)
	result.StandIns = p.standIns(state, chosen, result.Held)
	result.Groups = p.group(v, chosen)
	result.Expires = v.expiry
	return result
}

// filter returns the eligible clusters, and the part of the result that speaks of the others.
func (p *Policy) filter(v *view, state State) ([]*candidate, Result) {
	terms := p.Terms
	if p.Sticky {
		terms = nil
	}
	var candidates []*candidate
	var held []string
	obstacles := sets.New[string]()
	for c := range v.candidates(terms) {
		placed := state.placed(c.Name)
		j := p.judge(v, c, placed)
		if j.reason == eligible {
			candidates = append(candidates, &candidate{Cluster: c, avoid: j.avoid})
		}
		if j.reason == Offline && placed {
			held = append(held, c.Name)
		}
		if j.cause != "" {
			obstacles.Insert(j.cause)
		}
	}
	slices.Sort(held)
	return candidates, Result{Held: held, Obstacles: sets.List(obstacles)}
}

func (p *Policy) wanted(available int) int {
	if p.Count == nil {
		return available
	}
	return min(max(int(*p.Count), 0), available)
}

func (p *Policy) choose(state State, ranked []*candidate) []*candidate {
	if len(p.Spread) > 0 {
		return p.spread(state, ranked)
	}
	return ranked[:p.wanted(len(ranked))]
}

// standIns takes the last of the newly chosen, one for each cluster that is held in its own right.
func (p *Policy) standIns(state State, chosen []*candidate, held []string) []string {
	if p.Count == nil {
		return nil
	}
	var names []string
	for _, name := range held {
		if state.StandIns.Has(name) {
			names = append(names, name)
		}
	}
	vacancies := len(held) - len(names)
	for _, c := range slices.Backward(chosen) {
		if vacancies > 0 && (!state.placed(c.Name) || state.StandIns.Has(c.Name)) {
			names, vacancies = append(names, c.Name), vacancies-1
		}
	}
	slices.Sort(names)
	return names
}

func (p *Policy) group(v *view, chosen []*candidate) []Group {
	slices.SortFunc(chosen, func(a, b *candidate) int {
		if p.SortByScore && a.merit != b.merit {
			return cmp.Compare(b.merit, a.merit)
		}
		return strings.Compare(a.Name, b.Name)
	})
	members := make([][]Choice, len(p.Groups)+1)
	for _, c := range chosen {
		i := p.groupOf(v, c.Cluster)
		members[i] = append(members[i], Choice{Name: c.Name, Score: c.merit})
	}
	size, err := intstr.GetScaledValueFromIntOrPercent(&p.GroupSize, len(chosen), true)
	if err != nil || size < 1 {
		size = max(len(chosen), 1)
	}
	var groups []Group
	for i, rule := range append(slices.Clip(p.Groups), GroupRule{}) {
		for piece := range slices.Chunk(members[i], size) {
			groups = append(groups, Group{Name: rule.Name, Choices: piece})
		}
	}
	return groups
}

// groupOf returns the index of the cluster's rule, or one past the last.
func (p *Policy) groupOf(v *view, c *Cluster) int {
	for i, rule := range p.Groups {
		if rule.Term.failure(v, c) == nil {
			return i
		}
	}
	return len(p.Groups)
}

// Affected reports whether the result, or why it is empty, may change now that a cluster went from before to after, either of which may
// be nil. It costs two look-ups, where deciding again costs one for each cluster.
func (p *Policy) Affected(inv *Inventory, state State, before, after *Cluster) bool {
	if before == after {
		return false
	}
	v := &view{Inventory: inv, now: state.Now}
	placed := state.placed(cmp.Or(before, after).Name)
	was := p.judge(v, before, placed)
	deadline := v.expiry
	v.expiry = time.Time{}
	is := p.judge(v, after, placed)
	switch {
	case !v.expiry.Equal(deadline):
		return true
	case was.reason != eligible && is.reason != eligible:
		// An empty result is explained by whether the sets have members at all.
		return was.cause != is.cause || placed && was.reason != is.reason || len(state.Chosen) == 0 && was.member() != is.member()
	case was != is:
		return true
	}
	return p.groupOf(v, before) != p.groupOf(v, after) || p.ranksDiffer(before, after)
}

// UsesScores reports whether the result may depend on the AddOnPlacementScores with this name.
func (p *Policy) UsesScores(resource string) bool {
	for addOn := range p.Weights.AddOns {
		if addOn.ResourceName == resource {
			return true
		}
	}
	return slices.ContainsFunc(p.Terms, func(t Term) bool { return t.usesScores })
}
