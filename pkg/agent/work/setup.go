// Package work carries out a cluster's ManifestWorks.
package work

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/pkg/agent/applier"
)

// Options identify the agent.
type Options struct {
	// ClusterName is the cluster's namespace on the hub.
	ClusterName string
	// AgentID tells this agent's AppliedManifestWorks from another's. It must survive restarts.
	AgentID string
}

// Run carries out the cluster's works until ctx ends.
func Run(ctx context.Context, _ *applier.Applier, _ *rest.Config, _ Options) error {
	<-ctx.Done()
	return nil
}
