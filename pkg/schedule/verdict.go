package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// Reason is why a cluster was or was not chosen.
type Reason string

// The reasons, in the order in which they are tested.
const (
	Unknown        Reason = "UnknownCluster"
	Deleting       Reason = "Deleting"
	NotInSet       Reason = "NotInSet"
	NoMatch        Reason = "NoMatch"
	Tainted        Reason = "Tainted"
	ConditionUnmet Reason = "ConditionUnmet"
	// Offline means that nothing but an outage keeps the cluster out.
	Offline   Reason = "Offline"
	Outranked Reason = "Outranked"
	Skewed    Reason = "Skewed"
	Chosen    Reason = "Chosen"

	eligible Reason = ""
)

// Verdict explains the outcome for one cluster.
type Verdict struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

// judgement is what a policy makes of one cluster, regardless of the others. It is comparable and costs no allocation.
type judgement struct {
	reason Reason
	// cause is the key of the taint, or the type of the condition, that keeps the cluster out.
	cause string
	// avoid is set by a PreferNoSelect taint.
	avoid bool
}

func (j judgement) member() bool {
	return j.reason != Unknown && j.reason != Deleting && j.reason != NotInSet
}

func (p *Policy) judge(v *view, c *Cluster, placed bool) judgement {
	switch {
	case c == nil:
		return judgement{reason: Unknown}
	case c.Deleting:
		return judgement{reason: Deleting}
	case !p.Anywhere && !inAny(p.Sets, c):
		return judgement{reason: NotInSet}
	case (!p.Sticky || !placed) && !p.matches(v, c):
		return judgement{reason: NoMatch}
	}
	j := p.judgeTaints(v, c, placed)
	if j.reason == Tainted {
		return j
	}
	for _, want := range p.Conditions {
		got := meta.FindStatusCondition(c.Conditions, want.Type)
		if got == nil || got.Status == want.Status {
			continue
		}
		if want != (Condition{clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue}) {
			return judgement{reason: ConditionUnmet, cause: want.Type}
		}
		j = judgement{reason: Offline, cause: want.Type}
	}
	return j
}

func (p *Policy) matches(v *view, c *Cluster) bool {
	return len(p.Terms) == 0 || slices.ContainsFunc(p.Terms, func(t Term) bool { return t.failure(v, c) == nil })
}

func (p *Policy) judgeTaints(v *view, c *Cluster, placed bool) judgement {
	var j judgement
	if p.Taints == TaintsIgnored || p.Taints == TaintsBarNew && placed {
		return j
	}
	for _, taint := range c.Taints {
		tolerated, lapsed := p.tolerates(v, taint)
		switch {
		case tolerated, taint.Effect == clusterv1.TaintEffectNoSelectIfNew && placed:
		case taint.Effect == clusterv1.TaintEffectPreferNoSelect:
			j.avoid = true
		case marksOutage(taint) && !lapsed:
			j.reason, j.cause = Offline, taint.Key
		default:
			return judgement{reason: Tainted, cause: taint.Key}
		}
	}
	return j
}

func marksOutage(taint clusterv1.Taint) bool {
	return taint.Key == clusterv1.ManagedClusterTaintUnreachable || taint.Key == clusterv1.ManagedClusterTaintUnavailable
}

// tolerates also reports whether a toleration has lapsed, which is the user's word that the cluster is to be left.
func (p *Policy) tolerates(v *view, taint clusterv1.Taint) (tolerated, lapsed bool) {
	for _, t := range p.Tolerations {
		if t.Effect != "" && t.Effect != taint.Effect || t.Key != "" && t.Key != taint.Key ||
			t.Operator != clusterv1beta1.TolerationOpExists && t.Value != taint.Value {
			continue
		}
		// A taint without a time is new: the hub is about to stamp it.
		if t.TolerationSeconds == nil || taint.Effect == clusterv1.TaintEffectNoSelectIfNew || taint.TimeAdded.IsZero() {
			return true, false
		}
		const century = 100 * 365 * 24 * 60 * 60 // much more would overflow a Duration
		if v.lasts(taint.TimeAdded.Add(time.Duration(min(max(*t.TolerationSeconds, 0), century)) * time.Second)) {
			return true, false
		}
		lapsed = true
	}
	return false, lapsed
}

// Explain says why [Policy.Decide], given the same inputs, does or does not choose the named cluster.
func (p *Policy) Explain(inv *Inventory, state State, name string) Verdict {
	v, c := &view{Inventory: inv, now: state.Now}, inv.Get(name)
	j := p.judge(v, c, state.placed(name))
	verdict := Verdict{Reason: j.reason}
	switch j.reason {
	case Unknown:
		verdict.Message = "there is no such cluster"
	case Deleting:
		verdict.Message = "the cluster is being deleted"
	case NotInSet:
		verdict.Message = p.explainSets()
	case NoMatch:
		needs := make([]string, len(p.Terms))
		for i, t := range p.Terms {
			needs[i] = t.failure(v, c).needs
		}
		verdict.Message = "it does not satisfy " + strings.Join(needs, ", nor ")
	case Tainted:
		verdict.Message = fmt.Sprintf("its taint %s is not tolerated", j.cause)
	case ConditionUnmet:
		verdict.Message = fmt.Sprintf("its condition %s is %s", j.cause, meta.FindStatusCondition(c.Conditions, j.cause).Status)
	case Offline:
		verdict.Message = fmt.Sprintf("it is offline (%s)", j.cause)
		if state.placed(name) {
			verdict.Message += ", and keeps what was placed on it"
		}
	default:
		return p.explainRank(v, state, c)
	}
	return verdict
}

func (p *Policy) explainSets() string {
	if len(p.Sets) == 0 {
		return "there is no cluster set to choose from"
	}
	names := make([]string, len(p.Sets))
	for i, s := range p.Sets {
		names[i] = s.Name
	}
	return "it is in none of the sets " + strings.Join(names, ", ")
}

func (p *Policy) explainRank(v *view, state State, c *Cluster) Verdict {
	candidates, _ := p.filter(v, state)
	p.rank(v, state, candidates)
	is := func(other *candidate) bool { return other.Cluster == c }
	place := slices.IndexFunc(candidates, is)
	standing := fmt.Sprintf("it ranks %d of %d with score %d", place+1, len(candidates), candidates[place].score)
	if candidates[place].avoid {
		standing += " and a PreferNoSelect taint"
	}
	switch wanted := p.wanted(len(candidates)); {
	case slices.ContainsFunc(p.choose(state, candidates), is):
		return Verdict{Chosen, standing}
	case place < wanted:
		return Verdict{Skewed, standing + ", but does not fit the spread constraints"}
	default:
		return Verdict{Outranked, fmt.Sprintf("%s; the limit is %d", standing, wanted)}
	}
}
