package delivery

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/rollout"
)

func (d Dependency) owners() []ownerKey {
	keys := make([]ownerKey, len(d.Names))
	for i, name := range d.Names {
		keys[i] = ownerKey{d.Kind, types.NamespacedName{Namespace: d.Namespace, Name: name}}
	}
	return keys
}

func (d Dependency) accepts(state rollout.State) bool {
	return slices.Contains(d.Accept, state) || (len(d.Accept) == 0 && state == rollout.Ready)
}

// unmet says what a cluster waits for, given the states of each named owner.
func (d Dependency) unmet(states []map[string]rollout.State, cluster string) string {
	present := false
	for i, on := range states {
		// An owner that has not had a pass yet may be about to select the cluster.
		state, selects := on[cluster]
		if on == nil || (selects && !d.accepts(state)) {
			return fmt.Sprintf("waiting for %s %s", d.Kind.Kind, d.Names[i])
		}
		present = present || selects
	}
	switch {
	case present:
		return ""
	case d.Describe != "":
		return "waiting for " + d.Describe + ", which does not go to this cluster"
	}
	return fmt.Sprintf("waiting for %s %s, which does not go to this cluster", d.Kind.Kind, kube.Names(d.Names))
}

// dependencies returns a function that says what a cluster waits for, if anything.
// It reads what the other owners' last passes found, and so costs no request.
func (p *pass) dependencies() func(cluster string) *rollout.Hold {
	e := p.engine
	var edges []ownerKey
	for _, d := range p.DependsOn {
		edges = append(edges, d.owners()...)
	}
	for _, other := range edges {
		e.follow(p.key, other)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	states := make([][]map[string]rollout.State, len(p.DependsOn))
	for i, d := range p.DependsOn {
		states[i] = make([]map[string]rollout.State, len(d.Names))
		for j, key := range d.owners() {
			if other := e.owners[key]; other != nil {
				states[i][j] = other.states
			}
		}
	}
	p.memory.dependsOn = edges
	if p.cycle = e.cycleLocked(p.key); p.cycle != p.memory.cycle {
		p.memory.cycle = p.cycle
		e.notifyLocked(p.key)
	}
	return func(cluster string) *rollout.Hold {
		for i, d := range p.DependsOn {
			cause := d.unmet(states[i], cluster)
			switch {
			case cause == "":
			case p.cycle != "":
				return &rollout.Hold{State: rollout.Failed, Cause: p.cycle}
			default:
				return &rollout.Hold{State: rollout.Waiting, Cause: cause}
			}
		}
		return nil
	}
}

func (e *Engine) cycleLocked(start ownerKey) string {
	var names []string
	for _, key := range rollout.Cycle(start, func(key ownerKey) []ownerKey {
		if o := e.owners[key]; o != nil {
			return o.dependsOn
		}
		return nil
	}) {
		names = append(names, key.describe())
	}
	if names == nil {
		return ""
	}
	return "the dependencies form a cycle: " + strings.Join(names, " -> ")
}

// publish shows a pass's outcome to the owners that depend on it, and sets the owner's alarm.
func (e *Engine) publish(p *pass, summary Summary) {
	states := make(map[string]rollout.State, len(summary.Clusters))
	for _, c := range summary.Clusters {
		if c.Selected {
			states[c.Name] = c.State
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if p.memory.states == nil || !maps.Equal(states, p.memory.states) {
		p.memory.states = states
		e.notifyLocked(p.key)
	}
	if !p.wake.IsZero() {
		e.wakeLocked(p.key, time.Until(p.wake))
	}
}
