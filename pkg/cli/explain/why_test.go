package explain_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/agent/work"
	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/rollout"
)

// fault is something staged, and what why must say of it.
type fault struct {
	name string
	// stage makes it so. later, if set, goes on once every fault has been staged.
	stage string
	later func(*testing.T)
	ask   string
	step  explain.Step
	state explain.State
	// cause and next are parts of the answer.
	cause, next string
}

func siteFaults(w *world) []fault {
	return []fault{{
		name:  "a site's Secret is missing",
		stage: join(siteInputs("no-secret"), strings.Replace(site("no-secret", 1, "", ""), "{name: bmc}", "{name: other}", 1)),
		ask:   "site/no-secret", step: explain.StepValidate, state: rollout.Failed, cause: "Secret no-secret/other does not exist",
	}, {
		name:  "a site's template is broken",
		stage: join(siteInputs("bad-template"), template("broken", "{{ .Spec.Nothing }}"), site("bad-template", 2, "", templateRef("broken"))),
		ask:   "site/bad-template", step: explain.StepRender, state: rollout.Failed, cause: "Nothing", next: "template",
	}, {
		name: "a host's BMC refuses the login", stage: join(siteInputs("bad-bmc"), site("bad-bmc", 3, "", "")),
		later: func(t *testing.T) {
			w.report(t, `{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: node.bad-bmc.example.com, namespace: bad-bmc}}`,
				`{"errorType": "registration error", "errorMessage": "401 Unauthorized"}`)
		},
		// The cluster leads to its site, and that to the host.
		ask: "cluster/bad-bmc", step: explain.StepHost, state: rollout.Failed, cause: "registration error: 401 Unauthorized", next: "BMC",
	}, {
		name: "an installation fails", stage: join(siteInputs("no-disk"), site("no-disk", 4, "", "")),
		later: func(t *testing.T) {
			w.report(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: no-disk, namespace: no-disk}}`, `{"conditions": [
				{"type": "ClusterInstallFailed", "status": "True", "message": "no disk is large enough"},
				{"type": "ClusterInstallStopped", "status": "True"}, {"type": "ClusterInstallCompleted", "status": "False"}]}`)
		},
		ask: "clusterinstance no-disk -n no-disk", step: explain.StepInstall, state: rollout.Failed, cause: "no disk is large enough",
	}, {
		name: "a site is on hold", stage: join(siteInputs("on-hold"), site("on-hold", 5, "holdInstallation: true,", "")),
		ask: "site/on-hold", step: explain.StepInstall, state: rollout.Paused, cause: "holdInstallation",
	}}
}

func clusterFaults(w *world) []fault {
	return []fault{{
		name: "a cluster is not accepted", stage: fmt.Sprintf(clusterFile, "stranger", "hubAcceptsClient: false"),
		ask: "cluster/stranger", step: explain.StepAccept, state: rollout.Waiting, cause: "nobody has accepted", next: "axle accept stranger",
	}, {
		name: "a cluster is not imported", stage: fmt.Sprintf(clusterFile, "absent", "hubAcceptsClient: true"),
		ask: "mcl/absent", step: explain.StepImport, state: rollout.Waiting, cause: "no agent has joined", next: "axle import absent",
	}, {
		name: "a cluster's import Secret is unusable",
		stage: join(`{apiVersion: v1, kind: Namespace, metadata: {name: bad-import}}`,
			`{apiVersion: v1, kind: Secret, metadata: {name: auto-import-secret, namespace: bad-import}, stringData: {kubeconfg: x}}`,
			fmt.Sprintf(clusterFile, "bad-import", "hubAcceptsClient: true")),
		ask: "cluster/bad-import", step: explain.StepImport, state: rollout.Failed, cause: "kubeconfig", next: "auto-import-secret",
	}, {
		name: "a cluster falls silent", later: func(t *testing.T) { w.online(t, "silent", 1) },
		stage: join(placement("why", "silent", "{matchLabels: {name: silent}}"), replicaSet("why", "silent", "silent", configMap("why", "app", "1"))),
		ask:   "cluster/silent", step: explain.StepAgent, state: rollout.Offline, cause: "has not renewed its lease",
	}}
}

func deliveryFaults(w *world) []fault {
	good, broken, badFleet := w.git.Repo("good"), w.git.Repo("broken"), w.git.Repo("bad-fleet")
	good.Commit(map[string]string{"app.yaml": configMap("why", "app", "1")})
	broken.Commit(map[string]string{"app.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n"})
	badFleet.Commit(map[string]string{"fleet.yaml": "helm: [\n", "app.yaml": configMap("why", "app", "1")})
	return []fault{{
		name: "a branch is mistyped", stage: subscription("why", "typo", good.URL, "mian", "all"),
		ask: "appsub/typo", step: explain.StepSource, state: rollout.Failed, cause: `did you mean "main"`, next: "branch",
	}, {
		name: "a file does not parse", stage: subscription("why", "unparsed", broken.URL, "main", "all"),
		ask: "subscription/unparsed", step: explain.StepSource, state: rollout.Failed, cause: "app.yaml",
	}, {
		name: "a fleet.yaml does not parse", stage: gitRepo("bad-fleet", badFleet.URL, inFleet("why")),
		ask: "gitrepo/bad-fleet", step: explain.StepSource, state: rollout.Failed, cause: "fleet.yaml",
	}, {
		name: "a Placement is missing", stage: subscription("why", "unplaced", good.URL, "main", "nowhere"),
		ask: "subscription/unplaced", step: explain.StepPlacement, state: rollout.Failed, cause: "Placement why/nowhere does not exist",
	}, {
		name: "no set is bound",
		stage: join(`{apiVersion: v1, kind: Namespace, metadata: {name: unbound}}`, placement("unbound", "all", "{}"),
			replicaSet("unbound", "unbound", "all", configMap("why", "app", "1"))),
		ask: "mwrs/unbound", step: explain.StepPlacement, state: rollout.Waiting, cause: "No ManagedClusterSetBinding", next: "ManagedClusterSetBinding",
	}, {
		name:  "a Placement passes a cluster over",
		stage: join(placement("why", "first", `{matchLabels: {fleet: why, index: "1"}}`), subscription("why", "narrow", good.URL, "main", "first")),
		ask:   "subscription/narrow --cluster why-2", step: explain.StepPlacement, state: rollout.Waiting, cause: "index", next: "labels",
	}, {
		name: "a GitRepo passes a cluster over", stage: gitRepo("narrow", good.URL, `{matchLabels: {fleet: why, index: "1"}}`),
		ask: "gitrepo/narrow --cluster why-2", step: explain.StepPlacement, state: rollout.Waiting, cause: "no target deploys to Cluster fleet-default/why-2",
	}, {
		name: "a workload is unhealthy", stage: replicaSet("why", "crashing", "all", configMap("why", "app", "crashes")),
		ask: "mwrs/crashing", step: explain.StepObject, state: rollout.Failed, cause: "ImagePullBackOff", next: "on why-1: kubectl describe configmap/app -n why",
	}, {
		name:  "a cluster refuses an object",
		stage: join(placement("why", "real", "{matchLabels: {name: real}}"), replicaSet("why", "refused", "real", configMap("why", "fine", "1"), configMap("why", "Not_A_Name", "1"))),
		later: func(t *testing.T) {
			w.online(t, "real", 600)
			testbed.Go(t, func(ctx context.Context) error {
				a, err := applier.New(ctx, w.Config)
				if err != nil {
					return err
				}
				return work.Run(ctx, a, w.Config, work.Options{ClusterName: "real", AgentID: "real"})
			})
		},
		ask: "mwrs/refused", step: explain.StepObject, state: rollout.Failed, cause: "RFC 1123", next: "configmap/Not_A_Name",
	}, {
		name:  "a rollout is paused",
		stage: strings.Replace(subscription("why", "paused", good.URL, "main", "all"), "annotations:", `labels: {subscription-pause: "true"}, annotations:`, 1),
		ask:   "subscription/paused --cluster why-2", step: explain.StepRollout, state: rollout.Paused, cause: "paused",
	}, {
		name: "a removal awaits approval", stage: join(placement("why", "emptied", inFleet("why")), replicaSet("why", "emptied", "emptied", configMap("why", "app", "1"))),
		later: func(t *testing.T) {
			w.await(t, "why mwrs/emptied", 0, "is Ready", "2 of 2")
			w.Apply(t, placement("why", "emptied", inFleet("none")))
		},
		ask: "mwrs/emptied", step: explain.StepRollout, state: rollout.Waiting, cause: "remove it from 2 of 2", next: "axle rollout approve manifestworkreplicaset/emptied -n why",
	}}
}

func tenantFaults(w *world) []fault {
	return []fault{{
		name: "a tenant's Quota is missing", stage: tenant("unbudgeted", "nothing", "why", "dev"),
		ask: "tenant/unbudgeted", step: explain.StepSpec, state: rollout.Failed, cause: "Quota nothing does not exist",
	}, {
		name: "a tenant's quota is used up", stage: join(quota("tiny", 2), tenant("full", "tiny", "why", "dev")),
		later: func(t *testing.T) {
			for _, cluster := range []string{"why-1", "why-2"} {
				w.Apply(t, `{apiVersion: axlefleet.io/v1alpha1, kind: ClusterReport, metadata: {name: cluster, namespace: %s}, tenants: [{name: full, used: {pods: "2"}}]}`, cluster)
			}
		},
		ask: "tenant/full", step: explain.StepQuota, state: rollout.Waiting, cause: "pods is used up: 4 of 4", next: "tiny",
	}}
}

// testWhy stages all the faults at once, and asks about each.
func testWhy(t *testing.T, w *world) {
	w.fleet(t, "why", 2)
	w.Apply(t, placement("why", "all", inFleet("why")))
	faults := slices.Concat(siteFaults(w), clusterFaults(w), deliveryFaults(w), tenantFaults(w))
	for _, f := range faults {
		w.Apply(t, f.stage)
	}
	for _, f := range faults {
		if f.later != nil {
			f.later(t)
		}
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			testbed.Eventually(t, func() error { return f.check(t, w.axle(t, "why -o json "+f.ask)) })
			t.Log(w.axle(t, "why "+f.ask))
		})
	}
	t.Run("status", func(t *testing.T) { testStatus(t, w) })
	t.Run("bad input", func(t *testing.T) { testBadInput(t, w) })
	t.Run("a viewer of one namespace", func(t *testing.T) { testViewer(t, w) })
	t.Run("watch", func(t *testing.T) { testWatch(t, w) })
}

func (f fault) check(t *testing.T, r result) error {
	if err := r.has(1, `"links"`); err != nil {
		return err
	}
	chain := decode[explain.Chain](t, r)
	if last := chain.Links[len(chain.Links)-1]; last.Step != f.step || chain.State != f.state || !strings.Contains(chain.Cause, f.cause) || !strings.Contains(chain.Next, f.next) {
		return fmt.Errorf("want %s at step %s because of %q, then %q; got %s", f.state, f.step, f.cause, f.next, r)
	}
	return nil
}
