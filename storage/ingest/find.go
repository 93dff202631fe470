package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// place is one of the locations that Run was given.
type place struct {
	location      string         // absolute
	bucket        bucket.Bucket  // that holds its files
	stream        archive.Source // instead, for what can be read only once
	files         []*file        // to be read
	skipped       int            // files that need no reading
	before, after storage.Receipts
}

// file is a source that is to be read.
type file struct {
	place    *place
	key      string
	size     int64
	inFolder bool // it was not itself named

	name     storage.Receipt    // its key among the place's records
	record   storage.FileRecord // of when it was last read
	receipts []storage.Receipt  // that it will have earned
	changed  bool               // another version of it was read before
	// Its rows are stored already, and it is read only to give its households new overrides.
	namesOnly bool

	events, newEvents int64
	tail              *archive.Tail // that it has now
	oldTail           *archive.Tail // that it had, and has gone on from
	unreadable        bool          // none of its rows are used
	unstored          bool          // some of its rows could not be stored
}

func (f *file) source(ctx context.Context) archive.Source {
	if f.place.bucket == nil {
		return f.place.stream
	}
	return sourceOf(ctx, f.place.bucket, bucket.Object{Key: f.key, Size: f.size})
}

func sourceOf(ctx context.Context, b bucket.Bucket, object bucket.Object) archive.Source {
	name := bucket.Path(b, object.Key)
	if !bucket.IsS3(name) {
		name = filepath.Clean(name)
	}
	return archive.Source{Name: name, Size: object.Size, Open: func() (io.ReadCloser, error) {
		r, _, err := b.Open(ctx, object.Key)
		return r, err
	}}
}

// find lists what is at a location, and sets apart what has been read before.
func (j *job) find(ctx context.Context, location string) (*place, error) {
	p := &place{location: absolute(location)}
	folder := true
	if !bucket.IsS3(location) {
		info, err := os.Stat(location)
		if location == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return streamAt(location)
		} else if err != nil {
			return nil, err
		}
		folder = info.IsDir()
	}
	var err error
	if p.before, err = j.store.Receipts(ctx, p.location); err != nil {
		return nil, err
	}
	take := j.sifter(p)

	if folder {
		if p.bucket, err = bucket.Open(location, j.S3); err != nil {
			return nil, err
		}
		objects, err := j.eventFiles(ctx, p)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			take(object)
		}
		for _, f := range p.files {
			f.inFolder = true
		}
	}
	if !folder || bucket.IsS3(location) && len(p.files)+p.skipped == 0 {
		object, err := p.openOne(ctx, location, j.S3)
		if err == nil {
			take(object)
		} else if !errors.Is(err, bucket.ErrNotFound) {
			return nil, err
		}
	}
	if len(p.files)+p.skipped == 0 && !j.AllowEmpty {
		return nil, fmt.Errorf("there are no event files at %s", location)
	}
	return p, nil
}

// eventFiles lists the objects in a folder that may hold events.
func (j *job) eventFiles(ctx context.Context, p *place) (objects []bucket.Object, err error) {
	inStore := j.inStore(p.location)
	var outputs Outputs
	all, err := bucket.ListSorted(ctx, p.bucket, "")
	if err != nil {
		return nil, err
	}
	for _, object := range all {
		if object.Size == 0 || inStore(object.Key) {
			continue
		}
		if err := outputs.Notice(sourceOf(ctx, p.bucket, object)); err != nil {
			return nil, err
		}
		if archive.Wanted(object.Key) {
			objects = append(objects, object)
		}
	}
	return slices.DeleteFunc(objects, func(object bucket.Object) bool { return outputs.Holds(sourceOf(ctx, p.bucket, object)) }), nil
}

func streamAt(location string) (*place, error) {
	sources, err := archive.Files(location)
	if err != nil {
		return nil, err
	}
	p := &place{stream: sources[0]}
	p.files = []*file{{place: p, size: -1}}
	return p, nil
}

// openOne takes a location as the name of one file or object.
func (p *place) openOne(ctx context.Context, location string, s3 bucket.S3Options) (_ bucket.Object, err error) {
	parent, name := filepath.Dir(location), filepath.Base(location)
	if bucket.IsS3(location) {
		slash := strings.LastIndex(location, "/")
		if parent, name = location[:slash], location[slash+1:]; name == "" || !bucket.IsS3(parent) {
			return bucket.Object{}, bucket.ErrNotFound
		}
	}
	if p.bucket, err = bucket.Open(parent, s3); err != nil {
		return bucket.Object{}, err
	}
	return p.bucket.Stat(ctx, name)
}

// absolute returns one spelling of a location, with a slash at its end.
func absolute(location string) string {
	if !bucket.IsS3(location) {
		if path, err := filepath.Abs(location); err == nil {
			location = filepath.ToSlash(path)
		}
	}
	return strings.TrimRight(location, "/") + "/"
}
