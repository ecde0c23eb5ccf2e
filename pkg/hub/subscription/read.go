package subscription

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/kustomize"
)

// pass is one reading of a Subscription's Channels.
type pass struct {
	*reconciler
	sub     *appsv1.Subscription
	memory  *memory
	sources *source.Pass
	// hasDependencies is set once a chart has needed another source.
	hasDependencies bool
}

// reading is content, and the circumstances in which it was read.
type reading struct {
	*content
	// fallback is why the primary Channel was passed over, if it was.
	fallback error
}

// offer is what a Channel holds now, not yet parsed.
type offer struct {
	revision string
	// variant tells apart what the revision does not: the directory that is read, or the bytes of a chart.
	variant  string
	hostKey  string
	packages func() (*appsub.Packages, error)
}

// read returns the content of the first Channel that answers. The error is source.ErrPending, a *fault or a passing one.
func (r *reconciler) read(ctx context.Context, sub *appsv1.Subscription, m *memory) (*reading, error) {
	p := &pass{reconciler: r, sub: sub, memory: m, sources: r.sources.Begin(client.ObjectKeyFromObject(sub))}
	defer p.sources.End()

	primary, found, err := p.readChannel(ctx, "spec.channel", sub.Spec.Channel, nil)
	result := &reading{content: found}
	var f *fault
	if errors.As(err, &f) && f.reason != appsv1.ReasonInvalidContent && sub.Spec.SecondaryChannel != "" {
		result.fallback = err
		if _, result.content, err = p.readChannel(ctx, "spec.secondaryChannel", sub.Spec.SecondaryChannel, primary); err != nil {
			err = fmt.Errorf("%s; %w", result.fallback.Error(), err)
		}
	}
	switch {
	case err == nil:
		m.broken, m.brokenSince = "", time.Time{}
		return result, nil
	case errors.As(err, &f):
		if f.reason == appsv1.ReasonInvalidContent && m.broken != err.Error() {
			m.broken, m.brokenSince = err.Error(), time.Now()
		}
		return nil, &fault{f.reason, err}
	}
	return nil, err
}

// readChannel reads the Channel that field names, which must be of the same type as like, if there is one.
func (p *pass) readChannel(ctx context.Context, field, reference string, like *appsv1.Channel) (*appsv1.Channel, *content, error) {
	key, channel := appsub.Key(p.sub.Namespace, reference), &appsv1.Channel{}
	if err := p.Get(ctx, key, channel); apierrors.IsNotFound(err) {
		return nil, nil, faultf(appsv1.ReasonChannelInvalid, "%s: there is no Channel %s", field, key)
	} else if err != nil {
		return nil, nil, err
	}
	if like != nil && like.Spec.Type.Canonical() != channel.Spec.Type.Canonical() {
		return nil, nil, faultf(appsv1.ReasonChannelInvalid, "%s: Channel %s is of type %s, not %s", field, key, channel.Spec.Type, like.Spec.Type)
	}
	readFor := p.readFor(channel)
	if m := p.memory; p.holdsRevision(channel) && m.content != nil && m.content.readFor == readFor {
		return channel, m.content, nil
	}
	offered, err := p.offer(ctx, channel)
	if err != nil {
		return channel, nil, fmt.Errorf("%s: %w", kube.Describe("Channel", channel), err)
	}
	found, err := p.parse(channel, offered, readFor)
	return channel, found, err
}

// parse turns an offer into content, unless the last pass did so for the same inputs.
func (p *pass) parse(channel *appsv1.Channel, offered offer, readFor string) (*content, error) {
	m, inputs := p.memory, digest(readFor, offered.revision, offered.variant, offered.hostKey)
	if m.contentFor == inputs {
		return m.content, m.contentErr
	}
	var found *content
	packages, err := offered.packages()
	if errors.Is(err, source.ErrPending) {
		return nil, source.ErrPending
	} else if err == nil {
		found, err = p.render(packages, p.rateOff(channel))
	}
	if errors.Is(err, kustomize.ErrWorker) {
		return nil, err
	}
	if err != nil {
		err = faultf(appsv1.ReasonInvalidContent, "revision %s: %w", short(offered.revision), err)
	} else {
		found.revision, found.hostKey, found.readFor = offered.revision, offered.hostKey, readFor
		found.fromGit = channel.Spec.Type.Canonical() == appsv1.ChannelGit
	}
	m.contentFor, m.content, m.contentErr = inputs, found, err
	if err != nil && p.hasDependencies {
		m.contentFor = "" // The fault may be the other source's, and pass.
	}
	return found, err
}

// readFor is a digest of all that users write to say what is read and how it is rendered.
func (p *pass) readFor(channel *appsv1.Channel) string {
	annotations, labels := maps.Clone(p.sub.Annotations), maps.Clone(p.sub.Labels)
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return !strings.HasPrefix(key, appsv1.GroupVersion.Group+"/") || key == appsv1.AnnotationCurrentCommit
	})
	delete(labels, appsv1.LabelPause)
	// fmt sorts maps, and prints an empty one and none alike.
	return digest(p.sub.Identity(), p.sub.Spec, fmt.Sprintf("%q %q", annotations, labels), channel.Spec, p.rateOff(channel))
}

// holdsRevision tells whether the revision in status must stay, although another subscriber may have fetched a newer one.
func (p *pass) holdsRevision(channel *appsv1.Channel) bool {
	return p.rateOff(channel) && p.sub.Status.ReadFor == p.readFor(channel)
}

func (p *pass) offer(ctx context.Context, channel *appsv1.Channel) (offer, error) {
	if channel.Spec.Type.Canonical() == appsv1.ChannelNamespace {
		return p.offerDeployables(ctx, channel)
	}
	request, err := p.request(ctx, channel)
	if err != nil {
		return offer{}, err
	}
	annotations := p.sub.Annotations
	switch spec := &request.Spec; channel.Spec.Type.Canonical() {
	case appsv1.ChannelHelmRepo:
		return p.offerCharts(request)
	case appsv1.ChannelObjectBucket:
		spec.Kind, spec.Prefix = source.Bucket, strings.Trim(annotations[appsv1.AnnotationBucketPath], "/")
		return p.offerTree(request, ".")
	default:
		spec.Kind, spec.Branch = source.Git, appsub.Branch(p.sub)
		spec.Tag, spec.Commit = annotations[appsv1.AnnotationGitTag], annotations[appsv1.AnnotationGitCommit]
		if p.holdsRevision(channel) {
			spec.Commit = p.sub.Status.Revision
		}
	}
	filter, err := p.data(ctx, "the Subscription's spec.packageFilter.filterRef", configMapKind, p.sub.Namespace, filterName(p.sub))
	if err != nil {
		return offer{}, err
	}
	dir, err := appsub.Dir(p.sub, filter["path"])
	if err != nil {
		return offer{}, &fault{appsv1.ReasonInvalidSpec, err}
	}
	return p.offerTree(request, dir)
}

func (p *pass) fetch(request source.Request) (*source.Snapshot, error) {
	snapshot, err := p.sources.Get(request)
	if err != nil && !errors.Is(err, source.ErrPending) {
		return nil, &fault{appsv1.ReasonFetchFailed, err}
	}
	return snapshot, err
}

func (p *pass) offerTree(request source.Request, dir string) (offer, error) {
	snapshot, err := p.fetch(request)
	if err != nil {
		return offer{}, err
	}
	tree := appsub.Tree{Snapshot: snapshot, Dir: dir, Bucket: request.Spec.Kind == source.Bucket}
	tree.Dependency = func(spec source.Spec) (*source.Snapshot, error) {
		p.hasDependencies = true
		if sameHost(spec.URL, request.Spec.URL) && !tree.Bucket {
			spec.Credentials = request.Spec.Credentials
		}
		return p.sources.Get(source.Request{Spec: spec, Refresh: request.Refresh})
	}
	offered := offer{revision: snapshot.Revision, variant: dir, packages: func() (*appsub.Packages, error) { return appsub.Read(p.sub, tree) }}
	if request.Spec.Credentials.PinFirstHostKey {
		offered.hostKey = strings.TrimSpace(snapshot.HostKey)
	}
	return offered, nil
}

func sameHost(a, b string) bool {
	first, firstErr := url.Parse(a)
	second, secondErr := url.Parse(b)
	return firstErr == nil && secondErr == nil && first.Scheme == second.Scheme && first.Host == second.Host
}

func (p *pass) offerCharts(request source.Request) (offer, error) {
	wanted, err := p.wantedCharts(request)
	if err != nil {
		return offer{}, err
	}
	snapshots, errs := make([]*source.Snapshot, len(wanted)), make([]error, len(wanted))
	for i, chart := range wanted {
		request.Spec.Kind, request.Spec.Chart, request.Spec.Version = source.Chart, chart.Name, chart.Version
		snapshots[i], errs[i] = p.fetch(request)
	}
	if slices.Contains(errs, source.ErrPending) {
		return offer{}, source.ErrPending
	} else if err := errors.Join(errs...); err != nil {
		return offer{}, err
	}
	var versions, sums []string
	for _, snapshot := range snapshots {
		sum, err := snapshot.Digest(".")
		if err != nil {
			return offer{}, err
		}
		versions, sums = append(versions, snapshot.Revision), append(sums, sum)
	}
	return offer{revision: strings.Join(versions, ","), variant: digest(sums), packages: func() (*appsub.Packages, error) {
		packages := &appsub.Packages{}
		for _, snapshot := range snapshots {
			chart, err := appsub.RepositoryChart(p.sub, snapshot)
			if err != nil {
				return nil, err
			}
			packages.Charts = append(packages.Charts, chart)
		}
		return packages, nil
	}}, nil
}

// wantedCharts lists charts to fetch, each with an exact version or a constraint. It reads the index only if it must.
func (p *pass) wantedCharts(request source.Request) ([]source.ChartVersion, error) {
	var filter appsv1.PackageFilter
	if p.sub.Spec.PackageFilter != nil {
		filter = *p.sub.Spec.PackageFilter
	}
	_, pinsDigest := filter.Annotations["digest"]
	registry := strings.HasPrefix(request.Spec.URL, "oci://")
	if registry && pinsDigest {
		return nil, faultf(appsv1.ReasonInvalidSpec, "spec.packageFilter.annotations.digest needs a chart repository's index, and a registry has none")
	}
	if registry || p.sub.Spec.Name != "" && filter.LabelSelector == nil && !pinsDigest {
		return []source.ChartVersion{{Name: p.sub.Spec.Name, Version: filter.Version}}, nil
	}
	request.Spec.Kind = source.ChartIndex
	index, err := p.fetch(request)
	if err != nil {
		return nil, err
	}
	charts, err := appsub.SelectCharts(p.sub, index.Charts)
	if err != nil {
		return nil, &fault{appsv1.ReasonInvalidContent, err}
	}
	return charts, nil
}

func (p *pass) offerDeployables(ctx context.Context, channel *appsv1.Channel) (offer, error) {
	var found []appsv1.Deployable
	var versions []string
	for _, namespace := range appsub.Namespaces(channel) {
		// To a list, no namespace means all of them.
		if namespace == "" {
			return offer{}, faultf(appsv1.ReasonChannelInvalid, "spec.pathname and spec.sourceNamespaces must name namespaces")
		}
		var list appsv1.DeployableList
		if err := p.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
			return offer{}, err
		}
		for _, deployable := range list.Items {
			found, versions = append(found, deployable), append(versions, deployable.ResourceVersion)
		}
	}
	slices.Sort(versions)
	return offer{revision: digest(versions), packages: func() (*appsub.Packages, error) { return appsub.Deployables(p.sub, channel, found) }}, nil
}

// short abbreviates a commit or a digest, and leaves a version alone.
func short(revision string) string {
	const commitLength, shown = 40, 7
	if hash := strings.TrimPrefix(revision, "sha256:"); len(hash) >= commitLength && !strings.Contains(hash, ".") {
		return hash[:shown]
	}
	return revision
}
