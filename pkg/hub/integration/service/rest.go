package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
)

const (
	maxAnswerBytes = 16 << 20
	maxCauseBytes  = 200
)

var (
	// ErrNotFound is an answer of 404.
	ErrNotFound = errors.New("404 Not Found")
	// ErrUnauthorized is an answer of 401.
	ErrUnauthorized = errors.New("401 Unauthorized")
)

// Login is a service's address and its administrator's password.
type Login struct{ URL, Username, Password string }

// Login reads the endpoint of the service that is configured at a field, such as spec.nexus.
func (p *Pass) Login(ctx context.Context, field string, service tenantv1beta1.Service) (Login, error) {
	address, err := settings.Address(service.Endpoint.URL)
	if err != nil {
		return Login{}, Invalid(field+".endpoint.url", err)
	}
	if service.SSO.AccessorID != "" {
		p.Refuse("%s.sso.accessorID has a meaning only for Vault", field)
	}
	data, err := settings.Secret(ctx, p.Client, p.Config, service.Endpoint.SecretReference)
	if err != nil {
		return Login{}, fmt.Errorf("%s.endpoint.secretReference: %w", field, err)
	}
	login := Login{URL: address, Username: strings.TrimSpace(string(data["username"])), Password: strings.TrimRight(string(data["password"]), "\r\n")}
	if login.Username == "" || login.Password == "" {
		return Login{}, fmt.Errorf("%s.endpoint.secretReference: the Secret needs the keys username and password", field)
	}
	p.Hide(login.Password)
	return login, nil
}

// Call sends body as JSON, unless it is nil, and reads the answer as Do does.
func (p *Pass) Call(ctx context.Context, method, address, authorization string, body, answer any) error {
	var content []byte
	if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", authorization)
	return p.Do(request, answer)
}

// Do sends a request and decodes the JSON that comes back into answer, unless that is nil.
func (p *Pass) Do(request *http.Request, answer any) error {
	request.Header.Set("Accept", "application/json")
	response, err := p.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	what := request.Method + " " + request.URL.Path
	switch code := response.StatusCode; {
	case err != nil:
		return err
	case code == http.StatusNotFound:
		return fmt.Errorf("%s: %w", what, ErrNotFound)
	case code == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w", what, ErrUnauthorized)
	case code == http.StatusBadRequest || code == http.StatusConflict:
		p.mu.Lock()
		defer p.mu.Unlock()
		return fmt.Errorf("%w: %.*s", ErrRejected, maxCauseBytes, p.redact(string(content)))
	case code >= http.StatusMultipleChoices:
		return fmt.Errorf("%s: %d %s", what, code, http.StatusText(code))
	case answer == nil:
		return nil
	}
	if err := json.Unmarshal(content, answer); err != nil {
		return fmt.Errorf("%s: the answer is not the JSON expected: %w", what, err)
	}
	return nil
}

// IgnoreNotFound drops ErrNotFound.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
