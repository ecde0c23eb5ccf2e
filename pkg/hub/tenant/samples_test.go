package tenant_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/tenancy"
)

func readSample(t testing.TB, name string) []*unstructured.Unstructured {
	objects, err := testbed.Files(testbed.Shared(t, "samples", "tenants", name))()
	testbed.Must(t, err)
	return objects
}

// sample applies published files unchanged. An unknown field would be refused.
func (f *fleet) sample(names ...string) (applied []*unstructured.Unstructured) {
	f.Helper()
	for _, name := range names {
		for _, obj := range readSample(f, name) {
			if obj.GetKind() == "IntegrationConfig" {
				f.hub.Namespace(f, obj.GetNamespace())
			}
			testbed.Must(f, kube.Apply(f.Context(), f.hub.Client, "sample", obj, client.FieldValidation("Strict")))
			applied = append(applied, obj)
		}
	}
	return applied
}

func tenantNamed(name string) *tenantv1beta3.Tenant {
	return &tenantv1beta3.Tenant{ObjectMeta: in("", name)}
}

func TestPublishedTenants(t *testing.T) {
	testbed.Shared(t, "samples", "tenants")
	f := newFleet(t)
	acme := tenantNamed("acme")
	f.sample("tenant-groups.yaml")
	f.hub.AwaitCondition(t, acme, "Ready", "False", "QuotaNotFound", "acme-quota")
	if f.exists(f.hub, namespace("acme-apps")) {
		t.Error("a namespace was made without a Quota")
	}

	f.sample("tenants-shared-quota.yaml")
	quota := &tenantv1beta1.Quota{ObjectMeta: in("", "small")}
	await(f, f.hub, quota, func() string {
		acme, globex := quota.Status.Tenants["acme"].Status.Hard, quota.Status.Tenants["globex"].Status.Hard
		return fmt.Sprint(acme.Pods(), globex.Pods())
	}, "10 10")
	f.awaitAccess(f.hub, "someone acme-owners", "create", "pods", "acme-argocd", true)
	f.awaitAccess(f.hub, "someone acme-viewers", "list", "pods", "globex-dev", false)
	for name, want := range map[string]string{"globex-dev": "dev openshift-gitops", "globex-argocd": "argocd "} {
		got := namespace(name)
		await(f, f.hub, got, func() string {
			return got.Labels["stakater.com/kind"] + " " + got.Labels["argocd.argoproj.io/managed-by"]
		}, want)
	}

	f.sample("quota-limits.yaml", "tenants-labelled-namespaces.yaml", "tenant-exported.json", "quota-limitrange.yaml")
	for name, want := range map[string][]string{"team-a": {"team-a-dev"}, "team-b": {"team-b-dev"}, "pe": {"pe-batch", "pe-payments"}} {
		got := tenantNamed(name)
		await(f, f.hub, got, func() []string { return got.Status.DeployedNamespaces }, want)
	}
	share := &corev1.ResourceQuota{ObjectMeta: in("team-a-dev", "team-a")}
	await(f, f.hub, share, func() string { return share.Spec.Hard.Name("limits.memory", "").String() }, "8Gi")
	f.awaitReady(f.tenant("mart", "quota: nordmart-large, namespaces: {withTenantPrefix: [dev]}"))
	limits := &corev1.LimitRange{ObjectMeta: in("mart-dev", "mart")}
	await(f, f.hub, limits, func() string { return limits.Spec.Limits[0].DefaultRequest.Memory().String() }, "50Mi")

	if err := f.hub.Client.Create(t.Context(), readSample(t, "tenant-v1beta1.yaml")[0]); !meta.IsNoMatchError(err) {
		t.Errorf("a v1beta1 Tenant gave %v", err)
	}
	extensions := f.sample("extensions.yaml")
	project, _, _ := unstructured.NestedMap(extensions[1].Object, "spec", "argoCD", "appProject")
	if project["clusterResourceWhitelist"] == nil || project["namespaceResourceBlacklist"] != nil {
		t.Errorf("an empty list and an absent one were not kept apart: %v", project)
	}
}

func TestPublishedConfigs(t *testing.T) {
	testbed.Shared(t, "samples", "tenants")
	f := newFleet(t)
	f.quota("configured", "")
	written := readSample(t, "integrationconfig-v1alpha1.json")[0]
	configs := f.sample("integrationconfig-v1alpha1.json", "integrationconfig-exported.json")
	f.removeAtEnd(configs...)
	f.hub.AwaitCondition(t, configs[0], "Accepted", "True")
	f.hub.AwaitCondition(t, configs[1], "Accepted", "False", "multi-tenant-operator is older")

	// Read in the other version, it has lost nothing.
	stored := &tenantv1beta1.IntegrationConfig{}
	testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(written), stored))
	var spec any
	text, err := json.Marshal(stored.Spec)
	testbed.Must(t, errors.Join(err, json.Unmarshal(text, &spec)))
	if diff := cmp.Diff(written.Object["spec"], spec); diff != "" {
		t.Error(diff)
	}
	if vault := tenancy.EffectiveConfig([]tenantv1beta1.IntegrationConfig{*stored}).Spec.Integrations.Vault; vault.AuthMethod != "token" || vault.AccessInfo.Address == "" {
		t.Errorf("the older Vault settings became %+v", vault)
	}
	f.awaitReady(f.tenant("old", "quota: configured, namespaces: {withTenantPrefix: [dev]}"))
	dev := namespace("old-dev")
	await(f, f.hub, dev, func() string { return dev.Labels["stakater.com/workload-monitoring"] }, "true")

	f.sample("integrationconfig-privileged.yaml")
	flow := f.tenant("flow", "quota: configured, namespaces: {withoutTenantPrefix: [kubeflow]}")
	f.hub.AwaitCondition(t, flow, "Ready", "False", `"^kube-*" makes it privileged`)
	f.remove(flow)
}

func TestTheSchemasHaveEveryFieldOfTheOriginals(t *testing.T) {
	originals, err := filepath.Glob(filepath.Join(testbed.Shared(t, "crds", "tenants"), "tenantoperator*.yaml"))
	testbed.Must(t, err)
	for _, original := range originals {
		ours := schemaFields(t, filepath.Join(testbed.Root(), "deploy/hub/crds", filepath.Base(original)))
		for _, path := range schemaFields(t, original) {
			if !strings.HasPrefix(path, "v1beta2") && !slices.Contains(ours, path) {
				t.Errorf("%s lacks %s", filepath.Base(original), path)
			}
		}
	}
}

func schemaFields(t *testing.T, file string) (paths []string) {
	text, err := os.ReadFile(file)
	testbed.Must(t, err)
	var crd apiextensionsv1.CustomResourceDefinition
	testbed.Must(t, yaml.Unmarshal(text, &crd))
	var walk func(string, *apiextensionsv1.JSONSchemaProps)
	walk = func(path string, schema *apiextensionsv1.JSONSchemaProps) {
		if paths = append(paths, path); schema.Items != nil {
			walk(path+"[]", schema.Items.Schema)
		}
		for name, property := range schema.Properties {
			walk(path+"."+name, &property)
		}
	}
	for _, version := range crd.Spec.Versions {
		walk(version.Name, version.Schema.OpenAPIV3Schema)
	}
	return paths
}
