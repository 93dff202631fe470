package routine

import (
	"fmt"
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/timeline"
)

// routines describes a channel within each kind of day. Kinds in which it does not differ are
// described from their days together, and so in the same words.
func (d *days) routines(kinds []kind, since int) []Routine {
	factor := firstCut.keep.factor
	like := make([]int, len(kinds)) // the first kind that each is like
	for k := range kinds {
		like[k] = slices.IndexFunc(kinds[:k+1], func(other kind) bool {
			return other.id == kinds[k].id || len(d.differences(kinds[k].days, other.days, factor)) == 0
		})
		like[k] = like[like[k]]
	}
	routines := make([]Routine, len(kinds))
	for k, own := range kinds {
		var together []int
		for other := range kinds {
			if like[other] == like[k] {
				together = append(together, kinds[other].days...)
			}
		}
		slices.Sort(together)
		mean := d.meanDay(d.current(together, since))
		r := newRoutine(own.id, d.datesOf(own.days), d.dates)
		r.Profile, r.Periods = d.profile(mean), d.periods(d.habitsOf(mean))
		if d.metered {
			r.AmountPerDay = roundedAmount(mean.usual * slots)
		}
		if other := slices.IndexFunc(like, func(first int) bool { return first != like[k] }); other >= 0 {
			r.Unlike = &Contrast{Routine: kinds[other].id, Differences: d.clearestDifferences(own.days, kinds[other].days)}
		}
		routines[k] = r
	}
	return routines
}

// current returns the days that show a routine as it is now: those from the day since, if it has
// been different from then on.
func (d *days) current(some []int, since int) []int {
	i, _ := slices.BinarySearch(some, since)
	if i >= 2 && len(some)-i >= leastKindDays && len(d.differences(some[i:], some[:i], firstCut.keep.factor)) > 0 {
		return some[i:]
	}
	return some
}

// clearestDifferences prefers the short stretches in which use differs most to long ones in which it just does.
func (d *days) clearestDifferences(own, others []int) []Difference {
	if found := d.differences(own, others, firstCut.fresh.factor); len(found) > 0 {
		return found
	}
	return append([]Difference{}, d.differences(own, others, firstCut.keep.factor)...)
}

func (c *calendar) datesOf(some []int) []timeline.Date {
	dates := make([]timeline.Date, len(some))
	for i, day := range some {
		dates[i] = c.dates[day]
	}
	return dates
}

// datesOutside returns the dates that are in none of the kinds.
func (c *calendar) datesOutside(kinds []kind) []timeline.Date {
	outside := slices.Clone(c.dates)
	for _, k := range kinds {
		for _, day := range k.days {
			outside[day] = 0
		}
	}
	return slices.DeleteFunc(outside, func(date timeline.Date) bool { return date == 0 })
}

// newRoutine returns a routine with its shares of all the dates that have data.
func newRoutine(id string, dates, all []timeline.Date) Routine {
	r := Routine{ID: id, Days: dates, Share: rounded(f32.Ratio(len(dates), len(all)))}
	var own, total [7]int
	for _, date := range dates {
		own[date.Weekday()]++
	}
	for _, date := range all {
		total[date.Weekday()]++
	}
	for w := range own {
		r.Weekdays[w] = rounded(f32.Ratio(own[w], total[w]))
	}
	return r
}

// whyNoRoutine says why a sensor's routines are not worth telling, or nothing if they are. A
// meter's always are: an even load is a finding too.
func (d *days) whyNoRoutine(routines []Routine) string {
	if d.metered || slices.ContainsFunc(routines, func(r Routine) bool { return len(r.Periods) > 0 }) {
		return ""
	}
	used := 0
	for _, total := range d.totals {
		if total > 0 {
			used++
		}
	}
	if used < 2*leastKindDays && 2*used < len(d.dates) {
		return fmt.Sprintf("too few uses: on only %d of %d days", used, len(d.dates))
	}
	return "no time of day stands out"
}

func (d *days) meanTally(s change.Span) float32 { return f32.Mean(d.tallies[s.From:s.To]) }

// recentDays is how many of the latest days give a meter's base load, and its drift.
const recentDays = 28

// amounts sums up a meter's days.
func (d *days) amounts(meter *timeline.Meter) *Amounts {
	n := len(d.dates)
	a := &Amounts{Unit: meter.Unit, IntervalMinutes: rounded(float32(meter.Interval.Minutes()))}
	if n == 0 {
		return a
	}
	a.AmountPerDay = roundedAmount(d.meanTally(change.Span{To: n}))
	var lowest []float32
	for day := max(0, n-recentDays); day < n; day++ {
		var lane [hours]float32
		lowest = append(lowest, slices.Min(d.hourly.Lane(lane[:0], day)))
	}
	a.BaseLoad = roundedAmount(f32.Median(lowest))
	return a
}

// leastDrift is the smallest slow rise or fall that is worth telling.
const leastDrift = 1.25

// drift compares the latest four weeks with the four since a day that differ most from them. It
// must show between both their fortnights, or it is a holiday.
func (d *days) drift(since int) *Drift {
	n := len(d.dates)
	if n-since < 2*recentDays {
		return nil
	}
	fortnights := func(to int) (lower, higher float32) {
		first, second := f32.Median(d.tallies[to-recentDays:to-recentDays/2]), f32.Median(d.tallies[to-recentDays/2:to])
		return min(first, second), max(first, second)
	}
	amount := func(to int) float64 { return roundedAmount(f32.Median(d.tallies[to-recentDays : to])) }
	nowLower, nowHigher := fortnights(n)
	furthest := float32(leastDrift)
	var found *Drift
	for to := n - recentDays; to-recentDays >= since; to -= 7 {
		lower, higher := fortnights(to)
		if factor := max(f32.Divide(nowLower, higher), f32.Divide(lower, nowHigher)); factor > furthest {
			furthest, found = factor, &Drift{Since: d.dates[to-recentDays/2], Before: amount(to), After: amount(n)}
		}
	}
	return found
}

// rounded returns x to three decimals, or zero if it is negative. Artifacts hold no finer numbers.
func rounded(x float32) float64 { return roundedTo(x, 1000) }

// roundedAmount keeps three digits of an amount that is small in its unit, as cubic metres are.
func roundedAmount(x float32) float64 {
	steps := 1000.0
	for x > 0 && float64(x)*steps < 100 && steps < 1e6 {
		steps *= 10
	}
	return roundedTo(x, steps)
}

func roundedTo(x float32, steps float64) float64 {
	if !(x > 0) {
		return 0
	}
	return math.Round(float64(x)*steps) / steps
}
