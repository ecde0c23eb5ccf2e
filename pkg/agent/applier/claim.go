package applier

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

const (
	managedLabel     = "axlefleet.io/managed"
	claimsAnnotation = "axlefleet.io/claims"

	// WorkKind is the kind of owner that a work is. Its name is the AppliedManifestWork's.
	WorkKind = "AppliedManifestWork"
)

// ledger is the content of the claims annotation.
type ledger struct {
	// Name ties the ledger to its object, so that a copy made with kubectl or by a controller is not taken for Axle's.
	Name string `json:"for"`
	// Adopted says that Axle did not make the object.
	Adopted bool             `json:"adopted,omitempty"`
	Claims  map[string]claim `json:"owners,omitempty"`
}

// claim is what one owner wants of an object.
type claim struct {
	// Hash covers the whole manifest, and Body all but its metadata. Both are empty if the owner takes any content.
	Hash string `json:"hash,omitempty"`
	Body string `json:"body,omitempty"`
	// Manager is the field manager of a server-side apply.
	Manager string `json:"manager,omitempty"`
	// Waiting says that the object does not have this content, because of a conflict.
	Waiting bool `json:"waiting,omitempty"`
	// Keep says that the object outlives the owner.
	Keep bool `json:"keep,omitempty"`
}

// Digest is a short, stable hash of values as JSON.
func Digest(values ...any) string {
	hash := sha256.New()
	// What is hashed was decoded from JSON or is an API type, so it encodes.
	_ = json.NewEncoder(hash).Encode(values)
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

func claimOf(o *Object) claim {
	c := claim{Keep: o.Keep}
	if o.Strategy == workv1.UpdateStrategyTypeCreateOnly {
		return c
	}
	c.Body = Digest(body(o.Manifest.Object))
	c.Hash = Digest(c.Body, o.Manifest.Object["metadata"])
	if o.Strategy == workv1.UpdateStrategyTypeServerSideApply {
		c.Manager = o.manager()
	}
	return c
}

// body is an object without its identity, metadata and status.
func body(content map[string]any) map[string]any {
	content = maps.Clone(content)
	for _, field := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(content, field)
	}
	return content
}

func ledgerName(obj *unstructured.Unstructured) string {
	return obj.GetKind() + "/" + obj.GetNamespace() + "/" + obj.GetName()
}

// ledgerOf reads an object's ledger. It is false if the object has none of its own.
func ledgerOf(live *unstructured.Unstructured) (ledger, bool) {
	var l ledger
	err := json.Unmarshal([]byte(text(live.Object, "metadata", "annotations", claimsAnnotation)), &l)
	marked := err == nil && l.Name == Digest(ledgerName(live))
	if !marked {
		l = ledger{}
	}
	if l.Claims == nil {
		l.Claims = map[string]claim{}
	}
	return l, marked
}

// Claims tells whether the owner has a claim on an object.
func (p *Pass) Claims(live *unstructured.Unstructured) bool {
	l, _ := ledgerOf(live)
	_, claimed := l.Claims[p.Owner.String()]
	return claimed
}

// mark writes the label, the ledger and the owner's reference into obj, and returns whether that changed it.
func (p *Pass) mark(obj *unstructured.Unstructured, ref Ref, l ledger) bool {
	l.Name = Digest(ledgerName(obj))
	encoded, _ := json.Marshal(l) // strings and booleans only
	labels, annotations := ensureMap(obj.Object, "metadata", "labels"), ensureMap(obj.Object, "metadata", "annotations")
	changed := labels[managedLabel] != "true" || annotations[claimsAnnotation] != string(encoded)
	labels[managedLabel], annotations[claimsAnnotation] = "true", string(encoded)

	// The garbage collector knows none of the guards, so it gets only what needs none.
	mine, claimed := l.Claims[p.Owner.String()]
	return p.refer(obj, claimed && !mine.Keep && !l.Adopted && !holder(ref) && !p.kept(obj)) || changed
}

// refer adds or removes the owner's reference, and returns whether that changed obj.
func (p *Pass) refer(obj *unstructured.Unstructured, wanted bool) bool {
	if p.Reference == nil || p.referred(obj) == wanted {
		return false
	}
	references := obj.GetOwnerReferences()
	if wanted {
		references = append(references, *p.Reference)
	} else {
		references = slices.DeleteFunc(references, func(r metav1.OwnerReference) bool { return r.UID == p.Reference.UID })
	}
	obj.SetOwnerReferences(references)
	return true
}

func (p *Pass) referred(obj *unstructured.Unstructured) bool {
	return p.Reference != nil && slices.ContainsFunc(obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == p.Reference.UID })
}

func unmark(obj *unstructured.Unstructured) {
	delete(mapping(obj.Object, "metadata", "labels"), managedLabel)
	delete(mapping(obj.Object, "metadata", "annotations"), claimsAnnotation)
}

func (p *Pass) kept(obj *unstructured.Unstructured) bool {
	annotations := mapping(obj.Object, "metadata", "annotations")
	return annotations[axlev1.KeepAnnotation] == "true" || p.Reference == nil && annotations["helm.sh/resource-policy"] == "keep" ||
		slices.ContainsFunc(p.Policy.KeepAnnotations, func(key string) bool { return annotations[key] == "true" })
}

// rivals returns the other owners whose claims stand, in order, and drops the void ones from the ledger.
func (p *Pass) rivals(l ledger) []Owner {
	var rivals []Owner
	for _, id := range slices.Sorted(maps.Keys(l.Claims)) {
		kind, name, _ := strings.Cut(id, "/")
		switch owner := (Owner{kind, name}); {
		case owner == p.Owner:
		case slices.Contains(p.Succeeds, owner) || !p.applier.live(owner):
			delete(l.Claims, id)
		default:
			rivals = append(rivals, owner)
		}
	}
	return rivals
}

// enter decides whether the owner may have a live object, and returns the ledger with its claim.
// An error with a ledger that has claims means that the claim is to be recorded as waiting.
func (p *Pass) enter(o *Object, mine claim, live *unstructured.Unstructured) (ledger, error) {
	l, marked := ledgerOf(live)
	if !marked && !p.recognizes(o, live) {
		switch p.adoption(o) {
		case axlev1.AdoptionRefuse:
			return ledger{}, conflict("it exists already and was not made by Axle")
		case axlev1.AdoptionAdopt:
			l.Adopted = true
		case axlev1.AdoptionOwn:
		}
	}
	_, claimed := l.Claims[p.Owner.String()]
	switch adoption := p.adoption(o); {
	case l.Adopted && adoption == axlev1.AdoptionOwn:
		l.Adopted = false
	case l.Adopted && adoption == axlev1.AdoptionRefuse && !claimed:
		return ledger{}, conflict("it exists already and was not made by Axle")
	}
	var err error
	for _, rival := range p.rivals(l) {
		if clash(mine, l.Claims[rival.String()], o.Manifest, live) {
			err, mine.Waiting = conflict("%s wants other contents for it", p.applier.describe(rival)), true
			break
		}
	}
	if err != nil && !claimed {
		return ledger{}, err
	}
	l.Claims[p.Owner.String()] = mine
	return l, err
}

// clash tells whether applying a manifest would undo what a rival applied.
// Owners may differ in metadata so long as neither overwrites a key.
func clash(mine, theirs claim, manifest, live *unstructured.Unstructured) bool {
	switch {
	case theirs.Waiting || theirs.Hash == "" || mine.Hash == "" || theirs.Hash == mine.Hash:
		return false
	case mine.Manager != "" && theirs.Manager != "" && mine.Manager != theirs.Manager:
		return false // the server tells which fields are whose
	case theirs.Body != mine.Body:
		return true
	}
	for _, field := range []string{"labels", "annotations"} {
		present := mapping(live.Object, "metadata", field)
		for key, value := range mapping(manifest.Object, "metadata", field) {
			if got, ok := present[key]; ok && got != value {
				return true
			}
		}
	}
	return false
}

func (p *Pass) recognizes(o *Object, live *unstructured.Unstructured) bool {
	if key := p.Policy.OwnerAnnotation; key != "" && o != nil {
		if value := o.Manifest.GetAnnotations()[key]; value != "" && value == live.GetAnnotations()[key] {
			return true
		}
	}
	return p.referred(live) || p.Recognize != nil && p.Recognize(live)
}

func (p *Pass) adoption(o *Object) axlev1.Adoption {
	own := axlev1.Adoption(text(o.Manifest.Object, "metadata", "annotations", axlev1.AdoptionAnnotation))
	if p.Policy.PerObjectAdoption && slices.Contains([]axlev1.Adoption{axlev1.AdoptionRefuse, axlev1.AdoptionAdopt, axlev1.AdoptionOwn}, own) {
		return own
	}
	return p.Policy.Adoption
}
