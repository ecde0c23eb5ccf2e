package appsub

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
)

// anyCluster is the clusterName that matches every cluster.
const anyCluster = "/"

// change is an Override, decoded.
type change struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func parseChange(override appsv1.Override) (change, error) {
	var c change
	if err := json.Unmarshal(override.Raw, &c); err != nil {
		return c, errors.New("an override must be {path, value}, with text as its path")
	}
	return c, nil
}

// applyOverrides replaces the value at each dotted path, making maps on the way.
func applyOverrides(obj map[string]any, overrides []appsv1.Override) error {
	for _, override := range overrides {
		c, err := parseChange(override)
		if err != nil {
			return err
		}
		steps := strings.Split(c.Path, ".")
		if slices.Contains(steps, "") {
			return fmt.Errorf("path %q must be field names joined by dots", c.Path)
		}
		parent := obj
		for i, step := range steps[:len(steps)-1] {
			if parent[step] == nil {
				parent[step] = map[string]any{}
			}
			child, ok := parent[step].(map[string]any)
			if !ok {
				return fmt.Errorf("path %q: %s is not a map; a list can only be replaced whole", c.Path, strings.Join(steps[:i+1], "."))
			}
			parent = child
		}
		parent[steps[len(steps)-1]] = runtime.DeepCopyJSONValue(c.Value)
	}
	return nil
}

// override applies to one package its packageOverrides and then what lists hold for the cluster.
func override(obj map[string]any, sub *appsv1.Subscription, names []string, cluster string, own []appsv1.ClusterOverrides) error {
	for i, overrides := range sub.Spec.PackageOverrides {
		if !slices.Contains(names, overrides.PackageName) {
			continue
		}
		if err := applyOverrides(obj, overrides.PackageOverrides); err != nil {
			return fmt.Errorf("spec.packageOverrides[%d]: %w", i, err)
		}
	}
	if err := applyOverrides(obj, overridesFor(own, cluster)); err != nil {
		return fmt.Errorf("its own spec.overrides: %w", err)
	}
	if err := applyOverrides(obj, overridesFor(sub.Spec.Overrides, cluster)); err != nil {
		return fmt.Errorf("spec.overrides: %w", err)
	}
	return nil
}

func overridesFor(entries []appsv1.ClusterOverrides, cluster string) []appsv1.Override {
	for _, entry := range entries {
		if entry.ClusterName == cluster || entry.ClusterName == anyCluster {
			return entry.ClusterOverrides
		}
	}
	return nil
}

// Overridden lists the clusters that some override names. Every other cluster gets what Render gives for "".
func Overridden(sub *appsv1.Subscription, packages *Packages) []string {
	names := map[string]bool{}
	collect := func(entries []appsv1.ClusterOverrides) {
		for _, entry := range entries {
			names[entry.ClusterName] = true
		}
	}
	collect(sub.Spec.Overrides)
	for _, o := range packages.Objects {
		collect(o.overrides)
	}
	delete(names, anyCluster)
	return slices.Sorted(maps.Keys(names))
}
