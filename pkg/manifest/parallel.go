package manifest

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map calls work on each item, on every processor, and returns the results in the items' order.
// Reading, checking and printing thousands of manifests is bound by the processor.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	workers.Wait()
	return results
}
