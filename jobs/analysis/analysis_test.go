package analysis

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/zones"
)

var longAfter = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func mineLog(t testing.TB, log *timeline.Log, s Settings) []*Artifact {
	t.Helper()
	home, err := Resolve(log, s.Reading, timeline.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	artifacts, err := Mine(home, s, longAfter)
	if err != nil {
		t.Fatal(err)
	}
	return artifacts
}

// oneRow is a log whose only row is at noon UTC on 2025-03-03.
func oneRow(offset timeline.Offset, zone string) *timeline.Log {
	log := &timeline.Log{Household: "h", Zone: zone}
	at := time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC).UnixNano()
	log.Append(timeline.Event{Time: timeline.Stamp{Nanos: at, Offset: offset}, Channel: "door", Value: "open"})
	return log
}

func TestEveryArtifactSurvivesItsJSON(t *testing.T) {
	family, _ := synth.Fleet{Model: synth.Mixed{}, Seed: 1}.Household(0)
	for name, log := range map[string]*timeline.Log{"a family": family, "one row": oneRow(0, ""), "no rows": {Household: "h"}} {
		for _, a := range mineLog(t, log, Settings{Analyses: Names()}) {
			text, err := a.MarshalJSON()
			if err != nil {
				t.Fatal(err)
			}
			var back Artifact
			if err := json.Unmarshal(text, &back); err != nil {
				t.Fatal(err)
			}
			again, _ := back.MarshalJSON()
			if !bytes.Equal(text, again) || back.Text() != a.Text() {
				t.Errorf("%s, %s: reading it back changes it", name, a.Analysis)
			}
			if bytes.Contains(text, []byte(":null")) {
				t.Errorf("%s, %s: a list is null in %s", name, a.Analysis, text)
			}
			if a.Result.Text() == "" || a.Result.Headline() == "" {
				t.Errorf("%s, %s: the result says nothing", name, a.Analysis)
			}
		}
	}
}

func TestNewerArtifactsAreRefused(t *testing.T) {
	err := new(Artifact).UnmarshalJSON([]byte(`{"schema": 2, "analysis": "routines"}`))
	if err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestWhichZoneWins(t *testing.T) {
	const none = timeline.NoOffset
	for _, tc := range []struct {
		stored, column, flag, input string
		offset                      timeline.Offset
		want                        string
	}{
		{"Asia/Tokyo", "Europe/Paris", "America/New_York", "", 120, "Asia/Tokyo 21:00"},
		{"", "europe/paris", "America/New_York", "", 120, "Europe/Paris 13:00"},
		{"", "", "america/new_york", "", 120, "America/New_York 07:00"},
		{"", "", "UTC+05:30", "", 0, "+05:30 17:30"},
		{"", "", "", "", 120, "+02:00 14:00"},
		{"", "", "Europe/Paris", "", none, "Europe/Paris 12:00"},
		{"", "", "Europe/Paris", "utc", none, "Europe/Paris 13:00"},
		{"", "", "", "", none, "UTC 12:00 assumed"},
	} {
		given := timeline.Settings{Timezone: tc.flag, InputTimezone: tc.input}
		home, err := Resolve(oneRow(tc.offset, tc.column), given, timeline.Settings{Timezone: tc.stored})
		if err != nil {
			t.Fatal(err)
		}
		got := home.Zone.String() + home.Channels[0].Uses[0].Start.In(home.Zone).Format(" 15:04")
		if home.ZoneAssumed {
			got += " assumed"
		}
		if got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
	for _, name := range []string{"Local", "Mars/Olympus", "../../etc/passwd"} {
		if _, err := zones.Load(name); err == nil {
			t.Errorf("%s is taken for a zone", name)
		}
	}
}

func TestStaleAt(t *testing.T) {
	home, err := Resolve(oneRow(0, ""), timeline.Settings{}, timeline.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	at := func(day, hour, minute int) time.Time { return time.Date(2025, 3, day, hour, minute, 0, 0, time.UTC) }
	for now, want := range map[time.Time]time.Time{at(3, 15, 0): at(4, 0, 0), at(4, 2, 30): at(4, 3, 0), at(4, 5, 0): {}} {
		if got := StaleAt(home, Settings{}, now); !got.Equal(want) {
			t.Errorf("at %v: got %v, want %v", now, got, want)
		}
	}
}

func TestSettingsLayerAndDigest(t *testing.T) {
	fleet := Settings{Days: 90, Reading: timeline.Settings{On: map[string]string{"a": "x"}}}
	got := fleet.With(Settings{Analyses: []Name{Rules}, Reading: timeline.Settings{On: map[string]string{"b": "y"}}})
	want := Settings{Analyses: []Name{Rules}, Days: 90, Reading: timeline.Settings{On: map[string]string{"a": "x", "b": "y"}}}
	if diff := cmp.Diff(want, got); diff != "" || len(fleet.Reading.On) != 1 {
		t.Error(diff, fleet)
	}
	spelt := Settings{Days: 182, Analyses: []Name{Routines, Routines}}
	if spelt.Digest() != (Settings{}).Digest() || fleet.Digest() == spelt.Digest() {
		t.Error("the digest must tell settings apart by their effect")
	}
}

func TestTextCannotDriveATerminal(t *testing.T) {
	log := oneRow(0, "")
	log.Household = "h\x1b[2J"
	if text := mineLog(t, log, Settings{})[0].Text(); strings.Contains(text, "\x1b") {
		t.Errorf("%q", text)
	}
}

func TestInOrder(t *testing.T) {
	var got []int
	enough := errors.New("enough")
	err := InOrder(t.Context(), 100_000, func(i int) int { return 2 * i }, func(n int) error {
		if got = append(got, n); len(got) == 1000 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || len(got) != 1000 || !slices.IsSorted(got) || got[999] != 1998 {
		t.Errorf("got %d results and %v", len(got), err)
	}
}
