package release

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/internal/testbed"
)

// The server here stands in for the shared one, where a broken API would hold up every other test's namespaces.
func TestAnAPIThatIsDownIsNotTakenForAbsent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", discovery.AcceptV2)
		_, _ = fmt.Fprint(w, map[string]string{
			"/version": `{"gitVersion": "v1.34.0"}`,
			"/api":     `{"items": [{"versions": [{"version": "v1"}]}]}`,
			"/apis":    `{"items": [{"metadata": {"name": "route.openshift.io"}, "versions": [{"version": "v1", "freshness": "Stale"}]}]}`,
		}[r.URL.Path])
	}))
	defer server.Close()
	cluster := discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: server.URL})
	asking := func(api string) *chart.Chart {
		parent := &chart.Chart{}
		parent.AddDependency(&chart.Chart{Templates: []*common.File{{Data: fmt.Appendf(nil, "{{ .Capabilities.APIVersions.Has %q }}", api)}}})
		return parent
	}

	known, err := capabilities(cluster, asking("route.openshift.io/v1"))
	testbed.Must(t, err)
	if !known.APIVersions.Has("route.openshift.io/v1") {
		t.Errorf("the API is missing from %v", known.APIVersions)
	}
	if _, err := capabilities(cluster, asking("route.openshift.io/v1/Route")); !strings.Contains(fmt.Sprint(err), "route.openshift.io/v1, which does not answer") {
		t.Errorf("a chart that asks for a kind: got %v", err)
	}
}
