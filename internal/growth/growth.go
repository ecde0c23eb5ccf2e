// Package growth benchmarks a job at its usual size and at ten times that.
package growth

import (
	"fmt"
	"syscall"
	"testing"
	"time"
)

// Run times the job that prepare returns, at both sizes. Each run reports cpu-ms/op, which a busy machine changes
// little, and the larger one reports growth: its processor time over that of the smaller. Ten is linear.
func Run(b *testing.B, name string, usual int, prepare func(b *testing.B, size int) (job func())) {
	b.Helper()
	var smaller float64
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprintf("%s=%d", name, size), func(b *testing.B) {
			job := prepare(b, size)
			b.ReportAllocs()
			before := CPU(b)
			for b.Loop() {
				job()
			}
			each := (CPU(b) - before).Seconds() / float64(b.N)
			b.ReportMetric(1000*each, "cpu-ms/op")
			if size == usual {
				smaller = each
			} else if smaller > 0 {
				b.ReportMetric(each/smaller, "growth")
			}
		})
	}
}

// CPU is the processor time that this process has used.
func CPU(t testing.TB) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
