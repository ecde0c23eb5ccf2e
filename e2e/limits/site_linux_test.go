package limits

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/axlefleet/axle/pkg/lint"
	"github.com/axlefleet/axle/pkg/manifest"
)

// The site is checked against the shipped CRD, by the API server's own validation.
var sites = []excess{{name: "site/nodes", want: "at most 500", offer: func(string) error {
	text, err := os.ReadFile("../../deploy/examples/hub/site.yaml")
	must(err)
	found, err := manifest.Decode("site.yaml", text)
	must(err)
	for _, d := range found {
		if nodes, isSite, _ := unstructured.NestedSlice(d.Object, "spec", "nodes"); isSite {
			for i := range 500 {
				node := maps.Clone(nodes[0].(map[string]any))
				node["hostName"] = fmt.Sprint("node", i)
				nodes = append(nodes, node)
			}
			must(unstructured.SetNestedSlice(d.Object, nodes[:501], "spec", "nodes"))
		}
	}
	findings, err := lint.Validate(context.Background(), found)
	return errors.Join(err, fmt.Errorf("%v", findings))
}}}
