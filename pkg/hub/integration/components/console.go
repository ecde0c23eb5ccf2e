package components

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	// consoleName is also the console's OIDC client ID.
	consoleName    = "axle-console"
	dexName        = "axle-dex"
	callbackPath   = "/callback"
	secretVariable = "AXLE_OIDC_CLIENT_SECRET"
)

//go:embed console.yaml
var consoleManifests []byte

var clientSecret = secret{name: "axle-console-oidc", randomKey: "client-secret"}

func clientSecretVariable() values {
	return values{"name": secretVariable, "valueFrom": values{"secretKeyRef": values{"name": clientSecret.name, "key": clientSecret.randomKey}}}
}

// consoleComponents are the console, its identity provider and the way to both.
func consoleComponents(config *tenantv1beta1.IntegrationConfigSpec, image string) []component {
	spec := config.Components
	managed := spec.Dex != nil && settings.Managed(&spec.Dex.Component)
	ingress := component{condition: conditionIngress, name: ingressName, refused: unservedRoutes(config, managed)}
	front, err := routeOf(spec.Ingress, "console", spec.Ingress.Console, "/")
	ingress.fault, ingress.objects = err, append(ingress.objects, front.ingress(spec.Ingress.IngressClassName, "console", consoleName))

	var issuer string
	var dex component
	if managed {
		back, err := routeOf(spec.Ingress, "dex", spec.Ingress.Dex, "/dex")
		if err == nil && back.url() == front.url() {
			err = errors.New(field + ".ingress: the console and Dex have the same host and path")
		}
		issuer = back.url()
		ingress.fault, ingress.objects = errors.Join(ingress.fault, err), append(ingress.objects, back.ingress(spec.Ingress.IngressClassName, "dex", dexName))
		dex = managedDex(spec.Dex.Values, issuer, front.url())
		dex.fault = ingress.fault
	} else {
		issuer, err = externalIssuer(config)
		dex = component{condition: conditionDex, issuer: issuer}
		if err != nil {
			dex.name, dex.fault = dexName, err
		}
	}

	console := component{condition: conditionConsole, name: consoleName, secret: &clientSecret, fault: cmp.Or(ingress.fault, dex.fault)}
	if console.fault == nil {
		console.objects, console.fault = consoleObjects(image, front.url(), issuer)
	}
	// No host is opened for a console that is not there.
	ingress.fault = cmp.Or(ingress.fault, console.fault)
	return []component{console, dex, ingress}
}

// externalIssuer falls back on Keycloak's realm, since v1alpha1 has no other way to name one.
func externalIssuer(config *tenantv1beta1.IntegrationConfigSpec) (string, error) {
	var from, issuer string
	switch dex, sso := config.Components.Dex, config.RHSSO; {
	case dex != nil:
		from, issuer = field+".dex.external.issuer", dex.External.Issuer
	case sso != nil && sso.Enabled:
		from, issuer = "spec.rhsso.endpoint.url", strings.TrimRight(sso.Endpoint.URL, "/")+"/realms/"+url.PathEscape(cmp.Or(sso.Realm, "master"))
	default:
		return "", errors.New(field + ".dex is required: the console admits only people who log in")
	}
	if _, err := settings.Address(issuer); err != nil {
		return "", fmt.Errorf("%s: %w", from, err)
	}
	return issuer, nil
}

func consoleObjects(image, address, issuer string) ([]*unstructured.Unstructured, error) {
	if image == "" {
		return nil, errors.New(field + ".console: the hub runs in no Deployment, so there is no image for the console; run axle console")
	}
	objects, err := manifest.Objects("console.yaml", consoleManifests)
	if err != nil {
		return nil, err
	}
	deployment, at := objects[len(objects)-1].Object, []string{"spec", "template", "spec", "containers"}
	containers, _, err := unstructured.NestedSlice(deployment, at...)
	if err != nil {
		return nil, err
	}
	container := containers[0].(values)
	container["image"], container["env"] = image, []any{clientSecretVariable()}
	container["args"] = []any{"--listen=:8080", "--public-url=" + address, "--oidc-issuer=" + issuer, "--oidc-client-id=" + consoleName}
	return objects, unstructured.SetNestedSlice(deployment, containers, at...)
}
