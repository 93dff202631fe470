package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// place is one of the locations that Run was given.
type place struct {
	location string            // absolute
	bucket   bucket.Bucket     // that holds its files
	stream   archive.Source    // instead, for what can be read only once
	files    []*file           // to be read
	skipped  int               // files that need no reading
	known    []storage.Receipt // those of the stored receipts that still hold
}

// file is a source that is to be read.
type file struct {
	place    *place
	key      string
	size     int64
	receipts []storage.Receipt // that it will have earned

	// Its rows are stored already, and it is read only to give its households new overrides.
	// Adding its rows again could bring back those that a correction has replaced.
	namesOnly  bool
	unreadable bool // none of its rows are used
	unstored   bool // some of its rows could not be stored
}

func (f *file) source(ctx context.Context) archive.Source {
	b := f.place.bucket
	if b == nil {
		return f.place.stream
	}
	name := bucket.Path(b, f.key)
	if !bucket.IsS3(name) {
		name = filepath.Clean(name)
	}
	return archive.Source{Name: name, Size: f.size, Open: func() (io.ReadCloser, error) {
		r, _, err := b.Open(ctx, f.key)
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
	receipts, err := j.store.Receipts(ctx, p.location)
	if err != nil {
		return nil, err
	}
	take := j.sifter(p, receipts)

	if folder {
		if p.bucket, err = bucket.Open(location, j.S3); err != nil {
			return nil, err
		}
		inStore := j.inStore(p.location)
		for object, err := range p.bucket.List(ctx, "") {
			if err != nil {
				return nil, err
			}
			if object.Size > 0 && archive.Wanted(object.Key) && !inStore(object.Key) {
				take(object, j.Force)
			}
		}
	}
	if !folder || bucket.IsS3(location) && len(p.files)+p.skipped == 0 {
		object, err := p.openOne(ctx, location, j.S3)
		if err == nil {
			take(object, j.Force || j.Replace)
		} else if !errors.Is(err, bucket.ErrNotFound) {
			return nil, err
		}
	}
	if len(p.files)+p.skipped == 0 && !j.AllowEmpty {
		return nil, fmt.Errorf("there are no event files at %s", location)
	}
	return p, nil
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

// inStore returns a test for the store's own files, which `hearth ingest .` would otherwise read.
func (j *job) inStore(location string) func(key string) bool {
	below, contains := strings.CutPrefix(absolute(j.store.String()), location)
	return func(key string) bool {
		key, inside := strings.CutPrefix(key, below)
		return contains && inside && storage.Reserves(key)
	}
}

// sifter returns a function that adds an object to p's files unless the receipts show that there
// is nothing to do with it. A file has a receipt for its rows, and one for the overrides it came with.
func (j *job) sifter(p *place, receipts []storage.Receipt) func(object bucket.Object, again bool) {
	done := make(map[storage.Receipt]bool, len(receipts))
	for _, receipt := range receipts {
		done[receipt] = true
	}
	options := []string{fmt.Sprintf("%q %q %q", j.Read.Household, j.Read.Map, j.Read.DateOrder)}
	if !j.Overrides.IsZero() {
		text, _ := json.Marshal(j.Overrides) // only NaN could fail, and the command line refuses it
		options = append(options, options[0]+string(text))
	}
	return func(object bucket.Object, again bool) {
		f := &file{place: p, key: object.Key, size: object.Size}
		for i, option := range options {
			if receipt := storage.NewReceipt(object.Key, object.Version, option); done[receipt] {
				p.known, f.namesOnly = append(p.known, receipt), f.namesOnly || i == 0 && !again
			} else {
				f.receipts = append(f.receipts, receipt)
			}
		}
		if again || len(f.receipts) > 0 {
			p.files = append(p.files, f)
		} else {
			p.skipped++
		}
	}
}

// remember records the files whose rows are all stored, and forgets those that have gone.
func (j *job) remember(ctx context.Context, p *place) error {
	receipts := p.known
	for _, f := range p.files {
		if !f.unreadable && !f.unstored {
			receipts = append(receipts, f.receipts...)
		}
	}
	if len(receipts) == len(p.known) {
		return nil
	}
	return j.store.PutReceipts(ctx, p.location, receipts)
}
