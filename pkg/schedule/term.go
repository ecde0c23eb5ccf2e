package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Selector describes clusters. A cluster must pass every part that is set, so the zero Selector matches all.
type Selector struct {
	// Names are cluster names, of which a cluster must have one.
	Names      []string
	Labels     *metav1.LabelSelector
	Claims     []metav1.LabelSelectorRequirement
	Properties []PropertyRequirement
	// CEL expressions see the variable managedCluster. One that fails at run time does not match.
	CEL []string
}

// PropertyRequirement compares one of [Cluster.Properties] with a quantity. A cluster that lacks the property fails
// every operator.
type PropertyRequirement struct {
	Name string
	// Operator is Eq, Ne, Gt, Ge, Lt or Le.
	Operator string
	Value    string
}

// comparisons lists for each operator the results of Quantity.Cmp that satisfy it.
var comparisons = map[string][]int{"Eq": {0}, "Ne": {-1, 1}, "Gt": {1}, "Ge": {0, 1}, "Lt": {-1}, "Le": {-1, 0}}

// Term is a compiled [Selector].
type Term struct {
	tests []test
	// A matching cluster carries one label of each anchor, which lets the inventory's index find it.
	anchors    [][]label
	usesScores bool
}

// A test is one requirement, with the words that explain a failure.
type test struct {
	passes func(*view, *Cluster) bool
	needs  string
}

// NewTerm compiles a selector. Its errors name labelSelector, claimSelector, propertySelector and celSelector
// below path.
func NewTerm(s Selector, path *field.Path) (Term, field.ErrorList) {
	var t Term
	if len(s.Names) > 0 {
		t.require("one of the listed names", func(_ *view, c *Cluster) bool { return slices.Contains(s.Names, c.Name) })
	}
	errs := t.requireLabels(s.Labels, path.Child("labelSelector"))
	for i, claim := range s.Claims {
		errs = append(errs, t.requireClaim(claim, path.Child("claimSelector", "matchExpressions").Index(i))...)
	}
	for i, property := range s.Properties {
		errs = append(errs, t.requireProperty(property, path.Child("propertySelector", "matchExpressions").Index(i))...)
	}
	for i, expression := range s.CEL {
		passes, err := compileCEL(expression)
		if err != nil {
			errs = append(errs, field.Invalid(path.Child("celSelector", "celExpressions").Index(i), expression, err.Error()))
			continue
		}
		t.usesScores = t.usesScores || strings.Contains(expression, "scores")
		t.require(expression, passes)
	}
	return t, errs
}

// LabelTerm compiles a label selector, which path names, on its own. A nil selector matches all.
func LabelTerm(selector *metav1.LabelSelector, path *field.Path) (Term, field.ErrorList) {
	var t Term
	errs := t.requireLabels(selector, path)
	return t, errs
}

// Matches reports whether the cluster passes the term. It knows no add-on scores.
func (t Term) Matches(c *Cluster) bool { return t.failure(&view{Inventory: &Inventory{}}, c) == nil }

// failure returns the first test that the cluster fails.
func (t Term) failure(v *view, c *Cluster) *test {
	for i := range t.tests {
		if !t.tests[i].passes(v, c) {
			return &t.tests[i]
		}
	}
	return nil
}

func (t *Term) require(needs string, passes func(*view, *Cluster) bool) {
	t.tests = append(t.tests, test{passes: passes, needs: needs})
}

func (t *Term) requireLabels(s *metav1.LabelSelector, path *field.Path) field.ErrorList {
	if s == nil {
		return nil
	}
	if errs := metavalidation.ValidateLabelSelector(s, metavalidation.LabelSelectorValidationOptions{}, path); len(errs) > 0 {
		// matchLabels is a map, and the same fault must give the same message.
		slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
		return errs
	}
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return field.ErrorList{field.Invalid(path, s, err.Error())}
	}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		t.require("label "+r.String(), func(_ *view, c *Cluster) bool { return r.Matches(labels.Set(c.Labels)) })
	}
	for key, value := range s.MatchLabels {
		t.anchors = append(t.anchors, []label{{key, value}})
	}
	for _, e := range s.MatchExpressions {
		if e.Operator == metav1.LabelSelectorOpIn {
			anchor := make([]label, len(e.Values))
			for i, value := range e.Values {
				anchor[i] = label{e.Key, value}
			}
			t.anchors = append(t.anchors, anchor)
		}
	}
	return nil
}

// requireClaim does without labels.Selector, because a claim's value may be any text, such as a URL.
func (t *Term) requireClaim(r metav1.LabelSelectorRequirement, path *field.Path) field.ErrorList {
	needs := fmt.Sprintf("claim %s %s", r.Key, r.Operator)
	if len(r.Values) > 0 {
		needs += " (" + strings.Join(r.Values, ",") + ")"
	}
	positive := r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpExists
	t.require(needs, func(_ *view, c *Cluster) bool {
		value, claimed := c.Claims[r.Key]
		return positive == (claimed && (len(r.Values) == 0 || slices.Contains(r.Values, value)))
	})
	anyValue := metavalidation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: true}
	return metavalidation.ValidateLabelSelectorRequirement(r, anyValue, path)
}

func (t *Term) requireProperty(r PropertyRequirement, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	accepted, known := comparisons[r.Operator]
	if !known {
		errs = append(errs, field.NotSupported(path.Child("operator"), r.Operator, slices.Sorted(maps.Keys(comparisons))))
	}
	bound, err := resource.ParseQuantity(r.Value)
	if err != nil {
		errs = append(errs, field.Invalid(path.Child("values"), r.Value, "must be a quantity, such as 4 or 16Gi"))
	}
	t.require(fmt.Sprintf("property %s %s %s", r.Name, r.Operator, r.Value), func(_ *view, c *Cluster) bool {
		amount, reported := c.Properties[r.Name]
		// Cmp may convert its operands in place, and these are shared.
		amount = amount.DeepCopy()
		return reported && slices.Contains(accepted, amount.Cmp(bound.DeepCopy()))
	})
	return errs
}
