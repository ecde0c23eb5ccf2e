package showback_test

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/cli/costs"
	hubshowback "github.com/axlefleet/axle/pkg/hub/showback"
	"github.com/axlefleet/axle/pkg/showback"
)

var hub = testbed.Once(testbed.Hub)

func TestMain(m *testing.M) { testbed.Main(m) }

// scene is a hub with one cluster, on which tenant shop requests 2 cores and 4 GiB, and tenant lab half a core.
type scene struct {
	*testbed.Cluster
	options    hubshowback.Options
	clock      *clocktesting.FakePassiveClock
	began      time.Time
	components string
	stop       func()
}

func newScene(t *testing.T, dir, components string) *scene {
	s := &scene{Cluster: hub(t), began: time.Now().UTC().Truncate(time.Hour).Add(-time.Hour), components: components}
	s.clock = clocktesting.NewFakePassiveClock(s.began)
	s.options = hubshowback.Options{Dir: dir, Clock: s.clock}
	s.Namespace(t, "edge")
	cluster := s.Apply(t, `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: edge, labels: {local-cluster: "true"}}, spec: {hubAcceptsClient: true}}`)[0]
	testbed.Must(t, s.Client.Status().Patch(t.Context(), cluster, client.RawPatch(types.MergePatchType, []byte(`{"status": {"conditions": [
{"type": "ManagedClusterConditionAvailable", "status": "True", "reason": "Up", "message": "", "lastTransitionTime": "2027-01-01T00:00:00Z"}]}}`))))
	s.Apply(t, `{apiVersion: axlefleet.io/v1alpha1, kind: ClusterReport, metadata: {name: cluster, namespace: edge}, tenants: [
  {name: lab, namespaces: [{name: lab-dev, requests: {cpu: 500m}}]},
  {name: shop, namespaces: [{name: shop-prod, requests: {cpu: "2", memory: 4Gi}}, {name: "=cmd()", requests: {cpu: "9"}}]}]}`)
	t.Cleanup(func() {
		_ = s.Client.Delete(context.Background(), testbed.Parse(t, config, "", "")[0])
	})
	return s
}

const config = `{apiVersion: tenantoperator.stakater.com/v1beta1, kind: IntegrationConfig, metadata: {name: tenant-operator-config, namespace: default},
spec: {components: {showback: true, showbackOpts: {retentionPeriod: 7d, custom: {%s}}, %s}}}`

func (s *scene) start(t *testing.T) {
	s.stop = s.RunManager(t, func(_ context.Context, mgr ctrl.Manager) error { return hubshowback.Setup(mgr, s.options) })
}

// at moves the clock, and has the hub make a pass with some prices.
func (s *scene) at(t *testing.T, offset time.Duration, prices, condition, status string, texts ...string) {
	t.Helper()
	s.clock.SetTime(s.began.Add(offset))
	// The time goes into the spec, so that the condition of the new generation shows that the pass is over.
	obj := s.Apply(t, config, fmt.Sprintf("description: %q, %s", offset, prices), s.components)[0]
	s.AwaitCondition(t, obj, condition, status, texts...)
}

func (s *scene) ask(t *testing.T, c client.Client, tenant string) (showback.Report, error) {
	return showback.Ask(t.Context(), c, axlev1alpha1.CostQuerySpec{
		From: metav1.NewTime(s.began), To: metav1.NewTime(s.began.Add(24 * time.Hour)), Tenant: tenant, By: []string{showback.ByNamespace},
	})
}

// costs checks shop's total against a sum of products.
func (s *scene) costs(t *testing.T, terms ...string) showback.Report {
	t.Helper()
	want := new(big.Rat)
	for _, term := range terms {
		product := big.NewRat(1, 1)
		for factor := range strings.FieldsSeq(term) {
			value, _ := new(big.Rat).SetString(factor)
			product.Mul(product, value)
		}
		want.Add(want, product)
	}
	report, err := s.ask(t, s.Client, "shop")
	testbed.Must(t, err)
	if report.Total.Total.Rat().Cmp(want) != 0 {
		t.Fatalf("shop cost %s, want %s", report.Total.Total, want.FloatString(10))
	}
	return report
}

func workedExample(t *testing.T, s *scene) {
	s.start(t)
	s.at(t, 3*time.Minute, "", "Showback", "True")
	s.at(t, 6*time.Minute, "", "Showback", "True")
	s.stop()
	s.start(t)
	// The restart meets a step that is booked already, at a price that must not reach it.
	s.at(t, 7*time.Minute, `CPU: "0.1"`, "Showback", "True")
	s.at(t, 9*time.Minute, `CPU: "0.1"`, "Showback", "True")
	s.at(t, 30*time.Minute, `CPU: "0.1"`, "Showback", "True")
	report := s.costs(t, "6/60 2 0.031611", "6/60 2 0.1", "12/60 4 0.004237")
	want := showback.Gap{Cluster: "edge", From: s.began.Add(9 * time.Minute), To: s.began.Add(27 * time.Minute)}
	if len(report.Gaps) != 1 || report.Gaps[0] != want || len(report.Rows) != 1 || !report.Rows[0].Incomplete {
		t.Errorf("got %+v, want one incomplete row and the gap %v", report, want)
	}
}

func TestWorkedExampleOnSQLite(t *testing.T) {
	s := newScene(t, t.TempDir(), "")
	workedExample(t, s)

	var out, notes bytes.Buffer
	args := []string{"costs", "--kubeconfig", s.Kubeconfig, "--from", s.began.Format(time.RFC3339), "-o", "csv"}
	code := command.Run(t.Context(), args, genericiooptions.IOStreams{Out: &out, ErrOut: &notes}, costs.Commands)
	want := "tenant,cpu,memory,gpu,storage,network,total,complete\nshop,0.0263222,0.0033896,0,0,0,0.0297118,false\nlab,0.00658055,0,0,0,0,0.00658055,false\n"
	if code != 0 || out.String() != want || !strings.Contains(notes.String(), "gap: no data on edge") {
		t.Errorf("axle costs exited %d and printed:\n%s%s", code, &out, &notes)
	}

	out.Reset()
	command.Run(t.Context(), append(args, "--no-headers"), genericiooptions.IOStreams{Out: &out, ErrOut: &notes}, costs.Commands)
	if _, rows, _ := strings.Cut(want, "\n"); out.String() != rows {
		t.Errorf("axle costs --no-headers printed:\n%s", &out)
	}
}

func TestWorkedExampleOnPostgreSQL(t *testing.T) {
	port := startPostgres(t)
	s := newScene(t, "", "postgres: {mode: External, external: {secretRef: {name: db, namespace: default}}}")
	s.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: default},
stringData: {host: 127.0.0.1, port: "%d", username: axle, password: %q, database: postgres, sslmode: disable}}`, port, postgresPassword)
	workedExample(t, s)
}

func TestBadSettingsAreNamed(t *testing.T) {
	s := newScene(t, "", "")
	s.start(t)
	s.at(t, 0, "", "Showback", "False", "NoStore", "--showback-claim")
	s.at(t, 0, `RAM: "1,5"`, "Showback", "False", "spec.components.showbackOpts.custom.RAM")
}

func TestAMemberSeesOnlyTheirOwnCosts(t *testing.T) {
	s := newScene(t, t.TempDir(), "")
	s.start(t)
	s.at(t, 3*time.Minute, "", "Showback", "True")
	s.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: lab},
 rules: [{apiGroups: [tenantoperator.stakater.com], resources: [tenants], resourceNames: [lab], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: lab},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lab}, subjects: [{kind: User, name: member}]}`)
	member := s.As(t, "member")
	testbed.Eventually(t, func() error {
		for _, other := range []string{"", "shop"} {
			if _, err := s.ask(t, member, other); !strings.Contains(fmt.Sprint(err), "the permission to") {
				return fmt.Errorf("asking for tenant %q gave: %w", other, err)
			}
		}
		report, err := s.ask(t, member, "lab")
		if err == nil && (len(report.Rows) != 1 || report.Rows[0].Namespace != "lab-dev") {
			t.Errorf("got %+v", report.Rows)
		}
		return err
	})
	if member.List(t.Context(), &axlev1alpha1.CostQueryList{}) == nil {
		t.Error("a member can list other people's answers")
	}
}
