package namespaces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	"github.com/axlefleet/axle/pkg/agent/applier"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	// guardName stands for the guardrails in the queue. No set can have it.
	guardName = ":guardrails"
	// guardGather lets a burst of sets share a pass. The API server takes up to a second to load a policy anyway.
	guardGather = 100 * time.Millisecond
	// probeInterval paces the wait for the API server to load new policies, which cannot be watched.
	probeInterval = 100 * time.Millisecond
)

var errUnguarded = errors.New("waiting for the admission policies to take effect")

// guard keeps the admission policies, for as long as the cluster has a set.
type guard struct {
	*controller
	// state is nil before the first pass, and then points to why the policies are not in force.
	state atomic.Pointer[error]

	digest   string
	policies []*unstructured.Unstructured
}

// fault is nil once the policies are in force.
func (g *guard) fault() error {
	if state := g.state.Load(); state != nil {
		return *state
	}
	return errUnguarded
}

func (g *guard) converge(ctx context.Context) error {
	err := g.apply(ctx)
	if before := g.fault(); fmt.Sprint(before) != fmt.Sprint(err) {
		g.state.Store(&err)
		g.wakeAll()
	}
	if errors.Is(err, errUnguarded) {
		return nil
	}
	return err
}

func (g *guard) apply(ctx context.Context) error {
	sets := g.sets.List()
	manifests, err := g.render(sets)
	if err != nil {
		return err
	}
	pass := g.applier.Begin(settings(guardName))
	defer pass.End()
	objects := pass.Resolve(manifests)
	if len(sets) == 0 {
		var refs []applier.Ref
		for _, o := range objects {
			if o.Err == nil {
				refs = append(refs, o.Ref)
			}
		}
		_, err := pass.Remove(ctx, refs, applier.Removal{})
		return cmp.Or(err, errUnguarded)
	}
	// The probe's binding goes last, so that its answer speaks for all.
	for _, batch := range [][]*applier.Object{objects[:len(objects)-1], objects[len(objects)-1:]} {
		if err := pass.Apply(ctx, batch).Err(); meta.IsNoMatchError(err) {
			return fmt.Errorf("the guardrails need Kubernetes 1.30 or later: %w", err)
		} else if err != nil {
			return err
		}
	}
	if g.fault() == nil {
		return nil
	}
	return g.probe(ctx)
}

func (g *guard) render(sets []*axlev1.NamespaceSet) ([]*unstructured.Unstructured, error) {
	var access []*tenantv1beta1.AccessControl
	for _, set := range sets {
		if tenant := set.Spec.Tenant; tenant != nil {
			access = append(access, &tenant.Shared.AccessControl)
		}
	}
	wanted := tenancy.GuardFor(access)
	if digest := applier.Digest(wanted); digest != g.digest {
		policies, err := wanted.Policies()
		if err != nil {
			return nil, err
		}
		g.digest, g.policies = digest, policies
	}
	manifests := make([]*unstructured.Unstructured, len(g.policies))
	for i, policy := range g.policies {
		manifests[i] = policy.DeepCopy()
	}
	return manifests, nil
}

// probe asks for something that the policies always refuse, unless a set that is ready shows that they have done so before.
func (g *guard) probe(ctx context.Context) error {
	for _, set := range g.sets.List() {
		if meta.IsStatusConditionTrue(set.Status.Conditions, conditionReady) {
			return nil
		}
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "axle-probe-", Annotations: map[string]string{tenancy.ProbeAnnotation: "true"}}}
	switch err := g.applier.Client.Create(ctx, namespace, client.DryRunAll); {
	case err == nil:
		g.queue.AddAfter(guardName, probeInterval)
		return errUnguarded
	case strings.Contains(err.Error(), tenancy.ProbeAnnotation):
		return nil
	default:
		return fmt.Errorf("trying the admission policies: %w", err)
	}
}
