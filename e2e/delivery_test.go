package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/testbed"
)

func TestApplicationFollowsCommitsAndLabels(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "follow", "one", "spoke1")
	uid := app.runs(t, f.spoke1, "one")
	app.release(t, "two")
	app.keeps(t, f.spoke1, "two", uid)
	absent(t, f.spoke2, app.settings())

	app.label(t, "spoke2", "yes")
	app.runs(t, f.spoke2, "two")
	app.label(t, "spoke1", "no")
	f.spoke1.AwaitGone(t, app.settings())

	testbed.Must(t, f.spoke2.Client.Delete(t.Context(), app.settings()))
	app.runs(t, f.spoke2, "two")
}

func TestBadCommitLeavesTheLastGoodOneRunning(t *testing.T) {
	f := sharedFleet(t)
	app := f.subscribe(t, "broken", "good", "spoke1")
	uid := app.runs(t, f.spoke1, "good")

	subscription := &appsv1.Subscription{ObjectMeta: metav1.ObjectMeta{Namespace: app.name, Name: "app"}}
	for _, c := range []struct{ content, cause string }{
		{"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings\n", "settings.yaml:"},
		{"apiVerson: v1\nkind: ConfigMap\nmetadata: {name: settings}\n", "settings.yaml:1: settings lacks apiVersion"},
	} {
		app.commit(t, c.content)
		f.hub.AwaitCondition(t, subscription, "Propagated", "False", c.cause)
		app.keeps(t, f.spoke1, "good", uid)
	}

	app.release(t, "fixed")
	app.keeps(t, f.spoke1, "fixed", uid)
}
