// Package apimetrics reads what an API server has counted about itself, for tests and benchmarks.
package apimetrics

import (
	"context"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

const (
	requestsFamily = "apiserver_request_total"
	cpuFamily      = "process_cpu_seconds_total"
	memoryFamily   = "process_resident_memory_bytes"
)

// Counters are an API server's totals since it started.
type Counters struct {
	// Writes and Reads count requests by "VERB resource[/subresource]". Dry runs and refusals count;
	// leases, watches and access reviews do not.
	Writes, Reads map[string]int
	CPUSeconds    float64
	ResidentBytes float64
}

// Read fetches the counters.
func Read(ctx context.Context, config *rest.Config) (Counters, error) {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return Counters{}, err
	}
	page, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return Counters{}, err
	}
	// Parsing only these families is many times faster than parsing the page.
	var wanted strings.Builder
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, requestsFamily+"{") || strings.HasPrefix(line, "process_") {
			wanted.WriteString(line)
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(wanted.String()))
	if err != nil {
		return Counters{}, err
	}
	counters := Counters{Writes: map[string]int{}, Reads: map[string]int{}}
	for family, total := range map[string]*float64{cpuFamily: &counters.CPUSeconds, memoryFamily: &counters.ResidentBytes} {
		for _, metric := range families[family].GetMetric() {
			*total += metric.GetUntyped().GetValue()
		}
	}
	for _, metric := range families[requestsFamily].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		counters.add(labels["verb"], labels["resource"], labels["subresource"], int(metric.GetUntyped().GetValue()))
	}
	return counters, nil
}

func (c Counters) add(verb, resource, subresource string, count int) {
	key := strings.TrimSuffix(verb+" "+resource+"/"+subresource, "/")
	switch {
	case verb == "WATCH" || resource == "" || resource == "leases" || strings.HasSuffix(resource, "reviews"):
	case verb == "GET" || verb == "LIST":
		c.Reads[key] += count
	default:
		c.Writes[key] += count
	}
}
