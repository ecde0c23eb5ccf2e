package release

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/agent/applier"
)

// shortestSecret keeps a value such as "1" from blanking half of a message.
const shortestSecret = 4

// impersonate makes the pass act as the Release's service account.
func (r *run) impersonate(ctx context.Context) error {
	account := r.release.Spec.ServiceAccount
	if account == nil {
		return nil
	}
	namespace := cmp.Or(account.Namespace, r.Namespace)
	live, err := r.pass.Observe(ctx, applier.NewRef("", "v1", "serviceaccounts", namespace, account.Name))
	switch {
	case err != nil:
		return err
	case live != nil:
		r.pass.User = serviceaccount.MakeUsername(namespace, account.Name)
	case !account.Optional:
		return fault(axlev1.WorkReasonRefused, "ServiceAccount %s/%s does not exist", namespace, account.Name)
	}
	return nil
}

// prepareNamespace checks that the Release may use its namespace, and keeps the metadata that it asks for.
func (r *run) prepareNamespace(ctx context.Context) error {
	name, wanted := r.pass.Namespace(), r.release.Spec.Namespace
	if allowed := r.pass.Policy.Limits.Namespaces; len(allowed) > 0 && !slices.Contains(allowed, name) {
		return fault(axlev1.WorkReasonRefused, "its owner may not use namespace %s", name)
	}
	live, err := r.pass.Observe(ctx, applier.NamespaceRef(name))
	if err != nil {
		return err
	}
	if wanted.Selector != nil {
		selector, err := metav1.LabelSelectorAsSelector(wanted.Selector)
		if err != nil {
			return fault(axlev1.WorkReasonRefused, "namespace.selector: %w", err)
		}
		if live == nil || !selector.Matches(labels.Set(live.GetLabels())) {
			return fault(axlev1.WorkReasonRefused, "namespace %s must exist with labels that match %s", name, selector)
		}
	}
	if live != nil || r.pass.Policy.CreateNamespaces {
		r.secondary = r.labelNamespace(ctx, live, wanted.Labels, wanted.Annotations)
	}
	return nil
}

// labelNamespace applies metadata under a field manager of the Release's own, so
// that the server removes the keys that it drops and spares everyone else's.
func (r *run) labelNamespace(ctx context.Context, live *unstructured.Unstructured, labels, annotations map[string]string) error {
	live = cmp.Or(live, &unstructured.Unstructured{})
	manager := "axlefleet.io/release-" + applier.Digest(r.release.Name)
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(r.pass.Namespace())
	wish := ""
	if len(labels)+len(annotations) > 0 {
		wish = applier.Digest(labels, annotations)
		marked := map[string]string{manager: wish}
		maps.Copy(marked, annotations)
		namespace.SetLabels(labels)
		namespace.SetAnnotations(marked)
	}
	changed := live.GetAnnotations()[manager] != wish
	if !changed && contains(live.GetLabels(), labels) && contains(live.GetAnnotations(), annotations) {
		return nil
	}
	resource, err := r.pass.Client(applier.NamespaceRef(namespace.GetName()))
	if err == nil {
		// Only a new wish is forced, or two Releases could fight over a key.
		_, err = resource.Apply(ctx, namespace.GetName(), namespace, metav1.ApplyOptions{FieldManager: manager, Force: changed})
	}
	if err != nil {
		return fmt.Errorf("labelling namespace %s: %w", namespace.GetName(), err)
	}
	return nil
}

func contains(all, some map[string]string) bool {
	for key, value := range some {
		if got, ok := all[key]; !ok || got != value {
			return false
		}
	}
	return true
}

// valuesFrom is what a Release reads from ConfigMaps and Secrets on the cluster.
type valuesFrom struct {
	documents []map[string]any
	// secrets are the strings among them that must not be shown.
	secrets []string
}

func (r *run) readValues(ctx context.Context) error {
	if r.release.Spec.Helm == nil {
		return nil
	}
	for _, source := range r.release.Spec.Helm.ValuesFrom {
		source.Namespace, source.Key = cmp.Or(source.Namespace, r.pass.Namespace()), cmp.Or(source.Key, "values.yaml")
		values, err := r.readSource(ctx, source)
		if err != nil {
			return fmt.Errorf("valuesFrom %s %s/%s: %w", source.Kind, source.Namespace, source.Name, err)
		}
		r.values.documents = append(r.values.documents, values)
		if source.Kind == "Secret" {
			r.values.secrets = appendStrings(r.values.secrets, values)
		}
	}
	return nil
}

func (r *run) readSource(ctx context.Context, source axlev1.ValuesSource) (map[string]any, error) {
	// The watch only wakes the Release. The read is with its own rights and limits.
	ref := applier.NewRef("", "v1", strings.ToLower(source.Kind)+"s", source.Namespace, source.Name)
	if _, err := r.pass.Observe(ctx, ref); err != nil {
		return nil, err
	}
	obj, err := r.pass.Lookup(ctx, corev1.SchemeGroupVersion.WithKind(source.Kind), source.Namespace, source.Name)
	if err != nil {
		return nil, err
	}
	text, found, _ := unstructured.NestedString(obj, "data", source.Key)
	if !found {
		return nil, fault(axlev1.ReleaseReasonRenderFailed, "there is no such object with key %s", source.Key)
	}
	content := []byte(text)
	if ref.IsSecret() {
		if content, err = base64.StdEncoding.DecodeString(text); err != nil {
			return nil, err
		}
	}
	values, err := loader.LoadValues(bytes.NewReader(content))
	if err != nil && ref.IsSecret() {
		err = errors.New("it is not a YAML map") // the parser would quote it
	}
	if err != nil {
		return nil, fault(axlev1.ReleaseReasonRenderFailed, "key %s: %w", source.Key, err)
	}
	return values, nil
}

func appendStrings(found []string, v any) []string {
	switch v := v.(type) {
	case map[string]any:
		for _, field := range v {
			found = appendStrings(found, field)
		}
	case []any:
		for _, item := range v {
			found = appendStrings(found, item)
		}
	case string:
		if len(v) >= shortestSecret {
			found = append(found, v, base64.StdEncoding.EncodeToString([]byte(v)))
		}
	}
	return found
}

// redact takes secret values out of a message, which a template or the API server may have quoted.
func (v valuesFrom) redact(message string) string {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(slices.Values(v.secrets), longestFirst) {
		message = strings.ReplaceAll(message, secret, "[hidden]")
	}
	return message
}
