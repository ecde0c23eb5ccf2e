package vault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/vault/api"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/integration/service"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
)

// proofSeconds is the life of the token that the hub shows to Vault: the least that Kubernetes issues.
const proofSeconds = 600

// session is a login by the auth method kubernetes, kept between passes.
type session struct {
	address, role, token string
	// renew is zero for a token that does not expire.
	renew time.Time
}

func (d *Driver) connect(ctx context.Context, p *pass) error {
	address, err := settings.Address(p.settings.AccessInfo.Address)
	if err != nil {
		return service.Invalid(field+".accessInfo.address", err)
	}
	client, err := api.NewClient(&api.Config{Address: address, HttpClient: p.HTTP, DisableRedirects: true, CheckRetry: refuseRedirect})
	if err != nil {
		return err
	}
	// The library takes these from the environment, but they were not given for this address.
	client.ClearToken()
	client.SetHeaders(http.Header{api.RequestHeaderName: {"true"}})
	p.vault = connection{client}

	login := d.loginAsHub
	if p.settings.AuthMethod == "token" {
		login = storedToken
	}
	token, err := login(ctx, p)
	p.Hide(token)
	client.SetToken(token)
	return err
}

// refuseRedirect fails a standby's redirect. The library takes one that it does not follow for an empty success,
// so another's policy would read as absent, and a deletion as done.
func refuseRedirect(_ context.Context, response *http.Response, err error) (retry bool, _ error) {
	if err == nil && response.StatusCode >= http.StatusMultipleChoices && response.StatusCode < http.StatusBadRequest {
		return false, errors.New("the server redirects, as a standby does that forwards no requests; give the address of the active node")
	}
	return false, err
}

func storedToken(ctx context.Context, p *pass) (string, error) {
	data, err := settings.Secret(ctx, p.Client, p.Config, p.settings.AccessInfo.SecretRef)
	if err != nil {
		return "", fmt.Errorf("%s.accessInfo.secretRef: %w", field, err)
	}
	value := data["token"]
	if len(data) == 1 {
		value = slices.Collect(maps.Values(data))[0]
	}
	token := strings.TrimSpace(string(value))
	if token == "" {
		return "", fmt.Errorf("%s.accessInfo.secretRef: the Secret needs the key token", field)
	}
	return token, nil
}

func (d *Driver) loginAsHub(ctx context.Context, p *pass) (string, error) {
	address, role := p.vault.Address(), p.settings.AccessInfo.RoleName
	if role == "" {
		return "", service.Invalid(field+".accessInfo.roleName", errors.New("is required by the auth method kubernetes"))
	}
	if s := d.session; s.address == address && s.role == role && (s.renew.IsZero() || time.Now().Before(s.renew)) {
		return s.token, nil
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: deploy.HubNamespace, Name: deploy.HubName}}
	proof := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(proofSeconds))}}
	if err := p.Client.SubResource("token").Create(ctx, account, proof); err != nil {
		return "", fmt.Errorf("requesting a token for the hub's account: %w", err)
	}
	p.Hide(proof.Status.Token)
	answer, err := p.vault.Logical().WriteWithContext(ctx, "auth/kubernetes/login", map[string]any{"role": role, "jwt": proof.Status.Token})
	if err == nil && (answer == nil || answer.Auth == nil) {
		err = errors.New("gave no token")
	}
	if err != nil {
		return "", fmt.Errorf("login as role %s: %w", role, brief(err))
	}
	d.session = session{address: address, role: role, token: answer.Auth.ClientToken}
	if life := time.Duration(answer.Auth.LeaseDuration) * time.Second; life > 0 {
		d.session.renew = time.Now().Add(life * 2 / 3)
	}
	return d.session.token, nil
}

// connection is Vault's client with typed answers and short errors.
type connection struct{ *api.Client }

func (c connection) read(ctx context.Context, path string, into any) (found bool, err error) {
	answer, err := c.Logical().ReadWithContext(ctx, path)
	if err != nil || answer == nil || answer.Data == nil {
		return false, brief(err)
	}
	return true, decode(answer, into)
}

func (c connection) write(ctx context.Context, path string, body map[string]any, into any) error {
	answer, err := c.Logical().WriteWithContext(ctx, path, body)
	if err != nil || answer == nil || into == nil {
		return brief(err)
	}
	return decode(answer, into)
}

func (c connection) delete(ctx context.Context, path string) error {
	_, err := c.Logical().DeleteWithContext(ctx, path)
	return brief(err)
}

func decode(answer *api.Secret, into any) error {
	content, err := json.Marshal(answer.Data)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

var errDenied = errors.New("permission denied")

func denied(err error) bool { return errors.Is(err, errDenied) }

// brief turns the library's paragraph into a line.
func brief(err error) error {
	refusal, ok := errors.AsType[*api.ResponseError](err)
	if !ok {
		return err
	}
	cause := strings.Join(strings.Fields(strings.Join(refusal.Errors, "; ")), " ")
	if refusal.RawError {
		// A proxy's page, which may hold anything.
		cause = http.StatusText(refusal.StatusCode)
	}
	switch refusal.StatusCode {
	case http.StatusBadRequest:
		return fmt.Errorf("%w: %s", service.ErrRejected, cause)
	case http.StatusForbidden:
		return fmt.Errorf("%s %s: %w", refusal.HTTPMethod, refusal.URL, errDenied)
	}
	return fmt.Errorf("%s %s: %d %s", refusal.HTTPMethod, refusal.URL, refusal.StatusCode, cause)
}
