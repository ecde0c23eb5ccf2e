// Package diff says what applying some files to a hub would do, and on which clusters. It runs the controllers' own
// planning twice, on the hub as it is and with the files laid over it, and compares. It writes nothing.
package diff

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/source"
)

// Proposal is a change that has not been made.
type Proposal struct {
	// Objects would be applied to the hub. They must have their schemas' defaults, as pkg/lint leaves them.
	Objects []*unstructured.Unstructured
	// Namespace is that of objects which name none, and the one to look in if the viewer may not list all.
	Namespace string
	// Checkouts stand in for the repositories of GitRepos.
	Checkouts map[client.ObjectKey]*source.Snapshot
}

// Action is what happens to an object, or to what a cluster has.
type Action string

// The actions.
const (
	Remove Action = "remove"
	// Stall means that the hub would take the change and be unable to act on it. What is deployed stays.
	Stall  Action = "stall"
	Change Action = "change"
	Add    Action = "add"
)

// actions is the order of a report.
var actions = []Action{Remove, Stall, Change, Add}

// Scope says what the names of a group are.
type Scope string

// The scopes.
const (
	// Clusters gain or lose the subject, or get other objects from it.
	Clusters Scope = "cluster"
	// Sites get other objects from their templates.
	Sites Scope = "site"
	// Objects are those of the files themselves, on the hub.
	Objects Scope = "object"
)

// Report is what a proposal would do.
type Report struct {
	// Groups has removals first. It is empty if nothing would change.
	Groups []Group `json:"groups"`
	// Gaps says what could not be compared.
	Gaps explain.Gaps `json:"gaps,omitempty"`
}

// Group is one thing that happens alike to several clusters, sites or objects.
type Group struct {
	Action Action `json:"action"`
	// Subject is what the clusters gain, lose or get. For sites and objects it has only a kind.
	Subject explain.Ref `json:"subject"`
	Scope   Scope       `json:"scope"`
	Names   []string    `json:"names"`
	// Note says what holds the change back, if anything.
	Note string `json:"note,omitempty"`
	// Objects have <name> where the members of the group differ only in their names.
	Objects []Object `json:"objects,omitempty"`
}

// Object is what happens to one object.
type Object struct {
	Action Action `json:"action"`
	explain.Ref
	Fields []Field `json:"fields,omitempty"`
	Note   string  `json:"note,omitempty"`
}

// comparison is the work on one proposal.
type comparison struct {
	// before is the hub as it is, and after has the proposal laid over it.
	before, after *view
	// current plans on before, and proposed on after.
	current, proposed *planner
	// groups finds a group by what its members share.
	groups map[string]*alike
	gaps   explain.Gaps
}

// Compare says what a proposal would do. It fails if the hub would refuse one of the objects.
func Compare(ctx context.Context, hub client.Client, proposal Proposal) (*Report, error) {
	ctx, cancel := context.WithCancel(ctx)
	live := newLive(client.NewDryRunClient(hub), proposal.Namespace)
	c, sources := &comparison{before: newView(live), after: newView(live), groups: map[string]*alike{}}, source.NewStore(source.Options{})
	c.current, c.proposed = newPlanner(c.before, sources), newPlanner(c.after, sources)
	var running sync.WaitGroup
	running.Go(func() { _ = sources.Start(ctx) }) // It ends only with ctx.
	defer func() {
		cancel()
		running.Wait()
	}()
	// Each step may add to the view what the hub would write in turn, for the steps after it.
	for _, step := range []func(context.Context, Proposal) error{c.lay, c.compareSites, c.layBundles, c.compareDeliveries} {
		if err := step(ctx, proposal); err != nil {
			return nil, err
		}
	}
	return c.report(), nil
}

func (c *comparison) gap(format string, args ...any) {
	c.gaps = append(c.gaps, fmt.Sprintf(format, args...))
}

// alike is a group being gathered.
type alike struct {
	Group
	// first is the text of the first member's own change, and general is Group with its name taken out.
	first   string
	general Group
}

// record adds a member to the group of those that change alike. own are the names that are particular to it.
func (c *comparison) record(g Group, member string, own ...string) {
	c.join(newAlike(g, own...), member)
}

func newAlike(g Group, own ...string) *alike {
	a := &alike{Group: g, first: encode(g), general: g}
	general := func(text string) string { return explain.Anonymize(text, own...) }
	a.general.Note, a.general.Objects = general(g.Note), slices.Clone(g.Objects)
	for i := range a.general.Objects {
		o := &a.general.Objects[i]
		o.Namespace, o.Name, o.Note, o.Fields = general(o.Namespace), general(o.Name), general(o.Note), slices.Clone(o.Fields)
		for j := range o.Fields {
			f := &o.Fields[j]
			f.Path, f.Before, f.After = general(f.Path), general(f.Before), general(f.After)
		}
	}
	return a
}

func (c *comparison) join(a *alike, members ...string) {
	key := encode(a.general)
	known := c.groups[key]
	if known == nil {
		known, c.groups[key] = a, a
	} else if known.first != a.first {
		known.Note, known.Objects = known.general.Note, known.general.Objects
	}
	known.Names = append(known.Names, members...)
}

func (c *comparison) report() *Report {
	slices.Sort(c.gaps)
	report := &Report{Groups: []Group{}, Gaps: slices.Compact(c.gaps)}
	for _, a := range c.groups {
		slices.Sort(a.Names)
		report.Groups = append(report.Groups, a.Group)
	}
	slices.SortFunc(report.Groups, func(a, b Group) int {
		return cmp.Or(a.gravity()-b.gravity(), cmp.Compare(a.Subject.String(), b.Subject.String()), len(b.Names)-len(a.Names), slices.Compare(a.Names, b.Names))
	})
	return report
}

// gravity is lower for what a reviewer must see sooner. The files' own changes, which they have seen, come last.
func (g *Group) gravity() int {
	switch {
	case g.Scope == Objects:
		return 2 * len(actions)
	case len(g.Objects) > 0 && g.Objects[0].Action == Remove && g.Action != Remove:
		return 1
	}
	return 2 * slices.Index(actions, g.Action)
}

// encode writes a value that came from JSON, or is made of strings.
func encode(value any) string {
	text, _ := json.Marshal(value) //nolint:errchkjson // Such a value always encodes.
	return string(text)
}
