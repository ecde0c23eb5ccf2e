package testbed_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

func TestEmbeddedServerBehavesAsKubernetes(t *testing.T) {
	cluster := testbed.Start(t, testbed.Hub)
	version, err := discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerVersion()
	testbed.Must(t, err)
	if !strings.HasPrefix(version.GitVersion, "v1."+version.Minor+".") {
		t.Errorf("the server reports version %q", version.GitVersion)
	}

	owner := cluster.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: owner, namespace: default}, spec: {}}`)[0]
	owned := cluster.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: owned, namespace: default,
  ownerReferences: [{apiVersion: %s, kind: Placement, name: owner, uid: %s}]}}`, owner.GetAPIVersion(), owner.GetUID())[0]
	testbed.Must(t, cluster.Client.Delete(t.Context(), owner))
	cluster.AwaitGone(t, owned)

	testbed.Eventually(t, func() error {
		return cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "default"}, &corev1.ServiceAccount{})
	})
	if got := cluster.Writes(t)["DELETE placements"]; got != 1 {
		t.Errorf("counted %d deletions of the Placement, want 1", got)
	}
	cluster.Settle(t, func() {})
}
