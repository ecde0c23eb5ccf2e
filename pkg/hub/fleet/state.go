package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/delivery"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

const maxPartitionsShown = 100

// sighting is where a bundle stands on one cluster, in Fleet's terms.
type sighting struct {
	*delivery.ClusterStatus
	report axlev1.ReleaseReport
	entry  fleetv1.NonReadyResource
	// view is the BundleDeployment that there should be, which is none before the cluster has a work.
	view *fleetv1.BundleDeployment
}

func (r *bundleReconciler) observe(ctx context.Context, p *plan, summary *delivery.Summary, views map[string]*fleetv1.BundleDeployment) map[string]*sighting {
	seen := make(map[string]*sighting, len(summary.Clusters))
	release := bundle.QualifiedName(p.bundle.Namespace, p.bundle.Name)
	for i := range summary.Clusters {
		s := &sighting{ClusterStatus: &summary.Clusters[i]}
		seen[s.Name] = s
		s.readReport(release)
		// What a cluster has is not out of date merely because the new spec cannot be used.
		s.Current = s.Current || p.Frozen != nil && s.Work != nil
		s.entry = fleetv1.NonReadyResource{Name: s.Name, State: s.state(s.State == rollout.Offline && r.hasJoined(ctx, s.Name))}
		// Every cluster passes through WaitApplied, and words for it would only cost writes.
		if s.entry.State != fleetv1.WaitApplied {
			s.entry.Message = kube.Message(s.Cause)
		}
		handle := p.handles[s.Name]
		if handle != nil {
			s.entry.Name = client.ObjectKeyFromObject(handle).String()
		}
		if s.Work != nil && (handle != nil || views[s.Name] != nil) {
			s.view = p.viewOf(s, summary.Pinned, views[s.Name])
			s.view.Status = s.status()
			s.entry = entryOf(clusterOf(s.view), &s.view.Status)
		}
	}
	return seen
}

func (h *hub) hasJoined(ctx context.Context, name string) bool {
	cluster := &clusterv1.ManagedCluster{}
	return h.client.Get(ctx, client.ObjectKey{Name: name}, cluster, client.UnsafeDisableDeepCopy) == nil &&
		meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined)
}

func (s *sighting) readReport(release string) {
	if s.Work == nil {
		return
	}
	for _, manifest := range s.Work.Status.ResourceStatus.Manifests {
		// An unreadable report counts as none: the work's conditions still give the state.
		if report, _ := axlev1.ReleaseReportOf(manifest); report != nil && manifest.ResourceMeta.Name == release {
			s.report = *report
		}
	}
}

// installed tells whether the cluster has deployed what it was last sent, healthy or not.
func (s *sighting) installed() bool { return s.Applied && (s.report.Applied || s.healthy()) }
func (s *sighting) healthy() bool   { return s.Health == rollout.Ready || s.Health == rollout.Drifted }
func (s *sighting) available() bool { return s.healthy() && s.entry.State != fleetv1.Offline }

func (s *sighting) state(offline bool) fleetv1.BundleState {
	switch {
	case offline:
		return fleetv1.Offline
	case s.State == rollout.Failed && (!s.Current || !s.installed()):
		return fleetv1.ErrApplied
	case s.Work == nil:
		return fleetv1.Pending
	case !s.installed() && s.Health == rollout.Failed:
		return fleetv1.ErrApplied
	case !s.installed():
		return fleetv1.WaitApplied
	case !s.healthy():
		return fleetv1.NotReady
	case !s.Current || !s.Selected:
		return fleetv1.OutOfSync
	case s.Health == rollout.Drifted:
		return fleetv1.Modified
	}
	return fleetv1.Ready
}

// status is the view's next status.
func (s *sighting) status() fleetv1.BundleDeploymentStatus {
	last, spec, state := &s.view.Status, &s.view.Spec, s.entry.State
	status := fleetv1.BundleDeploymentStatus{
		Conditions: slices.Clone(last.Conditions), AppliedDeploymentID: last.AppliedDeploymentID, Release: last.Release, SyncGeneration: last.SyncGeneration,
		Ready: s.installed() && s.available(), NonModified: s.installed() && s.Health != rollout.Drifted,
		Display: fleetv1.BundleDeploymentDisplay{State: string(state)},
	}
	c := conditions{list: &status.Conditions}
	c.set(fleetv1.ConditionReady, state == fleetv1.Ready, "", s.entry.Message)
	if s.installed() {
		status.AppliedDeploymentID, status.SyncGeneration = spec.DeploymentID, new(spec.Options.ForceSyncGeneration)
		status.Release = fmt.Sprintf("%s/%s:%d", bundle.Namespace(&spec.Options), bundle.ReleaseName(s.view.Name, &spec.Options), s.report.Revision)
	}
	// Until the cluster has something to say, the other conditions stay as they were.
	if state == fleetv1.WaitApplied {
		status.Display.Deployed, status.Display.Monitored = last.Display.Deployed, last.Display.Monitored
	} else {
		var deployFault, monitorFault error
		if state == fleetv1.ErrApplied || !s.installed() {
			deployFault = errors.New(s.entry.Message)
		}
		if state == fleetv1.Offline {
			monitorFault = errors.New(s.entry.Message)
		}
		c.outcome(fleetv1.ConditionInstalled, deployFault)
		c.outcome(fleetv1.ConditionDeployed, deployFault)
		c.outcome(fleetv1.ConditionMonitored, monitorFault)
		status.Display.Deployed, status.Display.Monitored = display(deployFault), display(monitorFault)
	}
	s.addObjects(&status)
	return status
}

func display(fault error) string {
	if fault != nil {
		return "Error: " + fault.Error()
	}
	return "True"
}

func (s *sighting) addObjects(status *fleetv1.BundleDeploymentStatus) {
	counts, total := s.report.Counts, 0
	for _, n := range counts {
		total += int(n)
	}
	current := false
	switch status.ResourceCounts.DesiredReady = total; {
	case s.entry.State == fleetv1.Offline:
		status.ResourceCounts.Unknown = total
	case !s.installed():
		status.ResourceCounts.WaitApplied = total
	default:
		current = true
		status.ResourceCounts = fleetv1.ResourceCounts{
			DesiredReady: total, Ready: int(counts[axlev1.ObjectReady]), NotReady: int(counts[axlev1.ObjectFailed] + counts[axlev1.ObjectProgressing]),
			Modified: int(counts[axlev1.ObjectDrifted]), Missing: int(counts[axlev1.ObjectMissing]),
		}
	}
	for _, object := range s.report.Objects {
		key := fleetv1.ResourceKey{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
		status.Resources = append(status.Resources, fleetv1.BundleDeploymentResource{ResourceKey: key})
		switch drifted := object.State == axlev1.ObjectDrifted || object.State == axlev1.ObjectMissing; {
		case !current || object.State == axlev1.ObjectReady:
		case drifted && len(status.ModifiedStatus) < maxListed:
			status.ModifiedStatus = append(status.ModifiedStatus, fleetv1.ModifiedStatus{ResourceKey: key, Patch: object.Patch, Missing: object.State == axlev1.ObjectMissing})
		case !drifted && len(status.NonReadyStatus) < maxListed:
			failed := object.State == axlev1.ObjectFailed
			status.NonReadyStatus = append(status.NonReadyStatus, fleetv1.NonReadyStatus{ResourceKey: key, Summary: fleetv1.ObjectSummary{
				State: string(object.State), Error: failed, Transitioning: !failed, Message: []string{object.Message},
			}})
		default:
			status.IncompleteState = true
		}
	}
}

// held says what a person must know of a rollout that the states of its clusters do not tell.
func held(summary *delivery.Summary) error {
	switch summary.Reason {
	case axlev1.RolloutAwaitingApproval, axlev1.RolloutHalted, axlev1.RolloutHeld, axlev1.RolloutRolledBack:
		return errors.New(summary.Message)
	}
	return nil
}
