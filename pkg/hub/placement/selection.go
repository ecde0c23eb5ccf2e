package placement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
)

// The kinds that the scheduler serves.
const (
	KindPlacement = "Placement"
	KindRule      = "PlacementRule"
)

// Held clusters are listed under labels of their own, so that other readers of decisions never see them.
const (
	heldLabel     = "axlefleet.io/held-by-placement"
	heldRuleLabel = "axlefleet.io/held-by-placementrule"
)

// Ref names a Placement or a PlacementRule.
type Ref struct{ Kind, Namespace, Name string }

// String returns the form "Placement namespace/name", which also serves as an index key.
func (r Ref) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

func (r Ref) key() client.ObjectKey { return client.ObjectKey{Namespace: r.Namespace, Name: r.Name} }

func (r Ref) labels() (chosen, held string) {
	if r.Kind == KindRule {
		return appsv1.PlacementRuleLabel, heldRuleLabel
	}
	return clusterv1beta1.PlacementLabel, heldLabel
}

// RefOf returns the Placement or PlacementRule that an object is, or that it is a PlacementDecision of.
func RefOf(object client.Object) (Ref, bool) {
	switch object.(type) {
	case *clusterv1beta1.Placement:
		return Ref{KindPlacement, object.GetNamespace(), object.GetName()}, true
	case *appsv1.PlacementRule:
		return Ref{KindRule, object.GetNamespace(), object.GetName()}, true
	case *clusterv1beta1.PlacementDecision:
		for _, kind := range []string{KindPlacement, KindRule} {
			chosen, held := Ref{Kind: kind}.labels()
			if name := cmp.Or(object.GetLabels()[chosen], object.GetLabels()[held]); name != "" {
				return Ref{kind, object.GetNamespace(), name}, true
			}
		}
	}
	return Ref{}, false
}

// Selection is the published decision of a Placement or PlacementRule.
type Selection struct {
	// Groups hold each chosen cluster once, in order of their index.
	Groups []Group
	// Held lists, sorted, the clusters that were dropped only for being offline. What was placed on them must stay.
	Held []string
	// StandIns lists, sorted, the chosen or held clusters that have a held cluster's place until that one is back.
	StandIns []string
	// Doubt says why the selection may be incomplete or out of date: its owner is missing, misconfigured or being
	// scheduled. While it is set, nothing may be removed from a cluster for not being listed.
	Doubt string
	// Missing and Misconfigured tell the first two apart from the third.
	Missing, Misconfigured bool
	// SpecHash changes when the owner's spec does.
	SpecHash string
}

// Group is one decision group.
type Group struct {
	Index    int
	Name     string
	Clusters []string
}

// Clusters returns the chosen clusters, group by group.
func (s Selection) Clusters() []string {
	var names []string
	for _, g := range s.Groups {
		names = append(names, g.Clusters...)
	}
	return names
}

// Read returns what a Placement or PlacementRule has chosen. A controller that calls it must watch that kind,
// status included, and PlacementDecisions; [RefOf] maps both to the Ref.
func Read(ctx context.Context, c client.Reader, ref Ref) (Selection, error) {
	o, err := getOwner(ctx, c, ref)
	if err != nil {
		return Selection{}, err
	}
	if o == nil {
		return Selection{Missing: true, Doubt: ref.String() + " does not exist"}, nil
	}
	pages, err := listPages(ctx, c, ref)
	if err != nil {
		return Selection{}, err
	}
	s, pending := selectionOf(ref, pages), ref.String()+" is being scheduled"
	if o.foreign() {
		s = o.foreignSelection(s)
		if len(pages) == 0 && len(s.Groups) == 0 {
			s.Doubt = ref.String() + " is left to another scheduler, which has chosen nothing"
		}
		return s, nil
	}
	s.SpecHash = specHash(o)
	switch fault, count := o.reported(); {
	case fault == nil, fault.ObservedGeneration != 0 && fault.ObservedGeneration != o.object().GetGeneration():
		s.Doubt = pending
	case fault.Status == metav1.ConditionTrue:
		s.Misconfigured, s.Doubt = true, ref.String()+" is misconfigured: "+fault.Message
	case len(pages) == 0, len(s.Clusters()) != count:
		s.Doubt = pending
	}
	return s, nil
}

func specHash(o owner) string {
	return fmt.Sprintf("%s/%d", o.object().GetUID(), o.object().GetGeneration())
}

// listPages takes the decisions and the held pages in one List, so that a cluster on its way from one to the other
// is seen in at least one. The pages are the cache's own, and must not be changed.
func listPages(ctx context.Context, c client.Reader, ref Ref) ([]*clusterv1beta1.PlacementDecision, error) {
	var list clusterv1beta1.PlacementDecisionList
	if err := c.List(ctx, &list, client.InNamespace(ref.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("reading the decisions of %s: %w", ref, err)
	}
	var pages []*clusterv1beta1.PlacementDecision
	for i := range list.Items {
		if owner, _ := RefOf(&list.Items[i]); owner == ref {
			pages = append(pages, &list.Items[i])
		}
	}
	return pages, nil
}

func selectionOf(ref Ref, pages []*clusterv1beta1.PlacementDecision) Selection {
	index := func(page *clusterv1beta1.PlacementDecision) int {
		i, _ := strconv.Atoi(page.Labels[clusterv1beta1.DecisionGroupIndexLabel]) // another scheduler may set none
		return i
	}
	slices.SortFunc(pages, func(a, b *clusterv1beta1.PlacementDecision) int {
		return cmp.Or(index(a)-index(b), len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	_, heldBy := ref.labels()
	var s Selection
	chosen, held, standIns := sets.New[string](), sets.New[string](), sets.New[string]()
	for _, page := range pages {
		for _, d := range page.Status.Decisions {
			if d.Reason == reasonStandIn {
				standIns.Insert(d.ClusterName)
			}
			switch {
			case d.ClusterName == "" || chosen.Has(d.ClusterName):
			case page.Labels[heldBy] != "":
				held.Insert(d.ClusterName)
			default:
				chosen.Insert(d.ClusterName)
				if len(s.Groups) == 0 || s.Groups[len(s.Groups)-1].Index != index(page) {
					s.Groups = append(s.Groups, Group{Index: index(page), Name: page.Labels[clusterv1beta1.DecisionGroupNameLabel]})
				}
				last := &s.Groups[len(s.Groups)-1]
				last.Clusters = append(last.Clusters, d.ClusterName)
			}
		}
	}
	s.Held, s.StandIns = sets.List(held.Difference(chosen)), sets.List(standIns)
	return s
}
