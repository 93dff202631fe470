package jobs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestARunStoresWhatMineGives(t *testing.T) {
	r := newRig(t)
	names := r.fill(30)
	r.work()
	r.expect(r.run(everyone), 30, 0, 0)
	for i, name := range names {
		log, _ := homes.Household(i)
		var settings analysis.Settings
		home := must(analysis.Resolve(log, settings.Reading, settings.Reading))
		want := must(must(analysis.Mine(home, settings, time.Now()))[0].MarshalJSON())
		if got := must(r.direct.Artifact(r.ctx, "", name, "routines")); !bytes.Equal(got, want) {
			t.Fatalf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
	r.expect(r.run(everyone), 0, 30, 0)
	r.expect(r.run(Request{Households: []string{names[0], names[1], names[0]}, Force: true}), 2, 0, 0)
	must(ChangeSettings(r.ctx, r.direct, analysis.Settings{Days: 28}, false))
	r.expect(r.run(everyone), 30, 0, 0)
	if a := r.artifact("", names[0]); a.To-a.From != 27 {
		t.Errorf("the window is %s to %s, want 28 days", a.From, a.To)
	}
}

func TestRequestBudgets(t *testing.T) {
	r := newRig(t)
	r.work()
	const name = "daily"
	drop := func(n int) {
		date := history.From + 1
		row := fmt.Sprintf("time,channel,value\n%sT07:%02d:00Z,door,on\n", date.Time(time.UTC).AddDate(0, 0, n).Format(time.DateOnly), (n+1)%60)
		must(r.direct.Bucket().Put(r.ctx, fmt.Sprintf("events/%s/day-%03d.csv", name, n), []byte(row), bucket.Always()))
	}
	cost := func(what string, most, mined int) []string {
		t.Helper()
		r.s3.Requests()
		r.expect(r.run(only(name)), mined, 1-mined, 0)
		requests := r.requestsFor(name)
		if len(requests) > most {
			t.Errorf("%s takes %d requests, want at most %d: %q", what, len(requests), most, requests)
		}
		return requests
	}
	for n := range 40 {
		drop(n)
	}
	r.run(only(name))
	cost("an unchanged household", 2, 0)
	drop(40)
	cost("a new daily file", 8, 1)
	drop(-1)
	cost("a late file", 8, 1)

	must(ChangeSettings(r.ctx, r.direct, analysis.Settings{Analyses: analysis.Names()}, false))
	r.run(only(name))
	cost("an unchanged household with four analyses", 2, 0)
	drop(41)
	cost("a new daily file with four analyses", 8+3, 1)
}

func TestFourAnalysesReadTheArchivesOnce(t *testing.T) {
	r := newRig(t)
	names := r.fill(3)
	must(ChangeSettings(r.ctx, r.direct, analysis.Settings{Analyses: analysis.Names()}, false))
	r.work()
	r.schedule("@daily", func(*Scheduler) {})
	r.expect(r.finish(r.nightly(1)[0]), 3, 0, 0)
	requests := r.s3.Requests()
	for _, name := range names {
		reads := slices.DeleteFunc(slices.Clone(requests), func(q string) bool { return !strings.HasPrefix(q, "GET fleet/events/"+name) })
		if len(reads) != 1 {
			t.Errorf("%s was read so: %q", name, reads)
		}
		for _, kind := range analysis.Names() {
			if _, err := r.direct.Artifact(r.ctx, "", name, string(kind)); err != nil {
				t.Errorf("%s of %s: %v", kind, name, err)
			}
		}
	}
}

func TestAnExperimentLeavesProductionAlone(t *testing.T) {
	r := newRig(t)
	name := r.fill(1)[0]
	r.work()
	usual := r.run(everyone)
	r.s3.Requests()
	run := r.run(Request{All: true, Changes: analysis.Settings{Until: history.From + 30}})
	for _, request := range r.requestsFor(name) {
		if strings.HasPrefix(request, "PUT") && !strings.HasPrefix(request, "PUT fleet/runs/"+run.ID) {
			t.Errorf("the experiment did %s", request)
		}
	}
	if r.expect(run, 1, 0, 0); !run.Experiment || r.artifact(run.ID, name).To != history.From+30 || r.artifact("", name).To != history.To {
		t.Errorf("the experiment's window is not its own: %+v", run)
	}
	if indexed := must(r.direct.IndexRuns(r.ctx)); len(indexed) != 1 || indexed[0].ID != usual.ID {
		t.Errorf("the index reads %+v", indexed)
	}
	if same := r.run(Request{All: true, Changes: analysis.Settings{Days: 182}}); same.Experiment {
		t.Error("spelling out a default made an experiment")
	}
}

func TestOnDemandGoesAheadOfTheNightlyRun(t *testing.T) {
	r := newRig(t)
	r.fill(60)
	const urgent = "urgent-000001"
	stuck := r.gate()
	r.work(func(name string) {
		if name != urgent {
			stuck.pass()
		}
	})
	r.schedule("@daily", func(*Scheduler) {})
	<-stuck.reached // the nightly run now fills every slot and every core
	late := homes
	late.Prefix = "urgent"
	r.expect(r.run(only(fill(r.ctx, r.direct, late, 1)...)), 1, 0, 0)
	stuck.open()
	r.expect(r.finish(r.nightly(1)[0]), 60, 0, 0)
}

func TestCancelKeepsWhatWasDone(t *testing.T) {
	r := newRig(t)
	r.fill(60)
	hook, held := r.after(5)
	r.work(hook)
	run := r.start(everyone)
	<-held.reached
	must(Cancel(r.ctx, r.direct, run.ID))
	r.eventually("the beacon went out", func() bool { return r.Queue.redis.Exists(r.ctx, beaconKey(keyOf(run))).Val() == 0 })
	held.open()
	run = must(r.Wait(r.ctx, run.ID, func(*storage.Run) {}))
	if run.Stage != storage.Cancelled || run.Mined < 5 || run.Mined > 5+16 {
		t.Fatalf("the run ended as %+v", run)
	}
	next := r.run(everyone)
	r.expect(next, 60-run.Mined, run.Mined, 0)
	if _, err := Cancel(r.ctx, r.direct, next.ID); !errors.Is(err, ErrOver) {
		t.Errorf("cancelling a finished run gave %v", err)
	}
}

func TestErasingDuringARun(t *testing.T) {
	r := newRig(t)
	names := r.fill(24)
	stop := r.work()
	r.run(everyone)
	r.run(Request{All: true, Changes: analysis.Settings{Days: 30}})
	stop()

	begun := make(chan string, len(names))
	hook, held := r.after(1)
	run := r.start(Request{All: true, Force: true})
	r.workWith(WorkerOptions{Concurrency: 1}, func(name string) { begun <- name }, hook)
	erased := []string{<-begun, <-begun, r.waitingTask(onDemandQueue).Household} // done, in flight and queued
	dropped := 0
	for _, name := range erased {
		must(r.direct.Erase(r.ctx, name, time.Now()))
		dropped += must(r.DropTasks(r.ctx, name))
		if runs := must(r.direct.ForgetInRuns(r.ctx, name)); runs != 3 {
			t.Errorf("%s was in %d runs, want 3", name, runs)
		}
	}
	held.open()
	if run = r.finish(run); run.Failed != 0 || dropped != 1 {
		t.Errorf("%d tasks were dropped, and the run ended as %+v", dropped, run)
	}
	r.expectNoTrace(erased)
	r.expect(r.run(everyone), 0, 21, 0)
	r.expect(r.run(only(erased...)), 0, 3, 0)
	r.expectNoTrace(erased)
}

// expectNoTrace looks for names in every key and object but their tombstones.
func (r *rig) expectNoTrace(names []string) {
	r.t.Helper()
	for object, err := range r.direct.Bucket().List(r.ctx, "") {
		check(err)
		text, _, _ := bucket.Get(r.ctx, r.direct.Bucket(), object.Key)
		for _, name := range names {
			if object.Key != "state/"+name && strings.Contains(object.Key+string(text), name) {
				r.t.Errorf("%s is still in %s", name, object.Key)
			}
		}
	}
}

func TestAHugeHouseholdIsMinedAlone(t *testing.T) {
	r := newRig(t)
	r.fill(30)
	huge := homes
	huge.Prefix, huge.Dates.From = "huge", history.From-2000
	fill(r.ctx, r.direct, huge, 2)
	var busy, crowded atomic.Int64
	r.workWith(WorkerOptions{Memory: 4 << 20}, func(name string) {
		busy.Add(1)
		defer busy.Add(-1)
		for range 5 {
			if time.Sleep(2 * time.Millisecond); strings.HasPrefix(name, "huge") && busy.Load() > 1 {
				crowded.Add(1)
			}
		}
	})
	if r.expect(r.run(everyone), 32, 0, 0); crowded.Load() > 0 {
		t.Error("another household was mined beside one that takes the whole budget")
	}
}

func TestProbes(t *testing.T) {
	r := newRig(t)
	names := r.fill(2)
	r.work()
	run := r.run(everyone)
	r.run(only("nobody"))
	get := func(path string) (int, string) {
		response := httptest.NewRecorder()
		r.Probes().ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		return response.Code, string(must(io.ReadAll(response.Body)))
	}
	_, metrics := get("/metrics")
	for _, want := range []string{
		`hearth_outcomes_total{outcome="mined"} 2`, `hearth_outcomes_total{outcome="failed"} 1`,
		`hearth_stage_seconds_count{stage="mine"} 2`, `hearth_queue_tasks{queue="hearth-express",state="pending"} 0`,
		"hearth_backlog_households 0", fmt.Sprintf("hearth_last_good_run_timestamp_seconds %g", float64(run.Finished.Unix())),
	} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
	if strings.Contains(metrics, names[0]) {
		t.Error("the metrics name a household")
	}
	if workers := must(r.Queue.Workers()); len(workers) != 1 || workers[0].Slots != 16+expressSlots {
		t.Errorf("the workers are %+v", workers)
	}
	if code, _ := get("/readyz"); code != http.StatusOK {
		t.Errorf("/readyz answered %d", code)
	}
	r.s3.Intercept(func(req *http.Request) int {
		if storetest.Describe(req) == "GET fleet/settings.json" {
			return http.StatusForbidden
		}
		return 0
	})
	ready, _ := get("/readyz")
	if alive, _ := get("/healthz"); ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		t.Errorf("with the store refusing, /readyz answered %d and /healthz %d", ready, alive)
	}
}
