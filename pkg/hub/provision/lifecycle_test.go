package provision_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/provision"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// mortal is the connection of a controller that dies at its last write. That write reaches the server; its answer does not.
type mortal struct {
	http.RoundTripper
	mu     sync.Mutex
	writes int
	die    func()
}

func (m *mortal) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.URL.Query().Has("dryRun") {
		return m.RoundTripper.RoundTrip(request)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.writes--; m.writes >= 0 {
		response, err := m.RoundTripper.RoundTrip(request)
		if m.writes > 0 || err != nil {
			return response, err
		}
		_ = response.Body.Close()
	}
	m.die()
	return nil, errors.New("killed")
}

// runMortal runs one controller after another, each for a random number of writes, and returns the count of deaths.
func runMortal(t *testing.T, c *testbed.Cluster, seed uint64) (stop func() int) {
	random, account, deaths := rand.New(rand.NewPCG(seed, 0)), c.ServiceAccount(t, deploy.HubNamespace, deploy.HubName), 0
	end := testbed.Go(t, func(ctx context.Context) error {
		for ; ctx.Err() == nil; deaths++ {
			life, die := context.WithCancel(ctx)
			connection, config := &mortal{writes: 1 + random.IntN(7), die: die}, rest.CopyConfig(account)
			config.Wrap(func(next http.RoundTripper) http.RoundTripper {
				connection.RoundTripper = next
				return connection
			})
			mgr, err := kube.NewManager(config)
			if err == nil {
				err = provision.Setup(life, mgr, provision.Options{})
			}
			if err == nil {
				err = mgr.Start(life)
			}
			if die(); err != nil {
				return err
			}
		}
		return nil
	})
	return func() int {
		end()
		return deaths
	}
}

func TestLifecycleSurvivesDeathAtAnyWrite(t *testing.T) {
	c := hub(t)
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			stop := runMortal(t, c, seed)
			s := newSite(t, c)
			installAfterAFailure(s)
			scaleOutAndIn(s)
			reinstall(s)
			s.delete(s.ci)
			c.AwaitGone(t, s.ci)
			for _, kind := range []string{"ClusterDeployment", "AgentClusterInstall", "ManagedCluster", "KlusterletAddonConfig"} {
				if s.exists(s.object(kind)) {
					t.Errorf("the %s is left", kind)
				}
			}
			takeOver(newSite(t, c))
			if deaths := stop(); deaths < 8 {
				t.Errorf("the controller died only %d times", deaths)
			}
		})
	}
}

func installAfterAFailure(s *fixture) {
	s.ci.Spec.BaseDomain = "exmaple.com"
	s.create().applied().await(v1alpha1.ConditionProvisioned, "Unknown")
	s.hiveReports("True", "False", "False")
	s.await(v1alpha1.ConditionProvisioned, "False", "InProgress: Provisioning cluster")
	s.hiveReports("True", "True", "True")
	s.await(v1alpha1.ConditionProvisioned, "False", "Failed: Provisioning failed")
	if status := s.ci.Status; status.ClusterDeploymentRef.Name != s.name || status.DeploymentConditions[2].Message != "from Hive" {
		s.t.Errorf("Hive's conditions were not copied: %+v", status)
	}
	s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.BaseDomain = "example.com" }).applied()
	s.awaitField(s.object("ClusterDeployment"), "example.com", "spec", "baseDomain")
	s.install()
}

func scaleOutAndIn(s *fixture) {
	first, worker := s.get("BareMetalHost", "node1"), s.object("BareMetalHost", "node2")
	both := []v1alpha1.NodeSpec{s.ci.Spec.Nodes[0], s.node("node2", v1alpha1.RoleWorker)}
	s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes = both }).applied()
	s.awaitField(worker, "worker", "metadata", "annotations", "bmac.agent-install.openshift.io/role")

	s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes = both[:1] }).await(v1alpha1.ConditionDrifted, "True", "node2 is no longer rendered")
	s.awaitField(worker, nil, "metadata", "deletionTimestamp")

	for _, kind := range []string{"BareMetalHost", "InfraEnv", "NMStateConfig"} {
		both[1].PruneManifests = append(both[1].PruneManifests, v1alpha1.KindReference{APIVersion: apiVersions[kind], Kind: kind})
	}
	s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes = both }).applied()
	s.edit(func(spec *v1alpha1.ClusterInstanceSpec) { spec.Nodes = both[:1] }).applied()
	if status := s.ci.Status; s.exists(worker) || len(status.ManifestsRendered) != 7 || meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted) != nil {
		s.t.Errorf("the worker is not wholly gone: %+v", status)
	}
	if s.get("BareMetalHost", "node1").GetResourceVersion() != first.GetResourceVersion() {
		s.t.Error("the installed host was touched")
	}
}

func (s *fixture) awaitReinstall(condition, reason string) {
	s.t.Helper()
	s.awaitStatus(condition+" is not "+reason, func(status *v1alpha1.ClusterInstanceStatus) bool {
		if status.Reinstall == nil {
			return false
		}
		found := meta.FindStatusCondition(status.Reinstall.Conditions, condition)
		return found != nil && found.Reason == reason
	})
}

func reinstall(s *fixture) {
	request := func(generation string) {
		s.edit(func(spec *v1alpha1.ClusterInstanceSpec) {
			spec.Reinstall = &v1alpha1.ReinstallSpec{Generation: generation, PreservationMode: v1alpha1.PreserveClusterIdentity}
			spec.Nodes[0].BmcAddress += "/replaced"
		})
	}
	cluster, host := s.get("ManagedCluster"), s.get("BareMetalHost", "node1")
	s.patch(host, `{"metadata": {"finalizers": ["metal3.io/deprovision"]}}`)
	s.allowReinstalls(false)
	s.patch(s.ci, `{"metadata": {"annotations": {"`+v1alpha1.FromBackupAnnotation+`": "true"}}}`)
	request("second")
	s.await(v1alpha1.ConditionApplied, "False", "comes from a backup")
	s.patch(s.ci, `{"metadata": {"annotations": {"`+v1alpha1.FromBackupAnnotation+`": null}}}`)
	s.await(v1alpha1.ConditionApplied, "False", "reinstalls are off")
	s.allowReinstalls(true)
	s.awaitReinstall(v1alpha1.ConditionReinstallIdentity, v1alpha1.ReasonDataUnavailable)
	s.secret("identity", "{"+v1alpha1.PreserveLabel+": cluster-identity}")
	s.awaitReinstall(v1alpha1.ConditionReinstallDeleted, v1alpha1.ReasonInProgress)

	// The installers delete their Secrets with the objects that own them.
	s.delete(s.object("Secret", "identity"))
	s.delete(s.object("Secret", "bmc"))
	s.patch(host, `{"metadata": {"finalizers": null}}`)
	s.awaitReinstall(v1alpha1.ConditionReinstallProcessed, v1alpha1.ReasonCompleted)
	s.applied().await(v1alpha1.ConditionProvisioned, "Unknown")
	s.awaitField(s.object("Secret", "identity"), "aWRlbnRpdHk=", "data", "key")
	history := s.ci.Status.Reinstall.History
	if len(history) != 1 || !strings.Contains(history[0].ClusterInstanceSpecDiff, "/replaced") || s.get("Secret", "bmc").GetAnnotations()[v1alpha1.RestoredAtAnnotation] == "" {
		s.t.Errorf("the reinstall was not recorded: %+v", history)
	}
	if s.get("ManagedCluster").GetUID() != cluster.GetUID() || s.get("BareMetalHost", "node1").GetUID() == host.GetUID() {
		s.t.Error("the ManagedCluster must stay, and the host be new")
	}

	s.install().awaitReinstall(v1alpha1.ConditionReinstallReimported, v1alpha1.ReasonReimportInitiated)
	const importAnnotation = "import.open-cluster-management.io/immediate-import"
	s.awaitField(cluster, "", "metadata", "annotations", importAnnotation)
	s.patch(cluster, `{"metadata": {"annotations": {"`+importAnnotation+`": "Completed"}}}`)
	s.awaitReinstall(v1alpha1.ConditionReinstallReimported, v1alpha1.ReasonCompleted)
}

// takeOver leaves an installed site as the SiteConfig operator does, and expects none of its objects to be written.
func takeOver(s *fixture) {
	t := s.t
	s.ci.Annotations, s.ci.Finalizers = map[string]string{v1alpha1.PausedAnnotation: ""}, []string{v1alpha1.Finalizer}
	s.ci.Spec.IgnitionConfigOverride = "{\n  \"ignition\": {}\n}\n"
	labelCluster(map[string]string{"dropped": "later"})(&s.ci.Spec)
	s.create().awaitStatus("not paused", func(status *v1alpha1.ClusterInstanceStatus) bool { return status.Paused != nil })
	folded := s.ci.DeepCopy()
	folded.Spec.IgnitionConfigOverride = `{ "ignition": {} } `
	rendering, err := site.Render(folded, site.Inputs{})
	testbed.Must(t, err)
	inventory := site.Inventory{}
	for _, object := range rendering.Objects {
		testbed.Must(t, kube.Apply(t.Context(), s.Client, "siteconfig-controller", object.Unstructured))
		inventory.Mark(object, v1alpha1.ManifestRendered, "", metav1.Now())
	}
	s.install()
	before := s.ci.DeepCopy()
	s.ci.Status.ManifestsRendered, s.ci.Status.ObservedGeneration = inventory.Entries(), s.ci.Generation
	testbed.Must(t, s.Client.Status().Patch(t.Context(), s.ci, client.MergeFrom(before)))
	versions := func() (all string) {
		for _, object := range rendering.Objects {
			all += s.get(object.Key.Kind, object.Key.Name).GetResourceVersion() + " "
		}
		return all
	}
	want := versions()
	s.patch(s.ci, fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}}`, v1alpha1.PausedAnnotation))
	if s.applied(); versions() != want {
		t.Error("taking over wrote to an object")
	}
	s.edit(labelCluster(nil)).awaitField(s.object("ManagedCluster"), nil, "metadata", "labels", "dropped")
}
