package azure

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Limits on what a definition may make Axle compute. That on loops is Azure's own.
const (
	maxNesting   = 200
	maxLoop      = 800
	maxSteps     = 1_000_000
	maxTextBytes = 4 << 20
)

// A value is nil, a bool, an int64, a string, a []any, a map[string]any, or unresolved.
// An unresolved one spreads to whatever is computed from it, and is an error only if it reaches something that Axle needs.
type unresolved struct {
	place
	why string
	// tail is how the value is known to end, if it is text. It lets FLEET/NAME give up NAME when FLEET is unknown.
	tail string
}

type place struct {
	file string
	line int
}

func (p place) unresolved(format string, args ...any) unresolved {
	return unresolved{place: p, why: fmt.Sprintf(format, args...)}
}

// firstUnresolved looks through the values, and the lists and objects among them.
func firstUnresolved(values ...any) (unresolved, bool) {
	for _, value := range values {
		var inner []any
		switch v := value.(type) {
		case unresolved:
			v.tail = ""
			return v, true
		case []any:
			inner = v
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				inner = append(inner, v[key])
			}
		}
		if u, found := firstUnresolved(inner...); found {
			return u, true
		}
	}
	return unresolved{}, false
}

// fits tells whether a value, written out, would stay within budget bytes. Shared parts count each time.
func fits(value any, budget *int) bool {
	*budget -= 8
	switch v := value.(type) {
	case string:
		*budget -= len(v)
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !fits(item, budget) })
	case map[string]any:
		for key, item := range v {
			if *budget -= len(key); !fits(item, budget) {
				return false
			}
		}
	}
	return *budget >= 0
}

// join concatenates values as text.
func join(parts ...any) any {
	var known strings.Builder
	var unknown *unresolved
	for _, part := range parts {
		if u, found := firstUnresolved(part); found {
			if direct, is := part.(unresolved); is {
				u = direct
			}
			unknown = &u
			known.Reset()
			known.WriteString(u.tail)
			continue
		}
		known.WriteString(text(part))
	}
	if unknown != nil {
		unknown.tail = known.String()
		return *unknown
	}
	return known.String()
}

// text writes a resolved value as Azure does.
func text(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case bool:
		return map[bool]string{true: "True", false: "False"}[v]
	}
	encoded, _ := json.Marshal(value) // Values hold nothing that JSON lacks.
	return string(encoded)
}

// lastSegment is what follows the last slash of a name or ID.
func lastSegment(value any) any {
	path, known := value.(string)
	if u, is := value.(unresolved); is && strings.Contains(u.tail, "/") {
		path, known = u.tail, true
	}
	if !known {
		return value
	}
	return path[strings.LastIndex(path, "/")+1:]
}

// lookup finds a key in any case, as Azure does.
func lookup[T any](object map[string]T, key string) (T, bool) {
	if value, ok := object[key]; ok {
		return value, true
	}
	for _, candidate := range slices.Sorted(maps.Keys(object)) {
		if strings.EqualFold(candidate, key) {
			return object[candidate], true
		}
	}
	var none T
	return none, false
}

// dig follows keys through objects. It gives nil where one is absent, and stops at an unresolved value.
func dig(value any, keys ...string) any {
	for _, key := range keys {
		if _, is := value.(unresolved); is {
			break
		}
		object, _ := value.(map[string]any)
		value, _ = lookup(object, key)
	}
	return value
}
