package site

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A rule decides about one field whose live value differs from the rendered one.
type rule func(path []string, rendered any) verdict

type verdict int

const (
	overwrite verdict = iota
	// cede leaves the field to whoever changed it.
	cede
	// report leaves the field, and says so.
	report
)

// comparison lists the fields that differ, by their paths. Values stay out: they may be secret.
type comparison struct{ overwritten, reported []string }

// merge edits rendered so that applying it changes only the fields that decide overwrites.
func (c *comparison) merge(rendered, live map[string]any, path []string, decide rule) {
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		want, at := rendered[name], append(slices.Clip(path), name)
		have, exists := live[name]
		wantMap, nested := want.(map[string]any)
		haveMap, both := have.(map[string]any)
		// An empty label is not an absent one.
		inMetadata := at[0] == "metadata"
		if nested && (both || inMetadata) {
			c.merge(wantMap, haveMap, at, decide)
			continue
		}
		if (exists || !inMetadata) && satisfies(have, want) {
			if _, text := have.(string); text {
				rendered[name] = have
			}
			continue
		}
		outcome := decide(at, want)
		switch {
		case outcome == overwrite:
			c.overwritten = append(c.overwritten, strings.Join(at, "."))
		case exists:
			rendered[name] = have
		default:
			delete(rendered, name)
		}
		if outcome == report {
			c.reported = append(c.reported, strings.Join(at, "."))
		}
	}
}

// satisfies allows for what servers and other writers do: add defaults, and drop zero values.
func satisfies(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := have.(map[string]any)
		for name, value := range want {
			if !satisfies(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		return slices.EqualFunc(items, want, satisfies)
	case string:
		text, isText := have.(string)
		return (isText || have == nil) && sameText(text, want)
	}
	return have == want || have == nil && reflect.ValueOf(want).IsZero()
}

// sameText looks past the layout of JSON, which the SiteConfig operator does not keep. Rewriting an Ignition
// override for its white space would rebuild the discovery image.
func sameText(a, b string) bool {
	if a, b = strings.TrimSpace(a), strings.TrimSpace(b); a == b {
		return true
	}
	var left, right any
	return strings.ContainsAny(a, "{[") && json.Unmarshal([]byte(a), &left) == nil && json.Unmarshal([]byte(b), &right) == nil && reflect.DeepEqual(left, right)
}

// storedSecret moves stringData into data, as the server does.
func storedSecret(obj map[string]any) {
	plain, _ := obj["stringData"].(map[string]any)
	for name, value := range plain {
		text, isText := value.(string)
		if !isText {
			continue // The server says what is wrong with it.
		}
		data, exists := obj["data"].(map[string]any)
		if !exists {
			data = map[string]any{}
			obj["data"] = data
		}
		data[name] = base64.StdEncoding.EncodeToString([]byte(text))
		delete(plain, name)
	}
	if len(plain) == 0 {
		delete(obj, "stringData")
	}
}
