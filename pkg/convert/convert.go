// Package convert turns other products' definitions into the objects that Axle serves, and names what it cannot carry.
package convert

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/spelling"
)

// ReadDir returns the files, by name, of a folder that a definition in file refers to.
type ReadDir func(file, dir string) (map[string]string, error)

// A format is one kind of definition.
type format struct {
	name    string
	matches func(manifest.Document) bool
	convert func(*conversion)
}

var formats = []format{
	{"SiteConfig", func(d manifest.Document) bool { return d.GroupVersionKind().GroupKind() == lint.LegacySite }, convertSiteConfig},
}

// Formats names the kinds of definition that can be converted.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// conversion is the work on one definition.
type conversion struct {
	source   manifest.Document
	readDir  ReadDir
	results  []manifest.Document
	findings []lint.Finding
}

// emit adds an object, made from the part of the source at path.
func (c *conversion) emit(path string, fields map[string]any) {
	c.results = append(c.results, manifest.Document{Unstructured: &unstructured.Unstructured{Object: fields}, File: c.source.File, Line: c.source.LineOfField(path)})
}

func (c *conversion) report(severity lint.Severity, path, message, fix string) {
	c.findings = append(c.findings, lint.At(c.source, severity, path, message, fix))
}

// All converts the definitions among the documents, in order. An error finding means that one could not be
// converted; a warning names something that was left behind, or that a hub would refuse in the result.
func All(ctx context.Context, documents []manifest.Document, readDir ReadDir) ([]*unstructured.Unstructured, []lint.Finding, error) {
	var objects []*unstructured.Unstructured
	var copies []manifest.Document
	var findings []lint.Finding
	convertedFiles := map[string]bool{}
	conversions := manifest.Map(documents, func(d manifest.Document) *conversion {
		c := &conversion{source: d, readDir: readDir}
		if i := slices.IndexFunc(formats, func(f format) bool { return f.matches(d) }); i >= 0 {
			for _, repeat := range d.RepeatedKeys() {
				c.report(lint.Warning, repeat.Field, "is set twice, and only the last value is carried over", "remove one, or put --- between the two objects")
			}
			formats[i].convert(c)
		} else if meant := spelling.Closest(d.GetKind(), Formats()); meant != "" {
			c.report(lint.Error, "kind", fmt.Sprintf("%q of %q cannot be converted", d.GetKind(), d.GetAPIVersion()), "use "+meant+", and check the apiVersion")
		}
		return c
	})
	for _, c := range conversions {
		findings = append(findings, c.findings...)
		for _, result := range c.results {
			objects, convertedFiles[result.File] = append(objects, result.Unstructured), true
			result.Unstructured = result.DeepCopy() // validation adds defaults
			copies = append(copies, result)
		}
	}
	for _, c := range conversions {
		if len(c.results)+len(c.findings) == 0 && convertedFiles[c.source.File] {
			findings = append(findings, lint.At(c.source, lint.Warning, "", "needs no conversion, and is not in the output", "keep it beside the result"))
		}
	}
	faults, err := lint.Validate(ctx, copies)
	for _, f := range faults {
		f.Severity = lint.Warning
		findings = append(findings, f)
	}
	return objects, lint.Sort(findings), err
}
