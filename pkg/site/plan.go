package site

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
)

// RestoreLabel is Velero's mark on what it restores.
const RestoreLabel = "velero.io/restore-name"

const missingHost = "is missing, and creating it again could reinstall a live host"

var (
	// installKinds start an installation when they are created.
	installKinds = []schema.GroupKind{ClusterDeployment, agentClusterInstall, imageClusterInstall, HostedCluster}
	// hostKinds can reimage a host when they are created or their spec changes.
	hostKinds = append([]schema.GroupKind{BareMetalHost, infraEnv, nodePool}, installKinds...)
	// installerFields are those of a BareMetalHost that the installers change as they work.
	installerFields = []string{
		"spec.online", "spec.externallyProvisioned", "spec.automatedCleaningMode", "metadata.annotations.inspect.metal3.io",
		// A host that joins a live cluster gets the machine config server's certificate merged into this.
		"metadata.annotations.bmac.agent-install.openshift.io/ignition-config-overrides",
	}
	// hostedRelease follows clusterImageSetNameRef, which may change on an installed site.
	hostedRelease = []string{"spec", "release", "image"}
)

// Write is an object to create or change. Its content is what to send.
type Write struct {
	Object
	// Live is nil for an object to create.
	Live *Live
	// Repairs lists what someone else changed, if that is the only cause of the write.
	Repairs []string
}

// Plan is what to do about a site's objects. Nothing is to be done if there is a refusal.
type Plan struct {
	// Writes are in the order of applying.
	Writes []Write
	// Unchanged objects need no write; Suppressed ones get none.
	Unchanged, Suppressed []Object
	Removals              []Removal
	// Drift says of an object how it differs, where that is left as it is.
	Drift map[Key]string
	// Refusals says of an object why it cannot be written.
	Refusals map[Key]string
}

type planner struct {
	Plan
	ci        *v1alpha1.ClusterInstance
	inventory Inventory
	live      map[Key]*Live
	// started and installed say how far the hosts are; specEdited, that the spec has not been applied yet.
	started, installed, specEdited bool
	// restored sites may be live although their status does not say so.
	restored bool
	// mayScaleOut is set for an edit of a spec that was applied before. Nothing else adds a host to an installed site:
	// the inventory forgets a missing host that is not rendered for a moment, and an adopted site has none.
	mayScaleOut bool
}

// NewPlan compares a rendering with the live objects: those that it names, and those with the site's label.
// status must be up to date with TrackInstall.
func NewPlan(ci *v1alpha1.ClusterInstance, status *v1alpha1.ClusterInstanceStatus, inventory Inventory, rendering *Rendering, live map[Key]*Live) *Plan {
	p := &planner{
		Plan: Plan{Drift: map[Key]string{}, Refusals: map[Key]string{}},
		ci:   ci, inventory: inventory, live: live,
		started: started(ci, status), installed: Installed(status), specEdited: status.ObservedGeneration != ci.Generation,
		restored: ci.Labels[RestoreLabel] != "",
	}
	p.mayScaleOut = p.specEdited && status.ObservedGeneration != 0
	actions := make(map[Key]Action, len(rendering.Objects))
	for _, object := range rendering.Objects {
		actions[object.Key] = object.Action
		switch l := live[object.Key]; {
		case object.Action == Prune:
		case object.Action == Suppress:
			p.Suppressed = append(p.Suppressed, object)
		case l == nil:
			p.planMissing(object)
		default:
			p.planExisting(object, l)
		}
	}
	for _, owned := range Owned(ci, inventory, live) {
		if action, rendered := actions[owned.Key]; !rendered || action == Prune {
			p.planUnwanted(owned, rendered)
		}
	}
	return &p.Plan
}

func (p *planner) planMissing(object Object) {
	kind := object.Key.GroupKind
	existed := p.inventory.WasApplied(object.Key)
	switch {
	case existed && (p.started || p.restored) && slices.Contains(hostKinds, kind):
		p.leave(object, missingHost)
	case existed && p.installed && kind == ManagedCluster:
		p.leave(object, "is missing, and creating it again would undo a detach")
	case p.installed && slices.Contains(installKinds, kind):
		p.Refusals[object.Key] = "would install a live cluster again; use spec.reinstall for that"
	case p.started && kind == BareMetalHost && p.twinOf(object) != "":
		p.Refusals[object.Key] = fmt.Sprintf("is the same machine as %s and would reinstall it; restore the name, or prune that host first", p.twinOf(object))
	case p.installed && kind == BareMetalHost && !p.mayScaleOut:
		p.leave(object, missingHost)
	default:
		write := Write{Object: object}
		if existed {
			write.Repairs = []string{"the whole object"}
		}
		p.Writes = append(p.Writes, write)
	}
}

func (p *planner) leave(object Object, drift string) {
	p.Drift[object.Key], p.Unchanged = drift, append(p.Unchanged, object)
}

// twinOf names a live BareMetalHost that has the same boot MAC or BMC as host.
func (p *planner) twinOf(host Object) (twin string) {
	identity := func(obj *unstructured.Unstructured) (mac, bmc ClaimKey) {
		bootMAC, _, _ := unstructured.NestedString(obj.Object, "spec", "bootMACAddress")
		address, _, _ := unstructured.NestedString(obj.Object, "spec", "bmc", "address")
		return macKey(bootMAC), bmcKey(address)
	}
	mac, bmc := identity(host.Unstructured)
	for key, l := range p.live {
		if otherMAC, otherBMC := identity(l.Unstructured); key.GroupKind == BareMetalHost && (otherMAC == mac || otherBMC == bmc) {
			twin = max(twin, key.String())
		}
	}
	return twin
}

func (p *planner) planExisting(object Object, l *Live) {
	key := object.Key
	adopting := l.owner() == "" && !l.Made && !p.inventory.WasApplied(key)
	if refusal := p.refusal(object, l, adopting); refusal != "" {
		p.Refusals[key] = refusal
		return
	}
	if l.GetDeletionTimestamp() != nil {
		p.leave(object, "is being deleted")
		return
	}
	edited := p.edited(object)
	if !edited && l.owner() != "" && (object.Volatile || l.GetAPIVersion() != object.GetAPIVersion()) {
		p.Unchanged = append(p.Unchanged, object)
		return
	}
	write := Write{Object: object, Live: l}
	write.Unstructured = object.DeepCopy()
	if key.GroupKind == secret {
		storedSecret(write.Object.Object)
	}
	if adopting || l.adopted() {
		// The error is for a path through something that is not a map; rendering has ruled that out.
		_ = unstructured.SetNestedField(write.Object.Object, "true", "metadata", "annotations", v1alpha1.AdoptedAnnotation)
	}
	var found comparison
	found.merge(write.Object.Object, l.Object, nil, p.ruleFor(key.GroupKind, edited, adopting))
	write.SetAPIVersion(object.GetAPIVersion())
	if p.guards(key.GroupKind) {
		keepSpec(write.Object.Object, l.DeepCopy().Object)
	}
	if len(found.reported) > 0 {
		p.Drift[key] = "differs in " + strings.Join(found.reported, ", ")
	}
	if l.Settled == object.Digest || !edited && len(found.overwritten) == 0 {
		p.Unchanged = append(p.Unchanged, object)
		return
	}
	if !edited && !adopting {
		write.Repairs = found.overwritten
	}
	p.Writes = append(p.Writes, write)
}

func (p *planner) refusal(object Object, l *Live, adopting bool) string {
	from, to := l.GetLabels()[clusterv1beta2.ClusterSetLabel], object.GetLabels()[clusterv1beta2.ClusterSetLabel]
	switch owner := l.owner(); {
	case owner != "" && owner != Owner(p.ci):
		return "belongs to ClusterInstance " + strings.Replace(owner, "_", "/", 1)
	case l.GetDeletionTimestamp() != nil && !p.inventory.WasApplied(object.Key):
		return "is still being deleted"
	case adopting && trespasses(p.ci, object.Key):
		return "exists already, and in the namespace of a hostRef a site takes over only the objects of hosts"
	case adopting && object.Key.GroupKind == ManagedCluster && from != "" && from != "default" && to != "" && to != from:
		return fmt.Sprintf("exists in cluster set %s; move it to %s first", from, to)
	}
	return ""
}

// edited reports whether the site or its templates ask for something else than was last applied.
// Only then can a field have been dropped, which no comparison with the live object shows.
func (p *planner) edited(object Object) bool {
	entry, listed := p.inventory[object.Key]
	switch {
	case entry.Digest != "":
		return entry.Digest != object.Digest
	case object.Volatile:
		return false
	case listed && entry.Status == v1alpha1.ManifestRendered:
		return p.specEdited
	}
	return !p.started
}

func (p *planner) ruleFor(kind schema.GroupKind, edited, adopting bool) rule {
	return func(path []string, rendered any) verdict {
		name := strings.Join(path, ".")
		switch {
		case kind == ManagedCluster && (rendered == "auto-detect" || strings.HasSuffix(name, "/created-via")):
			return cede
		case kind == ManagedCluster && name == "spec.hubAcceptsClient" && !adopting:
			return cede // A cluster that an administrator denies stays denied.
		case kind == BareMetalHost && slices.Contains(installerFields, name) && (p.started || !edited):
			return cede
		case edited && slices.Equal(path, hostedRelease):
			return overwrite
		case name == "spec.imageSetRef.name" && p.guards(kind):
			return cede // It records what was installed. The installers' webhooks refuse a change, which would hold up the whole site.
		case path[0] != "metadata" && p.guards(kind):
			return report
		}
		return overwrite
	}
}

// guards reports whether the spec of a kind must stay as it is. An edit that is still to be applied to a site that
// is installing was admitted before the installation began, or is the one that lets it begin.
func (p *planner) guards(kind schema.GroupKind) bool {
	return (p.installed || p.started && !p.specEdited) && slices.Contains(hostKinds, kind)
}

// keepSpec gives rendered the live spec, but for a hosted release: an apply would remove what a template has dropped.
func keepSpec(rendered, live map[string]any) {
	if value, found, _ := unstructured.NestedString(rendered, hostedRelease...); found {
		_ = unstructured.SetNestedField(live, value, hostedRelease...) // It fails only where live has another shape, which then stays.
	}
	if rendered["spec"] = live["spec"]; live["spec"] == nil {
		delete(rendered, "spec")
	}
}

// planUnwanted deals with an object of the site that is pruned, or that no template renders any more.
func (p *planner) planUnwanted(owned Removal, pruned bool) {
	kind := v1alpha1.KindReference{APIVersion: owned.GetAPIVersion(), Kind: owned.Key.Kind}
	switch {
	case pruned || slices.Contains(p.ci.Spec.PruneManifests, kind):
		owned.Release = false
		p.Removals = append(p.Removals, owned)
	case p.specEdited && !p.started && !p.restored:
		p.Removals = append(p.Removals, owned)
	default:
		owned.Digest = p.inventory[owned.Key].Digest
		p.leave(owned.Object, "is no longer rendered; delete it when its host is out of service")
	}
}
