package storage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

func TestRequestBudgets(t *testing.T) { testRequestBudgets(t, storetest.FakeS3(t)) }

func testRequestBudgets(t *testing.T, server storetest.S3) {
	proxy := server.Proxy(t)
	s := storeIn(t, proxy.Bucket(t, "budgets"))
	costs := func(household string, wantMined bool, most int, analyses ...string) {
		t.Helper()
		proxy.Requests()
		mined, err := refresh(t.Context(), s, household, analyses...)
		if requests := proxy.Requests(); err != nil || mined != wantMined || len(requests) > most {
			t.Fatalf("%s: mined = %v, %v, with %d requests where %d are allowed: %q", household, mined, err, len(requests), most, requests)
		}
	}
	var all []string
	for day := range 20 {
		rows := fmt.Sprintf("%d:a:on", 24*day)
		all = append(all, rows)
		check(t, addRows(t.Context(), s, "ingested", rows))
		costs("ingested", true, 6)
		costs("ingested", false, 2)
		drop(t, s, "dropped", fmt.Sprintf("day=%02d/events.csv", day), rows)
		costs("dropped", true, 8)
		costs("dropped", false, 2)
	}
	wantArtifact(t, s, "ingested", strings.Join(all, " "))
	wantArtifact(t, s, "dropped", strings.Join(all, " "))
	if keys := keysIn(t, s, "events/ingested/"); keys != "hearth-0000000020.parquet" {
		t.Errorf("twenty drops left %s", keys)
	}
	if n := len(strings.Fields(keysIn(t, s, "events/dropped/"))); n != 20 {
		t.Errorf("%d of their 20 files are left", n)
	}

	drop(t, s, "dropped", "day=03/events.csv", "72:a:no")
	costs("dropped", true, 8)
	drop(t, s, "dropped", "day=03/late.csv", "73:a:on")
	costs("dropped", true, 10, "rules", "activities")
	all[3] = "72:a:no 73:a:on"
	wantArtifact(t, s, "dropped", strings.Join(all, " "))
}

func TestCacheAlwaysAgreesWithTheFiles(t *testing.T) {
	s, households := storeIn(t, storetest.FakeS3(t).Bucket(t, "p")), 0
	rapid.Check(t, func(t *rapid.T) {
		households++
		household, files := fmt.Sprint("h", households), map[string]string{"m.csv": "0:a:on"}
		drop(t, s, household, "m.csv", files["m.csv"])
		for range 4 {
			name := rapid.SampledFrom([]string{"a.csv", "b.csv", "z.csv"}).Draw(t, "file")
			switch rapid.IntRange(0, 5).Draw(t, "step") {
			case 0:
				delete(files, name)
				check(t, s.bucket.Delete(t.Context(), s.EventsFolder(household)+name))
			case 1: // a cache that lost its end
				data, _, _ := bucket.Get(t.Context(), s.bucket, s.cacheKey(household))
				putText(t, s, s.cacheKey(household), string(data[:len(data)*9/10]))
			default:
				files[name] = rapid.StringMatching(`([1-9]:[abc]:(on|off|7) ){1,3}`).Draw(t, "rows")
				drop(t, s, household, name, files[name])
			}
			var want []string
			for _, name := range slices.Sorted(maps.Keys(files)) {
				want = append(want, strings.Fields(files[name])...)
			}
			_, err := refresh(t.Context(), s, household)
			check(t, err)
			wantArtifact(t, s, household, strings.Join(want, " "))
		}
	})
}

func TestRejectionsAndZonesOutliveTheCache(t *testing.T) {
	s := dirStore(t)
	putText(t, s, "events/h/1.csv", "household,time,channel,value,timezone\n"+
		"h,2020-01-01T01:00:00Z,a,on,Europe/Paris\nh,2020-01-01T02:00:00Z,a,off,Europe/Paris\nnext door,2020-01-01T03:00:00Z,a,on,Europe/Paris\n")
	drop(t, s, "h", "2.csv", "4:a:on")
	putText(t, s, "events/h/_SUCCESS", "done")
	putText(t, s, "events/h/empty.csv", "")
	wantRefresh(t, s, "h", true, "1:a:on 2:a:off 4:a:on")
	check(t, s.Peek(t.Context(), "h", func(h *Household) error {
		log, err := h.Load(t.Context())
		if r := h.Report; err == nil && (log.Zone != "Europe/Paris" || r.Read != 4 || r.Rejected != 1 || r.Rejections[0].File != "events/h/1.csv") {
			t.Errorf("zone %q, report %+v", log.Zone, r)
		}
		return err
	}))

	check(t, s.bucket.Delete(t.Context(), "events/h/1.csv"))
	wantRefresh(t, s, "h", true, "4:a:on")
	if keys := keysIn(t, s, cacheFolder); keys != "" {
		t.Errorf("the deleted file's rows live on in the cache %s", keys)
	}
}

func TestABadArchiveIsAPermanentFaultThatNamesIt(t *testing.T) {
	s := dirStore(t)
	putText(t, s, "events/h/"+generationName(1), "PAR1 cut off")
	_, err := refresh(t.Context(), s, "h")
	for _, err := range []error{err, addRows(t.Context(), s, "h", "1:a:on")} {
		if !errors.As(err, new(*DataError)) || !strings.Contains(err.Error(), "events/h/hearth-0000000001.parquet") {
			t.Error(err)
		}
	}
}

func TestWhatMakesAHouseholdChanged(t *testing.T) {
	s := dirStore(t)
	check(t, addRows(t.Context(), s, "h", "1:a:on"))
	commit := func(mined Mined) error {
		return s.Visit(t.Context(), "h", func(h *Household) error {
			return h.Commit(t.Context(), map[string][]byte{"routines": []byte(mined.Settings)}, mined)
		})
	}
	unchanged := func(settings string, now time.Time) (is bool) {
		check(t, s.Peek(t.Context(), "h", func(h *Household) error {
			is = h.Unchanged(settings, now)
			return nil
		}))
		return is
	}
	morning := epoch.Add(5 * time.Hour)
	check(t, commit(Mined{Settings: "new", Asked: epoch, StaleAt: morning}))
	if !unchanged("new", epoch) || unchanged("other", epoch) || unchanged("new", morning) {
		t.Error("only other settings or the end of a day should change it")
	}
	if err := commit(Mined{Settings: "old", Asked: epoch.Add(-time.Hour)}); !errors.Is(err, ErrSuperseded) {
		t.Errorf("an earlier run's commit: %v", err)
	}
	wantArtifact(t, s, "h", "new")

	_, err := s.UpdateState(t.Context(), "h", func(st *State) { st.Reading.Timezone = "Asia/Tokyo" })
	if check(t, err); unchanged("new", epoch) {
		t.Error("a corrected zone should change it")
	}
}
