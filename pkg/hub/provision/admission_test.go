package provision_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
)

type spec = v1alpha1.ClusterInstanceSpec

// awaitVerdict waits, since policies and roles reach the API server's caches a moment late. An empty refusal means none.
func awaitVerdict(t *testing.T, refusal string, try func() error) {
	t.Helper()
	testbed.Eventually(t, func() error {
		if err := try(); (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			return fmt.Errorf("got %w, want refusal %q", err, refusal)
		}
		return nil
	})
}

func TestAWriterNeedsTheRightsThatASiteUses(t *testing.T) {
	c := hub(t)
	s := newSite(t, c)
	user, grants := c.As(t, "engineer"), 0
	grant := func(namespace, group, resource, verb, names string) {
		grants++
		binding := "ClusterRoleBinding"
		if namespace != "" {
			binding = "RoleBinding"
			c.Namespace(t, namespace)
		}
		c.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: engineer-%d}, rules: [{apiGroups: [%q], resources: [%s], verbs: [%s], resourceNames: [%s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: engineer-%[1]d, namespace: %[7]q},
 roleRef: {kind: ClusterRole, name: engineer-%[1]d}, subjects: [{kind: User, name: engineer}]}`, grants, group, resource, verb, names, binding, namespace)
	}
	expect := func(refusal string) {
		t.Helper()
		awaitVerdict(t, refusal, func() error { return user.Create(t.Context(), s.ci.DeepCopy(), client.DryRunAll) })
	}
	grant(s.name, v1alpha1.GroupVersion.Group, "clusterinstances", "create", "")
	expect("managedclusters/accept")
	grant("", "register.open-cluster-management.io", "managedclusters/accept", "update", "")
	expect("")

	labelCluster(map[string]string{"cluster.open-cluster-management.io/clusterset": "edge"})(&s.ci.Spec)
	expect("managedclustersets/join for edge")
	grant("", "cluster.open-cluster-management.io", "managedclustersets/join", "create", "edge")
	expect("")

	s.ci.Spec.ClusterName = "theirs"
	expect("create on clusterinstances there")
	grant("theirs", v1alpha1.GroupVersion.Group, "clusterinstances", "create", "")
	expect("")

	for i, namespace := range []string{"first", "second", "third"} {
		node := s.node(namespace, v1alpha1.RoleWorker)
		node.HostRef = &v1alpha1.Reference{Namespace: namespace, Name: "host"}
		s.ci.Spec.Nodes = append(s.ci.Spec.Nodes, node)
		granted := []string{namespace, namespace, ""}[i]
		expect("create on baremetalhosts")
		grant(granted, "metal3.io", "baremetalhosts", "create", "")
		expect("")
		s.ci.Spec.Nodes[i+1].TemplateRefs = []v1alpha1.Reference{{Namespace: namespace, Name: "private"}}
		expect("get on configmaps")
		grant(granted, "", "configmaps", "get", "")
		expect("")
	}
}

func TestWhatMayChangeDependsOnTheInstallation(t *testing.T) {
	s := newSite(t, running(t)).create().applied()
	expect := func(refusal string, change func(*spec)) {
		t.Helper()
		awaitVerdict(t, refusal, func() error { return s.tryEdit(s.Client, change, client.DryRunAll) })
	}
	newDomain := func(spec *spec) { spec.BaseDomain = "example.org" }
	newMAC := func(spec *spec) { spec.Nodes[0].NodeNetwork.Interfaces[0].MacAddress = "02:ff:00:00:00:01" }
	expect("cannot go from false to true", func(spec *spec) { spec.HoldInstallation = true })
	expect("", newDomain)

	s.hiveReports("True", "False", "False")
	s.await(v1alpha1.ConditionProvisioned, "False", "InProgress")
	expect("while the cluster is being installed", newDomain)
	reinstall := func(spec *spec) {
		spec.Reinstall = &v1alpha1.ReinstallSpec{Generation: "new", PreservationMode: v1alpha1.PreserveNone}
	}
	expect("while the cluster is being installed", reinstall)

	// The image-based installer has timed out.
	s.hiveReports("True", "False", "True")
	s.await(v1alpha1.ConditionProvisioned, "False", "InProgress", "has not stopped: from Hive")
	expect("while the cluster is being installed", newDomain)
	expect("", reinstall)

	// The Assisted Installer was cancelled.
	s.hiveReports("Unknown", "True", "False")
	s.await(v1alpha1.ConditionProvisioned, "False", "Provisioning failed")

	s.install()
	expect("spec.baseDomain cannot change", newDomain)
	expect("spec.sshPublicKey cannot change", func(spec *spec) { spec.SSHPublicKey = "new" })
	expect("spec.cpuArchitecture cannot change", func(spec *spec) { spec.CPUArchitecture = "aarch64" })
	expect("node node1 is installed", newMAC)
	expect("node node1 is installed", func(spec *spec) { spec.Nodes[0].NodeNetwork.NetConfig.Raw = []byte(`{"interfaces": []}`) })
	expect("", labelCluster(map[string]string{"a": "b"}))
	expect("", func(spec *spec) { spec.Nodes[0].CPUArchitecture = "x86_64" })
	expect("", func(spec *spec) {
		newMAC(spec)
		reinstall(spec)
	})
}

func TestThePoliciesAffordTheLargestSite(t *testing.T) {
	s := newSite(t, hub(t))
	s.ci.Annotations = map[string]string{v1alpha1.PausedAnnotation: ""}
	for i := 2; i <= 500; i++ {
		node := s.node(fmt.Sprint("node", i), v1alpha1.RoleWorker)
		node.HostRef, node.TemplateRefs[0].Namespace = &v1alpha1.Reference{Namespace: "hosts", Name: node.HostName}, "templates"
		s.ci.Spec.Nodes = append(s.ci.Spec.Nodes, node)
	}
	s.create()
	testbed.Must(t, s.Client.Status().Patch(t.Context(), s.ci, mergePatch(`{"status": {"conditions": [
		{"type": "Provisioned", "status": "True", "reason": "Completed", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)))
	s.edit(func(spec *spec) {
		for i := range spec.Nodes {
			spec.Nodes[i].SuppressedManifests = []string{"InfraEnv"}
		}
	})
	s.delete(s.ci)
}
