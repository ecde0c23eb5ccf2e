package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/spelling"
)

// messageShown is where a link's message is cut. The first line has the whole cause.
const messageShown = 100

func whyCommand(env *command.Env) *cobra.Command {
	var kinds []string
	for _, kind := range explain.Kinds {
		kinds = append(kinds, kind.Names[0])
	}
	cmd := &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Follow an object to the cause of its state, and give the next step",
		Long: `Follow an object to the cause of its state, and give the next step.

A site leads through its templates, hosts and installer to its cluster's agent. What is delivered leads through its
source, placement and rollout to an object on the cluster that is worst off. With --cluster it leads to that cluster
instead, or says why that was not chosen. The exit code is 1 if the object is not ready.

KIND is one of these, or a plural or short name:
  ` + strings.Join(kinds, ", "),
		Example:           "  axle why cluster/spoke1\n  axle why site/ber-014\n  axle why subscription/web -n shop --cluster ber-014",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeObject(env),
	}
	format := command.AddFormat(cmd, wide, command.JSON, command.YAML)
	// This takes the place of kubectl's flag of that name, which picks a cluster from the kubeconfig.
	cluster := cmd.Flags().String("cluster", "", "the managed cluster to follow it to")
	_ = cmd.RegisterFlagCompletionFunc("cluster", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return liveNames(cmd.Context(), env, "cluster", ""), cobra.ShellCompDirectiveNoFileComp
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, name, err := parseObject(args, *cluster)
		if err != nil {
			return err
		}
		hub, err := connect(env)
		if err != nil {
			return err
		}
		chain, err := why(cmd.Context(), hub, kind, name, *cluster)
		if err != nil {
			return err
		}
		if format.Structured() {
			err = format.Encode(env.Out, chain)
		} else {
			env.Printf("%s", chainText(chain, format.Name == wide))
		}
		if warn(env, chain.Gaps); err == nil && chain.State != rollout.Ready {
			return command.ErrReported
		}
		return err
	}
	return cmd
}

// parseObject takes KIND/NAME or KIND NAME.
func parseObject(args []string, cluster string) (explain.Kind, string, error) {
	kindName, name, _ := strings.Cut(strings.Join(args, "/"), "/")
	if kindName == "" || name == "" || strings.Contains(name, "/") {
		return explain.Kind{}, "", command.Usagef("%q is not KIND/NAME, such as cluster/spoke1; give a namespace with -n", strings.Join(args, " "))
	}
	kind, err := explain.KindNamed(kindName)
	if err != nil {
		return kind, "", command.Usagef("%w", err)
	}
	if err = validName(kind.Kind, name); err == nil && cluster != "" {
		err = validName("cluster", cluster)
	}
	return kind, name, err
}

// why looks in the other namespaces too if none was given, and offers the nearest name to one that is mistyped.
func why(ctx context.Context, hub explain.Hub, kind explain.Kind, name, cluster string) (*explain.Chain, error) {
	ref := kind.Ref(hub.Home, name)
	chain, err := hub.Why(ctx, ref, cluster)
	missing, isMissing := errors.AsType[*explain.NotFoundError](err)
	if !isMissing {
		return chain, err
	}
	if missing.Ref != ref {
		kind, _ = explain.KindNamed(missing.Kind) // It came from there.
	}
	known := find(ctx, hub, kind, "")
	var names, elsewhere []string
	for _, other := range known {
		if names = append(names, other.Name); other.Name == missing.Name {
			elsewhere = append(elsewhere, other.Namespace)
		}
	}
	switch meant := spelling.Closest(missing.Name, names); {
	case len(elsewhere) == 1 && hub.Namespace == "" && missing.Ref == ref:
		hub.Home, hub.Namespace = elsewhere[0], elsewhere[0]
		return why(ctx, hub, kind, name, cluster)
	case len(elsewhere) > 0:
		return nil, fmt.Errorf("%w; there is one with -n %s", err, strings.Join(elsewhere[:min(len(elsewhere), 3)], " or -n "))
	case meant != "":
		return nil, fmt.Errorf("%w; did you mean %s?", err, known[slices.Index(names, meant)].Arg())
	}
	return nil, fmt.Errorf("%w; axle status shows what there is", err)
}

// find lists the objects in a namespace or in all, or else in the user's own. Without a list there is only no suggestion.
func find(ctx context.Context, hub explain.Hub, kind explain.Kind, namespace string) []explain.Ref {
	// Every cluster has works of the same names, and a fleet has too many to list.
	if kind.Kind != "ManifestWork" {
		if refs, err := hub.Find(ctx, kind, namespace); err == nil {
			return refs
		}
	}
	refs, _ := hub.Find(ctx, kind, hub.Home)
	return refs
}

func chainText(c *explain.Chain, all bool) string {
	p, where := &page{}, ""
	if c.Cluster != "" && len(c.Causes) == 0 {
		where = " on " + c.Cluster
	}
	if c.State == rollout.Ready {
		p.linef("%s is Ready%s", c.Subject, where)
	} else {
		p.linef("%s is %s%s: %s", c.Subject, c.State, where, c.Cause)
	}
	var rows [][]string
	for _, link := range c.Links {
		message := link.Message
		if short := fmt.Sprintf("%.*s", messageShown, message); !all && short != message {
			message = short + "…"
		}
		rows = append(rows, []string{string(link.State), string(link.Step), link.Object.String(), message})
	}
	p.linef("")
	if p.table("  ", rows); len(c.Causes) > 1 {
		p.linef("")
		p.linef("All causes")
		p.causes(c.Causes, all)
	}
	if c.Next != "" {
		p.linef("")
		p.linef("Next: %s", c.Next)
	}
	return p.String()
}

// completeObject offers the kinds, and then the names that the hub has of one.
func completeObject(env *command.Env) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		kind, _, slashed := strings.Cut(typed, "/")
		switch {
		case len(args) == 1 && !strings.Contains(args[0], "/"):
			return liveNames(cmd.Context(), env, args[0], ""), cobra.ShellCompDirectiveNoFileComp
		case len(args) > 0:
			return nil, cobra.ShellCompDirectiveNoFileComp
		case slashed:
			return liveNames(cmd.Context(), env, kind, kind+"/"), cobra.ShellCompDirectiveNoFileComp
		}
		var kinds []string
		for _, kind := range explain.Kinds {
			kinds = append(kinds, kind.Names[0]+"/")
		}
		return kinds, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

// liveNames lists objects for completion, which has nowhere to show an error.
func liveNames(ctx context.Context, env *command.Env, kindName, prefix string) (names []string) {
	kind, kindErr := explain.KindNamed(kindName)
	hub, hubErr := connect(env)
	if kindErr != nil || hubErr != nil {
		return nil
	}
	for _, ref := range find(ctx, hub, kind, hub.Namespace) {
		names = append(names, prefix+ref.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
