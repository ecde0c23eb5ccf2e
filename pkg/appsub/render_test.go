package appsub_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/appsub"
)

var mixed = files{
	"a.yaml": configMap("a, namespace: other"),
	"b.yaml": object("v1", "Secret", "b"),
	"c.yaml": object("rbac.authorization.k8s.io/v1", "ClusterRole", "c"),
	"d.yaml": object("policy.open-cluster-management.io/v1", "Policy", "d"),
	"n.yaml": object("v1", "Namespace", "shop"),
}

func TestRenderHoldsObjectsToTheSubscriptionsRights(t *testing.T) {
	for name, c := range map[string]struct {
		sub           string
		want, refused []string
	}{
		"an ordinary user": {"", []string{"shop/a", "shop/b"}, []string{"c", "shop/d"}},
		"an admin":         {admin, []string{"shop", "c", "other/a", "shop/b", "shop/d"}, nil},
		"a scoped admin": {`metadata: {annotations: {apps/cluster-admin: "true", apps/current-namespace-scoped: "true"}}`,
			[]string{"shop", "c", "shop/a", "shop/b", "shop/d"}, nil},
		"an ordinary user's deny list": {"spec: {deny: [{apiVersion: v1, kinds: [Secret]}]}", []string{"shop/a"}, []string{"shop/b", "c", "shop/d"}},
		"an allow list grants nothing": {`spec: {allow: [{apiVersion: "*", kinds: ["*"]}]}`, []string{"shop/a", "shop/b"}, []string{"c", "shop/d"}},
		"deny over allow": {admin + `spec: {allow: [{apiVersion: v1, kinds: ["*"]}], deny: [{apiVersion: v1, kinds: [Secret]}]}`,
			[]string{"shop", "other/a"}, []string{"shop/b", "c", "shop/d"}},
		"a kind changed by an override": {"spec: {packageOverrides: [{packageName: a, packageOverrides: [{path: kind, value: ClusterRole}]}]}",
			[]string{"shop/b"}, []string{"a", "c", "shop/d"}},
	} {
		t.Run(name, func(t *testing.T) {
			rendered, err := render(t, c.sub, "", mixed)
			must(t, err)
			var refused []appsub.Object
			for _, r := range rendered.Refused {
				refused = append(refused, r.Object)
			}
			if diff := cmp.Diff([][]string{c.want, c.refused}, [][]string{names(rendered.Objects), names(refused)}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOrdinaryUsersNeverLeaveTheirNamespace(t *testing.T) {
	paths := rapid.SampledFrom([]string{"metadata.namespace", "metadata", "metadata.name", "kind", "apiVersion", "data.x"})
	values := rapid.SampledFrom([]string{"kube-system", "shop", `""`, "null", "3", "Namespace", "ClusterRole", "{name: a, namespace: kube-system}", "{name: a}"})
	content := files{"a.yaml": mixed["a.yaml"], "c.yaml": mixed["c.yaml"], "n.yaml": mixed["n.yaml"], "db/Chart.yaml": chart("db", "1.0.0", "")}
	must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(r *rapid.T) {
		var changes []string
		for range rapid.IntRange(1, 3).Draw(r, "changes") {
			changes = append(changes, fmt.Sprintf("{path: %s, value: %s}", paths.Draw(r, "path"), values.Draw(r, "value")))
		}
		rendered, err := render(t, "spec: {overrides: [{clusterName: /, clusterOverrides: ["+strings.Join(changes, ",")+"]}]}", "", content)
		if err != nil {
			return
		}
		for _, o := range rendered.Objects {
			if o.GetNamespace() != "shop" || o.GetAPIVersion()+o.GetKind() == "v1Namespace" || o.GetKind() == "ClusterRole" {
				r.Fatalf("delivered %s", o)
			}
		}
		if policy := rendered.Releases[0].Spec.Policy; policy.Namespace != "shop" || !policy.Limits.NamespacedOnly {
			r.Fatalf("the chart has policy %+v", policy)
		}
	})
}

func TestOverridesApplyInOrder(t *testing.T) {
	const sub = `spec:
  packageOverrides:
    - {packageName: a, packageOverrides: [{path: data.all, value: package}, {path: data.who, value: package}]}
    - {packageName: b, packageOverrides: [{path: data.wrong, value: b}]}
  overrides:
    - {clusterName: east, clusterOverrides: [{path: data.who, value: "east\nkind: Secret"}]}
    - {clusterName: /, clusterOverrides: [{path: data.who, value: any}]}
    - {clusterName: west, clusterOverrides: [{path: data.who, value: west}]}`
	for cluster, who := range map[string]string{"east": "east\nkind: Secret", "west": "any", "": "any"} {
		rendered, err := render(t, sub, cluster, files{"a.yaml": configMap("a") + "data:"})
		must(t, err)
		if diff := cmp.Diff(map[string]any{"all": "package", "who": who}, rendered.Objects[0].Object["data"]); diff != "" {
			t.Errorf("cluster %q: %s", cluster, diff)
		}
	}
}

func TestRenderRefuses(t *testing.T) {
	plain, charted := files{"a.yaml": configMap("a") + "items: [1]"}, files{"Chart.yaml": chart("a", "1.0.0", "")}
	overriding := func(change string) string {
		return "spec: {packageOverrides: [{packageName: a, packageOverrides: [" + change + "]}]}"
	}
	for _, c := range []struct {
		sub   string
		files files
		want  string
	}{
		{overriding("{path: metadata.namespace, value: other}"), plain, "only a subscription-admin may override metadata.namespace"},
		{overriding("{path: metadata.namespace, value: other}"), charted, "only a subscription-admin may override metadata.namespace"},
		{overriding("{path: items.0, value: 2}"), plain, "items is not a map"},
		{overriding("{value: 2}"), plain, "field names joined by dots"},
		{overriding("{path: replicas, value: 2}"), charted, `path "replicas" is not spec`},
		{overriding("{path: spec, value: [2]}"), charted, "must be a map of values"},
		{"spec: {packageOverrides: [{packageName: a, packageAlias: My App}]}", charted, "release name"},
		{"spec: {deny: [{apiVersion: v1, kinds: [ConfigMap]}]}", plain, "every object is refused: a.yaml:1: ConfigMap shop/a"},
		{"", files{"a.yaml": configMap("a, annotations: {apps/reconcile-option: overwrite}")}, `"overwrite" is not merge`},
	} {
		_, err := render(t, c.sub, "", c.files)
		wantError(t, err, c.want)
	}
}

func TestObjectsAreLabelledAndAnnotated(t *testing.T) {
	rendered, err := render(t, `metadata: {labels: {team: a, tier: any, subscription-pause: "false"}, annotations: {apps/cluster-admin: "true"}}`, "", files{
		"a.yaml": configMap("a, labels: {stale: yes-it-is}"),
		"b.yaml": configMap("a, labels: {tier: web}, annotations: {apps/reconcile-option: replace}"),
		"c.yaml": object(appsv1.GroupVersion.String(), "Subscription", "nested"),
	})
	must(t, err)
	last, nested := rendered.Objects[0], rendered.Objects[1]
	if diff := cmp.Diff([]map[string]string{
		{"team": "a", "tier": "web", "app": "web", "app.kubernetes.io/part-of": "web"},
		{
			appsv1.AnnotationHostingSubscription: "shop/web", appsv1.AnnotationReconcileOption: "replace",
			axlev1.AdoptionAnnotation: "Own", axlev1.UpdateAnnotation: "Replace",
		},
		{appsv1.AnnotationHostingSubscription: "shop/web", appsv1.AnnotationClusterAdmin: "true"},
	}, []map[string]string{last.GetLabels(), last.GetAnnotations(), nested.GetAnnotations()}); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAdminsTakeOverObjects(t *testing.T) {
	for annotations, want := range map[string]string{
		`apps/reconcile-option: replace`:                                 "Refuse Replace false",
		`apps/cluster-admin: "true"`:                                     "Adopt Merge true",
		`apps/cluster-admin: "true", apps/reconcile-option: mergeAndOwn`: "Own Merge true",
		`apps/cluster-admin: "true", apps/reconcile-option: replace`:     "Own Replace true",
	} {
		rendered, err := render(t, "metadata: {annotations: {"+annotations+"}}", "", mixed)
		must(t, err)
		if p := rendered.Policy; fmt.Sprintf("%s %s %t", p.Adoption, p.Update, p.PerObjectAdoption) != want {
			t.Errorf("%s: got %+v, want %s", annotations, p, want)
		}
	}
}

func TestChartsBecomeReleases(t *testing.T) {
	const values = `
  packageOverrides: [{packageName: db, packageAlias: main, packageOverrides: [{path: spec, value: {big: 9007199254740993, image: {tag: v1}}}, {path: spec.image.pull, value: Always}]}]
  overrides: [{clusterName: east, clusterOverrides: [{path: spec.image.tag, value: v2}, {path: metadata.namespace, value: data}]}]`
	for _, c := range []struct{ sub, cluster, want string }{
		{"", "", `shop/db-0a1b2 null`},
		{admin + "spec:" + values, "", `shop/main {"big":9007199254740993,"image":{"pull":"Always","tag":"v1"}}`},
		{admin + "spec:" + values, "east", `data/main {"big":9007199254740993,"image":{"pull":"Always","tag":"v2"}}`},
		{`spec: {packageOverrides: [{packageName: db, packageOverrides: [{path: spec, value: "a: 1"}]}]}`, "", `shop/db-0a1b2 {"a":1}`},
	} {
		rendered, err := render(t, c.sub, c.cluster, files{"db/Chart.yaml": chart("db", "1.0.0", "")})
		must(t, err)
		spec, raw := rendered.Releases[0].Spec, "null"
		if spec.Helm.Values != nil {
			raw = string(spec.Helm.Values.Raw)
		}
		if got := spec.Policy.Namespace + "/" + spec.Helm.Name + " " + raw; got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestLongReleaseNamesStayShortAndDistinct(t *testing.T) {
	long := strings.Repeat("x", 40)
	rendered, err := render(t, "", "", files{"a/Chart.yaml": chart(long+"a", "1.0.0", ""), "b/Chart.yaml": chart(long+"b", "1.0.0", "")})
	must(t, err)
	if a, b := rendered.Releases[0].Spec.Helm.Name, rendered.Releases[1].Spec.Helm.Name; a == b || len(a) != 31 {
		t.Errorf("got the names %s and %s", a, b)
	}
}

func TestValidateReportsEveryFault(t *testing.T) {
	for sub, want := range map[string][]string{
		"": {"spec.placement needs one of"},
		"spec: {placement: {local: true, clusters: [{name: a}]}}":     {"local: true excludes"},
		"spec: {placement: {placementRef: {kind: Binding, name: a}}}": {`"Binding" is not Placement`},
		"spec: {placement: {local: false}, deny: [{kinds: [Secret]}], timewindow: {location: Mars/Base, hours: [{start: noon, end: 1:00PM}]}}": {
			"spec.placement", "spec.deny[0]", "Mars/Base", `"noon"`,
		},
		"spec: {placement: {local: true}, timewindow: {daysofweek: [Mon]}}":                              {`day "Mon"`},
		"spec: {placement: {local: true}, timewindow: {windowtype: blocked, daysofweek: [Friday, Sat]}}": {`day "Sat"`},
	} {
		wantError(t, errors.Join(appsub.Validate(subscription(t, sub))...), want...)
	}
}

func TestWindowsRunOvernightInTheirZone(t *testing.T) {
	const window = "location: America/Toronto, daysofweek: [friday, Someday], hours: [{start: 10:00PM, end: 06:00AM}]"
	windows, err := appsub.Windows(subscription(t, "spec: {timewindow: {"+window+"}}"))
	must(t, err)
	for at, want := range map[string]bool{"2026-07-04T02:00:00Z": true, "2026-07-04T10:00:30Z": true, "2026-07-04T10:01:00Z": false, "2026-07-03T16:00:00Z": false} {
		now, err := time.Parse(time.RFC3339, at)
		must(t, err)
		if open, _ := windows.At(now); open != want {
			t.Errorf("at %s the window is open: %t", at, open)
		}
	}
}
