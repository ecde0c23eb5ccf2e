package applier

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

var (
	namespaces = schema.GroupResource{Resource: "namespaces"}
	crds       = schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
	claims     = schema.GroupResource{Resource: "persistentvolumeclaims"}
	secrets    = schema.GroupResource{Resource: "secrets"}
	configMaps = schema.GroupResource{Resource: "configmaps"}
	jobs       = schema.GroupResource{Group: "batch", Resource: "jobs"}
	pods       = schema.GroupResource{Resource: "pods"}
)

// Ref locates an object.
type Ref struct {
	schema.GroupVersionResource
	types.NamespacedName
}

// String is the form that ParseRef reads.
func (r Ref) String() string {
	return strings.Join([]string{r.Group, r.Version, r.Resource, r.Namespace, r.Name}, "/")
}

// ParseRef reads "group/version/resource/namespace/name".
func ParseRef(text string) (Ref, bool) {
	parts := strings.SplitN(text, "/", 5)
	if len(parts) != 5 {
		return Ref{}, false
	}
	return NewRef(parts[0], parts[1], parts[2], parts[3], parts[4]), true
}

// ParseRefs reads an inventory, passing over what is not a Ref.
func ParseRefs(texts []string) []Ref {
	var refs []Ref
	for _, text := range texts {
		if ref, ok := ParseRef(text); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// RefsOf locates the objects that can be applied.
func RefsOf(objects []*Object) []Ref {
	var refs []Ref
	for _, o := range objects {
		if o.Err == nil {
			refs = append(refs, o.Ref)
		}
	}
	return refs
}

// NewRef makes a Ref of its parts.
func NewRef(group, version, resource, namespace, name string) Ref {
	return Ref{
		schema.GroupVersionResource{Group: group, Version: version, Resource: resource},
		types.NamespacedName{Namespace: namespace, Name: name},
	}
}

// identity is the same for every version of an object.
func (r Ref) identity() Ref {
	r.Version = ""
	return r
}

// IsSecret tells whether the object's content must stay out of status and logs.
func (r Ref) IsSecret() bool { return r.GroupResource() == secrets }

// Object is a manifest, placed on the cluster, and how to keep it.
type Object struct {
	Ref
	Manifest *unstructured.Unstructured
	// Err is why the object cannot be applied. Ref has no resource if its kind is unknown.
	Err error

	// Strategy is Update unless set. Update follows the policy's update method.
	Strategy workv1.UpdateStrategyType
	// ServerSide configures the strategy of that name.
	ServerSide workv1.ServerSideApplyConfig
	// Deployed says that this very manifest has been applied, so that any difference is drift.
	Deployed bool
	// Finished objects are only observed.
	Finished bool
	// Exact objects are replaced and repaired, whatever the policy says.
	Exact bool
	// Keep says that the object is to outlive its owner.
	Keep bool

	// definedBy is the CRD of the same set that has yet to serve the object's kind.
	definedBy string
}

// Describe names the object as messages do.
func (o *Object) Describe() string { return kube.Describe(o.Manifest.GetKind(), o.Manifest) }

// Resolve finds each manifest's resource, gives it its namespace and holds it to
// the policy's limits. It changes the manifests, and keeps their order.
func (p *Pass) Resolve(manifests []*unstructured.Unstructured) []*Object {
	defined := map[schema.GroupKind]*unstructured.Unstructured{}
	for _, m := range manifests {
		if m.GroupVersionKind().GroupKind() == (schema.GroupKind{Group: crds.Group, Kind: "CustomResourceDefinition"}) {
			defined[schema.GroupKind{Group: text(m.Object, "spec", "group"), Kind: text(m.Object, "spec", "names", "kind")}] = m
		}
	}
	resolved := make([]*Object, len(manifests))
	seen := map[Ref]bool{}
	for i, m := range manifests {
		o := &Object{Manifest: m}
		resolved[i] = o
		if o.Err = p.resolve(o, defined[m.GroupVersionKind().GroupKind()]); o.Err != nil {
			continue
		}
		if seen[o.identity()] {
			o.Err = errors.New("it is listed twice")
		}
		seen[o.identity()] = true
	}
	return resolved
}

func (p *Pass) resolve(o *Object, crd *unstructured.Unstructured) error {
	m := o.Manifest
	gvk := m.GroupVersionKind()
	o.Name, o.Namespace = m.GetName(), m.GetNamespace()
	if gvk.Kind == "" || gvk.Version == "" || o.Name == "" {
		return errors.New("apiVersion, kind and metadata.name are required")
	}
	var namespaced bool
	mapping, err := p.applier.Client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	switch {
	case err == nil:
		o.GroupVersionResource, namespaced = mapping.Resource, mapping.Scope.Name() == meta.RESTScopeNameNamespace
	case crd != nil && meta.IsNoMatchError(err):
		o.GroupVersionResource = gvk.GroupVersion().WithResource(text(crd.Object, "spec", "names", "plural"))
		namespaced = text(crd.Object, "spec", "scope") == "Namespaced"
		o.definedBy = crd.GetName()
	default:
		return err
	}
	switch {
	case !namespaced:
		o.Namespace = ""
	case o.Namespace == "" || p.Policy.ForceNamespace:
		o.Namespace = p.Namespace()
	}
	m.SetNamespace(o.Namespace)
	if err := p.admit(gvk, o.Ref); err != nil {
		return err
	}
	return normalize(o)
}

// normalize drops what a file exported from a cluster carries, and spells the rest as the server will.
func normalize(o *Object) error {
	content := o.Manifest.Object
	for _, field := range []string{"resourceVersion", "uid", "generation", "creationTimestamp", "deletionTimestamp", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(content, "metadata", field)
	}
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range mapping(content, "metadata", field) {
			if _, ok := value.(string); !ok && value != nil {
				return fmt.Errorf("metadata.%s[%s] must be a string", field, key)
			}
		}
	}
	unmark(o.Manifest)
	if !o.IsSecret() {
		return nil
	}
	// The server's refusal would quote the value.
	for _, field := range []string{"data", "stringData"} {
		if content[field] != nil && mapping(content, field) == nil {
			return fmt.Errorf("%s must be a map", field)
		}
		for key, value := range mapping(content, field) {
			if _, ok := value.(string); !ok && value != nil {
				return fmt.Errorf("%s[%s] must be a string", field, key)
			}
		}
	}
	for key, value := range mapping(content, "stringData") {
		plain, _ := value.(string)
		ensureMap(content, "data")[key] = base64.StdEncoding.EncodeToString([]byte(plain))
	}
	delete(content, "stringData")
	return nil
}

// admit holds an object, or a lookup, to the owner's limits.
func (p *Pass) admit(gvk schema.GroupVersionKind, ref Ref) error {
	// A Release carries limits of its own, so only the hub may write one.
	if ref.IsRelease() {
		if p.AllowRelease == nil || !p.AllowRelease(ref.Name) {
			return refused(errors.New("a source may not contain a Release"))
		}
		return nil
	}
	err := p.Policy.Limits.Check(gvk, ref.Namespace)
	if err == nil && ref.GroupResource() == namespaces {
		err = axlev1.Limits{Namespaces: p.Policy.Limits.Namespaces}.Check(gvk, ref.Name)
	}
	if err != nil {
		return refused(err)
	}
	return nil
}

// stages orders resources so that what an object needs exists before it. The unlisted go last.
var stages = [][]string{
	{"namespaces", "priorityclasses.scheduling.k8s.io"},
	{"customresourcedefinitions.apiextensions.k8s.io", "storageclasses.storage.k8s.io", "persistentvolumes"},
	{"clusterroles.rbac.authorization.k8s.io", "roles.rbac.authorization.k8s.io"},
	{"clusterrolebindings.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io"},
	{"resourcequotas", "limitranges", "serviceaccounts", "networkpolicies.networking.k8s.io", "poddisruptionbudgets.policy"},
	{"configmaps", "secrets", "persistentvolumeclaims"},
	{"services"},
	{"deployments.apps", "statefulsets.apps", "daemonsets.apps", "replicasets.apps", "replicationcontrollers", "pods", "jobs.batch", "cronjobs.batch"},
	{"mutatingwebhookconfigurations.admissionregistration.k8s.io", "validatingwebhookconfigurations.admissionregistration.k8s.io", "apiservices.apiregistration.k8s.io"},
}

// byStage groups the indexes of refs by stage.
func byStage(n int, ref func(int) Ref) [][]int {
	groups := make([][]int, len(stages)+1)
	for i := range n {
		name := ref(i).GroupResource().String()
		stage := slices.IndexFunc(stages, func(names []string) bool { return slices.Contains(names, name) })
		if stage < 0 {
			stage = len(stages)
		}
		groups[stage] = append(groups[stage], i)
	}
	return groups
}
