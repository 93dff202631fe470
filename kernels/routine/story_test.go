package routine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

func homeOf(channels ...synth.Channel) synth.Home { return synth.Home{Channels: channels} }

// mostlyHomes is mostly for a look at every channel.
func mostlyHomes(t *testing.T, log func(household int) *timeline.Log, wanted func(r *routine.Result) bool) {
	t.Helper()
	const households = 20
	var wrong []string
	for i := range households {
		if result := mined(t, log(i)); !wanted(result) {
			wrong = append(wrong, result.Text())
		}
	}
	if len(wrong) > households/10 {
		t.Errorf("%d of %d households are wrong, such as:\n%s", len(wrong), households, wrong[0])
	}
}

func workerKettle() synth.Channel {
	return sensor("kettle", habitsAt(workdays, 6.5, 18), habitsAt(weekends, 10, 14))
}

func TestAMachineHasNoRoutinesAndIsNoPartOfTheHome(t *testing.T) {
	compressor := synth.Channel{Name: "a plug", On: "on", Off: "off", Duration: 20 * time.Minute, Every: time.Hour}
	result := mined(t, logOf(homeOf(compressor, workerKettle()), 0))
	whole, plug := result.Channels[0], channelOf(t, result, "a plug")
	if !plug.Automatic || len(plug.Routines) > 0 || !slices.Equal(whole.Of, []string{"kettle"}) || !hasHabits(whole.Routines[0].Periods, 6.5, 18) {
		t.Error(result.Text())
	}
}

func TestEachChannelIsDescribedWithinTheHomesKindsOfDay(t *testing.T) {
	home := homeOf(workerKettle(), sensor("bed", habitsAt(workdays, 22), habitsAt(weekends, 22)), motion("lounge", 12, 20))
	mostlyHomes(t, fleetOf(home), func(result *routine.Result) bool {
		whole := result.Channels[0]
		for _, c := range result.Channels {
			if !slices.EqualFunc(c.Routines, whole.Routines, func(a, b routine.Routine) bool { return a.ID == b.ID && a.When() == b.When() }) {
				return false
			}
		}
		kettle := channelOf(t, result, "kettle")
		return len(whole.Of) == 3 && len(whole.Routines) == 2 && whole.Routines[1].When() == "Saturday and Sunday" &&
			channelOf(t, result, "bed").SameInEveryRoutine() && hasHabits(kettle.Routines[1].Periods, 10, 14) &&
			strings.Contains(kettle.Describe(&kettle.Routines[1]), "Compared with r1: ")
	})
}

func TestAChannelKeepsKindsThatAreClearlyItsOwn(t *testing.T) {
	washer := sensor("washer", habitsAt(allWeek, 8, 15), habitsAt(allWeek, 11.5, 20.5))
	mostlyHomes(t, fleetOf(homeOf(workerKettle(), washer)), func(result *routine.Result) bool {
		washer := channelOf(t, result, "washer")
		return !slices.ContainsFunc(washer.Routines, func(r routine.Routine) bool {
			return !hasHabits(r.Periods, 8, 15) && !hasHabits(r.Periods, 11.5, 20.5)
		}) && len(washer.Routines) >= 2
	})
}

func TestAChangeHasOneDateInTheHomeAndItsChannels(t *testing.T) {
	home := homeOf(workerKettle(), sensor("bed", habitsAt(allWeek, 21)), sensor("hall", habitsAt(allWeek, 12)))
	mostlyHomes(t, moved(home, 130, 2*time.Hour), func(result *routine.Result) bool {
		whole, told := result.Channels[0], 0
		for _, c := range result.Channels {
			if len(c.Changes) != 1 || c.Changes[0].Date != whole.Changes[0].Date || c.Changes[0].Kind != routine.Shifted {
				return false
			}
		}
		for _, alert := range result.Alerts() {
			if !alert.Shared && alert.Kind != "quiet" {
				told++
			}
		}
		return told == 1 && near(whole.Changes[0].Date, 130, 1) && len(whole.Routines) == 2 && whole.Routines[0].When() == "Monday to Friday"
	})
}

func TestARenamedSensorIsNoChange(t *testing.T) {
	mostly(t, func(household int) *timeline.Log {
		return edited(logOf(homeOf(workerKettle(), sensor("bed", habitsAt(allWeek, 22))), household), func(e *timeline.Event, day int) bool {
			if day >= 161 && e.Channel == "kettle" {
				e.Channel = "new kettle"
			}
			return true
		})
	}, func(c *routine.Channel) bool { return len(c.Changes) == 0 && len(c.Routines) == 2 })
}

func TestAPeriodNeedsEnoughDays(t *testing.T) {
	log := withClock(&timeline.Log{})
	for _, day := range []int{170, 174, 180} {
		addUses(log, day, "oven", 18, 18.2)
	}
	if c := mined(t, log).Channels[0]; len(c.Routines) > 0 {
		t.Errorf("three days make %+v", c.Routines[0].Periods)
	}
}

func TestOneStrayDayDoesNotRewriteADescription(t *testing.T) {
	r := routine.Routine{Share: 0.25}
	for day := range timeline.Date(45) {
		r.Days = append(r.Days, firstDay+90+day)
	}
	want := r.When()
	r.Days = slices.Insert(r.Days, 0, firstDay)
	if got := r.When(); got != want || want != "All week, mainly from April to May" {
		t.Errorf("%q became %q", want, got)
	}
}

// Sensors that stay silent for days count as having no data. They must not be filled in as busy.
func TestAnEmptyHomeIsQuietThoughSomeSensorsSeemToBeOut(t *testing.T) {
	busy := func(name string) synth.Channel { return sensor(name, withStrays(habitsAt(allWeek, 7, 12, 19), 15)) }
	mostly(t, func(household int) *timeline.Log {
		home := logOf(homeOf(busy("bed"), busy("hall"), busy("kitchen")), household)
		log := edited(home, func(_ *timeline.Event, day int) bool { return day < 100 || day > 106 })
		for day := 100; day <= 106; day++ {
			addUses(log, day, "hall", 11) // someone feeds the cat
		}
		return log
	}, func(c *routine.Channel) bool { return c.Channel == routine.WholeHome && len(c.Quiet) >= 6 })
}
