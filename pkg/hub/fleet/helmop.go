package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
)

// helmOpReconciler resolves a HelmOp's version, and keeps a Bundle that names exactly that version.
type helmOpReconciler struct {
	*hub
	charts *source.Subscriber
}

func (r *helmOpReconciler) setup(mgr ctrl.Manager) error {
	b := ctrl.NewControllerManagedBy(mgr).Named("fleet-helmop").For(&fleetv1.HelmOp{}, edited).WatchesRawSource(r.charts)
	ops := shard.Work{Kind: &fleetv1.HelmOp{}, ByNamespace: true, Forget: r.charts.Forget}
	_, err := r.replica.Build(r.watchSource(b, fleetv1.HelmOpLabel, &fleetv1.HelmOpList{}), ops, reconciler(r.fleet, untimed(r.converge), r.charts.Forget))
	return err
}

func (r *helmOpReconciler) converge(ctx context.Context, op *fleetv1.HelmOp) error {
	if !op.DeletionTimestamp.IsZero() {
		return r.finalizeSource(ctx, fleetv1.HelmOpLabel, op, op.Spec.KeepResources)
	}
	if err := r.addFinalizer(ctx, op); err != nil {
		return err
	}
	pass := r.charts.Begin(client.ObjectKeyFromObject(op))
	defer pass.End()
	spec, version := op.Spec.DeepCopy(), op.Status.Version
	var pollFault error
	chart, refusal := r.admit(ctx, op, spec)
	if refusal == nil {
		var resolved string
		if resolved, pollFault = resolve(op, chart, pass); errors.Is(pollFault, source.ErrPending) {
			return nil
		} else if pollFault == nil {
			version = resolved
			refusal = r.writeBundle(ctx, op, chartBundle(op, spec, version))
		}
	}
	counts, err := r.sumSource(ctx, fleetv1.HelmOpLabel, op)
	if err = cmp.Or(retryable(refusal), err); err != nil {
		return err
	}
	return kube.UpdateStatus(ctx, r.fleet, op, func() {
		if version != op.Status.Version {
			op.Status.Version, op.Status.LastPollingTime = version, new(metav1.Now())
		}
		c := conditions{&op.Status.Conditions, op.Generation}
		counts.report(&op.Status.SourceStatus, c, cmp.Or(refusal, pollFault), false)
		c.outcome(fleetv1.ConditionAccepted, refusal)
		if refusal == nil {
			c.outcome(fleetv1.ConditionPolled, pollFault)
		}
		c.warn(counts.warnings)
	})
}

// admit applies the workspace's limits to spec, and returns the source of its chart.
func (r *helmOpReconciler) admit(ctx context.Context, op *fleetv1.HelmOp, spec *fleetv1.HelmOpSpec) (source.Spec, error) {
	limits, err := r.limits(ctx, op.Namespace)
	if err != nil {
		return source.Spec{}, err
	}
	spec.Helm = cmp.Or(spec.Helm, &fleetv1.HelmOptions{})
	faults := []error{fitsLabel(op), limits.AdmitHelmOp(spec)}
	if spec.ContentsID != "" || spec.ValuesHash != "" {
		faults = append(faults, errors.New("spec.contentsId and spec.valuesHash are for Bundles, not HelmOps"))
	}
	if err := errors.Join(faults...); err != nil {
		return source.Spec{}, err
	}
	credentials, err := r.helmOpCredentials(ctx, op.Namespace, spec.HelmOpOptions)
	if err != nil {
		return source.Spec{}, err
	}
	return remoteChart(spec.Helm, credentials)
}

// resolve returns the version of a HelmOp's chart. Without polling it is looked up once for each generation.
func resolve(op *fleetv1.HelmOp, chart source.Spec, pass *source.Pass) (string, error) {
	request := source.Request{Spec: chart, Refresh: fmt.Sprint(op.Generation)}
	if _, err := semver.StrictNewVersion(chart.Version); err != nil {
		request.Interval = op.Spec.PollingInterval.Or(0)
	}
	polled := conditionOf(op.Status.Conditions, fleetv1.ConditionPolled)
	if request.Interval == 0 && polled.Status == metav1.ConditionTrue && polled.ObservedGeneration == op.Generation {
		return op.Status.Version, nil
	}
	snapshot, err := pass.Get(request)
	if err != nil {
		return "", err
	}
	return snapshot.Revision, nil
}

// writeBundle returns a passing error, or else why the Bundle cannot be stored.
func (r *helmOpReconciler) writeBundle(ctx context.Context, op *fleetv1.HelmOp, next *fleetv1.Bundle) error {
	current := &fleetv1.Bundle{}
	err := r.fleet.Get(ctx, client.ObjectKeyFromObject(op), current)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return passing{err}
	case err == nil && current.Labels[fleetv1.HelmOpLabel] != op.Name:
		return fmt.Errorf("%s %w", kube.Describe("Bundle", current), errTaken)
	case !current.DeletionTimestamp.IsZero():
		return nil
	}
	err = r.storeBundle(ctx, current, next)
	if err != nil && !apierrors.IsInvalid(err) {
		return passing{err}
	}
	return err
}

// chartBundle is the Bundle of a HelmOp whose spec has been admitted, and whose chart has that version.
func chartBundle(op *fleetv1.HelmOp, spec *fleetv1.HelmOpSpec, version string) *fleetv1.Bundle {
	if isArchive := spec.Helm.Repo == "" && !strings.HasPrefix(spec.Helm.Chart, "oci://"); !isArchive {
		spec.Helm.Version = version
	}
	return &fleetv1.Bundle{Spec: spec.BundleSpec, ObjectMeta: metav1.ObjectMeta{
		Namespace: op.Namespace, Name: op.Name, Labels: sourceLabels(spec.Labels, op, fleetv1.HelmOpLabel), Annotations: sourceAnnotations(nil, op),
	}}
}
