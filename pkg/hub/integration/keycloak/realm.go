package keycloak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/axlefleet/axle/pkg/hub/integration/service"
)

const pageSize = 100

// realm is the admin API of one realm, for one pass. It logs in on first use.
type realm struct {
	pass  *service.Pass
	login service.Login
	name  string

	sessionMu   sync.Mutex
	base, token string

	clientsMu sync.Mutex
	clients   map[string]string
}

func newRealm(pass *service.Pass, login service.Login, name string) *realm {
	return &realm{pass: pass, login: login, name: name, clients: map[string]string{}}
}

// call logs in again once if it must: an administrator's token lasts a minute.
func (r *realm) call(ctx context.Context, method, path string, body, answer any) (err error) {
	var base, token string
	for range 2 {
		if base, token, err = r.session(ctx, token); err != nil {
			return err
		}
		err = r.pass.Call(ctx, method, base+"/admin/realms/"+url.PathEscape(r.name)+path, "Bearer "+token, body, answer)
		if !errors.Is(err, service.ErrUnauthorized) {
			break
		}
	}
	return err
}

// session returns a token other than the expired one.
func (r *realm) session(ctx context.Context, expired string) (base, token string, err error) {
	r.sessionMu.Lock()
	defer r.sessionMu.Unlock()
	if r.token != "" && r.token != expired {
		return r.base, r.token, nil
	}
	// RHSSO 7, and Keycloak up to 16, serve under /auth.
	for _, r.base = range []string{r.login.URL, r.login.URL + "/auth"} {
		if r.token, err = r.requestToken(ctx); !errors.Is(err, service.ErrNotFound) {
			break
		}
	}
	if errors.Is(err, service.ErrNotFound) || errors.Is(err, service.ErrRejected) {
		// Not wrapped: those errors would speak of the object in hand.
		err = errors.New("login " + err.Error())
	}
	return r.base, r.token, err
}

func (r *realm) requestToken(ctx context.Context) (string, error) {
	form := url.Values{"grant_type": {"password"}, "client_id": {"admin-cli"}, "username": {r.login.Username}, "password": {r.login.Password}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.base+"/realms/master/protocol/openid-connect/token", strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	var answer struct {
		Token string `json:"access_token"`
	}
	err = r.pass.Do(request, &answer)
	r.pass.Hide(answer.Token)
	return answer.Token, err
}

// clientID is empty if the realm has no such client. It is fit for a path.
func (r *realm) clientID(ctx context.Context, name string) (string, error) {
	r.clientsMu.Lock()
	defer r.clientsMu.Unlock()
	if id, known := r.clients[name]; known {
		return id, nil
	}
	var found []struct{ ID, ClientID string }
	if err := r.call(ctx, http.MethodGet, "/clients?clientId="+url.QueryEscape(name), nil, &found); err != nil {
		return "", err
	}
	r.clients[name] = ""
	for _, client := range found {
		if client.ClientID == name {
			r.clients[name] = url.PathEscape(client.ID)
		}
	}
	return r.clients[name], nil
}

// member is a user or a group.
type member struct{ ID, Username, Path string }

func (m member) name() string { return cmp.Or(strings.ToLower(m.Username), m.Path) }

func (r *realm) list(ctx context.Context, path string) (all []member, err error) {
	for {
		var page []member
		if err := r.call(ctx, http.MethodGet, fmt.Sprintf("%s?first=%d&max=%d", path, len(all), pageSize), nil, &page); err != nil {
			return nil, err
		}
		if all = append(all, page...); len(page) != pageSize {
			return all, nil
		}
	}
}

// finder returns a member's ID, or nothing if the realm lacks it.
type finder func(ctx context.Context, name string) (string, error)

func (r *realm) findUser(ctx context.Context, name string) (string, error) {
	var found []member
	err := r.call(ctx, http.MethodGet, "/users?exact=true&username="+url.QueryEscape(name), nil, &found)
	for _, user := range found {
		// Old servers ignore exact.
		if user.name() == name {
			return user.ID, nil
		}
	}
	return "", err
}

func (r *realm) findGroup(ctx context.Context, path string) (string, error) {
	segments := strings.Split(path, "/")
	for i, segment := range segments[1:] {
		if strings.Trim(segment, ".") == "" {
			return "", nil
		}
		segments[i+1] = url.PathEscape(segment)
	}
	var found member
	if err := r.call(ctx, http.MethodGet, "/group-by-path"+strings.Join(segments, "/"), nil, &found); err != nil || found.Path != path {
		return "", service.IgnoreNotFound(err)
	}
	return found.ID, nil
}
