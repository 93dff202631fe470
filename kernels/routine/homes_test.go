package routine_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// This file holds the households that the tests of the default method are built from.

var (
	firstDay = synth.HalfYear().From // Monday 6 January 2025
	lastDay  = synth.HalfYear().To
	longPast = time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)

	allWeek  = [7]float64{1, 1, 1, 1, 1, 1, 1}
	workdays = [7]float64{1, 1, 1, 1, 1}
	weekends = [7]float64{5: 1, 6: 1}
)

// habitsAt returns a routine with a 45-minute habit of four uses at each hour, give or take half
// an hour, missed on one day of ten.
func habitsAt(weekdays [7]float64, hours ...float64) synth.Routine {
	r := synth.Routine{Weekdays: weekdays}
	for _, hour := range hours {
		r.Periods = append(r.Periods, synth.Period{
			Start: time.Duration(hour * float64(time.Hour)), Length: 45 * time.Minute, Delta: time.Hour, Missing: 0.1, Uses: 4,
		})
	}
	return withStrays(r, 0.5)
}

func withStrays(r synth.Routine, perDay float64) synth.Routine {
	for hour := range r.Strays {
		r.Strays[hour] = perDay / 24
	}
	return r
}

// during limits a routine to the days from one up to another, counted from the first.
func during(r synth.Routine, from, to int) synth.Routine {
	r.During = timeline.Dates{From: firstDay + timeline.Date(from), To: firstDay + timeline.Date(to) - 1}
	return r
}

func sensor(name string, routines ...synth.Routine) synth.Channel {
	return synth.Channel{Name: name, On: "open", Off: "closed", Duration: 10 * time.Second, Routines: routines}
}

func door(routines ...synth.Routine) synth.Home {
	return synth.Home{Channels: []synth.Channel{sensor("door", routines...)}}
}

func steadyDoor() synth.Home { return door(habitsAt(allWeek, 7, 12.5, 19)) }

func workerDoor() synth.Home {
	return door(habitsAt(workdays, 6.5, 18), habitsAt(weekends, 10, 14, 21.5))
}

func logOf(model synth.Model, household int) *timeline.Log {
	log, _ := synth.Fleet{Model: model, Seed: 1}.Household(household)
	return log
}

// edited returns a log with each row as edit leaves it, or without it if edit returns false.
func edited(log *timeline.Log, edit func(e *timeline.Event, day int) bool) *timeline.Log {
	changed := &timeline.Log{Household: log.Household}
	for i := range log.Len() {
		e := log.Event(i)
		if edit(&e, int(timeline.Wall(e.Time.Nanos/1e9).Date()-firstDay)) {
			changed.Append(e)
		}
	}
	return changed
}

// addRow appends a row at an hour of a day, counted from the first.
func addRow(log *timeline.Log, day int, hour float64, channel, value string) {
	seconds := int64((firstDay + timeline.Date(day)).Midnight()) + int64(hour*3600)
	log.Append(timeline.Event{Time: timeline.Stamp{Nanos: seconds * 1e9}, Channel: channel, Value: value})
}

func addUses(log *timeline.Log, day int, channel string, hours ...float64) {
	for _, hour := range hours {
		addRow(log, day, hour, channel, "open")
		addRow(log, day, hour+0.002, channel, "closed")
	}
}

func resolved(log *timeline.Log) (*timeline.Home, timeline.Window) {
	home := timeline.Resolve(log, time.UTC, time.UTC, timeline.Settings{})
	return home, home.Window(182, math.MaxInt32, longPast)
}

func mustMine(t testing.TB, home *timeline.Home, window timeline.Window) *routine.Result {
	t.Helper()
	result, err := routine.Mine(home, window, routine.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mined(t testing.TB, log *timeline.Log) *routine.Result {
	t.Helper()
	home, window := resolved(log)
	return mustMine(t, home, window)
}

func channelOf(t testing.TB, result *routine.Result, name string) *routine.Channel {
	t.Helper()
	i := slices.IndexFunc(result.Channels, func(c routine.Channel) bool { return c.Channel == name })
	if i < 0 {
		t.Fatalf("no channel %q in:\n%s", name, result.Text())
	}
	return &result.Channels[i]
}

// mostly fails unless nine in ten of 30 households are as wanted: the method's tests are
// statistical, so one household would say little.
func mostly(t *testing.T, log func(household int) *timeline.Log, wanted func(c *routine.Channel) bool) {
	t.Helper()
	const households = 30
	var wrong []string
	for i := range households {
		if result := mined(t, log(i)); !wanted(&result.Channels[0]) {
			wrong = append(wrong, result.Text())
		}
	}
	if len(wrong) > households/10 {
		t.Errorf("%d of %d households are wrong, such as:\n%s", len(wrong), households, wrong[0])
	}
}

func fleetOf(model synth.Model) func(int) *timeline.Log {
	return func(household int) *timeline.Log { return logOf(model, household) }
}

// hasHabits reports whether the periods are those that habitsAt plants at the hours.
func hasHabits(periods []routine.Period, hours ...float64) bool {
	return slices.EqualFunc(periods, hours, func(p routine.Period, hour float64) bool {
		toMiddle := (int(hour*60) + 22 - int(p.Start) + 24*60) % (24 * 60)
		return toMiddle < p.Minutes() && p.Minutes() <= 120
	})
}

func near(date timeline.Date, day, slack int) bool {
	off := int(date-firstDay) - day
	return -slack <= off && off <= slack
}
