package site

import (
	"fmt"
	"slices"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

const (
	requirementsMet  = string(hivev1.ClusterInstallRequirementsMetClusterDeploymentCondition)
	installCompleted = string(hivev1.ClusterInstallCompletedClusterDeploymentCondition)
	installFailed    = string(hivev1.ClusterInstallFailedClusterDeploymentCondition)
	installStopped   = string(hivev1.ClusterInstallStoppedClusterDeploymentCondition)
	hostedAvailable  = "Available"
)

var installConditions = []string{requirementsMet, installCompleted, installFailed, installStopped}

// provisionedStates gives the status and message for each reason of the Provisioned condition. Scripts wait on them.
var provisionedStates = map[string]metav1.Condition{
	v1alpha1.ReasonUnknown:    {Status: metav1.ConditionUnknown, Message: "Waiting for provisioning to start"},
	v1alpha1.ReasonInProgress: {Status: metav1.ConditionFalse, Message: "Provisioning cluster"},
	v1alpha1.ReasonFailed:     {Status: metav1.ConditionFalse, Message: "Provisioning failed"},
	v1alpha1.ReasonCompleted:  {Status: metav1.ConditionTrue, Message: "Provisioning completed"},
}

type condition struct{ status, reason, message string }

func statusConditions(obj *unstructured.Unstructured) map[string]condition {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "status", "conditions")
	list, _ := value.([]any)
	conditions := make(map[string]condition, len(list))
	for _, item := range list {
		fields, _ := item.(map[string]any)
		text := func(name string) string { s, _ := fields[name].(string); return s }
		conditions[text("type")] = condition{text("status"), text("reason"), text("message")}
	}
	return conditions
}

// TrackInstall sets the Provisioned condition, and the status that goes with it, from the installer's object.
// Without that object the status stays: an installed site does not cease to be one.
func TrackInstall(ci *v1alpha1.ClusterInstance, status *v1alpha1.ClusterInstanceStatus, live map[Key]*Live, now metav1.Time) {
	reason, note := provisionedReason(status), ""
	switch key, installer := installerOf(ci, live); {
	case installer == nil:
	case key.GroupKind == HostedCluster:
		if reason != v1alpha1.ReasonCompleted {
			reason = v1alpha1.ReasonInProgress
		}
		if statusConditions(installer.Unstructured)[hostedAvailable].status == "True" {
			reason = v1alpha1.ReasonCompleted
		}
	default:
		conditions := statusConditions(installer.Unstructured)
		installed, _, _ := unstructured.NestedBool(installer.Object, "spec", "installed")
		reason = deploymentReason(installed, conditions, reason)
		status.ClusterDeploymentRef = &corev1.LocalObjectReference{Name: key.Name}
		status.DeploymentConditions = copyConditions(conditions, status.DeploymentConditions, now)
		// The image-based installer times out so: it goes on watching, and the host may yet come up.
		if failure := conditions[installFailed]; reason == v1alpha1.ReasonInProgress && failure.status == "True" {
			note = fmt.Sprintf("; the installer reports a failure and has not stopped: %.500s", failure.message)
		}
	}
	if state, known := provisionedStates[reason]; known {
		state.Type, state.Reason, state.ObservedGeneration, state.LastTransitionTime = v1alpha1.ConditionProvisioned, reason, ci.Generation, now
		state.Message += note
		meta.SetStatusCondition(&status.Conditions, state)
	}
}

// ReportsInstall tells whether an object is of a kind from which TrackInstall learns that a site is live.
func ReportsInstall(key Key) bool {
	return key.GroupKind == ClusterDeployment || key.GroupKind == HostedCluster
}

// installerOf prefers the object that is named after the cluster to one that a template has named otherwise.
func installerOf(ci *v1alpha1.ClusterInstance, live map[Key]*Live) (found Key, installer *Live) {
	for key, l := range live {
		if !ReportsInstall(key) || l.owner() != "" && l.owner() != Owner(ci) {
			continue
		}
		named, best := key.Name == ci.Spec.ClusterName, found.Name == ci.Spec.ClusterName
		if installer == nil || named && !best || named == best && key.String() < found.String() {
			found, installer = key, l
		}
	}
	return found, installer
}

func deploymentReason(installed bool, conditions map[string]condition, unchanged string) string {
	stopped, failed := conditions[installStopped].status, conditions[installFailed].status
	switch {
	case installed:
		return v1alpha1.ReasonCompleted
	case unchanged == v1alpha1.ReasonCompleted, stopped == "", failed == "", conditions[installCompleted].status == "":
		return unchanged
	// An installation that was cancelled stops without failing.
	case stopped == "True" && (failed == "True" || conditions[installCompleted].status == "False"):
		return v1alpha1.ReasonFailed
	case stopped == "False":
		return v1alpha1.ReasonInProgress
	}
	return unchanged
}

func copyConditions(conditions map[string]condition, before []hivev1.ClusterDeploymentCondition, now metav1.Time) (after []hivev1.ClusterDeploymentCondition) {
	for _, name := range installConditions {
		source, found := conditions[name]
		if !found {
			source = condition{string(corev1.ConditionUnknown), v1alpha1.ReasonUnknown, "Not reported by the ClusterDeployment"}
		}
		c := hivev1.ClusterDeploymentCondition{Type: hivev1.ClusterDeploymentConditionType(name)}
		if i := slices.IndexFunc(before, func(b hivev1.ClusterDeploymentCondition) bool { return b.Type == c.Type }); i >= 0 {
			c = before[i]
		}
		if string(c.Status) != source.status {
			c.LastTransitionTime = now
		}
		if source != (condition{string(c.Status), c.Reason, c.Message}) {
			c.Status, c.Reason, c.Message, c.LastProbeTime = corev1.ConditionStatus(source.status), source.reason, source.message, now
		}
		after = append(after, c)
	}
	return after
}

func provisionedReason(status *v1alpha1.ClusterInstanceStatus) string {
	if c := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionProvisioned); c != nil {
		return c.Reason
	}
	return v1alpha1.ReasonUnknown
}

// Installed reports whether a site's installation is complete.
func Installed(status *v1alpha1.ClusterInstanceStatus) bool {
	return provisionedReason(status) == v1alpha1.ReasonCompleted
}

// started reports whether hosts are being installed or are in service. Hive reports progress from the moment a
// ClusterDeployment exists, so that alone does not count. deploy/hub/policies/sites.yaml draws the same line.
func started(ci *v1alpha1.ClusterInstance, status *v1alpha1.ClusterInstanceStatus) bool {
	ready := slices.ContainsFunc(status.DeploymentConditions, func(c hivev1.ClusterDeploymentCondition) bool {
		return string(c.Type) == requirementsMet && c.Status == corev1.ConditionTrue
	})
	return Installed(status) || provisionedReason(status) == v1alpha1.ReasonInProgress && ready && !ci.Spec.HoldInstallation
}
