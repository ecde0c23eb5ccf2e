package explain

import (
	"cmp"
	"context"
	"slices"
	"time"

	hivev1 "github.com/openshift/hive/apis/hive/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/site"
)

const kindSite = "ClusterInstance"

// The stages of the provisioning funnel.
const (
	StageValidated = "validated"
	StageRendered  = "rendered"
	StageApplied   = "applied"
	StageInstalled = "installed"
	StageJoined    = "joined"
	StageReady     = "ready"
)

var stages = []string{StageValidated, StageRendered, StageApplied, StageInstalled, StageJoined, StageReady}

// stageOfStep is the stage that a site lacks while that link of its chain is broken.
var stageOfStep = map[Step]string{
	StepValidate: StageValidated, StepRender: StageRendered, StepCheck: StageRendered, StepApply: StageApplied,
	StepInstall: StageInstalled, StepAccept: StageJoined, StepImport: StageJoined, StepAgent: StageReady,
}

// A site is stuck when it has been at a stage for stuckFactor times the median, and at least stuckFloor.
const (
	stuckFactor = 3
	stuckFloor  = 10 * time.Minute
)

// Site is one ClusterInstance.
type Site struct {
	Ref
	Cluster string `json:"cluster"`
	State   State  `json:"state"`
	Cause   string `json:"cause,omitempty"`
	// Stage is the first stage that it has not passed, if any, and Since is when it came to it.
	Stage string    `json:"stage,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Stuck is set if it has failed at its stage, or has been there three times as long as is usual.
	Stuck bool `json:"stuck,omitempty"`
}

// Stage is one step of the funnel.
type Stage struct {
	Name string `json:"name"`
	// Passed counts the sites that are past it, and Here those that are at it.
	Passed int `json:"passed"`
	Here   int `json:"here"`
	// MedianSeconds is how long it took those that passed.
	MedianSeconds float64 `json:"medianSeconds"`
	// Stuck are the sites that are stuck here, longest first.
	Stuck []Site `json:"stuck,omitempty"`
}

// Sites is the state of provisioning.
type Sites struct {
	Counts Counts  `json:"counts"`
	Causes []Cause `json:"causes"`
	Funnel []Stage `json:"funnel"`
	// Items is sorted by namespace and name.
	Items []Site `json:"items,omitempty"`
	Gaps  Gaps   `json:"gaps,omitempty"`
}

// Sites lists the sites, and how far they have come.
func (h Hub) Sites(ctx context.Context) (_ *Sites, err error) {
	r := h.begin()
	all, _ := r.sitesAndClusters(ctx)
	all.Gaps, err = r.end()
	return all, err
}

func (r *reading) sitesAndClusters(ctx context.Context) (*Sites, []clusterv1.ManagedCluster) {
	var instances sitev1.ClusterInstanceList
	var clusters clusterv1.ManagedClusterList
	together(func() { r.listOwn(ctx, &instances) }, func() { r.list(ctx, &clusters) })
	byName := make(map[string]*clusterv1.ManagedCluster, len(clusters.Items))
	for i := range clusters.Items {
		byName[clusters.Items[i].Name] = &clusters.Items[i]
	}
	all, took := &Sites{Counts: Counts{}, Items: make([]Site, 0, len(instances.Items))}, make([][]time.Duration, len(stages))
	for i := range instances.Items {
		ci := &instances.Items[i]
		mc := byName[ci.Spec.ClusterName]
		if !r.selectsSite(ci, mc) {
			continue
		}
		item, spans := siteOf(ci, mc)
		all.Items = append(all.Items, item)
		for stage, span := range spans {
			took[stage] = append(took[stage], span)
		}
	}
	all.tally(took, time.Now())
	return all, slices.DeleteFunc(clusters.Items, func(mc clusterv1.ManagedCluster) bool { return !r.selects(&mc) })
}

// selectsSite matches the labels of a site's cluster or, until that exists, those that the site will give it.
func (h Hub) selectsSite(ci *sitev1.ClusterInstance, mc *clusterv1.ManagedCluster) bool {
	if mc == nil {
		return h.selects(&metav1.ObjectMeta{Labels: ci.Spec.ExtraLabels[kindCluster]})
	}
	return h.selects(mc)
}

func (all *Sites) tally(took [][]time.Duration, now time.Time) {
	slices.SortFunc(all.Items, func(a, b Site) int { return compareRefs(a.Ref, b.Ref) })
	all.Funnel = make([]Stage, len(stages))
	for i, spans := range took {
		if all.Funnel[i] = (Stage{Name: stages[i], Passed: len(spans)}); len(spans) > 0 {
			slices.Sort(spans)
			all.Funnel[i].MedianSeconds = spans[len(spans)/2].Seconds()
		}
	}
	groups := grouping{}
	for i := range all.Items {
		s := &all.Items[i]
		all.Counts[s.State]++
		groups.add(s.Ref, s.State, s.Cause, s.Cluster, s.Namespace)
		at := slices.Index(stages, s.Stage)
		if at < 0 {
			continue
		}
		stage, waited := &all.Funnel[at], now.Sub(s.Since)
		slow := stage.Passed > 0 && waited > stuckFloor && waited.Seconds() > stuckFactor*stage.MedianSeconds
		stage.Here++
		if s.Stuck = s.State == rollout.Failed || slow && s.State != rollout.Paused; s.Stuck {
			stage.Stuck = append(stage.Stuck, *s)
		}
	}
	for _, stage := range all.Funnel {
		slices.SortStableFunc(stage.Stuck, func(a, b Site) int { return a.Since.Compare(b.Since) })
	}
	all.Causes = groups.causes()
}

// siteOf also returns how long each stage took that the site has passed. mc is nil if it is absent or hidden.
func siteOf(ci *sitev1.ClusterInstance, mc *clusterv1.ManagedCluster) (Site, []time.Duration) {
	s := Site{Ref: Ref{kindSite, ci.Namespace, ci.Name}, Cluster: ci.Spec.ClusterName, State: rollout.Ready}
	links, passed := provisioning(ci), len(stages)
	ended := []metav1.Condition{
		condition(ci.Status.Conditions, sitev1.ConditionValidated), condition(ci.Status.Conditions, sitev1.ConditionRenderedValidated),
		condition(ci.Status.Conditions, sitev1.ConditionApplied), condition(ci.Status.Conditions, sitev1.ConditionProvisioned),
	}
	if mc != nil && lastBroken(links) == nil {
		links = append(links, connection(mc)...)
		ended = append(ended, condition(mc.Status.Conditions, clusterv1.ManagedClusterConditionJoined))
		// Available moves with every outage, so only the first arrival is known: the agent is ready as it joins.
		ended = append(ended, ended[len(ended)-1])
	}
	if lastBroken(links) == nil {
		links = append(links, drift(ci)...)
	}
	if link := lastBroken(links); link != nil {
		s.State, s.Cause, s.Stage = link.State, link.Message, stageOfStep[link.Step]
	}
	if s.Stage != "" {
		passed = slices.Index(stages, s.Stage)
	}
	var spans []time.Duration
	since := ci.CreationTimestamp.Time
	for _, c := range ended[:min(passed, len(ended))] {
		spans = append(spans, max(c.LastTransitionTime.Sub(since), 0))
		since = since.Add(spans[len(spans)-1])
	}
	switch s.Stage {
	case "":
	case StageReady:
		s.Since = clusterOf(mc).Since
	default:
		s.Since = since
	}
	return s, spans
}

// provisioning follows a site from its validation to the end of its installation, as far as it gets.
func provisioning(ci *sitev1.ClusterInstance) (links []Link) {
	ref := Ref{kindSite, ci.Namespace, ci.Name}
	switch step := (Link{Step: StepSite, Object: ref}); {
	case ci.Status.Paused != nil:
		return []Link{step.is(rollout.Paused, ci.Status.Paused.Reason, "kubectl annotate "+ref.Arg()+" "+sitev1.PausedAnnotation+"-")}
	case ci.DeletionTimestamp != nil:
		return []Link{step.is(rollout.Progressing, joinText("it is being deleted", manifestFault(ci)), "kubectl describe "+ref.Arg())}
	case ci.Status.Reinstall != nil:
		for _, c := range ci.Status.Reinstall.Conditions {
			if c.Reason == sitev1.ReasonFailed || c.Reason == sitev1.ReasonTimedOut {
				return []Link{step.is(rollout.Failed, "reinstall: "+c.Message, "correct spec.reinstall, or what the message names")}
			}
		}
	}
	for _, stage := range []struct {
		step             Step
		kind, done, next string
	}{
		{StepValidate, sitev1.ConditionValidated, "the spec is valid", "correct the field or create what it names; the hub checks again by itself"},
		{StepRender, sitev1.ConditionRendered, "the templates render", "correct the template; axle render shows its output"},
		{StepCheck, sitev1.ConditionRenderedValidated, "the hub accepts the objects", "correct the site or the template that gives that object"},
		{StepApply, sitev1.ConditionApplied, "the objects are applied", "kubectl describe " + ref.Arg()},
	} {
		step := Link{Step: stage.step, Object: ref}
		switch c := condition(ci.Status.Conditions, stage.kind); {
		case c.Status == "", stage.step == StepValidate && c.ObservedGeneration != 0 && c.ObservedGeneration != ci.Generation:
			return append(links, step.unseen())
		case c.Reason == sitev1.ReasonFailed:
			return append(links, step.is(rollout.Failed, c.Message, stage.next))
		case c.Status != metav1.ConditionTrue:
			return append(links, step.is(rollout.Progressing, c.Message, stage.next))
		}
		links = append(links, step.ready(stage.done))
	}
	return append(links, installation(ci))
}

func manifestFault(ci *sitev1.ClusterInstance) string {
	for _, m := range slices.Backward(ci.Status.ManifestsRendered) {
		if m.Status != sitev1.ManifestRendered && m.Status != sitev1.ManifestSuppressed {
			return joinText("waiting for "+Ref{m.Kind, m.Namespace, m.Name}.String(), m.Message)
		}
	}
	return ""
}

func installation(ci *sitev1.ClusterInstance) Link {
	step := Link{Step: StepInstall, Object: Ref{kindSite, ci.Namespace, ci.Name}}
	if ref := ci.Status.ClusterDeploymentRef; ref != nil {
		step.Object = Ref{site.ClusterDeployment.Kind, ci.Namespace, ref.Name}
	}
	reported := func(kind hivev1.ClusterDeploymentConditionType, status corev1.ConditionStatus) string {
		for _, c := range ci.Status.DeploymentConditions {
			if c.Type == kind && c.Status == status {
				return cmp.Or(c.Message, c.Reason)
			}
		}
		return ""
	}
	provisioned, next := condition(ci.Status.Conditions, sitev1.ConditionProvisioned), "kubectl describe "+step.Object.Arg()
	switch unmet := reported(hivev1.ClusterInstallRequirementsMetClusterDeploymentCondition, corev1.ConditionFalse); {
	case site.Installed(&ci.Status):
		return step.ready("installed")
	case provisioned.Reason == sitev1.ReasonFailed:
		return step.is(rollout.Failed, joinText("the installation failed", reported(hivev1.ClusterInstallFailedClusterDeploymentCondition, corev1.ConditionTrue)), next)
	case ci.Spec.HoldInstallation:
		return step.is(rollout.Paused, "spec.holdInstallation is set", "set it to false when the site is to be installed")
	case unmet != "":
		return step.is(rollout.Waiting, joinText("the installer's requirements are not met", unmet), next)
	case provisioned.Reason == sitev1.ReasonInProgress:
		return step.is(rollout.Progressing, "it is being installed", next)
	}
	return step.is(rollout.Waiting, "no installer has begun", "check that Hive and the installer run on the hub; then, "+next)
}

func drift(ci *sitev1.ClusterInstance) []Link {
	drifted := condition(ci.Status.Conditions, sitev1.ConditionDrifted)
	if drifted.Status != metav1.ConditionTrue {
		return nil
	}
	step := Link{Step: StepObject, Object: Ref{kindSite, ci.Namespace, ci.Name}}
	return []Link{step.is(rollout.Drifted, drifted.Message, "restore the object, or change the site to match; repairing it could reinstall a host")}
}
