package storage

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hearth/hearth/storage/bucket"
)

func TestRacesInADirectory(t *testing.T) {
	testRaces(t, func(t *testing.T) bucket.Bucket { return bucket.NewDir(t.TempDir()) })
}

// testRaces kills each writer, or lets another overtake it, before each of its requests in turn.
func testRaces(t *testing.T, empty func(*testing.T) bucket.Bucket) {
	type scene = func(t *testing.T, s, slow *Store, happened func() bool)
	race := func(name string, interrupt func(*testing.T, *Store) error, play scene) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEachRequest(t, empty, interrupt, play)
		})
	}
	kill := func(*testing.T, *Store) error { return errKilled }
	erase := func(t *testing.T, s *Store) error {
		_, err := s.Erase(t.Context(), "h", epoch)
		return err
	}

	race("a slow attempt keeps a newer artifact", func(t *testing.T, s *Store) error {
		check(t, addRows(t.Context(), s, "h", "3:a:on"))
		wantRefresh(t, s, "h", true, "1:a:on 2:a:on 3:a:on")
		return nil
	}, func(t *testing.T, s, slow *Store, happened func() bool) {
		check(t, addRows(t.Context(), s, "h", "1:a:on"))
		wantRefresh(t, s, "h", true, "1:a:on")
		check(t, addRows(t.Context(), s, "h", "2:a:on"))
		_, err := refresh(t.Context(), slow, "h")
		if check(t, err); happened() {
			wantRefresh(t, s, "h", false, "1:a:on 2:a:on 3:a:on")
		}
	})

	race("a killed attempt is made good", kill, func(t *testing.T, s, slow *Store, _ func() bool) {
		drop(t, s, "h", "1.csv", "1:a:on")
		wantRefresh(t, s, "h", true, "1:a:on")
		drop(t, s, "h", "2.csv", "2:a:on")
		_, _ = refresh(t.Context(), slow, "h")
		drop(t, s, "h", "3.csv", "3:a:on")
		wantRefresh(t, s, "h", true, "1:a:on 2:a:on 3:a:on")
		wantRefresh(t, s, "h", false, "1:a:on 2:a:on 3:a:on")
	})

	race("a killed ingest leaves the old rows or the new", kill, func(t *testing.T, s, slow *Store, _ func() bool) {
		check(t, addRows(t.Context(), s, "h", "1:a:on 2:a:wrong"))
		drop(t, s, "h", "theirs.csv", "9:a:on")
		correction := Addition{Rows: logOf("h", "2:a:right"), Replace: &Bounds{}}
		_, _ = slow.Add(t.Context(), correction)
		log, _, err := s.Events(t.Context(), "h")
		if check(t, err); !slices.Contains([]string{"1:a:on 2:a:wrong 9:a:on", "1:a:on 2:a:right 9:a:on"}, rowsOf(log)) {
			t.Errorf("rows = %s", rowsOf(log))
		}
		_, err = s.Add(t.Context(), correction)
		check(t, err)
		wantRows(t, s, "h", "1:a:on 2:a:right 9:a:on")
		if keys := keysIn(t, s, "events/h/"); keys != "hearth-0000000002.parquet theirs.csv" {
			t.Errorf("the folder holds %s", keys)
		}
	})

	race("an ingest that is overtaken twice loses nothing", func(t *testing.T, s *Store) error {
		check(t, errors.Join(addRows(t.Context(), s, "h", "3:a:on"), addRows(t.Context(), s, "h", "4:a:on")))
		return nil
	}, func(t *testing.T, s, slow *Store, happened func() bool) {
		check(t, addRows(t.Context(), s, "h", "1:a:on"))
		check(t, addRows(t.Context(), slow, "h", "2:a:on"))
		log, _, err := s.Events(t.Context(), "h")
		check(t, err)
		rows := strings.Join(slices.Sorted(strings.FieldsSeq(rowsOf(log))), " ")
		if keys := keysIn(t, s, "events/h/"); happened() && rows != "1:a:on 2:a:on 3:a:on 4:a:on" || strings.Contains(keys, " ") {
			t.Errorf("the rows are %s, in %s", rows, keys)
		}
	})

	for name, write := range map[string]func(*testing.T, *Store) error{
		"an attempt": func(t *testing.T, s *Store) error {
			_, err := refresh(t.Context(), s, "h", "rules")
			return err
		},
		"an experiment": func(t *testing.T, s *Store) error {
			return s.Visit(t.Context(), "h", func(h *Household) error {
				return h.CommitExperiment(t.Context(), "trial", map[string][]byte{"routines": []byte("x")})
			})
		},
		"an ingest": func(t *testing.T, s *Store) error {
			_, err := s.Add(t.Context(), Addition{Rows: logOf("h", "5:a:on"), Remember: func(st *State) { st.DefaultZone = "UTC" }})
			return err
		},
	} {
		race(name+" cannot bring back an erased household", erase, func(t *testing.T, s, slow *Store, happened func() bool) {
			check(t, addRows(t.Context(), s, "h", "1:a:on"))
			drop(t, s, "h", "theirs.csv", "2:a:on")
			err := write(t, slow)
			if !happened() {
				check(t, err)
				return
			}
			if !errors.Is(err, ErrErased) && !errors.Is(err, ErrUnknown) {
				t.Errorf("the writer ended with %v", err)
			}
			if keys := keysIn(t, s, ""); keys != erasedKey("h")+" state/h" {
				t.Errorf("the store holds %s", keys)
			}
		})
	}
}
