package main

import (
	"cmp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// field is one property of a kind. In its path, [] stands for an item of a list and * for a value of a map.
type field struct {
	*schema
	path     string
	required bool
}

func (f field) isBelow(path string) bool {
	return strings.HasPrefix(f.path, path+".") || strings.HasPrefix(f.path, path+"[")
}

func (f field) row() []string {
	meaning := prose(f.Description)
	var choices []string
	for _, choice := range f.Enum {
		choices = append(choices, literal(choice))
	}
	if len(choices) > 0 {
		meaning += " One of " + code(choices...) + "."
	}
	if f.Default != nil {
		meaning += " Default " + code(literal(*f.Default)) + "."
	}
	kind := typeOf(f.schema)
	if f.required {
		kind += ", required"
	}
	return []string{code(f.shortPath()), kind, meaning}
}

func literal(value apiextensionsv1.JSON) string {
	return cmp.Or(strings.Trim(string(value.Raw), `"`), `""`)
}

// shortPath leaves out the start of a path that would not fit a table.
func (f field) shortPath() string {
	const longest, kept = 64, 2
	if parts := strings.Split(f.path, "."); len(f.path) > longest {
		return "…" + strings.Join(parts[max(len(parts)-kept, 0):], ".")
	}
	return f.path
}

// standard names the Kubernetes type that the field holds one or a list of, if it does.
func (f field) standard() string {
	if f.Items != nil {
		return standardType(f.Items.Schema)
	}
	return standardType(f.schema)
}

func standardType(s *schema) string {
	has := func(name string) bool { _, ok := s.Properties[name]; return ok }
	switch {
	case has("matchLabels") && has("matchExpressions"):
		return "LabelSelector"
	case has("lastTransitionTime") && has("observedGeneration"):
		return "Condition"
	}
	return ""
}

func typeOf(s *schema) string {
	switch {
	case s.XIntOrString:
		return "integer or string"
	case s.Items != nil:
		return "list of " + typeOf(s.Items.Schema)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(s.AdditionalProperties.Schema)
	case s.Format == "date-time":
		return "time"
	}
	return cmp.Or(standardType(s), s.Type, "any")
}
