package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/storage/memory"
)

// ErrMoved means that a branch is no longer at the commit that a change was made from.
var ErrMoved = errors.New("the branch has moved")

// Commit is a change to files that a repository already has.
type Commit struct {
	// Parent is the revision of the snapshot that the change was made from.
	Parent                  string
	AuthorName, AuthorEmail string
	Message                 string
	// Files holds the new content, by path.
	Files map[string][]byte
}

// Push adds a commit to spec's Branch and returns its hash, which is Parent if
// no file changed. It never forces: if someone else pushed first, the error is
// [ErrMoved]. Either way the Store then looks at the source again. Unlike
// [Pass.Get], Push waits for the server.
func (s *Store) Push(ctx context.Context, spec Spec, commit Commit) (hash string, err error) {
	err = s.fetcher.attempt(ctx, spec, func(ctx context.Context, spec Spec) error {
		hash, err = s.fetcher.push(ctx, spec, commit)
		return err
	})
	if err == nil || errors.Is(err, ErrMoved) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if e := s.entries[spec]; e != nil {
			e.demand()
		}
	}
	return hash, err
}

func (f *fetcher) push(ctx context.Context, spec Spec, commit Commit) (string, error) {
	if spec.Branch == "" || spec.Commit != "" || spec.Tag != "" {
		return "", errors.New("only a branch can be pushed to")
	}
	client, err := f.newGitClient(ctx, spec)
	if err != nil {
		return "", err
	}
	session, err := client.open(ctx, client.home, uploadPack)
	if err != nil {
		return "", err
	}
	target, err := resolve(session.refs, spec)
	if err != nil {
		return "", err
	}
	if target.commit != commit.Parent {
		return "", ErrMoved
	}
	base, parent, err := session.downloadTarget(target, plumbing.ZeroHash, f.limits)
	if err != nil {
		return "", err
	}
	defer base.spool.discard()

	change := &gitChange{base: base, objects: memory.NewStorage()}
	tip, err := change.commit(parent, commit)
	if err != nil {
		return "", err
	}
	if tip != parent {
		branch := plumbing.NewBranchReferenceName(strings.TrimPrefix(spec.Branch, branchPrefix))
		if err := change.send(ctx, client, &packp.Command{Name: branch, Old: parent, New: tip}); err != nil {
			return "", fmt.Errorf("pushing to %s: %w", spec.Branch, err)
		}
	}
	return tip.String(), nil
}

// gitChange is the objects that a commit adds to its parent's.
type gitChange struct {
	base    *pack
	objects *memory.Storage
}

// identityText drops what would end a name or an address in a commit's header.
var identityText = strings.NewReplacer("\n", " ", "<", "", ">", "", "\x00", "")

func (c *gitChange) commit(parent plumbing.Hash, commit Commit) (plumbing.Hash, error) {
	var old object.Commit
	if err := c.base.decode(parent, &old); err != nil {
		return parent, err
	}
	root := old.TreeHash
	for _, name := range slices.Sorted(maps.Keys(commit.Files)) {
		var err error
		if root, err = c.replace(root, name, commit.Files[name]); err != nil {
			return parent, fmt.Errorf("changing %s: %w", name, err)
		}
	}
	if root == old.TreeHash {
		return parent, nil
	}
	author := object.Signature{Name: identityText.Replace(commit.AuthorName), Email: identityText.Replace(commit.AuthorEmail), When: time.Now()}
	return c.add(&object.Commit{Author: author, Committer: author, Message: commit.Message, TreeHash: root, ParentHashes: []plumbing.Hash{parent}})
}

// replace returns a copy of a tree in which one file has new content.
func (c *gitChange) replace(id plumbing.Hash, name string, content []byte) (plumbing.Hash, error) {
	tree, err := object.GetTree(c.objects, id)
	if err != nil {
		tree = &object.Tree{}
		if err := c.base.decode(id, tree); err != nil {
			return id, err
		}
	}
	first, rest, nested := strings.Cut(name, "/")
	i := slices.IndexFunc(tree.Entries, func(entry object.TreeEntry) bool { return entry.Name == first })
	switch {
	case i >= 0 && nested && tree.Entries[i].Mode == filemode.Dir:
		tree.Entries[i].Hash, err = c.replace(tree.Entries[i].Hash, rest, content)
	case i >= 0 && !nested && tree.Entries[i].Mode.IsFile() && tree.Entries[i].Mode != filemode.Symlink:
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		if _, err = blob.Write(content); err == nil {
			tree.Entries[i].Hash, err = c.objects.SetEncodedObject(blob)
		}
	default:
		err = errors.New("it is missing, behind a symbolic link or in a submodule")
	}
	if err != nil {
		return id, err
	}
	return c.add(&object.Tree{Entries: tree.Entries})
}

func (c *gitChange) add(o object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return c.objects.SetEncodedObject(encoded)
}

func (c *gitChange) send(ctx context.Context, client *gitClient, command *packp.Command) error {
	session, err := client.open(ctx, client.home, receivePack)
	if err != nil {
		return err
	}
	if session.refs.References[command.Name.String()] != command.Old {
		return ErrMoved
	}
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{command}
	body := &bytes.Buffer{}
	if err := errors.Join(request.Capabilities.Set(capability.ReportStatus), request.Encode(body)); err != nil {
		return err
	}
	if _, err := packfile.NewEncoder(body, c.objects, false).Encode(slices.Collect(maps.Keys(c.objects.Objects)), 0); err != nil {
		return err
	}
	answer, err := session.send(body)
	if err != nil {
		return err
	}
	report := packp.NewReportStatus()
	if err := report.Decode(answer); err != nil {
		return err
	}
	return report.Error()
}
