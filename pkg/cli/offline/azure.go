package offline

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/convert/azure"
	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
)

var azureExtensions = []string{".json", ".jsonc", ".bicep", ".bicepparam", ".tf", ".tfvars"}

// azureInput is the Azure files among some paths.
type azureInput struct {
	files []azure.File
	// claimed also holds the parameter files that were passed over.
	claimed  map[string]bool
	findings []lint.Finding
}

// readWithAzure is read, with the Azure files set apart.
func readWithAzure(env *command.Env, paths []string) (input, azureInput) {
	found, replay := azureInput{claimed: map[string]bool{}}, *env
	for _, path := range paths {
		if path == "-" {
			var text bytes.Buffer
			_, _ = io.Copy(&text, env.In)
			replay.In = io.MultiReader(&text, env.In) // which gives a failed read its second chance to be reported
			found.consider(stdinName, text.Bytes(), true)
			continue
		}
		found.walk(path)
		if filepath.Ext(path) == ".tf" {
			// A Terraform module is its whole folder.
			siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.tf*"))
			for _, sibling := range siblings {
				found.read(sibling, false)
			}
		}
	}
	in := read(&replay, paths, false)
	taken := func(file string) bool { return found.claimed[absolute(file)] }
	in.documents = slices.DeleteFunc(in.documents, func(d manifest.Document) bool { return taken(d.File) })
	in.findings = slices.DeleteFunc(in.findings, func(f lint.Finding) bool { return taken(f.File) })
	return in, found
}

// walk leaves a folder that cannot be read for the general reader to report.
func (a *azureInput) walk(top string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		if path != top && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		a.read(path, path == top)
		return nil
	})
}

func (a *azureInput) read(path string, named bool) {
	if !slices.Contains(azureExtensions, strings.ToLower(filepath.Ext(path))) {
		return
	}
	text, err := os.ReadFile(path)
	if err != nil {
		a.findings = append(a.findings, failed(path, err).findings...)
		a.claimed[absolute(path)] = true
		return
	}
	a.consider(path, text, named)
}

// consider takes a file of parameters only if it was named: a folder often holds one for each environment.
func (a *azureInput) consider(name string, text []byte, named bool) {
	file := azure.File{Name: name, Text: string(manifest.UTF8(text))}
	form := file.Form()
	if form == azure.NotAzure || slices.ContainsFunc(a.files, func(f azure.File) bool { return absolute(f.Name) == absolute(name) }) {
		return
	}
	a.claimed[absolute(name)] = true
	a.findings = slices.DeleteFunc(a.findings, func(f lint.Finding) bool { return absolute(f.File) == absolute(name) })
	if form.IsParameters() && !named && !azure.LoadsItself(name) {
		a.findings = append(a.findings, lint.Finding{Severity: lint.Warning, File: name, Message: "its values are not used", Fix: "name it on the command line to use them"})
		return
	}
	a.files = append(a.files, file)
}
