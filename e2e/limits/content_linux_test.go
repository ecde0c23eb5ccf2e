package limits

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/render"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/kustomize"
	"github.com/axlefleet/axle/pkg/template"
)

const (
	mebibyte  = 1 << 20
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
)

// numbered joins format for each number below n. Its arguments are that number and the next.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func aliasBomb() string {
	return "a0: &a0 [x, x]\n" + numbered("a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n", 40)
}

func document(name, want string, text func() string) excess {
	return excess{name: "document/" + name, want: want, offer: func(string) error {
		_, err := manifest.Decode("a.yaml", []byte(text()))
		return err
	}}
}

var documents = []excess{
	document("size", "limit of 16 MiB", func() string { return "a: " + strings.Repeat("x", manifest.MaxDocumentBytes-2) }),
	document("size in JSON", "limit of 16 MiB", func() string { return `{"a": "` + strings.Repeat("x", manifest.MaxDocumentBytes) + `"}` }),
	document("entries", "limit of 600000 keys", func() string { return "a: [" + strings.Repeat("1,", 8_000_000) + "]" }),
	document("nesting", "nesting limit of 200", func() string { return "a: " + nested(manifest.MaxNesting) }),
	document("nesting far past", "nesting limit of 200", func() string { return nested(500_000) }),
	document("nesting after most entries", "nesting limit of 200", func() string {
		return numbered("k%[1]d: %[2]d\n", manifest.MaxEntries-300) + "a: " + nested(manifest.MaxNesting)
	}),
	document("aliases", "alias limit", aliasBomb),
	document("aliased text", "limit of 16 MiB", func() string {
		return "a: &a " + strings.Repeat("x", mebibyte) + "\nb: [" + strings.Repeat("*a,", 10_000) + "]"
	}),
}

func siteTemplate(name, want, text string) excess {
	return excess{name: "template/" + name, want: want, offer: func(string) error {
		parsed, err := template.Parse("site", text)
		if err == nil {
			_, _, err = parsed.Run(nil)
		}
		return err
	}}
}

const (
	endlessLoop  = `{{ range 99999999999 }}{{ end }}`
	recursion    = `{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`
	doubledText  = `{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`
	doubledList  = `{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`
	doubledValue = `{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`
	cyclicValue  = `{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}`
)

var templates = []excess{
	siteTemplate("output", "output limit of 4 MiB", `{{ range 4096 }}`+strings.Repeat("#", 1024)+`{{ end }}#`),
	siteTemplate("loop", "step limit", endlessLoop),
	siteTemplate("recursion", "step limit", recursion),
	siteTemplate("doubled text", "step limit", doubledText),
	siteTemplate("doubled list", "step limit", doubledList),
	siteTemplate("doubled value", "step limit", doubledValue),
	siteTemplate("cyclic value", "nesting limit", cyclicValue),
	siteTemplate("nested loops", "step limit", strings.Repeat("{{range 1}}", 50_000)+strings.Repeat("{{end}}", 50_000)),
	siteTemplate("long pipeline", "step limit", "{{ . "+strings.Repeat("|indent 1", 100_000)+"}}"),
}

func chart(name, want, text string) excess {
	return excess{name: "chart/" + name, want: want, offer: func(string) error {
		files := payload.Files{"Chart.yaml": []byte("{apiVersion: v2, name: a, version: 1.0.0}"), "templates/a.yaml": []byte(text)}
		_, err := render.Release(files, axlev1.ReleaseSpec{Chart: ".", Helm: &axlev1.ReleaseHelm{Name: "a"}}, render.Cluster{})
		return err
	}}
}

var charts = []excess{
	chart("output", "output limit of 64 MiB", `{{ range 999999 }}`+strings.Repeat("#", 1024)+`{{ end }}`),
	chart("output of values", "output limit of 64 MiB", `{{ $s := repeat 999999 "#" }}{{ range 9999 }}{{ $s }}{{ end }}`),
	chart("loop", "step limit", endlessLoop),
	chart("loop in tpl", "step limit", fmt.Sprintf("{{ tpl %q . }}", endlessLoop)),
	chart("recursion", "recursion limit", recursion),
	chart("recursion in tpl", "recursion limit", `{{ tpl "{{ tpl .t . }}" (dict "t" "{{ tpl .t . }}") }}`),
	chart("indent", "step limit", `{{ indent 99999999999 "a" }}`),
	chart("doubled text", "step limit", doubledText),
	chart("doubled list", "step limit", doubledList),
	chart("doubled value", "step limit", doubledValue),
	chart("cyclic value", "nesting limit", cyclicValue),
}

func build(name, want string, files func() map[string]string) excess {
	return excess{name: "kustomize/" + name, want: want, offer: func(string) error {
		tree := fstest.MapFS{"a.yaml": {Data: []byte(configMap)}}
		for name, text := range files() {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
		_, err := kustomize.Build(tree, ".", kustomize.Options{})
		reapWorkers()
		return err
	}}
}

var builds = []excess{
	build("aliases", "aliases are over the limit", func() map[string]string {
		return map[string]string{"kustomization.yaml": "resources: [b.yaml]", "b.yaml": configMap + aliasBomb()}
	}),
	build("doubling patch", "memory limit of 320Mi", func() map[string]string {
		return map[string]string{
			"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: patch.yaml, target: {name: a}}]",
			"patch.yaml":         "- {op: add, path: /a, value: {a: " + strings.Repeat("x", mebibyte) + "}}\n" + numbered("- {op: copy, from: /a, path: /a/%[2]d}\n", 40),
		}
	}),
	build("dense file", "memory limit of 320Mi", func() map[string]string {
		return map[string]string{"kustomization.yaml": "resources: [b.yaml]", "b.yaml": configMap + "a: [" + strings.Repeat("1,", 4_000_000) + "]"}
	}),
	build("reads", "limit of 20000 files", func() map[string]string {
		return map[string]string{"kustomization.yaml": "configMapGenerator: [{name: b, files: [" + numbered("k%[1]d=a.yaml, ", 20_000) + "]}]"}
	}),
}

// linked is a tree that links make larger than a payload.
func linked() fstest.MapFS {
	tree := fstest.MapFS{"a.yaml": {Data: make([]byte, mebibyte)}}
	for i := range 2000 {
		tree[fmt.Sprint(i)] = &fstest.MapFile{Data: []byte("a.yaml"), Mode: fs.ModeSymlink}
	}
	return tree
}

var payloads = []excess{
	{name: "payload/size", want: "payload size limit of 128 MiB", offer: func(string) error {
		_, err := payload.Pack(payload.Files{"a": make([]byte, payload.MaxSize+1)})
		return err
	}},
	{name: "payload/files", want: "payload file limit of 100000", offer: func(string) error {
		files := payload.Files{}
		for i := range payload.MaxFiles + 1 {
			files[fmt.Sprint(i)] = nil
		}
		_, err := payload.Pack(files)
		return err
	}},
	{name: "payload/links in a chart", want: "payload size limit", offer: func(string) error {
		_, err := payload.PackFS(linked())
		return err
	}},
	{name: "payload/links in a bundle", want: "payload size limit", offer: func(string) error {
		snapshot, err := source.FromFS(linked(), "")
		must(err)
		loaded, _ := bundle.LoadAll(snapshot, "a", &fleetv1.GitRepoSpec{}, func(string) bundle.Fetch { return nil })
		return loaded[0].Err
	}},
	{name: "payload/compressed chunk", want: "unpacks to more than", offer: func(string) error {
		_, err := payload.Unpack("a", func(string) (*axlev1.Payload, error) {
			return &axlev1.Payload{Spec: axlev1.PayloadSpec{Chunks: 1, Data: zeros(1000)}}, nil
		})
		return err
	}},
	{name: "payload/compressed Bundle", want: "payload size limit", offer: func(string) error {
		_, err := bundle.Decode([]fleetv1.BundleResource{{Encoding: "base64+gz", Content: base64.StdEncoding.EncodeToString(zeros(1000))}})
		return err
	}},
}

// zeros is a gzip stream of that many mebibytes. Members may follow each other, so one is compressed and repeated.
func zeros(mebibytes int) []byte {
	return bytes.Repeat(bundle.Compress(make([]byte, mebibyte)), mebibytes)
}
