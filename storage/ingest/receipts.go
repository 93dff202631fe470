package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// sifter returns a function that adds an object to p's files unless the receipts show that there
// is nothing to do with it. A file has a receipt for its rows, and one for the overrides it came with.
func (j *job) sifter(p *place) func(bucket.Object) {
	done := make(map[storage.Receipt]bool, len(p.before.Read))
	for _, receipt := range p.before.Read {
		done[receipt] = true
	}
	reading := fmt.Sprintf("%q %q %q", j.Read.Household, j.Read.Map, j.Read.DateOrder)
	options := []string{reading}
	if !j.Overrides.IsZero() {
		text, _ := json.Marshal(j.Overrides) // only NaN could fail, and the command line refuses it
		options = append(options, reading+string(text))
	}
	again := j.Force || j.Replace != nil
	p.after.Files = make(map[storage.Receipt]storage.FileRecord)
	return func(object bucket.Object) {
		f := &file{place: p, key: object.Key, size: object.Size, name: storage.NewReceipt(object.Key, "", reading)}
		for _, option := range options {
			if receipt := storage.NewReceipt(object.Key, object.Version, option); done[receipt] {
				p.after.Read = append(p.after.Read, receipt)
			} else {
				f.receipts = append(f.receipts, receipt)
			}
		}
		version := storage.NewReceipt(object.Key, object.Version, reading)
		record, known := p.before.Files[f.name]
		if !done[version] && record.Version != version {
			record.Rank = j.rank
		}
		record.Version = version
		f.record, f.changed, f.namesOnly = record, known && !done[version], done[version] && !again
		p.after.Files[f.name] = record
		if again || len(f.receipts) > 0 {
			p.files = append(p.files, f)
		} else {
			p.skipped++
		}
	}
}

// rankOf lets a correction that was added to a folder stand in for the files that were there before.
// It is remembered, so that repeating the command gives the same rows.
func (j *job) rankOf(f *file) int64 {
	if j.Replace == nil || !f.inFolder {
		return j.rank
	}
	return f.record.Rank
}

func receiptOfTail(tail *archive.Tail) storage.Receipt {
	if tail == nil {
		return ""
	}
	return storage.NewReceipt(tail.Household, "", fmt.Sprint(tail.Events))
}

// findOldTail sets f.oldTail if the file has gone on from where it ended when it was last read.
// Receipts hold no rows, so it gets them by reading only that much of the file again.
func (j *job) findOldTail(ctx context.Context, f *file, options archive.Options) error {
	if !f.changed || f.record.Tail == "" || f.size <= f.record.Bytes {
		return nil
	}
	whole := f.source(ctx)
	start := archive.Source{Name: whole.Name, Size: f.record.Bytes, Open: func() (io.ReadCloser, error) {
		r, err := whole.Open()
		return struct {
			io.Reader
			io.Closer
		}{io.LimitReader(r, f.record.Bytes), r}, err
	}}
	options.Progress = nil
	report, err := archive.Scan(ctx, start, options, func([]*timeline.Log) error { return nil })
	if errors.As(err, new(*archive.ContentError)) {
		return nil // it is another file under the same name
	}
	if err == nil && receiptOfTail(report.Tail) == f.record.Tail {
		f.oldTail = report.Tail
	}
	return err
}

// eventsGone returns how many events a changed file has lost, at least. All that it had are in the
// store, so it can have kept no more of them than it now has that were not new.
func (f *file) eventsGone() int64 {
	if !f.changed || f.unreadable {
		return 0
	}
	had := f.record.Events
	if f.oldTail != nil {
		had -= int64(len(f.oldTail.Events))
	}
	return max(0, had-(f.events-f.newEvents))
}

// remember records the files whose rows are all stored, and forgets those that have gone.
func (j *job) remember(ctx context.Context, p *place) error {
	known := len(p.after.Read)
	for _, f := range p.files {
		if p.bucket == nil || f.unreadable || f.unstored {
			continue
		}
		p.after.Read = append(p.after.Read, f.receipts...)
		if f.namesOnly {
			continue
		}
		record := storage.FileRecord{Version: f.record.Version, Rank: f.record.Rank, Events: f.events}
		if f.tail != nil {
			record.Tail, record.Bytes = receiptOfTail(f.tail), f.tail.FileBytes
		}
		p.after.Files[f.name] = record
	}
	if len(p.after.Read) == known && maps.Equal(p.after.Files, p.before.Files) {
		return nil
	}
	return j.store.PutReceipts(ctx, p.location, p.after)
}
