package settings

import (
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/deploy"
)

// Where the components are that the hub deploys.
const (
	PrometheusURL = "http://axle-prometheus." + deploy.HubNamespace + ".svc"
	OpenCostURL   = "http://axle-opencost." + deploy.HubNamespace + ".svc:9003"
)

// PostgresSecret has the keys host, port, username, password, database and sslmode of the database that the hub deploys.
var PostgresSecret = tenantv1beta1.SecretRef{Namespace: deploy.HubNamespace, Name: "axle-postgres-login"}

// Managed tells whether the hub is to deploy a component that the IntegrationConfig lists.
func Managed(component *tenantv1beta1.Component) bool {
	return component.Mode != tenantv1beta1.ModeExternal
}
