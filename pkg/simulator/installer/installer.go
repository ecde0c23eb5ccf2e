// Package installer is a simulator that stands in for Hive, Metal3 and the Assisted and image-based installers.
// It touches no host: it boots an API server for each ClusterDeployment and reports as Hive does.
package installer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/axlefleet/axle/pkg/kube"
)

// FailAnnotation on a ClusterDeployment makes its installation fail, with the annotation's value as the message.
const FailAnnotation = "simulator.axlefleet.io/fail-install"

const (
	fieldManager = "axle-simulator"
	// pauseAnnotation is Hive's.
	pauseAnnotation = "hive.openshift.io/reconcile-pause"
)

// Machines provides the clusters that the installer pretends to install.
type Machines interface {
	// Boot returns the administrator's kubeconfig of a ready cluster. One booted for another installation of the site is wiped first.
	Boot(ctx context.Context, site types.NamespacedName, installation types.UID) ([]byte, error)
	// Wipe stops and erases the site's cluster, if it has one.
	Wipe(ctx context.Context, site types.NamespacedName) error
}

type installer struct {
	client   client.Client
	machines Machines
}

// Setup creates the installers' CRDs where they are absent, and adds the simulator to mgr.
func Setup(ctx context.Context, mgr ctrl.Manager, machines Machines) error {
	crds, err := CRDs()
	if err != nil {
		return err
	}
	crds = slices.DeleteFunc(crds, func(crd *unstructured.Unstructured) bool {
		return !apierrors.IsNotFound(mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(crd), crd.DeepCopy()))
	})
	c, err := kube.NewClient(mgr.GetConfig())
	if err != nil {
		return err
	}
	// kubectl's own name, so that kubectl apply --server-side can replace these with the real ones without a conflict.
	if err := kube.Install(ctx, c, "kubectl", crds); err != nil {
		return err
	}
	b := ctrl.NewControllerManagedBy(mgr).Named("stand-in-installer").For(&hivev1.ClusterDeployment{})
	for _, k := range kinds {
		if k.group == "extensions.hive.openshift.io" {
			install := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: k.group + "/" + k.version, Kind: k.kind}}
			b = b.Watches(install, &handler.EnqueueRequestForObject{})
		}
	}
	return b.Complete(&installer{client: c, machines: machines})
}

// Reconcile takes a ClusterDeployment one step through its installation.
func (i *installer) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	deployment := &hivev1.ClusterDeployment{}
	err := i.client.Get(ctx, request.NamespacedName, deployment)
	switch {
	case apierrors.IsNotFound(err):
		err = i.machines.Wipe(ctx, request.NamespacedName)
	case err == nil && deployment.DeletionTimestamp.IsZero() && deployment.Annotations[pauseAnnotation] != "true":
		err = i.install(ctx, deployment)
	}
	return ctrl.Result{}, kube.IgnoreConflict(err)
}

func (i *installer) install(ctx context.Context, deployment *hivev1.ClusterDeployment) error {
	if deployment.Spec.Installed {
		return i.report(ctx, deployment, completed)
	}
	if awaited, err := i.awaited(ctx, deployment); err != nil || awaited != "" {
		return errors.Join(err, i.report(ctx, deployment, waiting.because(awaited)))
	}
	if cause, ok := deployment.Annotations[FailAnnotation]; ok {
		return i.report(ctx, deployment, failed.because(cause))
	}
	if !hasFailed(deployment) {
		if err := i.report(ctx, deployment, installing); err != nil {
			return err
		}
	}
	kubeconfig, err := i.machines.Boot(ctx, client.ObjectKeyFromObject(deployment), deployment.UID)
	if err != nil {
		return errors.Join(err, i.report(ctx, deployment, failed.because(err.Error())))
	}
	return i.publish(ctx, deployment, kubeconfig)
}

// awaited says what keeps the installation from starting.
func (i *installer) awaited(ctx context.Context, deployment *hivev1.ClusterDeployment) (string, error) {
	ref := deployment.Spec.ClusterInstallRef
	if ref == nil {
		return "spec.clusterInstallRef is not set", nil
	}
	install := &unstructured.Unstructured{}
	install.SetGroupVersionKind(schema.GroupVersionKind{Group: ref.Group, Version: ref.Version, Kind: ref.Kind})
	if err := i.client.Get(ctx, client.ObjectKey{Namespace: deployment.Namespace, Name: ref.Name}, install); err != nil {
		return fmt.Sprintf("%s %s is missing", ref.Kind, ref.Name), client.IgnoreNotFound(err)
	}
	if held, _, _ := unstructured.NestedBool(install.Object, "spec", "holdInstallation"); held {
		return "the installation is on hold", nil
	}
	return "", nil
}

// publish hands over the new cluster as Hive does: the Secret first, then the fields that point to it.
func (i *installer) publish(ctx context.Context, deployment *hivev1.ClusterDeployment, kubeconfig []byte) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Name + "-admin-kubeconfig"},
		Data:       map[string][]byte{"kubeconfig": kubeconfig},
	}
	if err := controllerutil.SetOwnerReference(deployment, secret, i.client.Scheme()); err != nil {
		return err
	}
	if err := kube.Apply(ctx, i.client, fieldManager, secret); err != nil {
		return err
	}
	patch := client.MergeFrom(deployment.DeepCopy())
	deployment.Spec.Installed = true
	deployment.Spec.ClusterMetadata = &hivev1.ClusterMetadata{
		ClusterID:                string(deployment.UID),
		InfraID:                  deployment.Name,
		AdminKubeconfigSecretRef: corev1.LocalObjectReference{Name: secret.Name},
	}
	return i.client.Patch(ctx, deployment, patch, client.FieldOwner(fieldManager))
}
