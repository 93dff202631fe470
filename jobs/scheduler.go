package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// Scheduler refreshes the whole fleet on a schedule. Any number may run on one store: each asks
// whether the latest due run has started, and the first to create its record has started it.
type Scheduler struct {
	*Fleet
	Schedule Schedule
	// Keep is how long runs stay in the store.
	Keep time.Duration
	// Ingest and Export, if set, begin and end each run. Both must be safe to repeat. They are
	// tried again after an error, unless it is wrapped by Final.
	Ingest, Export func(context.Context) error
	// Webhook, if set, is sent the alerts of every run, on-demand ones too.
	Webhook *Webhook

	announced time.Time // the next time, as last recorded in the store
	pruned    time.Time
}

// Final marks an error that trying again would only repeat.
func Final(err error) error { return hopeless{error: err} }

// Run schedules until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	var posting sync.WaitGroup
	defer posting.Wait()
	if s.Webhook != nil {
		posting.Go(func() { s.keepPosting(ctx, s.Webhook) })
	}
	for ctx.Err() == nil {
		busy, err := s.pass(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Error("scheduling failed, and will be tried again", "error", err)
		}
		wait := s.pace.reconcile
		if busy && err == nil {
			wait /= 5
		}
		_, next := s.Schedule.Around(s.now())
		_ = pause(ctx, min(wait, next.Sub(s.now()))) // the loop looks at ctx
	}
}

// pass does whatever is due, and reports whether a nightly run is under way.
func (s *Scheduler) pass(ctx context.Context) (busy bool, err error) {
	due, next := s.Schedule.Around(s.now())
	if !next.Equal(s.announced) {
		err := s.Store.PutSchedule(ctx, storage.Schedule{Cron: s.Schedule.text, Zone: s.Schedule.zone.String(), Next: next})
		if errors.As(err, new(*storage.DataError)) { // the runs do not depend on it
			s.log.Error("cannot record the schedule for the monitor", "error", err)
		} else if err != nil {
			return false, err
		}
		s.announced = next
		s.log.Info("next run", "at", next)
	}
	runs, err := s.unfinished(ctx)
	if err != nil {
		return false, err
	}
	for _, run := range runs {
		busy = busy || run.Nightly
	}
	if !busy { // a night that comes while the last is still running waits for it
		run, err := s.claim(ctx, due)
		if err != nil {
			return false, err
		}
		if busy = run != nil; busy {
			runs = append(runs, run)
		}
	}
	for _, run := range runs {
		if run.Nightly && !run.Held(time.Now()) {
			err = errors.Join(err, s.advance(ctx, run))
		}
	}
	if !busy && s.now().Sub(s.pruned) > time.Hour {
		s.pruned = s.now()
		count, err := s.Store.PruneRuns(ctx, s.now().Add(-s.Keep))
		if count > 0 {
			s.log.Info("pruned old runs", "runs", count)
		}
		return false, err
	}
	return busy, err
}

// claim creates the run that was due at a time. It returns nil if that run exists.
func (s *Scheduler) claim(ctx context.Context, due time.Time) (*storage.Run, error) {
	id := storage.NightlyRunID(due)
	if _, known := s.over.Load(id); known {
		return nil, nil
	}
	run, err := s.plan(ctx, Request{All: true})
	if err != nil {
		return nil, err
	}
	run.ID, run.Nonce = id, rand.Text()[:12]
	run.Nightly, run.Export = true, s.Export != nil
	if s.Ingest != nil {
		run.Stage = storage.Ingesting
	}
	if err := s.Store.CreateRun(ctx, run); errors.Is(err, bucket.ErrConflict) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.log.Info("started the nightly run", "run", id)
	return run, nil
}

// advance does the scheduler's own stages of a run, and hands the others to the workers.
func (s *Scheduler) advance(ctx context.Context, run *storage.Run) (err error) {
	switch run.Stage {
	case storage.Ingesting:
		run, err = s.hold(ctx, run, s.chore("ingest", s.Ingest, storage.Listing), storage.Ingesting)
	case storage.Exporting:
		run, err = s.hold(ctx, run, s.chore("export", s.Export, storage.Done), storage.Exporting)
	}
	if err == nil && needsFeeder(run) {
		err = s.Queue.askFeed(ctx, run)
	}
	return err
}

// chore returns the work of one stage. If it keeps failing, the run records that and goes on:
// yesterday's events are still worth refreshing, and tomorrow's run must not be held up.
func (s *Scheduler) chore(name string, do func(context.Context) error, then storage.Stage) func(*holder, context.Context) error {
	return func(h *holder, ctx context.Context) error {
		if do == nil {
			return h.advance(ctx, then, fmt.Errorf("%s: the scheduler that took over the run is not set up for it", name))
		}
		err := do(ctx)
		for try := 0; err != nil && !errors.As(err, new(hopeless)) && try < retries && ctx.Err() == nil; try++ {
			s.log.Warn("the "+name+" will be tried again", "run", h.id, "error", err)
			if pause(ctx, s.backoff(try)) == nil {
				err = do(ctx)
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			err = fmt.Errorf("%s: %.2000w", name, err)
		}
		return h.advance(ctx, then, err)
	}
}
