package showback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/shopspring/decimal"

	"github.com/axlefleet/axle/pkg/showback"
)

const (
	maxAnswerBytes = 256 << 20
	// meteredDigits keeps a float's noise out of the books.
	meteredDigits = 9
)

// reading is an hour's cost by cluster and namespace. A cluster that is absent was not measured.
type reading map[string]map[string]showback.Amounts

// A meter reads the hour that ends at a time.
type meter func(ctx context.Context, end time.Time) (reading, error)

func measured(value float64) decimal.Decimal {
	if math.IsNaN(value) || math.IsInf(value, 0) || value < 0 {
		return decimal.Zero
	}
	return decimal.NewFromFloat(value).Round(meteredDigits)
}

// everyMinute samples an hour 60 times. A range of a whole hour would give 61 on Prometheus 2, which includes both its ends.
const everyMinute = "[59m59s:1m]"

// watchedClusters finds the clusters that were scraped for nearly all of the hour. Any other would be charged too little.
const watchedClusters = `count_over_time((count by (cluster) (kube_pod_status_phase))` + everyMinute + `) >= 57`

// once counts a series one time, however many exporters, jobs or replicas of Prometheus deliver it.
func once(series string) string {
	return `max by (cluster, namespace, pod, container, id, resource, persistentvolumeclaim) (` + series + `)`
}

func averaged(series string) string {
	return `sum by (cluster, namespace) (sum_over_time((` + once(series) + `)` + everyMinute + `)) / 60`
}

func requested(resources string) string {
	return averaged(`kube_pod_container_resource_requests{node!="", resource=~"` + resources + `"}
		and on (cluster, namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1`)
}

// uses are the queries for a namespace's mean use. Of two for one figure, the greater counts.
var uses = []struct {
	query  string
	figure func(*showback.Amounts) *decimal.Decimal
}{
	{requested("cpu"), func(a *showback.Amounts) *decimal.Decimal { return &a.CPU }},
	{`sum by (cluster, namespace) (` + once(`rate(container_cpu_usage_seconds_total{container!=""}[1h])`) + `)`, func(a *showback.Amounts) *decimal.Decimal { return &a.CPU }},
	{requested("memory") + " / 2^30", func(a *showback.Amounts) *decimal.Decimal { return &a.Memory }},
	{averaged(`container_memory_working_set_bytes{container!=""}`) + " / 2^30", func(a *showback.Amounts) *decimal.Decimal { return &a.Memory }},
	{requested("(nvidia|amd)_com_gpu"), func(a *showback.Amounts) *decimal.Decimal { return &a.GPU }},
	{averaged("kube_persistentvolumeclaim_resource_requests_storage_bytes") + " / 2^30", func(a *showback.Amounts) *decimal.Decimal { return &a.Storage }},
}

// prometheusMeter reads kube-state-metrics and cAdvisor.
func prometheusMeter(client *http.Client, address string, prices showback.Amounts) meter {
	return func(ctx context.Context, end time.Time) (reading, error) {
		server, err := api.NewClient(api.Config{Address: address, Client: client})
		if err != nil {
			return nil, err
		}
		query := func(text string) (model.Vector, error) {
			value, warnings, err := prometheusv1.NewAPI(server).Query(ctx, text, end)
			// Thanos and remote read succeed with a warning when a store is missing, and an hour is booked only once.
			if err == nil && slices.ContainsFunc(warnings, func(warning string) bool { return !strings.HasPrefix(warning, "PromQL ") }) {
				return nil, errors.New("it warns that its answer is incomplete")
			}
			samples, _ := value.(model.Vector)
			return samples, err
		}
		clusters, err := query(watchedClusters)
		if err != nil || len(clusters) == 0 {
			return nil, err
		}
		read := reading{}
		for _, sample := range clusters {
			read[string(sample.Metric["cluster"])] = map[string]showback.Amounts{}
		}
		for _, use := range uses {
			samples, err := query(use.query)
			if err != nil {
				return nil, err
			}
			for _, sample := range samples {
				if namespaces := read[string(sample.Metric["cluster"])]; namespaces != nil {
					cost := namespaces[string(sample.Metric["namespace"])]
					*use.figure(&cost) = decimal.Max(*use.figure(&cost), measured(float64(sample.Value)).Mul(*use.figure(&prices)))
					namespaces[string(sample.Metric["namespace"])] = cost
				}
			}
		}
		return read, nil
	}
}

// allocation is a namespace's hour, as OpenCost gives it.
type allocation struct {
	Properties struct{ Cluster, Namespace string }

	CPUCoreHours, RAMByteHours, GPUHours, PVByteHours float64
	CPUCost, RAMCost, GPUCost, PVCost, NetworkCost    float64
}

// openCostMeter reads OpenCost's allocations. With no prices it takes OpenCost's costs, and otherwise only that of the network.
func openCostMeter(client *http.Client, address string, prices *showback.Amounts) meter {
	return func(ctx context.Context, end time.Time) (reading, error) {
		endpoint, err := url.JoinPath(address, "allocation", "compute")
		if err != nil {
			return nil, err
		}
		query := url.Values{"aggregate": {"cluster,namespace"}, "window": {end.Add(-time.Hour).Format(time.RFC3339) + "," + end.Format(time.RFC3339)}}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("it answered %s", response.Status)
		}
		var answer struct{ Data []map[string]allocation }
		if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer); err != nil {
			return nil, fmt.Errorf("reading its answer: %w", err)
		}
		read := reading{}
		for _, set := range answer.Data {
			for _, a := range set {
				if read[a.Properties.Cluster] == nil {
					read[a.Properties.Cluster] = map[string]showback.Amounts{}
				}
				namespaces := read[a.Properties.Cluster]
				namespaces[a.Properties.Namespace] = namespaces[a.Properties.Namespace].Add(a.cost(prices))
			}
		}
		return read, nil
	}
}

func (a allocation) cost(prices *showback.Amounts) showback.Amounts {
	cost := showback.Amounts{CPU: measured(a.CPUCost), Memory: measured(a.RAMCost), GPU: measured(a.GPUCost), Storage: measured(a.PVCost)}
	if prices != nil {
		cost = prices.Mul(showback.Amounts{
			CPU: measured(a.CPUCoreHours), GPU: measured(a.GPUHours),
			Memory: showback.GiB(measured(a.RAMByteHours)), Storage: showback.GiB(measured(a.PVByteHours)),
		})
	}
	cost.Network = measured(a.NetworkCost)
	return cost
}
