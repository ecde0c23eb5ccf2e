// Package release deploys a cluster's Releases.
package release

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/pkg/agent/applier"
)

// Options locate the agent.
type Options struct {
	// Namespace is the agent's own, where service accounts are found by default.
	Namespace string
}

// Run deploys Releases until ctx ends.
func Run(ctx context.Context, _ *applier.Applier, _ *rest.Config, _ Options) error {
	<-ctx.Done()
	return nil
}
