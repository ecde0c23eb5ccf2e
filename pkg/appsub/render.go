package appsub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
)

const howToMark = " (an admin annotates the Subscription " + appsv1.AnnotationClusterAdmin + "=true)"

var (
	namespaceKind    = schema.GroupKind{Kind: "Namespace"}
	crdKind          = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	subscriptionKind = schema.GroupKind{Group: appsv1.GroupVersion.Group, Kind: "Subscription"}
)

// Rendered is what one cluster gets.
type Rendered struct {
	// Objects are in the order to apply them.
	Objects []Object
	// Policy is how the agent treats Objects.
	Policy   axlev1.ApplyPolicy
	Releases []Release
	// Refused are the objects that the Subscription may not deliver. The others go without them.
	Refused []Refusal
}

// Release is a chart with its values. The agent renders it, and holds the result to Spec.Policy.
type Release struct {
	Spec    axlev1.ReleaseSpec
	Archive *payload.Archive
}

// Refusal is an object that is left out, and why.
type Refusal struct {
	Object
	Cause error
}

// String names the object and says why it is refused.
func (r Refusal) String() string { return fmt.Sprintf("%s: %v", r.Object, r.Cause) }

// Target is the cluster to render for.
type Target struct {
	// Cluster is its name, or empty for any cluster that no override names.
	Cluster string
	// ClusterScoped tells the kinds that are known to have no namespace. The agent checks the rest.
	ClusterScoped func(schema.GroupKind) bool
}

// Render applies a Subscription's overrides, labels and limits to its packages, which it does not change.
func Render(sub *appsv1.Subscription, packages *Packages, target Target) (*Rendered, error) {
	policy, err := policyOf(sub)
	if err != nil {
		return nil, err
	}
	r := renderer{sub: sub, Target: target, policy: policy, labels: defaultLabels(sub), scopes: declaredScopes(packages.Objects)}
	rendered := &Rendered{Policy: policy}
	if err := r.addObjects(rendered, packages.Objects); err != nil {
		return nil, err
	}
	for _, chart := range packages.Charts {
		release, err := r.release(chart)
		if err != nil {
			return nil, fmt.Errorf("chart %s: %w", chart.Name, err)
		}
		rendered.Releases = append(rendered.Releases, release)
	}
	if len(rendered.Objects)+len(rendered.Releases) == 0 && len(rendered.Refused) > 0 {
		return nil, fmt.Errorf("every object is refused: %s", rendered.Refused[0])
	}
	return rendered, nil
}

type renderer struct {
	Target
	sub    *appsv1.Subscription
	policy axlev1.ApplyPolicy
	labels map[string]string
	scopes map[schema.GroupKind]bool
}

// addObjects keeps the last of several objects with one identity, as applying them in order would.
func (r *renderer) addObjects(rendered *Rendered, objects []Object) error {
	places := map[string]int{}
	for _, o := range objects {
		o.Unstructured = o.DeepCopy()
		if err := r.finish(o); err != nil {
			return fmt.Errorf("%s: %w", o, err)
		}
		kind := o.GroupVersionKind().GroupKind()
		if kind == namespaceKind && !IsAdmin(r.sub) && o.GetName() == r.sub.Namespace {
			continue // The agent makes it anyway, though without labels that could lift its restrictions.
		}
		if err := r.check(o); err != nil {
			rendered.Refused = append(rendered.Refused, Refusal{o, err})
			continue
		}
		key := kind.String() + "/" + o.GetNamespace() + "/" + o.GetName()
		if at, seen := places[key]; seen {
			rendered.Objects[at] = o
			continue
		}
		places[key] = len(rendered.Objects)
		rendered.Objects = append(rendered.Objects, o)
	}
	slices.SortStableFunc(rendered.Objects, func(a, b Object) int { return wave(a) - wave(b) })
	return nil
}

// finish gives an object its namespace, overrides, labels and annotations.
func (r *renderer) finish(o Object) error {
	if o.GetNamespace() == "" || r.confined() {
		o.SetNamespace(r.sub.Namespace)
	}
	if err := override(o.Object, r.sub, []string{o.GetName(), cmp.Or(o.name, o.GetName())}, r.Cluster, o.overrides); err != nil {
		return err
	}
	if err := checkMetadata(o.Unstructured, "after overrides"); err != nil {
		return err
	}
	if r.isClusterScoped(o.GroupVersionKind().GroupKind()) {
		o.SetNamespace("")
	} else if err := r.checkNamespace(o.GetNamespace()); err != nil {
		return err
	}

	o.SetLabels(labels.Merge(r.labels, o.GetLabels()))
	annotations := labels.Merge(o.GetAnnotations(), hosting(r.sub))
	if option, set := annotations[appsv1.AnnotationReconcileOption]; set {
		adoption, update, err := reconcileOption(option)
		if err != nil {
			return err
		}
		annotations[axlev1.AdoptionAnnotation], annotations[axlev1.UpdateAnnotation] = string(adoption), string(update)
	}
	// Only an admin may deliver a Subscription, which inherits the mark.
	if _, set := annotations[appsv1.AnnotationClusterAdmin]; !set && o.GroupVersionKind().GroupKind() == subscriptionKind {
		annotations[appsv1.AnnotationClusterAdmin] = "true"
	}
	o.SetAnnotations(annotations)
	return nil
}

// confined tells whether objects are moved into the Subscription's namespace.
func (r *renderer) confined() bool {
	return !IsAdmin(r.sub) || r.sub.Annotations[appsv1.AnnotationNamespaceScoped] == "true"
}

// checkNamespace fails the whole render: leaving the object out would prune it from where it was.
func (r *renderer) checkNamespace(namespace string) error {
	if namespace != r.sub.Namespace && !IsAdmin(r.sub) {
		return fmt.Errorf("only a subscription-admin may override metadata.namespace to leave %q%s", r.sub.Namespace, howToMark)
	}
	return nil
}

func (r *renderer) check(o Object) error {
	gvk := o.GroupVersionKind()
	if !IsAdmin(r.sub) && (o.GetNamespace() == "" || slices.Contains(adminGroups, gvk.Group)) {
		return errors.New("only a subscription-admin may deliver this kind" + howToMark)
	}
	return r.policy.Limits.Check(gvk, o.GetNamespace())
}

func (r *renderer) isClusterScoped(kind schema.GroupKind) bool {
	scoped, known := r.scopes[kind]
	if !known {
		scoped = r.ClusterScoped(kind)
		r.scopes[kind] = scoped
	}
	return scoped
}

// release overrides a stand-in for the chart: its name, its namespace and, as its spec, its values.
func (r *renderer) release(chart Chart) (Release, error) {
	standIn := &unstructured.Unstructured{}
	standIn.SetName(releaseName(r.sub, chart.Name))
	standIn.SetNamespace(r.sub.Namespace)
	if err := errors.Join(checkChartPaths(r.sub, chart.Name), override(standIn.Object, r.sub, []string{chart.Name}, r.Cluster, nil)); err != nil {
		return Release{}, err
	}
	if err := errors.Join(r.checkNamespace(standIn.GetNamespace()), checkReleaseName(standIn.GetName())); err != nil {
		return Release{}, err
	}
	spec := axlev1.ReleaseSpec{
		Chart: ".", Helm: &axlev1.ReleaseHelm{Name: standIn.GetName()},
		Policy: r.policy, DefaultLabels: r.labels, Annotations: hosting(r.sub),
	}
	spec.Policy.Namespace = standIn.GetNamespace()
	spec.Policy.ForceNamespace = IsAdmin(r.sub) && r.confined()
	if watch := r.sub.Spec.WatchHelmNamespaceScopedResources; watch != nil && !*watch {
		spec.Policy.Drift = axlev1.DriftReport
	}
	if values := standIn.Object["spec"]; values != nil {
		raw, err := chartValues(values)
		if err != nil {
			return Release{}, err
		}
		spec.Helm.Values = &runtime.RawExtension{Raw: raw}
	}
	return Release{Spec: spec, Archive: chart.Archive}, nil
}

func checkReleaseName(name string) error {
	if len(name) > helmNameLimit || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("release name %q must be a lower-case DNS name of at most %d characters; set packageAlias", name, helmNameLimit)
	}
	return nil
}

func chartValues(values any) ([]byte, error) {
	if text, isText := values.(string); isText {
		parsed, err := mapping("values", []byte(text))
		if err != nil {
			return nil, err
		}
		values = parsed
	}
	if _, isMap := values.(map[string]any); !isMap {
		return nil, errors.New(`the override of path "spec" must be a map of values`)
	}
	return json.Marshal(values)
}

// checkChartPaths refuses a package override that would change nothing. A cluster's overrides are not checked:
// they apply to every package, and may be meant for another.
func checkChartPaths(sub *appsv1.Subscription, chart string) error {
	for i, overrides := range sub.Spec.PackageOverrides {
		if overrides.PackageName != chart {
			continue
		}
		for _, override := range overrides.PackageOverrides {
			c, err := parseChange(override)
			if err == nil && !strings.HasPrefix(c.Path+".", "spec.") && c.Path != "metadata.name" && c.Path != "metadata.namespace" {
				return fmt.Errorf("spec.packageOverrides[%d]: path %q is not spec, spec.KEY, metadata.name or metadata.namespace", i, c.Path)
			}
		}
	}
	return nil
}

const (
	appLabel    = "app"
	partOfLabel = "app.kubernetes.io/part-of"
)

// defaultLabels fill the gaps in the labels of every delivered object.
func defaultLabels(sub *appsv1.Subscription) map[string]string {
	defaults := labels.Merge(sub.Labels, nil)
	delete(defaults, appsv1.LabelPause)
	if defaults[appLabel] == "" && len(validation.IsValidLabelValue(sub.Name)) == 0 {
		defaults[appLabel] = sub.Name
	}
	if defaults[appLabel] != "" && defaults[partOfLabel] == "" {
		defaults[partOfLabel] = defaults[appLabel]
	}
	return defaults
}

func hosting(sub *appsv1.Subscription) map[string]string {
	return map[string]string{appsv1.AnnotationHostingSubscription: sub.Namespace + "/" + sub.Name}
}

// declaredScopes tells, for the kinds that the objects themselves define, whether they are cluster-scoped.
func declaredScopes(objects []Object) map[schema.GroupKind]bool {
	scopes := map[schema.GroupKind]bool{namespaceKind: true, crdKind: true}
	for _, o := range objects {
		if o.GroupVersionKind().GroupKind() != crdKind {
			continue
		}
		group, _, _ := unstructured.NestedString(o.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(o.Object, "spec", "names", "kind")
		// A definition can only tighten the check: it may itself be refused, or lie about a built-in kind.
		if scope, _, _ := unstructured.NestedString(o.Object, "spec", "scope"); scope == "Cluster" {
			scopes[schema.GroupKind{Group: group, Kind: kind}] = true
		}
	}
	return scopes
}

// wave puts what others need first.
func wave(o Object) int {
	switch kind := o.GroupVersionKind().GroupKind(); {
	case kind == crdKind || kind == namespaceKind:
		return 0
	case kind.Group == "rbac.authorization.k8s.io" || kind == schema.GroupKind{Kind: "ServiceAccount"}:
		return 1
	}
	return 2
}
