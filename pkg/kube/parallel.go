package kube

import (
	"cmp"
	"context"

	"k8s.io/client-go/util/workqueue"
)

// InParallel calls do for every item, with at most limit calls at once, and returns the results in the items' order.
// One failure does not stop the others.
func InParallel[T any](limit int, items []T, do func(i int, item T) error) []error {
	errs := make([]error, len(items))
	// A context that ended would skip items, which would then seem to have succeeded.
	workqueue.ParallelizeUntil(context.Background(), limit, len(items), func(i int) { errs[i] = do(i, items[i]) })
	return errs
}

// Each is InParallel for a caller that needs only the first error.
func Each[T any](limit int, items []T, do func(T) error) error {
	return cmp.Or(InParallel(limit, items, func(_ int, item T) error { return do(item) })...)
}
