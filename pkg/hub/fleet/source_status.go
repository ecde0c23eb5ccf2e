package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	maxClustersCounted = 100
	maxResourcesListed = 200
)

// objectStates are the states of an object on a cluster, worst first.
var objectStates = []string{"WaitApplied", "Missing", "Modified", "NotReady", "Unknown", "Ready"}

// sourceCounts sums up the Bundles of a GitRepo or HelmOp.
type sourceCounts struct {
	fleetv1.SourceStatus
	// fault is that of the first Bundle which has one of its own.
	fault error
	// behind is true while some Bundle's status does not speak of its spec yet.
	behind   bool
	warnings []string
}

func (h *hub) sumSource(ctx context.Context, label string, owner client.Object) (*sourceCounts, error) {
	var views fleetv1.BundleDeploymentList
	bundles, err := h.bundlesOf(ctx, label, owner)
	if err := errors.Join(err, h.client.List(ctx, &views, madeBy(label, owner), client.UnsafeDisableDeepCopy)); err != nil {
		return nil, err
	}
	c := &sourceCounts{}
	ready, desired := readyGroups(views.Items, clusterOf)
	// A cluster that has been sent nothing yet shows only in its bundle's summary.
	lagging := desired - ready
	for i := range bundles {
		b := &bundles[i]
		summary := b.Status.Summary.DeepCopy()
		for j := range summary.NonReadyResources {
			entry := &summary.NonReadyResources[j]
			entry.Message = strings.TrimSuffix("Bundle "+b.Name+": "+entry.Message, ": ")
		}
		sum(&c.Summary, summary)
		desired, lagging = max(desired, b.Status.Summary.DesiredReady), max(lagging, b.Status.Summary.DesiredReady-b.Status.Summary.Ready)
		c.behind = c.behind || b.Status.ObservedGeneration != b.Generation
		if ready := conditionOf(b.Status.Conditions, fleetv1.ConditionReady); c.fault == nil && ready.Reason == fleetv1.ReasonError && ready.ObservedGeneration == b.Generation {
			c.fault = fmt.Errorf("%s: %s", kube.Describe("Bundle", b), ready.Message)
		}
		if warning := conditionOf(b.Status.Conditions, fleetv1.ConditionWarning); warning.Status == metav1.ConditionTrue {
			c.warnings = append(c.warnings, fmt.Sprintf("Bundle %s: %s", b.Name, warning.Message))
		}
	}
	c.ReadyClusters, c.DesiredReadyClusters = desired-lagging, desired
	slices.SortFunc(views.Items, func(a, b fleetv1.BundleDeployment) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	c.countObjects(views.Items)
	c.listObjects(views.Items)
	return c, nil
}

func (c *sourceCounts) countObjects(views []fleetv1.BundleDeployment) {
	perCluster := map[string]fleetv1.ResourceCounts{}
	for i := range views {
		counts := perCluster[clusterOf(&views[i])]
		addCounts(&counts, views[i].Status.ResourceCounts)
		addCounts(&c.ResourceCounts, views[i].Status.ResourceCounts)
		perCluster[clusterOf(&views[i])] = counts
	}
	lag := func(cluster string) int { return perCluster[cluster].DesiredReady - perCluster[cluster].Ready }
	clusters := slices.SortedFunc(maps.Keys(perCluster), func(a, b string) int { return cmp.Or(lag(b)-lag(a), cmp.Compare(a, b)) })
	for _, cluster := range clusters[min(len(clusters), maxClustersCounted):] {
		delete(perCluster, cluster)
	}
	c.PerClusterResourceCounts = perCluster
}

func (c *sourceCounts) listObjects(views []fleetv1.BundleDeployment) {
	objects := map[fleetv1.ResourceKey]*fleetv1.Resource{}
	rank := func(r *fleetv1.Resource) int { return slices.Index(objectStates, r.State) }
	for i := range views {
		for _, listed := range views[i].Status.Resources {
			here, known := objectOn(&views[i].Status, listed.ResourceKey), objects[listed.ResourceKey]
			if known == nil {
				known = new(here)
				objects[listed.ResourceKey] = known
			} else if rank(&here) < rank(known) {
				known.State, known.Message, known.Error, known.Transitioning = here.State, here.Message, here.Error, here.Transitioning
			}
			if clusters := clustersIn(&known.PerClusterState, here.State); len(*clusters) < maxListed {
				*clusters = append(*clusters, clusterOf(&views[i]))
			} else {
				known.IncompleteState = true
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(objects), func(a, b *fleetv1.Resource) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.APIVersion, b.APIVersion))
	})
	for _, object := range sorted[:min(len(sorted), maxResourcesListed)] {
		object.ID = strings.TrimPrefix(object.Namespace+"/"+object.Name, "/")
		object.Type = strings.TrimPrefix(strings.ToLower(schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group+"."+object.Kind), ".")
		c.Resources = append(c.Resources, *object)
	}
}

// objectOn is the state of one of a deployment's objects.
func objectOn(status *fleetv1.BundleDeploymentStatus, key fleetv1.ResourceKey) fleetv1.Resource {
	object := fleetv1.Resource{ResourceKey: key, State: "Ready"}
	modified := slices.IndexFunc(status.ModifiedStatus, func(m fleetv1.ModifiedStatus) bool { return m.ResourceKey == key })
	notReady := slices.IndexFunc(status.NonReadyStatus, func(n fleetv1.NonReadyStatus) bool { return n.ResourceKey == key })
	switch {
	case status.ResourceCounts.WaitApplied > 0:
		object.State = "WaitApplied"
	case modified >= 0 && status.ModifiedStatus[modified].Missing:
		object.State = "Missing"
	case modified >= 0:
		object.State = "Modified"
	case notReady >= 0:
		why := status.NonReadyStatus[notReady].Summary
		object.State, object.Message, object.Error, object.Transitioning = "NotReady", strings.Join(why.Message, "; "), why.Error, why.Transitioning
	case status.ResourceCounts.Unknown > 0 || status.IncompleteState:
		object.State = "Unknown"
	}
	return object
}

func clustersIn(s *fleetv1.PerClusterState, state string) *[]string {
	return []*[]string{&s.WaitApplied, &s.Missing, &s.Modified, &s.NotReady, &s.Unknown, &s.Ready}[slices.Index(objectStates, state)]
}

// report puts the counts and Ready into a status. Pending is true while the source is being read.
func (c *sourceCounts) report(status *fleetv1.SourceStatus, list conditions, fault error, pending bool) {
	c.Conditions, c.LastPollingTime = status.Conditions, status.LastPollingTime
	*status = c.SourceStatus
	status.Display = fleetv1.SourceDisplay{ReadyBundleDeployments: readyOutOf(&c.Summary), State: worst(&c.Summary)}
	switch fault = cmp.Or(fault, c.fault); {
	case pending:
		list.set(fleetv1.ConditionReady, false, "Fetching", "reading the source")
	case fault != nil:
		status.Display.Error, status.Display.Message = true, kube.Message(fault.Error())
		list.outcome(fleetv1.ConditionReady, fault)
	case c.behind:
		list.set(fleetv1.ConditionReady, false, "Progressing", "waiting for the bundles to be sent")
	default:
		list.ready(nil, &c.Summary, "Cluster")
	}
}
