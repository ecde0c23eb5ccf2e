package console

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/axlefleet/axle/pkg/explain"
)

const (
	// An open page asks for itself again with versionHeader, and is answered when the hub has changed since, or after
	// longestWait, which keeps ages and whatever is not watched fresh.
	versionHeader = "Axle-Version"
	longestWait   = 5 * time.Second
	rowsPerPage   = 50
)

// view fills in a page.
type view func(*page) error

// page is one request, and what the layout shows for it.
type page struct {
	*http.Request
	*viewer
	Query url.Values
	// Section is the entry of the navigation that the page is under.
	Section, Title string
	Gaps           explain.Gaps
	// Still pages are not updated.
	Still bool
	Body  template.HTML
	// Version spares a page that has just loaded from fetching itself again. An update has none, so that its ETag holds.
	Version string

	template string
	// Data is what the template shows.
	Data any
	// redirect, if set, is the path to go to instead.
	redirect string
}

// refusal is an error with its own HTTP status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	switch {
	case errors.As(err, new(*explain.NotFoundError)), apierrors.IsNotFound(err):
		return http.StatusNotFound
	case errors.Is(err, explain.ErrForbidden), apierrors.IsForbidden(err):
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}

func (s *Server) serve(show view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		seen, updating := r.Header[versionHeader]
		if version, changed := s.store.now(); updating && seen[0] == version && s.viewerOf(r) != nil {
			select {
			case <-changed:
			case <-time.After(longestWait):
			case <-r.Context().Done():
			}
		}
		switch user := s.viewerOf(r); {
		case user == nil && (updating || r.Method != http.MethodGet):
			s.notice(w, http.StatusUnauthorized, "Not signed in", "your session has ended; sign in again")
		case user == nil:
			s.stranger(w, r)
		case updating && s.store.lost.Load():
			http.Error(w, "The hub does not answer.", http.StatusServiceUnavailable)
		default:
			s.answer(w, &page{Request: r, viewer: user, Query: r.URL.Query()}, show)
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, p *page, show view) {
	select {
	case <-s.store.warm:
	case <-p.Context().Done():
		return
	}
	version, _ := s.store.now()
	w.Header().Set(versionHeader, version)
	if _, updating := p.Header[versionHeader]; !updating {
		p.Version = version
	}
	status, err := http.StatusOK, error(&refusal{http.StatusBadGateway, "the hub does not answer; this page returns when it does"})
	if !s.store.lost.Load() {
		err = show(p)
	}
	if err != nil {
		status = statusOf(err)
		p.show(p.Section, http.StatusText(status), "notice", err.Error())
	} else if p.redirect != "" {
		http.Redirect(w, p.Request, s.at(p.redirect), http.StatusSeeOther)
		return
	}
	p.Still = p.Still || p.Method != http.MethodGet
	s.render(w, status, p)
}

// notice answers someone who has no session with one sentence.
func (s *Server) notice(w http.ResponseWriter, status int, title, sentence string) {
	s.render(w, status, &page{Title: title, Still: true, template: "notice", Data: sentence})
}

func (s *Server) render(w http.ResponseWriter, status int, p *page) {
	var body, whole bytes.Buffer
	err := s.templates.ExecuteTemplate(&body, p.template, p)
	p.Body = template.HTML(body.String()) // A template has escaped it.
	if err := errors.Join(err, s.templates.ExecuteTemplate(&whole, "layout", p)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(whole.Bytes()))
	w.Header().Set("ETag", tag)
	if p.Request != nil && p.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = whole.WriteTo(w) // It fails only if the browser has gone.
}

func (p *page) show(section, title, template string, data any, gaps ...explain.Gaps) {
	p.Section, p.Title, p.template, p.Data = section, title, template, data
	p.Gaps = slices.Compact(slices.Sorted(slices.Values(slices.Concat(gaps...))))
}

// User is the viewer's name, if there is a viewer.
func (p *page) User() string {
	if p.viewer == nil {
		return ""
	}
	return p.name
}

// With is the address of this page with some parameters changed, given as names and values. It returns to the first rows.
func (p *page) With(pairs ...any) string {
	query := maps.Clone(p.Query)
	query.Del("page")
	for pair := range slices.Chunk(pairs, 2) {
		name, value := fmt.Sprint(pair[0]), fmt.Sprint(pair[1])
		if query.Set(name, value); value == "" {
			query.Del(name)
		}
	}
	return "?" + query.Encode()
}

// subject is the object that the path names.
func (p *page) subject() (explain.Ref, error) {
	kind, err := explain.KindNamed(p.PathValue("kind"))
	if err != nil {
		return explain.Ref{}, &refusal{http.StatusNotFound, err.Error()}
	}
	return kind.Ref(p.PathValue("namespace"), p.PathValue("name")), nil
}

// table is the rows of a list that are on screen.
type table[T any] struct {
	Rows []T
	// States counts the rows that match all but the choice of state.
	States             []share
	First, Last, Total int
	Previous, Next     string
}

// tableOf keeps the items that match the parameters q and state, and of those the ones that the parameter page asks for.
func tableOf[T any](p *page, items []T, describe func(T) (state explain.State, text string)) table[T] {
	words, wanted := strings.Fields(strings.ToLower(p.Query.Get("q"))), explain.State(p.Query.Get("state"))
	counts, matches := explain.Counts{}, []T(nil)
	for _, item := range items {
		state, text := describe(item)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(text), word) }) {
			continue
		}
		if counts[state]++; wanted == "" || wanted == state {
			matches = append(matches, item)
		}
	}
	number, _ := strconv.Atoi(p.Query.Get("page")) // Anything else is the first.
	number = max(min(number, (len(matches)+rowsPerPage-1)/rowsPerPage), 1)
	t := table[T]{States: shares(counts, p.With("state", "")), First: (number-1)*rowsPerPage + 1, Last: min(number*rowsPerPage, len(matches)), Total: len(matches)}
	t.Rows = matches[t.First-1 : t.Last]
	if number > 1 {
		t.Previous = p.With("page", number-1)
	}
	if t.Last < t.Total {
		t.Next = p.With("page", number+1)
	}
	return t
}
