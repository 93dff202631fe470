// Package spill holds data in memory up to a limit, and the rest in temporary files.
package spill

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// Error is a failure of a temporary file, which no other input would be spared.
type Error struct{ error }

func fault(err error) error {
	if err == nil {
		return nil
	}
	return Error{fmt.Errorf("a temporary file in %s (set TMPDIR to use another folder): %w", os.TempDir(), err)}
}

// Spool keeps what is written to it so that it can be read again.
type Spool struct {
	// Limit is how many bytes it holds in memory before it moves them to a file.
	Limit int64

	memory []byte
	file   *os.File
	size   int64
}

func (s *Spool) Write(p []byte) (n int, err error) {
	s.size += int64(len(p))
	if s.size <= s.Limit {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "hearth-*"); err != nil {
			return 0, fault(err)
		}
		// Where the system lets an open file go, even a kill leaves no household's data behind.
		_ = os.Remove(s.file.Name())
		if _, err = s.file.Write(s.memory); err != nil {
			return 0, fault(err)
		}
		s.memory = nil
	}
	n, err = s.file.Write(p)
	return n, fault(err)
}

// Size returns the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

// Contents returns a reader of the bytes written. Several may be in use at once.
func (s *Spool) Contents() *io.SectionReader {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size)
	}
	return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size)
}

// Close removes the file, if there is one.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
