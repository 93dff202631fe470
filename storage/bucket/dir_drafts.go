package bucket

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// draftsFolder holds each write to a directory until it is complete.
const draftsFolder = privateFolder + "/drafts/"

// mostDrafts is far more than one Put ever loses to RemoveDrafts.
const mostDrafts = 32

var errDraftRemoved = errors.New("an erasure removed the unfinished write: try again")

// RemoveDrafts removes every unfinished write, since one that a killed process left may hold data
// that must go. A Put that is under way starts again, and an Upload fails. On S3 a Put leaves no draft.
func RemoveDrafts(b Bucket) error {
	if d, ok := b.(*Dir); ok {
		return fault("delete", d, draftsFolder, d.removeDrafts(0))
	}
	return nil
}

// removeDrafts removes the drafts of at least an age. With no age it does not trust their times,
// which may come from another machine's clock.
func (d *Dir) removeDrafts(age time.Duration) error {
	drafts, err := os.ReadDir(d.path(draftsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, draft := range drafts {
		if info, err := draft.Info(); err == nil && age > 0 && time.Since(info.ModTime()) < age {
			continue
		}
		removal := afterReaders(func() error { return os.Remove(d.path(draftsFolder + draft.Name())) })
		if !errors.Is(removal, fs.ErrNotExist) {
			err = errors.Join(err, removal)
		}
	}
	return err
}
