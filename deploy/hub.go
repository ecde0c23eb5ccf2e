// Package deploy embeds the manifests that install the hub and the klusterlet.
package deploy

import (
	"embed"
	"io/fs"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/axlefleet/axle/pkg/manifest"
)

// The hub's own objects.
const (
	// HubNamespace holds the hub's Deployment and ServiceAccount.
	HubNamespace = "open-cluster-management"
	// HubName names both.
	HubName = "axle-hub"
	// FieldManager owns what the axle command installs.
	FieldManager = "axle"
)

// imageGroup is the group that the image runs as. A new volume belongs to root until a pod's fsGroup claims it.
const imageGroup = 65532

//go:embed hub
var hubFiles embed.FS

// Hub returns everything that installs the hub.
func Hub() ([]*unstructured.Unstructured, error) { return read(hubFiles, "hub") }

// HubOptions adapts the hub's Deployment.
type HubOptions struct {
	// Image runs the hub and its agents.
	Image string
	// URL is where agents reach the hub's API server.
	URL string
	// ShowbackClaim, if set, is the PersistentVolumeClaim that keeps the history of costs.
	ShowbackClaim string
	// AssignsGroups tells that the cluster gives each pod an fsGroup, as OpenShift does, and refuses any other.
	AssignsGroups bool
	// PullSecret, if set, names the Secret with which the hub's cluster and every imported one pull Image.
	PullSecret string
}

// HubFor is Hub with options.
func HubFor(options HubOptions) ([]*unstructured.Unstructured, error) {
	objects, err := Hub()
	for _, obj := range objects {
		if err == nil && obj.GetKind() == "Deployment" && obj.GetName() == HubName {
			err = options.adapt(obj)
		}
	}
	return objects, err
}

func (o HubOptions) adapt(obj *unstructured.Unstructured) error {
	deployment := &appsv1.Deployment{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, deployment); err != nil {
		return err
	}
	pod := &deployment.Spec.Template.Spec
	hub := &pod.Containers[0]
	hub.Image, hub.Args = o.Image, append(hub.Args, "--hub-url="+o.URL, "--agent-image="+o.Image)
	mount := func(volume, dir string, source corev1.VolumeSource) {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: source})
		hub.VolumeMounts = append(hub.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: dir})
	}
	if o.PullSecret != "" {
		const dir = "/etc/axle/pull-secret"
		mount("pull-secret", dir, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: o.PullSecret}})
		hub.Args = append(hub.Args, "--agent-pull-secret-file="+path.Join(dir, corev1.DockerConfigJsonKey))
		pod.ImagePullSecrets = []corev1.LocalObjectReference{{Name: o.PullSecret}}
	}
	if o.ShowbackClaim != "" {
		const dir = "/var/lib/axle"
		mount("showback", dir, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: o.ShowbackClaim}})
		hub.Args = append(hub.Args, "--showback-dir="+dir)
		if !o.AssignsGroups {
			pod.SecurityContext.FSGroup = new(int64(imageGroup))
		}
		// Only one pod can mount the volume, so the old one must go first.
		deployment.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt(0)), MaxUnavailable: new(intstr.FromInt(1))}
	}
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&deployment.Spec)
	obj.Object["spec"] = spec
	return err
}

// HubCRDs returns the definitions of the kinds that the hub serves.
func HubCRDs() ([]*unstructured.Unstructured, error) { return read(hubFiles, "hub/crds") }

// read returns the objects of every manifest below a folder.
func read(files fs.FS, folder string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".yaml" || entry.Name() == "kustomization.yaml" {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		found, err := manifest.Objects(name, text)
		objects = append(objects, found...)
		return err
	})
	return objects, err
}
