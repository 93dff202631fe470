package archive

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Budget bounds the memory of the scans that share it, whatever their files hold and however many
// cores there are. A file's size says little of that: a megabyte of a wide table is half a million
// events, and a few kilobytes may unpack to many megabytes. A nil Budget bounds nothing.
type Budget struct {
	bytes      int64
	batches    *semaphore.Weighted // the bytes of those being parsed, or waiting to be handed over
	largeFiles *semaphore.Weighted // each has buffers of its own
}

// NewBudget returns a Budget of about so many bytes for batches, and so many files of more than one.
func NewBudget(bytes int64, largeFiles int) *Budget {
	return &Budget{bytes, semaphore.NewWeighted(bytes), semaphore.NewWeighted(int64(largeFiles))}
}

// admitLargeFile waits for a file's turn. Call done when it has been read.
func (b *Budget) admitLargeFile(ctx context.Context) (done func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	if err := b.largeFiles.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { b.largeFiles.Release(1) }, nil
}

// eventBytes is what an event takes in a builder and then in a Log, with room for slices to grow.
const eventBytes = 50

// textCost is the most memory that so much text takes as a batch: a row has at least a time, and
// each of its events a character and a separator.
func (s *schema) textCost(bytes int) int64 {
	const timeBytes = 10
	events := len(s.wide)
	if s.long {
		events++
	}
	return blockBytes + eventBytes*int64(bytes)*int64(events)/int64(timeBytes+2*events)
}
