// Package explain answers "what is wrong, and why?" for the command line and the console alike. Its answers are plain
// values that encode as JSON. They share maps and slices with the reader's cache, and must not be changed.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/axlefleet/axle/apis"
	"github.com/axlefleet/axle/pkg/rollout"
)

// Hub is a hub as one viewer sees it.
type Hub struct {
	// Reader is a client or a cache. See [Restrict] for a cache that holds more than the viewer may read.
	Reader client.Reader
	// Namespace, if set, limits sites and applications to one namespace.
	Namespace string
	// Home is the namespace to read when the viewer may not list all of them.
	Home string
	// Selector, if set, limits an [Overview] to what has matching labels. A site has those of its cluster.
	Selector labels.Selector
}

func (h Hub) selects(obj metav1.Object) bool {
	return h.Selector == nil || h.Selector.Matches(labels.Set(obj.GetLabels()))
}

// State is where something stands: Ready, Progressing, Waiting, Paused, Drifted, Failed or Offline.
type State = rollout.State

// Counts gives the number of things in each state. Each thing is counted once.
type Counts map[State]int

// Total is the number of things counted.
func (c Counts) Total() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// String lists the counts that are not zero, Ready first and then the worst: "Ready 412   Failed 12".
func (c Counts) String() string {
	var parts []string
	for _, state := range slices.Concat([]State{rollout.Ready}, rollout.States[:len(rollout.States)-1]) {
		if c[state] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", state, c[state]))
		}
	}
	return strings.Join(parts, "   ")
}

// rank is lower for a worse state.
func rank(state State) int { return slices.Index(rollout.States, state) }

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String names the object as messages do: "Subscription shop/web".
func (r Ref) String() string { return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// Arg names the object as a command line does: "subscription/web -n shop".
func (r Ref) Arg() string {
	arg := strings.ToLower(r.Kind) + "/" + r.Name
	if r.Namespace != "" {
		arg += " -n " + r.Namespace
	}
	return arg
}

func (r Ref) key() client.ObjectKey { return client.ObjectKey{Namespace: r.Namespace, Name: r.Name} }

// Gaps says what an answer leaves out, in a sentence for each missing API or permission.
type Gaps []string

const hiddenPrefix = "left out, as you may not read them: "

// brief folds the sentences about kinds that the viewer may not read into one, since a tenant gets many.
func (g Gaps) brief() (folded Gaps) {
	var kinds []string
	for _, gap := range g {
		if kind, hidden := strings.CutPrefix(gap, hiddenPrefix); hidden {
			kinds = append(kinds, kind)
		} else {
			folded = append(folded, gap)
		}
	}
	if len(kinds) > 0 {
		folded = append(folded, hiddenPrefix+strings.Join(kinds, ", "))
	}
	return folded
}

// reading is the work on one answer. It is safe for concurrent use.
type reading struct {
	Hub
	mu   sync.Mutex
	gaps Gaps
	err  error
}

func (h Hub) begin() *reading { return &reading{Hub: h} }

// end returns what could not be read, and the first failure.
func (r *reading) end() (Gaps, error) {
	slices.Sort(r.gaps)
	return slices.Compact(r.gaps).brief(), r.err
}

// list fills a list as far as the viewer may, and tells whether it could.
func (r *reading) list(ctx context.Context, list client.ObjectList, options ...client.ListOption) bool {
	err := r.Reader.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	return r.note(kindOf(list), err)
}

// listOwn lists a namespaced kind in the namespaces that the answer is about.
func (r *reading) listOwn(ctx context.Context, list client.ObjectList) {
	err := r.Reader.List(ctx, list, client.InNamespace(r.Namespace), client.UnsafeDisableDeepCopy)
	if apierrors.IsForbidden(err) && r.Namespace == "" && r.Home != "" {
		if err = r.Reader.List(ctx, list, client.InNamespace(r.Home), client.UnsafeDisableDeepCopy); err == nil {
			r.gap("only namespace " + r.Home + " is shown, as you may not list all; choose another with -n")
		}
	}
	r.note(kindOf(list), err)
}

// get tells whether it has read the object. One that does not exist is no gap.
func (r *reading) get(ctx context.Context, key client.ObjectKey, obj client.Object) bool {
	err := r.Reader.Get(ctx, key, obj)
	return !apierrors.IsNotFound(err) && r.note(kindOf(obj), err)
}

// note sorts an error into a gap or a failure, and tells whether there was none.
func (r *reading) note(kind string, err error) bool {
	switch {
	case err == nil:
		return true
	case apierrors.IsForbidden(err):
		r.gap(hiddenPrefix + kind)
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
		r.gap("the hub serves no " + kind + " API; axle init installs Axle's own")
	default:
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.err == nil {
			r.err = fmt.Errorf("reading %s objects: %w", kind, err)
		}
	}
	return false
}

func (r *reading) gap(sentence string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps = append(r.gaps, sentence)
}

// together runs independent reads at once.
func together(reads ...func()) {
	var running sync.WaitGroup
	for _, read := range reads {
		running.Go(read)
	}
	running.Wait()
}

// kindOf is the kind of an object, or of a list's items.
func kindOf(obj runtime.Object) string {
	gvk, _ := apiutil.GVKForObject(obj, apis.Scheme) // Every type that is read here is in the scheme.
	return strings.TrimSuffix(gvk.Kind, "List")
}

// condition is the condition of that type, or a blank one.
func condition(conditions []metav1.Condition, kind string) metav1.Condition {
	if found := meta.FindStatusCondition(conditions, kind); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// ErrForbidden is wrapped by the error for an object that the viewer may not read.
var ErrForbidden = errors.New("you may not read")
