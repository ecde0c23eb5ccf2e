package azure

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyfunction "github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/axlefleet/axle/pkg/manifest"
)

// terraformFunctions are those of Terraform's that need nothing but their arguments.
// Not try and can: a failure here may be only for want of Azure, and taking the fallback would be a guess.
var terraformFunctions = map[string]ctyfunction.Function{
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc, "jsondecode": stdlib.JSONDecodeFunc,
	"jsonencode": stdlib.JSONEncodeFunc, "keys": stdlib.KeysFunc, "length": stdlib.LengthFunc, "lookup": stdlib.LookupFunc,
	"lower": stdlib.LowerFunc, "merge": stdlib.MergeFunc, "split": stdlib.SplitFunc, "trimspace": stdlib.TrimSpaceFunc,
	"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"tolist":   stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring": stdlib.MakeToFunc(cty.String),
}

// module is the Terraform files of one folder. A value that is unresolved is unknown, and marked with the reason.
type module struct {
	blocks []*hclsyntax.Block
	// declared and known hold variables and locals as "var.NAME" and "local.NAME".
	declared map[string]func() cty.Value
	known    map[string]cty.Value
	given    hclsyntax.Attributes
}

func placeOf(r hcl.Range) place { return place{r.Filename, r.Start.Line} }

func unknown(r hcl.Range, format string, args ...any) cty.Value {
	return cty.DynamicVal.Mark(placeOf(r).unresolved(format, args...))
}

// parseModule reads .tf files, and .tfvars files of which the later wins.
func parseModule(files []File) (*module, error) {
	m := &module{declared: map[string]func() cty.Value{}, known: map[string]cty.Value{}, given: hclsyntax.Attributes{}}
	var faults []error
	for _, file := range files {
		if err := checkNesting(file); err != nil {
			return nil, err
		}
		parsed, diagnostics := hclsyntax.ParseConfig([]byte(file.Text), file.Name, hcl.InitialPos)
		for _, d := range diagnostics {
			faults = append(faults, &manifest.Error{File: file.Name, Line: d.Subject.Start.Line, Message: cmp.Or(d.Detail, d.Summary)})
		}
		if body := parsed.Body.(*hclsyntax.Body); filepath.Ext(file.Name) == ".tfvars" {
			maps.Copy(m.given, body.Attributes)
		} else {
			m.blocks = append(m.blocks, body.Blocks...)
		}
	}
	for _, block := range m.blocks {
		if block.Type == "variable" && len(block.Labels) == 1 {
			m.declared["var."+block.Labels[0]] = func() cty.Value { return m.variable(block) }
		}
		for name, attribute := range block.Body.Attributes {
			if block.Type == "locals" {
				m.declared["local."+name] = func() cty.Value { return m.eval(attribute.Expr, nil) }
			}
		}
	}
	return m, errors.Join(faults...)
}

func (m *module) variable(block *hclsyntax.Block) cty.Value {
	source := cmp.Or(m.given[block.Labels[0]], block.Body.Attributes["default"])
	if source == nil {
		return unknown(block.DefRange(), "variable %s has no value", block.Labels[0])
	}
	value, constraint := m.eval(source.Expr, nil), block.Body.Attributes["type"]
	if constraint == nil || !value.IsWhollyKnown() {
		return value
	}
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(constraint.Expr)
	if diagnostics.HasErrors() {
		return unknown(constraint.Range(), "%s", diagnostics[0].Detail)
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := convert.Convert(value, wanted)
	if err != nil {
		return unknown(source.Range(), "variable %s: %v", block.Labels[0], err)
	}
	return value
}

// eval evaluates an expression, with only the variables and locals that it names.
func (m *module) eval(e hclsyntax.Expression, loop map[string]cty.Value) cty.Value {
	named := map[string]map[string]cty.Value{"var": {}, "local": {}}
	variables := map[string]cty.Value{}
	for _, traversal := range e.Variables() {
		root, at := traversal.RootName(), traversal.SourceRange()
		variables[root] = unknown(at, "%s.… is known only to Terraform", root)
		if step, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok && named[root] != nil {
			named[root][step.Name] = m.resolve(at, root+"."+step.Name)
		}
	}
	variables["var"], variables["local"] = cty.ObjectVal(named["var"]), cty.ObjectVal(named["local"])
	maps.Copy(variables, loop)
	value, diagnostics := e.Value(&hcl.EvalContext{Variables: variables, Functions: terraformFunctions})
	if diagnostics.HasErrors() {
		return unknown(*cmp.Or(diagnostics[0].Subject, e.Range().Ptr()), "%s", diagnostics[0].Detail)
	}
	return value
}

func (m *module) resolve(at hcl.Range, name string) cty.Value {
	if _, ok := m.known[name]; !ok {
		m.known[name] = unknown(at, "%s is not declared, or refers to itself", name)
		if declaration := m.declared[name]; declaration != nil {
			m.known[name] = declaration()
		}
		if budget := maxTextBytes; !fits(native(placeOf(at), m.known[name]), &budget) {
			m.known[name] = unknown(at, "%s passes the limit of %d MiB", name, maxTextBytes>>20)
		}
	}
	return m.known[name]
}

// native converts a Terraform value.
func native(at place, marked cty.Value) any {
	value, marks := marked.Unmark()
	switch kind := value.Type(); {
	case !value.IsKnown():
		reasons := []unresolved{}
		for mark := range marks {
			reasons = append(reasons, mark.(unresolved))
		}
		if len(reasons) == 0 {
			return at.unresolved("the value is known only to Terraform")
		}
		return slices.MinFunc(reasons, func(a, b unresolved) int { return strings.Compare(a.why, b.why) })
	case value.IsNull():
		return nil
	case kind.IsPrimitiveType():
		text, _ := convert.Convert(value, cty.String) // Every primitive has a text.
		return text.AsString()
	case kind.IsObjectType() || kind.IsMapType():
		object := map[string]any{}
		for key, item := range value.AsValueMap() {
			object[key] = native(at, item.WithMarks(marks))
		}
		return object
	}
	list := []any{}
	for _, item := range value.AsValueSlice() {
		list = append(list, native(at, item.WithMarks(marks)))
	}
	return list
}

func (m *module) attribute(block *hclsyntax.Block, name string, loop map[string]cty.Value) any {
	attribute := block.Body.Attributes[name]
	if attribute == nil {
		return nil
	}
	template, ok := attribute.Expr.(*hclsyntax.TemplateExpr)
	if !ok {
		return native(placeOf(attribute.Range()), m.eval(attribute.Expr, loop))
	}
	parts := make([]any, len(template.Parts))
	for i, part := range template.Parts {
		parts[i] = native(placeOf(part.Range()), m.eval(part, loop))
	}
	return join(parts...)
}

func (m *module) resources() []resource {
	var resources []resource
	for _, block := range m.blocks {
		if block.Type != "resource" && block.Type != "module" {
			continue
		}
		r := resource{place: placeOf(block.DefRange()), kind: block.Type + " " + strings.Join(block.Labels, ".")}
		if strings.HasPrefix(r.kind, "resource azapi_resource.") {
			kind := m.attribute(block, "type", nil)
			if _, unknownKind := kind.(unresolved); unknownKind {
				resources = append(resources, resource{place: r.place, kind: fleetNamespace, body: kind})
				continue
			}
			r.kind, _, _ = strings.Cut(text(kind), "@")
		}
		if !r.isNamespace() {
			resources = append(resources, r)
			continue
		}
		loops, why := m.loops(block)
		if r.body = why; why != nil {
			resources = append(resources, r)
		}
		for _, loop := range loops {
			r.body, r.parent = m.body(block, loop), m.parent(block, loop)
			resources = append(resources, r)
		}
	}
	return resources
}

// loops gives the count or each of every instance of a resource, or else an unresolved value.
func (m *module) loops(block *hclsyntax.Block) (loops []map[string]cty.Value, why any) {
	source := cmp.Or(block.Body.Attributes["for_each"], block.Body.Attributes["count"])
	if source == nil {
		return []map[string]cty.Value{nil}, nil
	}
	at, marked := placeOf(source.Range()), m.eval(source.Expr, nil)
	switch value, _ := marked.Unmark(); {
	case !value.IsKnown():
		return nil, native(at, marked)
	case value.IsNull():
	case source.Name == "count" && value.Type() == cty.Number && value.LessThanOrEqualTo(cty.NumberIntVal(maxLoop)).True():
		count, _ := value.AsBigFloat().Int64()
		for i := range count {
			loops = append(loops, map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})})
		}
		return loops, nil
	case source.Name == "for_each" && value.CanIterateElements() && value.LengthInt() <= maxLoop:
		for key, item := range value.Elements() {
			loops = append(loops, map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": item})})
		}
		return loops, nil
	}
	return nil, at.unresolved("%s must give at most %d instances", source.Name, maxLoop)
}

func (m *module) body(block *hclsyntax.Block, loop map[string]cty.Value) any {
	body := m.attribute(block, "body", loop)
	if encoded, ok := body.(string); ok {
		if body, ok = parseJSON([]any{encoded}); !ok {
			return placeOf(block.Body.Attributes["body"].Range()).unresolved("body is not valid JSON")
		}
	}
	object, ok := body.(map[string]any)
	if !ok {
		return body
	}
	for _, name := range []string{"name", "location", "tags"} {
		if value := m.attribute(block, name, loop); value != nil {
			object[name] = value
		}
	}
	return object
}

// parent names the fleet or cluster: by the name in its own block if parent_id is that block's id.
func (m *module) parent(block *hclsyntax.Block, loop map[string]cty.Value) any {
	if id := block.Body.Attributes["parent_id"]; id != nil {
		if traversal, diagnostics := hcl.AbsTraversalForExpr(id.Expr); !diagnostics.HasErrors() {
			path := traversal.RootName()
			for _, step := range traversal[1:] {
				attribute, _ := step.(hcl.TraverseAttr)
				path += "." + attribute.Name
			}
			for _, other := range m.blocks {
				if strings.TrimPrefix(other.Type+"."+strings.Join(other.Labels, ".")+".id", "resource.") == path {
					return m.attribute(other, "name", nil)
				}
			}
		}
	}
	return lastSegment(m.attribute(block, "parent_id", loop))
}
