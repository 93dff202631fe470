package routine_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// checkResult holds a result to what every artifact promises.
func checkResult(t rapid.TB, result *routine.Result) {
	t.Helper()
	got, err := json.Marshal(result)
	if err != nil || strings.Contains(string(got), "null") {
		t.Fatalf("%v\n%s", err, got)
	}
	var back routine.Result
	if err := json.Unmarshal(got, &back); err != nil || !cmp.Equal(result, &back) {
		t.Fatalf("it does not read back: %v\n%s", err, cmp.Diff(result, &back))
	}
	if text := result.Text() + result.Headline(); strings.Contains(text, "NaN") || strings.Contains(text, "%!") {
		t.Fatal(text)
	}
	for _, table := range result.Tables() {
		for _, row := range table.Rows {
			if len(row) != len(table.Columns) {
				t.Fatalf("a row of %s has %d cells for %d columns", table.Name, len(row), len(table.Columns))
			}
		}
	}
	for _, c := range result.Channels {
		if (len(c.Routines) == 0) == (c.Reason == "") {
			t.Fatalf("%d routines, and the reason %q", len(c.Routines), c.Reason)
		}
		placed, chances := len(c.Unusual), []float64{}
		for _, r := range c.Routines {
			placed += len(r.Days)
			for _, p := range r.Periods {
				chances = append(chances, p.Probability)
			}
		}
		if len(c.Routines) > 0 && result.BoxHours == 0 && placed != c.Days {
			t.Fatalf("%d of %d days are placed", placed, c.Days)
		}
		for _, row := range c.Forecast() {
			if c.Amounts == nil {
				chances = append(chances, row[:]...)
			}
		}
		for _, chance := range chances {
			if !(0 <= chance && chance <= 1) {
				t.Fatalf("%v is no probability", chance)
			}
		}
	}
}

func TestResultsOfEveryMethodAreWellFormed(t *testing.T) {
	for i := range 8 {
		home, window := resolved(logOf(synth.Mixed{}, i))
		for _, s := range []routine.Settings{{}, {Method: routine.APUPM}, {Method: routine.APUPM, BoxHours: 168}, {Method: routine.FFT, BoxHours: 12}} {
			result, err := routine.Mine(home, window, s)
			if err != nil {
				t.Fatal(err)
			}
			checkResult(t, result)
		}
	}
}

func TestResultsOfAnyLogAreWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := &timeline.Log{}
		for range rapid.IntRange(1, 8).Draw(t, "spells") {
			channel := rapid.SampledFrom([]string{"door", `"<a>\`, "küche"}).Draw(t, "channel")
			from, days := rapid.IntRange(0, 200).Draw(t, "from"), rapid.IntRange(1, 120).Draw(t, "days")
			step, drift := rapid.IntRange(1, 8).Draw(t, "step"), rapid.Float64Range(0, 0.3).Draw(t, "drift")
			hours := rapid.SliceOfN(rapid.Float64Range(0, 24), 1, 12).Draw(t, "hours")
			for day := 0; day < days; day += step {
				for _, hour := range hours {
					addUses(log, from+day, channel, hour+drift*float64(day%5))
				}
			}
		}
		home, window := resolved(log)
		result, err := routine.Mine(home, window, routine.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		checkResult(t, result)
	})
}

func TestText(t *testing.T) {
	log := edited(punctual(100), func(e *timeline.Event, day int) bool {
		if day >= 150 && e.Time.Nanos/1e9%timeline.DaySeconds < 10*3600 {
			e.Time.Nanos += 90 * 60 * 1e9
		}
		return day < 20 || day > 22
	})
	want := `door: 179 days with data, used 12 times a day
  r1  All week (179 days), it is used:
        in the morning 08:30-08:50 on all days
        at midday 12:00-12:20 on nearly all days
        in the evening 19:00-19:20 on nearly all days
      |                 █      █             █         |
       0     3     6     9     12    15    18    21   24
  Since 5 June 2025 use in the morning (r1) is 90 minutes later: 08:30-08:50 instead of 07:00-07:20.
  Unusually quiet: 2025-04-16.
  No data: 2025-01-26 to 2025-01-28.
`
	result := mined(t, log)
	if diff := cmp.Diff(want, result.Text()); diff != "" {
		t.Error(diff)
	}
	if got, want := result.Headline(), "1 routine, mainly 08:30-08:50, 12:00-12:20 and 19:00-19:20; changed on 2025-06-05"; got != want {
		t.Errorf("the headline is %q, not %q", got, want)
	}
	rows := map[string]int{}
	for _, table := range result.Tables() {
		rows[table.Name] = len(table.Rows)
	}
	if diff := cmp.Diff(map[string]int{"routines": 1, "periods": 3, "expected": 168, "changes": 1, "channels": 1}, rows); diff != "" {
		t.Error(diff)
	}
}
