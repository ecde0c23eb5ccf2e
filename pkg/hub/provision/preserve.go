package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

const (
	// backupOfLabel names the site of a backup, and backupGeneration its reinstall.
	backupOfLabel    = "axlefleet.io/backup-of"
	backupGeneration = "axlefleet.io/reinstall-generation"
	backupKey        = "original-resource"
	clusterIdentity  = "cluster-identity"

	nothingPreserved = "Nothing is to be preserved"
	noIdentity       = "no Secret or ConfigMap has the label " + v1alpha1.PreserveLabel + "=" + clusterIdentity
)

var preservedKinds = []string{"Secret", "ConfigMap"}

// preservedKey stands for all the objects in a namespace that have the preserve label.
func preservedKey(namespace string) site.Key { return coreKey("Preserved", namespace, "") }

func coreObject(kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": kind}}
}

// backUp saves what the request preserves, and counts it and the part of it that is the cluster's identity.
func (p *pass) backUp(ctx context.Context) (saved, identity int, err error) {
	mode := p.ci.Spec.Reinstall.PreservationMode
	if mode == v1alpha1.PreserveNone {
		return 0, 0, nil
	}
	p.reads(preservedKey(p.ci.Namespace))
	originals := map[site.Key]*unstructured.Unstructured{}
	for _, kind := range preservedKinds {
		list := &unstructured.UnstructuredList{Object: coreObject(kind + "List").Object}
		if err := p.reader.List(ctx, list, client.InNamespace(p.ci.Namespace), client.HasLabels{v1alpha1.PreserveLabel}); err != nil {
			return 0, 0, fmt.Errorf("listing what to preserve: %w", err)
		}
		for _, item := range list.Items {
			isIdentity := item.GetLabels()[v1alpha1.PreserveLabel] == clusterIdentity
			if isIdentity {
				identity++
			}
			if isIdentity || mode == v1alpha1.PreserveAll {
				originals[coreKey(kind, item.GetNamespace(), item.GetName())] = &item
			}
		}
	}
	if identity == 0 && mode == v1alpha1.PreserveClusterIdentity {
		return 0, 0, nil
	}
	for _, ref := range p.secretReferences() {
		secret := coreObject(ref.Kind)
		if err := p.reader.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, secret); err == nil {
			originals[coreKey(ref.Kind, ref.Namespace, ref.Name)] = secret
		} else if !apierrors.IsNotFound(err) {
			return 0, 0, fmt.Errorf("reading Secret %s/%s: %w", ref.Namespace, ref.Name, err)
		}
	}
	for key, original := range originals {
		if err := p.save(ctx, original); err != nil {
			return 0, 0, fmt.Errorf("backing up %s: %w", key, err)
		}
	}
	return len(originals), identity, nil
}

func (p *pass) secretReferences() []site.Reference {
	return slices.DeleteFunc(site.References(p.ci), func(ref site.Reference) bool { return ref.Kind != "Secret" })
}

func (p *pass) save(ctx context.Context, original *unstructured.Unstructured) error {
	generation := p.ci.Spec.Reinstall.Generation
	for _, name := range []string{"uid", "resourceVersion", "creationTimestamp", "ownerReferences", "finalizers", "managedFields"} {
		unstructured.RemoveNestedField(original.Object, "metadata", name)
	}
	content, err := original.MarshalJSON()
	if err != nil {
		return err
	}
	backup := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: original.GetNamespace(), Name: strings.ToLower(original.GetKind()) + "-" + original.GetName() + "-" + generation,
			Labels: map[string]string{backupOfLabel: site.Owner(p.ci)}, Annotations: map[string]string{backupGeneration: generation},
		},
		Immutable: new(true), Data: map[string][]byte{backupKey: content},
	}
	// Nothing has been deleted yet, so a backup from an interrupted attempt is at best as good as a new one.
	earlier := &corev1.Secret{}
	err = p.client.Get(ctx, client.ObjectKeyFromObject(backup), earlier)
	if err == nil && earlier.Labels[backupOfLabel] == site.Owner(p.ci) {
		err = p.client.Delete(ctx, earlier)
	}
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	return p.client.Create(ctx, backup)
}

// restore puts back what was saved for the reinstall in progress, and counts it.
func (p *pass) restore(ctx context.Context) (restored int, err error) {
	namespaces := sets.New(p.ci.Namespace)
	for _, ref := range p.secretReferences() {
		namespaces.Insert(ref.Namespace)
	}
	for _, namespace := range sets.List(namespaces) {
		backups := &corev1.SecretList{}
		if err := p.reader.List(ctx, backups, client.InNamespace(namespace), client.MatchingLabels{backupOfLabel: site.Owner(p.ci)}); err != nil {
			return 0, fmt.Errorf("listing backups: %w", err)
		}
		for i := range backups.Items {
			backup := &backups.Items[i]
			if backup.Annotations[backupGeneration] != p.status.Reinstall.InProgressGeneration {
				continue
			}
			if err := p.putBack(ctx, backup); err != nil {
				return 0, fmt.Errorf("restoring from %s: %w", kube.Describe("Secret", backup), err)
			}
			restored++
		}
	}
	return restored, nil
}

func (p *pass) putBack(ctx context.Context, backup *corev1.Secret) error {
	original := &unstructured.Unstructured{}
	err := original.UnmarshalJSON(backup.Data[backupKey])
	if err != nil || original.GetAPIVersion() != "v1" || !slices.Contains(preservedKinds, original.GetKind()) || original.GetNamespace() != backup.Namespace {
		return errors.New("it does not hold a Secret or ConfigMap of its namespace")
	}
	stamp := p.now.UTC().Format(time.RFC3339)
	// One that has survived loses its owners: the garbage collector may not have come to it yet.
	survivor := original.DeepCopy()
	err = patchMetadata(ctx, p.client, survivor, map[string]any{"ownerReferences": nil, "annotations": map[string]string{v1alpha1.RestoredAtAnnotation: stamp}})
	if err == nil && survivor.GetDeletionTimestamp() != nil {
		return errors.New("the original is still being deleted")
	}
	if !apierrors.IsNotFound(err) {
		return err
	}
	if err := unstructured.SetNestedField(original.Object, stamp, "metadata", "annotations", v1alpha1.RestoredAtAnnotation); err != nil {
		return err
	}
	return p.client.Create(ctx, original)
}
