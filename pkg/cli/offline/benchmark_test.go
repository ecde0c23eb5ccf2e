package offline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/internal/testbed"
)

type files = map[string]string

// timeCommand benchmarks a command on a folder that grows.
func timeCommand(b *testing.B, command, name string, usual int, content func(size int) files) {
	growth.Run(b, command+"/"+name, usual, func(b *testing.B, size int) func() {
		dir := folderOf(b, content(size))
		// The schemas are compiled once in a process, and would count against the smaller size alone.
		runAxle(b, "", "lint", "testdata/site.yaml")
		return func() {
			if stdout, stderr, code := runAxle(b, "", command, dir); code != 0 {
				b.Fatalf("exit code %d: %.500s%.500s", code, stdout, stderr)
			}
		}
	})
}

func folderOf(t testing.TB, content files) string {
	dir := t.TempDir()
	for name, text := range content {
		testbed.Must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func testdata(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	testbed.Must(t, err)
	return string(text)
}

// numbered gives a site, or one node, names and addresses of its own.
func numbered(text string, i int) string {
	name := fmt.Sprint("edge-", i)
	return strings.NewReplacer("edge-1", name, "node-1", name, "Systems/1", "Systems/"+name,
		":00:01", fmt.Sprintf(":%02x:%02x", i/256, i%256), "192.0.2.", fmt.Sprintf("10.%d.%d.", i/256, i%256)).Replace(text)
}

// lines formats each number below count.
func lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// BenchmarkRepository reads single-node sites, a file each: in one list, in one list that is transformed, and with an overlay each.
func BenchmarkRepository(b *testing.B) {
	const transform = "labels: [{pairs: {region: eu}}]\n"
	listed := func(site, more string) func(int) files {
		return func(sites int) files {
			all := files{"kustomization.yaml": more + "resources:\n" + lines(sites, "- %d.yaml")}
			for i := range sites {
				all[fmt.Sprint(i, ".yaml")] = numbered(site, i)
			}
			return all
		}
	}
	site := testdata(b, "site.yaml")
	timeCommand(b, "lint", "sites", 350, listed(site, ""))
	timeCommand(b, "render", "sites", 350, listed(site, ""))
	timeCommand(b, "convert", "sites", 350, listed(testdata(b, "siteconfig.yaml"), ""))
	timeCommand(b, "render", "transformed", 350, listed(site, transform))
	timeCommand(b, "render", "overlays", 350, func(sites int) files {
		all := files{}
		for i := range sites {
			all[fmt.Sprint(i, "/site.yaml")], all[fmt.Sprint(i, "/kustomization.yaml")] = numbered(site, i), transform+"resources: [site.yaml]"
		}
		return all
	})
}

// BenchmarkLargeSite reads one site with many nodes, each with a Secret of its own, or with many labels.
func BenchmarkLargeSite(b *testing.B) {
	site := testdata(b, "site.yaml")
	nodes := func(count int) files {
		head, node, _ := strings.Cut(strings.Replace(site, "192.0.2.0/24", "10.0.0.0/8", 1), "  nodes:\n")
		text := []string{head, "  nodes:\n", numbered(node, 0)}
		for i := 1; i < count; i++ {
			text = append(text, strings.Replace(numbered(node, i), "{name: bmc}", fmt.Sprintf("{name: bmc-%d}\n    role: worker", i), 1))
		}
		return files{"site.yaml": strings.Join(text, "")}
	}
	timeCommand(b, "lint", "nodes", 50, nodes)
	timeCommand(b, "render", "nodes", 50, nodes)
	timeCommand(b, "render", "labels", 200, func(count int) files {
		labels := lines(count, "      example.com/label-%d: some-value")
		return files{"site.yaml": strings.Replace(site, "    ManagedCluster:\n", "    ManagedCluster:\n"+labels, 1) + "    nodeLabels:\n" + labels}
	})
}

// BenchmarkFleetFolder reads a Fleet folder with many bundles below it, a deep one, a large chart, and one with many targets.
func BenchmarkFleetFolder(b *testing.B) {
	const config = "defaultNamespace: shop\n"
	object := func(i int, value string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app-%d\ndata:\n", i) + lines(10, "  key-%d: "+value)
	}
	paths := func(count int) files {
		all := files{"fleet.yaml": config, "app.yaml": object(0, "text")}
		for i := range count {
			all[fmt.Sprint("apps/", i, "/fleet.yaml")], all[fmt.Sprint("apps/", i, "/app.yaml")] = config, object(i, "text")
		}
		return all
	}
	chart := func(templates int) files {
		all := files{"fleet.yaml": config, "Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "values.yaml": lines(templates, "value%d: text")}
		for i := range templates {
			all[fmt.Sprint("templates/", i, ".yaml")] = object(i, fmt.Sprintf("{{ quote .Values.value%d }}", i))
		}
		return all
	}
	timeCommand(b, "lint", "paths", 200, paths)
	timeCommand(b, "render", "paths", 200, paths)
	timeCommand(b, "render", "templates", 200, chart)
	timeCommand(b, "render", "depth", 5, func(depth int) files {
		all := files{"fleet.yaml": config}
		for i := range 20 * depth {
			all[fmt.Sprint(strings.Repeat("level/", i/20), i, ".yaml")] = object(i, "text")
		}
		return all
	})
	timeCommand(b, "lint", "targets", 50, func(count int) files {
		all := chart(10)
		all["fleet.yaml"] += "targetCustomizations:\n" + lines(count, "- {name: t%[1]d, clusterName: c%[1]d, helm: {values: {value0: v%[1]d}}}")
		return all
	})
}
