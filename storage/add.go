package storage

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// Addition is what ingest has for one household.
type Addition struct {
	Rows *timeline.Log
	// Replaces lists the stored rows that Rows stand in for.
	Replaces []Span
	// Remember, if set, changes the household's state.
	Remember func(*State)
	// DryRun finds what would change, and writes nothing.
	DryRun bool
	// Reserve, if set, is told about how many stored events will be held in memory, and may block.
	Reserve func(events int64) error
}

// Added says what an Addition changed.
type Added struct {
	New, Removed int  // rows
	Others       bool // the household also has files that ingest did not write
}

// Add merges rows into the archive that ingest keeps for their household, leaving out those that
// it holds already. It is safe to kill, to repeat, and to run beside another Add, Visit or Erase.
// It returns ErrErased for an erased household.
func (s *Store) Add(ctx context.Context, a Addition) (added Added, err error) {
	household := a.Rows.Household
	if !a.DryRun && (a.Remember != nil || strings.Contains(s.escape(household), shortenedMark)) {
		// The state goes first: rows are never mined without their zone, or listed without their name.
		_, err = s.UpdateState(ctx, household, func(state *State) {
			if state.Household = household; a.Remember != nil {
				a.Remember(state)
			}
		})
	} else {
		_, err = s.State(ctx, household)
	}
	if err != nil || a.Rows.Len() == 0 {
		return Added{}, err
	}
	wrote := false
	err = untilSettled(ctx, func(bool) error {
		change, tried, err := s.addOnce(ctx, a)
		added = Added{max(added.New, change.New), max(added.Removed, change.Removed), change.Others}
		wrote = wrote || tried
		return err
	})
	if wrote {
		err = cmp.Or(s.undoIfErased(ctx, household, func(ctx context.Context) error { return s.purgeGenerations(ctx, household) }), err)
	}
	return added, err
}

// addOnce writes the next generation if there is none yet. That alone does not prove that it is
// the latest: a faster writer may have made that generation, and deleted it again for a later one.
// So it looks once more, and starts over unless its own is the latest.
func (s *Store) addOnce(ctx context.Context, a Addition) (added Added, wrote bool, err error) {
	household := a.Rows.Household
	list, err := s.listArchives(ctx, household)
	if err != nil {
		return added, false, err
	}
	stored, err := s.getGeneration(ctx, list, a)
	if err != nil {
		return added, false, err
	}
	merged, added, changed := merge(stored, a.Rows, a.Replaces)
	added.Others = len(list.others) > 0
	if err := checkLimits(merged); err != nil || a.DryRun {
		return added, false, err
	}
	if changed {
		data, err := archive.Encode(nil, merged)
		if err != nil {
			return added, false, err
		}
		next := list.generation + 1
		if _, err := s.bucket.Put(ctx, s.EventsFolder(household)+generationName(next), data, bucket.IfAbsent()); err != nil {
			return Added{}, true, err
		}
		if list, err = s.listArchives(ctx, household); err != nil {
			return added, true, err
		}
		if list.generation != next {
			return added, true, fmt.Errorf("the archive of household %q was %w", household, bucket.ErrConflict)
		}
	}
	for _, object := range list.outdated {
		err = cmp.Or(err, s.bucket.Delete(ctx, object.Key))
	}
	return added, changed, err
}

func (s *Store) getGeneration(ctx context.Context, list archiveList, a Addition) (*timeline.Log, error) {
	if list.generation == 0 {
		return &timeline.Log{Household: a.Rows.Household}, nil
	}
	data, _, err := s.getArchive(ctx, list.latest.Key)
	if err == nil && a.Reserve != nil {
		err = a.Reserve(guessEvents(data))
	}
	if err != nil {
		return nil, err
	}
	log, report, err := s.decode(ctx, a.Rows.Household, list.latest.Key, data, time.Time{})
	if err == nil && report.Rejected > 0 { // writing the rest back would lose them for good
		err = &DataError{fmt.Errorf("%s has rows that ingest did not write: %s", list.latest.Key, report)}
	}
	return log, err
}

// purgeGenerations removes the archives that ingest wrote, and no others.
func (s *Store) purgeGenerations(ctx context.Context, household string) error {
	list, err := s.listArchives(ctx, household)
	if err != nil || list.generation == 0 {
		return err
	}
	for _, object := range append(list.outdated, list.latest) {
		if _, err := s.bucket.Purge(ctx, object.Key, false); err != nil {
			return err
		}
	}
	return nil
}
