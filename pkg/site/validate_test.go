package site_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

type spec = v1alpha1.ClusterInstanceSpec

func everyField(t testing.TB) *v1alpha1.ClusterInstance {
	return readYAML[v1alpha1.ClusterInstance](t, "testdata/every-field.yaml")
}

func network(config string) *v1alpha1.NodeNetwork {
	n := &v1alpha1.NodeNetwork{}
	n.NetConfig.Raw = []byte(`{"interfaces": [` + config + `]}`)
	return n
}

func TestValidateNamesTheFieldAndTheCause(t *testing.T) {
	for _, c := range []struct {
		field, cause string
		change       func(*spec)
	}{
		{"", "", func(*spec) {}},
		{"spec.clusterName", "lower-case", func(s *spec) { s.ClusterName = "Edge" }},
		{"spec.baseDomain", "not a DNS name", func(s *spec) { s.BaseDomain = "example .com" }},
		{"spec.pullSecretRef.name", "name a Secret", func(s *spec) { s.PullSecretRef.Name = "" }},
		{"spec.templateRefs", "name a ConfigMap", func(s *spec) { s.TemplateRefs = nil }},
		{"spec.installConfigOverrides", "on its line 2", func(s *spec) { s.InstallConfigOverrides = "{\n\"a\": 1,}" }},
		{"spec.nodes[0].installerArgs", "a list of strings", func(s *spec) { s.Nodes[0].InstallerArgs = "{}" }},
		{"spec.nodes", "2, but clusterType SNO", func(s *spec) { s.Nodes[1].Role = "master" }},
		{"spec.nodes", "needs 1, or 3 to 5", func(s *spec) { s.ClusterType, s.Nodes[1].Role = "", "master" }},
		{"", "", func(s *spec) {
			s.ClusterType, s.Nodes[1].Role, s.InstallConfigOverrides = "", "master", `{"controlPlane": {"fencing": {}}}`
		}},
		{"spec.nodes", "needs 3 to 5", func(s *spec) { s.ClusterType = "HighlyAvailable" }},
		{"spec.nodes", "hosted cluster has none", func(s *spec) { s.ClusterType = "HostedControlPlane" }},
		{"spec.nodes", "role arbiter", func(s *spec) { s.ClusterType = "HighlyAvailableArbiter" }},
		{"spec.clusterType", "set HighlyAvailableArbiter", func(s *spec) { s.Nodes[1].Role = "arbiter" }},
		{"spec.machineNetwork[0].cidr", "not a network", func(s *spec) { s.MachineNetwork[0].CIDR = "192.0.2.0" }},
		{"spec.serviceNetwork[0].cidr", "overlaps spec.clusterNetwork[0].cidr", func(s *spec) { s.ServiceNetwork[0].CIDR = "10.130.0.0/16" }},
		{"spec.clusterNetwork[0].hostPrefix", "use 14 to 32", func(s *spec) { s.ClusterNetwork[0].HostPrefix = 64 }},
		{"spec.apiVIPs[0]", "outside the machine network", func(s *spec) { s.ApiVIPs[0] = "198.51.100.1" }},
		{"spec.ingressVIPs[0]", "not an IP address", func(s *spec) { s.IngressVIPs[0] = "192.0.2.6/24" }},
		{"spec.nodes[1].nodeNetwork.config.interfaces[0].ipv4.address[0].ip", "outside the machine network", func(s *spec) {
			s.Nodes[1].NodeNetwork = network(`{"ipv4": {"address": [{"ip": "198.51.100.1"}]}}`)
		}},
		{"", "", func(s *spec) {
			s.Nodes[1].NodeNetwork = network(`{"ipv4": {"address": [{"ip": "198.51.100.1"}]}}, {"ipv4": {"dhcp": true}}`)
		}},
		{"spec.nodes[1].nodeNetwork.config.interfaces[0].ipv4.address[0].ip", "also used by spec.apiVIPs[0]", func(s *spec) {
			s.Nodes[1].NodeNetwork = network(`{"ipv4": {"address": [{"ip": "192.0.2.5"}]}}`)
		}},
		{"spec.nodes[1].hostName", "also used by spec.nodes[0].hostName", func(s *spec) { s.Nodes[1].HostName = s.Nodes[0].HostName }},
		{"spec.nodes[1].bmcAddress", "also used by", func(s *spec) { s.Nodes[1].BmcAddress = "idrac-redfish+https://BMC.example.com/1/" }},
		{"spec.nodes[1].bootMACAddress", "6 bytes", func(s *spec) { s.Nodes[1].BootMACAddress += ":03" }},
		{"spec.nodes[0].nodeLabels[rack]", "valid label", func(s *spec) { s.Nodes[0].NodeLabels["rack"] = "a b" }},
		{"spec.diskEncryption.type", "supported values", func(s *spec) { s.DiskEncryption.Type = "luks" }},
		{"spec.diskEncryption.tang", "key server", func(s *spec) { s.DiskEncryption.Tang = nil }},
		{"spec.reinstall.generation", "lower-case", func(s *spec) { s.Reinstall.Generation = "V2" }},
	} {
		ci := everyField(t)
		c.change(&ci.Spec)
		faults := site.Validate(ci)
		if c.field == "" && len(faults) == 0 {
			continue
		}
		if len(faults) != 1 || faults[0].Field != c.field || !strings.Contains(faults[0].Detail, c.cause) {
			t.Errorf("want %s: %s; got %v", c.field, c.cause, faults)
		}
	}
	long := everyField(t)
	long.Name = strings.Repeat("a", 59)
	if faults := site.Validate(long); len(faults) != 1 || faults[0].Field != "metadata.name" {
		t.Errorf("an owner of 64 characters gave %v", faults)
	}
}

func TestClaimsAreCanonical(t *testing.T) {
	ci := everyField(t)
	node := &ci.Spec.Nodes[1]
	node.HostName, node.BootMACAddress, node.NodeNetwork = "worker-0", "02:AB:00:00:00:02", network(`{"ipv6": {"address": [{"ip": "2001:DB8:0::1"}, {"ip": "fe80::1"}]}}`)
	ci.Spec.Nodes = ci.Spec.Nodes[1:]
	var got []string
	for _, claim := range site.Claims(ci) {
		got = append(got, claim.Key.Value)
	}
	want := []string{"edge", "192.0.2.5", "192.0.2.6", "worker-0.edge.example.com", "bmc.example.com/2", "02:ab:00:00:00:02", "2001:db8::1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
