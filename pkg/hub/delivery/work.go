package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// The annotations of a work hold all that a rollout knows of a cluster, so that it needs no write of its own.
const (
	// OwnerAnnotation names the owner of a work, as "Kind.group/namespace/name".
	OwnerAnnotation = "axlefleet.io/owner"
	// RevisionAnnotation names the revision that last changed a work.
	RevisionAnnotation = "axlefleet.io/revision"

	contentAnnotation  = "axlefleet.io/content"
	payloadsAnnotation = "axlefleet.io/payloads"
	sentAnnotation     = "axlefleet.io/sent"
	// generationAnnotation is the generation that the engine's write gave. A later one is somebody's edit.
	generationAnnotation = "axlefleet.io/generation"

	ownerIndex = "delivery.owner"
	// acceptMetadata spares the server from sending a work back whole.
	acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
)

var replicaSetKind = schema.GroupKind{Group: workv1alpha1.GroupName, Kind: "ManifestWorkReplicaSet"}

// ownerOf also recognises the works of OCM's own replica sets, so that Axle takes them over in place.
func ownerOf(work client.Object) (ownerKey, bool) {
	if text, ok := work.GetAnnotations()[OwnerAnnotation]; ok {
		return parseOwnerKey(text)
	}
	namespace, name, ok := strings.Cut(work.GetLabels()[workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey], ".")
	return ownerKey{replicaSetKind, types.NamespacedName{Namespace: namespace, Name: name}}, ok
}

func indexOwner(work client.Object) []string {
	if key, ok := ownerOf(work); ok {
		return []string{key.String()}
	}
	return nil
}

// hasSpec tells whether a work holds the spec of b, as the engine wrote it.
func hasSpec(work *workv1.ManifestWork, b *body) bool {
	written, _ := strconv.ParseInt(work.Annotations[generationAnnotation], 10, 64) // Unreadable means edited.
	return work.Annotations[contentAnnotation] == b.SpecHash && work.Generation <= written
}

func carries(work *workv1.ManifestWork, b *body) bool {
	return work != nil && hasSpec(work, b) && work.Annotations[axlev1.WorkPolicyAnnotation] == b.Policy
}

// health is what an agent says of the current generation of a work.
type health struct {
	state   rollout.State
	cause   string
	since   time.Time
	applied bool
}

func healthOf(work *workv1.ManifestWork) health {
	current := func(kind string) metav1.Condition {
		if c := meta.FindStatusCondition(work.Status.Conditions, kind); c != nil && c.ObservedGeneration == work.Generation {
			return *c
		}
		return metav1.Condition{}
	}
	const yes, no = metav1.ConditionTrue, metav1.ConditionFalse
	applied, progressing, degraded := current(workv1.WorkApplied), current(workv1.WorkProgressing), current(workv1.WorkDegraded)
	if meta.FindStatusCondition(work.Status.Conditions, workv1.WorkProgressing) == nil {
		// OCM's agent reports no health without a condition rule, so all that can be known is whether the objects exist.
		progressing = current(workv1.WorkAvailable)
		progressing.Status = map[metav1.ConditionStatus]metav1.ConditionStatus{yes: no}[progressing.Status]
	}
	h := health{state: rollout.Progressing, applied: applied.Status == yes}
	h.since, _ = time.Parse(time.RFC3339Nano, work.Annotations[sentAnnotation]) // Without it, the agent's time serves.
	if progressing.LastTransitionTime.After(h.since) {
		h.since = progressing.LastTransitionTime.Time
	}
	switch drifted := current(axlev1.WorkDrifted); {
	case progressing.Status == yes && degraded.Status == yes:
		h.state, h.cause = rollout.Failed, cmp.Or(degraded.Message, degraded.Reason)
	case progressing.Status != yes && applied.Status == no:
		h.state, h.cause = rollout.Failed, applyFailure(work, applied)
	case progressing.Status != no || !h.applied:
		h.cause = cmp.Or(progressing.Message, rollout.Unreported)
	case drifted.Status == yes:
		h.state, h.cause = rollout.Drifted, drifted.Message
	default:
		h.state = rollout.Ready
	}
	return h
}

// applyFailure prefers the first manifest's own error to the work's summary.
func applyFailure(work *workv1.ManifestWork, applied metav1.Condition) string {
	for _, manifest := range work.Status.ResourceStatus.Manifests {
		if c := meta.FindStatusCondition(manifest.Conditions, workv1.ManifestApplied); c != nil && c.Status == metav1.ConditionFalse {
			id := manifest.ResourceMeta
			return fmt.Sprintf("%s %s: %s", id.Kind, strings.TrimPrefix(id.Namespace+"/"+id.Name, "/"), c.Message)
		}
	}
	return cmp.Or(applied.Message, applied.Reason)
}

// nextWork is the metadata of a site's work once it has been sent what it wants.
func (p *pass) nextWork(s *site) *workv1.ManifestWork {
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: p.WorkName}}
	if s.work != nil {
		work.ObjectMeta, work.Status = *s.work.ObjectMeta.DeepCopy(), s.work.Status
	}
	if s.work == nil || !hasSpec(s.work, s.want) {
		work.Generation++
	}
	work.Labels = p.labelsFor(s)
	for key, value := range map[string]string{
		OwnerAnnotation:             p.key.String(),
		RevisionAnnotation:          p.revision,
		contentAnnotation:           s.want.SpecHash,
		generationAnnotation:        strconv.FormatInt(work.Generation, 10),
		sentAnnotation:              time.Now().UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano),
		payloadsAnnotation:          strings.Join(s.want.Payloads, ","),
		axlev1.WorkPolicyAnnotation: s.want.Policy,
	} {
		if metav1.SetMetaDataAnnotation(&work.ObjectMeta, key, value); value == "" {
			delete(work.Annotations, key)
		}
	}
	// This saves the agent a write. Without an agent to remove it, the finalizer would only be in the way.
	if s.online() && s.runsReleases && !slices.Contains(work.Finalizers, workv1.ManifestWorkFinalizer) {
		work.Finalizers = append(work.Finalizers, workv1.ManifestWorkFinalizer)
	}
	return work
}

// labelsFor keeps the labels that others have put on the work.
func (p *pass) labelsFor(s *site) map[string]string {
	labels := map[string]string{}
	if s.work != nil {
		maps.Copy(labels, s.work.Labels)
	}
	maps.Copy(labels, p.Labels)
	maps.Copy(labels, p.Targets[s.name].Labels)
	if hold := p.Targets[s.name].HoldRepair; hold || labels[axlev1.HoldRepairLabel] != "" {
		labels[axlev1.HoldRepairLabel] = strconv.FormatBool(hold)
	}
	return labels
}

// repairChanges tells whether a work must be told to hold or resume its repairs.
func (p *pass) repairChanges(s *site) bool {
	return p.Frozen == nil && s.work != nil && s.accepted && !s.removing && !s.expired &&
		p.Targets[s.name].HoldRepair != (s.work.Labels[axlev1.HoldRepairLabel] == "true")
}

func (p *pass) lacksLabels(s *site) bool {
	own := p.Targets[s.name].Labels
	for key, value := range own {
		if s.work.Labels[key] != value {
			return true
		}
	}
	for key, value := range p.Labels {
		if _, overridden := own[key]; !overridden && s.work.Labels[key] != value {
			return true
		}
	}
	return false
}

// send writes a work in one request, from a spec that was encoded once for all clusters.
func (p *pass) send(ctx context.Context, s *site) (*workv1.ManifestWork, error) {
	work := p.nextWork(s)
	wire := struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            json.RawMessage   `json:"spec"`
	}{metav1.TypeMeta{APIVersion: workv1.GroupVersion.String(), Kind: "ManifestWork"}, work.ObjectMeta, s.want.Spec}
	request := p.engine.works.Post()
	if s.work != nil {
		// One empty entry clears managedFields. Nobody shares the spec, and tracking it is much of an update's cost.
		request, wire.Metadata.ManagedFields = p.engine.works.Put().Name(work.Name), []metav1.ManagedFieldsEntry{{}}
	}
	return work, write(ctx, request.SetHeader("Content-Type", runtime.ContentTypeJSON), wire, work)
}

func (p *pass) relabel(ctx context.Context, s *site) (*workv1.ManifestWork, error) {
	work := &workv1.ManifestWork{ObjectMeta: *s.work.ObjectMeta.DeepCopy(), Status: s.work.Status}
	work.Labels = p.labelsFor(s)
	patch := map[string]any{"metadata": map[string]any{"labels": work.Labels, "resourceVersion": work.ResourceVersion}}
	return work, write(ctx, p.engine.works.Patch(types.MergePatchType).Name(work.Name), patch, work)
}

// write sends content, and gives work the identity that the server answers with.
func write(ctx context.Context, request *rest.Request, content any, work *workv1.ManifestWork) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	result := request.Namespace(work.Namespace).Resource("manifestworks").SetHeader("Accept", acceptMetadata).Body(text).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	var answer struct {
		Metadata struct {
			UID             types.UID `json:"uid"`
			ResourceVersion string    `json:"resourceVersion"`
			Generation      int64     `json:"generation"`
		} `json:"metadata"`
	}
	text, _ = result.Raw() // Its error was checked above.
	if err := json.Unmarshal(text, &answer); err != nil {
		return err
	}
	work.UID, work.ResourceVersion, work.Generation = answer.Metadata.UID, answer.Metadata.ResourceVersion, answer.Metadata.Generation
	return nil
}
