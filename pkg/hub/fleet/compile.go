package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	// maxListedBytes is the most that a Bundle or Content holds of its files, well inside etcd's limit on an object.
	maxListedBytes = 768 << 10
	// valuesSecretType is the type of the Secret into which Fleet moves a Bundle's Helm values.
	valuesSecretType corev1.SecretType = "fleet.cattle.io/bundle-values/v1alpha1"
)

// largeFiles are the files that a Bundle's contentsId names.
type largeFiles struct {
	id    string
	files bundle.Files
}

// compiled is a Bundle made ready to deliver. It lasts until one of its inputs changes.
type compiled struct {
	*bundle.Bundle
	inputs string
	// digest is that of the files' listing.
	digest   string
	warnings []string
	// missing says why the files are not all there.
	missing error

	copies   map[fleetv1.DownstreamResource]client.Object
	archives map[string]*payload.Archive
	contents map[*bundle.Deployment]*delivery.Content
}

// readsObjects tells whether a bundle depends on a Secret or ConfigMap.
func readsObjects(spec *fleetv1.BundleSpec) bool {
	return spec.ValuesHash != "" || spec.HelmOpOptions != nil || len(downstreamResources(spec)) > 0
}

func downstreamResources(spec *fleetv1.BundleSpec) []fleetv1.DownstreamResource {
	all := spec.DownstreamResources
	for i := range spec.Targets {
		all = slices.Concat(all, spec.Targets[i].DownstreamResources)
	}
	return all
}

// compile returns an error for a Bundle that is invalid or refused, and source.ErrPending while a chart is on its way.
func (r *bundleReconciler) compile(ctx context.Context, b *fleetv1.Bundle) (*compiled, error) {
	key, spec := client.ObjectKeyFromObject(b), b.Spec.DeepCopy()
	if strings.HasPrefix(b.Name, "fleet-agent-") && parentOf(b) == nil {
		return nil, errors.New("this Bundle would install Fleet's agent, which the klusterlet replaces; delete it")
	}
	limits, err := r.limits(ctx, b.Namespace)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(limits.AdmitBundle(spec), r.readValues(ctx, key, spec)); err != nil {
		return nil, err
	}
	c := &compiled{archives: map[string]*payload.Archive{}, contents: map[*bundle.Deployment]*delivery.Content{}}
	if c.copies, err = r.readCopies(ctx, b.Namespace, spec); err != nil {
		return nil, err
	}
	pass := r.charts.Begin(key)
	defer pass.End()
	revisions, addFiles, missing := r.otherFiles(ctx, key, spec, pass)
	if errors.Is(missing, source.ErrPending) || retryable(missing) != nil {
		return nil, missing
	}
	resources := spec.Resources
	spec.Resources = nil
	commit, succeeds := b.Annotations[fleetv1.ChangedAtAnnotation], succeeded(b)
	commit = cmp.Or(commit, b.Labels[fleetv1.CommitLabel])
	c.missing = missing
	c.inputs = fingerprint(b.UID, b.Generation, spec, commit, succeeds, revisions, fmt.Sprint(missing), versionsOf(c.copies))
	if last := r.compiled.get(key); last != nil && last.inputs == c.inputs {
		return last, nil
	}
	files, err := bundle.Decode(resources)
	if err != nil {
		return nil, err
	}
	if missing == nil && addFiles != nil {
		c.missing = addFiles(files)
		resources = files.Resources()
	}
	c.digest = bundle.Digest(bundle.Listing(resources))
	c.Bundle, err = bundle.New(bundle.Input{
		Workspace: b.Namespace, Name: b.Name, Spec: spec, Files: files, Content: bundle.ContentName(c.digest), Commit: commit, Succeeds: succeeds,
	})
	if err != nil {
		return nil, err
	}
	if c.missing == nil {
		c.warnings, _ = c.Review() // Each fault is reported on the clusters that meet it.
	}
	r.compiled.put(key, c)
	return c, nil
}

func succeeded(b *fleetv1.Bundle) []string {
	return strings.FieldsFunc(b.Annotations[fleetv1.SucceedsAnnotation], func(r rune) bool { return r == ',' })
}

// readValues puts back the Helm values that Fleet moved from a Bundle to a Secret.
func (r *bundleReconciler) readValues(ctx context.Context, key client.ObjectKey, spec *fleetv1.BundleSpec) error {
	if spec.ValuesHash == "" {
		return nil
	}
	secret, err := r.secrets.get(ctx, "spec.valuesHash", key.Namespace, key.Name)
	if err != nil {
		return err
	}
	if secret.Type != valuesSecretType {
		return fmt.Errorf("spec.valuesHash: Secret %s is not of type %s", key, valuesSecretType)
	}
	restore := func(options *bundle.Options, name string) {
		if text := secret.Data[name]; len(text) > 0 {
			options.Helm = cmp.Or(options.Helm, &fleetv1.HelmOptions{})
			if bundle.MergeValues(options.Helm, name, text) != nil {
				// The parser's message could quote the Secret.
				err = fmt.Errorf("spec.valuesHash: key %s of Secret %s is not a mapping of values", name, key)
			}
		}
	}
	restore(&spec.BundleDeploymentOptions, "values.yaml")
	for i := range spec.Targets {
		restore(&spec.Targets[i].BundleDeploymentOptions, spec.Targets[i].Name)
	}
	return err
}

// otherFiles finds the files that a Bundle does not list: a large bundle's, and a HelmOp's charts. It returns what
// identifies them, and a function that adds them, which is nil if there are none.
func (r *bundleReconciler) otherFiles(ctx context.Context, key client.ObjectKey, spec *fleetv1.BundleSpec, pass *source.Pass) ([]string, func(bundle.Files) error, error) {
	if spec.ContentsID != "" {
		large := r.large.get(key)
		if large == nil || large.id != spec.ContentsID {
			return nil, nil, r.awaitLarge(ctx, key)
		}
		return nil, func(files bundle.Files) error { maps.Copy(files, large.files); return nil }, nil
	}
	if spec.HelmOpOptions == nil {
		return nil, nil, nil
	}
	credentials, err := r.helmOpCredentials(ctx, key.Namespace, spec.HelmOpOptions)
	if err != nil {
		return nil, nil, err
	}
	var revisions []string
	var faults []error
	snapshots := map[*fleetv1.HelmOptions]*source.Snapshot{}
	for _, helm := range bundle.Charts(spec) {
		chart, err := remoteChart(helm, credentials)
		if err == nil {
			snapshots[helm], err = pass.Get(source.Request{Spec: chart, Refresh: fmt.Sprint(spec.ForceSyncGeneration)})
		}
		if err == nil {
			var digest string
			digest, err = snapshots[helm].Digest(".")
			revisions = append(revisions, digest)
		}
		faults = append(faults, err)
	}
	return revisions, func(files bundle.Files) error {
		for helm, snapshot := range snapshots {
			if err := files.AddPackedChart(helm, snapshot); err != nil {
				return err
			}
		}
		return nil
	}, errors.Join(faults...)
}

// awaitLarge says why a large bundle's files are not known. After a restart they come with the GitRepo's first read.
func (r *bundleReconciler) awaitLarge(ctx context.Context, key client.ObjectKey) error {
	b, repo := &fleetv1.Bundle{}, &fleetv1.GitRepo{}
	if r.client.Get(ctx, key, b, client.UnsafeDisableDeepCopy) != nil ||
		r.client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: b.Labels[fleetv1.RepoLabel]}, repo, client.UnsafeDisableDeepCopy) != nil {
		return errors.New("spec.contentsId: only a GitRepo's bundles may use it; files in a registry are not read")
	}
	if conditionOf(repo.Status.Conditions, fleetv1.ConditionStalled).Status == metav1.ConditionTrue {
		return fmt.Errorf("spec.contentsId: the files cannot be read until GitRepo %s recovers", repo.Name)
	}
	return source.ErrPending
}

// readCopies reads a bundle's downstreamResources. One that does not exist is left out.
func (r *bundleReconciler) readCopies(ctx context.Context, namespace string, spec *fleetv1.BundleSpec) (map[fleetv1.DownstreamResource]client.Object, error) {
	copies := map[fleetv1.DownstreamResource]client.Object{}
	for _, wanted := range downstreamResources(spec) {
		if strings.EqualFold(wanted.Kind, "Secret") {
			if secret, err := r.secrets.find(ctx, namespace, wanted.Name); err != nil {
				return nil, err
			} else if secret != nil {
				copies[wanted] = secret
			}
		} else if configMap, err := r.configMaps.find(ctx, namespace, wanted.Name); err != nil {
			return nil, err
		} else if configMap != nil {
			copies[wanted] = configMap
		}
	}
	return copies, nil
}

func versionsOf(copies map[fleetv1.DownstreamResource]client.Object) map[string]string {
	versions := map[string]string{}
	for wanted, obj := range copies {
		versions[wanted.Kind+"/"+wanted.Name] = obj.GetResourceVersion()
	}
	return versions
}

// content is a deployment in the engine's terms. Clusters that share a deployment share the result.
func (c *compiled) content(deployment *bundle.Deployment) (*delivery.Content, error) {
	if content := c.contents[deployment]; content != nil {
		return content, nil
	}
	if c.archives[deployment.Layout] == nil {
		archive, err := payload.Pack(deployment.Files)
		if err != nil {
			return nil, err
		}
		c.archives[deployment.Layout] = archive
	}
	content := &delivery.Content{Releases: []delivery.Release{{
		Name: bundle.QualifiedName(c.Workspace, c.Name), Spec: deployment.Release, Files: c.archives[deployment.Layout],
	}}}
	if len(deployment.Options.DownstreamResources) > 0 {
		copies, err := c.copiesRelease(deployment)
		if err != nil {
			return nil, err
		}
		content.Releases = append(content.Releases, copies)
	}
	c.contents[deployment] = content
	return content, nil
}

// copiesRelease carries a deployment's downstreamResources. As a Release they are held to the bundle's account and
// namespace, which plain manifests in the work would not be.
func (c *compiled) copiesRelease(deployment *bundle.Deployment) (delivery.Release, error) {
	files := payload.Files{}
	for _, wanted := range deployment.Options.DownstreamResources {
		original := c.copies[wanted]
		if original == nil {
			return delivery.Release{}, fmt.Errorf("downstreamResources: %s %s/%s does not exist", wanted.Kind, c.Workspace, wanted.Name)
		}
		text, err := json.Marshal(bareCopy(original))
		if err != nil {
			return delivery.Release{}, err
		}
		files[path.Join(strings.ToLower(wanted.Kind), wanted.Name+".json")] = text
	}
	// No workspace has a dot in its name, so no bundle's Release has this one's.
	name := func(of string) string { return bundle.QualifiedName(c.Workspace+".copies", of) }
	main := &deployment.Release
	release := delivery.Release{Name: name(c.Name), Spec: axlev1.ReleaseSpec{
		Policy:         axlev1.ApplyPolicy{Namespace: main.Policy.Namespace, CreateNamespaces: main.Policy.CreateNamespaces, Adoption: axlev1.AdoptionAdopt},
		ServiceAccount: main.ServiceAccount, KeepObjects: main.KeepObjects, Namespace: axlev1.ReleaseNamespace{Selector: main.Namespace.Selector},
	}}
	for _, earlier := range c.Succeeds {
		release.Spec.Succeeds = append(release.Spec.Succeeds, name(earlier))
	}
	var err error
	release.Files, err = payload.Pack(files)
	return release, err
}

// bareCopy is a Secret or ConfigMap with no metadata but its name.
func bareCopy(original client.Object) map[string]any {
	fields := map[string]any{"apiVersion": "v1", "metadata": map[string]string{"name": original.GetName()}}
	switch original := original.(type) {
	case *corev1.Secret:
		fields["kind"], fields["type"], fields["data"] = "Secret", original.Type, original.Data
	case *corev1.ConfigMap:
		fields["kind"], fields["data"], fields["binaryData"] = "ConfigMap", original.Data, original.BinaryData
	}
	return fields
}
