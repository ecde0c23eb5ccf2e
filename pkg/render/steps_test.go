package render

import (
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"
)

func TestCountingStepsChangesNoOutput(t *testing.T) {
	action := func(t *rapid.T, words string) string {
		return rapid.SampledFrom([]string{"{{", "{{- ", "{{-\n"}).Draw(t, "open") + words + rapid.SampledFrom([]string{"}}", " -}}"}).Draw(t, "close")
	}
	var body func(t *rapid.T, depth int) string
	body = func(t *rapid.T, depth int) string {
		var text strings.Builder
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
			case kind == 0:
				text.WriteString(action(t, rapid.SampledFrom([]string{"1", "-1", "/* note */"}).Draw(t, "action")))
			case kind == 1 && depth > 0:
				head := rapid.SampledFrom([]string{"range 2", "if 1", "with 1"}).Draw(t, "head")
				text.WriteString(action(t, head) + body(t, depth-1) + action(t, "end"))
			default:
				text.WriteString(rapid.SampledFrom([]string{" ", "\n", "a", " a "}).Draw(t, "text"))
			}
		}
		return text.String()
	}
	rapid.Check(t, func(t *rapid.T) {
		source := action(t, `define "d"`) + body(t, 2) + action(t, "end") + body(t, 3) + action(t, `template "d"`)
		execute := func(source string) string {
			var output strings.Builder
			parsed, err := template.New("t").Funcs(boundedFunctions()).Parse(source)
			if err == nil {
				err = parsed.Execute(&output, nil)
			}
			if err != nil {
				t.Fatalf("%q: %v", source, err)
			}
			return output.String()
		}
		counted := string(withSteps([]byte(source)))
		if got, want := execute(counted), execute(source); got != want {
			t.Fatalf("%q gives %q, and %q gives %q", source, want, counted, got)
		}
	})
}
