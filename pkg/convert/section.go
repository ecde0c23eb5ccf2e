package convert

import (
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/axlefleet/axle/pkg/lint"
)

// section is a mapping in a definition. Reading a field takes it out, so what remains is what was not carried over.
type section struct {
	*conversion
	path   string
	fields map[string]any
}

func (c *conversion) section(path string, value any) section {
	fields, isMapping := value.(map[string]any)
	if !isMapping && value != nil {
		c.report(lint.Error, path, "must be a mapping", "write fields, each as name: value")
	}
	return section{conversion: c, path: path, fields: maps.Clone(fields)}
}

func (s section) pathOf(name string) string { return s.path + "." + name }

func (s section) take(name string) any {
	value := s.fields[name]
	delete(s.fields, name)
	return runtime.DeepCopyJSONValue(value)
}

func (s section) child(name string) section { return s.section(s.pathOf(name), s.take(name)) }

// text reads a single value as it was written, whatever type YAML gives it.
func (s section) text(name string) string { return s.scalar(s.pathOf(name), s.take(name)) }

func (s section) scalar(path string, value any) string {
	switch value.(type) {
	case map[string]any, []any:
		s.report(lint.Error, path, "must be a single value", "write it on one line, or in quotes")
		return ""
	}
	return s.source.Text(path, value)
}

// each calls read with every item of a list.
func (s section) each(name string, read func(path string, item any)) {
	value := s.take(name)
	items, isList := value.([]any)
	if !isList && value != nil {
		s.report(lint.Error, s.pathOf(name), "must be a list", "write each item after a dash")
	}
	for i, item := range items {
		read(fmt.Sprintf("%s[%d]", s.pathOf(name), i), item)
	}
}

func (s section) texts(name string) []any {
	var texts []any
	s.each(name, func(path string, item any) { texts = append(texts, s.scalar(path, item)) })
	return texts
}

// textMap reads labels or annotations.
func (s section) textMap(name string) map[string]any {
	inner, texts := s.child(name), map[string]any{}
	for key := range inner.fields {
		texts[key] = inner.text(key)
	}
	return texts
}

// finish reports every field that was not read and holds something.
func (s section) finish(advice map[string]string) {
	for name, value := range s.fields {
		if empty(value) {
			continue
		}
		if fix, known := advice[name]; known {
			s.report(lint.Warning, s.pathOf(name), "has no equivalent, and is not carried over", fix)
		} else {
			s.report(lint.Warning, s.pathOf(name), "is not a known field, and is not carried over", "check its spelling and indentation")
		}
	}
}

func empty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Map, reflect.Slice:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}

// put sets a field unless the value is empty.
func put(fields map[string]any, name string, value any) {
	if !empty(value) {
		fields[name] = value
	}
}
