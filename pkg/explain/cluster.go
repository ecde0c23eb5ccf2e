package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/rollout"
)

const kindCluster = "ManagedCluster"

// Cluster is one row of the fleet. Its state is that of its connection; what runs on it has states of its own.
type Cluster struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Cause says why it is not Ready.
	Cause string `json:"cause,omitempty"`
	// Since is when it last came online or went offline.
	Since   time.Time         `json:"since,omitzero"`
	Created time.Time         `json:"created"`
	Set     string            `json:"set,omitempty"`
	Version string            `json:"version,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	// Site is the ClusterInstance that made it.
	Site *Ref `json:"site,omitempty"`
}

// Clusters is the inventory.
type Clusters struct {
	Counts Counts  `json:"counts"`
	Causes []Cause `json:"causes"`
	// Items is sorted by name.
	Items []Cluster `json:"items,omitempty"`
	Gaps  Gaps      `json:"gaps,omitempty"`
}

// Clusters lists the clusters that match the options, such as a label selector.
func (h Hub) Clusters(ctx context.Context, options ...client.ListOption) (_ *Clusters, err error) {
	r, list := h.begin(), &clusterv1.ManagedClusterList{}
	r.list(ctx, list, options...)
	all := clustersOf(list.Items)
	all.Gaps, err = r.end()
	return all, err
}

func clustersOf(items []clusterv1.ManagedCluster) *Clusters {
	all, groups := &Clusters{Counts: Counts{}, Items: make([]Cluster, len(items))}, grouping{}
	for i := range items {
		all.Items[i] = clusterOf(&items[i])
	}
	slices.SortFunc(all.Items, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	for _, c := range all.Items {
		all.Counts[c.State]++
		groups.add(Ref{Kind: kindCluster, Name: c.Name}, c.State, c.Cause)
	}
	all.Causes = groups.causes()
	return all
}

func clusterOf(mc *clusterv1.ManagedCluster) Cluster {
	c := Cluster{
		Name: mc.Name, State: rollout.Ready, Created: mc.CreationTimestamp.Time, Labels: mc.Labels, Site: siteOfCluster(mc),
		Set: mc.Labels[clusterv1beta2.ClusterSetLabel], Version: mc.Status.Version.Kubernetes,
		Since: condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionAvailable).LastTransitionTime.Time,
	}
	if link := lastBroken(connection(mc)); link != nil {
		c.State, c.Cause = link.State, link.Message
	}
	return c
}

func siteOfCluster(mc *clusterv1.ManagedCluster) *Ref {
	if namespace, name, made := strings.Cut(mc.Labels[sitev1.OwnedByLabel], "_"); made {
		return &Ref{Kind: kindSite, Namespace: namespace, Name: name}
	}
	return nil
}

// connection follows a cluster from its acceptance to its agent, as far as it gets.
func connection(mc *clusterv1.ManagedCluster) []Link {
	var links []Link
	for _, step := range []func(*clusterv1.ManagedCluster) Link{acceptance, importing, agent} {
		link := step(mc)
		link.Object = Ref{Kind: kindCluster, Name: mc.Name}
		if links = append(links, link); link.State != rollout.Ready {
			break
		}
	}
	return links
}

func acceptance(mc *clusterv1.ManagedCluster) Link {
	step := Link{Step: StepAccept}
	switch accepted := condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted); {
	case mc.DeletionTimestamp != nil:
		awaited := condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionDeleting).Message
		return step.is(rollout.Progressing, joinText("it is being detached", awaited), "axle detach "+mc.Name)
	case !mc.Spec.HubAcceptsClient && accepted.Status == "":
		return step.is(rollout.Waiting, "it asks to join, and nobody has accepted it", "axle accept "+mc.Name)
	case !mc.Spec.HubAcceptsClient:
		return step.is(rollout.Paused, "it is denied: spec.hubAcceptsClient is false", "axle accept "+mc.Name)
	case accepted.Status == "":
		return step.unseen()
	case !join.Admitted(mc):
		return step.is(rollout.Failed, accepted.Message, "remove what stands in the way; the hub tries again by itself")
	}
	return step.ready("accepted")
}

func importing(mc *clusterv1.ManagedCluster) Link {
	step := Link{Step: StepImport}
	joined := condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionJoined).Status == metav1.ConditionTrue
	switch imported, made := condition(mc.Status.Conditions, importer.Condition), siteOfCluster(mc); {
	case join.Live(mc):
	case imported.Reason == importer.ReasonFailed:
		return step.is(rollout.Failed, imported.Message, "correct the auto-import-secret in namespace "+mc.Name+", or run axle import "+mc.Name)
	case imported.Reason == importer.ReasonImporting:
		return step.is(rollout.Progressing, imported.Message, agentLogs)
	case !joined && made != nil:
		return step.is(rollout.Waiting, "no agent has joined yet; it is imported when its site is installed", "axle why "+made.Arg())
	case !joined:
		return step.is(rollout.Waiting, "no agent has joined yet", "axle import "+mc.Name)
	}
	return step.ready("the agent has joined")
}

const agentLogs = "on the cluster: kubectl logs -n " + join.AgentNamespace + " deployment/" + join.AgentDeployment

func agent(mc *clusterv1.ManagedCluster) Link {
	step := Link{Step: StepAgent}
	switch available := condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available.Status {
	case metav1.ConditionTrue:
		return step.ready("online")
	case "":
		return step.is(rollout.Progressing, "the agent has not reported yet", agentLogs)
	case metav1.ConditionFalse:
		return step.is(rollout.Offline, cmp.Or(available.Message, available.Reason), "check the cluster's API server: the agent runs, and cannot use it")
	default:
		return step.is(rollout.Offline, cmp.Or(available.Message, rollout.Silent), "check the cluster's power and its route to the hub; then, "+agentLogs)
	}
}

// ClusterDetail is all that the hub knows of one cluster.
type ClusterDetail struct {
	Cluster
	// LastContact is the agent's last heartbeat, by its own clock.
	LastContact time.Time          `json:"lastContact,omitzero"`
	Conditions  []metav1.Condition `json:"conditions,omitempty"`
	Claims      map[string]string  `json:"claims,omitempty"`
	Taints      []clusterv1.Taint  `json:"taints,omitempty"`
	// Placements are the Placements and PlacementRules that have chosen it.
	Placements []Ref `json:"placements,omitempty"`
	// Workloads are what runs there, worst first.
	Workloads []Workload `json:"workloads,omitempty"`
	Gaps      Gaps       `json:"gaps,omitempty"`
}

// Cluster describes one cluster.
func (h Hub) Cluster(ctx context.Context, name string) (_ *ClusterDetail, err error) {
	r, mc := h.begin(), &clusterv1.ManagedCluster{}
	if err := r.subject(ctx, Ref{Kind: kindCluster, Name: name}, mc); err != nil {
		return nil, err
	}
	d := &ClusterDetail{Cluster: clusterOf(mc), Conditions: mc.Status.Conditions, Taints: mc.Spec.Taints, Claims: map[string]string{}}
	for _, claim := range mc.Status.ClusterClaims {
		d.Claims[claim.Name] = claim.Value
	}
	together(
		func() { d.LastContact = r.lastContact(ctx, name) },
		func() { d.Workloads, _ = r.workloads(ctx, name) },
		func() { d.Placements = r.choosers(ctx, name) },
	)
	d.Gaps, err = r.end()
	return d, err
}

func (r *reading) lastContact(ctx context.Context, cluster string) time.Time {
	var lease coordinationv1.Lease
	if r.get(ctx, client.ObjectKey{Namespace: cluster, Name: join.Lease}, &lease) && lease.Spec.RenewTime != nil {
		return lease.Spec.RenewTime.Time
	}
	return time.Time{}
}

// workloads returns what runs on a cluster, worst first, and whether the viewer may know.
func (r *reading) workloads(ctx context.Context, cluster string) ([]Workload, bool) {
	var works workv1.ManifestWorkList
	known := r.list(ctx, &works, client.InNamespace(cluster))
	workloads := make([]Workload, len(works.Items))
	for i := range works.Items {
		workloads[i] = workloadOf(&works.Items[i])
		workloads[i].Resources = resourcesOf(&works.Items[i])
	}
	slices.SortFunc(workloads, func(a, b Workload) int { return cmp.Or(rank(a.State)-rank(b.State), cmp.Compare(a.Work, b.Work)) })
	return workloads, known
}

func (r *reading) choosers(ctx context.Context, cluster string) (refs []Ref) {
	var pages clusterv1beta1.PlacementDecisionList
	r.listOwn(ctx, &pages)
	for i := range pages.Items {
		names := func(d clusterv1beta1.ClusterDecision) bool { return d.ClusterName == cluster }
		if ref, owned := placement.RefOf(&pages.Items[i]); owned && slices.ContainsFunc(pages.Items[i].Status.Decisions, names) {
			refs = append(refs, Ref(ref))
		}
	}
	slices.SortFunc(refs, compareRefs)
	return slices.Compact(refs)
}

func compareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// joinText joins the parts of a message that are not empty.
func joinText(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
