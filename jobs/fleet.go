// Package jobs refreshes a fleet: it starts runs, feeds their households to a queue, mines them on
// workers, and does so every night.
//
// The store is the truth. Redis holds only work in flight, and whatever it loses is queued again.
// docs/operations.md describes the whole.
package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hibiken/asynq"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// Fleet is a store and the queue that works on it. It is safe for concurrent use.
type Fleet struct {
	Store *storage.Store
	Queue *Queue

	log     *slog.Logger
	now     func() time.Time // of schedules, results and alerts; leases keep to the real clock
	pace    pace
	metrics *metrics
	over    sync.Map // the IDs of runs that need no more looking at
}

// pace holds the waits that faults are measured in.
type pace struct {
	lease     time.Duration // that an owner may go without renewing
	reconcile time.Duration // between looks for runs to start or carry on
	stall     time.Duration // without news of a shard before its tasks are checked
	poll      time.Duration // between looks at an empty queue
	retry     time.Duration // before a first retry; it doubles from there
}

// New returns the fleet in a store.
func New(store *storage.Store, queue *Queue, log *slog.Logger) *Fleet {
	return &Fleet{
		Store: store, Queue: queue, log: log, now: time.Now, metrics: newMetrics(),
		pace: pace{lease: 15 * time.Second, reconcile: 5 * time.Second, stall: 10 * time.Second, poll: 100 * time.Millisecond, retry: time.Second},
	}
}

// WithClock returns the same fleet at another time, for replaying the past.
func (f *Fleet) WithClock(now func() time.Time) *Fleet {
	return &Fleet{Store: f.Store, Queue: f.Queue, log: f.log, now: now, pace: f.pace, metrics: f.metrics}
}

// backoff returns the wait after so many retries: 1, 2, 4 ... 60 seconds, and up to a quarter more.
func (f *Fleet) backoff(retried int) time.Duration {
	delay := f.pace.retry * time.Duration(min(1<<min(retried, 6), 60))
	return delay + rand.N(delay/4)
}

// Request says what a run is to do.
type Request struct {
	All        bool
	Households []string
	Force      bool
	// Changes are laid over the fleet's settings. If that alters them, the run is an experiment.
	Changes analysis.Settings
}

func (r Request) roster() []string { return slices.Compact(slices.Sorted(slices.Values(r.Households))) }

// Preview returns the record that a request would start with, and writes nothing.
func (f *Fleet) Preview(ctx context.Context, request Request) (*storage.Run, error) {
	run, err := f.plan(ctx, request)
	if err != nil {
		return nil, err
	}
	if run.ID, run.Total = "", len(request.roster()); !request.All {
		return run, nil
	}
	for _, err := range f.Store.Households(ctx) {
		if err != nil {
			return nil, err
		}
		run.Total++
	}
	return run, nil
}

func (f *Fleet) plan(ctx context.Context, request Request) (*storage.Run, error) {
	usual, err := ReadSettings(ctx, f.Store)
	if err != nil {
		return nil, err
	}
	settings := usual.With(request.Changes)
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	now := f.now().UTC()
	run := &storage.Run{
		ID: storage.NewRunID(now), Stage: storage.Listing, Started: now, Updated: now,
		All: request.All, Force: request.Force, Embedded: f.Queue.Embedded(),
		Experiment: settings.Digest() != usual.Digest(),
	}
	run.Settings, err = json.Marshal(settings)
	return run, err
}

// Start freezes a run's roster and hands it to the workers. The run outlives the caller.
func (f *Fleet) Start(ctx context.Context, request Request) (*storage.Run, error) {
	run, err := f.plan(ctx, request)
	if err != nil {
		return nil, err
	}
	if !request.All { // only the caller knows these names, so they are stored before the run exists
		names := request.roster()
		for shard := range slices.Chunk(names, storage.ShardSize) {
			if err := f.Store.PutRoster(ctx, run.ID, run.Shards, shard); err != nil {
				return nil, err
			}
			run.Shards++
		}
		run.Stage, run.Total = storage.Mining, len(names)
	}
	// The name is unique, so a conflict is with this very write, sent twice.
	if err := f.Store.CreateRun(ctx, run); err != nil && !errors.Is(err, bucket.ErrConflict) {
		return nil, err
	}
	if request.All {
		if run, err = f.hold(ctx, run, (*holder).list, storage.Listing); err != nil {
			return run, err
		}
	}
	if err := f.Queue.askFeed(ctx, run); err != nil {
		return run, fmt.Errorf("run %s is in the store, and will start when %s answers: %w", run.ID, f.Queue, err)
	}
	return run, nil
}

// ErrNoneFailed means that a run has no failure to retry.
var ErrNoneFailed = errors.New("no household failed")

// RetryRequest returns the request for the households that failed in a run. An experiment is
// retried with its own settings, any other run with the fleet's present ones.
func (f *Fleet) RetryRequest(ctx context.Context, id string) (request Request, err error) {
	run, err := f.Store.Run(ctx, id)
	if err != nil {
		return request, err
	}
	if run.Experiment {
		if err := json.Unmarshal(run.Settings, &request.Changes); err != nil {
			return request, err
		}
	}
	request.Force = run.Force
	for outcome, err := range f.Store.Failures(ctx, id) {
		if err != nil {
			return request, err
		}
		request.Households = append(request.Households, outcome.Household)
	}
	if len(request.Households) == 0 {
		err = fmt.Errorf("%w in run %s", ErrNoneFailed, id)
	}
	return request, err
}

// Retry starts a run of the households that failed in another, or returns ErrNoneFailed.
func (f *Fleet) Retry(ctx context.Context, id string) (*storage.Run, error) {
	request, err := f.RetryRequest(ctx, id)
	if err != nil {
		return nil, err
	}
	return f.Start(ctx, request)
}

// Wait returns a run's record once it is over, and shows progress each record until then. It
// waits through faults of the store.
func (f *Fleet) Wait(ctx context.Context, id string, progress func(*storage.Run)) (*storage.Run, error) {
	for began := time.Now(); ; {
		run, err := f.Store.Run(ctx, id)
		switch {
		case errors.Is(err, storage.ErrNoRun), errors.As(err, new(*storage.DataError)):
			return nil, err
		case err == nil && run.Over():
			return run, nil
		case err == nil:
			progress(run)
		case ctx.Err() == nil:
			f.log.Error("cannot read the run", "run", id, "error", err)
		}
		if err := pause(ctx, min(20*time.Millisecond+time.Since(began)/50, time.Second)); err != nil {
			return nil, err
		}
	}
}

// DropTasks deletes a household's waiting tasks, and returns how many. One that has begun stops
// at the household's tombstone.
func (f *Fleet) DropTasks(ctx context.Context, household string) (int, error) {
	runs, err := f.unfinished(ctx)
	dropped := 0
	for _, run := range runs {
		queue, id := queueOf(run), taskID(keyOf(run), household)
		info, err := f.Queue.inspector.GetTaskInfo(queue, id)
		if isMissing(err) || err == nil && info.State == asynq.TaskStateActive {
			continue
		} else if err != nil {
			return dropped, err
		}
		if f.Queue.inspector.DeleteTask(queue, id) == nil { // else it has just begun
			dropped++
		}
	}
	return dropped, err
}
