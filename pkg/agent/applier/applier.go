// Package applier keeps sets of objects on a managed cluster as their owners want them.
package applier

import (
	"context"

	"k8s.io/client-go/rest"
)

// Applier applies, watches and removes objects for every owner on one cluster.
type Applier struct{}

// New returns an Applier whose watches last until ctx ends.
func New(context.Context, *rest.Config) (*Applier, error) { return &Applier{}, nil }
