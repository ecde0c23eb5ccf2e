package v1alpha1

import (
	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition types of a site. The first five are its stages, in order.
const (
	ConditionValidated         = "ClusterInstanceValidated"
	ConditionRendered          = "RenderedTemplates"
	ConditionRenderedValidated = "RenderedTemplatesValidated"
	ConditionApplied           = "RenderedTemplatesApplied"
	ConditionProvisioned       = "Provisioned"
	// ConditionDrifted is present while objects differ from the templates in a way that is not safe to repair.
	ConditionDrifted = "Drifted"
)

// Condition types of a reinstall, in order.
const (
	ConditionReinstallProcessed  = "ReinstallRequestProcessed"
	ConditionReinstallValidated  = "ReinstallRequestValidated"
	ConditionReinstallBackedUp   = "ReinstallPreservationDataBackedup"
	ConditionReinstallIdentity   = "ReinstallClusterIdentityDataDetected"
	ConditionReinstallDeleted    = "ReinstallRenderedManifestsDeleted"
	ConditionReinstallRestored   = "ReinstallPreservationDataRestored"
	ConditionReinstallReimported = "ReinstallClusterReimported"
)

// Reasons of those conditions.
const (
	ReasonCompleted               = "Completed"
	ReasonFailed                  = "Failed"
	ReasonInProgress              = "InProgress"
	ReasonUnknown                 = "Unknown"
	ReasonTimedOut                = "TimedOut"
	ReasonInitialized             = "Initialized"
	ReasonNotRepaired             = "NotRepaired"
	ReasonPreservationNotRequired = "PreservationNotRequired"
	ReasonDataAvailable           = "DataAvailable"
	ReasonDataUnavailable         = "DataUnavailable"
	ReasonReimportInitiated       = "ReimportInitiated"
)

// States of a rendered object.
const (
	ManifestValidated        = "validated"
	ManifestRendered         = "rendered"
	ManifestFailed           = "failed"
	ManifestSuppressed       = "suppressed"
	ManifestDeleting         = "deletion-in-progress"
	ManifestDeletionFailed   = "deletion-failed"
	ManifestDeletionTimedOut = "deletion-attempt-timed-out"
)

// ClusterInstanceStatus is how far a site has come.
type ClusterInstanceStatus struct {
	// ObservedGeneration is the last generation whose objects were all applied.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are the stages ClusterInstanceValidated, RenderedTemplates, RenderedTemplatesValidated,
	// RenderedTemplatesApplied and Provisioned, and Drifted while a difference is left unrepaired.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ClusterDeploymentRef names the site's ClusterDeployment.
	ClusterDeploymentRef *corev1.LocalObjectReference `json:"clusterDeploymentRef,omitempty"`
	// DeploymentConditions are the install conditions of that ClusterDeployment.
	DeploymentConditions []hivev1.ClusterDeploymentCondition `json:"deploymentConditions,omitempty"`
	// ManifestsRendered lists the site's objects.
	ManifestsRendered []ManifestReference `json:"manifestsRendered,omitempty"`
	// Reinstall is the progress and history of reinstalls.
	Reinstall *ReinstallStatus `json:"reinstall,omitempty"`
	// Paused is set while the site has the paused annotation.
	Paused *PausedStatus `json:"paused,omitempty"`
}

// ManifestReference is the state of one rendered object.
//
// +structType=atomic
type ManifestReference struct {
	// APIGroup is the object's whole apiVersion.
	APIGroup string `json:"apiGroup"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Name is the object's name.
	Name string `json:"name"`
	// Namespace is the object's namespace, if it has one.
	Namespace string `json:"namespace,omitempty"`
	// SyncWave is the object's place in the order of applying.
	SyncWave int `json:"syncWave"`
	// Status is validated, rendered, failed, suppressed, deletion-in-progress, deletion-failed or deletion-attempt-timed-out.
	Status string `json:"status"`
	// Message says what is wrong, if anything.
	// +kubebuilder:validation:MaxLength=32768
	Message string `json:"message,omitempty"`
	// LastAppliedTime is when the object was last written, or its status last changed.
	LastAppliedTime metav1.Time `json:"lastAppliedTime"`
	// Digest identifies what was last applied. It tells an edit of the site from an edit of the object.
	Digest string `json:"digest,omitempty"`
}

// PausedStatus says why a site is paused.
type PausedStatus struct {
	// TimeSet is when the pause began.
	TimeSet metav1.Time `json:"timeSet"`
	// Reason is the cause.
	// +kubebuilder:validation:MaxLength=32768
	Reason string `json:"reason"`
}

// ReinstallStatus is the progress and history of reinstalls.
type ReinstallStatus struct {
	// Conditions are the steps of the latest request.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// InProgressGeneration is the request whose objects are being deleted.
	InProgressGeneration string `json:"inProgressGeneration,omitempty"`
	// ObservedGeneration is the last request that was carried out.
	ObservedGeneration string `json:"observedGeneration,omitempty"`
	// RequestStartTime is when the latest request began.
	RequestStartTime *metav1.Time `json:"requestStartTime,omitempty"`
	// RequestEndTime is when it ended.
	RequestEndTime *metav1.Time `json:"requestEndTime,omitempty"`
	// History lists the requests that were carried out, oldest first.
	History []ReinstallHistory `json:"history,omitempty"`
}

// ReinstallHistory is one past reinstall.
type ReinstallHistory struct {
	// Generation names the request.
	Generation string `json:"generation"`
	// RequestStartTime is when it began.
	RequestStartTime metav1.Time `json:"requestStartTime"`
	// RequestEndTime is when it ended.
	RequestEndTime metav1.Time `json:"requestEndTime"`
	// ClusterInstanceSpecDiff is what changed in the spec with it, as a JSON merge patch.
	ClusterInstanceSpecDiff string `json:"clusterInstanceSpecDiff"`
}
