package subscription

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reportv1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/rollout"
)

func TestAReportOfThousandsOfClustersIsSmallAndExact(t *testing.T) {
	done := &outcome{}
	for i := range 3500 {
		cluster := delivery.ClusterStatus{Name: fmt.Sprintf("site-%04d", i), State: rollout.Ready, Selected: true, Current: true, Applied: true}
		switch {
		case i == 3499:
			cluster.State, cluster.Current = rollout.Failed, false
		case i >= 3000:
			cluster.State, cluster.Cause = rollout.Failed, strings.Repeat("a long cause ", 200)
		case i >= 2990:
			cluster.State = rollout.Offline
		}
		done.summary.Clusters = append(done.summary.Clusters, cluster)
	}
	var report reportv1.SubscriptionReport
	fillReport(&report, done, metav1.Unix(1, 0))
	want := reportv1.Summary{Clusters: "3500", Deployed: "2990", InProgress: "10", Failed: "499", PropagationFailed: "1"}
	if diff := cmp.Diff(want, report.Summary); diff != "" {
		t.Error(diff)
	}
	text, err := json.Marshal(report)
	if err != nil || len(text) > 100<<10 || report.Results[0].Source != "site-3499" {
		t.Errorf("%d bytes, starting with %+v: %v", len(text), report.Results[0], err)
	}

	before := report.DeepCopy()
	fillReport(&report, done, metav1.Unix(2, 0))
	if diff := cmp.Diff(before, &report); diff != "" {
		t.Errorf("time alone changed the report: %s", diff)
	}
}
