package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hearth/hearth/storage"
)

var (
	errNotOurs   = errors.New("another process holds the run")
	errCancelled = errors.New("the run was cancelled")
)

// holder is the one process that drives a run for now. The lease in the run's record says so.
type holder struct {
	*Fleet
	id, owner string
	stop      context.CancelCauseFunc

	saving sync.Mutex // orders writes of the record

	mu      sync.Mutex
	run     *storage.Run       // as last written
	written time.Time          // when that write began
	draft   func(*storage.Run) // progress that the next write takes along
}

// hold takes a run that is at one of the stages and has no live owner, calls work, and lets it go.
// The context of work ends if the run is cancelled or the lease is lost. Hold returns the latest
// record that it knows, and no error for a run that it could not take.
func (f *Fleet) hold(ctx context.Context, run *storage.Run, work func(*holder, context.Context) error, stages ...storage.Stage) (*storage.Run, error) {
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	host, _ := os.Hostname() // only for people to read
	h := &holder{Fleet: f, id: run.ID, owner: fmt.Sprintf("%s:%d:%s", host, os.Getpid(), rand.Text()[:6]), stop: stop, run: run}
	err := h.write(ctx, func(run *storage.Run) error {
		if run.Owner != h.owner && run.Held(time.Now()) || !slices.Contains(stages, run.Stage) {
			return errNotOurs
		}
		if run.Owner, run.Lease = h.owner, time.Now().Add(f.pace.lease); !run.Over() {
			run.Updated = f.now().UTC()
		}
		return nil
	})
	if errors.Is(err, errNotOurs) {
		return run, nil
	} else if err != nil {
		return run, err
	}

	// The lease is kept and given back also while the process shuts down.
	lasting := context.WithoutCancel(ctx)
	renewing, stopRenewing := context.WithCancel(lasting)
	var renewer sync.WaitGroup
	renewer.Go(func() { every(renewing, f.pace.lease/15, func() { h.renew(renewing) }) })
	err = work(h, working)
	stopRenewing()
	renewer.Wait()

	cause := context.Cause(working)
	if errors.Is(cause, errNotOurs) || errors.Is(cause, errCancelled) {
		err = nil
	}
	run, released := h.release(lasting)
	if run.Over() && !slices.Contains(stages, run.Stage) {
		f.log.Info("run over", "run", run.ID, "stage", run.Stage, "total", run.Total,
			"mined", run.Mined, "unchanged", run.Unchanged, "failed", run.Failed, "alerts", run.Alerts)
	}
	if err == nil && !errors.Is(released, errNotOurs) {
		err = released
	}
	return run, err
}

// release gives the lease back, and ends the run if it was cancelled meanwhile. It returns the
// latest record that it knows.
func (h *holder) release(ctx context.Context) (*storage.Run, error) {
	err := h.save(ctx, func(run *storage.Run) { run.Lease = time.Time{} })
	run := h.record()
	if err != nil || !run.Cancel || run.Over() {
		return run, err
	}
	ctx, cancel := context.WithTimeout(ctx, h.pace.lease)
	defer cancel()
	cancelled, err := Cancel(ctx, h.Store, h.id)
	if err != nil {
		return run, err
	}
	return cancelled, nil
}

// renew writes the record if there is progress to show, or the lease is a fifth gone.
func (h *holder) renew(ctx context.Context) {
	h.mu.Lock()
	due, lease := h.draft != nil || time.Since(h.written) > h.pace.lease/5, h.run.Lease
	h.mu.Unlock()
	if !due {
		return
	}
	if err := h.save(ctx, func(*storage.Run) {}); err != nil && ctx.Err() == nil {
		h.log.Warn("cannot renew the lease", "run", h.id, "error", err)
		if time.Now().After(lease) {
			h.stop(errNotOurs)
		}
	}
}

// note sets the progress that the next write records, in place of any that it has not yet.
func (h *holder) note(progress func(*storage.Run)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.draft = progress
}

// save records a change now, and renews the lease. The change may be applied more than once.
func (h *holder) save(ctx context.Context, change func(*storage.Run)) error {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	draft := h.draft
	h.draft = nil
	h.mu.Unlock()
	err := h.write(ctx, func(run *storage.Run) error {
		if run.Owner != h.owner {
			return errNotOurs
		}
		if draft != nil {
			draft(run)
		}
		if run.Lease = time.Now().Add(h.pace.lease); !run.Over() {
			run.Updated = h.now().UTC()
		}
		change(run)
		return nil
	})
	if errors.Is(err, errNotOurs) {
		h.stop(err)
	} else if err != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.draft == nil {
			h.draft = draft
		}
	}
	return err
}

func (h *holder) write(ctx context.Context, change func(*storage.Run) error) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, h.pace.lease)
	defer cancel()
	run, err := h.Store.UpdateKnownRun(ctx, h.record(), change)
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.run, h.written = run, began; run.Cancel && !run.Over() {
		h.stop(errCancelled)
	}
	return nil
}

func (h *holder) record() *storage.Run {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.run
}

// advance moves the run to a stage, with the problem that the last one had, if any.
func (h *holder) advance(ctx context.Context, stage storage.Stage, problem error) error {
	if problem != nil {
		h.log.Error("the run has a problem", "run", h.id, "error", problem)
	}
	return h.save(ctx, func(run *storage.Run) {
		if run.Stage = stage; run.Over() {
			run.Finished = run.Updated
		}
		if problem != nil && !slices.Contains(run.Problems, problem.Error()) {
			run.Problems = append(run.Problems, problem.Error())
		}
	})
}

// unfinished returns the runs that are not over.
func (f *Fleet) unfinished(ctx context.Context) ([]*storage.Run, error) {
	return f.runsThat(ctx, &f.over, func(run *storage.Run) bool { return !run.Over() })
}

// runsThat returns the runs that need attention. One that does not is put in settled, and its
// record is never read again.
func (f *Fleet) runsThat(ctx context.Context, settled *sync.Map, need func(*storage.Run) bool) ([]*storage.Run, error) {
	ids, err := f.Store.RunIDs(ctx)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { _, known := settled.Load(id); return known })
	var runs []*storage.Run
	for run, err := range f.Store.ReadRuns(ctx, ids) {
		switch {
		case errors.As(err, new(*storage.DataError)): // one bad record must not stop the others
			f.log.Error("cannot read a run", "error", err)
		case err != nil:
			return nil, err
		case need(run):
			runs = append(runs, run)
		default:
			settled.Store(run.ID, true)
		}
	}
	return runs, nil
}

func needsFeeder(run *storage.Run) bool {
	return (run.Stage == storage.Listing || run.Stage == storage.Mining) && !run.Held(time.Now())
}

// CarryOn queues a feed task for each run that waits for one, because its owner died or Redis lost
// the task, and returns those runs. An embedded queue leaves alone the ones that were started on
// Redis, whose workers may only be away, and the nightly ones, which are a scheduler's to finish.
func (f *Fleet) CarryOn(ctx context.Context) (stalled []*storage.Run, err error) {
	runs, err := f.unfinished(ctx)
	if err != nil {
		return nil, err
	}
	_, err = f.Queue.inspector.DeleteAllArchivedTasks(runsQueue) // they keep their IDs
	f.logUncleared(runsQueue, err)
	if len(runs) == 0 { // else a feeder that is yet to take over may need them
		for _, queue := range householdQueues {
			f.logUncleared(queue, f.Queue.clearArchived(ctx, queue))
		}
	}
	for _, run := range runs {
		if needsFeeder(run) && (!f.Queue.Embedded() || run.Embedded && !run.Nightly) {
			if err := f.Queue.askFeed(ctx, run); err != nil {
				return nil, err
			}
			stalled = append(stalled, run)
		}
	}
	return stalled, nil
}

func (f *Fleet) logUncleared(queue string, err error) {
	if err != nil && !isMissing(err) {
		f.log.Debug("cannot clear archived tasks", "queue", queue, "error", err)
	}
}
