package convert

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/site"
)

// Fields that keep their name and meaning: single values, and the rest.
var (
	siteTexts    = []string{"baseDomain", "clusterImageSetNameRef", "sshPublicKey"}
	clusterTexts = []string{
		"clusterName", "clusterImageSetNameRef", "networkType", "platformType", "cpuArchitecture", "cpuPartitioningMode",
		"installConfigOverrides", "ignitionConfigOverride",
	}
	clusterValues = []string{"additionalNTPSources", "machineNetwork", "clusterNetwork", "proxy", "caBundleRef", "holdInstallation"}
	nodeTexts     = []string{
		"hostName", "role", "bmcAddress", "bootMACAddress", "bootMode", "automatedCleaningMode", "cpuArchitecture",
		"ironicInspect", "installerArgs", "ignitionConfigOverride",
	}
	nodeValues = []string{"bmcCredentialsName", "rootDeviceHints", "nodeNetwork", "hostRef"}
)

// legacyAdvice says what to do about the fields that a ClusterInstance has no place for.
var legacyAdvice = map[string]string{
	"biosConfigRef":              "render a HostFirmwareSettings from a node template",
	"cpuset":                     "set cpuPartitioningMode: AllNodes, and reserve the CPUs in a PerformanceProfile",
	"crTemplates":                "put the templates in a ConfigMap, and list it in templateRefs",
	"diskPartition":              "describe the partitions in the node's ignitionConfigOverride",
	"extraManifestOnly":          "apply only the ConfigMap of extra manifests",
	"mergeDefaultMachineConfigs": "merge the MachineConfigs yourself, if that matters",
	"siteConfigMap":              "keep that ConfigMap as a file of its own",
	"sshPrivateKeySecretRef":     "remove it; the installer needs only the public key",
	"tpm2":                       "put the PCR list in a MachineConfig among the extra manifests",
	"userData":                   "use the node's ignitionConfigOverride",
}

// convertSiteConfig makes a ClusterInstance of each cluster.
func convertSiteConfig(c *conversion) {
	metadata, spec := c.section("metadata", c.source.Object["metadata"]), c.section("spec", c.source.Object["spec"])
	labels, annotations := metadata.textMap("labels"), metadata.textMap("annotations")
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	shared := map[string]any{}
	spec.carry(shared, siteTexts, []string{"pullSecretRef"})
	put(shared, "extraAnnotations", spec.annotationsByKind())
	spec.each("clusters", func(path string, item any) {
		cluster, result := c.section(path, item), runtime.DeepCopyJSON(shared)
		cluster.convertCluster(result)
		name, _ := result["clusterName"].(string)
		if name == "" {
			c.report(lint.Error, cluster.pathOf("clusterName"), "is required", "add it")
			return
		}
		cluster.convertExtraManifests(name, result)
		cluster.finish(legacyAdvice)
		identity := map[string]any{"name": name, "namespace": name}
		put(identity, "labels", labels)
		put(identity, "annotations", annotations)
		c.emit(path, map[string]any{"apiVersion": v1alpha1.GroupVersion.String(), "kind": "ClusterInstance", "metadata": identity, "spec": result})
	})
	if len(c.results) == 0 && lint.Count(c.findings, lint.Error) == 0 {
		c.report(lint.Error, "spec.clusters", "lists no cluster", "add one, or check the indentation")
	}
	spec.finish(legacyAdvice)
}

func (s section) carry(to map[string]any, texts, values []string) {
	for _, name := range texts {
		put(to, name, s.text(name))
	}
	for _, name := range values {
		put(to, name, s.take(name))
	}
}

func (s section) convertCluster(spec map[string]any) {
	s.carry(spec, clusterTexts, clusterValues)
	s.convertManifestOptions(spec, "ai-cluster-templates-v1")
	if labels := s.textMap("clusterLabels"); len(labels) > 0 {
		spec["extraLabels"] = map[string]any{"ManagedCluster": labels}
	}
	for _, name := range []string{"apiVIP", "ingressVIP"} {
		single, plural := s.text(name), s.texts(name+"s")
		if len(plural) == 0 && single != "" {
			plural = []any{single}
		} else if single != "" && !slices.Contains(plural, any(single)) {
			s.report(lint.Warning, s.pathOf(name), "is not carried over, because "+name+"s wins", "add it to that list if it is needed")
		}
		put(spec, name+"s", plural)
	}
	var networks, nodes []any
	for _, cidr := range s.texts("serviceNetwork") {
		networks = append(networks, map[string]any{"cidr": cidr})
	}
	put(spec, "serviceNetwork", networks)

	encryption, carried := s.child("diskEncryption"), map[string]any{}
	encryption.carry(carried, []string{"type"}, []string{"tang"})
	encryption.finish(legacyAdvice)
	put(spec, "diskEncryption", carried)

	roles := map[any]int{}
	s.each("nodes", func(path string, item any) {
		node := s.section(path, item).convertNode()
		roles[node["role"]]++
		nodes = append(nodes, node)
	})
	put(spec, "nodes", nodes)
	switch {
	case roles[v1alpha1.RoleArbiter] > 0:
		spec["clusterType"] = v1alpha1.ClusterTypeArbiter
	case roles[v1alpha1.RoleMaster]+roles[nil] == 1:
		spec["clusterType"] = v1alpha1.ClusterTypeSNO
	default:
		spec["clusterType"] = v1alpha1.ClusterTypeHighlyAvailable
	}
}

func (s section) convertNode() map[string]any {
	node := map[string]any{}
	s.carry(node, nodeTexts, nodeValues)
	s.convertManifestOptions(node, "ai-node-templates-v1")
	put(node, "nodeLabels", s.textMap("nodeLabels"))
	if node["ironicInspect"] == "enabled" {
		node["ironicInspect"] = ""
	}
	s.finish(legacyAdvice)
	return node
}

// convertManifestOptions carries what clusters and nodes both have.
func (s section) convertManifestOptions(to map[string]any, templates string) {
	to["templateRefs"] = []any{map[string]any{"name": templates, "namespace": site.SharedNamespaces[0]}}
	put(to, "suppressedManifests", s.texts("crSuppression"))
	if inherited, found := to["extraAnnotations"].(map[string]any); found {
		maps.Copy(inherited, s.annotationsByKind())
	} else {
		put(to, "extraAnnotations", s.annotationsByKind())
	}
}

func (s section) annotationsByKind() map[string]any {
	annotations := s.child("crAnnotations")
	added, byKind := annotations.child("add"), map[string]any{}
	for kind := range added.fields {
		put(byKind, kind, added.textMap(kind))
	}
	annotations.finish(nil)
	return byKind
}
