package storage

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/hearth/hearth/storage/bucket"
)

// SweepErased removes what hearth has written of households since they were erased: a writer takes
// such a write back, unless it is killed first. Files that others have put in events/ stay. In a
// store with no erasures it takes one request.
func (s *Store) SweepErased(ctx context.Context) error {
	marks, err := s.erased(ctx)
	if err != nil || len(marks) == 0 {
		return err
	}
	w := sweep{s, marks}
	return errors.Join(w.archives(ctx), w.artifacts(ctx, patternsRoot), w.caches(ctx), w.runs(ctx), bucket.RemoveDrafts(s.bucket))
}

// sweep goes by the names in keys, since the store does not keep an erased household's own.
type sweep struct {
	store *Store
	marks map[string]bool // by erasedKey
}

// isErased takes a name as it is in keys. A mark is not enough: the household may have been taken back.
func (w sweep) isErased(ctx context.Context, escaped string) (bool, error) {
	if !w.marks[erasedKeyOfEscaped(escaped)] {
		return false, nil
	}
	var state State
	_, err := w.store.getDocument(ctx, stateFolder+escaped, &state)
	if errors.Is(err, bucket.ErrNotFound) {
		return false, nil
	}
	return !state.Erased.IsZero(), err
}

// removeEach calls remove for the erased households among names. It does so after the listing has
// ended, so as not to disturb it.
func (w sweep) removeEach(ctx context.Context, names iter.Seq2[string, error], remove func(escaped string) error) error {
	var marked []string
	for escaped, err := range names {
		if err != nil {
			return err
		}
		if w.marks[erasedKeyOfEscaped(escaped)] {
			marked = append(marked, escaped)
		}
	}
	var faults []error
	for _, escaped := range marked {
		erased, err := w.isErased(ctx, escaped)
		if erased {
			err = remove(escaped)
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (w sweep) purge(ctx context.Context, keyOrFolder string) error {
	_, err := w.store.bucket.Purge(ctx, keyOrFolder, false)
	return err
}

func (w sweep) archives(ctx context.Context) error {
	return w.removeEach(ctx, w.store.bucket.Folders(ctx, eventsFolder), func(escaped string) error {
		folder := eventsFolder + escaped + "/"
		objects, err := bucket.ListSorted(ctx, w.store.bucket, folder)
		for _, object := range objects {
			if generationOf(object.Key[len(folder):]) > 0 {
				err = errors.Join(err, w.purge(ctx, object.Key))
			}
		}
		return err
	})
}

func (w sweep) artifacts(ctx context.Context, root string) error {
	return w.removeEach(ctx, w.store.bucket.Folders(ctx, root), func(escaped string) error {
		return w.purge(ctx, root+escaped+"/")
	})
}

func (w sweep) caches(ctx context.Context) error {
	names := func(yield func(string, error) bool) {
		for object, err := range w.store.bucket.List(ctx, cacheFolder) {
			if !yield(strings.TrimPrefix(object.Key, cacheFolder), err) {
				return
			}
		}
	}
	return w.removeEach(ctx, names, func(escaped string) error { return w.purge(ctx, cacheFolder+escaped) })
}

// runs cleans the experiments, and the runs that nobody will finish. Any other run drops erased
// names itself, as it stores each shard.
func (w sweep) runs(ctx context.Context) error {
	briefs, err := w.store.runBriefs(ctx)
	isErased := func(household string) (bool, error) { return w.isErased(ctx, w.store.escape(household)) }
	faults := []error{err}
	for _, brief := range briefs {
		if brief.experiment {
			faults = append(faults, w.artifacts(ctx, runFolder(brief.id)+patternsRoot))
		}
		if brief.abandoned {
			_, err := w.store.forgetInLists(ctx, brief.id, isErased)
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}
