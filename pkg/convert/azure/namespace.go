package azure

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/spelling"
)

const (
	kind = "ManagedNamespace"
	// annotationPrefix starts the annotations that keep what means something only to Azure.
	annotationPrefix = "azure.axlefleet.io/"
	resolveFix       = "give it a value in a parameter or variable file named on the command line, or write the value out"
)

var (
	// reported are the properties that Azure writes.
	reported = []string{"provisioningState", "status", "portalFqdn"}
	// namespaceProperties lie directly under properties in the single-cluster resource.
	namespaceProperties = []string{"labels", "annotations", "defaultResourceQuota", "defaultNetworkPolicy"}
)

func specSchema() (apiextensionsv1.JSONSchemaProps, error) {
	crds, err := deploy.HubCRDs()
	for _, obj := range crds {
		if obj.GetName() == "managednamespaces."+axlev1alpha1.GroupVersion.Group {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, crd); err != nil {
				return apiextensionsv1.JSONSchemaProps{}, err
			}
			return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"], nil
		}
	}
	return apiextensionsv1.JSONSchemaProps{}, errors.Join(errors.New("reading the schema of "+kind), err)
}

// conversion is the work on one resource.
type conversion struct {
	resource
	name     string
	findings []lint.Finding
}

func (c *conversion) report(severity lint.Severity, at place, field, message, fix string) {
	finding := lint.Finding{Severity: severity, File: at.file, Line: at.line, Field: field, Message: message, Fix: fix}
	if c.name != "" {
		finding.Object = kind + " " + c.name
	}
	c.findings = append(c.findings, finding)
}

// resolved reports a value that is needed and is not known.
func (c *conversion) resolved(field string, value any) bool {
	u, is := value.(unresolved)
	if is {
		c.report(lint.Error, u.place, field, "cannot be resolved: "+u.why, resolveFix)
	}
	return !is
}

// convert returns nil for a resource that is skipped or faulty.
func (c *conversion) convert(schema apiextensionsv1.JSONSchemaProps) *unstructured.Unstructured {
	if !c.isNamespace() {
		c.report(lint.Warning, c.place, "", "skipped "+c.kind+", which is not a managed namespace", "")
		return nil
	}
	name, properties := dig(c.body, "name"), dig(c.body, "properties")
	if !c.resolved("", c.body) || !c.resolved("name", lastSegment(join(name))) {
		return nil
	}
	if c.name = text(lastSegment(name)); c.name == "" {
		c.report(lint.Error, c.place, "name", "is missing", `add "name" beside "properties"`)
		return nil
	}
	if c.parent == nil && name != any(c.name) {
		c.parent = parentIn(name)
	}
	object, ok := properties.(map[string]any)
	if !ok && properties != nil {
		c.conform("properties", properties, schema)
		return nil
	}
	spec := c.conform("properties", c.reshape(object), schema)
	obj := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	obj.SetGroupVersionKind(axlev1alpha1.GroupVersion.WithKind(kind))
	obj.SetName(c.name)
	obj.SetAnnotations(c.annotations())
	if lint.Count(c.findings, lint.Error) > 0 {
		return nil
	}
	return obj
}

// parentIn is the PARENT of PARENT/NAME.
func parentIn(name any) any {
	if known, ok := name.(string); ok {
		parent, _, _ := strings.Cut(known, "/")
		return parent
	}
	return name
}

// reshape drops what Azure reports, and gives the single-cluster resource the fleet's shape, placed on its cluster.
func (c *conversion) reshape(properties map[string]any) map[string]any {
	among := func(names []string, key string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
	}
	single := strings.EqualFold(c.kind, clusterNamespace)
	spec, own := map[string]any{}, map[string]any{}
	for key, value := range properties {
		if single && among(namespaceProperties, key) {
			own[key] = value
		} else if !among(reported, key) {
			spec[key] = value
		}
	}
	if single {
		if c.parent == nil {
			c.parent = c.unresolved("the resource names no parent cluster")
		}
		policy := map[string]any{"placementType": axlev1alpha1.PickFixed, "clusterNames": []any{c.parent}}
		spec["managedNamespaceProperties"] = own
		spec["propagationPolicy"] = map[string]any{
			"type": "Placement", "placementProfile": map[string]any{"defaultClusterResourcePlacement": map[string]any{"policy": policy}},
		}
	}
	return spec
}

func (c *conversion) annotations() map[string]string {
	var annotations map[string]string
	for name, value := range map[string]any{"parent": c.parent, "location": dig(c.body, "location"), "tags": dig(c.body, "tags")} {
		if _, unknown := firstUnresolved(value); !unknown && value != nil {
			if annotations == nil {
				annotations = map[string]string{}
			}
			annotations[annotationPrefix+name] = text(value)
		}
	}
	return annotations
}

// conform spells keys and choices as the schema does, and drops nulls. It leaves other faults to validation.
func (c *conversion) conform(path string, value any, schema apiextensionsv1.JSONSchemaProps) any {
	if !c.resolved(path, value) {
		return nil
	}
	switch v := value.(type) {
	case []any:
		if schema.Items != nil {
			list := make([]any, len(v))
			for i, item := range v {
				list[i] = c.conform(fmt.Sprintf("%s[%d]", path, i), item, *schema.Items.Schema)
			}
			return list
		}
	case map[string]any:
		if schema.Type == "object" {
			return c.conformObject(path, v, schema)
		}
	case bool, int64, float64, string:
		if schema.Type == "string" {
			written := fmt.Sprint(v)
			for _, choice := range schema.Enum {
				if spelt := strings.Trim(string(choice.Raw), `"`); strings.EqualFold(spelt, written) {
					return spelt
				}
			}
			return written
		}
	}
	c.report(lint.Error, c.place, path, "must be of type "+schema.Type, "")
	return nil
}

func (c *conversion) conformObject(path string, object map[string]any, schema apiextensionsv1.JSONSchemaProps) map[string]any {
	conformed, fields := map[string]any{}, slices.Sorted(maps.Keys(schema.Properties))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch i := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, key) }); {
		case object[key] == nil:
		case schema.AdditionalProperties != nil:
			conformed[key] = c.conform(path+"["+key+"]", object[key], *schema.AdditionalProperties.Schema)
		case i >= 0:
			conformed[fields[i]] = c.conform(path+"."+key, object[key], schema.Properties[fields[i]])
		default:
			fix := "remove it"
			if meant := spelling.Closest(key, fields); meant != "" {
				fix = "use " + meant
			}
			c.report(lint.Error, c.place, path+"."+key, "is not a field of a managed namespace", fix)
		}
	}
	return conformed
}
