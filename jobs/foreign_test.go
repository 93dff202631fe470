package jobs

import (
	"errors"
	"strings"
	"testing"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

func TestAPrefixThatIsInUseIsNoStore(t *testing.T) {
	r := newRig(t)
	lake := r.s3.Bucket(t, "lake")
	must(lake.Put(r.ctx, "events/h1/day.csv", []byte("time\n"), bucket.Always()))
	must(storage.Open(r.ctx, lake))
	for _, key := range []string{"schedule.json", "raw/2025/day.csv"} {
		must(lake.Put(r.ctx, key, []byte("{}"), bucket.Always()))
		if _, err := storage.Open(r.ctx, lake); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("opening a prefix that holds %s gave %v", key, err)
		}
		check(lake.Delete(r.ctx, key))
	}
}

func TestAStoreThatOnlyASchedulerHasUsedOpens(t *testing.T) {
	r := newRig(t)
	r.schedule("@daily", func(*Scheduler) {})
	r.nightly(1)
	must(storage.Open(r.ctx, r.direct.Bucket()))
}

func TestANightChangesOnlyWhatHearthWrote(t *testing.T) {
	r := newRig(t)
	r.fill(1)
	r.work()
	r.night(history.To)
	old := r.run(Request{All: true, Changes: analysis.Settings{Days: 30}})
	const theirText = `{"theirs": true}`
	theirs := []string{
		"schedule.json",
		"runs/20240315-101500-baseline/loss.csv",
		"runs/20240315-101500-baseline/outcomes/000000.json",
		"runs/20240316-023000-nightly/record.json",
		"runs/20240316-023000-nightly/patterns/a.json",
		"runs/" + old.ID + "/notes.txt",
	}
	for _, key := range theirs {
		must(r.direct.Bucket().Put(r.ctx, key, []byte(theirText), bucket.Always()))
	}

	r.night(history.To + 40)
	r.schedule("30 2 * * *", func(*Scheduler) {})
	r.eventually("the old run was pruned", func() bool {
		_, err := r.direct.Run(r.ctx, old.ID)
		return errors.Is(err, storage.ErrNoRun)
	})
	r.expect(r.finish(r.nightly(1)[0]), 1, 0, 0)
	for _, key := range theirs {
		if text, _, err := bucket.Get(r.ctx, r.direct.Bucket(), key); string(text) != theirText {
			t.Errorf("%s holds %q, %v", key, text, err)
		}
	}
	if left := must(bucket.ListSorted(r.ctx, r.direct.Bucket(), "runs/"+old.ID+"/")); len(left) != 1 {
		t.Errorf("the pruned run has left %+v", left)
	}
}
