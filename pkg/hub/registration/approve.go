package registration

import (
	"context"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/hub/shard"
	"github.com/axlefleet/axle/pkg/join"
	"github.com/axlefleet/axle/pkg/kube"
)

const (
	pendingIndex           = "registration.pendingFor"
	autoAcceptedAnnotation = "open-cluster-management.io/automatically-accepted-on"
)

// approver approves the certificate requests that need no person: renewals, imports and those of trusted users.
// Any other stays pending for an administrator.
type approver struct {
	client  client.Client
	trusted []string
	events  events.EventRecorder
}

func setupApprover(ctx context.Context, mgr ctrl.Manager, replica *shard.Replica, trusted []string) error {
	err := mgr.GetFieldIndexer().IndexField(ctx, &certificatesv1.CertificateSigningRequest{}, pendingIndex, func(obj client.Object) []string {
		if !join.Pending(obj.(*certificatesv1.CertificateSigningRequest)) {
			return nil
		}
		return []string{obj.GetLabels()[clusterv1.ClusterNameLabelKey]}
	})
	if err != nil {
		return err
	}
	r := &approver{client: mgr.GetClient(), trusted: trusted, events: mgr.GetEventRecorder(eventSource)}
	b := ctrl.NewControllerManagedBy(mgr).
		Named("certificates").
		For(&clusterv1.ManagedCluster{}).
		Watches(&certificatesv1.CertificateSigningRequest{}, handler.EnqueueRequestsFromMapFunc(labelledCluster))
	_, err = replica.Build(b, shard.Work{Kind: &clusterv1.ManagedCluster{}}, reconcile.AsReconciler(mgr.GetClient(), r))
	return err
}

// Reconcile rules on a cluster's pending requests.
func (r *approver) Reconcile(ctx context.Context, cluster *clusterv1.ManagedCluster) (ctrl.Result, error) {
	pending := &certificatesv1.CertificateSigningRequestList{}
	if err := r.client.List(ctx, pending, client.MatchingFields{pendingIndex: cluster.Name}); err != nil || cluster.DeletionTimestamp != nil {
		return ctrl.Result{}, err
	}
	for i := range pending.Items {
		if err := r.consider(ctx, cluster, &pending.Items[i]); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(kube.IgnoreConflict(err))
		}
	}
	return ctrl.Result{}, nil
}

func (r *approver) consider(ctx context.Context, cluster *clusterv1.ManagedCluster, csr *certificatesv1.CertificateSigningRequest) error {
	agent, invalid := join.Applicant(csr)
	if invalid != nil {
		r.warn(cluster, csr, "InvalidCertificateRequest", invalid.Error())
		return nil // A request cannot be edited, so there is nothing to retry.
	}
	requester := csr.Spec.Username
	trusted := slices.Contains(r.trusted, requester)
	if !trusted && requester != join.User(cluster.Name, agent) && requester != importer.BootstrapUser(cluster.Name) {
		return nil
	}
	if trusted && neverJudged(cluster) {
		cluster.Spec.HubAcceptsClient = true
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, autoAcceptedAnnotation, time.Now().UTC().Format(time.RFC3339))
		return r.client.Update(ctx, cluster)
	}
	if !join.Admitted(cluster) {
		return nil
	}
	taken, err := Taken(ctx, r.client, cluster, csr, agent)
	if err != nil {
		return err
	}
	if taken {
		r.warn(cluster, csr, "NameTaken", "another agent is live under this name")
		return nil
	}
	return Approve(ctx, r.client, csr, "Approved by the hub")
}

func (r *approver) warn(cluster *clusterv1.ManagedCluster, csr *certificatesv1.CertificateSigningRequest, reason, cause string) {
	r.events.Eventf(cluster, csr, corev1.EventTypeWarning, reason, "Approve", "CertificateSigningRequest %s is not approved: %.800s", csr.Name, cause)
}

// neverJudged keeps automatic acceptance from overruling a denial.
func neverJudged(cluster *clusterv1.ManagedCluster) bool {
	return !cluster.Spec.HubAcceptsClient && !metav1.HasAnnotation(cluster.ObjectMeta, autoAcceptedAnnotation) &&
		meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) == nil
}

// Taken tells whether an agent other than the one that made a request is live as the cluster.
func Taken(ctx context.Context, c client.Reader, cluster *clusterv1.ManagedCluster, csr *certificatesv1.CertificateSigningRequest, agent string) (bool, error) {
	if !join.Live(cluster) {
		return false, nil
	}
	lease := &coordinationv1.Lease{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: join.Lease}, lease); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading the lease: %w", err)
	}
	// The original's agents do not sign the Lease, so a renewal is judged by the certificate that it came with.
	return csr.Spec.Username != join.User(cluster.Name, agent) && ptr.Deref(lease.Spec.HolderIdentity, "") != agent, nil
}

// Approve lets Kubernetes sign a request, which the caller has checked with join.Applicant.
func Approve(ctx context.Context, c client.Client, csr *certificatesv1.CertificateSigningRequest, message string) error {
	csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
		Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "ApprovedByAxle", Message: message,
	})
	if err := c.SubResource("approval").Update(ctx, csr); err != nil {
		return fmt.Errorf("approving CertificateSigningRequest %s: %w", csr.Name, err)
	}
	return nil
}
