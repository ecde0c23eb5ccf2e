package source

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// relayedHeader marks a push that another replica has passed on, and that goes no further.
	relayedHeader = "Axle-Relayed"
	// relayTimeout is well within the ten seconds for which Git hosts wait.
	relayTimeout = 3 * time.Second
)

// relayTransport ignores the proxy that is set for reaching sources.
var relayTransport = &http.Transport{DisableKeepAlives: true}

// relay gives each push to local and to the hub's other replicas, any of which may follow the repository. Each checks
// the signature against the secrets that it knows.
func relay(local http.Handler, peers func() []string) http.Handler {
	if peers == nil {
		return local
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		addresses := peers()
		if len(addresses) == 0 || r.Method != http.MethodPost || r.Header.Get(relayedHeader) != "" {
			local.ServeHTTP(w, r)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
		if err != nil {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		}
		replies := make([]reply, len(addresses)+1)
		var asked sync.WaitGroup
		for i, address := range addresses {
			asked.Go(func() { replies[i+1] = passOn(r, body, address) })
		}
		request := r.Clone(r.Context())
		request.Body = io.NopCloser(bytes.NewReader(body))
		local.ServeHTTP(&replies[0], request)
		asked.Wait()
		best := slices.MaxFunc(replies, func(a, b reply) int { return a.weight() - b.weight() })
		http.Error(w, string(bytes.TrimSpace(best.text)), best.status)
	})
}

// reply is a replica's answer. As a ResponseWriter, it takes down this one's.
type reply struct {
	status int
	text   []byte
}

func (*reply) Header() http.Header      { return http.Header{} }
func (r *reply) WriteHeader(status int) { r.status = status }

func (r *reply) Write(text []byte) (int, error) {
	r.text = append(r.text, text...)
	return len(text), nil
}

// weight orders replies by how much the sender needs to hear them. A replica that was missed may have wanted the push.
func (r *reply) weight() int {
	return slices.Index([]int{http.StatusOK, http.StatusUnauthorized, http.StatusAccepted, http.StatusBadGateway, http.StatusBadRequest}, r.status)
}

func passOn(original *http.Request, body []byte, address string) reply {
	ctx, cancel := context.WithTimeout(original.Context(), relayTimeout)
	defer cancel()
	request := original.Clone(ctx)
	request.URL.Scheme, request.URL.Host, request.RequestURI = "http", address, ""
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	request.Header.Set(relayedHeader, "true")
	response, err := relayTransport.RoundTrip(request)
	if err != nil {
		return reply{http.StatusBadGateway, []byte("a replica of the hub did not get this push; it will find it by polling")}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10)) // The status says what matters.
	return reply{response.StatusCode, text}
}
