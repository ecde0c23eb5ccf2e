package integration_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// othersFields are read by the tenant controller, and by showback.
var othersFields = regexp.MustCompile(`^(accessControl|metadata|tenantPolicies|openshift|tenantRoles)\.|^components\.(opencost|postgres)\.external\.|^provision\.showback$`)

// specFields lists the leaves of a CRD's spec, in all versions. A list stands for its first item.
func specFields(t testing.TB, plural string) sets.Set[string] {
	text, err := os.ReadFile(filepath.Join(testbed.Root(), "deploy", "hub", "crds", "tenantoperator.stakater.com_"+plural+".yaml"))
	testbed.Must(t, err)
	var crd apiextensionsv1.CustomResourceDefinition
	testbed.Must(t, yaml.Unmarshal(text, &crd))
	fields := sets.New[string]()
	var walk func(path string, schema apiextensionsv1.JSONSchemaProps)
	walk = func(path string, schema apiextensionsv1.JSONSchemaProps) {
		if schema.Items != nil {
			walk(path, *schema.Items.Schema)
		} else if len(schema.Properties) == 0 && !othersFields.MatchString(path[1:]) {
			fields.Insert(path[1:])
		}
		for name, property := range schema.Properties {
			walk(path+"."+name, property)
		}
	}
	for _, version := range crd.Spec.Versions {
		walk("", version.Schema.OpenAPIV3Schema.Properties["spec"])
	}
	return fields
}

// alter gives the field at path another value, and is false if it has none.
func alter(value any, path []string) (altered any, found bool) {
	switch value := value.(type) {
	case []any:
		value[0], found = alter(value[0], path)
		return value, found
	case object:
		if len(path) == 0 {
			// Values are added to, or else emptied.
			if delete(value, "a"); len(value) > 0 {
				value["other"] = true
			}
			return value, true
		}
		if child, ok := value[path[0]]; ok {
			value[path[0]], found = alter(child, path[1:])
		}
		return value, found
	case bool:
		return !value, true
	case string:
		if other, ok := map[string]string{"Managed": "External", "External": "Managed", "token": "kubernetes", "owner": "viewer", "read": "list"}[value]; ok {
			return other, true
		}
		// An address so altered has an invalid port, and is never dialled.
		return value + "x", true
	}
	return value, false
}

// conditions waits for the IntegrationConfig's to speak of its current generation.
func (w *world) conditions() map[string]string {
	w.t.Helper()
	config, all := configRef(), map[string]string{}
	testbed.Eventually(w.t, func() error {
		w.must(w.Client.Get(w.t.Context(), client.ObjectKeyFromObject(config), config))
		if slices.ContainsFunc(config.Status.Conditions, func(c metav1.Condition) bool {
			return c.ObservedGeneration != config.Generation || strings.Contains(c.Message, "being fetched")
		}) {
			return fmt.Errorf("generation %d: %v", config.Generation, config.Status.Conditions)
		}
		return nil
	})
	for _, c := range config.Status.Conditions {
		if all[c.Type] = c.Reason; c.Reason == "Refused" {
			all[c.Type] = c.Message
		}
	}
	return all
}

// walk alters, one by one, the fields that are left and that base sets. Each must change the outcome.
// ready tells when base itself has taken effect. Fields under except are for another walk.
func (w *world) walk(left sets.Set[string], base *unstructured.Unstructured, ready func(), outcome func() any, except ...string) {
	w.t.Helper()
	w.put(base)
	ready()
	want := outcome()
	for _, field := range sets.List(left) {
		if slices.ContainsFunc(except, func(prefix string) bool { return strings.HasPrefix(field, prefix) }) {
			continue
		}
		altered := base.DeepCopy()
		if _, found := alter(altered.Object["spec"], strings.Split(field, ".")); !found {
			continue
		}
		left.Delete(field)
		w.put(altered)
		testbed.Eventually(w.t, func() error {
			if cmp.Equal(want, outcome()) {
				return fmt.Errorf("%s has no effect", field)
			}
			return nil
		})
		w.put(base)
		becomes(w.t, want, outcome)
	}
}

func TestEveryFieldHasAnEffect(t *testing.T) {
	w := newWorld(t)
	v, k, n, issuer := w.startVault(), w.startKeycloak(), w.startNexus(), w.startIssuer()
	w.installArgoCD()
	w.installHubDeployment()
	w.tenant("acme", "owners: {groups: [ops]}")
	w.secret("vault", "token: "+rootToken)
	w.secret("ca", fmt.Sprintf("ca.crt: %q", sourcetest.NewCharts(t, sourcetest.WithTLS()).CA))
	left := specFields(t, "integrationconfigs")
	ready := func(kinds ...string) func() {
		return func() { becomes(t, kinds, func() []string { return slices.Sorted(maps.Keys(w.conditions())) }) }
	}

	sent := func() any { return []any{w.conditions(), w.sent()} }
	w.walk(left, w.config(`components: {showback: true, finopsOperator: {values: {a: b}},
  prometheus: {mode: Managed, values: {b: c}}, opencost: {mode: Managed, values: {b: c}}, postgres: {mode: Managed, values: {b: c}},
  showbackOpts: {retentionPeriod: 1d, cloudPricingSecretRef: {name: s, namespace: open-cluster-management}, custom: {provider: p, description: d,
    CPU: "1", spotCPU: "1", RAM: "1", spotRAM: "1", GPU: "1", storage: "1", zoneNetworkEgress: "1", regionNetworkEgress: "1", internetNetworkEgress: "1",
    spotLabel: l, spotLabelValue: v, awsSpotDataBucket: b, awsSpotDataRegion: r, awsSpotDataPrefix: p, projectId: i}}}`),
		ready("FinOpsOperator", "OpenCostDeployed", "PostgresDeployed", "PrometheusDeployed"), sent)
	w.walk(left, w.config(`components: {showback: true, opencost: {}, prometheus: {mode: External, external: {serverURL: %q}}}`, issuer.URL), ready("OpenCostDeployed"), sent)
	w.walk(left, w.config(`components: {console: true, dex: {mode: Managed, values: {b: c}}, dexConfigOperator: {values: {a: b}},
  ingress: {ingressClassName: c, host: h, tlsSecretName: s, console: {path: /c}, dex: {path: /d}}}`), ready("Console", "Dex", "DexConfigOperator", "Ingress"), sent)
	console := ready("Console", "Dex", "Ingress")
	w.walk(left, w.config(`components: {console: true, dex: {}, ingress: {console: {host: c, tlsSecretName: s}, dex: {host: d, tlsSecretName: s}}}`), console, sent)
	w.walk(left, w.config(`components: {console: true, dex: {mode: External, external: {issuer: %q}}, ingress: {host: h}}`, issuer.URL), console, sent)
	w.walk(left, w.config(`rhsso: {enabled: true, endpoint: {url: %q}},
  provision: {console: true, ingress: {ingressClassName: c, console: {host: c, tlsSecretName: s}}}`, issuer.URL), ready("Console", "Dex", "Ingress", "Keycloak"), sent, "rhsso.")
	w.checkRefusedRoutes(left, issuer.URL)

	vault := func() any {
		return []any{w.conditions(), v.read("sys/policies/acl/axle-acme-admin"), v.read("sys/policies/acl/extra"),
			v.read("identity/group/name/axle-ops")["policies"]}
	}
	for _, spec := range []string{
		`integrations: {vault: {enabled: true, authMethod: token, accessInfo: {address: %q, accessorPath: oidc, secretRef: {name: vault, namespace: ` + home + `}},
  config: {commonSecretsPath: common, ssoClient: vault}, policies: [{name: extra, tenantRoles: [owner], rules: [{path: a, capabilities: [read]}]}]}}`,
		`integrations: {vault: {enabled: true, accessInfo: {address: %q, roleName: hub}}}`,
		`vault: {enabled: true, address: %q, roleName: hub, accessorPath: oidc}`,
		`vault: {enabled: true, endpoint: {url: %q, secretReference: {name: vault, namespace: ` + home + `}}, sso: {accessorID: ` + fmt.Sprint(v.read("sys/auth/oidc")["accessor"]) + `}}`,
	} {
		// Only Keycloak goes by the client's name.
		w.walk(left, w.config(spec, v.front.URL), func() { w.await("Vault", "True") }, vault, "integrations.vault.config.ssoClient")
	}

	endpoint := `enabled: true, endpoint: {url: %q, secretReference: {name: admin, namespace: ` + home + `}}`
	rhsso := fmt.Sprintf("rhsso: {realm: corp, "+endpoint, k.URL)
	for _, spec := range []string{
		rhsso + `, sso: {clientName: vault}}, provision: {console: false, showback: false, trustedRootCert: ca}`,
		rhsso + fmt.Sprintf("}, nexus: {sso: {clientName: nexus}, "+endpoint+"}", n.URL),
		rhsso + "}, vault: {enabled: true, sso: {clientName: vault}}",
		rhsso + "}, integrations: {vault: {enabled: true, config: {ssoClient: vault}}}",
	} {
		w.walk(left, w.config("%s", spec), func() { w.await("Keycloak", "True") }, func() any { return []any{w.conditions(), k.state()} })
	}
	w.configure(rhsso+", sso: {clientName: vault, accessorID: a}}, nexus: {sso: {accessorID: a}, "+endpoint+"}", n.URL)
	w.await("Keycloak", "False", "spec.rhsso.sso.accessorID")
	w.await("Nexus", "False", "spec.nexus.sso.accessorID")
	left.Delete("rhsso.sso.accessorID", "nexus.sso.accessorID")

	w.walkArgoCD(left)
	if left.Len() > 0 {
		t.Errorf("no effect is shown for %v", sets.List(left))
	}
}

func (w *world) walkArgoCD(left sets.Set[string]) {
	const lists = `clusterResourceWhitelist: [{group: g, kind: K}], namespaceResourceBlacklist: [{group: g, kind: K}]`
	e := w.extensions("acme", "tenantName: acme")
	synced := func() { w.awaitExtensions("acme", "AppProjectSynced") }
	outcome := func() any {
		current := w.awaitExtensions(e.GetName(), "")
		return []any{current.Status.ArgoCD.AppProjectState, current.Finalizers, w.projectSpec("acme")}
	}
	w.walk(left, w.config(`argocd: {namespace: argocd, %s}`, lists), synced, outcome)
	w.walk(left, w.config(`integrations: {argocd: {namespace: argocd, %s}}`, lists), synced, outcome)
	own := specFields(w.t, "extensions")
	w.walk(own, testbed.Parse(w.t, `{apiVersion: tenantoperator.stakater.com/v1alpha1, kind: Extensions, metadata: {name: acme},
  spec: {tenantName: acme, argoCD: {onDeletePurgeAppProject: false, appProject: {sourceRepos: [r], %s}}}}`, lists)[0], synced, outcome)
	left.Insert(own.UnsortedList()...)
}

// checkRefusedRoutes sets each field of a route to something that Axle does not run.
func (w *world) checkRefusedRoutes(left sets.Set[string], issuer string) {
	route := regexp.MustCompile(`^(components|provision)\.ingress\.(gateway|finopsGateway|keycloak)\.`)
	for _, field := range sets.List(left) {
		if match := route.FindStringSubmatch(field); match != nil {
			config := w.config(`components: {console: true, dex: {}, ingress: {host: h}}`)
			if match[1] == "provision" {
				config = w.config(`rhsso: {enabled: true, endpoint: {url: %q}}, provision: {ingress: {console: {host: c}}}`, issuer)
			}
			w.must(unstructured.SetNestedField(config.Object, "x", strings.Split("spec."+field, ".")...))
			w.put(config)
			w.await("Ingress", "False", "ingress."+match[2])
			left.Delete(field)
		}
	}
}
