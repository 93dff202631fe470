package archive

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Source is a file, a stream or an object. Its format is found from its content.
type Source struct {
	// Name is its path or key, for messages and for Hive folders such as household=h1/.
	Name     string
	Size     int64     // in bytes; -1 if it is not known
	Modified time.Time // of a file; reading does not use it
	// Open is called once for each read. Parquet is read in place if the result is also an
	// io.ReaderAt and Size is known, and from a temporary copy if not.
	Open func() (io.ReadCloser, error)
}

// Bytes returns data as a source.
func Bytes(name string, data []byte) Source {
	return Source{Name: name, Size: int64(len(data)), Open: func() (io.ReadCloser, error) {
		return memoryFile{bytes.NewReader(data)}, nil
	}}
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// Stream returns r as a source that can be read once.
func Stream(name string, r io.Reader) Source {
	return Source{Name: name, Size: -1, Open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

const standardInput = "standard input"

// Files returns the sources that paths name: a file, "-" for standard input, or a folder for
// all the files below it that [Wanted] accepts, in order of name.
func Files(paths ...string) ([]Source, error) {
	var sources []Source
	for _, name := range paths {
		if name == "-" {
			sources = append(sources, Stream(standardInput, os.Stdin))
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			sources = append(sources, fileSource(name, info))
			continue
		}
		found, err := filesBelow(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	return sources, nil
}

func filesBelow(folder string) (sources []Source, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(below string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !Wanted(below) {
			return err
		}
		name := filepath.Join(folder, below)
		info, err := os.Stat(name) // follows a link
		if err == nil && info.Mode().IsRegular() {
			sources = append(sources, fileSource(name, info))
		}
		return err
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("the folder %s holds no event files", folder)
	}
	return sources, err
}

func fileSource(name string, info fs.FileInfo) Source {
	size := info.Size()
	if !info.Mode().IsRegular() { // a pipe
		size = -1
	}
	return Source{name, size, info.ModTime(), func() (io.ReadCloser, error) { return os.Open(name) }}
}

// Wanted reports whether a slash-separated path below a folder or prefix may hold events. It
// turns down hidden files, writers' markers such as _SUCCESS, copies that are not yet finished,
// and documents that lie beside data.
func Wanted(below string) bool {
	for part := range strings.SplitSeq(below, "/") {
		if isHidden(part) {
			return false
		}
	}
	base := strings.ToLower(path.Base(below))
	extension := path.Ext(base)
	return !slices.Contains([]string{"readme", "license", "licence"}, strings.TrimSuffix(base, extension)) &&
		!slices.Contains([]string{".md", ".pdf", ".html", ".png", ".jpg", ".py", ".ipynb", ".crc", ".ini"}, extension) &&
		!slices.Contains([]string{".part", ".partial", ".filepart", ".crdownload", ".tmp", "._copying_"}, extension)
}

// isHidden judges one part of a path. In an S3 key a part may be empty, or only dots, and that
// hides nothing.
func isHidden(part string) bool {
	if strings.Trim(part, ".") == "" {
		return false
	}
	return part[0] == '.' || part[0] == '_' && !strings.Contains(part, "=")
}
