package monitor

import (
	"fmt"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage"
)

// pretendRun stores the record of a finished run over so many households, of which one in
// failEvery failed, and returns its name. The households have no events.
func (s *site) pretendRun(households, failEvery int) string {
	ctx, now := s.t.Context(), time.Now()
	run := &storage.Run{
		ID: storage.NewRunID(now), Stage: storage.Done, All: true, Total: households,
		Started: now.Add(-time.Minute), Updated: now, Finished: now,
	}
	for first := 0; first < households; first += storage.ShardSize {
		var names []string
		var outcomes []storage.Outcome
		var counts storage.Counts
		for i := first; i < min(first+storage.ShardSize, households); i++ {
			o := storage.Outcome{Household: fmt.Sprintf("home-%06d", i), Status: storage.StatusMined, At: now, Silent: i%30 == 1}
			o.Summary = storage.Summary{
				Timezone: "Europe/London", From: 20094, To: 20275, Channels: 3, Rows: 9000, LastEvent: now.Add(-time.Duration(i) * time.Second),
				Headlines: map[string]string{"routines": "2 routines: Monday to Friday, and weekends"},
			}
			if i%failEvery == 0 {
				o.Status, o.Cause, o.Error = storage.StatusFailed, "corrupt archive", "events/"+o.Household+"/a.csv, line 7: no time"
			} else if i%100 == 7 {
				o.Alerts = []storage.Alert{{Run: run.ID, Household: o.Household, Kind: "shifted", Date: 20270, Text: "The kettle is used an hour later."}}
			}
			names, outcomes = append(names, o.Household), append(outcomes, o)
			counts.Add(o.Counts())
		}
		check(s.t, s.Store.PutRoster(ctx, run.ID, run.Shards, names))
		_, err := s.Store.PutOutcomes(ctx, run.ID, run.Shards, outcomes, counts)
		check(s.t, err)
		run.Add(counts)
		run.Shards++
	}
	run.Checkpoint = storage.Checkpoint{Shards: run.Shards, Counts: run.Counts}
	check(s.t, s.Store.CreateRun(ctx, run))
	return run.ID
}

// BenchmarkPages times whole requests to a store with 100,000 households, 2,000 of them failed.
func BenchmarkPages(b *testing.B) {
	s := newSite(b, Options{Token: testToken})
	run := s.pretendRun(100_000, 50)
	s.add("family")
	s.startWorker()
	s.refresh(jobs.Request{Households: []string{"family"}})
	s.catchUp()
	for _, page := range []struct{ name, path string }{
		{"overview", "/"},
		{"runs", "/runs"},
		{"run", "/runs/" + run},
		{"run's last failures", "/runs/" + run + "?show=failed&page=40"},
		{"run's last households", "/runs/" + run + "?page=20"},
		{"households", "/households"},
		{"last households", "/households?page=2000"},
		{"search", "/households?q=777"},
		{"household", "/households/family"},
		{"API households", "/api/households?page=50"},
		{"API artifact", "/api/households/family/routines"},
	} {
		b.Run(page.name, func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				began := time.Now()
				s.get(page.path)
				slowest = max(slowest, time.Since(began))
			}
			b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
		})
	}
	b.Run("reading the index", func(b *testing.B) {
		for b.Loop() {
			_, err := newIndex(s.Store).look(b.Context())
			check(b, err)
		}
	})
}
