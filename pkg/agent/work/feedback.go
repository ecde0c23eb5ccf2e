package work

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

const maxRawBytes = 1024

var wellKnownStatus = map[string][]workv1.JsonPath{
	"deployments.apps": {
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
	},
	"daemonsets.apps": {
		{Name: "NumberReady", Path: ".status.numberReady"},
		{Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
		{Name: "NumberAvailable", Path: ".status.numberAvailable"},
	},
	"jobs.batch": {
		{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "JobSucceeded", Path: ".status.succeeded"},
	},
	"pods": {
		{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`},
		{Name: "PodPhase", Path: ".status.phase"},
	},
}

// visible is what rules may read of an object: of a Secret, nothing that holds its values.
func visible(r applier.Result) map[string]any {
	if !r.IsSecret() {
		return r.Live.Object
	}
	secret := r.Live.DeepCopy()
	delete(secret.Object, "data")
	unstructured.RemoveNestedField(secret.Object, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	return secret.Object
}

// feedback returns the values that it could read, and why it could not read the others.
func feedback(r applier.Result, rules []workv1.FeedbackRule) ([]workv1.FeedbackValue, error) {
	if r.Live == nil {
		return nil, nil
	}
	values := releaseReport(r)
	var errs []error
	for _, rule := range rules {
		paths := rule.JsonPaths
		if rule.Type == workv1.WellKnownStatusType {
			if paths = wellKnownStatus[r.GroupResource().String()]; paths == nil {
				errs = append(errs, fmt.Errorf("%s has no well-known status", r.Manifest.GetKind()))
			}
		}
		for _, path := range paths {
			if slices.ContainsFunc(values, func(v workv1.FeedbackValue) bool { return v.Name == path.Name }) {
				continue
			}
			value, err := read(r, path)
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", path.Name, err))
			} else if value != nil {
				values = append(values, workv1.FeedbackValue{Name: path.Name, Value: *value})
			}
		}
	}
	return values, errors.Join(errs...)
}

func releaseReport(r applier.Result) []workv1.FeedbackValue {
	if !r.IsRelease() || !applier.Reported(r.Live) {
		return nil
	}
	report, ok, _ := unstructured.NestedFieldNoCopy(r.Live.Object, "status", "report")
	encoded, err := json.Marshal(report)
	if !ok || err != nil {
		return nil
	}
	return []workv1.FeedbackValue{{Name: axlev1.ReleaseReportFeedback, Value: workv1.FieldValue{Type: workv1.String, String: new(string(encoded))}}}
}

// read returns nil for a path that finds nothing.
func read(r applier.Result, path workv1.JsonPath) (*workv1.FieldValue, error) {
	if path.Version != "" && path.Version != r.Version {
		return nil, fmt.Errorf("the path is for version %s, and the manifest is %s", path.Version, r.Version)
	}
	found, err := applier.JSONPath(path.Path, visible(r))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		if hidden, _ := applier.JSONPath(path.Path, r.Live.Object); len(hidden) > 0 {
			return nil, errors.New("a Secret's values are not reported")
		}
		return nil, nil
	}
	var value any = found
	if len(found) == 1 {
		value = found[0]
	}
	switch value := value.(type) {
	case nil:
		return nil, nil
	case int64:
		return &workv1.FieldValue{Type: workv1.Integer, Integer: &value}, nil
	case string:
		return &workv1.FieldValue{Type: workv1.String, String: &value}, nil
	case bool:
		return &workv1.FieldValue{Type: workv1.Boolean, Boolean: &value}, nil
	}
	raw, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if len(raw) > maxRawBytes {
		return nil, fmt.Errorf("the value is over the limit of %d bytes", maxRawBytes)
	}
	return &workv1.FieldValue{Type: workv1.JsonRaw, JsonRaw: new(string(raw))}, nil
}
