package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// BundleDeploymentOptions say how a bundle is rendered and installed on one cluster.
type BundleDeploymentOptions struct {
	// DefaultNamespace holds the release and every object that names no namespace. The default is "default".
	DefaultNamespace string `json:"defaultNamespace,omitempty"`
	// TargetNamespace is forced on every object. With it, a cluster-scoped object fails the release.
	TargetNamespace string `json:"namespace,omitempty"`
	// CreateNamespace creates the release's namespace if it is absent. The default is true.
	CreateNamespace *bool `json:"createNamespace,omitempty"`
	// DeleteNamespace deletes the forced namespace from the cluster when the release is removed, unless keepResources is set.
	DeleteNamespace bool `json:"deleteNamespace,omitempty"`
	// NamespaceLabels are set on the release's namespace. Its other labels are left alone.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// NamespaceAnnotations are set on the release's namespace. Its other annotations are left alone.
	NamespaceAnnotations map[string]string `json:"namespaceAnnotations,omitempty"`
	// AllowedTargetNamespaceSelector must match the release's namespace on the cluster, or nothing is installed.
	AllowedTargetNamespaceSelector *metav1.LabelSelector `json:"allowedTargetNamespaceSelector,omitempty"`
	// ServiceAccount, in the agent's namespace, is impersonated to install the release.
	ServiceAccount string `json:"serviceAccount,omitempty"`

	// Helm sets the chart, its values and how it is installed.
	Helm *HelmOptions `json:"helm,omitempty"`
	// Kustomize picks the kustomization to build.
	Kustomize *KustomizeOptions `json:"kustomize,omitempty"`
	// YAML picks overlays for a bundle of plain manifests.
	YAML *YAMLOptions `json:"yaml,omitempty"`

	// Diff excuses differences from drift detection.
	Diff *DiffOptions `json:"diff,omitempty"`
	// CorrectDrift repairs drift. Without it drift is only reported.
	CorrectDrift *CorrectDrift `json:"correctDrift,omitempty"`
	// Ignore leaves conditions out of readiness.
	Ignore *IgnoreOptions `json:"ignore,omitempty"`

	// ForceSyncGeneration redeploys the release whenever it changes.
	ForceSyncGeneration int64 `json:"forceSyncGeneration,omitempty"`
	// KeepResources leaves the objects on the cluster when the release is removed.
	KeepResources bool `json:"keepResources,omitempty"`
	// DeleteCRDResources lets removal delete the release's CRDs, which are otherwise kept.
	DeleteCRDResources bool `json:"deleteCRDResources,omitempty"`
	// DownstreamResources are copied from the workspace to the release's namespace and kept in step.
	DownstreamResources []DownstreamResource `json:"downstreamResources,omitempty"`
	// Overwrites is refused: objects that move between bundles are handed over without it.
	Overwrites []OverwrittenResource `json:"overwrites,omitempty"`
}

// HelmOptions set a chart, its values and how it is installed.
type HelmOptions struct {
	// Chart is a directory in the bundle, the URL of an archive or of a Git repository, or a name in repo.
	Chart string `json:"chart,omitempty"`
	// Repo is the URL of a chart repository, or the oci:// reference of a chart.
	Repo string `json:"repo,omitempty"`
	// Version is an exact version or a range. Empty means the newest.
	Version string `json:"version,omitempty"`
	// ReleaseName defaults to the bundle's name, shortened to fit.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	ReleaseName string `json:"releaseName,omitempty"`

	// Values override the chart's. They are a template for each cluster, between "${" and "}".
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
	// ValuesFiles are merged over values, in order. Paths are relative to the bundle.
	ValuesFiles []string `json:"valuesFiles,omitempty"`
	// TemplateValues are rendered for each cluster and parsed as YAML. Each replaces its top-level key of the values.
	TemplateValues map[string]string `json:"templateValues,omitempty"`
	// ValuesFrom are read on the managed cluster and merged last, in order.
	ValuesFrom []ValuesFrom `json:"valuesFrom,omitempty"`
	// DisablePreProcess turns "${ }" templates off.
	DisablePreProcess bool `json:"disablePreProcess,omitempty"`

	// Force replaces objects instead of patching them.
	Force bool `json:"force,omitempty"`
	// TakeOwnership adopts objects that exist before the first install.
	TakeOwnership bool `json:"takeOwnership,omitempty"`
	// Atomic rolls a failed install or upgrade back.
	Atomic bool `json:"atomic,omitempty"`
	// TimeoutSeconds, above 0, is how long Helm waits for objects to be ready.
	TimeoutSeconds int `json:"timeoutSeconds,omitempty"`
	// WaitForJobs makes that wait include Jobs.
	WaitForJobs bool `json:"waitForJobs,omitempty"`
	// MaxHistory is how many revisions Helm keeps. The default is 2.
	MaxHistory int `json:"maxHistory,omitempty"`
	// DisableDNS turns getHostByName off in the chart's templates. It is off in any case.
	DisableDNS bool `json:"disableDNS,omitempty"`
	// SkipSchemaValidation skips the chart's values.schema.json.
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty"`
	// DisableDependencyUpdate stops the chart's missing dependencies from being fetched.
	DisableDependencyUpdate bool `json:"disableDependencyUpdate,omitempty"`
}

// ValuesFrom names Helm values on the managed cluster.
type ValuesFrom struct {
	// ConfigMapKeyRef is merged first.
	ConfigMapKeyRef *KeySelector `json:"configMapKeyRef,omitempty"`
	// SecretKeyRef is merged second.
	SecretKeyRef *KeySelector `json:"secretKeyRef,omitempty"`
}

// KeySelector names one key of a ConfigMap or Secret.
type KeySelector struct {
	// Name of the object.
	Name string `json:"name,omitempty"`
	// Namespace defaults to the release's.
	Namespace string `json:"namespace,omitempty"`
	// Key defaults to "values.yaml".
	Key string `json:"key,omitempty"`
}

// KustomizeOptions pick a kustomization.
type KustomizeOptions struct {
	// Dir holds kustomization.yaml. The default is the bundle's root.
	Dir string `json:"dir,omitempty"`
}

// YAMLOptions apply to a bundle of plain manifests.
type YAMLOptions struct {
	// Overlays name directories under overlays/, applied in order. A file there adds or replaces the file of the same
	// path, and x_patch.yaml patches x.yaml.
	Overlays []string `json:"overlays,omitempty"`
}

// DiffOptions excuse differences from drift detection.
type DiffOptions struct {
	// ComparePatches change both sides before they are compared.
	ComparePatches []ComparePatch `json:"comparePatches,omitempty"`
}

// ComparePatch excuses part of an object.
type ComparePatch struct {
	// APIVersion of the object.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the object.
	Kind string `json:"kind,omitempty"`
	// Namespace of the object.
	Namespace string `json:"namespace,omitempty"`
	// Name of the object.
	Name string `json:"name,omitempty"`
	// JSONPointers are paths that are not compared.
	JSONPointers []string `json:"jsonPointers,omitempty"`
	// Operations are a JSON patch for both sides. The op "ignore" excuses a missing object.
	Operations []Operation `json:"operations,omitempty"`
}

// Operation is one step of a JSON patch.
type Operation struct {
	// Op is a JSON patch operation, usually "remove", or "ignore".
	Op string `json:"op,omitempty"`
	// Path is a JSON pointer.
	Path string `json:"path,omitempty"`
	// Value is for the operations that take one.
	Value string `json:"value,omitempty"`
}

// CorrectDrift says whether and how drift is repaired.
type CorrectDrift struct {
	// Enabled repairs drift.
	Enabled bool `json:"enabled,omitempty"`
	// Force replaces objects instead of patching them, on upgrades too.
	Force bool `json:"force,omitempty"`
	// KeepFailHistory records a repair that fails as a failed Helm revision.
	KeepFailHistory bool `json:"keepFailHistory,omitempty"`
}

// IgnoreOptions leave conditions out of readiness.
type IgnoreOptions struct {
	// Conditions are maps such as {type: Active, status: "False"}. A condition that matches a whole map is ignored.
	Conditions []map[string]string `json:"conditions,omitempty"`
}

// DownstreamResource names an object in the workspace.
type DownstreamResource struct {
	// Kind is Secret or ConfigMap.
	Kind string `json:"kind,omitempty"`
	// Name of the object.
	Name string `json:"name,omitempty"`
}

// OverwrittenResource names an object that another bundle used to hold.
type OverwrittenResource struct {
	// Kind of the object.
	Kind string `json:"kind,omitempty"`
	// Namespace of the object.
	Namespace string `json:"namespace,omitempty"`
	// Name of the object.
	Name string `json:"name,omitempty"`
}
