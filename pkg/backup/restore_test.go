package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/backup"
	backupcli "github.com/axlefleet/axle/pkg/cli/backup"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/installer"
)

const (
	hostKind       = "metal3.io/v1alpha1 BareMetalHost "
	deploymentKind = "hive.openshift.io/v1 ClusterDeployment "
	siteKind       = "siteconfig.open-cluster-management.io/v1alpha1 ClusterInstance "
	configKind     = "tenantoperator.stakater.com/v1beta1 IntegrationConfig "
	subscription   = "apps.open-cluster-management.io/v1 Subscription shop web"
	work           = "work.open-cluster-management.io/v1 ManifestWork denied app"
	fromBackup     = "axlefleet.io/from-backup"
	hostPause      = "baremetalhost.metal3.io/paused"
	// payloads is more than a page.
	payloads = 20
)

type hub struct {
	*testbed.Cluster
	t *testing.T
}

// find takes "apiVersion kind namespace name", and returns nil for an object that is absent.
func (h hub) find(id string) *unstructured.Unstructured {
	h.t.Helper()
	parts, obj := strings.Split(id, " "), &unstructured.Unstructured{}
	obj.SetAPIVersion(parts[0])
	obj.SetKind(parts[1])
	if err := h.Client.Get(h.t.Context(), client.ObjectKey{Namespace: parts[2], Name: parts[3]}, obj); err != nil {
		testbed.Must(h.t, client.IgnoreNotFound(err))
		return nil
	}
	return obj
}

func (h hub) axle(wantCode int, args ...string) string {
	h.t.Helper()
	var out bytes.Buffer
	streams := genericiooptions.IOStreams{Out: &out, ErrOut: &out}
	if code := command.Run(h.t.Context(), append(args, "--kubeconfig", h.Kubeconfig), streams, backupcli.Commands); code != wantCode {
		h.t.Fatalf("axle %v: exit code %d, want %d:\n%s", args, code, wantCode, &out)
	}
	return out.String()
}

func (h hub) populate() {
	t := h.t
	objects, err := testbed.Files("testdata/hub.yaml")()
	testbed.Must(t, err)
	for _, obj := range objects {
		status := obj.Object["status"]
		testbed.Must(t, kube.Apply(t.Context(), h.Client, "author", obj))
		if obj.Object["status"] = status; status != nil {
			testbed.Must(t, h.Client.Status().Update(t.Context(), obj))
		}
	}
	h.Apply(t, `
{apiVersion: v1, kind: Secret, metadata: {name: admin, namespace: live, ownerReferences: [
  {apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, name: live, uid: %[1]s}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: stray, namespace: live, ownerReferences: [{apiVersion: v1, kind: Namespace, name: unrelated, uid: %[2]s}]}}
---
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: live, annotations: {axlefleet.io/imported-with: "%[1]s,self"}}, spec: {}}`,
		h.find(deploymentKind+"live live").GetUID(), h.find("v1 Namespace  unrelated").GetUID())
	testbed.Must(t, h.Client.Delete(t.Context(), h.find("v1 Secret shop leaving")))
	for i := range payloads {
		h.Apply(t, `{apiVersion: axlefleet.io/v1alpha1, kind: Payload, metadata: {name: a%063x}, spec: {chunks: 1, size: 3, data: "+/+/"}}`, i)
	}
	testbed.Eventually(t, func() error {
		younger := h.Apply(t, `{apiVersion: tenantoperator.stakater.com/v1beta1, kind: IntegrationConfig, metadata: {name: a-younger, namespace: shop}, spec: {}}`)[0]
		if younger.GetCreationTimestamp() != h.find(configKind+"shop z-older").GetCreationTimestamp() {
			return nil
		}
		return errors.Join(errors.New("the two are of one age"), h.Client.Delete(t.Context(), younger))
	})
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestBackupIsRestoredHoweverOftenThatIsInterrupted(t *testing.T) {
	old, fresh := hub{testbed.Start(t, testbed.Hub, installer.CRDs), t}, hub{testbed.Start(t, testbed.Hub), t}
	old.populate()
	file, other := filepath.Join(t.TempDir(), "hub.backup"), filepath.Join(t.TempDir(), "other.backup")
	testbed.Must(t, os.WriteFile(file, []byte("earlier"), 0o644)) //nolint:gosec // The backup must not take this mode over.
	old.axle(1, "backup", file, "--include-namespaces", "misspelt")
	if left, _ := os.ReadDir(filepath.Dir(file)); len(left) != 1 || string(read(t, file)) != "earlier" {
		t.Errorf("a failed backup left %v, or spoilt the earlier one", left)
	}
	holds(t, old.axle(0, "backup", file), "being deleted: Secret shop/leaving")
	old.axle(0, "backup", other)
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
		t.Errorf("the backup is %v (%v), want mode 0600", info, err)
	}

	holds(t, old.axle(1, "restore", file), "the hub is not empty")
	holds(t, fresh.axle(1, "restore", file), "does not serve: BareMetalHost of metal3.io/v1alpha1")
	fresh.Install(t, installer.CRDs)
	fresh.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Secret, metadata: {name: git, namespace: shop}, stringData: {password: new}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: siteconfig-operator-configuration, namespace: open-cluster-management}, data: {allowReinstalls: "false"}}`)
	holds(t, fresh.axle(0, "restore", file, "--dry-run"), "Nothing was written", "agents cannot reconnect")
	if fresh.find("v1 ConfigMap open-cluster-management axle-restore") != nil || fresh.find("v1 Namespace  live") != nil {
		t.Fatal("a refused restore or a dry run wrote something")
	}

	stopped := fresh.guard()
	fresh.interrupt(file)
	holds(t, fmt.Sprint(<-stopped, <-fresh.guard()), "the hub is being restored")
	holds(t, fresh.axle(1, "restore", other), "part of another backup")
	holds(t, fresh.axle(1, "backup", other), "the hub is being restored")
	advice := fresh.axle(0, "restore", file)
	holds(t, advice, "\n  BareMetalHost hosts/spare\n")
	holds(t, advice, "\n  Rollout open-cluster-management/tenant-purging\n")
	holds(t, fresh.axle(1, "restore", file), "the hub is not empty")
	compare(old, fresh)
}

func read(t *testing.T, file string) []byte {
	content, err := os.ReadFile(file)
	testbed.Must(t, err)
	return content
}

// guard runs a manager as the hub does, and yields why it ended.
func (h hub) guard() <-chan error {
	mgr, err := kube.NewManager(h.ServiceAccount(h.t, "open-cluster-management", "axle-hub"))
	testbed.Must(h.t, err)
	ended := make(chan error, 1)
	if err := backup.Guard(h.t.Context(), mgr); err != nil {
		ended <- err
		return ended
	}
	go func() { ended <- mgr.Start(h.t.Context()) }()
	return ended
}

// interrupt cuts restores short, each later than the last, until one has done all but its last write.
func (h hub) interrupt(file string) {
	t := h.t
	archive, err := backup.Open(bytes.NewReader(read(t, file)))
	testbed.Must(t, err)
	errCut, errLast := errors.New("cut"), errors.New("last")
	for writes := int64(2); !errors.Is(err, errLast); writes += writes/2 + 1 {
		var made atomic.Int64
		unlessCut := func(write func() error) error {
			if made.Add(1) > writes {
				return errCut
			}
			return write()
		}
		flaky := interceptor.NewClient(h.Client, interceptor.Funcs{
			Create: func(ctx context.Context, c client.WithWatch, obj client.Object, o ...client.CreateOption) error {
				return unlessCut(func() error { return c.Create(ctx, obj, o...) })
			},
			Patch: func(ctx context.Context, c client.WithWatch, obj client.Object, p client.Patch, o ...client.PatchOption) error {
				return unlessCut(func() error { return c.Patch(ctx, obj, p, o...) })
			},
			SubResourcePatch: func(ctx context.Context, c client.Client, _ string, obj client.Object, p client.Patch, o ...client.SubResourcePatchOption) error {
				return unlessCut(func() error { return c.Status().Patch(ctx, obj, p, o...) })
			},
			Delete: func(context.Context, client.WithWatch, client.Object, ...client.DeleteOption) error { return errLast },
		})
		if _, err = backup.Restore(t.Context(), flaky, archive, backup.Options{Progress: func(string) {}}); !errors.Is(err, errCut) && !errors.Is(err, errLast) {
			t.Fatalf("after %d writes: %v", writes, err)
		}
		host := h.find(hostKind + "hosts host")
		if host != nil && host.GetAnnotations()[hostPause] == "" && (host.Object["status"] == nil || h.find(work) == nil) {
			t.Fatalf("after %d writes, Metal3 could act on a host before all is restored", writes)
		}
	}
}

func compare(old, fresh hub) {
	t := old.t
	check := func(what string, want, got any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", what, diff)
		}
	}
	for id, added := range map[string]map[string]string{
		siteKind + "live live":       {fromBackup: "true"},
		deploymentKind + "live live": nil, hostKind + "hosts host": nil, "v1 Namespace  denied": nil,
		"v1 ConfigMap open-cluster-management siteconfig-operator-configuration": nil,
		siteKind + "installing installing":                                       {"clusterinstance.siteconfig.open-cluster-management.io/paused": "true", fromBackup: "true"},
		deploymentKind + "installing installing":                                 {"hive.openshift.io/reconcile-pause": "true"},
		hostKind + "installing host":                                             {hostPause: "true"},
		hostKind + "hosts spare":                                                 {hostPause: "true"},
	} {
		want, got := old.find(id), fresh.find(id)
		for _, obj := range []*unstructured.Unstructured{want, got} {
			obj.SetUID("")
			obj.SetResourceVersion("")
			obj.SetCreationTimestamp(metav1.Time{})
			obj.SetManagedFields(slices.DeleteFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "axle-restore" }))
		}
		want.SetAnnotations(added)
		check(id, want, got)
	}
	for _, id := range []string{"v1 Secret unrelated private", hostKind + "unrelated hubs-own", "v1 Secret shop leaving"} {
		check(id+" is absent", true, fresh.find(id) == nil)
	}
	paused, _, _ := unstructured.NestedBool(fresh.find("axlefleet.io/v1alpha1 Rollout open-cluster-management tenant-purging").Object, "spec", "paused")
	check("a purging tenant's rollout is paused", true, paused)
	uid := fresh.find(deploymentKind + "live live").GetUID()
	check("an owner", uid, fresh.find("v1 Secret live admin").GetOwnerReferences()[0].UID)
	check("an owner that was not saved", 0, len(fresh.find("v1 Secret live stray").GetOwnerReferences()))
	check("a UID in an annotation", map[string]string{"axlefleet.io/imported-with": string(uid) + ",self"},
		fresh.find("cluster.open-cluster-management.io/v1 ManagedCluster  live").GetAnnotations())
	check("a user's Subscription gains no mark", 0, len(fresh.find(subscription).GetAnnotations()))
	original, _, _ := unstructured.NestedString(fresh.find(subscription).Object, "status", "originalUID")
	check("what its releases are named after", old.find(subscription).GetUID(), types.UID(original))
	check("a work's generations", map[string]string{"axlefleet.io/generation": "1", axlev1.RestoredAnnotation: "1"}, fresh.find(work).GetAnnotations())
	conditions, _, _ := unstructured.NestedSlice(fresh.find(work).Object, "status", "conditions")
	for i, want := range []int64{1, 0} {
		check("the generation of a condition", want, conditions[i].(map[string]any)["observedGeneration"])
	}
	check("the oldest stays so", -1, fresh.find(configKind+"shop z-older").GetCreationTimestamp().Compare(fresh.find(configKind+"shop a-younger").GetCreationTimestamp().Time))

	kept, stored := &corev1.Secret{}, &axlev1.PayloadList{}
	testbed.Must(t, errors.Join(fresh.Client.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "git"}, kept), fresh.Client.List(t.Context(), stored)))
	check("a Secret that was there", "new", string(kept.Data["password"]))
	check("payloads", payloads, len(stored.Items))
}
