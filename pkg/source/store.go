package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	flagTimeout  = "source-timeout"
	flagMaxBytes = "source-max-bytes"
	flagMaxFiles = "source-max-files"

	defaultTimeout = 5 * time.Minute
	// minGap spaces the looks at one source, so that a burst of webhooks or of
	// new users shares them.
	minGap = 100 * time.Millisecond
	// A failing source is retried after a tenth of the time that it has been
	// failing, within these bounds: soon after a slip, seldom in an outage.
	minRetry, maxRetry = time.Second, time.Minute
	// loginRetry spaces the tries with a refused login, for which Git hosts lock the account or ban the hub's address.
	loginRetry = 30 * time.Second
	// linger keeps an unused source, unpolled, for an owner that comes back.
	linger = time.Minute
)

// Options configure a Store. The zero value gives the defaults.
type Options struct {
	// WebhookAddress is where to listen for pushes. Empty opens no port.
	WebhookAddress string
	// WebhookPeers, if set, returns the addresses of the hub's other replicas, to which each push is passed on.
	WebhookPeers func() []string
	// Timeout bounds one fetch.
	Timeout time.Duration
	// MaxBytes and MaxFiles bound one snapshot, unpacked.
	MaxBytes int64
	MaxFiles int
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.WebhookAddress, "git-webhook-address", "", "Address on which to receive Git push webhooks, such as :8080. Empty opens no port.")
	flags.DurationVar(&o.Timeout, flagTimeout, defaultTimeout, "Longest time that one fetch of a source may take.")
	flags.Int64Var(&o.MaxBytes, flagMaxBytes, DefaultMaxBytes, "Largest size of one source, unpacked.")
	flags.IntVar(&o.MaxFiles, flagMaxFiles, DefaultMaxFiles, "Most files in one source.")
}

// Store keeps the latest snapshot of every source in use. Each source has a
// goroutine of its own, so a slow one delays no other.
type Store struct {
	webhookAddress string
	peers          func() []string
	fetcher        *fetcher
	linger         time.Duration

	mu      sync.Mutex
	entries map[Spec]*entry
	// launch starts an entry's goroutine. It is set while the Store runs.
	launch func(*entry)
}

// NewStore returns a Store that fetches nothing until it is started.
func NewStore(options Options) *Store {
	return &Store{
		webhookAddress: options.WebhookAddress,
		peers:          options.WebhookPeers,
		fetcher:        newFetcher(options),
		linger:         linger,
		entries:        map[Spec]*entry{},
	}
}

// Start fetches, polls and receives webhooks until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	s.mu.Lock()
	s.launch = func(e *entry) { running.Go(func() { s.follow(ctx, e) }) }
	for _, e := range s.entries {
		s.launch(e)
	}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.launch = nil
	}()

	if s.webhookAddress != "" {
		return s.serveWebhooks(ctx)
	}
	<-ctx.Done()
	return nil
}

// entry is the state of one source. The store's mutex guards it.
type entry struct {
	spec  Spec
	users map[*use]struct{}
	wake  chan struct{}

	snapshot *Snapshot
	err      error

	// Looks are numbered, so that a user can wait for one that began after it asked.
	wanted, started, finished int
	lastLook, failingSince    time.Time
	took                      time.Duration
}

func (s *Store) entryFor(spec Spec) *entry {
	e := s.entries[spec]
	if e == nil {
		e = &entry{spec: spec, users: map[*use]struct{}{}, wake: make(chan struct{}, 1)}
		s.entries[spec] = e
		if s.launch != nil {
			s.launch(e)
		}
	}
	return e
}

// demand asks for a look that has not begun yet, and returns its number.
func (e *entry) demand() int {
	e.wanted = e.started + 1
	e.reschedule()
	return e.wanted
}

func (e *entry) reschedule() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// pause returns how long after the last look the next is due, if one is.
func (e *entry) pause() (pause time.Duration, due bool) {
	if e.wanted > e.started {
		return minGap, true
	}
	if e.err != nil {
		pause = e.lastLook.Sub(e.failingSince) / 10
		if isLimit(e.err) {
			pause = max(pause, 10*e.took) // Each try may download up to the limit.
		}
		if errors.Is(e.err, statusError(http.StatusUnauthorized)) {
			pause = max(pause, loginRetry)
		}
		pause = min(max(pause, minRetry), maxRetry)
	}
	for u := range e.users {
		if u.interval > 0 {
			pause = min(cmp.Or(pause, u.interval), u.interval)
		}
	}
	if busy, ok := errors.AsType[*busyError](e.err); ok {
		pause = max(pause, busy.wait)
	}
	return wait.Jitter(max(pause, minGap), 0.1), pause > 0
}

// follow looks at a source whenever a look is due, until nobody uses it.
func (s *Store) follow(ctx context.Context, e *entry) {
	for {
		var timer <-chan time.Time
		s.mu.Lock()
		unused := len(e.users) == 0
		if unused {
			timer = time.After(s.linger)
		} else if pause, due := e.pause(); due {
			timer = time.After(time.Until(e.lastLook.Add(pause)))
		}
		s.mu.Unlock()

		select {
		case <-ctx.Done():
			return
		case <-e.wake:
		case <-timer:
			if !unused {
				s.look(ctx, e)
			} else if s.drop(e) {
				return
			}
		}
	}
}

func (s *Store) drop(e *entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(e.users) > 0 {
		return false
	}
	delete(s.entries, e.spec)
	return true
}

// look fetches a source if it has changed, and tells the users who have news.
func (s *Store) look(ctx context.Context, e *entry) {
	s.mu.Lock()
	e.started++
	previous := e.snapshot
	s.mu.Unlock()

	start := time.Now()
	snapshot, err := s.fetcher.fetch(ctx, e.spec, previous)
	if ctx.Err() != nil {
		return // Shutting down is not the source's failure.
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	e.finished, e.lastLook, e.took = e.started, time.Now(), time.Since(start)
	if err == nil {
		e.snapshot = snapshot
	} else if e.err == nil {
		e.failingSince = e.lastLook
	}
	changed := e.snapshot != previous || fmt.Sprint(err) != fmt.Sprint(e.err)
	e.err = err
	for u := range e.users {
		if changed || u.awaits == e.finished {
			u.notify()
		}
	}
}
