package explain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	sitev1 "github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/hub/placement"
	"github.com/axlefleet/axle/pkg/rollout"
	"github.com/axlefleet/axle/pkg/site"
)

// Step names a link's place in its chain.
type Step string

// The steps of a site and its cluster, and then those of what is delivered.
const (
	StepSite     Step = "site"
	StepValidate Step = "validate"
	StepRender   Step = "render"
	StepCheck    Step = "check"
	StepApply    Step = "apply"
	StepInstall  Step = "install"
	StepHost     Step = "host"
	StepAccept   Step = "accept"
	StepImport   Step = "import"
	StepAgent    Step = "agent"

	StepSpec      Step = "spec"
	StepSource    Step = "source"
	StepPlacement Step = "placement"
	StepRollout   Step = "rollout"
	StepWork      Step = "work"
	StepObject    Step = "object"
	StepQuota     Step = "quota"
)

// Link is one thing that must hold for the subject of a chain to be ready.
type Link struct {
	Step    Step   `json:"step"`
	Object  Ref    `json:"object"`
	State   State  `json:"state"`
	Message string `json:"message"`
	// Next is what to do about it.
	Next string `json:"next,omitempty"`
}

func (l Link) is(state State, message, next string) Link {
	l.State, l.Message, l.Next = state, message, next
	return l
}

func (l Link) ready(message string) Link { return l.is(rollout.Ready, message, "") }

// unseen is a link whose status does not speak of its spec yet.
func (l Link) unseen() Link {
	return l.is(rollout.Progressing, "the hub has not seen the latest change yet",
		"if this lasts, kubectl logs -n "+deploy.HubNamespace+" deployment/"+deploy.HubName)
}

// lastBroken is the deepest link that does not hold, or nil.
func lastBroken(links []Link) *Link {
	for i := len(links) - 1; i >= 0; i-- {
		if links[i].State != rollout.Ready {
			return &links[i]
		}
	}
	return nil
}

// Chain leads from an object to the cause of its state. It ends at the first link that does not hold,
// unless that only sums up others: then it goes on into the worst of those.
type Chain struct {
	Subject Ref `json:"subject"`
	// Cluster is the cluster that was asked about, or that stands for others with the same cause.
	Cluster string `json:"cluster,omitempty"`
	State   State  `json:"state"`
	// Cause and Next are those of the deepest link that does not hold.
	Cause string `json:"cause,omitempty"`
	Next  string `json:"next,omitempty"`
	Links []Link `json:"links"`
	// Causes are all the reasons on the subject's clusters, of which the chain follows the worst.
	Causes []Cause `json:"causes,omitempty"`
	Gaps   Gaps    `json:"gaps,omitempty"`
}

// add appends links, and tells whether all of them hold.
func (c *Chain) add(links ...Link) bool {
	c.Links = append(c.Links, links...)
	return lastBroken(links) == nil
}

// Why follows an object to the cause of its state: on one cluster, if that is given, and else where it is worst.
// The kind may be any of the names in [Kinds].
func (h Hub) Why(ctx context.Context, ref Ref, cluster string) (_ *Chain, err error) {
	kind, err := KindNamed(ref.Kind)
	if err != nil {
		return nil, err
	}
	r, obj, c := h.begin(), kind.object(), &Chain{Subject: kind.Ref(ref.Namespace, ref.Name), Cluster: cluster, State: rollout.Ready}
	if err := r.subject(ctx, c.Subject, obj); err != nil {
		return nil, err
	}
	if cluster != "" {
		if err := r.checkCluster(ctx, kind, cluster); err != nil {
			return nil, err
		}
	}
	switch o := obj.(type) {
	case *axlev1.Rollout:
		return h.Why(ctx, ownerRef(o.Spec.Owner), cluster)
	case *clusterv1.ManagedCluster:
		r.followCluster(ctx, c, o)
	case *sitev1.ClusterInstance:
		r.followSite(ctx, c, o)
	case *workv1.ManifestWork:
		if c.Cluster = o.Namespace; r.followConnection(ctx, c) {
			w := workloadOf(o)
			w.Resources = resourcesOf(o)
			c.addWorkload(w, "")
		}
	default:
		if kind.delivers {
			r.followDelivery(ctx, c, obj)
		} else {
			c.add(r.placementLink(ctx, placement.Ref(c.Subject), cluster))
		}
	}
	if link := lastBroken(c.Links); link != nil {
		c.State, c.Cause, c.Next = link.State, link.Message, link.Next
	}
	c.Gaps, err = r.end()
	return c, err
}

// checkCluster refuses a cluster that does not exist, or that makes no sense to ask about.
func (r *reading) checkCluster(ctx context.Context, kind Kind, cluster string) error {
	if slices.Contains([]string{kindCluster, kindSite, kindWork}, kind.Kind) {
		return fmt.Errorf("a %s belongs to one cluster, so there is none to choose", kind.Kind)
	}
	ref := Ref{Kind: kindCluster, Name: cluster}
	if err := r.Reader.Get(ctx, ref.key(), &clusterv1.ManagedCluster{}); err != nil && client.IgnoreNotFound(err) == nil {
		return &NotFoundError{ref}
	}
	return nil
}

func (r *reading) followSite(ctx context.Context, c *Chain, ci *sitev1.ClusterInstance) {
	if !r.followProvisioning(ctx, c, ci) {
		return
	}
	if mc := (&clusterv1.ManagedCluster{}); !r.get(ctx, client.ObjectKey{Name: ci.Spec.ClusterName}, mc) || c.add(r.connection(ctx, mc)...) {
		c.add(drift(ci)...)
	}
}

// followProvisioning also asks the hosts, since an installer only says that it waits for them.
func (r *reading) followProvisioning(ctx context.Context, c *Chain, ci *sitev1.ClusterInstance) bool {
	if c.add(provisioning(ci)...) {
		return true
	}
	if lastBroken(c.Links).Step != StepInstall {
		return false
	}
	for _, m := range ci.Status.ManifestsRendered {
		host := &unstructured.Unstructured{}
		if host.SetGroupVersionKind(schema.FromAPIVersionAndKind(m.APIGroup, m.Kind)); host.GroupVersionKind().GroupKind() != site.BareMetalHost {
			continue
		}
		step := Link{Step: StepHost, Object: Ref{m.Kind, m.Namespace, m.Name}}
		if err := r.Reader.Get(ctx, step.Object.key(), host); meta.IsNoMatchError(err) || !r.note(m.Kind, client.IgnoreNotFound(err)) {
			break
		}
		kind, _, _ := unstructured.NestedString(host.Object, "status", "errorType")
		if message, _, _ := unstructured.NestedString(host.Object, "status", "errorMessage"); message != "" {
			return c.add(step.is(rollout.Failed, joinText(kind, message), "check the host's BMC address and credentials; kubectl describe "+step.Object.Arg()))
		}
	}
	return false
}

func (r *reading) followCluster(ctx context.Context, c *Chain, mc *clusterv1.ManagedCluster) {
	if !r.followJoining(ctx, c, mc) {
		return
	}
	workloads, known := r.workloads(ctx, mc.Name)
	switch {
	case !known:
	case len(workloads) == 0 || workloads[0].State == rollout.Ready:
		c.add(Link{Step: StepWork, Object: c.Subject}.ready(fmt.Sprintf("%d of %[1]d workloads are ready", len(workloads))))
	default:
		c.addWorkload(workloads[0], "axle why "+workloads[0].Owner.Arg())
	}
}

// followJoining follows a cluster's connection, or its site while that is what the connection waits for.
func (r *reading) followJoining(ctx context.Context, c *Chain, mc *clusterv1.ManagedCluster) bool {
	links, ci := r.connection(ctx, mc), &sitev1.ClusterInstance{}
	if made := siteOfCluster(mc); made != nil && lastBroken(links) != nil && r.get(ctx, made.key(), ci) && !site.Installed(&ci.Status) {
		return r.followProvisioning(ctx, c, ci)
	}
	return c.add(links...)
}

// followConnection adds the chain's cluster: one link if it is online, and else the way to the cause.
func (r *reading) followConnection(ctx context.Context, c *Chain) bool {
	mc := &clusterv1.ManagedCluster{}
	if !r.get(ctx, client.ObjectKey{Name: c.Cluster}, mc) {
		return true
	}
	if links := connection(mc); lastBroken(links) == nil {
		return c.add(links[len(links)-1])
	}
	return r.followJoining(ctx, c, mc)
}

// connection adds to an offline cluster's links when it was last heard from.
func (r *reading) connection(ctx context.Context, mc *clusterv1.ManagedCluster) []Link {
	links := connection(mc)
	if last := &links[len(links)-1]; last.State == rollout.Offline {
		if heard := r.lastContact(ctx, mc.Name); !heard.IsZero() {
			last.Message += "; last contact " + heard.UTC().Format(time.RFC3339)
		}
	}
	return links
}
