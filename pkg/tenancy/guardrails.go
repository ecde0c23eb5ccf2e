package tenancy

import (
	"bytes"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/manifest"
)

// The guardrails ask the authorizer about these verbs on NamespaceSets. No request ever has one.
const (
	setResource = "namespacesets"
	// verbOwn lets a user change a tenant's namespaces, and verbExtend add one.
	verbOwn    = "own"
	verbExtend = "extend"
	// verbConfined marks a user whose right to create namespaces may come from a tenant.
	verbConfined = "confined"
)

// ProbeAnnotation makes the guardrails refuse a namespace, so that a dry run shows whether they are in force.
const ProbeAnnotation = markPrefix + "probe"

//go:embed guardrails.yaml
var guardrails string

// Guard is what a cluster's admission policies know beyond the annotations of each namespace.
type Guard struct {
	// Privileged.Namespaces are protected; the rest of it is exempt.
	Privileged tenantv1beta1.Privileged
	Denied     tenantv1beta1.Members
	// RoleLabels decide which roles members get, so owners may not set them.
	RoleLabels []string
}

// GuardFor combines the settings of a cluster's tenants. They differ only while a change is on its way;
// meanwhile whatever one of them forbids is forbidden.
func GuardFor(settings []*tenantv1beta1.AccessControl) Guard {
	var g Guard
	union := func(into *[]string, more ...string) {
		for _, name := range more {
			if i, found := slices.BinarySearch(*into, name); !found {
				*into = slices.Insert(*into, i, name)
			}
		}
	}
	for i, access := range settings {
		common := func(into *[]string, others []string) {
			if i == 0 {
				union(into, others...)
			}
			*into = slices.DeleteFunc(*into, func(name string) bool { return !slices.Contains(others, name) })
		}
		common(&g.Privileged.Users, access.Privileged.Users)
		common(&g.Privileged.ServiceAccounts, access.Privileged.ServiceAccounts)
		common(&g.Privileged.Groups, access.Privileged.Groups)
		union(&g.Privileged.Namespaces, access.Privileged.Namespaces...)
		union(&g.Denied.Users, access.NamespaceAccessPolicy.Deny.PrivilegedNamespaces.Users...)
		union(&g.Denied.Groups, access.NamespaceAccessPolicy.Deny.PrivilegedNamespaces.Groups...)
		for _, custom := range access.RBAC.TenantRoles.Custom {
			union(&g.RoleLabels, sets.KeySet(custom.LabelSelector.MatchLabels).UnsortedList()...)
			for _, requirement := range custom.LabelSelector.MatchExpressions {
				union(&g.RoleLabels, requirement.Key)
			}
		}
	}
	DropBadPatterns(&g.Privileged)
	return g
}

// Policies returns the admission policies and their bindings. The last is the binding that answers the probe.
func (g Guard) Policies() ([]*unstructured.Unstructured, error) {
	parsed, err := template.New("guardrails").Funcs(template.FuncMap{"list": celList, "matches": celMatches}).Parse(guardrails)
	if err != nil {
		return nil, err
	}
	g.Privileged.Namespaces = append([]string{systemNamespaces}, g.Privileged.Namespaces...)
	var text bytes.Buffer
	if err := parsed.Execute(&text, g); err != nil {
		return nil, err
	}
	policies, err := manifest.Objects("guardrails.yaml", text.Bytes())
	for _, policy := range policies {
		binding := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": policy.GetAPIVersion(), "kind": "ValidatingAdmissionPolicyBinding",
			"spec": map[string]any{"policyName": policy.GetName(), "validationActions": []any{"Deny"}},
		}}
		binding.SetName(policy.GetName())
		policies = append(policies, binding)
	}
	return policies, err
}

// celList and celMatches quote to ASCII on one line, which is text both to CEL and in a YAML block.
func celList(entries []string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strconv.QuoteToASCII(entry)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func celMatches(subject string, patterns []string) string {
	tests := []string{"false"}
	for _, pattern := range patterns {
		tests = append(tests, subject+".matches("+strconv.QuoteToASCII(pattern)+")")
	}
	return "(" + strings.Join(tests, " || ") + ")"
}
