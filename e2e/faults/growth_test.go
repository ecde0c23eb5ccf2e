package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/axlefleet/axle/internal/testbed"
)

// sample is the size of a converged program.
type sample struct {
	// heap is the bytes that are live after a collection.
	heap, goroutines int
}

var (
	heapFigure      = regexp.MustCompile(`# HeapAlloc = (\d+)`)
	goroutineFigure = regexp.MustCompile(`goroutine profile: total (\d+)`)
)

// sample measures the programs that are never killed, and leaves their profiles beside their logs.
func (f *fleet) sample() {
	for _, c := range f.clusters {
		if !c.watched() {
			continue
		}
		if restarts := c.pods[0].restarts(); restarts > 0 {
			f.t.Errorf("the program of %s has ended by itself %d times", c.name, restarts)
		}
		var s sample
		suffix := fmt.Sprintf("-%d.txt", len(f.samples[c.name]))
		// Twice, since a pool's contents outlast one collection.
		for range 2 {
			s.heap = f.profile(c, "heap?gc=1&debug=1", heapFigure, c.path("heap"+suffix))
		}
		s.goroutines = f.profile(c, "goroutine?debug=1", goroutineFigure, c.path("goroutines"+suffix))
		f.samples[c.name] = append(f.samples[c.name], s)
		f.logf("SAMPLE: the program of %s has %.1f MiB of heap and %d goroutines", c.name, float64(s.heap)/(1<<20), s.goroutines)
	}
}

func (f *fleet) profile(c *cluster, query string, figure *regexp.Regexp, file string) int {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.pods[0].profiles+"/debug/pprof/"+query, nil)
	testbed.Must(f.t, err)
	response, err := http.DefaultClient.Do(request)
	testbed.Must(f.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(f.t, errors.Join(err, os.WriteFile(file, body, 0o600)))
	match := figure.FindSubmatch(body)
	if match == nil {
		f.t.Fatalf("%s lacks %s", file, figure)
	}
	value, err := strconv.Atoi(string(match[1]))
	testbed.Must(f.t, err)
	return value
}

// flat compares the last three samples with three early ones, by their medians. The first two do not count:
// caches and connections are still being made.
func flat(samples []sample) error {
	const warmUp, window = 2, 3
	if len(samples) < warmUp+2*window {
		return fmt.Errorf("%d samples are too few to show growth; inject more faults", len(samples))
	}
	early, late := median(samples[warmUp:warmUp+window]), median(samples[len(samples)-window:])
	var errs []error
	if late.heap > early.heap+max(early.heap/10, 1<<20) {
		errs = append(errs, fmt.Errorf("the heap grew from %d to %d bytes", early.heap, late.heap))
	}
	if late.goroutines > early.goroutines+max(early.goroutines/50, 10) {
		errs = append(errs, fmt.Errorf("goroutines grew from %d to %d", early.goroutines, late.goroutines))
	}
	return errors.Join(errs...)
}

func median(samples []sample) sample {
	var heaps, goroutines []int
	for _, s := range samples {
		heaps, goroutines = append(heaps, s.heap), append(goroutines, s.goroutines)
	}
	slices.Sort(heaps)
	slices.Sort(goroutines)
	return sample{heaps[len(heaps)/2], goroutines[len(goroutines)/2]}
}
