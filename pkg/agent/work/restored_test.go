package work_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/work"
)

// lose has a work vanish as it does when the hub loses its data.
func (b *bed) lose(w *workv1.ManifestWork) {
	b.stop()
	b.patch(w, `{"metadata":{"finalizers":null}}`)
	b.remove(w)
}

func TestARestoredWorkDoesNotTakeAClusterBack(t *testing.T) {
	b := newBed(t, "restored")
	restore := func(manifests ...string) *workv1.ManifestWork {
		b.lose(&workv1.ManifestWork{ObjectMeta: b.meta("app")})
		w := b.work("app", "", manifests...)
		b.patch(w, `{"metadata":{"annotations":{"axlefleet.io/restored":"1"}}}`)
		b.start()
		return w
	}
	a, added := configMap("a", "new"), configMap("added", "new")
	b.healthy(b.work("app", "", a, added))
	for _, older := range [][]string{{a}, {a, added, configMap("dropped", "old")}, {configMap("a", "old"), added}} {
		b.AwaitCondition(t, restore(older...), "Progressing", "True", "newer content than the hub's backup")
		b.expect("a", "new")
		b.expect("added", "new")
		b.expect("dropped", "gone")
	}

	// The hub's next word counts.
	b.healthy(b.work("app", "", a))
	b.expect("added", "gone")
	w := restore(a)
	if b.healthy(w); len(w.Annotations) > 0 {
		t.Errorf("a work that the cluster agrees with keeps %v", w.Annotations)
	}

	// So does a person's.
	w = restore(configMap("a", "old"))
	b.AwaitCondition(t, w, "Progressing", "True", "newer content")
	b.patch(w, `{"metadata":{"annotations":null}}`)
	b.await("a", "old")
}

func TestAnEmptiedHubDeletesNothingHoweverMuchTimePasses(t *testing.T) {
	b := newBed(t, "emptied")
	w := b.work("app", "", configMap("a", "x"))
	b.healthy(w)
	b.lose(w)

	const month = 30 * 24 * time.Hour
	b.runOnAFakeClock(month)
	// The fake clock starts in 2000, so this stamp shows that the agent ran on it and met the empty hub.
	if since := b.applied().Status.EvictionStartTime; since == nil || since.UTC().Year() != 2000 {
		t.Fatalf("the work is marked as vanished since %v", since)
	}
	b.patchStatus(b.applied(), `{"evictionStartTime":"1800-01-01T00:00:00Z"}`)
	b.runOnAFakeClock(month)
	b.expect("a", "x")
	if applied := b.applied(); applied == nil || applied.DeletionTimestamp != nil {
		t.Errorf("the record that owns the objects is %v", applied)
	}
}

// runOnAFakeClock runs the agent against the real server, with every timer and reading of the time on synctest's clock.
func (b *bed) runOnAFakeClock(span time.Duration) {
	hub := b.Config.Host + "/" + b.name
	server, err := rest.TransportFor(b.Config)
	testbed.Must(b.t, err)
	link := relay{requests: make(chan *http.Request), answers: make(chan answer)}
	go link.serve(hubLink{b, server})
	defer close(link.requests)
	synctest.Test(b.t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), span)
		defer cancel()
		a, err := applier.New(ctx, &rest.Config{Host: b.Config.Host, Transport: link})
		testbed.Must(t, err)
		testbed.Must(t, work.Run(ctx, a, &rest.Config{Host: hub, Transport: link}, work.Options{ClusterName: b.name, AgentID: b.name}))
		time.Sleep(time.Hour) // Lets what is winding down end.
	})
}

// relay makes requests from outside the fake clock's bubble, where the clock waits for them. Watches stay silent.
type relay struct {
	requests chan *http.Request
	answers  chan answer
}

type answer struct {
	response *http.Response
	err      error
}

func (r relay) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("watch") == "true" {
		silence, _ := io.Pipe()
		context.AfterFunc(request.Context(), func() { _ = silence.Close() })
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: silence}, nil
	}
	r.requests <- request.Clone(context.Background())
	a := <-r.answers
	return a.response, a.err
}

func (r relay) serve(server http.RoundTripper) {
	for request := range r.requests {
		response, err := server.RoundTrip(request)
		if err == nil {
			var body []byte
			body, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
			response.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.answers <- answer{response, err}
	}
}
