package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/apis"
	"github.com/axlefleet/axle/pkg/explain"
)

const (
	// attemptCookie, with the state as a suffix, lets several tabs sign in at once.
	attemptCookie = "attempt-"
	attemptLife   = 10 * time.Minute
	// reserved starts the names of Kubernetes' own users and groups, which no issuer may hand out.
	reserved = "system:"
)

// OIDC says how people sign in. The claims and prefixes mean what they do to kube-apiserver.
type OIDC struct {
	// PublicURL is where browsers reach the console. It may have a path.
	PublicURL                      string
	Issuer, ClientID, ClientSecret string
	Scopes                         []string
	UsernameClaim, UsernamePrefix  string
	GroupsClaim, GroupsPrefix      string
}

// relyingParty signs people in with the authorization code flow and PKCE.
type relyingParty struct {
	*Server
	options  OIDC
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
}

// Shared returns a console that people sign in to. The user of config needs the ClusterRole axle-console.
func Shared(ctx context.Context, config *rest.Config, options OIDC) (*Server, error) {
	public, err := secureURL("the public URL", options.PublicURL)
	if err != nil {
		return nil, err
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: requestTimeout}), options.Issuer)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration of issuer %s: %w", options.Issuer, err)
	}
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offers); err != nil {
		return nil, err
	}
	scopes := append([]string{oidc.ScopeOpenID}, options.Scopes...)
	if slices.Contains(offers.Scopes, "groups") && !slices.Contains(scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	s, err := newServer(config, public)
	if err != nil {
		return nil, err
	}
	s.store.kinds = append(s.store.kinds, &rbacv1.RoleBinding{})
	p := &relyingParty{Server: s, options: options, verifier: provider.Verifier(&oidc.Config{ClientID: options.ClientID}), oauth: oauth2.Config{
		ClientID: options.ClientID, ClientSecret: options.ClientSecret, Endpoint: provider.Endpoint(), Scopes: scopes, RedirectURL: s.origin() + s.at("/callback"),
	}}
	s.stranger = p.begin
	s.mux.HandleFunc("GET /callback", p.finish)
	return s, nil
}

// secureURL parses an address that credentials are sent to, into the form in which browsers name it.
func secureURL(what, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !net.ParseIP(u.Hostname()).IsLoopback()) {
		return nil, fmt.Errorf("%s: %q is not an https URL, nor an http one on 127.0.0.1", what, text)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(u.Host, usualPort), Path: strings.TrimRight(u.Path, "/")}, nil
}

func (p *relyingParty) begin(w http.ResponseWriter, r *http.Request) {
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"nonce": {nonce}, "verifier": {verifier}, "next": {r.URL.RequestURI()}}
	p.setCookie(w, attemptCookie+state, attempt.Encode(), attemptLife)
	http.Redirect(w, r, p.oauth.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
}

func (p *relyingParty) finish(w http.ResponseWriter, r *http.Request) {
	name := attemptCookie + r.FormValue("state")
	attempt, err := url.ParseQuery(p.cookie(r, name))
	if err != nil || attempt.Get("nonce") == "" {
		p.notice(w, http.StatusForbidden, "Not signed in", "this sign-in did not begin in this browser, or began too long ago; try again")
		return
	}
	p.setCookie(w, name, "", -time.Second)
	user, expiry, err := p.identify(r, attempt)
	if err != nil {
		p.notice(w, http.StatusForbidden, "Not signed in", err.Error())
		return
	}
	time.AfterFunc(time.Until(expiry), p.signIn(w, user))
	http.Redirect(w, r, p.origin()+p.at("/"+strings.TrimPrefix(attempt.Get("next"), "/")), http.StatusSeeOther)
}

// identify redeems the issuer's answer for a viewer, who is known until the time returned.
func (p *relyingParty) identify(r *http.Request, attempt url.Values) (*viewer, time.Time, error) {
	if refused := r.FormValue("error"); refused != "" {
		return nil, time.Time{}, fmt.Errorf("the issuer refused: %s", cmp.Or(r.FormValue("error_description"), refused))
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	tokens, err := p.oauth.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		// The issuer's answer may repeat the client's secret.
		log.FromContext(ctx).Error(err, "Cannot redeem an authorization code")
		return nil, time.Time{}, errors.New("the issuer gave no token; the console's log says why")
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := p.verifier.Verify(ctx, raw)
	if err != nil {
		return nil, time.Time{}, err
	}
	var claims map[string]any
	if err := token.Claims(&claims); err != nil || token.Nonce != attempt.Get("nonce") {
		return nil, time.Time{}, errors.New("the ID token is not for this sign-in; try again")
	}
	identity, err := p.options.identity(claims)
	if err != nil {
		return nil, time.Time{}, err
	}
	user, err := p.impersonate(identity)
	return user, token.Expiry, err
}

func (o OIDC) identity(claims map[string]any) (rest.ImpersonationConfig, error) {
	name, _ := claims[o.UsernameClaim].(string)
	identity := rest.ImpersonationConfig{UserName: o.UsernamePrefix + name}
	switch verified, stated := claims["email_verified"]; {
	case name == "":
		return identity, fmt.Errorf("the ID token has no claim %q; check --oidc-username-claim and --oidc-scopes", o.UsernameClaim)
	case o.UsernameClaim == "email" && stated && verified != true:
		return identity, fmt.Errorf("the issuer has not verified the address %s", name)
	case strings.HasPrefix(strings.TrimSpace(identity.UserName), reserved), strings.TrimSpace(identity.UserName) == "":
		return identity, fmt.Errorf("the name %q is reserved for Kubernetes", identity.UserName)
	}
	groups, several := claims[o.GroupsClaim].([]any)
	if !several {
		groups = []any{claims[o.GroupsClaim]}
	}
	for _, claim := range groups {
		// HTTP drops the spaces around a header's value.
		if group, _ := claim.(string); group != "" && !strings.HasPrefix(strings.TrimSpace(o.GroupsPrefix+group), reserved) {
			identity.Groups = append(identity.Groups, o.GroupsPrefix+group)
		}
	}
	return identity, nil
}

func (s *Server) impersonate(identity rest.ImpersonationConfig) (*viewer, error) {
	config := rest.CopyConfig(s.store.config)
	config.Impersonate = identity
	live, err := client.New(config, client.Options{Scheme: apis.Scheme, Mapper: s.store.live.RESTMapper()})
	if err != nil {
		return nil, err
	}
	granted := &rights{identity: identity, client: live, bindings: reader{s.store, s.store.cache, s.store.live}}
	return &viewer{name: identity.UserName, client: live, hub: explain.Hub{Reader: reader{s.store, explain.Restrict(s.store.cache, granted.may), live}}}, nil
}
