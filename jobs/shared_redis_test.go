package jobs

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/storetest"
)

// neighbour returns a rig on the same Redis, whose store has the same location on another server.
func (r *rig) neighbour() *rig {
	store := must(storage.Open(r.ctx, storetest.FakeS3(r.t).Bucket(r.t, "fleet")))
	other := &rig{t: r.t, ctx: r.ctx, direct: store}
	other.Fleet = other.fleetOn(store, r.Queue)
	return other
}

func TestWorkersLeaveAnotherStoresRunsAlone(t *testing.T) {
	r := newRig(t)
	r.fill(30)
	r.neighbour().work()
	r.work()
	r.expect(r.run(everyone), 30, 0, 0)
}

func TestTwoStoresKeepTheirNightlyRunsApart(t *testing.T) {
	r := newRig(t)
	rigs := []*rig{r, r.neighbour()}
	for i, each := range rigs {
		each.night(history.To)
		own := homes
		own.Prefix = strings.Repeat("own", i+1)
		fill(r.ctx, each.direct, own, 20)
		each.fill(20) // both stores have these names
		each.schedule("30 2 * * *", func(*Scheduler) {})
		each.nightly(1)
	}
	hook, held := r.after(0)
	for _, each := range rigs {
		each.work(hook)
	}
	for _, each := range rigs {
		r.eventually("both runs were being fed", func() bool {
			run := each.nightly(1)[0]
			return run.Stage == storage.Mining && run.Held(time.Now())
		})
	}
	held.open()
	for _, each := range rigs {
		each.expect(each.finish(each.nightly(1)[0]), 40, 0, 0)
	}
}

func TestEachStoreCarriesOnItsOwnRuns(t *testing.T) {
	r := newRig(t)
	other := r.neighbour()
	other.pace.reconcile = time.Hour
	check(other.NewWorker(WorkerOptions{}).reconcile(r.ctx))

	r.fill(1)
	run := must(r.plan(r.ctx, everyone)) // as an enqueuer leaves it that dies before it queues a task
	check(r.direct.CreateRun(r.ctx, run))
	r.work()
	ctx, cancel := context.WithTimeout(r.ctx, 20*time.Second)
	defer cancel()
	if _, err := r.Wait(ctx, run.ID, func(*storage.Run) {}); err != nil {
		t.Errorf("the run was not carried on: %v", err)
	}
}

func TestAnIdleStoreLeavesAnothersAbandonedTaskToBeCounted(t *testing.T) {
	r := newRig(t)
	r.fill(30)
	hook, held := r.after(0)
	r.workWith(WorkerOptions{Concurrency: 1}, hook)
	run := r.start(everyone)
	<-held.reached
	check(r.Queue.inspector.ArchiveTask(onDemandQueue, taskID(keyOf(run), r.waitingTask(onDemandQueue).Household)))
	must(r.neighbour().CarryOn(r.ctx))
	held.open()
	r.expect(r.finish(run), 29, 0, 1)
}
