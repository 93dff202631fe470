package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

const (
	// queueDepth is the most households that a run has in Redis. The embedded queue slows with its length.
	queueDepth    = 2000
	embeddedDepth = 200
	// mostOpen is how many shards may wait for stragglers before no more are begun.
	mostOpen = 16

	retries     = 8 // over three minutes in all
	taskTimeout = 15 * time.Minute

	feedPoll = 20 * time.Millisecond
)

// list freezes the roster of a run over the whole fleet. After a crash it starts again.
func (h *holder) list(ctx context.Context) error {
	var names []string
	shards, total := 0, 0
	flush := func() error {
		if len(names) == 0 {
			return nil
		}
		if err := h.Store.PutRoster(ctx, h.id, shards, names); err != nil {
			return err
		}
		shards, total, names = shards+1, total+len(names), names[:0]
		shards, total := shards, total
		h.note(func(run *storage.Run) { run.Shards, run.Total = shards, total })
		return nil
	}
	for name, err := range h.Store.Households(ctx) {
		if err == nil && len(names) == storage.ShardSize {
			err = flush()
		}
		if err != nil {
			return err
		}
		names = append(names, name)
	}
	if err := flush(); err != nil {
		return err
	}
	return h.save(ctx, func(run *storage.Run) { run.Shards, run.Total, run.Stage = shards, total, storage.Mining })
}

// feeder keeps a run's queue filled from its roster, and stores each shard's outcomes when they
// are all in. On any error it gives up, and the next feeder does the open shards again: a worker
// answers for a household as it did the first time, without mining it again.
type feeder struct {
	*holder
	run   *storage.Run // as it was at the start
	key   runKey
	queue string
	began time.Time

	checkpoint storage.Checkpoint
	shards     []*openShard // those after the checkpoint that have been begun
	queued     int          // tasks sent and not yet answered
	lit        time.Time    // when the beacon was last renewed
	noted      storage.Checkpoint
}

type openShard struct {
	n        int
	unsent   []string
	waiting  map[string]bool // the households with no outcome, and whether each has been sent
	outcomes []storage.Outcome
	erased   []string
	counts   storage.Counts
	heard    time.Time
	stored   bool
}

// drive takes a run through listing and mining.
func (h *holder) drive(ctx context.Context) error {
	if h.record().Stage == storage.Listing {
		if err := h.list(ctx); err != nil {
			return err
		}
	}
	run := h.record()
	h.log.Info("feeding the run", "run", run.ID, "total", run.Total, "done", run.Checkpoint.Settled())
	f := &feeder{holder: h, run: run, key: keyOf(run), queue: queueOf(run), began: cmp.Or(run.Began, h.now().UTC()), checkpoint: run.Checkpoint}
	err := f.feed(ctx)
	if errors.Is(context.Cause(ctx), errCancelled) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*h.pace.lease)
		defer cancel()
		if err := f.windDown(ctx); err != nil {
			h.log.Warn("some outcomes of the cancelled run were not stored", "run", run.ID, "error", err)
		}
	}
	if err != nil {
		return err
	}
	h.Queue.redis.Del(ctx, beaconKey(f.key), reportsKey(f.key)) // they would expire anyway
	if run.All && !run.Experiment {
		if err := h.Store.SweepErased(ctx); err != nil && ctx.Err() == nil {
			h.log.Error("cannot remove what is left of erased households", "run", run.ID, "error", err)
		}
	}
	if run.All && !run.Nightly {
		h.pruneUnscheduled(ctx)
	}
	if run.Export {
		return h.advance(ctx, storage.Exporting, nil)
	}
	return h.advance(ctx, storage.Done, nil)
}

// pruneUnscheduled deletes old runs from a store that has never had a scheduler to do it.
func (h *holder) pruneUnscheduled(ctx context.Context) {
	schedule, err := h.Store.Schedule(ctx)
	if err == nil && schedule.Next.IsZero() {
		_, err = h.Store.PruneRuns(ctx, h.now().Add(-30*day))
	}
	if err != nil {
		h.log.Warn("cannot prune old runs", "error", err)
	}
}

func (f *feeder) feed(ctx context.Context) error {
	for f.checkpoint.Shards < f.run.Shards {
		for _, step := range []func(context.Context) error{f.light, f.fill, f.collect, f.chase, f.store} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if f.checkpoint.Shards < f.run.Shards {
			if err := pause(ctx, feedPoll); err != nil {
				return err
			}
		}
	}
	return nil
}

// light renews the beacon. Workers drop the tasks of a run that has none, so nothing is mined for
// a run that is cancelled, and an outage of the store does not use up retries.
func (f *feeder) light(ctx context.Context) error {
	if time.Since(f.lit) < f.pace.lease/15 {
		return nil
	}
	f.lit = time.Now()
	err := f.Queue.redis.SetArgs(ctx, beaconKey(f.key), 1, redis.SetArgs{Get: true, TTL: 2 * f.pace.lease}).Err()
	if errors.Is(err, redis.Nil) { // it had gone, and the tasks may have too
		for _, shard := range f.shards {
			shard.heard = time.Time{}
		}
		return nil
	}
	return err
}

// fill sends the next tasks, a few at a time so that reports are not kept waiting.
func (f *feeder) fill(ctx context.Context) error {
	room := queueDepth - f.queued
	if f.Queue.Embedded() {
		room = embeddedDepth - f.queued
	}
	if len(f.shards) == 0 || len(f.shards[len(f.shards)-1].unsent) == 0 {
		if err := f.openNext(ctx); err != nil || len(f.shards) == 0 {
			return err
		}
	}
	shard := f.shards[len(f.shards)-1]
	var names []string
	for ; len(shard.unsent) > 0 && len(names) < room; shard.unsent = shard.unsent[1:] {
		if _, waits := shard.waiting[shard.unsent[0]]; waits {
			names, shard.waiting[shard.unsent[0]], shard.heard = append(names, shard.unsent[0]), true, time.Now()
		}
	}
	f.queued += len(names)
	return f.send(ctx, shard.n, names, "")
}

func (f *feeder) openNext(ctx context.Context) error {
	shard := &openShard{n: f.checkpoint.Shards + len(f.shards), heard: time.Now()}
	open := 0
	for _, s := range f.shards {
		if !s.stored {
			open++
		}
	}
	if shard.n == f.run.Shards || open == mostOpen {
		return nil
	}
	err := bucket.ErrNotFound
	if !f.run.Began.IsZero() { // an earlier feeder may have stored it
		shard.counts, err = f.Store.SealShard(ctx, f.id, shard.n)
	}
	if shard.stored = err == nil; errors.Is(err, bucket.ErrNotFound) {
		shard.unsent, shard.counts.Gone, err = f.Store.Roster(ctx, f.id, shard.n)
		shard.counts.Unchanged = shard.counts.Gone
	}
	if err != nil {
		return err
	}
	shard.waiting = make(map[string]bool, len(shard.unsent))
	shard.unsent = slices.DeleteFunc(shard.unsent, func(name string) bool {
		// JSON mends names that are not UTF-8, so two may have become one. Neither will be found.
		_, twin := shard.waiting[name]
		if shard.waiting[name] = false; twin {
			shard.counts.Failed++
		}
		return twin
	})
	f.shards = append(f.shards, shard)
	return nil
}

// send queues the households that are not in the queue already, under IDs that end with mark.
func (f *feeder) send(ctx context.Context, shard int, names []string, mark string) error {
	client := f.Queue.client()
	group, ctx := errgroup.WithContext(ctx)
	const senders = 16
	for part := range slices.Chunk(names, len(names)/senders+1) {
		group.Go(func() error {
			for _, name := range part {
				payload, err := json.Marshal(newTask(f.run, shard, name))
				if err == nil {
					_, err = client.EnqueueContext(ctx, asynq.NewTask(householdTask, payload), asynq.Queue(f.queue),
						asynq.TaskID(taskID(f.key, name)+mark), asynq.MaxRetry(retries), asynq.Timeout(taskTimeout))
				}
				if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (f *feeder) collect(ctx context.Context) error {
	reports, err := f.Queue.popReports(ctx, f.key)
	for _, r := range reports {
		f.accept(r)
	}
	return err
}

// accept counts the first report of each household, and no later one.
func (f *feeder) accept(r report) {
	i := r.Shard - f.checkpoint.Shards
	if i < 0 || i >= len(f.shards) {
		return
	}
	shard := f.shards[i]
	sent, waits := shard.waiting[r.Household]
	if !waits {
		return
	}
	if delete(shard.waiting, r.Household); sent {
		f.queued--
	}
	if shard.heard = time.Now(); r.Erased {
		shard.erased = append(shard.erased, r.Household)
		shard.counts.Add(storage.Counts{Unchanged: 1, Gone: 1})
		return
	}
	shard.outcomes = append(shard.outcomes, r.Outcome)
	shard.counts.Add(r.Counts())
}

// store writes the shards that are complete, and notes the run's progress.
func (f *feeder) store(ctx context.Context) error {
	for _, shard := range f.shards {
		if shard.stored || len(shard.waiting) > 0 {
			continue
		}
		if len(shard.erased) > 0 {
			if err := f.Store.ForgetInShard(ctx, f.id, shard.n, shard.erased...); err != nil {
				return err
			}
		}
		slices.SortFunc(shard.outcomes, func(a, b storage.Outcome) int { return strings.Compare(a.Household, b.Household) })
		counts, err := f.Store.PutOutcomes(ctx, f.id, shard.n, shard.outcomes, shard.counts)
		if err != nil {
			return err
		}
		*shard = openShard{n: shard.n, counts: counts, stored: true}
	}
	for ; len(f.shards) > 0 && f.shards[0].stored; f.shards = f.shards[1:] {
		f.checkpoint.Shards++
		f.checkpoint.Add(f.shards[0].counts)
	}
	checkpoint, live := f.checkpoint, f.checkpoint
	for _, shard := range f.shards {
		live.Add(shard.counts)
	}
	if live != f.noted {
		f.noted = live
		f.note(func(run *storage.Run) { run.Checkpoint, run.Counts, run.Began = checkpoint, live.Counts, f.began })
	}
	return nil
}
