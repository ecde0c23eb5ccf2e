package azure

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzRead holds the parsers to ending, without a panic, and with a file for every fault.
func FuzzRead(f *testing.F) {
	f.Add("param a array = ['x']\nresource n '" + fleetNamespace + "@1' = [for (v, i) in a: if (!false) {\n name: '${v}/${i - 1}'\n properties: {a: a[?0].?b ?? null}\n}]")
	f.Add(`{"resources": [{"type": "` + fleetNamespace + `", "name": "[format('{0}/b', copyIndex(1))]", "copy": {"count": 2}, "properties": {}}]}`)
	f.Add("locals { a = [\"x\"] }\nresource \"azapi_resource\" \"n\" {\n type = \"" + fleetNamespace + "@1\"\n count = 2\n name = \"${local.a[0]}-${count.index}\"\n body = {}\n}")
	f.Fuzz(func(t *testing.T, text string) {
		_, findings := read([]File{{"a.bicep", text}, {"a.json", text}, {"a.tf", text}, {"a.bicepparam", text}})
		for _, finding := range findings {
			if finding.File == "" || finding.Message == "" {
				t.Errorf("a finding lacks its file or cause: %+v", finding)
			}
		}
	})
}

func bicepValue(expression string) any {
	resources, _ := read([]File{{"a.bicep", "resource n '" + fleetNamespace + "@1' = {\n name: " + expression + "\n}"}})
	if len(resources) != 1 {
		return nil
	}
	body, _ := resources[0].body.(map[string]any)
	return body["name"]
}

// FuzzCall gives each function arguments of every sort, which FuzzRead seldom reaches.
func FuzzCall(f *testing.F) {
	for name := range functions {
		f.Add(name, "'a{0}b', -1, 9223372036854775807")
		f.Add(name, "[1, 'a'], {a: null}")
		f.Add(name, "")
	}
	f.Fuzz(func(t *testing.T, name, arguments string) {
		if room := 2 * maxTextBytes; !fits(bicepValue(name+"("+arguments+")"), &room) {
			t.Error("the value is over the limit")
		}
	})
}

// FuzzString holds text that is quoted as Bicep asks to staying that text.
func FuzzString(f *testing.F) {
	f.Add(`it's ${a} \ // [b] '''`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return
		}
		quoted := "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, `$`, `\$`).Replace(text) + "'"
		if got := bicepValue(quoted); got != text {
			t.Errorf("%s is %#v", quoted, got)
		}
	})
}
