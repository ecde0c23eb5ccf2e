package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PayloadDigestLabel holds the first 63 characters of the digest on every chunk of a payload.
const PayloadDigestLabel = "axlefleet.io/payload"

// Payload is one chunk of an archive of files, stored once on the hub however
// many clusters use it. The first chunk is named by the archive's SHA-256 and
// the others add "-1", "-2" and so on. Agents may get a Payload but not list
// them, so an agent reads only what one of its Releases names.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Chunks",type=integer,JSONPath=`.spec.chunks`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.spec.size`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Payload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the chunk. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a Payload is named by its content and cannot change"
	Spec PayloadSpec `json:"spec"`
}

// PayloadSpec is one chunk of an archive.
type PayloadSpec struct {
	// chunks is how many Payloads make up the archive.
	// +kubebuilder:validation:Minimum=1
	Chunks int32 `json:"chunks"`

	// size is the length of the whole archive in bytes, uncompressed.
	Size int64 `json:"size"`

	// data is this chunk of the tar archive, compressed with gzip, in base64.
	// ---
	// Not format byte, which CEL decodes in base64's other alphabet: the rule above would refuse every update.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=string
	Data []byte `json:"data"`
}

// PayloadList is a list of Payloads.
//
// +kubebuilder:object:root=true
type PayloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Payload `json:"items"`
}

func init() { register(&Payload{}, &PayloadList{}) }
