package azure

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// callLoosely serves the functions that can give a result, or the end of one, though an argument is unresolved.
func callLoosely(s *scope, at place, name string, args []any) (any, bool) {
	if len(args) == 0 {
		return s.loop[copyIndex("")], name == "copyindex" && s.loop[copyIndex("")] != nil
	}
	first, named := args[0].(string)
	switch _, isList := args[0].([]any); {
	case (name == "parameters" || name == "variables") && named:
		return s.resolve(at, armName(name, first)), true
	case name == "copyindex":
		i, looping := s.loop[copyIndex(first)].(int64)
		offset, _ := args[len(args)-1].(int64)
		return i + offset, looping
	case name == "concat" && !isList:
		return join(args...), true
	case name == "format" && named:
		return format(first, args[1:])
	}
	return nil, false
}

func armName(section, name string) string { return section + "('" + strings.ToLower(name) + "')" }

func copyIndex(loop string) string { return armName("copyIndex", loop) }

var formatItem = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[^{}]+`)

func format(pattern string, args []any) (any, bool) {
	var parts []any
	for _, item := range formatItem.FindAllString(pattern, -1) {
		switch i, err := strconv.Atoi(strings.Trim(item, "{}")); {
		case item == "{{" || item == "}}":
			parts = append(parts, item[:1])
		case item[0] != '{':
			parts = append(parts, item)
		case err != nil || i < 0 || i >= len(args):
			return nil, false
		default:
			parts = append(parts, args[i])
		}
	}
	return join(parts...), true
}

// function takes resolved arguments, and says whether they suited it.
type function func(args []any) (any, bool)

func unary[A, R any](f func(A) R) function {
	return func(args []any) (any, bool) {
		if typed, ok := all[A](args); ok && len(args) == 1 {
			return f(typed[0]), true
		}
		return nil, false
	}
}

func binary[A, R any](f func(a, b A) R) function {
	return func(args []any) (any, bool) {
		if typed, ok := all[A](args); ok && len(args) == 2 {
			return f(typed[0], typed[1]), true
		}
		return nil, false
	}
}

func variadic[A, R any](f func([]A) R) function {
	return func(args []any) (any, bool) {
		typed, ok := all[A](args)
		return f(typed), ok
	}
}

func all[A any](args []any) ([]A, bool) {
	typed := make([]A, len(args))
	for i, arg := range args {
		var ok bool
		if typed[i], ok = arg.(A); !ok && (arg != nil || reflect.TypeFor[A]().Kind() != reflect.Interface) {
			return nil, false
		}
	}
	return typed, true
}

func either(choices ...function) function {
	return func(args []any) (any, bool) {
		for _, f := range choices {
			if result, ok := f(args); ok {
				return result, true
			}
		}
		return nil, false
	}
}

var length = either(
	unary(func(v string) int64 { return int64(len([]rune(v))) }),
	unary(func(v []any) int64 { return int64(len(v)) }),
	unary(func(v map[string]any) int64 { return int64(len(v)) }),
)

// functions are those of Azure's that need nothing but their arguments, by lower-case name.
var functions = map[string]function{
	"true":    variadic(func([]any) bool { return true }),
	"false":   variadic(func([]any) bool { return false }),
	"null":    variadic(func([]any) any { return nil }),
	"not":     unary(func(v bool) bool { return !v }),
	"and":     variadic(func(v []bool) bool { return !slices.Contains(v, false) }),
	"or":      variadic(func(v []bool) bool { return slices.Contains(v, true) }),
	"equals":  binary(reflect.DeepEqual),
	"greater": binary(func(a, b int64) bool { return a > b }),
	"less":    binary(func(a, b int64) bool { return a < b }),
	"add":     binary(func(a, b int64) int64 { return a + b }),
	"sub":     binary(func(a, b int64) int64 { return a - b }),
	"mul":     binary(func(a, b int64) int64 { return a * b }),
	"string":  unary(text),
	"tolower": unary(strings.ToLower),
	"toupper": unary(strings.ToUpper),
	"trim":    unary(strings.TrimSpace),
	"length":  length,
	"concat":  variadic(func(lists [][]any) []any { return slices.Concat(lists...) }),
	"union":   either(variadic(mergeObjects), variadic(mergeLists)),
	"split":   binary(split),
	"range":   sequence,
	"replace": replace,
	"json":    parseJSON,

	"greaterorequals": binary(func(a, b int64) bool { return a >= b }),
	"lessorequals":    binary(func(a, b int64) bool { return a <= b }),
	"createarray":     variadic(func(v []any) []any { return v }),
	"createobject":    createObject,
	"coalesce": variadic(func(v []any) any {
		if i := slices.IndexFunc(v, func(item any) bool { return item != nil }); i >= 0 {
			return v[i]
		}
		return nil
	}),
	"empty": unary(func(v any) bool {
		n, _ := length([]any{v})
		return v == nil || n == any(int64(0))
	}),
	"contains": either(binary(strings.Contains), binary(func(in, item any) bool {
		list, _ := in.([]any)
		object, _ := in.(map[string]any)
		_, isKey := lookup(object, text(item))
		return isKey || holds(list, item)
	})),
}

func holds(list []any, item any) bool {
	return slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) })
}

// mergeObjects merges nested objects too, and otherwise lets the later value win.
func mergeObjects(objects []map[string]any) map[string]any {
	merged := map[string]any{}
	for _, object := range objects {
		earlier := maps.Clone(merged)
		maps.Copy(merged, object)
		for key, value := range object {
			if both, ok := all[map[string]any]([]any{earlier[key], value}); ok {
				merged[key] = mergeObjects(both)
			}
		}
	}
	return merged
}

func mergeLists(lists [][]any) []any {
	merged, seen := []any{}, map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		if key, _ := json.Marshal(item); !seen[string(key)] {
			merged, seen[string(key)] = append(merged, item), true
		}
	}
	return merged
}

func split(whole, separator string) []any {
	var parts []any
	for part := range strings.SplitSeq(whole, separator) {
		parts = append(parts, part)
	}
	return parts
}

func sequence(args []any) (any, bool) {
	numbers, ok := all[int64](args)
	if !ok || len(args) != 2 || numbers[1] < 0 || numbers[1] > maxLoop {
		return nil, false
	}
	list := make([]any, numbers[1])
	for i := range list {
		list[i] = numbers[0] + int64(i)
	}
	return list, true
}

func replace(args []any) (any, bool) {
	texts, ok := all[string](args)
	if !ok || len(args) != 3 || strings.Count(texts[0], texts[1])*len(texts[2]) > maxTextBytes {
		return nil, false
	}
	return strings.ReplaceAll(texts[0], texts[1], texts[2]), true
}

func parseJSON(args []any) (any, bool) {
	var value any
	texts, ok := all[string](args)
	ok = ok && len(args) == 1 && kjson.Unmarshal([]byte(texts[0]), &value) == nil
	return value, ok
}

func createObject(args []any) (any, bool) {
	object := map[string]any{}
	for i := 0; i+1 < len(args); i += 2 {
		object[text(args[i])] = args[i+1]
	}
	return object, len(args)%2 == 0
}
