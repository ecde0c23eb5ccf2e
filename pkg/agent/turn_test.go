package agent

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
)

func TestAnAgentWaitsOnlyForAnOlderOneThatRuns(t *testing.T) {
	now := time.Now()
	at := func(seconds time.Duration) *metav1.Time { return &metav1.Time{Time: now.Add(seconds * time.Second)} }
	for name, c := range map[string]struct {
		created, ends *metav1.Time
		phase         corev1.PodPhase
		want          bool
	}{
		"older":                     {at(-9), nil, corev1.PodRunning, false},
		"as old, and first by name": {at(0), nil, corev1.PodRunning, false},
		"stopping":                  {at(-9), at(5), corev1.PodRunning, false},
		"on a lost node":            {at(-9), at(-5), corev1.PodRunning, true},
		"evicted":                   {at(-9), nil, corev1.PodFailed, true},
		"unable to pull its image":  {at(-9), nil, corev1.PodPending, true},
		"younger":                   {at(1), nil, corev1.PodRunning, true},
	} {
		pods := []corev1.Pod{
			{ObjectMeta: metav1.ObjectMeta{Name: "own", CreationTimestamp: *at(0)}},
			{ObjectMeta: metav1.ObjectMeta{Name: "other", CreationTimestamp: *c.created, DeletionTimestamp: c.ends}, Status: corev1.PodStatus{Phase: c.phase}},
		}
		if got := hasTurn("own", pods, now); got != c.want {
			t.Errorf("beside a pod that is %s: got %v", name, got)
		}
	}
}

func TestAnAgentDoesNotWaitForOneThatKeepsCrashing(t *testing.T) {
	crashing := corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
		{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}},
	}}
	if !hasTurn("own", []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "older"}, Status: crashing}, {ObjectMeta: metav1.ObjectMeta{Name: "own"}}}, time.Now()) {
		t.Error("the agent waits")
	}
}

func TestANewAgentIsReadyOnlyOnceTheHubAnswersAndStartsWhenTheOldHasGone(t *testing.T) {
	cluster := testbed.Start(t, testbed.Hub)
	cluster.Namespace(t, join.AgentNamespace)
	cluster.Apply(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %s}}`, join.AgentNamespace)
	old := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: join.AgentNamespace, Name: "old", Labels: map[string]string{"app.kubernetes.io/name": "axle-klusterlet"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "klusterlet", Image: "axle"}}},
	}
	testbed.Must(t, cluster.Client.Create(t.Context(), old))
	old.Status.Phase = corev1.PodRunning
	testbed.Must(t, cluster.Client.Status().Update(t.Context(), old))
	t.Setenv("POD_NAME", "new")
	hub := rest.CopyConfig(cluster.Config)
	hub.Impersonate.UserName = "agent"
	var ready, started atomic.Bool
	testbed.Go(t, func(ctx context.Context) error {
		defer started.Store(true)
		return takeOver(ctx, cluster.Config, hub, "spoke", &ready)
	})
	is := func(wantReady, wantStarted bool) func() error {
		return func() error {
			if ready.Load() != wantReady || started.Load() != wantStarted {
				return errors.New("the new agent is too early or too late")
			}
			return nil
		}
	}
	testbed.Consistently(t, is(false, false))
	cluster.Apply(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: agent},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "axle:agent"}, subjects: [{kind: User, name: agent}]}`)
	testbed.Eventually(t, is(true, false))
	testbed.Must(t, cluster.Client.Delete(t.Context(), old, client.GracePeriodSeconds(0)))
	testbed.Eventually(t, is(true, true))
}
