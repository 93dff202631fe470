package archive

import (
	"bytes"
	"io"
	"os"
)

// spoolMemory is how much a spool holds before it moves to a temporary file.
const spoolMemory = 16 << 20

// spool keeps a stream's bytes so that they can be read again. The zero spool is empty.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (n int, err error) {
	s.size += int64(len(p))
	if s.size <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "hearth-*"); err != nil {
			return 0, err
		}
		// Where the system lets an open file go, even a kill leaves no events behind.
		_ = os.Remove(s.file.Name())
		if _, err = s.file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	return s.file.Write(p)
}

func (s *spool) contents() *io.SectionReader {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size)
	}
	return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
