package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/pkg/manifest"
)

const maxValueShown = 80

// At returns a finding about a field of a document.
func At(d manifest.Document, severity Severity, path, message, fix string) Finding {
	return Finding{
		Severity: severity, File: d.File, Line: d.LineOfField(path), Field: path, Message: message, Fix: fix,
		Object: strings.TrimSpace(d.GetKind() + " " + d.GetName()),
	}
}

// object is a document under examination.
type object struct {
	manifest.Document
	findings []Finding
	// typed is the object as a controller would read it. It is nil for a kind without checks of its own, and for an
	// object that is too broken to read.
	typed runtime.Object
}

func (o *object) report(severity Severity, path, message, fix string) {
	o.findings = append(o.findings, At(o.Document, severity, path, message, fix))
}

// refuse reports faults as errors. It passes over a field that has an error already, since the first is the cause.
func (o *object) refuse(faults ...*field.Error) {
	known := len(o.findings)
next:
	for _, fault := range faults {
		for _, f := range o.findings[:known] {
			if f.Severity == Error && f.Field != "" && (f.Field == fault.Field || strings.HasPrefix(fault.Field, f.Field+".")) {
				continue next
			}
		}
		o.reportFault(Error, fault)
	}
}

func (o *object) reportFault(severity Severity, fault *field.Error) {
	message, fix := explain(fault)
	o.report(severity, strings.TrimPrefix(fault.Field, "<nil>"), message, fix)
}

func (o *object) place() string {
	if o.Line == 0 {
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

var (
	// The schema library starts its messages with the field, which a finding has already.
	restatedField = regexp.MustCompile(`^\S* ?in body `)
	wrongType     = regexp.MustCompile(`must be of type ([\w,]+)`)
	advice        = regexp.MustCompile(`^(write|use|set|give|name|list|add) `)
	shapes        = map[string]string{
		"object": "fields, each as name: value", "array": "a list, each item after a dash", "string": "a single value",
		"integer": "a whole number, without quotes", "number": "a number, without quotes", "boolean": "true or false, without quotes",
	}
)

// explain splits an error into what is wrong and what to do. Axle's own details give the second after a semicolon.
func explain(fault *field.Error) (message, fix string) {
	detail, value := restatedField.ReplaceAllString(fault.Detail, ""), show(fault.BadValue)
	switch fault.Type {
	case field.ErrorTypeRequired:
		if detail == "" || strings.HasSuffix(detail, "is required") {
			detail = "add it"
		}
		return "is required", detail
	case field.ErrorTypeNotSupported:
		return value + " is not allowed", "use one of " + strings.TrimPrefix(detail, "supported values: ")
	case field.ErrorTypeDuplicate:
		return "repeats an earlier item", "remove one of them"
	case field.ErrorTypeTooLong, field.ErrorTypeTooMany:
		return detail, "shorten it"
	}
	if wanted := wrongType.FindStringSubmatch(detail); wanted != nil {
		return wanted[0], "write " + cmp.Or(shapes[wanted[1]], "a value of that type")
	}
	message, fix = detail, "correct the value"
	if cut := strings.LastIndex(detail, "; "); cut >= 0 {
		message, fix = detail[:cut], detail[cut+2:]
	} else if advice.MatchString(detail) {
		message, fix = "is not valid", detail
	}
	if value != "" {
		message = value + ": " + message
	}
	return message, fix
}

func show(value any) string {
	switch value.(type) {
	case nil, field.OmitValueType, map[string]any, []any:
		return ""
	case int, int32, int64, float64, bool:
		return fmt.Sprint(value)
	}
	return fmt.Sprintf("%.*q", maxValueShown, fmt.Sprint(value))
}
