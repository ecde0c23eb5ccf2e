package provision

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

// A reinstall backs up, deletes and restores. What follows is an ordinary installation, and then a new import.

const (
	// importAnnotation asks for an import while it is empty. The importer sets it to "Completed".
	importAnnotation = "import.open-cluster-management.io/immediate-import"
	importCompleted  = "Completed"
)

func (p *pass) reinstallStatus() *v1alpha1.ReinstallStatus {
	if p.status.Reinstall == nil {
		p.status.Reinstall = &v1alpha1.ReinstallStatus{}
	}
	return p.status.Reinstall
}

func (p *pass) setReinstall(kind string, holds bool, reason, message string) {
	p.setCondition(&p.reinstallStatus().Conditions, kind, holds, reason, message)
}

func (p *pass) reinstalling() bool {
	return p.status.Reinstall != nil && p.status.Reinstall.InProgressGeneration != ""
}

func (p *pass) reinstallRequested() bool {
	return p.ci.Spec.Reinstall != nil && p.ci.Spec.Reinstall.Generation != p.reinstallStatus().ObservedGeneration
}

// noteInitialReinstall takes as done the request that a site is created or restored with, as from Git after a reinstall.
// Until a spec has been applied, nothing tells an old request from a new one, and the site's hosts may be live.
func (p *pass) noteInitialReinstall() {
	if !p.reinstallRequested() {
		return
	}
	if p.ci.Generation == 1 || p.status.ObservedGeneration == 0 {
		status, generation := p.status.Reinstall, p.ci.Spec.Reinstall.Generation
		status.ObservedGeneration = generation
		// In the history, so that reverting to it later is refused.
		status.History = append(status.History, v1alpha1.ReinstallHistory{Generation: generation, RequestStartTime: p.now, RequestEndTime: p.now})
	}
}

// beginReinstall checks a request and backs up. Deletion starts in a later pass, once the status has recorded that.
func (p *pass) beginReinstall(ctx context.Context) error {
	request, status := p.ci.Spec.Reinstall, p.reinstallStatus()
	// What is left of an earlier request goes; the conditions of this one keep their times.
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration != p.ci.Generation })
	refuse := func(step, reason, message string) {
		p.setReinstall(step, false, reason, message)
		p.setReinstall(v1alpha1.ConditionReinstallProcessed, false, v1alpha1.ReasonFailed, message)
		p.fail(v1alpha1.ConditionApplied, "spec.reinstall: "+message)
	}
	refusal, err := p.reinstallRefusal(ctx)
	if err != nil {
		return err
	}
	if refusal != "" {
		refuse(v1alpha1.ConditionReinstallValidated, v1alpha1.ReasonFailed, refusal)
		return nil
	}
	p.setReinstall(v1alpha1.ConditionReinstallValidated, true, v1alpha1.ReasonCompleted, "The request is valid")
	saved, identity, err := p.backUp(ctx)
	switch {
	case err != nil:
		refuse(v1alpha1.ConditionReinstallBackedUp, v1alpha1.ReasonFailed, err.Error())
		return err
	case request.PreservationMode == v1alpha1.PreserveNone:
		p.setReinstall(v1alpha1.ConditionReinstallIdentity, false, v1alpha1.ReasonPreservationNotRequired, nothingPreserved)
		p.setReinstall(v1alpha1.ConditionReinstallBackedUp, true, v1alpha1.ReasonPreservationNotRequired, nothingPreserved)
	case identity == 0 && request.PreservationMode == v1alpha1.PreserveClusterIdentity:
		p.setReinstall(v1alpha1.ConditionReinstallIdentity, false, v1alpha1.ReasonDataUnavailable, noIdentity)
		refuse(v1alpha1.ConditionReinstallBackedUp, v1alpha1.ReasonFailed, noIdentity)
		return nil
	default:
		if identity == 0 {
			p.setReinstall(v1alpha1.ConditionReinstallIdentity, false, v1alpha1.ReasonDataUnavailable, noIdentity)
		} else {
			p.setReinstall(v1alpha1.ConditionReinstallIdentity, true, v1alpha1.ReasonDataAvailable, fmt.Sprintf("Objects of the cluster's identity: %d", identity))
		}
		p.setReinstall(v1alpha1.ConditionReinstallBackedUp, true, v1alpha1.ReasonCompleted, fmt.Sprintf("Objects backed up: %d", saved))
	}
	status.InProgressGeneration, status.RequestStartTime, status.RequestEndTime = request.Generation, new(p.now), nil
	p.setReinstall(v1alpha1.ConditionReinstallProcessed, false, v1alpha1.ReasonInProgress, "Reinstalling")
	p.setCondition(&p.status.Conditions, v1alpha1.ConditionApplied, false, v1alpha1.ReasonInProgress, "Reinstalling")
	p.again(0)
	return nil
}

func (p *pass) reinstallRefusal(ctx context.Context) (string, error) {
	generation := p.ci.Spec.Reinstall.Generation
	if slices.ContainsFunc(p.reinstallStatus().History, func(h v1alpha1.ReinstallHistory) bool { return h.Generation == generation }) {
		return fmt.Sprintf("generation %q was used before; choose a new one", generation), nil
	}
	if metav1.HasAnnotation(p.ci.ObjectMeta, v1alpha1.FromBackupAnnotation) {
		return fmt.Sprintf("the site comes from a backup, and generation %q may have been carried out since; if it is new, remove the annotation %s",
			generation, v1alpha1.FromBackupAnnotation), nil
	}
	for _, namespace := range site.SharedNamespaces {
		p.reads(coreKey("ConfigMap", namespace, settingsName))
		settings := &corev1.ConfigMap{}
		if err := p.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: settingsName}, settings); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		if allowed, _ := strconv.ParseBool(settings.Data[allowReinstall]); allowed {
			return "", nil
		}
	}
	return fmt.Sprintf(`reinstalls are off; set %s: "true" in ConfigMap %s/%s`, allowReinstall, deploy.HubNamespace, settingsName), nil
}

// continueReinstall deletes all but the ManagedCluster, restores, and makes the site one that is not installed.
func (p *pass) continueReinstall(ctx context.Context) error {
	kept := func(key site.Key) bool { return key.GroupKind == site.ManagedCluster }
	removals := slices.DeleteFunc(site.Owned(p.ci, p.inventory, p.live), func(r site.Removal) bool { return kept(r.Key) })
	for i := range removals {
		removals[i].Release = false // The request is the user's word that they are to go.
	}
	switch waiting, err := p.tearDown(ctx, removals, kept); {
	case err != nil:
		p.setReinstall(v1alpha1.ConditionReinstallDeleted, false, v1alpha1.ReasonFailed, err.Error())
		return err
	case p.status.Paused != nil:
		p.setReinstall(v1alpha1.ConditionReinstallDeleted, false, v1alpha1.ReasonTimedOut, waiting)
		return nil
	case waiting != "":
		p.setReinstall(v1alpha1.ConditionReinstallDeleted, false, v1alpha1.ReasonInProgress, waiting)
		return nil
	}
	p.setReinstall(v1alpha1.ConditionReinstallDeleted, true, v1alpha1.ReasonCompleted, "The rendered objects are deleted")
	switch restored, err := p.restore(ctx); {
	case err != nil:
		p.setReinstall(v1alpha1.ConditionReinstallRestored, false, v1alpha1.ReasonFailed, err.Error())
		return err
	case restored == 0:
		p.setReinstall(v1alpha1.ConditionReinstallRestored, true, v1alpha1.ReasonPreservationNotRequired, nothingPreserved)
	default:
		p.setReinstall(v1alpha1.ConditionReinstallRestored, true, v1alpha1.ReasonCompleted, fmt.Sprintf("Objects restored: %d", restored))
	}
	p.finishReinstall()
	return nil
}

func (p *pass) finishReinstall() {
	status := p.status.Reinstall
	status.History = append(status.History, v1alpha1.ReinstallHistory{
		Generation: status.InProgressGeneration, RequestStartTime: ptr.Deref(status.RequestStartTime, p.now), RequestEndTime: p.now,
		ClusterInstanceSpecDiff: specDiff(p.ci),
	})
	status.ObservedGeneration, status.InProgressGeneration, status.RequestEndTime = status.InProgressGeneration, "", new(p.now)
	p.setReinstall(v1alpha1.ConditionReinstallProcessed, true, v1alpha1.ReasonCompleted, "The site is ready to be installed again")
	p.setReinstall(v1alpha1.ConditionReinstallReimported, false, v1alpha1.ReasonInitialized, "Waiting for the installation")
	meta.RemoveStatusCondition(&p.status.Conditions, v1alpha1.ConditionProvisioned)
	p.status.DeploymentConditions, p.status.ClusterDeploymentRef = nil, nil
	p.trackInstall()
	p.again(0)
}

// specDiff compares the spec with the one last applied. It is empty if that was not recorded.
func specDiff(ci *v1alpha1.ClusterInstance) string {
	spec, err := json.Marshal(ci.Spec)
	if err != nil {
		return ""
	}
	diff, err := jsonpatch.CreateMergePatch([]byte(ci.Annotations[v1alpha1.LastObservedSpecAnnotation]), spec)
	if err != nil {
		return ""
	}
	return kube.Message(string(diff))
}

// reimport asks for a reinstalled cluster to be imported, since its ManagedCluster still shows the first import's success.
func (p *pass) reimport(ctx context.Context) error {
	if p.status.Reinstall == nil || !site.Installed(p.status) {
		return nil
	}
	step := meta.FindStatusCondition(p.status.Reinstall.Conditions, v1alpha1.ConditionReinstallReimported)
	key := site.Key{GroupKind: site.ManagedCluster, Name: p.ci.Spec.ClusterName}
	switch cluster := p.live[key]; {
	case step == nil || step.Status == metav1.ConditionTrue:
	case cluster == nil:
		p.setReinstall(step.Type, true, v1alpha1.ReasonCompleted, "The site has no ManagedCluster to import")
	case step.Reason != v1alpha1.ReasonReimportInitiated:
		err := p.objects.write(key, "", func() (*unstructured.Unstructured, error) {
			return cluster.Unstructured, patchMetadata(ctx, p.client, cluster.Unstructured, map[string]any{"annotations": map[string]string{importAnnotation: ""}})
		})
		if err != nil {
			return fmt.Errorf("asking for the import of %s: %w", key, err)
		}
		p.setReinstall(step.Type, false, v1alpha1.ReasonReimportInitiated, "Waiting for the import")
	case cluster.GetAnnotations()[importAnnotation] == importCompleted:
		p.setReinstall(step.Type, true, v1alpha1.ReasonCompleted, "The cluster is imported again")
	}
	return nil
}
