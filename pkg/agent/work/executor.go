package work

import (
	"context"
	"fmt"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/pkg/agent/applier"
)

// rightsTTL is how long a grant is believed. Writes are impersonated, so only reads and removals rest on it.
const rightsTTL = time.Minute

// rights checks what impersonation cannot: the agent's watches read, and it removes, on an executor's behalf.
type rights struct {
	spoke   client.Client
	granted *cache.Expiring
}

type right struct {
	user, verb string
	ref        applier.Ref
}

func newRights(spoke client.Client) *rights { return &rights{spoke, cache.NewExpiring()} }

// check fails the objects on which an executor lacks a right that their settings need.
func (r *rights) check(ctx context.Context, executor string, objects []*applier.Object) {
	if executor == "" {
		return
	}
	for _, o := range objects {
		verbs := []string{"get", "create", "update", "patch", "delete"}
		if o.Strategy == workv1.UpdateStrategyTypeReadOnly {
			verbs = verbs[:1]
		} else if o.Keep {
			verbs = verbs[:4]
		}
		for _, verb := range verbs {
			if o.Err == nil {
				o.Err = r.require(ctx, right{executor, verb, o.Ref})
			}
		}
	}
}

func (r *rights) require(ctx context.Context, needed right) error {
	if _, ok := r.granted.Get(needed); ok {
		return nil
	}
	namespace, _, err := serviceaccount.SplitUsername(needed.user)
	if err != nil {
		return fmt.Errorf("spec.executor.subject.serviceAccount: %w", err)
	}
	ref := needed.ref
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   needed.user,
		Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated),
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: needed.verb, Group: ref.Group, Version: ref.Version, Resource: ref.Resource, Namespace: ref.Namespace, Name: ref.Name,
		},
	}}
	if err := r.spoke.Create(ctx, review); err != nil {
		return fmt.Errorf("checking the executor's rights: %w", err)
	}
	if !review.Status.Allowed {
		return fmt.Errorf("executor %s may not %s it", needed.user, needed.verb)
	}
	r.granted.Set(needed, true, rightsTTL)
	return nil
}
