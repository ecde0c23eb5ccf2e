// Package apis gathers every API that Axle serves or reads.
package apis

import (
	hivev1 "github.com/openshift/hive/apis/hive/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	agentv1 "github.com/axlefleet/axle/apis/agent/v1"
	applicationv1beta1 "github.com/axlefleet/axle/apis/application/v1beta1"
	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	appsv1alpha1 "github.com/axlefleet/axle/apis/apps/v1alpha1"
	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1alpha1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	siteconfigv1alpha1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// Scheme knows the Go type of each kind. Nothing may be added to it: it is read concurrently.
var Scheme = runtime.NewScheme()

func init() {
	builder := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme,
		apiextensionsv1.AddToScheme,
		clusterv1.Install,
		clusterv1alpha1.Install,
		clusterv1beta1.Install,
		clusterv1beta2.Install,
		workv1.Install,
		workv1alpha1.Install,
		hivev1.AddToScheme,
		agentv1.AddToScheme,
		applicationv1beta1.AddToScheme,
		appsv1.AddToScheme,
		appsv1alpha1.AddToScheme,
		axlev1alpha1.AddToScheme,
		fleetv1alpha1.AddToScheme,
		siteconfigv1alpha1.AddToScheme,
		tenantv1alpha1.AddToScheme,
		tenantv1beta1.AddToScheme,
		tenantv1beta3.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(Scheme))
}
