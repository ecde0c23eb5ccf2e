package source

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// The default limits of one snapshot.
const (
	DefaultMaxBytes = 512 << 20
	DefaultMaxFiles = 100_000
)

// maxPath bounds names and link targets, as on Linux, and with them recursion.
const maxPath = 4096

// maxFileBytes bounds a file that has to be held in memory. No larger one fits a payload.
const maxFileBytes = 128 << 20

// namesPerFile is the bytes of paths and link targets that each allowed file brings room for. They stay in memory.
const namesPerFile = 512

// limits bound one snapshot.
type limits struct {
	bytes int64
	files int
}

var defaultLimits = limits{DefaultMaxBytes, DefaultMaxFiles}

// LimitError reports a source that is too large.
type LimitError struct {
	// Flag is the hub's flag that raises the limit.
	Flag string
	// Limit is its present value, with a unit.
	Limit string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the source is over the limit of %s (--%s)", e.Limit, e.Flag)
}

func (l limits) tooLarge() error {
	return &LimitError{flagMaxBytes, resource.NewQuantity(l.bytes, resource.BinarySI).String() + "B"}
}

func (l limits) tooMany() error {
	return &LimitError{flagMaxFiles, fmt.Sprintf("%d files", l.files)}
}

// builder assembles a snapshot. Every fetcher writes through it, so it alone
// checks names and limits.
type builder struct {
	limits limits
	spool  *spool
	nodes  map[string]*node
	files  int
	bytes  int64
	names  int
	buffer []byte
}

func newBuilder(l limits) *builder {
	return &builder{limits: l, spool: &spool{}, nodes: map[string]*node{".": {name: ".", mode: fs.ModeDir | 0o555}}}
}

// add makes a node, and the directories above it. A later file replaces an
// earlier one, as when an archive is unpacked.
func (b *builder) add(name string, mode fs.FileMode) (*node, error) {
	if !fs.ValidPath(name) || len(name) > maxPath {
		return nil, fmt.Errorf("%.200q is not a path inside the source", name)
	}
	if existing := b.nodes[name]; existing != nil {
		if existing.mode.IsDir() != mode.IsDir() {
			return nil, fmt.Errorf("%q is both a file and a directory", name)
		}
		existing.mode = mode
		return existing, nil
	}
	parent, err := b.dir(path.Dir(name))
	if err != nil {
		return nil, err
	}
	if !mode.IsDir() {
		b.files++
	}
	if dirs := len(b.nodes) - b.files; max(b.files, dirs) > b.limits.files {
		return nil, b.limits.tooMany()
	}
	if name, err = b.keep(name); err != nil {
		return nil, err
	}
	added := &node{name: strings.Clone(path.Base(name)), mode: mode}
	parent.children = append(parent.children, added)
	b.nodes[name] = added
	return added, nil
}

// keep copies a name, which may be a slice of a much larger header.
func (b *builder) keep(name string) (string, error) {
	room := maxPath + b.limits.files*namesPerFile
	if b.names += len(name); b.names > room {
		return "", &LimitError{flagMaxFiles, fmt.Sprintf("%d bytes of paths", room)}
	}
	return strings.Clone(name), nil
}

func (b *builder) dir(name string) (*node, error) { return b.add(name, fs.ModeDir|0o555) }

func (b *builder) addFile(name string, size int64) (*node, error) {
	if size < 0 || size > b.limits.bytes-b.bytes {
		return nil, b.limits.tooLarge()
	}
	added, err := b.add(name, 0o444)
	if err != nil {
		return nil, err
	}
	added.size = size
	b.bytes += size
	return added, nil
}

// share adds another snapshot's file without copying its content.
func (b *builder) share(name string, file *node) error {
	added, err := b.addFile(name, file.size)
	if err != nil {
		return err
	}
	added.spool, added.offset, added.sum = file.spool, file.offset, file.sum
	return nil
}

// file refuses a size that is over the limit before it reads any content.
func (b *builder) file(name string, size int64, content io.Reader) error {
	added, err := b.addFile(name, size)
	if err != nil {
		return err
	}
	if b.buffer == nil {
		b.buffer = make([]byte, 32<<10)
	}
	added.spool, added.offset = b.spool, b.spool.size
	h := sha256.New()
	n, err := io.CopyBuffer(io.MultiWriter(b.spool, h), io.LimitReader(content, size), b.buffer)
	if err == nil && n < size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	h.Sum(added.sum[:0])
	return nil
}

func (b *builder) link(name, target string) error {
	if len(target) > maxPath {
		return fmt.Errorf("the target of symbolic link %s is too long", name)
	}
	added, err := b.add(name, fs.ModeSymlink|0o777)
	if err != nil {
		return err
	}
	added.sum = sha256.Sum256([]byte(target))
	added.target, err = b.keep(target)
	return err
}

// copyFile adds the file from, in fsys, as name.
func (b *builder) copyFile(name string, fsys fs.FS, from string) error {
	file, err := fsys.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return b.file(name, info.Size(), file)
}

func (b *builder) snapshot(revision string) *Snapshot {
	root := b.nodes["."]
	root.seal()
	return &Snapshot{Revision: revision, origin: revision, root: root, limits: b.limits}
}

// FromFS copies a file system, less any .git, into a snapshot. Commands use it
// to treat a folder as the hub treats a commit.
func FromFS(fsys fs.FS, revision string) (*Snapshot, error) {
	b := newBuilder(defaultLimits)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path.Base(name) == ".git":
			return fs.SkipDir
		case entry.IsDir():
			_, err := b.dir(name)
			return err
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(fsys, name)
			if err != nil {
				return err
			}
			return b.link(name, target)
		case entry.Type().IsRegular():
			return b.copyFile(name, fsys, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.snapshot(revision), nil
}
