package site

import (
	"reflect"
	"slices"
	"strings"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

var (
	// readByHub lists the fields that take effect whatever the templates say.
	readByHub = []string{"Manifests", "Nodes", "Reinstall", "ClusterType", "Role", "ClusterImageSetNameRef"}
	// readThrough names the special variable that carries a field.
	readThrough = map[string]string{"CPUPartitioning": "InstallConfigOverrides", "NetworkType": "InstallConfigOverrides", "HostRef": "Host"}
	// schemaDefaults are values that the user need not have written.
	schemaDefaults = []string{"None", "OVNKubernetes", "x86_64", "UEFI", "disabled"}
)

// unusedFields lists the fields that are set although no template mentions them.
func unusedFields(spec *v1alpha1.ClusterInstanceSpec, mentions func(field string) bool) (unused []string) {
	check := func(prefix string, level reflect.Value) {
		for field, value := range level.Fields() {
			if value.IsZero() || slices.Contains(readByHub, field.Name) || mentions(field.Name) || mentions(readThrough[field.Name]) ||
				value.Kind() == reflect.String && slices.Contains(schemaDefaults, value.String()) {
				continue
			}
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			unused = append(unused, prefix+name)
		}
	}
	check("spec.", reflect.ValueOf(spec).Elem())
	for i := range spec.Nodes {
		check("spec.nodes[].", reflect.ValueOf(&spec.Nodes[i]).Elem())
	}
	slices.Sort(unused)
	return slices.Compact(unused)
}
