package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const (
	managedCluster = `{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s}}`
	configMap      = `{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s}, data: {state: %q}}`
)

// application is a Git repository, delivered to a namespace of its name on the clusters labelled with that name.
type application struct {
	name string
	// kind and namespace are those of its owner on the hub.
	kind, namespace string
	repo            *sourcetest.Repo
	// home always has it, so nothing that stays in Git may ever be deleted there. away has it while placed.
	home, away string
	placed     bool

	// revision, commit and extras describe the last good commit, which is the newest unless broken.
	revision, commit string
	extras           [3]bool
	broken           bool
}

func (f *fleet) addApplications() {
	shop := &application{name: "shop", kind: "Subscription", namespace: "shop", home: east, away: west}
	till := &application{name: "till", kind: "GitRepo", namespace: "fleet-default", home: west, away: east}
	f.applications = []*application{shop, till}
	for _, a := range f.applications {
		a.repo = f.git.Repo(a.name)
		f.release(a)
		f.label(a.home, a.name, "yes")
		f.relabel(a)
		for _, c := range f.spokes {
			f.apply(c, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, a.name)
			f.apply(c, configMap, "bystander", a.name, "the user's")
		}
	}
	f.place(shop.name, shop.name)
	f.apply(f.hub, `
{apiVersion: v1, kind: Secret, metadata: {name: git, namespace: shop}, stringData: {user: axle, accessToken: %[2]s}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Channel,
 metadata: {name: shop, namespace: shop, annotations: {apps.open-cluster-management.io/reconcile-rate: high}},
 spec: {type: Git, pathname: "http://%[1]s/shop", secretRef: {name: git}}}
---
{apiVersion: apps.open-cluster-management.io/v1, kind: Subscription, metadata: {name: shop, namespace: shop},
 spec: {channel: shop/shop, placement: {placementRef: {kind: Placement, name: shop}}}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/basic-auth, metadata: {name: git, namespace: fleet-default}, stringData: {username: axle, password: %[2]s}}
---
{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: till, namespace: fleet-default},
 spec: {repo: "http://%[1]s/till", branch: main, clientSecretName: git, pollingInterval: 2s, correctDrift: {enabled: true},
        targets: [{clusterSelector: {matchLabels: {till: "yes"}}}]}}`, f.gitLink.address, secret)
}

func extra(i int) string { return "extra-" + strconv.Itoa(i) }

// files is the repository's content, with each object in a state.
func (a *application) files(state string) map[string]string {
	files := map[string]string{
		"settings.yaml": fmt.Sprintf(configMap, "settings", a.name, state),
		"login.yaml": fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: %s}\nstringData: {state: %q, password: %s}\n",
			a.name, state, secret),
	}
	for i, present := range a.extras {
		if present {
			files[extra(i)+".yaml"] = fmt.Sprintf(configMap, extra(i), a.name, state)
		}
	}
	return files
}

// push commits exactly these manifests.
func (f *fleet) push(a *application, files map[string]string) string {
	old, err := filepath.Glob(filepath.Join(a.repo.Dir, "*.yaml"))
	testbed.Must(f.t, err)
	for _, file := range old {
		testbed.Must(f.t, os.Remove(file))
	}
	if a.kind == "GitRepo" {
		files["fleet.yaml"] = "defaultNamespace: " + a.name
	}
	return a.repo.Commit(files)
}

// release makes a good commit, which changes every object and adds or drops one.
func (f *fleet) release(a *application) {
	i := f.random.IntN(len(a.extras))
	if a.extras[i] = !a.extras[i]; !a.extras[i] {
		f.rules.permit(anywhere, a.name+"/"+extra(i))
	}
	a.revision, a.broken = fmt.Sprint("revision ", f.next()), false
	a.commit = f.push(a, a.files(a.revision))
	f.logf("%s gets %s, %.7s, with extras %v", a.name, a.revision, a.commit, a.extras)
}

// spoil makes a commit of which nothing may be delivered, and for which nothing may be deleted.
func (f *fleet) spoil(a *application) {
	files, flaw := a.files(poison), pick(f.random, []string{"bad YAML", "no apiVersion", "no manifests"})
	switch flaw {
	case "bad YAML":
		files["login.yaml"] += "data: {password: [" + secret + "\n"
	case "no apiVersion":
		files["login.yaml"] = files["login.yaml"][1:]
	default:
		clear(files)
	}
	a.broken = true
	f.logf("%s gets %.7s, with %s", a.name, f.push(a, files), flaw)
}

func (f *fleet) relabel(a *application) {
	value := "yes"
	if a.placed = !a.placed; !a.placed {
		value = "no"
		f.rules.permit(a.away, a.name)
	}
	f.label(a.away, a.name, value)
}

func (f *fleet) label(cluster, key, value string) {
	f.patch(f.hub, fmt.Sprintf(`{"metadata": {"labels": {%q: %q}}}`, key, value), managedCluster, cluster)
	f.logf("%s is labelled %s=%s", cluster, key, value)
}

// tamper deletes a delivered object, which the agent must put back.
func (f *fleet) tamper(a *application) {
	c := pick(f.random, f.spokes)
	f.remove(c, configMap, "settings", a.name, "")
	f.logf("%s loses %s/settings", c.name, a.name)
}

func (a *application) expect(want facts) {
	want.set(hub, a.kind, a.namespace, a.name, "Ready at "+a.commit)
	for _, cluster := range []string{a.home, a.away} {
		want.set(cluster, "ConfigMap", a.name, "bystander", "the user's")
		if cluster == a.away && !a.placed {
			continue
		}
		want.set(cluster, "ConfigMap", a.name, "settings", a.revision)
		want.set(cluster, "Secret", a.name, "login", a.revision)
		for i, present := range a.extras {
			if present {
				want.set(cluster, "ConfigMap", a.name, extra(i), a.revision)
			}
		}
	}
}
