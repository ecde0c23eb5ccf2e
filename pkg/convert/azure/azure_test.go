package azure_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/convert/azure"
	"github.com/axlefleet/axle/pkg/lint"
)

const fleetType = "Microsoft.ContainerService/fleets/managedNamespaces"

// convert returns the names made, and all objects and findings as text.
func convert(t testing.TB, files ...azure.File) (names, all string, errors int) {
	t.Helper()
	objects, findings, err := azure.Convert(t.Context(), files)
	testbed.Must(t, err)
	for _, obj := range objects {
		text, err := obj.MarshalJSON()
		testbed.Must(t, err)
		names, all = names+" "+obj.GetName(), all+string(text)
	}
	return strings.TrimSpace(names), all + fmt.Sprint(findings), lint.Count(findings, lint.Error)
}

func bicep(text string) azure.File {
	return azure.File{Name: "main.bicep", Text: strings.ReplaceAll(text, "TYPE", fleetType+"@2026-06-01")}
}

func arm(text string) azure.File {
	return azure.File{Name: "main.json", Text: strings.ReplaceAll(text, "TYPE", fleetType)}
}

func terraform(text string) azure.File {
	return azure.File{Name: "main.tf", Text: strings.ReplaceAll(text, "TYPE", fleetType+"@2026-06-01")}
}

var definitions = []struct {
	name  string
	files []azure.File
	names string
	holds []string
}{
	{"bicep loops, conditions and parameters", []azure.File{bicep(`
@description('Teams; see https://example.com')
@allowed([ 'a', 'b' ])
param teams array
param fleet string
param extra object?
type size = {
  cpu: string
}
var base = { tier: 'gold', 'app.example.com/note': 'it\'s \${kept}' } /* a comment */
resource ns 'TYPE' = [for (team, i) in teams: if (team != 'skip') {
  name: '${fleet}/${toLower(team)}-${i + 1}'
  location: resourceGroup().location
  properties: {
    DeletePolicy: i == 0
      ? 'keep'
      : 'delete'
    managedNamespaceProperties: { annotations: union(base, extra ?? {}) }
  }
}]
output ids array = [for i in range(0, 2): ns[i].id]`),
		{Name: "prod.bicepparam", Text: "using 'main.bicep'\r\nparam teams = ['Pay', 'skip', 'Ops']\r\n"},
	}, "pay-1 ops-3", []string{`"deletePolicy":"Keep"`, `"deletePolicy":"Delete"`, `it's ${kept}`}},

	{"bicep nested in its fleet", []azure.File{bicep(`
resource fleet 'Microsoft.ContainerService/fleets@2026-06-01' = {
  name: 'stores'
  resource ns 'managedNamespaces' = {
    name: 'till'
  }
}`)}, "till", []string{`"azure.axlefleet.io/parent":"stores"`, "skipped Microsoft.ContainerService/fleets"}},

	{"template with copy, a condition and a parameter file", []azure.File{arm(`{
  // Comments are allowed.
  "parameters": {"Count": {"type": "int", "defaultValue": 1}},
  "variables": {"copy": [{"name": "clusters", "count": 2, "input": "[concat('edge-', copyIndex('clusters', 1))]"}]},
  "Resources": {"ns": {
    "type": "TYPE", "name": "[format('f/team{0}', copyIndex())]",
    "copy": {"name": "teams", "count": "[parameters('count')]"}, "condition": "[not(equals(copyIndex(), 1))]",
    "properties": {"propagationPolicy": {"type": "Placement", "placementProfile": {"defaultClusterResourcePlacement": {
      "policy": {"placementType": "pickFixed", "clusterNames": "[variables('clusters')]"}}}}}}}}`),
		{Name: "p.json", Text: `{"$schema": "deploymentParameters.json#", "parameters": {"count": {"value": 3}}}`},
	}, "team0 team2", []string{`"clusterNames":["edge-1","edge-2"]`, `"PickFixed"`}},

	{"a list from the REST API", []azure.File{arm(`{"value": [{
  "id": "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/aks/managedNamespaces/web",
  "properties": {"provisioningState": "Succeeded", "annotations": {"a": "[not an expression]"}}}]}`),
	}, "web", []string{`"clusterNames":["aks"]`, `"[not an expression]"`}},

	{"terraform with for_each, defaults and variables", []azure.File{terraform(`
variable "teams" { type = map(object({ cpu = optional(string, "1"), memory = optional(string) })) }
locals { base = { tier = "gold" } }
resource "azurerm_kubernetes_cluster" "main" { name = "aks" }
resource "azapi_resource" "ns" {
  for_each  = var.teams
  type      = "Microsoft.ContainerService/managedClusters/managedNamespaces@2025-09-01"
  name      = "team-${each.key}"
  parent_id = azurerm_kubernetes_cluster.main.id
  body = jsonencode({ properties = {
    labels               = merge(local.base, { team = each.key })
    defaultResourceQuota = { cpuLimit = each.value.cpu, memoryLimit = each.value.memory }
  } })
}`),
		{Name: "prod.tfvars", Text: `teams = { a = {}, b = { cpu = 2 } }`},
		{Name: "terraform.tfvars", Text: `teams = { overridden = {} }`},
	}, "team-a team-b", []string{`{"cpuLimit":"1"}`, `{"cpuLimit":"2"}`, `"clusterNames":["aks"]`, `{"team":"b","tier":"gold"}`}},
}

func TestDefinitionsBecomeManagedNamespaces(t *testing.T) {
	for _, c := range definitions {
		t.Run(c.name, func(t *testing.T) {
			names, all, errors := convert(t, c.files...)
			if names != c.names || errors > 0 {
				t.Errorf("made %q, want %q: %s", names, c.names, all)
			}
			mustHold(t, all, c.holds...)
		})
	}
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is missing from: %s", part, text)
		}
	}
}

func TestWhatIsNotKnownIsNamedAndNeverGuessed(t *testing.T) {
	doubling := "var v0 = 'xxxxxxxxxxxxxxxx'\n"
	for i := range 40 {
		doubling += fmt.Sprintf("var v%d = [v%d, v%[2]d]\n", i+1, i)
	}
	for want, file := range map[string]azure.File{
		"main.bicep:1: name: cannot be resolved: parameter team has no value": bicep("param team string\nresource n 'TYPE' = { name: 'f/${team}-prod' }"),
		"main.bicep:1: cannot be resolved: parameter on has no value":         bicep("param on bool\nresource n 'TYPE' = if (on) { name: 'f/n' }"),
		"labels[id]: cannot be resolved: uniqueString() is known only": bicep(
			"resource n 'TYPE' = { name: 'f/n', properties: { managedNamespaceProperties: { labels: { id: uniqueString('x') } } } }"),
		"a refers to itself":            bicep("var a = b\nvar b = a\nresource n 'TYPE' = { name: a }"),
		"passes the limit":              bicep(doubling + "resource n 'TYPE' = { name: v40 }"),
		"200 levels of nesting":         bicep("var a = " + strings.Repeat("[", 300)),
		"main.bicep:2: a string is not": bicep("\nvar a = 'open\n"),
		"fix: use deletePolicy":         arm(`{"name": "n", "type": "TYPE", "properties": {"deletePolcy": "Keep"}}`),
		`"PickN"`: arm(`{"name": "n", "type": "TYPE", "properties": {"propagationPolicy": {"type": "Placement",
			"placementProfile": {"defaultClusterResourcePlacement": {"policy": {"placementType": "PickN"}}}}}}`),
		"main.tf:1: ManagedNamespace n: properties.deletePolicy: cannot be resolved: variable policy has no value": terraform(
			"variable \"policy\" {}\nresource \"azapi_resource\" \"n\" {\ntype = \"TYPE\"\nname = \"n\"\nbody = { properties = { deletePolicy = var.policy } }\n}"),
	} {
		_, all, errors := convert(t, file)
		if mustHold(t, all, want); errors == 0 {
			t.Errorf("no error for %s", file.Text)
		}
	}
}

func TestPublishedDefinitionsConvert(t *testing.T) {
	for pattern, want := range map[string][]string{
		"rest-create.json":     {"namespace1", `"operator":"Gt"`, `"azure.axlefleet.io/location":"eastus"`},
		"terraform/*.tf":       {"platform-ns", `"PickAll"`},
		"single-cluster.bicep": {"retail-team", `"clusterNames":["contoso-cluster"]`},
		"arm-template.json":    {"payments-prod", `"clusterNames":["edge-1","edge-2"]`, `"note":"[literal]"`},
	} {
		paths, err := filepath.Glob(testbed.Shared(t, "samples", "tenants", "azure", pattern))
		testbed.Must(t, err)
		var files []azure.File
		for _, path := range paths {
			text, err := os.ReadFile(path)
			testbed.Must(t, err)
			files = append(files, azure.File{Name: path, Text: string(text)})
		}
		names, all, errors := convert(t, files...)
		if names != want[0] || errors > 0 {
			t.Errorf("%s made %q, want %s: %s", pattern, names, want[0], all)
		}
		mustHold(t, all, want[1:]...)
	}
}
