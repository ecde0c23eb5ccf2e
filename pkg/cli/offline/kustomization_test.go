package offline_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongLabelledListKeepsItsSitesLabelsAndLines(t *testing.T) {
	const sites = 120
	site := testdata(t, "site.yaml")
	all := files{"kustomization.yaml": "labels: [{pairs: {region: eu}, fields: [{path: spec/extraLabels/ManagedCluster}]}]\nresources:\n" + lines(sites, "- %d.yaml")}
	for i := range sites {
		all[fmt.Sprint(i, ".yaml")] = numbered(site, i)
	}
	if stdout, stderr, _ := runAxle(t, "", "render", folderOf(t, all)); strings.Count(stdout, "region: eu") != sites {
		t.Errorf("%d sites have the label, want %d\n%s", strings.Count(stdout, "region: eu"), sites, stderr)
	}
	all["110.yaml"] = strings.Replace(all["110.yaml"], "baseDomain", "baseDomian", 1)
	if _, stderr, _ := runAxle(t, "", "render", folderOf(t, all)); !strings.Contains(stderr, "110.yaml:8") {
		t.Errorf("the fault is not at its line:\n%s", stderr)
	}
}
