package azure

import "testing"

// FuzzRead holds the parsers to ending, without a panic, and with a file for every fault.
func FuzzRead(f *testing.F) {
	f.Add("param a array = ['x']\nresource n '" + fleetNamespace + "@1' = [for (v, i) in a: if (!false) {\n name: '${v}/${i - 1}'\n properties: {a: a[?0].?b ?? null}\n}]")
	f.Add(`{"resources": [{"type": "` + fleetNamespace + `", "name": "[format('{0}/b', copyIndex(1))]", "copy": {"count": 2}, "properties": {}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, findings := read([]File{{"a.bicep", text}, {"a.json", text}})
		for _, finding := range findings {
			if finding.File == "" || finding.Message == "" {
				t.Errorf("a finding lacks its file or cause: %+v", finding)
			}
		}
	})
}
