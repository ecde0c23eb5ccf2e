package release_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/release"
	"github.com/axlefleet/axle/pkg/agent/work"
	"github.com/axlefleet/axle/pkg/payload"
)

// One server is both hub and managed cluster.
var server = testbed.Once(testbed.Files(
	"../../../deploy/hub/crds/work.*_manifestworks.yaml", "../../../deploy/hub/crds/*_payloads.yaml", "../../../deploy/klusterlet/crds/*.yaml"))

func TestMain(m *testing.M) { testbed.Main(m) }

// bed is an agent and a namespace. NS in any text stands for the namespace.
type bed struct {
	*testbed.Cluster
	t       *testing.T
	name    string
	stop    func()
	hubAway atomic.Bool
}

type files = map[string]string

func newBed(t *testing.T, name string) *bed {
	b := &bed{Cluster: server(t), t: t, name: name}
	b.Namespace(t, name)
	b.start()
	// The next test's agent must not find this one's Releases.
	t.Cleanup(func() {
		b.stop()
		ctx := context.WithoutCancel(t.Context())
		var list axlev1.ReleaseList
		testbed.Must(t, b.Client.List(ctx, &list))
		for _, r := range list.Items {
			testbed.Must(t, b.Client.Patch(ctx, &r, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
			testbed.Must(t, client.IgnoreNotFound(b.Client.Delete(ctx, &r)))
		}
	})
	return b
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (b *bed) start() {
	hub := rest.CopyConfig(b.Config)
	hub.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if b.hubAway.Load() {
				return nil, errors.New("the hub is away")
			}
			return next.RoundTrip(r)
		})
	})
	name := b.name // A test may change it while the agent starts.
	b.stop = testbed.Go(b.t, func(ctx context.Context) error {
		a, err := applier.New(ctx, b.Config)
		if err != nil {
			return err
		}
		var group errgroup.Group
		group.Go(func() error { return work.Run(ctx, a, hub, work.Options{ClusterName: name, AgentID: name}) })
		group.Go(func() error { return release.Run(ctx, a, hub, release.Options{Namespace: "agent"}) })
		return group.Wait()
	})
}

func (b *bed) restart() {
	b.stop()
	b.start()
}

func (b *bed) expand(text string) string { return strings.ReplaceAll(text, "NS", b.name) }

func (b *bed) apply(text string) {
	b.t.Helper()
	b.Apply(b.t, b.expand(text))
}

// store puts a payload on the hub and returns its digest.
func (b *bed) store(content files) string {
	b.t.Helper()
	expanded := payload.Files{}
	for name, text := range content {
		expanded[name] = []byte(b.expand(text))
	}
	archive, err := payload.Pack(expanded)
	testbed.Must(b.t, err)
	for _, chunk := range archive.Chunks() {
		testbed.Must(b.t, client.IgnoreAlreadyExists(b.Client.Create(b.t.Context(), chunk)))
	}
	return archive.Digest
}

// chart makes a payload of templates.
func chart(templates ...string) files {
	content := files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "values.yaml": "value: default"}
	for i, template := range templates {
		content[fmt.Sprintf("templates/%d.yaml", i)] = template
	}
	return content
}

func (b *bed) releaseText(name string, content files, spec, policy string) string {
	return fmt.Sprintf(`{apiVersion: axlefleet.io/v1alpha1, kind: Release, metadata: {name: %s}, spec: {payload: "%s", policy: {namespace: NS, %s}, %s}}`,
		name, b.store(content), policy, spec)
}

// release applies a Release with more fields of its spec and policy.
func (b *bed) release(name string, content files, spec, policy string) *axlev1.Release {
	b.t.Helper()
	b.apply(b.releaseText(name, content, spec, policy))
	return &axlev1.Release{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// helm applies the Release "shop" of a chart, with more Helm options.
func (b *bed) helm(content files, options string) *axlev1.Release {
	b.t.Helper()
	return b.release("shop", content, "chart: ., helm: {name: shop, "+options+"}", "")
}

func (b *bed) ready(r *axlev1.Release) *axlev1.Release {
	b.t.Helper()
	b.AwaitCondition(b.t, r, "Ready", "True")
	return r
}

func (b *bed) fails(r *axlev1.Release, texts ...string) {
	b.t.Helper()
	b.AwaitCondition(b.t, r, "Stalled", "True", texts...)
}

func configMap(name, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: '%s'}}`, name, value)
}

func hookPod(name, events, annotations string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {helm.sh/hook: "%s", %s}},
  spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}`, name, events, annotations)
}

// endPod waits for a hook's running pod, and ends it as a node would.
func (b *bed) endPod(name string, phase corev1.PodPhase) {
	b.t.Helper()
	testbed.Eventually(b.t, func() error {
		pod := &corev1.Pod{}
		if err := b.Client.Get(b.t.Context(), client.ObjectKey{Namespace: b.name, Name: name}, pod); err != nil || pod.Status.Phase != corev1.PodPending {
			return fmt.Errorf("no pod %s is pending: %w", name, err)
		}
		pod.Status.Phase = phase
		return b.Client.Status().Update(b.t.Context(), pod)
	})
}

func (b *bed) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: b.name, Name: name}
}

// configMap is nil if there is none.
func (b *bed) configMap(name string) *corev1.ConfigMap {
	b.t.Helper()
	cm := &corev1.ConfigMap{}
	err := b.Client.Get(b.t.Context(), client.ObjectKey{Namespace: b.name, Name: name}, cm)
	if apierrors.IsNotFound(err) {
		return nil
	}
	testbed.Must(b.t, err)
	return cm
}

// has checks ConfigMaps given as "name=value", where the value "gone" is no ConfigMap.
func (b *bed) has(pairs ...string) error {
	for _, pair := range pairs {
		name, want, _ := strings.Cut(pair, "=")
		got := "gone"
		if cm := b.configMap(name); cm != nil {
			got = cm.Data["value"]
		}
		if got != want {
			return fmt.Errorf("ConfigMap %s is %.50q, want %q", name, got, want)
		}
	}
	return nil
}

func (b *bed) expect(pairs ...string) {
	b.t.Helper()
	testbed.Must(b.t, b.has(pairs...))
}

func (b *bed) await(pairs ...string) {
	b.t.Helper()
	testbed.Eventually(b.t, func() error { return b.has(pairs...) })
}

// editA changes the data of ConfigMap a on the cluster.
func (b *bed) editA(data map[string]string) {
	b.t.Helper()
	patch, err := json.Marshal(map[string]any{"data": data})
	testbed.Must(b.t, err)
	testbed.Must(b.t, b.Client.Patch(b.t.Context(), &corev1.ConfigMap{ObjectMeta: b.meta("a")}, client.RawPatch(types.MergePatchType, patch)))
}

func (b *bed) remove(obj client.Object) {
	b.t.Helper()
	testbed.Must(b.t, b.Client.Delete(b.t.Context(), obj))
	b.AwaitGone(b.t, obj)
}

func (b *bed) records() *storage.Storage {
	return storage.Init(driver.NewSecrets(corev1client.NewForConfigOrDie(b.Config).Secrets(b.name)))
}

// expectHistory checks the namespace's Helm records, each given as "name.revision status".
func (b *bed) expectHistory(want ...string) {
	b.t.Helper()
	records, err := b.records().ListReleases()
	testbed.Must(b.t, err)
	var got []string
	for _, item := range records {
		rec := item.(*releasev1.Release)
		got = append(got, fmt.Sprintf("%s.%d %s", rec.Name, rec.Version, rec.Info.Status))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		b.t.Fatalf("history is %q, want %q", got, want)
	}
}
