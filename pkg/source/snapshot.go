package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

// ErrOutside is the cause when a symbolic link leads out of its snapshot.
var ErrOutside = errors.New("symbolic link leads out of the source")

// Snapshot is a source at one revision. It never changes, is safe for
// concurrent use and needs no closing.
//
// It is an [fs.FS]. ReadDir and Lstat show symbolic links as such; Open, Stat
// and ReadFile follow them, and fail with [ErrOutside] rather than leave.
type Snapshot struct {
	// Revision identifies the content; see [Kind] for its form.
	Revision string
	// HostKey is the known_hosts line of the SSH server that was read, if any.
	HostKey string
	// Charts lists a ChartIndex by name and then from the newest version down.
	Charts []ChartVersion
	// Tags lists ImageTags in lexical order.
	Tags []string

	root   *node
	limits limits
	// origin is what the fetcher compares to learn that nothing changed.
	origin string
}

var (
	_ fs.ReadDirFS  = (*Snapshot)(nil)
	_ fs.ReadFileFS = (*Snapshot)(nil)
	_ fs.ReadLinkFS = (*Snapshot)(nil)
	_ fs.StatFS     = (*Snapshot)(nil)
)

// Digest returns a hash of the file or directory at name: of every name and
// byte below it, and of whatever its symbolic links lead to. It reads no
// content, so comparing digests is the cheap way to skip an unchanged folder.
func (s *Snapshot) Digest(name string) (string, error) {
	found, err := s.find("digest", name, true)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	h.Write(found.sum[:])
	s.hashLinkTargets(h, name, found, map[*node]bool{})
	return hex.EncodeToString(h.Sum(nil)), nil
}

func (s *Snapshot) hashLinkTargets(h hash.Hash, name string, n *node, seen map[*node]bool) {
	if !n.hasLinks || seen[n] {
		return
	}
	seen[n] = true
	for _, child := range n.children {
		childName := path.Join(name, child.name)
		if child.isLink() {
			target, err := s.find("digest", childName, true)
			if err != nil {
				h.Write([]byte{0})
				continue
			}
			h.Write(target.sum[:])
			child = target
		}
		s.hashLinkTargets(h, childName, child, seen)
	}
}

// Open implements [fs.FS].
func (s *Snapshot) Open(name string) (fs.File, error) {
	found, err := s.find("open", name, true)
	if err != nil {
		return nil, err
	}
	info := fileInfo{found, path.Base(name)}
	if info.IsDir() {
		return &openDir{fileInfo: info, unread: found.entries()}, nil
	}
	return &openFile{info, found.open()}, nil
}

// ReadFile implements [fs.ReadFileFS].
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	found, err := s.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if found.mode.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errIsDir}
	}
	if found.size > maxFileBytes {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("the file is over the limit of %d MiB", maxFileBytes>>20)}
	}
	content := make([]byte, found.size)
	if _, err := io.ReadFull(found.open(), content); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return content, nil
}

// ReadDir implements [fs.ReadDirFS].
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := s.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if !found.mode.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errors.New("not a directory")}
	}
	return found.entries(), nil
}

// Stat implements [fs.StatFS].
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) { return s.stat(name, true) }

// Lstat implements [fs.ReadLinkFS].
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) { return s.stat(name, false) }

func (s *Snapshot) stat(name string, follow bool) (fs.FileInfo, error) {
	found, err := s.find("stat", name, follow)
	if err != nil {
		return nil, err
	}
	return fileInfo{found, path.Base(name)}, nil
}

// ReadLink implements [fs.ReadLinkFS].
func (s *Snapshot) ReadLink(name string) (string, error) {
	found, err := s.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if !found.isLink() {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return found.target, nil
}

// find walks to name as a kernel would, with the root as a wall.
func (s *Snapshot) find(op, name string, followLast bool) (*node, error) {
	fail := func(err error) (*node, error) { return nil, &fs.PathError{Op: op, Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	trail, links := []*node{s.root}, 0
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		step := rest[0]
		rest = rest[1:]
		switch step {
		case "", ".":
			continue
		case "..":
			if trail = trail[:len(trail)-1]; len(trail) == 0 {
				return fail(ErrOutside)
			}
			continue
		}
		next := trail[len(trail)-1].child(step)
		switch {
		case next == nil:
			return fail(fs.ErrNotExist)
		case !next.isLink() || len(rest) == 0 && !followLast:
			trail = append(trail, next)
		case path.IsAbs(next.target):
			return fail(ErrOutside)
		case links == maxLinks:
			return fail(errors.New("too many levels of symbolic links"))
		default:
			links++
			rest = append(strings.Split(next.target, "/"), rest...)
		}
	}
	return trail[len(trail)-1], nil
}

// node is a file, a directory or a symbolic link.
type node struct {
	name     string
	mode     fs.FileMode
	hasLinks bool
	sum      [sha256.Size]byte
	// originID is the source's own name for the content, such as a Git hash. It
	// lets the next fetch leave out what this one holds.
	originID  [20]byte
	submodule bool

	children []*node // of a directory, by name
	target   string  // of a link

	spool        *spool
	offset, size int64
}

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

func (n *node) open() *io.SectionReader { return io.NewSectionReader(n.spool, n.offset, n.size) }

func (n *node) child(name string) *node {
	i, ok := slices.BinarySearchFunc(n.children, name, func(c *node, name string) int { return strings.Compare(c.name, name) })
	if !ok {
		return nil
	}
	return n.children[i]
}

func (n *node) entries() []fs.DirEntry {
	entries := make([]fs.DirEntry, len(n.children))
	for i, child := range n.children {
		entries[i] = fs.FileInfoToDirEntry(fileInfo{child, child.name})
	}
	return entries
}

// seal sorts and hashes a finished tree.
func (n *node) seal() {
	if !n.mode.IsDir() {
		return
	}
	slices.SortFunc(n.children, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	var listing []byte
	for _, child := range n.children {
		child.seal()
		n.hasLinks = n.hasLinks || child.hasLinks || child.isLink()
		listing = fmt.Appendf(listing, "%o %q %s", uint32(child.mode), child.name, child.sum)
	}
	n.sum = sha256.Sum256(listing)
}

var errIsDir = errors.New("is a directory")

// fileInfo describes a node under the name that it was reached by.
type fileInfo struct {
	node *node
	name string
}

func (i fileInfo) Name() string               { return i.name }
func (i fileInfo) Size() int64                { return i.node.size }
func (i fileInfo) Mode() fs.FileMode          { return i.node.mode }
func (i fileInfo) IsDir() bool                { return i.node.mode.IsDir() }
func (i fileInfo) Stat() (fs.FileInfo, error) { return i, nil }
func (fileInfo) ModTime() time.Time           { return time.Time{} }
func (fileInfo) Sys() any                     { return nil }
func (fileInfo) Close() error                 { return nil }

type openFile struct {
	fileInfo
	*io.SectionReader
}

type openDir struct {
	fileInfo
	unread []fs.DirEntry
}

func (d *openDir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.name, Err: errIsDir}
}

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := d.unread[:n:n]
	d.unread = d.unread[n:]
	return entries, nil
}
