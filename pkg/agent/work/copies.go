package work

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/mirror"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	copyType = "axlefleet.io/work.v1"
	copyKey  = "work.json.gz"
	// These say which instructions a copy holds, and how far they had been carried out.
	versionAnnotation  = "axlefleet.io/version"
	progressAnnotation = "axlefleet.io/progress"
)

// copies keeps each work on the cluster, for an agent that starts while the hub is away. They are Secrets, since a work may
// hold some. A copy is never older than what has been applied, or repair would roll back. A nil copies keeps nothing.
type copies struct {
	client    client.Client
	namespace string
	saved     *mirror.Mirror[*metav1.PartialObjectMetadata]
}

func newCopies(ctx context.Context, c client.WithWatch, namespace string, wake func(name string)) *copies {
	if namespace == "" {
		return nil
	}
	secrets := &metav1.PartialObjectMetadataList{}
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	return &copies{c, namespace, mirror.Start(ctx, mirror.Of(c, secrets, namespace), func(before, after *metav1.PartialObjectMetadata) {
		if after == nil && metav1.HasAnnotation(before.ObjectMeta, versionAnnotation) && len(before.OwnerReferences) > 0 {
			wake(before.OwnerReferences[0].Name)
		}
	})}
}

func digest(value any) string {
	text, _ := json.Marshal(value) //nolint:errchkjson // It was decoded from JSON.
	return fmt.Sprintf("%.10x", sha256.Sum256(text))
}

func versionOf(work *workv1.ManifestWork) string {
	return digest([]any{work.UID, work.Generation, work.Annotations[axlev1.WorkPolicyAnnotation], work.Labels[axlev1.HoldRepairLabel]})
}

func (c *copies) secret(appliedName string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: "work-" + digest(appliedName)}}
}

// annotations are those of a copy, or nil if there is none.
func (c *copies) annotations(ctx context.Context, secret *corev1.Secret) (map[string]string, error) {
	if err := c.saved.Wait(ctx); err != nil {
		return nil, fmt.Errorf("listing the copies of works: %w", err)
	}
	if saved := c.saved.Get(secret.Namespace, secret.Name); saved != nil {
		return saved.Annotations, nil
	}
	return nil, nil
}

// outdate drops a copy unless it is of work, which is nil if there is to be none. Call it before changing anything.
func (c *copies) outdate(ctx context.Context, appliedName string, work *workv1.ManifestWork) error {
	if c == nil {
		return nil
	}
	secret := c.secret(appliedName)
	saved, err := c.annotations(ctx, secret)
	if saved == nil || work != nil && saved[versionAnnotation] == versionOf(work) {
		return err
	}
	if err := c.client.Delete(ctx, secret); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("dropping the copy of the work: %w", err)
	}
	return nil
}

// save writes the copy, if it has changed and postpone does not put that off.
func (c *copies) save(ctx context.Context, applied *workv1.AppliedManifestWork, work *workv1.ManifestWork, status workv1.ManifestWorkStatus, postpone func(string) bool) error {
	if c == nil {
		return nil
	}
	secret, kept := c.secret(applied.Name), &workv1.ManifestWork{ObjectMeta: work.ObjectMeta, Spec: work.Spec, Status: progressOf(status)}
	version, progress := versionOf(work), digest(kept.Status)
	saved, err := c.annotations(ctx, secret)
	if err != nil || saved[versionAnnotation] == version && saved[progressAnnotation] == progress || saved == nil && postpone(applied.Name) {
		return err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := cmp.Or(json.NewEncoder(zipper).Encode(kept), zipper.Close()); err != nil {
		return err
	}
	secret.Type, secret.OwnerReferences = copyType, []metav1.OwnerReference{*referenceTo(applied)}
	secret.Annotations = map[string]string{versionAnnotation: version, progressAnnotation: progress}
	// One that is too large is left empty, so that it is not tried again.
	if packed.Len() <= corev1.MaxSecretSize {
		secret.Data = map[string][]byte{copyKey: packed.Bytes()}
	}
	if err := kube.Apply(ctx, c.client, "klusterlet", secret); err != nil {
		return fmt.Errorf("keeping a copy of the work: %w", err)
	}
	c.saved.Put(&metav1.PartialObjectMetadata{ObjectMeta: secret.ObjectMeta})
	return nil
}

// progressOf is the part of a status that configure reads. Without it, a Job that has finished would run again.
func progressOf(status workv1.ManifestWorkStatus) workv1.ManifestWorkStatus {
	reached := func(conditions []metav1.Condition, kinds ...string) (kept []metav1.Condition) {
		for _, c := range conditions {
			if c.Status == metav1.ConditionTrue && slices.Contains(kinds, c.Type) {
				kept = append(kept, metav1.Condition{Type: c.Type, Status: c.Status, Reason: c.Reason, ObservedGeneration: c.ObservedGeneration})
			}
		}
		return kept
	}
	progress := workv1.ManifestWorkStatus{Conditions: reached(status.Conditions, workv1.WorkComplete)}
	for _, m := range status.ResourceStatus.Manifests {
		progress.ResourceStatus.Manifests = append(progress.ResourceStatus.Manifests, workv1.ManifestCondition{
			ResourceMeta: m.ResourceMeta, Conditions: reached(m.Conditions, workv1.ManifestApplied, workv1.ManifestComplete),
		})
	}
	return progress
}

// load returns nil if there is no copy.
func (c *copies) load(ctx context.Context, appliedName string) (*workv1.ManifestWork, error) {
	if c == nil {
		return nil, nil
	}
	secret, work := c.secret(appliedName), &workv1.ManifestWork{}
	if err := c.client.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil || secret.Data[copyKey] == nil {
		return nil, client.IgnoreNotFound(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(secret.Data[copyKey]))
	if err == nil {
		err = json.NewDecoder(text).Decode(work)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the copy in %s: %w", kube.Describe("Secret", secret), err)
	}
	return work, nil
}

// repair is a pass from a work's copy, before the hub has been heard. It removes nothing.
func (c *controller) repair(ctx context.Context, name string) error {
	applied := c.applied.Get("", name)
	if applied == nil || applied.Status.EvictionStartTime != nil || applied.DeletionTimestamp != nil || applied.Spec.HubHash != c.hubHash {
		return nil
	}
	work, err := c.copies.load(ctx, name)
	if work == nil {
		return err
	}
	policy, err := policyOf(work)
	if err != nil {
		return err
	}
	pass := c.applier.Begin(settings(name, work, policy))
	defer pass.End()
	objects := pass.Resolve(manifestsOf(work))
	pass.Reference = referenceTo(applied)
	results := c.apply(ctx, pass, objects, work, work.Status)
	return cmp.Or(c.copies.save(ctx, applied, work, statusOf(work, work.Status, results), c.lull.postpone), results.Err())
}
