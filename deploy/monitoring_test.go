package deploy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/axlefleet/axle/internal/testbed"
)

// series maps each of some series to its values, a minute apart, in promtool's notation.
type series map[string]string

// healthy is three hours in which nothing should alert.
var healthy = series{
	`axle_clusters{state="Ready"}`:                                                "100+0x180",
	`axle_clusters{state="Offline"}`:                                              "0+0x180",
	`axle_clusters{state="Failed"}`:                                               "0+0x180",
	`axle_sites_stuck`:                                                            "0+0x180",
	`axle_rollouts{kind="Bundle",state="Ready"}`:                                  "9+0x180",
	`axle_deliveries{kind="Bundle",state="Ready"}`:                                "900+0x180",
	`axle_approvals_waiting`:                                                      "1+0x30 0+0x149",
	`axle_sources_failing{kind="Git"}`:                                            "1+0x5 0+0x174",
	`workqueue_depth{job="axle-hub",controller="c"}`:                              "5000+0x5 0+0x174",
	`controller_runtime_reconcile_total{job="axle-hub",controller="c"}`:           "0+100x180",
	`controller_runtime_reconcile_errors_total{job="axle-hub",controller="c"}`:    "0+1x180",
	`controller_runtime_reconcile_total{job="another",controller="other"}`:        "0+100x180",
	`controller_runtime_reconcile_errors_total{job="another",controller="other"}`: "0+100x180",
	`up{job="axle-klusterlet"}`:                                                   "1+0x180",
	`axle_agent_hub_contact_timestamp_seconds{job="axle-klusterlet"}`:             "0+60x180",
	`axle_agent_certificate_expiry_timestamp_seconds{job="axle-klusterlet"}`:      "9000000+0x180",
	`axle_agent_repairs_total{job="axle-klusterlet"}`:                             "0+1x180",
}

// scenarios each change some of the healthy series, and name every alert that is then firing.
var scenarios = []struct {
	name, at, firing string
	changed          series
}{
	{"passing faults", "12m", "", nil},
	{"health", "2h", "", nil},
	{"no leader", "20m", "AxleHubDown", series{`axle_clusters{state="Ready"}`: "_", `axle_clusters{state="Offline"}`: "_", `axle_clusters{state="Failed"}`: "_"}},
	{"failing passes", "1h", "AxleReconcileErrors", series{`controller_runtime_reconcile_errors_total{job="axle-hub",controller="c"}`: "0+50x180"}},
	{"a lasting queue", "20m", "AxleHubBehind", series{`workqueue_depth{job="axle-hub",controller="c"}`: "500+0x180"}},
	{"a third offline", "10m", "AxleManyClustersOffline", series{`axle_clusters{state="Offline"}`: "50+0x180"}},
	{"one of two offline", "30m", "", series{`axle_clusters{state="Offline"}`: "1+0x180", `axle_clusters{state="Ready"}`: "1+0x180"}},
	{"two leaders' series", "30m", "", series{`axle_clusters{state="Offline"}`: "20+0x180", `axle_clusters{state="Offline",pod="old"}`: "20+0x180"}},
	{"one offline for long", "2h", "AxleClustersOffline", series{`axle_clusters{state="Offline"}`: "1+0x180"}},
	{"a failed import", "20m", "AxleClustersFailed", series{`axle_clusters{state="Failed"}`: "1+0x180"}},
	{"a stuck site", "20m", "AxleSitesStuck", series{`axle_sites_stuck`: "1+0x180"}},
	{"a failed rollout", "20m", "AxleRolloutsFailed", series{`axle_rollouts{kind="Bundle",state="Failed"}`: "1+0x180"}},
	{"nobody approves", "2h", "AxleApprovalsWaiting", series{`axle_approvals_waiting`: "1+0x180"}},
	{"lasting drift", "2h", "AxleDeliveriesDrifted", series{`axle_deliveries{kind="Bundle",state="Drifted"}`: "1+0x180"}},
	{"Git is away", "20m", "AxleSourcesFailing", series{`axle_sources_failing{kind="Git"}`: "1+0x180"}},
	{"no agent", "20m", "AxleAgentDown", series{`up{job="axle-klusterlet"}`: "0+0x180"}},
	{"a cut link", "30m", "AxleAgentCutOff", series{`axle_agent_hub_contact_timestamp_seconds{job="axle-klusterlet"}`: "60+0x180"}},
	{"no certificate yet", "2h", "", series{`axle_agent_certificate_expiry_timestamp_seconds{job="axle-klusterlet"}`: "0+0x180"}},
	{"no renewal", "2h", "AxleAgentCertificateExpiring", series{`axle_agent_certificate_expiry_timestamp_seconds{job="axle-klusterlet"}`: "90000+0x180"}},
	{"a fight", "1h", "AxleAgentRepairsRepeat", series{`axle_agent_repairs_total{job="axle-klusterlet"}`: "0+6x180"}},
}

type object = map[string]any

// monitoring builds both kustomizations, and returns their groups of rules and the dashboard.
func monitoring(t *testing.T) (groups []any, dashboard string) {
	for _, dir := range []string{"monitoring", "monitoring/klusterlet"} {
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
		testbed.Must(t, err)
		text, err := built.AsYaml()
		testbed.Must(t, err)
		for _, obj := range testbed.Parse(t, string(text)) {
			found, _, _ := unstructured.NestedSlice(obj.Object, "spec", "groups")
			file, _, _ := unstructured.NestedString(obj.Object, "data", "axle.json")
			groups, dashboard = append(groups, found...), dashboard+file
		}
	}
	return groups, dashboard
}

// promtool runs with files, as JSON, in its working directory.
func promtool(t *testing.T, files map[string]object, args ...string) {
	t.Helper()
	command := exec.Command(testbed.Program(t, "promtool"), args...)
	command.Dir = t.TempDir()
	for name, content := range files {
		text, err := json.Marshal(content)
		testbed.Must(t, err)
		testbed.Must(t, os.WriteFile(filepath.Join(command.Dir, name), text, 0o600))
	}
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, out)
	}
}

func TestAlertsFireWhenTheyShouldAndOnlyThen(t *testing.T) {
	var tests []object
	for _, s := range scenarios {
		all, input, firing := maps.Clone(healthy), []object{}, []object{}
		maps.Copy(all, s.changed)
		for name, values := range all {
			input = append(input, object{"series": name, "values": values})
		}
		for alert := range strings.FieldsSeq(s.firing) {
			firing = append(firing, object{"labels": fmt.Sprintf("{alertname=%q}", alert), "value": 1})
		}
		tests = append(tests, object{"name": s.name, "interval": "1m", "input_series": input, "promql_expr_test": []object{
			{"expr": `count by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": s.at, "exp_samples": firing},
		}})
	}
	groups, _ := monitoring(t)
	files := map[string]object{"rules": {"groups": groups}, "tests": {"rule_files": []string{"rules"}, "tests": tests}}
	promtool(t, files, "check", "rules", "--lint-fatal", "rules")
	promtool(t, files, "test", "rules", "tests")
}

func TestEachAlertHasAScenarioAndAdvice(t *testing.T) {
	manual, err := os.ReadFile("../docs/monitoring.md")
	testbed.Must(t, err)
	groups, _ := monitoring(t)
	var alerts, tested []string
	for _, group := range groups {
		for _, rule := range group.(object)["rules"].([]any) {
			alert := rule.(object)["alert"].(string)
			if alerts = append(alerts, alert); !strings.Contains(string(manual), "| `"+alert+"` |") {
				t.Errorf("docs/monitoring.md does not say what to do about %s", alert)
			}
		}
	}
	for _, s := range scenarios {
		tested = append(tested, strings.Fields(s.firing)...)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(alerts)), slices.Sorted(slices.Values(tested))); diff != "" {
		t.Errorf("alerts and scenarios differ:\n%s", diff)
	}
}

func TestDashboardQueriesParse(t *testing.T) {
	_, text := monitoring(t)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	testbed.Must(t, json.Unmarshal([]byte(text), &dashboard))
	var rules []object
	for i, panel := range dashboard.Panels {
		rules = append(rules, object{"record": fmt.Sprint("panel", i+1), "expr": strings.ReplaceAll(panel.Targets[0].Expr, "$__rate_interval", "5m")})
	}
	if len(rules) == 0 {
		t.Fatal("the dashboard has no panel")
	}
	promtool(t, map[string]object{"rules": {"groups": []object{{"name": "dashboard", "rules": rules}}}}, "check", "rules", "rules")
}
