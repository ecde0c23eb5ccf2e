package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/local"
	"github.com/axlefleet/axle/pkg/showback"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

var releaseToRecord = flag.String("record-release", "", "have the restore test add what this build stores to testdata/releases, under this name")

const (
	releases   = "testdata/releases"
	ledgerFile = "clusters/hub/claims/showback/showback.db"
)

// recordRelease saves what this build stores: its objects, and of its folder all but keys, ports and etcd's own files.
func (f fleet) recordRelease(t *testing.T) {
	if *releaseToRecord == "" {
		return
	}
	dir, archive := filepath.Join(testbed.Root(), "e2e", releases, *releaseToRecord), filepath.Join(t.TempDir(), "hub.backup")
	save := func(name string, content []byte) {
		testbed.Must(t, errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700), os.WriteFile(filepath.Join(dir, name), content, 0o600)))
	}
	f.axle(t, "backup", archive)
	save("hub.backup", withoutKubeconfigs(t, readFile(t, archive)))
	save("folder/axle.json", readFile(t, filepath.Join(string(f.Folder), "axle.json")))
	var layout strings.Builder
	for _, pattern := range []string{"*.key", "*.crt", "*.json", "etcd/member/snap/db"} {
		paths, err := filepath.Glob(filepath.Join(string(f.Folder), "clusters/hub", pattern))
		testbed.Must(t, err)
		for _, path := range paths {
			fmt.Fprintln(&layout, strings.TrimPrefix(path, string(f.Folder)+"/"))
		}
	}
	save("layout.txt", []byte(layout.String()))

	save("folder/"+ledgerFile, nil)
	books, err := ledger.OpenSQLite(t.Context(), filepath.Join(dir, "folder", ledgerFile))
	testbed.Must(t, err)
	day := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	rates := map[showback.Account]showback.Amounts{{Cluster: "depot", Tenant: "packers", Namespace: "packers-dev"}: {CPU: decimal.NewFromInt(3)}}
	testbed.Must(t, errors.Join(books.Book(t.Context(), ledger.Entry{Cluster: "depot", From: day, To: day.AddDate(0, 0, 1), Rates: rates}), books.Close()))
}

func withoutKubeconfigs(t *testing.T, archive []byte) []byte {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	testbed.Must(t, err)
	text, err := io.ReadAll(unzipped)
	testbed.Must(t, err)
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	_, err = zipped.Write(regexp.MustCompile(`"kubeconfig":"[^"]*"`).ReplaceAll(text, []byte(`"kubeconfig":""`)))
	testbed.Must(t, errors.Join(err, zipped.Close()))
	return out.Bytes()
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	testbed.Must(t, err)
	return content
}

func TestWhatEarlierReleasesStoredIsOpenedAndNothingIsSentAgain(t *testing.T) {
	t.Parallel()
	recorded, err := os.ReadDir(releases)
	testbed.Must(t, err)
	for _, release := range recorded {
		t.Run(release.Name(), func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Join(releases, release.Name()))
			testbed.Must(t, err)
			openRelease(t, dir)
		})
	}
}

func openRelease(t *testing.T, dir string) {
	f := ownFleet(t)
	testbed.Must(t, os.CopyFS(string(f.Folder), os.DirFS(filepath.Join(dir, "folder"))))
	f.up(t)
	for path := range strings.FieldsSeq(string(readFile(t, filepath.Join(dir, "layout.txt")))) {
		if _, err := os.Stat(filepath.Join(string(f.Folder), path)); err != nil {
			t.Errorf("that release's file would be ignored: %v", err)
		}
	}
	f.axle(t, "restore", filepath.Join(dir, "hub.backup"))
	testbed.Eventually(t, func() error {
		out, err := axle(scratch, "costs", "--from", "2020-01-01", "--to", "2020-01-02", "--kubeconfig", f.hub.Kubeconfig)
		if err == nil && !strings.Contains(out, "72.00") {
			return fmt.Errorf("a day at 3 an hour costs:\n%s", out)
		}
		return err
	})
	f.hub.Quiet(t)
	// Each was restored at generation 1. A changed work could restart a workload, and a changed host reinstall it.
	stored := identities(t, f.hub, "work.open-cluster-management.io/v1 ManifestWork", "metal3.io/v1alpha1 BareMetalHost",
		"hive.openshift.io/v1 ClusterDeployment", "extensions.hive.openshift.io/v1beta1 AgentClusterInstall")
	for name, identity := range stored {
		if !strings.HasSuffix(identity, "generation 1") {
			t.Errorf("%s was rewritten: %s", name, identity)
		}
	}
	if want := 9; len(stored) != want {
		t.Errorf("want %d works and objects of the site, got %v", want, stored)
	}

	// The banner is held at a revision that only its history has, until the undo is cancelled.
	for _, value := range []string{"one", "two"} {
		testbed.Eventually(t, func() error {
			works := &workv1.ManifestWorkList{}
			err := f.hub.Client.List(t.Context(), works, client.MatchingLabels{workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey: "stock.banner"})
			if err == nil && (len(works.Items) != 1 || !bytes.Contains(works.Items[0].Spec.Workload.Manifests[0].Raw, []byte(`"`+value+`"`))) {
				return fmt.Errorf("the banner is not %s: %v", value, works.Items)
			}
			return err
		})
		if value == "one" {
			f.axle(t, "rollout", "undo", "--cancel", "manifestworkreplicaset/banner", "-n", "stock")
		}
	}
}

func TestUpRefusesAFolderOfANewerFormat(t *testing.T) {
	dir := t.TempDir()
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "axle.json"), []byte(`{"format": 1000}`), 0o600))
	_, err := axle(dir, "up", "--dir", dir)
	mustHold(t, fmt.Sprint(err), "has format 1000", "use a newer axle")
}

const goodAgent = "registry.example.com/axle:v2"

// goodAgentRuns waits until a spoke's only agent is a running one with that image.
func goodAgentRuns(t *testing.T, spoke *testbed.Cluster) {
	t.Helper()
	testbed.Eventually(t, func() error {
		pods := &corev1.PodList{}
		err := spoke.Client.List(t.Context(), pods, client.InNamespace(agentNamespace().Name))
		if err == nil && (len(pods.Items) != 1 || pods.Items[0].Spec.Containers[0].Image != goodAgent || pods.Items[0].Status.Phase != corev1.PodRunning) {
			return fmt.Errorf("the agent is not one pod of %s: %v", goodAgent, pods.Items)
		}
		return err
	})
}

func TestAgentsAreUpgradedInStagesAndABadImageIsUndone(t *testing.T) {
	const bad, subject = "registry.invalid/axle:v3", "manifestworkreplicaset/klusterlet"
	f := sharedFleet(t)
	upgrade := func(image string) {
		f.axle(t, "upgrade-agents", "--image", image, "--selector", "name in (spoke1, spoke2, local-cluster)", "--canary", "name=spoke2", "--soak", "0s")
	}
	rollout := &axlev1.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: "open-cluster-management-upgrades", Name: "manifestworkreplicaset-klusterlet"}}
	_, err := axle(scratch, "upgrade-agents", "--image", bad, "--all", "--canary", "name=mistyped", "--kubeconfig", f.Kubeconfig(local.Hub))
	mustHold(t, fmt.Sprint(err), "no available cluster matches")
	upgrade(goodAgent)
	goodAgentRuns(t, f.spoke2)
	goodAgentRuns(t, f.spoke1)
	if f.hub.AwaitCondition(t, rollout, "Ready", "True", "Complete"); rollout.Status.Ready != "2/2" {
		t.Errorf("the upgrade is ready on %s, and should leave the hub's own agent alone", rollout.Status.Ready)
	}

	upgrade(bad)
	f.hub.AwaitCondition(t, rollout, "Stalled", "True", "Halted")
	mustHold(t, fmt.Sprint(rollout.Status.Causes), "ImagePullBackOff", "spoke2")
	goodAgentRuns(t, f.spoke1)
	f.axle(t, "rollout", "undo", subject, "-n", rollout.Namespace)
	f.hub.AwaitCondition(t, rollout, "Ready", "True", "RolledBack")
	goodAgentRuns(t, f.spoke2)

	set := &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: rollout.Namespace, Name: "klusterlet"}}
	testbed.Must(t, f.hub.Client.Delete(t.Context(), set))
	testbed.Eventually(t, func() error {
		works := &workv1.ManifestWorkList{}
		err := f.hub.Client.List(t.Context(), works, client.MatchingLabels{workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey: "open-cluster-management-upgrades.klusterlet"})
		if err == nil && len(works.Items) > 0 {
			return errors.New("the upgrade's works are still there")
		}
		return err
	})
	for _, spoke := range []*testbed.Cluster{f.spoke1, f.spoke2} {
		testbed.Must(t, spoke.Client.Get(t.Context(), client.ObjectKey{Namespace: agentNamespace().Name, Name: "klusterlet"}, &appsv1.Deployment{}))
		goodAgentRuns(t, spoke)
	}
}
