package jobs

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/hearth/hearth/jobs/export"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
)

// ingestAndExport sets a scheduler up to store all of a log, and to export to the folder that it
// returns. It calls first before it ingests.
func (r *rig) ingestAndExport(log *timeline.Log, first func()) (setUp func(*Scheduler), tables string) {
	tables = r.t.TempDir()
	return func(s *Scheduler) {
		s.Ingest = func(context.Context) error {
			first()
			r.add(log, upTo(history.To))
			return nil
		}
		s.Export = func(ctx context.Context) error {
			_, err := export.Write(ctx, r.direct, bucket.NewDir(tables), export.Options{Format: export.CSV})
			return err
		}
	}, tables
}

// expectExported checks that an export has one household, with all the events of a log.
func (r *rig) expectExported(tables string, log *timeline.Log) {
	r.t.Helper()
	file := must(os.Open(filepath.Join(tables, "households.csv")))
	defer file.Close()
	rows := must(csv.NewReader(file).ReadAll())
	if len(rows) != 2 || rows[1][slices.Index(rows[0], "events")] != strconv.Itoa(log.Len()) {
		r.t.Errorf("want one household with %d events, and the export has %q", log.Len(), rows)
	}
}

func TestACatchUpRunComesAfterTheRunsBeforeIt(t *testing.T) {
	r := newRig(t)
	log, _ := homes.Household(0)
	r.add(log, upTo(history.To-10))
	r.night(history.To) // hours after the nightly run was due
	r.work()
	r.run(everyone)

	setUp, tables := r.ingestAndExport(log, func() {})
	r.schedule("30 2 * * *", setUp)
	nightly := r.finish(r.nightly(1)[0])
	r.expectExported(tables, log)
	if last := must(r.direct.Runs(r.ctx, 1))[0]; last.ID != nightly.ID {
		t.Errorf("the last run is %s, want %s", last.ID, nightly.ID)
	}
}

func TestARunThatIsOvertakenStillCounts(t *testing.T) {
	r := newRig(t)
	log, _ := homes.Household(0)
	r.add(log, upTo(history.To-10))
	r.work()
	ingesting := r.gate()
	setUp, tables := r.ingestAndExport(log, ingesting.pass)
	r.schedule("30 2 * * *", setUp)
	<-ingesting.reached
	r.run(everyone)
	ingesting.open()
	r.finish(r.nightly(1)[0])
	r.expectExported(tables, log)
}

func TestACatchUpRunIsKeptFromWhenItStarted(t *testing.T) {
	r := newRig(t)
	r.fill(1)
	r.work()
	r.night(history.To)
	stop := r.schedule("@daily", func(*Scheduler) {})
	r.finish(r.nightly(1)[0])
	stop()
	stop = r.schedule("@yearly", func(*Scheduler) {}) // its run is named after 1 January
	for _, run := range r.nightly(2) {
		r.finish(run)
	}
	stop()
	r.run(everyone)
	if pruned := must(r.direct.PruneRuns(r.ctx, r.now().Add(-day))); pruned != 0 {
		t.Errorf("%d of today's runs were pruned", pruned)
	}
}
