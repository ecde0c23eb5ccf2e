package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/payload"
	"github.com/axlefleet/axle/pkg/rollout"
)

const (
	historyLimit = 10
	// amendInterval spaces the rewrites of a snapshot that only gains clusters, as when a fleet is joining.
	amendInterval = 30 * time.Second
	snapshotFile  = "snapshot.json"
	maxSnapshot   = payload.MaxSize - 1<<20
)

// snapshot is a revision's content for every cluster. It is stored as a Payload that no Release names.
type snapshot struct {
	Authority string `json:"authority,omitempty"`
	// Shared is the id of the body for clusters that are not listed.
	Shared string `json:"shared,omitempty"`
	// Clusters gives the id of a cluster's own body, or "" if it has none.
	Clusters map[string]string `json:"clusters,omitempty"`
	Bodies   map[string]*body  `json:"bodies"`

	// name is the Payload that it was read from.
	name string
}

func (s *snapshot) idFor(cluster string) string {
	if id, listed := s.Clusters[cluster]; listed {
		return id
	}
	return s.Shared
}

func (s *snapshot) add(b *body) string {
	id := b.id()
	s.Bodies[id] = b
	return id
}

func (s *snapshot) digest() string {
	parts := []string{s.Authority, s.Shared}
	for _, cluster := range slices.Sorted(maps.Keys(s.Clusters)) {
		parts = append(parts, cluster, s.Clusters[cluster])
	}
	return digest(parts...)
}

// over returns s with old's content for the clusters that s has none for.
func (s *snapshot) over(old *snapshot) *snapshot {
	merged := &snapshot{Authority: s.Authority, Shared: s.Shared, Clusters: maps.Clone(s.Clusters), Bodies: maps.Clone(s.Bodies)}
	for cluster, id := range old.Clusters {
		if s.idFor(cluster) == "" && id != "" {
			merged.Clusters[cluster] = merged.add(old.Bodies[id])
		}
	}
	return merged
}

// chooseContent records the plan's content as a revision, and gives each selected site the body that it should have:
// the plan's, or one from history if the rollout is pinned or the source has failed.
func (p *pass) chooseContent(ctx context.Context) error {
	if p.Frozen != nil {
		return nil //nolint:nilerr // The summary reports it.
	}
	content := p.planned()
	if content != nil && len(content.Bodies) > 0 {
		if err := p.recordRevision(ctx, content); err != nil {
			return err
		}
	}
	p.entry, p.revision = p.record.Status.Newest(), p.Revision
	pin := p.record.Pin()
	if pin != nil {
		if p.entry = p.record.Status.Numbered(pin.To); p.entry == nil {
			p.freezeFor(fmt.Errorf("the rollout is undone to revision number %d, which is not in its history", pin.To))
			return nil
		}
	}
	switch {
	case pin == nil && content != nil:
		p.memory.recalled = nil
	case p.entry == nil:
		p.freezeFor(p.SourceErr)
		return nil
	default:
		var err error
		if content, err = p.recallToSend(ctx); content == nil {
			return err
		}
		p.revision = p.entry.Revision
	}
	return p.assign(content)
}

func (p *pass) assign(content *snapshot) (err error) {
	for _, s := range p.sites {
		if !s.selected {
			continue
		}
		if s.want = content.Bodies[content.idFor(s.name)]; s.want != nil && s.joined && !s.runsReleases {
			if s.want, err = s.want.forStockAgent(); err != nil {
				return fmt.Errorf("adapting revision %s to cluster %s: %w", p.revision, s.name, err)
			}
		}
	}
	return nil
}

// planned encodes the plan's content. It is nil if the source has failed, or its shared content is unusable.
func (p *pass) planned() *snapshot {
	if p.SourceErr != nil {
		return nil
	}
	content := &snapshot{Authority: p.Authority, Clusters: map[string]string{}, Bodies: map[string]*body{}}
	if p.Content != nil {
		shared, err := p.Content.encode(p.WorkName)
		if p.SourceErr = err; err != nil {
			return nil
		}
		content.Shared = content.add(shared)
	}
	targets := maps.Clone(p.Targets)
	for _, s := range p.sites {
		target := targets[s.name]
		if !s.selected || (target.Content == nil && target.Err == nil) {
			continue
		}
		var own *body
		if target.Err == nil {
			own, target.Err = target.Content.encode(p.WorkName)
		}
		if target.Err != nil {
			content.Clusters[s.name], targets[s.name] = "", target
		} else if id := content.add(own); id != content.Shared {
			content.Clusters[s.name] = id
		}
	}
	p.Targets = targets
	return content
}

// recordRevision stores what the content refers to, and makes it the newest revision in history.
// Content that changes nothing for any cluster is the same revision under a new name, so it lifts no undo.
func (p *pass) recordRevision(ctx context.Context, content *snapshot) error {
	if err := p.engine.payloads.store(ctx, archivesOf(content)...); err != nil {
		return err
	}
	status, sum := &p.record.Status, content.digest()
	newest := status.Newest()
	if newest == nil || newest.Digest != sum || (newest.Snapshot != "" && !p.engine.payloads.has(ctx, newest.Snapshot)) {
		old, err := p.recall(ctx, newest)
		if err != nil {
			return err
		}
		switch due := p.memory.amended.Add(amendInterval); {
		case newest == nil, newest.Digest != sum && (old == nil || p.supersedes(content, old, newest)):
			newest = p.openRevision()
		case old == nil:
			// The snapshot was lost, and is stored again.
		case !p.renames(newest) && p.now.Before(due):
			p.wake = rollout.Earliest(p.wake, due)
			return nil
		default:
			content, p.memory.amended = content.over(old), p.now
		}
		if err := p.keepSnapshot(ctx, newest, content); err != nil {
			return err
		}
	}
	newest.Digest, newest.Revision, newest.Generation = sum, p.Revision, p.Owner.GetGeneration()
	return nil
}

// renames tells whether the source or the owner has moved since a revision was recorded.
func (p *pass) renames(entry *axlev1.RolloutRevision) bool {
	return entry.Revision != p.Revision || entry.Generation != p.Owner.GetGeneration()
}

// supersedes tells a new revision from one that follows its clusters: they come and go, and their labels feed templates.
func (p *pass) supersedes(content, old *snapshot, entry *axlev1.RolloutRevision) bool {
	if old.Shared != content.Shared || old.Authority != content.Authority {
		return true
	}
	return p.renames(entry) && slices.ContainsFunc(p.sites, func(s *site) bool {
		was, is := old.idFor(s.name), content.idFor(s.name)
		return s.selected && was != "" && is != "" && was != is
	})
}

// openRevision adds an entry to history. The oldest goes, unless it is the last that succeeded.
func (p *pass) openRevision() *axlev1.RolloutRevision {
	status, number := &p.record.Status, int64(1)
	if newest := status.Newest(); newest != nil {
		number = newest.Number + 1
	}
	if len(status.History) >= historyLimit {
		oldest := 0
		if status.LastGood(number) == &status.History[0] {
			oldest = 1
		}
		status.History = slices.Delete(status.History, oldest, oldest+1)
	}
	status.Rollback = nil
	status.History = append(status.History, axlev1.RolloutRevision{Number: number, First: p.Revision, Started: metav1.NewTime(p.now.Truncate(time.Second))})
	return status.Newest()
}

func (p *pass) keepSnapshot(ctx context.Context, entry *axlev1.RolloutRevision, content *snapshot) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if len(text) > maxSnapshot {
		// It is delivered all the same, but cannot be returned to.
		entry.Snapshot, entry.Payloads = "", nil
		return nil
	}
	// The owner's UID makes the Payload's name unguessable to an agent that knows only its own content.
	archive, err := payload.Pack(payload.Files{snapshotFile: text, "owner": []byte(p.Owner.GetUID())})
	if err != nil {
		return fmt.Errorf("recording revision %s: %w", p.Revision, err)
	}
	payloads := sets.New[string]()
	for _, b := range content.Bodies {
		payloads.Insert(b.Payloads...)
	}
	entry.Snapshot, entry.Payloads = archive.Digest, sets.List(payloads)
	return p.engine.payloads.store(ctx, archive)
}

func archivesOf(content *snapshot) []*payload.Archive {
	archives := map[string]*payload.Archive{}
	for _, b := range content.Bodies {
		for _, archive := range b.archives {
			archives[archive.Digest] = archive
		}
	}
	return slices.Collect(maps.Values(archives))
}

// recall reads a revision's snapshot. It is nil if there is no such revision, or its Payload is lost.
func (p *pass) recall(ctx context.Context, entry *axlev1.RolloutRevision) (*snapshot, error) {
	if entry == nil || entry.Snapshot == "" {
		return nil, nil
	}
	if known := p.memory.recalled; known != nil && known.name == entry.Snapshot {
		return known, nil
	}
	files, err := p.engine.payloads.load(ctx, entry.Snapshot)
	if apierrors.IsNotFound(err) || errors.Is(err, payload.ErrInvalid) {
		return nil, nil
	}
	content := &snapshot{name: entry.Snapshot}
	if err == nil {
		err = json.Unmarshal(files[snapshotFile], content)
	}
	if err != nil {
		return nil, fmt.Errorf("reading revision %s: %w", entry.Revision, err)
	}
	p.memory.recalled = content
	return content, nil
}

// recallToSend returns the snapshot of the revision being delivered, or freezes the pass if it must not be sent.
func (p *pass) recallToSend(ctx context.Context) (*snapshot, error) {
	content, err := p.recall(ctx, p.entry)
	switch {
	case err != nil:
		return nil, err
	case content == nil:
		p.freezeFor(p.SourceErr, fmt.Errorf("revision %s is not stored on the hub", p.entry.Revision))
		return nil, nil
	case content.Authority != p.Authority:
		p.freezeFor(p.SourceErr, fmt.Errorf("revision %s was made under other rights, and is not sent again", p.entry.Revision))
		return nil, nil
	}
	return content, nil
}
