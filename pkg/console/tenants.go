package console

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shopspring/decimal"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/showback"
)

const costRowsShown = 12

// periods are those that costs can be shown for. The first is the default.
var periods = []string{"This month", "Last month", "Last 7 days", "Last 24 hours"}

func (s *Server) tenants(p *page) error {
	all, err := p.hub.Tenants(p.Context())
	if err != nil {
		return err
	}
	var charts []chart
	if len(all.Items) > 0 && p.seesAllTenants() {
		charts = append(charts, s.chart(p, "", showback.ByTenant))
	}
	p.show("Tenants", "Tenants", "tenants", map[string]any{
		"Charts": charts, "Periods": periods,
		"Table": tableOf(p, all.Items, func(t explain.Tenant) (explain.State, string) { return t.State, t.Name + " " + t.Description }),
	}, all.Gaps)
	return nil
}

// seesAllTenants tells a viewer of every tenant, who may ask what all of them cost, from a member of some.
func (p *page) seesAllTenants() bool {
	return p.client.List(p.Context(), &tenantv1.TenantList{}, client.Limit(1)) == nil
}

func (s *Server) tenant(p *page) error {
	d, err := deliveryOf(p, explain.Ref{Kind: "Tenant", Name: p.PathValue("name")})
	if err != nil {
		return err
	}
	all, err := p.hub.Tenants(p.Context())
	if err != nil {
		return err
	}
	tenant := explain.Tenant{Application: d.Application}
	if at := slices.IndexFunc(all.Items, func(t explain.Tenant) bool { return t.Name == d.Name }); at >= 0 {
		tenant = all.Items[at]
	}
	p.show("Tenants", d.Name, "tenant", map[string]any{
		"Tenant": tenant, "Delivered": d, "Periods": periods,
		"Charts": []chart{s.chart(p, d.Name, showback.ByNamespace), s.chart(p, d.Name, showback.ByCluster)},
	}, all.Gaps)
	return nil
}

type costQuestion struct{ tenant, by, period string }

func (q costQuestion) spec(now time.Time) axlev1.CostQuerySpec {
	from, to := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC), now
	switch slices.Index(periods, q.period) {
	case 1:
		from, to = from.AddDate(0, -1, 0), from
	case 2:
		from = now.AddDate(0, 0, -7)
	case 3:
		from = now.AddDate(0, 0, -1)
	}
	return axlev1.CostQuerySpec{From: metav1.NewTime(from), To: metav1.NewTime(to), Tenant: q.tenant, By: []string{q.by}}
}

// costAnswer is empty until the hub has answered.
type costAnswer = atomic.Pointer[chart]

// chart is what some accounts cost, dearest first.
type chart struct {
	By      string
	Pending bool
	Fault   error
	Total   showback.Row
	Rows    []costRow
	// Omitted counts the cheaper rows.
	Omitted int
}

type costRow struct {
	showback.Row
	Parts []costPart
}

// costPart is one resource's part of a bar, whose Start and Width are in percent of the longest.
type costPart struct {
	Name         string
	Cost         decimal.Decimal
	Start, Width float64
}

// chart never waits for the hub: the page is updated when the answer comes. Costs change once a step, so it is kept that long.
func (s *Server) chart(p *page, tenant, by string) chart {
	question := costQuestion{tenant, by, periods[max(slices.Index(periods, p.Query.Get("period")), 0)]}
	answer := p.costs.get(question, showback.Step, func() *costAnswer {
		answer := &costAnswer{}
		go func() {
			report, err := showback.Ask(context.WithoutCancel(p.Context()), p.client, question.spec(time.Now().UTC()))
			answer.Store(&chart{By: by, Fault: err, Total: report.Total, Rows: costRows(report.Rows), Omitted: max(len(report.Rows)-costRowsShown, 0)})
			s.store.touch()
		}()
		return answer
	})
	return *cmp.Or(answer.Load(), &chart{By: by, Pending: true})
}

func costRows(rows []showback.Row) (all []costRow) {
	for _, row := range rows[:min(len(rows), costRowsShown)] {
		r, start := costRow{Row: row}, 0.0
		for i, name := range []string{"CPU", "Memory", "GPU", "Storage", "Network"} {
			if cost := *row.Fields()[i]; cost.IsPositive() && rows[0].Total.IsPositive() {
				width := 100 * cost.Div(rows[0].Total).InexactFloat64()
				r.Parts, start = append(r.Parts, costPart{name, cost, start, width}), start+width
			}
		}
		all = append(all, r)
	}
	return all
}
