package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

// The asynq queues and task types.
const (
	runsQueue     = "hearth-runs"      // one feedTask for each run
	expressQueue  = "hearth-express"   // households of small on-demand runs, which have slots of their own
	onDemandQueue = "hearth-on-demand" // those of larger ones, which go ahead of
	nightlyQueue  = "hearth-nightly"

	feedTask      = "run:feed"
	householdTask = "household:refresh"
)

var householdQueues = []string{expressQueue, onDemandQueue, nightlyQueue}

// expressHouseholds is the size of the largest run that takes the express queue.
const expressHouseholds = 20

func queueOf(run *storage.Run) string {
	switch {
	case run.Nightly:
		return nightlyQueue
	case run.Total <= expressHouseholds:
		return expressQueue
	}
	return onDemandQueue
}

// runKey names a run in Redis, where the runs of several stores may meet.
type runKey string

func keyOf(run *storage.Run) runKey { return runKey(run.ID + run.Nonce) }

// Besides asynq's, Redis holds the next three keys. All of them expire.

// beaconKey is there while a run is being fed.
func beaconKey(run runKey) string { return "hearth:beacon:" + string(run) }

// reportsKey is the list of reports from the workers to a run's feeder.
func reportsKey(run runKey) string { return "hearth:reports:" + string(run) }

// reconcileKey is there if one of a store's workers has just looked for stalled runs.
func reconcileKey(store *storage.Store) string {
	return "hearth:reconcile:" + bucket.Address(store.Bucket())
}

// task is the payload of a householdTask.
type task struct {
	Run        string          `json:"run"`
	Nonce      string          `json:"nonce,omitempty"`
	Started    time.Time       `json:"started"`
	Shard      int             `json:"shard"`
	Household  string          `json:"household"`
	Force      bool            `json:"force,omitempty"`
	Experiment bool            `json:"experiment,omitempty"`
	Settings   json.RawMessage `json:"settings"`
}

func newTask(run *storage.Run, shard int, household string) task {
	return task{
		Run: run.ID, Nonce: run.Nonce, Started: run.Started, Shard: shard, Household: household,
		Force: run.Force, Experiment: run.Experiment, Settings: run.Settings,
	}
}

func (t task) runKey() runKey { return runKey(t.Run + t.Nonce) }

// taskID has the run in it, since a task that asynq has archived keeps its ID.
func taskID(run runKey, household string) string {
	sum := sha256.Sum256([]byte(household))
	return string(run) + ":" + hex.EncodeToString(sum[:12])
}

// report tells a run's feeder what became of a household. It may come more than once.
type report struct {
	Shard  int  `json:"shard"`
	Erased bool `json:"erased,omitempty"`
	storage.Outcome
}

func (q *Queue) pushReport(ctx context.Context, run runKey, r report) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	length, err := q.redis.RPush(ctx, reportsKey(run), text).Result()
	if err == nil && length == 1 { // the list is new
		err = q.redis.Expire(ctx, reportsKey(run), time.Hour).Err()
	}
	return err
}

func (q *Queue) popReports(ctx context.Context, run runKey) ([]report, error) {
	texts, err := q.redis.LPopCount(ctx, reportsKey(run), queueDepth).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, err
	}
	reports := make([]report, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &reports[i]); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// client is made afresh for each batch: one registers a queue only once, and so would not do it
// again after Redis has lost its data.
func (q *Queue) client() *asynq.Client { return asynq.NewClientFromRedisClient(q.redis) }

// askFeed queues the task that drives a run. It is never retried, since the store says whether a
// run still needs one. Its ID is new each time that the run has been touched, since the task of a
// killed worker keeps the last one for minutes.
func (q *Queue) askFeed(ctx context.Context, run *storage.Run) error {
	payload, err := json.Marshal(task{Run: run.ID, Started: run.Started, Settings: run.Settings})
	if err != nil {
		return err
	}
	_, err = q.client().EnqueueContext(ctx, asynq.NewTask(feedTask, payload), asynq.Queue(runsQueue),
		asynq.TaskID(feedID(run)), asynq.MaxRetry(0), asynq.Timeout(7*24*time.Hour))
	if errors.Is(err, asynq.ErrTaskIDConflict) {
		return nil
	}
	return err
}

func feedID(run *storage.Run) string {
	return fmt.Sprintf("%s:%d", keyOf(run), run.Updated.UnixMilli())
}

// clearArchived deletes the household tasks that asynq has given up on, since they keep their IDs.
// It spares those of a run that is being fed, in any store: they are its feeder's to count.
func (q *Queue) clearArchived(ctx context.Context, queue string) error {
	infos, err := q.inspector.ListArchivedTasks(queue, asynq.PageSize(queueDepth))
	if err != nil {
		return err
	}
	for _, info := range infos {
		run, _, _ := strings.Cut(info.ID, ":")
		beacons, err := q.redis.Exists(ctx, beaconKey(runKey(run))).Result()
		if err == nil && beacons == 0 {
			err = q.inspector.DeleteTask(queue, info.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Backlog counts the household tasks in one queue. A run adds its tasks a few thousand at a time,
// so most of a large run's work shows only in its record.
type Backlog struct {
	Queue    string `json:"queue"`
	Pending  int    `json:"pending"`
	Active   int    `json:"active"`
	Retrying int    `json:"retrying"`
}

// Backlog returns the state of each queue of households.
func (q *Queue) Backlog() ([]Backlog, error) {
	known, err := q.inspector.Queues()
	if err != nil {
		return nil, err
	}
	backlog := make([]Backlog, len(householdQueues))
	for i, name := range householdQueues {
		if backlog[i].Queue = name; !slices.Contains(known, name) {
			continue
		}
		info, err := q.inspector.GetQueueInfo(name)
		if err != nil {
			return nil, err
		}
		backlog[i] = Backlog{name, info.Pending, info.Active, info.Retry}
	}
	return backlog, nil
}

// WorkerInfo describes a worker process, as of a few seconds ago.
type WorkerInfo struct {
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	Slots   int       `json:"slots"`
	Busy    int       `json:"busy"`
}

// Workers returns the live workers, oldest first.
func (q *Queue) Workers() ([]WorkerInfo, error) {
	servers, err := q.inspector.Servers()
	if err != nil {
		return nil, err
	}
	workers := []WorkerInfo{}
	for _, server := range servers {
		if server.Queues[expressQueue]+server.Queues[nightlyQueue] == 0 {
			continue
		}
		i := slices.IndexFunc(workers, func(w WorkerInfo) bool { return w.Host == server.Host && w.PID == server.PID })
		if i < 0 {
			i, workers = len(workers), append(workers, WorkerInfo{Host: server.Host, PID: server.PID, Started: server.Started})
		}
		workers[i].Slots += server.Concurrency
		workers[i].Busy += len(server.ActiveWorkers)
	}
	slices.SortFunc(workers, func(a, b WorkerInfo) int { return a.Started.Compare(b.Started) })
	return workers, nil
}

// isMissing reports whether an Inspector found no such task or queue.
func isMissing(err error) bool {
	return errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound)
}
