package components

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/deploy"
)

const ingressName = "axle-ingress"

// route is where a component is reached from outside.
type route struct {
	tenantv1beta1.IngressHost
	// path has no final slash, so the root is empty.
	path string
}

// routeOf takes the shared host if there is one, and otherwise the component's own.
func routeOf(shared tenantv1beta1.Ingress, key string, own tenantv1beta1.IngressRoute, sharedPath string) (route, error) {
	r := route{IngressHost: own.IngressHost, path: own.Path}
	if shared.Host != "" {
		r = route{IngressHost: shared.IngressHost, path: cmp.Or(own.Path, sharedPath)}
	}
	r.TLSSecretName, r.path = cmp.Or(r.TLSSecretName, shared.TLSSecretName, own.TLSSecretName), strings.TrimRight(r.path, "/")
	switch {
	case r.Host == "":
		return r, fmt.Errorf("%s.ingress: host or %s.host is required", field, key)
	case len(validation.IsDNS1123Subdomain(r.Host)) > 0:
		return r, fmt.Errorf("%s.ingress: %q is no host name", field, r.Host)
	case r.path != "" && (r.path[0] != '/' || (&url.URL{Path: r.path}).EscapedPath() != r.path):
		return r, fmt.Errorf("%s.ingress.%s.path: %q must start with a slash and need no escaping", field, key, own.Path)
	}
	return r, nil
}

func (r route) url() string { return "https://" + r.Host + r.path }

// ingress leads to the port named http of a Service. With no Secret, the controller's default certificate serves.
func (r route) ingress(class, key, service string) *unstructured.Unstructured {
	tls := values{"hosts": []any{r.Host}}
	if r.TLSSecretName != "" {
		tls["secretName"] = r.TLSSecretName
	}
	spec := values{"tls": []any{tls}, "rules": []any{values{"host": r.Host, "http": values{"paths": []any{values{
		"path": cmp.Or(r.path, "/"), "pathType": "Prefix", "backend": values{"service": values{"name": service, "port": values{"name": "http"}}},
	}}}}}}
	if class != "" {
		spec["ingressClassName"] = class
	}
	return &unstructured.Unstructured{Object: values{
		"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": spec,
		"metadata": values{"name": ingressName + "-" + key, "namespace": deploy.HubNamespace},
	}}
}

// unservedRoutes refuses the routes to what Axle does not run.
func unservedRoutes(spec *tenantv1beta1.IntegrationConfigSpec, managedDex bool) error {
	var errs []error
	ingress, none := spec.Components.Ingress, tenantv1beta1.IngressRoute{}
	if ingress.Gateway != none {
		errs = append(errs, errors.New(field+".ingress.gateway: there is no gateway; the console serves its own API"))
	}
	if ingress.FinOpsGateway != none {
		errs = append(errs, errors.New(field+".ingress.finopsGateway: there is no FinOps gateway; use axle costs"))
	}
	if ingress.Dex != none && !managedDex {
		errs = append(errs, errors.New(field+".ingress.dex: no Dex is Managed"))
	}
	if spec.Provision != nil && spec.Provision.Ingress.Keycloak != none.IngressHost {
		errs = append(errs, errors.New("spec.provision.ingress.keycloak: Axle runs no Keycloak; name yours in "+field+".dex.external.issuer"))
	}
	return errors.Join(errs...)
}
