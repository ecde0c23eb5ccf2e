package shard

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// move is one replica's turn: it sheds what is beyond its share, and takes what it may.
func (t table) move(me string, count int) {
	quota, take := t.share(me, count)
	mine := t[me]
	mine.Holds = append(slices.Clone(mine.Holds[:min(quota, len(mine.Holds))]), take...)
	t[me] = mine
}

func TestShardsHaveOneHolderAndEndUpSharedFairly(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		counts, rows := map[string]int{"old": 1 + random.IntN(12), "new": 1 + random.IntN(12)}, table{}
		check := func() (held int) {
			holders, layouts := map[int]string{}, map[string]bool{}
			for name, r := range rows {
				for _, shard := range r.Holds {
					if layouts[r.Layout] = true; holders[shard] != "" || len(layouts) > 1 {
						t.Fatalf("seed %d: shard %d is held twice, or under two layouts: %v", seed, shard, rows)
					}
					holders[shard] = name
				}
			}
			return len(holders)
		}
		for range 100 {
			name := fmt.Sprint(random.IntN(5))
			if _, alive := rows[name]; !alive {
				rows[name] = row{Layout: []string{"old", "new"}[random.IntN(2)]}
			} else if random.IntN(5) == 0 {
				delete(rows, name)
			} else {
				rows.move(name, counts[rows[name].Layout])
			}
			check()
		}

		maps.DeleteFunc(rows, func(_ string, r row) bool { return r.Layout == "old" })
		names := slices.Sorted(maps.Keys(rows))
		for _, name := range slices.Concat(names, names) {
			rows.move(name, counts["new"])
		}
		for _, name := range names {
			if extra := len(rows[name].Holds) - counts["new"]/len(names); extra < 0 || extra > 1 || check() != counts["new"] {
				t.Fatalf("seed %d: after two turns each, %d shards are shared out as %v", seed, counts["new"], rows)
			}
		}
	}
}

// Replicas of two releases run side by side during an upgrade.
func TestAKeysShardNeverChanges(t *testing.T) {
	// SHA-256 of "abc" begins with ba7816bf.
	if got := Of("abc", Max); got != 0xbf {
		t.Errorf("got shard %d, want %d", got, 0xbf)
	}
}
