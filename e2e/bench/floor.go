package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/site"
)

// A floor makes the fewest writes that any controller could, with nothing read and nothing decided.

const (
	trueCondition    = `conditions: [{type: %s, status: "True", reason: Floor, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]`
	bundleDeployment = `{apiVersion: ` + fleetAPI + `, kind: BundleDeployment, metadata: {namespace: %s, name: %s}, spec: {deploymentID: %s}}`
)

// create makes objects, and then gives each the status that it was written with.
func (c *cluster) create(ctx context.Context, format string, args ...any) error {
	return eachObject(fmt.Sprintf(format, args...), func(obj object) error {
		status := obj.Object["status"]
		delete(obj.Object, "status")
		if err := c.Create(ctx, obj); err != nil || status == nil {
			return err
		}
		obj.Object["status"] = status
		return c.Status().Update(ctx, obj)
	})
}

// written remembers resourceVersions, so that a second write of an object needs no read.
type written struct{ versions sync.Map }

func (w *written) write(ctx context.Context, c *cluster, format string, args ...any) error {
	return eachObject(fmt.Sprintf(format, args...), func(obj object) (err error) {
		key := client.ObjectKeyFromObject(obj)
		if version, exists := w.versions.Load(key); exists {
			obj.SetResourceVersion(version.(string))
			err = c.Update(ctx, obj)
		} else {
			err = c.Create(ctx, obj)
		}
		w.versions.Store(key, obj.GetResourceVersion())
		return err
	})
}

// siteFloor renders every site beforehand. What is left is the site, a dry run and a write of each object, and a status.
func (b *bench) siteFloor(ctx context.Context) (func(i int) error, error) {
	if !b.floor {
		return nil, nil
	}
	rendered := make([]*site.Rendering, b.n)
	for i := range rendered {
		ci := &v1alpha1.ClusterInstance{}
		err := yaml.Unmarshal([]byte(b.site(i)), ci)
		if err == nil {
			rendered[i], err = site.Render(ci, site.Inputs{})
		}
		if err != nil {
			return nil, err
		}
	}
	return func(i int) error {
		for _, obj := range rendered[i].Objects {
			if err := errors.Join(b.hub.Create(ctx, obj.DeepCopy(), client.DryRunAll), b.hub.Create(ctx, obj.Unstructured)); err != nil {
				return err
			}
		}
		return b.hub.create(ctx, "%s\nstatus: {"+trueCondition+"}", b.site(i), "RenderedTemplatesApplied")
	}, nil
}

// acceptFloor makes what an agent needs: its namespace, and its rights there and on its own ManagedCluster.
func (b *bench) acceptFloor(ctx context.Context, i int) error {
	return b.hub.create(ctx, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: %[2]s/v1, kind: ClusterRole, metadata: {name: %[1]s}, rules: [{apiGroups: [%[3]s], resources: [managedclusters], resourceNames: [%[1]s], verbs: [get]}]}
---
{apiVersion: %[2]s/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s}, roleRef: {apiGroup: %[2]s, kind: ClusterRole, name: %[1]s}, subjects: [{kind: Group, name: %[1]s}]}
---
{apiVersion: %[2]s/v1, kind: RoleBinding, metadata: {namespace: %[1]s, name: agent}, roleRef: {apiGroup: %[2]s, kind: ClusterRole, name: view}, subjects: [{kind: Group, name: %[1]s}]}
---
{apiVersion: %[3]s/v1, kind: ManagedCluster, metadata: {name: %[1]s}, spec: {hubAcceptsClient: true}, status: {%[4]s}}`,
		b.name(i), "rbac.authorization.k8s.io", clusterGroup, fmt.Sprintf(trueCondition, "HubAcceptedManagedCluster"))
}

func (b *bench) placeFloor(ctx context.Context, i int) error {
	return b.hub.create(ctx, `
{apiVersion: %[1]s/v1beta1, kind: PlacementDecision, metadata: {namespace: %[2]s, name: %[3]s}, status: {decisions: [%[4]s]}}
---
{apiVersion: %[1]s/v1beta1, kind: Placement, metadata: {namespace: %[2]s, name: %[3]s}, spec: {numberOfClusters: %[5]d}, status: {%[6]s}}`,
		clusterGroup, b.prefix, b.name(i), strings.Repeat(`{clusterName: `+b.name(0)+`, reason: ""}, `, clustersEach), clustersEach,
		fmt.Sprintf(trueCondition, "PlacementSatisfied"))
}

// deliverFloor makes a delivery's objects on the joined cluster.
func (b *bench) deliverFloor(ctx context.Context, name string) error {
	if b.spoke == nil {
		return errNoSpoke
	}
	for i := range objectsEach {
		if err := b.spoke.create(ctx, configMap, name, i, "right"); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) workFloor(ctx context.Context, i int) error {
	if err := b.deliverFloor(ctx, b.name(i)); err != nil {
		return err
	}
	return b.hub.create(ctx, strings.TrimSuffix(workOf, "}")+", status: {"+trueCondition+"}}", "default", b.name(i), manifests(b.name(i), "right"), "Available")
}

// releaseFloor adds the Secret in which Helm keeps a release.
func (b *bench) releaseFloor(ctx context.Context, i int) error {
	name := b.name(i) + "-release"
	if err := b.deliverFloor(ctx, name); err != nil {
		return err
	}
	return errors.Join(
		b.spoke.create(ctx, `{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: %s}, stringData: {release: %q}}`, name, manifests(name, "right")),
		b.hub.create(ctx, bundleDeployment, "default", name, "floor"),
		b.hub.create(ctx, `{apiVersion: %s, kind: Bundle, metadata: {namespace: default, name: %s}, spec: {resources: [%s]}, status: {summary: {ready: 1}}}`,
			fleetAPI, b.name(i), content(bundleFile, name, "right")))
}
