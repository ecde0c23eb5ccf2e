package appsub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/manifest"
)

// Namespaces lists where a Namespace channel looks for Deployables.
func Namespaces(channel *appsv1.Channel) []string {
	names := append([]string{channel.Spec.Pathname}, channel.Spec.SourceNamespaces...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Deployables returns the packages that a Subscription takes from a Namespace channel, given the Deployables in
// its Namespaces.
func Deployables(sub *appsv1.Subscription, channel *appsv1.Channel, found []appsv1.Deployable) (*Packages, error) {
	f, err := newFilter(sub)
	if err != nil {
		return nil, err
	}
	offered, err := promote(channel, found)
	if err != nil {
		return nil, err
	}
	c := collector{offered: offered, taken: map[*appsv1.Deployable]*Object{}}
	for _, d := range offered {
		if (f.name == "" || d.Name == f.name) && f.matches(d) {
			if _, err := c.take(d); err != nil {
				return nil, err
			}
		}
	}
	if len(c.objects) == 0 {
		return nil, fmt.Errorf("no Deployable in %s is offered by the Channel and taken by the Subscription", kube.Names(Namespaces(channel)))
	}
	return &Packages{Objects: c.objects}, nil
}

// promote keeps the Deployables that a Channel offers: all of its own namespace, and those of its source namespaces
// that pass the gates and do not name only other Channels. Without gates, they must name this one.
func promote(channel *appsv1.Channel, found []appsv1.Deployable) ([]*appsv1.Deployable, error) {
	gate := matcher{selector: labels.Everything()}
	if gates := channel.Spec.Gates; gates != nil {
		var err error
		if gate, err = newMatcher(gates.LabelSelector, gates.Annotations); err != nil {
			return nil, fmt.Errorf("%s: spec.gates.labelSelector: %w", kube.Describe("Channel", channel), err)
		}
	}
	var offered []*appsv1.Deployable
	for i := range found {
		d := &found[i]
		named := slices.Contains(d.Spec.Channels, channel.Name) || slices.Contains(d.Spec.Channels, channel.Namespace+"/"+channel.Name)
		wanted := named || len(d.Spec.Channels) == 0 && channel.Spec.Gates != nil
		if d.Namespace == channel.Spec.Pathname || wanted && gate.matches(d) {
			offered = append(offered, d)
		}
	}
	slices.SortFunc(offered, func(a, b *appsv1.Deployable) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return offered, nil
}

// collector gathers Deployables, each after its dependencies.
type collector struct {
	// offered is sorted by namespace and name.
	offered []*appsv1.Deployable
	taken   map[*appsv1.Deployable]*Object
	objects []Object
}

func (c *collector) take(d *appsv1.Deployable) (*Object, error) {
	if o := c.taken[d]; o != nil {
		return o, nil
	}
	o, err := template(d)
	if err != nil {
		return nil, err
	}
	c.taken[d] = o
	for i, dependency := range d.Spec.Dependencies {
		key := types.NamespacedName{Namespace: cmp.Or(dependency.Namespace, d.Namespace), Name: dependency.Name}
		at, found := slices.BinarySearchFunc(c.offered, key, func(other *appsv1.Deployable, key types.NamespacedName) int {
			return cmp.Or(cmp.Compare(other.Namespace, key.Namespace), cmp.Compare(other.Name, key.Name))
		})
		if !found {
			return nil, fmt.Errorf("%s: spec.dependencies[%d]: the Channel offers no Deployable %s", o.Origin, i, key)
		}
		needed, err := c.take(c.offered[at])
		if err != nil {
			return nil, err
		}
		if len(dependency.Labels)+len(dependency.Annotations) > 0 {
			needed.SetLabels(labels.Merge(needed.GetLabels(), dependency.Labels))
			needed.SetAnnotations(labels.Merge(needed.GetAnnotations(), dependency.Annotations))
		}
	}
	c.objects = append(c.objects, *o)
	return o, nil
}

func template(d *appsv1.Deployable) (*Object, error) {
	origin := kube.Describe("Deployable", d)
	objects, err := manifest.Objects(origin, d.Spec.Template.Raw)
	if err != nil {
		return nil, err
	}
	if len(objects) != 1 || objects[0].GetAPIVersion() == "" || objects[0].GetKind() == "" {
		return nil, errors.New(origin + ": spec.template needs apiVersion and kind")
	}
	if objects[0].GetName() == "" {
		objects[0].SetName(d.Name)
	}
	return &Object{Unstructured: objects[0], Origin: origin, name: d.Name, overrides: d.Spec.Overrides}, checkMetadata(objects[0], origin)
}
