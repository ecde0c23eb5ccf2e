package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/template"
)

const (
	labelValuePrefix = "global.fleet.clusterLabels."
	openDelimiter    = "${"
)

var dialect = template.Dialect{Left: openDelimiter, Right: "}", Strict: true}

// valuesOf reads a tree of values. New has refused any that is not a mapping.
func valuesOf(raw *runtime.RawExtension) map[string]any {
	values := map[string]any{}
	if raw != nil && bytes.HasPrefix(raw.Raw, []byte("{")) {
		_ = json.Unmarshal(raw.Raw, &values)
	}
	return values
}

func rawValues(values map[string]any) *runtime.RawExtension {
	if len(values) == 0 {
		return nil
	}
	return &runtime.RawExtension{Raw: toJSON(values)}
}

// mergeValues lays over on base, which it changes: mappings merge deeply, and all else replaces.
func mergeValues(base, over map[string]any) map[string]any {
	for key, value := range over {
		lower, lowerIsMap := base[key].(map[string]any)
		if upper, upperIsMap := value.(map[string]any); lowerIsMap && upperIsMap {
			value = mergeValues(lower, upper)
		}
		base[key] = value
	}
	return base
}

func mergeValuesFile(helm *fleetv1.HelmOptions, fsys fs.FS, name string) error {
	text, err := fs.ReadFile(fsys, name)
	if err != nil {
		return err
	}
	return MergeValues(helm, name, text)
}

// MergeValues lays the values in a file's text over helm's.
func MergeValues(helm *fleetv1.HelmOptions, file string, text []byte) error {
	documents, err := manifest.Mappings(file, text)
	for _, document := range documents {
		helm.Values = rawValues(mergeValues(valuesOf(helm.Values), document.Object))
	}
	return err
}

// dependsOnCluster tells whether helm's values can differ between clusters.
func dependsOnCluster(helm *fleetv1.HelmOptions) bool {
	raw := deref(helm.Values).Raw
	return len(helm.TemplateValues) > 0 || bytes.Contains(raw, []byte(labelValuePrefix)) || bytes.Contains(raw, []byte(openDelimiter))
}

// templateData is what a template sees of a cluster.
func templateData(c *Cluster) map[string]any {
	return map[string]any{
		"ClusterName":        c.Name,
		"ClusterNamespace":   c.Namespace,
		"ClusterLabels":      visible(c.Labels, "fleet.cattle.io/", "management.cattle.io/"),
		"ClusterAnnotations": visible(c.Annotations),
		"ClusterValues":      valuesOf(c.Spec.TemplateValues),
	}
}

// visible leaves out kubectl's and Rancher's keys, bar those with a shown prefix.
func visible(metadata map[string]string, shown ...string) map[string]any {
	keys := map[string]any{}
	for key, value := range metadata {
		internal := strings.HasPrefix(key, "kubectl.kubernetes.io/") || strings.Contains(key, "cattle.io/")
		if !internal || slices.ContainsFunc(shown, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			keys[key] = value
		}
	}
	return keys
}

// expandValues returns helm's values for the cluster that data describes.
func expandValues(helm *fleetv1.HelmOptions, data map[string]any) (map[string]any, error) {
	values := valuesOf(helm.Values)
	labels, _ := data["ClusterLabels"].(map[string]any)
	fillLabels(values, labels)
	if helm.DisablePreProcess {
		return values, nil
	}
	text, err := yaml.Marshal(values)
	if err != nil {
		return nil, fmt.Errorf("helm.values: %w", err)
	}
	if text, err = expand("helm.values", string(text), data); err != nil {
		return nil, err
	}
	values = map[string]any{}
	if err := kubeyaml.Unmarshal(text, &values); err != nil {
		return nil, fmt.Errorf("helm.values: the template's output is not YAML: %w", err)
	}
	for _, key := range slices.Sorted(maps.Keys(helm.TemplateValues)) {
		name := "helm.templateValues." + key
		if text, err = expand(name, helm.TemplateValues[key], data); err != nil {
			return nil, err
		}
		var value any
		if err := kubeyaml.Unmarshal(text, &value); err != nil {
			return nil, fmt.Errorf("%s: the template's output is not YAML: %w", name, err)
		}
		values[key] = value
	}
	return values, nil
}

// fillLabels replaces each "global.fleet.clusterLabels.KEY" in a tree with that label, or with nothing.
func fillLabels(value any, labels map[string]any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = fillLabels(child, labels)
		}
	case []any:
		for i, child := range value {
			value[i] = fillLabels(child, labels)
		}
	case string:
		if key, ok := strings.CutPrefix(value, labelValuePrefix); ok {
			label, _ := labels[key].(string)
			return label
		}
	}
	return value
}

func expand(name, text string, data map[string]any) ([]byte, error) {
	parsed, err := template.ParseText(name, text, dialect)
	if err != nil {
		return nil, err
	}
	output, err := parsed.Run(data)
	return []byte(output), err
}

// checkTemplates parses helm's templates, and tells whether two runs for one cluster may differ.
func checkTemplates(helm *fleetv1.HelmOptions) (volatile bool, err error) {
	if helm.DisablePreProcess || !dependsOnCluster(helm) {
		return false, nil
	}
	values, err := yaml.Marshal(valuesOf(helm.Values))
	check := func(name, text string) {
		parsed, parseErr := template.ParseText(name, text, dialect)
		volatile, err = volatile || parseErr == nil && parsed.Volatile(), errors.Join(err, parseErr)
	}
	check("helm.values", string(values))
	for _, key := range slices.Sorted(maps.Keys(helm.TemplateValues)) {
		check("helm.templateValues."+key, helm.TemplateValues[key])
	}
	return volatile, err
}
