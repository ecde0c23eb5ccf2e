package manifest_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/pkg/manifest"
)

func decode(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Decode("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "kind: A\ntext: |\n  é\n  ---\n---\nkind: B\n"
	want := []map[string]any{{"kind": "A", "text": "é\n---\n"}, {"kind": "B"}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":           plain,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(plain, "\n", "\r"),
		"BOM":             "\ufeff---\n" + plain,
		"UTF-16":          utf16,
		"empty documents": "# title\n---\n--- # nothing\n" + plain + "...\n---\n~\n---",
		"directive":       "%YAML 1.2\n---\n" + plain,
		"flow on marker":  "--- {kind: A, text: \"é\\n---\\n\"}\n--- {kind: B}",
		"JSON stream":     "{\n\t\"kind\": \"A\", \"text\": \"\\u00e9\\n---\\n\"}{\"kind\": \"B\"}",
		"List":            "kind: List\nitems:\n- {kind: A, text: \"é\\n---\\n\"}\n- kind: B",
	} {
		var got []map[string]any
		for _, d := range decode(t, text) {
			got = append(got, d.Object)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestValuesMeanWhatTheyDoToKubectl(t *testing.T) {
	const text = `
base: &base {a: 1, b: 2}
merged: {<<: *base, b: 3}
values: [yes, "yes", off, 0644, 0x1f, 1.0, 1.5, 1e3, 00:11:22:33:44:51, 2024-01-02, ~, 9007199254740993, 18446744073709551615]
1: number
on: boolean
twice: 1
twice: 2
`
	var want map[string]any
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(asJSON, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	d := decode(t, text)[0]
	if diff := cmp.Diff(want, d.Object); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]manifest.RepeatedKey{{Field: "twice", Line: 8, FirstLine: 7}}, d.RepeatedKeys()); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsNameTheirLineAndReturnNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nb: 1\n  c: 2\n":         "f.yaml:4: invalid YAML: mapping values",
		"a: 1\n---\n# note\n- b\n":          "f.yaml:4: expected an object",
		"  a: 1\nb: 2\n":                    "invalid YAML",
		"{a: 1}\n{b: 2}\n":                  "invalid YAML",
		"a: \xff\n":                         "UTF-8",
		"a:\n\tb: 1\n":                      "line 2 is indented with a tab",
		"a:\u00a01\nb: 2\n":                 "line 1 has a no-break space",
		"```yaml\na: 1\n```\n":              "line 1 is a Markdown fence",
		"a: .inf":                           "put it in quotes",
		"a: " + strings.Repeat("x", 17<<20): "limit of 16 MiB",
		"a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200):                        "nesting limit of 200",
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]": "limit of 16 MiB",
	} {
		documents, err := manifest.Decode("f.yaml", []byte(text))
		if documents != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %d documents and %v, want %q", text, len(documents), err, want)
		}
	}
}

func TestOtherYAML(t *testing.T) {
	text := []byte("- op: add\n---\nkind: A\n")
	if documents, err := manifest.Mappings("f", text); err != nil || len(documents) != 1 || documents[0].Line != 3 {
		t.Errorf("Mappings = %v, %v", documents, err)
	}
	values, err := manifest.Values("f", text)
	if diff := cmp.Diff([]any{[]any{map[string]any{"op": "add"}}, map[string]any{"kind": "A"}}, values); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestTextIsAsWritten(t *testing.T) {
	d := decode(t, "{release: 4.10, enabled: no, name: a, absent: ~}")[0]
	for name, want := range map[string]string{"release": "4.10", "enabled": "no", "name": "a", "absent": ""} {
		if got := d.Text(name, d.Object[name]); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	documents := decode(t, `kind: First
---
# comment
kind: List
items:
- kind: A
  spec:
    nodes:
    - name: a
    - name: b
      labels:
        a: x
        a.b/c: y
`)
	d := documents[1]
	for path, want := range map[string]int{
		"": 6, "spec": 7, "spec.nodes[1]": 10, "spec.nodes[1].labels[a.b/c]": 13, "spec.nodes[1].labels.a.b/c": 13,
		"spec.nodes[1].labels.a": 12, "spec.nodes[0].absent": 9, "spec.nodes[7]": 8,
	} {
		if got := d.LineOfField(path); got != want {
			t.Errorf("%q is on line %d, want %d", path, got, want)
		}
	}
	if d.Line != 6 || d.LineOf("spec", "nodes", 1, "labels") != 11 {
		t.Errorf("Line = %d, LineOf = %d", d.Line, d.LineOf("spec", "nodes", 1, "labels"))
	}
}
