// Package offline holds the commands that work on files and need no cluster: render, lint and convert.
package offline

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/lint"
)

// Commands returns render, lint and convert.
func Commands(env *command.Env) []*cobra.Command {
	return []*cobra.Command{renderCommand(env), lintCommand(env), convertCommand(env)}
}

// withPaths makes cmd run on its arguments and -f flags, of which there must be one.
func withPaths(cmd *cobra.Command, run func(cmd *cobra.Command, paths []string) error) *cobra.Command {
	files := cmd.Flags().StringArrayP("filename", "f", nil, "a file, a folder or -, like PATH")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths := slices.Concat(*files, args)
		if len(paths) == 0 {
			return command.Usagef("name a file or a folder, or - for standard input")
		}
		// Parsing makes mostly garbage, and the command is soon over: a fifth of its time is worth some memory.
		defer debug.SetGCPercent(debug.SetGCPercent(300))
		return run(cmd, paths)
	}
	return cmd
}

// addHubFlags adds the flags that stand in for what a hub would know. Call the result once they are parsed.
func addHubFlags(env *command.Env, cmd *cobra.Command) func() lint.Options {
	kinds := cmd.Flags().StringSlice("site-kinds", nil, "further kinds that the hub lets site templates render, as KIND.GROUP")
	return func() lint.Options {
		options := lint.Options{Namespace: *env.Flags.Namespace}
		for _, kind := range *kinds {
			options.SiteKinds = append(options.SiteKinds, schema.ParseGroupKind(kind))
		}
		return options
	}
}

// note shows findings beside a command's result. It fails if one is an error: part of a result must not be applied.
func note(env *command.Env, findings []lint.Finding) error {
	for _, f := range lint.Sort(findings) {
		env.Notef("%s", f)
	}
	if lint.Count(findings, lint.Error) > 0 {
		return command.ErrReported
	}
	return nil
}

// batch is some objects, ready to print. YAML is encoded at once, so that the objects can be freed.
type batch struct {
	objects []*unstructured.Unstructured
	text    []byte
	err     error
}

func encode(format *command.Format, objects []*unstructured.Unstructured) batch {
	if !format.YAMLStream() {
		return batch{objects: objects}
	}
	var text bytes.Buffer
	for _, object := range objects {
		// These hold only JSON's types, so they need not pass through JSON, which costs several times as much.
		encoded, err := yaml.Marshal(object.Object)
		if err != nil {
			return batch{err: fmt.Errorf("printing %s %s: %w", object.GetKind(), object.GetName(), err)}
		}
		text.WriteString("---\n")
		text.Write(encoded)
	}
	return batch{text: text.Bytes()}
}

func printBatches(env *command.Env, format *command.Format, batches []batch) error {
	var objects []*unstructured.Unstructured
	var text []byte
	for _, b := range batches {
		if b.err != nil {
			return b.err
		}
		objects, text = append(objects, b.objects...), append(text, b.text...)
	}
	if !format.YAMLStream() {
		return format.Manifests(env.Out, objects)
	}
	_, err := env.Out.Write(text)
	return err
}
