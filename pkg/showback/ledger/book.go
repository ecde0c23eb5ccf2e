package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/axlefleet/axle/pkg/showback"
)

// Entry is what one cluster's accounts cost an hour, over a period of whole steps. An account left out cost nothing.
type Entry struct {
	Cluster  string
	From, To time.Time
	Rates    map[showback.Account]showback.Amounts
}

// Book appends entries, all or none. Time that a cluster's books already cover is passed over, so nothing counts twice;
// time between their end and the entry becomes a gap.
func (l *Ledger) Book(ctx context.Context, entries ...Entry) error {
	return l.transact(ctx, nil, func(tx *sql.Tx) error {
		// A write first, so that a second writer waits here and then reads what the first one booked.
		if _, err := tx.ExecContext(ctx, `UPDATE axle_migrations SET version = version`); err != nil {
			return err
		}
		clusters, err := readClusters(ctx, tx)
		b := &booking{tx: tx, clusters: clusters}
		if err == nil {
			err = tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM axle_accounts`).Scan(&b.lastAccount)
		}
		for _, entry := range entries {
			if err == nil {
				err = b.book(ctx, entry)
			}
		}
		return err
	})
}

// Retire notes that no more is expected of a cluster.
func (l *Ledger) Retire(ctx context.Context, cluster string) error {
	_, err := l.db.ExecContext(ctx, `UPDATE axle_clusters SET pace = 0 WHERE name = $1`, cluster)
	return err
}

type booking struct {
	tx          *sql.Tx
	clusters    map[string]Cluster
	lastAccount int64
}

func (b *booking) book(ctx context.Context, entry Entry) error {
	cluster, known := b.clusters[entry.Cluster]
	if !known {
		cluster = Cluster{FirstSeen: entry.From, KnownUntil: entry.From}
	}
	if !entry.To.After(cluster.KnownUntil) {
		return nil
	}
	spans, err := spansAt(ctx, b.tx, entry.To, `a.cluster = $2`, entry.Cluster)
	if err != nil {
		return err
	}
	if entry.From.After(cluster.KnownUntil) {
		if err := b.changeRates(ctx, spans, cluster.KnownUntil, nil); err != nil {
			return err
		}
		if cluster.Pace > 0 {
			_, err := b.tx.ExecContext(ctx, `INSERT INTO axle_gaps VALUES ($1, $2, $3)`, entry.Cluster, cluster.KnownUntil.Unix(), entry.From.Unix())
			if err != nil {
				return err
			}
		}
	}
	if err := b.changeRates(ctx, spans, later(entry.From, cluster.KnownUntil), entry.Rates); err != nil {
		return err
	}
	cluster.KnownUntil, cluster.Pace = entry.To, entry.To.Sub(entry.From)
	b.clusters[entry.Cluster] = cluster
	_, err = b.tx.ExecContext(ctx, `INSERT INTO axle_clusters VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE SET known_until = $3, pace = $4`,
		entry.Cluster, cluster.FirstSeen.Unix(), cluster.KnownUntil.Unix(), int64(cluster.Pace.Seconds()))
	return err
}

// changeRates starts a span for each account whose rate differs, and keeps spans up to date.
func (b *booking) changeRates(ctx context.Context, spans map[showback.Account]span, at time.Time, rates map[showback.Account]showback.Amounts) error {
	for account, rate := range rates {
		if _, open := spans[account]; open || rate.IsZero() {
			continue
		}
		b.lastAccount++
		spans[account] = span{account: b.lastAccount, since: at}
		_, err := b.tx.ExecContext(ctx, `INSERT INTO axle_accounts VALUES ($1, $2, $3, $4)`, b.lastAccount, account.Cluster, account.Tenant, account.Namespace)
		if err != nil {
			return err
		}
	}
	for account, s := range spans {
		if s.rate.Sub(rates[account]).IsZero() {
			continue
		}
		next := span{account: s.account, since: at, rate: rates[account], total: s.totalAt(at)}
		spans[account] = next
		_, err := b.tx.ExecContext(ctx, `INSERT INTO axle_spans VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			append([]any{next.account, at.Unix()}, next.figures()...)...)
		if err != nil {
			return err
		}
	}
	return nil
}
