package fleet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/fleetsamples"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
)

func fleetsExamplesDeploy(t *testing.T, w *world) {
	testbed.Shared(t, "samples", "fleet")
	ns := w.workspace(t, "examples")
	examples := fleetsamples.Examples(w.root)
	for _, example := range examples {
		w.gitRepo(t, ns, example.Name, "", example.Files)
	}
	for _, example := range examples {
		// Deployments never become ready on a spoke with no nodes.
		w.view(t, ns, "real", example.Name, fleetv1.NotReady)
		for identity, want := range example.Expected(t, "prod", example.Name) {
			live := (&unstructured.Unstructured{Object: want}).DeepCopy()
			testbed.Must(t, w.spoke.Client.Get(t.Context(), client.ObjectKeyFromObject(live), live))
			if !equality.Semantic.DeepDerivative(want, live.Object) {
				t.Errorf("%s: %s:\n%s", example.Name, identity, cmp.Diff(want, live.Object))
			}
		}
		ours, theirs := await(t, w.hub, ns, example.Name, exists[fleetv1.Bundle]), example.Bundle(t)
		if diff := cmp.Diff(ownFiles(theirs), ownFiles(ours)); diff != "" {
			t.Errorf("%s: the Bundle's files (-Fleet +Axle):\n%s", example.Name, diff)
		}
	}
	// Their Deployments would keep the hub busy for as long as the test lasts.
	testbed.Must(t, w.hub.Client.DeleteAllOf(t.Context(), &fleetv1.GitRepo{}, client.InNamespace(ns)))
}

// ownFiles leaves out a fetched chart, whose directory is named after its address, and the fleet.yaml that old versions list.
func ownFiles(b *fleetv1.Bundle) map[string]string {
	files := map[string]string{}
	for _, resource := range b.Spec.Resources {
		if resource.Name != "fleet.yaml" && !strings.HasPrefix(resource.Name, ".chart/") {
			files[resource.Name] = resource.Content
		}
	}
	return files
}

// fleetsReleasesAreTakenOver needs Fleet's own command line, as fleetcli on PATH.
func fleetsReleasesAreTakenOver(t *testing.T, w *world) {
	program := testbed.Program(t, "fleetcli")
	ns := w.workspace(t, "takeover")
	files := map[string]string{
		"raw/fleet.yaml": "namespace: takeover-raw", "raw/a.yaml": configMap("takeover-raw", "1.0.0 old"),
		"chart/fleet.yaml": "{defaultNamespace: takeover-chart, helm: {values: {value: old}}}",
	}
	for name, content := range chart("1.0.0") {
		files["chart/"+name] = content
	}
	git := w.git.Repo("takeover")
	git.Commit(files)
	fleet := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = git.Dir, append(cmd.Environ(), "KUBECONFIG="+w.spoke.Kubeconfig)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("fleet %s: %v\n%s", args[0], err, output)
		}
	}
	installed := map[string]*corev1.ConfigMap{}
	for _, dir := range []string{"raw", "chart"} {
		name, scratch := "takeover-"+dir, t.TempDir()
		bundleFile := filepath.Join(scratch, "bundle.yaml")
		fleet("apply", "-o", bundleFile, "takeover", dir)
		fleet("deploy", "--input-file", deploymentFile(t, bundleFile))
		installed[name] = w.value(t, name, name, "1.0.0 old")
	}

	w.apply(t, ns, "GitRepo", "takeover", `spec: {repo: %q, branch: main, pollingInterval: 1s, paths: [raw, chart]}`, git.URL)
	w.synced(t, ns, "takeover", git.Git("rev-parse", "HEAD"))
	for name, was := range installed {
		now := w.value(t, name, name, "1.0.0 old")
		if now.UID != was.UID || !equality.Semantic.DeepDerivative(was.Labels, now.Labels) {
			t.Errorf("%s was not kept as it was:\n%s", name, cmp.Diff(was.ObjectMeta, now.ObjectMeta))
		}
		if release := w.view(t, ns, "real", name, fleetv1.Ready).Status.Release; release != fmt.Sprintf("%s/%[1]s:1", name) {
			t.Errorf("the takeover made revision %s", release)
		}
	}
	w.synced(t, ns, "takeover", git.Commit(map[string]string{"chart/fleet.yaml": "{defaultNamespace: takeover-chart, helm: {values: {value: new}}}"}))
	if now := w.value(t, "takeover-chart", "takeover-chart", "1.0.0 new"); now.UID != installed["takeover-chart"].UID {
		t.Error("the first upgrade made the object again")
	}
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.GitRepo](ns, "takeover")))
	w.spoke.AwaitGone(t, installed["takeover-raw"])
}

// deploymentFile writes what fleet target would: the Content and BundleDeployment of the Bundle in a file.
func deploymentFile(t *testing.T, bundleFile string) string {
	text, err := os.ReadFile(bundleFile)
	testbed.Must(t, err)
	b := &fleetv1.Bundle{}
	testbed.Must(t, yaml.Unmarshal(text, b))
	listing := bundle.Listing(b.Spec.Resources)
	content := &fleetv1.Content{Content: bundle.Compress(listing), SHA256Sum: bundle.Digest(listing)}
	content.Name = bundle.ContentName(content.SHA256Sum)
	view := &fleetv1.BundleDeployment{Spec: fleetv1.BundleDeploymentSpec{DeploymentID: content.Name + ":0", Options: b.Spec.BundleDeploymentOptions}}
	view.Name = b.Name
	content.SetGroupVersionKind(fleetv1.GroupVersion.WithKind("Content"))
	view.SetGroupVersionKind(fleetv1.GroupVersion.WithKind("BundleDeployment"))
	text = nil
	for _, obj := range []any{content, view} {
		document, err := yaml.Marshal(obj)
		testbed.Must(t, err)
		text = fmt.Appendf(text, "---\n%s", document)
	}
	testbed.Must(t, os.WriteFile(bundleFile+".deployment", text, 0o644))
	return bundleFile + ".deployment"
}
