package provision_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/provision"
)

const configMapTemplate = `{apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: "{{ .Spec.ClusterName }}"}, data: {value: "%s"}}`

func TestASiteCostsFewWritesAndARestartNone(t *testing.T) {
	c := hub(t)
	stop := c.RunManager(t, setup(provision.Options{}))
	random := newSite(t, c).useTemplate()
	random.template(fmt.Sprintf(configMapTemplate, "{{ uuidv4 }}"))
	random.create().applied().install()

	s := newSite(t, c)
	var before map[string]int
	c.Settle(t, func() { before = c.Writes(t) })
	s.create().applied()
	c.Settle(t, func() {
		total, after := 0, c.Writes(t)
		for request, count := range after {
			total += count - before[request]
		}
		if total > 17 {
			t.Errorf("%d writes, want the create, a finalizer, 7 dry runs, 7 objects and a status:\nbefore %v\nafter %v", total, before, after)
		}
		stop()
		c.RunManager(t, setup(provision.Options{}))
	})

	families, err := metrics.Registry.Gather()
	testbed.Must(t, err)
	for name, stage := range map[string]string{"axle_sites": "installed", "axle_site_stage_seconds": "installing"} {
		found := false
		for _, family := range families {
			found = found || family.GetName() == name && strings.Contains(family.String(), stage)
		}
		if !found {
			t.Errorf("no metric %s for stage %s", name, stage)
		}
	}
}

func TestFaultsAreNamedAndClearWhenFixed(t *testing.T) {
	c := running(t)
	t.Run("missing references", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		s.ci.Spec.PullSecretRef.Name, s.ci.Spec.ClusterImageSetNameRef = "late", "late"
		s.create().await(v1alpha1.ConditionValidated, "False", "Secret "+s.name+"/late", "ClusterImageSet late", "ConfigMap "+s.name+"/custom")
		s.template("{{ if }}")
		s.secret("late", "{}")
		c.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: late}, spec: {releaseImage: late}}`)
		s.await(v1alpha1.ConditionRendered, "False", "custom[Custom]:1", "missing value for if")
		s.template(fmt.Sprintf(configMapTemplate, "{{ .SpecialVars.ReleaseImage }}"))
		s.applied().awaitField(s.object("ConfigMap", "made"), "late", "data", "value")
		s.awaitField(s.object("ConfigMap", "custom"), "", "metadata", "labels", "cluster.open-cluster-management.io/backup")
	})
	t.Run("a template that breaks or empties removes nothing", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		s.template(fmt.Sprintf(configMapTemplate, "one"))
		s.create().applied()
		s.template("{{ range 99999999999 }}{{ end }}")
		s.await(v1alpha1.ConditionRendered, "False", "step limit")
		s.template("")
		s.await(v1alpha1.ConditionDrifted, "True", "made is no longer rendered").awaitField(s.object("ConfigMap", "made"), "one", "data", "value")
		s.template(fmt.Sprintf(configMapTemplate, "two"))
		s.awaitField(s.object("ConfigMap", "made"), "two", "data", "value")
	})
	t.Run("sites that share an endless template each hear of it", func(t *testing.T) {
		sites := []*fixture{newSite(t, c).useTemplate(), newSite(t, c), newSite(t, c)}
		sites[0].template("{{ range 99999999999 }}{{ end }}")
		sites[0].create().await(v1alpha1.ConditionRendered, "False", "step limit")
		for _, s := range sites[1:] {
			s.ci.Spec.TemplateRefs = sites[0].ci.Spec.TemplateRefs
			s.create()
		}
		newSite(t, c).create().applied()
		for _, s := range sites {
			s.await(v1alpha1.ConditionRendered, "False", "step limit").delete(s.ci)
		}
	})
	t.Run("a template makes the pull Secret", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		s.ci.Spec.PullSecretRef.Name = "made"
		s.template(`{apiVersion: v1, kind: Secret, metadata: {name: made, namespace: "{{ .Spec.ClusterName }}"}, stringData: {a: b}}`)
		s.create().applied().awaitField(s.object("Secret", "made"), "Yg==", "data", "a")
	})
	t.Run("the cluster's namespace comes late", func(t *testing.T) {
		s := newSite(t, c)
		s.ci.Spec.ClusterName = s.name + "-elsewhere"
		s.create().await(v1alpha1.ConditionRenderedValidated, "False", `namespaces "`+s.name+`-elsewhere" not found`)
		s.name += "-elsewhere"
		c.Namespace(t, s.name)
		s.applied().install()
	})
	t.Run("a second site with the same cluster name", func(t *testing.T) {
		first, second := newSite(t, c).create().applied(), newSite(t, c)
		version := first.get("ClusterDeployment").GetResourceVersion()
		second.ci.Spec.ClusterName = first.name
		second.create().await(v1alpha1.ConditionValidated, "False", "cluster name is also used by ClusterInstance "+first.name)
		second.delete(second.ci)
		c.AwaitGone(t, second.ci)
		if first.get("ClusterDeployment").GetResourceVersion() != version {
			t.Error("the first site was touched")
		}
	})
	t.Run("a MAC address is free when its site is gone", func(t *testing.T) {
		first, second := newSite(t, c).create().applied(), newSite(t, c)
		second.ci.Spec.Nodes[0].BootMACAddress = strings.ToUpper(first.ci.Spec.Nodes[0].BootMACAddress)
		second.create().await(v1alpha1.ConditionValidated, "False", "spec.nodes[0].bootMACAddress", first.name)
		first.delete(first.ci)
		second.applied()
	})
	t.Run("an object of another site", func(t *testing.T) {
		s := newSite(t, c)
		other := c.Apply(t, `{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: node1, namespace: %s, labels: {%s: other_site}}}`, s.name, v1alpha1.OwnedByLabel)
		s.create().await(v1alpha1.ConditionRenderedValidated, "False", "belongs to ClusterInstance other/site")
		s.delete(other[0])
		s.applied()
	})
}

func TestEditsAndDrift(t *testing.T) {
	c := running(t)
	t.Run("a dropped label goes, and other writers' stay", func(t *testing.T) {
		s := newSite(t, c)
		labelCluster(map[string]string{"dropped": "a", "kept": ""})(&s.ci.Spec)
		cluster := s.create().applied().object("ManagedCluster")
		s.patch(cluster, `{"metadata": {"labels": {"other": "b", "vendor": "OpenShift", "kept": null}}, "spec": {"hubAcceptsClient": false}}`)
		s.awaitField(cluster, "", "metadata", "labels", "kept")
		s.edit(labelCluster(map[string]string{"kept": ""})).applied()
		s.awaitField(cluster, map[string]any{
			"kept": "", "other": "b", "vendor": "OpenShift", "cloud": "auto-detect", v1alpha1.OwnedByLabel: s.name + "_" + s.name,
		}, "metadata", "labels")
		s.awaitField(cluster, false, "spec", "hubAcceptsClient")
	})
	t.Run("before the install, anything is repaired or corrected", func(t *testing.T) {
		s := newSite(t, c).create().applied()
		s.hiveReports("False", "False", "False")
		s.await(v1alpha1.ConditionProvisioned, "False", "InProgress")
		s.delete(s.object("BareMetalHost", "node1"))
		s.awaitField(s.object("BareMetalHost", "node1"), true, "spec", "online")
		s.patch(s.object("ClusterDeployment"), fmt.Sprintf(`{"metadata": {"labels": {%q: null}}, "spec": {"baseDomain": "edited"}}`, v1alpha1.OwnedByLabel))
		s.awaitField(s.object("ClusterDeployment"), "example.com", "spec", "baseDomain")
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes[0].HostName = "renamed" }).applied()
		if s.exists(s.object("BareMetalHost", "node1")) || !s.exists(s.object("BareMetalHost", "renamed")) {
			t.Error("the host was not renamed")
		}
	})
	t.Run("a live host is never remade", func(t *testing.T) {
		s := newSite(t, c).create().applied().install()
		host := s.object("BareMetalHost", "node1")
		s.patch(host, `{"metadata": {"annotations": {"inspect.metal3.io": "disabled"}}, "spec": {"online": false, "bootMode": "legacy"}}`)
		s.await(v1alpha1.ConditionDrifted, "True", "node1 differs in spec.bootMode").awaitField(host, "legacy", "spec", "bootMode")
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) {
			spec.ExtraLabels = map[string]map[string]string{"BareMetalHost": {"rack": "7"}}
		}).applied()
		s.awaitField(host, "7", "metadata", "labels", "rack")
		s.awaitField(host, false, "spec", "online")
		s.awaitField(host, "legacy", "spec", "bootMode")
		s.awaitField(host, "disabled", "metadata", "annotations", "inspect.metal3.io")

		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes[0].HostName = "renamed" })
		s.await(v1alpha1.ConditionRenderedValidated, "False", "same machine as BareMetalHost "+s.name+"/node1")
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes[0].HostName = "node1" }).applied()

		for _, kind := range []string{"ClusterDeployment", "ManagedCluster", "KlusterletAddonConfig"} {
			s.delete(s.object(kind))
		}
		s.delete(host)
		s.await(v1alpha1.ConditionDrifted, "True", "node1 is missing", "ClusterDeployment", "undo a detach")
		s.awaitField(s.object("KlusterletAddonConfig"), s.name, "spec", "clusterName")
		if s.exists(host) || s.exists(s.object("ClusterDeployment")) || s.exists(s.object("ManagedCluster")) {
			t.Error("an object of a live cluster was made again")
		}
		s.await(v1alpha1.ConditionProvisioned, "True")
	})
	t.Run("a template edit does not reach a live host, but a new release does", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		const host = `{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: own, namespace: "{{ .Spec.ClusterName }}"}, spec: %s}`
		s.template(fmt.Sprintf(host, "{image: {url: one}, externallyProvisioned: true}"))
		s.create().applied().install()
		s.template(fmt.Sprintf(host, "{image: {url: two}}"))
		s.await(v1alpha1.ConditionDrifted, "True", "own differs in spec.image.url")
		s.awaitField(s.object("BareMetalHost", "own"), map[string]any{"image": map[string]any{"url": "one"}, "externallyProvisioned": true}, "spec")
	})
	t.Run("an upgraded site takes a worker as the Assisted Installer requires", func(t *testing.T) {
		s, upgraded := newSite(t, c).create().applied().install(), newSite(t, c).name
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) {
			worker := s.node("node2", v1alpha1.RoleWorker)
			worker.IgnitionConfigOverride = `{"ignition": {"version": "3.2.0"}}`
			spec.ClusterImageSetNameRef, spec.Nodes = upgraded, append(spec.Nodes, worker)
		}).applied()
		// Its webhook refuses any change to this field.
		s.awaitField(s.object("AgentClusterInstall"), s.name, "spec", "imageSetRef", "name")

		const ignition = "bmac.agent-install.openshift.io/ignition-config-overrides"
		s.patch(s.object("BareMetalHost", "node2"), fmt.Sprintf(`{"metadata": {"annotations": {%q: "with the certificate", "bmac.agent-install.openshift.io/role": "x"}}}`, ignition))
		s.awaitField(s.object("BareMetalHost", "node2"), "worker", "metadata", "annotations", "bmac.agent-install.openshift.io/role")
		s.awaitField(s.object("BareMetalHost", "node2"), "with the certificate", "metadata", "annotations", ignition)
	})
	t.Run("a held site takes edits up to its release", func(t *testing.T) {
		s := newSite(t, c)
		s.ci.Spec.HoldInstallation = true
		s.create().applied().hiveReports("True", "False", "False")
		s.await(v1alpha1.ConditionProvisioned, "False", "InProgress")
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) {
			spec.HoldInstallation, spec.BaseDomain = false, "example.org"
		}).applied()
		s.awaitField(s.object("AgentClusterInstall"), false, "spec", "holdInstallation")
		s.awaitField(s.object("ClusterDeployment"), "example.org", "spec", "baseDomain")
	})
	t.Run("a fight is reported and given up", func(t *testing.T) {
		s := newSite(t, c).create().applied()
		for range 5 {
			s.patch(s.object("KlusterletAddonConfig"), `{"spec": {"clusterName": "theirs"}}`)
			s.awaitField(s.object("KlusterletAddonConfig"), s.name, "spec", "clusterName")
		}
		s.patch(s.object("KlusterletAddonConfig"), `{"spec": {"clusterName": "theirs"}}`)
		s.await(v1alpha1.ConditionDrifted, "True", "another writer", "spec.clusterName")
	})
	t.Run("suppress and pause", func(t *testing.T) {
		s := newSite(t, c)
		s.ci.Spec.Nodes[0].SuppressedManifests = []string{"InfraEnv"}
		s.create().applied().edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.SuppressedManifests = []string{"NMStateConfig"} }).applied()
		if s.exists(s.object("InfraEnv", "node1")) || !s.exists(s.object("NMStateConfig", "node1")) {
			t.Error("a suppressed object was made or deleted")
		}
		s.patch(s.ci, fmt.Sprintf(`{"metadata": {"annotations": {%q: ""}}}`, v1alpha1.PausedAnnotation))
		s.awaitStatus("not paused", func(status *v1alpha1.ClusterInstanceStatus) bool { return status.Paused != nil })
		s.edit(labelCluster(map[string]string{"later": "yes"})).install()
		s.awaitField(s.object("ManagedCluster"), nil, "metadata", "labels", "later")
		s.patch(s.ci, fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1alpha1.PausedAnnotation))
		s.awaitField(s.object("ManagedCluster"), "yes", "metadata", "labels", "later")
	})
	t.Run("what was adopted is released", func(t *testing.T) {
		s := newSite(t, c)
		c.Apply(t, `{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: node1, namespace: %s}}`, s.name)
		copied := c.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: copy, namespace: %s, labels: {%s: %[1]s_%[1]s}}}`, s.name, v1alpha1.OwnedByLabel)
		s.create().applied().awaitField(s.object("BareMetalHost", "node1"), "UEFI", "spec", "bootMode")
		s.delete(s.ci)
		c.AwaitGone(t, s.ci)
		s.awaitField(s.object("BareMetalHost", "node1"), nil, "metadata", "labels", v1alpha1.OwnedByLabel)
		if !s.exists(copied[0]) || s.exists(s.object("ClusterDeployment")) {
			t.Error("the wrong objects were deleted")
		}
	})
	t.Run("a restored site is not installed again", func(t *testing.T) {
		s := newSite(t, c)
		s.ci.Labels, s.ci.Spec.Reinstall = map[string]string{"velero.io/restore-name": "r1"}, &v1alpha1.ReinstallSpec{Generation: "old", PreservationMode: "None"}
		s.create().await(v1alpha1.ConditionDrifted, "True", "is missing")
		if s.exists(s.object("BareMetalHost", "node1")) || s.ci.Annotations[v1alpha1.RestoreHandledAnnotation] != "r1" || s.ci.Status.Reinstall.ObservedGeneration != "old" {
			t.Errorf("the restore was not taken as applied: %+v", s.ci)
		}
	})
}

func TestDeletionGoesByWavesAndPausesWhenStuck(t *testing.T) {
	c := hub(t)
	c.RunManager(t, setup(provision.Options{DeletionTimeout: time.Second}))
	s := newSite(t, c).create().applied()
	host := s.object("BareMetalHost", "node1")
	s.patch(host, `{"metadata": {"finalizers": ["metal3.io/deprovision"]}}`)
	s.delete(s.ci)
	s.awaitStatus("not paused for the host", func(status *v1alpha1.ClusterInstanceStatus) bool {
		return status.Paused != nil && strings.Contains(status.Paused.Reason, "node1 (held by metal3.io/deprovision)") &&
			status.ManifestsRendered[len(status.ManifestsRendered)-1].Status == v1alpha1.ManifestDeletionTimedOut
	})
	if !s.exists(s.object("ManagedCluster")) || !meta.IsStatusConditionFalse(s.ci.Status.Conditions, v1alpha1.ConditionApplied) {
		t.Error("the next wave did not wait")
	}
	s.patch(host, `{"metadata": {"finalizers": null}}`)
	s.patch(s.ci, fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1alpha1.PausedAnnotation))
	c.AwaitGone(t, s.ci)
	if s.exists(s.object("ClusterDeployment")) || !s.exists(s.object("Secret", "pull")) {
		t.Error("the wrong objects were deleted")
	}
}
