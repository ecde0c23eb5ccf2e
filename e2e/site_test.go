package e2e

import (
	"errors"
	"path/filepath"
	"testing"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
)

const disableAutoImport = "import.open-cluster-management.io/disable-auto-import"

// prerequisites makes what a site refers to.
func (f fleet) prerequisites(t *testing.T, namespace, imageSet, pullSecret, bmcSecret string) {
	t.Helper()
	f.hub.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: %[2]s}, spec: {releaseImage: "registry.example.com/ocp-release:4.18.0-x86_64"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: %[3]s, namespace: %[1]s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: %[4]s, namespace: %[1]s}}`, namespace, imageSet, pullSecret, bmcSecret)
}

func (f fleet) deleteSite(t *testing.T, site client.Object) {
	t.Helper()
	testbed.Must(t, f.hub.Client.Delete(t.Context(), site))
	f.hub.AwaitGone(t, site)
	absent(t, f.hub, managedCluster(site.GetName()))
}

func TestSiteIsInstalledImportedReinstalledAndDeleted(t *testing.T) {
	f := sharedFleet(t)
	f.prerequisites(t, "kiosk", "release", "pull", "bmc")
	site := f.hub.Apply(t, `
apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata: {name: kiosk, namespace: kiosk}
spec:
  clusterName: kiosk
  baseDomain: example.com
  clusterImageSetNameRef: release
  pullSecretRef: {name: pull}
  extraAnnotations: {ManagedCluster: {%s: ""}}
  templateRefs: [{name: ai-cluster-templates-v1, namespace: open-cluster-management}]
  nodes:
  - hostName: kiosk.example.com
    bmcAddress: redfish://bmc.kiosk.example.com/redfish/v1/Systems/1
    bmcCredentialsName: {name: bmc}
    bootMACAddress: "02:00:00:00:00:01"
    templateRefs: [{name: ai-node-templates-v1, namespace: open-cluster-management}]`, disableAutoImport)[0]
	f.hub.AwaitCondition(t, site, "Provisioned", "True")
	absent(t, f.cluster(t, "kiosk"), agentNamespace())

	f.patch(t, site, `{"spec": {"extraAnnotations": null}}`)
	f.hub.AwaitCondition(t, managedCluster("kiosk"), clusterv1.ManagedClusterConditionAvailable, "True")
	app := f.subscribe(t, "till", "open", "kiosk")
	before := app.runs(t, f.cluster(t, "kiosk"), "open")

	f.hub.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: siteconfig-operator-configuration, namespace: open-cluster-management}, data: {allowReinstalls: "true"}}`)
	deployment := &hivev1.ClusterDeployment{ObjectMeta: metav1.ObjectMeta{Namespace: "kiosk", Name: "kiosk"}}
	testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(deployment), deployment))
	f.patch(t, site, `{"spec": {"reinstall": {"generation": "second", "preservationMode": "None"}}}`)
	f.awaitReplacement(t, deployment)
	if app.runs(t, f.cluster(t, "kiosk"), "open") == before {
		t.Error("the reinstalled site still has its old data")
	}

	f.deleteSite(t, site)
}

func (f fleet) awaitReplacement(t *testing.T, old *hivev1.ClusterDeployment) {
	t.Helper()
	testbed.Eventually(t, func() error {
		current := &hivev1.ClusterDeployment{}
		if err := f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(old), current); err != nil {
			return err
		}
		if current.UID == old.UID || !current.Spec.Installed {
			return errors.New("the site has not been installed again")
		}
		return nil
	})
}

func agentNamespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "open-cluster-management-agent"}}
}

// The provision package compares each sample's objects field by field.
func TestPublishedSiteInstallsWithTheRealCRDs(t *testing.T) {
	crds, samples := testbed.Shared(t, "crds", "sites"), testbed.Shared(t, "samples", "sites")
	f := sharedFleet(t)
	f.hub.Install(t, testbed.Files(filepath.Join(crds, "*hive*"), filepath.Join(crds, "agent-install*"), filepath.Join(crds, "metal3*")))
	f.prerequisites(t, "example-ai-sno", "openshift-4.22", "assisted-deployment-pull-secret", "example-node1-bmh-secret")
	f.hub.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: sno-extra-manifest-configmap, namespace: example-ai-sno}}`)
	sample := testbed.Files(filepath.Join(samples, "ci-ran-sno-ipv6.yaml"))
	f.hub.Install(t, sample)
	objects, err := sample()
	testbed.Must(t, err)
	site := objects[0]
	f.hub.AwaitCondition(t, site, "RenderedTemplatesApplied", "True")

	expected, err := testbed.Files(filepath.Join(samples, "expected", "ci-ran-sno-ipv6.yaml"))()
	testbed.Must(t, err)
	for _, obj := range expected {
		testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
	}
	f.hub.AwaitCondition(t, managedCluster(site.GetName()), clusterv1.ManagedClusterConditionAvailable, "True")
	f.deleteSite(t, site)
}
