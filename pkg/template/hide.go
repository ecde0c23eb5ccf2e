package template

import (
	"crypto/rand"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

var (
	// tokenPrefix is random so that no value can pass for a token.
	tokenPrefix = "v" + rand.Text()[:16]
	token       = regexp.MustCompile(tokenPrefix + `\d+v`)
	// word is text that has no meaning of its own anywhere in YAML.
	word = regexp.MustCompile(`^([A-Za-z0-9][\w./-]*)?$`)
	// quoted is a double-quoted string.
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// hazard is what could end a scalar if that string were pasted into another, or what YAML reads as a line break.
	hazard = regexp.MustCompile(`'|: | #|[^ -~\n]+`)
)

// hidden holds the values that tokens stand for.
type hidden []string

func (h *hidden) hide(value string) string {
	*h = append(*h, value)
	return tokenPrefix + strconv.Itoa(len(*h)-1) + "v"
}

func (h *hidden) reveal(text string) string {
	if !strings.Contains(text, tokenPrefix) {
		return text
	}
	return token.ReplaceAllStringFunc(text, func(found string) string {
		index, err := strconv.Atoi(found[len(tokenPrefix) : len(found)-1])
		if err != nil || index >= len(*h) {
			return found
		}
		return (*h)[index]
	})
}

// revealIn swaps the tokens in the keys and strings of a decoded document.
func (h *hidden) revealIn(node any) any {
	if len(*h) == 0 {
		return node
	}
	switch node := node.(type) {
	case string:
		return h.reveal(node)
	case []any:
		for i := range node {
			node[i] = h.revealIn(node[i])
		}
	case map[string]any:
		for key, value := range maps.Clone(node) {
			delete(node, key)
			node[h.reveal(key)] = h.revealIn(value)
		}
	}
	return node
}

func (r *run) hide(text string) string {
	if word.MatchString(text) {
		return text
	}
	return r.values.hide(text)
}

// value hides what would be printed for v. Numbers, lists and emptiness survive, for the functions that take its result.
func (r *run) value(v any) any { return r.conceal(v, r.hide) }

// lines hides text line by line, so that it can be indented into a block scalar.
func (r *run) lines(v any) any {
	return r.conceal(v, func(text string) string {
		r.Spend(strings.Count(text, "\n"))
		lines := strings.Split(text, "\n")
		for i := range lines {
			lines[i] = r.hide(lines[i])
		}
		return strings.Join(lines, "\n")
	})
}

func (r *run) conceal(v any, hide func(string) string) any {
	value := reflect.ValueOf(v)
	r.weigh(value, 0)
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return hide(value.String())
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return hide(string(value.Bytes()))
	case kind == reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = r.conceal(value.Index(i).Interface(), hide)
		}
		return items
	case kind == reflect.Struct, kind == reflect.Map && value.Len() > 0, kind == reflect.Pointer && !value.IsNil():
		if _, printsItself := v.(fmt.Stringer); !printsItself {
			v = reflect.Indirect(value).Interface()
		}
		return hide(fmt.Sprint(v))
	}
	return v
}

// markup lets an encoder's output through, hiding only the hazards inside its strings.
func (r *run) markup(text string) string {
	r.Spend(len(text) / bytesPerStep)
	if !hazard.MatchString(text) {
		return text
	}
	return quoted.ReplaceAllStringFunc(text, func(literal string) string {
		return hazard.ReplaceAllStringFunc(literal, func(found string) string {
			r.Spend(1)
			return r.values.hide(found)
		})
	})
}
