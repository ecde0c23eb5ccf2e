package importer

import (
	"encoding/base64"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

// Objects returns the manifests in an import Secret, in the order to apply them.
func Objects(secret *corev1.Secret) ([]*unstructured.Unstructured, error) {
	return manifest.Objects(kube.Describe("Secret", secret), slices.Concat(secret.Data[CRDsKey], []byte("\n---\n"), secret.Data[ImportKey]))
}

// Bootstrap returns the connection to the hub that an import Secret gives an agent.
func Bootstrap(secret *corev1.Secret) (*rest.Config, error) {
	objects, err := manifest.Objects(kube.Describe("Secret", secret), secret.Data[ImportKey])
	if err != nil {
		return nil, err
	}
	for _, obj := range objects {
		if encoded, found, _ := unstructured.NestedString(obj.Object, "data", join.KubeconfigKey); found && obj.GetName() == join.BootstrapSecret {
			text, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return nil, err
			}
			return selfContained(text)
		}
	}
	return nil, fmt.Errorf("%s holds no Secret %s", kube.Describe("Secret", secret), join.BootstrapSecret)
}
