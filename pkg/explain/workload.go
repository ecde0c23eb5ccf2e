package explain

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/rollout"
)

const kindWork = "ManifestWork"

// Workload is one owner's content on one cluster, as its agent last reported it.
type Workload struct {
	Cluster string `json:"cluster"`
	// Owner is what delivers it: the ManifestWork itself, if someone wrote that by hand.
	Owner Ref    `json:"owner"`
	Work  string `json:"work"`
	State State  `json:"state"`
	Cause string `json:"cause,omitempty"`
	// Revision is the revision that last changed it.
	Revision string `json:"revision,omitempty"`
	// Group is the cluster's decision group. Only [Hub.Targets] sets it.
	Group string `json:"group,omitempty"`
	// Resources are its objects, worst first. [Hub.Targets] leaves them out.
	Resources []Resource `json:"resources,omitempty"`
}

// Resource is an object on a cluster.
type Resource struct {
	Ref
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
	// Patch says how an object of a Release has drifted.
	Patch string `json:"patch,omitempty"`
	// Children are a Release's objects, worst first. Omitted counts those that its agent did not list.
	Children []Resource `json:"children,omitempty"`
	Omitted  int        `json:"omitted,omitempty"`
}

func workloadOf(work *workv1.ManifestWork) Workload {
	w := Workload{
		Cluster: work.Namespace, Work: work.Name, Owner: Ref{kindWork, work.Namespace, work.Name},
		Revision: work.Annotations[delivery.RevisionAnnotation],
	}
	if kind, key, owned := delivery.OwnerOf(work); owned {
		w.Owner = Ref{kind.Kind, key.Namespace, key.Name}
	}
	if w.State, w.Cause = delivery.HealthOf(work); work.DeletionTimestamp != nil {
		w.State, w.Cause = rollout.Progressing, joinText("it is being removed", condition(work.Status.Conditions, workv1.WorkDeleting).Message)
	}
	return w
}

var objectStates = map[axlev1.ObjectState]State{
	axlev1.ObjectFailed: rollout.Failed, axlev1.ObjectMissing: rollout.Drifted, axlev1.ObjectDrifted: rollout.Drifted,
	axlev1.ObjectProgressing: rollout.Progressing, axlev1.ObjectReady: rollout.Ready,
}

func resourcesOf(work *workv1.ManifestWork) []Resource {
	state, cause := delivery.HealthOf(work)
	resources := make([]Resource, len(work.Status.ResourceStatus.Manifests))
	for i, m := range work.Status.ResourceStatus.Manifests {
		r := Resource{Ref: Ref{m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name}, State: rollout.Ready}
		// An agent reports the health of inline objects only in the work's own message.
		switch applied := condition(m.Conditions, workv1.ManifestApplied); {
		case applied.Status == metav1.ConditionFalse:
			r.State, r.Message = rollout.Failed, applied.Message
		case condition(m.Conditions, workv1.ManifestAvailable).Status == metav1.ConditionFalse:
			r.State, r.Message = rollout.Drifted, "it does not exist"
		case replaceWord(cause, r.String(), "") != cause:
			r.State, r.Message = state, cause
		}
		// A report that cannot be read adds nothing to the work's own conditions.
		if report, _ := axlev1.ReleaseReportOf(m); report != nil {
			r.addReport(report)
		}
		resources[i] = r
	}
	return sortResources(resources)
}

func (r *Resource) addReport(report *axlev1.ReleaseReport) {
	for _, o := range report.Objects {
		r.Children = append(r.Children, Resource{
			Ref: Ref{o.Kind, o.Namespace, o.Name}, State: cmp.Or(objectStates[o.State], rollout.Progressing), Patch: o.Patch,
			Message: cmp.Or(o.Message, map[axlev1.ObjectState]string{axlev1.ObjectMissing: "it does not exist"}[o.State]),
		})
	}
	for _, count := range report.Counts {
		r.Omitted += int(count)
	}
	r.Omitted = max(r.Omitted-len(r.Children), 0)
	if sortResources(r.Children); len(r.Children) > 0 && rank(r.Children[0].State) < rank(r.State) {
		r.State = r.Children[0].State
	}
}

func sortResources(resources []Resource) []Resource {
	slices.SortStableFunc(resources, func(a, b Resource) int { return rank(a.State) - rank(b.State) })
	return resources
}
