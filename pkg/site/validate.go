package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

const maxControlPlaneNodes = 5

// reinstallGeneration is short enough to fit in the name of a backup.
var reinstallGeneration = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,151}[a-z0-9])?$`)

// Validate returns every fault of a site that its schema cannot see. Each detail gives the cause and the fix.
func Validate(ci *v1alpha1.ClusterInstance) field.ErrorList {
	spec := &ci.Spec
	faults := slices.Concat(
		validateNames(ci),
		validateRoles(spec),
		validateNetworks(spec),
		validateDiskEncryption(spec.DiskEncryption),
		validateManifests(&spec.Manifests, specPath),
		validateJSON[map[string]any](spec.InstallConfigOverrides, specPath.Child("installConfigOverrides"), "an object"),
		validateJSON[map[string]any](spec.IgnitionConfigOverride, specPath.Child("ignitionConfigOverride"), "an object"),
	)
	for i := range spec.Nodes {
		faults = append(faults, validateNode(&spec.Nodes[i], nodesPath.Index(i))...)
	}
	if spec.Reinstall != nil && !reinstallGeneration.MatchString(spec.Reinstall.Generation) {
		faults = append(faults, field.Invalid(specPath.Child("reinstall", "generation"), spec.Reinstall.Generation,
			"use 1 to 153 lower-case letters, digits and inner hyphens"))
	}
	return append(faults, validateUnique(ci)...)
}

func validateNames(ci *v1alpha1.ClusterInstance) (faults field.ErrorList) {
	if owner := Owner(ci); len(owner) > validation.LabelValueMaxLength {
		faults = append(faults, field.Invalid(field.NewPath("metadata", "name"), ci.Name,
			fmt.Sprintf("namespace and name make an owned-by label of %d characters, and 63 is the limit; shorten one", len(owner))))
	}
	if len(validation.IsDNS1123Label(ci.Spec.ClusterName)) > 0 {
		faults = append(faults, field.Invalid(specPath.Child("clusterName"), ci.Spec.ClusterName,
			"is also a namespace's name; use up to 63 lower-case letters, digits and inner hyphens"))
	}
	faults = append(faults, validateDNSName(strings.ToLower(strings.TrimSuffix(ci.Spec.BaseDomain, ".")), specPath.Child("baseDomain"))...)
	for _, ref := range References(ci) {
		if ref.Name == "" {
			faults = append(faults, field.Required(ref.Path, "name a "+ref.Kind))
		}
	}
	return faults
}

func validateDNSName(name string, path *field.Path) field.ErrorList {
	if len(validation.IsDNS1123Subdomain(name)) == 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(path, name, "is not a DNS name; use lower-case letters, digits, hyphens and dots")}
}

func validateRoles(spec *v1alpha1.ClusterInstanceSpec) (faults field.ErrorList) {
	masters, arbiters := countRole(spec, v1alpha1.RoleMaster), countRole(spec, v1alpha1.RoleArbiter)
	// Two nodes keep quorum only with an arbiter, or by fencing each other.
	fenced := masters == 2 && strings.Contains(spec.InstallConfigOverrides, `"fencing"`)
	var need string
	switch spec.ClusterType {
	case v1alpha1.ClusterTypeHosted:
		if masters > 0 {
			need = "a hosted cluster has none; set role: worker on every node"
		}
	case v1alpha1.ClusterTypeSNO:
		if masters != 1 {
			need = "clusterType SNO needs exactly 1; change the roles or the type"
		}
	case v1alpha1.ClusterTypeArbiter:
		if masters < 2 || arbiters == 0 {
			need = fmt.Sprintf("clusterType HighlyAvailableArbiter needs at least 2, and a node with role arbiter (it has %d)", arbiters)
		}
	case v1alpha1.ClusterTypeHighlyAvailable:
		if masters < 3 && !fenced || masters > maxControlPlaneNodes {
			need = "clusterType HighlyAvailable needs 3 to 5; change the roles or the type"
		}
	default:
		if masters == 0 || masters == 2 && !fenced && arbiters == 0 || masters > maxControlPlaneNodes {
			need = "a cluster needs 1, or 3 to 5; change the roles"
		}
	}
	if need != "" {
		faults = append(faults, field.Invalid(nodesPath, field.OmitValueType{}, fmt.Sprintf("control-plane nodes (role master): %d, but %s", masters, need)))
	}
	if arbiters > 0 && spec.ClusterType != v1alpha1.ClusterTypeArbiter {
		faults = append(faults, field.Invalid(specPath.Child("clusterType"), spec.ClusterType, "a node has role arbiter; set HighlyAvailableArbiter"))
	}
	return faults
}

func validateDiskEncryption(encryption *v1alpha1.DiskEncryption) (faults field.ErrorList) {
	if encryption == nil {
		return nil
	}
	path := specPath.Child("diskEncryption")
	switch encryption.Type {
	case "nbde", "tang":
		if len(encryption.Tang) == 0 {
			faults = append(faults, field.Required(path.Child("tang"), "list at least one key server"))
		}
		for i, server := range encryption.Tang {
			if server.URL == "" || server.Thumbprint == "" {
				faults = append(faults, field.Required(path.Child("tang").Index(i), "give both url and thumbprint"))
			}
		}
	case "", "none", "tpm2", "tpmv2":
		if len(encryption.Tang) > 0 {
			faults = append(faults, field.Invalid(path.Child("type"), encryption.Type, "does not use the tang servers; set nbde, or remove them"))
		}
	default:
		faults = append(faults, field.NotSupported(path.Child("type"), encryption.Type, []string{"none", "tpm2", "tpmv2", "nbde", "tang"}))
	}
	return faults
}

func validateNode(node *v1alpha1.NodeSpec, path *field.Path) field.ErrorList {
	name := node.HostName
	if node.HostRef != nil {
		name = strings.ToLower(name) // It names no object.
	}
	faults := slices.Concat(
		validateDNSName(name, path.Child("hostName")),
		validateManifests(&node.Manifests, path),
		validateJSON[[]string](node.InstallerArgs, path.Child("installerArgs"), "a list of strings"),
		validateJSON[map[string]any](node.IgnitionConfigOverride, path.Child("ignitionConfigOverride"), "an object"),
		validateLabels(node.NodeLabels, path.Child("nodeLabels")),
	)
	if node.BmcAddress == "" {
		faults = append(faults, field.Required(path.Child("bmcAddress"), "give the URL of the host's management controller"))
	}
	if mac, err := net.ParseMAC(node.BootMACAddress); err != nil || len(mac) != 6 {
		faults = append(faults, field.Invalid(path.Child("bootMACAddress"), node.BootMACAddress, "write 6 bytes, as in 00:1A:2B:3C:4D:5E"))
	}
	return faults
}

func validateManifests(manifests *v1alpha1.Manifests, path *field.Path) (faults field.ErrorList) {
	if len(manifests.TemplateRefs) == 0 {
		faults = append(faults, field.Required(path.Child("templateRefs"),
			"name a ConfigMap of templates, such as ai-cluster-templates-v1 or ai-node-templates-v1 in open-cluster-management"))
	}
	for _, kind := range slices.Sorted(maps.Keys(manifests.ExtraLabels)) {
		faults = append(faults, validateLabels(manifests.ExtraLabels[kind], path.Child("extraLabels").Key(kind))...)
	}
	for _, kind := range slices.Sorted(maps.Keys(manifests.ExtraAnnotations)) {
		for _, key := range slices.Sorted(maps.Keys(manifests.ExtraAnnotations[kind])) {
			for _, problem := range validation.IsQualifiedName(strings.ToLower(key)) {
				faults = append(faults, field.Invalid(path.Child("extraAnnotations").Key(kind).Key(key), key, problem))
			}
		}
	}
	return faults
}

func validateLabels(labels map[string]string, path *field.Path) (faults field.ErrorList) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		for _, problem := range validation.IsQualifiedName(key) {
			faults = append(faults, field.Invalid(path.Key(key), key, problem))
		}
		for _, problem := range validation.IsValidLabelValue(labels[key]) {
			faults = append(faults, field.Invalid(path.Key(key), labels[key], problem))
		}
	}
	return faults
}

// validateJSON leaves the text out of its error: overrides are long, and may hold credentials.
func validateJSON[Shape any](text string, path *field.Path, shape string) field.ErrorList {
	if text == "" {
		return nil
	}
	err := json.Unmarshal([]byte(text), new(Shape))
	if err == nil {
		return nil
	}
	detail := "is JSON of the wrong shape; write " + shape
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		detail = fmt.Sprintf("is not JSON: %v on its line %d; write %s in JSON", syntax, line, shape)
	}
	return field.ErrorList{field.Invalid(path, field.OmitValueType{}, detail)}
}
