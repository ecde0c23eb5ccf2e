// Package deploy embeds the manifests that install the hub and the klusterlet.
package deploy

import (
	"embed"
	"io/fs"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

//go:embed hub
var hubFiles embed.FS

// Hub returns everything that installs the hub.
func Hub() ([]*unstructured.Unstructured, error) { return read(hubFiles, "hub") }

// HubFor is Hub for an image, which agents run too, and the URL at which they reach the hub's API server.
func HubFor(image, url string) ([]*unstructured.Unstructured, error) {
	objects, err := Hub()
	if err != nil {
		return nil, err
	}
	for _, obj := range objects {
		if obj.GetKind() == "Deployment" {
			containers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template", "spec", "containers")
			hub := containers.([]any)[0].(map[string]any)
			hub["image"], hub["args"] = image, append(hub["args"].([]any), "--hub-url="+url, "--agent-image="+image)
		}
	}
	return objects, nil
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
