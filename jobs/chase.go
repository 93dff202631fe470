package jobs

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/hibiken/asynq"

	"github.com/hearth/hearth/storage"
)

// chase looks after the tasks of a shard from which nothing has been heard for a while.
func (f *feeder) chase(ctx context.Context) error {
	for _, shard := range f.shards {
		if len(shard.waiting) == 0 || time.Since(shard.heard) < f.pace.stall {
			continue
		}
		if err := f.collectAbandoned(); err != nil {
			return err
		}
		roster, _, err := f.Store.Roster(ctx, f.id, shard.n)
		if err != nil {
			return err
		}
		var again []string
		for name, sent := range shard.waiting {
			if !slices.Contains(roster, name) {
				f.accept(report{Shard: shard.n, Erased: true, Outcome: storage.Outcome{Household: name}})
			} else if sent {
				again = append(again, name)
			}
		}
		if err := f.send(ctx, shard.n, again, ""); err != nil {
			return err
		}
		if err := f.doubleOrphans(ctx, shard); err != nil {
			return err
		}
		shard.heard = time.Now()
	}
	return nil
}

// doubleOrphans queues a second task for each one whose worker has died. asynq sees that in half
// a minute, but takes up to three to act. There is never a third, so that a household which kills
// its workers still runs out of retries.
func (f *feeder) doubleOrphans(ctx context.Context, shard *openShard) error {
	active, err := f.tasksIn(f.Queue.inspector.ListActiveTasks)
	if err != nil {
		return err
	}
	var names []string
	for info, t := range active {
		if info.IsOrphaned && shard.waiting[t.Household] {
			names = append(names, t.Household)
		}
	}
	return f.send(ctx, shard.n, names, ":again")
}

// collectAbandoned fails the households that asynq gave up on with no word from a worker.
func (f *feeder) collectAbandoned() error {
	archived, err := f.tasksIn(f.Queue.inspector.ListArchivedTasks)
	for info, t := range archived {
		f.accept(report{Shard: t.Shard, Outcome: storage.Outcome{
			Household: t.Household, Status: storage.StatusFailed, At: f.now().UTC(), Cause: causeAbandoned, Error: info.LastErr,
		}})
		if err := f.Queue.inspector.DeleteTask(f.queue, info.ID); err != nil && !isMissing(err) {
			return err
		}
	}
	return err
}

// tasksIn returns this run's tasks in one of the Inspector's lists, with their payloads.
func (f *feeder) tasksIn(list func(string, ...asynq.ListOption) ([]*asynq.TaskInfo, error)) (map[*asynq.TaskInfo]task, error) {
	infos, err := list(f.queue, asynq.PageSize(queueDepth))
	if err != nil && !isMissing(err) {
		return nil, err
	}
	tasks := map[*asynq.TaskInfo]task{}
	for _, info := range infos {
		var t task
		if strings.HasPrefix(info.ID, string(f.key)+":") && json.Unmarshal(info.Payload, &t) == nil {
			tasks[info] = t
		}
	}
	return tasks, nil
}

// windDown stores what a cancelled run has done. It waits for the tasks that have begun, so that
// their alerts need not wait for the next run. The workers drop the rest.
func (f *feeder) windDown(ctx context.Context) error {
	if err := f.Queue.redis.Del(ctx, beaconKey(f.key)).Err(); err != nil {
		return err
	}
	for busy, until := true, time.Now().Add(f.pace.lease); busy && time.Now().Before(until); {
		if err := pause(ctx, 2*f.pace.poll); err != nil {
			return err
		}
		active, err := f.tasksIn(f.Queue.inspector.ListActiveTasks)
		if err != nil {
			return err
		}
		before := f.queued
		if err := f.collect(ctx); err != nil {
			return err
		}
		busy = f.queued < before || len(active) > 0
	}
	for _, shard := range f.shards {
		shard.waiting = nil
	}
	return f.store(ctx)
}
