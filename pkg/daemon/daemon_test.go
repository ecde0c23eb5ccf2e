package daemon_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/axlefleet/axle/pkg/daemon"
)

// run runs a program that logs in both of Kubernetes' ways and fails. It returns the exit code and standard error.
func run(t *testing.T, args ...string) (int, string) {
	t.Helper()
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	err = errors.Join(err, os.WriteFile(kubeconfig, []byte(
		`{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "https://hub.invalid"}}]}`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = stderr
	code := daemon.Program{Name: "server", AddFlags: func(*pflag.FlagSet) {}, Run: func(ctx context.Context, _ *rest.Config) error {
		log.FromContext(ctx).Info("Own")
		log.FromContext(ctx).V(1).Info("Detail")
		klog.Info("A library's\nsecond line")
		return errors.New("no hub")
	}}.Main(t.Context(), append(args, "--kubeconfig", kubeconfig))
	text, err := os.ReadFile(stderr.Name())
	if err := errors.Join(err, stderr.Close()); err != nil {
		t.Fatal(err)
	}
	return code, string(text)
}

func TestEveryLineOfAJSONLogIsARecord(t *testing.T) {
	code, text := run(t, "--log-format=json")
	var got []string
	for line := range strings.Lines(text) {
		var record struct{ Level, Msg, Err string }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		got = append(got, record.Level+"|"+record.Msg+"|"+record.Err)
	}
	if diff := cmp.Diff([]string{"INFO|Own|", "INFO|A library's\nsecond line|", "ERROR|Exiting|no hub"}, got); diff != "" || code != 1 {
		t.Errorf("exit code %d, and:\n%s", code, diff)
	}
}

func TestAnUnknownLogFormatIsRefused(t *testing.T) {
	if code, text := run(t, "--log-format=xml"); code != 2 || !strings.Contains(text, "neither text nor json") {
		t.Errorf("exit code %d, and: %s", code, text)
	}
}
