package applier

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

const maxPatchBytes = 512

// filledIn lists, by resource, the fields that controllers fill in when a manifest leaves them empty.
var filledIn = map[string][]string{
	"configmaps":                                     {"/data"},
	"secrets":                                        {"/data"},
	"clusterroles.rbac.authorization.k8s.io":         {"/rules"},
	"deployments.apps":                               {"/spec/replicas"},
	"statefulsets.apps":                              {"/spec/replicas"},
	"apiservices.apiregistration.k8s.io":             {"/spec/caBundle"},
	"customresourcedefinitions.apiextensions.k8s.io": {"/spec/conversion/webhook/clientConfig/caBundle"},
	"mutatingwebhookconfigurations.admissionregistration.k8s.io":   {"/webhooks/*/clientConfig/caBundle"},
	"validatingwebhookconfigurations.admissionregistration.k8s.io": {"/webhooks/*/clientConfig/caBundle"},
}

// quantityFields hold amounts, which the server respells: 1000m becomes 1.
var quantityFields = []string{"requests", "limits", "hard", "capacity", "overhead", "sizeLimit", "target", "divisor"}

// scaleTargets names the objects whose replicas an autoscaler of the same set governs.
func scaleTargets(objects []*Object) map[string]bool {
	targets := map[string]bool{}
	for _, o := range objects {
		if o.Resource == "horizontalpodautoscalers" {
			target := mapping(o.Manifest.Object, "spec", "scaleTargetRef")
			targets[text(target, "kind")+" "+o.Namespace+"/"+text(target, "name")] = true
		}
	}
	return targets
}

func (p *Pass) driftRules(o *Object) []axlev1.DriftRule {
	var rules []axlev1.DriftRule
	fits := func(wanted, got string) bool { return wanted == "" || wanted == got }
	for _, rule := range p.Policy.IgnoreDrift {
		if !fits(rule.APIVersion, o.Manifest.GetAPIVersion()) || !fits(rule.Kind, o.Manifest.GetKind()) || !fits(rule.Namespace, o.Namespace) {
			continue
		}
		if matched, _ := regexp.MatchString("^(?:"+rule.Name+")$", o.Name); matched || fits(rule.Name, o.Name) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// excused selects the fields in which the cluster's value stands. Most hold only
// while the manifest is unchanged: a new manifest sets them again.
func (p *Pass) excused(o *Object, live *unstructured.Unstructured, unchanged, scaled bool) []selector {
	var selectors []selector
	add := func(kind func(string) selector, expressions ...string) {
		for _, expression := range expressions {
			selectors = append(selectors, kind(expression))
		}
	}
	if _, asleep := mapping(live.Object, "metadata", "annotations")[axlev1.HibernatedAnnotation]; scaled || asleep {
		add(pointer, "/spec/replicas")
	}
	for _, ignore := range o.ServerSide.IgnoreFields {
		if unchanged || ignore.Condition != workv1.IgnoreFieldsConditionOnSpokeChange {
			add(jsonPath, ignore.JSONPaths...)
			add(pointer, ignore.JSONPointers...)
			add(jq, ignore.JQPathExpressions...)
		}
	}
	if unchanged {
		for _, rule := range p.driftRules(o) {
			add(pointer, rule.JSONPointers...)
			add(pointer, operationTargets(rule.Operations, live)...)
		}
	}
	return selectors
}

func validate(selectors []selector, manifest *unstructured.Unstructured) error {
	for _, s := range selectors {
		if _, err := s(manifest.Object); err != nil {
			return &Fault{workv1.AppliedManifestSSAIgnoreFieldError, fmt.Errorf("ignored fields: %w", err)}
		}
	}
	return nil
}

// operationTargets are the fields that a JSON patch would make alike on both sides.
func operationTargets(operations []runtime.RawExtension, live *unstructured.Unstructured) []string {
	var targets []string
	for _, raw := range operations {
		var operation map[string]any
		if decode(raw.Raw, &operation) != nil || text(operation, "path") == "" {
			continue
		}
		target := text(operation, "path")
		if operation["op"] != "test" {
			targets = append(targets, target)
		} else if paths, _ := pointer(target)(live.Object); len(paths) != 1 || !reflect.DeepEqual(value(live.Object, paths[0]...), operation["value"]) {
			return nil
		}
	}
	return targets
}

// withLiveValues is the manifest with the cluster's values in the fields that are excused or filled in.
func withLiveValues(o *Object, live *unstructured.Unstructured, excused []selector, unchanged bool) *unstructured.Unstructured {
	wanted := o.Manifest
	set := func(p path, v any) {
		if wanted == o.Manifest {
			wanted = wanted.DeepCopy()
		}
		put(wanted.Object, p, v)
	}
	serverSide := o.Strategy == workv1.UpdateStrategyTypeServerSideApply
	for _, s := range excused {
		// The selectors have been validated.
		ours, _ := s(wanted.Object)
		theirs, _ := s(live.Object)
		if len(ours) != len(theirs) {
			ours = slices.Concat(ours, theirs)
			theirs = ours
		}
		for i, p := range ours {
			// An apply must not come to own a field that its manifest never had.
			if !serverSide || value(wanted.Object, p...) != nil {
				set(p, value(live.Object, theirs[i]...))
			}
		}
	}
	for _, p := range filled(o) {
		// A manifest that has just lost its data or rules means them to go.
		if v := value(live.Object, p...); v != nil && (unchanged || len(p) > 1) && (!serverSide || value(wanted.Object, p...) != nil) {
			set(p, v)
		}
	}
	return wanted
}

func filled(o *Object) []path {
	var paths []path
	for _, expression := range filledIn[o.GroupResource().String()] {
		found, _ := pointer(expression)(o.Manifest.Object)
		for _, p := range found {
			if v := value(o.Manifest.Object, p...); v != int64(0) && zero(v) {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// difference is a field in which the cluster has another value than the manifest.
type difference struct {
	field string
	live  any
}

func (d difference) id() string { return d.field + "=" + Digest(d.live) }

// drift compares an object with what is wanted of it. A field that the manifest
// does not set counts only if updates replace, and then against the last accepted content.
func (p *Pass) drift(o *Object, m *memory, wanted, live *unstructured.Unstructured, excused []selector) []difference {
	c := comparison{exact: p.replaces(o), amounts: o.Resource == "limitranges"}
	c.compare(body(wanted.Object), live.Object, nil)
	for _, field := range []string{"labels", "annotations"} {
		present := mapping(live.Object, "metadata", field)
		for key, want := range mapping(wanted.Object, "metadata", field) {
			if bare, remove := strings.CutSuffix(key, "-"); remove && present[bare] != nil || !remove && want != nil && present[key] != want {
				c.note(path{"metadata", field, bare}, present[bare])
			}
		}
	}
	if c.exact && (o.GroupResource() == configMaps || o.IsSecret()) {
		for key, got := range mapping(live.Object, "data") {
			if _, stated := mapping(wanted.Object, "data")[key]; !stated {
				c.note(path{"data", key}, got)
			}
		}
	}
	found := slices.DeleteFunc(c.found, func(d difference) bool { return slices.Contains(m.residue, d.id()) })
	if c.exact {
		content := fingerprint(o, live, excused)
		if rules := Digest(p.driftRules(o)); m.content == "" || m.rules != rules {
			m.content, m.rules = content, rules
		} else if len(found) == 0 && content != m.content {
			found = []difference{{field: "a field that the manifest does not set"}}
		}
	}
	return found
}

func fingerprint(o *Object, live *unstructured.Unstructured, excused []selector) string {
	content := live.Object
	var paths []path
	// Where the manifest does set one of these, the comparison has seen it.
	for _, expression := range filledIn[o.GroupResource().String()] {
		excused = slices.Concat(excused, []selector{pointer(expression)})
	}
	for _, s := range excused {
		found, _ := s(content)
		paths = append(paths, found...)
	}
	if len(paths) > 0 {
		content = live.DeepCopy().Object
	}
	for _, p := range paths {
		put(content, p, nil)
	}
	return Digest(body(content))
}

// comparison collects the fields of a manifest that an object does not have.
type comparison struct {
	exact   bool // others' items in a list are differences
	amounts bool // every value may be a quantity
	found   []difference
}

func (c *comparison) note(at path, live any) {
	c.found = append(c.found, difference{strings.Join(at, "."), live})
}

func (c *comparison) compare(wanted, live any, at path) {
	// The server leaves out what is empty.
	if wanted == nil || live == nil && zero(wanted) {
		return
	}
	switch want := wanted.(type) {
	case map[string]any:
		for key, field := range want {
			c.compare(field, value(live, key), append(at, key))
		}
	case []any:
		c.compareLists(want, list(live), at)
	default:
		if !c.sameScalar(wanted, live, at) {
			c.note(at, live)
		}
	}
}

func (c *comparison) compareLists(wanted, live []any, at path) {
	// Others may add to a list of named items, as sidecar injectors do.
	if !c.exact && len(live) > len(wanted) && !slices.ContainsFunc(wanted, func(item any) bool { return text(item, "name") == "" }) {
		live = slices.DeleteFunc(slices.Clone(live), func(item any) bool {
			return !slices.ContainsFunc(wanted, func(w any) bool { return text(w, "name") == text(item, "name") })
		})
	}
	if len(wanted) != len(live) {
		c.note(at, live)
		return
	}
	for i := range wanted {
		c.compare(wanted[i], live[i], append(at, strconv.Itoa(i)))
	}
}

func (c *comparison) sameScalar(wanted, live any, at path) bool {
	if reflect.DeepEqual(wanted, live) {
		return true
	}
	_, isText := wanted.(string)
	if isText && !c.amounts && (at[0] == "data" || !slices.ContainsFunc(at, func(step string) bool { return slices.Contains(quantityFields, step) })) {
		return false
	}
	a, errA := resource.ParseQuantity(fmt.Sprint(wanted))
	b, errB := resource.ParseQuantity(fmt.Sprint(live))
	return errA == nil && errB == nil && a.Cmp(b) == 0
}

func zero(v any) bool {
	switch v := v.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return v == nil || reflect.ValueOf(v).IsZero()
}

// describeDrift names fields, never values.
func describeDrift(drift []difference) string {
	fields := make([]string, len(drift))
	for i, d := range drift {
		fields[i] = d.field
	}
	return "changed in " + kube.Names(fields)
}

func repairPatch(o *Object, wanted, live *unstructured.Unstructured) string {
	if o.IsSecret() {
		return ""
	}
	patch, _, err := bodyPatch(&unstructured.Unstructured{}, wanted, live)
	if err != nil {
		return ""
	}
	encoded, err := json.Marshal(patch)
	if err != nil || len(patch) == 0 || len(encoded) > maxPatchBytes {
		return ""
	}
	return string(encoded)
}
