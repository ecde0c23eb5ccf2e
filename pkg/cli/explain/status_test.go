package explain_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	cli "github.com/axlefleet/axle/pkg/cli/explain"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout"
)

func testStatus(t *testing.T, w *world) {
	w.Apply(t, join(siteInputs("no-secret-2"), strings.Replace(site("no-secret-2", 6, "", ""), "{name: bmc}", "{name: other}", 1)))
	r := w.await(t, "status -o wide", 1, "Secret <name>/other does not exist", "no-secret, no-secret-2",
		`\x1b[2JImagePullBackOff   why-1, why-2`, "Awaiting approval", "axle rollout approve manifestworkreplicaset/emptied -n why")
	if t.Log(w.axle(t, "status")); strings.Contains(r.stdout, "\x1b") {
		t.Errorf("a cluster's escape sequence reached the terminal: %q", r.stdout)
	}
	o := decode[explain.Overview](t, w.axle(t, "status -o json"))
	for name, part := range map[string]struct {
		counts explain.Counts
		causes []explain.Cause
	}{"clusters": {o.Clusters.Counts, o.Clusters.Causes}, "sites": {o.Sites.Counts, o.Sites.Causes}} {
		explained := part.counts[rollout.Ready]
		for _, cause := range part.causes {
			explained += cause.Count
		}
		if explained != part.counts.Total() {
			t.Errorf("%s: the causes and the ready add up to %d, not %d", name, explained, part.counts.Total())
		}
	}
	if validated := o.Sites.Funnel[0]; validated.Here != 2 || len(validated.Stuck) != 2 || validated.Passed != o.Sites.Counts.Total()-2 {
		t.Errorf("want two sites stuck at validation and the rest past it, got %+v", validated)
	}
	testLabelsAndNames(t, w)
}

func testLabelsAndNames(t *testing.T, w *world) {
	const crashing = "manifestworkreplicaset.work.open-cluster-management.io/crashing"
	w.await(t, "status -o name", 1, "managedcluster.cluster.open-cluster-management.io/stranger\n", "/no-secret-2\n", crashing+"\n")
	w.await(t, "why "+crashing, 1, "ImagePullBackOff")

	o := decode[explain.Overview](t, w.axle(t, "status -l fleet=why,index=1 -o json"))
	if o.Clusters.Counts.Total() != 1 || o.Sites.Counts.Total()+o.Applications.Counts.Total()+o.Tenants.Counts.Total() > 0 {
		t.Errorf("want one cluster and nothing else, got %v, %v, %v and %v", o.Clusters.Counts, o.Sites.Counts, o.Applications.Counts, o.Tenants.Counts)
	}
	w.Apply(t, strings.Replace(site("no-secret-2", 6, "extraLabels: {ManagedCluster: {team: red}},", ""), "{name: bmc}", "{name: other}", 1))
	labelled := testbed.Parse(t, replicaSet("why", "crashing", "first"))[0]
	testbed.Must(t, w.Client.Patch(t.Context(), labelled, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"team": "red"}}}`))))
	want := "clusterinstance.siteconfig.open-cluster-management.io/no-secret-2\n" + crashing + "\n"
	if r := w.await(t, "status -l team=red -o name", 1, want); r.stdout != want {
		t.Errorf("want only what has the label, got %s", r)
	}
}

func testBadInput(t *testing.T, w *world) {
	for line, want := range map[string]result{
		"why cluster/why-3x":                      {code: 1, stderr: "ManagedCluster why-3x does not exist; did you mean managedcluster/why-1?"},
		"why mwrs/crashing -n default":            {code: 1, stderr: "there is one with -n why"},
		"why mwrs/crashing --cluster strangr":     {code: 1, stderr: "did you mean managedcluster/stranger?"},
		"why subscrription/typo":                  {code: 2, stderr: `did you mean "subscription"?`},
		"status -l a=b=c":                         {code: 2, stderr: "--selector: "},
		"why typo":                                {code: 2, stderr: "is not KIND/NAME"},
		"why cluster/..":                          {code: 2, stderr: "is not the name of"},
		"why cluster/why-1 --as nobody":           {code: 1, stderr: "you may not read ManagedCluster why-1"},
		"diff":                                    {code: 2, stderr: "name a file"},
		"diff -f " + t.TempDir() + "/absent.yaml": {code: 2, stderr: "no such file"},
		"diff -f " + file(t, "kind: [\n"):         {code: 2, stderr: "change.yaml:"},
		"diff -f " + file(t, "# nothing\n"):       {code: 2, stderr: "holds no object"},
	} {
		if err := w.axle(t, line).has(want.code, want.stderr); err != nil {
			t.Errorf("axle %s: %v", line, err)
		}
	}
	completed := run(t.Context(), "/bin/kubectl_complete-axle", "why", "--kubeconfig", w.Kubeconfig, "cluster/wh")
	testbed.Must(t, completed.has(0, "cluster/why-1\n"))
}

func testViewer(t *testing.T, w *world) {
	w.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: viewer, namespace: why},
  rules: [{apiGroups: [work.open-cluster-management.io, axlefleet.io], resources: [manifestworkreplicasets, rollouts], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: viewer, namespace: why},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}, subjects: [{kind: User, name: viewer}]}`)
	w.await(t, "why mwrs/crashing -n why --as viewer", 1, "ImagePullBackOff", "you may not read")
	if r := w.await(t, "status -n why --as viewer", 1, "why/crashing"); strings.Contains(r.stdout, "unbound") || strings.Contains(r.stdout, "stranger") {
		t.Errorf("the viewer sees what is not theirs: %s", r)
	}
	// The console reads with its own rights, and narrows that to the viewer's.
	hub := explain.Hub{Reader: explain.Restrict(w.Client, func(_ context.Context, resource schema.GroupResource, namespace, name string) bool {
		return namespace == "unbound" || resource.Resource == "tenants" && name == "full"
	})}
	o, err := hub.Overview(t.Context())
	testbed.Must(t, err)
	if len(o.Applications.Items) != 1 || len(o.Tenants.Items) != 1 || o.Clusters.Counts.Total()+o.Sites.Counts.Total()+len(o.Approvals) > 0 {
		t.Errorf("want one application, one tenant and nothing else, got %+v and %+v", o.Applications, o.Tenants)
	}
	if _, err := hub.Cluster(t.Context(), "why-1"); !errors.Is(err, explain.ErrForbidden) {
		t.Errorf("want the cluster hidden, got %v", err)
	}
	detail, err := explain.Hub{Reader: w.Client}.Cluster(t.Context(), "why-1")
	testbed.Must(t, err)
	if detail.Workloads[0].Owner.Name != "crashing" || !slices.Contains(detail.Placements, explain.Ref{Kind: "Placement", Namespace: "why", Name: "first"}) {
		t.Errorf("want the failing workload first, and the Placement that chose the cluster, got %+v", detail)
	}
}

// screen is output that a test reads while it is written.
type screen struct {
	sync.Mutex
	text string
}

func (s *screen) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	s.text += string(p)
	return len(p), nil
}

func (s *screen) shows(text string) func() error {
	return func() error {
		s.Lock()
		defer s.Unlock()
		return result{stdout: s.text}.has(0, text)
	}
}

func testWatch(t *testing.T, w *world) {
	out := &screen{}
	testbed.Go(t, func(ctx context.Context) error {
		streams := genericiooptions.IOStreams{Out: out, ErrOut: out}
		return fmt.Errorf("exit code %d", command.Run(ctx, []string{"status", "-w", "-o", "wide", "--kubeconfig", w.Kubeconfig}, streams, cli.Commands))
	})
	testbed.Eventually(t, out.shows("stranger"))
	w.Apply(t, clusterFile, "newcomer", "hubAcceptsClient: false")
	testbed.Eventually(t, out.shows("newcomer, stranger"))
}

func TestWhatIsNoHubGetsOneSentence(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for want, handler := range map[string]http.HandlerFunc{
		"is not an Axle hub":               http.NotFound,
		"does not accept your credentials": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"cannot reach the hub":             func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		other := httptest.NewServer(handler)
		t.Cleanup(other.Close)
		kubeconfig := file(t, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
  clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}]}`, other.URL))
		for line, code := range map[string]int{"status": 1, "why cluster/a": 1, "diff -f " + kubeconfig: 2} {
			r := run(t.Context(), "axle", append(strings.Fields(line), "--kubeconfig", kubeconfig)...)
			if err := r.has(code, want); err != nil || strings.Count(r.stderr, "\n") != 1 {
				t.Errorf("axle %s: want one line with %q, got %s", line, want, r)
			}
		}
	}
}

func TestHelpUsesThePluginsName(t *testing.T) {
	testbed.Must(t, run(t.Context(), "/usr/local/bin/kubectl-axle", "why", "--help").has(0, "  kubectl axle why KIND/NAME", "  kubectl axle why cluster/spoke1"))
	testbed.Must(t, run(t.Context(), "oc-axle.exe", "why").has(2, "See 'oc axle why --help'."))
}
