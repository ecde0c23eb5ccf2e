package components

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	"k8s.io/apimachinery/pkg/runtime"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/source"
)

// With a component's key, these annotations of the IntegrationConfig name a mirror and a version of its chart.
const (
	repositoryAnnotation = "chart-repository.axlefleet.io/"
	versionAnnotation    = "chart-version.axlefleet.io/"
)

type values = map[string]any

// chart is a Helm release.
type chart struct {
	// key is the component's field.
	key    string
	source source.Spec
	values values
}

// newChart lays the user's values over the defaults, and over both what the hub relies on to find the component.
func newChart(key, repository, name, version string, defaults, given, fixed values) *chart {
	return &chart{
		key: key, source: source.Spec{Kind: source.Chart, URL: repository, Chart: name, Version: version},
		values: util.MergeTables(fixed, util.MergeTables(given, defaults)),
	}
}

func (c *chart) locate(annotations map[string]string) {
	c.source.URL = cmp.Or(annotations[repositoryAnnotation+c.key], c.source.URL)
	c.source.Version = cmp.Or(annotations[versionAnnotation+c.key], c.source.Version)
	if strings.HasPrefix(c.source.URL, "oci://") {
		c.source.URL, c.source.Chart = strings.TrimSuffix(c.source.URL, "/")+"/"+c.source.Chart, ""
	}
}

func prometheus(given *runtime.RawExtension, retention string, scrapeOpenCost bool) component {
	const name = "axle-prometheus"
	defaults := values{
		"server":                 values{"retention": retention},
		"alertmanager":           values{"enabled": false},
		"prometheus-pushgateway": values{"enabled": false},
	}
	if scrapeOpenCost {
		defaults["extraScrapeConfigs"] = fmt.Sprintf("- {job_name: opencost, honor_labels: true, static_configs: [{targets: [%q]}]}\n",
			strings.TrimPrefix(settings.OpenCostURL, "http://"))
	}
	return component{condition: conditionPrometheus, name: name, chart: newChart(
		"prometheus", "https://prometheus-community.github.io/helm-charts", "prometheus", "27.x",
		defaults, valuesOf(given), values{"server": values{"fullnameOverride": name}},
	)}
}

func openCost(given *runtime.RawExtension, options tenantv1beta1.ShowbackOptions, prometheusURL string) component {
	c := component{condition: conditionOpenCost, name: "axle-opencost"}
	defaults := values{"prometheus": values{
		"internal": values{"enabled": false},
		"external": values{"enabled": true, "url": prometheusURL},
	}}
	if prices := costModel(options.Custom); len(prices) > 0 {
		defaults["customPricing"] = values{
			"enabled": true, "createConfigmap": true, "configmapName": "opencost-custom-pricing",
			"provider": cmp.Or(options.Custom.Provider, "custom"), "costModel": prices,
		}
	}
	if ref := options.CloudPricingSecretRef; cmp.Or(ref.Namespace, deploy.HubNamespace) != deploy.HubNamespace {
		c.refused = fmt.Errorf("%s.showbackOpts.cloudPricingSecretRef.namespace: OpenCost can mount only a Secret in %s", field, deploy.HubNamespace)
	} else if ref.Name != "" {
		defaults["cloudIntegrationSecret"] = ref.Name
	}
	c.chart = newChart("opencost", "https://opencost.github.io/opencost-helm-chart", "opencost", "2.x",
		values{"opencost": defaults}, valuesOf(given), values{"fullnameOverride": c.name})
	return c
}

// costModel spells the prices that are set as OpenCost does.
func costModel(prices tenantv1beta1.Pricing) values {
	text, _ := json.Marshal(prices) // It holds only strings.
	model := valuesOf(&runtime.RawExtension{Raw: text})
	if delete(model, "projectId"); prices.ProjectID != "" {
		model["projectID"] = prices.ProjectID
	}
	return model
}

func postgres(given *runtime.RawExtension) component {
	const name, owner = "axle-postgres", "axle"
	login := &secret{name: settings.PostgresSecret.Name, randomKey: "password", fixed: map[string]string{
		"host": name + "." + deploy.HubNamespace + ".svc", "port": "5432", "username": owner, "database": owner, "sslmode": "prefer",
	}}
	return component{condition: conditionPostgres, name: name, secret: login, chart: newChart(
		"postgres", "oci://registry-1.docker.io/bitnamicharts", "postgresql", "16.x",
		values{}, valuesOf(given),
		values{"fullnameOverride": name, "auth": values{
			"username": owner, "database": owner, "existingSecret": login.name, "enablePostgresUser": false,
			"secretKeys": values{"userPasswordKey": login.randomKey},
		}},
	)}
}

func managedDex(given *runtime.RawExtension, issuer, consoleURL string) component {
	c := component{condition: conditionDex, name: dexName, secret: &clientSecret}
	c.chart = newChart("dex", "https://charts.dexidp.io", "dex", "0.23.x",
		values{"config": values{"storage": values{"type": "kubernetes", "config": values{"inCluster": true}}}},
		valuesOf(given), values{"fullnameOverride": dexName, "config": values{"issuer": issuer}})
	add(c.chart.values, "envVars", clientSecretVariable())
	add(c.chart.values["config"].(values), "staticClients", values{
		"id": consoleName, "name": "Axle", "secretEnv": secretVariable, "redirectURIs": []any{consoleURL + callbackPath},
	})
	return c
}

// add appends to a list of the user's, which a merge would replace.
func add(table values, key string, entry values) {
	list, _ := table[key].([]any)
	table[key] = append(list, entry)
}
