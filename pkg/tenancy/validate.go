package tenancy

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// ValidateTenant finds every fault that only an edit can mend.
func ValidateTenant(tenant *tenantv1beta3.Tenant) field.ErrorList {
	spec, path := tenant.Spec, field.NewPath("spec")
	errs := slices.Concat(validateNamespaces(tenant.Name, spec.Namespaces, path.Child("namespaces")), validateRules(spec, path))
	access := spec.AccessControl
	for name, members := range map[string]tenantv1beta1.Members{"owners": access.Owners, "editors": access.Editors, "viewers": access.Viewers} {
		if slices.Contains(members.Users, "") || slices.Contains(members.Groups, "") {
			errs = append(errs, field.Invalid(path.Child("accessControl", name), "", "a user or group needs a name"))
		}
	}
	if spec.Hibernation != nil {
		_, faults := ParseSleep(spec.Hibernation)
		errs = append(errs, faults...)
	}
	return sorted(errs)
}

func validateNamespaces(tenant string, spec tenantv1beta3.Namespaces, path *field.Path) (errs field.ErrorList) {
	for i, entry := range spec.WithTenantPrefix {
		errs = append(errs, validateNamespaceName(tenant+"-"+entry, path.Child("withTenantPrefix").Index(i))...)
	}
	for i, entry := range spec.WithoutTenantPrefix {
		errs = append(errs, validateNamespaceName(entry, path.Child("withoutTenantPrefix").Index(i))...)
	}
	path = path.Child("metadata")
	for i, specific := range spec.Metadata.Specific {
		errs = append(errs, validateMetadata(specific.Metadata, path.Child("specific").Index(i))...)
	}
	return slices.Concat(errs,
		validateMetadata(spec.Metadata.Common, path.Child("common")),
		validateMetadata(forUser(spec.Metadata.Sandbox, "user"), path.Child("sandbox")),
	)
}

func validateRules(spec tenantv1beta3.TenantSpec, path *field.Path) (errs field.ErrorList) {
	list := func(entries []string, path *field.Path) {
		for i, entry := range entries {
			if strings.ContainsAny(entry, ",/ \t\n") {
				errs = append(errs, field.Invalid(path.Index(i), entry, "must be one name or host, with no comma, slash or space"))
			}
		}
	}
	for name, allow := range NewTenant("", &axlev1.TenantSettings{Spec: spec}).allowLists() {
		list(allow.Allowed, path.Child(name, "allowed"))
	}
	if spec.ServiceAccounts != nil {
		list(spec.ServiceAccounts.Denied, path.Child("serviceAccounts", "denied"))
	}
	if hosts := spec.HostValidationConfig; hosts != nil {
		list(hosts.Allowed, path.Child("hostValidationConfig", "allowed"))
		if _, err := regexp.Compile(hosts.AllowedRegex); err != nil {
			errs = append(errs, field.Invalid(path.Child("hostValidationConfig", "allowedRegex"), hosts.AllowedRegex, err.Error()))
		}
	}
	return errs
}

func validateNamespaceName(name string, path *field.Path) (errs field.ErrorList) {
	for _, cause := range validation.IsDNS1123Label(name) {
		errs = append(errs, field.Invalid(path, name, cause))
	}
	if systemNamespace.MatchString(name) {
		errs = append(errs, field.Invalid(path, name, "this name is reserved for the system"))
	}
	return errs
}

// ValidateQuota finds the faults that a Quota's schema lets through.
func ValidateQuota(spec *tenantv1beta1.QuotaSpec) (errs field.ErrorList) {
	check := func(amounts corev1.ResourceList, path *field.Path) {
		for key, amount := range amounts {
			if amount.Sign() < 0 {
				errs = append(errs, field.Invalid(path.Key(string(key)), amount.String(), "must not be negative"))
			}
			for _, cause := range validation.IsQualifiedName(string(key)) {
				errs = append(errs, field.Invalid(path, key, cause))
			}
		}
	}
	check(spec.ResourceQuota.Hard, field.NewPath("spec", "resourcequota", "hard"))
	check(spec.FleetLimit, field.NewPath("spec", "fleetLimit"))
	return sorted(errs)
}
