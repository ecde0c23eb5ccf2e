package bundle

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"testing"
	"testing/fstest"
	"time"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
)

// FuzzConfig holds a fleet.yaml to giving a configuration that can be stored, or an error.
func FuzzConfig(f *testing.F) {
	f.Add("name: a\nDefaultNamespace: b\nlabels: {a: 1}\nhelm:\n  values: {a: '${ .ClusterName }'}\n  timeoutSeconds: 5\nunknown: 1\n")
	f.Add("targetCustomizations:\n- name: a\n  clusterSelector: {matchLabels: {a: b}}\n  yaml: {overlays: [a]}\ndependsOn: [{name: a}]\n")
	f.Add("rolloutStrategy: {maxUnavailable: 10%, partitions: [{clusterGroup: a}]}\ndiff: {comparePatches: [{kind: A, operations: [{op: remove, path: /a}]}]}")
	f.Fuzz(func(t *testing.T, text string) {
		config, warnings, err := ParseConfig("fleet.yaml", []byte(text))
		for _, warning := range warnings {
			if warning.File == "" || warning.Line < 1 {
				t.Errorf("the warning %+v has no place", warning)
			}
		}
		if _, storeErr := json.Marshal(config); err == nil && (config == nil || storeErr != nil) {
			t.Errorf("got %+v, which cannot be stored: %v", config, storeErr)
		}
	})
}

// FuzzIgnore holds .fleetignore to only ever leaving files out, and a file's own name to leaving it out.
func FuzzIgnore(f *testing.F) {
	f.Add("\ufeff# note\r\n*.md \nsub/*\n[")
	f.Fuzz(func(t *testing.T, rules string) {
		tree := fstest.MapFS{"a.yaml": {}, "b.md": {}, "sub/c.yaml": {}, "sub/d": {}, ".fleetignore": {Data: []byte(rules + "\nd")}}
		files := Files{}
		if err := readTree(tree, ".", "", nil, files, new(int64)); err != nil {
			t.Fatal(err)
		}
		for name := range files {
			if tree[name] == nil || hidden(name) || path.Base(name) == "d" {
				t.Errorf("%q was read", name)
			}
		}
	})
}

// FuzzResources holds a Bundle's files to surviving their encoding.
func FuzzResources(f *testing.F) {
	f.Add("a/../b", "H4sIAAAAAAAAAwMAAAAAAAAAAAA=", "base64+gz")
	f.Add("", "AP8=", "base64")
	f.Fuzz(func(t *testing.T, name, content, encoding string) {
		files, err := Decode([]fleetv1.BundleResource{{Name: name, Content: content, Encoding: encoding}})
		if err != nil {
			return
		}
		if again, err := Decode(files.Resources()); err != nil || !maps.EqualFunc(files, again, bytes.Equal) {
			t.Errorf("%q came back as %q, %v", files, again, err)
		}
	})
}

// FuzzQuartz holds a schedule that is accepted to starting after the time that it is asked at, or never.
func FuzzQuartz(f *testing.F) {
	for _, seed := range []string{"0 0 22 ? * 2-6", "0 */15 1,2 1 JAN ? *", "@daily", "0 0 0 * * 1/2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if starts, err := parseQuartz(expression); err == nil {
			now := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
			if next := starts.Next(now); !next.IsZero() && !next.After(now) {
				t.Errorf("it next starts at %s", next)
			}
		}
	})
}

var imageTag = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// FuzzImageTag holds a registry's tag to becoming that text in a marked field, and nothing else.
func FuzzImageTag(f *testing.F) {
	for i, seed := range []string{"1.10", "no", "0x1f", "2024-01-02", "v1", "1_000"} {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, tag string, style uint8) {
		if !imageTag.MatchString(tag) {
			return
		}
		text := "tag: " + []string{"old", `"old"`, "'old'"}[style%3] + ` # {"$imagescan": "web:tag"}` + "\nother: old\n"
		got, err := manifest.Values("a.yaml", setImages([]byte(text), map[string]string{"web:tag": tag}))
		if err != nil || !reflect.DeepEqual(got, []any{map[string]any{"tag": tag, "other": "old"}}) {
			t.Errorf("got %#v, %v", got, err)
		}
	})
}
