package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// ReleaseKind is the kind of a Release.
	ReleaseKind = "Release"
	// ReleaseFinalizer keeps a Release until its objects are removed.
	ReleaseFinalizer = "axlefleet.io/uninstall"
)

// Release asks the agent of a managed cluster to deploy a Payload from the
// hub: a Helm chart, or manifests too large for a ManifestWork. It exists on
// the managed cluster, and reaches it inside a ManifestWork.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.report.revision`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ReleaseSpec   `json:"spec"`
	Status ReleaseStatus `json:"status,omitzero"`
}

// ReleaseSpec says what to render, and how its objects are treated.
//
// +kubebuilder:validation:XValidation:rule="!has(self.chart) || has(self.helm)",message="a chart needs helm.name"
type ReleaseSpec struct {
	// payload is the SHA-256 of the Payload on the hub that holds the files.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{64}$`
	Payload string `json:"payload"`

	// chart is the path in the payload of a chart's directory ("." for the
	// root) or archive. With neither chart nor kustomize, every .yaml, .yml and
	// .json file is taken literally, in order of path.
	// +optional
	Chart string `json:"chart,omitempty"`

	// kustomize builds a directory of the payload, after the chart if there is one.
	// +optional
	Kustomize *ReleaseKustomize `json:"kustomize,omitempty"`

	// helm records the deployment as a Helm release and runs its hooks. Without
	// a chart, an empty one is made up for the record.
	// +optional
	Helm *ReleaseHelm `json:"helm,omitempty"`

	// policy says where objects may go and how they are kept. Its namespace is
	// also that of the Helm release.
	// +optional
	Policy ApplyPolicy `json:"policy,omitzero"`

	// serviceAccount is impersonated for every write, lookup and valuesFrom.
	// By default the agent acts with its own rights.
	// +optional
	ServiceAccount *ReleaseServiceAccount `json:"serviceAccount,omitempty"`

	// labels are set on every rendered object.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// defaultLabels are set on every rendered object that lacks them.
	// +optional
	DefaultLabels map[string]string `json:"defaultLabels,omitempty"`

	// annotations are set on every rendered object.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// namespace says what else to do to the release's namespace.
	// +optional
	Namespace ReleaseNamespace `json:"namespace,omitzero"`

	// keepObjects leaves the objects in place when the Release is deleted; only
	// the Helm record goes.
	// +optional
	KeepObjects bool `json:"keepObjects,omitempty"`

	// keepCRDs marks rendered CustomResourceDefinitions "helm.sh/resource-policy: keep".
	// +optional
	KeepCRDs bool `json:"keepCRDs,omitempty"`

	// succeeds names Releases whose objects and Helm release this one takes over
	// in place. They then neither repair nor delete what was taken.
	// +optional
	Succeeds []string `json:"succeeds,omitempty"`

	// redeploy is any text. A change makes a new revision and runs the hooks,
	// even if the objects come out the same.
	// +optional
	Redeploy string `json:"redeploy,omitempty"`
}

// ReleaseKustomize is a Kustomize build over the payload.
type ReleaseKustomize struct {
	// dir holds the kustomization. The default is the payload's root.
	// +optional
	Dir string `json:"dir,omitempty"`

	// chartOutput is the file in dir that the chart's output becomes. It goes
	// first in the kustomization's resources unless listed there already.
	// The default is "chart-output.yaml".
	// +optional
	ChartOutput string `json:"chartOutput,omitempty"`
}

// ReleaseHelm holds the options of a Helm release.
type ReleaseHelm struct {
	// name is the release's name in "helm list".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=53
	Name string `json:"name"`

	// values override the chart's.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Values *runtime.RawExtension `json:"values,omitempty"`

	// valuesFrom are read on the managed cluster and merged over values, in
	// order. A change to one redeploys.
	// +optional
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`

	// chartName names the chart that is made up when there is none. The default is name.
	// +optional
	ChartName string `json:"chartName,omitempty"`

	// chartVersion is the version of a made-up chart. The default is 0.0.0.
	// +optional
	ChartVersion string `json:"chartVersion,omitempty"`

	// chartAnnotations are added to the chart in the release's record.
	// +optional
	ChartAnnotations map[string]string `json:"chartAnnotations,omitempty"`

	// maxHistory is how many revisions are kept. The default is 2.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxHistory int32 `json:"maxHistory,omitempty"`

	// recordFailedRepairs adds a failed revision when drift cannot be repaired,
	// and a deployed one when it has been. Other repairs add none.
	// +optional
	RecordFailedRepairs bool `json:"recordFailedRepairs,omitempty"`

	// timeoutSeconds, above 0, makes a revision wait that long for its objects
	// to be ready, before post hooks, and fail otherwise. It also bounds each
	// hook, which by default has 300 seconds.
	// +kubebuilder:validation:Minimum=0
	// +optional
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`

	// waitForJobs makes that wait include the completion of Jobs.
	// +optional
	WaitForJobs bool `json:"waitForJobs,omitempty"`

	// atomic waits for readiness, and undoes a revision that fails.
	// +optional
	Atomic bool `json:"atomic,omitempty"`

	// skipSchemaValidation does not check values against the chart's schema.
	// +optional
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty"`
}

// ValuesSource is a key of a ConfigMap or Secret that holds Helm values.
type ValuesSource struct {
	// kind is ConfigMap or Secret.
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`

	// name is the object's name.
	Name string `json:"name"`

	// namespace defaults to the release's.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// key defaults to "values.yaml".
	// +optional
	Key string `json:"key,omitempty"`
}

// ReleaseServiceAccount is an account on the managed cluster.
type ReleaseServiceAccount struct {
	// name is the account's name.
	Name string `json:"name"`

	// namespace defaults to the agent's.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// optional falls back to the agent's rights if the account does not exist.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

// ReleaseNamespace is what a Release does to, and asks of, its namespace.
type ReleaseNamespace struct {
	// labels are kept on the namespace. Keys that others set are left alone.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are kept on the namespace, likewise.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// selector must match the namespace's labels before anything is deployed.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// delete removes the namespace with the Release, unless it holds something
	// that Axle did not make, or is one of the system's.
	// +optional
	Delete bool `json:"delete,omitempty"`
}

// ReleaseStatus is the state of a Release on its cluster.
type ReleaseStatus struct {
	// observedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions are Ready, and Reconciling, Stalled and Drifted while true.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// report is the part of the status that goes to the hub.
	// +optional
	Report ReleaseReport `json:"report,omitzero"`

	// helmRelease is the "namespace/name" of the Helm release that was last recorded.
	// +optional
	HelmRelease string `json:"helmRelease,omitempty"`

	// inventory lists what was applied and not yet removed, each as
	// "group/version/resource/namespace/name".
	// +optional
	Inventory []string `json:"inventory,omitempty"`
}

// MaxReportedObjects bounds ReleaseReport.Objects.
const MaxReportedObjects = 50

// ReleaseReport is a bounded account of a Release's objects.
type ReleaseReport struct {
	// applied is true once the current spec is deployed, healthy or not.
	// +optional
	Applied bool `json:"applied,omitempty"`

	// revision is the newest revision of the Helm release.
	// +optional
	Revision int32 `json:"revision,omitempty"`

	// counts holds the number of objects in each state.
	// +optional
	Counts map[ObjectState]int32 `json:"counts,omitempty"`

	// objects lists at most 50 objects, the worst first.
	// +optional
	Objects []ObjectReport `json:"objects,omitempty"`
}

// ObjectState is the state of one deployed object.
type ObjectState string

// The states of an object, worst first.
const (
	// ObjectFailed could not be applied, or reports a failure.
	ObjectFailed ObjectState = "Failed"
	// ObjectMissing was deleted on the cluster, and drift is only reported.
	ObjectMissing ObjectState = "Missing"
	// ObjectProgressing is applied and not yet healthy.
	ObjectProgressing ObjectState = "Progressing"
	// ObjectDrifted differs from its manifest.
	ObjectDrifted ObjectState = "Drifted"
	// ObjectReady is as wanted, and healthy.
	ObjectReady ObjectState = "Ready"
)

// ObjectReport is the state of one object of a Release.
type ObjectReport struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// +optional
	Namespace string      `json:"namespace,omitempty"`
	Name      string      `json:"name"`
	State     ObjectState `json:"state"`

	// message gives the cause of any state but Ready.
	// +optional
	Message string `json:"message,omitempty"`

	// patch is a JSON merge patch that would undo drift. It is left out if it is
	// long or could hold a secret.
	// +optional
	Patch string `json:"patch,omitempty"`
}

// ReleaseList is a list of Releases.
//
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Release `json:"items"`
}

func init() { register(&Release{}, &ReleaseList{}) }
