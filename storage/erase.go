package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hearth/hearth/storage/bucket"
)

// Holdings counts a household's objects in the store.
type Holdings struct {
	Archives int `json:"archives"`
	Results  int `json:"results"` // artifacts and the cache
}

// Holdings returns what Erase would remove, leaving out earlier versions and run records. It
// returns ErrUnknown if the store knows nothing of the household.
func (s *Store) Holdings(ctx context.Context, household string) (held Holdings, err error) {
	folders, err := s.eventsFolders(ctx, household)
	if err != nil {
		return held, err
	}
	count := func(n *int, folder string) {
		for _, fault := range s.bucket.List(ctx, folder) {
			*n, err = *n+1, cmp.Or(err, fault)
		}
	}
	exists := func(key string) bool {
		_, fault := s.bucket.Stat(ctx, key)
		if !errors.Is(fault, bucket.ErrNotFound) {
			err = cmp.Or(err, fault)
		}
		return fault == nil
	}
	for _, folder := range folders {
		count(&held.Archives, folder)
	}
	count(&held.Results, s.patternsFolder("", household))
	if exists(s.cacheKey(household)) {
		held.Results++
	}
	if held == (Holdings{}) && !exists(s.StateKey(household)) {
		err = cmp.Or(err, ErrUnknown)
	}
	return held, err
}

// eventsFolders returns a household's folder, and any that was meant for it but not escaped.
func (s *Store) eventsFolders(ctx context.Context, household string) ([]string, error) {
	folders, escaped := []string{s.EventsFolder(household)}, s.escape(household)
	if escaped == household {
		return folders, nil
	}
	for folder, err := range s.bucket.Folders(ctx, eventsFolder) {
		if err != nil {
			return nil, err
		}
		if folder != escaped && unescape(folder) == household {
			folders = append(folders, eventsFolder+folder+"/")
		}
	}
	return folders, nil
}

// Erase writes a household's tombstone, then removes its archives, whoever put them there, its
// results, all their versions and any unfinished write. It is safe to repeat, and returns how many
// versions went. ForgetInRuns does the same for run records.
//
// Each writer reads the state after it has written. So either it sees the tombstone and takes back
// its write, or it wrote before the tombstone and its write is removed here. SweepErased
// removes the write of one that is killed in between.
func (s *Store) Erase(ctx context.Context, household string, now time.Time) (removed Holdings, err error) {
	tombstone, err := json.Marshal(State{Schema: schema, Erased: now.UTC().Truncate(time.Second)})
	if err != nil {
		return removed, err
	}
	// The mark goes first, so that SweepErased finds every household that has a tombstone.
	if _, err := s.bucket.Put(ctx, erasedKey(household), tombstone, bucket.Always()); err != nil {
		return removed, err
	}
	if _, err := s.State(ctx, household); !errors.Is(err, ErrErased) {
		if _, err := s.bucket.Put(ctx, s.StateKey(household), tombstone, bucket.Always()); err != nil {
			return removed, err
		}
	}
	folders, err := s.eventsFolders(ctx, household)
	if err != nil {
		return removed, err
	}
	for _, folder := range folders {
		n, err := s.bucket.Purge(ctx, folder, false)
		if removed.Archives += n; err != nil {
			return removed, err
		}
	}
	if removed.Results, err = s.purgeResults(ctx, "", household); err != nil {
		return removed, err
	}
	if _, err := s.bucket.Purge(ctx, s.StateKey(household), true); err != nil {
		return removed, err
	}
	return removed, bucket.RemoveDrafts(s.bucket)
}

// undoIfErased is what a writer calls after its write. If the household has been erased it calls
// undo and returns ErrErased.
func (s *Store) undoIfErased(ctx context.Context, household string, undo func(context.Context) error) error {
	ctx, cancel := toCleanUp(ctx)
	defer cancel()
	_, err := s.State(ctx, household)
	if errors.Is(err, ErrErased) {
		return cmp.Or(undo(ctx), err)
	}
	return err
}

// toCleanUp returns a context that outlasts ctx by a few seconds, since erasing a household also
// cancels its tasks.
func toCleanUp(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 3 * time.Second
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() {
		stop()
		cancel()
	}
}
