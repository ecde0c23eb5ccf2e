package manifest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/axlefleet/axle/pkg/manifest"
)

// FuzzDecode holds a file to giving all of its documents or none, and each document to being JSON with a place in the file.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"kind: A\ntext: |\n  ---\n---\n# note\nkind: B\n...\n", "%YAML 1.2\n--- {a: [1, 1.5, yes, ~]}\r\n---#\r\n", `{"a": 1}{"b": {"c": []}}`,
		"kind: List\nitems:\n- {kind: A, a.b: {c: 1, c: 2}}\n", "a: &a {b: 1}\nc: {<<: *a, 1: 2024-01-02}", "\xff\xfea\x00:\x00", "a:\n\tb",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		documents, err := manifest.Decode("f", text)
		if fault, located := errors.AsType[*manifest.Error](err); err != nil && (documents != nil || !located || fault.Line < 1) {
			t.Fatalf("%d documents with the error %v", len(documents), err)
		}
		var stream bytes.Buffer
		for _, d := range documents {
			runtime.DeepCopyJSON(d.Object) // It panics on a type that JSON lacks.
			if err := json.NewEncoder(&stream).Encode(d.Object); err != nil {
				t.Fatal(err)
			}
			for key, value := range d.Object {
				if d.Text(key, value); d.Line < 1 || d.LineOf(key, 0) < 1 {
					t.Fatalf("%q is on no line", key)
				}
			}
			d.RepeatedKeys()
		}
		again, err := manifest.Decode("f", stream.Bytes())
		if err != nil || len(again) != len(documents) {
			t.Fatalf("%d documents, and as JSON %d: %v", len(documents), len(again), err)
		}
		for i := range again {
			// JSON replaces the bytes of a !!binary value that are not text.
			if !reflect.DeepEqual(documents[i].Object, again[i].Object) && !bytes.Contains(stream.Bytes(), []byte(`\ufffd`)) {
				t.Fatalf("%#v came back as %#v", documents[i].Object, again[i].Object)
			}
		}
	})
}
