package command

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
)

// invocation works out from a program's file name what people type to run it, and the arguments that it stands for.
// kubectl runs kubectl-axle for "kubectl axle", and kubectl_complete-axle to complete that; oc does the same.
func invocation(program string, args []string) (name string, _ []string) {
	host, isPlugin := strings.CutSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), "-axle")
	if host, completes := strings.CutSuffix(host, "_complete"); isPlugin && completes {
		return host + " axle", append([]string{cobra.ShellCompRequestCmd}, args...)
	} else if isPlugin {
		return host + " axle", args
	}
	return "axle", args
}

var exampleCommand = regexp.MustCompile(`(?m)(^ *|\| )axle `)

// rename makes the help of a command, and of all below it, use the name that people type.
func rename(cmd *cobra.Command, name string) {
	if !cmd.HasParent() {
		cmd.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: name}
	}
	cmd.Example = exampleCommand.ReplaceAllString(cmd.Example, "${1}"+name+" ")
	for _, sub := range cmd.Commands() {
		rename(sub, name)
	}
}

// completeFlags offers the kubeconfig's contexts and the cluster's namespaces. Completion has nowhere to show an error.
func completeFlags(root *cobra.Command, env *Env) {
	_ = root.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := env.Flags.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
	_ = root.RegisterFlagCompletionFunc("namespace", func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		var list corev1.NamespaceList
		if c, err := env.Client(); err == nil && c.List(cmd.Context(), &list) == nil {
			for i := range list.Items {
				names = append(names, list.Items[i].Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}
