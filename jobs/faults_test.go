package jobs

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestABadArchiveFailsAloneAndAtOnce(t *testing.T) {
	r := newRig(t)
	names := r.fill(4)
	files := r.direct.Bucket()
	must(files.Put(r.ctx, "events/"+names[0]+"/cut.parquet", []byte("PAR1 and then nothing of use"), bucket.Always()))
	must(files.Put(r.ctx, "events/"+names[1]+"/log.csv", []byte("time,channel,value\nnever,door,on\nnor now,door,off\n"), bucket.Always()))
	r.work()
	run := r.run(everyone)
	r.expect(run, 2, 0, 2)
	causes := must(r.direct.Causes(r.ctx, run.ID, 2))
	if len(causes) != 1 || causes[0].Cause != causeArchive {
		t.Fatalf("the causes are %+v", causes)
	}
	if parquet, csv := causes[0].Examples[0].Error, causes[0].Examples[1].Error; !strings.Contains(parquet, "cut.parquet") ||
		!strings.Contains(csv, "log.csv") || !strings.Contains(csv, "line 2") && !strings.Contains(csv, "log.csv:2") {
		t.Errorf("the errors do not name the file and line: %q, %q", parquet, csv)
	}
	if reads := strings.Count(strings.Join(r.s3.Requests(), "\n"), "cut.parquet"); reads != 1 {
		t.Errorf("the bad archive was read %d times", reads)
	}

	check(files.Delete(r.ctx, "events/"+names[0]+"/cut.parquet"))
	r.expect(r.finish(must(r.Retry(r.ctx, run.ID))), 1, 0, 1)
	if _, err := r.Retry(r.ctx, r.run(only(names[0])).ID); !errors.Is(err, ErrNoneFailed) {
		t.Errorf("retrying a run with no failure gave %v", err)
	}
}

func TestNamesThatAreNotTextAreCounted(t *testing.T) {
	r := newRig(t)
	r.work()
	run := must(r.Wait(r.ctx, r.start(only("M\xfcller", "M\xf6ller")).ID, func(*storage.Run) {}))
	r.expect(run, 0, 0, 2)
}

func TestAPanicFailsOneHousehold(t *testing.T) {
	r := newRig(t)
	names := r.fill(25)
	r.work(func(name string) {
		if name <= names[4] { // more than there are cores, which must be given back
			panic("out of range")
		}
	})
	run := r.run(everyone)
	r.expect(run, 20, 0, 5)
	if causes := must(r.direct.Causes(r.ctx, run.ID, 1)); causes[0].Cause != causePanic {
		t.Errorf("the causes are %+v", causes)
	}
}

func TestAPassingFaultIsRetried(t *testing.T) {
	r := newRig(t)
	names := r.fill(3)
	var refusals atomic.Int64
	r.s3.Intercept(func(req *http.Request) int {
		request := storetest.Describe(req) // the S3 client does not itself retry a refusal
		if request == "PUT fleet/state/"+names[0] && refusals.Add(1) <= 3 || request == "GET fleet/state/"+names[1] {
			return http.StatusForbidden
		}
		return 0
	})
	r.pace.retry = time.Millisecond
	r.work()
	run := r.run(everyone)
	r.expect(run, 2, 0, 1)
	if causes := must(r.direct.Causes(r.ctx, run.ID, 1)); causes[0].Cause != causeStore || causes[0].Examples[0].Household != names[1] {
		t.Errorf("the causes are %+v", causes)
	}
}

// deliver hands a task to a worker, as asynq does when it delivers one twice.
func (r *rig) deliver(run *storage.Run, household string) {
	payload := must(json.Marshal(newTask(run, 0, household)))
	must(r.Queue.client().Enqueue(asynq.NewTask(householdTask, payload), asynq.Queue(expressQueue)))
}

func TestATaskDeliveredTwiceCountsOnce(t *testing.T) {
	r := newRig(t)
	names := r.fill(30)
	last := r.holdFirst("GET fleet/state/" + names[29])
	r.work()
	run := r.start(Request{All: true, Force: true})
	<-last.reached
	for _, name := range names[:29] { // some of these meet the first delivery, and some follow it
		r.deliver(run, name)
		r.deliver(run, name)
	}
	r.eventually("the repeats were done", func() bool { b := must(r.Queue.Backlog())[0]; return b.Pending+b.Active == 0 })
	last.open()
	r.expect(r.finish(run), 30, 0, 0)
	r.expect(r.run(everyone), 0, 30, 0)
}

func TestASlowOldAttemptDoesNotReplaceANewerOne(t *testing.T) {
	for _, step := range []string{"LIST fleet/events/", "PUT fleet/patterns/", "PUT fleet/state/"} {
		for _, change := range []string{"events", "settings"} {
			t.Run(change+" before "+step, func(t *testing.T) {
				r := newRig(t)
				log, _ := homes.Household(0)
				r.add(log, upTo(history.To-10))
				slow := r.holdFirst(step + log.Household)
				r.work()
				old := r.start(only(log.Household))
				<-slow.reached
				from, to := history.From, history.To
				if change == "events" {
					r.add(log, upTo(history.To))
				} else {
					must(ChangeSettings(r.ctx, r.direct, analysis.Settings{Days: 30}, false))
					from, to = history.To-39, history.To-10
				}
				r.expect(r.run(only(log.Household)), 1, 0, 0)
				slow.open()
				if r.finish(old).Failed > 0 {
					t.Error("the old attempt failed")
				}
				if a := r.artifact("", log.Household); a.From != from || a.To != to {
					t.Errorf("the artifact covers %s to %s, want %s to %s", a.From, a.To, from, to)
				}
				r.expect(r.run(only(log.Household)), 0, 1, 0)
			})
		}
	}
}

func TestAStoppedWorkerHandsItsRunOn(t *testing.T) {
	r := newRig(t)
	r.fill(60)
	hook, held := r.after(10)
	stop := r.work(hook)
	run := r.start(everyone)
	<-held.reached
	time.AfterFunc(100*time.Millisecond, held.open)
	stop()
	if run = must(r.direct.Run(r.ctx, run.ID)); run.Over() || run.Held(time.Now()) {
		t.Fatalf("the worker left the run as %+v", run)
	}
	r.work()
	r.expect(r.finish(run), 60, 0, 0)
}

func TestARunWithNoFeedTaskIsCarriedOn(t *testing.T) {
	r := newRig(t)
	r.fill(5)
	run := must(r.plan(r.ctx, everyone)) // as an enqueuer leaves it that dies while listing
	run.Owner, run.Lease = "gone", time.Now().Add(300*time.Millisecond)
	check(r.direct.CreateRun(r.ctx, run))
	r.work()
	r.expect(r.finish(run), 5, 0, 0)
}

func TestATaskThatAsynqGaveUpOnFails(t *testing.T) {
	r := newRig(t)
	r.fill(30)
	hook, held := r.after(0)
	r.workWith(WorkerOptions{Concurrency: 1}, hook)
	run := r.start(everyone)
	<-held.reached
	// This is where asynq puts a task whose workers died with it too often.
	check(r.Queue.inspector.ArchiveTask(onDemandQueue, taskID(keyOf(run), r.waitingTask(onDemandQueue).Household)))
	held.open()
	r.expect(r.finish(run), 29, 0, 1)
	if causes := must(r.direct.Causes(r.ctx, run.ID, 1)); causes[0].Cause != causeAbandoned {
		t.Errorf("the causes are %+v", causes)
	}
}
