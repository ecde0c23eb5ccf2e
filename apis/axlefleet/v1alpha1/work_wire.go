package v1alpha1

import (
	"encoding/json"
	"fmt"

	workv1 "open-cluster-management.io/api/work/v1"
)

// An agent that can run Releases and honours WorkPolicyAnnotation lists this
// claim in its ManagedCluster's status.clusterClaims. A stock agent does neither.
const (
	ReleasesClaim      = "releases.axlefleet.io"
	ReleasesClaimValue = "v1alpha1"
)

// Axle's agent adds health to every ManifestWork's status, in the conditions
// that OCM's rollouts read, each with observedGeneration:
//
//	healthy  Progressing=False  Degraded=False
//	working  Progressing=True   Degraded=False
//	failed   Progressing=True   Degraded=True
//
// Reason and message are those of the deepest cause, such as
// "Deployment shop/cart: ImagePullBackOff". A condition rule for either type
// takes the place of the derived condition. A Release counts as its objects do.
const (
	// WorkDrifted is present only while an object differs from its manifest and
	// is not being repaired. It does not affect health. Releases carry it too.
	WorkDrifted = "Drifted"

	// WorkReasonHealthy means that everything is applied and ready.
	WorkReasonHealthy = "Healthy"
	// WorkReasonWaiting means that an object or hook is not ready yet.
	WorkReasonWaiting = "Waiting"
	// WorkReasonUnhealthy means that an applied object reports a failure.
	WorkReasonUnhealthy = "Unhealthy"
	// WorkReasonApplyFailed means that the cluster did not take an object.
	WorkReasonApplyFailed = "ApplyFailed"
	// WorkReasonRefused means that an object is outside the owner's limits.
	WorkReasonRefused = "Refused"
	// WorkReasonConflict means that an object belongs to someone else.
	WorkReasonConflict = "Conflict"
	// WorkReasonDrifted is the reason of the Drifted condition.
	WorkReasonDrifted = "ObjectsChanged"
	// ReleaseReasonPayloadUnavailable means that the hub has not yielded the payload.
	ReleaseReasonPayloadUnavailable = "PayloadUnavailable"
	// ReleaseReasonRenderFailed means that the payload or values gave no usable objects.
	ReleaseReasonRenderFailed = "RenderFailed"
	// ReleaseReasonRevisionFailed means that a hook failed or a wait timed out.
	ReleaseReasonRevisionFailed = "RevisionFailed"
)

// WorkPolicyAnnotation on a ManifestWork holds a WorkPolicy as JSON. A change
// to it takes effect, but does not raise the work's generation.
const WorkPolicyAnnotation = "axlefleet.io/policy"

// HoldRepairLabel on a ManifestWork, with the value "true", makes its Releases
// report the drift that they would repair. It is not content, so a pause can set it.
const HoldRepairLabel = "axlefleet.io/hold-repair"

// WorkPolicy is the policy for a ManifestWork's inline manifests.
//
// +kubebuilder:object:generate=false
type WorkPolicy struct {
	ApplyPolicy `json:",inline"`

	// Releases names the Releases that the hub itself put in the work. They
	// carry their own policy. Any other Release came from a source, and is refused.
	Releases []string `json:"releases,omitempty"`
}

// ReleaseReportFeedback names the String feedback value that holds a
// ReleaseReport as JSON. The agent adds it to each Release's manifest status
// without a feedback rule.
const ReleaseReportFeedback = "axlefleet.io/report"

// ReleaseReportOf returns the report in a manifest's status, or nil if it has none.
func ReleaseReportOf(manifest workv1.ManifestCondition) (*ReleaseReport, error) {
	for _, v := range manifest.StatusFeedbacks.Values {
		if v.Name != ReleaseReportFeedback || v.Value.String == nil {
			continue
		}
		report := &ReleaseReport{}
		if err := json.Unmarshal([]byte(*v.Value.String), report); err != nil {
			return nil, fmt.Errorf("reading the report of Release %s: %w", manifest.ResourceMeta.Name, err)
		}
		return report, nil
	}
	return nil, nil
}

// RestoredAnnotation names a generation of a ManifestWork that comes from a backup, and that its cluster had applied
// by then. An agent that has applied something else since is ahead of the hub, and leaves that generation alone.
const RestoredAnnotation = "axlefleet.io/restored"
