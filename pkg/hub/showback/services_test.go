package showback_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/showback/ledger"
)

const postgresPassword = `it's a \ secret`

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func serve(t *testing.T, server *exec.Cmd) {
	testbed.Must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
}

func startPostgres(t *testing.T) int {
	initdb, postgres, port := testbed.Program(t, "initdb"), testbed.Program(t, "postgres"), freePort(t)
	dir, err := os.MkdirTemp("", "axle-postgres-")
	testbed.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "password"), []byte(postgresPassword), 0o644))
	user := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		const nobody = 65534
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		testbed.Must(t, os.Chown(dir, nobody, nobody))
	}
	create := exec.Command(initdb, "--no-sync", "--username=axle", "--auth=scram-sha-256", "--pwfile=password", "data")
	server := exec.Command(postgres, "-D", "data", "-h", "127.0.0.1", "-p", fmt.Sprint(port), "-k", dir, "-F")
	create.Dir, create.SysProcAttr, server.Dir, server.SysProcAttr = dir, user, dir, user
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	serve(t, server)
	testbed.Eventually(t, func() error {
		books, err := ledger.OpenPostgres(t.Context(), fmt.Sprintf(`host=127.0.0.1 port=%d user=axle dbname=postgres password='it\'s a \\ secret'`, port))
		if err != nil {
			return err
		}
		return books.Close()
	})
	return port
}

func TestPrometheusChargesTheGreaterOfRequestAndUse(t *testing.T) {
	program, dir, address := testbed.Program(t, "prometheus"), t.TempDir(), fmt.Sprint("127.0.0.1:", freePort(t))
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "empty.yml"), nil, 0o600))
	serve(t, exec.Command(program, "--config.file="+filepath.Join(dir, "empty.yml"), "--storage.tsdb.path="+dir,
		"--web.listen-address="+address, "--web.enable-otlp-receiver"))
	s := newScene(t, t.TempDir(), "prometheus: {mode: External, external: {serverURL: 'http://"+address+"'}}")

	gauge := func(name string, value float64, labels ...string) string {
		var attributes, points []string
		for _, label := range append(labels, "namespace=shop-prod", "pod=web") {
			key, text, _ := strings.Cut(label, "=")
			attributes = append(attributes, fmt.Sprintf(`{"key": %q, "value": {"stringValue": %q}}`, key, text))
		}
		for minute := range 58 {
			at := s.began.Add(time.Duration(minute) * time.Minute)
			points = append(points, fmt.Sprintf(`{"timeUnixNano": "%d", "asDouble": %f, "attributes": [%s]}`, at.UnixNano(), value, strings.Join(attributes, ",")))
		}
		return fmt.Sprintf(`{"name": %q, "gauge": {"dataPoints": [%s]}}`, name, strings.Join(points, ","))
	}
	samples := fmt.Sprintf(`{"resourceMetrics": [{"scopeMetrics": [{"metrics": [%s]}]}]}`, strings.Join([]string{
		gauge("kube_pod_status_phase", 1, "phase=Running"),
		gauge("kube_pod_container_resource_requests", 3, "node=n", "resource=cpu"),
		gauge("kube_pod_container_resource_requests", 1<<30, "node=n", "resource=memory"),
		gauge("container_memory_working_set_bytes", 5<<30, "container=web"),
	}, ","))
	testbed.Eventually(t, func() error {
		response, err := http.Post("http://"+address+"/api/v1/otlp/v1/metrics", "application/json", strings.NewReader(samples))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("sending samples: %s", response.Status)
		}
		return nil
	})

	s.clock.SetTime(s.began.Add(time.Hour))
	s.start(t)
	s.at(t, time.Hour, "", "Prometheus", "True")
	s.at(t, time.Hour+3*time.Minute, "", "Prometheus", "True")
	s.costs(t, "3 0.031611", "5 0.004237")
}

// The server here follows OpenCost's published allocation API.
func TestOpenCostIsCaughtUpWithAfterAnOutage(t *testing.T) {
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() || r.URL.Path != "/allocation/compute" || r.FormValue("aggregate") != "cluster,namespace" {
			http.Error(w, "unavailable", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprint(w, `{"code": 200, "data": [{"edge/shop-prod": {"properties": {"cluster": "edge", "namespace": "shop-prod"},
			"cpuCoreHours": 1.5, "cpuCost": 99, "ramByteHours": 2147483648, "networkCost": 0.25}}]}`)
	}))
	defer server.Close()
	s := newScene(t, t.TempDir(), "opencost: {mode: External, external: {serverURL: '"+server.URL+"'}}")
	s.clock.SetTime(s.began.Add(time.Hour))
	s.start(t)
	s.at(t, time.Hour, `spotCPU: "0.01"`, "Showback", "True", "only a Managed opencost")

	down.Store(true)
	s.at(t, 3*time.Hour, "", "OpenCost", "False", "503")
	if report := s.costs(t, "1.5 0.031611", "2 0.004237", "0.25"); len(report.Gaps) != 1 {
		t.Errorf("the outage shows as %v, want one gap", report.Gaps)
	}
	down.Store(false)
	s.at(t, 3*time.Hour+time.Minute, "", "OpenCost", "True")
	if report := s.costs(t, "3 1.5 0.031611", "3 2 0.004237", "3 0.25"); len(report.Gaps) != 0 {
		t.Errorf("gaps remain: %v", report.Gaps)
	}
}
