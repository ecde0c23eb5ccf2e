// Package costs holds axle costs.
package costs

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/showback"
)

const (
	formatCSV = "csv"
	gapsShown = 5
)

var groupings = []string{showback.ByTenant, showback.ByNamespace, showback.ByCluster}

// Commands returns costs.
func Commands(env *command.Env) []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "costs",
		Short: "Show what tenants cost",
		Example: `  axle costs
  axle costs --tenant shop --by namespace,cluster --from 2027-01-01 --to 2027-02-01 -o csv`,
		Args: cobra.NoArgs,
	}
	var spec axlev1alpha1.CostQuerySpec
	now, flags, layouts := time.Now().UTC(), cmd.Flags(), []string{time.DateOnly, time.RFC3339}
	from := flags.Time("from", time.Time{}, layouts, "start of the period, as a date (UTC) or an RFC 3339 time; by default the first of this month")
	to := flags.Time("to", time.Time{}, layouts, "end of the period, which is not part of it; by default now")
	flags.StringVar(&spec.Tenant, "tenant", "", "only this tenant")
	flags.StringSliceVar(&spec.By, "by", groupings[:1], "a row for each: "+strings.Join(groupings, ", "))
	format := command.AddFormat(cmd, command.JSON, command.YAML, formatCSV)
	noHeaders := command.AddNoHeaders(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, by := range spec.By {
			if !slices.Contains(groupings, by) {
				return command.Usagef("--by: %q is not one of %s", by, strings.Join(groupings, ", "))
			}
		}
		spec.From = metav1.NewTime(cmp.Or(*from, time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)))
		spec.To = metav1.NewTime(cmp.Or(*to, now))
		hub, err := env.Hub()
		if err != nil {
			return err
		}
		report, err := showback.Ask(cmd.Context(), hub, spec)
		if err != nil {
			return err
		}
		if format.Structured() {
			return format.Encode(env.Out, report)
		}
		defer noteGaps(env, report.Gaps)
		if format.Name == formatCSV {
			return csv.NewWriter(env.Out).WriteAll(records(report.Rows, spec.By, !*noHeaders, decimal.Decimal.String))
		}
		return printTable(env, report, spec.By, !*noHeaders)
	}
	return []*cobra.Command{cmd}
}

func records(rows []showback.Row, by []string, headings bool, money func(decimal.Decimal) string) (all [][]string) {
	if headings {
		all = append(all, slices.Concat(by, []string{"cpu", "memory", "gpu", "storage", "network", "total", "complete"}))
	}
	for _, row := range rows {
		var record []string
		for _, name := range by {
			record = append(record, map[string]string{showback.ByTenant: row.Tenant, showback.ByNamespace: row.Namespace, showback.ByCluster: row.Cluster}[name])
		}
		for _, figure := range row.Fields() {
			record = append(record, money(*figure))
		}
		all = append(all, append(record, money(row.Total), strconv.FormatBool(!row.Incomplete)))
	}
	return all
}

func printTable(env *command.Env, report showback.Report, by []string, headings bool) error {
	env.Notef("From %s to %s", report.From.Format(time.RFC3339), report.To.Format(time.RFC3339))
	all := records(append(report.Rows, report.Total), by, headings, func(d decimal.Decimal) string { return d.StringFixed(2) })
	if len(by) > 0 {
		all[len(all)-1][0] = "(all)"
	}
	table := printers.GetNewTabWriter(env.Out)
	for i, record := range all {
		line := strings.Join(record, "\t") + "\n"
		if headings && i == 0 {
			line = strings.ToUpper(line)
		}
		_, _ = table.Write([]byte(line)) // Flush reports a failed write.
	}
	return table.Flush()
}

func noteGaps(env *command.Env, gaps []showback.Gap) {
	for _, gap := range gaps[:min(gapsShown, len(gaps))] {
		env.Notef("gap: no data on %s from %s to %s", cmp.Or(gap.Cluster, "any cluster"), gap.From.Format(time.RFC3339), gap.To.Format(time.RFC3339))
	}
	if len(gaps) > gapsShown {
		env.Notef("and %d more gaps; -o json lists them", len(gaps)-gapsShown)
	}
}
