package provision_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

func (s *fixture) allowReinstalls(allowed bool) {
	s.Apply(s.t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: siteconfig-operator-configuration, namespace: open-cluster-management}, data: {allowReinstalls: "%t"}}`, allowed)
}

// installedElsewhere makes the install objects of a cluster that was live before its ClusterInstance came.
func (s *fixture) installedElsewhere(labels string) *fixture {
	s.Apply(s.t, `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: %s, namespace: %[1]s, labels: {%s}}, spec: {installed: true}}`, s.name, labels)
	if !s.exists(s.object("AgentClusterInstall")) {
		s.Apply(s.t, `{apiVersion: extensions.hive.openshift.io/v1beta1, kind: AgentClusterInstall, metadata: {name: %s, namespace: %[1]s}}`, s.name)
	}
	return s
}

func (s *fixture) leavesMissing(host string) {
	s.t.Helper()
	s.awaitStatus("not applied", func(status *v1alpha1.ClusterInstanceStatus) bool { return status.ObservedGeneration == s.ci.Generation })
	if s.exists(s.object("BareMetalHost", host)) {
		s.t.Fatal("the BareMetalHost of a live host was made")
	}
	s.await(v1alpha1.ConditionDrifted, "True", host+" is missing")
}

func TestNothingReimagesALiveHostByAccident(t *testing.T) {
	c := running(t)
	t.Run("a template that was empty for a moment", func(t *testing.T) {
		s := newSite(t, c).useTemplate()
		const host = `{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: own, namespace: "{{ .Spec.ClusterName }}"}}`
		listed := func(count int) {
			s.awaitStatus("other objects are listed", func(status *v1alpha1.ClusterInstanceStatus) bool { return len(status.ManifestsRendered) == count })
		}
		s.template(host)
		s.create().applied().install().delete(s.object("BareMetalHost", "own"))
		s.template("")
		listed(7)
		s.template(host)
		listed(8)
		s.leavesMissing("own")
	})
	t.Run("adopting a live cluster that lacks a host's object", func(t *testing.T) {
		newSite(t, c).installedElsewhere("").create().leavesMissing("node1")
	})
	t.Run("a suppressed ClusterDeployment", func(t *testing.T) {
		s := newSite(t, c)
		s.ci.Spec.SuppressedManifests = []string{"ClusterDeployment"}
		s.create().applied().installedElsewhere("").delete(s.object("BareMetalHost", "node1"))
		s.await(v1alpha1.ConditionDrifted, "True", "node1 is missing")
	})
	t.Run("an old reinstall request, edited before the hub sees it", func(t *testing.T) {
		s := newSite(t, c)
		s.allowReinstalls(true)
		before := s.installedElsewhere(fmt.Sprintf("%s: %s_%[2]s", v1alpha1.OwnedByLabel, s.name)).get("ClusterDeployment")
		s.ci.Annotations = map[string]string{v1alpha1.PausedAnnotation: ""}
		s.ci.Spec.Reinstall = &v1alpha1.ReinstallSpec{Generation: "old", PreservationMode: v1alpha1.PreserveNone}
		s.create().edit(labelCluster(map[string]string{"a": "b"}))
		s.patch(s.ci, fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1alpha1.PausedAnnotation))
		if status := s.applied().ci.Status.Reinstall; status.RequestStartTime != nil || s.get("ClusterDeployment").GetUID() != before.GetUID() {
			t.Errorf("the site was reinstalled: %+v", status)
		}
	})
}

func TestAHostRefGivesNoHoldOnOtherObjectsThere(t *testing.T) {
	c := running(t)
	s, hosts := newSite(t, c), newSite(t, c)
	s.ci.Spec.TemplateRefs, s.ci.Spec.Nodes[0].TemplateRefs = defaults("ibi-cluster"), defaults("ibi-node")
	s.ci.Spec.Nodes[0].HostRef = &v1alpha1.Reference{Namespace: hosts.name, Name: "pull"}
	s.ci.Spec.Nodes[0].NodeNetwork.NetConfig.Raw = []byte(`{"interfaces": []}`)
	s.create().await(v1alpha1.ConditionRenderedValidated, "False", "Secret "+hosts.name+"/pull: exists already")
	s.edit(func(spec *spec) { spec.Nodes[0].HostRef.Name = "free" }).applied()
}

func TestAReinstallFreezesTheSpecAndKeepsWhatItsModeSays(t *testing.T) {
	c := running(t)
	for mode, want := range map[string][]string{
		v1alpha1.PreserveAll:             {"identity", "other", "bmc"},
		v1alpha1.PreserveClusterIdentity: {"identity", "bmc"},
		v1alpha1.PreserveNone:            nil,
	} {
		t.Run(mode, func(t *testing.T) {
			s := newSite(t, c).create().applied().install()
			s.allowReinstalls(true)
			s.secret("identity", "{"+v1alpha1.PreserveLabel+": cluster-identity}")
			c.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: %s, labels: {%s: ""}}}`, s.name, v1alpha1.PreserveLabel)
			s.secret("unlabelled", "{}")
			host := s.object("BareMetalHost", "node1")
			s.patch(host, `{"metadata": {"finalizers": ["metal3.io/deprovision"]}}`)
			s.edit(func(spec *spec) { spec.Reinstall = &v1alpha1.ReinstallSpec{Generation: "next", PreservationMode: mode} })
			s.awaitReinstall(v1alpha1.ConditionReinstallDeleted, v1alpha1.ReasonInProgress)
			awaitVerdict(t, "while a reinstall deletes", func() error { return s.tryEdit(s.Client, func(spec *spec) { spec.Reinstall = nil }) })

			lost := [][2]string{{"Secret", "identity"}, {"ConfigMap", "other"}, {"Secret", "unlabelled"}, {"Secret", "bmc"}}
			for _, object := range lost {
				s.delete(s.object(object[0], object[1]))
			}
			s.patch(host, `{"metadata": {"finalizers": null}}`)
			s.awaitReinstall(v1alpha1.ConditionReinstallProcessed, v1alpha1.ReasonCompleted)
			var restored []string
			for _, object := range lost {
				if s.exists(s.object(object[0], object[1])) {
					restored = append(restored, object[1])
				}
			}
			if diff := cmp.Diff(want, restored); diff != "" {
				t.Error(diff)
			}
			s.secret("bmc", "{}")
			s.edit(labelCluster(map[string]string{"thawed": "yes"})).applied().awaitField(host, nil, "metadata", "deletionTimestamp")
		})
	}
}
