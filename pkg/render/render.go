// Package render turns a Release and its payload into objects. It takes no
// client, so the agent and the offline commands give the same result.
package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/payload"
)

// Cluster is what a chart may know of where it goes. The zero value is no cluster, as for "helm template".
type Cluster struct {
	// Capabilities default to Helm's.
	Capabilities *common.Capabilities
	// Lookup serves the template function of that name. By default nothing is found.
	Lookup func(apiVersion, kind, namespace, name string) (map[string]any, error)
	// Revision defaults to 1.
	Revision int
	Upgrade  bool
}

// Source is a payload that has been read.
type Source struct {
	// Chart is made up if the Release has none, and nil if the Release is not recorded by Helm.
	Chart *chart.Chart
	// Values are the user's, without the chart's own.
	Values map[string]any
	// CRDs come from the chart's crds directories. They are created before rendering and never changed.
	CRDs []*unstructured.Unstructured

	files payload.Files
	spec  axlev1.ReleaseSpec
}

// Result is what a Release deploys. Namespaces are as rendered: only a cluster knows which kinds have one.
type Result struct {
	Objects []*unstructured.Unstructured
	Hooks   []*releasev1.Hook
	CRDs    []*unstructured.Unstructured
	Notes   string
}

// Release is Load and Render in one.
func Release(files payload.Files, spec axlev1.ReleaseSpec, cluster Cluster) (*Result, error) {
	source, err := Load(files, spec)
	if err != nil {
		return nil, err
	}
	return source.Render(cluster)
}

// Load reads a payload. Each of valuesFrom is merged over the Release's values in turn.
func Load(files payload.Files, spec axlev1.ReleaseSpec, valuesFrom ...map[string]any) (*Source, error) {
	s := &Source{files: files, spec: spec, Values: map[string]any{}}
	helm := spec.Helm
	if helm == nil {
		if spec.Chart != "" {
			return nil, errors.New("a chart needs helm.name")
		}
		return s, nil
	}
	var err error
	if helm.Values != nil {
		if s.Values, err = loader.LoadValues(bytes.NewReader(helm.Values.Raw)); err != nil {
			return nil, fmt.Errorf("helm.values: %w", err)
		}
	}
	for _, values := range valuesFrom {
		s.Values = loader.MergeMaps(s.Values, values)
	}
	if spec.Chart == "" {
		s.Chart = &chart.Chart{Metadata: &chart.Metadata{
			APIVersion: chart.APIVersionV2, Name: cmp.Or(helm.ChartName, helm.Name), Version: cmp.Or(helm.ChartVersion, "0.0.0"),
		}}
	} else if err := s.loadChart(); err != nil {
		return nil, fmt.Errorf("chart %s: %w", spec.Chart, err)
	}
	s.Chart.Metadata.Annotations = merged(s.Chart.Metadata.Annotations, helm.ChartAnnotations)
	return s, nil
}

// Render runs the chart, then Kustomize, or else reads the files as they are.
// A result with nothing in it is an error, since it would remove everything.
func (s *Source) Render(cluster Cluster) (*Result, error) {
	result := &Result{CRDs: s.CRDs}
	var objects []*unstructured.Unstructured
	var err error
	switch {
	case s.spec.Chart != "":
		objects, result.Notes, err = s.renderChart(cluster)
	case s.spec.Kustomize == nil:
		objects, err = decode(s.files, false, func(name string) bool {
			return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
		})
	}
	if err == nil && s.spec.Kustomize != nil {
		objects, err = s.kustomize(objects)
	}
	if err != nil {
		return nil, err
	}
	if len(objects)+len(s.CRDs) == 0 {
		return nil, errors.New("the payload renders no objects")
	}
	for _, obj := range objects {
		if err := s.decorate(obj); err != nil {
			return nil, fmt.Errorf("%s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
		if _, hook := obj.GetAnnotations()[releasev1.HookAnnotation]; !hook || s.spec.Helm == nil {
			result.Objects = append(result.Objects, obj)
		} else if err := result.addHook(obj); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// decode reads the wanted files in order of path, passing over documents that are not objects.
// In a chart, as with Helm, one that has a name and no type is an error: passing over it would prune its object.
func decode[Text string | []byte](files map[string]Text, inChart bool, wanted func(name string) bool) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !wanted(name) {
			continue
		}
		documents, err := manifest.Mappings(name, []byte(files[name]))
		errs = append(errs, err)
		for _, document := range documents {
			if document.GetKind() != "" && document.GetAPIVersion() != "" {
				objects = append(objects, document.Unstructured)
			} else if inChart && document.GetName() != "" {
				errs = append(errs, fmt.Errorf("%s: %s lacks apiVersion or kind", name, document.GetName()))
			}
		}
	}
	return objects, errors.Join(errs...)
}

func (s *Source) decorate(obj *unstructured.Unstructured) error {
	labels, _, err := unstructured.NestedNullCoercingStringMap(obj.Object, "metadata", "labels")
	if err != nil {
		return errors.New("metadata.labels must map names to strings")
	}
	annotations, _, err := unstructured.NestedNullCoercingStringMap(obj.Object, "metadata", "annotations")
	if err != nil {
		return errors.New("metadata.annotations must map names to strings")
	}
	if s.spec.KeepCRDs && obj.GetKind() == "CustomResourceDefinition" {
		annotations = merged(annotations, map[string]string{"helm.sh/resource-policy": "keep"})
	}
	obj.SetLabels(merged(s.spec.DefaultLabels, labels, s.spec.Labels))
	obj.SetAnnotations(merged(annotations, s.spec.Annotations))
	return nil
}

func (r *Result) addHook(obj *unstructured.Unstructured) error {
	text, err := Text([]*unstructured.Unstructured{obj})
	if err != nil {
		return err
	}
	hooks, _, err := releaseutil.SortManifests(map[string]string{obj.GetKind() + "/" + obj.GetName() + ".yaml": text}, nil, releaseutil.InstallOrder)
	r.Hooks = append(r.Hooks, hooks...)
	return err
}

// Text writes objects as a stream of YAML documents.
func Text(objects []*unstructured.Unstructured) (string, error) {
	var text strings.Builder
	for _, obj := range objects {
		document, err := yaml.Marshal(obj.Object)
		if err != nil {
			return "", fmt.Errorf("%s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
		text.WriteString("---\n")
		text.Write(document)
	}
	return text.String(), nil
}

// merged is nil if it would be empty. Later layers win.
func merged(layers ...map[string]string) map[string]string {
	result := map[string]string{}
	for _, layer := range layers {
		maps.Copy(result, layer)
	}
	if len(result) == 0 {
		return nil
	}
	return result
}
