package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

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

	app.commit(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings\n")
	testbed.Eventually(t, func() error {
		subscription := &appsv1.Subscription{}
		if err := f.hub.Client.Get(t.Context(), client.ObjectKey{Namespace: app.name, Name: "app"}, subscription); err != nil {
			return err
		}
		if !strings.Contains(subscription.Status.Reason, "settings.yaml:") {
			return fmt.Errorf("the status names no file and line: %+v", subscription.Status)
		}
		return nil
	})
	app.keeps(t, f.spoke1, "good", uid)

	app.release(t, "fixed")
	app.keeps(t, f.spoke1, "fixed", uid)
}
