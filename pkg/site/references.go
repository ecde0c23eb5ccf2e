package site

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// Reference is an object that a site needs.
type Reference struct {
	// Kind is Secret, ConfigMap or ClusterImageSet.
	Kind            string
	Namespace, Name string
	// Path is the first field that names it.
	Path *field.Path
}

// Missing is the fault of a reference that does not resolve.
func (r Reference) Missing() *field.Error {
	name := r.Name
	if r.Namespace != "" {
		name = r.Namespace + "/" + name
	}
	return field.Invalid(r.Path, r.Name, fmt.Sprintf("%s %s does not exist; create it or correct the name", r.Kind, name))
}

// referenceList collects references, each once.
type referenceList []Reference

func (l *referenceList) add(kind, namespace, name string, path *field.Path) {
	if !slices.ContainsFunc(*l, func(r Reference) bool { return r.Name == name && r.Namespace == namespace && r.Kind == kind }) {
		*l = append(*l, Reference{Kind: kind, Namespace: namespace, Name: name, Path: path})
	}
}

// References returns what a site needs besides its templates. Their contents are for the installers to read.
func References(ci *v1alpha1.ClusterInstance) []Reference {
	spec := &ci.Spec
	var refs referenceList
	refs.add("ClusterImageSet", "", spec.ClusterImageSetNameRef, specPath.Child("clusterImageSetNameRef"))
	refs.add("Secret", ci.Namespace, spec.PullSecretRef.Name, specPath.Child("pullSecretRef", "name"))
	for i, ref := range spec.ExtraManifestsRefs {
		refs.add("ConfigMap", ci.Namespace, ref.Name, specPath.Child("extraManifestsRefs").Index(i).Child("name"))
	}
	for i := range spec.Nodes {
		node, namespace := &spec.Nodes[i], ci.Namespace
		if node.HostRef != nil {
			namespace = node.HostRef.Namespace
		}
		// Metal3 deletes a host's Secret with the host.
		if !slices.ContainsFunc(slices.Concat(spec.PruneManifests, node.PruneManifests), func(k v1alpha1.KindReference) bool { return k.Kind == BareMetalHost.Kind }) {
			refs.add("Secret", namespace, node.BmcCredentialsName.Name, nodesPath.Index(i).Child("bmcCredentialsName", "name"))
		}
	}
	return refs
}

// TemplateReferences returns the ConfigMaps of templates that a site names. See DefaultTemplates for those that need not exist.
func TemplateReferences(ci *v1alpha1.ClusterInstance) []Reference {
	var refs referenceList
	add := func(manifests *v1alpha1.Manifests, path *field.Path) {
		for i, ref := range manifests.TemplateRefs {
			refs.add("ConfigMap", ref.Namespace, ref.Name, path.Child("templateRefs").Index(i).Child("name"))
		}
	}
	add(&ci.Spec.Manifests, specPath)
	for i := range ci.Spec.Nodes {
		add(&ci.Spec.Nodes[i].Manifests, nodesPath.Index(i))
	}
	return refs
}
