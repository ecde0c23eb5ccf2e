package faults

import (
	"slices"
	"time"
)

// fault is a kind of fault.
type fault struct {
	name string
	// weight is its share of a soak. Restarting an API server takes seconds of processor time, so that is rare.
	weight int
	// targets are the clusters that it can strike.
	targets func(*fleet) []*cluster
	strike  func(*fleet, *cluster, time.Duration)
}

var faults = []fault{
	{"kill the hub", 8, func(f *fleet) []*cluster { return mortal(theHub(f)) }, killPod},
	{"kill an agent", 8, func(f *fleet) []*cluster { return mortal(f.spokes) }, killPod},
	{"freeze the hub", 3, theHub, freezePod},
	{"freeze an agent", 2, theSpokes, freezePod},
	{"kill the hub's API server", 1, theHub, killAPIServer},
	{"kill a spoke's API server", 1, theSpokes, killAPIServer},
	{"kill the hub's etcd", 2, theHub, killEtcd},
	{"kill a spoke's etcd", 2, theSpokes, killEtcd},
	{"cut an agent's link", 6, theSpokes, spoilUplink(cut)},
	{"stall an agent's link", 4, theSpokes, spoilUplink(stalled)},
	{"delay an agent's link", 4, theSpokes, spoilUplink(delayed)},
	{"lose an agent's replies", 4, theSpokes, spoilUplink(deaf)},
	{"cut the hub's link", 2, theHub, spoilUplink(cut)},
	{"lose the hub's replies", 2, theHub, spoilUplink(deaf)},
	{"stop the Git server", 4, theHub, func(f *fleet, _ *cluster, d time.Duration) { f.gitLink.suffer(cut, d) }},
	{"hang the Git server", 2, theHub, func(f *fleet, _ *cluster, d time.Duration) { f.gitLink.suffer(stalled, d) }},
}

func theHub(f *fleet) []*cluster    { return []*cluster{f.hub} }
func theSpokes(f *fleet) []*cluster { return f.spokes }

// mortal leaves out the clusters whose pod is watched for growth.
func mortal(clusters []*cluster) []*cluster {
	return slices.DeleteFunc(slices.Clone(clusters), (*cluster).watched)
}

func killPod(f *fleet, c *cluster, d time.Duration)       { pick(f.random, c.pods).kill(d) }
func freezePod(f *fleet, c *cluster, d time.Duration)     { pick(f.random, c.pods).freeze(d) }
func killAPIServer(_ *fleet, c *cluster, d time.Duration) { c.apiServer.kill(d) }
func killEtcd(_ *fleet, c *cluster, d time.Duration)      { c.etcd.kill(d) }

func spoilUplink(kind trouble) func(*fleet, *cluster, time.Duration) {
	return func(_ *fleet, c *cluster, d time.Duration) { c.uplink.suffer(kind, d) }
}

// inject starts the next fault and does not wait for its end, so faults overlap.
func (f *fleet) inject() {
	if len(f.deck) == 0 {
		f.shuffle()
	}
	next := f.deck[0]
	f.deck = f.deck[1:]
	// Most are brief; some last long enough for a cluster to go offline, or a leader to lose its Lease.
	lasts := 100*time.Millisecond + f.upTo(pick(f.random, []time.Duration{f.outage / 8, f.outage / 4, f.outage}))
	target := pick(f.random, next.targets(f))
	next.strike(f, target, lasts)
	f.logf("FAULT: %s (%s) for %s", next.name, target.name, lasts)
	f.injected[next.name]++
	if end := time.Now().Add(lasts); end.After(f.calmAt) {
		f.calmAt = end
	}
}

// shuffle deals from a deck rather than rolling dice, so that even a short run meets every kind.
func (f *fleet) shuffle() {
	for _, kind := range faults {
		copies := 1
		if f.weighted {
			copies = kind.weight
		}
		if len(kind.targets(f)) > 0 {
			f.deck = append(f.deck, slices.Repeat([]fault{kind}, copies)...)
		}
	}
	f.random.Shuffle(len(f.deck), func(i, j int) { f.deck[i], f.deck[j] = f.deck[j], f.deck[i] })
}
