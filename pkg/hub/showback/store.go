package showback

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

const connectTimeout = 10 * time.Second

// errNoStore refuses to keep the books where a restart would lose them.
var errNoStore = errors.New("the history of costs has nowhere to last: set spec.components.postgres, or run axle init --showback-claim NAME")

// store keeps the ledger that the IntegrationConfig names open.
type store struct {
	dir    string
	client client.Reader

	mu sync.Mutex
	// dsn is that of books, and empty for SQLite.
	dsn   string
	books *ledger.Ledger
}

func (s *store) open(ctx context.Context, config *tenantv1beta1.IntegrationConfig) (*ledger.Ledger, error) {
	dsn, err := s.connection(ctx, config)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.books != nil && s.dsn == dsn {
		return s.books, nil
	}
	s.close()
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if s.dsn = dsn; dsn == "" {
		s.books, err = ledger.OpenSQLite(ctx, filepath.Join(s.dir, "showback.db"))
	} else {
		s.books, err = ledger.OpenPostgres(ctx, dsn)
	}
	return s.books, err
}

func (s *store) close() {
	if s.books != nil {
		_ = s.books.Close() // Everything was committed.
		s.books = nil
	}
}

// Start closes the ledger when the hub stops.
func (s *store) Start(ctx context.Context) error {
	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close()
	return nil
}

func (s *store) connection(ctx context.Context, config *tenantv1beta1.IntegrationConfig) (string, error) {
	postgres := config.Spec.Components.Postgres
	if postgres == nil {
		if s.dir == "" {
			return "", errNoStore
		}
		return "", nil
	}
	ref := postgres.External.SecretRef
	if settings.Managed(&postgres.Component) {
		ref = settings.PostgresSecret
	}
	secret, err := settings.Secret(ctx, s.client, config, ref)
	if err != nil {
		return "", fmt.Errorf("spec.components.postgres: %w", err)
	}
	if dsn := strings.TrimSpace(string(secret["dsn"])); dsn != "" {
		return dsn, nil
	}
	if len(secret["host"]) == 0 {
		return "", fmt.Errorf("spec.components.postgres: Secret %s has neither the key dsn nor host", ref.Name)
	}
	var dsn string
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for _, key := range [][2]string{{"host", "host"}, {"port", "port"}, {"username", "user"}, {"password", "password"}, {"database", "dbname"}, {"sslmode", "sslmode"}} {
		if value := secret[key[0]]; len(value) > 0 {
			dsn += fmt.Sprintf("%s='%s' ", key[1], quote.Replace(string(value)))
		}
	}
	return dsn, nil
}
