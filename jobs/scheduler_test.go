package jobs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage"
)

func (r *rig) schedule(cron string, setUp func(*Scheduler)) (stop func()) {
	s := &Scheduler{Fleet: r.fleetOn(r.Store, r.Queue), Schedule: must(ParseSchedule(cron, time.UTC)), Keep: 30 * day}
	setUp(s)
	return r.background(s.Run)
}

// nightly waits until there are so many nightly runs, and returns them, newest first.
func (r *rig) nightly(count int) (runs []*storage.Run) {
	r.t.Helper()
	r.eventually("the nightly run started", func() bool {
		runs = slices.DeleteFunc(must(r.direct.Runs(r.ctx, 0)), func(run *storage.Run) bool { return !run.Nightly })
		return len(runs) >= count
	})
	return runs
}

func TestEachNightIsDueOnceThroughDaylightSaving(t *testing.T) {
	for _, name := range []string{"Europe/London", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago"} {
		zone := must(time.LoadLocation(name))
		for _, cron := range []string{"30 2 * * *", "30 1 * * *", "0 12 * * *"} {
			schedule := must(ParseSchedule(cron, zone))
			begin := time.Date(2025, 1, 1, 18, 0, 0, 0, zone)
			last, promised := schedule.Around(begin)
			nights := 0
			for now := begin; now.Before(begin.AddDate(1, 0, 0)); now = now.Add(30 * time.Minute) {
				due, next := schedule.Around(now)
				if !due.Equal(last) {
					if nights++; !due.Equal(promised) || !due.Equal(now) || (due.Sub(last)-day).Abs() > time.Hour {
						t.Fatalf("%s in %s: at %v, %v is due after %v; %v was promised", cron, name, now, due, last, promised)
					}
				}
				if last, promised = due, next; now.Sub(due) > 2*time.Hour && next.Sub(now) > 3*time.Hour {
					now = next.Add(-3 * time.Hour)
				}
			}
			if nights != 365 {
				t.Errorf("%s in %s came %d times in a year", cron, name, nights)
			}
		}
	}
}

func TestParseSchedule(t *testing.T) {
	now := time.Date(2025, 3, 14, 10, 20, 31, 0, time.UTC)
	for cron, want := range map[string]string{
		"@every 6h": "03-14 06:00:00", "*/10 * * * * *": "03-14 10:20:30", " @weekly ": "03-09 00:00:00", "0 0 29 2 *": "02-29 00:00:00",
	} {
		if due, _ := must(ParseSchedule(cron, time.UTC)).Around(now); due.Format("01-02 15:04:05") != want {
			t.Errorf("%s was last due at %v, want %s", cron, due, want)
		}
	}
	for _, cron := range []string{"", "02:30", "0 0 30 2 *", "TZ=UTC", "61 * * * *"} {
		if _, err := ParseSchedule(cron, time.UTC); err == nil {
			t.Errorf("%q was taken for a schedule", cron)
		}
	}
}

func TestSchedulersRunEachNightOnce(t *testing.T) {
	r := newRig(t)
	r.fill(3)
	r.night(history.To)
	r.work()
	var ingests, exports atomic.Int64
	chores := func(s *Scheduler) {
		s.Ingest = func(context.Context) error { ingests.Add(1); return nil }
		s.Export = func(context.Context) error { exports.Add(1); return nil }
	}
	first, second := r.schedule("30 2 * * *", chores), r.schedule("30 2 * * *", chores)
	r.expect(r.finish(r.nightly(1)[0]), 3, 0, 0)
	r.night(history.To + 1)
	r.expect(r.finish(r.nightly(2)[0]), 0, 3, 0)
	first()
	r.night(history.To + 2)
	r.finish(r.nightly(3)[0])
	second()

	r.night(history.To + 6) // three nights are missed
	r.schedule("30 2 * * *", chores)
	r.finish(r.nightly(4)[0])
	if runs := r.nightly(4); len(runs) != 4 || runs[0].ID != "20250313-023000-nightly" || ingests.Load() != 4 || exports.Load() != 4 {
		t.Errorf("%d runs, the last %s, with %d ingests and %d exports", len(runs), runs[0].ID, ingests.Load(), exports.Load())
	}
	if next := must(r.direct.Schedule(r.ctx)).Next; next.Format(time.DateTime) != "2025-03-14 02:30:00" {
		t.Errorf("the next run is at %v", next)
	}

	r.night(history.To + 34)
	r.eventually("the first three runs were pruned", func() bool {
		ids := must(r.direct.RunIDs(r.ctx))
		return slices.Equal(ids, []string{"20250410-023000-nightly", "20250313-023000-nightly"})
	})
}

func TestRunsArePrunedWithNoScheduler(t *testing.T) {
	r := newRig(t)
	r.fill(1)
	r.work()
	var ids []string
	for _, days := range []timeline.Date{0, 20, 40} {
		r.night(history.To + days)
		ids = slices.Insert(ids, 0, r.run(everyone).ID)
	}
	if left := must(r.direct.RunIDs(r.ctx)); !slices.Equal(left, ids[:2]) {
		t.Errorf("%q are left of %q", left, ids)
	}
}

func TestAnotherSchedulerFinishesAnIngest(t *testing.T) {
	r := newRig(t)
	r.work()
	began := make(chan struct{})
	stop := r.schedule("@yearly", func(s *Scheduler) {
		s.Ingest = func(ctx context.Context) error { close(began); <-ctx.Done(); return ctx.Err() }
	})
	<-began
	r.schedule("@yearly", func(s *Scheduler) {
		s.Ingest = func(context.Context) error { r.fill(2); return nil }
	})
	stop()
	if run := r.finish(r.nightly(1)[0]); !run.Good() || run.Mined != 2 {
		t.Errorf("the run ended as %+v", run)
	}
}

func TestAFailedChoreIsOnRecord(t *testing.T) {
	r := newRig(t)
	r.fill(2)
	r.work()
	var ingests, exports atomic.Int64
	r.schedule("@yearly", func(s *Scheduler) {
		s.Ingest = func(context.Context) error { ingests.Add(1); return Final(errors.New("drop.csv is cut off")) }
		s.Export = func(context.Context) error {
			if exports.Add(1) < 3 {
				return errors.New("the warehouse is away")
			}
			return nil
		}
	})
	run := r.finish(r.nightly(1)[0])
	if r.expect(run, 2, 0, 0); run.Good() || strings.Join(run.Problems, ";") != "ingest: drop.csv is cut off" || ingests.Load() != 1 || exports.Load() != 3 {
		t.Errorf("after %d ingests and %d exports the run is %+v", ingests.Load(), exports.Load(), run)
	}
}
