package v1

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ChannelType is the kind of store behind a Channel.
// +kubebuilder:validation:Enum=Namespace;HelmRepo;ObjectBucket;GitHub;Git;namespace;helmrepo;objectbucket;github;git
type ChannelType string

// The channel types, as Canonical spells them.
const (
	ChannelGit          ChannelType = "Git"
	ChannelHelmRepo     ChannelType = "HelmRepo"
	ChannelObjectBucket ChannelType = "ObjectBucket"
	ChannelNamespace    ChannelType = "Namespace"
)

// Canonical folds case, and GitHub into Git.
func (t ChannelType) Canonical() ChannelType {
	switch strings.ToLower(string(t)) {
	case "git", "github":
		return ChannelGit
	case "helmrepo":
		return ChannelHelmRepo
	case "objectbucket":
		return ChannelObjectBucket
	case "namespace":
		return ChannelNamespace
	}
	return t
}

// ChannelSpec says where content is and how to reach it.
type ChannelSpec struct {
	// Type is the kind of store. GitHub is another name for Git.
	Type ChannelType `json:"type"`

	// Pathname locates the store: a Git URL, the base URL of a chart repository or an oci:// reference,
	// an S3 endpoint followed by the bucket, or a namespace of the hub.
	Pathname string `json:"pathname"`

	// InsecureSkipVerify turns off the check of the server's identity.
	// +optional
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`

	// SecretRef names a Secret of credentials in the Channel's namespace. It never leaves the hub.
	// +optional
	SecretRef *corev1.ObjectReference `json:"secretRef,omitempty"`

	// ConfigMapRef names a ConfigMap in the Channel's namespace with the keys caCerts or insecureSkipVerify.
	// +optional
	ConfigMapRef *corev1.ObjectReference `json:"configMapRef,omitempty"`

	// Gates choose the Deployables of sourceNamespaces that a Namespace channel offers.
	// +optional
	Gates *ChannelGate `json:"gates,omitempty"`

	// SourceNamespaces are further namespaces whose Deployables a Namespace channel offers,
	// if they pass the gates or name the Channel.
	// +listType=set
	// +optional
	SourceNamespaces []string `json:"sourceNamespaces,omitempty"`
}

// ChannelGate is what a Deployable must match to be promoted into a Channel.
type ChannelGate struct {
	// Name names the gate, for people.
	// +optional
	Name string `json:"name,omitempty"`

	// LabelSelector must match the Deployable's labels.
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`

	// Annotations must all be on the Deployable.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ChannelStatus is empty: each Subscription reports on its own use of a Channel.
type ChannelStatus struct{}

// Channel is a store of applications that Subscriptions read: a Git repository, a chart repository,
// a bucket or a namespace.
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Pathname",type=string,JSONPath=`.spec.pathname`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Channel struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ChannelSpec `json:"spec"`
	// +optional
	Status ChannelStatus `json:"status,omitzero"`
}

// ChannelList is a list of Channels.
// +kubebuilder:object:root=true
type ChannelList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Channel `json:"items"`
}

func init() { register(&Channel{}, &ChannelList{}) }
