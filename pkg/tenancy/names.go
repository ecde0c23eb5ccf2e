// Package tenancy works out what Tenants and ManagedNamespaces mean on a cluster: their namespaces, what goes in
// each, the admission policies that guard them, and how a budget is shared out. It has no client and no clock.
package tenancy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// The marks on a namespace. Only the agent may write a key with this prefix.
const (
	markPrefix = "tenancy.axlefleet.io/"
	// ManagedLabel is "true" on a ManagedNamespace's namespace.
	ManagedLabel = markPrefix + "managed-namespace"
	// GuardedLabel is "true" on the objects that only the agent may change.
	GuardedLabel = markPrefix + "guarded"
	// PoolLabel on a ResourceQuota names the tenant of whose pool it is a share.
	PoolLabel = markPrefix + "pool"
	// SandboxAnnotation names the user of a sandbox.
	SandboxAnnotation = markPrefix + "sandbox-of"
	// AsleepAnnotation is "true" from before a namespace's workloads are scaled down until after they are restored.
	AsleepAnnotation = markPrefix + "asleep"

	// declaredAnnotation is "true" on a namespace that the spec lists, as opposed to one that joined by its label.
	declaredAnnotation = markPrefix + "declared"
	// These list the keys that were set from the spec, so that they can be guarded and later removed.
	labelKeysAnnotation      = markPrefix + "labels"
	annotationKeysAnnotation = markPrefix + "annotations"
)

// ClaimAnnotation set to "true" on a namespace draws all of its tenant's free quota to it. Owners may set it.
const ClaimAnnotation = "axlefleet.io/claim-quota"

// systemNamespaces matches the namespaces that nobody may have, whatever the IntegrationConfig says.
const systemNamespaces = `^(default|cert-manager|hive|multicluster-engine|local-cluster)$|^(kube-|openshift|open-cluster-management|cattle-|fleet-|azure-arc)|-system$`

var (
	systemNamespace = regexp.MustCompile(systemNamespaces)
	userTemplate    = regexp.MustCompile(`\{\{\s*TENANT\.USERNAME\s*\}\}`)
	notInLabel      = regexp.MustCompile(`[^a-z0-9]+`)
)

// Role is a kind of member, spelled as in the names of Groups and of Argo CD's roles.
type Role string

// The kinds of member.
const (
	Owner  Role = "owner"
	Editor Role = "edit"
	Viewer Role = "view"
)

// Roles lists the kinds of member, the strongest first.
var Roles = []Role{Owner, Editor, Viewer}

// Members returns a tenant's members of this kind.
func (r Role) Members(access tenantv1beta3.AccessControl) tenantv1beta1.Members {
	return map[Role]tenantv1beta1.Members{Owner: access.Owners, Editor: access.Editors, Viewer: access.Viewers}[r]
}

// GroupName names the OpenShift Group that holds a tenant's users of this kind.
func (r Role) GroupName(tenant string) string {
	return fmt.Sprintf("%s-%s-group-%s", tenant, r, shortHash(tenant+"-"+string(r)))
}

func shortHash(text string) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(text))) }

// TenantSetName names a Tenant's NamespaceSet.
func TenantSetName(tenant string) string { return "tenant-" + tenant }

// ManagedSetName names a ManagedNamespace's NamespaceSet.
func ManagedSetName(namespace string) string { return "namespace-" + namespace }

// WorkName names the ManifestWork that carries a NamespaceSet.
func WorkName(set string) string { return "axle-" + set }

// userSlug is a user's name as a label value. An address loses its last domain label.
func userSlug(user string) string {
	name := user
	if dot := strings.LastIndex(name, "."); strings.Contains(name[:max(dot, 0)], "@") {
		name = name[:dot]
	}
	slug := strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if slug == "" || len(slug) > validation.LabelValueMaxLength {
		return strings.TrimPrefix(fmt.Sprintf("%.56s-%s", slug, shortHash(user)), "-")
	}
	return slug
}

// sandboxName is TENANT-USER-sandbox, with a hash if that is taken or too long.
func sandboxName(tenant, user string, taken func(string) bool) string {
	stem := strings.ReplaceAll(tenant, ".", "-") + "-" + userSlug(user)
	if name := stem + "-sandbox"; len(name) <= validation.DNS1123LabelMaxLength && !taken(name) {
		return name
	}
	return fmt.Sprintf("%.48s-%s-sandbox", stem, shortHash(tenant+"/"+user))
}

// forUser fills in a sandbox's metadata.
func forUser(metadata tenantv1beta1.Metadata, user string) tenantv1beta1.Metadata {
	metadata = *metadata.DeepCopy()
	for key, value := range metadata.Labels {
		metadata.Labels[key] = userTemplate.ReplaceAllLiteralString(value, userSlug(user))
	}
	for key, value := range metadata.Annotations {
		metadata.Annotations[key] = userTemplate.ReplaceAllLiteralString(value, user)
	}
	return metadata
}

func validateMetadata(metadata tenantv1beta1.Metadata, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		metavalidation.ValidateLabels(metadata.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(metadata.Annotations, path.Child("annotations")),
	)
	for name, values := range map[string]map[string]string{"labels": metadata.Labels, "annotations": metadata.Annotations} {
		for key := range maps.Keys(values) {
			if strings.HasPrefix(key, markPrefix) || slices.Contains([]string{tenantv1beta3.TenantLabel, clusterv1.ClusterNameLabelKey, "kubernetes.io/metadata.name"}, key) {
				errs = append(errs, field.Forbidden(path.Child(name).Key(key), "this key says whose a namespace is"))
			}
		}
	}
	return errs
}

// sorted gives the same faults the same order, though some come from maps.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}
