package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/axlefleet/axle/pkg/showback"
)

// Cluster is how far a cluster's books go.
type Cluster struct {
	FirstSeen, KnownUntil time.Time
	// Pace is the length of its latest entry, or zero once the cluster has left.
	Pace time.Duration
}

type span struct {
	account     int64
	since       time.Time
	rate, total showback.Amounts
}

func (s span) totalAt(t time.Time) showback.Amounts {
	if !t.After(s.since) {
		return s.total
	}
	return s.total.Add(s.rate.Scale(showback.Hours(s.since, t)))
}

// figures points to the money columns of axle_spans, in order.
func (s *span) figures() []any {
	var figures []any
	for _, amounts := range []*showback.Amounts{&s.rate, &s.total} {
		for _, figure := range amounts.Fields() {
			figures = append(figures, figure)
		}
	}
	return figures
}

func unix(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

func earlier(a, b time.Time) time.Time { return unix(min(a.Unix(), b.Unix())) }

func later(a, b time.Time) time.Time { return unix(max(a.Unix(), b.Unix())) }

// spansAt returns the span in force at a time for each account that passes the condition, whose one parameter is $2.
func spansAt(ctx context.Context, tx *sql.Tx, at time.Time, condition, value string) (map[showback.Account]span, error) {
	var (
		account showback.Account
		s       span
		since   int64
	)
	spans := map[showback.Account]span{}
	err := scan(ctx, tx, `
SELECT a.cluster, a.tenant, a.namespace, s.* FROM axle_accounts a CROSS JOIN axle_spans s
WHERE s.account = a.id AND s.since = (SELECT MAX(since) FROM axle_spans WHERE account = a.id AND since <= $1) AND `+condition,
		[]any{at.Unix(), value}, append([]any{&account.Cluster, &account.Tenant, &account.Namespace, &s.account, &since}, s.figures()...),
		func() {
			s.since = unix(since)
			spans[account] = s
		})
	return spans, err
}

func readClusters(ctx context.Context, tx *sql.Tx) (map[string]Cluster, error) {
	var name string
	var first, until, pace int64
	clusters := map[string]Cluster{}
	err := scan(ctx, tx, `SELECT name, first_seen, known_until, pace FROM axle_clusters`, nil, []any{&name, &first, &until, &pace}, func() {
		clusters[name] = Cluster{unix(first), unix(until), time.Duration(pace) * time.Second}
	})
	return clusters, err
}

// Clusters returns every cluster that has been booked.
func (l *Ledger) Clusters(ctx context.Context) (clusters map[string]Cluster, err error) {
	err = l.transact(ctx, nil, func(tx *sql.Tx) error {
		clusters, err = readClusters(ctx, tx)
		return err
	})
	return clusters, err
}

// Query asks for the costs of a period that is not in the future, for one tenant or for all.
type Query struct {
	From, To time.Time
	Tenant   string
	By       []string
}

// Report answers a query.
func (l *Ledger) Report(ctx context.Context, q Query) (report showback.Report, err error) {
	from, to := q.From.UTC().Truncate(showback.Step), q.To.UTC().Truncate(showback.Step)
	err = l.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead}, func(tx *sql.Tx) error {
		clusters, err := readClusters(ctx, tx)
		if err != nil {
			return err
		}
		const ofTenant = `$2 IN ('', a.tenant)`
		first, err := spansAt(ctx, tx, from, ofTenant, q.Tenant)
		if err != nil {
			return err
		}
		last, err := spansAt(ctx, tx, to, ofTenant, q.Tenant)
		if err != nil {
			return err
		}
		costs := make(map[showback.Account]showback.Amounts, len(last))
		for account, s := range last {
			known := clusters[account.Cluster].KnownUntil
			costs[account] = s.totalAt(earlier(to, known)).Sub(first[account].totalAt(earlier(from, known)))
		}
		gaps, err := readGaps(ctx, tx, clusters, from, to)
		report = showback.NewReport(from, to, costs, gaps, q.By)
		return err
	})
	return report, err
}

// readGaps adds to the recorded gaps the time before any booking, and that since a cluster's next entry fell due.
func readGaps(ctx context.Context, tx *sql.Tx, clusters map[string]Cluster, from, to time.Time) ([]showback.Gap, error) {
	var gaps []showback.Gap
	add := func(cluster string, since, until time.Time) {
		if since, until = later(since, from), earlier(until, to); since.Before(until) {
			gaps = append(gaps, showback.Gap{Cluster: cluster, From: since, To: until})
		}
	}
	began := to
	for name, cluster := range clusters {
		began = earlier(began, cluster.FirstSeen)
		if cluster.Pace > 0 && to.After(cluster.KnownUntil.Add(cluster.Pace)) {
			add(name, cluster.KnownUntil, to)
		}
	}
	add("", from, began)
	var cluster string
	var since, until int64
	err := scan(ctx, tx, `SELECT cluster, since, until FROM axle_gaps WHERE until > $1 AND since < $2`,
		[]any{from.Unix(), to.Unix()}, []any{&cluster, &since, &until}, func() { add(cluster, unix(since), unix(until)) })
	return gaps, err
}
