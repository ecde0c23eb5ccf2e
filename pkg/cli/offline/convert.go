package offline

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/convert"
	"github.com/axlefleet/axle/pkg/convert/azure"
	"github.com/axlefleet/axle/pkg/manifest"
)

func convertCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert PATH...",
		Short: "Turn legacy SiteConfigs and Azure's managed namespaces into Axle's objects",
		Long: `Print a ClusterInstance for each cluster of each SiteConfig, with a ConfigMap of its extra manifests, and a
ManagedNamespace for each managed namespace in ARM JSON, Bicep or Terraform. PATH is a file, a folder, a kustomization,
a file of Azure parameters or - for standard input. Whatever cannot be carried over is named on standard error.`,
		Example: `  axle convert siteconfig.yaml > clusterinstance.yaml
  axle convert main.bicep prod.bicepparam`,
	}
	format := command.AddFormat(cmd, command.YAML, command.JSON, command.Names)
	return withPaths(cmd, func(cmd *cobra.Command, paths []string) error {
		in, definitions := readWithAzure(env, paths)
		objects, findings, err := convert.All(cmd.Context(), in.documents, readBeside)
		if err != nil {
			return err
		}
		if len(definitions.files) > 0 {
			namespaces, faults, err := azure.Convert(cmd.Context(), definitions.files)
			if err != nil {
				return err
			}
			objects, findings = append(objects, namespaces...), append(findings, faults...)
		}
		if err := note(env, slices.Concat(findings, in.findings, definitions.findings)); err != nil {
			return err
		}
		if len(objects) == 0 {
			return in.lacks(strings.Join(append(convert.Formats(), "Azure managed namespace"), " or "))
		}
		return printBatches(env, format, manifest.Map(slices.Collect(slices.Chunk(objects, 1)),
			func(objects []*unstructured.Unstructured) batch { return encode(format, objects) }))
	})
}

// readBeside reads a folder that is named relative to a file. What it reads goes into the output, so it keeps to
// the file's Git work tree or, without one, to the file's folder.
func readBeside(file, dir string) (map[string]string, error) {
	from, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	top := workTree(from)
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	inside, err := filepath.Rel(top, filepath.Join(from, dir))
	if err != nil || filepath.IsAbs(dir) || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("%s is not a relative path inside the repository", dir)
	}
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(inside))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, cause(err))
	}
	files := map[string]string{}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		text, err := root.ReadFile(filepath.Join(inside, entry.Name()))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, entry.Name()), cause(err))
		}
		files[entry.Name()] = string(text)
	}
	return files, nil
}

// workTree returns the top of the Git work tree that holds dir, or else dir.
func workTree(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			return top
		}
	}
	return dir
}
