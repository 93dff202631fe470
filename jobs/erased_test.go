package jobs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
	"github.com/hearth/hearth/storage/bucket"
)

func (r *rig) erase(household string) {
	must(r.direct.Erase(r.ctx, household, time.Now()))
	must(r.direct.ForgetInRuns(r.ctx, household))
}

// contents returns the objects in some folders of the store.
func (r *rig) contents(folders ...string) map[string][]byte {
	objects := map[string][]byte{}
	for _, folder := range folders {
		for _, object := range must(bucket.ListSorted(r.ctx, r.direct.Bucket(), folder)) {
			data, _, err := bucket.Get(r.ctx, r.direct.Bucket(), object.Key)
			check(err)
			objects[object.Key] = data
		}
	}
	return objects
}

func TestANightRemovesWhatKilledWritersLeftOfAnErasedHousehold(t *testing.T) {
	for _, name := range []string{"anna", "anna/flat 2", "anna" + strings.Repeat("-long", 30)} {
		t.Run(name[:min(len(name), 12)], func(t *testing.T) {
			r := newRig(t)
			r.fill(1)
			r.add(clockwork(name, history, onTime, never), upTo(history.To))
			theirs := r.direct.EventsFolder(name) + "theirs.csv" // so that it has a cache
			must(r.direct.Bucket().Put(r.ctx, theirs, []byte("time,channel,value\n2025-01-06T07:00:00Z,door,on\n"), bucket.Always()))
			stop := r.work()
			r.run(everyone)
			experiment := r.run(Request{All: true, Changes: analysis.Settings{Days: 30}})
			stop()
			cancelled := r.start(everyone)
			must(Cancel(r.ctx, r.direct, cancelled.ID))
			must(r.direct.PutOutcomes(r.ctx, cancelled.ID, 0, []storage.Outcome{{Household: name, Status: storage.StatusFailed}}, storage.Counts{}))
			unrecorded := storage.NewRunID(time.Now())
			check(r.direct.PutRoster(r.ctx, unrecorded, 0, []string{name}))

			// These writes land after the erasure, and their writers die before they see the tombstone.
			late := r.contents("events/", "patterns/", "cache/", "runs/"+experiment.ID+"/patterns/", "runs/"+unrecorded+"/",
				"runs/"+cancelled.ID+"/outcomes/", "runs/"+cancelled.ID+"/failures/")
			maps.DeleteFunc(late, func(key string, _ []byte) bool { return key == theirs || strings.Contains(key, "/home-") })
			r.erase(name)
			for key, data := range late {
				must(r.direct.Bucket().Put(r.ctx, key, data, bucket.Always()))
			}

			r.work()
			r.schedule("@daily", func(*Scheduler) {})
			r.expect(r.finish(r.nightly(1)[0]), 0, 1, 0)
			for key, data := range r.contents("") {
				if key != r.direct.StateKey(name) && strings.Contains(key+string(data), "anna") {
					t.Errorf("the household is still in %s", key)
				}
			}
		})
	}
}

func TestErasingReachesARosterWithNoRecord(t *testing.T) {
	r := newRig(t)
	names := r.fill(2)
	check(r.direct.PutRoster(r.ctx, storage.NewRunID(time.Now()), 0, names)) // its enqueuer was killed
	r.erase(names[0])
	r.expectNoTrace(names[:1])
}

func TestErasingClearsOnlyItsOwnProblems(t *testing.T) {
	const erased = "the details were erased"
	for _, c := range []struct{ household, problem, want string }{
		{"h1", "not ingested: drops/h1.csv:2: no time", erased},
		{"h1", "not ingested: h1.csv.gz: it is cut off", erased},
		{"h1", "not ingested: drops/h1_2025-03-01.csv: it is cut off", erased},
		{"h1", "not ingested: s3://lake/household=h1/day.csv: it is cut off", erased},
		{"h1", `not ingested: household "h1" has more than the limit of 9 events`, erased},
		{"h1", "read fleet/state/h1: access denied", erased},
		{"flat 2/b", "not ingested: events/flat 2%2Fb/hearth-0000000001.parquet: it is cut off", erased},
		{`the "Elms"`, `not ingested: household "the \"Elms\"" has more than the limit of 9 events`, erased},
		{"h1", "2 files were not ingested:\n  drops/h1.csv: it is cut off\n  drops/h17.csv: it is cut off",
			"2 files were not ingested:\n  " + erased + "\n  drops/h17.csv: it is cut off"},

		{"h1", "not ingested: drops/h17.csv: it is cut off", ""},
		{"h1", "not ingested: drops/h1-b.csv: it is cut off", ""},
		{"anna", "not ingested: drops/joanna.csv: it is cut off", ""},
		{"anna", "not ingested: events/anna maria/a.csv: it is cut off", ""},
		{"anna", "not ingested: events/anna.smith/a.csv: it is cut off", ""},
		{"anna", `not ingested: household "anna maria" has more than the limit of 9 events`, ""},
		{"2", "not ingested: drops/all.csv:2: 2 of 2 rows cannot be used", ""},
		{"ingest", "not ingested: drops/all.csv: it is cut off", ""},
	} {
		t.Run(c.household, func(t *testing.T) {
			r := newRig(t)
			r.work()
			r.schedule("@daily", func(s *Scheduler) {
				s.Ingest = func(context.Context) error { return Final(errors.New(c.problem)) }
			})
			run := r.finish(r.nightly(1)[0])
			r.erase(c.household)
			want := "ingest: " + cmp.Or(c.want, c.problem)
			if got := must(r.direct.Run(r.ctx, run.ID)).Problems; len(got) != 1 || got[0] != want {
				t.Errorf("the problems are %q, want %q", got, want)
			}
		})
	}
}
