package tenancy

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
)

// EffectiveConfig returns a copy of the IntegrationConfig that counts, the oldest of the right name, or nil.
// Its spec is folded: see [Fold].
func EffectiveConfig(all []tenantv1beta1.IntegrationConfig) *tenantv1beta1.IntegrationConfig {
	var oldest *tenantv1beta1.IntegrationConfig
	for i := range all {
		config := &all[i]
		if config.Name == tenantv1beta1.ConfigName && (oldest == nil || olderFirst(config, oldest) < 0) {
			oldest = config
		}
	}
	if oldest = oldest.DeepCopy(); oldest != nil {
		Fold(&oldest.Spec)
	}
	return oldest
}

func olderFirst(a, b metav1.Object) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetNamespace(), b.GetNamespace()))
}

// Fold fills the unset fields of v1beta1 from those of v1alpha1. The older fields stay, since some have no newer
// form: rhsso, nexus, vault.sso.accessorID, provision.trustedRootCert and provision.ingress.keycloak.
func Fold(spec *tenantv1beta1.IntegrationConfigSpec) {
	access := &spec.AccessControl
	if old := spec.OpenShift; old != nil {
		fill(&spec.Metadata.Namespaces, old.Project)
		fill(&spec.Metadata.Groups, old.Group)
		fill(&spec.Metadata.Sandboxes, old.Sandbox)
		fill(&access.Privileged.Namespaces, old.PrivilegedNamespaces)
		fill(&access.Privileged.ServiceAccounts, old.PrivilegedServiceAccounts)
		fill(&access.Privileged.Groups, old.ClusterAdminGroups)
		fill(&access.NamespaceAccessPolicy, old.NamespaceAccessPolicy)
	}
	if old := spec.TenantRoles; old != nil {
		fill(&access.RBAC.TenantRoles, *old)
	}
	fill(&spec.Integrations.ArgoCD, spec.ArgoCD)
	if old := spec.Vault; old != nil {
		vault := &tenantv1beta1.Vault{
			Enabled: old.Enabled,
			Config:  tenantv1beta1.VaultConfig{SSOClient: old.SSO.ClientName},
			AccessInfo: tenantv1beta1.VaultAccess{
				Address: cmp.Or(old.Address, old.Endpoint.URL), AccessorPath: old.AccessorPath,
				RoleName: old.RoleName, SecretRef: old.Endpoint.SecretReference,
			},
		}
		if old.Endpoint.SecretReference.Name != "" {
			vault.AuthMethod = "token"
		}
		fill(&spec.Integrations.Vault, vault)
	}
	if old := spec.Provision; old != nil {
		fill(&spec.Components, &tenantv1beta1.Components{
			Console: ptr.Deref(old.Console, true), Showback: ptr.Deref(old.Showback, true),
			Ingress: tenantv1beta1.Ingress{
				IngressClassName: old.Ingress.IngressClassName,
				Console:          tenantv1beta1.IngressRoute{IngressHost: old.Ingress.Console},
				Gateway:          tenantv1beta1.IngressRoute{IngressHost: old.Ingress.Gateway},
			},
		})
	}
}

func fill[T any](field *T, value T) {
	if reflect.ValueOf(field).Elem().IsZero() {
		*field = value
	}
}

// DropBadPatterns removes the privileged patterns that are invalid or would match everything, and says which.
func DropBadPatterns(privileged *tenantv1beta1.Privileged) (dropped field.ErrorList) {
	sift := func(patterns *[]string, name string) {
		path := field.NewPath("spec", "accessControl", "privileged", name)
		*patterns = slices.DeleteFunc(slices.Clone(*patterns), func(pattern string) bool {
			switch compiled, err := regexp.Compile(pattern); {
			case err != nil:
				dropped = append(dropped, field.Invalid(path, pattern, err.Error()))
			case compiled.MatchString(""):
				dropped = append(dropped, field.Invalid(path, pattern, "matches the empty text, and so any name"))
			default:
				return false
			}
			return true
		})
	}
	sift(&privileged.Namespaces, "namespaces")
	sift(&privileged.ServiceAccounts, "serviceAccounts")
	sift(&privileged.Users, "users")
	return dropped
}

// ValidateSettings finds the faults that keep an IntegrationConfig from being applied.
func ValidateSettings(settings *tenantv1beta1.TenancySettings) field.ErrorList {
	metadata := field.NewPath("spec", "metadata")
	errs := slices.Concat(
		validateMetadata(settings.Metadata.Namespaces, metadata.Child("namespaces")),
		validateMetadata(forUser(settings.Metadata.Sandboxes, "user"), metadata.Child("sandboxes")),
		validateMetadata(settings.Metadata.Groups, metadata.Child("groups")),
	)
	for i, custom := range settings.AccessControl.RBAC.TenantRoles.Custom {
		path := field.NewPath("spec", "accessControl", "rbac", "tenantRoles", "custom").Index(i).Child("labelSelector")
		errs = append(errs, metavalidation.ValidateLabelSelector(&custom.LabelSelector, metavalidation.LabelSelectorValidationOptions{}, path)...)
	}
	return sorted(errs)
}
