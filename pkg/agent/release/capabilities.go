package release

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/client-go/discovery"
)

// capabilities is what a chart may know of the cluster.
//
// An aggregated API that is down, as OpenShift's Routes are during an upgrade, lists no kinds. A chart that took it for
// absent would have its objects pruned. So its version still counts, and a chart that asks for one of its kinds waits.
func capabilities(d discovery.DiscoveryInterface, c *chart.Chart) (*common.Capabilities, error) {
	version, err := d.ServerVersion()
	if err != nil {
		return nil, err
	}
	_, lists, err := d.ServerGroupsAndResources()
	down, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	var apis common.VersionSet
	for api := range down {
		apis = append(apis, api.String())
	}
	slices.Sort(apis)
	for _, api := range apis {
		if mentions(c, regexp.MustCompile("[\"`]"+regexp.QuoteMeta(api)+"/[A-Z]")) {
			return nil, fmt.Errorf("the chart asks for a kind of %s, which does not answer", api)
		}
	}
	for _, list := range lists {
		apis = append(apis, list.GroupVersion)
		for _, resource := range list.APIResources {
			apis = append(apis, path.Join(list.GroupVersion, resource.Kind))
		}
	}
	slices.Sort(apis)
	return &common.Capabilities{
		KubeVersion: common.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor},
		APIVersions: slices.Compact(apis), HelmVersion: common.DefaultCapabilities.HelmVersion,
	}, nil
}

func mentions(c *chart.Chart, text *regexp.Regexp) bool {
	return slices.ContainsFunc(c.Templates, func(template *common.File) bool { return text.Match(template.Data) }) ||
		slices.ContainsFunc(c.Dependencies(), func(dependency *chart.Chart) bool { return mentions(dependency, text) })
}
