package delivery

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// SentRelease returns the named Release as a cluster was last sent it, or nil. The owner's plan must leave WorkName
// empty, and live must not be the cache, which has no manifests.
func SentRelease(ctx context.Context, live client.Reader, kind schema.GroupKind, owner client.ObjectKey, cluster, name string) (*axlev1.Release, error) {
	work := &workv1.ManifestWork{}
	if err := live.Get(ctx, client.ObjectKey{Namespace: cluster, Name: defaultWorkName(ownerKey{kind, owner})}, work); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading what cluster %s was sent: %w", cluster, err)
	}
	for _, manifest := range work.Spec.Workload.Manifests {
		if release := new(axlev1.Release); json.Unmarshal(manifest.Raw, release) == nil && release.Kind == axlev1.ReleaseKind && release.Name == name {
			return release, nil
		}
	}
	return nil, nil
}
