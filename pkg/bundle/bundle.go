package bundle

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// Input is a bundle as it is written.
type Input struct {
	Workspace, Name string
	Spec            *fleetv1.BundleSpec
	Files           Files
	// Content is the name of the Content that holds the files.
	Content string
	// Commit is the commit that last changed the bundle, if it came from Git.
	Commit string
	// Succeeds names the bundles whose objects this one may take over.
	Succeeds []string
	// Dir is put before the names of files in messages.
	Dir string
}

// Bundle works out what each cluster gets. It remembers its answers, so clusters that are alike share one
// Deployment and a random template is not run twice. It is not safe for concurrent use.
type Bundle struct {
	Input

	targets, restrictions, partitions Matchers

	variants    map[string]*variant
	deployments map[string]outcome
}

// New checks a bundle, and returns all its faults at once.
func New(in Input) (*Bundle, error) {
	b := &Bundle{Input: in, variants: map[string]*variant{}, deployments: map[string]outcome{}}
	errs := b.compile(field.NewPath("spec"))
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return b, errs.ToAggregate()
}

// compile checks the spec, which is at root.
func (b *Bundle) compile(root *field.Path) field.ErrorList {
	var restrictionErrs field.ErrorList
	b.targets, _ = NewMatchers(targetsOf(b.Spec), root) // validateTargets reports their faults.
	b.restrictions, restrictionErrs = NewMatchers(b.Spec.TargetRestrictions, root.Child("targetRestrictions"))
	errs := slices.Concat(restrictionErrs, b.compileStrategy(root.Child("rolloutStrategy")), validateTargets(b.Spec.Targets, root.Child("targets")),
		validateOptions(&b.Spec.BundleDeploymentOptions, root), validateDependencies(b.Spec.DependsOn, root.Child("dependsOn")))
	if modes := []string{"", fleetv1.FirstMatch, fleetv1.AllMatches}; !slices.Contains(modes, b.Spec.TargetCustomizationMode) {
		errs = append(errs, field.NotSupported(root.Child("targetCustomizationMode"), b.Spec.TargetCustomizationMode, modes[1:]))
	}
	return errs
}

func validateTargets(targets []fleetv1.BundleTarget, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i := range targets {
		_, matcherErrs := NewMatcher(targets[i].Target, path.Index(i))
		errs = slices.Concat(errs, matcherErrs, validateOptions(&targets[i].BundleDeploymentOptions, path.Index(i)))
	}
	return errs
}

func validateOptions(o *Options, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		metavalidation.ValidateLabels(o.NamespaceLabels, path.Child("namespaceLabels")),
		apivalidation.ValidateAnnotations(o.NamespaceAnnotations, path.Child("namespaceAnnotations")),
		validateSelector(o.AllowedTargetNamespaceSelector, path.Child("allowedTargetNamespaceSelector")))
	for key, name := range map[string]string{"namespace": o.TargetNamespace, "defaultNamespace": o.DefaultNamespace} {
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			errs = append(errs, field.Invalid(path.Child(key), name, "must be the name of a namespace"))
		}
	}
	helm := deref(o.Helm)
	if name := helm.ReleaseName; name != "" && (len(name) > maxReleaseName || len(validation.IsDNS1123Subdomain(name)) > 0) {
		errs = append(errs, field.Invalid(path.Child("helm", "releaseName"), name, "must be at most 53 lower-case letters, digits, dashes and dots"))
	}
	if raw := deref(helm.Values).Raw; len(raw) > 0 && !bytes.HasPrefix(raw, []byte("{")) {
		errs = append(errs, field.Invalid(path.Child("helm", "values"), field.OmitValueType{}, "must be a mapping"))
	}
	for i, resource := range o.DownstreamResources {
		if !strings.EqualFold(resource.Kind, "Secret") && !strings.EqualFold(resource.Kind, "ConfigMap") {
			errs = append(errs, field.NotSupported(path.Child("downstreamResources").Index(i).Child("kind"), resource.Kind, []string{"ConfigMap", "Secret"}))
		}
	}
	if len(o.Overwrites) > 0 {
		errs = append(errs, field.Forbidden(path.Child("overwrites"), "objects are handed over between a GitRepo's bundles without it"))
	}
	return errs
}

func validateDependencies(dependencies []fleetv1.BundleRef, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, dependency := range dependencies {
		if dependency.Name == "" && dependency.Selector == nil {
			errs = append(errs, field.Required(path.Index(i), "give a name or a selector"))
		}
		errs = append(errs, validateSelector(dependency.Selector, path.Index(i).Child("selector"))...)
		for _, state := range dependency.AcceptedStates {
			if _, known := engineStates[state]; !known {
				errs = append(errs, field.NotSupported(path.Index(i).Child("acceptedStates"), state, slices.Sorted(maps.Keys(engineStates))))
			}
		}
	}
	return errs
}

func validateSelector(selector *metav1.LabelSelector, path *field.Path) field.ErrorList {
	return metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)
}
