package storage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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
	// Files divides Rows among the files that they came from, in order. If it is nil there was one.
	Files []FileRows
	// Replace, if set, makes the rows a correction: each file stands in for what is stored on its
	// channels over its time.
	Replace *Bounds
	// Retract lists stored rows that a file only seemed to hold while it was cut short.
	Retract []timeline.Event
	// Remember, if set, changes the household's state.
	Remember func(*State)
	// DryRun finds what would change, and writes nothing.
	DryRun bool
	// ReserveFetch and Reserve, if set, are told about how much memory the stored archive will take,
	// before it is fetched and before it is decoded. They may block.
	ReserveFetch, Reserve func(bytes int64) error
}

// FileRows is one file's share of an Addition.
type FileRows struct {
	Rows int
	// Rank orders the files of a correction: one also stands in for the rows of lower ranks. Files
	// of one rank are parts of a whole.
	Rank int64
}

// Added says what an Addition changed, in rows.
type Added struct {
	New, Removed int
	NewByFile    []int // a row that several files have counts for the first
	Corrected    int   // left out, since a correction stands in for them
	Strays       int   // of a correction, too far from its other rows to replace anything
	Others       bool  // the household also has files that ingest did not write
}

// Add merges rows into the archive that ingest keeps for their household, leaving out those that
// it holds already and those that a correction stands in for. It is safe to kill, to repeat, and
// to run beside another Add, Visit or Erase. It returns ErrErased for an erased household.
func (s *Store) Add(ctx context.Context, a Addition) (Added, error) {
	if a.Files == nil {
		a.Files = []FileRows{{Rows: a.Rows.Len()}}
	}
	w := archiveWriter{Addition: a, store: s, household: a.Rows.Household}
	err := untilSettled(ctx, func(bool) error { return w.try(ctx) })
	if w.wrote {
		undo := func(ctx context.Context) error { return s.purgeGenerations(ctx, w.household) }
		err = cmp.Or(s.undoIfErased(ctx, w.household, undo), err)
	}
	return w.added, err
}

// MemoryToAdd returns about how much memory Add takes for so many rows, new or stored, which come
// to so many bytes with their words but uncompressed. Words are held as a dictionary, as a page,
// as a compressed page and in the file's buffer, which grows by doubling and is copied.
func MemoryToAdd(rows, bytes int64) int64 { return 24*rows + 6*bytes }

// archiveWriter is one Add, over all its tries.
type archiveWriter struct {
	Addition
	store     *Store
	household string

	added Added
	wrote bool // it has tried to write an archive
	// A new correction writes a generation even if it changes no row. Another Add that read the
	// state before the correction was in it then meets a conflict, and starts over.
	newCorrection bool
}

// try lists the archives before it reads the state, and writes the state before the archive. So
// it knows of every correction that the listed archive has had.
func (w *archiveWriter) try(ctx context.Context) error {
	list, err := w.store.listArchives(ctx, w.household)
	if err != nil {
		return err
	}
	state, version, err := w.store.getState(ctx, w.household)
	if err != nil {
		return err
	}
	before, _ := json.Marshal(state) // it was just decoded
	if w.Remember != nil {
		w.Remember(&state)
	}
	if w.Remember != nil || strings.Contains(w.store.escape(w.household), shortenedMark) {
		state.Household = w.household // a shortened name cannot be listed without it
	}
	rows, changed, err := w.mergeInto(ctx, list, &state)
	if err != nil || w.DryRun {
		return err
	}
	after, err := json.Marshal(state)
	if err == nil && !bytes.Equal(before, after) {
		_, err = w.store.putState(ctx, w.household, state, version)
	}
	if err != nil {
		return err
	}
	if changed || w.newCorrection {
		if list, err = w.putGeneration(ctx, list, rows); err != nil {
			return err
		}
	}
	for _, object := range list.outdated {
		err = cmp.Or(err, w.store.bucket.Delete(ctx, object.Key))
	}
	return err
}

// mergeInto returns the rows that the archive should hold, and adds any correction to the state.
func (w *archiveWriter) mergeInto(ctx context.Context, list archiveList, state *State) (rows *timeline.Log, changed bool, err error) {
	if w.Rows.Len()+len(w.Retract) == 0 {
		return nil, false, nil
	}
	stored, err := w.store.getGeneration(ctx, list, w.Addition)
	if err != nil {
		return nil, false, err
	}
	m, err := merge(stored, w.Addition, state)
	if err != nil {
		return nil, false, &DataError{fmt.Errorf("household %q: %w", w.household, err)}
	}
	if m.added.New+m.added.Removed >= w.added.New+w.added.Removed { // a later try may find its own rows stored
		w.added = m.added
	}
	w.added.Others = len(list.others) > 0
	for _, correction := range m.corrections {
		if state.addCorrection(correction) {
			w.newCorrection = true
		}
	}
	return m.rows, m.changed, checkLimits(m.rows)
}

// putGeneration writes the next generation if there is none yet. That alone does not prove that it
// is the latest: a faster writer may have made that generation, and deleted it again for a later
// one. So it looks once more, and reports a conflict unless its own is the latest.
func (w *archiveWriter) putGeneration(ctx context.Context, list archiveList, rows *timeline.Log) (archiveList, error) {
	data, err := archive.Encode(nil, rows)
	if err != nil {
		return list, err
	}
	empty, next := rows.Len() == 0, list.generation+1
	w.wrote = true
	if _, err := w.store.bucket.Put(ctx, w.store.EventsFolder(w.household)+generationName(next), data, bucket.IfAbsent()); err != nil {
		return list, err
	}
	if list, err = w.store.listArchives(ctx, w.household); err != nil {
		return list, err
	}
	if list.generation != next {
		return list, fmt.Errorf("the archive of household %q was %w", w.household, bucket.ErrConflict)
	}
	if empty { // the household was only a name that was cut short
		list.outdated = append(list.outdated, list.latest)
	}
	return list, nil
}

func (s *Store) getGeneration(ctx context.Context, list archiveList, a Addition) (*timeline.Log, error) {
	if list.generation == 0 {
		return &timeline.Log{Household: a.Rows.Household}, nil
	}
	if a.ReserveFetch != nil {
		if err := a.ReserveFetch(list.latest.Size); err != nil {
			return nil, err
		}
	}
	data, _, err := s.getArchive(ctx, list.latest.Key)
	if err == nil && a.Reserve != nil {
		err = a.Reserve(MemoryToAdd(archive.Measure(data)))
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
