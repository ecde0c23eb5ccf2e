package applier

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/jsonpath"
)

// jqBudget bounds one jq expression, which may loop for ever.
const jqBudget = time.Second

// decode reads JSON as Kubernetes does, with whole numbers as int64.
var decode = json.Unmarshal

// path leads to a field. A step into a list is its index in decimal.
type path []string

// selector finds fields in an object. They need not exist.
type selector func(content map[string]any) ([]path, error)

// pointer selects by JSON pointer. A step "*" is every item of a list.
func pointer(expression string) selector {
	return func(content map[string]any) ([]path, error) {
		if !strings.HasPrefix(expression, "/") {
			return nil, fmt.Errorf("JSON pointer %q does not start with /", expression)
		}
		paths := []path{nil}
		for step := range strings.SplitSeq(expression[1:], "/") {
			step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
			var next []path
			for _, p := range paths {
				items, isList := value(content, p...).([]any)
				if step != "*" || !isList {
					next = append(next, slices.Concat(p, path{step}))
					continue
				}
				for i := range items {
					next = append(next, slices.Concat(p, path{strconv.Itoa(i)}))
				}
			}
			paths = next
		}
		return paths, nil
	}
}

// jq selects by a jq path expression, which sees no environment and no files.
func jq(expression string) selector {
	return func(content map[string]any) ([]path, error) {
		query, err := gojq.Parse("path(" + expression + ")")
		if err != nil {
			return nil, fmt.Errorf("jq expression %q: %w", expression, err)
		}
		ctx, cancel := context.WithTimeout(context.Background(), jqBudget)
		defer cancel()
		var paths []path
		for results := query.RunWithContext(ctx, forJQ(content)); ; {
			result, ok := results.Next()
			if !ok {
				return paths, nil
			}
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return nil, fmt.Errorf("jq expression %q takes more than %s", expression, jqBudget)
			}
			// An error means that the object lacks the shape, and so the field.
			if steps, ok := result.([]any); ok && len(steps) > 0 {
				p := make(path, len(steps))
				for i, step := range steps {
					p[i] = fmt.Sprint(step)
				}
				paths = append(paths, p)
			}
		}
	}
}

// forJQ copies a value with the integer type that gojq takes.
func forJQ(v any) any {
	switch v := v.(type) {
	case int64:
		return int(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = forJQ(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = forJQ(field)
		}
		return fields
	}
	return v
}

// jsonPath selects by kubectl's JSONPath. The library yields values, not
// places, so this finds the maps that hold the last field by their addresses.
func jsonPath(expression string) selector {
	return func(content map[string]any) ([]path, error) {
		dot := strings.LastIndex(strings.ReplaceAll(expression, `\.`, "__"), ".")
		if dot < 0 || strings.ContainsAny(expression[dot:], "[]()") {
			return nil, fmt.Errorf("JSONPath %q does not end in the name of a field", expression)
		}
		field := strings.ReplaceAll(expression[dot+1:], `\.`, ".")
		if dot == 0 {
			return []path{{field}}, nil
		}
		parents, err := JSONPath(expression[:dot], content)
		var paths []path
		for _, parent := range parents {
			if holder, ok := parent.(map[string]any); ok {
				if p, found := locate(content, holder, nil); found {
					paths = append(paths, append(p, field))
				}
			}
		}
		return paths, err
	}
}

// JSONPath returns the values that an expression finds, which may be none.
func JSONPath(expression string, content map[string]any) ([]any, error) {
	parsed := jsonpath.New("").AllowMissingKeys(true)
	if err := parsed.Parse("{" + expression + "}"); err != nil {
		return nil, fmt.Errorf("JSONPath %q: %w", expression, err)
	}
	results, err := parsed.FindResults(content)
	if err != nil && !strings.Contains(err.Error(), "index out of bounds") {
		return nil, fmt.Errorf("JSONPath %q does not fit the object", expression)
	}
	var values []any
	for _, result := range slices.Concat(results...) {
		values = append(values, result.Interface())
	}
	return values, nil
}

func locate(within any, target map[string]any, at path) (path, bool) {
	switch v := within.(type) {
	case map[string]any:
		if reflect.ValueOf(v).UnsafePointer() == reflect.ValueOf(target).UnsafePointer() {
			return slices.Clone(at), true
		}
		for key, field := range v {
			if p, ok := locate(field, target, append(at, key)); ok {
				return p, true
			}
		}
	case []any:
		for i, item := range v {
			if p, ok := locate(item, target, append(at, strconv.Itoa(i))); ok {
				return p, true
			}
		}
	}
	return nil, false
}

// value is the field at the end of steps, or nil.
func value(v any, steps ...string) any {
	for _, step := range steps {
		switch parent := v.(type) {
		case map[string]any:
			v = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			v = parent[i]
		default:
			return nil
		}
	}
	return v
}

func text(v any, steps ...string) string {
	s, _ := value(v, steps...).(string)
	return s
}

func mapping(v any, steps ...string) map[string]any {
	m, _ := value(v, steps...).(map[string]any)
	return m
}

func list(v any, steps ...string) []any {
	items, _ := value(v, steps...).([]any)
	return items
}

func ensureMap(content map[string]any, steps ...string) map[string]any {
	for _, step := range steps {
		child := mapping(content, step)
		if child == nil {
			child = map[string]any{}
			content[step] = child
		}
		content = child
	}
	return content
}

// put sets the field at p to a copy of v, or clears it if v is nil. It makes no parents.
func put(content map[string]any, p path, v any) {
	last, above := p[len(p)-1], p[:len(p)-1]
	v = runtime.DeepCopyJSONValue(v)
	switch parent := value(content, above...).(type) {
	case map[string]any:
		if parent[last] = v; v == nil {
			delete(parent, last)
		}
	case []any:
		switch i, err := strconv.Atoi(last); {
		case err != nil || v == nil || i < 0:
		case i < len(parent):
			parent[i] = v
		case i == len(parent):
			put(content, above, append(parent, v))
		}
	}
}
