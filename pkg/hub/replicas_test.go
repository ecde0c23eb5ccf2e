package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spf13/pflag"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/shard"
)

var server = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

// replica is a hub that runs in the test, with its shipped rights, behind a link that can fail. The link also checks
// each write against the Leases on the server.
type replica struct {
	t       testing.TB
	cluster *testbed.Cluster
	name    string
	shards  int
	stop    func()

	// dead refuses every request, and isolated those for the hub's Leases.
	dead, isolated atomic.Bool
	// deaf is locked to hold back the news of ManifestWorks.
	deaf sync.RWMutex
	// delivered counts the writes for replica sets that were carried out.
	delivered atomic.Int64
}

func startReplica(t testing.TB, name string, shards int, args ...string) *replica {
	t.Helper()
	r, h := &replica{t: t, cluster: server(t), name: name, shards: shards}, &hub{}
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	h.addFlags(flags)
	testbed.Must(t, flags.Parse(append(args, "--leader-elect", fmt.Sprint("--shards=", shards))))
	testbed.Must(t, h.validate())
	t.Setenv("POD_NAME", name)
	config := r.cluster.ServiceAccount(t, deploy.HubNamespace, deploy.HubName)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return link{r, next} })
	testbed.Must(t, h.setup(t.Context(), config))
	r.stop = testbed.Go(t, func(ctx context.Context) error {
		if err := h.mgr.Start(ctx); !r.dead.Load() {
			return err
		}
		return nil
	})
	return r
}

// kill leaves the server as a crash would: nothing more arrives, and nothing is given up.
func (r *replica) kill() {
	r.dead.Store(true)
	r.stop()
}

func (r *replica) lease(name string) *coordinationv1.Lease {
	lease := &coordinationv1.Lease{}
	if err := r.cluster.Client.Get(context.Background(), client.ObjectKey{Namespace: deploy.HubNamespace, Name: name}, lease); client.IgnoreNotFound(err) != nil {
		r.t.Error(err)
	}
	return lease
}

func (r *replica) leads() bool {
	return ptr.Deref(r.lease(deploy.HubName).Spec.HolderIdentity, "") == r.name
}

func (r *replica) holds() []int {
	var rows map[string]struct{ Holds []int }
	if text := r.lease(shard.LeaseName).Annotations[shard.Annotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &rows); err != nil {
			r.t.Error(err)
		}
	}
	return rows[r.name].Holds
}

// awaitShares waits until each of the replicas holds that many shards.
func awaitShares(t testing.TB, each int, replicas ...*replica) {
	t.Helper()
	testbed.Eventually(t, func() error {
		for _, r := range replicas {
			if held := r.holds(); len(held) != each {
				return fmt.Errorf("%s holds %v, want %d shards", r.name, held, each)
			}
		}
		return nil
	})
}

func awaitLeader(t testing.TB, replicas ...*replica) int {
	t.Helper()
	leader := -1
	testbed.Eventually(t, func() error {
		if leader = slices.IndexFunc(replicas, (*replica).leads); leader < 0 {
			return errors.New("none leads")
		}
		return nil
	})
	return leader
}

type link struct {
	*replica
	next http.RoundTripper
}

func (l link) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.dead.Load() || l.isolated.Load() && strings.Contains(request.URL.Path, "/leases/"+deploy.HubName) {
		return nil, errors.New("the link is cut")
	}
	if request.Method != http.MethodGet {
		return l.write(request)
	}
	response, err := l.next.RoundTrip(request)
	if err == nil && request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/manifestworks") {
		response.Body = muffled{response.Body, &l.deaf}
	}
	return response, err
}

type muffled struct {
	io.ReadCloser
	deaf *sync.RWMutex
}

func (m muffled) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	m.deaf.RLock()
	defer m.deaf.RUnlock()
	return n, err
}

// setName finds a replica set in its own name and in that of its works and its Rollout.
var (
	setName     = regexp.MustCompile(`[a-z]+-app\d+`)
	clusterPath = regexp.MustCompile(`/managedclusters/([^/]+)`)
)

func namespaceOf(set string) string { return strings.Replace(set, "-app", "-ns", 1) }

// write fails the test unless the replica holds an object's Lease from before a write until after its answer.
// One Lease has one holder, so no two replicas' writes to an object overlap.
func (l link) write(request *http.Request) (*http.Response, error) {
	var sent metav1.PartialObjectMetadata
	if request.Body != nil {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		_ = json.Unmarshal(body, &sent) // The kinds that matter here travel as JSON.
	}
	path, entitled := request.URL.Path, func() bool { return true }
	holds := func(key string) func() bool {
		return func() bool { return slices.Contains(l.holds(), shard.Of(key, l.shards)) }
	}
	set, cluster := setName.FindStringSubmatch(path+" "+sent.Name), clusterPath.FindStringSubmatch(path)
	switch {
	case strings.Contains(path, "/events"):
	case set != nil:
		entitled = holds(namespaceOf(set[0]))
	case cluster != nil && request.Method == http.MethodPut:
		entitled = holds(cluster[1])
	case strings.Contains(path, "/placement"):
		entitled = l.leads
	}
	before := entitled()
	response, err := l.next.RoundTrip(request)
	if !before || !entitled() && !l.dead.Load() {
		l.t.Errorf("%s sent %s %s %s without holding its Lease", l.name, request.Method, path, sent.Name)
	}
	if set != nil && err == nil {
		l.delivered.Add(1)
	}
	return response, err
}
