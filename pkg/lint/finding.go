// Package lint finds the faults in manifests without a cluster: those that an API server would refuse, those that
// the hub's controllers would report, and those that only show when files are read together.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/axlefleet/axle/pkg/manifest"
)

// Severity is how much a finding matters.
type Severity string

// An error keeps something from working; a warning may be intended.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault. Only Severity, File and Message are always set.
type Finding struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line,omitempty"`
	// Object is a kind and a name: "ClusterInstance ber-014".
	Object  string `json:"object,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// String returns the finding as a line of text, with the fix on a second.
func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	parts := slices.DeleteFunc([]string{string(f.Severity), place, f.Object, f.Field, f.Message}, func(s string) bool { return s == "" })
	if f.Fix == "" {
		return strings.Join(parts, ": ")
	}
	return strings.Join(parts, ": ") + "\n  fix: " + f.Fix
}

// FromError returns a finding for each error that err joins. Those that are not a [*manifest.Error] are put down to file.
func FromError(file string, err error) []Finding {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var findings []Finding
		for _, inner := range joined.Unwrap() {
			findings = append(findings, FromError(file, inner)...)
		}
		return findings
	}
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return []Finding{{Severity: Error, File: fault.File, Line: fault.Line, Message: fault.Message}}
	}
	return []Finding{{Severity: Error, File: file, Message: err.Error()}}
}

// Sort orders findings by place, and drops those that repeat.
func Sort(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(findings)
}

// Count returns how many findings have a severity.
func Count(findings []Finding, severity Severity) (n int) {
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}
