package source

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// appTokens keeps GitHub App installation tokens, which last an hour.
type appTokens struct {
	mu     sync.Mutex
	tokens map[installation]appToken
}

type installation struct {
	api string
	app GitHubApp
}

type appToken struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a *appTokens) get(ctx context.Context, repository *url.URL, c Credentials) (string, error) {
	api := gitHubAPI(repository)
	key := installation{api.String(), c.GitHubApp}
	a.mu.Lock()
	maps.DeleteFunc(a.tokens, func(_ installation, t appToken) bool { return time.Until(t.ExpiresAt) < 10*time.Minute })
	token, ok := a.tokens[key]
	a.mu.Unlock()
	if ok {
		return token.Token, nil
	}

	token, err := requestAppToken(ctx, api, c)
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tokens == nil {
		a.tokens = map[installation]appToken{}
	}
	a.tokens[key] = token
	return token.Token, nil
}

// gitHubAPI returns the API of github.com, of a ghe.com tenant or of an
// Enterprise Server.
func gitHubAPI(repository *url.URL) *url.URL {
	if host := strings.ToLower(repository.Hostname()); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return &url.URL{Scheme: "https", Host: "api." + host, Path: "/"}
	}
	return &url.URL{Scheme: repository.Scheme, Host: repository.Host, Path: "/api/v3"}
}

func requestAppToken(ctx context.Context, api *url.URL, c Credentials) (token appToken, err error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(c.GitHubApp.PrivateKey))
	if err != nil {
		return token, fmt.Errorf("reading the private key: %w", err)
	}
	// GitHub allows ten minutes; the margins are for clock drift.
	assertion, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    c.GitHubApp.ID,
		IssuedAt:  jwt.NewNumericDate(time.Now().Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(5 * time.Minute)),
	}).SignedString(key)
	if err != nil {
		return token, err
	}
	c.AuthHeader = "Bearer " + assertion
	w, err := newWeb(ctx, api, c)
	if err != nil {
		return token, err
	}
	address := api.JoinPath("app/installations", url.PathEscape(c.GitHubApp.InstallationID), "access_tokens")
	response, err := w.do(ctx, http.MethodPost, address, http.Header{"Accept": {"application/vnd.github+json"}}, nil)
	if err != nil {
		return token, err
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&token)
	return token, err
}
