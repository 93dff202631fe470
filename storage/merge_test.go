package storage

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/bucket"
)

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		name, stored, incoming string
		replace                bool
		want                   string
		added                  Added
	}{
		{"later rows", "1:a:on", "2:a:off", false, "1:a:on 2:a:off", Added{New: 1}},
		{"the same rows", "2:a:off 1:a:on", "1:a:on 2:a:off", false, "2:a:off 1:a:on", Added{}},
		{"an overlap", "1:a:on 2:a:off", "2:a:off 2:b:off 3:a:on", false, "1:a:on 2:a:off 2:b:off 3:a:on", Added{New: 2}},
		{"a flicker within a second", "1:a:on 1:a:off", "1:a:on 1:a:off 1:a:on", false, "1:a:on 1:a:off 1:a:on", Added{New: 1}},
		{"the start of a second comes late", "1:a:off", "1:a:on 1:a:off", false, "1:a:on 1:a:off", Added{New: 1}},
		{"the start of a second comes again", "1:a:on 1:a:off", "1:a:on", false, "1:a:on 1:a:off", Added{}},
		{"the halves of a second came apart", "1:a:off 1:a:on", "1:a:on 1:a:off", false, "1:a:on 1:a:off", Added{}},
		{"a correction", "1:a:1 2:a:9 3:a:9 3:b:1 5:a:1", "2:a:2 4:a:4", true, "1:a:1 3:b:1 5:a:1 2:a:2 4:a:4", Added{New: 2, Removed: 2}},
		{"a correction that only drops a row", "1:a:1 2:a:9 3:a:3", "1:a:1 3:a:3", true, "1:a:1 3:a:3", Added{Removed: 1}},
		{"a correction of the order", "1:a:off 1:a:on", "1:a:on 1:a:off", true, "1:a:on 1:a:off", Added{}},
		{"a correction that changes nothing", "1:a:1 2:a:2 3:a:3", "1:a:1 2:a:2", true, "1:a:1 2:a:2 3:a:3", Added{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := dirStore(t)
			check(t, addRows(t.Context(), s, "h", c.stored))
			a := Addition{Rows: logOf("h", c.incoming), DryRun: true}
			if c.replace {
				a.Replace = &Bounds{}
			}
			add := func(want Added, rows string) {
				t.Helper()
				if added, err := s.Add(t.Context(), a); err != nil || added.New != want.New || added.Removed != want.Removed {
					t.Errorf("added %+v, %v; want %+v", added, err, want)
				}
				wantRows(t, s, "h", rows)
			}
			add(c.added, c.stored)
			a.DryRun = false
			add(c.added, c.want)
			before := keysIn(t, s, "")
			if add(Added{}, c.want); keysIn(t, s, "") != before {
				t.Error("a repeat wrote again")
			}
		})
	}
}

func TestCorrectionsThatTouchAreRememberedAsOne(t *testing.T) {
	s := dirStore(t)
	at := func(hour int) int64 { return epoch.Add(time.Duration(hour) * time.Hour).UnixNano() }
	for _, day := range []int{2, 0, 5, 1, 1} {
		bounds := Bounds{timeline.Stamp{Nanos: at(24 * day)}, timeline.Stamp{Nanos: at(24*day+24) - 1}}
		_, err := s.Add(t.Context(), Addition{Rows: logOf("h", "1:Door:on"), Replace: &bounds})
		check(t, err)
	}
	state, err := s.State(t.Context(), "h")
	check(t, err)
	text, err := json.Marshal(state.Corrections)
	check(t, err)
	const want = `[{"channels":["door"],"spans":["2020-01-01T00:00:00Z/2020-01-03T23:59:59.999999999Z","2020-01-06T00:00:00Z/2020-01-06T23:59:59.999999999Z"]}]`
	if string(text) != want {
		t.Errorf("the state has %s", text)
	}
}

func TestAnIngestBesideACorrectionCannotUndoIt(t *testing.T) {
	empty := func(t *testing.T) bucket.Bucket { return bucket.NewDir(t.TempDir()) }
	atEachRequest(t, empty, func(t *testing.T, s *Store) error {
		_, err := s.Add(t.Context(), Addition{Rows: logOf("h", "1:a:1 3:a:3"), Replace: &Bounds{}})
		check(t, err)
		return nil
	}, func(t *testing.T, s, slow *Store, happened func() bool) {
		check(t, addRows(t.Context(), s, "h", "1:a:1 3:a:3")) // so the correction itself changes no row
		check(t, addRows(t.Context(), slow, "h", "2:a:wrong"))
		if happened() {
			wantRows(t, s, "h", "1:a:1 3:a:3")
		}
	})
}
