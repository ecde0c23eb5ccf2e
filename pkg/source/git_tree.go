package source

import (
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// extent is what a tree comes to when it is checked out. A submodule counts as a directory.
type extent struct {
	files, dirs int
	bytes       int64
}

// checkTree refuses a tree that is over the limits before any of it is written. A small pack can name one file or one
// directory any number of times. What the pack leaves out counts as empty here, and in full in the builder.
func (p *pack) checkTree(id plumbing.Hash, l limits) error {
	_, err := p.measure(id, l, map[plumbing.Hash]extent{})
	return err
}

func (p *pack) measure(id plumbing.Hash, l limits, known map[plumbing.Hash]extent) (total extent, err error) {
	var tree object.Tree
	if total, measured := known[id]; measured || p.decode(id, &tree) != nil {
		return total, nil //nolint:nilerr // The checkout reports a tree that it needs and cannot read.
	}
	for _, entry := range tree.Entries {
		switch entry.Mode {
		case filemode.Submodule:
			total.dirs++
		case filemode.Dir:
			below, err := p.measure(entry.Hash, l, known)
			if err != nil {
				return total, err
			}
			total = extent{total.files + below.files, total.dirs + below.dirs + 1, total.bytes + below.bytes}
		default:
			total.files, total.bytes = total.files+1, total.bytes+p.sizes[entry.Hash]
		}
		if max(total.files, total.dirs) > l.files {
			return total, l.tooMany()
		}
		if total.bytes > l.bytes {
			return total, l.tooLarge()
		}
	}
	known[id] = total
	return total, nil
}

// sizer notes the size of each object while a pack is indexed. It is a packfile.Observer.
type sizer struct {
	sizes map[plumbing.Hash]int64
	last  int64
}

func (s *sizer) OnInflatedObjectHeader(_ plumbing.ObjectType, size, _ int64) error {
	s.last = size
	return nil
}

func (s *sizer) OnInflatedObjectContent(id plumbing.Hash, _ int64, _ uint32, _ []byte) error {
	s.sizes[id] = s.last
	return nil
}

func (*sizer) OnHeader(uint32) error        { return nil }
func (*sizer) OnFooter(plumbing.Hash) error { return nil }
