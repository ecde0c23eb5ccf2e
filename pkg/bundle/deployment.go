package bundle

import (
	"fmt"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// drawnForAnnotation on a release's chart identifies the inputs for which its values' random template was run.
const drawnForAnnotation = "axlefleet.io/values-drawn-for"

// Deployment is a bundle on one cluster.
type Deployment struct {
	// ID changes when the files or the options that affect the release do.
	ID string
	// Options are merged, and their values expanded.
	Options Options
	// Files are the payload. Deployments with the same Layout have the same.
	Files  Files
	Layout string
	// Release lacks only its payload's digest.
	Release axlev1.ReleaseSpec
}

// variant is the bundle under one set of customizations.
type variant struct {
	options Options
	layout  *layout
	err     error
	// volatile is true if the values depend on chance or the clock.
	volatile bool
	// templateErr is a fault of the values that no cluster's labels could mend.
	templateErr error
}

type outcome struct {
	deployment *Deployment
	err        error
}

// Deploy returns what a cluster gets under the customizations that Match gave. The result is shared: do not change it.
func (b *Bundle) Deploy(c *Cluster, customizations []int) (*Deployment, error) {
	return b.Redeploy(c, customizations, func() (*axlev1.Release, error) { return nil, nil })
}

// Redeploy is Deploy for a cluster that may have the bundle already. Random values are taken from the Release that sent
// returns, which may be nil, unless their template, the cluster or forceSyncGeneration has changed since.
func (b *Bundle) Redeploy(c *Cluster, customizations []int, sent func() (*axlev1.Release, error)) (*Deployment, error) {
	layoutKey := fmt.Sprint(customizations)
	v := b.variant(customizations)
	if v.err != nil {
		return nil, v.err
	}
	options, key := v.options, layoutKey+c.Spec.AgentNamespace
	var data map[string]any
	if options.Helm != nil && dependsOnCluster(options.Helm) {
		data = templateData(c)
		key += Digest(toJSON(data))
	}
	if result, known := b.deployments[key]; known {
		return result.deployment, result.err
	}
	var drawnFor string
	var earlier *axlev1.Release
	var err error
	if v.volatile {
		drawnFor = Digest(toJSON([]any{valuesOf(options.Helm.Values), options.Helm.TemplateValues, data, options.ForceSyncGeneration}))
		if earlier, err = sent(); err != nil {
			return nil, err
		}
	}
	if data != nil {
		if options.Helm, err = expanded(options.Helm, data, earlier, drawnFor); err != nil {
			b.deployments[key] = outcome{err: err}
			return nil, err
		}
	}
	deployment := &Deployment{
		ID: b.deploymentID(options), Options: options, Files: v.layout.files, Layout: layoutKey,
		Release: b.release(&options, v.layout, c.Spec.AgentNamespace),
	}
	if v.volatile {
		deployment.Release.Helm.ChartAnnotations[drawnForAnnotation] = drawnFor
	}
	b.deployments[key] = outcome{deployment: deployment}
	return deployment, nil
}

// expanded is helm with the values of the cluster that data describes.
func expanded(helm *fleetv1.HelmOptions, data map[string]any, earlier *axlev1.Release, drawnFor string) (*fleetv1.HelmOptions, error) {
	result := new(*helm)
	result.TemplateValues = nil
	if was := deref(deref(earlier).Spec.Helm); drawnFor != "" && was.ChartAnnotations[drawnForAnnotation] == drawnFor {
		result.Values = rawValues(valuesOf(was.Values))
		return result, nil
	}
	values, err := expandValues(helm, data)
	result.Values = rawValues(values)
	return result, err
}

func (b *Bundle) variant(customizations []int) *variant {
	key := fmt.Sprint(customizations)
	if b.variants[key] == nil {
		v := &variant{options: b.Spec.BundleDeploymentOptions}
		for _, i := range customizations {
			v.options = merge(v.options, &b.Spec.Targets[i].BundleDeploymentOptions)
		}
		v.layout, v.err = b.layOut(&v.options)
		v.volatile, v.templateErr = checkTemplates(new(deref(v.options.Helm)))
		b.variants[key] = v
	}
	return b.variants[key]
}

func (b *Bundle) deploymentID(options Options) string {
	options.Diff, options.CorrectDrift = nil, nil
	return b.Content + ":" + Digest(toJSON(options))
}
