package diff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/explain"
)

// Hidden stands for a value that is, or may hold, a secret.
const Hidden = "(hidden)"

// Field is one value that differs. Before or After is empty if the field is absent there.
type Field struct {
	Path string `json:"path"`
	// Before and After are JSON, but for text of several lines: of that, they are the lines that differ.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// opaque are the fields, of the objects that the hub serves, whose contents may end up in a Secret.
var opaque = []string{"packageOverrides", "clusterOverrides", "templateValues", corev1.LastAppliedConfigAnnotation}

var login = regexp.MustCompile(`://[^/\s"@]+@`)

// differ collects the fields in which two values differ.
type differ []Field

// fieldsOf compares two objects. With hide set, it shows no value at all.
func fieldsOf(before, after map[string]any, hide bool) []Field {
	var d differ
	d.compare("", before, after, hide)
	return d
}

func (d *differ) compare(path string, before, after any, hide bool) {
	if reflect.DeepEqual(before, after) {
		return
	}
	beforeMap, wasMap := before.(map[string]any)
	afterMap, isMap := after.(map[string]any)
	beforeList, wasList := before.([]any)
	afterList, isList := after.([]any)
	switch {
	case (wasMap || before == nil) && (isMap || after == nil) && len(beforeMap)+len(afterMap) > 0:
		d.compareMaps(path, beforeMap, afterMap, hide)
	case (wasList || before == nil) && (isList || after == nil) && slices.ContainsFunc(slices.Concat(beforeList, afterList), composite):
		d.compareLists(path, beforeList, afterList, hide)
	case (wasMap || wasList) != (isMap || isList) && before != nil && after != nil, wasMap && isList, wasList && isMap:
		d.compare(path, before, nil, hide)
		d.compare(path, nil, after, hide)
	default:
		*d = append(*d, leaf(path, before, after, hide))
	}
}

func composite(value any) bool {
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	return isMap || isList
}

func (d *differ) compareMaps(path string, before, after map[string]any, hide bool) {
	secret := before["kind"] == "Secret" || after["kind"] == "Secret"
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		child := path + "." + key
		if strings.ContainsAny(key, "./ ") {
			child = fmt.Sprintf("%s[%q]", path, key)
		}
		// Helm's values and a Bundle's files are known by where they are, as their names are common.
		covered := secret && (key == "data" || key == "stringData") || slices.Contains(opaque, key) ||
			key == "values" && strings.HasSuffix(path, "helm") || key == "content" && strings.HasPrefix(path, "spec.resources[")
		d.compare(strings.TrimPrefix(child, "."), before[key], after[key], hide || covered)
	}
}

// compareLists pairs items by name if each has its own, and else by position.
func (d *differ) compareLists(path string, before, after []any, hide bool) {
	was, wasOrder := byName(before)
	is, isOrder := byName(after)
	common := func(order []string, other map[string]any) []string {
		return slices.DeleteFunc(slices.Clone(order), func(name string) bool { return other[name] == nil })
	}
	if len(was) == len(before) && len(is) == len(after) && slices.Equal(common(wasOrder, is), common(isOrder, was)) {
		for _, name := range append(wasOrder, slices.DeleteFunc(isOrder, func(name string) bool { return was[name] != nil })...) {
			d.compare(path+"["+name+"]", was[name], is[name], hide)
		}
		return
	}
	at := func(list []any, i int) any {
		if i < len(list) {
			return list[i]
		}
		return nil
	}
	for i := range max(len(before), len(after)) {
		d.compare(fmt.Sprintf("%s[%d]", path, i), at(before, i), at(after, i), hide)
	}
}

func byName(list []any) (items map[string]any, order []string) {
	items = map[string]any{}
	for _, item := range list {
		fields, _ := item.(map[string]any)
		if name, _ := fields["name"].(string); name != "" {
			items[name], order = item, append(order, name)
		}
	}
	return items, order
}

var secretManifest = regexp.MustCompile(`kind"?:\s*["']?Secret\b`)

func leaf(path string, before, after any, hide bool) Field {
	was, _ := before.(string)
	is, _ := after.(string)
	hide = hide || secretManifest.MatchString(was) || secretManifest.MatchString(is)
	if !hide && (strings.Contains(was, "\n") || strings.Contains(is, "\n")) {
		was, is = differingLines(was, is)
		return Field{path, login.ReplaceAllString(was, "://"+Hidden+"@"), login.ReplaceAllString(is, "://"+Hidden+"@")}
	}
	show := func(value any) string {
		switch {
		case value == nil:
			return ""
		case hide:
			return Hidden
		}
		return login.ReplaceAllString(plainJSON.Replace(encode(value)), "://"+Hidden+"@")
	}
	return Field{path, show(before), show(after)}
}

// plainJSON undoes the escapes that encoding/json makes for HTML's sake.
var plainJSON = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// differingLines drops the lines with which two texts both begin or end.
func differingLines(before, after string) (string, string) {
	was, is := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
		was, is = was[1:], is[1:]
	}
	for len(was) > 0 && len(is) > 0 && was[len(was)-1] == is[len(is)-1] {
		was, is = was[:len(was)-1], is[:len(is)-1]
	}
	return strings.Join(was, ""), strings.Join(is, "")
}

// objectKey tells apart the objects of one cluster.
type objectKey struct {
	group string
	explain.Ref
}

// objectSet is all that one owner puts on a cluster.
type objectSet map[objectKey]map[string]any

func (s objectSet) add(objects ...*unstructured.Unstructured) {
	for _, obj := range objects {
		s[objectKey{obj.GroupVersionKind().Group, refOf(obj.GetKind(), obj)}] = obj.Object
	}
}

// changesTo lists what it takes to get from s to after, removals first.
func (s objectSet) changesTo(after objectSet, hide bool) (changes []Object) {
	for key, was := range s {
		if is, stays := after[key]; !stays {
			changes = append(changes, Object{Action: Remove, Ref: key.Ref})
		} else if fields := fieldsOf(was, is, hide); len(fields) > 0 {
			changes = append(changes, Object{Action: Change, Ref: key.Ref, Fields: fields})
		}
	}
	for key := range after {
		if s[key] == nil {
			changes = append(changes, Object{Action: Add, Ref: key.Ref})
		}
	}
	return sortObjects(changes)
}

func sortObjects(objects []Object) []Object {
	slices.SortFunc(objects, func(a, b Object) int {
		return cmp.Or(slices.Index(actions, a.Action)-slices.Index(actions, b.Action), cmp.Compare(a.String(), b.String()))
	})
	return objects
}
