package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/hearth/hearth/storage/spill"
)

const (
	magicGzip    = "\x1f\x8b"
	magicZstd    = "\x28\xb5\x2f\xfd"
	magicPzstd   = "\x50\x2a\x4d\x18" // a skippable frame, with which parallel zstd begins
	magicParquet = "PAR1"
	magicBytes   = 8 // enough to tell all formats apart
)

// unsupported are formats that people try, with the way out of each.
var unsupported = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip file or Excel workbook: unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook: save the sheet as CSV"},
	{"BZh9", "compressed with bzip2: unpack it, or use gzip or zstd"},
	{"\xfd7zXZ", "compressed with xz: unpack it, or use gzip or zstd"},
	{"SQLite f", "an SQLite database: export the events as CSV"},
	{"ARROW1", "an Arrow or Feather file: write it as Parquet"},
	{magicGzip, "compressed twice: unpack it once"},
	{magicZstd, "compressed twice: unpack it once"},
}

// meter counts a source's own bytes, and remembers a failure to fetch them, which decoders
// further up would pass off as damage to the content.
type meter struct {
	file     io.Reader
	progress func(int64)
	count    int64
	failure  error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.file.Read(p)
	m.advance(int64(n))
	return n, m.note(err)
}

// ReadAt may be called only if the file has it. It does not count as progress.
func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 { // damaged content asked for it
		return 0, io.ErrUnexpectedEOF
	}
	n, err := m.file.(io.ReaderAt).ReadAt(p, offset)
	return n, m.note(err)
}

func (m *meter) advance(bytes int64) {
	if m.count += bytes; m.progress != nil && bytes > 0 {
		m.progress(bytes)
	}
}

func (m *meter) note(err error) error {
	if err != nil && err != io.EOF && m.failure == nil { //nolint:errorlint // a wrapped EOF is a failure
		m.failure = err
	}
	return err
}

// readBytes undoes any compression, and reads what is inside as Parquet or as text.
func (s *scan) readBytes(in *meter) error {
	magic, content, err := peekMagic(in)
	if err != nil {
		return err
	}
	if _, ok := in.file.(io.ReaderAt); ok && s.source.Size > 0 && strings.HasPrefix(magic, magicParquet) {
		return s.readParquet(in, s.source.Size, func(done int64) { in.advance(max(0, done-in.count)) })
	}

	const packedBuffer = 64 << 10
	var unpacked io.Reader
	var packing string
	var most int64
	switch {
	case strings.HasPrefix(magic, magicGzip):
		if unpacked, err = gzip.NewReader(bufio.NewReaderSize(content, packedBuffer)); err != nil {
			return s.fault(0, damaged("gzip", err))
		}
		packing, most = "gzip", maxGzipExpansion
	case strings.HasPrefix(magic, magicZstd), strings.HasPrefix(magic, magicPzstd):
		decoder, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		unpacked, packing, most = decoder, "zstd", maxZstdExpansion
	}
	if unpacked != nil {
		defer func() {
			s.report.Tail = nil // a compressed file that ends well is whole
			for i := range s.report.Layouts {
				s.report.Layouts[i].Format += ", " + packing
			}
		}()
		if magic, content, err = peekMagic(&expansion{scan: s, packing: packing, most: most, packed: in, unpacked: unpacked}); err != nil {
			return err
		}
	}
	return s.readContent(magic, content)
}

func (s *scan) readContent(magic string, content io.Reader) error {
	for _, format := range unsupported {
		if strings.HasPrefix(magic, format.magic) {
			return s.fault(0, errors.New("the file is "+format.advice))
		}
	}
	if !strings.HasPrefix(magic, magicParquet) {
		return s.readText(magic, content)
	}
	whole := spill.Spool{Limit: spoolMemory} // Parquet is read from its end
	defer whole.Close()
	if _, err := io.Copy(&whole, content); err != nil {
		return err
	}
	return s.readParquet(whole.Contents(), whole.Size(), func(int64) {})
}

// peekMagic returns the first bytes of r, and a reader of all of it.
func peekMagic(r io.Reader) (string, io.Reader, error) {
	first := make([]byte, magicBytes)
	n, _, err := fill(r, first)
	magic := string(first[:n])
	return magic, io.MultiReader(strings.NewReader(magic), r), err
}

// fill reads until buffer is full or r ends. Unlike io.ReadFull, it keeps the end of r apart from
// an unexpected end beneath it.
func fill(r io.Reader, buffer []byte) (n int, ended bool, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return n, true, nil
	}
	return n, false, err
}

// expansion reads decompressed bytes, up to the limit on them.
type expansion struct {
	scan     *scan
	packing  string
	most     int64 // times the packed bytes
	packed   *meter
	unpacked io.Reader
	count    int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.unpacked.Read(p)
	if e.count += int64(n); e.count > freeExpansion+e.most*e.packed.count {
		return 0, e.scan.fault(0, tooExpanded(e.most))
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		err = e.scan.fault(0, damaged(e.packing, err))
	}
	return n, err
}

func damaged(packing string, err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the file is cut off inside its %s compression", packing)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd window is over the limit of %d MiB", maxZstdWindow>>20)
	}
	return fmt.Errorf("the %s compression is damaged: %w", packing, err)
}
