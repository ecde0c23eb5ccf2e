package showback_test

import (
	"bytes"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"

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

// gauge is an hour of a constant series of one pod, as an entry of a remote-write request.
func gauge(from time.Time, name string, value float64, labels ...string) []byte {
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	var series []byte
	for _, label := range slices.Sorted(slices.Values(append(labels, "__name__="+name, "namespace=shop-prod", "pod=web"))) {
		key, text, _ := strings.Cut(label, "=")
		series = append(series, field(1, append(field(1, []byte(key)), field(2, []byte(text))...))...)
	}
	for minute := range time.Duration(58) {
		sample := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(value))
		sample = protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(from.Add(minute*time.Minute).UnixMilli()))
		series = append(series, field(2, sample)...)
	}
	return field(1, series)
}

func TestPrometheusChargesTheGreaterOfRequestAndUse(t *testing.T) {
	program, dir, address := testbed.Program(t, "prometheus"), t.TempDir(), fmt.Sprint("127.0.0.1:", freePort(t))
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "empty.yml"), nil, 0o600))
	serve(t, exec.Command(program, "--config.file="+filepath.Join(dir, "empty.yml"), "--storage.tsdb.path="+dir,
		"--web.listen-address="+address, "--web.enable-remote-write-receiver"))
	s := newScene(t, t.TempDir(), "prometheus: {mode: External, external: {serverURL: 'http://"+address+"'}}")

	samples := snappy.Encode(nil, slices.Concat(
		gauge(s.began, "kube_pod_status_phase", 1, "phase=Running"),
		gauge(s.began, "kube_pod_container_resource_requests", 3, "node=n", "resource=cpu"),
		gauge(s.began, "kube_pod_container_resource_requests", 1<<30, "node=n", "resource=memory"),
		gauge(s.began, "container_memory_working_set_bytes", 5<<30, "container=web"),
		// A second exporter reports the same again.
		gauge(s.began, "kube_pod_container_resource_requests", 3, "node=n", "resource=cpu", "instance=second"),
		gauge(s.began, "container_memory_working_set_bytes", 5<<30, "container=web", "instance=second"),
	))
	testbed.Eventually(t, func() error {
		response, err := http.Post("http://"+address+"/api/v1/write", "application/x-protobuf", bytes.NewReader(samples))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusNoContent {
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

func TestAPartialAnswerOfPrometheusIsNotBooked(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": []}, "warnings": ["remote_read: connection refused"]}`)
	}))
	t.Cleanup(server.Close)
	s := newScene(t, t.TempDir(), "prometheus: {mode: External, external: {serverURL: '"+server.URL+"'}}")
	s.clock.SetTime(s.began.Add(time.Hour))
	s.start(t)
	s.at(t, time.Hour, "", "Prometheus", "False", "incomplete")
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
