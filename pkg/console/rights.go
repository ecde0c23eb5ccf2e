package console

import (
	"context"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// rightsLife is how long a change to a viewer's rights can go unnoticed in what they read.
const rightsLife = 10 * time.Second

// rights decides what a viewer may read of the shared cache. Only the API server ever says yes.
type rights struct {
	identity rest.ImpersonationConfig
	// client is the viewer's, and bindings the console's.
	client   client.Client
	bindings client.Reader
	answers  memo[authorizationv1.ResourceAttributes, bool]
	leads    memo[struct{}, leads]
}

// leads are where a viewer may have rights that do not hold everywhere. A fleet has too many names to ask about each.
type leads struct{ namespaces, names sets.Set[string] }

// may is an explain.Permission.
func (r *rights) may(ctx context.Context, resource schema.GroupResource, namespace, name string) bool {
	question := authorizationv1.ResourceAttributes{Verb: "list", Group: resource.Group, Resource: resource.Resource}
	if name != "" {
		question.Verb = "get"
	}
	if everywhere := r.ask(ctx, question); everywhere || namespace == "" && name == "" {
		return everywhere
	}
	found := r.leads.get(struct{}{}, rightsLife, func() leads { return r.findLeads(ctx) })
	question.Namespace, question.Name = namespace, name
	return (found.namespaces.Has(namespace) || found.names.Has(name)) && r.ask(ctx, question)
}

func (r *rights) ask(ctx context.Context, question authorizationv1.ResourceAttributes) bool {
	return r.answers.get(question, rightsLife, func() bool {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: new(question)}}
		r.review(ctx, review)
		return review.Status.Allowed
	})
}

// review leaves the status empty, which grants nothing, if it fails. It outlives the request, since others share the answer.
func (r *rights) review(ctx context.Context, review client.Object) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := r.client.Create(ctx, review); err != nil {
		log.FromContext(ctx).Error(err, "Cannot review a viewer's rights", "user", r.identity.UserName)
	}
}

func (r *rights) findLeads(ctx context.Context) leads {
	found := leads{sets.New[string](), sets.New[string]()}
	// The rules of any one namespace include those that hold in the whole cluster.
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: metav1.NamespaceDefault}}
	r.review(ctx, review)
	for _, rule := range review.Status.ResourceRules {
		found.names.Insert(rule.ResourceNames...)
	}
	var bindings rbacv1.RoleBindingList
	if err := r.bindings.List(ctx, &bindings, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list RoleBindings")
	}
	for i := range bindings.Items {
		if slices.ContainsFunc(bindings.Items[i].Subjects, r.is) {
			found.namespaces.Insert(bindings.Items[i].Namespace)
		}
	}
	return found
}

func (r *rights) is(subject rbacv1.Subject) bool {
	if subject.Kind == rbacv1.GroupKind {
		return subject.Name == "system:authenticated" || slices.Contains(r.identity.Groups, subject.Name)
	}
	return subject.Kind == rbacv1.UserKind && subject.Name == r.identity.UserName
}
