// Package change finds the dates on which a home's days changed for good, and says how.
//
// The days are cut where the running sum of their features strays furthest from zero (a CUSUM), if
// the same days in a random order hardly ever stray as far. Each part is then cut in turn. A cut is
// a change if it lasts, is large enough to matter, and is no slow drift.
package change

import (
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

// Kind says what changed.
type Kind string

// The kinds of change.
const (
	Shifted    Kind = "shifted"     // the whole day, or one habit, moved
	ClockShift Kind = "clock_shift" // everything moved by an hour as daylight saving began or ended
	Rose       Kind = "rose"        // there is more use a day
	Fell       Kind = "fell"        // there is less
	Reshaped   Kind = "reshaped"    // use falls at other times of day
)

// Days are a channel's or a home's days with data, each in its lane.
type Days struct {
	Dates    []timeline.Date
	Features lanes.Matrix // 24 rows for each channel
	Slots    lanes.Matrix // the use in each five minutes of the day
	Totals   []float32    // the use on each day
	Grain    int          // how many slots one reading spans; nothing moves by less
	Seasonal bool         // the use follows the weather, as a meter's does
}

// Span is a run of days or of slots, without the one at To.
type Span struct{ From, To int }

// Len returns the number of days or slots.
func (s Span) Len() int { return s.To - s.From }

// Known is a change that has been told before, or found in the whole home. It keeps its date, and
// needs less evidence than a new one.
type Known struct {
	Date    timeline.Date
	Kind    Kind // empty if it is to be found out
	Gradual bool
}

// Step is a change.
type Step struct {
	Date          timeline.Date
	Kind          Kind
	Gradual       bool // of a rise or fall: it is a trend, and Date lies within it
	Before, After Span // the days that show it best
	Shift         Shift
	Clocks        string // of a ClockShift: where clocks changed
}

const (
	// Each test is this unlikely to see a difference in a steady home. A meter's level has a higher
	// least size to pass as well.
	shapeChance, levelChance, seasonalLevelChance = 0.005, 0.006, 0.015
	// keepChance is the same for a known change.
	keepChance = 0.05
	// plainDays is long enough for a sensor if every day since is plainly of a new shape.
	plainDays = 7
)

// Finder holds scratch space. It serves one goroutine at a time.
type Finder struct {
	days        Days
	wander      float32
	drifts      bool // with the seasons
	wanderKnown bool
	stretch     stretch
	profiles    profiles
}

// Find returns the changes in order of date: the known ones that still hold, and new ones between them.
func (f *Finder) Find(days Days, known []Known) []Step {
	f.days, f.wander, f.wanderKnown = days, 0, false
	known = f.datable(known)
	var steps []Step
	from := 0
	for _, k := range known {
		steps = append(steps, f.newSteps(Span{from, f.dayOf(k.Date)})...)
		steps = append(steps, Step{Date: k.Date, Kind: k.Kind, Gradual: k.Gradual})
		from = f.dayOf(k.Date)
	}
	steps = append(steps, f.newSteps(Span{from, len(days.Dates)})...)

	kept := make([]Step, 0, len(steps))
	from = 0
	for i, step := range steps {
		cut, to := f.dayOf(step.Date), len(days.Dates)
		if i+1 < len(steps) {
			to = f.dayOf(steps[i+1].Date)
		}
		isNew := step.After.Len() > 0
		// Going back must last too, so a change also stands if it holds without the latest days.
		earlier := min(to, max(cut+f.lastingDays(), len(days.Dates)-f.lastingDays()))
		if isNew || f.stillHolds(&step, Span{from, cut}, Span{cut, to}) ||
			step.Kind != "" && earlier < to && f.stillHolds(&step, Span{from, cut}, Span{cut, earlier}) {
			kept, from = append(kept, step), cut
		}
	}
	return kept
}

// lastingDays is how long a difference must last: a shorter spell is a visit or a holiday. A
// sensor's absence is a gap or a row of quiet days, but a meter measures a fortnight's holiday too.
func (f *Finder) lastingDays() int {
	if f.days.Seasonal {
		return 18
	}
	return 14
}

func (f *Finder) dayOf(date timeline.Date) int {
	day, _ := slices.BinarySearch(f.days.Dates, date)
	return day
}

// datable returns the known changes that have enough days on both sides to be judged, by date.
// Of two that are closer together, the first in the list stays.
func (f *Finder) datable(known []Known) (kept []Known) {
	for _, k := range known {
		day := f.dayOf(k.Date)
		crowded := slices.ContainsFunc(kept, func(other Known) bool {
			apart := day - f.dayOf(other.Date)
			return max(apart, -apart) < shortestPart
		})
		if !crowded && day >= shortestPart && len(f.days.Dates)-day >= shortestPart {
			kept = append(kept, k)
		}
	}
	slices.SortFunc(kept, func(a, b Known) int { return int(a.Date - b.Date) })
	return kept
}

// newSteps finds the changes within some days. Short spells are passed over, and the parts on
// either side of one are compared with each other.
func (f *Finder) newSteps(days Span) (steps []Step) {
	parts := slices.DeleteFunc(f.steadyParts(days), func(part Span) bool {
		latest := part.To == len(f.days.Dates)
		return part.Len() < plainDays || part.Len() < f.lastingDays() && !latest
	})
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		found := f.testNew(before, after, before.Len())
		if step, ok := f.judge(found, before, after); ok {
			steps = append(steps, step)
		}
	}
	return steps
}

// steadyParts cuts some days until no part differs within itself beyond chance.
func (f *Finder) steadyParts(days Span) []Span {
	if days.Len() < f.lastingDays()+plainDays {
		return []Span{days}
	}
	found := f.testNew(days, Span{}, bestCut)
	if !found.level && !found.shape {
		return []Span{days}
	}
	cut := days.From + found.cut
	if f.isTrend(found) {
		return []Span{{days.From, cut}, {cut, days.To}} // its halves would each show the same trend again
	}
	return append(f.steadyParts(Span{days.From, cut}), f.steadyParts(Span{cut, days.To})...)
}

// leadOfADrift is by how many variances a ramp must fit better than a step for a difference to be
// gradual. In a home that drifts anyway, it is the step that must fit better.
func (f *Finder) leadOfADrift() float32 {
	if f.drifts {
		return -clearLead
	}
	return clearLead
}

// isTrend reports whether a sensor's use rises or falls all along the days that were just tested.
func (f *Finder) isTrend(found evidence) bool {
	return !f.days.Seasonal && found.level && f.stretch.level.isTrend(found.cut)
}

// testNew tests a cut in the days of two spans, against chance and against the way that this home
// wanders anyway. Few homes get as far as needing that, so it is measured then.
func (f *Finder) testNew(first, second Span, cut int) evidence {
	f.stretch.load(&f.days, first, second)
	level := float32(levelChance)
	if f.days.Seasonal {
		level = seasonalLevelChance
	}
	found := f.stretch.test(anyCut(first.Len()+second.Len()), cut, level, shapeChance, f.wander)
	if f.wanderKnown || !found.level && !found.shape {
		return found
	}
	f.stretch.load(&f.days, Span{0, len(f.days.Dates)}, Span{})
	f.wander, f.wanderKnown = f.stretch.shape.wander(), true
	f.drifts = f.days.Seasonal && f.stretch.level.drifts()
	return f.testNew(first, second, cut)
}

// judge describes the difference that was just found between two parts, if it is a change.
func (f *Finder) judge(found evidence, before, after Span) (step Step, ok bool) {
	if !found.level && !found.shape {
		return step, false
	}
	course := f.stretch.course(found, f.days.Seasonal)
	step = Step{Date: f.days.Dates[after.From], Gradual: course.rampLead > f.leadOfADrift() || f.isTrend(found)}
	f.describe(&step, before, after)
	step.Kind = f.profiles.kind(found, step.Shift, f.days.Seasonal, course.plain)
	isLevel := step.Kind == Rose || step.Kind == Fell
	switch {
	case step.Kind == "":
		return step, false
	case step.Gradual && (f.days.Seasonal || !isLevel):
		return step, false
	case course.wentBack && after.To == len(f.days.Dates):
		return step, false
	case after.Len() < f.lastingDays() && (isLevel || !course.plain || f.days.Seasonal):
		return step, false
	}
	if step.Kind == Shifted {
		f.redate(&step, before, after)
		blameClocks(&step, true)
	} else {
		step.Shift = Shift{}
	}
	return step, true
}

// redate settles a shift's date by the times of use themselves, which whole hours blur. The days
// in doubt are left out of the profiles that they are compared with.
func (f *Finder) redate(step *Step, before, after Span) {
	doubtful := Span{max(before.From+shortestPart, before.To-shortestPart), min(after.To-shortestPart, after.From+shortestPart)}
	f.profiles.load(&f.days,
		Span{max(before.From, doubtful.From-shownDays), doubtful.From},
		Span{doubtful.To, min(after.To, doubtful.To+shownDays)})
	step.Date = f.days.Dates[f.profiles.likeliestCut(f.days.Slots, doubtful)]
}

// stillHolds tests a known change, and describes it.
func (f *Finder) stillHolds(step *Step, before, after Span) bool {
	if min(before.Len(), after.Len()) < shortestPart {
		return false
	}
	f.stretch.load(&f.days, before, after)
	cut := before.Len()
	found := f.stretch.test(Span{cut, cut + 1}, cut, keepChance, keepChance, 0)
	if !found.level && !found.shape {
		return false
	}
	f.describe(step, before, after)
	unnamed := step.Kind == ""
	if unnamed {
		// It was found in the whole home, so this channel's share in it must be beyond doubt.
		found = f.stretch.test(Span{cut, cut + 1}, cut, shapeChance, shapeChance, 0)
		step.Kind = f.profiles.kind(found, step.Shift, f.days.Seasonal, false)
	}
	if step.Kind == Shifted || step.Kind == ClockShift {
		blameClocks(step, unnamed)
		return step.Shift.Minutes != 0
	}
	step.Shift = Shift{}
	return step.Kind != "" && f.profiles.bearOut(step.Kind)
}

// shownDays is how many days on either side describe a change: whole weeks, and too few for the
// season to matter much.
const shownDays = 42

func (f *Finder) describe(step *Step, before, after Span) {
	shown := func(s Span) int {
		if s.Len() < 7 {
			return s.Len()
		}
		return min(shownDays, s.Len()/7*7)
	}
	step.Before = Span{before.To - shown(before), before.To}
	step.After = Span{after.From, after.From + shown(after)}
	if step.Gradual { // a trend shows at its ends
		step.Before = Span{before.From, before.From + shown(before)}
		step.After = Span{after.To - shown(after), after.To}
	}
	f.profiles.load(&f.days, step.Before, step.After)
	step.Shift = f.profiles.bestShift(f.days.Grain)
}
