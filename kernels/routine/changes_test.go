package routine_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

func newJob() synth.Home {
	return door(during(habitsAt(workdays, 6.5, 18), 0, 140), during(habitsAt(workdays, 11, 22), 140, 400), habitsAt(weekends, 9.5, 13, 20.5))
}

func lateRiser() synth.Home {
	return door(during(habitsAt(allWeek, 7, 13, 19), 0, 120), during(habitsAt(allWeek, 8.5, 13, 19), 120, 400))
}

func TestARoutineEndsAndAnotherAppears(t *testing.T) {
	mostly(t, fleetOf(newJob()), func(c *routine.Channel) bool {
		if len(c.Changes) != 2 || len(c.Routines) != 3 {
			return false
		}
		ended, appeared := c.Changes[0], c.Changes[1]
		return ended.Kind == routine.Ended && ended.Routine == "r1" && near(ended.Date, 140, 2) &&
			appeared.Kind == routine.Appeared && appeared.Routine == "r3" && near(appeared.Date, 140, 2) &&
			hasHabits(appeared.Before.Periods, 6.5, 18) && hasHabits(appeared.After.Periods, 11, 22) &&
			c.Expected[1][11] > 2*c.Expected[1][6] && strings.Contains(c.Routines[2].When(), "Monday to Friday, since ")
	})
}

func TestANewRoutineIsFoundWithinTenDays(t *testing.T) {
	home := door(during(habitsAt(allWeek, 6.5, 18), 0, 172), during(habitsAt(allWeek, 11, 22), 172, 182))
	mostly(t, fleetOf(home), func(c *routine.Channel) bool {
		return slices.ContainsFunc(c.Changes, func(c routine.Change) bool { return c.Kind == routine.Appeared && near(c.Date, 172, 1) })
	})
}

func TestOneHabitShifts(t *testing.T) {
	mostly(t, fleetOf(lateRiser()), func(c *routine.Channel) bool {
		if len(c.Changes) != 1 || len(c.Routines) != 1 {
			return false
		}
		shift := c.Changes[0]
		return shift.Kind == routine.Shifted && shift.Routine == "r1" && near(shift.Date, 120, 3) &&
			75 <= shift.Minutes && shift.Minutes <= 105 && hasHabits(shift.Before.Periods, 7) && hasHabits(shift.After.Periods, 8.5) &&
			hasHabits(c.Routines[0].Periods, 8.5, 13, 19)
	})
}

// moved returns a fleet whose rows come later from a day on.
func moved(home synth.Home, from int, by time.Duration) func(int) *timeline.Log {
	return func(household int) *timeline.Log {
		return edited(logOf(home, household), func(e *timeline.Event, day int) bool {
			if day >= from {
				e.Time.Nanos += int64(by)
			}
			return true
		})
	}
}

func TestEverythingMoves(t *testing.T) {
	const europe, america = 83, 62 // 30 and 9 March 2025
	for name, c := range map[string]struct {
		day, minutes int
		kind         routine.ChangeKind
	}{
		"by an hour as Europe's clocks change":  {europe, -60, routine.ClockShift},
		"by an hour as America's clocks change": {america, -60, routine.ClockShift},
		"the other way as clocks change":        {europe, 60, routine.ClockShift},
		"by an hour on another date":            {130, 60, routine.Shifted},
		"by two hours as clocks change":         {europe, 120, routine.Shifted},
	} {
		t.Run(name, func(t *testing.T) {
			mostly(t, moved(workerDoor(), c.day, time.Duration(c.minutes)*time.Minute), func(found *routine.Channel) bool {
				if len(found.Changes) != 1 || len(found.Routines) != 2 {
					return false
				}
				change, off := found.Changes[0], found.Changes[0].Minutes-c.minutes
				return change.Kind == c.kind && near(change.Date, c.day, 2) && max(off, -off) <= 10 &&
					strings.Contains(found.DescribeChange(&change), "--timezone") == (c.kind == routine.ClockShift)
			})
		})
	}
}

func TestTheRightZoneLeavesNoClockShift(t *testing.T) {
	london, err := time.LoadLocation("Europe/London")
	if err != nil {
		t.Fatal(err)
	}
	log, _ := synth.Fleet{Model: workerDoor(), Zone: london}.Household(0)
	for zone, want := range map[*time.Location]int{london: 0, time.UTC: 1} {
		home := timeline.Resolve(log, zone, zone, timeline.Settings{})
		if result := mustMine(t, home, home.Window(182, lastDay, longPast)); len(result.Channels[0].Changes) != want {
			t.Errorf("in %v:\n%s", zone, result.Text())
		}
	}
}

// thinned returns a fleet that keeps each use with a chance that depends on its day.
func thinned(home synth.Home, keep func(day int) float64) func(int) *timeline.Log {
	return func(household int) *timeline.Log {
		random, kept := rand.New(rand.NewPCG(1, uint64(household))), true
		return edited(logOf(home, household), func(e *timeline.Event, day int) bool {
			if e.Value == "open" {
				kept = random.Float64() < keep(day)
			}
			return kept
		})
	}
}

func TestUseRisesAndFalls(t *testing.T) {
	step := func(before, after float64) func(int) float64 {
		return func(day int) float64 {
			if day < 100 {
				return before
			}
			return after
		}
	}
	for name, c := range map[string]struct {
		keep    func(day int) float64
		kind    routine.ChangeKind
		gradual bool
	}{
		"halves slowly":   {func(day int) float64 { return 1 - float64(day)/364 }, routine.Fell, true},
		"halves at once":  {step(1, 0.5), routine.Fell, false},
		"doubles at once": {step(0.5, 1), routine.Rose, false},
	} {
		t.Run(name, func(t *testing.T) {
			mostly(t, thinned(steadyDoor(), c.keep), func(found *routine.Channel) bool {
				if len(found.Changes) != 1 || len(found.Routines) != 1 {
					return false
				}
				change := found.Changes[0]
				return change.Kind == c.kind && (c.gradual || !change.Gradual && near(change.Date, 100, 5)) &&
					(change.After.UsesPerDay < change.Before.UsesPerDay) == (c.kind == routine.Fell)
			})
		})
	}
}

func TestSteadyHomesSeldomChange(t *testing.T) {
	homes := []synth.Home{steadyDoor(), workerDoor(), door(kettle(0.35, 0.2)), door(withStrays(habitsAt(allWeek), 12))}
	const households = 600
	changed := 0
	for i := range households {
		if len(mined(t, logOf(homes[i%len(homes)], i)).Channels[0].Changes) > 0 {
			changed++
		}
	}
	if changed >= households/100 {
		t.Errorf("%d of %d steady homes have a change", changed, households)
	}
}

func TestDaysWithoutDataAreGapsAndNoChange(t *testing.T) {
	away := steadyDoor()
	away.Channels[0].Silent = []timeline.Dates{{From: firstDay + 40, To: firstDay + 69}, {From: lastDay - 12, To: lastDay - 5}}
	result := mined(t, logOf(away, 0))
	c := result.Channels[0]
	if diff := cmp.Diff(away.Channels[0].Silent, c.Gaps); diff != "" || len(c.Changes) > 0 || c.Routines[0].Periods[0].Probability < 0.8 {
		t.Errorf("%s%s", result.Text(), diff)
	}
}

// punctual returns a log with a dozen uses at the same times on each day, but one on the quiet days.
func punctual(quiet ...int) *timeline.Log {
	log := &timeline.Log{}
	for day := range 182 {
		addUses(log, day, "door", 7)
		if !slices.Contains(quiet, day) {
			addUses(log, day, "door", 7.1, 7.2, 7.3, 12, 12.1, 12.2, 12.3, 19, 19.1, 19.2, 19.3)
		}
	}
	return log
}

func TestAQuietDayIsListedAndIsNoChange(t *testing.T) {
	for _, days := range [][]int{nil, {90}, {181}, {30, 180, 181}} {
		want := []routine.QuietDay{}
		for _, day := range days {
			want = append(want, routine.QuietDay{Date: firstDay + timeline.Date(day), Uses: 1, Usual: 12})
		}
		result := mined(t, punctual(days...))
		if diff := cmp.Diff(want, result.Channels[0].Quiet); diff != "" || len(result.Alerts()) != len(days) {
			t.Errorf("%s%s", result.Text(), diff)
		}
	}
}
