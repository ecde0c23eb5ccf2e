package bundle_test

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/fleetsamples"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/render"
	"github.com/axlefleet/axle/pkg/source"
)

const displayName = "management.cattle.io/cluster-display-name"

// standIn is any remote chart: a Namespace, and a ConfigMap that shows what was asked for and its values.
func standIn(spec source.Spec) (*source.Snapshot, error) {
	shown := fmt.Appendf(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {from: %q}, values: {{ toJson .Values }} }", spec.URL+" "+spec.Version)
	return source.FromFS(fstest.MapFS{
		"Chart.yaml":        {Data: []byte("{apiVersion: v2, name: stand-in, version: 1.0.0}")},
		"templates/ns.yaml": {Data: []byte("{apiVersion: v1, kind: Namespace, metadata: {name: made}}")},
		"templates/a.yaml":  {Data: shown},
	}, "")
}

// published loads the bundles of a GitRepo in a user's repository. Nothing is fetched.
func published(t *testing.T, user, gitRepo string, links tree) map[string]*bundle.Bundle {
	files := fleetsamples.ReadTree(t, testbed.Shared(t, "samples", "fleet", "users", user))
	maps.Copy(files, links)
	repo := parse[fleetv1.GitRepo](t, files[gitRepo])
	all, faults := bundle.LoadAll(snapshotOf(t, files), repo.Name, &repo.Spec, func(string) bundle.Fetch { return standIn })
	must(t, errors.Join(faults...))
	bundles := map[string]*bundle.Bundle{}
	for _, l := range all {
		b, err := bundle.New(bundle.Input{Name: l.Name, Spec: &l.Spec, Files: l.Files})
		must(t, errors.Join(l.Err, err))
		bundles[l.Name] = b
	}
	return bundles
}

func rendered(t *testing.T, d *bundle.Deployment) map[string]map[string]any {
	result, err := render.Release(d.Files, d.Release, render.Cluster{})
	must(t, err)
	return fleetsamples.ByIdentity(result.Objects)
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func textAt(object map[string]any, fields ...string) string {
	text, _, _ := unstructured.NestedString(object, fields...)
	return text
}

func TestPublishedLonghorn(t *testing.T) {
	const name = "longhorn-fleets-general-longhorn-longhorn"
	bundles := published(t, "edge", "gitrepos/general/longhorn-gitrepo-multicluster.yaml", nil)
	same(t, []string{name, name + "-crd"}, slices.Sorted(maps.Keys(bundles)))
	b := bundles[name]
	if _, deploys := b.Match(cluster(t, `metadata: {labels: {`+displayName+`: local}}`)); deploys {
		t.Error("a customization added a cluster")
	}
	same(t, 2, len(rendered(t, deploy(t, b, cluster(t, `metadata: {labels: {longhorn: "true"}}`)))))

	local := cluster(t, `metadata: {labels: {longhorn: "true", `+displayName+`: local}}`)
	customizations, _ := b.Match(local)
	if _, err := b.Deploy(local, customizations); err == nil || !strings.Contains(err.Error(), "ingressip") {
		t.Errorf("without the annotation: %v", err)
	}
	local.Annotations = map[string]string{"ingressip": "192.0.2.1"}
	objects := rendered(t, deploy(t, b, local))
	same(t, []string{"ConfigMap a", "Middleware longhorn-system/longhorn-basic-auth", "Namespace made", "Secret longhorn-system/longhorn-ui-auth"}, slices.Sorted(maps.Keys(objects)))
	same(t, "longhorn-192.0.2.1.sslip.io", textAt(objects["ConfigMap a"], "values", "ingress", "host"))
}

func TestPublishedMetalLB(t *testing.T) {
	b := published(t, "edge", "gitrepos/general/metallb-suse-edge-gitrepo.yaml", nil)["metallb-suse-edge-fleets-general-metallb"]
	local := cluster(t, `metadata: {labels: {`+displayName+`: local}}`)
	local.Groups = []*fleetv1.ClusterGroup{parse[fleetv1.ClusterGroup](t, `metadata: {name: default}`)}
	deployment := deploy(t, b, local)
	same(t, "privileged", textAt(rendered(t, deployment)["Namespace made"], "metadata", "labels", "pod-security.kubernetes.io/enforce"))
	same(t, 4, len(deployment.Release.Policy.IgnoreDrift[1].JSONPointers))
}

func TestPublishedK8up(t *testing.T) {
	const dir, prefix = "fleet/s/dev/c/ruka", "ruka-fleet-s-dev-c-ruka-"
	links := tree{}
	for _, name := range []string{"k8up", "k8up-pre"} {
		links[path.Join(dir, name)] = "-> ../../../../lib/" + name
	}
	bundles := published(t, "observatory", "fleet/lib/fleet-conf/overlays/dev/gitrepo-ruka.yaml", links)
	ruka := cluster(t, `metadata: {labels: {`+displayName+`: ruka}}`)
	pre, k8up := deploy(t, bundles[prefix+"k8up-pre"], ruka), deploy(t, bundles[prefix+"k8up"], ruka)
	same(t, []string{"k8up-pre", "k8up"}, []string{pre.Release.Helm.Name, k8up.Release.Helm.Name})
	same(t, 1, len(rendered(t, pre)))
	shown := rendered(t, k8up)["ConfigMap a"]
	same(t, "https://k8up-io.github.io/k8up 4.8.6", textAt(shown, "data", "from"))
	same(t, "America/Santiago", textAt(shown, "values", "k8up", "timezone"))
	same(t, true, k8up.Release.KeepObjects)
}
