package explain_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/apimetrics"
	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/internal/testbed"
	scheduler "github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/simulator/installer"
	siting "github.com/axlefleet/axle/pkg/site"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const benchClusters, benchApplications = 3500, 20

// BenchmarkFleet times whole commands against a real API server. The statuses are written for the controllers,
// the scheduler aside, and there are no ManifestWorks: no command reads more than one cluster's.
func BenchmarkFleet(b *testing.B) {
	w := &world{testbed.Start(b, testbed.Hub, installer.CRDs), sourcetest.NewGit(b)}
	repo := w.git.Repo("shop")
	repo.Commit(map[string]string{"app.yaml": configMap("shop", "app", "1")})
	repo.Git("checkout", "--quiet", "-b", "next")
	repo.Commit(map[string]string{"app.yaml": configMap("shop", "app", "2")})
	w.bind(b, "shop")
	w.each(b, w.addCluster)
	w.Apply(b, join(placement("shop", "all", inFleet("shop")), placement("shop", "even", `{matchLabels: {parity: "0"}}`)))
	for i := range benchApplications {
		w.addApplication(b, fmt.Sprint("app-", i), repo.URL)
	}
	stop := w.RunManager(b, scheduler.Setup)
	testbed.Eventually(b, func() error { return w.axle(b, "why placement/all").has(0, "chooses 3500") })
	testbed.Eventually(b, func() error { return w.axle(b, "why placement/even").has(0, "chooses 1750") })
	stop()
	timed := func(name, line, want string) {
		b.Run(name, func(b *testing.B) {
			spent := func() float64 {
				server, err := apimetrics.Read(b.Context(), w.Config)
				testbed.Must(b, err)
				return server.CPUSeconds
			}
			server, own := spent(), growth.CPU(b)
			for b.Loop() {
				testbed.Must(b, w.axle(b, line).has(1, want))
			}
			b.ReportMetric(1000*(growth.CPU(b)-own).Seconds()/float64(b.N), "cpu-ms/op")
			b.ReportMetric(1000*(spent()-server)/float64(b.N), "server-cpu-ms/op")
		})
	}
	timed("status", "status", "Ready 3500")
	timed("why", "why subscription/app-0 -n shop", "ImagePullBackOff")
	timed("why-not-chosen", "why placement/even -n shop --cluster c-0001", "parity")
	timed("diff-placement", "diff -f "+file(b, placement("shop", "all", `{matchLabels: {parity: "0"}}`)), "app-19 leaves 1750 clusters")
	timed("diff-source", "diff -f "+file(b, subscription("shop", "app-0", repo.URL, "next", "all")), "changes on 3500 clusters")

	w.Apply(b, template("notes", "old"))
	w.each(b, w.addSite(b))
	timed("status-with-sites", "status", "Sites")
	timed("diff-template", "diff -f "+file(b, template("notes", "new")), "for 3500 sites")
}

func (w *world) each(b *testing.B, add func(ctx context.Context, i int, name string) error) {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range benchClusters {
		group.Go(func() error { return add(b.Context(), i, fmt.Sprintf("c-%04d", i)) })
	}
	testbed.Must(b, group.Wait())
}

func (w *world) addCluster(ctx context.Context, i int, name string) error {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"fleet": "shop", "parity": fmt.Sprint(i % 2), "name": name}},
		Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
	}
	if err := w.Client.Create(ctx, cluster); err != nil {
		return err
	}
	reportOnline(cluster)
	return w.Client.Status().Update(ctx, cluster)
}

func (w *world) addApplication(b *testing.B, name, url string) {
	sub := &appsv1.Subscription{}
	testbed.Must(b, runtime.DefaultUnstructuredConverter.FromUnstructured(w.Apply(b, subscription("shop", name, url, "main", "all"))[1].Object, sub))
	kube.SetCondition(&sub.Status.Conditions, sub, appsv1.ConditionPropagated, true, appsv1.ReasonPropagated, "revision 1")
	testbed.Must(b, w.Client.Status().Update(b.Context(), sub))
	record := &axlev1.Rollout{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "subscription-" + name},
		Spec:       axlev1.RolloutSpec{Owner: axlev1.RolloutOwner{Group: appsv1.GroupVersion.Group, Kind: "Subscription", Resource: "subscriptions", Namespace: "shop", Name: name}},
	}
	testbed.Must(b, w.Client.Create(b.Context(), record))
	record.Status.Counts = map[string]int{"Ready": benchClusters - 1, "Failed": 1}
	record.Status.Causes = []axlev1.RolloutCause{{State: "Failed", Message: "ImagePullBackOff", Count: 1, Clusters: "c-0001"}}
	kube.SetCondition(&record.Status.Conditions, record, axlev1.RolloutReady, false, axlev1.RolloutFailed, "one has failed")
	testbed.Must(b, w.Client.Status().Update(b.Context(), record))
}

// addSite makes an installed site, with the inventory that its templates give.
func (w *world) addSite(b *testing.B) func(context.Context, int, string) error {
	notes := &corev1.ConfigMap{}
	testbed.Must(b, runtime.DefaultUnstructuredConverter.FromUnstructured(testbed.Parse(b, template("notes", "old"))[0].Object, notes))
	parsed, err := siting.ParseTemplates(notes.Namespace, notes.Name, notes.Data)
	testbed.Must(b, err)
	inputs := siting.Inputs{Templates: map[sitev1.Reference]*siting.Templates{{Namespace: notes.Namespace, Name: notes.Name}: parsed}}
	return func(ctx context.Context, i int, name string) error {
		ci, inventory := &sitev1.ClusterInstance{}, siting.Inventory{}
		obj := testbed.Parse(b, site(name, i, "", templateRef("notes")))[0]
		if err := errors.Join(w.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}), w.Client.Create(ctx, obj),
			runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, ci)); err != nil {
			return err
		}
		rendering, err := siting.Render(ci, inputs)
		if err != nil {
			return err
		}
		for _, object := range rendering.Objects {
			inventory.MarkApplied(object, "", metav1.Now())
		}
		ci.Status.ManifestsRendered, ci.Status.ObservedGeneration = inventory.Entries(), ci.Generation
		for _, kind := range []string{
			sitev1.ConditionValidated, sitev1.ConditionRendered, sitev1.ConditionRenderedValidated, sitev1.ConditionApplied, sitev1.ConditionProvisioned,
		} {
			kube.SetCondition(&ci.Status.Conditions, ci, kind, true, sitev1.ReasonCompleted, "The benchmark says so")
		}
		return w.Client.Status().Update(ctx, ci)
	}
}
