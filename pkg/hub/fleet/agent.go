package fleet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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

// installAgent hands the importer a handle's kubeconfig, once for each redeployAgentGeneration, and says what went wrong.
func (r *clusterReconciler) installAgent(ctx context.Context, handle *fleetv1.Cluster, managed *clusterv1.ManagedCluster, status *fleetv1.ClusterStatus) error {
	spec := &handle.Spec
	switch {
	case attachedTo(handle) == localCluster:
		return nil
	case attachedTo(handle) != "" && spec.KubeConfigSecret != "":
		return errors.New("spec.kubeConfigSecret: a Cluster that is attached to an existing ManagedCluster does not install its agent")
	case spec.KubeConfigSecret == "" && spec.RedeployAgentGeneration != 0:
		return errors.New("spec.redeployAgentGeneration: the hub can only install the agent through spec.kubeConfigSecret")
	}
	if err := refuseAgentShape(spec); err != nil || spec.KubeConfigSecret == "" || !join.Admitted(managed) {
		return err
	}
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

// refuseAgentShape names the fields that would shape Fleet's agent. The klusterlet's Deployment is the same on every cluster.
func refuseAgentShape(spec *fleetv1.ClusterSpec) error {
	set := map[string]bool{
		"agentEnvVars": len(spec.AgentEnvVars) > 0, "agentTolerations": len(spec.AgentTolerations) > 0, "agentAffinity": spec.AgentAffinity != nil,
		"agentResources": spec.AgentResources != nil, "agentPullSecrets": len(spec.AgentPullSecrets) > 0, "privateRepoURL": spec.PrivateRepoURL != "",
		"agentSchedulingCustomization": spec.AgentSchedulingCustomization != nil, "hostNetwork": spec.HostNetwork != nil && *spec.HostNetwork,
	}
	maps.DeleteFunc(set, func(_ string, isSet bool) bool { return !isSet })
	if len(set) == 0 {
		return nil
	}
	return fmt.Errorf("spec: %s: not supported; edit the manifests that axle import prints instead", strings.Join(slices.Sorted(maps.Keys(set)), ", "))
}
