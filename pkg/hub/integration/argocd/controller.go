package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1alpha1 "github.com/axlefleet/axle/apis/tenantoperator/v1alpha1"
	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/integration/roster"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	finalizer = "tenantoperator.stakater.com/appproject"
	// ownerLabel marks a project as Axle's. It holds the UID of the Extensions that last wrote it.
	ownerLabel = "axlefleet.io/extensions"

	conditionReady = "Ready"

	reasonSynced         = "AppProjectSynced"
	reasonConfigNotFound = "IntegrationConfigNotFound"
	reasonNotInstalled   = "ArgoCDNotInstalled"
	reasonTenantNotFound = "TenantNotFound"
	reasonConflict       = "Conflict"
)

type reconciler struct{ client client.Client }

// outcome is how a pass ended.
type outcome struct {
	// namespace is where the project is, if it is in place.
	namespace       string
	reason, message string
}

func (r *reconciler) Reconcile(ctx context.Context, e *extensions) (ctrl.Result, error) {
	if !e.DeletionTimestamp.IsZero() {
		if err := r.purge(ctx, e, client.ObjectKey{}); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, kube.IgnoreConflict(r.holdDeletion(ctx, e, false))
	}
	if err := r.holdDeletion(ctx, e, e.Spec.ArgoCD.OnDeletePurgeAppProject); err != nil {
		return ctrl.Result{}, kube.IgnoreConflict(err)
	}
	done, failure := r.converge(ctx, e)
	switch {
	case apierrors.IsConflict(failure) || apierrors.IsAlreadyExists(failure):
		// The project's watch brings another pass.
		return ctrl.Result{}, nil
	case failure != nil:
		done = outcome{reason: settings.ReasonUnavailable, message: failure.Error()}
	}
	err := kube.UpdateStatus(ctx, r.client, e, func() {
		status := &e.Status.ArgoCD
		status.AppProjectState, status.ArgoNamespace = done.namespace != "", done.namespace
		kube.SetCondition(&status.Conditions, e, conditionReady, done.reason == reasonSynced, done.reason, done.message)
	})
	return ctrl.Result{}, cmp.Or(failure, kube.IgnoreConflict(err))
}

func (r *reconciler) holdDeletion(ctx context.Context, e *extensions, hold bool) error {
	return client.IgnoreNotFound(kube.SetFinalizer(ctx, r.client, e, finalizer, hold))
}

func (r *reconciler) converge(ctx context.Context, e *extensions) (outcome, error) {
	config, err := settings.Effective(ctx, r.client)
	if err != nil {
		return outcome{}, err
	}
	if config == nil || config.Spec.Integrations.ArgoCD == nil {
		return outcome{reason: reasonConfigNotFound, message: "no IntegrationConfig named " + tenantv1beta1.ConfigName + " sets spec.integrations.argocd.namespace"}, nil
	}
	name := e.Spec.TenantName
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return outcome{reason: settings.ReasonInvalidSpec, message: fmt.Sprintf("spec.tenantName: no Tenant can be named %q", name)}, nil
	}
	if first, err := r.oldest(ctx, name); err != nil || first != e.Name {
		return outcome{reason: reasonConflict, message: fmt.Sprintf("Extensions %s is older, and has the project of tenant %s", first, name)}, err
	}
	want := project{config: &config.Spec, extensions: &e.Spec, tenant: &tenantv1beta3.Tenant{}}
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, want.tenant); client.IgnoreNotFound(err) != nil {
		return outcome{}, err
	} else if err != nil || !want.tenant.DeletionTimestamp.IsZero() {
		want.tenant = nil
	}
	fleet, err := roster.Read(ctx, r.client, config, name)
	if err != nil {
		return outcome{}, err
	}
	want.namespaces = fleet.Namespaces[name]
	key := client.ObjectKey{Namespace: config.Spec.Integrations.ArgoCD.Namespace, Name: name}
	done, err := r.write(ctx, e, key, want)
	if err != nil || done.namespace == "" || settledAt(e, key) {
		return done, err
	}
	return done, r.purge(ctx, e, key)
}

// settledAt tells whether the last pass had the same project, so that none can have been left behind since.
func settledAt(e *extensions, key client.ObjectKey) bool {
	last := meta.FindStatusCondition(e.Status.ArgoCD.Conditions, conditionReady)
	return last != nil && last.ObservedGeneration == e.Generation && e.Status.ArgoCD.ArgoNamespace == key.Namespace
}

// oldest names the Extensions that counts for a tenant, if there is one.
func (r *reconciler) oldest(ctx context.Context, tenant string) (string, error) {
	var list tenantv1alpha1.ExtensionsList
	if err := r.client.List(ctx, &list, client.MatchingFields{tenantIndex: tenant}, client.UnsafeDisableDeepCopy); err != nil {
		return "", fmt.Errorf("listing Extensions: %w", err)
	}
	live := slices.DeleteFunc(list.Items, func(e extensions) bool { return !e.DeletionTimestamp.IsZero() })
	if len(live) == 0 {
		return "", nil
	}
	return slices.MinFunc(live, func(a, b extensions) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}).Name, nil
}

// write reads and updates rather than applies, since roles are one atomic list that also holds Argo CD's tokens.
func (r *reconciler) write(ctx context.Context, e *extensions, key client.ObjectKey, want project) (outcome, error) {
	missing := outcome{reason: reasonTenantNotFound, message: "there is no Tenant " + key.Name}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(projectKind)
	err := r.client.Get(ctx, key, live)
	_, ours := live.GetLabels()[ownerLabel]
	switch {
	case meta.IsNoMatchError(err):
		return outcome{reason: reasonNotInstalled, message: "the hub does not serve Argo CD's AppProject"}, nil
	case client.IgnoreNotFound(err) != nil:
		return outcome{}, fmt.Errorf("reading AppProject %s: %w", key, err)
	case !ours && want.tenant == nil:
		return missing, nil
	case !ours && err == nil:
		return outcome{reason: reasonConflict, message: fmt.Sprintf("AppProject %s was not made by Axle; to hand it over, give it the label %s=adopt", key, ownerLabel)}, nil
	}
	next := live.DeepCopy()
	next.SetNamespace(key.Namespace)
	next.SetName(key.Name)
	next.SetLabels(labels.Merge(next.GetLabels(), labels.Set{ownerLabel: string(e.UID), tenantv1beta3.TenantLabel: key.Name}))
	spec, ok := next.Object["spec"].(map[string]any)
	if !ok {
		spec = map[string]any{}
		next.Object["spec"] = spec
	}
	unfit := want.writeTo(spec)
	if !ours {
		err = r.client.Create(ctx, next)
	} else if !equality.Semantic.DeepEqual(live, next) {
		err = r.client.Update(ctx, next)
	}
	switch {
	case err != nil:
		return outcome{}, fmt.Errorf("writing AppProject %s: %w", key, err)
	case want.tenant == nil:
		return outcome{key.Namespace, missing.reason, missing.message + ", so its project has no destination and no member"}, nil
	case len(unfit) > 0:
		return outcome{key.Namespace, settings.ReasonRefused, "Argo CD cannot have members named " + kube.Names(unfit)}, nil
	}
	return outcome{key.Namespace, reasonSynced, fmt.Sprintf("AppProject %s is in place", key)}, nil
}

// purge deletes the projects of an Extensions that asks for it, but for the current one and any that another will take over.
func (r *reconciler) purge(ctx context.Context, e *extensions, current client.ObjectKey) error {
	if !e.Spec.ArgoCD.OnDeletePurgeAppProject {
		return nil
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(projectKind)
	if err := r.client.List(ctx, list, client.MatchingLabels{ownerLabel: string(e.UID)}); meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("listing AppProjects: %w", err)
	}
	for i := range list.Items {
		old := &list.Items[i]
		heir, err := r.oldest(ctx, old.GetName())
		if err == nil && client.ObjectKeyFromObject(old) != current && (heir == "" || heir == e.Name) {
			err = r.client.Delete(ctx, old, client.Preconditions{UID: new(old.GetUID())})
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", kube.Describe(projectKind.Kind, old), err)
		}
	}
	return nil
}
