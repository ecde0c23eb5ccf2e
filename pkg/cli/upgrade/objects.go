package upgrade

import (
	"crypto/sha256"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/join"
)

const (
	// namespace is the upgrades' own, since it is bound to every cluster. No tenant or cluster may have such a name.
	namespace = "open-cluster-management-upgrades"
	// upgradeLabel names the upgrade of a Placement.
	upgradeLabel = "axlefleet.io/upgrade"
)

type (
	fields = map[string]any
	items  = []any
)

// objects returns the upgrade, in the order to apply it. They are not typed, lest an apply claim every zero value.
func (o *options) objects() ([]*unstructured.Unstructured, error) {
	placement, err := o.placement()
	if err != nil {
		return nil, err
	}
	object := func(apiVersion fmt.Stringer, kind, name string, spec fields) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: fields{
			"apiVersion": apiVersion.String(), "kind": kind, "metadata": fields{"namespace": namespace, "name": name}, "spec": spec,
		}}
	}
	set := object(workv1alpha1.GroupVersion, "ManifestWorkReplicaSet", o.name, fields{
		"placementRefs": items{fields{"name": o.placementName(), "rolloutStrategy": o.strategy()}}, "manifestWorkTemplate": o.work(),
	})
	placed := object(clusterv1beta1.GroupVersion, "Placement", o.placementName(), placement)
	placed.SetLabels(map[string]string{upgradeLabel: o.name})
	if o.policy != "" {
		set.SetAnnotations(map[string]string{axlev1.RolloutPolicyAnnotation: o.policy})
	}
	return []*unstructured.Unstructured{
		{Object: fields{"apiVersion": "v1", "kind": "Namespace", "metadata": fields{"name": namespace}}},
		object(clusterv1beta2.GroupVersion, "ManagedClusterSetBinding", "global", fields{"clusterSet": "global"}),
		placed, set,
	}, nil
}

// placementName differs for each choice of clusters, so that one write to the set changes both image and clusters.
func (o *options) placementName() string {
	return fmt.Sprintf("%.54s-%.4x", o.name, sha256.Sum256(fmt.Appendf(nil, "%q %q %q", o.name, o.selector, o.canary)))
}

// placement keeps offline clusters, so that the rollout counts them and gives each its turn when it returns.
func (o *options) placement() (fields, error) {
	selector, err := metav1.ParseToLabelSelector(o.selector)
	if err != nil {
		return nil, err
	}
	selector.MatchExpressions = append(selector.MatchExpressions,
		metav1.LabelSelectorRequirement{Key: "local-cluster", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"true"}})
	// Only Axle's agent makes this claim. Another product's may have a Deployment of the same name.
	claim := fields{"matchExpressions": items{fields{"key": axlev1.ReleasesClaim, "operator": "Exists"}}}
	spec := fields{
		"predicates": items{fields{"requiredClusterSelector": fields{"labelSelector": selector, "claimSelector": claim}}},
		"tolerations": items{
			fields{"key": clusterv1.ManagedClusterTaintUnreachable, "operator": "Exists"},
			fields{"key": clusterv1.ManagedClusterTaintUnavailable, "operator": "Exists"},
		},
	}
	if o.canary == "" {
		return spec, nil
	}
	canary, err := metav1.ParseToLabelSelector(o.canary)
	group := fields{"groupName": "canary", "groupClusterSelector": fields{"labelSelector": canary}}
	spec["decisionStrategy"] = fields{"groupStrategy": fields{"decisionGroups": items{group}}}
	return spec, err
}

func (o *options) strategy() fields {
	progressive := fields{
		"maxConcurrency": intstr.Parse(o.maxConcurrency), "maxFailures": intstr.Parse(o.maxFailures),
		"minSuccessTime": o.soak.String(), "progressDeadline": fmt.Sprintf("%.0fs", o.deadline.Seconds()),
	}
	if o.canary != "" {
		progressive["mandatoryDecisionGroups"] = items{fields{"groupName": "canary"}}
	}
	return fields{"type": "Progressive", "progressive": progressive}
}

// work owns one field of the agent's Deployment, so that the rest stays as the cluster's import shaped it.
// It orphans the Deployment, so that neither its own end nor a narrower selector removes an agent.
func (o *options) work() fields {
	deployment := fields{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata": fields{"namespace": join.AgentNamespace, "name": join.AgentDeployment},
		"spec": fields{"template": fields{"spec": fields{"containers": items{fields{"name": "klusterlet", "image": o.image}}}}},
	}
	return fields{
		"workload":     fields{"manifests": items{deployment}},
		"deleteOption": fields{"propagationPolicy": workv1.DeletePropagationPolicyTypeOrphan},
		"manifestConfigs": items{fields{
			"resourceIdentifier": fields{"group": "apps", "resource": "deployments", "namespace": join.AgentNamespace, "name": join.AgentDeployment},
			"updateStrategy": fields{
				"type": workv1.UpdateStrategyTypeServerSideApply, "serverSideApply": fields{"fieldManager": "work-agent-upgrade", "force": true},
			},
		}},
	}
}
