package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

const defaultPollingInterval = 15 * time.Second

// The values of status.gitJobStatus.
const (
	jobCurrent    = "Current"
	jobInProgress = "InProgress"
	jobFailed     = "Failed"
)

// gitRepoReconciler keeps a GitRepo's Bundles in step with its repository.
type gitRepoReconciler struct {
	*hub
	store   *source.Store
	sources *source.Subscriber
	// wake runs a pass for a Bundle.
	wake     func(client.ObjectKey)
	readings table[reading]
	// tagged identifies, for each repository, the commit and the image tags that were last found to agree.
	tagged table[string]
}

// gitOutcome is how far one pass came. Each fault stops the steps after it.
type gitOutcome struct {
	refusal, fetchFault error
	pending             bool
	commit              string
	reading             *reading
	// retained says why a bundle that is no longer in Git is still there.
	retained []string
	images   *imageOutcome
}

// watchSource adds the watches that GitRepos and HelmOps share. Label ties Bundles to them, and list is their kind.
func (h *hub) watchSource(b *builder.Builder, label string, list client.ObjectList) *builder.Builder {
	neighbours := handler.EnqueueRequestsFromMapFunc(h.inWorkspace(list))
	return b.
		Watches(&fleetv1.Bundle{}, batched(briefly, toSource(label))).
		Watches(&fleetv1.BundleDeployment{}, batched(briefly, toSource(label))).
		Watches(&fleetv1.Policy{}, neighbours).
		Watches(&fleetv1.GitRepoRestriction{}, neighbours).
		Watches(&corev1.Secret{}, neighbours, builder.OnlyMetadata)
}

func (r *gitRepoReconciler) setup(mgr ctrl.Manager) error {
	scanned := func(_ context.Context, obj client.Object) []reconcile.Request {
		scan, _ := obj.(*fleetv1.ImageScan)
		return requestFor(scan.Namespace, scan.Spec.GitRepoName)
	}
	b := ctrl.NewControllerManagedBy(mgr).Named("fleet-gitrepo").
		For(&fleetv1.GitRepo{}, edited).
		WatchesRawSource(r.sources).
		Watches(&fleetv1.ImageScan{}, batched(briefly, scanned)).
		Watches(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.inWorkspace(&fleetv1.GitRepoList{})), builder.OnlyMetadata)
	repos := shard.Work{Kind: &fleetv1.GitRepo{}, ByNamespace: true, Forget: r.forget}
	_, err := r.replica.Build(r.watchSource(b, fleetv1.RepoLabel, &fleetv1.GitRepoList{}), repos, reconciler(r.fleet, r.converge, r.forget))
	return err
}

func (r *gitRepoReconciler) forget(key client.ObjectKey) {
	r.sources.Forget(key)
	r.readings.drop(key)
	r.tagged.drop(key)
}

func (r *gitRepoReconciler) converge(ctx context.Context, repo *fleetv1.GitRepo) (time.Duration, error) {
	if !repo.DeletionTimestamp.IsZero() {
		return 0, r.finalizeSource(ctx, fleetv1.RepoLabel, repo, repo.Spec.KeepResources)
	}
	if err := r.addFinalizer(ctx, repo); err != nil {
		return 0, err
	}
	outcome, err := r.sync(ctx, repo)
	if err = cmp.Or(err, retryable(outcome.refusal)); err != nil {
		return 0, err
	}
	// After a restart the repository is read again, and the status is still true meanwhile.
	if outcome.pending && repo.Status.ObservedGeneration == repo.Generation && cmp.Or(outcome.commit, repo.Status.Commit) == repo.Status.Commit {
		return 0, nil
	}
	counts, err := r.sumSource(ctx, fleetv1.RepoLabel, repo)
	if err != nil {
		return 0, err
	}
	err = kube.UpdateStatus(ctx, r.fleet, repo, func() { reportGitRepo(repo, outcome, counts) })
	if outcome.images != nil {
		return outcome.images.wait, err
	}
	return 0, err
}

func (r *gitRepoReconciler) sync(ctx context.Context, repo *fleetv1.GitRepo) (o gitOutcome, err error) {
	pass := r.sources.Begin(client.ObjectKeyFromObject(repo))
	defer pass.End()
	in := &repoInputs{repo: repo, spec: repo.Spec.DeepCopy(), pass: pass}
	request, refusal := r.admit(ctx, in)
	if o.refusal = refusal; refusal != nil {
		return o, nil
	}
	in.snapshot, o.fetchFault = pass.Get(request)
	if o.pending = errors.Is(o.fetchFault, source.ErrPending); o.pending {
		o.fetchFault = nil
		return o, nil
	} else if in.snapshot == nil {
		return o, nil
	}
	o.commit = in.snapshot.Revision
	if o.reading, err = r.read(ctx, in); err != nil {
		return o, err
	}
	if o.pending = o.reading.pending; o.pending {
		return o, nil
	}
	if o.retained, err = r.retire(ctx, repo, o.reading); err != nil || o.fetchFault != nil {
		return o, err
	}
	o.images, err = r.commitImages(ctx, in, request.Spec, o.reading.dirs)
	return o, err
}

// admit applies the workspace's limits and reads the GitRepo's Secrets.
func (r *gitRepoReconciler) admit(ctx context.Context, in *repoInputs) (request source.Request, err error) {
	if in.limits, err = r.limits(ctx, in.repo.Namespace); err != nil {
		return request, err
	}
	_, targetErrs := bundle.NewMatchers(in.spec.Targets, specPath.Child("targets"))
	faults := []error{fitsLabel(in.repo), in.limits.AdmitGitRepo(in.spec), targetErrs.ToAggregate()}
	if in.spec.OCIRegistrySecret != "" {
		faults = append(faults, errors.New("spec.ociRegistrySecret: not supported; remove it, since the hub stores bundles of up to 128 MiB itself"))
	}
	if err := errors.Join(faults...); err != nil {
		return request, err
	}
	if request, err = r.gitRequest(ctx, in.repo, in.spec); err != nil {
		return request, err
	}
	in.access, err = r.chartAccess(ctx, in.repo.Namespace, in.spec, request.Spec.Credentials)
	return request, err
}

func fitsLabel(owner client.Object) error {
	if len(owner.GetName()) > validation.LabelValueMaxLength {
		return fmt.Errorf("metadata.name: must be at most %d characters, since it labels the Bundles", validation.LabelValueMaxLength)
	}
	return nil
}

// finalizeSource deletes the Bundles of a GitRepo or HelmOp, and lets it go after them. There is no owner reference,
// since one that a restore left dangling would uninstall everything.
func (h *hub) finalizeSource(ctx context.Context, label string, owner client.Object, keepResources bool) error {
	var bundles fleetv1.BundleList
	if err := h.fleet.List(ctx, &bundles, madeBy(label, owner), client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	if len(bundles.Items) == 0 {
		return h.removeFinalizer(ctx, owner)
	}
	return kube.Each(parallelWrites, bundles.Items, func(b fleetv1.Bundle) error { return h.deleteBundle(ctx, &b, keepResources) })
}

// deleteBundle first passes on the owner's keepResources, which its source may have kept it from doing.
func (h *hub) deleteBundle(ctx context.Context, b *fleetv1.Bundle, keepResources bool) error {
	if !b.DeletionTimestamp.IsZero() {
		return nil
	}
	if keepResources && !b.Spec.KeepResources {
		b = b.DeepCopy()
		b.Spec.KeepResources = true
		if err := h.fleet.Update(ctx, b); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	return client.IgnoreNotFound(h.fleet.Delete(ctx, &fleetv1.Bundle{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: b.Name}}, client.Preconditions{UID: &b.UID}))
}

func reportGitRepo(repo *fleetv1.GitRepo, o gitOutcome, counts *sourceCounts) {
	status := &repo.Status
	status.ObservedGeneration = repo.Generation
	if o.commit != "" && o.commit != status.PollingCommit {
		status.PollingCommit, status.LastPollingTime = o.commit, new(metav1.Now())
	}
	fault, warnings := cmp.Or(o.refusal, o.fetchFault), o.retained
	if o.reading != nil && !o.pending {
		status.Commit, status.UpdateGeneration = o.commit, repo.Spec.ForceSyncGeneration
		fault, warnings = cmp.Or(fault, o.reading.fault), append(warnings, o.reading.warnings...)
	}
	if o.fetchFault != nil && status.Commit != "" {
		fault = fmt.Errorf("%w; revision %.7s stays deployed", fault, status.Commit)
	}
	c := conditions{&status.Conditions, repo.Generation}
	counts.report(&status.SourceStatus, c, fault, o.pending)
	c.outcome(fleetv1.ConditionAccepted, o.refusal)
	if o.refusal == nil && (!o.pending || o.commit != "") {
		c.outcome(fleetv1.ConditionGitPolling, o.fetchFault)
	}
	c.set(fleetv1.ConditionReconciling, o.pending, "", "")
	switch {
	case o.pending:
		status.GitJobStatus, status.Display.State = jobInProgress, "GitUpdating"
		c.set(fleetv1.ConditionStalled, false, "", "")
		return
	case fault != nil:
		status.GitJobStatus = jobFailed
		c.set(fleetv1.ConditionStalled, true, fleetv1.ReasonError, fault.Error())
	default:
		status.GitJobStatus = jobCurrent
		c.set(fleetv1.ConditionStalled, false, "", "")
	}
	c.warn(append(warnings, counts.warnings...))
	if o.images != nil {
		c.outcome(fleetv1.ConditionImageSynced, o.images.fault)
		status.LastSyncedImageScanTime = cmp.Or(o.images.committed, status.LastSyncedImageScanTime)
	}
}
