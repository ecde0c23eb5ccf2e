package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/manual"
)

type crdVersion = apiextensionsv1.CustomResourceDefinitionVersion

// kind is a CRD, and where it is installed.
type kind struct {
	apiextensionsv1.CustomResourceDefinitionSpec
	servedOn string
}

func (k kind) own() bool { return k.Group == axlev1.GroupVersion.Group }

// schema is that of the stored version.
func (k kind) schema() *schema {
	stored := slices.IndexFunc(k.Versions, func(v crdVersion) bool { return v.Storage })
	return k.Versions[stored].Schema.OpenAPIV3Schema
}

func kindsOf(crds []*unstructured.Unstructured, servedOn string) (kinds []kind, _ error) {
	for _, obj := range crds {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &crd); err != nil {
			return nil, fmt.Errorf("reading the CRD %s: %w", obj.GetName(), err)
		}
		kinds = append(kinds, kind{crd.Spec, servedOn})
	}
	return kinds, nil
}

// served returns every kind, by group and name.
func served() ([]kind, error) {
	hubCRDs, hubErr := deploy.HubCRDs()
	spokeCRDs, spokeErr := deploy.KlusterletCRDs()
	onHub, onHubErr := kindsOf(hubCRDs, "hub")
	onSpoke, onSpokeErr := kindsOf(spokeCRDs, "each cluster")
	kinds := slices.Concat(onHub, onSpoke)
	slices.SortFunc(kinds, func(a, b kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Names.Kind, b.Names.Kind))
	})
	return kinds, errors.Join(hubErr, spokeErr, onHubErr, onSpokeErr)
}

func apiPage() (*page, error) {
	kinds, err := served()
	if err != nil {
		return nil, err
	}
	p := newPage("API")
	p.partf("`kubectl explain KIND` describes each field of every kind. This page has Axle's own kinds, and what it adds to the others.\n" +
		"In a path, `[]` is an item of a list, and `…` stands for fields that the rows above give.")
	p.partf("## Kinds")
	p.kinds(kinds)
	p.partf("## Fields that Axle adds")
	if err := p.additions(kinds); err != nil {
		return nil, err
	}
	for _, k := range kinds {
		if k.own() {
			p.partf("## %s", k.Names.Kind)
			p.partf("%s", prose(k.schema().Description))
			p.fields(k)
		}
	}
	return p, nil
}

func (p *page) kinds(kinds []kind) {
	var rows [][]string
	for _, k := range kinds {
		name := k.Names.Kind
		if k.own() {
			name = fmt.Sprintf("[%s](#%s)", name, manual.Anchor(name))
		}
		var versions []string
		for _, version := range k.Versions {
			versions = append(versions, version.Name)
		}
		rows = append(rows, []string{code(k.Group), name, code(versions...), string(k.Scope), k.servedOn, code(k.Names.ShortNames...)})
	}
	p.table([]string{"Group", "Kind", "Versions", "Scope", "Served on", "Short names"}, rows)
}

func (p *page) additions(kinds []kind) error {
	var rows [][]string
	for _, k := range kinds {
		fields := fieldsOf(k.schema(), "")
		for _, path := range added[k.Names.Kind] {
			at := slices.IndexFunc(fields, func(f field) bool { return f.path == path })
			if at < 0 {
				return fmt.Errorf("%s has no field %s", k.Names.Kind, path)
			}
			rows = append(rows, append([]string{k.Names.Kind}, fields[at].row()...))
		}
	}
	p.table([]string{"Kind", "Field", "Type", "Meaning"}, rows)
	p.partf("The conditions of Fleet's kinds also have `observedGeneration`.")
	return nil
}

// fields lists a kind's fields, but not those inside a type of Kubernetes.
func (p *page) fields(k kind) {
	var rows [][]string
	var closed []string
	for _, f := range fieldsOf(k.schema(), "") {
		switch {
		case slices.Contains([]string{"apiVersion", "kind", "metadata"}, f.path), slices.ContainsFunc(closed, f.isBelow):
		case f.standard() != "":
			closed = append(closed, f.path)
			rows = append(rows, f.row())
		case f.Description != "" || len(f.Properties) == 0:
			rows = append(rows, f.row())
		}
	}
	p.table([]string{"Field", "Type", "Meaning"}, rows)
}

// fieldsOf lists every field below a schema, each before its own.
func fieldsOf(s *schema, path string) (fields []field) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		f := field{schema: new(s.Properties[name]), path: strings.TrimPrefix(path+"."+name, "."), required: slices.Contains(s.Required, name)}
		fields = append(append(fields, f), fieldsOf(f.schema, f.path)...)
	}
	if s.Items != nil {
		fields = append(fields, fieldsOf(s.Items.Schema, path+"[]")...)
	}
	if values := s.AdditionalProperties; values != nil && values.Schema != nil {
		fields = append(fields, fieldsOf(values.Schema, path+".*")...)
	}
	return fields
}
