package routine_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// meter returns an hourly electricity meter with a base load of 0.2 kWh an hour.
func meter(winter float64, routines ...synth.Routine) synth.Home {
	return synth.Home{Channels: []synth.Channel{{
		Name: "kwh", Duration: 15 * time.Minute, Spread: 0.4, Routines: routines,
		Meter: &synth.Meter{Interval: time.Hour, Base: 0.2, Draw: 1.5, Winter: winter},
	}}}
}

func workerMeter(winter float64) synth.Home {
	return meter(winter, withStrays(habitsAt(workdays, 6.5, 18), 3), withStrays(habitsAt(weekends, 10, 19), 3))
}

// scaled returns a fleet whose amounts are multiplied by a factor that depends on their day.
func scaled(home synth.Home, factor func(day int) float64) func(int) *timeline.Log {
	return func(household int) *timeline.Log {
		return edited(logOf(home, household), func(e *timeline.Event, day int) bool {
			x, _ := strconv.ParseFloat(e.Value, 64)
			e.Value = strconv.FormatFloat(x*factor(day), 'f', 3, 64)
			return true
		})
	}
}

func TestAMeterSpeaksInItsUnitAndNoFinerThanItsInterval(t *testing.T) {
	mostly(t, fleetOf(workerMeter(0)), func(c *routine.Channel) bool {
		if len(c.Routines) != 2 || c.Amounts == nil || c.Expected != nil || len(c.Routines[0].Periods) != 2 {
			return false
		}
		work, evening := &c.Routines[0], c.Routines[0].Periods[1]
		var tuesday float64
		for _, amount := range c.ExpectedAmount[1] {
			tuesday += amount
		}
		return work.When() == "Monday to Friday" && c.Unit == "kWh" && c.IntervalMinutes == 60 && 0.13 < c.BaseLoad && c.BaseLoad < 0.2 &&
			evening.Start == 18*60 && evening.End%60 == 0 && evening.TimesUsual > 2 &&
			strings.Contains(c.Describe(work), " kWh an hour from 18:00 to ") &&
			strings.Contains(c.Describe(&c.Routines[1]), "Compared with r1: less from 06:00 to ") &&
			math.Abs(tuesday/work.AmountPerDay-1) < 0.1 && c.ExpectedAmount[1][18] > 2*c.ExpectedAmount[6][7]
	})
}

func TestSeasonsAreDriftAndNeitherAChangeNorAKindOfDay(t *testing.T) {
	mostly(t, fleetOf(workerMeter(0.4)), func(c *routine.Channel) bool {
		return len(c.Changes) == 0 && len(c.Routines) == 2 && c.Routines[1].When() == "Saturday and Sunday" &&
			strings.Contains(c.DescribeDrift(), " 2025 use has drifted down from ")
	})
}

func TestAHolidayIsNoDrift(t *testing.T) {
	away := func(day int) float64 {
		if day >= 182-16 {
			return 0.2
		}
		return 1
	}
	mostly(t, scaled(workerMeter(0), away), func(c *routine.Channel) bool { return c.Drift == nil && len(c.Changes) == 0 })
}

func TestAMetersChangesAreToldInItsUnit(t *testing.T) {
	from := func(first, end int, factor float64) func(int) float64 {
		return func(day int) float64 {
			if first <= day && day < end {
				return factor
			}
			return 1
		}
	}
	t.Run("a rise", func(t *testing.T) {
		mostly(t, scaled(workerMeter(0), from(150, 182, 2)), func(c *routine.Channel) bool {
			return len(c.Changes) == 1 && c.Changes[0].Kind == routine.Rose && near(c.Changes[0].Date, 150, 1) &&
				strings.HasSuffix(c.DescribeChange(&c.Changes[0]), " kWh a day.") && c.Routines[0].AmountPerDay > 1.4*c.AmountPerDay
		})
	})
	t.Run("a shift in whole readings", func(t *testing.T) {
		mostly(t, moved(workerMeter(0), 150, 2*time.Hour), func(c *routine.Channel) bool {
			return len(c.Changes) == 1 && c.Changes[0].Minutes == 120 && len(c.Routines) == 2 &&
				c.Routines[0].When() == "Monday to Friday" && c.Routines[0].Periods[1].Start == 20*60
		})
	})
	for name, first := range map[string]int{"a fortnight's holiday is none": 90, "nor is one that is not over": 168} {
		t.Run(name, func(t *testing.T) {
			mostly(t, scaled(workerMeter(0), from(first, first+14, 0.3)), func(c *routine.Channel) bool { return len(c.Changes) == 0 })
		})
	}
}

func TestTheHomeIsTheSumOfOneSupplysRegisters(t *testing.T) {
	whole, log := logOf(workerMeter(0), 0), &timeline.Log{}
	for row := range whole.Len() {
		e := whole.Event(row)
		low, normal := e.Value, "0"
		if hour := timeline.Wall(e.Time.Nanos/1e9).Clock() / 3600; 7 <= hour && hour < 23 {
			low, normal = normal, low
		}
		for _, cell := range [][2]string{{"grid low kWh", low}, {"grid normal kWh", normal}, {"export kWh", "0.5"}, {"gas kWh", "2"}} {
			log.Append(timeline.Event{Time: e.Time, Channel: cell[0], Value: cell[1]})
		}
	}
	got, want := mined(t, log).Channels[0], mined(t, whole).Channels[0]
	if !slices.Equal(got.Of, []string{"grid low kWh", "grid normal kWh"}) || got.AmountPerDay != want.AmountPerDay ||
		!slices.Equal(got.Routines[0].Periods, want.Routines[0].Periods) {
		t.Errorf("the home is %q, with %v a day and %v", got.Of, got.AmountPerDay, got.Routines[0].Periods)
	}
}

func TestAMeterThatIsReadOnceADayHasNoTimeOfDay(t *testing.T) {
	log := &timeline.Log{}
	for day := range 60 {
		addRow(log, day, 0, "gas (m3)", strconv.Itoa(3+day%3))
	}
	if text := mined(t, log).Text(); !strings.Contains(text, "4.0 m³ a day, read too seldom to show a time of day.") {
		t.Error(text)
	}
}

func TestResultsOfAnyMeterAreWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := &timeline.Log{}
		for range rapid.IntRange(1, 4).Draw(t, "spells") {
			channel := rapid.SampledFrom([]string{"kwh", "mains W", "water litres", "export kwh", "door"}).Draw(t, "channel")
			from, days := rapid.IntRange(0, 100).Draw(t, "from"), rapid.IntRange(1, 70).Draw(t, "days")
			every := rapid.SampledFrom([]float64{0.25, 0.61, 1, 2, 24, 168}).Draw(t, "hours")
			values := rapid.SliceOfN(rapid.SampledFrom([]string{"0", "0.1", "3", "-2", "1e-30", "1e300", "99999999", "unknown"}), 1, 9).Draw(t, "values")
			for i := range int(float64(24*days) / every) {
				addRow(log, from, float64(i)*every, channel, values[i%len(values)])
			}
		}
		addRow(log, 0, 0, "kwh", "2")
		home, window := resolved(log)
		result, err := routine.Mine(home, window, routine.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		checkResult(t, result)
	})
}
