package command

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"
)

// The formats that Encode writes.
const (
	JSON = "json"
	YAML = "yaml"
	// jsonPath picks from what JSON would print, so every command that has the one has the other.
	jsonPath = "jsonpath"
)

// Names is the format that Manifests writes as a line of KIND.GROUP/NAME for each object.
const Names = "name"

// Format is the value of a command's -o flag; empty is the command's own text.
type Format struct {
	Name    string
	allowed []string
	path    *printers.JSONPathPrinter
}

// AddFormat gives cmd an -o flag that takes one of the allowed names and, if JSON is among them, jsonpath=TEMPLATE.
func AddFormat(cmd *cobra.Command, allowed ...string) *Format {
	format := &Format{allowed: allowed}
	cmd.Flags().VarP(format, "output", "o", "output format: "+format.choices())
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return format
}

// AddNoHeaders gives a command that prints a table its --no-headers flag.
func AddNoHeaders(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("no-headers", false, "leave out the line of headings")
}

func (f *Format) choices() string {
	choices := strings.Join(f.allowed, ", ")
	if slices.Contains(f.allowed, JSON) {
		choices += ", jsonpath=TEMPLATE"
	}
	return choices
}

// String implements pflag.Value.
func (f *Format) String() string { return f.Name }

// Type implements pflag.Value.
func (f *Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(value string) (err error) {
	switch name, template, _ := strings.Cut(value, "="); {
	case slices.Contains(f.allowed, value):
		f.Name = value
	case name == jsonPath && template != "" && slices.Contains(f.allowed, JSON):
		if f.path, err = printers.NewJSONPathPrinter(template); err != nil {
			return err
		}
		f.path.AllowMissingKeys(true) // as kubectl does
		f.Name = name
	default:
		return fmt.Errorf("must be one of %s", f.choices())
	}
	return nil
}

// Structured tells whether the result is for a program, and so goes through Encode.
func (f *Format) Structured() bool { return f.Name == JSON || f.Name == YAML || f.Name == jsonPath }

// YAMLStream tells whether Manifests writes a YAML document for each object.
func (f *Format) YAMLStream() bool { return f.Name == "" || f.Name == YAML }

// Encode writes a value as JSON or through a JSONPath template if that was asked for, and otherwise as YAML.
func (f *Format) Encode(w io.Writer, value any) error {
	switch f.Name {
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	case jsonPath:
		return f.pick(w, value)
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

func (f *Format) pick(w io.Writer, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var plain any
	if err := utiljson.Unmarshal(text, &plain); err != nil {
		return err
	}
	// Not PrintObj: its error quotes the whole value, which may hold a Secret.
	if err := f.path.Execute(w, plain); err != nil {
		return fmt.Errorf("-o jsonpath: %w", err)
	}
	return nil
}

// Manifests writes objects: their names, a YAML stream for kubectl apply, or else one List.
func (f *Format) Manifests(w io.Writer, objects []*unstructured.Unstructured) error {
	if f.Name != Names && !f.YAMLStream() {
		return f.Encode(w, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]*unstructured.Unstructured{}, objects...)})
	}
	for _, obj := range objects {
		if err := f.manifest(w, obj); err != nil {
			return err
		}
	}
	return nil
}

func (f *Format) manifest(w io.Writer, obj *unstructured.Unstructured) error {
	if f.Name == Names {
		return (&printers.NamePrinter{}).PrintObj(obj, w)
	}
	if _, err := io.WriteString(w, "---\n"); err != nil {
		return err
	}
	return f.Encode(w, obj)
}
