package synth

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hearth/hearth/kernels/timeline"
)

func preset(t testing.TB, name string) Descriptors {
	t.Helper()
	d, err := Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// walls returns the wall-clock start of each use.
func walls(log *timeline.Log) (starts []timeline.Wall) {
	for i := range log.Len() {
		if e := log.Event(i); e.Value == "open" || e.Value == "on" {
			starts = append(starts, timeline.Wall(e.Time.Nanos/1e9+60*int64(e.Time.Offset)))
		}
	}
	return starts
}

func TestHouseholdDependsOnlyOnSeedAndNumber(t *testing.T) {
	fleet := Fleet{Model: preset(t, "2ap-d"), Seed: 7}
	first, _ := fleet.Household(3)
	neighbour, _ := fleet.Household(4)
	again, _ := fleet.Household(3)
	if diff := cmp.Diff(first, again, cmpopts.IgnoreUnexported(timeline.Dictionary{})); diff != "" {
		t.Error(diff)
	}
	fleet.Seed++
	reseeded, _ := fleet.Household(3)
	if slices.Equal(first.Time, neighbour.Time) || slices.Equal(first.Time, reseeded.Time) {
		t.Error("another number or seed gave the same events")
	}
}

func TestDescriptorsShowInTheEvents(t *testing.T) {
	d := preset(t, "1AP_D")
	d.Week, d.Missing, d.Inside, d.Outside, d.Duration = "aaaaabb", 0.25, 3, 2, 20*time.Second
	fleet := Fleet{Model: d, Seed: 1}
	var days, happened, uses float64
	var lengths []int64
	for i := range 50 {
		log, truth := fleet.Household(i)
		days, happened, uses = days+182, happened+float64(len(truth.Days)), uses+float64(log.Len()/2)
		for row := 0; row < log.Len(); row += 2 {
			lengths = append(lengths, (log.Time[row+1]-log.Time[row])/1e9)
		}
		for _, day := range truth.Days {
			if want := day.Date.Weekday() / 5; day.Routine != want {
				t.Fatalf("%v has routine %d, want %d", day.Date, day.Routine, want)
			}
		}
	}
	slices.Sort(lengths)
	for name, pair := range map[string][2]float64{
		"share of periods that happen": {happened / days, 0.75},
		"uses a day":                   {uses / days, 0.75*3 + 2},
		"median seconds open":          {float64(lengths[len(lengths)/2]), 20},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.03 {
			t.Errorf("%s: %.3f, want %.3f", name, pair[0], pair[1])
		}
	}
}

func TestUsesKeepToTheirPeriodsOnTheWallClock(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Presets() {
		d := preset(t, name)
		d.Outside = 0
		year := timeline.Dates{From: HalfYear().From, To: HalfYear().From + 364}
		log, truth := Fleet{Model: d, Zone: zone, Dates: year}.Household(0)
		routineOn := map[timeline.Date]int{}
		for _, day := range truth.Days {
			routineOn[day.Date] = day.Routine
		}
		for _, at := range walls(log) {
			r, planted := routineOn[at.Date()]
			clock := time.Duration(at.Clock()) * time.Second
			if !planted || !slices.ContainsFunc(truth.Home.Channels[0].Routines[r].Periods, func(p Period) bool {
				return p.Start-p.Delta/2 <= clock && clock <= p.Start+p.Delta/2+p.Length
			}) {
				t.Fatalf("%s: a use on %v at %v is in no period", name, at.Date(), clock)
			}
		}
		if !slices.Contains(log.Offset, -300) || !slices.Contains(log.Offset, -240) {
			t.Errorf("%s: the rows do not carry both of the zone's offsets", name)
		}
	}
}

func TestMixedLogsAreWellFormed(t *testing.T) {
	kinds := map[string]bool{}
	for _, days := range []timeline.Date{1, 10, 182} {
		dates := timeline.Dates{From: 20_000, To: 20_000 + days - 1}
		for i := range 16 {
			log, truth := Fleet{Model: Mixed{}, Dates: dates}.Household(i)
			kinds[truth.Home.Kind] = true
			if !slices.IsSorted(log.Time) || !strings.HasPrefix(log.Household, truth.Home.Kind) {
				t.Fatalf("%s: rows out of order, or not named %s", log.Household, truth.Home.Kind)
			}
			open := map[string]bool{}
			for row := range log.Len() {
				e := log.Event(row)
				date := timeline.Wall(e.Time.Nanos / 1e9).Date()
				open[e.Channel] = !open[e.Channel]
				alternates := open[e.Channel] == (e.Value == "open" || e.Value == "on")
				if !alternates && truth.Home.Channels[0].Meter == nil || !dates.Holds(date) {
					t.Fatalf("%s: row %d is %+v", log.Household, row, e)
				}
			}
			for _, silent := range truth.Home.Channels[0].Silent {
				if slices.ContainsFunc(walls(log), func(at timeline.Wall) bool { return silent.Holds(at.Date()) }) {
					t.Errorf("%s has a use in its gap", log.Household)
				}
			}
		}
	}
	if len(kinds) != 10 {
		t.Errorf("kinds of home: %v", kinds)
	}
}

func TestValidateNamesTheFlag(t *testing.T) {
	for flag, spoil := range map[string]func(*Descriptors){
		"--week \"":   func(d *Descriptors) { d.Week = "AAAAACC" },
		"--week ABC":  func(d *Descriptors) { d.Week = "ABCABCA" },
		"--routines":  func(d *Descriptors) { d.Routines = 8 },
		"--periods":   func(d *Descriptors) { d.Periods = 0 },
		"--length":    func(d *Descriptors) { d.Length = 0 },
		"--delta":     func(d *Descriptors) { d.Delta = 20 * time.Hour },
		"--missing":   func(d *Descriptors) { d.Missing = math.NaN() },
		"--duration":  func(d *Descriptors) { d.Duration = 0 },
		"--inside":    func(d *Descriptors) { d.Inside = math.Inf(1) },
		"--outside 0": func(d *Descriptors) { d.Outside, d.Routines = 0, 0 },
	} {
		d := preset(t, "2AP_S")
		if spoil(&d); d.Validate() == nil || !strings.Contains(d.Validate().Error(), flag) {
			t.Errorf("%s: got %v", flag, d.Validate())
		}
	}
}

func BenchmarkHousehold(b *testing.B) {
	fleet := Fleet{Model: preset(b, "2AP_D")}
	for i := 0; b.Loop(); i++ {
		fleet.Household(i)
	}
}
