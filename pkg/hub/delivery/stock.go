package delivery

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// confines tells whether a policy has limits that only an agent can hold objects to, since they depend on its cluster.
func confines(policy *axlev1.ApplyPolicy) bool {
	return policy.Adoption == axlev1.AdoptionRefuse || policy.Limits.NamespacedOnly || len(policy.Limits.Namespaces) > 0
}

// agentHold says why a cluster's agent must not be sent what the cluster wants, or is nil.
// OCM's agent runs no Release and ignores a work's policy.
func (s *site) agentHold() *rollout.Hold {
	const remedy = ": install Axle's klusterlet"
	hold := &rollout.Hold{State: rollout.Failed, Aside: true}
	switch {
	case s.runsReleases:
		return nil
	case s.joined && len(s.want.Payloads) > 0:
		hold.Cause = "the cluster's agent cannot run a Release, which charts and large manifests need" + remedy
	case s.joined && s.want.Confined:
		hold.Cause = "the cluster's agent cannot keep this content within its author's rights" + remedy
	case s.want.Confined:
		// Whichever agent joins would apply it at once.
		hold.State, hold.Cause = rollout.Offline, causeNeverConnected
	default:
		return nil
	}
	return hold
}

// forStockAgent is b with manifests for the namespaces that its policy would have had the agent create.
func (b *body) forStockAgent() (*body, error) {
	if b.Policy == "" {
		return b, nil
	}
	b.stockOnce.Do(func() { b.stock, b.stockErr = b.withNamespaces() })
	return b.stock, b.stockErr
}

func (b *body) withNamespaces() (*body, error) {
	var policy axlev1.WorkPolicy
	var spec workv1.ManifestWorkSpec
	if err := errors.Join(json.Unmarshal([]byte(b.Policy), &policy), json.Unmarshal(b.Spec, &spec)); err != nil || !policy.CreateNamespaces {
		return b, err
	}
	names, err := missingNamespaces(spec.Workload.Manifests)
	if err != nil || len(names) == 0 {
		return b, err
	}
	// A namespace is never changed or removed, by this agent or by Axle's when it takes over.
	if spec.DeleteOption == nil || spec.DeleteOption.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground {
		spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan}
	}
	if spec.DeleteOption.SelectivelyOrphan == nil {
		spec.DeleteOption.SelectivelyOrphan = &workv1.SelectivelyOrphan{}
	}
	orphans := spec.DeleteOption.SelectivelyOrphan
	for _, name := range names {
		id := workv1.ResourceIdentifier{Resource: "namespaces", Name: name}
		orphans.OrphaningRules = append(orphans.OrphaningRules, workv1.OrphaningRule(id))
		spec.ManifestConfigs = append(spec.ManifestConfigs, workv1.ManifestConfigOption{
			ResourceIdentifier: id, UpdateStrategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly},
		})
		// Older agents apply in the order given.
		spec.Workload.Manifests = append([]workv1.Manifest{{RawExtension: runtime.RawExtension{Object: &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: corev1.SchemeGroupVersion.String(), Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{axlev1.KeepAnnotation: "true"}},
		}}}}, spec.Workload.Manifests...)
	}
	return b.withSpec(spec)
}

// missingNamespaces names the namespaces that manifests use and do not hold.
func missingNamespaces(manifests []workv1.Manifest) ([]string, error) {
	used, held := sets.New[string](), sets.New("")
	for i, manifest := range manifests {
		var obj struct {
			metav1.TypeMeta `json:",inline"`
			Metadata        struct{ Namespace, Name string } `json:"metadata"`
		}
		if err := json.Unmarshal(manifest.Raw, &obj); err != nil {
			return nil, fmt.Errorf("manifest %d: %w", i, err)
		}
		if used.Insert(obj.Metadata.Namespace); obj.APIVersion == corev1.SchemeGroupVersion.String() && obj.Kind == "Namespace" {
			held.Insert(obj.Metadata.Name)
		}
	}
	return sets.List(used.Difference(held)), nil
}
