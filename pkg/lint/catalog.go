package lint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/spelling"
)

// catalog holds the kinds that Axle serves, each compiled on first use.
type catalog map[schema.GroupVersionKind]func() (*definition, error)

var served = sync.OnceValues(func() (catalog, error) {
	hub, hubErr := deploy.HubCRDs()
	spoke, spokeErr := deploy.KlusterletCRDs()
	if err := errors.Join(hubErr, spokeErr); err != nil {
		return nil, err
	}
	kinds := catalog{}
	for _, object := range slices.Concat(hub, spoke) {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return nil, fmt.Errorf("reading the CRD %s: %w", object.GetName(), err)
		}
		for _, version := range crd.Spec.Versions {
			gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			kinds[gvk] = sync.OnceValues(func() (*definition, error) { return compile(crd, version) })
		}
	}
	return kinds, nil
})

// definition is one version of a CRD, prepared as the API server prepares it.
type definition struct {
	namespaced, hasStatus bool
	structure             *structuralschema.Structural
	schema                validation.SchemaValidator
	rules                 *cel.Validator
}

func compile(crd *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion) (*definition, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	structure, structureErr := structuralschema.NewStructural(&props)
	validator, _, validatorErr := validation.NewSchemaValidator(&props)
	if err := errors.Join(structureErr, validatorErr); err != nil {
		return nil, fmt.Errorf("compiling the CRD %s: %w", crd.Name, err)
	}
	return &definition{
		namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		hasStatus:  version.Subresources != nil && version.Subresources.Status != nil,
		structure:  structure,
		schema:     validator,
		rules:      cel.NewValidator(structure, true, celconfig.PerCallLimit),
	}, nil
}

// checkUnserved reports a kind that is not served only if it looks like a slip for one that is.
func (c catalog) checkUnserved(o *object) {
	got := o.GroupVersionKind()
	kindsInGroup, versionsOfKind := map[string]bool{}, map[string]bool{}
	for _, gvk := range append(slices.Collect(maps.Keys(c)), LegacySite.WithVersion("v1")) {
		if gvk.GroupVersion() == got.GroupVersion() {
			kindsInGroup[gvk.Kind] = true
		}
		if gvk.Kind == got.Kind && spelling.Closest(got.Group, []string{gvk.Group}) != "" {
			versionsOfKind[gvk.GroupVersion().String()] = true
		}
	}
	if len(versionsOfKind) > 0 {
		o.report(Error, "apiVersion", fmt.Sprintf("%q does not serve this kind", o.GetAPIVersion()), "use "+slices.Max(slices.Collect(maps.Keys(versionsOfKind))))
	} else if meant := spelling.Closest(got.Kind, slices.Sorted(maps.Keys(kindsInGroup))); meant != "" {
		o.report(Error, "kind", fmt.Sprintf("%q is not a kind", got.Kind), "use "+meant)
	}
}
