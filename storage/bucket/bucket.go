// Package bucket is a small object store, on a directory or on S3.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"
)

var (
	// ErrNotFound means that no object has the key.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a write's condition did not hold, and nothing was written.
	ErrConflict = errors.New("changed by another writer")
)

// Version tells one content of a key from the next. On S3 the same bytes have the same version.
type Version string

// Object describes what lies under a key.
type Object struct {
	Key      string
	Size     int64
	Version  Version
	Modified time.Time
}

// Condition says when a Put takes effect.
type Condition struct {
	set  bool
	seen Version
}

// Always writes whatever is there.
func Always() Condition { return Condition{} }

// IfAbsent writes only if there is no object yet.
func IfAbsent() Condition { return Condition{set: true} }

// IfUnchanged writes only if the object still has the version that was seen. The empty version
// stands for no object. MinIO lets the write through if the object has been deleted since, so
// deleting an object does not fence its writers: replace it instead.
func IfUnchanged(seen Version) Condition { return Condition{set: true, seen: seen} }

// Bucket holds objects under keys: names joined by slashes, none of them empty, "." or "..". A key
// is never also the folder of another. A folder is "" or a key with a slash added.
//
// Methods are safe for concurrent use, also from several processes. A write is atomic, visible to
// all and durable when it returns. An iterator ends after its first error, cancellation included.
type Bucket interface {
	// Open starts to read an object, or returns ErrNotFound. The Object describes what is read.
	Open(ctx context.Context, key string) (io.ReadCloser, Object, error)
	// Stat describes an object, or returns ErrNotFound.
	Stat(ctx context.Context, key string) (Object, error)
	// List yields the objects at any depth of a folder. Not every S3 server lists in order, so a
	// caller that needs one uses ListSorted.
	List(ctx context.Context, folder string) iter.Seq2[Object, error]
	// Folders yields the bare names of the folders directly in a folder, in bounded memory and in no
	// set order.
	Folders(ctx context.Context, folder string) iter.Seq2[string, error]
	// Top yields the keys and the folders that lie in no folder, in no set order.
	Top(ctx context.Context) iter.Seq2[string, error]

	// Put writes an object and returns its version, or ErrConflict. A write whose answer was lost
	// is sent again, and then conflicts with itself: after a conflict, read what is there.
	Put(ctx context.Context, key string, data []byte, when Condition) (Version, error)
	// Upload writes an object of any length in bounded memory. If r fails, nothing is written.
	Upload(ctx context.Context, key string, r io.Reader) error
	// Delete removes an object, if there is one. A versioned bucket keeps its earlier versions.
	Delete(ctx context.Context, key string) error
	// Purge removes an object, or all objects in a folder, with every earlier version. It spares
	// the current version of a single object if keepCurrent is set. It returns how many went.
	Purge(ctx context.Context, keyOrFolder string, keepCurrent bool) (int, error)

	// String returns the bucket's location, as Open takes it.
	String() string
}

// Open returns the bucket at a directory or at s3://bucket/prefix. It touches neither.
func Open(location string, options S3Options) (Bucket, error) {
	if IsS3(location) {
		return NewS3(location, options)
	}
	if location == "" || strings.Contains(location, "://") {
		return nil, errors.New("a location is a directory or s3://bucket/prefix")
	}
	return NewDir(location), nil
}

// IsS3 reports whether a location is an s3:// URL.
func IsS3(location string) bool { return strings.HasPrefix(location, s3Scheme) }

// Get reads a whole object, or returns ErrNotFound and the empty version.
func Get(ctx context.Context, b Bucket, key string) ([]byte, Version, error) {
	r, object, err := b.Open(ctx, key)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, max(object.Size, 0)+bytes.MinRead))
	if _, err := data.ReadFrom(r); err != nil {
		return nil, "", fault("read", b, key, err)
	}
	return data.Bytes(), object.Version, nil
}

// ListSorted returns the objects at any depth of a folder, in the byte order of their keys.
func ListSorted(ctx context.Context, b Bucket, folder string) ([]Object, error) {
	var objects []Object
	for object, err := range b.List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}

// Path returns where a key lies, for a person to read.
func Path(b Bucket, key string) string {
	if key == "" {
		return b.String()
	}
	return strings.TrimSuffix(b.String(), "/") + "/" + key
}

// Address returns the location of b together with its server or machine. Two buckets never have one
// address, though one bucket may be reached by several.
func Address(b Bucket) string {
	if s3, ok := b.(*S3); ok {
		return s3.client.EndpointURL().Host + " " + b.String()
	}
	// Either call fails only on a broken system, and the location is then all there is.
	host, _ := os.Hostname()
	directory, _ := os.Getwd()
	return host + " " + directory + " " + b.String()
}

// Error is a failure of the bucket itself, as opposed to a fault in what an object holds.
type Error struct {
	Action, Path string
	Err          error
}

func (e *Error) Error() string { return e.Action + " " + e.Path + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func fault(action string, b Bucket, key string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{action, Path(b, key), err}
}

var errBadKey = errors.New("not a valid key")

// checkKey refuses what would name another place than it seems to, in a path or in a URL.
func checkKey(ctx context.Context, key string) error {
	for name := range strings.SplitSeq(key, "/") {
		if name == "" || name == "." || name == ".." {
			return errBadKey
		}
	}
	return ctx.Err()
}

func checkFolder(ctx context.Context, folder string) error {
	if folder == "" {
		return ctx.Err()
	}
	if !isFolder(folder) {
		return errBadKey
	}
	return checkKey(ctx, folder[:len(folder)-1])
}

func isFolder(keyOrFolder string) bool { return strings.HasSuffix(keyOrFolder, "/") }
