package storage

import (
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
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
				a.Replaces = SpansOf(a.Rows)
			}
			add := func(want Added, rows string) {
				t.Helper()
				if added, err := s.Add(t.Context(), a); err != nil || added != want {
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

func TestSpanComparesClocksWhenAnOffsetIsMissing(t *testing.T) {
	at := func(hour int, offset timeline.Offset) timeline.Stamp {
		return timeline.Stamp{Nanos: epoch.Add(time.Duration(hour) * time.Hour).UnixNano(), Offset: offset}
	}
	tenToNoonAtPlusTwo := Span{From: at(8, 120), To: at(10, 120)}
	for stamp, want := range map[timeline.Stamp]bool{
		at(9, 0): true, at(11, 0): false, at(9, timeline.NoOffset): false, at(11, timeline.NoOffset): true,
	} {
		if tenToNoonAtPlusTwo.holds(stamp) != want {
			t.Errorf("holds(%v) = %v", stamp, !want)
		}
	}
}
