package appsub_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/appsub"
)

const deployables = `
- metadata: {namespace: store, name: app}
  spec:
    template: &template {apiVersion: v1, kind: ConfigMap}
    dependencies: [{name: base, labels: {needed: by-app}}]
    overrides: [{clusterName: east, clusterOverrides: [{path: data.zone, value: east}]}]
- metadata: {namespace: store, name: base}
  spec: {template: *template, dependencies: [{name: app}]}
- metadata: {namespace: dev, name: tested, labels: {qa: passed}, annotations: {approved: "yes"}}
  spec: {template: *template}
- metadata: {namespace: dev, name: unapproved, labels: {qa: passed}}
  spec: {template: *template}
- metadata: {namespace: dev, name: elsewhere, labels: {qa: passed}, annotations: {approved: "yes"}}
  spec: {template: *template, channels: [another]}
- metadata: {namespace: dev, name: volunteer}
  spec: {template: *template, channels: [store/stable]}
`

func take(t *testing.T, sub *appsv1.Subscription, gates, found string) (*appsub.Packages, error) {
	t.Helper()
	channel := decode[appsv1.Channel](t, "metadata: {namespace: store, name: stable}\nspec: {pathname: store, sourceNamespaces: [dev], gates: "+gates+"}")
	return appsub.Deployables(sub, channel, *decode[[]appsv1.Deployable](t, found))
}

func TestGatesPromoteDeployables(t *testing.T) {
	for gates, want := range map[string][]string{
		"null": {"volunteer", "base", "app"},
		`{labelSelector: {matchLabels: {qa: passed}}, annotations: {approved: "yes"}}`: {"tested", "base", "app"},
	} {
		packages, err := take(t, subscription(t, ""), gates, deployables)
		must(t, err)
		if diff := cmp.Diff(want, names(packages.Objects)); diff != "" {
			t.Errorf("gates %s: %s", gates, diff)
		}
	}
}

func TestADeployableBringsItsDependenciesAndOverrides(t *testing.T) {
	sub := subscription(t, "spec: {name: app}")
	packages, err := take(t, sub, "null", deployables)
	must(t, err)
	rendered, err := appsub.Render(sub, packages, target("east"))
	must(t, err)
	if diff := cmp.Diff(
		[]any{[]string{"east"}, []string{"shop/base", "shop/app"}, "by-app", map[string]any{"zone": "east"}},
		[]any{appsub.Overridden(sub, packages), names(rendered.Objects), rendered.Objects[0].GetLabels()["needed"], rendered.Objects[1].Object["data"]},
	); diff != "" {
		t.Error(diff)
	}
}

func TestFaultyDeployablesAreNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"{template: {kind: ConfigMap}}": "Deployable store/a: spec.template needs apiVersion",
		"{template: {apiVersion: v1, kind: ConfigMap}, dependencies: [{namespace: private, name: b}]}": "offers no Deployable private/b",
	} {
		_, err := take(t, subscription(t, ""), "null", "[{metadata: {namespace: store, name: a}, spec: "+spec+"}]")
		wantError(t, err, want)
	}
}
