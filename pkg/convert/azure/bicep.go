package azure

import (
	"regexp"
	"strings"
)

var (
	childResource = regexp.MustCompile(`\Aresource[ \t]+\w`)
	parameterType = regexp.MustCompile(`\A[^=\n{]*`)
)

// bicepFile is a Bicep file, or a .bicepparam, being read.
type bicepFile struct {
	lexer
	scope    *scope
	given    map[string]any
	params   []string
	declared []declaration
}

// declaration is a resource whose body has yet to be evaluated.
type declaration struct {
	place
	kind     string
	body     expr
	existing bool
	parent   *declaration
}

func parseBicep(file File, given map[string]any) (*bicepFile, error) {
	b := &bicepFile{lexer: lexer{place: place{file.Name, 1}, rest: file.Text}, scope: newScope(), given: given}
	for b.skipLines(); b.rest != ""; b.skipLines() {
		b.statement()
	}
	return b, b.err
}

func (b *bicepFile) statement() {
	switch at := b.place; {
	case b.accept("@"):
		b.expression()
	case b.accept("resource"):
		b.resource(nil)
	case b.accept("module"):
		b.name()
		b.declared = append(b.declared, declaration{place: at, kind: "module " + text(b.expression()(b.scope))})
		b.skipStatement()
	case b.accept("var"):
		name := b.name()
		b.match(parameterType)
		b.expect("=")
		b.scope.declared[name] = b.expression()
	case b.accept("param"):
		b.parameter()
	case b.accept("targetScope"), b.accept("metadata"), b.accept("output"), b.accept("type"), b.accept("func"),
		b.accept("import"), b.accept("extension"), b.accept("using"):
		b.skipStatement()
	default:
		b.unexpected("a declaration")
	}
}

func (b *bicepFile) parameter() {
	at, name := b.place, b.name()
	value := constant(at.unresolved("parameter %s has no value", name))
	if strings.HasSuffix(strings.TrimSpace(b.match(parameterType)), "?") {
		value = constant(nil)
	}
	if b.sees("{") {
		b.skipGroup()
		b.match(parameterType)
	}
	if b.accept("=") {
		value = b.expression()
	}
	if given, ok := lookup(b.given, name); ok {
		value = constant(given)
	}
	b.scope.declared[name], b.params = value, append(b.params, name)
}

func (b *bicepFile) resource(parent *declaration) {
	d := &declaration{place: b.place, parent: parent}
	symbol := b.name()
	if !b.sees("'") {
		b.unexpected("the resource's type")
		return
	}
	d.kind, _, _ = strings.Cut(text(b.quoted()(b.scope)), "@")
	if parent != nil && !strings.Contains(d.kind, "/") {
		d.kind = parent.kind + "/" + d.kind
	}
	d.existing = b.accept("existing")
	b.expect("=")
	body := func() expr {
		b.expect("{")
		return b.nested(func() expr { return b.object(func() bool { return b.child(d) }) })
	}
	if b.accept("[") {
		b.expect("for")
		d.body = b.loop(body)
	} else {
		d.body = b.conditional(body)
	}
	b.scope.declared[symbol], b.declared = d.body, append(b.declared, *d)
}

func (b *bicepFile) child(parent *declaration) bool {
	switch {
	case b.accept("@"):
		b.expression()
	case childResource.MatchString(b.rest):
		b.expect("resource")
		b.resource(parent)
	default:
		return false
	}
	return true
}

// skipStatement passes over a declaration that no namespace can depend on.
func (b *bicepFile) skipStatement() {
	for !b.sees("\n") && b.rest != "" {
		b.skipGroup()
	}
}

// skipGroup passes over a string, a bracketed group or else one character.
func (b *bicepFile) skipGroup() {
	if b.sees("'") {
		b.quoted()
		return
	}
	closer, opens := map[string]string{"{": "}", "[": "]", "(": ")"}[b.take(min(1, len(b.rest)))]
	if opens {
		b.nested(func() expr {
			b.sequence(closer, b.skipGroup)
			return nil
		})
	}
}

func (b *bicepFile) resources() []resource {
	var resources []resource
	for _, d := range b.declared {
		r := resource{place: d.place, kind: d.kind}
		if d.existing {
			continue
		}
		if !r.isNamespace() {
			resources = append(resources, r)
			continue
		}
		var parent any
		if d.parent != nil {
			if parent = d.parent.body(b.scope); parent == any(omitted{}) {
				continue
			}
		}
		for _, r.body = range instances(d.body(b.scope)) {
			if r.parent = dig(parent, "name"); d.parent == nil {
				r.parent = dig(r.body, "parent", "name")
			}
			resources = append(resources, r)
		}
	}
	return resources
}

// values evaluates a .bicepparam.
func (b *bicepFile) values() map[string]any {
	values := map[string]any{}
	for _, name := range b.params {
		values[name] = b.scope.resolve(b.place, name)
	}
	return values
}

// instances lists the bodies that a declaration's loop or condition leaves.
func instances(body any) []any {
	switch v := body.(type) {
	case omitted:
		return nil
	case []any:
		return v
	}
	return []any{body}
}
