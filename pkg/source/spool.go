package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much of a snapshot may stay in memory.
const spoolMemory = 256 << 10

// spool holds bytes in memory while they are few, and then in a file that has
// no name. The kernel frees the file when the spool is collected or the process
// dies, so a snapshot needs no closing and a kill leaves nothing behind.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	if s.file == nil && len(s.memory)+len(p) > spoolMemory {
		if err := s.spill(); err != nil {
			return 0, fmt.Errorf("storing the source: %w", err)
		}
	}
	s.size += int64(len(p))
	if s.file != nil {
		return s.file.Write(p)
	}
	s.memory = append(s.memory, p...)
	return len(p), nil
}

func (s *spool) spill() error {
	file, err := os.CreateTemp("", "axle-source-")
	if err != nil {
		return err
	}
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	_, err = file.Write(s.memory)
	s.file, s.memory = file, nil
	return err
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// discard frees a spool that no snapshot refers to, ahead of the collector.
func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close() // Nothing will read what was written.
	}
}

func (s *spool) reader() *io.SectionReader { return io.NewSectionReader(s, 0, s.size) }
