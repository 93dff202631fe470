package routine_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/routine/score"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

func TestFindsHowManyRoutinesThereAre(t *testing.T) {
	wandering := habitsAt(allWeek, 9, 18)
	wandering.Periods[0].Delta, wandering.Periods[1].Delta = 4*time.Hour, 4*time.Hour
	for name, c := range map[string]struct {
		home     synth.Home
		routines int
		f1       float64
	}{
		"one":                 {steadyDoor(), 1, 0.99},
		"one that wanders":    {door(wandering), 1, 0.99},
		"weekdays":            {workerDoor(), 2, 0.995},
		"no calendar":         {door(habitsAt(allWeek, 6, 14), habitsAt(allWeek, 10, 20)), 2, 0.995},
		"one habit each":      {door(habitsAt(allWeek, 8), habitsAt(allWeek, 12)), 2, 0.995},
		"the same breakfast":  {door(habitsAt(allWeek, 7, 11, 18), habitsAt(allWeek, 7, 14.5, 21.5)), 2, 0.99},
		"once a week":         {door(habitsAt([7]float64{1, 1, 0, 1, 1, 1, 1}, 7, 18), habitsAt([7]float64{2: 1}, 11, 22)), 2, 0.995},
		"three":               {door(habitsAt(allWeek, 6, 13.5), habitsAt(allWeek, 8.5, 18.5), habitsAt(allWeek, 11, 21)), 3, 0.995},
		"many strays":         {door(withStrays(habitsAt(allWeek, 6, 14), 8), withStrays(habitsAt(allWeek, 10, 20), 8)), 2, 0.96},
		"only breakfast goes": {door(habitsAt(workdays, 7, 19), habitsAt(weekends, 19)), 2, 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			const households = 20
			var f1 float64
			right := 0
			for i := range households {
				log, truth := synth.Fleet{Model: c.home, Seed: 2}.Household(i)
				var days [][]timeline.Date
				for _, r := range mined(t, log).Channels[0].Routines {
					days = append(days, r.Days)
				}
				if f1 += score.F1(truth.ByChannel()["door"], days) / households; len(days) == c.routines {
					right++
				}
			}
			if f1 < c.f1 || right < households-1 {
				t.Errorf("F1 is %.3f, and %d of %d households have %d routines", f1, right, households, c.routines)
			}
		})
	}
}

// kettle returns a routine of single uses at random, at one rate until noon and another after.
func kettle(morning, afternoon float64) synth.Routine {
	r := synth.Routine{Weekdays: allWeek}
	for hour := 6; hour < 14; hour++ {
		r.Strays[hour], r.Strays[hour+8] = morning, afternoon
	}
	return r
}

func TestTellsOverlappingKindsOfDayApartButInventsNone(t *testing.T) {
	routines := func(n int) func(*routine.Channel) bool {
		return func(c *routine.Channel) bool { return len(c.Routines) == n }
	}
	mostly(t, fleetOf(door(kettle(0.45, 0.12), kettle(0.12, 0.45))), routines(2))
	mostly(t, fleetOf(door(kettle(0.35, 0.2))), routines(1))
}

func TestSingleUsesThatWanderAreOneRoutine(t *testing.T) {
	loose := withStrays(habitsAt(allWeek, 8, 18), 1)
	for i := range loose.Periods {
		loose.Periods[i].Delta, loose.Periods[i].Uses = 4*time.Hour, 1
	}
	const households = 200
	split := 0
	for i := range households {
		if len(mined(t, logOf(door(loose), i)).Channels[0].Routines) > 1 {
			split++
		}
	}
	if split > households/50 {
		t.Errorf("%d of %d households have more than one routine", split, households)
	}
}

func TestDescribesEachRoutine(t *testing.T) {
	mostly(t, fleetOf(workerDoor()), func(c *routine.Channel) bool {
		if len(c.Routines) != 2 {
			return false
		}
		work, rest := c.Routines[0], c.Routines[1]
		peak := slices.Index(work.Profile, slices.Max(work.Profile[:routine.Bins/2]))
		var uses float64
		for _, rate := range work.Profile {
			uses += rate / 4
		}
		return work.ID == "r1" && work.When() == "Monday to Friday" && rest.When() == "Saturday and Sunday" &&
			hasHabits(work.Periods, 6.5, 18) && hasHabits(rest.Periods, 10, 14, 21.5) &&
			math.Abs(work.Periods[0].Probability-0.9) < 0.12 && math.Abs(work.Share-5.0/7) < 0.03 &&
			6*4 <= peak && peak < 7.5*4 && math.Abs(uses-7.7) < 1
	})
}

func TestAHabitAcrossMidnightIsOnePeriod(t *testing.T) {
	mostly(t, fleetOf(door(habitsAt(allWeek, 9, 23.6))), func(c *routine.Channel) bool {
		return len(c.Routines) == 1 && hasHabits(c.Routines[0].Periods, 9, 23.6) &&
			c.Routines[0].Periods[1].End < c.Routines[0].Periods[1].Start
	})
}

func TestExpectedFollowsTheWeekday(t *testing.T) {
	late := habitsAt(weekends, 11, 24.1) // a Sunday night's use falls on Monday
	for i := range late.Periods {
		late.Periods[i].Delta = 0
	}
	expected := mined(t, logOf(door(habitsAt(workdays, 7.1, 18), late), 0)).Channels[0].Expected
	for _, c := range []struct {
		weekday, hour int
		least, most   float64
	}{{1, 7, 0.7, 1}, {6, 7, 0, 0.1}, {5, 11, 0.75, 1}, {2, 11, 0, 0.1}, {0, 0, 0.7, 1}, {5, 0, 0, 0.1}} {
		if chance := expected[c.weekday][c.hour]; chance < c.least || chance > c.most {
			t.Errorf("weekday %d, hour %d has the chance %v, not %v to %v", c.weekday, c.hour, chance, c.least, c.most)
		}
	}
}

func TestEachEmptyResultHasAReason(t *testing.T) {
	seldom, readings := &timeline.Log{}, &timeline.Log{}
	for day := range 30 {
		addRow(seldom, day, 12, "door", "closed")
		addRow(readings, day, 12, "temperature", []string{"20.5", "21.1", "19.8"}[day%3])
		addRow(readings, day, 12, timeline.Labels, []string{"Sleep", "Cook"}[day%2])
	}
	addUses(seldom, 3, "door", 8)
	for want, log := range map[string]*timeline.Log{
		"no time of day stands out":      logOf(door(withStrays(habitsAt(allWeek), 12)), 0),
		"too few days":                   edited(logOf(steadyDoor(), 0), func(_ *timeline.Event, day int) bool { return day < 5 }),
		"too few uses":                   seldom,
		"no channel has uses or amounts": readings,
	} {
		result := mined(t, log)
		if !strings.Contains(result.Text(), want) || result.Headline() != "no routine: "+want {
			t.Errorf("want %q, got %q and:\n%s", want, result.Headline(), result.Text())
		}
	}
}

func TestADayThatFitsNoRoutineIsUnusual(t *testing.T) {
	mostly(t, func(household int) *timeline.Log {
		log := edited(logOf(steadyDoor(), household), func(_ *timeline.Event, day int) bool { return day != 50 })
		addUses(log, 50, "door", 9.5, 9.6, 10, 15.5, 15.6, 16, 22.5, 23)  // other times
		addUses(log, 90, "door", 9.5, 10.5, 14.5, 15.5, 16.5, 21.5, 22.5) // the usual ones and many more
		return log
	}, func(c *routine.Channel) bool {
		return len(c.Routines) == 1 && len(c.Unusual) <= 4 && slices.Contains(c.Unusual, firstDay+50) && slices.Contains(c.Unusual, firstDay+90)
	})
}

// withClock adds a reading to each day, so that a day without a use still has data.
func withClock(log *timeline.Log) *timeline.Log {
	for day := range 182 {
		addRow(log, day, 12, "temperature", []string{"20.5", "21.1", "19.8"}[day%3])
	}
	return log
}

func TestDaysWithoutAUse(t *testing.T) {
	dishwasher := withStrays(habitsAt(allWeek, 20), 0)
	dishwasher.Periods[0].Missing = 0.6
	t.Run("lower a habit's probability", func(t *testing.T) {
		mostly(t, func(i int) *timeline.Log { return withClock(logOf(door(dishwasher), i)) }, func(c *routine.Channel) bool {
			return len(c.Routines) == 1 && math.Abs(c.Routines[0].Periods[0].Probability-0.38) < 0.1 && len(c.Quiet) == 0
		})
	})
	t.Run("are owned up to if they look like no data", func(t *testing.T) {
		mostly(t, fleetOf(door(dishwasher)), func(c *routine.Channel) bool {
			return c.OnlyWhenUsed && strings.HasPrefix(c.Summary(), fmt.Sprintf("used on %d of 1", c.Days))
		})
	})
	t.Run("are a routine if they follow the week", func(t *testing.T) {
		office := door(withStrays(habitsAt(workdays, 8, 17), 0))
		mostly(t, func(i int) *timeline.Log { return withClock(logOf(office, i)) }, func(c *routine.Channel) bool {
			return len(c.Routines) == 2 && strings.HasPrefix(c.Describe(&c.Routines[1]), "Saturday and Sunday: not used.") && len(c.Quiet) < 5
		})
	})
}

func TestAStuckSensorIsNoRoutine(t *testing.T) {
	for name, every := range map[string]float64{"silent": 1000, "repeating itself": 3} {
		t.Run(name, func(t *testing.T) {
			mostly(t, func(household int) *timeline.Log {
				log := edited(logOf(steadyDoor(), household), func(_ *timeline.Event, day int) bool { return day < 60 || day >= 80 })
				for hour := 0.5; hour < 20*24; hour += every {
					addRow(log, 60, hour, "door", "open")
				}
				addRow(log, 79, 23.9, "door", "closed")
				return withClock(log)
			}, func(c *routine.Channel) bool {
				return len(c.Routines) == 1 && hasHabits(c.Routines[0].Periods, 7, 12.5, 19) && len(c.Changes) == 0
			})
		})
	}
}

func TestADayThatIsNotOverIsLeftOut(t *testing.T) {
	home, _ := resolved(logOf(steadyDoor(), 0))
	c := mustMine(t, home, home.Window(182, math.MaxInt32, lastDay.Time(time.UTC).Add(22*time.Hour))).Channels[0]
	if days := c.Routines[0].Days; days[len(days)-1] != lastDay-1 || len(c.Gaps) > 0 {
		t.Errorf("the last day is %v and the gaps are %v", days[len(days)-1], c.Gaps)
	}
}

// motion returns a room's sensor that fires a thousand times a day, most of all at the hours.
func motion(name string, hours ...float64) synth.Channel {
	r := habitsAt(allWeek, hours...)
	for i := range r.Periods {
		r.Periods[i].Uses, r.Periods[i].Missing = 280, 0
	}
	for hour := 7; hour < 23; hour++ {
		r.Strays[hour] = 4
	}
	c := sensor(name, r)
	c.Duration = time.Second
	return c
}

func TestADenseSensorGetsReadablePeriods(t *testing.T) {
	month := timeline.Dates{From: firstDay, To: firstDay + 29}
	log, _ := synth.Fleet{Model: synth.Home{Channels: []synth.Channel{motion("kitchen", 8, 12.5, 18)}}, Dates: month}.Household(0)
	if result := mined(t, log); len(result.Channels[0].Routines) != 1 || !hasHabits(result.Channels[0].Routines[0].Periods, 8, 12.5, 18) {
		t.Error(result.Text())
	}
}

func TestTheWholeHome(t *testing.T) {
	kitchen, hall := sensor("kettle", habitsAt(allWeek, 7)), sensor("hall", habitsAt(allWeek, 18))
	t.Run("is not drowned by a chatty sensor", func(t *testing.T) {
		chatty := sensor("fan", withStrays(habitsAt(allWeek), 400))
		result := mined(t, logOf(synth.Home{Channels: []synth.Channel{chatty, hall, kitchen}}, 0))
		if c := result.Channels[0]; c.Channel != routine.WholeHome || len(c.Routines) != 1 || !hasHabits(c.Routines[0].Periods, 7, 18) {
			t.Error(result.Text())
		}
	})
	t.Run("does not change when a sensor dies or is added", func(t *testing.T) {
		for _, silent := range []timeline.Dates{{From: lastDay - 20, To: lastDay}, {From: firstDay, To: firstDay + 99}, {From: firstDay + 80, To: firstDay + 99}} {
			fridge := sensor("fridge", habitsAt(allWeek, 12, 21))
			fridge.Silent = []timeline.Dates{silent}
			result := mined(t, logOf(synth.Home{Channels: []synth.Channel{fridge, hall, kitchen}}, 0))
			whole, own := result.Channels[0], channelOf(t, result, "fridge")
			if len(whole.Changes)+len(own.Changes) > 0 || len(whole.Routines) != 1 || !slices.Contains(own.Gaps, silent) {
				t.Errorf("silent on %v:\n%s", silent, result.Text())
			}
		}
	})
}

func TestFeaturesAreOfTheDaysThatWereMined(t *testing.T) {
	home, window := resolved(logOf(synth.Mixed{}, 0))
	result := mustMine(t, home, window)
	for _, c := range result.Channels {
		want := slices.Clone(c.Unusual)
		for _, r := range c.Routines {
			want = append(want, r.Days...)
		}
		slices.Sort(want)
		if !slices.EqualFunc(routine.Days(home, window, c.Channel, result.DayStart), want, func(day routine.Day, date timeline.Date) bool {
			return day.Date == date && len(day.Features) == 24
		}) {
			t.Errorf("%s has other days than its routines", c.Channel)
		}
	}
	if days := routine.Days(home, window, "no such channel", 0); len(days) > 0 {
		t.Errorf("an unknown channel has %d days", len(days))
	}
}

func TestOneHouseholdLeavesNothingToTheNext(t *testing.T) {
	const households = 16
	var first [households]*routine.Result
	for i := range first {
		first[i] = mined(t, logOf(synth.Mixed{}, i))
	}
	for i := range slices.Backward(first[:]) {
		if diff := cmp.Diff(first[i], mined(t, logOf(synth.Mixed{}, i))); diff != "" {
			t.Fatalf("household %d:\n%s", i, diff)
		}
	}
}

func TestSettingsThatCannotBeUsed(t *testing.T) {
	for flag, s := range map[string]routine.Settings{
		"--method":       {Method: "kmeans"},
		"--wavelet":      {Wavelet: "db4"},
		"--coefficients": {Method: routine.APUPM, Coefficients: 4},
		"--box-hours 5":  {Method: routine.FFT, BoxHours: 5},
		"--box-hours":    {BoxHours: 12},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v gives %v, which does not name %s", s, err, flag)
		}
	}
}

func TestAShapelessSpellHidesNoRoutine(t *testing.T) {
	for name, perDay := range map[string]float64{"a chattering sensor": 200, "a holiday": 1.5} {
		spell := during(withStrays(habitsAt([7]float64{1e6, 1e6, 1e6, 1e6, 1e6, 1e6, 1e6}), perDay), 60, 90)
		t.Run(name, func(t *testing.T) {
			mostly(t, fleetOf(door(habitsAt(allWeek, 6, 14), habitsAt(allWeek, 10, 20), spell)), func(c *routine.Channel) bool {
				return len(c.Routines) == 2 && len(c.Routines[0].Periods) == 2 && len(c.Routines[1].Periods) == 2 &&
					len(c.Unusual) >= 5 && len(c.Quiet) < 25
			})
		})
	}
}
