package diff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/explain"
	"github.com/axlefleet/axle/pkg/hub/registration"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

const (
	// listFrom is the number of objects of a kind from which one list costs less than getting each.
	listFrom = 20
	// maxDryRuns bounds the changes that are put to the hub's admission, each of which costs it a write's work.
	maxDryRuns = 50
)

// coreKinds are those of Kubernetes' own that the hub's controllers read.
var coreKinds = sets.New("ConfigMap", "Secret", "Namespace")

// edit is what one object of the files does to the hub's.
type edit struct {
	kind schema.GroupVersionKind
	// before is nil for a new object.
	before, after client.Object
	fields        []Field
	err           error
}

// lay puts the proposal's objects over the hub's, and records how they differ.
func (c *comparison) lay(ctx context.Context, proposal Proposal) error {
	files, err := c.relevant(ctx, proposal)
	if err != nil {
		return err
	}
	var edits []*edit
	for _, e := range manifest.Map(files, func(file *unstructured.Unstructured) *edit { return c.edit(ctx, file) }) {
		switch {
		case apierrors.IsForbidden(e.err) && e.kind.Group == "":
			c.gap("%s objects are not compared, as you may not read them", e.kind.Kind)
		case e.err != nil:
			return e.err
		case e.before == nil || len(e.fields) > 0:
			edits = append(edits, e)
		}
	}
	for _, e := range edits {
		key, action := client.ObjectKeyFromObject(e.after), Change
		if c.after.put(e.kind, key, e.after); e.before == nil {
			action = Add
		}
		c.record(Group{
			Action: action, Scope: Objects, Subject: explain.Ref{Kind: e.kind.Kind},
			Objects: []Object{{Action: action, Ref: refOf(e.kind.Kind, e.after), Fields: e.fields}},
		}, strings.TrimPrefix(key.String(), "/"), key.Name, key.Namespace)
	}
	return c.admit(ctx, edits)
}

// relevant returns the objects that Axle acts on, each with the namespace that it would get.
func (c *comparison) relevant(ctx context.Context, proposal Proposal) (files []*unstructured.Unstructured, err error) {
	others, counts := sets.New[string](), map[schema.GroupVersionKind]int{}
	for _, file := range proposal.Objects {
		kind := file.GroupVersionKind()
		if !c.after.Scheme().Recognizes(kind) || kind.Kind == "CustomResourceDefinition" || clientscheme.Scheme.Recognizes(kind) && !coreKinds.Has(kind.Kind) {
			others.Insert(kind.Kind)
			continue
		}
		switch namespaced, err := c.after.IsObjectNamespaced(file); {
		case meta.IsNoMatchError(err):
			return nil, fmt.Errorf("%s: the hub serves no such API; axle init installs Axle's own", kube.Describe(kind.Kind, file))
		case err != nil:
			return nil, err
		case !namespaced:
			file.SetNamespace("")
		case file.GetNamespace() == "":
			file.SetNamespace(proposal.Namespace)
		}
		if files, counts[kind] = append(files, file), counts[kind]+1; counts[kind] == listFrom {
			_, _ = c.before.live.read(ctx, readKey{kind: kind}) // If this fails, each is read by itself.
		}
	}
	if len(others) > 0 {
		c.gap("kinds that Axle does not act on are left to kubectl diff: %s", kube.Names(others.UnsortedList()))
	}
	return files, nil
}

func (c *comparison) edit(ctx context.Context, file *unstructured.Unstructured) *edit {
	e := &edit{kind: file.GroupVersionKind()}
	if e.before, e.err = c.before.find(ctx, e.kind, client.ObjectKeyFromObject(file)); e.err == nil {
		e.err = e.apply(c.after.Scheme(), file.Object, appliedFields(e.before))
	}
	if e.err != nil {
		e.err = fmt.Errorf("%s: %w", kube.Describe(e.kind.Kind, file), e.err)
	}
	return e
}

// apply works out the object as kubectl apply and then the hub's defaults would leave it. applied are the fields that
// the last apply set, which go if the file lacks them.
func (e *edit) apply(scheme *runtime.Scheme, file, applied map[string]any) error {
	was, err := written(e.before)
	if err != nil {
		return err
	}
	blank, err := scheme.New(e.kind)
	if err != nil {
		return err
	}
	e.after = blank.(client.Object)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(merge(was, file, applied), e.after); err != nil {
		if e.kind.Kind == "Secret" {
			return errors.New("a value is not text, or one under data is not base64")
		}
		return err
	}
	e.inherit()
	is, err := written(e.after)
	if err != nil || e.before == nil {
		return err
	}
	was["kind"], is["kind"] = e.kind.Kind, e.kind.Kind
	if e.fields = fieldsOf(was, is, false); !reflect.DeepEqual(was["spec"], is["spec"]) {
		e.after.SetGeneration(e.before.GetGeneration() + 1)
	}
	return nil
}

// inherit gives the new object what a file does not say: the server's metadata, the status and the hub's defaults.
func (e *edit) inherit() {
	if e.before == nil {
		e.after.SetGeneration(1)
		e.after.SetResourceVersion("1")
	} else {
		labels, annotations := e.after.GetLabels(), e.after.GetAnnotations()
		for _, name := range []string{"ObjectMeta", "Status"} {
			if field := reflect.ValueOf(e.after).Elem().FieldByName(name); field.IsValid() {
				field.Set(reflect.ValueOf(e.before).Elem().FieldByName(name))
			}
		}
		e.after.SetLabels(labels)
		e.after.SetAnnotations(annotations)
	}
	switch obj := e.after.(type) {
	case *clusterv1.ManagedCluster:
		registration.SetDefaults(obj)
	case *corev1.Secret:
		for key, value := range obj.StringData {
			if obj.Data == nil {
				obj.Data = map[string][]byte{}
			}
			obj.Data[key] = []byte(value)
		}
		obj.StringData = nil
	}
}

// written is the part of an object that people write. It is empty for nil.
func written(obj client.Object) (map[string]any, error) {
	if obj == nil {
		return map[string]any{}, nil
	}
	// A shallow copy spares converting the status and the server's metadata, which are most of an object.
	light := reflect.New(reflect.TypeOf(obj).Elem())
	light.Elem().Set(reflect.ValueOf(obj).Elem())
	for _, name := range []string{"TypeMeta", "Status"} {
		if field := light.Elem().FieldByName(name); field.IsValid() {
			field.SetZero()
		}
	}
	annotations := maps.Clone(obj.GetAnnotations())
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	light.Elem().FieldByName("ObjectMeta").Set(reflect.ValueOf(metav1.ObjectMeta{
		Namespace: obj.GetNamespace(), Name: obj.GetName(), Labels: obj.GetLabels(), Annotations: annotations,
	}))
	return runtime.DefaultUnstructuredConverter.ToUnstructured(light.Interface())
}

// merge lays file over live. Lists are replaced whole, and a null removes a field.
func merge(live, file, applied map[string]any) map[string]any {
	merged := make(map[string]any, len(live))
	maps.Copy(merged, live)
	for key, last := range applied {
		if _, kept := file[key]; kept {
			continue
		}
		// Others may have added to a map that the file no longer has, as to metadata.labels.
		shared, _ := live[key].(map[string]any)
		if fields, _ := last.(map[string]any); len(fields) > 0 {
			shared = merge(shared, nil, fields)
		} else {
			shared = nil
		}
		if merged[key] = shared; len(shared) == 0 {
			delete(merged, key)
		}
	}
	for key, value := range file {
		fields, isMap := value.(map[string]any)
		switch {
		case isMap:
			was, _ := live[key].(map[string]any)
			last, _ := applied[key].(map[string]any)
			merged[key] = merge(was, fields, last)
		case value == nil:
			delete(merged, key)
		default:
			merged[key] = value
		}
	}
	return merged
}

// appliedFields are the fields that people's last apply set, on the client or on the server.
func appliedFields(obj client.Object) map[string]any {
	applied := map[string]any{}
	if obj == nil || json.Unmarshal([]byte(obj.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied) == nil {
		return applied
	}
	for _, entry := range obj.GetManagedFields() {
		var set map[string]any
		hubs := strings.HasPrefix(entry.Manager, "axle") || entry.Manager == "siteconfig-controller"
		if entry.Operation == metav1.ManagedFieldsOperationApply && !hubs && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &set) == nil {
			addFields(applied, set)
		}
	}
	return applied
}

// addFields adds the named fields of a managedFields set. The items of a list are not told apart.
func addFields(to, set map[string]any) {
	for key, value := range set {
		if name, named := strings.CutPrefix(key, "f:"); named {
			children, _ := value.(map[string]any)
			if to[name] == nil {
				to[name] = map[string]any{}
			}
			addFields(to[name].(map[string]any), children)
		}
	}
}

// admit puts the first changes to the hub as dry runs. A viewer who may not write gets a report all the same.
func (c *comparison) admit(ctx context.Context, edits []*edit) error {
	if len(edits) > maxDryRuns {
		c.gap("only the first %d of %d changed objects were put to the hub's admission policies", maxDryRuns, len(edits))
		edits = edits[:maxDryRuns]
	}
	var refusals []error
	for i, err := range manifest.Map(edits, func(e *edit) error {
		obj := e.after.DeepCopyObject().(client.Object)
		if e.before != nil {
			return c.after.Update(ctx, obj)
		}
		obj.SetResourceVersion("")
		return c.after.Create(ctx, obj)
	}) {
		switch {
		case apierrors.IsInvalid(err), apierrors.IsForbidden(err) && strings.Contains(err.Error(), "ValidatingAdmissionPolicy"):
			refusals = append(refusals, fmt.Errorf("the hub would refuse %s: %w", kube.Describe(edits[i].kind.Kind, edits[i].after), err))
		case apierrors.IsForbidden(err):
			c.gap("the hub's admission policies were not asked, as you may not write these objects")
		}
	}
	return errors.Join(refusals...)
}
