package lint

import (
	"cmp"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	sitev1alpha1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/schedule"
	"github.com/axlefleet/axle/pkg/site"
	"github.com/axlefleet/axle/pkg/tenancy"
)

// checkSpec runs the checks that the kind's controller runs.
func checkSpec(o *object) {
	switch typed := o.typed.(type) {
	case *sitev1alpha1.ClusterInstance:
		o.refuse(site.Validate(typed)...)
	case *clusterv1beta1.Placement:
		_, faults := schedule.ForPlacement(&typed.Spec)
		o.refuse(faults...)
	case *appsv1.PlacementRule:
		_, faults := schedule.ForRule(&typed.Spec)
		o.refuse(faults...)
	case *clusterv1beta2.ManagedClusterSet:
		_, faults := schedule.LabelTerm(typed.Spec.ClusterSelector.LabelSelector, field.NewPath("spec", "clusterSelector", "labelSelector"))
		o.refuse(faults...)
	case *clusterv1beta2.ManagedClusterSetBinding:
		if typed.Spec.ClusterSet != typed.Name {
			o.report(Error, "metadata.name", "must equal spec.clusterSet", "name it "+typed.Spec.ClusterSet)
		}
	case *appsv1.Subscription:
		for _, err := range appsub.Validate(typed) {
			parts := leadingField.FindStringSubmatch(err.Error())
			o.refuse(&field.Error{Type: field.ErrorTypeInvalid, Field: parts[1], Detail: parts[2]})
		}
	case *tenantv1beta3.Tenant:
		o.refuse(tenancy.ValidateTenant(typed)...)
	case *tenantv1beta1.Quota:
		o.refuse(tenancy.ValidateQuota(&typed.Spec)...)
	case *axlev1.ManagedNamespace:
		o.refuse(tenancy.ValidateManagedNamespace(typed)...)
	case *tenantv1beta1.IntegrationConfig:
		checkConfig(o, typed.Spec.DeepCopy())
	case *tenantv1alpha1.IntegrationConfig:
		checkConfig(o, typed.Spec.DeepCopy())
	}
}

func checkConfig(o *object, spec *tenantv1beta1.IntegrationConfigSpec) {
	if o.GetName() != tenantv1beta1.ConfigName {
		o.report(Warning, "metadata.name", "is ignored by the hub", "name it "+tenantv1beta1.ConfigName)
	}
	tenancy.Fold(spec)
	o.refuse(tenancy.ValidateSettings(&spec.TenancySettings)...)
	for _, dropped := range tenancy.DropBadPatterns(&spec.AccessControl.Privileged) {
		o.reportFault(Warning, dropped)
	}
}

// leadingField matches any message, and picks out the field that it may start with.
var leadingField = regexp.MustCompile(`(?s)^(?:((?:spec|metadata)\.\S*?):? )?(.*)`)

// checkReferences looks for what an object names among the others.
func (r *repository) checkReferences(o *object) {
	switch typed := o.typed.(type) {
	case *sitev1alpha1.ClusterInstance:
		r.checkSite(o, typed)
	case *clusterv1beta1.Placement:
		if !r.bound[typed.Namespace] && !slices.Contains(r.External, "ManagedClusterSetBinding") {
			o.report(Warning, "metadata.namespace", "no ManagedClusterSetBinding in these files gives namespace "+typed.Namespace+" clusters to choose from",
				"add one; if it is kept elsewhere, pass --external ManagedClusterSetBinding")
		}
	case *workv1alpha1.ManifestWorkReplicaSet:
		for i, ref := range typed.Spec.PlacementRefs {
			r.need(o, field.NewPath("spec", "placementRefs").Index(i).String(), "Placement", typed.Namespace, ref.Name)
		}
	case *appsv1.Subscription:
		for path, reference := range map[string]string{"spec.channel": typed.Spec.Channel, "spec.secondaryChannel": typed.Spec.SecondaryChannel} {
			channel := appsub.Key(typed.Namespace, reference)
			r.need(o, path, "Channel", channel.Namespace, channel.Name)
		}
		if p := typed.Spec.Placement; p != nil && p.PlacementRef != nil {
			r.need(o, "spec.placement.placementRef", cmp.Or(p.PlacementRef.Kind, "PlacementRule"), typed.Namespace, p.PlacementRef.Name)
		}
	case *tenantv1beta3.Tenant:
		r.need(o, "spec.quota", "Quota", "", typed.Spec.Quota)
	}
}
