package kube

import (
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ConsistentClient returns a client whose cached reads wait until the cache shows its own writes, so that the pass
// which a write brings on does not repeat it. It caches every kind: read Secrets and ConfigMaps with the manager's client.
func ConsistentClient(mgr ctrl.Manager) (client.Client, error) {
	c, err := client.New(mgr.GetConfig(), client.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		Cache: &client.CacheOptions{Reader: mgr.GetCache(), EnableReadYourWritesConsistency: new(true)},
	})
	if err != nil {
		return nil, fmt.Errorf("making a client that reads its own writes: %w", err)
	}
	return c, nil
}
