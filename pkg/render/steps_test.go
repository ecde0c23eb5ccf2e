package render

import (
	"fmt"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"
)

type printsItself struct{}

func (*printsItself) String() string { return "itself" }

// execute runs a template as Helm does, with stand-ins for the functions that instrument knows by name.
func execute(source string, b *budget) (string, error) {
	var output strings.Builder
	parsed, err := template.New("t").Option("missingkey=zero").Funcs(b.functions()).Funcs(template.FuncMap{
		"toYaml": func(v any) string { return fmt.Sprintf("%#v", v) },
		"tpl":    func(text string, _ any) (string, error) { return execute(text, b) },
	}).Parse(source)
	if err == nil {
		err = parsed.Execute(&output, map[string]any{"a": "{{ 1 }}", "null": nil, "map": map[string]any{"b": 1.5}, "c": &struct{ D printsItself }{}})
	}
	return output.String(), err
}

// sameOutput fails if instrumenting changes what a template prints, or whether it fails.
func sameOutput(t rapid.TB, source string) error {
	b, edited := newBudget(), string(instrument([]byte(source)))
	b.Limit = 100_000
	got, gotErr := execute(edited, b)
	if b.Stopped != nil {
		return nil //nolint:nilerr // The original may never end.
	}
	want, wantErr := execute(source, newBudget())
	if (gotErr == nil) != (wantErr == nil) || wantErr == nil && got != want {
		t.Fatalf("%q gives %q, %v; %q gives %q, %v", source, want, wantErr, edited, got, gotErr)
	}
	if strings.Count(edited, "\n") != strings.Count(source, "\n") {
		t.Fatalf("%q has other lines than %q", edited, source)
	}
	return wantErr
}

var actions = []string{
	"1", "-1", "/* note */", `"}}"`, "`)\\`", `'"'`, `"\"-"`, "$.absent", "$.null", "$.map", "$.c.D", "$x := 1", "1 | print", "1 |",
	"toYaml $.map", "toYaml $.absent", "toYaml nil", "$.null|toYaml", "(toYaml ($.map).b)|print", `toYaml "a b"|toYaml`, "tpl $.a .", `. | tpl (print " {{- 2 }} {")`,
}

func TestInstrumentingChangesNoOutput(t *testing.T) {
	action := func(t *rapid.T, words string) string {
		return rapid.SampledFrom([]string{"{{", "{{- ", "{{-\n"}).Draw(t, "open") + words + rapid.SampledFrom([]string{"}}", " -}}"}).Draw(t, "close")
	}
	var body func(t *rapid.T, depth int) string
	body = func(t *rapid.T, depth int) string {
		var text strings.Builder
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
			case kind == 0:
				text.WriteString(action(t, rapid.SampledFrom(actions).Draw(t, "action")))
			case kind == 1 && depth > 0:
				text.WriteString(action(t, rapid.SampledFrom([]string{"range $i := 2", "if 1", "if 0", "with ."}).Draw(t, "head")) + body(t, depth-1))
				if rapid.Bool().Draw(t, "else") {
					text.WriteString(action(t, "else") + body(t, depth-1))
				}
				text.WriteString(action(t, "end"))
			default:
				text.WriteString(rapid.SampledFrom([]string{" ", "\n", "a", " a ", "{ "}).Draw(t, "text"))
			}
		}
		return text.String()
	}
	rapid.Check(t, func(t *rapid.T) {
		source := action(t, `define "d"`) + body(t, 2) + action(t, "end") + body(t, 3) + action(t, `template "d" .`)
		if err := sameOutput(t, source); err != nil {
			t.Fatalf("%q: %v", source, err)
		}
	})
}

func FuzzInstrument(f *testing.F) {
	for _, action := range actions {
		f.Add("a {{- " + action + " -}} b")
	}
	f.Add(`{{ define "d" }} {{ end }}{{ block "e" . }}a{{ end }}{{ range 2 }} {{- if 0 }}{{ else if . }}b{{ break }}{{ end }}{{ else }}c{{ end }}`)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "rand") || strings.Contains(source, "axle") {
			t.Skip("two runs may differ")
		}
		_ = sameOutput(t, source)
	})
}
