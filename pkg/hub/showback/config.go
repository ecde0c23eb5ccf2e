package showback

import (
	"fmt"
	"net/http"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/showback"
)

// meterKind names the meter in use by its condition. OpenCost wins: it reads Prometheus itself.
func meterKind(components *tenantv1beta1.Components) string {
	switch {
	case components.OpenCost != nil:
		return conditionOpenCost
	case components.Prometheus != nil:
		return conditionPrometheus
	}
	return ""
}

func newMeter(web *http.Client, components *tenantv1beta1.Components, prices showback.Amounts) (meter, error) {
	switch openCost, prometheus := components.OpenCost, components.Prometheus; {
	case openCost != nil && settings.Managed(&openCost.Component):
		// It was given the price list, and knows which nodes are spot nodes.
		return openCostMeter(web, settings.OpenCostURL, nil), nil
	case openCost != nil:
		address, err := externalAddress("opencost", openCost)
		return openCostMeter(web, address, &prices), err
	case settings.Managed(&prometheus.Component):
		return prometheusMeter(web, settings.PrometheusURL, prices), nil
	default:
		address, err := externalAddress("prometheus", prometheus)
		return prometheusMeter(web, address, prices), err
	}
}

func externalAddress(name string, component *tenantv1beta1.ServerComponent) (string, error) {
	address, err := settings.Address(component.External.ServerURL)
	if err != nil {
		return "", fmt.Errorf("spec.components.%s.external.serverURL: %w", name, err)
	}
	return address, nil
}

// caveats says what makes the books less than the configuration asks for.
func caveats(components *tenantv1beta1.Components, clusters fleet) (text string) {
	others := components.ShowbackOpts.Custom
	others.CPU, others.RAM, others.GPU, others.Storage, others.Provider, others.Description = "", "", "", "", "", ""
	if others != (tenantv1beta1.Pricing{}) && (components.OpenCost == nil || !settings.Managed(&components.OpenCost.Component)) {
		text += fmt.Sprintf("; the spot, egress and cloud settings of %s are not used: only a Managed opencost can measure those", pricesPath)
	}
	var truncated []string
	for name, report := range clusters.reports {
		if report.Truncated {
			truncated = append(truncated, name)
		}
	}
	if len(truncated) > 0 {
		text += "; some namespaces are not charged, being past the limit of the reports of " + kube.Names(truncated)
	}
	return text
}
