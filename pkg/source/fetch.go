package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Fetch reads a source once, under the default limits, and waits for it.
func Fetch(ctx context.Context, spec Spec) (*Snapshot, error) {
	return newFetcher(Options{}).fetch(ctx, spec, nil)
}

type fetcher struct {
	limits  limits
	timeout time.Duration
}

func newFetcher(o Options) *fetcher {
	return &fetcher{
		limits:  limits{cmp.Or(o.MaxBytes, DefaultMaxBytes), cmp.Or(o.MaxFiles, DefaultMaxFiles)},
		timeout: cmp.Or(o.Timeout, defaultTimeout),
	}
}

func (f *fetcher) fetch(_ context.Context, spec Spec, _ *Snapshot) (*Snapshot, error) {
	return nil, fmt.Errorf("sources of kind %q are not supported", spec.Kind)
}

func (s *Store) serveWebhooks(context.Context) error {
	return errors.New("webhooks are not supported")
}

func isLimit(err error) bool {
	var limit *LimitError
	return errors.As(err, &limit)
}
