package subscription_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestGitFollowsCommitsAndPlacement(t *testing.T) {
	f := newFleet(t)
	f.register(remote, "env: prod")
	_, repo := f.gitChannel(files{
		"app/a.yaml": configMap("a, namespace: elsewhere", "1"), "app/b.yaml": configMap("b", "1"),
		"app/kept.yaml": configMap(`kept, annotations: {apps/do-not-delete: "true"}`, "1"),
	})
	f.apply("PlacementRule", "prod", "", "clusterSelector: {matchLabels: {env: prod}}")
	sub := f.subscribe("apps/git-path: app", "placement: {placementRef: {name: prod}}")
	f.awaitReady(sub)
	f.expect(f.spoke, "a", "1")
	f.expect(f.hub, "a", "")
	if head := repo.Git("rev-parse", "HEAD"); sub.Status.Phase != appsv1.PhasePropagated || sub.Annotations[appsv1.AnnotationCurrentCommit] != head {
		t.Errorf("phase %s, annotations %v; want Propagated at %s", sub.Status.Phase, sub.Annotations, head)
	}
	if report := f.awaitResults(f.named("web"), "cluster1=deployed"); report.Summary.Deployed != "1" || len(report.Resources) != 3 {
		t.Errorf("the report is %+v", report)
	}
	f.awaitPackages("a=Deployed", "b=Deployed", "kept=Deployed")
	clusterReport := f.awaitResults(metav1.ObjectMeta{Namespace: remote, Name: remote}, f.namespace+"/web=deployed")

	repo.Commit(files{"app/a.yaml": configMap("a", "2")})
	repo.Remove("app/b.yaml")
	f.await(f.spoke, "a", "2")
	f.await(f.spoke, "b", "")

	f.patch(f.spoke, &corev1.ConfigMap{ObjectMeta: f.named("a")}, `{"data": {"value": "drifted"}}`)
	f.await(f.spoke, "a", "2")

	f.register(local, "env: prod")
	f.register(remote)
	f.await(f.hub, "a", "2")
	f.await(f.spoke, "a", "")
	f.hub.AwaitGone(t, clusterReport)

	testbed.Must(t, f.hub.Client.Delete(t.Context(), sub))
	f.hub.AwaitGone(t, sub)
	f.expect(f.hub, "a", "")
	f.expect(f.hub, "kept", "1")
	f.hub.AwaitGone(t, &reportv1.SubscriptionReport{ObjectMeta: f.named("web")})
}

func TestNothingIsWrittenForWhatDidNotChange(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1")})
	sub := f.subscribe("", toBoth+", overrides: [{clusterName: cluster1, clusterOverrides: [{path: data.value, value: fixed}]}]")
	f.awaitReady(sub)
	f.expect(f.spoke, "a", "fixed")
	f.hub.Settle(t, f.restart)

	version := func() string {
		work := f.work(remote)
		testbed.Must(t, f.hub.Client.Get(t.Context(), client.ObjectKeyFromObject(work), work))
		return work.ResourceVersion
	}
	before := version()
	commit := repo.Commit(files{"a.yaml": configMap("a", "2")})
	f.await(f.hub, "a", "2")
	f.hub.AwaitCondition(t, sub, appsv1.ConditionPropagated, "True", commit[:7])
	f.awaitReady(sub)
	if version() != before {
		t.Error("the work of a cluster whose content is the same was written")
	}
}

func TestBadInputKeepsTheLastGoodRevision(t *testing.T) {
	f := newFleet(t)
	server, repo := f.gitChannel(files{"app/a.yaml": configMap("a", "1"), "app/b.yaml": configMap("b", "1")})
	good := repo.Git("rev-parse", "--short=7", "HEAD")
	const rule = "placement: {placementRef: {name: rule}}"
	choose := func() { f.apply("PlacementRule", "rule", "", "clusters: [{name: cluster1}]") }
	choose()
	sub := f.subscribe("apps/git-path: app", rule)
	f.awaitReady(sub)

	resubscribe := func() { f.subscribe("apps/git-path: app", rule) }
	remove := func(kind, name, spec string) func() {
		return func() { testbed.Must(t, f.hub.Client.Delete(t.Context(), f.apply(kind, name, "", spec))) }
	}
	for _, c := range []struct {
		spoil, mend func()
		want        []string
	}{
		{func() {
			repo.Commit(files{"app/a.yaml": configMap("a", "2"), "app/b.yaml": configMap("b", "2") + "\tbad: tab\n"})
		},
			func() { repo.Git("reset", "--hard", good) }, []string{"InvalidContent", "app/b.yaml:5", "revision " + good + " stays deployed"}},
		{server.Fail, server.Restore, []string{"FetchFailed", "Channel " + f.namespace + "/source"}},
		{func() { f.subscribe("apps/git-path: ap", rule) }, resubscribe, []string{`no directory "ap"`}},
		{func() { f.subscribe("apps/git-path: app, apps/git-branch: mian", rule) }, resubscribe, []string{"mian"}},
		{func() { f.subscribe("apps/git-path: app", rule+", timewindow: {location: Nowhere}") }, resubscribe, []string{"InvalidSpec", "spec.timewindow"}},
		{func() { f.channel("Git", repo.URL, "secretRef: {name: login}") }, func() { f.secret("login", nil) }, []string{"spec.secretRef", "no Secret"}},
		{remove("Channel", "source", "type: Git, pathname: "+repo.URL), func() { f.channel("Git", repo.URL, "") }, []string{"there is no Channel"}},
		{remove("PlacementRule", "rule", "clusters: [{name: cluster1}]"), choose, []string{"PlacementFailed", "rule"}},
	} {
		c.spoil()
		f.awaitFault(sub, c.want...)
		if sub.Status.Phase != appsv1.PhasePropagationFailed || !strings.Contains(sub.Status.Reason, c.want[len(c.want)-1]) {
			t.Errorf("phase %s with reason %q, want %q", sub.Status.Phase, sub.Status.Reason, c.want)
		}
		f.expect(f.spoke, "a", "1")
		f.expect(f.spoke, "b", "1")
		c.mend()
		f.awaitReady(sub)
	}
	work := f.work(remote)
	awaitView(f, work, int64(1), work.GetGeneration)
}

func TestABrokenSourceIsWatchedClosely(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": "kind: [\n"})
	f.apply("Channel", "source", "annotations: {apps/reconcile-rate: low}", "type: Git, pathname: "+repo.URL)
	sub := f.subscribe("", toRemote)
	f.awaitFault(sub, "a.yaml")
	f.awaitResults(f.named("web"), "cluster1=propagationFailed")
	repo.Commit(files{"a.yaml": configMap("a", "1")})
	f.awaitReady(sub)
	repo.Commit(files{"a.yaml": configMap("a", "2")})
	testbed.Consistently(t, f.holds(f.spoke, "a", "1"))
}

func TestANewClusterGetsTheLastGoodRevisionAfterARestart(t *testing.T) {
	f := newFleet(t)
	f.register(remote, "env: prod")
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1")})
	sub := f.subscribe("", "placement: {clusterSelector: {matchLabels: {env: prod}}}")
	f.awaitReady(sub)
	repo.Commit(files{"a.yaml": "kind: [\n"})
	f.awaitFault(sub, "a.yaml")
	f.restart()
	f.register(local, "env: prod")
	f.await(f.hub, "a", "1")
}

func TestPinsKustomizationsAndChartsInGit(t *testing.T) {
	f := newFleet(t)
	content := files{"app/k/kustomization.yaml": "resources: [a.yaml]", "app/k/a.yaml": configMap("a", "1")}
	maps.Copy(content, chart("app/db/", "db", "1.0.0"))
	_, repo := f.gitChannel(content)
	repo.Git("tag", "v1")
	second := repo.Commit(chart("app/db/", "db", "2.0.0"))
	repo.Commit(chart("app/db/", "db", "3.0.0"))
	repo.Commit(files{"outside.yaml": "kind: [\n"})
	testbed.Must(t, f.hub.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: f.named("filter"), Data: files{"path": "app"}}))
	const spec = toRemote + `, packageFilter: {filterRef: {name: filter}}, packageOverrides: [
		{packageName: kustomization, packageOverrides: [{value: {namePrefix: my-}}]},
		{packageName: db, packageAlias: main, packageOverrides: [{path: spec.greeting, value: hi}]}]`
	for _, c := range [][2]string{
		{"apps/git-tag: v1", "1.0.0 hi"},
		{"apps/git-tag: v1, apps/git-desired-commit: '" + second + "'", "2.0.0 hi"},
		{"apps/git-branch: main", "3.0.0 hi"},
	} {
		f.subscribe(c[0], spec)
		f.await(f.spoke, "main", c[1])
	}
	f.await(f.spoke, "my-a", "1")
}

func TestSecondaryChannelStandsIn(t *testing.T) {
	f := newFleet(t)
	server, _ := f.gitChannel(files{"a.yaml": configMap("a", "primary")})
	mirror := sourcetest.NewGit(t).Repo("mirror")
	mirror.Commit(files{"a.yaml": configMap("a", "mirror")})
	f.apply("Channel", "mirror", "", "type: github, pathname: "+mirror.URL)
	server.Fail()
	sub := f.subscribe("", toRemote+", secondaryChannel: mirror")
	f.hub.AwaitCondition(t, sub, appsv1.ConditionPropagated, "True", appsv1.ReasonSecondaryChannel, "503")
	f.await(f.spoke, "a", "mirror")
	server.Restore()
	f.await(f.spoke, "a", "primary")
}

func TestPrivateGitOverHTTPSAndSSH(t *testing.T) {
	f := newFleet(t)
	server := sourcetest.NewGit(t, sourcetest.WithLogin("deploy", "right-token"), sourcetest.WithTLS())
	repo := server.Repo("private")
	repo.Commit(files{"a.yaml": configMap("a", "1")})
	testbed.Must(t, f.hub.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: f.named("trust"), Data: files{"caCerts": server.CA}}))
	f.secret("login", files{"user": "deploy", "accessToken": "wrong-token"})
	f.channel("Git", repo.URL, "secretRef: {name: login}, configMapRef: {name: trust}")
	sub := f.subscribe("", toRemote)
	f.awaitFault(sub, appsv1.ReasonFetchFailed)
	if strings.Contains(fmt.Sprint(sub.Status), "wrong-token") {
		t.Errorf("status shows the token: %v", sub.Status)
	}
	f.secret("login", files{"user": "deploy", "accessToken": "right-token\n"})
	f.await(f.spoke, "a", "1")

	ssh := server.SSH()
	f.secret("key", files{"sshKey": ssh.Key})
	f.channel("Git", ssh.URL+"/private", "secretRef: {name: key}")
	awaitView(f, sub, 1, func() int { return len(sub.Status.KnownHosts) })
	f.stop()
	ssh.ChangeHostKey()
	f.start()
	f.awaitFault(sub, "host key")
}

func TestWebhookReplacesPolling(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1")})
	f.secret("push", files{"secret": "signed"})
	f.apply("Channel", "source", `annotations: {apps/webhook-enabled: "true", apps/webhook-secret: push}`, "type: Git, pathname: "+repo.URL)
	f.awaitReady(f.subscribe("", toRemote))
	repo.Commit(files{"a.yaml": configMap("a", "2")})
	if status := sourcetest.PostPush(t, f.webhook, repo.URL, "main", "unsigned"); status < http.StatusBadRequest {
		t.Errorf("a push with the wrong secret got status %d", status)
	}
	testbed.Consistently(t, f.holds(f.spoke, "a", "1"))
	sourcetest.PostPush(t, f.webhook, repo.URL, "main", "signed")
	f.await(f.spoke, "a", "2")
}

func TestRateOffHoldsItsRevisionWhileOthersMoveOn(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1")})
	f.apply("Subscription", "lively", "", "channel: source, placement: {local: true}")
	const off = `apps/reconcile-rate: "off"`
	f.awaitReady(f.subscribe(off, toRemote))
	repo.Commit(files{"a.yaml": configMap("a", "2")})
	f.await(f.hub, "a", "2")
	f.restart()
	repo.Commit(files{"a.yaml": configMap("a", "3")})
	f.await(f.hub, "a", "3")
	testbed.Consistently(t, f.holds(f.spoke, "a", "1"))
	f.subscribe(off+", apps/manual-refresh-time: now", toRemote)
	f.await(f.spoke, "a", "3")
}

func TestPauseAndClosedWindowsDelayChanges(t *testing.T) {
	f := newFleet(t)
	_, repo := f.gitChannel(files{"a.yaml": configMap("a", "1")})
	later := time.Now().UTC().AddDate(0, 0, 3).Weekday()
	window := fmt.Sprintf("%s, timewindow: {daysofweek: [%s], windowtype: ", toRemote, later)
	sub := f.subscribe("", window+"active}")
	f.hub.AwaitCondition(t, sub, appsv1.ConditionReady, "False", "the time window opens "+later.String()[:3])
	if f.expect(f.spoke, "a", ""); sub.Status.Message != "Blocked" {
		t.Errorf("status.message is %q", sub.Status.Message)
	}
	f.awaitReady(f.subscribe("", window+"blocked}"))

	f.patch(f.hub, sub, `{"metadata": {"labels": {"subscription-pause": "true"}}}`)
	repo.Commit(files{"a.yaml": configMap("a", "2")})
	f.hub.AwaitCondition(t, sub, appsv1.ConditionReady, "False", "Paused")
	f.expect(f.spoke, "a", "1")
	f.patch(f.hub, sub, `{"metadata": {"labels": {"subscription-pause": null}}}`)
	f.await(f.spoke, "a", "2")
}

func TestASlowSourceSaysSoAndDelaysNoOther(t *testing.T) {
	f := newFleet(t)
	slow := sourcetest.NewGit(t)
	f.apply("Channel", "slow", "", "type: Git, pathname: "+slow.Repo("slow").URL)
	slow.Hang()
	stuck := f.apply("Subscription", "stuck", "", "channel: slow, "+toRemote)
	f.gitChannel(files{"a.yaml": configMap("a", "1")})
	f.awaitReady(f.subscribe("", toRemote))
	f.hub.AwaitCondition(t, stuck, appsv1.ConditionReady, "False", appsv1.ReasonFetching)
}
