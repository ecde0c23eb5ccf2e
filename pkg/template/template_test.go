package template_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/axlefleet/axle/pkg/template"
)

func run(text string, data any) (map[string]any, error) {
	parsed, err := template.Parse("test", text)
	if err != nil {
		return nil, err
	}
	objects, _, err := parsed.Run(data)
	if err != nil || len(objects) == 0 {
		return nil, err
	}
	return objects[0].Object, nil
}

func TestAValueStaysOneValueHoweverItIsPasted(t *testing.T) {
	parsed, err := template.Parse("test", `
{{- define "named" }}{{ . }}{{ end }}
{{- $copy := .V }}{{ $encoded := toYaml .Map }}
plain: {{ .V }}
double: "{{ .V }}"
single: '{{ .V }}'
inside: a {{ .V }} z
flow: [{{ .V }}, {{ join ", " .List }}]
block: |-
  {{ .V }}
quote: {{ quote .V }}
squote: {{ .V | squote }}
printf: "{{ printf "%s/%s" .V $copy }}"
default: {{ .V | default "none" }}
changed: "{{ .V | b64enc | b64dec }}"
template: "{{ template "named" .V }}"
json: {{ toJson .Map }}
pretty: {{ toPrettyJson .Map | nindent 2 }}
embedded: '{{ toJson .Map }}'
yaml:
{{ .Map | toYaml | indent 2 }}
variable: {{- $encoded | trim | nindent 2 }}
scalar: {{ toYaml .V }}
key: {"{{ .V }}": 1}
`)
	if err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{
		`"`, `'`, `\`, "\n", "\r", "\t", " ", ": ", " #", "\n---\n", "\nkind: Secret", "{{ .V }}", ",", "]", "}", "&a", "*a", "!!", "|", "- ",
		"\u0085", "\u2028", "\ufeff", "\x00", "\x7f", "é", "😀", "word", strings.Repeat("long words ", 9),
	})
	rapid.Check(t, func(t *rapid.T) {
		v := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "")
		asMap := map[string]any{"k": v}
		objects, _, err := parsed.Run(map[string]any{"V": v, "Map": asMap, "List": []string{v, v}})
		if err != nil || len(objects) != 1 {
			t.Fatalf("%d objects, error %v", len(objects), err)
		}
		embedded, _ := json.Marshal(asMap)
		want := map[string]any{
			"inside": "a " + v + " z", "flow": []any{v, v, v}, "printf": v + "/" + v, "embedded": string(embedded), "key": map[string]any{v: int64(1)},
			"json": asMap, "pretty": asMap, "yaml": asMap, "variable": asMap,
		}
		for _, name := range strings.Fields("plain double single block quote squote default changed template scalar") {
			want[name] = v
		}
		if diff := cmp.Diff(want, objects[0].Object); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTemplatesKeepTheirUsualMeaning(t *testing.T) {
	data := struct {
		Lines, Empty string
		List         []string
		Flag         *bool
		Maps         map[string]map[string]string
	}{Lines: "a: 1\n  b\n", List: []string{"x y", "z"}, Flag: new(false), Maps: map[string]map[string]string{"Kind": {"k": "10"}}}
	for text, want := range map[string]any{
		"v: |\n{{ .Lines | indent 2 }}":                          "a: 1\n  b\n",
		"v: {{ len .List }}":                                     int64(2),
		"v: {{ .Flag }}":                                         false,
		`v: {{ .Empty | default "{}" }}`:                         map[string]any{},
		`v: {{ .Maps.Other | default "none" }}`:                  "none",
		`v: {{ ternary "[1]" "[]" (eq .Empty "") }}`:             []any{int64(1)},
		`{{ printf "v: %q" (index .List 0) }}`:                   "x y",
		`v: {{ printf "%.1s%03d" (first .List) 7 }}`:             "x007",
		`v: {{ .Empty | eq "" }}`:                                true,
		`v: {{ slice .List 1 | toJson }}`:                        []any{"z"},
		"v:\n{{ indent 2 (toYaml .Maps.Kind) }}":                 map[string]any{"k": "10"},
		"v: {{ toYaml .Maps | b64enc }}":                         base64.StdEncoding.EncodeToString([]byte("Kind:\n  k: \"10\"")),
		`v: {{ snakecase "AB" }}{{ semverCompare ">1" "2.0.0"}}`: "abtrue",
	} {
		got, err := run(text, data)
		if diff := cmp.Diff(want, got["v"]); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	for text, want := range map[string]string{
		`{{ range 9999999999 }}{{ end }}`:                                             "step limit",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:               "step limit",
		`{{ until 9999999999 }}`:                                                      "step limit",
		`{{ seq 9999999999 }}`:                                                        "step limit",
		`{{ untilStep 9223372036854775806 9223372036854775807 2 }}`:                   "step limit",
		`{{ repeat 9999999999 "ab" }}`:                                                "step limit",
		`{{ indent 9999999999 "a" }}`:                                                 "step limit",
		`{{ randAlpha 9999999999 }}`:                                                  "step limit",
		`{{ $s := repeat 99999 "a" }}{{ replace "a" $s $s }}`:                         "step limit",
		`{{ printf (repeat 9999 "%999999[1]d") 1 }}`:                                  "step limit",
		`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:                "step limit",
		`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}`: "step limit",
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}`:                        "contains itself",
		`{{ range 9999 }}` + strings.Repeat("#", 999) + `{{ end }}`:                   "output limit",
		`{{ env "HOME" }}`:                                                            `"env" not defined`,
		`{{ expandenv "$HOME" }}`:                                                     `"expandenv" not defined`,
		`{{ getHostByName "localhost" }}`:                                             `"getHostByName" not defined`,
		`{{ _markup "a" }}`:                                                           `"_markup" not defined`,
		"\n{{ .Typo }}":                                                               "test:2:3: executing \"test\" at <.Typo>: can't evaluate field Typo",
	} {
		if _, err := run(text, struct{}{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", text, err, want)
		}
	}
}

func TestTextFollowsItsDialect(t *testing.T) {
	parsed, err := template.ParseText("test", `${ .a | twice } {{ b }}`, template.Dialect{
		Left: "${", Right: "}", Strict: true, Functions: map[string]any{"twice": func(s string) string { return s + s }},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := parsed.Run(map[string]any{"a": "x:"}); got != "x:x: {{ b }}" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := parsed.Run(map[string]any{}); err == nil || !strings.Contains(err.Error(), `no entry for key "a"`) {
		t.Errorf("a missing key gave %v", err)
	}
}
