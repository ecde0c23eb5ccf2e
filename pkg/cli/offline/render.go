package offline

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/lint"
)

func renderCommand(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render PATH...",
		Short: "Print what a site or a Fleet folder turns into",
		Long: `Print the objects that the hub would apply for each ClusterInstance, and those that a cluster would get from each
Fleet folder. PATH is a file, a folder, a kustomization or - for standard input. No cluster and no Secret is needed;
pass the ConfigMaps of your own templates along with the sites.

If anything is faulty, nothing is printed and the exit code is 1.`,
		Example: `  axle render sites/ber-014.yaml
  axle render templates/ sites/ -o json`,
	}
	var fleet fleetOptions
	fleet.addFlags(cmd.Flags())
	format, hub := command.AddFormat(cmd, command.YAML, command.JSON, command.Names), addHubFlags(env, cmd)
	releaseImage := cmd.Flags().String("release-image", "", "the release image of sites whose ClusterImageSet is not in the files")
	return withPaths(cmd, func(cmd *cobra.Command, paths []string) error {
		in, options := read(env, paths, fleet.given()), hub()
		options.ReleaseImage = *releaseImage
		batches, findings, err := lint.RenderSites(cmd.Context(), in.documents, options,
			func(objects []*unstructured.Unstructured) batch { return encode(format, objects) })
		if err != nil {
			return err
		}
		for _, dir := range in.fleetFolders {
			objects, err := fleet.render(cmd.Context(), env, dir)
			batches, findings = append(batches, encode(format, objects)), append(findings, lint.FromError(dir, err)...)
		}
		if err := note(env, append(findings, in.findings...)); err != nil {
			return err
		}
		if len(batches) == 0 {
			return in.lacks("ClusterInstance or Fleet folder")
		}
		if slices.ContainsFunc(batches, lacksReleaseImage) {
			env.Notef("warning: %s stands in for the release image; pass the ClusterImageSet's file, or --release-image", lint.UnknownReleaseImage)
		}
		return printBatches(env, format, batches)
	})
}

func lacksReleaseImage(b batch) bool {
	image := []byte(lint.UnknownReleaseImage)
	return bytes.Contains(b.text, image) || slices.ContainsFunc(b.objects, func(object *unstructured.Unstructured) bool {
		return bytes.Contains(fmt.Append(nil, object.Object), image)
	})
}
