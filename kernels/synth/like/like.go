// Package like fits the generator's descriptors to a real home.
//
// A fitted home holds only rates, chances and usual times, each averaged over at least a week of
// days. It has none of the real home's events or dates.
package like

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/synth"
	"github.com/hearth/hearth/kernels/timeline"
)

// fewestDays keeps the averages from describing any one day.
const fewestDays = 7

// Homes is a model in which household i has the habits of home i, and so on round.
type Homes []synth.Home

// Draw returns the habits of household i.
func (h Homes) Draw(_ *rand.Rand, i int, _ timeline.Dates) synth.Home { return h[i%len(h)] }

// Fit returns the habits of each channel that has uses on enough days of the window.
func Fit(home *timeline.Home, window timeline.Window) (synth.Home, error) {
	found, err := routine.Mine(home, window, routine.Settings{})
	if err != nil {
		return synth.Home{}, err
	}
	fitted := synth.Home{Kind: "like"}
	for _, mined := range found.Channels {
		if c := home.Channel(mined.Channel); c != nil {
			boxes := c.Boxes(window, int(found.DayStart)/60, timeline.DaySeconds)
			if channel, ok := fitChannel(c.Name, boxes, mined.Routines); ok {
				if mined.Automatic && mined.UsesPerDay > 0 { // it keeps a beat, so that it stays a machine
					channel.Routines, channel.Every = nil, time.Duration(float64(24*time.Hour)/mined.UsesPerDay)
				}
				fitted.Channels = append(fitted.Channels, channel)
			}
		}
	}
	if len(fitted.Channels) == 0 {
		return fitted, fmt.Errorf("no channel has uses on %d days, so there are no habits to fit; meters are not imitated", fewestDays)
	}
	return fitted, nil
}

// day is when a day's uses began, in seconds from its date's midnight.
type day struct {
	date timeline.Date
	uses []float64
}

func fitChannel(name string, boxes timeline.Boxes, routines []routine.Routine) (synth.Channel, bool) {
	days, used := make([]day, boxes.Len()), 0
	var lengths []float64
	for i, start := range boxes.Starts {
		days[i].date = start.Date()
	}
	boxes.Each(func(box, _ int, use *timeline.Use) {
		d := &days[box]
		if d.uses = append(d.uses, float64(use.Wall-d.date.Midnight())); len(d.uses) == 1 {
			used++
		}
		if use.End != 0 {
			lengths = append(lengths, max(1, use.End.Sub(use.Start).Seconds()))
		}
	})
	if used < fewestDays {
		return synth.Channel{}, false
	}
	c := synth.Channel{Name: name, On: "on", Off: "off"}
	c.Duration, c.Spread = fitLengths(lengths)
	dayStart := float64(boxes.Starts[0].Clock())

	// Days in no routine, or in one too small to average, make a routine without periods.
	for _, r := range routines {
		var own, rest []day
		for _, d := range days {
			if _, in := slices.BinarySearch(r.Days, d.date); in {
				own = append(own, d)
			} else {
				rest = append(rest, d)
			}
		}
		if len(own) >= fewestDays {
			c.Routines, days = append(c.Routines, fitRoutine(own, r.Periods, dayStart)), rest
		}
	}
	if len(days) >= fewestDays {
		c.Routines = append(c.Routines, fitRoutine(days, nil, dayStart))
	}
	fillWeekdays(c.Routines)
	return c, len(c.Routines) > 0
}

// fillWeekdays gives the first routine the weekdays that no routine has.
func fillWeekdays(routines []synth.Routine) {
	for weekday := range 7 {
		if len(routines) > 0 && !slices.ContainsFunc(routines, func(r synth.Routine) bool { return r.Weekdays[weekday] > 0 }) {
			routines[0].Weekdays[weekday] = 1
		}
	}
}

// fitLengths fits a log-normal distribution by its quartiles, which a door left open does not move.
func fitLengths(seconds []float64) (median time.Duration, spread float64) {
	n := len(seconds)
	if n == 0 {
		return time.Second, 0
	}
	slices.Sort(seconds)
	const quartileGap = 1.349 // standard deviations
	return duration(seconds[n/2]), math.Log(seconds[3*n/4]/seconds[n/4]) / quartileGap
}

func fitRoutine(days []day, periods []routine.Period, dayStart float64) (r synth.Routine) {
	tallies := make([]tally, len(periods))
	for i, p := range periods {
		tallies[i].from = dayStart + math.Mod(float64(p.Start)*60-dayStart+timeline.DaySeconds, timeline.DaySeconds)
		tallies[i].until = tallies[i].from + float64(p.Minutes())*60
	}
	// A period leaves out a habit's rare early and late uses, which its spread needs.
	const margin = 15 * 60
	for i := range tallies {
		tallies[i].from -= margin
		tallies[i].until += margin
		if i > 0 && tallies[i].from < tallies[i-1].until {
			tallies[i].from = (tallies[i].from + tallies[i-1].until) / 2
			tallies[i-1].until = tallies[i].from
		}
	}
	for _, d := range days {
		for i := range tallies {
			tallies[i].add(d.uses)
		}
	}
	tallies = slices.DeleteFunc(tallies, func(t tally) bool { return t.days < fewestDays })
	for _, t := range tallies {
		r.Periods = append(r.Periods, t.period(len(days)))
	}
	for _, d := range days {
		r.Weekdays[d.date.Weekday()]++
		for _, at := range d.uses {
			if !slices.ContainsFunc(tallies, func(t tally) bool { return t.holds(at) }) {
				r.Strays[int(at/3600)%24] += 1 / float64(len(days))
			}
		}
	}
	return r
}

// tally sums up the uses that fall in a period.
type tally struct {
	from, until      float64
	days, uses       float64
	sum, squares     float64 // of the uses' times
	spans, spanShare float64 // from each day's first use to its last, and the share of the length that this should be
}

func (t *tally) holds(at float64) bool { return t.from <= at && at < t.until }

func (t *tally) add(uses []float64) {
	n, first, last := 0.0, t.until, t.from
	for _, at := range uses {
		if t.holds(at) {
			n, first, last = n+1, min(first, at), max(last, at)
			t.sum, t.squares = t.sum+at, t.squares+at*at
		}
	}
	if n > 0 {
		t.days, t.uses = t.days+1, t.uses+n
		t.spans, t.spanShare = t.spans+last-first, t.spanShare+(n-1)/(n+1)
	}
}

// period matches the model's moments. Its uses are even over a length that itself moves evenly
// within a delta, so their times have the variance (length² + delta²) / 12.
func (t *tally) period(days int) synth.Period {
	mean, length := t.sum/t.uses, 60.0
	if t.spanShare > 0 {
		length = max(length, min(t.spans/t.spanShare, t.until-t.from))
	}
	delta := math.Sqrt(max(0, 12*(t.squares/t.uses-mean*mean)-length*length))
	return synth.Period{
		Start: duration(mean - length/2).Round(time.Minute), Length: duration(length), Delta: duration(delta),
		Missing: 1 - t.days/float64(days), Uses: t.uses / t.days,
	}
}

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds)) * time.Second }
