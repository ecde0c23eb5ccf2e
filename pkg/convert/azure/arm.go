package azure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFile is an ARM template, its parameter file, or a body of the REST API. It may have comments.
type jsonFile struct {
	name     string
	root     *hujson.Value
	lineEnds []int
}

func parseJSONFile(file File) (jsonFile, error) {
	if err := checkNesting(file); err != nil {
		return jsonFile{}, err
	}
	root, err := hujson.Parse([]byte(file.Text))
	j := jsonFile{name: file.Name, root: &root}
	for offset, c := range []byte(file.Text) {
		if c == '\n' {
			j.lineEnds = append(j.lineEnds, offset)
		}
	}
	return j, err
}

func (j jsonFile) at(node *hujson.Value) place {
	line, _ := slices.BinarySearch(j.lineEnds, node.StartOffset)
	return place{j.name, line + 1}
}

// children gives an object's members or an array's elements, in order. Elements have no name.
func children(node *hujson.Value) (names []string, values []*hujson.Value) {
	if node == nil {
		return nil, nil
	}
	switch v := node.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			names, values = append(names, v.Members[i].Name.Value.(hujson.Literal).String()), append(values, &v.Members[i].Value)
		}
	case *hujson.Array:
		for i := range v.Elements {
			names, values = append(names, ""), append(values, &v.Elements[i])
		}
	}
	return names, values
}

func child(node *hujson.Value, name string) *hujson.Value {
	names, values := children(node)
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return values[i]
	}
	return nil
}

// compile turns JSON into an expression. Only in a template are "[…]" and copy special.
func (j jsonFile) compile(node *hujson.Value, inTemplate bool) expr {
	if node == nil {
		return constant(nil)
	}
	names, values := children(node)
	switch v := node.Value.(type) {
	case hujson.Literal:
		return j.literal(node, v, inTemplate)
	case *hujson.Array:
		items := make([]expr, len(values))
		for i, value := range values {
			items[i] = j.compile(value, inTemplate)
		}
		return listOf(items)
	}
	var members []member
	for i, name := range names {
		if inTemplate && strings.EqualFold(name, "copy") && values[i].Value.Kind() == '[' {
			members = append(members, j.copiedMembers(values[i])...)
		} else {
			members = append(members, member{j.text(values[i], name, inTemplate), j.compile(values[i], inTemplate)})
		}
	}
	return objectOf(members)
}

func (j jsonFile) literal(node *hujson.Value, literal hujson.Literal, inTemplate bool) expr {
	if literal.Kind() == '"' {
		return j.text(node, literal.String(), inTemplate)
	}
	if value, ok := keywords[string(literal)]; ok {
		return constant(value)
	}
	if number, err := strconv.ParseInt(string(literal), 10, 64); err == nil {
		return constant(number)
	}
	return constant(string(literal))
}

func (j jsonFile) text(node *hujson.Value, text string, inTemplate bool) expr {
	switch {
	case !inTemplate || !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]"):
		return constant(text)
	case strings.HasPrefix(text, "[["):
		return constant(text[1:])
	}
	l := &lexer{place: j.at(node), rest: text[1:], arm: true}
	e := l.expression()
	if l.expect("]"); l.err != nil || l.rest != "" {
		return constant(j.at(node).unresolved("%.60q is not a valid expression", text))
	}
	return e
}

// copiedMembers makes a list for each entry of a "copy" array.
func (j jsonFile) copiedMembers(node *hujson.Value) []member {
	var members []member
	_, loops := children(node)
	for _, loop := range loops {
		members = append(members, member{j.compile(child(loop, "name"), false), j.copyLoop(loop, false, j.compile(child(loop, "input"), true))})
	}
	return members
}

// copyLoop repeats body. A resource's loop also answers to copyIndex() with no name.
func (j jsonFile) copyLoop(loop *hujson.Value, ofResource bool, body expr) expr {
	name := text(j.plain(child(loop, "name")))
	turns := call(j.at(loop), "range", []expr{constant(int64(0)), j.compile(child(loop, "count"), true)})
	return loopOver(j.at(loop), turns, func(_ any, i int64) map[string]any {
		if ofResource {
			return map[string]any{copyIndex(name): i, copyIndex(""): i}
		}
		return map[string]any{copyIndex(name): i}
	}, body)
}

func (j jsonFile) plain(node *hujson.Value) any { return j.compile(node, false)(newScope()) }

// values reads a parameter file.
func (j jsonFile) values() map[string]any {
	given := map[string]any{}
	names, parameters := children(child(j.root, "parameters"))
	for i, name := range names {
		if given[name] = j.plain(child(parameters[i], "value")); child(parameters[i], "value") == nil {
			given[name] = j.at(parameters[i]).unresolved("parameter %s is not given as a value", name)
		}
	}
	return given
}

func (j jsonFile) resources(given map[string]any) []resource {
	if child(j.root, "resources") == nil {
		return j.restResources(j.root)
	}
	s := newScope()
	names, parameters := children(child(j.root, "parameters"))
	for i, name := range names {
		value := constant(j.at(parameters[i]).unresolved("parameter %s has no value", name))
		if v, ok := lookup(given, name); ok {
			value = constant(v)
		} else if fallback := child(parameters[i], "defaultValue"); fallback != nil {
			value = j.compile(fallback, true)
		}
		s.declared[armName("parameters", name)] = value
	}
	names, variables := children(child(j.root, "variables"))
	for i, name := range names {
		s.declared[armName("variables", name)] = j.compile(variables[i], true)
	}
	for _, m := range j.copiedMembers(child(child(j.root, "variables"), "copy")) {
		s.declared[armName("variables", text(m.key(s)))] = m.value
	}
	return j.templateResources(s, j.root, resource{})
}

// templateResources lists what is declared in a template or, nested, in a resource.
func (j jsonFile) templateResources(s *scope, owner *hujson.Value, parent resource) []resource {
	var resources []resource
	_, nodes := children(child(owner, "resources"))
	for _, node := range nodes {
		r := resource{place: j.at(node), kind: text(j.plain(child(node, "type"))), parent: dig(parent.body, "name")}
		if parent.kind != "" && !strings.Contains(r.kind, "/") {
			r.kind = parent.kind + "/" + r.kind
		}
		body := j.compile(node, true)
		if condition := child(node, "condition"); condition != nil {
			body = choose(j.at(condition), j.compile(condition, true), body, constant(omitted{}))
		}
		if loop := child(node, "copy"); loop != nil {
			body = j.copyLoop(loop, true, body)
		}
		switch {
		case j.plain(child(node, "existing")) == any(true):
		case r.isNamespace():
			for _, r.body = range instances(body(s)) {
				resources = append(resources, r)
			}
		default:
			// A parent's condition does not apply to what is nested in it.
			r.body = map[string]any{"name": j.compile(child(node, "name"), true)(s)}
			resources = append(append(resources, r), j.templateResources(s, node, r)...)
		}
	}
	return resources
}

// restResources reads a request, a response, a list of them, or an example from the API's specification.
func (j jsonFile) restResources(node *hujson.Value) []resource {
	var resources []resource
	if node.Value.Kind() == '[' || child(node, "value") != nil {
		_, items := children(node)
		if child(node, "value") != nil {
			_, items = children(child(node, "value"))
		}
		for _, item := range items {
			resources = append(resources, j.restResources(item)...)
		}
		return resources
	}
	body, _ := j.plain(node).(map[string]any)
	r := resource{place: j.at(node), kind: fleetNamespace}
	if example, ok := dig(body, "parameters", "resource").(map[string]any); ok {
		example["name"], r.parent = dig(body, "parameters", "managedNamespaceName"), dig(body, "parameters", "fleetName")
		body = example
	}
	// An ID ends /providers/NAMESPACE/TYPE/PARENT/TYPE/NAME.
	if id := strings.Split(text(dig(body, "id")), "/"); len(id) >= 5 {
		id = id[len(id)-5:]
		r.kind, r.parent, body["name"] = id[0]+"/"+id[1]+"/"+id[3], id[2], id[4]
	} else if kind, ok := dig(body, "type").(string); ok {
		r.kind = kind
	}
	r.body = body
	return []resource{r}
}
