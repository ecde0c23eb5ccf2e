package site

import (
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// ClaimKey is a value in canonical form. Two claims collide if their keys are equal.
type ClaimKey struct{ What, Value string }

// Claim is a value that only one site or node should use.
type Claim struct {
	Key  ClaimKey
	Path *field.Path
	// Advisory marks an IP address, which sites on separate networks can share. The hub reports it and goes on.
	Advisory bool
}

// Taken is the fault of making a claim that holder has made already.
func (c Claim) Taken(holder string) *field.Error {
	return field.Invalid(c.Path, c.Key.Value, fmt.Sprintf("this %s is also used by %s; change one of them", c.Key.What, holder))
}

// Claims returns the cluster name, host names, MAC, BMC and IP addresses of a site, each once.
func Claims(ci *v1alpha1.ClusterInstance) []Claim {
	claims, _ := distinctClaims(&ci.Spec)
	return claims
}

func validateUnique(ci *v1alpha1.ClusterInstance) field.ErrorList {
	_, repeats := distinctClaims(&ci.Spec)
	return repeats
}

func distinctClaims(spec *v1alpha1.ClusterInstanceSpec) (claims []Claim, repeats field.ErrorList) {
	first := map[ClaimKey]*field.Path{}
	// A host may repeat its own values: its boot MAC is an interface's too.
	addGroup := func(group []Claim) {
		own := map[ClaimKey]bool{}
		for _, claim := range group {
			switch holder, taken := first[claim.Key]; {
			case own[claim.Key] || claim.Key.Value == "":
			case taken:
				repeats = append(repeats, claim.Taken(holder.String()))
			default:
				first[claim.Key] = claim.Path
				claims = append(claims, claim)
			}
			own[claim.Key] = true
		}
	}
	addGroup(append([]Claim{{Key: ClaimKey{"cluster name", spec.ClusterName}, Path: specPath.Child("clusterName")}}, addressClaims(virtualAddresses(spec))...))
	for i := range spec.Nodes {
		addGroup(nodeClaims(spec, &spec.Nodes[i], nodesPath.Index(i)))
	}
	return claims, repeats
}

func nodeClaims(spec *v1alpha1.ClusterInstanceSpec, node *v1alpha1.NodeSpec, path *field.Path) []Claim {
	hostName := node.HostName
	if !strings.Contains(hostName, ".") {
		// Many clusters have a "master-0"; it is a different host in each.
		hostName += "." + spec.ClusterName + "." + spec.BaseDomain
	}
	claims := []Claim{
		{Key: ClaimKey{"host name", strings.ToLower(hostName)}, Path: path.Child("hostName")},
		{Key: bmcKey(node.BmcAddress), Path: path.Child("bmcAddress")},
		{Key: macKey(node.BootMACAddress), Path: path.Child("bootMACAddress")},
	}
	if node.HostRef != nil {
		claims = append(claims, Claim{Key: ClaimKey{"host", node.HostRef.Namespace + "/" + node.HostRef.Name}, Path: path.Child("hostRef")})
	}
	if node.NodeNetwork != nil {
		for i, nic := range node.NodeNetwork.Interfaces {
			claims = append(claims, Claim{Key: macKey(nic.MacAddress), Path: path.Child("nodeNetwork", "interfaces").Index(i).Child("macAddress")})
		}
	}
	return append(claims, addressClaims(nodeAddresses(node, path))...)
}

func addressClaims(addresses []address) (claims []Claim) {
	for _, a := range addresses {
		if a.IsValid() {
			claims = append(claims, Claim{Key: ClaimKey{"IP address", a.String()}, Path: a.path, Advisory: true})
		}
	}
	return claims
}

func macKey(mac string) ClaimKey { return ClaimKey{"MAC address", strings.ToLower(mac)} }

// bmcKey ignores the driver, and keeps the port and path: one controller can serve many hosts.
func bmcKey(address string) ClaimKey {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		address = strings.ToLower(parsed.Host) + strings.TrimSuffix(parsed.RequestURI(), "/")
	}
	return ClaimKey{"BMC address", address}
}
