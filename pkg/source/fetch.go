package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Fetch reads a source once, under the default limits, and waits for it.
func Fetch(ctx context.Context, spec Spec) (*Snapshot, error) {
	return newFetcher(Options{}).fetch(ctx, spec, nil)
}

// fetcher holds what outlives one fetch.
type fetcher struct {
	limits  limits
	timeout time.Duration

	hostKeys  sync.Map // proxy and SSH address to the key that it first showed
	appTokens appTokens
	indexes   sync.Map // Spec to *sharedIndex
}

func newFetcher(o Options) *fetcher {
	return &fetcher{
		limits:  limits{cmp.Or(o.MaxBytes, DefaultMaxBytes), cmp.Or(o.MaxFiles, DefaultMaxFiles)},
		timeout: cmp.Or(o.Timeout, defaultTimeout),
	}
}

// fetch returns previous itself if the source has not changed.
func (f *fetcher) fetch(ctx context.Context, spec Spec, previous *Snapshot) (snapshot *Snapshot, err error) {
	defer func(start time.Time) { noteFetch(ctx, spec.Kind, time.Since(start), err) }(time.Now())
	err = f.attempt(ctx, spec, func(ctx context.Context, spec Spec) error {
		switch spec.Kind {
		case Git:
			snapshot, err = f.fetchGit(ctx, spec, previous)
		case Chart:
			snapshot, err = f.fetchChart(ctx, spec, previous)
		case ChartIndex:
			snapshot, err = f.fetchIndex(ctx, spec)
		case Artifact:
			snapshot, err = f.fetchArtifact(ctx, spec, previous)
		case Bucket:
			snapshot, err = f.fetchBucket(ctx, spec, previous)
		case ImageTags:
			snapshot, err = f.fetchTags(ctx, spec)
		case ImageDigest:
			snapshot, err = f.fetchDigest(ctx, spec)
		default:
			err = fmt.Errorf("%q is not a kind of source", spec.Kind)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.origin == snapshot.origin {
		return previous, nil
	}
	return snapshot, nil
}

// attempt runs one exchange with a source, and makes its error fit to be shown.
func (f *fetcher) attempt(ctx context.Context, spec Spec, exchange func(context.Context, Spec) error) (err error) {
	limited, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	// A value that went into a Secret through echo ends in a newline.
	c := &spec.Credentials
	for _, value := range []*string{&spec.URL, &c.Username, &c.Password, &c.AuthHeader, &c.Region, &c.SSHPassphrase, &c.GitHubApp.ID, &c.GitHubApp.InstallationID} {
		*value = strings.TrimRight(*value, "\r\n")
	}
	defer func() {
		// One server's malformed answer must not stop the hub.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unreadable answer: %v", cause)
		}
		if err != nil && limited.Err() != nil && ctx.Err() == nil {
			err = fmt.Errorf("not finished after %s (--%s)", f.timeout, flagTimeout)
		}
		if err != nil {
			err = &fetchError{message: redact(spec.URL+": "+err.Error(), *c), cause: err}
		}
	}()
	return exchange(limited, spec)
}

// fetchError has a message for users and keeps its cause for errors.Is.
type fetchError struct {
	message string
	cause   error
}

func (e *fetchError) Error() string { return e.message }
func (e *fetchError) Unwrap() error { return e.cause }

var (
	urlLogin = regexp.MustCompile(`://[^\s/]*@|://[^\s/:]*:[^\s\d][^\s@]*@`) // The second has a slash in its password.
	urlQuery = regexp.MustCompile(`(://[^\s?"]*)\?[^\s"]*[^\s":]`)
	// These differ from one try to the next, and would rewrite a status each time.
	passingDetail = regexp.MustCompile(`\S+:\d+->|current time \S+ is |stream ID \d+; `)
)

// redact makes a message one line that has no secret and is the same for the
// same fault.
func redact(message string, c Credentials) string {
	for _, secret := range []string{c.AuthHeader, c.Password, c.SSHPassphrase} {
		// Masking a very short one would garble the message, and so give it away.
		if len(secret) >= 8 {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	message = urlLogin.ReplaceAllString(message, "://")
	message = urlQuery.ReplaceAllString(message, "$1")
	message = passingDetail.ReplaceAllString(message, "")
	return strings.Join(strings.Fields(message), " ")
}

func isLimit(err error) bool {
	var limit *LimitError
	return errors.As(err, &limit)
}
