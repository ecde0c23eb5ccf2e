package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/explain"
)

const sessionCookie = "session"

// viewer is someone who has signed in.
type viewer struct {
	name string
	// client has their rights and no more, as has hub.
	client client.Client
	hub    explain.Hub
	costs  memo[costQuestion, *costAnswer]
}

// sessions holds a *viewer for each cookie's value.
type sessions struct{ sync.Map }

// Local returns a console for the user of config, and a link that signs one browser in.
// Home is the namespace to show if that user may not list all.
func Local(ctx context.Context, config *rest.Config, home string, address net.Addr) (*Server, string, error) {
	s, err := newServer(config, &url.URL{Scheme: "http", Host: address.String()})
	if err != nil {
		return nil, "", err
	}
	review := &authenticationv1.SelfSubjectReview{}
	if err := s.store.live.Create(ctx, review); err != nil {
		return nil, "", fmt.Errorf("asking the hub who you are: %w", err)
	}
	user := &viewer{name: review.Status.UserInfo.Username, client: s.store.live}
	user.hub = explain.Hub{Reader: reader{s.store, s.store.cache, user.client}, Home: home}
	s.stranger = func(w http.ResponseWriter, _ *http.Request) {
		s.notice(w, http.StatusUnauthorized, "Not signed in", "the link that axle console prints works once; run it again for a new one")
	}
	token, used := rand.Text(), &atomic.Bool{}
	s.mux.HandleFunc("GET /sign-in", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.FormValue("token")), []byte(token)) == 1 && !used.Swap(true) {
			s.signIn(w, user)
		}
		http.Redirect(w, r, s.at("/"), http.StatusSeeOther)
	})
	return s, s.origin() + "/sign-in?token=" + token, nil
}

// signIn begins a session, and returns what ends it.
func (s *Server) signIn(w http.ResponseWriter, user *viewer) (end func()) {
	id := rand.Text()
	s.sessions.Store(id, user)
	s.setCookie(w, sessionCookie, id, 0)
	return func() { s.sessions.Delete(id) }
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	s.sessions.Delete(s.cookie(r, sessionCookie))
	s.setCookie(w, sessionCookie, "", -time.Second)
	s.notice(w, http.StatusOK, "Signed out", "your session has ended")
}

func (s *Server) viewerOf(r *http.Request) *viewer {
	found, _ := s.sessions.Load(s.cookie(r, sessionCookie))
	user, _ := found.(*viewer)
	return user
}

// cookieName holds the port, since a browser shares cookies among the consoles on one host.
func (s *Server) cookieName(name string) string { return "axle" + s.public.Port() + "-" + name }

func (s *Server) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (s *Server) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: s.at("/"), MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.public.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

// memo remembers answers for a while. Its zero value is empty.
type memo[K comparable, V any] struct{ answers sync.Map }

// get calls ask unless that was done less than life ago. Callers with one key share one call.
func (m *memo[K, V]) get(key K, life time.Duration, ask func() V) V {
	answer, known := m.answers.Load(key)
	if !known {
		if answer, known = m.answers.LoadOrStore(key, sync.OnceValue(ask)); !known {
			time.AfterFunc(life, func() { m.answers.Delete(key) })
		}
	}
	return answer.(func() V)()
}
