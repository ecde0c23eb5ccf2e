package subscription_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	applicationv1 "github.com/axlefleet/axle/apis/application/v1beta1"
	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// sample reads a published file, with every source in it pointed at the test's own server.
func (f *fleet) sample(name, pathname string) []*unstructured.Unstructured {
	f.Helper()
	objects, err := testbed.Files(testbed.Shared(f, "samples", "apps", name+".yaml"))()
	testbed.Must(f, err)
	for _, obj := range objects {
		if kind, _, _ := unstructured.NestedString(obj.Object, "spec", "type"); obj.GetKind() == "Channel" && kind != "Namespace" {
			testbed.Must(f, unstructured.SetNestedField(obj.Object, pathname, "spec", "pathname"))
		}
	}
	return objects
}

// create does what kubectl apply -n namespace would, once the namespaces exist, and returns the Subscription.
func (f *fleet) create(namespace string, objects []*unstructured.Unstructured) *appsv1.Subscription {
	f.Helper()
	sub := &appsv1.Subscription{}
	for _, obj := range objects {
		if obj.GetKind() == "Namespace" {
			f.hub.Namespace(f, obj.GetName())
			continue
		}
		if obj.GetNamespace() == "" {
			obj.SetNamespace(namespace)
		}
		f.hub.Namespace(f, obj.GetNamespace())
		testbed.Must(f, f.hub.Client.Create(f.Context(), obj))
		if obj.GetKind() == "Subscription" {
			sub.ObjectMeta = metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}
		}
		f.Cleanup(func() {
			testbed.Must(f, client.IgnoreNotFound(f.hub.Client.Delete(context.WithoutCancel(f.Context()), obj)))
		})
	}
	return sub
}

const (
	setBinding = `
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {namespace: %s, name: %[2]s}
spec: {clusterSet: %[2]s}`
	inSet = "cluster.open-cluster-management.io/clusterset: "

	policyCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: policies.policy.open-cluster-management.io}
spec:
  group: policy.open-cluster-management.io
  names: {kind: Policy, plural: policies}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`
	policy = "apiVersion: policy.open-cluster-management.io/v1\nkind: Policy\nmetadata: {name: baseline}\n"
)

// The samples of ManifestWorkReplicaSet are tested with that kind.
func TestPublishedSamples(t *testing.T) {
	testbed.Shared(t, "samples", "apps")
	shared := newFleet(t)
	shared.hub.Install(t, func() ([]*unstructured.Unstructured, error) { return testbed.Parse(t, policyCRD), nil })
	for name, check := range map[string]func(*fleet, *sourcetest.Repo){
		"git-placementrule and kustomize-override": gitPlacementRuleSamples,
		"git-placement":                gitPlacementSample,
		"cluster-override":             clusterOverrideSample,
		"local":                        localSample,
		"application-bundle":           applicationBundleSample,
		"ansible-hooks":                ansibleHooksSample,
		"helm":                         helmSamples,
		"timewindow-namespace-channel": timeWindowSample,
		"placement-addon-score":        addOnScoreSample,
		"manifestwork":                 manifestWorkSample,
	} {
		t.Run(name, func(t *testing.T) {
			f := *shared
			f.T = t
			check(&f, sourcetest.NewGit(t).Repo("sample"))
		})
	}
}

func gitPlacementRuleSamples(f *fleet, repo *sourcetest.Repo) {
	f.register(remote, "usage: development", "cloud: Amazon", "region: eu-central-1")
	repo.Commit(files{
		"cloud-provider/kustomization.yaml":    "resources: [unwanted.yaml]",
		"cloud-provider/service.yaml":          configMap("service", "1"),
		"cloud-provider/deployment-a-eu1.yaml": configMap("eu1", "1"),
	})
	sub := f.create("", f.sample("git-placementrule", repo.URL))
	f.awaitFault(sub, appsv1.ReasonFetchFailed, "master")
	f.awaitReady(f.create("", f.sample("kustomize-override", "")))
	f.expect(f.spoke, "provider/eu1", "1")

	repo.Git("checkout", "--quiet", "-b", "master")
	f.awaitFault(sub, `no directory "book-import/app"`)
	repo.Commit(files{"book-import/app/a.yaml": configMap("a", "1")})
	f.await(f.spoke, "book-import/a", "1")
	f.expect(f.hub, "book-import/a", "")

	// The rule drops a cluster that is offline, but the application stays there.
	f.setAvailable(remote, metav1.ConditionUnknown)
	report := &reportv1.SubscriptionReport{ObjectMeta: metav1.ObjectMeta{Namespace: sub.Namespace, Name: sub.Name}}
	awaitView(f, report, true, func() bool { return len(report.Results) == 1 && report.Results[0].State == "Offline" })
	testbed.Consistently(f, f.holds(f.spoke, "book-import/a", "1"))
	f.setAvailable(remote, metav1.ConditionTrue)
}

func gitPlacementSample(f *fleet, repo *sourcetest.Repo) {
	f.register(remote)
	f.register(local, inSet+"hubs")
	repo.Commit(files{"busybox/a.yaml": configMap("a", "1")})
	f.hub.Apply(f, setBinding, f.namespace, "default")
	sub := f.create(f.namespace, f.sample("git-placement", repo.URL))
	f.awaitFault(sub, `no directory "PATH"`)
	f.patch(f.hub, sub, fmt.Sprintf(`{"metadata": {"annotations": {%q: "busybox"}}}`, appsv1.AnnotationGitHubPath))
	f.await(f.spoke, "a", "1")
}

func clusterOverrideSample(f *fleet, repo *sourcetest.Repo) {
	repo.Commit(files{"examples/remote-git-sub-op/a.yaml": configMap("nginx", "1")})
	f.awaitReady(f.create("", f.sample("cluster-override", repo.URL)))
	f.expect(f.spoke, "test-10/nginx", "1")
	f.expect(f.spoke, "default/nginx", "")
	f.expect(f.hub, "default/nginx", "1")
}

func localSample(f *fleet, repo *sourcetest.Repo) {
	repo.Commit(files{"stable/AC/policy.yaml": policy, "stable/a.yaml": configMap("a", "1")})
	sub := f.create("policies", f.sample("local", repo.URL))
	f.awaitReady(sub)
	f.expect(f.hub, "policies/a", "1")
	if sub.Status.Phase != appsv1.PhaseSubscribed || sub.Status.Message != "Active" {
		f.Errorf("phase %s, message %s", sub.Status.Phase, sub.Status.Message)
	}
}

func applicationBundleSample(f *fleet, repo *sourcetest.Repo) {
	const name = "policy-generator-demo"
	repo.Commit(files{"policygenerator/kustomize/kustomization.yaml": "resources: [policy.yaml]", "policygenerator/kustomize/policy.yaml": policy})
	sub := f.create("", f.sample("application-bundle", repo.URL))
	f.awaitResults(metav1.ObjectMeta{Namespace: sub.Namespace, Name: sub.Name}, "local-cluster=deployed")
	app := &applicationv1.Application{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name}}
	awaitView(f, app, "1/1", func() string { return app.Status.ComponentsReady })
	testbed.Must(f, f.hub.Client.Get(f.Context(), client.ObjectKey{Namespace: name, Name: "baseline"}, testbed.Parse(f, policy)[0]))

	f.patch(f.hub, sub, fmt.Sprintf(`{"metadata": {"annotations": {%q: "false"}}}`, appsv1.AnnotationClusterAdmin))
	f.awaitFault(sub, "Policy", "only a subscription-admin")
}

func ansibleHooksSample(f *fleet, repo *sourcetest.Repo) {
	f.register(remote, "region: centralus")
	f.serveAnsibleJobs()
	repo.Git("checkout", "--quiet", "-b", "master")
	repo.Commit(files{"ansible/pacman/a.yaml": configMap("a", "1"), "ansible/pacman/prehook/job.yaml": hook("ticket")})
	job := f.awaitJob(f.create("", f.sample("ansible-hooks", repo.URL)), "ticket-")
	if secret, _, _ := unstructured.NestedString(job.Object, "spec", "tower_auth_secret"); secret != "toweraccess" {
		f.Errorf("the job uses Secret %q", secret)
	}
	f.expect(f.spoke, "pacman/a", "")
	f.finish(job, "successful")
	f.await(f.spoke, "pacman/a", "1")
}

func helmSamples(f *fleet, _ *sourcetest.Repo) {
	f.register(remote, inSet+"mcsm-demo")
	repository := sourcetest.NewCharts(f)
	publish := func(name, version, shown string) {
		content := chart("", name, version)
		content["templates/map.yaml"] = configMap("{{ .Release.Name }}", "{{ .Chart.Version }} {{ .Values."+shown+" }}")
		repository.Add(content)
	}
	publish("istio-operator", "1.11.3", "watchedNamespaces")
	publish("istio-operator", "1.12.0", "watchedNamespaces")
	publish("kubernetes-external-secrets", "6.3.0", "image.tag")
	f.awaitReady(f.create("", f.sample("helm-values", repository.URL)))
	f.expect(f.spoke, "istio-operator-app/istio-operator", "1.11.3 istio-system,istio-apps")

	// spec.package is refused by strict validation and otherwise pruned, which leaves the version to pick the chart.
	objects := f.sample("helm-unknown-field", repository.URL)
	f.hub.Namespace(f, "external-secrets")
	err := f.hub.Client.Create(f.Context(), objects[2].DeepCopy(), client.FieldValidation(metav1.FieldValidationStrict), client.DryRunAll)
	if !strings.Contains(fmt.Sprint(err), `unknown field "spec.package"`) {
		f.Errorf("strict validation gave %v", err)
	}
	f.awaitReady(f.create("", objects))
	f.expect(f.spoke, "external-secrets/external-secrets", "6.3.0 6.3.0-patch1")
}

func timeWindowSample(f *fleet, _ *sourcetest.Repo) {
	f.register(remote, "environment: Dev")
	sub := f.create("default", f.sample("timewindow-namespace-channel", ""))
	f.awaitFault(sub, "no Deployable in ch-ns, default")
	f.create("ch-ns", testbed.Parse(f, `{apiVersion: apps.open-cluster-management.io/v1, kind: Deployable, metadata: {name: timed},
  spec: {template: {apiVersion: v1, kind: ConfigMap, data: {value: "1"}}}}`))
	toronto, err := time.LoadLocation("America/Toronto")
	testbed.Must(f, err)
	awaitView(f, sub, true, func() bool {
		now := time.Now().In(toronto).Format("15:04")
		open := now >= "09:00" && now <= "11:50" || now >= "12:00" && now <= "18:30"
		return sub.Status.Phase == appsv1.PhasePropagated && open == (sub.Status.Message == "Active")
	})
	f.patch(f.hub, sub, `{"spec": {"timewindow": null}}`)
	f.await(f.spoke, "default/timed", "1")
}

func addOnScoreSample(f *fleet, repo *sourcetest.Repo) {
	for cluster, score := range map[string]int{remote: 10, local: 90} {
		f.register(cluster, "accelerator: gpu")
		obj := f.hub.Apply(f, `{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: AddOnPlacementScore,
  metadata: {namespace: %s, name: resource-usage-score}}`, cluster)[0]
		obj.Object["status"] = map[string]any{"scores": []any{map[string]any{"name": "gpuClusterAvailable", "value": score}}}
		testbed.Must(f, f.hub.Client.Status().Update(f.Context(), obj))
	}
	f.create("", f.sample("placement-addon-score", ""))
	f.namespace = "openshift-kueue-operator"
	f.hub.Apply(f, setBinding, f.namespace, "global")
	repo.Commit(files{"a.yaml": configMap("a", "1")})
	f.channel("Git", repo.URL, "")
	f.subscribe("", "placement: {placementRef: {kind: Placement, name: dynamic-gpu-placement}}")
	f.awaitResults(f.named("web"), "local-cluster=deployed")
}

func manifestWorkSample(f *fleet, _ *sourcetest.Repo) {
	objects, missing := f.sample("manifestwork", ""), f.namespace+"-missing"
	manifests, _, _ := unstructured.NestedFieldNoCopy(objects[0].Object, "spec", "workload", "manifests")
	testbed.Must(f, unstructured.SetNestedField(manifests.([]any)[0].(map[string]any), missing, "metadata", "namespace"))
	f.create("", objects)
	f.hub.AwaitCondition(f, objects[0], "Degraded", "True", missing)
	f.spoke.Namespace(f, missing)
	f.hub.AwaitCondition(f, objects[0], "Applied", "True")
}
