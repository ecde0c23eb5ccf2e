package schedule_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"pgregory.net/rapid"

	"github.com/axlefleet/axle/pkg/schedule"
)

// The same cases on every run; -rapid.seed=0 tries new ones.
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500") }

func pick[T any](t *rapid.T, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(t, label)
}

func drawCluster(t *rapid.T, name string) *schedule.Cluster {
	c := &schedule.Cluster{
		Name:       name,
		Labels:     map[string]string{"env": pick(t, "env", "prod", "prod", "dev"), "zone": pick(t, "zone", "a", "b", "c")},
		Properties: map[string]resource.Quantity{schedule.AllocatableCPU: resource.MustParse(pick(t, "cpu", "2", "4", "32"))},
	}
	if rack := pick(t, "rack", "1", "2", "3", ""); rack != "" {
		c.Labels["rack"] = rack
	}
	for range pick(t, "taints", 0, 0, 0, 1, 2) {
		c.Taints = append(c.Taints, clusterv1.Taint{
			Key:       pick(t, "key", clusterv1.ManagedClusterTaintUnreachable, "gpu", "repair"),
			Effect:    pick(t, "effect", clusterv1.TaintEffectNoSelect, clusterv1.TaintEffectNoSelectIfNew, clusterv1.TaintEffectPreferNoSelect),
			TimeAdded: metav1.NewTime(noon.Add(-pick(t, "age", time.Second, time.Hour))),
		})
	}
	return c
}

func drawFleet(t *rapid.T) ([]*schedule.Cluster, schedule.State) {
	clusters := make([]*schedule.Cluster, rapid.IntRange(1, 20).Draw(t, "size"))
	state := schedule.State{Now: noon, Chosen: sets.New[string](), Load: map[string]int{}}
	for i := range clusters {
		name := fmt.Sprintf("c%02d", i)
		clusters[i], state.Load[name] = drawCluster(t, name), pick(t, "load", 0, 1, 7)
		if pick(t, "chosen", false, false, true) {
			state.Chosen.Insert(name)
			state.Load[name]++
		}
	}
	return clusters, state
}

func drawConstraint(t *rapid.T, key string) clusterv1beta1.SpreadConstraintsTerm {
	return clusterv1beta1.SpreadConstraintsTerm{
		TopologyKey: key, MaxSkew: pick[int32](t, "skew", 1, 2),
		WhenUnsatisfiable: pick(t, "when", clusterv1beta1.DoNotSchedule, clusterv1beta1.ScheduleAnyway),
	}
}

func drawPolicy(t *rapid.T) *schedule.Policy {
	term := func(key, value string) schedule.Term {
		term, _ := schedule.LabelTerm(&metav1.LabelSelector{MatchLabels: map[string]string{key: value}}, nil)
		return term
	}
	p := &schedule.Policy{
		Anywhere:    true,
		Terms:       []schedule.Term{term("env", "prod"), term("zone", "a")}[:pick(t, "terms", 0, 1, 2)],
		Count:       pick(t, "count", nil, new(int32(1)), new(int32(4)), new(int32(9))),
		Weights:     schedule.Weights{Steady: 1, Balance: 1},
		Spread:      []clusterv1beta1.SpreadConstraintsTerm{drawConstraint(t, "zone"), drawConstraint(t, "rack")}[:pick(t, "spread", 0, 0, 1, 2)],
		Groups:      []schedule.GroupRule{{Name: "canary", Term: term("rack", "1")}}[:pick(t, "groups", 0, 1)],
		GroupSize:   intstr.Parse(pick(t, "size", "100%", "30%", "2")),
		Tolerations: []clusterv1beta1.Toleration{{Key: "gpu", TolerationSeconds: pick(t, "seconds", nil, new(int64(60)))}},
	}
	if pick(t, "weighs CPU", false, true) {
		p.Weights.Properties = map[string]int32{schedule.AllocatableCPU: 1}
	}
	return p
}

// after returns the state that follows a result.
func after(state schedule.State, r schedule.Result) schedule.State {
	next := schedule.State{Now: state.Now, Chosen: sets.New(r.Names()...), Held: sets.New(r.Held...), StandIns: sets.New(r.StandIns...), Load: maps.Clone(state.Load)}
	for name := range state.Chosen {
		next.Load[name]--
	}
	for name := range next.Chosen {
		next.Load[name]++
	}
	return next
}

func TestTheOrderOfInputsDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, state := drawFleet(t)
		p, shuffled := drawPolicy(t), schedule.NewInventory()
		for _, c := range rapid.Permutation(clusters).Draw(t, "order") {
			shuffled.Put(drawCluster(t, c.Name)) // an older version, which must leave no trace in the index
			shuffled.Put(c)
		}
		result := p.Decide(schedule.NewInventory(clusters...), state)
		if diff := cmp.Diff(result, p.Decide(shuffled, state)); diff != "" {
			t.Fatal(diff)
		}
		for _, c := range clusters {
			if v := p.Explain(shuffled, state, c.Name); (v.Reason == schedule.Chosen) != slices.Contains(result.Names(), c.Name) {
				t.Fatalf("%s is explained as %v, but the choice is %v", c.Name, v, result.Names())
			}
		}
	})
}

func TestChoicesAreSteady(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, state := drawFleet(t)
		p, inv := drawPolicy(t), schedule.NewInventory(clusters...)
		state.Chosen = nil
		first := p.Decide(inv, state)
		state = after(state, first)
		if diff := cmp.Diff(first.Groups, p.Decide(inv, state).Groups); diff != "" {
			t.Fatal("deciding again moved something:", diff)
		}
		if len(p.Spread) > 0 || p.Weights.Properties != nil {
			return
		}
		// Whatever others choose and whoever joins, only a PreferNoSelect taint may cost a cluster its place.
		for name := range state.Chosen {
			state.Load[name] += pick(t, "more load", 0, 50)
		}
		inv.Put(drawCluster(t, "a-newcomer"))
		for name := range state.Chosen.Difference(sets.New(p.Decide(inv, state).Names()...)) {
			if !has(inv.Get(name), clusterv1.TaintEffectPreferNoSelect) {
				t.Fatalf("%s lost its place", name)
			}
		}
	})
}

func TestOutagesCostNoClusterItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, state := drawFleet(t)
		for _, c := range clusters {
			c.Taints = nil
		}
		p := drawPolicy(t)
		p.Weights.Properties, state.Chosen = nil, nil
		first := p.Decide(schedule.NewInventory(clusters...), state)
		state = after(state, first)
		for range 3 {
			inv := schedule.NewInventory()
			for _, c := range clusters {
				struck := &schedule.Cluster{Name: c.Name, Labels: c.Labels}
				if pick(t, "offline", false, true) {
					struck.Taints = []clusterv1.Taint{{Key: clusterv1.ManagedClusterTaintUnreachable, Effect: clusterv1.TaintEffectNoSelect}}
				}
				inv.Put(struck)
			}
			state = after(state, p.Decide(inv, state))
		}
		// Spreading may move a cluster to restore the balance.
		if last := p.Decide(schedule.NewInventory(clusters...), state); len(p.Spread) == 0 && !slices.Equal(first.Names(), last.Names()) {
			t.Fatalf("%v were chosen before the outages, and %v after", first.Names(), last.Names())
		}
	})
}

func has(c *schedule.Cluster, effect clusterv1.TaintEffect) bool {
	return slices.ContainsFunc(c.Taints, func(taint clusterv1.Taint) bool { return taint.Effect == effect })
}

func TestTaintsHaveTheirEffect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, state := drawFleet(t)
		p := &schedule.Policy{Anywhere: true, Count: drawPolicy(t).Count, Weights: schedule.Weights{Steady: 1, Balance: 1}}
		result := p.Decide(schedule.NewInventory(clusters...), state)
		var choseAvoided, passedOverClean bool
		for _, c := range clusters {
			was, is := state.Chosen.Has(c.Name), slices.Contains(result.Names(), c.Name)
			barred := has(c, clusterv1.TaintEffectNoSelect) || has(c, clusterv1.TaintEffectNoSelectIfNew) && !was
			if barred && is || !barred && !is && p.Count == nil {
				t.Fatalf("%s with %v: chosen is %v", c.Name, c.Taints, is)
			}
			onlyOffline := barred && !slices.ContainsFunc(c.Taints, func(taint clusterv1.Taint) bool {
				return taint.Effect == clusterv1.TaintEffectNoSelect && taint.Key != clusterv1.ManagedClusterTaintUnreachable
			})
			if held := slices.Contains(result.Held, c.Name); held != (was && onlyOffline) {
				t.Fatalf("%s with %v: held is %v", c.Name, c.Taints, held)
			}
			avoided := has(c, clusterv1.TaintEffectPreferNoSelect)
			choseAvoided, passedOverClean = choseAvoided || is && avoided, passedOverClean || !is && !barred && !avoided
		}
		if choseAvoided && passedOverClean {
			t.Fatalf("%v has a PreferNoSelect cluster, though another was free", result.Names())
		}
	})
}

func TestSpreadBoundsTheSkew(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, _ := drawFleet(t)
		constraint := drawConstraint(t, "zone")
		p := &schedule.Policy{Anywhere: true, Taints: schedule.TaintsIgnored, Count: drawPolicy(t).Count, Spread: []clusterv1beta1.SpreadConstraintsTerm{constraint}}
		names := p.Decide(schedule.NewInventory(clusters...), schedule.State{}).Names()
		chosen, spare := map[string]int{}, map[string]bool{}
		for _, c := range clusters {
			zone := c.Labels["zone"]
			chosen[zone] += 0
			if slices.Contains(names, c.Name) {
				chosen[zone]++
			} else {
				spare[zone] = true
			}
		}
		counts := slices.Collect(maps.Values(chosen))
		strict, short := constraint.WhenUnsatisfiable == clusterv1beta1.DoNotSchedule, p.Count == nil || len(names) < int(*p.Count)
		for zone, n := range chosen {
			if slices.Max(counts)-n > int(constraint.MaxSkew) && (strict || spare[zone]) {
				t.Fatalf("zone %s lags in %v", zone, chosen)
			}
			if short && spare[zone] && (!strict || n+1-slices.Min(counts) <= int(constraint.MaxSkew)) {
				t.Fatalf("zone %s had room in %v", zone, chosen)
			}
		}
	})
}

func TestAnUnaffectedPolicyDecidesTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters, state := drawFleet(t)
		p, inv := drawPolicy(t), schedule.NewInventory(clusters...)
		state = after(state, p.Decide(inv, state))
		want := p.Decide(inv, state)
		name := pick(t, "changed", "new", clusters[0].Name)
		before, changed := inv.Get(name), pick(t, "to", nil, drawCluster(t, name))
		if inv.Delete(name); changed != nil {
			inv.Put(changed)
		}
		if diff := cmp.Diff(want, p.Decide(inv, state)); diff != "" && !p.Affected(inv, state, before, changed) {
			t.Fatal(diff)
		}
	})
}
