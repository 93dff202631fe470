// Package ingest regroups exports of any size and order into one archive for each household.
//
// It reads every file into a sorter, then adds each household's rows to the store, and only then
// records the files as read. Adding the same rows twice changes nothing, so it can be killed and
// repeated at any point.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/archive"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/spill"
)

// Options say how to ingest. The zero value reads what is new, and adds it.
type Options struct {
	S3   bucket.S3Options // for s3:// locations
	Read archive.Options  // Run sets its Progress and Budget

	Overrides Overrides         // remembered for each household in the files
	Zones     map[string]string // each household's own zone

	// Replace, if set, makes the files a correction: their rows stand in for those stored for their
	// channels and time. It reads files that were read before, too.
	Replace *storage.Bounds

	Force      bool // read files that were read before
	DryRun     bool // write nothing
	AllowEmpty bool // a folder or prefix with no files is no error

	// Progress, if set, is called as each stage starts, with its size in bytes or -1. The function
	// that it returns is told of each further stretch, from any goroutine.
	Progress func(stage string, total int64) (advance func(int64))

	sortMemory int // for tests
}

const (
	parallelRequests = 128
	parallelFiles    = 32
)

type job struct {
	Options
	store *storage.Store
	files []*file
	rank  int64 // of the files that a correction is the first to read

	sorting sync.Mutex // guards the next two
	sorter  *spill.Sorter
	packed  []byte

	mu       sync.Mutex // guards what follows, and file.unstored and file.newEvents
	result   Result
	faults   []error
	channels timeline.Log // only the names of the channels seen
}

// Run ingests files, folders, s3:// prefixes or objects, and "-" for standard input. A file that
// cannot be read or a household that cannot be stored does not hold up the rest: the error is
// then a *PartialError, and the next Run tries them again.
func Run(ctx context.Context, store *storage.Store, locations []string, options Options) (Result, error) {
	j := &job{Options: options, store: store, sorter: spill.NewSorter(cmp.Or(options.sortMemory, sortMemory))}
	defer j.sorter.Close()
	j.result.DryRun = j.DryRun
	if j.Replace != nil {
		j.rank = time.Now().UnixNano()
	}
	err := j.run(ctx, locations)
	if err == nil && len(j.faults) > 0 {
		err = &PartialError{j.faults}
	}
	return j.result, err
}

func (j *job) run(ctx context.Context, locations []string) error {
	if err := j.store.CheckClaim(ctx, false); err != nil {
		return err
	}
	locations = distinct(locations)
	places := make([]*place, len(locations))
	if err := forEach(ctx, len(places), func(ctx context.Context, i int) (err error) {
		places[i], err = j.find(ctx, locations[i])
		return err
	}); err != nil {
		return err
	}
	for _, p := range places {
		j.files = append(j.files, p.files...)
		j.result.Known += p.skipped
	}
	slices.SortStableFunc(j.files, func(a, b *file) int { return cmp.Compare(j.rankOf(a), j.rankOf(b)) })
	if err := j.read(ctx); err != nil {
		return err
	}
	if !j.DryRun && j.result.Files+len(j.Zones) > 0 {
		if err := j.store.Claim(ctx, false); err != nil {
			return err
		}
	}
	rezoned, err := j.setZones(ctx)
	if j.result.Zones = len(rezoned); err != nil {
		return err
	}
	if err := j.write(ctx); err != nil {
		return err
	}
	j.noteGone(ctx)
	if j.DryRun && j.result.Files > 0 {
		return nil
	}
	if err := j.noteUnknown(ctx, rezoned); err != nil || j.DryRun {
		return err
	}
	return forEach(ctx, len(places), func(ctx context.Context, i int) error { return j.remember(ctx, places[i]) })
}

func distinct(locations []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(slices.Clone(locations), func(location string) bool {
		location = absolute(location)
		again := seen[location]
		seen[location] = true
		return again
	})
}

func forEach(parent context.Context, n int, work func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(parallelRequests)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return work(ctx, i) })
	}
	return cmp.Or(group.Wait(), parent.Err())
}

func (j *job) stage(name string, total int64) (advance func(int64)) {
	if j.Progress == nil || total == 0 {
		return func(int64) {}
	}
	return j.Progress(name, total)
}

// read puts the rows of all files into the sorter.
func (j *job) read(parent context.Context) error {
	var total int64
	for _, f := range j.files {
		if total += f.size; f.size < 0 {
			total = -1
			break
		}
	}
	options := j.Read
	options.Progress = j.stage("reading", total)

	// Many small files are read at once, to hide the wait for each. A large one fills its buffers.
	const bytesPerSlot = 64 << 10
	largeFiles := min(runtime.GOMAXPROCS(0), 2)
	options.Budget = archive.NewBudget(readMemory, largeFiles)
	slots, most := semaphore.NewWeighted(parallelFiles), int64(parallelFiles/largeFiles)
	reports, faults := make([]*archive.Report, len(j.files)), make([]error, len(j.files))
	reported := 0
	group, ctx := errgroup.WithContext(parent)
	for i, f := range j.files {
		weight := min(1+f.size/bytesPerSlot, most)
		if slots.Acquire(ctx, weight) != nil {
			break
		}
		group.Go(func() error {
			defer slots.Release(weight)
			report, err := j.readFile(ctx, i, options)
			if errors.As(err, new(spill.Error)) {
				return err
			}
			j.mu.Lock()
			defer j.mu.Unlock()
			reports[i], faults[i], f.unreadable = &report, err, err != nil
			for ; reported < len(reports) && reports[reported] != nil; reported++ { // in the files' order
				j.count(*reports[reported], faults[reported])
				reports[reported] = nil
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), parent.Err())
}

func (j *job) readFile(ctx context.Context, i int, options archive.Options) (archive.Report, error) {
	f := j.files[i]
	if err := j.findOldTail(ctx, f, options); err != nil {
		return archive.Report{}, err
	}
	report, err := archive.Scan(ctx, f.source(ctx), options, func(logs []*timeline.Log) error { return j.sort(i, logs) })
	f.events, f.tail = report.Events, report.Tail
	if err == nil && f.oldTail != nil { // its household may be in no row any more, and must still be visited
		err = j.sort(i, []*timeline.Log{{Household: f.oldTail.Household}})
	}
	return report, err
}

// noteGone tells of rows that files have lost since they were last read. A correction removes those.
func (j *job) noteGone(ctx context.Context) {
	if j.Replace != nil {
		return
	}
	for _, f := range j.files {
		if gone := f.eventsGone(); gone > 0 {
			j.result.Gone += gone
			j.result.GoneFrom = append(j.result.GoneFrom, f.source(ctx).Name)
		}
	}
}

// sort adds a batch from a file to the sorter.
func (j *job) sort(file int, logs []*timeline.Log) error {
	j.sorting.Lock()
	defer j.sorting.Unlock()
	for _, log := range logs {
		j.packed = appendChunk(j.packed[:0], file, log)
		if err := j.sorter.Add(log.Household, j.packed); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) count(report archive.Report, fault error) {
	if fault != nil {
		j.faults = append(j.faults, fault)
		return
	}
	j.result.Files++
	j.result.Rows.Add(report)
}

// write adds each household's rows to the store.
func (j *job) write(parent context.Context) error {
	advance := j.stage("storing", j.sorter.Size())
	incoming, fetched, stored := newAllowance(incomingMemory), newAllowance(fetchedMemory), newAllowance(storedMemory)

	// Lasting goroutines keep the deep stacks that encoding needs.
	work := make(chan func() error)
	group, ctx := errgroup.WithContext(parent)
	for range parallelRequests {
		group.Go(func() error {
			for task := range work {
				if err := task(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := j.sorter.Drain(func(p spill.Pile) error {
		chunks := chunksIn(p.Data, func(file int) bool { return !j.files[file].unreadable })
		if len(chunks) == 0 {
			return nil
		}
		size := int64(len(p.Data))
		forRows := claim{allowance: incoming}
		if err := forRows.set(ctx, storage.MemoryToAdd(int64(rowsIn(chunks)), size)); err != nil {
			return err
		}
		household := p.Key
		task := func() error {
			forFetched, forStored := claim{allowance: fetched}, claim{allowance: stored}
			defer forRows.release()
			defer forFetched.release()
			defer forStored.release()
			defer advance(size)
			addition, files, err := j.prepare(household, chunks)
			clear(chunks) // which lets the packed rows go
			if err != nil {
				return j.record(household, files, storage.Added{}, err)
			}
			addition.ReserveFetch = func(bytes int64) error {
				forStored.release() // of an earlier try; it must not be held while waiting
				return forFetched.set(ctx, bytes)
			}
			addition.Reserve = func(bytes int64) error { return forStored.set(ctx, bytes) }
			added, err := j.store.Add(ctx, addition)
			return j.record(household, files, added, err)
		}
		select {
		case work <- task:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	close(work)
	err = cmp.Or(group.Wait(), err)
	if j.result.Households > 0 {
		j.result.Unmatched = j.Overrides.Settings.Unmatched([]*timeline.Log{&j.channels})
	}
	return err
}

// prepare unpacks a household's rows. It also returns the file of each of addition.Files.
func (j *job) prepare(household string, chunks []chunk) (addition storage.Addition, files []*file, err error) {
	if !j.Overrides.IsZero() {
		j.noteChannels(chunks)
	}
	addition = storage.Addition{Replace: j.Replace, Remember: j.remembered(household), DryRun: j.DryRun}
	var wanted []chunk
	for _, c := range chunks {
		f := j.files[c.file]
		if len(files) == 0 || f != files[len(files)-1] {
			files = append(files, f)
			addition.Files = append(addition.Files, storage.FileRows{Rank: j.rankOf(f)})
			if f.oldTail != nil && f.oldTail.Household == household {
				addition.Retract = append(addition.Retract, f.oldTail.Events...)
			}
		}
		if !f.namesOnly {
			c.rank = j.rankOf(f)
			wanted = append(wanted, c)
			addition.Files[len(files)-1].Rows += c.rows
		}
	}
	if rowsIn(wanted) > archive.MaxEvents {
		err := fmt.Errorf("household %q has more than the limit of %d events", household, archive.MaxEvents)
		return addition, files, &storage.DataError{Err: err}
	}
	addition.Rows = unpack(household, wanted)
	return addition, files, nil
}

// noteChannels keeps enough names to tell of an override that fits no channel.
func (j *job) noteChannels(chunks []chunk) {
	const mostNames = 100_000
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range chunks {
		if len(j.channels.Channels.Words) < mostNames {
			c.addChannels(&j.channels.Channels)
		}
	}
}

// record counts a household's outcome, and returns its error if the others would meet it too.
func (j *job) record(household string, files []*file, added storage.Added, err error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case errors.Is(err, storage.ErrErased):
		j.result.Erased++
	case errors.As(err, new(*storage.DataError)):
		j.faults = append(j.faults, err)
		for _, f := range files {
			f.unstored = true
		}
	case err != nil:
		return err
	default:
		j.result.add(household, added, j.Replace != nil)
		for i, n := range added.NewByFile {
			files[i].newEvents += int64(n)
		}
	}
	return nil
}
