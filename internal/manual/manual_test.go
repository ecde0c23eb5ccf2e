package manual_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/axlefleet/axle/internal/manual"
)

const root = "../.."

func readAll(t *testing.T) map[string]*manual.Page {
	t.Helper()
	pages, err := manual.ReadAll(root)
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return pages
}

func TestEveryLinkResolves(t *testing.T) {
	pages := readAll(t)
	for _, page := range pages {
		for _, link := range page.Links {
			if strings.Contains(link.Target, "://") {
				continue
			}
			path := page.Path
			file, anchor, _ := strings.Cut(link.Target, "#")
			if file != "" {
				path = filepath.Join(filepath.Dir(page.Path), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: there is no %s", link.Place, file)
			} else if target := pages[path]; anchor != "" && target != nil && !target.Anchors[anchor] {
				t.Errorf("%s: %s has no heading #%s", link.Place, path, anchor)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const docs = root + "/docs/"
	pages := readAll(t)
	index := pages[docs+"README.md"]
	for path, page := range pages {
		if strings.HasPrefix(path, docs) && page != index && !slices.ContainsFunc(index.Links, func(link manual.Link) bool { return docs+link.Target == path }) {
			t.Errorf("%s does not link to %s", index.Path, path)
		}
	}
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	text := strings.ReplaceAll(`## The 'axle' [way](a.md), again
1. Not '[a link](b.md)'.

   <!-- not run: it is an example -->
   '''yaml
   # shop/web.yaml
   a: "[b](c.md)"
   '''

'''text
# no heading
'''
## The axle way again
`, "'", "`")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	page, err := manual.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&manual.Page{
		Path: path,
		Blocks: []manual.Block{
			{Place: path + ":5", Language: "yaml", Text: "# shop/web.yaml\na: \"[b](c.md)\"\n", NotRun: true},
			{Place: path + ":10", Language: "text", Text: "# no heading\n", Adjoins: true},
		},
		Links:   []manual.Link{{Place: path + ":1", Target: "a.md", Section: "The `axle` [way](a.md), again"}},
		Anchors: map[string]bool{"the-axle-way-again": true, "the-axle-way-again-1": true},
	}, page); diff != "" {
		t.Fatal(diff)
	}
	if first, second := page.Blocks[0].File(), page.Blocks[1].File(); first != "shop/web.yaml" || second != "" {
		t.Errorf("the blocks are saved as %q and %q", first, second)
	}
}
