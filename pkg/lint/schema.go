package lint

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/axlefleet/axle/pkg/spelling"
)

// successors says what took the place of fields that older files still have.
var successors = map[string]string{
	"ClusterInstance spec.clusterLabels": "move its labels to spec.extraLabels.ManagedCluster",
	"ClusterInstance spec.apiVIP":        "write apiVIPs, as a list",
	"ClusterInstance spec.ingressVIP":    "write ingressVIPs, as a list",
	"Subscription spec.package":          "rename it to name",
}

var (
	textSchema = structuralschema.Structural{Generic: structuralschema.Generic{Type: "string"}}
	textsByKey = structuralschema.Structural{AdditionalProperties: &structuralschema.StructuralOrBool{Structural: &textSchema}}
	// metadataSchema is the part of metadata where people leave out quotes. A CRD does not describe it.
	metadataSchema = structuralschema.Structural{Properties: map[string]structuralschema.Structural{
		"name": textSchema, "namespace": textSchema, "labels": textsByKey, "annotations": textsByKey,
	}}
)

// admit does to an object what the API server does when it is created: prunes, defaults and validates.
// Unlike the server, it gets past the commonest faults, so that one run shows them all.
func (d *definition) admit(ctx context.Context, o *object, namespace string) {
	if d.hasStatus {
		delete(o.Object, "status")
	}
	o.Object["metadata"] = o.quote(o.Object["metadata"], &metadataSchema, field.NewPath("metadata"))
	o.quote(o.Object, d.structure, nil)
	for _, path := range pruning.PruneWithOptions(o.Object, d.structure, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		o.report(Error, path, "is not a field", d.replacement(o.GetKind(), path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(o.Object, d.structure)
	defaulting.Default(o.Object, d.structure)
	d.admitMetadata(o, namespace)

	faults := slices.Concat(
		validation.ValidateCustomResource(nil, o.Object, d.schema),
		objectmeta.Validate(ctx, nil, o.Object, d.structure, false),
		listtype.ValidateListSetsAndMaps(nil, d.structure, o.Object),
	)
	// The rules assume the shapes and sizes that the schema promises.
	if len(faults) == 0 && d.rules != nil {
		faults, _ = d.rules.Validate(ctx, nil, d.structure, o.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	o.refuse(faults...)
}

func (d *definition) admitMetadata(o *object, namespace string) {
	if !d.namespaced {
		o.SetNamespace("")
	} else if o.GetNamespace() == "" {
		o.SetNamespace(namespace)
	}
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(o.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		o.report(Error, "metadata", err.Error(), "write name, namespace, labels and annotations as kubectl explain shows them")
		return
	}
	for _, path := range unknown {
		o.report(Error, path, "is not a field", suggestField(path, &metadataSchema))
	}
	if metadata == nil {
		metadata = &metav1.ObjectMeta{}
	}
	if metadata.Name == "" && metadata.GenerateName != "" {
		metadata.Name = metadata.GenerateName + "x"
	}
	o.refuse(apivalidation.ValidateObjectMeta(metadata, d.namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))...)
}

// quote reports each number or boolean that stands where a string must, and returns the value with that put right.
func (o *object) quote(value any, s *structuralschema.Structural, path *field.Path) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if inner, known := s.Properties[key]; known {
				v[key] = o.quote(item, &inner, path.Child(key))
			} else if extra := s.AdditionalProperties; extra != nil && extra.Structural != nil {
				v[key] = o.quote(item, extra.Structural, path.Key(key))
			}
		}
	case []any:
		for i := 0; i < len(v) && s.Items != nil; i++ {
			v[i] = o.quote(v[i], s.Items, path.Index(i))
		}
	case bool, int64, float64:
		if s.Type == "string" {
			text, read := o.Text(path.String(), v), "number"
			if _, isBool := v.(bool); isBool {
				read = "boolean"
			}
			o.report(Error, path.String(), fmt.Sprintf("%s is read as a %s, but must be a string", text, read), fmt.Sprintf("put it in quotes: %q", text))
			return text
		}
	}
	return value
}

// replacement says what to write in place of an unknown field.
func (d *definition) replacement(kind, path string) string {
	if fix := successors[kind+" "+path]; fix != "" {
		return fix
	}
	parent, steps := d.structure, strings.Split(path, ".")
	for _, step := range steps[:len(steps)-1] {
		name, _, indexed := strings.Cut(step, "[")
		inner := parent.Properties[name]
		if parent = &inner; indexed && inner.Items != nil {
			parent = inner.Items
		}
	}
	return suggestField(path, parent)
}

func suggestField(path string, parent *structuralschema.Structural) string {
	name := path[strings.LastIndex(path, ".")+1:]
	if meant := spelling.Closest(name, slices.Sorted(maps.Keys(parent.Properties))); meant != "" {
		return "rename it to " + meant
	}
	for _, child := range slices.Sorted(maps.Keys(parent.Properties)) {
		if strings.HasSuffix(strings.ToLower(name), strings.ToLower(child)) {
			return "rename it to " + child
		}
		inner := parent.Properties[child]
		if inner.Items != nil {
			inner = *inner.Items
		}
		if _, belongs := inner.Properties[name]; belongs {
			return "indent it under " + child + ", or remove it"
		}
	}
	return "remove it, or check its indentation"
}
