package subscription_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/appsub"
)

// The tests stand in for the Ansible operator: they serve its kind, and write each job's result.
const ansibleJobCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ansiblejobs.tower.ansible.com}
spec:
  group: tower.ansible.com
  names: {kind: AnsibleJob, plural: ansiblejobs}
  scope: Namespaced
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func hook(name string) string {
	return "apiVersion: tower.ansible.com/v1alpha1\nkind: AnsibleJob\nmetadata: {name: " + name + "}\n" +
		"spec: {job_template_name: " + name + ", tower_auth_secret: chosen-in-git, extra_vars: {ticket: 7}}\n"
}

func (f *fleet) serveAnsibleJobs() {
	f.hub.Install(f, func() ([]*unstructured.Unstructured, error) { return testbed.Parse(f, ansibleJobCRD), nil })
}

// awaitJob returns the job whose name starts with prefix, once the Subscription waits for it.
func (f *fleet) awaitJob(sub *appsv1.Subscription, prefix string) *unstructured.Unstructured {
	f.Helper()
	f.hub.AwaitCondition(f, sub, appsv1.ConditionReady, "False", appsv1.ReasonHookRunning, "/"+prefix)
	name := sub.Status.AnsibleJobs.LastPrehookJob
	if !strings.Contains(name, "/"+prefix) {
		name = sub.Status.AnsibleJobs.LastPosthookJob
	}
	job := &unstructured.Unstructured{}
	job.SetGroupVersionKind(appsub.AnsibleJob)
	testbed.Must(f, f.hub.Client.Get(f.Context(), appsub.Key("", name), job))
	return job
}

func (f *fleet) finish(job client.Object, result string) {
	f.Helper()
	f.patch(f.hub, job, fmt.Sprintf(`{"status": {"ansibleJobResult": {"status": %q}}}`, result))
}

func TestHooksRunAroundDelivery(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1"), "prehook/job.yaml": hook("before"), "posthook/job.yaml": hook("after")})
	sub := f.subscribe("", toRemote)
	f.awaitFault(sub, "prehook/job.yaml:1", "spec.hooksecretref")
	f.subscribe("", toRemote+", hooksecretref: {name: tower}")
	f.awaitFault(sub, "hook")
	f.serveAnsibleJobs()

	job := f.awaitJob(sub, "before-")
	if diff := cmp.Diff(map[string]any{
		"job_template_name": "before", "tower_auth_secret": "tower", "extra_vars": map[string]any{"ticket": int64(7), "target_clusters": []any{remote}},
	}, job.Object["spec"]); diff != "" {
		t.Error(diff)
	}
	f.finish(job, "failed")
	f.awaitFault(sub, appsv1.ReasonHookFailed, job.GetName())
	f.expect(f.spoke, "a", "")
	testbed.Must(t, f.hub.Client.Delete(t.Context(), job))
	f.awaitJob(sub, "before-")
	f.patch(f.hub, sub, `{"metadata": {"labels": {"subscription-pause": "true"}}}`)
	// The hub has seen the pause once it has answered a later edit.
	f.subscribe("", toRemote+", hooksecretref: {name: tower}, watchHelmNamespaceScopedResources: true")
	f.awaitJob(sub, "before-")
	f.finish(job, "successful")
	awaitView(f, sub, appsv1.PhasePreHookSuccessful, func() appsv1.SubscriptionPhase { return sub.Status.Phase })
	f.patch(f.hub, sub, `{"metadata": {"labels": null}}`)
	posthook := f.awaitJob(sub, "after-")
	f.expect(f.spoke, "a", "1")
	f.finish(posthook, "successful")
	f.awaitReady(sub)

	// A job that succeeded may be cleaned away, and does not run again.
	testbed.Must(t, f.hub.Client.Delete(t.Context(), job))
	f.restart()
	f.awaitReady(f.subscribe("", toRemote+", hooksecretref: {name: tower}"))
	f.hub.AwaitGone(t, job)

	repo.Commit(files{"a.yaml": configMap("a", "2")})
	f.awaitJob(sub, "before-")
	// A revision whose prehook has not succeeded must not go out as the last good one.
	repo.Commit(files{"a.yaml": "kind: [\n"})
	f.awaitFault(sub, "a.yaml")
	testbed.Consistently(t, f.holds(f.spoke, "a", "1"))
}
