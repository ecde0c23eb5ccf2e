// Package console is the web console. It renders the answers of package explain on the server, with the viewer's own rights.
package console

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
)

//go:embed assets templates
var files embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Server is a console for one hub.
type Server struct {
	// public is where browsers reach it. Its path has no final slash.
	public    *url.URL
	store     *store
	sessions  sessions
	templates *template.Template
	mux       *http.ServeMux
	// stranger answers a request for a page that comes with no session.
	stranger http.HandlerFunc
}

func newServer(config *rest.Config, public *url.URL) (s *Server, err error) {
	s = &Server{public: public, mux: http.NewServeMux()}
	if s.store, err = newStore(config); err != nil {
		return nil, err
	}
	if s.templates, err = template.New("").Funcs(s.functions()).ParseFS(files, "templates/*.html"); err != nil {
		return nil, err
	}
	for pattern, show := range map[string]view{
		"GET /{$}":                                    overview,
		"GET /clusters":                               clusters,
		"GET /clusters/{name}":                        cluster,
		"GET /provisioning":                           provisioning,
		"GET /rollouts":                               rollouts,
		"GET /rollouts/{namespace}/{name}":            rolloutDetail,
		"GET /rollouts/{namespace}/{name}/{verb}":     act,
		"POST /rollouts/{namespace}/{name}/{verb}":    act,
		"GET /applications":                           applications,
		"GET /applications/{kind}/{namespace}/{name}": application,
		"GET /why/{kind}/{namespace}/{name}":          why,
		"GET /tenants":                                s.tenants,
		"GET /tenants/{name}":                         s.tenant,
		"/": func(*page) error {
			return &refusal{http.StatusNotFound, "there is no such page; the overview links to all of them"}
		},
	} {
		s.mux.Handle(pattern, s.serve(show))
	}
	s.mux.Handle("GET /assets/{file}", http.FileServerFS(files))
	s.mux.HandleFunc("POST /sign-out", s.signOut)
	return s, nil
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	server := &http.Server{Handler: http.HandlerFunc(s.guard), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	group.Go(func() error { return s.store.run(ctx) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

// guard refuses what another site may have made a browser send. A link from elsewhere is let through: no GET changes anything.
func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	origin, reads := r.Header.Get("Origin"), r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case r.URL.Path == "/healthz":
		fmt.Fprintln(w, "ok")
	case !strings.EqualFold(r.Host, s.public.Host):
		http.Error(w, "This console answers only at "+s.public.String()+"/", http.StatusMisdirectedRequest)
	case (origin != "" || !reads) && !strings.EqualFold(origin, s.origin()):
		http.Error(w, "This console takes requests only from its own pages.", http.StatusForbidden)
	case !strings.HasPrefix(r.URL.Path, s.at("/")):
		http.Redirect(w, r, s.at("/"), http.StatusSeeOther)
	default:
		http.StripPrefix(s.public.Path, s.mux).ServeHTTP(w, r)
	}
}

func (s *Server) origin() string { return s.public.Scheme + "://" + s.public.Host }

// at is the address of one of the console's paths.
func (s *Server) at(path string) string { return s.public.Path + path }
