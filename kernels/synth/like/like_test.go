package like

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

func fit(log *timeline.Log) (synth.Home, error) {
	home := timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
	return Fit(home, home.Window(182, math.MaxInt32, time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func TestFitRecoversTheDescriptors(t *testing.T) {
	d, _ := synth.Preset("2AP_D")
	d.Week, d.Delta, d.Duration, d.Outside = "AAAAABB", time.Hour, 20*time.Second, 1
	original, truth := synth.Fleet{Model: d, Seed: 3}.Household(0)
	fitted, err := fit(original)
	if err != nil || len(fitted.Channels) != 1 || len(fitted.Channels[0].Routines) < 2 {
		t.Fatalf("%+v, %v", fitted, err)
	}
	near := func(name string, got, want, within float64) {
		t.Helper()
		if math.Abs(got-want) > within {
			t.Errorf("%s is %.2f, want %.2f", name, got, want)
		}
	}
	c := fitted.Channels[0]
	near("duration", c.Duration.Seconds(), 20, 2)
	near("spread", c.Spread, 0.6, 0.1)
	for i, want := range truth.Home.Channels[0].Routines {
		got := c.Routines[i]
		if len(got.Periods) != 2 || got.Weekdays[6*i] < 20 || got.Weekdays[6-6*i] > 2 {
			t.Fatalf("routine %d: %+v", i, got)
		}
		for k, p := range got.Periods {
			near("start", p.Start.Minutes(), want.Periods[k].Start.Minutes(), 10)
			near("length", p.Length.Minutes(), 45, 8)
			near("delta", p.Delta.Minutes(), 60, 15)
			near("missing", p.Missing, 0.1, 0.1)
			near("uses", p.Uses, 5, 0.8)
		}
	}

	alike, _ := synth.Fleet{Model: Homes{fitted}, Seed: 3}.Household(0)
	near("rows for each real one", float64(alike.Len())/float64(original.Len()), 1, 0.1)
	shared := 0
	for _, at := range alike.Time {
		if _, in := slices.BinarySearch(original.Time, at); in {
			shared++
		}
	}
	near("share of times that the real log has too", float64(shared)/float64(alike.Len()), 0, 0.01) // by chance
}

func TestFitKeepsAHabitAcrossMidnight(t *testing.T) {
	late := synth.Period{Start: 23*time.Hour + 30*time.Minute, Length: time.Hour, Uses: 6}
	log, _ := synth.Fleet{Model: synth.Home{Channels: []synth.Channel{{Name: "tv", On: "on", Off: "off", Duration: time.Minute,
		Routines: []synth.Routine{{Weekdays: [7]float64{1, 1, 1, 1, 1, 1, 1}, Periods: []synth.Period{late}}}}}}}.Household(0)
	fitted, err := fit(log)
	if err != nil {
		t.Fatal(err)
	}
	if got := fitted.Channels[0].Routines[0].Periods; len(got) != 1 || (got[0].Start-late.Start).Abs() > 5*time.Minute {
		t.Errorf("periods %+v, want %+v", got, late)
	}
}

func TestFitRefusesToDescribeAFewDays(t *testing.T) {
	log, _ := synth.Fleet{Model: synth.Mixed{}, Dates: timeline.Dates{From: 20_000, To: 20_005}}.Household(0)
	if fitted, err := fit(log); err == nil {
		t.Errorf("six days gave %+v", fitted)
	}
}

func TestAMachineStaysAMachine(t *testing.T) {
	freezer := synth.Channel{Name: "plug", On: "on", Off: "off", Duration: 20 * time.Minute, Every: time.Hour}
	original, _ := synth.Fleet{Model: Homes{{Channels: []synth.Channel{freezer}}}, Seed: 3}.Household(0)
	fitted, err := fit(original)
	if err != nil {
		t.Fatal(err)
	}
	alike, _ := synth.Fleet{Model: Homes{fitted}, Seed: 4}.Household(0)
	if c := timeline.Resolve(alike, time.UTC, time.UTC, timeline.Settings{}).Channels[0]; !c.Automatic || len(c.Uses)/182 < 23 {
		t.Errorf("automatic is %v, with %d uses", c.Automatic, len(c.Uses))
	}
}
