package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
	"github.com/axlefleet/axle/pkg/render"
	"github.com/axlefleet/axle/pkg/source"
)

// fleetOptions are the flags of axle render that describe the cluster that a Fleet folder is rendered for.
type fleetOptions struct {
	name, valuesFile, bundle string
	labels, annotations      map[string]string
	groups                   []string
}

func (o *fleetOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringToStringVar(&o.labels, "cluster-labels", nil, "the labels of the cluster that a Fleet folder is rendered for")
	flags.StringToStringVar(&o.annotations, "cluster-annotations", nil, "its annotations")
	flags.StringVar(&o.name, "cluster-name", "", `its name (default "local")`)
	flags.StringSliceVar(&o.groups, "cluster-groups", nil, `the ClusterGroups that it is in (default "default")`)
	flags.StringVar(&o.valuesFile, "cluster-values", "", "a YAML file of its templateValues")
	flags.StringVar(&o.bundle, "bundle-name", "", "the name of the folder's bundle (default: the folder's)")
}

// given reports whether one of the flags was set, which makes any folder on the command line a Fleet folder.
func (o *fleetOptions) given() bool {
	return o.name+o.valuesFile+o.bundle != "" || len(o.labels)+len(o.annotations)+len(o.groups) > 0
}

// isFleetFolder reports whether dir is the top of a bundle. Everything below such a folder is left to this file.
func isFleetFolder(dir string) bool { return bundle.ConfigFile(os.DirFS(dir), ".") != "" }

func (o *fleetOptions) cluster() (*bundle.Cluster, error) {
	cluster := &bundle.Cluster{Cluster: &fleetv1.Cluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: "fleet-default", Name: cmp.Or(o.name, "local"), Labels: o.labels, Annotations: o.annotations,
	}}}
	groups := o.groups
	if len(groups) == 0 {
		groups = []string{bundle.DefaultGroup}
	}
	for _, name := range groups {
		cluster.Groups = append(cluster.Groups, &fleetv1.ClusterGroup{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	if o.valuesFile == "" {
		return cluster, nil
	}
	text, err := os.ReadFile(o.valuesFile)
	if err != nil {
		return nil, err
	}
	var values fleetv1.HelmOptions
	err = bundle.MergeValues(&values, o.valuesFile, text)
	cluster.Spec.TemplateValues = values.Values
	return cluster, err
}

// render returns what the cluster gets from a Fleet folder, as if a GitRepo targeted it.
func (o *fleetOptions) render(ctx context.Context, env *command.Env, dir string) ([]*unstructured.Unstructured, error) {
	cluster, err := o.cluster()
	if err != nil {
		return nil, err
	}
	folder := readFleetFolder(dir, o.bundle, func(spec source.Spec) (*source.Snapshot, error) { return source.Fetch(ctx, spec) })
	var objects []*unstructured.Unstructured
	for _, b := range folder.bundles {
		customizations, deploy := b.Match(cluster)
		if !deploy {
			env.Notef("warning: bundle %s does not go to this cluster", b.Name)
			continue
		}
		deployment, err := b.Deploy(cluster, customizations)
		if err != nil {
			folder.fail(b.file, err)
			continue
		}
		if len(deployment.Release.Helm.ValuesFrom) > 0 {
			env.Notef("warning: %s: helm.valuesFrom is read on the cluster, and is left out here", b.file)
		}
		rendered, err := renderDeployment(deployment)
		objects = append(objects, rendered...)
		folder.fail(b.file, err)
	}
	var faults []error
	for _, finding := range lint.Sort(folder.findings) {
		if finding.Severity == lint.Warning {
			env.Notef("%s", finding)
		} else {
			faults = append(faults, &manifest.Error{File: finding.File, Line: finding.Line, Message: finding.Message})
		}
	}
	return objects, errors.Join(faults...)
}

// renderDeployment returns a release's CRDs, objects and hooks, in the namespaces that the agent would give them.
func renderDeployment(deployment *bundle.Deployment) ([]*unstructured.Unstructured, error) {
	result, err := render.Release(deployment.Files, deployment.Release, render.Cluster{})
	if err != nil {
		return nil, err
	}
	objects, err := result.WithHooks()
	if err != nil {
		return nil, err
	}
	policy := deployment.Release.Policy
	for _, obj := range objects {
		// Only a cluster knows the scope of a custom kind.
		namespaced, known := openapi.IsNamespaceScoped(kyaml.TypeMeta{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind()})
		switch {
		case policy.ForceNamespace && known && !namespaced:
			return nil, fmt.Errorf("%s is cluster-scoped, which namespace forbids; use defaultNamespace", kube.Describe(obj.GetKind(), obj))
		case policy.ForceNamespace || namespaced && obj.GetNamespace() == "":
			obj.SetNamespace(policy.Namespace)
		}
	}
	return slices.Concat(result.CRDs, objects), nil
}

// lintFleet returns the faults of a Fleet folder. It fetches nothing, so it does not look into remote charts.
func lintFleet(_ context.Context, dir string) []lint.Finding {
	folder := readFleetFolder(dir, "", nil)
	anyCluster := &bundle.Cluster{Cluster: &fleetv1.Cluster{}}
	for _, b := range folder.bundles {
		_, faults := b.Review()
		folder.fail(b.file, errors.Join(faults...))
		for i := range b.Spec.Targets {
			// A fault of Deploy is either Review's, or comes of a label that a real cluster may have.
			deployment, err := b.Deploy(anyCluster, []int{i})
			if err != nil || b.Spec.Targets[i].DoNotDeploy || b.unfetched || len(deployment.Release.Helm.ValuesFrom) > 0 {
				continue
			}
			if _, err := renderDeployment(deployment); err != nil {
				// The chart may need a value that only another target sets, or an API that only a real cluster has.
				severity := lint.Error
				if deployment.Release.Chart != "" {
					severity = lint.Warning
				}
				folder.findings = append(folder.findings, lint.Finding{Severity: severity, File: b.file, Message: err.Error()})
			}
		}
	}
	return folder.findings
}

// fleetFolder is a folder read as the hub reads a commit.
type fleetFolder struct {
	// root is what paths in the snapshot are relative to.
	root     string
	bundles  []folderBundle
	findings []lint.Finding
	// climbs is true if a path may have led out of the folder.
	climbs bool
}

type folderBundle struct {
	*bundle.Bundle
	file      string
	unfetched bool
}

// readFleetFolder reads only dir, unless its files refer to others in the Git work tree around it.
func readFleetFolder(dir, name string, fetch bundle.Fetch) *fleetFolder {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return &fleetFolder{findings: lint.FromError(dir, err)}
	}
	name = cmp.Or(name, filepath.Base(absolute))
	folder := readFleetTree(dir, ".", name, fetch)
	for root, below := dir, ""; folder.climbs && filepath.Dir(absolute) != absolute; {
		root, below, absolute = filepath.Join(root, ".."), filepath.Join(filepath.Base(absolute), below), filepath.Dir(absolute)
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			return readFleetTree(root, filepath.ToSlash(below), name, fetch)
		}
	}
	return folder
}

func readFleetTree(root, top, name string, fetch bundle.Fetch) *fleetFolder {
	f := &fleetFolder{root: root}
	snapshot, err := source.FromFS(os.DirFS(root), "")
	if err != nil {
		f.fail(root, err)
		return f
	}
	repo := &fleetv1.GitRepoSpec{Paths: []string{top}, Targets: []fleetv1.Target{{Name: "default", ClusterSelector: &metav1.LabelSelector{}}}}
	all, faults := bundle.LoadAll(snapshot, name, repo, func(string) bundle.Fetch { return fetch })
	f.fail(root, errors.Join(faults...))
	for _, l := range all {
		file := filepath.Join(root, l.ConfigFile)
		for _, warning := range l.Warnings {
			f.findings = append(f.findings, lint.Finding{Severity: lint.Warning, File: filepath.Join(root, warning.File), Line: warning.Line, Message: warning.Message})
		}
		if f.fail(file, l.Err); l.Err != nil || len(l.Files) == 0 {
			continue
		}
		if l.Name == l.Location.Name(name) && top != "." {
			l.Name = bundle.Location{Dir: strings.TrimPrefix(l.Location.Dir, top)}.Name(name)
		}
		content := bundle.ContentName(bundle.Digest(bundle.Listing(l.Files.Resources())))
		b, err := bundle.New(bundle.Input{Name: l.Name, Spec: &l.Spec, Files: l.Files, Content: content, Dir: l.Location.Dir})
		if f.fail(file, err); err != nil {
			continue
		}
		warnings, _ := b.Review()
		for _, warning := range warnings {
			f.findings = append(f.findings, lint.Finding{Severity: lint.Warning, File: file, Message: warning})
		}
		f.bundles = append(f.bundles, folderBundle{b, file, l.Unfetched})
	}
	if len(f.bundles) == 0 && lint.Count(f.findings, lint.Error) == 0 {
		f.fail(filepath.Join(root, top), errors.New("holds nothing to deploy"))
	}
	return f
}

// fail records each error that err joins, at its own place or else at file.
func (f *fleetFolder) fail(file string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			f.fail(file, inner)
		}
		return
	}
	if err == nil {
		return
	}
	f.climbs = f.climbs || errors.Is(err, source.ErrOutside) || errors.Is(err, fs.ErrInvalid) || strings.Contains(err.Error(), "../")
	finding := lint.Finding{Severity: lint.Error, File: file, Message: err.Error()}
	if placed, ok := errors.AsType[bundle.Finding](err); ok {
		finding.File, finding.Line, finding.Message = filepath.Join(f.root, placed.File), placed.Line, placed.Message
	} else if placed, ok := errors.AsType[*manifest.Error](err); ok {
		finding.File, finding.Line, finding.Message = filepath.Join(f.root, placed.File), placed.Line, placed.Message
	}
	f.findings = append(f.findings, finding)
}
