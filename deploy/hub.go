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
)

//go:embed hub
var hubFiles embed.FS

// Hub returns everything that installs the hub.
func Hub() ([]*unstructured.Unstructured, error) { return read(hubFiles, "hub") }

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
