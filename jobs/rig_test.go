package jobs

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

// rig is a fleet with short waits, a clock that tests move, and a proxy before its store.
type rig struct {
	*Fleet
	t      *testing.T
	ctx    context.Context
	direct *storage.Store // not through the proxy
	s3     *storetest.Proxy
	redis  *storetest.RedisServer
	ahead  atomic.Int64 // of the real clock
}

var (
	history = timeline.Dates{From: synth.HalfYear().From, To: synth.HalfYear().From + 59}
	homes   = synth.Fleet{Seed: 1, Dates: history, Prefix: "home", Model: synth.Home{Channels: []synth.Channel{{
		Name: "fridge", On: "open", Off: "closed", Duration: 20 * time.Second,
		Routines: []synth.Routine{{
			Weekdays: [7]float64{1, 1, 1, 1, 1, 1, 1},
			Periods:  []synth.Period{{Start: 7 * time.Hour, Length: time.Hour, Uses: 4}, {Start: 19 * time.Hour, Length: time.Hour, Uses: 4}},
		}},
	}}}}
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	s3, redis := startServers(t)
	r := &rig{t: t, ctx: ctx, s3: s3.Proxy(t), redis: redis}
	r.direct = must(storage.Open(ctx, s3.Bucket(t, "fleet")))
	queue := must(OpenQueue(RedisOptions{URL: redis.URL}))
	t.Cleanup(queue.Close)
	r.Fleet = r.fleetOn(must(storage.Open(ctx, r.s3.Bucket(t, "fleet"))), queue)
	return r
}

func (r *rig) fleetOn(store *storage.Store, queue *Queue) *Fleet {
	f := New(store, queue, slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelError})))
	f.pace = pace{lease: 3 * time.Second, reconcile: 200 * time.Millisecond, stall: time.Second, poll: 25 * time.Millisecond, retry: 20 * time.Millisecond}
	f.now = func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	return f
}

// night sets the clock to 06:00 after a date.
func (r *rig) night(date timeline.Date) {
	r.ahead.Store(int64(time.Until((date + 1).Time(time.UTC).Add(6 * time.Hour))))
}

// background runs a role until stop is called or the test ends.
func (r *rig) background(role func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	running.Go(func() { role(ctx) })
	stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(stop)
	return stop
}

// work starts a worker. Before each analysis it calls the hooks.
func (r *rig) work(hooks ...func(household string)) (stop func()) {
	return r.workWith(WorkerOptions{Concurrency: 16, Grace: time.Second}, hooks...)
}

func (r *rig) workWith(options WorkerOptions, hooks ...func(household string)) (stop func()) {
	w := r.NewWorker(options)
	w.analyse = func(log *timeline.Log, stored timeline.Settings, s analysis.Settings, m routine.Memory, now time.Time) (*findings, error) {
		for _, hook := range hooks {
			hook(log.Household)
		}
		return analyse(log, stored, s, m, now)
	}
	return r.background(func(ctx context.Context) { check(w.Run(ctx)) })
}

func fill(ctx context.Context, store *storage.Store, fleet synth.Fleet, count int) []string {
	names := make([]string, count)
	var group errgroup.Group
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error {
			log, _ := fleet.Household(i)
			names[i] = log.Household
			_, err := store.Add(ctx, storage.Addition{Rows: log})
			return err
		})
	}
	check(group.Wait())
	return names
}

func (r *rig) fill(count int) []string { return fill(r.ctx, r.direct, homes, count) }

// add stores the rows of a log that keep accepts.
func (r *rig) add(log *timeline.Log, keep func(timeline.Date, timeline.Event) bool) {
	rows := &timeline.Log{Household: log.Household, Zone: log.Zone}
	for i := range log.Len() {
		if e := log.Event(i); keep(timeline.DateOf(time.Unix(0, e.Time.Nanos).UTC()), e) {
			rows.Append(e)
		}
	}
	if rows.Len() > 0 {
		must(r.direct.Add(r.ctx, storage.Addition{Rows: rows}))
	}
}

func upTo(last timeline.Date) func(timeline.Date, timeline.Event) bool {
	return func(d timeline.Date, _ timeline.Event) bool { return d <= last }
}

func (r *rig) start(request Request) *storage.Run { return must(r.Start(r.ctx, request)) }

func (r *rig) run(request Request) *storage.Run {
	r.t.Helper()
	return r.finish(r.start(request))
}

// finish waits for a run, and checks that each household is counted once and has a whole artifact.
func (r *rig) finish(started *storage.Run) *storage.Run {
	r.t.Helper()
	run, err := r.Wait(r.ctx, started.ID, func(*storage.Run) {})
	if err != nil {
		r.t.Fatalf("waiting for %s: %v", started.ID, err)
	}
	if run.Stage != storage.Done || run.Settled() != run.Total {
		r.t.Fatalf("the run ended as %+v", run)
	}
	var counts storage.Counts
	seen := map[string]bool{}
	for o, err := range r.direct.Outcomes(r.ctx, run.ID) {
		if check(err); seen[o.Household] {
			r.t.Errorf("%s has two outcomes", o.Household)
		}
		seen[o.Household] = true
		if counts.Add(o.Counts()); o.Status != storage.StatusFailed && !run.Experiment {
			r.artifact("", o.Household)
		}
	}
	if counts.Add(storage.Counts{Unchanged: run.Gone, Gone: run.Gone}); run.Erased == 0 && counts != run.Counts {
		r.t.Errorf("the outcomes add up to %+v, and the record says %+v", counts, run.Counts)
	}
	return run
}

func (r *rig) artifact(run, household string) *analysis.Artifact {
	r.t.Helper()
	a := new(analysis.Artifact)
	text, err := r.direct.Artifact(r.ctx, run, household, "routines")
	if err == nil {
		err = a.UnmarshalJSON(text)
	}
	if err != nil {
		r.t.Fatalf("the artifact of %s: %v", household, err)
	}
	return a
}

func (r *rig) expect(run *storage.Run, mined, unchanged, failed int) {
	r.t.Helper()
	if run.Mined != mined || run.Unchanged != unchanged || run.Failed != failed {
		r.t.Errorf("got %d mined, %d unchanged, %d failed; want %d, %d, %d\n%+v", run.Mined, run.Unchanged, run.Failed,
			mined, unchanged, failed, must(r.direct.Causes(r.ctx, run.ID, 1)))
	}
}

// eventually waits for something that only the store or the queue can tell.
func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for !holds() {
		if pause(r.ctx, 10*time.Millisecond) != nil {
			r.t.Fatalf("it never happened that %s", what)
		}
	}
}

// waitingTask returns a task that no worker has begun.
func (r *rig) waitingTask(queue string) (t task) {
	r.eventually("a task was waiting", func() bool {
		infos, _ := r.Queue.inspector.ListPendingTasks(queue)
		return len(infos) > 0 && json.Unmarshal(infos[0].Payload, &t) == nil
	})
	return t
}

// requestsFor returns the store requests that name a household, among those since the last call.
func (r *rig) requestsFor(household string) []string {
	return slices.DeleteFunc(r.s3.Requests(), func(request string) bool { return !strings.Contains(request, "/"+household) })
}

// gate holds up whoever passes it, until it is opened.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

func (r *rig) gate() *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	context.AfterFunc(r.ctx, func() { g.reach(); g.open() })
	return g
}

func (g *gate) pass() { g.reach(); <-g.opened }

// holdFirst holds the first store request that starts so.
func (r *rig) holdFirst(request string) *gate {
	g := r.gate()
	var taken atomic.Bool
	r.s3.Intercept(func(req *http.Request) int {
		if strings.HasPrefix(storetest.Describe(req), request) && !taken.Swap(true) {
			g.pass()
		}
		return 0
	})
	return g
}

// after returns a hook that lets so many households through, and a gate that holds the rest.
func (r *rig) after(count int64) (func(string), *gate) {
	g := r.gate()
	var seen atomic.Int64
	return func(string) {
		if seen.Add(1) > count {
			g.pass()
		}
	}, g
}

var everyone = Request{All: true}

func only(names ...string) Request { return Request{Households: names} }
