package ingest

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// What may be held at a time, in bytes. The sorter's memory is held throughout, the next while files
// are read, and the rest while households are stored. With the collector's headroom, each of those
// stages comes to under 512 MB.
const (
	sortMemory     = 96 << 20
	readMemory     = 128 << 20
	incomingMemory = 80 << 20
	fetchedMemory  = 32 << 20
	storedMemory   = 80 << 20
)

// allowance is memory that households share. One that needs more than all of it goes alone.
type allowance struct {
	size int64
	free *semaphore.Weighted
}

func newAllowance(size int64) allowance { return allowance{size, semaphore.NewWeighted(size)} }

// claim is what one household holds of an allowance.
type claim struct {
	allowance
	held int64
}

// set gives back what is held, and waits until it can hold so many bytes.
func (c *claim) set(ctx context.Context, bytes int64) error {
	c.release()
	bytes = min(bytes, c.size)
	if err := c.free.Acquire(ctx, bytes); err != nil {
		return err
	}
	c.held = bytes
	return nil
}

func (c *claim) release() {
	c.free.Release(c.held)
	c.held = 0
}
