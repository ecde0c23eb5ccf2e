package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func init() { register(&Rollout{}, &RolloutList{}) }

// Rollout is the record of one object's delivery, and where it is paused, approved and undone.
// The hub makes one for each Subscription, Bundle and ManifestWorkReplicaSet, and deletes it with its owner.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.ready`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RolloutSpec   `json:"spec"`
	Status RolloutStatus `json:"status,omitzero"`
}

// RolloutSpec is what people have asked of a rollout. Changing it needs the right to update the owner.
type RolloutSpec struct {
	// Owner is the object being delivered. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="owner cannot change"
	Owner RolloutOwner `json:"owner"`
	// Paused stops changes and removals. What has been delivered keeps running.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Approved lists the ids, from status.approvals, of the steps that may go ahead.
	// Adding one needs the verb approve on this Rollout.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=128
	Approved []string `json:"approved,omitempty"`
	// Undo delivers an earlier revision until the owner has a newer one. It overrides an automatic rollback.
	// +optional
	Undo *RolloutUndo `json:"undo,omitempty"`
}

// RolloutOwner names an object that is delivered.
type RolloutOwner struct {
	// Group is the object's API group.
	Group string `json:"group"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Resource is the plural name of the kind.
	Resource string `json:"resource"`
	// Namespace is empty for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// RolloutUndo replaces one revision with another. Both are numbers from status.history.
type RolloutUndo struct {
	// From is the newest revision at the time of the undo, which lapses when there is a newer one.
	From int64 `json:"from"`
	// To is the revision to deliver instead.
	To int64 `json:"to"`
}

// RolloutStatus is the state of a rollout. Its size does not grow with the fleet, except with Expired
// and during an approved removal.
type RolloutStatus struct {
	// ObservedGeneration is the generation of this Rollout that the status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// OwnerGeneration is the generation of the owner that the status speaks of.
	// +optional
	OwnerGeneration int64 `json:"ownerGeneration,omitempty"`
	// Parent is the object that made the owner, such as a Bundle's GitRepo.
	// +optional
	Parent *RolloutOwner `json:"parent,omitempty"`
	// Conditions holds Ready, and Reconciling or Stalled while they are true.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Revision is the revision being delivered.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Ready is the number of ready clusters out of all, as in "412/3500".
	// +optional
	Ready string `json:"ready,omitempty"`
	// Counts gives the number of clusters in each state: Ready, Progressing, Waiting, Paused, Drifted, Failed and Offline.
	// +optional
	Counts map[string]int `json:"counts,omitempty"`
	// Stage is the stage in progress, as in "2 of 3 (eu-west)". It is empty when there is only one.
	// +optional
	Stage string `json:"stage,omitempty"`
	// Halted says why no more clusters are changed, as in "12 failed, 10 allowed".
	// +optional
	Halted string `json:"halted,omitempty"`
	// Causes are the ten worst reasons why clusters are not ready.
	// +optional
	// +listType=atomic
	Causes []RolloutCause `json:"causes,omitempty"`
	// Approvals are the steps that wait for a person.
	// +optional
	// +listType=atomic
	Approvals []RolloutApproval `json:"approvals,omitempty"`
	// History lists the revisions that can be delivered again, oldest first.
	// +optional
	// +listType=atomic
	History []RolloutRevision `json:"history,omitempty"`
	// Rollback is the automatic rollback of the newest revision, if there was one.
	// +optional
	Rollback *RolloutUndo `json:"rollback,omitempty"`
	// Removals is what the guard against mass removal remembers.
	// +optional
	Removals RolloutRemovals `json:"removals,omitzero"`
	// Expired lists, by a digest of the content, the clusters whose work finished and was deleted after its
	// ttlSecondsAfterFinished. They are not sent that content again.
	// +optional
	Expired map[string][]string `json:"expired,omitempty"`
}

// RolloutCause is one reason that some clusters share for not being ready.
type RolloutCause struct {
	// State is the state of the clusters.
	State string `json:"state"`
	// Message is the reason.
	Message string `json:"message"`
	// Count is the number of clusters.
	Count int `json:"count"`
	// Clusters names the first few of them and counts the rest.
	Clusters string `json:"clusters"`
}

// RolloutApproval is a step that waits for a person.
type RolloutApproval struct {
	// ID approves this step, and no other, when it is added to spec.approved.
	ID string `json:"id"`
	// Message says what the step does.
	Message string `json:"message"`
}

// RolloutRevision is one version of what the owner delivers.
type RolloutRevision struct {
	// Number counts revisions from 1.
	Number int64 `json:"number"`
	// Revision is the source's latest name for it, such as a commit. Commits that change nothing share one entry.
	Revision string `json:"revision"`
	// First is the name that it first had.
	// +optional
	First string `json:"first,omitempty"`
	// Generation is the owner's latest generation that gave this content.
	Generation int64 `json:"generation"`
	// Started is when the hub first saw it.
	Started metav1.Time `json:"started"`
	// Succeeded is when it was first ready on every online cluster.
	// +optional
	Succeeded *metav1.Time `json:"succeeded,omitempty"`
	// Failure is why it was rolled back automatically.
	// +optional
	Failure string `json:"failure,omitempty"`
	// Digest identifies the content for every cluster.
	Digest string `json:"digest"`
	// Snapshot is the Payload that holds that content, unless it is too large for one.
	// +optional
	Snapshot string `json:"snapshot,omitempty"`
	// Payloads are the charts and large manifests that the content refers to.
	// +optional
	// +listType=atomic
	Payloads []string `json:"payloads,omitempty"`
}

// RolloutRemovals is the memory of the guard against mass removal.
type RolloutRemovals struct {
	// Selector identifies the selection that last chose a cluster.
	// +optional
	Selector string `json:"selector,omitempty"`
	// Recent counts the unapproved removals of the last ten minutes.
	// +optional
	// +listType=atomic
	Recent []RolloutRemoval `json:"recent,omitempty"`
	// Held is true while a removal waits for approval. Recent does not age meanwhile.
	// +optional
	Held bool `json:"held,omitempty"`
	// Approved names the clusters whose removal was approved and has yet to begin.
	// +optional
	// +listType=atomic
	Approved []string `json:"approved,omitempty"`
	// Serial counts approved removals, so that an approval is never used twice.
	// +optional
	Serial int64 `json:"serial,omitempty"`
}

// RolloutRemoval counts clusters that lost the workload at about one time.
type RolloutRemoval struct {
	// Time is the minute in which they lost it, rounded up.
	Time metav1.Time `json:"time"`
	// Count is the number of clusters.
	Count int `json:"count"`
}

// The types of a Rollout's conditions.
const (
	// RolloutReady is true when the rollout is complete, with nothing failed, held or rolled back automatically.
	RolloutReady = "Ready"
	// RolloutReconciling is present while the rollout goes on by itself.
	RolloutReconciling = "Reconciling"
	// RolloutStalled is present while the rollout needs a person.
	RolloutStalled = "Stalled"
)

// The reasons of a Rollout's conditions.
const (
	// RolloutComplete means that the revision is ready on every online cluster.
	RolloutComplete = "Complete"
	// RolloutProgressing means that clusters are taking the revision.
	RolloutProgressing = "Progressing"
	// RolloutWaiting means that the rest wait for a window, a dependency or a hook.
	RolloutWaiting = "Waiting"
	// RolloutPaused means that someone paused the rollout.
	RolloutPaused = "Paused"
	// RolloutAwaitingApproval means that status.approvals lists a step.
	RolloutAwaitingApproval = "AwaitingApproval"
	// RolloutHalted means that more clusters failed than the strategy allows.
	RolloutHalted = "Halted"
	// RolloutFailed means that some clusters failed and the rest have finished.
	RolloutFailed = "Failed"
	// RolloutHeld means that a fault in the source, placement or policy keeps the last good state in place.
	RolloutHeld = "Held"
	// RolloutRolledBack means that an earlier revision is delivered in place of the newest.
	RolloutRolledBack = "RolledBack"
	// RolloutOffline means that every cluster is offline.
	RolloutOffline = "Offline"
)

// Newest is the owner's latest revision, or nil before the first.
func (s *RolloutStatus) Newest() *RolloutRevision {
	if len(s.History) == 0 {
		return nil
	}
	return &s.History[len(s.History)-1]
}

// Numbered is the revision with that number, or nil if history does not hold it.
func (s *RolloutStatus) Numbered(number int64) *RolloutRevision {
	for i := range s.History {
		if s.History[i].Number == number {
			return &s.History[i]
		}
	}
	return nil
}

// LastGood is the latest revision before that number which succeeded, or nil.
func (s *RolloutStatus) LastGood(before int64) *RolloutRevision {
	for i := len(s.History) - 1; i >= 0; i-- {
		if revision := &s.History[i]; revision.Number < before && revision.Succeeded != nil {
			return revision
		}
	}
	return nil
}

// Pin is the undo or automatic rollback in force, or nil.
func (r *Rollout) Pin() *RolloutUndo {
	newest := r.Status.Newest()
	for _, undo := range []*RolloutUndo{r.Spec.Undo, r.Status.Rollback} {
		if undo == nil || newest == nil || undo.From != newest.Number {
			continue
		}
		if undo.To == undo.From {
			return nil
		}
		return undo
	}
	return nil
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rollout `json:"items"`
}
