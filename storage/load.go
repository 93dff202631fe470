package storage

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
)

// parallelFetches is how many of one household's archives are fetched at a time.
const parallelFetches = 8

// loading is the part of a Household that Fetch and Load fill.
type loading struct {
	cache    cache
	files    [][]byte      // for each archive; nil where the cache holds it
	parts    []part        // what the log was put together from
	uncached *timeline.Log // the log, if the stored cache differs from it
}

// Fetch gets the stored bytes that Load will decode, and returns about how many events they hold,
// for a caller that bounds its memory. Load calls it if the caller has not.
func (h *Household) Fetch(ctx context.Context) (events int64, err error) {
	if h.State.Cached && len(h.archives) > 1 {
		if h.cache, err = h.store.getCache(ctx, h.Name); err != nil {
			return 0, err
		}
	}
	if err := h.fetchFiles(ctx); err != nil {
		return 0, err
	}
	for _, data := range h.files {
		events += guessEvents(data)
	}
	return events + int64(h.cache.rows), nil
}

func (h *Household) fetchFiles(ctx context.Context) (err error) {
	files := make([][]byte, len(h.archives))
	fetch := func(ctx context.Context, i int) (err error) {
		files[i], h.archives[i].Version, err = h.store.getArchive(ctx, h.archives[i].Key)
		return err
	}
	if len(files) == 1 {
		err = fetch(ctx, 0)
	} else {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelFetches)
		for i := range files {
			if !h.cache.holds(h.archives[i]) {
				group.Go(func() error { return fetch(ctx, i) })
			}
		}
		err = group.Wait()
	}
	if err == nil {
		h.files = files
	}
	return err
}

// getArchive reads an archive that was listed. If it has gone since, the listing is out of date.
func (s *Store) getArchive(ctx context.Context, key string) ([]byte, bucket.Version, error) {
	data, version, err := bucket.Get(ctx, s.bucket, key)
	if errors.Is(err, bucket.ErrNotFound) {
		err = &bucket.Error{Action: "read", Path: bucket.Path(s.bucket, key), Err: bucket.ErrConflict}
	}
	return data, version, err
}

// guessEvents errs on the high side for ordinary files.
func guessEvents(data []byte) int64 {
	const textPerEvent, textPerPacked, smallParquet = 20, 20, 16 << 10
	size := int64(len(data))
	switch {
	case bytes.HasPrefix(data, []byte("PAR1")):
		if size > smallParquet { // regular readings pack too well to go by the size
			file, err := parquet.OpenFile(bytes.NewReader(data), size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
			if err == nil {
				return min(max(file.NumRows(), 0), archive.MaxEvents)
			}
		}
		return size
	case bytes.HasPrefix(data, []byte("\x1f\x8b")) && size > 4: // gzip ends with the length of its text
		size = max(size*textPerPacked, int64(binary.LittleEndian.Uint32(data[size-4:])))
	case bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")): // zstd
		size *= textPerPacked
	}
	return min(size/textPerEvent, archive.MaxEvents)
}

// Load returns the rows of all the household's archives: first ingest's, then the others by name.
// It writes nothing. Return its error to Visit.
func (h *Household) Load(ctx context.Context) (*timeline.Log, error) {
	if h.files == nil {
		if _, err := h.Fetch(ctx); err != nil {
			return nil, err
		}
	}
	cached := new(timeline.Log)
	if h.cache.rows > 0 {
		var err error
		cached, _, err = archive.Decode(ctx, "cache", h.cache.data, archive.Options{Household: h.Name})
		if err != nil || cached.Len() != h.cache.rows { // the archives still have it all
			cached, h.cache = new(timeline.Log), cache{}
			if err := h.fetchFiles(ctx); err != nil {
				return nil, err
			}
		}
	}
	log, err := h.join(ctx, cached)
	h.files, h.cache = nil, cache{}
	return log, err
}

func (h *Household) join(ctx context.Context, cached *timeline.Log) (*timeline.Log, error) {
	log, fresh := &timeline.Log{Household: h.Name}, len(h.cache.parts) != len(h.archives)
	fromCache := newRowCopier(log, cached)
	h.parts, h.Report = make([]part, len(h.archives)), archive.Report{}
	for i, object := range h.archives {
		p := h.cache.parts[object.Key]
		if h.files[i] == nil {
			for row := range p.Rows {
				fromCache.copy(p.first + row)
			}
		} else {
			rows, report, err := h.store.decode(ctx, h.Name, object.Key, h.files[i], time.Now())
			if err != nil {
				return nil, err
			}
			p = part{Key: object.Key, Version: object.Version, Rows: rows.Len(), Kept: report.Kept, Rejections: report.Rejections, Zone: rows.Zone}
			h.files[i], fresh = nil, true
			if i == 0 {
				*log = *rows
			} else {
				log.Extend(rows)
			}
		}
		if err := checkLimits(log); err != nil {
			return nil, err
		}
		h.parts[i] = p
		h.Report.Add(p.report())
	}
	if len(h.archives) == 1 {
		return log, nil
	}
	chooseZone(log, h.parts)
	if fresh {
		h.uncached = log
	}
	return log, nil
}

// chooseZone gives a log the zone of the part with the latest row, of those that have a zone. It
// uses only what the cache holds too, so that the cache never changes the zone.
func chooseZone(log *timeline.Log, parts []part) {
	log.Zone, log.ZoneTime = "", 0
	times := log.Time
	for _, p := range parts {
		if p.Zone != "" && p.Rows > 0 {
			log.NoteZone(p.Zone, slices.Max(times[:p.Rows]))
		}
		times = times[p.Rows:]
	}
}

func (s *Store) decode(ctx context.Context, household, key string, data []byte, now time.Time) (*timeline.Log, archive.Report, error) {
	// Where the store lies must not lend its Hive folders to the file, so only the key is given.
	log, report, err := archive.Decode(ctx, key, data, archive.Options{Household: household, Now: now})
	if errors.As(err, new(*archive.ContentError)) {
		err = &DataError{err}
	} else if err != nil {
		err = fmt.Errorf("%s: %w", key, err)
	}
	return log, report, err
}
