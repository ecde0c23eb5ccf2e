package faults

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/join"
)

// entry is a request to an object, as a cluster's API server recorded it.
type entry struct {
	auditv1.Event
	cluster string
}

// auditLog follows an API server's audit log across its restarts.
type auditLog struct {
	cluster, file string
	offset        int64
}

// read returns the entries since the last call.
func (l *auditLog) read() (entries []entry, err error) {
	file, err := os.Open(l.file)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return nil, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		l.offset += int64(len(line))
		// A kill can cut an entry short, and the next process then goes on in the same line.
		line = line[max(strings.LastIndex(line, `{"kind":"Event","apiVersion":"audit.k8s.io/v1"`), 0):]
		e := entry{cluster: l.cluster}
		if err := json.Unmarshal([]byte(line), &e.Event); err != nil {
			return nil, fmt.Errorf("%s: %w", l.file, err)
		}
		if e.ObjectRef != nil {
			entries = append(entries, e)
		}
	}
}

func (e entry) String() string {
	return fmt.Sprintf("%s on %s: %s %s by %s (%s)",
		e.RequestReceivedTimestamp.Local().Format("15:04:05.000"), e.cluster, e.Verb, e.RequestURI, e.User.Username, e.UserAgent)
}

func (e entry) reads() bool { return e.Verb == "get" || e.Verb == "list" || e.Verb == "watch" }

func (e entry) code() int {
	if e.ResponseStatus == nil {
		return 0
	}
	return int(e.ResponseStatus.Code)
}

func (e entry) dryRun() bool { return strings.Contains(e.RequestURI, "dryRun=") }

// mayHaveWritten counts a write that timed out or lost its etcd, since it may have been stored all the same.
func (e entry) mayHaveWritten() bool {
	return !e.reads() && !e.dryRun() && (e.code() < http.StatusBadRequest || e.code() >= http.StatusInternalServerError)
}

// review is a question that is sent as a write.
func (e entry) review() bool {
	return slices.Contains([]string{"authentication.k8s.io", "authorization.k8s.io"}, e.ObjectRef.APIGroup)
}

// agent names the cluster whose agent's certificate made the request.
func (e entry) agent() (cluster string, ok bool) {
	rest, ok := strings.CutPrefix(e.User.Username, join.Group(""))
	cluster, _, _ = strings.Cut(rest, ":")
	return cluster, ok
}

// heartbeat names the cluster whose program renewed its Lease.
func (e entry) heartbeat() (cluster string, ok bool) {
	if e.ObjectRef.Resource != "leases" || e.reads() || e.code() != http.StatusOK {
		return "", false
	}
	if e.ObjectRef.Namespace == deploy.HubNamespace {
		return hub, true
	}
	return e.agent()
}

// lastingWrites lists what a converged fleet must not do. Dry runs and refused writes count.
// Collecting a Payload does not: its grace runs out minutes after the change that freed it.
func lastingWrites(entries []entry) (writes []string) {
	for _, e := range entries {
		collects := e.Verb == "delete" && e.ObjectRef.Resource == "payloads"
		if !e.reads() && !e.review() && !collects && e.ObjectRef.Resource != "leases" {
			writes = append(writes, e.String())
		}
	}
	return writes
}
