package v1alpha1

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Duration is a length of time such as "90s" or "1h30m".
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="!self.startsWith('-') && duration(self) >= duration('0s')",message="must be a duration such as 90s or 1h30m; the largest unit is h"
type Duration string

// Or returns the duration, or fallback if it is unset or zero.
func (d Duration) Or(fallback time.Duration) time.Duration {
	if parsed, err := time.ParseDuration(string(d)); err == nil && parsed > 0 {
		return parsed
	}
	return fallback
}

// GitRepo makes Bundles from the directories of a Git repository.
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=gitrepos,categories=fleet
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Repo",type=string,JSONPath=`.spec.repo`
// +kubebuilder:printcolumn:name="Commit",type=string,JSONPath=`.status.commit`
// +kubebuilder:printcolumn:name="BundleDeployments-Ready",type=string,JSONPath=`.status.display.readyBundleDeployments`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type GitRepo struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GitRepoSpec   `json:"spec,omitempty"`
	Status GitRepoStatus `json:"status,omitempty"`
}

// GitRepoSpec says what to read and where it goes.
type GitRepoSpec struct {
	// Repo is the repository's URL.
	// +kubebuilder:validation:MinLength=1
	Repo string `json:"repo"`
	// Branch is followed. With neither branch nor revision it is "master".
	Branch string `json:"branch,omitempty"`
	// Revision is a tag or commit, used if no branch is given.
	Revision string `json:"revision,omitempty"`
	// Paths are globs for the directories to scan. The default is the root.
	Paths []string `json:"paths,omitempty"`
	// Bundles lists the bundles, in place of a scan.
	Bundles []BundlePath `json:"bundles,omitempty"`
	// Targets select the clusters. The default is the ClusterGroup "default".
	Targets []Target `json:"targets,omitempty"`

	// ClientSecretName holds the Git credentials. The default is "gitcredential", if it exists.
	ClientSecretName string `json:"clientSecretName,omitempty"`
	// CABundle holds PEM certificates to trust.
	CABundle []byte `json:"caBundle,omitempty"`
	// InsecureSkipTLSVerify accepts any certificate.
	InsecureSkipTLSVerify bool `json:"insecureSkipTLSVerify,omitempty"`
	// HelmSecretName holds the credentials for charts.
	HelmSecretName string `json:"helmSecretName,omitempty"`
	// HelmSecretNameForPaths holds, under "secrets-path.yaml", credentials for charts by bundle path or glob.
	HelmSecretNameForPaths string `json:"helmSecretNameForPaths,omitempty"`
	// HelmRepoURLRegex must match the start of a chart's URL for credentials to be sent there. Empty sends none.
	HelmRepoURLRegex string `json:"helmRepoURLRegex,omitempty"`
	// OCIRegistrySecret is refused: bundles of any size are stored on the hub.
	OCIRegistrySecret string `json:"ociRegistrySecret,omitempty"`

	// PollingInterval is how often to look for a new commit. The default is 15s.
	PollingInterval Duration `json:"pollingInterval,omitempty"`
	// DisablePolling leaves only the first fetch, webhooks and forced syncs.
	DisablePolling bool `json:"disablePolling,omitempty"`
	// WebhookSecret holds the secrets that webhooks for this repository must prove.
	WebhookSecret string `json:"webhookSecret,omitempty"`
	// ForceSyncGeneration fetches and redeploys whenever it changes.
	ForceSyncGeneration int64 `json:"forceSyncGeneration,omitempty"`

	// TargetNamespace is forced on every object of every bundle.
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// ServiceAccount is impersonated to install every bundle, whatever its files say.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Paused stages changes without applying them.
	Paused bool `json:"paused,omitempty"`
	// KeepResources leaves the objects on a cluster when a bundle is removed.
	KeepResources bool `json:"keepResources,omitempty"`
	// DeleteNamespace deletes the forced namespace from a cluster when a bundle is removed.
	DeleteNamespace bool `json:"deleteNamespace,omitempty"`
	// CorrectDrift, if enabled, overrides each bundle's.
	CorrectDrift *CorrectDrift `json:"correctDrift,omitempty"`

	// ImageScanInterval is the least time between two commits of new image tags.
	ImageScanInterval Duration `json:"imageScanInterval,omitempty"`
	// ImageScanCommit shapes those commits.
	ImageScanCommit *CommitSpec `json:"imageScanCommit,omitempty"`
}

// BundlePath places one bundle.
type BundlePath struct {
	// Base is the bundle's directory.
	Base string `json:"base,omitempty"`
	// Options is its configuration file, relative to base. The default is fleet.yaml.
	Options string `json:"options,omitempty"`
}

// CommitSpec shapes the commits that image scans make.
type CommitSpec struct {
	// AuthorName is the commit's author.
	AuthorName string `json:"authorName,omitempty"`
	// AuthorEmail is the author's address.
	AuthorEmail string `json:"authorEmail,omitempty"`
	// MessageTemplate is a Go template for the commit's message.
	MessageTemplate string `json:"messageTemplate,omitempty"`
}

// GitRepoStatus says what was read and how its bundles fare.
type GitRepoStatus struct {
	SourceStatus `json:",inline"`

	// ObservedGeneration is the generation that this status speaks of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// UpdateGeneration is the forceSyncGeneration that was acted on.
	UpdateGeneration int64 `json:"updateGeneration,omitempty"`
	// Commit is the commit that the bundles were last made from.
	Commit string `json:"commit,omitempty"`
	// PollingCommit is the newest commit seen.
	PollingCommit string `json:"pollingCommit,omitempty"`
	// GitJobStatus is Current, InProgress or Failed.
	GitJobStatus string `json:"gitJobStatus,omitempty"`
	// LastSyncedImageScanTime is when image tags were last committed.
	LastSyncedImageScanTime *metav1.Time `json:"lastSyncedImageScanTime,omitempty"`
	// WebhookCommit is not set: a webhook causes a fetch, and its payload is not trusted.
	WebhookCommit string `json:"webhookCommit,omitempty"`
	// LastWebhookTime is not set.
	LastWebhookTime *metav1.Time `json:"lastWebhookTime,omitempty"`
}

// HelmOp makes a Bundle of the same name from a chart in a repository or registry.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleet
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Repo",type=string,JSONPath=`.spec.helm.repo`
// +kubebuilder:printcolumn:name="Chart",type=string,JSONPath=`.spec.helm.chart`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="BundleDeployments-Ready",type=string,JSONPath=`.status.display.readyBundleDeployments`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type HelmOp struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   HelmOpSpec   `json:"spec,omitempty"`
	Status HelmOpStatus `json:"status,omitempty"`
}

// HelmOpSpec is a bundle's spec, with how to fetch its chart.
type HelmOpSpec struct {
	BundleSpec `json:",inline"`

	// Labels are put on the Bundle.
	Labels map[string]string `json:"labels,omitempty"`
	// HelmSecretName holds the chart repository's credentials.
	HelmSecretName string `json:"helmSecretName,omitempty"`
	// InsecureSkipTLSVerify accepts any certificate.
	InsecureSkipTLSVerify bool `json:"insecureSkipTLSVerify,omitempty"`
	// PollingInterval is how often a version range is resolved again. Unset, it is resolved once for each edit.
	PollingInterval Duration `json:"pollingInterval,omitempty"`
}

// HelmOpStatus says which version is deployed and how it fares.
type HelmOpStatus struct {
	SourceStatus `json:",inline"`

	// Version is the chart version that helm.version resolved to.
	Version string `json:"version,omitempty"`
}

// ImageScan follows an image's tags, and commits the newest to a GitRepo's files.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Repository",type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name="Latest",type=string,JSONPath=`.status.latestTag`
type ImageScan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ImageScanSpec   `json:"spec,omitempty"`
	Status ImageScanStatus `json:"status,omitempty"`
}

// ImageScanSpec says which image to follow and where its tag is written.
type ImageScanSpec struct {
	// Image is the repository to scan, without a tag.
	Image string `json:"image"`
	// TagName is the name that `# {"$imagescan": "NAME"}` comments use.
	TagName string `json:"tagName,omitempty"`
	// GitRepoName is the GitRepo whose files are rewritten.
	GitRepoName string `json:"gitrepoName,omitempty"`
	// Interval is the time between scans. The default is 15m.
	Interval Duration `json:"interval,omitempty"`
	// SecretRef names a Secret of type kubernetes.io/dockerconfigjson.
	SecretRef *corev1.LocalObjectReference `json:"secretRef,omitempty"`
	// Suspend stops scanning.
	Suspend bool `json:"suspend,omitempty"`
	// Policy picks the newest tag. The default is the highest semantic version.
	Policy ImagePolicy `json:"policy,omitempty"`
}

// ImagePolicy picks the newest tag.
type ImagePolicy struct {
	// SemVer takes the highest version in a range.
	SemVer *SemVerPolicy `json:"semver,omitempty"`
	// Alphabetical takes the first tag in an order.
	Alphabetical *AlphabeticalPolicy `json:"alphabetical,omitempty"`
}

// SemVerPolicy takes the highest version in a range.
type SemVerPolicy struct {
	// Range is a constraint such as "^1.2". The default is "*".
	Range string `json:"range,omitempty"`
}

// AlphabeticalPolicy takes the first tag in an order.
type AlphabeticalPolicy struct {
	// Order is "desc", the default, which takes the greatest, or "asc".
	Order string `json:"order,omitempty"`
}

// ImageScanStatus is the result of the last scan.
type ImageScanStatus struct {
	// ObservedGeneration is the generation that this status speaks of.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions hold ImageScanned.
	Conditions []Condition `json:"conditions,omitempty"`
	// CanonicalImageName is the image with its registry.
	CanonicalImageName string `json:"canonicalImageName,omitempty"`
	// LatestTag is the tag that the policy picked.
	LatestTag string `json:"latestTag,omitempty"`
	// LatestImage is the image with that tag.
	LatestImage string `json:"latestImage,omitempty"`
	// LatestDigest is that image's digest.
	LatestDigest string `json:"latestDigest,omitempty"`
	// LastScanTime is when a scan last found something new.
	LastScanTime *metav1.Time `json:"lastScanTime,omitempty"`
}
