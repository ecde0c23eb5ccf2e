package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

var specPath = field.NewPath("spec")

// repoInputs are all that a GitRepo's Bundles are made from.
type repoInputs struct {
	repo *fleetv1.GitRepo
	// spec has the workspace's defaults.
	spec     *fleetv1.GitRepoSpec
	limits   *bundle.Limits
	access   *chartAccess
	pass     *source.Pass
	snapshot *source.Snapshot
}

// reading is the outcome of turning one commit into Bundles. It stands until an input or one of the Bundles changes.
type reading struct {
	inputs, bundles string
	charts          []chartRead
	pending         bool
	// wanted has the name of every bundle in the commit, readable or not, and dirs their directories.
	wanted   map[string]bool
	dirs     []string
	fault    error
	warnings []string
}

// chartRead is what a request for a chart gave.
type chartRead struct {
	dir     string
	spec    source.Spec
	outcome string
}

// chart asks for a chart. A version range is resolved again with each commit and each forced sync.
func (in *repoInputs) chart(dir string, spec source.Spec) (*source.Snapshot, string, error) {
	spec.Credentials = in.access.credentials(dir, spec.URL)
	snapshot, err := in.pass.Get(source.Request{Spec: spec, Refresh: fmt.Sprint(in.snapshot.Revision, in.spec.ForceSyncGeneration)})
	if err != nil {
		return nil, err.Error(), err
	}
	digest, err := snapshot.Digest(".")
	return snapshot, digest, err
}

func (h *hub) bundlesOf(ctx context.Context, label string, owner client.Object) ([]fleetv1.Bundle, error) {
	var list fleetv1.BundleList
	err := h.fleet.List(ctx, &list, madeBy(label, owner), client.UnsafeDisableDeepCopy)
	slices.SortFunc(list.Items, func(a, b fleetv1.Bundle) int { return strings.Compare(a.Name, b.Name) })
	return list.Items, err
}

// versionsOfBundles changes when a Bundle is made, edited or deleted.
func versionsOfBundles(bundles []fleetv1.Bundle) string {
	var parts []any
	for i := range bundles {
		parts = append(parts, bundles[i].UID, bundles[i].Generation, bundles[i].Labels, retired(&bundles[i]))
	}
	return fingerprint(parts...)
}

// read makes or updates a Bundle for each readable bundle of the commit, unless that has been done.
func (r *gitRepoReconciler) read(ctx context.Context, in *repoInputs) (*reading, error) {
	key := client.ObjectKeyFromObject(in.repo)
	existing, err := r.bundlesOf(ctx, fleetv1.RepoLabel, in.repo)
	if err != nil {
		return nil, err
	}
	inputs := fingerprint(in.snapshot.Revision, in.repo.UID, in.spec, in.repo.Labels, in.repo.Annotations[axlev1.RolloutPolicyAnnotation], in.limits.Fingerprint())
	if last := r.readings.get(key); last != nil && last.inputs == inputs && last.bundles == versionsOfBundles(existing) && last.chartsStand(in) {
		return last, nil
	}
	next := &reading{inputs: inputs, wanted: map[string]bool{}}
	loaded, faults := next.load(in, existing)
	vanished, refusals := next.vanished(existing), make([]error, len(loaded))
	err = kube.Each(parallelWrites, loaded, func(l *bundle.Loaded) error {
		i := slices.Index(loaded, l)
		refusals[i] = r.writeBundle(ctx, in, l, vanished, next.wanted)
		return retryable(refusals[i])
	})
	if err != nil {
		return nil, err
	}
	next.fault = errors.Join(append(faults, refusals...)...)
	if existing, err = r.bundlesOf(ctx, fleetv1.RepoLabel, in.repo); err != nil {
		return nil, err
	}
	// A name that another owner holds may be given up at any time.
	if !errors.Is(next.fault, errTaken) {
		next.bundles = versionsOfBundles(existing)
	}
	r.readings.put(key, next)
	return next, nil
}

// vanished are the existing Bundles that the commit does not have.
func (g *reading) vanished(existing []fleetv1.Bundle) []fleetv1.Bundle {
	return slices.DeleteFunc(slices.Clone(existing), func(b fleetv1.Bundle) bool { return g.wanted[b.Name] })
}

// chartsStand asks for the same charts again, which also keeps them in the store.
func (g *reading) chartsStand(in *repoInputs) bool {
	return !slices.ContainsFunc(g.charts, func(c chartRead) bool {
		_, outcome, _ := in.chart(c.dir, c.spec)
		return outcome != c.outcome
	})
}

// load returns the commit's sound bundles, and a fault for each of the others.
func (g *reading) load(in *repoInputs, existing []fleetv1.Bundle) ([]*bundle.Loaded, []error) {
	all, faults := bundle.LoadAll(in.snapshot, in.repo.Name, in.spec, func(dir string) bundle.Fetch {
		return func(spec source.Spec) (*source.Snapshot, error) {
			snapshot, outcome, err := in.chart(dir, spec)
			g.charts = append(g.charts, chartRead{dir, spec, outcome})
			return snapshot, err
		}
	})
	var sound []*bundle.Loaded
	for _, l := range all {
		for _, warning := range l.Warnings {
			g.warnings = append(g.warnings, warning.Error())
		}
		if l.Err == nil && len(l.Files) == 0 {
			if !slices.ContainsFunc(existing, func(b fleetv1.Bundle) bool { return b.Name == l.Name }) {
				continue
			}
			l.Err = fmt.Errorf("%s: the bundle has no files left; to uninstall it, remove this too", l.ConfigFile)
		}
		if l.Err == nil {
			if err := in.limits.AdmitLoaded(&l.Spec); err != nil {
				l.Err = fmt.Errorf("%s: %w", l.ConfigFile, err)
			}
		}
		g.wanted[l.Name], g.dirs = true, append(g.dirs, l.Location.Dir)
		switch {
		case errors.Is(l.Err, source.ErrPending):
			g.pending = true
		case l.Err != nil:
			faults = append(faults, l.Err)
		default:
			sound = append(sound, l)
		}
	}
	if len(g.wanted) == 0 && len(faults) == 0 {
		faults = append(faults, errors.New("the repository's paths hold no bundle"))
	}
	if in.access.allowed == nil && in.spec.HelmSecretName+in.spec.HelmSecretNameForPaths != "" {
		g.warnings = append(g.warnings, "spec.helmRepoURLRegex is empty, so no chart server is sent a login")
	}
	return sound, faults
}
