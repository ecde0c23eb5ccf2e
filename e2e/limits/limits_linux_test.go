// Package limits gives Axle input past each of its limits, in a process of its own, and watches what refusing it costs.
package limits

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	memoryCap = 512_000_000
	timeCap   = 2 * time.Second

	caseVariable, addressVariable = "AXLE_LIMIT_CASE", "AXLE_LIMIT_ADDRESS"
)

// excess is one way past a limit.
type excess struct {
	name string
	// want is the part of the refusal that names the limit.
	want string
	// serve starts a source in the test's own process, if the input comes from one, and returns its URL.
	serve func(testing.TB) string
	// offer gives Axle the input, in the child.
	offer func(address string) error
}

var excesses = slices.Concat(documents, templates, charts, builds, payloads, sources, sites)

// outcome is what a child prints.
type outcome struct {
	Refusal string
	// Time is processor time, which a busy machine does not stretch. It includes making the input.
	Time time.Duration
	// Peak is resident bytes: the child's most, plus what its Kustomize worker does not share with it.
	Peak int64
}

func TestMain(m *testing.M) {
	name := os.Getenv(caseVariable)
	if name == "" {
		os.Exit(m.Run())
	}
	// A broken limit must not take the machine's memory.
	go func() {
		for peak() <= memoryCap {
			time.Sleep(10 * time.Millisecond)
		}
		finish("stopped at the memory cap", 0)
	}()
	start := processorTime()
	err := excesses[slices.IndexFunc(excesses, func(e excess) bool { return e.name == name })].offer(os.Getenv(addressVariable))
	finish(fmt.Sprintf("%.1000v", err), processorTime()-start)
}

func finish(refusal string, took time.Duration) {
	must(json.NewEncoder(os.Stdout).Encode(outcome{refusal, took, peak()}))
	os.Exit(0)
}

func usage(who int) (u syscall.Rusage) {
	must(syscall.Getrusage(who, &u))
	return u
}

func processorTime() time.Duration {
	self, workers := usage(syscall.RUSAGE_SELF), usage(syscall.RUSAGE_CHILDREN)
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + workers.Utime.Nano() + workers.Stime.Nano())
}

// peak reads /proc, because getrusage starts a process at its parent's peak.
func peak() int64 {
	status, err := os.ReadFile("/proc/self/status")
	must(err)
	field := func(name string) (kibibytes int64) {
		_, rest, _ := strings.Cut(string(status), name)
		_, err := fmt.Sscan(rest, &kibibytes)
		must(err)
		return kibibytes
	}
	// A worker is the same program, so the pages of its file are in memory once.
	return (field("VmHWM:") + max(usage(syscall.RUSAGE_CHILDREN).Maxrss-field("RssFile:"), 0)) << 10
}

// reapWorkers ends this process's idle children: getrusage counts only those that were waited for.
func reapWorkers() {
	lists, err := filepath.Glob("/proc/self/task/*/children")
	must(err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // The thread may have ended.
		for child := range strings.FieldsSeq(string(children)) {
			pid, err := strconv.Atoi(child)
			must(err)
			must(syscall.Kill(pid, syscall.SIGKILL))
			_, err = syscall.Wait4(pid, nil, 0, nil)
			must(err)
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (e excess) try(t testing.TB) (o outcome) {
	t.Helper()
	program, err := os.Executable()
	must(err)
	child := exec.CommandContext(t.Context(), program)
	child.Env, child.Stderr = []string{caseVariable + "=" + e.name, "TMPDIR=" + t.TempDir()}, os.Stderr
	if e.serve != nil {
		child.Env = append(child.Env, addressVariable+"="+e.serve(t))
	}
	printed, err := child.Output()
	if err != nil || json.Unmarshal(printed, &o) != nil {
		t.Fatalf("the child printed %q: %v", printed, err)
	}
	if !strings.Contains(o.Refusal, e.want) {
		t.Errorf("got %q, want a refusal with %q", o.Refusal, e.want)
	}
	if o.Peak > memoryCap {
		t.Errorf("the refusal took %d MB, over the cap of %d", o.Peak/1e6, int(memoryCap/1e6))
	}
	return o
}

func TestInputPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	for _, e := range excesses {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			o := e.try(t)
			t.Logf("%s, %d MB", o.Time.Round(time.Millisecond), o.Peak/1e6)
		})
	}
}

// BenchmarkRefusal holds each refusal to its time too. Run it with -benchtime 1x.
func BenchmarkRefusal(b *testing.B) {
	for _, e := range excesses {
		b.Run(e.name, func(b *testing.B) {
			var worst outcome
			for b.Loop() {
				o := e.try(b)
				worst.Time, worst.Peak = max(worst.Time, o.Time), max(worst.Peak, o.Peak)
			}
			b.ReportMetric(0, "ns/op") // It would include the server's preparations.
			b.ReportMetric(worst.Time.Seconds(), "cpu-s")
			b.ReportMetric(float64(worst.Peak)/1e6, "peak-MB")
			if worst.Time > timeCap {
				b.Errorf("the refusal took %s and %d MB, over the target of %s", worst.Time, worst.Peak/1e6, timeCap)
			}
		})
	}
}
