package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/showback"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func step(i int) time.Time { return start.Add(time.Duration(i) * showback.Step) }

func open(t testing.TB) *ledger.Ledger {
	t.Helper()
	books, err := ledger.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "a ?#.db"))
	testbed.Must(t, err)
	t.Cleanup(func() { _ = books.Close() })
	return books
}

// The model is a cost for each step, set by the first entry that covers it.
func TestAnyPeriodCostsTheSumOfItsSteps(t *testing.T) {
	for seed := range uint64(10) {
		random, books := rand.New(rand.NewPCG(seed, 0)), open(t)
		account := showback.Account{Cluster: "c", Tenant: "t", Namespace: "n"}
		model, end := map[int]int64{}, 0
		for i := range 30 {
			from := max(0, end+random.IntN(7)-3) * min(i, 1)
			to, rate := from+1+random.IntN(4), random.Int64N(3)
			testbed.Must(t, books.Book(t.Context(), ledger.Entry{
				Cluster: "c", From: step(from), To: step(to), Rates: map[showback.Account]showback.Amounts{account: {CPU: decimal.NewFromInt(rate)}},
			}))
			for s := max(from, end); s < to; s++ {
				model[s] = rate
			}
			end = max(end, to)
		}
		for range 30 {
			from := random.IntN(end)
			to := from + random.IntN(end-from+1)
			var sum int64
			var missing time.Duration
			for s := from; s < to; s++ {
				rate, booked := model[s]
				if sum += rate; !booked {
					missing += showback.Step
				}
			}
			report, err := books.Report(t.Context(), ledger.Query{From: step(from), To: step(to)})
			testbed.Must(t, err)
			for _, gap := range report.Gaps {
				missing -= gap.To.Sub(gap.From)
			}
			if want := decimal.New(sum*5, -2); !report.Total.Total.Equal(want) || missing != 0 {
				t.Fatalf("seed %d, steps %d to %d: cost %s, want %s; gaps are off by %s", seed, from, to, report.Total.Total, want, missing)
			}
		}
	}
}

// BenchmarkMonthReport reports on 5,000 namespaces whose requests changed every day.
func BenchmarkMonthReport(b *testing.B) {
	books := open(b)
	for day := range 31 {
		var entries []ledger.Entry
		for c := range 50 {
			entry := ledger.Entry{Cluster: fmt.Sprint("c", c), From: start.AddDate(0, 0, day), To: start.AddDate(0, 0, day+1), Rates: map[showback.Account]showback.Amounts{}}
			for n := range 100 {
				rate := decimal.New(int64(31611*(1+day+n)), -6)
				entry.Rates[showback.Account{Cluster: entry.Cluster, Tenant: fmt.Sprint("t", n/5), Namespace: fmt.Sprint("n", n)}] = showback.Amounts{CPU: rate, Memory: showback.GiB(rate)}
			}
			entries = append(entries, entry)
		}
		testbed.Must(b, books.Book(b.Context(), entries...))
	}
	for b.Loop() {
		report, err := books.Report(b.Context(), ledger.Query{From: start, To: start.AddDate(0, 1, 0), By: []string{showback.ByNamespace, showback.ByCluster}})
		testbed.Must(b, err)
		if _, err := report.Pack(); err != nil || len(report.Rows) != 5000 {
			b.Fatal(err, len(report.Rows))
		}
	}
}
