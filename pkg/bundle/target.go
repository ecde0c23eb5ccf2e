package bundle

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/schedule"
)

// DefaultGroup is the ClusterGroup that is targeted when nothing else is.
const DefaultGroup = "default"

// Cluster is a Fleet cluster, with the groups of its workspace that it belongs to.
type Cluster struct {
	*fleetv1.Cluster
	Groups []*fleetv1.ClusterGroup
}

// Group adds a group to each of its members among clusters, and returns those.
func Group(group *fleetv1.ClusterGroup, clusters []*Cluster) ([]*Cluster, error) {
	term, errs := schedule.LabelTerm(group.Spec.Selector, field.NewPath("spec", "selector"))
	if group.Spec.Selector == nil || len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	var members []*Cluster
	for _, cluster := range clusters {
		if cluster.Namespace == group.Namespace && term.Matches(&schedule.Cluster{Labels: cluster.Labels}) {
			cluster.Groups = append(cluster.Groups, group)
			members = append(members, cluster)
		}
	}
	return members, nil
}

// Matcher is a compiled target.
type Matcher struct {
	target         fleetv1.Target
	cluster, group schedule.Term
}

// NewMatcher compiles the target at path.
func NewMatcher(target fleetv1.Target, path *field.Path) (Matcher, field.ErrorList) {
	cluster, clusterErrs := schedule.LabelTerm(target.ClusterSelector, path.Child("clusterSelector"))
	group, groupErrs := schedule.LabelTerm(target.ClusterGroupSelector, path.Child("clusterGroupSelector"))
	return Matcher{target, cluster, group}, append(clusterErrs, groupErrs...)
}

// Matches tells whether a cluster passes every test that the target gives. A target that gives none matches nothing.
func (m Matcher) Matches(c *Cluster) bool {
	t := &m.target
	byGroup := t.ClusterGroup != "" || t.ClusterGroupSelector != nil
	switch {
	case t.ClusterName != "" && t.ClusterName != c.Name && t.ClusterName != c.Labels[fleetv1.DisplayNameLabel]:
		return false
	case !m.cluster.Matches(&schedule.Cluster{Labels: c.Labels}):
		return false
	case !byGroup:
		return t.ClusterName != "" || t.ClusterSelector != nil
	}
	return slices.ContainsFunc(c.Groups, func(g *fleetv1.ClusterGroup) bool {
		return (t.ClusterGroup == "" || t.ClusterGroup == g.Name) && m.group.Matches(&schedule.Cluster{Labels: g.Labels})
	})
}

// Matchers are targets of which any may match.
type Matchers []Matcher

// NewMatchers compiles the list of targets at path.
func NewMatchers(targets []fleetv1.Target, path *field.Path) (Matchers, field.ErrorList) {
	var matchers Matchers
	var all field.ErrorList
	for i, target := range targets {
		matcher, errs := NewMatcher(target, path.Index(i))
		matchers, all = append(matchers, matcher), append(all, errs...)
	}
	return matchers, all
}

// Matches tells whether any target matches.
func (ms Matchers) Matches(c *Cluster) bool {
	return slices.ContainsFunc(ms, func(m Matcher) bool { return m.Matches(c) })
}

// Groups names the ClusterGroups that a bundle selects clusters by.
func Groups(spec *fleetv1.BundleSpec) []string {
	names := map[string]bool{}
	for _, target := range deciding(spec) {
		names[target.ClusterGroup] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// MayUseGroup tells whether the ClusterGroup of that name could decide where a bundle goes.
func MayUseGroup(spec *fleetv1.BundleSpec, name string) bool {
	return slices.ContainsFunc(deciding(spec), func(t fleetv1.Target) bool { return t.ClusterGroup == name || t.ClusterGroupSelector != nil })
}

// deciding lists the targets that decide where a bundle goes.
func deciding(spec *fleetv1.BundleSpec) []fleetv1.Target {
	if len(spec.TargetRestrictions) > 0 {
		return spec.TargetRestrictions
	}
	return targetsOf(spec)
}

func targetsOf(spec *fleetv1.BundleSpec) []fleetv1.Target {
	var targets []fleetv1.Target
	for i := range spec.Targets {
		targets = append(targets, spec.Targets[i].Target)
	}
	return orDefaultGroup(targets)
}

func orDefaultGroup(targets []fleetv1.Target) []fleetv1.Target {
	if len(targets) == 0 {
		return []fleetv1.Target{{Name: DefaultGroup, ClusterGroup: DefaultGroup}}
	}
	return targets
}

// Match tells whether a cluster gets the bundle, and which of spec.targets customize it there.
func (b *Bundle) Match(c *Cluster) (customizations []int, deploy bool) {
	restricted := len(b.restrictions) > 0
	if restricted && !b.restrictions.Matches(c) {
		return nil, false
	}
	for i, target := range b.targets {
		if !target.Matches(c) {
			continue
		}
		if len(b.Spec.Targets) == 0 {
			return nil, true
		}
		if b.Spec.Targets[i].DoNotDeploy {
			return nil, false
		}
		customizations = append(customizations, i)
		if b.Spec.TargetCustomizationMode != fleetv1.AllMatches {
			break
		}
	}
	return customizations, restricted || len(customizations) > 0
}
