package schedule_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/schedule"
)

func sample(t *testing.T) *schedule.Inventory {
	inv := fleet(t, `
- metadata: {name: a, labels: {env: prod, zone: east, name: alias}, annotations: {gpus: '{"count": 2}'}}
  status: {allocatable: {cpu: "4", memory: 64Gi}, version: {kubernetes: v1.33.1}, clusterClaims: [{name: console, value: "https://a"}]}
- metadata: {name: b, labels: {env: prod, zone: east}}
  status: {allocatable: {cpu: "16", memory: 8Gi}, version: {kubernetes: v1.30.0}, conditions: [{type: Audited, status: "False"}]}
- metadata: {name: c, labels: {env: dev, zone: west}}
  status: {allocatable: {cpu: "8"}, conditions: [{type: ManagedClusterConditionAvailable, status: "True"}]}
- metadata: {name: gone, labels: {env: prod}, deletionTimestamp: "2027-01-01T00:00:00Z"}
- metadata: {name: lost, labels: {env: prod}}
  spec: {taints: [{key: cluster.open-cluster-management.io/unreachable, effect: NoSelect, timeAdded: "2027-01-01T11:59:00Z"}]}
  status: {conditions: [{type: ManagedClusterConditionAvailable, status: Unknown}]}
- metadata: {name: old, labels: {env: old}}
  spec: {taints: [{key: retiring, value: soon, effect: NoSelectIfNew}]}
`)
	for _, score := range *parse[[]*clusterv1alpha1.AddOnPlacementScore](t, `
- {metadata: {namespace: b, name: usage}, status: {scores: [{name: gpu, value: 50}], validUntil: "2027-01-01T12:10:00Z"}}
- {metadata: {namespace: c, name: usage}, status: {scores: [{name: gpu, value: 90}], validUntil: "2027-01-01T11:00:00Z"}}`) {
		inv.PutScore(score)
	}
	return inv
}

// summary prints a result as "group:a,b c | held x | expires 1m0s".
func summary(r schedule.Result) string {
	var groups []string
	for _, g := range r.Groups {
		var names []string
		for _, c := range g.Choices {
			names = append(names, c.Name)
		}
		groups = append(groups, strings.TrimPrefix(g.Name+":"+strings.Join(names, ","), ":"))
	}
	text := strings.Join(groups, " ")
	if len(r.Held) > 0 {
		text += " | held " + strings.Join(r.Held, ",")
	}
	if !r.Expires.IsZero() {
		text += fmt.Sprint(" | expires ", r.Expires.Sub(noon))
	}
	return text
}

func TestPlacements(t *testing.T) {
	where := func(selector string) string { return "predicates: [{requiredClusterSelector: {" + selector + "}}]" }
	cel := func(expression string) string { return where("celSelector: {celExpressions: ['" + expression + "']}") }
	weigh := func(source string, weight int) string {
		return fmt.Sprintf("prioritizerPolicy: {configurations: [{scoreCoordinate: {%s}, weight: %d}]}", source, weight)
	}
	const one = "numberOfClusters: 1\n"
	const lost = "tolerations: [{key: cluster.open-cluster-management.io/unreachable, operator: Exists, tolerationSeconds: %d}]"
	for _, tc := range []struct {
		name, spec, chosen, held string
		load                     map[string]int
		want                     string
	}{
		{name: "all that are untainted", want: "a,b,c"},
		{name: "none", spec: "numberOfClusters: 0"},
		{name: "predicates are alternatives", want: "a,c", spec: `predicates:
- requiredClusterSelector: {labelSelector: {matchLabels: {env: dev}}}
- requiredClusterSelector: {labelSelector: {matchLabels: {env: prod}}, claimSelector: {matchExpressions: [{key: console, operator: In, values: ["https://a"]}]}}`},
		{name: "absent claim", spec: where("claimSelector: {matchExpressions: [{key: console, operator: DoesNotExist}]}"), want: "b,c"},
		{name: "CEL semver", spec: cel(`semver(managedCluster.status.version.kubernetes, true).isGreaterThan(semver("1.31.0"))`), want: "a"},
		{name: "CEL JSON", spec: cel(`managedCluster.metadata.annotations.gpus.parseJSON().count == 2`), want: "a"},
		{name: "CEL scores", spec: cel(`managedCluster.scores("usage").exists(s, s.name == "gpu" && s.value > 10)`), want: "b | expires 10m0s"},
		{name: "an outage holds", chosen: "a lost", want: "a,b,c | held lost"},
		{name: "an outage holds again", held: "lost", want: "a,b,c | held lost"},
		{name: "offline and no longer matching", spec: where("labelSelector: {matchLabels: {env: dev}}"), chosen: "lost", want: "c"},
		{name: "toleration lasts", spec: fmt.Sprintf(lost, 90), chosen: "lost", want: "a,b,c,lost | expires 30s"},
		{name: "a lapsed toleration lets go", spec: fmt.Sprintf(lost, 60), chosen: "lost", want: "a,b,c"},
		{name: "NoSelectIfNew spares the chosen", chosen: "old", want: "a,b,c,old"},
		{name: "toleration of another value", spec: "tolerations: [{key: retiring, value: later}]", want: "a,b,c"},
		{name: "toleration of all", spec: "tolerations: [{operator: Exists}]", want: "a,b,c,lost,old"},
		{name: "ties go by name", spec: one, want: "a"},
		{name: "balance steers a new choice", spec: one, load: map[string]int{"a": 2, "b": 1}, want: "c"},
		{name: "balance does not unsettle", spec: one, chosen: "b", load: map[string]int{"b": 9}, want: "b"},
		{name: "heavy balance does", spec: one + weigh("builtIn: Balance", 2), chosen: "b", load: map[string]int{"b": 9}, want: "a"},
		{name: "back from an outage", spec: one, held: "c", want: "c"},
		{name: "most CPU", spec: one + weigh("builtIn: ResourceAllocatableCPU", 1), want: "b"},
		{name: "least memory", spec: one + weigh("builtIn: ResourceAllocatableMemory", -1), want: "b"},
		{name: "add-on", spec: one + weigh("type: AddOn, addOn: {resourceName: usage, scoreName: gpu}", 1), want: "b | expires 10m0s"},
		{name: "sorted by score", spec: "sortBy: Score\n" + weigh("builtIn: ResourceAllocatableCPU", 1), want: "b,c,a"},
		{name: "spread", spec: "numberOfClusters: 2\nspreadPolicy: {spreadConstraints: [{topologyKey: zone, topologyKeyType: Label}]}", want: "a,c"},
		{name: "strict spread needs the key", want: "a",
			spec: "spreadPolicy: {spreadConstraints: [{topologyKey: console, topologyKeyType: Claim, whenUnsatisfiable: DoNotSchedule}]}"},
		{name: "groups", want: "canary:c a b", spec: `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 30%, decisionGroups: [
  {groupName: canary, groupClusterSelector: {labelSelector: {matchLabels: {env: dev}}}},
  {groupName: late, groupClusterSelector: {labelSelector: {matchLabels: {zone: west}}}}]}}`},
		{name: "group size in quotes", spec: `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: "2"}}`, want: "a,b c"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			state := schedule.State{Now: noon, Chosen: sets.New(strings.Fields(tc.chosen)...), Held: sets.New(strings.Fields(tc.held)...), Load: tc.load}
			if got := summary(placement(t, tc.spec).Decide(sample(t), state)); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestPlacementRules(t *testing.T) {
	for spec, want := range map[string]string{
		"": "a,b,c,lost,old",
		"{clusters: [{name: alias}, {name: c}], clusterSelector: {matchLabels: {env: old}}}": "a,c",
		"clusterSelector: {matchLabels: {env: prod}}":                                        "a,b,lost",
		"clusterConditions: [{type: Audited, status: 'True'}]":                               "a,c,lost,old",
		"clusterConditions: [{type: ManagedClusterConditionAvailable, status: 'True'}]":      "a,b,c,old | held lost",
		"clusterReplicas: 1":                                          "lost",
		"{clusterReplicas: 2, resourceHint: {type: cpu}}":             "b,c",
		"{clusterReplicas: 2, resourceHint: {type: cpu, order: asc}}": "a,c",
	} {
		policy, errs := schedule.ForRule(parse[appsv1.PlacementRuleSpec](t, spec))
		if got := summary(policy.Decide(sample(t), schedule.State{Chosen: sets.New("lost")})); len(errs) > 0 || got != want {
			t.Errorf("%s: got %q and %v, want %q", spec, got, errs, want)
		}
	}
}

func TestPoliciesThatOnlyAdd(t *testing.T) {
	term, errs := schedule.NewTerm(schedule.Selector{
		Names:      []string{"a", "b", "old"},
		Properties: []schedule.PropertyRequirement{{Name: schedule.AllocatableCPU, Operator: "Ne", Value: "4000m"}},
	}, nil)
	policy := schedule.Policy{Anywhere: true, Terms: []schedule.Term{term}, Sticky: true, Taints: schedule.TaintsBarNew}
	if got := summary(policy.Decide(sample(t), schedule.State{Chosen: sets.New("lost", "gone")})); len(errs) > 0 || got != "b,lost" {
		t.Errorf("got %q and %v", got, errs)
	}
}

func TestEveryFaultOfASpecIsNamed(t *testing.T) {
	_, errs := schedule.ForPlacement(parse[clusterv1beta1.PlacementSpec](t, `
numberOfClusters: -1
tolerations: [{value: x}, {operator: Exists, value: x}]
prioritizerPolicy: {configurations: [{scoreCoordinate: {builtIn: Stedy}}, {scoreCoordinate: {type: AddOn}}]}
predicates:
- requiredClusterSelector:
    labelSelector: {matchExpressions: [{key: a, operator: Is}]}
    celSelector: {celExpressions: ["managedCluster.", "1 + 1"]}`))
	var got []string
	for _, err := range errs {
		got = append(got, err.Field)
	}
	const selector = "spec.predicates[0].requiredClusterSelector."
	want := []string{
		"spec.numberOfClusters", "spec.tolerations[0].key", "spec.tolerations[1].value",
		"spec.prioritizerPolicy.configurations[0].scoreCoordinate.builtIn", "spec.prioritizerPolicy.configurations[1].scoreCoordinate.addOn",
		selector + "labelSelector.matchExpressions[0].operator", selector + "celSelector.celExpressions[0]", selector + "celSelector.celExpressions[1]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestExplain(t *testing.T) {
	policy := placement(t, `{numberOfClusters: 1, predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}]}}}]}`)
	for name, want := range map[string]string{
		"a":    "Chosen: it ranks 1 of 2 with score 100",
		"b":    "Outranked: it ranks 2 of 2 with score 100; the limit is 1",
		"c":    "NoMatch: it does not satisfy label env notin (dev)",
		"gone": "Deleting: the cluster is being deleted",
		"lost": "Offline: it is offline (cluster.open-cluster-management.io/unreachable), and keeps what was placed on it",
		"old":  "Tainted: its taint retiring is not tolerated",
		"z":    "UnknownCluster: there is no such cluster",
	} {
		v := policy.Explain(sample(t), schedule.State{Now: noon.Add(time.Hour), Held: sets.New("lost")}, name)
		if got := string(v.Reason) + ": " + v.Message; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSetMembership(t *testing.T) {
	inEdge := map[string]string{clusterv1beta2.ClusterSetLabel: "edge", "env": "prod"}
	for text, want := range map[string][2]bool{
		"metadata: {name: edge}":    {true, false},
		"metadata: {name: default}": {false, true},
		"spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}":                         {true, true},
		"spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {matchLabels: {env: prod}}}}": {true, false},
		"spec: {clusterSelector: {selectorType: LabelSelector}}":                                            {false, false},
	} {
		set, err := schedule.NewSet(parse[clusterv1beta2.ManagedClusterSet](t, text))
		if got := [2]bool{set.Has(inEdge), set.Has(nil)}; err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
}
