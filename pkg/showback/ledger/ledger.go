// Package ledger stores what tenants cost, in SQLite or PostgreSQL.
//
// An account's history is a series of spans. A span holds an hourly rate and the running total at its start, and a new
// one is written only when the rate changes. So a steady namespace takes one row, any period costs two look-ups an
// account, and no later price can reach what was booked.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // Registers the driver.
)

// migrations are applied in order, each once, and never edited. Times are Unix seconds.
// Money is text, since SQLite would turn a NUMERIC into a float.
var migrations = []string{`
CREATE TABLE axle_clusters (name TEXT PRIMARY KEY, first_seen BIGINT NOT NULL, known_until BIGINT NOT NULL, pace BIGINT NOT NULL);
CREATE TABLE axle_gaps (cluster TEXT NOT NULL, since BIGINT NOT NULL, until BIGINT NOT NULL, PRIMARY KEY (until, cluster));
CREATE TABLE axle_accounts (id BIGINT PRIMARY KEY, cluster TEXT NOT NULL, tenant TEXT NOT NULL, namespace TEXT NOT NULL, UNIQUE (cluster, tenant, namespace));
CREATE TABLE axle_spans (
	account BIGINT NOT NULL, since BIGINT NOT NULL,
	cpu_rate TEXT NOT NULL, memory_rate TEXT NOT NULL, gpu_rate TEXT NOT NULL, storage_rate TEXT NOT NULL, network_rate TEXT NOT NULL,
	cpu_total TEXT NOT NULL, memory_total TEXT NOT NULL, gpu_total TEXT NOT NULL, storage_total TEXT NOT NULL, network_total TEXT NOT NULL,
	PRIMARY KEY (account, since));
`}

// Ledger is an open database.
type Ledger struct{ db *sql.DB }

// OpenSQLite opens or creates a database file.
func OpenSQLite(ctx context.Context, path string) (*Ledger, error) {
	address := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: "_pragma=journal_mode(WAL)&_pragma=busy_timeout(30000)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	return open(ctx, db)
}

// OpenPostgres connects with a URL or a list of keyword=value.
func OpenPostgres(ctx context.Context, dsn string) (*Ledger, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		// The driver's message quotes the text, and cannot always find the password to hide it.
		return nil, errors.New("the connection settings are not valid")
	}
	return open(ctx, stdlib.OpenDB(*config))
}

func open(ctx context.Context, db *sql.DB) (*Ledger, error) {
	l := &Ledger{db}
	if err := l.transact(ctx, nil, func(tx *sql.Tx) error { return migrate(ctx, tx) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return l, nil
}

func migrate(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS axle_migrations (version BIGINT PRIMARY KEY)`); err != nil {
		return err
	}
	var version int
	if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM axle_migrations`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("the database has schema version %d, and this hub knows %d; upgrade the hub", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.ExecContext(ctx, migrations[version]); err != nil {
			return fmt.Errorf("migrating to schema version %d: %w", version+1, err)
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO axle_migrations VALUES ($1)`, version+1); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the database.
func (l *Ledger) Close() error { return l.db.Close() }

func (l *Ledger) transact(ctx context.Context, options *sql.TxOptions, do func(*sql.Tx) error) error {
	tx, err := l.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// scan calls row after each result has been read into the targets.
func scan(ctx context.Context, tx *sql.Tx, query string, args, targets []any, row func()) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}
