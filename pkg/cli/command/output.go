package command

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// The formats that Encode writes.
const (
	JSON = "json"
	YAML = "yaml"
)

// Format is the value of a command's -o flag; empty is the command's own text.
type Format struct {
	Name    string
	allowed []string
}

// AddFormat gives cmd an -o flag that takes one of the allowed names.
func AddFormat(cmd *cobra.Command, allowed ...string) *Format {
	format := &Format{allowed: allowed}
	cmd.Flags().VarP(format, "output", "o", "output format: "+strings.Join(allowed, ", "))
	return format
}

// String implements pflag.Value.
func (f *Format) String() string { return f.Name }

// Type implements pflag.Value.
func (f *Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(name string) error {
	if !slices.Contains(f.allowed, name) {
		return fmt.Errorf("must be one of %s", strings.Join(f.allowed, ", "))
	}
	f.Name = name
	return nil
}

// Structured tells whether the result is for a program, and so goes through Encode.
func (f *Format) Structured() bool { return f.Name == JSON || f.Name == YAML }

// Encode writes a value as JSON if that was asked for, and otherwise as YAML.
func (f *Format) Encode(w io.Writer, value any) error {
	if f.Name == JSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

// Manifests writes objects for kubectl apply: a List in JSON, otherwise a YAML stream.
func (f *Format) Manifests(w io.Writer, objects []*unstructured.Unstructured) error {
	if f.Name == JSON {
		return f.Encode(w, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]*unstructured.Unstructured{}, objects...)})
	}
	for _, obj := range objects {
		if _, err := io.WriteString(w, "---\n"); err != nil {
			return err
		}
		if err := f.Encode(w, obj); err != nil {
			return err
		}
	}
	return nil
}
