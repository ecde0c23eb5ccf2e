package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/hub/registration/importer"
	"github.com/axlefleet/axle/pkg/join"
)

// kubeconfigOf names the Secret through which a handle's agent is installed, if there is one.
func kubeconfigOf(obj client.Object) []string {
	handle, ok := obj.(*fleetv1.Cluster)
	if !ok || handle.Spec.KubeConfigSecret == "" {
		return nil
	}
	return []string{cmp.Or(handle.Spec.KubeConfigSecretNamespace, handle.Namespace) + "/" + handle.Spec.KubeConfigSecret}
}

// installAgent shapes the agent of a cluster that a handle made, installs it if there is a kubeconfig, and says what went wrong.
func (r *clusterReconciler) installAgent(ctx context.Context, handle *fleetv1.Cluster, managed *clusterv1.ManagedCluster, status *fleetv1.ClusterStatus) error {
	spec, shape := &handle.Spec, agentShape(&handle.Spec)
	switch attached := attachedTo(handle); {
	case spec.AgentSchedulingCustomization != nil:
		return errors.New("spec.agentSchedulingCustomization: not supported")
	case attached != "" && (len(shape) > 0 || spec.RedeployAgentGeneration != 0 || spec.KubeConfigSecret != "" && attached != localCluster):
		return fmt.Errorf("spec: the fields that install and shape an agent do not apply to ManagedCluster %s, which this Cluster did not make", attached)
	case attached != "" || !managed.DeletionTimestamp.IsZero():
		return nil
	case spec.KubeConfigSecret == "" && spec.RedeployAgentGeneration != 0:
		return errors.New("spec.redeployAgentGeneration: the hub can only install the agent through spec.kubeConfigSecret")
	}
	if reshape(managed, shape) {
		if err := r.fleet.Update(ctx, managed); err != nil {
			return passing{err}
		}
		status.AgentDeployedGeneration = nil
	}
	if spec.KubeConfigSecret == "" || !join.Admitted(managed) {
		return nil
	}
	return r.requestImport(ctx, handle, managed, status)
}

// requestImport hands the importer a handle's kubeconfig, once for each redeployAgentGeneration.
func (r *clusterReconciler) requestImport(ctx context.Context, handle *fleetv1.Cluster, managed *clusterv1.ManagedCluster, status *fleetv1.ClusterStatus) error {
	spec := &handle.Spec
	request, err := r.secrets.find(ctx, managed.Name, importer.AutoImportSecret)
	if done := status.AgentDeployedGeneration; err != nil || request == nil && done != nil && *done == spec.RedeployAgentGeneration {
		return err
	}
	secret, err := r.secrets.get(ctx, "spec.kubeConfigSecret", cmp.Or(spec.KubeConfigSecretNamespace, handle.Namespace), spec.KubeConfigSecret)
	if err != nil {
		return err
	}
	kubeconfig := secret.Data["value"]
	data := map[string][]byte{join.KubeconfigKey: kubeconfig}
	switch {
	case len(kubeconfig) == 0:
		return fmt.Errorf(`spec.kubeConfigSecret: Secret %s has no key "value"`, secret.Name)
	case request == nil:
		err = r.client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: managed.Name, Name: importer.AutoImportSecret}, Data: data})
	case !bytes.Equal(request.Data[join.KubeconfigKey], kubeconfig):
		err = r.client.Update(ctx, &corev1.Secret{ObjectMeta: *request.ObjectMeta.DeepCopy(), Data: data})
	}
	if client.IgnoreAlreadyExists(err) != nil {
		return passing{fmt.Errorf("asking for the import: %w", err)}
	}
	status.AgentDeployedGeneration = new(spec.RedeployAgentGeneration)
	if c := meta.FindStatusCondition(managed.Status.Conditions, importer.Condition); c != nil && c.Reason == importer.ReasonFailed {
		return errors.New("installing the agent: " + c.Message)
	}
	return nil
}

// agentShape gives the annotations by which the importer shapes the agent's pod as a handle asks.
func agentShape(spec *fleetv1.ClusterSpec) map[string]string {
	pod := corev1.PodSpec{
		Containers:  []corev1.Container{{Name: join.AgentDeployment, Env: spec.AgentEnvVars}},
		Tolerations: spec.AgentTolerations, Affinity: spec.AgentAffinity, ImagePullSecrets: spec.AgentPullSecrets,
	}
	if spec.AgentResources != nil {
		pod.Containers[0].Resources = *spec.AgentResources
	}
	if spec.HostNetwork != nil && *spec.HostNetwork {
		pod.HostNetwork, pod.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
	}
	shape := map[string]string{}
	if !equality.Semantic.DeepEqual(pod, corev1.PodSpec{Containers: []corev1.Container{{Name: join.AgentDeployment}}}) {
		patch, _ := json.Marshal(pod) // A PodSpec always encodes.
		shape[importer.PodAnnotation] = string(patch)
	}
	if spec.PrivateRepoURL != "" {
		shape[importer.RegistryAnnotation] = spec.PrivateRepoURL
	}
	return shape
}

// reshape brings a ManagedCluster's annotations in line with shape, and tells whether that changed them.
func reshape(managed *clusterv1.ManagedCluster, shape map[string]string) bool {
	before := maps.Clone(managed.Annotations)
	delete(managed.Annotations, importer.PodAnnotation)
	delete(managed.Annotations, importer.RegistryAnnotation)
	for key, value := range shape {
		metav1.SetMetaDataAnnotation(&managed.ObjectMeta, key, value)
	}
	return !maps.Equal(before, managed.Annotations)
}
