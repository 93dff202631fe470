package bucket

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// disk makes writes durable. When many are under way they share one sync of the whole file
// system, which for small files takes a third of the processor time of a sync for each.
type disk struct {
	writers atomic.Int32
	begun   atomic.Int64 // shared syncs

	mu         sync.Mutex // held during a shared sync
	succeeded  int64      // the number of the last one that did
	aloneUntil time.Time
}

const (
	leastToShare = 8
	// A shared sync also writes out other programs' data. If it is this slow they have too much,
	// and for a while each file is synced alone.
	slowSync = 500 * time.Millisecond
)

// shared syncs the file system that f lies in if that pays, and reports whether it did. On failure
// each writer syncs its own file, and so learns whether the fault was its own.
func (d *disk) shared(f *os.File) bool {
	if d.writers.Load() < leastToShare {
		return false
	}
	needed := d.begun.Load() + 1 // one that is under way may have missed the caller's write
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.succeeded >= needed {
		return true
	}
	start := time.Now()
	if start.Before(d.aloneUntil) {
		return false
	}
	number := d.begun.Add(1)
	if !syncFileSystem(f) {
		d.aloneUntil = time.Now().Add(time.Minute)
		return false
	}
	if took := time.Since(start); took > slowSync && d.succeeded > 0 { // the first clears a backlog
		d.aloneUntil = time.Now().Add(4 * took)
	}
	d.succeeded = number
	return true
}

func (d *disk) sync(f *os.File) error {
	if d.shared(f) {
		return nil
	}
	return f.Sync()
}

func (d *disk) syncFolders(paths ...string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	for i, path := range paths {
		f, err := os.Open(path)
		if err == nil {
			all := i == 0 && d.shared(f)
			if !all {
				err = f.Sync()
			}
			if f.Close(); all {
				return nil
			}
		}
		// The folder may be gone again, and some network file systems cannot sync one.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return nil
}
