package fleet_test

import (
	"crypto/sha1" //nolint:gosec // It is what Fleet's label holds.
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func fleetsRecordsAreTakenOver(t *testing.T, w *world) {
	takeOver(t, w, "recorded", func(_ *sourcetest.Repo, dir string) {
		name := "recorded-" + dir
		record := fleetsRecord(name, dir)
		w.spoke.Namespace(t, name)
		live := testbed.Parse(t, record.Manifest)[0]
		labels, annotations := live.GetLabels(), live.GetAnnotations()
		labels["app.kubernetes.io/managed-by"] = "Helm"
		annotations["meta.helm.sh/release-name"], annotations["meta.helm.sh/release-namespace"] = name, name
		live.SetNamespace(name)
		live.SetLabels(labels)
		live.SetAnnotations(annotations)
		testbed.Must(t, w.spoke.Client.Create(t.Context(), live))
		testbed.Must(t, w.helmRecords(name).Create(record))
	})
}

// fleetsOwnReleasesAreTakenOver also checks fleetsRecord against Fleet. Its command line is not packaged, so even CI may lack it.
func fleetsOwnReleasesAreTakenOver(t *testing.T, w *world) {
	program, err := exec.LookPath("fleetcli")
	if err != nil {
		t.Skip("needs Fleet's command line, as fleetcli on PATH")
	}
	takeOver(t, w, "deployed", func(git *sourcetest.Repo, dir string) {
		fleet := func(args ...string) {
			cmd := exec.CommandContext(t.Context(), program, args...)
			cmd.Dir, cmd.Env = git.Dir, append(cmd.Environ(), "KUBECONFIG="+w.spoke.Kubeconfig)
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("fleet %s: %v\n%s", args[0], err, output)
			}
		}
		name, bundleFile := "deployed-"+dir, filepath.Join(t.TempDir(), "bundle.yaml")
		fleet("apply", "-o", bundleFile, "deployed", dir)
		fleet("deploy", "--input-file", deploymentFile(t, bundleFile))

		stored, err := w.helmRecords(name).Get(name, 1)
		testbed.Must(t, err)
		essence := func(r *releasev1.Release) []any {
			return []any{r.Chart.Name(), r.Chart.Metadata.Annotations["fleet.cattle.io/bundle-id"], r.Config["value"], testbed.Parse(t, r.Manifest)}
		}
		if diff := cmp.Diff(essence(stored.(*releasev1.Release)), essence(fleetsRecord(name, dir))); diff != "" {
			t.Errorf("the record of %s (-Fleet +fleetsRecord):\n%s", name, diff)
		}
	})
}

// fleetsRecord is the Helm record that Fleet keeps of one of takeOver's bundles.
func fleetsRecord(name, dir string) *releasev1.Release {
	id, forced := "default-"+name, map[string]string{"raw": "namespace: " + name + ","}[dir]
	record := &releasev1.Release{
		Name: name, Namespace: name, Version: 1, Info: &releasev1.Info{Status: helmcommon.StatusDeployed},
		Chart: &chartv2.Chart{Metadata: &chartv2.Metadata{APIVersion: "v2", Name: name, Version: "v0.0.0+git-0123456789ab", Annotations: map[string]string{
			"fleet.cattle.io/bundle-id": name, "fleet.cattle.io/agent-namespace": "cattle-fleet-system",
			"fleet.cattle.io/service-account": "", "fleet.cattle.io/keep-resources": "false",
		}}},
		Manifest: fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, data: {value: 1.0.0 old},
  metadata: {name: %s, %s annotations: {objectset.rio.cattle.io/id: %s}, labels: {objectset.rio.cattle.io/hash: "%x"}}}`, name, forced, id, sha1.Sum([]byte(id))), //nolint:gosec // See the import.
	}
	if dir == "chart" {
		record.Chart.Metadata.Name, record.Chart.Metadata.Version, record.Config = "app", "1.0.0", map[string]any{"value": "old"}
	}
	return record
}

func (w *world) helmRecords(namespace string) *storage.Storage {
	return storage.Init(driver.NewSecrets(corev1client.NewForConfigOrDie(w.spoke.Config).Secrets(namespace)))
}

// takeOver has install put a repository's two bundles on the spoke as Fleet would, then gives the hub its GitRepo.
func takeOver(t *testing.T, w *world, repo string, install func(git *sourcetest.Repo, dir string)) {
	ns, raw, charted := w.workspace(t, repo), repo+"-raw", repo+"-chart"
	const config = "{defaultNamespace: %s, helm: {values: {value: %s}}}"
	files := map[string]string{
		"raw/fleet.yaml": "namespace: " + raw, "raw/a.yaml": configMap(raw, "1.0.0 old"), "chart/fleet.yaml": fmt.Sprintf(config, charted, "old"),
	}
	for name, content := range chart("1.0.0") {
		files["chart/"+name] = content
	}
	git := w.git.Repo(repo)
	commit := git.Commit(files)
	installed := map[string]*corev1.ConfigMap{}
	for dir, name := range map[string]string{"raw": raw, "chart": charted} {
		install(git, dir)
		installed[name] = w.value(t, name, name, "1.0.0 old")
	}

	w.apply(t, ns, "GitRepo", repo, `spec: {repo: %q, branch: main, pollingInterval: 1s, paths: [raw, chart]}`, git.URL)
	w.synced(t, ns, repo, commit)
	for name, was := range installed {
		now := w.value(t, name, name, "1.0.0 old")
		if now.UID != was.UID || !equality.Semantic.DeepDerivative(was.Labels, now.Labels) {
			t.Errorf("%s was not kept as it was:\n%s", name, cmp.Diff(was.ObjectMeta, now.ObjectMeta))
		}
		if release := w.view(t, ns, "real", name, fleetv1.Ready).Status.Release; release != fmt.Sprintf("%s/%[1]s:1", name) {
			t.Errorf("the takeover made revision %s", release)
		}
	}
	w.synced(t, ns, repo, git.Commit(map[string]string{"chart/fleet.yaml": fmt.Sprintf(config, charted, "new")}))
	if now := w.value(t, charted, charted, "1.0.0 new"); now.UID != installed[charted].UID {
		t.Error("the first upgrade made the object again")
	}
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.GitRepo](ns, repo)))
	w.spoke.AwaitGone(t, installed[raw])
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
