package bundle

import fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"

// RegistrationValues are the "values" in a ClusterRegistrationToken's Secret, and what a user may add to them.
type RegistrationValues struct {
	APIServerURL string `json:"apiServerURL"`
	APIServerCA  string `json:"apiServerCA"`
	Token        string `json:"token"`
	TokenName    string `json:"tokenName"`
	// ClusterNamespace is the workspace, and SystemRegistrationNamespace is where the hub answers.
	ClusterNamespace            string `json:"clusterNamespace"`
	SystemRegistrationNamespace string `json:"systemRegistrationNamespace"`

	ClientID string            `json:"clientID,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
}

// AnswerClusterKey holds the ManagedCluster's name in the hub's answer, beside the import manifests.
const AnswerClusterKey = "cluster"

// AnswerName names the Secret in which the hub answers a ClusterRegistration.
func AnswerName(spec *fleetv1.ClusterRegistrationSpec) string {
	return "c-" + Digest([]byte(spec.ClientID + spec.ClientRandom))[:maxLabelValue-2]
}
