package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/manifest"
)

// Config is a fleet.yaml.
type Config struct {
	fleetv1.BundleSpec `json:",inline"`

	Name                 string                  `json:"name"`
	Labels               map[string]string       `json:"labels"`
	Annotations          map[string]string       `json:"annotations"`
	TargetCustomizations []fleetv1.BundleTarget  `json:"targetCustomizations"`
	OverrideTargets      []fleetv1.Target        `json:"overrideTargets"`
	ImageScans           []fleetv1.ImageScanSpec `json:"imageScans"`
}

// Finding is a fault or a warning, with its place if that is known.
type Finding struct {
	File    string
	Line    int
	Message string
}

func (f Finding) Error() string {
	switch {
	case f.File == "":
		return f.Message
	case f.Line == 0:
		return f.File + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
}

// ParseConfig reads a fleet.yaml. As in Fleet, keys match in any case and unknown ones are passed over; each gives a warning.
func ParseConfig(file string, text []byte) (*Config, []Finding, error) {
	documents, err := manifest.Mappings(file, text)
	if err != nil || len(documents) == 0 {
		return &Config{}, nil, err
	}
	r := &configReader{document: documents[0]}
	tree := r.conform(r.document.Object, reflect.TypeFor[Config](), nil)
	if len(documents) > 1 {
		r.warnings = append(r.warnings, Finding{file, documents[1].Line, "only the first document is read"})
	}
	slices.SortStableFunc(r.warnings, func(a, b Finding) int { return a.Line - b.Line })
	if len(r.faults) > 0 {
		return nil, r.warnings, errors.Join(r.faults...)
	}
	config := &Config{}
	if err := json.Unmarshal(toJSON(tree), config); err != nil {
		return nil, r.warnings, Finding{File: file, Message: err.Error()}
	}
	errs := config.validate()
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, err := range errs {
		r.faults = append(r.faults, Finding{file, r.document.LineOfField(err.Field), err.Error()})
	}
	return config, r.warnings, errors.Join(r.faults...)
}

func (c *Config) validate() field.ErrorList {
	_, errs := NewMatchers(c.OverrideTargets, field.NewPath("overrideTargets"))
	errs = slices.Concat(errs, (&Bundle{Input: Input{Spec: &c.BundleSpec}}).compile(nil), validateTargets(c.TargetCustomizations, field.NewPath("targetCustomizations")))
	if c.Name != "" && (len(c.Name) > maxLabelValue || len(validation.IsDNS1123Subdomain(c.Name)) > 0) {
		errs = append(errs, field.Invalid(field.NewPath("name"), c.Name, "must be at most 63 lower-case letters, digits, dashes and dots"))
	}
	errs = append(errs, metavalidation.ValidateLabels(c.Labels, field.NewPath("labels"))...)
	for _, key := range whereTrue(map[string]bool{
		"resources": len(c.Resources) > 0, "targetRestrictions": len(c.TargetRestrictions) > 0, "helmOpOptions": c.HelmOpOptions != nil,
		"contentsId": c.ContentsID != "", "valuesHash": c.ValuesHash != "",
	}) {
		errs = append(errs, field.Forbidden(field.NewPath(key), "belongs in a Bundle, not in this file"))
	}
	for i, scan := range c.ImageScans {
		if scan.Image == "" || scan.TagName == "" {
			errs = append(errs, field.Required(field.NewPath("imageScans").Index(i), "give image and tagName"))
		}
	}
	return errs
}

// configReader fits a document to Config, so that every misfit can be reported with its line.
type configReader struct {
	document manifest.Document
	warnings []Finding
	faults   []error
}

func (r *configReader) conform(value any, want reflect.Type, at []any) any {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if value == nil || reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()) || want == reflect.TypeFor[[]byte]() {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		if want.Kind() == reflect.Struct || want.Kind() == reflect.Map {
			return r.conformMap(value, want, at)
		}
	case []any:
		if want.Kind() == reflect.Slice {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = r.conform(item, want.Elem(), append(at, i))
			}
			return items
		}
	case bool, int64, string:
		if want.Kind() == reflect.String {
			return fmt.Sprint(value)
		}
		if kind := reflect.TypeOf(value).Kind(); kind == want.Kind() || kind == reflect.Int64 && want.Kind() == reflect.Int {
			return value
		}
	case float64:
		if want.Kind() == reflect.String {
			// YAML has already lost the difference between 1.1 and 1.10.
			r.faults = append(r.faults, r.finding(at, "must be text: put the number in quotes"))
			return nil
		}
	}
	r.faults = append(r.faults, r.finding(at, "must be "+kindWords[want.Kind()]))
	return nil
}

var kindWords = map[reflect.Kind]string{
	reflect.Struct: "a mapping", reflect.Map: "a mapping", reflect.Slice: "a list", reflect.String: "text",
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Int64: "a whole number",
}

func (r *configReader) conformMap(value map[string]any, want reflect.Type, at []any) map[string]any {
	fitted := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(value)) {
		if want.Kind() == reflect.Map {
			fitted[key] = r.conform(value[key], want.Elem(), append(at, key))
		} else if member := fieldType(want, key); member != nil {
			fitted[key] = r.conform(value[key], member, append(at, key))
		} else {
			r.warnings = append(r.warnings, r.finding(append(at, key), "unknown key, ignored"))
		}
	}
	return fitted
}

func fieldType(of reflect.Type, key string) reflect.Type {
	for _, member := range reflect.VisibleFields(of) {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" && strings.EqualFold(name, key) {
			return member.Type
		}
	}
	return nil
}

func (r *configReader) finding(at []any, message string) Finding {
	var place strings.Builder
	for _, step := range at {
		if index, ok := step.(int); ok {
			fmt.Fprintf(&place, "[%d]", index)
		} else {
			fmt.Fprintf(&place, ".%s", step)
		}
	}
	path := strings.TrimPrefix(place.String(), ".")
	return Finding{r.document.File, r.document.LineOf(at...), path + ": " + message}
}
