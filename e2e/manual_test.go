package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/manual"
	"github.com/axlefleet/axle/internal/testbed"
)

// followedSections are those of the manual's index whose pages a reader can follow on the quick start's fleet.
var followedSections = []string{"Start", "Guides", "Moving to Axle"}

// TestTheGuidesWorkAsWritten follows the pages in the index's order. A block that begins with a file's name in a comment
// is saved, an sh block is run, and a text block straight after one is what that must print.
func TestTheGuidesWorkAsWritten(t *testing.T) {
	testbed.Program(t, "kubectl")
	// The hub would delete these a minute later, while another test expects it to be idle.
	hub := sharedFleet(t).hub
	defer func() { testbed.Must(t, hub.Client.DeleteAllOf(t.Context(), &axlev1.CostQuery{})) }()
	docs, r := filepath.Join(testbed.Root(), "docs"), newReader(t)
	index, err := manual.Read(filepath.Join(docs, "README.md"))
	testbed.Must(t, err)
	for _, link := range index.Links {
		if slices.Contains(followedSections, link.Section) {
			page, err := manual.Read(filepath.Join(docs, link.Target))
			testbed.Must(t, err)
			if !t.Run(link.Target, func(t *testing.T) { r.follow(t, page) }) && link.Section == followedSections[0] {
				return
			}
		}
	}
	if r.ran == 0 {
		t.Errorf("no page under %q has a command", followedSections)
	}
}

// reader is a newcomer with a shell in the shared fleet's folder.
type reader struct {
	home, bash string
	ran        int
}

func newReader(t *testing.T) *reader {
	r := &reader{home: t.TempDir(), bash: testbed.Program(t, "bash")}
	save(t, filepath.Join(r.home, ".gitconfig"), "[user]\nname = reader\nemail = reader@example.com\n")
	save(t, filepath.Join(r.home, "exported"), "")
	return r
}

func save(t *testing.T, path, text string) {
	t.Helper()
	testbed.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testbed.Must(t, os.WriteFile(path, []byte(text), 0o600))
}

func (r *reader) follow(t *testing.T, page *manual.Page) {
	printed, justRan := "", false
	for _, block := range page.Blocks {
		expected := justRan && block.Adjoins && block.Language == "text"
		justRan = block.Language == "sh" && !block.NotRun
		switch {
		case justRan:
			printed = r.run(t, block)
		case expected:
			if line := missingLine(printed, block.Text); line != "" {
				t.Errorf("%s: %q is missing from:\n%s", block.Place, line, printed)
			}
		case block.File() != "":
			save(t, filepath.Join(scratch, block.File()), block.Text)
		}
	}
}

// prelude restores what was exported, and gives kubectl wait a time that suits a loaded machine.
const prelude = `. ~/exported
kubectl() { if [[ " $* " == *" wait "* ]]; then set -- "$@" --timeout=2m; fi; command kubectl "$@"; }
`

var exitsOne = regexp.MustCompile(`(?m)^(.+?) +# exits 1\b.*$`)

// run ends the test at the first command that fails, or that was said to and does not. What is exported lasts.
func (r *reader) run(t *testing.T, block manual.Block) string {
	t.Helper()
	r.ran++
	script := exitsOne.ReplaceAllString(block.Text, "if $1; then false; else [ $$? = 1 ]; fi")
	shell := exec.CommandContext(t.Context(), r.bash, "-e", "-o", "pipefail", "-c", prelude+script+"export -p > ~/exported")
	path := strings.Join([]string{scratch, filepath.Join(r.home, ".local", "bin"), os.Getenv("PATH")}, string(os.PathListSeparator))
	shell.Dir, shell.Env = scratch, []string{"HOME=" + r.home, "PATH=" + path}
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", block.Place, err, block.Text, out)
	}
	t.Logf("%s\n%s", block.Place, out)
	return string(out)
}

// missingLine returns the first wanted line that was not printed in its turn. Spacing is free, and … is any text.
func missingLine(printed, wanted string) string {
	for line := range strings.Lines(wanted) {
		words := strings.Fields(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		found := regexp.MustCompile(`(?m)^[ \t]*` + strings.Join(words, `[ \t]+`) + `[ \t]*$`).FindStringIndex(printed)
		if found == nil {
			return line
		}
		printed = printed[found[1]:]
	}
	return ""
}

// A block that has only a spec continues an earlier example of its page.
func TestEveryExampleInTheManualIsAccepted(t *testing.T) {
	hub := sharedFleet(t).hub
	pages, err := manual.ReadAll(testbed.Root())
	testbed.Must(t, err)
	for _, page := range pages {
		var earlier []*unstructured.Unstructured
		for _, block := range page.Blocks {
			if block.Language != "yaml" || block.NotRun {
				continue
			}
			var first map[string]any
			switch err = yaml.UnmarshalStrict([]byte(block.Text), &first); {
			case first["apiVersion"] != nil:
				for _, obj := range testbed.Parse(t, block.Text) {
					err, earlier = errors.Join(err, dryRun(t, hub, obj)), append(earlier, obj)
				}
			case first["spec"] != nil:
				err = dryRunOverAny(t, hub, earlier, first["spec"].(map[string]any))
			}
			if err != nil {
				t.Errorf("%s: %v", block.Place, err)
			}
		}
	}
}

// kindsOfFiles are the groups of examples that are input to a program, and never sent to a hub.
var kindsOfFiles = []string{"kustomize.config.k8s.io", "ran.openshift.io"}

func dryRun(t *testing.T, hub *testbed.Cluster, example *unstructured.Unstructured) error {
	obj := example.DeepCopy()
	if slices.Contains(kindsOfFiles, obj.GroupVersionKind().Group) {
		return nil
	}
	namespaced, err := hub.Client.IsObjectNamespaced(obj)
	if err != nil {
		return err
	}
	if namespaced {
		obj.SetNamespace(cmp.Or(obj.GetNamespace(), "default"))
		hub.Namespace(t, obj.GetNamespace())
	}
	// Creating checks the example alone, where applying would merge it with what a guide has left. The name comes last.
	return client.IgnoreAlreadyExists(hub.Client.Create(t.Context(), obj, client.DryRunAll, client.FieldValidation("Strict")))
}

func dryRunOverAny(t *testing.T, hub *testbed.Cluster, examples []*unstructured.Unstructured, spec map[string]any) error {
	refusals := []error{errors.New("no earlier example of the page takes this spec")}
	for _, example := range examples {
		obj := example.DeepCopy()
		if own, ok := obj.Object["spec"].(map[string]any); ok && !slices.Contains(kindsOfFiles, obj.GroupVersionKind().Group) {
			maps.Copy(own, spec)
			err := dryRun(t, hub, obj)
			if err == nil {
				return nil
			}
			refusals = append(refusals, fmt.Errorf("%s: %w", obj.GetKind(), err))
		}
	}
	return errors.Join(refusals...)
}
