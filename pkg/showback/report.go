package showback

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// What rows can be told apart by.
const (
	ByTenant    = "tenant"
	ByNamespace = "namespace"
	ByCluster   = "cluster"
)

// Account is what a cost is booked to.
type Account struct {
	Tenant    string `json:"tenant,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Cluster   string `json:"cluster,omitempty"`
}

// Row is what an account, or a group of them, cost.
type Row struct {
	Account
	Amounts
	Total decimal.Decimal `json:"total"`
	// Incomplete says that a gap touches the row, so its cost may be too low.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Gap is a time for which nothing is known of a cluster, or with no cluster, of any.
type Gap struct {
	Cluster string    `json:"cluster,omitempty"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
}

// Report is what a period cost.
type Report struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Rows  []Row     `json:"rows"`
	Total Row       `json:"total"`
	Gaps  []Gap     `json:"gaps"`
}

// NewReport sums costs into rows, dearest first. It keeps only the gaps that concern them.
func NewReport(from, to time.Time, costs map[Account]Amounts, gaps []Gap, by []string) Report {
	report := Report{From: from, To: to, Rows: []Row{}, Gaps: []Gap{}}
	gapped, concerned := map[string]bool{}, map[string]bool{"": true}
	for _, gap := range gaps {
		gapped[gap.Cluster] = true
	}
	rows := map[Account]Row{}
	for account, cost := range costs {
		concerned[account.Cluster] = true
		key := account.keeping(by)
		row := rows[key]
		rows[key] = Row{Account: key, Amounts: row.Add(cost), Incomplete: row.Incomplete || gapped[""] || gapped[account.Cluster]}
	}
	for row := range maps.Values(rows) {
		row.Total, report.Total.Amounts = row.Sum(), report.Total.Add(row.Amounts)
		if len(by) > 0 && (!row.IsZero() || row.Incomplete) {
			report.Rows = append(report.Rows, row)
		}
	}
	slices.SortFunc(report.Rows, func(a, b Row) int {
		return cmp.Or(b.Total.Cmp(a.Total), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Cluster, b.Cluster))
	})
	for _, gap := range gaps {
		if concerned[gap.Cluster] {
			report.Gaps = append(report.Gaps, gap)
		}
	}
	slices.SortFunc(report.Gaps, func(a, b Gap) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Cluster, b.Cluster)) })
	report.Total.Total, report.Total.Incomplete = report.Total.Sum(), len(report.Gaps) > 0
	return report
}

func (a Account) keeping(by []string) Account {
	for name, part := range map[string]*string{ByTenant: &a.Tenant, ByNamespace: &a.Namespace, ByCluster: &a.Cluster} {
		if !slices.Contains(by, name) {
			*part = ""
		}
	}
	return a
}

// Pack compresses a report for a CostQuery's status.
func (r Report) Pack() ([]byte, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(writer).Encode(r), writer.Close())
	return packed.Bytes(), err
}

// Unpack reads what Pack wrote.
func Unpack(packed []byte) (report Report, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(reader).Decode(&report)
	}
	return report, err
}
