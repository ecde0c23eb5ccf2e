// Package appsub works out what a Subscription delivers. Read, Deployables and RepositoryChart turn a Channel's content
// into Packages, and Render turns those into what one cluster gets. Nothing here has a cluster client.
package appsub

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/payload"
)

// Packages is what a Subscription takes from its Channel, before any override.
type Packages struct {
	Objects []Object
	Charts  []Chart
	// Prehooks and Posthooks are AnsibleJobs. They run on the hub and are never delivered.
	Prehooks, Posthooks []Object
}

// Object is a manifest and where it came from.
type Object struct {
	*unstructured.Unstructured
	// Origin is a file and line, a kustomization or a Deployable.
	Origin string

	// name is what packageOverrides call it besides its own name, and overrides are its Deployable's.
	name      string
	overrides []appsv1.ClusterOverrides
}

// String names the object and its origin, as messages do.
func (o Object) String() string {
	return fmt.Sprintf("%s: %s", o.Origin, kube.Describe(o.GetKind(), o))
}

// Chart is a Helm chart with its dependencies.
type Chart struct {
	Name, Version string
	// Archive has Chart.yaml at its root.
	Archive *payload.Archive
}

// IsAdmin tells whether a Subscription carries the mark that admission lets only a subscription-admin write.
func IsAdmin(sub *appsv1.Subscription) bool {
	return sub.Annotations[appsv1.AnnotationClusterAdmin] == "true"
}

// Key reads NAMESPACE/NAME, or a name alone in the given namespace. Admission reads it the same way.
func Key(namespace, reference string) types.NamespacedName {
	if other, name, found := strings.Cut(reference, "/"); found {
		return types.NamespacedName{Namespace: other, Name: name}
	}
	return types.NamespacedName{Namespace: namespace, Name: reference}
}

// Branch is the Git branch that a Subscription follows; empty means the remote's default.
func Branch(sub *appsv1.Subscription) string {
	return cmp.Or(sub.Annotations[appsv1.AnnotationGitBranch], sub.Annotations[appsv1.AnnotationGitHubBranch])
}

// Dir is the Git directory that a Subscription reads. fallback is the path in its filterRef.
func Dir(sub *appsv1.Subscription, fallback string) (string, error) {
	written := cmp.Or(sub.Annotations[appsv1.AnnotationGitPath], sub.Annotations[appsv1.AnnotationGitHubPath], fallback)
	dir := path.Clean(strings.TrimLeft(strings.TrimSpace(written), "/"))
	if !fs.ValidPath(dir) {
		return "", fmt.Errorf("git-path %q leads out of the repository", written)
	}
	return dir, nil
}
