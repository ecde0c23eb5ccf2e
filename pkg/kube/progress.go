package kube

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetProgress records the conditions of kstatus: Ready always, and otherwise either Stalled or Reconciling.
func SetProgress(conditions *[]metav1.Condition, obj metav1.Object, ready, stalled bool, reason, message string) {
	SetCondition(conditions, obj, "Ready", ready, reason, message)
	set := func(kind string, holds bool) {
		if holds {
			SetCondition(conditions, obj, kind, true, reason, message)
		} else {
			meta.RemoveStatusCondition(conditions, kind)
		}
	}
	set("Stalled", !ready && stalled)
	set("Reconciling", !ready && !stalled)
}
