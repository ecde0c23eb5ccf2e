package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/manifest"
)

type record = releasev1.Release

// Labels on a Helm record, which hold what a pass needs to take up its revision.
const (
	// ownerLabel is a digest of the Release's name.
	ownerLabel = "axlefleet.io/release"
	// inputsLabel is a digest of what the revision was rendered from, and redeployLabel of spec.redeploy.
	inputsLabel   = "axlefleet.io/inputs"
	redeployLabel = "axlefleet.io/redeploy"
	// sealLabel shows that the agent wrote the record. Anyone who may edit Secrets in
	// the namespace could otherwise have it apply their manifests with its rights.
	sealLabel = "axlefleet.io/seal"
	// actionLabel is install, upgrade, rollback or delete, as in the names of hooks.
	actionLabel = "axlefleet.io/action"
	stepLabel   = "axlefleet.io/step"
	// abridgedLabel says what was left out to fit a Secret.
	abridgedLabel = "axlefleet.io/abridged"
)

// The steps of a revision, in order. An install that was undone ends in stepUndone.
const (
	stepPre    = "pre"
	stepApply  = "apply"
	stepPost   = "post"
	stepDone   = "done"
	stepUndone = "undone"
)

const (
	withoutChart    = "chart"
	withoutManifest = "manifest"
)

// history is the records of one Helm release, oldest first.
type history struct {
	store   *storage.Storage
	records []*record
	// key goes into seals. It is the Release's UID, which namespaced users cannot read.
	key string
}

func (c *controller) loadHistory(namespace, name, key string) (*history, error) {
	h := &history{store: storage.Init(driver.NewSecrets(c.secrets.Secrets(namespace))), key: key}
	found, err := h.store.History(name)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("reading the Helm release: %w", err)
	}
	for _, item := range found {
		if rec, ok := item.(*record); ok && rec.Info != nil && rec.Chart != nil && rec.Chart.Metadata != nil && rec.Name == name {
			h.records = append(h.records, rec)
		}
	}
	slices.SortFunc(h.records, func(a, b *record) int { return a.Version - b.Version })
	return h, nil
}

// newest returns the newest record that is wanted, or nil.
func (h *history) newest(wanted func(*record) bool) *record {
	for _, rec := range slices.Backward(h.records) {
		if wanted(rec) {
			return rec
		}
	}
	return nil
}

func (h *history) last() *record { return h.newest(func(*record) bool { return true }) }

func (h *history) deployed() *record {
	return h.newest(func(rec *record) bool { return rec.Info.Status == helmcommon.StatusDeployed })
}

func (h *history) nextVersion() int {
	if last := h.last(); last != nil {
		return last.Version + 1
	}
	return 1
}

func (h *history) seal(rec *record) string {
	parts := []any{h.key, rec.Version, rec.Labels[inputsLabel]}
	if rec.Labels[abridgedLabel] != withoutManifest {
		parts = append(parts, rec.Manifest)
	}
	for _, hook := range rec.Hooks {
		parts = append(parts, hook.Manifest, hook.Events)
	}
	return applier.Digest(parts...)
}

func (h *history) sealed(rec *record) bool { return rec != nil && rec.Labels[sealLabel] == h.seal(rec) }

// add stores a new revision.
func (h *history) add(rec *record) error {
	if err := h.write(rec, true, func(stored *record) error { return h.store.Create(stored) }); err != nil {
		return err
	}
	h.records = append(h.records, rec)
	return nil
}

// save stores a change to a record. It does not seal one that was not sealed.
func (h *history) save(rec *record) error { return h.rewrite(rec, h.sealed(rec)) }

func (h *history) rewrite(rec *record, seal bool) error {
	return h.write(rec, seal, func(stored *record) error { return h.store.Update(stored) })
}

// write leaves out the chart's files, and then the manifest, if a Secret cannot hold them.
func (h *history) write(rec *record, seal bool, send func(*record) error) error {
	for {
		if seal {
			rec.Labels[sealLabel] = h.seal(rec)
		}
		stored, chart := *rec, *rec.Chart
		abridged := rec.Labels[abridgedLabel]
		if abridged != "" {
			chart.Templates, chart.Files, chart.Schema, chart.Values = nil, nil, nil, nil
			stored.Chart = &chart
		}
		if abridged == withoutManifest {
			stored.Manifest = ""
		}
		err := send(&stored)
		switch {
		case err == nil:
			return nil
		case abridged == withoutManifest || !apierrors.IsRequestEntityTooLargeError(err) && !apierrors.HasStatusCause(err, metav1.CauseTypeTooLong):
			return fmt.Errorf("recording revision %d: %w", rec.Version, err)
		case abridged == "":
			rec.Labels[abridgedLabel] = withoutChart
		default:
			rec.Labels[abridgedLabel] = withoutManifest
		}
	}
}

// trim deletes the oldest records beyond limit, but never the deployed one.
func (h *history) trim(limit int) error {
	deployed := h.deployed()
	old := h.records[:max(len(h.records)-limit, 0)]
	return h.delete(func(rec *record) bool { return rec != deployed && slices.Contains(old, rec) })
}

func (h *history) delete(unwanted func(*record) bool) error {
	var kept []*record
	for _, rec := range h.records {
		if !unwanted(rec) {
			kept = append(kept, rec)
		} else if _, err := h.store.Delete(rec.Name, rec.Version); err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
			return fmt.Errorf("deleting the record of revision %d: %w", rec.Version, err)
		}
	}
	h.records = kept
	return nil
}

// history reads the Release's records, once in a pass.
func (r *run) history() (h *history, err error) {
	if r.records == nil {
		r.records, err = r.loadHistory(r.pass.Namespace(), r.release.Spec.Helm.Name, string(r.uid))
	}
	return r.records, err
}

func (r *run) helmRelease() string {
	if r.release.Spec.Helm == nil {
		return ""
	}
	return r.pass.Namespace() + "/" + r.release.Spec.Helm.Name
}

func (r *run) owns(rec *record) bool {
	return rec != nil && rec.Labels[ownerLabel] == applier.Digest(r.release.Name)
}

// forgetFormerName deletes the records that the Release kept under another name or namespace.
func (r *run) forgetFormerName() error {
	former := r.release.Status.HelmRelease
	if namespace, name, ok := strings.Cut(former, "/"); ok && former != r.helmRelease() {
		if err := r.deleteRecords(namespace, name); err != nil {
			return err
		}
	}
	r.recordedAs = new(r.helmRelease())
	return nil
}

func (r *run) deleteRecords(namespace, name string) error {
	h, err := r.loadHistory(namespace, name, string(r.uid))
	if err != nil || !r.owns(h.last()) {
		return err
	}
	return h.delete(func(*record) bool { return true })
}

// manifestsOf reads a record's objects, as Helm would apply them.
func (r *run) manifestsOf(rec *record) ([]*unstructured.Unstructured, error) {
	manifests, err := manifest.Objects(fmt.Sprint("revision ", rec.Version), []byte(rec.Manifest))
	r.stamp(manifests)
	return manifests, err
}
