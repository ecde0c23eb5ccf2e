package e2e

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
)

func TestAnotherPodTakesOverFromTheLeader(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "failover", "before", "spoke1")
	uid := app.runs(t, f.spoke1, "before")
	hub := metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: deploy.HubName}
	lease := &coordinationv1.Lease{ObjectMeta: hub}
	testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	leader := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: hub.Namespace, Name: *lease.Spec.HolderIdentity}}

	testbed.Must(t, f.hub.Client.Delete(t.Context(), leader))
	f.hub.AwaitGone(t, leader)
	testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	if holder := lease.Spec.HolderIdentity; holder != nil && *holder == leader.Name {
		t.Error("the leader stopped without giving up its Lease")
	}
	app.release(t, "after")
	app.keeps(t, f.spoke1, "after", uid)
}
