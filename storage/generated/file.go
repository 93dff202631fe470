package generated

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// CheckName reports a file name that promises another format than Create writes.
func CheckName(path string) error {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) {
	case "", ".csv", ".txt":
		return nil
	}
	return fmt.Errorf("%s: the file will be CSV, so name it .csv, or .csv.gz to compress it", path)
}

// File is a buffered output that is not left behind half written.
type File struct {
	*bufio.Writer
	file   *os.File // nil for standard output
	zipper io.Closer
}

// Create opens a file, or standard output for "-", and writes a header. It compresses a name that
// ends in .gz.
func Create(path, header string) (*File, error) {
	f, out := new(File), io.Writer(os.Stdout)
	if path != "-" {
		var err error
		if f.file, err = os.Create(path); err != nil {
			return nil, err
		}
		out = f.file
	}
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		zipper := gzip.NewWriter(out)
		out, f.zipper = zipper, zipper
	}
	f.Writer = bufio.NewWriterSize(out, 1<<16)
	_, _ = f.WriteString(header) // a failed write shows again in Flush
	return f, nil
}

// Finish closes the file, and removes it if that or the work on it has failed. It returns the
// first of those errors.
func (f *File) Finish(failure error) error {
	failure = cmp.Or(failure, f.Flush())
	if f.zipper != nil {
		failure = cmp.Or(failure, f.zipper.Close())
	}
	if f.file == nil {
		return failure
	}
	if failure = cmp.Or(failure, f.file.Close()); failure != nil {
		if info, err := os.Lstat(f.file.Name()); err == nil && info.Mode().IsRegular() {
			_ = os.Remove(f.file.Name()) // the first error says more
		}
	}
	return failure
}
