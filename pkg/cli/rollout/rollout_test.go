package rollout_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/rollout"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/hub/delivery/deliverytest"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/replicaset"
)

// shop is a replica set on three clusters, of which the first is a canary and the others need approval.
type shop struct {
	*deliverytest.Fleet
	t     *testing.T
	cache string
}

func newShop(t *testing.T) *shop {
	hub := testbed.Start(t, testbed.Hub)
	hub.RunManager(t, func(ctx context.Context, mgr ctrl.Manager) error {
		engine, err := delivery.New(ctx, mgr, delivery.Options{})
		if err != nil {
			return err
		}
		return errors.Join(placement.Setup(ctx, mgr), replicaset.Setup(ctx, mgr, engine))
	}, delivery.Cache())
	s := &shop{Fleet: deliverytest.NewFleet(t, hub, "shop", 3), t: t, cache: t.TempDir()}
	s.RunAgents(t, deliverytest.FailOn("broken"))
	s.Apply(t, `
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: all, namespace: shop}, spec: {}}
---
{apiVersion: axlefleet.io/v1alpha1, kind: RolloutPolicy, metadata: {name: staged, namespace: shop},
 spec: {stages: [{name: canary, clusterSelector: {matchLabels: {index: "0"}}}, {name: production, approval: true}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader, namespace: shop},
 rules: [{apiGroups: [work.open-cluster-management.io], resources: [manifestworkreplicasets], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader, namespace: shop},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: User, name: editor}, {kind: User, name: admin}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: editor, namespace: shop},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: editor}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: admin, namespace: shop},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}, subjects: [{kind: User, name: admin}]}`)
	return s
}

func (s *shop) deliver(value string) {
	s.t.Helper()
	s.Apply(s.t, `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
 metadata: {name: web, namespace: shop, annotations: {axlefleet.io/rollout-policy: staged}},
 spec: {placementRefs: [{name: all}],
  manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: default}, data: {v: %s}}]}}}}`, value)
}

// try runs a command line, and fails unless it has that exit code and prints every text.
func (s *shop) try(line string, code int, texts ...string) (string, error) {
	var out strings.Builder
	args := append(strings.Fields("rollout "+line), "-n", "shop", "--kubeconfig", s.Kubeconfig, "--cache-dir", s.cache)
	got := command.Run(s.t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &out}, rollout.Commands)
	matches := got == code
	for _, text := range texts {
		matches = matches && strings.Contains(out.String(), text)
	}
	if !matches {
		return "", fmt.Errorf("axle rollout %s: want exit %d and %q, got exit %d:\n%s", line, code, texts, got, &out)
	}
	return out.String(), nil
}

func (s *shop) run(line string, code int, texts ...string) string {
	s.t.Helper()
	out, err := s.try(line, code, texts...)
	testbed.Must(s.t, err)
	return out
}

func (s *shop) await(line string, code int, texts ...string) {
	s.t.Helper()
	testbed.Eventually(s.t, func() error {
		_, err := s.try(line, code, texts...)
		return err
	})
}

func TestSteeringARollout(t *testing.T) {
	s := newShop(t)
	s.run("status web", 2, "is not KIND/NAME")
	s.run("status nonsense/web", 2, `no kind "nonsense"`)
	s.run("status mwrs/web", 1, `"web" not found`)
	s.run("status placement/all", 1, "has no rollout")

	s.deliver("first")
	s.run("status mwrs/web -w", 1, "stage 2 of 2 (production), awaiting approval", "Ready 1   Waiting 2", "Next: axle rollout approve")
	s.run("undo mwrs/web", 1, "no earlier revision")
	s.run("approve mwrs/web", 2, "send revision 1 to stage production", "pass --yes")
	s.run("approve mwrs/web --dry-run", 0, "(dry run)")
	s.await("pause mwrs/web --as editor", 1, "needs the right to update ManifestWorkReplicaSet web")
	record := &axlev1.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "manifestworkreplicaset-web"}}
	disown := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"ownerReferences":null}}`))
	if err := s.As(t, "editor").Patch(t.Context(), record, disown); !apierrors.IsForbidden(err) {
		t.Errorf("disowning a Rollout resets it, yet gave: %v", err)
	}
	s.run("approve mwrs/web --yes --as editor", 1, "needs the verb approve")
	testbed.Must(t, s.Has(t, "first", "shop-000")())
	s.await("approve mwrs/web --yes --as admin", 0, "approved to send revision 1")
	s.run("status manifestworkreplicasets web -w", 0, "Revision 1, complete", "Ready 3")
	s.run("approve mwrs/web", 0, "nothing to approve")

	s.run("pause mwrs/web", 0, "manifestworkreplicaset/web paused")
	s.deliver("broken")
	s.await("status mwrs/web", 0, "Revision 2, stage 1 of 2 (canary), paused", "Paused 3", "Next: axle rollout resume")
	testbed.Must(t, s.Has(t, "first", s.Clusters...)())
	s.run("resume mwrs/web", 0, "resumed")
	s.run("status mwrs/web -w", 1, "halted")
	want := `Revision 2, stage 1 of 2 (canary), halted: 1 failed, 0 allowed
  Failed 1   Waiting 2
     1  Deployment shop/cart: ImagePullBackOff   shop-000
     2  the rollout has halted   shop-001, shop-002
Next: deliver a newer revision, or axle rollout undo manifestworkreplicaset/web -n shop
`
	if diff := cmp.Diff(want, s.run("status mwrs/web", 1)); diff != "" {
		t.Error(diff)
	}

	s.run("undo mwrs/web --to-revision 7", 1, `no revision "7"`)
	s.run("undo mwrs/web", 0, "returns to revision 1")
	s.run("status mwrs/web -w", 0, "Revision 1, pinned", "Ready 3", "--cancel")
	testbed.Must(t, s.Has(t, "first", s.Clusters...)())
	s.run("history mwrs/web", 0, "NUMBER", "Current (pinned)", "Undone")
	s.run("status mwrs/web -o name", 0, "rollout.axlefleet.io/manifestworkreplicaset-web\n")
	s.run("history mwrs/web -o jsonpath={.kind}:{.spec.owner.name}", 0, "Rollout:web")
	s.run("undo mwrs/web --cancel", 0, "newest revision, 2")
	s.run("status mwrs/web -w -o json", 1, `"kind": "Rollout"`, `"reason": "Halted"`)
	s.run("undo mwrs/web --to-revision 1", 0)

	t.Log("a newer revision lifts the undo, and needs an approval of its own")
	s.deliver("mended")
	s.run("status mwrs/web -w", 1, "Revision 3", "awaiting approval")
	testbed.Must(t, s.Has(t, "mended", "shop-000")())
}
