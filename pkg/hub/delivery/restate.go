package delivery

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	workv1 "open-cluster-management.io/api/work/v1"
)

// restate lets the front end edit what an undo is about to send.
func (p *pass) restate() (err error) {
	if p.Restate == nil || p.record.Pin() == nil {
		return nil
	}
	for _, s := range p.sites {
		if s.want == nil {
			continue
		}
		if s.want, err = s.want.edited(func(obj *unstructured.Unstructured) error { return p.Restate(s.name, obj) }); err != nil {
			return fmt.Errorf("restating revision %s for cluster %s: %w", p.revision, s.name, err)
		}
	}
	return nil
}

// edited is a copy of b whose objects have been through edit.
func (b *body) edited(edit func(*unstructured.Unstructured) error) (*body, error) {
	var spec workv1.ManifestWorkSpec
	if err := json.Unmarshal(b.Spec, &spec); err != nil {
		return nil, err
	}
	for i := range spec.Workload.Manifests {
		manifest, obj := &spec.Workload.Manifests[i], &unstructured.Unstructured{}
		if err := obj.UnmarshalJSON(manifest.Raw); err != nil {
			return nil, err
		}
		if err := edit(obj); err != nil {
			return nil, err
		}
		manifest.Raw, manifest.Object = nil, obj
	}
	return b.withSpec(spec)
}

func (b *body) withSpec(spec workv1.ManifestWorkSpec) (*body, error) {
	text, err := json.Marshal(spec)
	return &body{Spec: text, SpecHash: digest(string(text)), Policy: b.Policy, Payloads: b.Payloads, Confined: b.Confined}, err
}
