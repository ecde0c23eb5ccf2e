package delivery

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/pkg/rollout"
)

func TestHealthCountsOnlyForTheCurrentGeneration(t *testing.T) {
	// A condition is true unless it starts with "!", and of an earlier generation if it ends with "?".
	for conditions, want := range map[string]rollout.State{
		"":                                rollout.Progressing,
		"Applied !Progressing":            rollout.Ready,
		"Applied !Progressing Drifted":    rollout.Drifted,
		"Applied Progressing !Degraded":   rollout.Progressing,
		"Applied Progressing Degraded":    rollout.Failed,
		"!Applied Progressing !Degraded":  rollout.Progressing,
		"Applied? !Progressing?":          rollout.Progressing,
		"Applied Available !Progressing?": rollout.Progressing,
		"Applied Progressing? Degraded?":  rollout.Progressing,
		// OCM's agent, without condition rules.
		"Applied Available":  rollout.Ready,
		"Applied Available?": rollout.Progressing,
		"Applied !Available": rollout.Progressing,
		"!Applied Available": rollout.Failed,
	} {
		work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Generation: 2}}
		for text := range strings.FieldsSeq(conditions) {
			c := metav1.Condition{Type: strings.Trim(text, "!?"), Status: metav1.ConditionTrue, ObservedGeneration: 2 - int64(strings.Count(text, "?"))}
			if text[0] == '!' {
				c.Status = metav1.ConditionFalse
			}
			work.Status.Conditions = append(work.Status.Conditions, c)
		}
		if got := healthOf(work).state; got != want {
			t.Errorf("%q: got %s, want %s", conditions, got, want)
		}
	}
}
