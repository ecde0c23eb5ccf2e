package diff

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestFieldsNameWhatDiffers(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		want          []Field
	}{
		"items are paired by name": {`c: [{name: a, v: 1}, {name: b, v: 1}]`, `c: [{name: b, v: 2}]`,
			[]Field{{"c[a].name", `"a"`, ""}, {"c[a].v", "1", ""}, {"c[b].v", "1", "2"}}},
		"a new order is a change": {`c: [{name: a}, {name: b}]`, `c: [{name: b}, {name: a}]`,
			[]Field{{"c[0].name", `"a"`, `"b"`}, {"c[1].name", `"b"`, `"a"`}}},
		"a number is not its text":   {`a.b: 1`, `a.b: "1"`, []Field{{`["a.b"]`, "1", `"1"`}}},
		"only the lines that move":   {`t: "a\nb\nc\n"`, `t: "a\nB\nc\n"`, []Field{{"t", "b\n", "B\n"}}},
		"a login in an address":      {`{}`, `url: https://me:pw@host/x`, []Field{{"url", "", `"https://(hidden)@host/x"`}}},
		"a Secret written in a text": {`{}`, `t: "kind: Secret\ndata: {a: b}"`, []Field{{"t", "", Hidden}}},
	} {
		if wrong := cmp.Diff(test.want, fieldsOf(parse(t, test.before), parse(t, test.after), false)); wrong != "" {
			t.Errorf("%s:\n%s", name, wrong)
		}
	}
}

// tree makes JSON of any shape, with Secrets at any depth.
func tree(depth int) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		switch shape := rapid.IntRange(0, min(depth*3, 3)).Draw(t, "shape"); shape {
		case 1:
			return rapid.SliceOfN(tree(depth-1), 0, 2).Draw(t, "list")
		case 2:
			return rapid.MapOfN(rapid.SampledFrom([]string{"a", "name", "data"}), tree(depth-1), 0, 2).Draw(t, "map")
		case 3:
			return map[string]any{"kind": "Secret", "data": map[string]any{"a": rapid.SampledFrom([]string{"hunter2", "hunter3\n"}).Draw(t, "secret")}}
		}
		return rapid.SampledFrom([]string{"x", "y"}).Draw(t, "text")
	})
}

func TestNoShapeShowsASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := map[string]any{"spec": tree(3).Draw(t, "before")}, map[string]any{"spec": tree(3).Draw(t, "after")}
		if shown := encode(fieldsOf(before, after, false)); strings.Contains(shown, "hunter") {
			t.Fatalf("a Secret shows in %s", shown)
		}
	})
}

func TestMergeRemovesOnlyWhatWasApplied(t *testing.T) {
	live := parse(t, `{labels: {mine: a, theirs: b}, spec: {old: 1, kept: 1, list: [1, 2]}}`)
	got := merge(live, parse(t, `spec: {list: [3]}`), parse(t, `{labels: {mine: a}, spec: {old: 1, list: [1, 2]}}`))
	if wrong := cmp.Diff(parse(t, `{labels: {theirs: b}, spec: {kept: 1, list: [3]}}`), got); wrong != "" {
		t.Error(wrong)
	}
}
