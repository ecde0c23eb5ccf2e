package source

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// unpack adds the files of a tar archive, gzipped or not. With stripTop it
// leaves out the one directory that everything is in, as in a chart.
func (b *builder) unpack(archive io.Reader, stripTop bool) error {
	buffered := bufio.NewReader(archive)
	archive = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if archive, err = gzip.NewReader(buffered); err != nil {
			return fmt.Errorf("unpacking: %w", err)
		}
	}
	// Headers and skipped entries count too, at a few blocks a file.
	entries := tar.NewReader(&capped{archive, b.limits.bytes + int64(b.limits.files)*4096, b.limits.tooLarge()})
	for count := 1; ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// A registry's digest is verified only at the end of the stream.
			_, err := io.Copy(io.Discard, buffered)
			return err
		}
		// Directories and repeated names add no file, and would otherwise be read by the million.
		if err == nil && count > 2*b.limits.files+2 {
			err = b.limits.tooMany()
		}
		if err == nil {
			err = b.unpackEntry(header, entries, stripTop)
		}
		if err != nil {
			return fmt.Errorf("unpacking: %w", err)
		}
	}
}

func (b *builder) unpackEntry(header *tar.Header, content io.Reader, stripTop bool) error {
	name := path.Clean(header.Name)
	if top, rest, nested := strings.Cut(name, "/"); stripTop && top != ".." && top != "" {
		if !nested {
			return nil
		}
		name = rest
	}
	switch header.Typeflag {
	case tar.TypeReg:
		return b.file(name, header.Size, content)
	case tar.TypeSymlink:
		return b.link(name, header.Linkname)
	case tar.TypeDir, tar.TypeXGlobalHeader:
		return nil
	}
	return fmt.Errorf("%s is not a file, a directory or a symbolic link", name)
}
