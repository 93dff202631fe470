package synth

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Descriptors are the fridge-door model of Tolas, Portase and Potolea (IoTBDS 2024). Each
// household draws its own clock times.
type Descriptors struct {
	Routines int    // kinds of day; with none there are only stray openings
	Week     string // the routine of each weekday from Monday, such as AAAAABB; if empty they are dealt evenly
	Periods  int    // active periods a day

	Length  time.Duration // of a period
	Delta   time.Duration // the width of the window in which a period begins
	Missing float64       // the chance that a period does not happen

	Duration time.Duration // the median time for which the door is open
	Inside   float64       // the mean number of openings in a period
	Outside  float64       // the mean number of stray openings in a day
}

// The Delta of the paper's two placements. It gives two hours for D, and only "noise" for S.
const (
	SameDelta      = 10 * time.Minute
	DifferentDelta = 2 * time.Hour
)

// Periods are planted in the waking day.
const (
	wakingFrom = 5 * time.Hour
	wakingDay  = 18 * time.Hour
)

// Presets lists the paper's four data sets.
func Presets() []string { return []string{"1AP_S", "2AP_S", "1AP_D", "2AP_D"} }

// PresetName spells a name such as 2ap-d as Presets does.
func PresetName(name string) string { return strings.ReplaceAll(strings.ToUpper(name), "-", "_") }

// Preset returns one of the paper's data sets by name, in any letter case.
func Preset(name string) (Descriptors, error) {
	i := slices.Index(Presets(), PresetName(name))
	if i < 0 {
		return Descriptors{}, fmt.Errorf("%q is not one of %s", name, strings.Join(Presets(), ", "))
	}
	return Descriptors{
		Routines: 2, Periods: 1 + i%2,
		Length: 45 * time.Minute, Delta: [...]time.Duration{SameDelta, DifferentDelta}[i/2], Missing: 0.1,
		Duration: 10 * time.Second, Inside: 5, Outside: 0.5,
	}, nil
}

// Validate reports a descriptor that cannot be used, by the name of its flag.
func (d Descriptors) Validate() error {
	within := func(v, least, most float64) bool { return least <= v && v <= most }
	switch {
	case d.Week != "" && WeekRoutines(d.Week) == 0:
		return fmt.Errorf("--week %q must be seven letters from Monday, such as AAAAABB, that start at A and skip none", d.Week)
	case d.Week != "" && WeekRoutines(d.Week) != d.Routines:
		return fmt.Errorf("--week %s has %d routines, but --routines is %d", d.Week, WeekRoutines(d.Week), d.Routines)
	case d.Routines < 0 || d.Routines > 7:
		return fmt.Errorf("--routines %d is not from 0 to 7", d.Routines)
	case d.Periods < 1 || d.Periods > 24:
		return fmt.Errorf("--periods %d is not from 1 to 24", d.Periods)
	case d.Length < time.Minute:
		return fmt.Errorf("--length %v is under a minute", d.Length)
	case d.Delta < 0:
		return fmt.Errorf("--delta %v is negative", d.Delta)
	case d.Length > wakingDay-d.Delta:
		return fmt.Errorf("--length %v and --delta %v do not fit between 05:00 and 23:00", d.Length, d.Delta)
	case !within(d.Missing, 0, 1):
		return fmt.Errorf("--missing %v is not a chance from 0 to 1", d.Missing)
	case d.Duration < time.Second || d.Duration > 12*time.Hour:
		return fmt.Errorf("--duration %v is not from 1s to 12h", d.Duration)
	case !within(d.Inside, 1, 1000):
		return fmt.Errorf("--inside %v is not from 1 to 1000 openings a period", d.Inside)
	case !within(d.Outside, 0, 10_000):
		return fmt.Errorf("--outside %v is not from 0 to 10000 openings a day", d.Outside)
	case d.Outside == 0 && (d.Routines == 0 || d.Missing == 1):
		return errors.New("with --outside 0 and no period that happens, there would be no events")
	}
	return nil
}

// WeekRoutines returns the number of routines in a week such as AAAAABB, or 0 if it is not one.
func WeekRoutines(week string) int {
	letters := []byte(strings.ToUpper(week))
	slices.Sort(letters)
	if letters = slices.Compact(letters); len(week) != 7 || !strings.HasPrefix("ABCDEFG", string(letters)) {
		return 0
	}
	return len(letters)
}

// Draw places the periods and deals the weekdays. The descriptors must be valid.
func (d Descriptors) Draw(random *rand.Rand, _ int, _ timeline.Dates) Home {
	routines := make([]Routine, max(d.Routines, 1))
	for i := range routines {
		routines[i].Strays = evenly(d.Outside, 0, 24)
	}
	for weekday, lot := range random.Perm(7) {
		if d.Week != "" {
			lot = int(strings.ToUpper(d.Week)[weekday] - 'A')
		}
		routines[lot%len(routines)].Weekdays[weekday] = 1
	}
	starts := d.starts(random)
	for i, lot := range random.Perm(len(starts)) {
		r := &routines[lot%len(routines)]
		r.Periods = append(r.Periods, Period{starts[i], d.Length, d.Delta, d.Missing, d.Inside})
	}
	door := fridge(routines...)
	door.Duration = d.Duration
	return Home{Channels: []Channel{door}}
}

// starts spreads all routines' periods over the waking day, in order. Their windows stay an hour
// apart if there is room for that.
func (d Descriptors) starts(random *rand.Rand) []time.Duration {
	starts := make([]time.Duration, d.Routines*d.Periods)
	room, gaps := wakingDay-d.Length-d.Delta, time.Duration(max(len(starts)-1, 0))
	apart := min(d.Length+d.Delta+time.Hour, room/max(gaps, 1))
	for i := range starts {
		starts[i] = time.Duration(random.Int64N(int64(room-gaps*apart) + 1))
	}
	slices.Sort(starts)
	for i := range starts {
		starts[i] = (wakingFrom + d.Delta/2 + starts[i] + time.Duration(i)*apart).Truncate(time.Minute)
	}
	return starts
}

// evenly spreads a day's uses over the hours from one up to another.
func evenly(uses float64, from, to int) (hours [24]float64) {
	for hour := from; hour < to; hour++ {
		hours[hour] = uses / float64(to-from)
	}
	return hours
}
