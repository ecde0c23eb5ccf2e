package site

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// network is a range of addresses that the spec names.
type network struct {
	netip.Prefix
	path *field.Path
}

// address is an IP address as the spec writes it. Addr is invalid if it does not parse.
type address struct {
	netip.Addr
	text string
	path *field.Path
	// besideDHCP is set if the host also gets addresses that the spec cannot show.
	besideDHCP bool
}

func parseAddress(text string, path *field.Path) address {
	parsed, _ := netip.ParseAddr(text)
	return address{Addr: parsed, text: text, path: path}
}

func validateNetworks(spec *v1alpha1.ClusterInstanceSpec) field.ErrorList {
	var faults field.ErrorList
	var networks []network
	add := func(list string, i int, cidr string) netip.Prefix {
		path := specPath.Child(list).Index(i).Child("cidr")
		prefix, err := netip.ParsePrefix(cidr)
		if err != nil {
			faults = append(faults, field.Invalid(path, cidr, "is not a network; write an address and a prefix length, as in 192.0.2.0/24"))
			return prefix
		}
		if j := slices.IndexFunc(networks, func(n network) bool { return n.Overlaps(prefix) }); j >= 0 {
			faults = append(faults, field.Invalid(path, cidr, fmt.Sprintf("overlaps %s (%s); choose separate ranges", networks[j].path, networks[j].Prefix)))
		}
		networks = append(networks, network{prefix, path})
		return prefix
	}
	for i, entry := range spec.MachineNetwork {
		add("machineNetwork", i, entry.CIDR)
	}
	machine := slices.Clone(networks)
	if len(faults) > 0 {
		machine = nil // One fault, not one for each address.
	}
	for i, entry := range spec.ClusterNetwork {
		prefix, share := add("clusterNetwork", i, entry.CIDR), int(entry.HostPrefix)
		if prefix.IsValid() && share != 0 && (share < prefix.Bits() || share > prefix.Addr().BitLen()) {
			faults = append(faults, field.Invalid(specPath.Child("clusterNetwork").Index(i).Child("hostPrefix"), share,
				fmt.Sprintf("is not a share of %s; use %d to %d", prefix, prefix.Bits(), prefix.Addr().BitLen())))
		}
	}
	for i, entry := range spec.ServiceNetwork {
		add("serviceNetwork", i, entry.CIDR)
	}
	for _, vip := range virtualAddresses(spec) {
		faults = append(faults, validateAddresses([]address{vip}, machine)...)
	}
	for i := range spec.Nodes {
		faults = append(faults, validateAddresses(nodeAddresses(&spec.Nodes[i], nodesPath.Index(i)), machine)...)
	}
	return faults
}

// validateAddresses needs only one address of a host in the machine network: the others may be on further interfaces.
func validateAddresses(addresses []address, machine []network) (faults field.ErrorList) {
	for _, a := range addresses {
		if !a.IsValid() {
			faults = append(faults, field.Invalid(a.path, a.text, "is not an IP address; write one without a prefix length"))
		}
	}
	inside := slices.ContainsFunc(addresses, func(a address) bool {
		return slices.ContainsFunc(machine, func(n network) bool { return n.Contains(a.Addr) })
	})
	if len(faults) > 0 || inside || len(addresses) == 0 || len(machine) == 0 || addresses[0].besideDHCP {
		return faults
	}
	return field.ErrorList{field.Invalid(addresses[0].path, addresses[0].text,
		fmt.Sprintf("is outside the machine network (%s); correct the address or spec.machineNetwork", machine[0].Prefix))}
}

func virtualAddresses(spec *v1alpha1.ClusterInstanceSpec) (addresses []address) {
	for i, text := range spec.ApiVIPs {
		addresses = append(addresses, parseAddress(text, specPath.Child("apiVIPs").Index(i)))
	}
	for i, text := range spec.IngressVIPs {
		// Behind one load balancer the two are the same.
		if !slices.Contains(spec.ApiVIPs, text) {
			addresses = append(addresses, parseAddress(text, specPath.Child("ingressVIPs").Index(i)))
		}
	}
	return addresses
}

// nmstateFamily is the part of an nmstate interface that says how it gets the addresses of one IP family.
type nmstateFamily struct {
	Enabled        *bool
	DHCP, Autoconf bool
	Address        []struct{ IP string }
}

// nodeAddresses returns the static addresses in a node's nmstate document.
func nodeAddresses(node *v1alpha1.NodeSpec, path *field.Path) (addresses []address) {
	if node.NodeNetwork == nil {
		return nil
	}
	var config struct {
		Interfaces []struct{ IPv4, IPv6 nmstateFamily }
	}
	// The document is nmstate's to judge; what has another shape is skipped.
	_ = json.Unmarshal(node.NodeNetwork.NetConfig.Raw, &config)
	dynamic := false
	for i, nic := range config.Interfaces {
		for f, family := range []nmstateFamily{nic.IPv4, nic.IPv6} {
			if family.Enabled != nil && !*family.Enabled {
				continue
			}
			dynamic = dynamic || family.DHCP || family.Autoconf
			list := path.Child("nodeNetwork", "config", "interfaces").Index(i).Child([]string{"ipv4", "ipv6"}[f], "address")
			for j, entry := range family.Address {
				if a := parseAddress(entry.IP, list.Index(j).Child("ip")); !a.IsLinkLocalUnicast() && !a.IsLoopback() {
					addresses = append(addresses, a)
				}
			}
		}
	}
	for i := range addresses {
		addresses[i].besideDHCP = dynamic
	}
	return addresses
}
