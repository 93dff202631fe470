package routine

import (
	"fmt"
	"slices"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/forecast"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

// leastDays is the fewest days with data from which anything is said.
const leastDays = 7

// noKind labels a day that is in no kind.
const noKind = -1

// miner runs the default method on one household at a time, and keeps its scratch space for the next.
type miner struct {
	household
	window timeline.Window
	memory *recollection

	first, other days         // of the source that stands for the home, and of any other
	stack        lanes.Matrix // the features of the channels that people work, side by side

	changes    change.Finder
	kinds      kindFinder
	forecaster forecast.Forecaster
}

// kind is a routine in the making.
type kind struct {
	id   string
	days []int
}

// story is what was found in the days of a channel or a home, for its channels to follow.
type story struct {
	dates []timeline.Date
	steps []change.Step
	kinds []kind
}

// mine describes each source, the home first.
func (m *miner) mine() []Channel {
	channels := make([]Channel, len(m.sources))
	if len(channels) == 0 {
		return channels
	}
	home := m.sources[0]
	m.first.load(home, calendarOf(home.Channel, m.window, m.dayStart))
	var told story
	steps := map[*timeline.Channel][]change.Step{}
	if hasRoutines(home, &m.first) {
		told = story{dates: m.first.dates, steps: m.findSteps(home, &m.first, m.sideBySide(m.steadyChannels(), nil), nil)}
	}
	// Each channel's shifts must be undone before the kinds of day are found.
	if home.parts != nil && told.dates != nil {
		for _, s := range m.sources[1:] {
			if m.other.load(s, calendarOf(s.Channel, m.window, m.dayStart)); hasRoutines(s, &m.other) {
				steps[s.Channel] = m.findSteps(s, &m.other, m.other.features, told.steps)
			}
		}
	}
	channels[0] = m.describeHome(&told, steps)
	for i, s := range m.sources[1:] {
		channels[i+1] = m.describeOther(s, told, steps[s.Channel])
	}
	return channels
}

func hasRoutines(s source, d *days) bool { return !s.Automatic && len(d.dates) >= leastDays }

// sideBySide returns the features of some of the channels that people work, on the home's days and
// with the given shifts undone. The home's own features stand in for the others.
func (m *miner) sideBySide(channels []*timeline.Channel, steps map[*timeline.Channel][]change.Step) lanes.Matrix {
	if len(m.people) <= 1 || m.first.metered && len(m.people) == len(m.sources[0].parts) {
		return m.first.features // a supply's registers say less than their sum
	}
	blocks := len(channels)
	if len(channels) < len(m.people) {
		blocks++
	}
	m.stack.Reshape(hours*blocks, len(m.first.dates))
	copy(m.stack.Slice(m.stack.Rows-hours, m.stack.Rows).Data, m.first.features.Data)
	for i, c := range channels {
		m.other.load(source{Channel: c}, m.first.calendar)
		m.other.undoShifts(steps[c])
		copy(m.stack.Slice(i*hours, (i+1)*hours).Data, m.other.features.Data)
	}
	return m.stack
}

// steadyChannels returns the channels that can show a change in the home. One that was replaced
// cannot, and one that has data on few days would vary only there, which looks like a change.
func (m *miner) steadyChannels() []*timeline.Channel {
	return slices.DeleteFunc(slices.Clone(m.people), func(c *timeline.Channel) bool {
		replaced := slices.ContainsFunc(m.sources[0].parts, func(p part) bool { return p.Channel == c && p.replaced })
		return replaced || 3*coveredDays(c, m.window.Dates) < 2*len(m.first.dates)
	})
}

// findSteps finds a source's changes. Those that it was told before come first, and then the home's.
func (m *miner) findSteps(s source, d *days, features lanes.Matrix, home []change.Step) []change.Step {
	known := m.memory.knownChanges(s.Name)
	for _, step := range home {
		known = append(known, change.Known{Date: step.Date, Gradual: step.Gradual})
	}
	return m.changes.Find(change.Days{
		Dates: d.dates, Features: features, Slots: d.slots, Totals: d.tallies, Grain: d.grain, Seasonal: d.metered,
	}, known)
}

func (m *miner) describeHome(told *story, steps map[*timeline.Channel][]change.Step) Channel {
	s, d := m.sources[0], &m.first
	c := m.outline(s, d)
	if !hasRoutines(s, d) {
		return c
	}
	c.Changes = d.describeSteps(told.steps)
	d.undoShifts(told.steps)
	groups := m.kinds.find(sample{d, m.sideBySide(m.people, steps), told.steps}, m.memory.lastKinds(s.Name, d.dates), firstCut)
	told.kinds = m.memory.nameKinds(s.Name, d.dates, d.withoutMisfits(groups, told.steps))
	m.finish(&c, d, *told)
	return c
}

func (m *miner) describeOther(s source, home story, steps []change.Step) Channel {
	d := &m.other
	d.load(s, calendarOf(s.Channel, m.window, m.dayStart))
	c := m.outline(s, d)
	if !hasRoutines(s, d) {
		return c
	}
	c.Changes = d.describeSteps(steps)
	d.undoShifts(steps)
	own := story{dates: d.dates, steps: steps, kinds: home.kindsOn(d.dates)}
	groups := m.kinds.find(sample{d, d.features, steps}, m.memory.lastKinds(s.Name, d.dates), furtherCut)
	if len(own.kinds) == 0 || !explain(daysOf(own.kinds), groups, len(d.dates)) {
		own.kinds = m.memory.nameKinds(s.Name, d.dates, d.withoutMisfits(groups, steps))
	}
	m.finish(&c, d, own)
	return c
}

// kindsOn returns the story's kinds with their days among other dates, but for those that then have too few.
func (s story) kindsOn(dates []timeline.Date) (kinds []kind) {
	for _, k := range s.kinds {
		own := kind{id: k.id}
		for _, day := range k.days {
			if i, found := slices.BinarySearch(dates, s.dates[day]); found {
				own.days = append(own.days, i)
			}
		}
		if len(own.days) >= leastKindDays {
			kinds = append(kinds, own)
		}
	}
	return kinds
}

func daysOf(kinds []kind) (groups [][]int) {
	for _, k := range kinds {
		groups = append(groups, k.days)
	}
	return groups
}

// withoutMisfits takes out of each kind the days that do not fit it.
func (d *days) withoutMisfits(kinds [][]int, steps []change.Step) [][]int {
	for k, some := range kinds {
		// Days before a change are not held to the habits that came after it.
		if d.metered || d.lastReshaped(steps) > some[0] && d.lastReshaped(steps) <= some[len(some)-1] && len(kinds) == 1 {
			continue
		}
		odd := d.misfits(some, d.habits(some))
		kinds[k] = slices.DeleteFunc(some, func(day int) bool { return slices.Contains(odd, day) })
	}
	return kinds
}

// outline returns what is said of any source, whether or not it has routines.
func (m *miner) outline(s source, d *days) Channel {
	c := Channel{
		Channel: s.Name, Automatic: s.Automatic, Days: len(d.dates), Gaps: d.gaps(m.window),
		Routines: []Routine{}, Changes: []Change{}, Unusual: []timeline.Date{}, Quiet: []QuietDay{},
	}
	for _, p := range s.parts {
		c.Of = append(c.Of, p.Name)
	}
	if s.Meter != nil {
		c.Amounts = d.amounts(s.Meter)
	} else {
		c.UsesPerDay = rounded(d.meanTally(change.Span{To: len(d.dates)}))
		manyGaps := len(c.Gaps) >= max(leastKindDays, len(d.dates)/10)
		c.OnlyWhenUsed = manyGaps && len(m.sources) == 1 && !slices.Contains(d.tallies[:len(d.dates)], 0)
	}
	switch {
	case s.Automatic:
		c.Reason = "it is automatic; if people work it, say so with --automatic NAME=no"
	case len(d.dates) < leastDays:
		c.Reason = fmt.Sprintf("too few days: %d with data, and %d are needed", len(d.dates), leastDays)
	default:
		return c
	}
	m.expect(&c, d, 0)
	return c
}

// finish adds the routines and all that depends on them.
func (m *miner) finish(c *Channel, d *days, told story) {
	c.Routines = d.routines(told.kinds, d.lastReshaped(told.steps))
	c.Quiet = d.quietDays()
	if c.Reason = d.whyNoRoutine(c.Routines); c.Reason != "" {
		c.Routines = []Routine{}
	} else {
		c.Unusual = d.datesOutside(told.kinds)
	}
	c.Changes = m.memory.nameChanges(c.Channel, tellTurnovers(c.Changes, c.Routines, d.dates))
	c.dateRoutines()
	changed := 0
	for _, step := range told.steps {
		if step.Shift.Minutes == 0 && !step.Gradual {
			changed = d.firstFrom(step.Date)
		}
	}
	if c.Amounts != nil {
		c.Drift = d.drift(changed)
	}
	m.expect(c, d, changed)
}

// expect adds the forecast. The days before the one at changed count for little.
func (m *miner) expect(c *Channel, d *days, changed int) {
	var week [7][hours]float32
	if len(d.dates) > 0 && d.metered {
		week = m.forecaster.Week(d.hourly, d.dates, changed, true)
	} else if len(d.dates) > 0 {
		d.markBusyHours()
		d.evenOut(d.cells)
		week = m.forecaster.Week(d.cells, d.dates, changed, false)
	}
	expected := new([7][24]float64)
	for w := range week {
		for h, v := range week[w] {
			hour := d.start + h // a day's last hours lie on the next weekday
			cell := &expected[(w+hour/hours)%7][hour%hours]
			if *cell = rounded(min(v, 1)); d.metered {
				*cell = roundedAmount(v)
			}
		}
	}
	if d.metered {
		c.ExpectedAmount = expected
	} else {
		c.Expected = expected
	}
}
