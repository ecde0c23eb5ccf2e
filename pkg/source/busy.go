package source

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// usualWait is for a rate limit that names no time, as GitHub advises.
	usualWait = time.Minute
	// longestWait keeps a wrong header, or a wrong clock, from silencing a source.
	longestWait = time.Hour
)

// busyError is a server's request to be left alone for a while. Hosts ban a client that goes on asking.
type busyError struct {
	status int
	wait   time.Duration
}

// Error leaves out the wait, which differs from one answer to the next.
func (e *busyError) Error() string {
	return fmt.Sprintf("the server asks for a pause (%d %s)", e.status, http.StatusText(e.status))
}

// unlessBusy turns a rate limit into an error. It works below the registry and S3 libraries, whose errors drop headers.
func unlessBusy(response *http.Response, err error) (*http.Response, error) {
	if err != nil {
		return nil, err
	}
	wait, named := retryAfter(response.Header)
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests, named && (status == http.StatusForbidden || status == http.StatusServiceUnavailable):
		_ = response.Body.Close() // Nothing was read.
		return nil, &busyError{status, min(wait, longestWait)}
	}
	return response, nil
}

func retryAfter(header http.Header) (wait time.Duration, named bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at), true
	}
	return usualWait, false
}
