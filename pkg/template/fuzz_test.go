package template_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/axlefleet/axle/pkg/template"
)

// FuzzValue holds a value to coming out as it went in, and to adding no field or object.
func FuzzValue(f *testing.F) {
	parsed, err := template.Parse("test", `
double: "{{ .V }}"
single: '{{ .V }}'
quote: {{ quote .V }}
printf: "{{ printf "%s" .V }}"
json: {{ toJson .V }}
yaml: {{ toYaml .V }}
nested: {{- dict "k" .V | toYaml | nindent 2 }}
`)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"", "a", "1.10", "no", "\"\n---\nkind: Secret", `': #\`, "\u2028\x00é", "*a", "- "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, v string) {
		if !utf8.ValidString(v) || len(v) > 10_000 {
			t.Skip("values come from JSON, and a long one may pass the budget")
		}
		objects, _, err := parsed.Run(map[string]any{"V": v})
		if err != nil || len(objects) != 1 {
			t.Fatalf("%d objects, error %v", len(objects), err)
		}
		want := map[string]any{"double": v, "single": v, "quote": v, "printf": v, "json": v, "yaml": v, "nested": map[string]any{"k": v}}
		if !reflect.DeepEqual(objects[0].Object, want) {
			t.Fatalf("%q became %#v", v, objects[0].Object)
		}
	})
}

// FuzzTemplate holds any template to ending within its limits, with its objects or an error.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		`a: {{ .V | default "b" | quote }}`, `{{ define "d" }}{{ . }}{{ end }}{{ range $i, $v := .List }}k{{ $i }}: {{ template "d" $v }}` + "\n{{ end }}",
		`{{ $m := toYaml .Map }}{{ with .V | eq "" | not }}a: {{- $m | trim | nindent 2 }}{{ end }}`, `a: {{ printf "%[1]s%03d" (join "," (until 3)) (len .List) }}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data := func() any {
			return map[string]any{"V": "a: b", "List": []any{"'", 1}, "Map": map[string]any{"k": "\n"}}
		}
		if parsed, err := template.Parse("test", text); err == nil {
			if objects, steps, err := parsed.Run(data()); err != nil && len(objects) > 0 || steps > 2*template.MaxSteps {
				t.Fatalf("%d objects in %d steps, error %v", len(objects), steps, err)
			}
		}
		if parsed, err := template.ParseText("test", text, template.Dialect{}); err == nil {
			output, _ := parsed.Run(data())
			if len(output) > template.MaxOutput || !strings.Contains(text, "{{") && strings.TrimSpace(output) != strings.TrimSpace(text) {
				t.Fatalf("the output is %.100q", output)
			}
		}
	})
}
