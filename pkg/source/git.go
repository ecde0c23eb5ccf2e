package source

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// maxSubmodules bounds the submodules of a snapshot, nested ones included.
const maxSubmodules = 200

func (f *fetcher) fetchGit(ctx context.Context, spec Spec, previous *Snapshot) (*Snapshot, error) {
	if previous != nil && spec.Commit != "" {
		return previous, nil
	}
	client, err := f.newGitClient(ctx, spec)
	if err != nil {
		return nil, err
	}
	session, err := client.open(ctx, client.home, uploadPack)
	if err != nil {
		return nil, err
	}
	target, err := resolve(session.refs, spec)
	if err != nil {
		return nil, err
	}

	c := &checkout{client: client, builder: newBuilder(f.limits), held: map[plumbing.Hash]*node{}}
	var have plumbing.Hash
	if previous != nil {
		if strings.HasPrefix(previous.Revision, target.commit) {
			return previous, nil
		}
		have = plumbing.NewHash(previous.Revision)
		c.hold(previous.root)
	}
	commit, err := c.repository(ctx, client.home, session, target, have, ".")
	if err != nil {
		c.builder.spool.discard()
		return nil, err
	}
	snapshot := c.builder.snapshot(commit.String())
	snapshot.HostKey = client.hostKey
	return snapshot, nil
}

// downloadTarget asks for as little as the server allows.
func (s *gitSession) downloadTarget(target gitTarget, have plumbing.Hash, l limits) (*pack, plumbing.Hash, error) {
	commit := plumbing.NewHash(target.commit)
	request := packRequest{wants: []plumbing.Hash{target.tip}, depth: 1}
	switch {
	case !target.tip.IsZero() && !have.IsZero():
		// A server leaves out the files of a commit only if it sees it as a parent.
		request.have, request.depth = have, 2
	case !target.tip.IsZero():
	case plumbing.IsHash(target.commit) && s.refs.Capabilities.Supports(capability.AllowReachableSHA1InWant):
		request.wants[0] = commit
	default:
		return s.searchHistory(target.commit, l)
	}
	p, err := s.download(request, l)
	if err != nil && strings.Contains(err.Error(), "not our ref") {
		err = errNoCommit(target.commit)
	}
	return p, commit, err
}

func (s *gitSession) searchHistory(prefix string, l limits) (*pack, plumbing.Hash, error) {
	var request packRequest
	for ref, tip := range s.refs.References {
		if strings.HasPrefix(ref, branchPrefix) || strings.HasPrefix(ref, tagPrefix) {
			request.wants = append(request.wants, tip)
		}
	}
	p, err := s.download(request, l)
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	commit, err := p.findCommit(prefix)
	if err != nil {
		p.spool.discard()
		return nil, commit, err
	}
	return p, commit, nil
}

func errNoCommit(commit string) error {
	return fmt.Errorf("commit %s not found on any branch or tag", commit)
}

// checkout writes a commit and its submodules into a snapshot.
type checkout struct {
	client  *gitClient
	builder *builder
	// held is the previous snapshot's content, which the server may leave out.
	held       map[plumbing.Hash]*node
	submodules int
}

func (c *checkout) hold(n *node) {
	c.held[n.originID] = n
	for _, child := range n.children {
		c.hold(child)
	}
}

// repository writes one repository's files into dir.
func (c *checkout) repository(ctx context.Context, address *url.URL, session *gitSession, target gitTarget, have plumbing.Hash, dir string) (plumbing.Hash, error) {
	p, id, err := session.downloadTarget(target, have, c.builder.limits)
	if err != nil {
		return id, err
	}
	defer p.spool.discard()
	var commit object.Commit
	if err := p.decode(id, &commit); err != nil {
		return id, err
	}
	if err := p.checkTree(commit.TreeHash, c.builder.limits); err != nil {
		return id, err
	}
	links := map[string]plumbing.Hash{}
	if err := c.entry(p, dir, object.TreeEntry{Mode: filemode.Dir, Hash: commit.TreeHash}, links); err != nil {
		return id, err
	}
	if len(links) == 0 {
		return id, nil
	}

	modules, err := c.modules(dir)
	if err != nil {
		return id, err
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if err := c.submodule(ctx, address, modules[name], links[name], name); err != nil {
			return id, fmt.Errorf("submodule %s: %w", name, err)
		}
	}
	return id, nil
}

// entry writes a file or a tree, and notes in links the submodules it meets.
func (c *checkout) entry(p *pack, name string, entry object.TreeEntry, links map[string]plumbing.Hash) error {
	switch entry.Mode {
	case filemode.Submodule:
		links[name] = entry.Hash
		return nil
	case filemode.Dir:
		children, err := c.tree(p, entry.Hash)
		if err != nil {
			return err
		}
		if _, err := c.builder.dir(name); err != nil {
			return err
		}
		seen := map[string]bool{".": true, "..": true, "": true}
		for _, child := range children {
			if seen[child.Name] || strings.Contains(child.Name, "/") {
				return fmt.Errorf("directory %s holds the invalid or repeated name %q", name, child.Name)
			}
			seen[child.Name] = true
			if err := c.entry(p, path.Join(name, child.Name), child, links); err != nil {
				return err
			}
		}
	default:
		if err := c.blob(p, name, entry); err != nil {
			return err
		}
	}
	c.builder.nodes[name].originID = entry.Hash
	return nil
}

func (c *checkout) tree(p *pack, id plumbing.Hash) ([]object.TreeEntry, error) {
	var tree object.Tree
	held := c.held[id]
	if held == nil {
		err := p.decode(id, &tree)
		return tree.Entries, err
	}
	for _, child := range held.children {
		mode := filemode.Regular
		switch {
		case child.submodule:
			mode = filemode.Submodule
		case child.isLink():
			mode = filemode.Symlink
		case child.mode.IsDir():
			mode = filemode.Dir
		}
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: child.name, Mode: mode, Hash: child.originID})
	}
	return tree.Entries, nil
}

func (c *checkout) blob(p *pack, name string, entry object.TreeEntry) error {
	var content io.Reader
	var size int64
	switch held := c.held[entry.Hash]; {
	case held == nil:
		encoded, err := p.Get(entry.Hash)
		if err != nil {
			return fmt.Errorf("reading %s: %w", name, err)
		}
		if content, err = encoded.Reader(); err != nil {
			return fmt.Errorf("reading %s: %w", name, err)
		}
		size = encoded.Size()
	case held.isLink():
		content, size = strings.NewReader(held.target), int64(len(held.target))
	default:
		content, size = held.open(), held.size
	}
	if entry.Mode != filemode.Symlink {
		return c.builder.file(name, size, content)
	}
	target, err := io.ReadAll(io.LimitReader(content, maxPath+1))
	if err != nil {
		return err
	}
	return c.builder.link(name, string(target))
}

// modules returns the URLs in dir's .gitmodules, by path in the snapshot.
func (c *checkout) modules(dir string) (map[string]string, error) {
	urls := map[string]string{}
	file := c.builder.nodes[path.Join(dir, ".gitmodules")]
	if file == nil || !file.mode.IsRegular() {
		return urls, nil
	}
	text, err := io.ReadAll(file.open())
	if err != nil {
		return nil, err
	}
	modules := config.NewModules()
	if err := modules.Unmarshal(text); err != nil {
		return nil, fmt.Errorf("reading .gitmodules: %w", err)
	}
	for _, module := range modules.Submodules {
		urls[path.Join(dir, module.Path)] = module.URL
	}
	return urls, nil
}

func (c *checkout) submodule(ctx context.Context, parent *url.URL, address string, commit plumbing.Hash, dir string) error {
	root, err := c.builder.dir(dir)
	if err != nil {
		return err
	}
	defer func() { root.originID, root.submodule = commit, true }()
	if address == "" {
		return nil // Git, too, leaves an empty directory for a link with no URL.
	}
	if held := c.held[commit]; held != nil && len(held.children) > 0 {
		return c.copyHeld(dir, held)
	}
	if c.submodules++; c.submodules > maxSubmodules {
		return fmt.Errorf("the source is over the limit of %d submodules", maxSubmodules)
	}

	repository, err := submoduleURL(parent, address)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	session, err := c.client.open(ctx, repository, uploadPack)
	if err != nil {
		return err
	}
	_, err = c.repository(ctx, repository, session, resolveCommit(session.refs, commit.String()), plumbing.ZeroHash, dir)
	return err
}

// copyHeld copies a submodule that has not moved from the previous snapshot.
func (c *checkout) copyHeld(dir string, held *node) error {
	for _, child := range held.children {
		name := path.Join(dir, child.name)
		var err error
		switch {
		case child.isLink():
			err = c.builder.link(name, child.target)
		case !child.mode.IsDir():
			err = c.builder.file(name, child.size, child.open())
		default:
			if _, err = c.builder.dir(name); err == nil {
				err = c.copyHeld(name, child)
			}
		}
		if err != nil {
			return err
		}
		copied := c.builder.nodes[name]
		copied.originID, copied.submodule = child.originID, child.submodule
	}
	return nil
}

func submoduleURL(parent *url.URL, address string) (*url.URL, error) {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return parseGitURL(address)
	}
	relative := *parent
	relative.Path, relative.RawPath = path.Join(parent.Path, address), ""
	if strings.HasPrefix(relative.Path, "-") {
		return nil, fmt.Errorf("%q is not a repository's path", relative.Path)
	}
	return &relative, nil
}
