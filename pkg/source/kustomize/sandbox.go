package kustomize

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

const (
	// mount is where Kustomize sees the files. Were it "/", a path that climbs too
	// far would land on the root and seem to be inside.
	mount = "/(source)"

	// Bases that include each other twice over grow exponentially.
	maxReads     = 20_000
	maxReadBytes = 128 << 20
)

var (
	errOutside = errors.New("the path leads out of the source")
	errReads   = fmt.Errorf("the build is over its limit of %d files or %d MiB read", maxReads, maxReadBytes>>20)
)

// sandbox is the file system that Kustomize sees. It inspects each file on its
// way in, since Kustomize has no switch that keeps it off the network.
type sandbox struct {
	// An empty file system answers the methods that a build does not need.
	filesys.FileSystem
	files   *parent
	overlay map[string][]byte

	reads, readBytes int
	setsSchema       bool
	refusal          error
}

func newSandbox(files *parent, overlay map[string][]byte) *sandbox {
	s := &sandbox{FileSystem: filesys.MakeFsInMemory(), files: files, overlay: map[string][]byte{}}
	for name, content := range overlay {
		s.overlay[path.Clean(name)] = content
	}
	return s
}

func unmount(name string) (string, bool) {
	if name = path.Clean(name); name == mount {
		return ".", true
	}
	return strings.CutPrefix(name, mount+"/")
}

func (s *sandbox) isDir(name string) (bool, error) {
	if _, ok := s.overlay[name]; ok {
		return false, nil
	}
	info, err := s.files.ask(request{Stat: name})
	if err == nil {
		return info.IsDir, nil
	}
	for file := range s.overlay {
		if strings.HasPrefix(file, name+"/") {
			return true, nil
		}
	}
	return false, err
}

func (s *sandbox) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	name, inside := unmount(mounted)
	if !inside {
		return "", "", errOutside
	}
	isDir, err := s.isDir(name)
	if err != nil {
		return "", "", err
	}
	mounted = path.Clean(mounted)
	if isDir {
		return filesys.ConfirmedDir(mounted), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(mounted)), path.Base(mounted), nil
}

func (s *sandbox) ReadFile(mounted string) ([]byte, error) {
	name, inside := unmount(mounted)
	if !inside {
		return nil, errOutside
	}
	content, err := s.read(name)
	if err != nil || !slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		return content, err
	}
	if err := s.inspect(path.Dir(name), content); err != nil {
		return nil, s.refuse(name, err)
	}
	return content, nil
}

func (s *sandbox) read(name string) (content []byte, err error) {
	if s.refusal != nil {
		return nil, s.refusal
	}
	content, ok := s.overlay[name]
	if !ok {
		file, err := s.files.ask(request{Read: name})
		if err != nil {
			return nil, err
		}
		content = file.Content
	}
	s.reads++
	s.readBytes += len(content)
	if s.reads > maxReads || s.readBytes > maxReadBytes {
		return nil, s.refuse(name, errReads)
	}
	if err := checkAliases(string(content)); err != nil {
		return nil, s.refuse(name, err)
	}
	return content, nil
}

// refuse ends the build with the first reason found.
func (s *sandbox) refuse(name string, reason error) error {
	if s.refusal == nil {
		s.refusal = fmt.Errorf("%s: %w", name, reason)
	}
	return s.refusal
}
