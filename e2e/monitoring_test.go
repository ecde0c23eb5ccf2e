package e2e

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/local"
)

var (
	// notMetric matches all in a query that has an underscore and is not a metric's name: a range, a matcher or a function.
	notMetric  = regexp.MustCompile(`\[.*?\]|\{.*?\}|\w+\(`)
	metricName = regexp.MustCompile(`\w+_\w+`)
)

// queried returns the metrics that the queries in a file of deploy/monitoring name.
func queried(t *testing.T, file string) (names []string) {
	text, err := os.ReadFile("../deploy/monitoring/" + file)
	testbed.Must(t, err)
	type queries []struct{ Expr string }
	var content struct {
		Panels []struct{ Targets queries }
		Spec   struct{ Groups []struct{ Rules queries } }
	}
	testbed.Must(t, yaml.Unmarshal(text, &content))
	var all queries
	for _, panel := range content.Panels {
		all = append(all, panel.Targets...)
	}
	for _, group := range content.Spec.Groups {
		all = append(all, group.Rules...)
	}
	for _, query := range all {
		names = append(names, metricName.FindAllString(notMetric.ReplaceAllString(query.Expr, " "), -1)...)
	}
	if len(names) == 0 {
		t.Fatalf("%s names no metric", file)
	}
	return names
}

// exports waits until the pods' metrics have, for each pattern, a line that starts with it, and returns them.
func exports(t *testing.T, pods []pod, patterns ...string) (scraped string) {
	t.Helper()
	testbed.Eventually(t, func() (faults error) {
		scraped = ""
		for _, p := range pods {
			text, err := p.get("metrics", "/metrics")
			if err != nil {
				return err
			}
			scraped += text
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile(`(?m)^` + pattern + `[{ \n]`).MatchString(scraped) {
				faults = errors.Join(faults, fmt.Errorf("no series matches %s", pattern))
			}
		}
		return faults
	})
	return scraped
}

func TestTroubleShowsInMetricsAndEvents(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "observed", "one", "spoke1")
	app.runs(t, f.spoke1, "one")
	testbed.Must(t, f.spoke1.Client.Delete(t.Context(), app.settings()))
	app.runs(t, f.spoke1, "one")
	url, err := f.GitURL("absent")
	testbed.Must(t, err)
	trouble := f.hub.Apply(t, `
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: observed, namespace: observed}
spec:
  clusterName: observed
  baseDomain: example.com
  clusterImageSetNameRef: absent
  pullSecretRef: {name: absent}
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - {hostName: observed.example.com, bmcAddress: "redfish://bmc.observed.example.com/redfish/v1/Systems/1", bmcCredentialsName: {name: absent},
     bootMACAddress: "02:00:00:00:00:02", templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]}
---
{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: observed, namespace: fleet-default}, spec: {repo: %q}}
---
{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {name: refused, namespace: observed},
 spec: {placementRefs: [{name: app}], manifestWorkTemplate: {workload: {manifests: [
   {apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name, namespace: default}}]}}}}`, url)

	hub, agent := f.pods(t, local.Hub, deploy.HubNamespace), f.pods(t, "spoke1", join.AgentNamespace)
	scraped := exports(t, hub, `axle_clusters\{state="Ready"\} [3-9]`, `axle_sites_stuck 1`, `axle_sources_failing\{kind="Git"\} [1-9]`,
		`axle_source_fetch_seconds_count\{kind="Git",result="failure"\}`, `axle_deliveries\{kind="Subscription",state="Ready"\} [1-9]\d*`,
		`axle_rollouts\{kind="ManifestWorkReplicaSet",state="Failed"\} 1`)
	scraped += exports(t, agent, `axle_agent_repairs_total [1-9]\d*`, `axle_agent_work_conditions\{condition="Degraded"\} 1`,
		`axle_agent_hub_contact_timestamp_seconds [1-9]\S+`, `axle_agent_certificate_expiry_timestamp_seconds [1-9]\S+`)
	if named := regexp.MustCompile(`(?m)^.*="[^"]*(spoke1|observed).*`).FindString(scraped); named != "" {
		t.Errorf("a label names a cluster or an object: %s", named)
	}
	f.announced(t, trouble[0], "Failed")
	f.announced(t, trouble[2], "Failed")

	for _, obj := range trouble {
		testbed.Must(t, f.hub.Client.Delete(t.Context(), obj))
		f.hub.AwaitGone(t, obj)
	}
	scraped += exports(t, hub, slices.Concat([]string{`axle_sites_stuck 0`}, queried(t, "alerts.yaml"), queried(t, "dashboard.json"))...)
	exports(t, agent, queried(t, "klusterlet/alerts.yaml")...)
	manual, err := os.ReadFile("../docs/monitoring.md")
	testbed.Must(t, err)
	for _, family := range regexp.MustCompile(`# TYPE (axle_\w+)`).FindAllStringSubmatch(scraped, -1) {
		if !strings.Contains(string(manual), "`"+family[1]+"`") {
			t.Errorf("docs/monitoring.md lacks %s", family[1])
		}
	}
}

// announced waits for a warning about obj.
func (f fleet) announced(t *testing.T, obj client.Object, reason string) {
	t.Helper()
	testbed.Eventually(t, func() error {
		var events corev1.EventList
		wanted := client.MatchingFields{"involvedObject.uid": string(obj.GetUID()), "reason": reason, "type": corev1.EventTypeWarning}
		if err := f.hub.Client.List(t.Context(), &events, wanted); err != nil || len(events.Items) > 0 {
			return err
		}
		return fmt.Errorf("%s has no warning %s", obj.GetName(), reason)
	})
}
