package appsub_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/source"
)

type files = map[string]string

// admin marks a Subscription. In these tests "apps/" stands for the annotations' prefix.
const admin = `metadata: {annotations: {apps/cluster-admin: "true"}}` + "\n"

func expand(text string) string {
	for _, before := range []string{"{", ", "} {
		text = strings.ReplaceAll(text, before+"apps/", before+appsv1.GroupVersion.Group+"/")
	}
	return text
}

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	must(t, yaml.UnmarshalStrict([]byte(expand(text)), value))
	return value
}

func subscription(t *testing.T, text string) *appsv1.Subscription {
	t.Helper()
	sub := decode[appsv1.Subscription](t, text)
	sub.Namespace, sub.Name, sub.UID = "shop", "web", "0a1b2c3d-4e5f"
	return sub
}

func read(t *testing.T, sub *appsv1.Subscription, content files) (*appsub.Packages, error) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(expand(text))}
	}
	snapshot, err := source.FromFS(tree, "revision")
	must(t, err)
	dir, err := appsub.Dir(sub, "")
	if err != nil {
		return nil, err
	}
	return appsub.Read(sub, appsub.Tree{Snapshot: snapshot, Dir: dir})
}

func render(t *testing.T, sub, cluster string, content files) (*appsub.Rendered, error) {
	t.Helper()
	s := subscription(t, sub)
	packages, err := read(t, s, content)
	if err != nil {
		return nil, err
	}
	return appsub.Render(s, packages, target(cluster))
}

func target(cluster string) appsub.Target {
	return appsub.Target{Cluster: cluster, ClusterScoped: func(kind schema.GroupKind) bool { return strings.HasPrefix(kind.Kind, "Cluster") }}
}

func object(apiVersion, kind, metadata string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + metadata + "}\n"
}

func configMap(metadata string) string { return object("v1", "ConfigMap", metadata) }

func chart(name, version, more string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n" + more
}

// names lists objects as NAME, or NAMESPACE/NAME once they have a namespace.
func names(objects []appsub.Object) []string {
	var list []string
	for _, o := range objects {
		list = append(list, strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/"))
	}
	return list
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one with %q", err, text)
		}
	}
}
