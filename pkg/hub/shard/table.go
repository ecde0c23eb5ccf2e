package shard

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Of is the shard, among count, of a cluster's name, a namespace, or an owner's "namespace/name".
func Of(key string, count int) int {
	sum := sha256.Sum256([]byte(key))
	return int(binary.BigEndian.Uint32(sum[:]) % uint32(count))
}

// table says, by replica, who is alive and holds what. It is kept in one Lease, so that each change is atomic and a
// replica renews all its shards with one write. A replica writes only its own row, and removes those that have lapsed.
type table map[string]row

type row struct {
	// Renewed is by the replica's own clock, so others note only that it changes.
	Renewed metav1.MicroTime `json:"renewed"`
	// Layout says what the replica means by a shard. Replicas of two layouts never hold shards at once.
	Layout string `json:"layout"`
	Holds  []int  `json:"holds,omitempty"`
	// Webhooks is where the replica receives Git webhooks.
	Webhooks string `json:"webhooks,omitempty"`
}

// rival returns a replica of another layout that holds shards, if there is one.
func (t table) rival(me string) string {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if t[name].Layout != t[me].Layout && len(t[name].Holds) > 0 {
			return name
		}
	}
	return ""
}

// share returns how many of count shards are a replica's fair part, and the free ones that it may take to have them.
func (t table) share(me string, count int) (quota int, take []int) {
	peers, ahead, held := 0, 0, map[int]bool{}
	for name, other := range t {
		if other.Layout != t[me].Layout {
			continue
		}
		if peers++; name < me {
			ahead++
		}
		for _, shard := range other.Holds {
			held[shard] = true
		}
	}
	if quota = count / peers; ahead < count%peers {
		quota++
	}
	if t.rival(me) != "" {
		return quota, nil
	}
	for shard := range count {
		if !held[shard] && len(t[me].Holds)+len(take) < quota {
			take = append(take, shard)
		}
	}
	return quota, take
}
