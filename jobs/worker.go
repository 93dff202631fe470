package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/hearth/hearth/storage"
)

// WorkerOptions size a worker. A field left at zero takes its default.
type WorkerOptions struct {
	// Concurrency is how many households are under way at once. Most of them wait for the store.
	Concurrency int
	// Memory is the size in bytes that the process should keep to.
	Memory int64
	// Grace is how long the households under way may take to finish when the worker stops.
	Grace time.Duration
}

// DefaultMemory is the default of WorkerOptions.Memory.
const DefaultMemory = 192 << 20

const (
	slotsPerCore = 64 // covers five requests of 20 ms for each 2 ms of work
	// An asynq Server takes one task for each round trip to Redis, so a worker runs several.
	slotsPerServer = 32
	expressSlots   = 8
	feederSlots    = 64
)

// Worker mines the households in the queue, and feeds runs.
type Worker struct {
	*Fleet
	options WorkerOptions
	analyse analyser

	ours     sync.Map // for each runKey that has been looked up, whether the run is in the store
	checking singleflight.Group

	// Each queue has its own turns on the cores, so that an urgent household waits for no others.
	cores            map[string]*semaphore.Weighted
	fetching, mining budget
}

// budget is an amount of memory that households share.
type budget struct {
	*semaphore.Weighted
	size int64
}

func newBudget(size int64) budget { return budget{semaphore.NewWeighted(size), size} }

// NewWorker returns a worker that has not started.
func (f *Fleet) NewWorker(options WorkerOptions) *Worker {
	cores := runtime.GOMAXPROCS(0)
	options.Concurrency = cmp.Or(options.Concurrency, min(slotsPerCore*cores, 512))
	options.Memory = cmp.Or(options.Memory, DefaultMemory)
	options.Grace = cmp.Or(options.Grace, 20*time.Second)
	w := &Worker{
		Fleet: f, options: options, analyse: analyse, cores: map[string]*semaphore.Weighted{},
		fetching: newBudget(options.Memory / 8), mining: newBudget(options.Memory / 2),
	}
	for _, queue := range householdQueues {
		w.cores[queue] = semaphore.NewWeighted(int64(cores))
	}
	return w
}

// Run works until ctx ends. It then hands its runs back, and lets its households finish.
func (w *Worker) Run(ctx context.Context) error {
	tasks, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var servers []*asynq.Server
	defer func() {
		var stopping sync.WaitGroup
		for _, server := range servers {
			stopping.Go(server.Shutdown)
		}
		stopping.Wait()
	}()
	for _, config := range w.configs() {
		config.BaseContext = func() context.Context { return tasks }
		config.StrictPriority, config.ShutdownTimeout = true, w.options.Grace
		config.Logger, config.LogLevel = asynqLog{w.log}, asynq.WarnLevel
		config.RetryDelayFunc = func(retried int, _ error, _ *asynq.Task) time.Duration { return w.backoff(retried) }
		config.DelayedTaskCheckInterval = w.pace.retry
		config.IsFailure = func(err error) bool { return !errors.Is(err, errOtherStore) } // so uses up no retry
		server := asynq.NewServerFromRedisClient(w.Queue.redis, config)
		if err := server.Start(asynq.HandlerFunc(func(taskCtx context.Context, t *asynq.Task) error {
			return w.handle(taskCtx, ctx, t)
		})); err != nil {
			return err
		}
		servers = append(servers, server)
	}
	w.log.Info("worker started", "store", w.Store.String(), "queue", w.Queue.String(), "concurrency", w.options.Concurrency)
	every(ctx, w.pace.reconcile, func() {
		if err := w.reconcile(ctx); err != nil && ctx.Err() == nil {
			w.log.Warn("cannot look for stalled runs", "error", err)
		}
	})
	return nil
}

func (w *Worker) configs() []asynq.Config {
	poll := w.pace.poll
	configs := []asynq.Config{
		{Queues: map[string]int{runsQueue: 1}, Concurrency: feederSlots, TaskCheckInterval: poll},
		{Queues: map[string]int{expressQueue: 1}, Concurrency: min(expressSlots, w.options.Concurrency), TaskCheckInterval: poll},
	}
	slots, servers := w.options.Concurrency, (w.options.Concurrency+slotsPerServer-1)/slotsPerServer
	if w.Queue.Embedded() { // it has no round trip, and each idle look costs CPU
		servers = 1
	}
	for ; servers > 0; servers-- {
		share := slots / servers
		slots -= share
		configs = append(configs, asynq.Config{Queues: map[string]int{onDemandQueue: 2, nightlyQueue: 1}, Concurrency: share, TaskCheckInterval: 2 * poll})
	}
	return configs
}

// reconcile carries on stalled runs, if no other worker has just looked.
func (w *Worker) reconcile(ctx context.Context) error {
	first, err := w.Queue.redis.SetNX(ctx, reconcileKey(w.Store), 1, w.pace.reconcile*4/5).Result()
	if first {
		_, err = w.CarryOn(ctx)
	}
	return err
}

// handle does one task. The process is stopping once running has ended.
func (w *Worker) handle(ctx, running context.Context, queued *asynq.Task) error {
	var t task
	if err := json.Unmarshal(queued.Payload(), &t); err != nil {
		return fmt.Errorf("%w: %w", err, asynq.SkipRetry)
	}
	switch queued.Type() {
	case householdTask:
		var lit int64
		err := w.insist(ctx, func() (err error) {
			lit, err = w.Queue.redis.Exists(ctx, beaconKey(t.runKey())).Result()
			return err
		})
		if err != nil || lit == 0 {
			return err
		}
		if err := w.checkOurs(ctx, t); err != nil {
			return err
		}
		return w.handleHousehold(ctx, t)
	case feedTask:
		// The store's lease decides who feeds, so asynq's own ending of the task is not heeded.
		_, err := w.hold(running, &storage.Run{ID: t.Run}, (*holder).drive, storage.Listing, storage.Mining)
		if errors.Is(err, storage.ErrNoRun) {
			w.log.Warn(sharedRedis, "run", t.Run)
		} else if err != nil && running.Err() == nil {
			w.log.Error("stopped feeding the run, which will be carried on", "run", t.Run, "error", err)
		}
		return nil
	}
	return fmt.Errorf("unknown task type %q: %w", queued.Type(), asynq.SkipRetry)
}

// insist repeats a call to Redis through a restart or a failover. A task that ended meanwhile could
// not even be put back, and would wait to be found as an orphan.
func (w *Worker) insist(ctx context.Context, call func() error) error {
	err := call()
	for until := time.Now().Add(w.pace.lease); err != nil && time.Now().Before(until) && pause(ctx, 2*w.pace.poll) == nil; {
		err = call()
	}
	return err
}

const sharedRedis = "another store's run is in the queue, which slows both stores: give each a Redis database of its own"

// errOtherStore puts a task back for the workers of its own store.
var errOtherStore = errors.New("the task is another store's")

// checkOurs makes sure that a task's run is in this worker's store, and asks the store only once.
// Another store on the same Redis may have runs and households of the same names.
func (w *Worker) checkOurs(ctx context.Context, t task) error {
	key := t.runKey()
	ours, err, _ := w.checking.Do(string(key), func() (any, error) {
		if ours, known := w.ours.Load(key); known {
			return ours, nil
		}
		run, err := w.Store.Run(ctx, t.Run)
		if err != nil && !errors.Is(err, storage.ErrNoRun) {
			return false, err
		}
		ours := err == nil && keyOf(run) == key
		if !ours {
			w.log.Warn(sharedRedis, "run", t.Run)
		}
		w.ours.Store(key, ours)
		return ours, nil
	})
	if err == nil && !ours.(bool) {
		return errOtherStore
	}
	return err
}

// asynqLog passes on asynq's warnings and errors.
type asynqLog struct{ log *slog.Logger }

func (l asynqLog) Debug(...any)      {}
func (l asynqLog) Info(...any)       {}
func (l asynqLog) Warn(args ...any)  { l.log.Warn("queue", "detail", fmt.Sprint(args...)) }
func (l asynqLog) Error(args ...any) { l.log.Error("queue", "detail", fmt.Sprint(args...)) }
func (l asynqLog) Fatal(args ...any) { l.Error(args...) }
