package fleet_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/hub/fleet"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// synced waits until a GitRepo is ready at a commit.
func (w *world) synced(t *testing.T, namespace, name, commit string) *fleetv1.GitRepo {
	t.Helper()
	repo := await(t, w.hub, namespace, name, func(r *fleetv1.GitRepo) bool { return r.Status.Commit == commit })
	w.hub.AwaitCondition(t, repo, "Ready", "True")
	return repo
}

func commitsRedeployOnlyWhatChanged(t *testing.T, w *world) {
	ns := w.workspace(t, "commits")
	git := w.gitRepo(t, ns, "shop", ", paths: [apps/*], targetNamespace: commits", map[string]string{
		"apps/web/a.yaml": configMap("web", "1"), "apps/cart/a.yaml": configMap("cart", "1"), "apps/cart/fleet.yaml": "nmespace: x\n",
	})
	w.synced(t, ns, "shop", git.Git("rev-parse", "HEAD"))
	repo := await(t, w.hub, ns, "shop", func(r *fleetv1.GitRepo) bool {
		return len(r.Status.Resources) == 2 && r.Status.ResourceCounts.Ready == 2
	})
	if s := repo.Status; s.ReadyClusters != 1 || s.DesiredReadyClusters != 1 || s.Display.ReadyBundleDeployments != "2/2" || s.GitJobStatus != "Current" {
		t.Errorf("status is %+v", s)
	}
	w.hub.AwaitCondition(t, repo, "Warning", "True", "apps/cart/fleet.yaml:1: nmespace: unknown key")
	await(t, w.hub, ns, "real", func(c *fleetv1.Cluster) bool { return c.Status.ReadyGitRepos == 1 })
	untouched := w.view(t, ns, "real", "shop-apps-cart", fleetv1.Ready)

	commit := git.Commit(map[string]string{"apps/web/a.yaml": configMap("web", "2")})
	w.synced(t, ns, "shop", commit)
	web := w.value(t, "commits", "web", "2")
	cart := await(t, w.hub, ns, "shop-apps-cart", func(b *fleetv1.Bundle) bool { return b.Labels[fleetv1.CommitLabel] == commit })
	if now := w.view(t, ns, "real", "shop-apps-cart", fleetv1.Ready); now.ResourceVersion != untouched.ResourceVersion || cart.Generation != 1 {
		t.Errorf("the bundle that did not change is at generation %d, and its view was rewritten: %+v", cart.Generation, now)
	}

	testbed.Must(t, w.hub.Client.Delete(t.Context(), cart))
	await(t, w.hub, ns, "shop-apps-cart", func(b *fleetv1.Bundle) bool { return b.UID != cart.UID && b.Status.Summary.Ready == 1 })
	patch(t, w.hub, repo, `{"spec": {"forceSyncGeneration": 1}}`)
	await(t, w.hub, untouched.Namespace, "shop-apps-cart", func(v *fleetv1.BundleDeployment) bool { return v.Status.Release == "commits/shop-apps-cart:2" })

	w.synced(t, ns, "shop", git.Remove("apps/web"))
	w.spoke.AwaitGone(t, web)
	testbed.Must(t, w.hub.Client.Delete(t.Context(), repo))
	w.hub.AwaitGone(t, repo)
	w.spoke.AwaitGone(t, named[corev1.ConfigMap]("commits", "cart"))
}

func badCommitsRemoveNothing(t *testing.T, w *world) {
	ns := w.workspace(t, "bad")
	git := w.gitRepo(t, ns, "bad", ", paths: [a, b], targetNamespace: bad", map[string]string{"a/x.yaml": configMap("a", "1"), "b/x.yaml": configMap("b", "1")})
	repo := w.synced(t, ns, "bad", git.Git("rev-parse", "HEAD"))
	a := w.value(t, "bad", "a", "1")

	git.Commit(map[string]string{"a/fleet.yaml": "helm: [", "b/x.yaml": configMap("b", "2")})
	w.hub.AwaitCondition(t, repo, "Stalled", "True", "a/fleet.yaml:")
	w.value(t, "bad", "b", "2")
	git.Commit(map[string]string{"a/fleet.yaml": "", "a/x.yaml": "data: ["})
	w.hub.AwaitCondition(t, repo, "Ready", "False", "ErrApplied(1)", "Bundle bad-a: x.yaml:")
	git.Commit(map[string]string{"a/fleet.yaml": "name: bad-b", "a/x.yaml": configMap("a", "1")})
	w.hub.AwaitCondition(t, repo, "Stalled", "True", "a and b both make the bundle bad-b")
	git.Remove("a")
	w.hub.AwaitCondition(t, repo, "Stalled", "True", `spec.paths[0]: "a": matches no directory`)
	patch(t, w.hub, repo, `{"spec": {"branch": "mian"}}`)
	w.hub.AwaitCondition(t, repo, "GitPolling", "False", "mian")
	w.stays(t, a)

	patch(t, w.hub, repo, `{"spec": {"branch": "main", "paths": ["b"]}}`)
	w.hub.AwaitCondition(t, repo, "Ready", "True")
	w.spoke.AwaitGone(t, a)
}

func movedPathsKeepTheirObjects(t *testing.T, w *world) {
	ns := w.workspace(t, "moved")
	git := w.gitRepo(t, ns, "moved", ", paths: ['*'], targetNamespace: moved", map[string]string{
		"old/a.yaml": configMap("a", "1"), "old/b.yaml": configMap("b", "1"),
		"pinned/c.yaml": configMap("c", "1"), "pinned/fleet.yaml": "helm: {releaseName: pinned}",
	})
	w.synced(t, ns, "moved", git.Git("rev-parse", "HEAD"))
	a, c := w.value(t, "moved", "a", "1"), w.value(t, "moved", "c", "1")
	git.Git("mv", "old", "new")
	git.Git("mv", "pinned", "repinned")
	git.Git("rm", "--force", "new/b.yaml")
	commit := git.Commit(nil)
	w.hub.AwaitGone(t, named[fleetv1.Bundle](ns, "moved-old"))
	w.hub.AwaitGone(t, named[fleetv1.Bundle](ns, "moved-pinned"))
	w.synced(t, ns, "moved", commit)
	w.spoke.AwaitGone(t, named[corev1.ConfigMap]("moved", "b"))
	w.stays(t, a)
	w.stays(t, c)
}

func largeBundlesDeploy(t *testing.T, w *world) {
	ns := w.workspace(t, "large")
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	files := chart("1.0.0")
	files["files/noise"], files["fleet.yaml"] = base64.StdEncoding.EncodeToString(noise), "{defaultNamespace: large, helm: {values: {value: big}}}"
	w.gitRepo(t, ns, "large", "", files)
	w.value(t, "large", "large", "1.0.0 big")
	await(t, w.hub, ns, "large", func(b *fleetv1.Bundle) bool { return b.Spec.ContentsID != "" && b.Status.Summary.Ready == 1 })
}

func webhooksTriggerAFetch(t *testing.T, w *world) {
	ns := w.workspace(t, "hooks")
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: hook, namespace: hooks}, stringData: {github: right}}`)
	git := w.gitRepo(t, ns, "hooks", ", disablePolling: true, webhookSecret: hook, targetNamespace: hooks", map[string]string{"a.yaml": configMap("a", "1")})
	live := w.value(t, "hooks", "a", "1")
	git.Commit(map[string]string{"a.yaml": configMap("a", "2")})
	if status := sourcetest.PostPush(t, w.webhooks, git.URL, "main", "wrong"); status != http.StatusUnauthorized {
		t.Errorf("the wrong secret gives status %d", status)
	}
	w.stays(t, live)
	sourcetest.PostPush(t, w.webhooks, git.URL, "main", "right")
	w.value(t, "hooks", "a", "2")
}

func chartLoginsGoOnlyWhereAllowed(t *testing.T, w *world) {
	ns := w.workspace(t, "logins")
	charts, private := sourcetest.NewCharts(w.root, sourcetest.WithLogin("helm", "secret")), sourcetest.NewGit(w.root, sourcetest.WithLogin("git", "secret"))
	charts.Add(chart("1.2.0"))
	git := private.Repo("logins")
	git.Commit(map[string]string{
		"fleet.yaml":  fmt.Sprintf("{defaultNamespace: logins, helm: {repo: %q, chart: app, version: ^1, valuesFiles: [values.yaml]}}", charts.URL),
		"values.yaml": "value: global.fleet.clusterLabels.env",
	})
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: charts, namespace: logins}, stringData: {username: helm, password: secret}}`)
	w.apply(t, ns, "GitRepo", "logins", `spec: {repo: %q, branch: main, helmSecretName: charts}`, git.URL)
	repo := named[fleetv1.GitRepo](ns, "logins")
	w.hub.AwaitCondition(t, repo, "GitPolling", "False")
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: gitcredential, namespace: logins}, stringData: {username: git, password: secret}}`)
	w.hub.AwaitCondition(t, repo, "Stalled", "True", "fleet.yaml: chart app")
	patch(t, w.hub, repo, fmt.Sprintf(`{"spec": {"helmRepoURLRegex": %q}}`, charts.URL))
	w.value(t, "logins", "logins", "1.2.0 prod")
	// The restart that ends the test must not pick this up.
	charts.Add(chart("1.3.0"))
}

func privateServersArePinnedAndTrusted(t *testing.T, w *world) {
	ns := w.workspace(t, "trust")
	private, charts := sourcetest.NewGit(w.root, sourcetest.WithTLS()), sourcetest.NewCharts(w.root, sourcetest.WithTLS(), sourcetest.WithLogin("helm", "secret"))
	charts.Add(chart("1.0.0"))
	git := private.Repo("trust")
	git.Commit(map[string]string{
		"app/fleet.yaml": "{defaultNamespace: trust, helm: {values: {app: {value: tagged}}}}",
		"app/Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [{name: app, version: 1.x, repository: %q}]}", charts.URL),
	})
	git.Git("tag", "v1")
	git.Remove("app")
	ca := func(server *sourcetest.Server) string { return base64.StdEncoding.EncodeToString([]byte(server.CA)) }
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: paths, namespace: trust}, stringData: {secrets-path.yaml: "a*: {username: helm, password: secret, caBundle: %s}"}}`, ca(charts.Server))
	w.apply(t, ns, "GitRepo", "trust", `spec: {repo: %q, revision: v1, helmSecretNameForPaths: paths, helmRepoURLRegex: "https://"}`, git.URL)
	repo := named[fleetv1.GitRepo](ns, "trust")
	w.hub.AwaitCondition(t, repo, "GitPolling", "False", "certificate")
	patch(t, w.hub, repo, `{"spec": {"insecureSkipTLSVerify": true}}`)
	w.value(t, "trust", "trust-app", "1.0.0 tagged")
	patch(t, w.hub, repo, fmt.Sprintf(`{"spec": {"insecureSkipTLSVerify": false, "caBundle": %q}}`, ca(private.Server)))
	w.hub.AwaitCondition(t, repo, "Ready", "True")

	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: trust}, stringData: {username: helm, password: secret}}`)
	w.apply(t, ns, "Bundle", "by-hand", `spec: {defaultNamespace: trust, helm: {repo: %q, chart: app, values: {value: x}},
  helmOpOptions: {helmOpSecretName: login, helmOpCABundle: %s, helmOpInsecureSkipTLSVerify: false}}`, charts.URL, ca(charts.Server))
	w.value(t, "trust", "by-hand", "1.0.0 x")
	w.apply(t, ns, "Bundle", "in-registry", `spec: {contentsId: s-0}`)
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "in-registry"), "Accepted", "False", "spec.contentsId")
}

func limitsBindTheWorkspace(t *testing.T, w *world) {
	ns := w.workspace(t, "limits")
	w.apply(t, ns, "GitRepoRestriction", "r", "allowedTargetNamespaces: [limits]\nallowedServiceAccounts: [deployer]")
	git := w.gitRepo(t, ns, "limits", "", map[string]string{
		"a.yaml": configMap("a", "1"), "fleet.yaml": "targetCustomizations: [{clusterSelector: {}, serviceAccount: admin, namespace: kube-system}]",
	})
	repo := named[fleetv1.GitRepo](ns, "limits")
	w.hub.AwaitCondition(t, repo, "Accepted", "False", "spec.targetNamespace")
	patch(t, w.hub, repo, `{"spec": {"targetNamespace": "limits"}}`)
	w.hub.AwaitCondition(t, repo, "Stalled", "True", `serviceAccount: "admin" is not allowed`)

	w.apply(t, ns, "Policy", "p", "requireServiceAccount: true\ngitRepo: {defaultServiceAccount: deployer, allowedRepoPatterns: [%q]}", git.URL)
	w.spoke.Namespace(t, "limits")
	w.spoke.Apply(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: open-cluster-management-agent}}`)
	w.hub.AwaitCondition(t, repo, "Ready", "False", "ErrApplied(1)", "deployer")
	w.spoke.Apply(t, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer, namespace: limits}, rules: [{apiGroups: [""], resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer, namespace: limits}, roleRef: {kind: Role, name: deployer},
  subjects: [{kind: ServiceAccount, name: deployer, namespace: open-cluster-management-agent}]}`)
	w.value(t, "limits", "a", "1")

	w.apply(t, ns, "Bundle", "direct", `spec: {%s}`, resources("direct", "1"))
	w.hub.AwaitCondition(t, named[fleetv1.Bundle](ns, "direct"), "Accepted", "False", "spec.serviceAccount: a Policy requires it")
	w.apply(t, ns, "GitRepo", "other", `spec: {repo: "%s-other", targetNamespace: limits, ociRegistrySecret: s}`, git.URL)
	w.hub.AwaitCondition(t, named[fleetv1.GitRepo](ns, "other"), "Accepted", "False", "spec.repo is not allowed", "spec.ociRegistrySecret")
}

func helmOpsFollowTheirRange(t *testing.T, w *world) {
	ns := w.workspace(t, "helmops")
	charts, registry := sourcetest.NewCharts(w.root), sourcetest.NewRegistry(w.root, sourcetest.WithTLS())
	archive := charts.Add(chart("1.0.0"))
	const spec = `spec: {defaultNamespace: helmops, pollingInterval: 1s, insecureSkipTLSVerify: true, labels: {a: b}, helm: {values: {value: "${ .ClusterName }"}, %s}}`
	w.apply(t, ns, "HelmOp", "range", spec, fmt.Sprintf("repo: %q, chart: app, version: 1.x", charts.URL))
	w.apply(t, ns, "HelmOp", "archive", spec, fmt.Sprintf("chart: %q", archive))
	w.apply(t, ns, "HelmOp", "oci", spec, fmt.Sprintf("repo: %q", registry.PushChart("app", chart("3.0.0"))))
	w.apply(t, ns, "HelmOp", "nowhere", spec, "chart: app")
	w.value(t, "helmops", "range", "1.0.0 real")
	w.value(t, "helmops", "archive", "1.0.0 real")
	live := w.value(t, "helmops", "oci", "3.0.0 real")
	w.hub.AwaitCondition(t, named[fleetv1.HelmOp](ns, "nowhere"), "Accepted", "False", "give repo and chart")

	charts.Add(chart("2.0.0"))
	charts.Add(chart("1.1.0"))
	w.value(t, "helmops", "range", "1.1.0 real")
	await(t, w.hub, ns, "range", func(op *fleetv1.HelmOp) bool { return op.Status.Version == "1.1.0" && op.Status.ReadyClusters == 1 })
	await(t, w.hub, ns, "range", func(b *fleetv1.Bundle) bool { return b.Labels["a"] == "b" && len(b.Spec.Resources) == 0 })
	testbed.Must(t, w.hub.Client.Delete(t.Context(), named[fleetv1.HelmOp](ns, "oci")))
	w.spoke.AwaitGone(t, live)
}

func imageScansCommitToGit(t *testing.T, w *world) {
	ns := w.workspace(t, "images")
	registry := sourcetest.NewRegistry(w.root, sourcetest.WithTLS())
	registry.PushImage("web", "1.0.0")
	registry.PushImage("web", "2.0.0")
	w.hub.Apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: registry, namespace: images}, stringData: {cacerts: %q}}`, registry.CA)
	git := w.gitRepo(t, ns, "images", ", targetNamespace: images, imageScanInterval: 1s, imageScanCommit: {authorName: Scanner, authorEmail: scan@example.org, messageTemplate: New images}", map[string]string{
		"fleet.yaml": fmt.Sprintf("imageScans: [{image: %s/web, tagName: web, interval: 1s, secretRef: {name: registry}, policy: {semver: {range: ^1}}}]", registry.Host),
		"a.yaml":     "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  value: none # {\"$imagescan\": \"web:tag\"}\n",
	})
	w.value(t, "images", "a", "1.0.0")
	digest := registry.PushImage("web", "1.10.0")
	w.value(t, "images", "a", "1.10.0")
	await(t, w.hub, ns, "imagescan-images-0", func(s *fleetv1.ImageScan) bool { return s.Status.LatestDigest == digest })
	w.hub.AwaitCondition(t, named[fleetv1.GitRepo](ns, "images"), "ImageSynced", "True")
	if log := git.Git("log", "--format=%an %ae: %s", "main"); strings.Count(log, "Scanner scan@example.org: New images") != 2 {
		t.Errorf("the log is:\n%s", log)
	}
}

func previewsPlanAsTheHubDoes(t *testing.T, w *world) {
	ns := w.workspace(t, "preview")
	git := w.gitRepo(t, ns, "preview", ", paths: ['*'], targetNamespace: preview, disablePolling: true", map[string]string{"a/x.yaml": configMap("a", "1"), "b/x.yaml": configMap("b", "1")})
	first := git.Git("rev-parse", "HEAD")
	repo := w.synced(t, ns, "preview", first)
	checkout, err := source.FromFS(fstest.MapFS{"a/x.yaml": {Data: []byte(configMap("a", "1"))}, "b/x.yaml": {Data: []byte(configMap("b", "2"))}}, "local")
	testbed.Must(t, err)
	store := source.NewStore(source.Options{})
	testbed.Go(t, store.Start)
	preview := fleet.NewPreview(w.hub.Client, store)
	for want, local := range map[string]*source.Snapshot{first: nil, "local": checkout} {
		bundles, err := preview.Bundles(t.Context(), repo, local)
		testbed.Must(t, err)
		var revisions []string
		for _, b := range bundles {
			plan, err := preview.Plan(t.Context(), b, nil)
			if testbed.Must(t, err); plan.Targets["spoke1"].Content == nil {
				t.Errorf("%s has no content for spoke1: %+v", b.Name, plan)
			}
			revisions = append(revisions, plan.Revision)
		}
		if !slices.Equal(revisions, []string{first, want}) {
			t.Errorf("the revisions are %v, want %s and %s", revisions, first, want)
		}
	}
}
