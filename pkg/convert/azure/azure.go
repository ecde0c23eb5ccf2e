// Package azure turns Azure's managed namespaces, as ARM templates, REST bodies, Bicep or Terraform define them, into ManagedNamespaces.
// It contacts nothing. What only Azure could work out is named as an error if it is needed, and never guessed.
package azure

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	fleetNamespace   = "Microsoft.ContainerService/fleets/managedNamespaces"
	clusterNamespace = "Microsoft.ContainerService/managedClusters/managedNamespaces"

	maxFileBytes = 16 << 20
)

// File is a file's name and decoded text.
type File struct{ Name, Text string }

// Form is the kind of an Azure file.
type Form int

// The forms. Those of parameters apply to every definition in their language.
const (
	NotAzure Form = iota
	JSON
	Bicep
	Terraform
	JSONParameters
	BicepParameters
	TerraformVariables
)

// IsParameters tells whether files of this form only give values to others.
func (f Form) IsParameters() bool { return f >= JSONParameters }

var byExtension = map[string]Form{".bicep": Bicep, ".tf": Terraform, ".bicepparam": BicepParameters, ".tfvars": TerraformVariables}

// Form tells a file's kind by its extension or, for JSON and for a file with none, by its text.
func (f File) Form() Form {
	extension, lower := strings.ToLower(filepath.Ext(f.Name)), strings.ToLower(f.Text)
	has := func(part string) bool { return strings.Contains(lower, part) }
	switch form, known := byExtension[extension]; {
	case known:
		return form
	case extension != ".json" && extension != ".jsonc" && extension != "":
		return NotAzure
	case has("deploymentparameters.json"):
		return JSONParameters
	case !has("managednamespace"):
		return NotAzure
	case extension == "" && has(`resource "azapi_resource"`):
		return Terraform
	case extension == "" && has("resource ") && has("'microsoft.containerservice/"):
		return Bicep
	case has(`"properties"`):
		return JSON
	}
	return NotAzure
}

// resource is one that a definition creates. Only a namespace's body is evaluated.
type resource struct {
	place
	kind string
	// parent is the name of the fleet or cluster, where the resource's own name does not begin with it.
	parent any
	body   any
}

func (r resource) isNamespace() bool {
	return strings.EqualFold(r.kind, fleetNamespace) || strings.EqualFold(r.kind, clusterNamespace)
}

// Convert returns a ManagedNamespace for each that the files define. An error finding means that one could not be converted.
func Convert(ctx context.Context, files []File) ([]*unstructured.Unstructured, []lint.Finding, error) {
	schema, err := specSchema()
	if err != nil {
		return nil, nil, err
	}
	resources, findings := read(files)
	var objects []*unstructured.Unstructured
	var copies []manifest.Document
	defined := map[string]place{}
	for _, r := range resources {
		c := &conversion{resource: r}
		if obj := c.convert(schema); obj != nil {
			if first, twice := defined[c.name]; twice {
				c.report(lint.Error, r.place, "name", fmt.Sprintf("is also defined at %s:%d", first.file, first.line), "keep one, and list all its clusters there")
			}
			defined[c.name] = r.place
			objects, copies = append(objects, obj), append(copies, manifest.Document{Unstructured: obj.DeepCopy(), File: r.file, Line: r.line})
		}
		findings = append(findings, c.findings...)
	}
	faults, err := lint.Validate(ctx, copies)
	return objects, append(findings, faults...), err
}

func read(files []File) (resources []resource, findings []lint.Finding) {
	byForm := map[Form][]File{}
	for _, file := range files {
		if len(file.Text) > maxFileBytes {
			findings = append(findings, lint.FromError(file.Name, fmt.Errorf("passes the limit of %d MiB", maxFileBytes>>20))...)
			continue
		}
		file.Text = strings.ReplaceAll(file.Text, "\r\n", "\n")
		byForm[file.Form()] = append(byForm[file.Form()], file)
	}
	parsed := func(file string, err error) bool {
		findings = append(findings, lint.FromError(file, err)...)
		return err == nil
	}
	given := map[string]any{}
	for _, file := range byForm[JSONParameters] {
		if j, err := parseJSONFile(file); parsed(file.Name, err) {
			maps.Copy(given, j.values())
		}
	}
	for _, file := range byForm[BicepParameters] {
		if b, err := parseBicep(file, nil); parsed(file.Name, err) {
			maps.Copy(given, b.values())
		}
	}
	for _, file := range byForm[JSON] {
		if j, err := parseJSONFile(file); parsed(file.Name, err) {
			resources = append(resources, j.resources(given)...)
		}
	}
	for _, file := range byForm[Bicep] {
		if b, err := parseBicep(file, given); parsed(file.Name, err) {
			resources = append(resources, b.resources()...)
		}
	}
	modules := map[string][]File{}
	for _, file := range byForm[Terraform] {
		modules[filepath.Dir(file.Name)] = append(modules[filepath.Dir(file.Name)], file)
	}
	for _, dir := range slices.Sorted(maps.Keys(modules)) {
		if m, err := parseModule(append(modules[dir], variablesFor(dir, byForm[TerraformVariables])...)); parsed(dir, err) {
			resources = append(resources, m.resources()...)
		}
	}
	return resources, findings
}

// LoadsItself tells whether Terraform reads a file of variables without being told to.
func LoadsItself(name string) bool {
	return filepath.Base(name) == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// variablesFor orders a module's files of variables as Terraform does, weakest first.
func variablesFor(dir string, files []File) []File {
	var ranks [3][]File
	for _, file := range files {
		switch {
		case !LoadsItself(file.Name):
			ranks[2] = append(ranks[2], file)
		case filepath.Dir(file.Name) != dir:
		case filepath.Base(file.Name) == "terraform.tfvars":
			ranks[0] = append(ranks[0], file)
		default:
			ranks[1] = append(ranks[1], file)
		}
	}
	return slices.Concat(ranks[:]...)
}

// checkNesting protects the JSON and HCL libraries, which recurse without a limit.
func checkNesting(file File) error {
	depth, line := 0, 1
	for _, c := range []byte(file.Text) {
		switch c {
		case '\n':
			line++
		case '{', '[', '(':
			if depth++; depth > maxNesting {
				return &manifest.Error{File: file.Name, Line: line, Message: fmt.Sprintf("passes the limit of %d levels of nesting", maxNesting)}
			}
		case '}', ']', ')':
			depth = max(0, depth-1)
		}
	}
	return nil
}
