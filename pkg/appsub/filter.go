package appsub

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/source"
)

// matcher is a label selector together with annotations that must be present.
type matcher struct {
	selector    labels.Selector
	annotations map[string]string
}

func newMatcher(selector *metav1.LabelSelector, annotations map[string]string) (matcher, error) {
	if selector == nil {
		return matcher{labels.Everything(), annotations}, nil
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return matcher{parsed, annotations}, err
}

func (m matcher) matches(obj metav1.Object) bool {
	annotations := obj.GetAnnotations()
	for key, want := range m.annotations {
		if got, ok := annotations[key]; !ok || got != want {
			return false
		}
	}
	return m.selector.Matches(labels.Set(obj.GetLabels()))
}

// filter is a Subscription's name and packageFilter.
type filter struct {
	matcher
	name string
	// namesObjects is false without a packageFilter, when the name picks a chart and leaves plain objects alone.
	namesObjects bool
	version      *semver.Constraints
}

func newFilter(sub *appsv1.Subscription) (filter, error) {
	f := filter{name: sub.Spec.Name}
	var spec appsv1.PackageFilter
	if sub.Spec.PackageFilter != nil {
		spec, f.namesObjects = *sub.Spec.PackageFilter, f.name != ""
	}
	var err error
	if f.matcher, err = newMatcher(spec.LabelSelector, spec.Annotations); err != nil {
		return f, fmt.Errorf("spec.packageFilter.labelSelector: %w", err)
	}
	if spec.Version != "" {
		if f.version, err = semver.NewConstraint(spec.Version); err != nil {
			return f, fmt.Errorf("spec.packageFilter.version: %w", err)
		}
	}
	return f, nil
}

func (f filter) takesObject(obj metav1.Object) bool {
	return (!f.namesObjects || obj.GetName() == f.name) && f.matches(obj)
}

func (f filter) takesChart(chart source.ChartVersion, version *semver.Version) bool {
	keywords := labels.Set{}
	for _, keyword := range chart.Keywords {
		keywords[keyword] = "true"
	}
	digest, pinned := f.annotations["digest"]
	return (f.name == "" || chart.Name == f.name) &&
		(f.version == nil || f.version.Check(version)) &&
		(!pinned || strings.TrimPrefix(digest, "sha256:") == strings.TrimPrefix(chart.Digest, "sha256:")) &&
		f.selector.Matches(keywords)
}

// charts keeps the highest matching version of each chart, by name. A pre-release is taken only for want of a release,
// unless the constraint asks for one.
func (f filter) charts(offered []source.ChartVersion) []source.ChartVersion {
	best := map[string]source.ChartVersion{}
	versions := map[string]*semver.Version{}
	for _, chart := range offered {
		version, err := semver.NewVersion(chart.Version)
		if err != nil || !f.takesChart(chart, version) {
			continue
		}
		if held := versions[chart.Name]; held == nil || f.prefers(version, held) {
			best[chart.Name], versions[chart.Name] = chart, version
		}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b source.ChartVersion) int { return strings.Compare(a.Name, b.Name) })
}

func (f filter) prefers(a, b *semver.Version) bool {
	if released := a.Prerelease() == ""; f.version == nil && released != (b.Prerelease() == "") {
		return released
	}
	return a.GreaterThan(b)
}
