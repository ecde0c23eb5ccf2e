package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	// A token with no TTL lasts until it is deleted, which takes its account with it.
	longestToken  = 10 * 365 * 24 * time.Hour
	shortestToken = 10 * time.Minute
	// answerLifetime is how long a granted registration, and the credential that answers it, are kept.
	answerLifetime = time.Hour
)

// tokenReconciler issues the credential of a ClusterRegistrationToken: an account that may only post ClusterRegistrations.
type tokenReconciler struct {
	*hub
	imports importer.Options
	config  *rest.Config
}

func (r *tokenReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-token").
		For(&fleetv1.ClusterRegistrationToken{}, edited).
		Owns(&corev1.Secret{}, builder.OnlyMetadata).
		Complete(reconciler(r.fleet, r.converge, nil))
}

func (r *tokenReconciler) converge(ctx context.Context, token *fleetv1.ClusterRegistrationToken) (time.Duration, error) {
	status, left := fleetv1.ClusterRegistrationTokenStatus{SecretName: token.Name}, time.Duration(0)
	if ttl := token.Spec.TTL.Or(0); ttl > 0 {
		status.Expires = &metav1.Time{Time: token.CreationTimestamp.Add(ttl).Truncate(time.Second)}
		if left = time.Until(status.Expires.Time); left <= 0 {
			return 0, client.IgnoreNotFound(r.fleet.Delete(ctx, token))
		}
	}
	secret, err := r.secrets.find(ctx, token.Namespace, token.Name)
	switch {
	case err != nil || !token.DeletionTimestamp.IsZero():
		return 0, err
	case secret == nil:
		err = r.issue(ctx, token, left)
	case !metav1.IsControlledBy(secret, token):
		err = fmt.Errorf("%s %w", kube.Describe("Secret", secret), errTaken)
	}
	if err != nil {
		return 0, err
	}
	return left, kube.UpdateStatus(ctx, r.fleet, token, func() { token.Status = status })
}

func tokenAccount(token client.Object) rbacv1.Subject {
	return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: token.GetNamespace(), Name: bundle.JoinName("registration", string(token.GetUID()))}
}

func (r *tokenReconciler) issue(ctx context.Context, token *fleetv1.ClusterRegistrationToken, left time.Duration) error {
	subject := tokenAccount(token)
	owned := ownedMeta(token, "ClusterRegistrationToken", subject.Name)
	account := &corev1.ServiceAccount{ObjectMeta: *owned.DeepCopy()}
	rule := rbacv1.PolicyRule{APIGroups: []string{fleetv1.GroupVersion.Group}, Resources: []string{"clusterregistrations"}, Verbs: []string{"create"}}
	if err := errors.Join(client.IgnoreAlreadyExists(r.client.Create(ctx, account)), r.grant(ctx, owned, rule, subject)); err != nil {
		return err
	}
	if left == 0 {
		left = longestToken
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(min(max(left, shortestToken), longestToken).Seconds()))}}
	if err := r.client.SubResource("token").Create(ctx, account, request); err != nil {
		return err
	}
	values, err := r.values(token, request.Status.Token)
	if err != nil {
		return err
	}
	return r.client.Create(ctx, &corev1.Secret{
		ObjectMeta: ownedMeta(token, "ClusterRegistrationToken", token.Name),
		Type:       "fleet.cattle.io/cluster-registration-values",
		Data:       map[string][]byte{"values": values},
	})
}

func (r *tokenReconciler) values(token *fleetv1.ClusterRegistrationToken, bearer string) ([]byte, error) {
	endpoint, err := r.imports.Endpoint(r.config)
	if err != nil {
		return nil, err
	}
	text, err := endpoint.Kubeconfig(bearer)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(text)
	if err != nil {
		return nil, err
	}
	return yaml.Marshal(bundle.RegistrationValues{
		APIServerURL: config.Host, APIServerCA: string(config.CAData), Token: bearer, TokenName: token.Name,
		ClusterNamespace: token.Namespace, SystemRegistrationNamespace: token.Namespace,
	})
}

func ownedMeta(owner client.Object, kind, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), Name: name,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, fleetv1.GroupVersion.WithKind(kind))},
	}
}

// grant makes a Role with one rule, and binds it.
func (h *hub) grant(ctx context.Context, owned metav1.ObjectMeta, rule rbacv1.PolicyRule, subjects ...rbacv1.Subject) error {
	if err := h.client.Create(ctx, &rbacv1.Role{ObjectMeta: *owned.DeepCopy(), Rules: []rbacv1.PolicyRule{rule}}); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return client.IgnoreAlreadyExists(h.client.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: owned, Subjects: subjects, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: owned.Name},
	}))
}

// registrationReconciler answers a ClusterRegistration with a Cluster, and that cluster's import manifests.
// Every token of the workspace may read the answer, but only the requester can work out its name.
type registrationReconciler struct{ *hub }

func (r *registrationReconciler) setup(mgr ctrl.Manager) error {
	waiting := func(ctx context.Context, secret client.Object) []reconcile.Request {
		if importer.SecretKey(secret.GetNamespace()) != client.ObjectKeyFromObject(secret) {
			return nil
		}
		return r.requests(ctx, &fleetv1.ClusterRegistrationList{}, func(obj client.Object) bool {
			registration, ok := obj.(*fleetv1.ClusterRegistration)
			return ok && !registration.Status.Granted
		})
	}
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-registration").
		For(&fleetv1.ClusterRegistration{}, edited).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(waiting), builder.OnlyMetadata).
		Complete(reconciler(r.fleet, r.converge, nil))
}

func (r *registrationReconciler) converge(ctx context.Context, registration *fleetv1.ClusterRegistration) (time.Duration, error) {
	left := time.Until(registration.CreationTimestamp.Add(answerLifetime))
	if left <= 0 {
		return 0, client.IgnoreNotFound(r.fleet.Delete(ctx, registration))
	} else if registration.Status.Granted {
		return left, nil
	}
	handle, err := r.handleFor(ctx, registration)
	if err != nil {
		return 0, err
	}
	key := importer.SecretKey(managedName(handle))
	manifests, err := r.secrets.find(ctx, key.Namespace, key.Name)
	if manifests != nil {
		r.secrets.read.drop(key)
		err = r.answer(ctx, registration, manifests)
	}
	if err != nil {
		return 0, err
	}
	return left, kube.UpdateStatus(ctx, r.fleet, registration, func() {
		registration.Status = fleetv1.ClusterRegistrationStatus{ClusterName: handle.Name, Granted: manifests != nil}
	})
}

// handleFor finds or makes the Cluster with a registration's ID. It is never one that is attached to an existing cluster.
func (r *registrationReconciler) handleFor(ctx context.Context, registration *fleetv1.ClusterRegistration) (*fleetv1.Cluster, error) {
	var handles fleetv1.ClusterList
	if err := r.fleet.List(ctx, &handles, client.InNamespace(registration.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	id := registration.Spec.ClientID
	if i := slices.IndexFunc(handles.Items, func(c fleetv1.Cluster) bool { return c.Spec.ClientID == id && attachedTo(&c) == "" }); i >= 0 {
		return &handles.Items[i], nil
	}
	labels := maps.Clone(registration.Spec.ClusterLabels)
	maps.DeleteFunc(labels, func(key, _ string) bool {
		return strings.HasPrefix(key, "fleet.cattle.io/") || strings.HasPrefix(key, "management.cattle.io/")
	})
	handle := &fleetv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: registration.Namespace, Name: "cluster-" + bundle.Digest([]byte(id))[:12], Labels: labels},
		Spec:       fleetv1.ClusterSpec{ClientID: id},
	}
	if err := r.fleet.Create(ctx, handle); err != nil {
		return nil, fmt.Errorf("making Cluster %s: %s", handle.Name, err.Error())
	}
	return handle, nil
}

func (r *registrationReconciler) answer(ctx context.Context, registration *fleetv1.ClusterRegistration, manifests *corev1.Secret) error {
	var tokens fleetv1.ClusterRegistrationTokenList
	if err := r.fleet.List(ctx, &tokens, client.InNamespace(registration.Namespace)); err != nil {
		return err
	}
	var accounts []rbacv1.Subject
	for i := range tokens.Items {
		accounts = append(accounts, tokenAccount(&tokens.Items[i]))
	}
	name := bundle.AnswerName(&registration.Spec)
	owned := ownedMeta(registration, "ClusterRegistration", name)
	secret := &corev1.Secret{ObjectMeta: *owned.DeepCopy(), Data: map[string][]byte{bundle.AnswerClusterKey: []byte(manifests.Namespace)}}
	maps.Copy(secret.Data, manifests.Data)
	if err := r.client.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return r.grant(ctx, owned, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{name}, Verbs: []string{"get"}}, accounts...)
}
