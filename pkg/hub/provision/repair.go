package provision

import (
	"slices"
	"sync"
	"time"

	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/site"
)

const (
	repairsAllowed = 5
	repairWindow   = 10 * time.Minute
)

// repairBudget notices when another controller keeps undoing the repair of an object.
type repairBudget struct {
	mu     sync.Mutex
	recent map[siteName]map[site.Key][]time.Time
}

func (b *repairBudget) spend(name siteName, key site.Key, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.recent == nil {
		b.recent = map[siteName]map[site.Key][]time.Time{}
	}
	if b.recent[name] == nil {
		b.recent[name] = map[site.Key][]time.Time{}
	}
	times := b.recent[name][key]
	b.recent[name][key] = append(times[max(len(times)+1-repairsAllowed, 0):], now)
}

// wait is how long an object's next repair is held back.
func (b *repairBudget) wait(name siteName, key site.Key, now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if times := b.recent[name][key]; len(times) == repairsAllowed {
		return times[0].Add(repairWindow).Sub(now)
	}
	return 0
}

func (b *repairBudget) forget(name siteName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.recent, name)
}

// dampRepairs turns a fight over an object into a report.
func (p *pass) dampRepairs(plan *site.Plan) {
	plan.Writes = slices.DeleteFunc(plan.Writes, func(write site.Write) bool {
		wait := p.repairs.wait(p.name, write.Key, p.now.Time)
		if len(write.Repairs) == 0 || wait <= 0 {
			return false
		}
		plan.Drift[write.Key] = "has another writer, which keeps changing " + kube.Names(write.Repairs)
		plan.Unchanged = append(plan.Unchanged, write.Object)
		p.again(wait)
		return true
	})
}
