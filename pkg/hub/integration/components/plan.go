package components

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
)

const field = "spec.components"

// The conditions of the components. Whether showback can use its three is showback's to say.
const (
	conditionPrometheus = "PrometheusDeployed"
	conditionOpenCost   = "OpenCostDeployed"
	conditionPostgres   = "PostgresDeployed"
	conditionDex        = "Dex"
	conditionConsole    = "Console"
	conditionIngress    = "Ingress"
	conditionFinOps     = "FinOpsOperator"
	conditionDexConfig  = "DexConfigOperator"
)

var conditionTypes = []string{
	conditionPrometheus, conditionOpenCost, conditionPostgres, conditionDex, conditionConsole, conditionIngress, conditionFinOps, conditionDexConfig,
}

// component is one thing that the settings ask for.
type component struct {
	condition string
	// name starts the names of all that is sent for it. It is empty if nothing ever is.
	name string
	// fault says why it cannot be had. What was deployed for it stays.
	fault error
	// refused says what part of its settings is not honoured. The rest is.
	refused error

	chart   *chart
	objects []*unstructured.Unstructured
	// secret is made if it is missing.
	secret *secret
	// issuer is an OIDC issuer that must answer.
	issuer string
}

// secret is a Secret with one random value, which never travels in a ManifestWork.
type secret struct {
	name, randomKey string
	fixed           map[string]string
}

// plan lists the components that config asks for. image is the hub's, or empty if it runs in no Deployment.
func plan(config *tenantv1beta1.IntegrationConfig, image string) []component {
	spec := config.Spec.Components
	if spec == nil {
		return nil
	}
	var all []component
	if spec.Showback {
		all = append(all, showbackCharts(spec)...)
		all = append(all, foreignOperator(conditionFinOps, "finopsOperator", spec.FinOpsOperator, "showback is built into the hub")...)
	}
	if spec.Console {
		all = append(all, consoleComponents(&config.Spec, image)...)
		all = append(all, foreignOperator(conditionDexConfig, "dexConfigOperator", spec.DexConfigOperator, "put connectors in dex.values.config")...)
	}
	for _, c := range all {
		if c.chart != nil {
			c.chart.locate(config.Annotations)
		}
	}
	return all
}

func foreignOperator(condition, name string, chart *tenantv1beta1.ChartValues, instead string) []component {
	if chart == nil || len(valuesOf(chart.Values)) == 0 {
		return nil
	}
	return []component{{condition: condition, fault: fmt.Errorf("%s.%s: this is Stakater's own operator, which Axle does not install; %s", field, name, instead)}}
}

// valuesOf reads values, which the schema holds to be an object.
func valuesOf(raw *runtime.RawExtension) values {
	read := values{}
	if raw == nil || json.Unmarshal(raw.Raw, &read) != nil || read == nil {
		return values{}
	}
	return read
}

func showbackCharts(spec *tenantv1beta1.Components) (all []component) {
	var prometheusURL string
	managedOpenCost := spec.OpenCost != nil && settings.Managed(&spec.OpenCost.Component)
	if p := spec.Prometheus; p != nil && settings.Managed(&p.Component) {
		prometheusURL = settings.PrometheusURL
		all = append(all, prometheus(p.Values, cmp.Or(spec.ShowbackOpts.RetentionPeriod, "7d"), managedOpenCost))
	} else if p != nil {
		prometheusURL = p.External.ServerURL
	}
	if managedOpenCost {
		c := openCost(spec.OpenCost.Values, spec.ShowbackOpts, prometheusURL)
		if prometheusURL == "" {
			c.fault = errors.New(field + ".opencost needs " + field + ".prometheus")
		}
		all = append(all, c)
	}
	if p := spec.Postgres; p != nil && settings.Managed(&p.Component) {
		all = append(all, postgres(p.Values))
	}
	return all
}
