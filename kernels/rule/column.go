package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hearth/hearth/kernels/apriori"
	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// fewValues is the most distinct numbers that a channel keeps as its states.
	fewValues = 10
	// mostStates bounds a category's states; its rarer values are noise.
	mostStates = 32
	// noState labels a window that is noise.
	noState = -1
)

// column is one channel as a state for each window.
type column struct {
	name   string
	known  apriori.Bitset // the windows with data, with or without a state
	states []*state       // the commonest first
	// deviation is how much the channel moved within each window, in any unit.
	deviation []float32
}

// state is one kind of window of a column, and an item for Apriori.
type state struct {
	name, meaning string
	idle          bool // nothing is happening

	column  *column
	windows apriori.Bitset
	count   int
	memory  memory
}

// stateMaker turns channels into columns.
type stateMaker struct {
	grid
	settings Settings
	curves   curves // reused from one channel to the next
}

func (m *stateMaker) column(c *timeline.Channel) *column {
	col := &column{name: c.Name, known: m.known(c), deviation: make([]float32, m.len())}
	if col.known.Count() == 0 {
		return col
	}
	if c.Kind == timeline.Switch || c.Kind == timeline.Category {
		m.countChanges(col, c)
	}
	switch c.Kind {
	case timeline.Switch:
		col.fill(switchStates(m.count(c.Uses)))
	case timeline.Category:
		col.fill(m.categoryStates(c))
	default:
		m.numberStates(col, c)
	}
	return col
}

func (m *stateMaker) countChanges(col *column, c *timeline.Channel) {
	for p := range m.pieces(c.Samples()) {
		if p.At >= m.edges[p.window] {
			col.deviation[p.window]++
		}
	}
}

// fill gives the column the commonest of some states, from each window's index among them.
// States with one name become one.
func (c *column) fill(states []state, labels []int) {
	byName, kept := map[string]*state{}, make([]*state, len(states))
	for w, label := range labels {
		if label == noState || !c.known.Has(w) {
			continue
		}
		if kept[label] == nil {
			s := &states[label]
			if byName[s.name] == nil {
				byName[s.name], c.states = s, append(c.states, s)
			}
			kept[label] = byName[s.name]
		}
		kept[label].count++
	}
	slices.SortStableFunc(c.states, func(a, b *state) int { return cmp.Compare(b.count, a.count) })
	c.states = c.states[:min(len(c.states), mostStates)]
	for _, s := range c.states {
		s.column, s.windows = c, make(apriori.Bitset, len(c.known))
	}
	for w, label := range labels {
		if label != noState && c.known.Has(w) && kept[label].column != nil {
			kept[label].windows.Add(w)
		}
	}
	for _, s := range c.states {
		s.memory = memoryOf(s.windows, c.known)
	}
}

// switchStates are off and on. A motion sensor is on in nearly every waking hour, so when the
// number of uses varies widely, on is split in two.
func switchStates(uses []int) ([]state, []int) {
	states := []state{{name: "off", idle: true}, {name: "on"}}
	used := slices.Sorted(slices.Values(uses))
	first, _ := slices.BinarySearch(used, 1)
	used = used[first:]
	busy := math.MaxInt
	if n := len(used); n > 0 && used[3*n/4] >= max(8, 3*used[n/4]) {
		busy = max(used[n/2], used[n/4]+1)
		states[1] = state{name: "lightly used", meaning: fmt.Sprintf("used under %d times", busy)}
		states = append(states, state{name: "busy", meaning: fmt.Sprintf("used %d times or more", busy)})
	}
	labels := make([]int, len(uses))
	for w, n := range uses {
		if labels[w] = min(n, 1); n >= busy {
			labels[w] = 2
		}
	}
	return states, labels
}

// categoryStates are the values, and "none" for a window that no interval reaches.
func (m *stateMaker) categoryStates(c *timeline.Channel) ([]state, []int) {
	states := make([]state, len(c.Values)+1)
	for i, value := range c.Values {
		states[i].name = value
	}
	states[len(c.Values)] = state{name: "none", idle: true}
	labels := m.longest(c.Samples(), len(c.Values), func(p piece) (int, bool) { return int(p.Value), true })
	for w, label := range labels {
		if label == noState {
			labels[w] = len(c.Values)
		}
	}
	return states, labels
}

// longest returns the value that holds longest in each window, among the pieces that valueOf accepts.
func (g grid) longest(samples []timeline.Sample, values int, valueOf func(piece) (int, bool)) []int {
	type tally struct {
		window int
		held   timeline.Instant
	}
	labels, tallies := slices.Repeat([]int{noState}, g.len()), make([]tally, values)
	for p := range g.pieces(samples) {
		value, ok := valueOf(p)
		if !ok {
			continue
		}
		t := &tallies[value]
		if t.window != p.window {
			*t = tally{window: p.window}
		}
		t.held += p.to - p.from
		if best := labels[p.window]; best == noState || t.held > tallies[best].held {
			labels[p.window] = value
		}
	}
	return labels
}

// numberStates fills the column of a level or a reading.
func (m *stateMaker) numberStates(col *column, c *timeline.Channel) {
	samples, unit := m.within(c.Samples()), ""
	values := distinctNumbers(samples)
	if values == nil && isRunningTotal(samples, m.len()) {
		samples, unit = ratesOf(samples), " an hour"
	}
	m.curves.load(m.grid, samples, col.known)
	m.curves.unit = unit
	for i, w := range m.curves.windows {
		col.deviation[w] = float32(m.curves.summaries[i].wobble)
	}
	if values != nil {
		col.fill(m.valueStates(c, values))
		return
	}
	// Where in the hour a kettle boils is of no interest.
	level := c.Kind == timeline.Level
	if !level || !m.brief(c.Uses) {
		if states, labels := m.curves.exactShapes(m.settings.views(PAA, Stats)); states != nil {
			col.fill(states, m.curves.spread(labels, m.len()))
			return
		}
	}
	if level {
		col.fill(useStates(m.count(c.Uses), c.Threshold))
		return
	}
	states, labels := m.curves.looseShapes(m.settings.views(Stats))
	col.fill(states, m.curves.spread(labels, m.len()))
}

// distinctNumbers returns the observed numbers, or nil if there are more than a few.
func distinctNumbers(samples []timeline.Sample) (values []float64) {
	for _, s := range samples {
		if s.Observed() && !slices.Contains(values, s.Number) {
			if values = append(values, s.Number); len(values) > fewValues {
				return nil
			}
		}
	}
	return values
}

// valueStates are the numbers themselves. In a window with a use, idling does not count.
func (m *stateMaker) valueStates(c *timeline.Channel, values []float64) ([]state, []int) {
	uses := m.count(c.Uses)
	rests := func(value float64) bool { return value == 0 || c.Kind == timeline.Level && value <= c.Threshold }
	labels := m.longest(c.Samples(), len(values), func(p piece) (int, bool) { return slices.Index(values, p.Number), true })
	inUse := m.longest(c.Samples(), len(values), func(p piece) (int, bool) {
		return slices.Index(values, p.Number), uses[p.window] > 0 && !rests(p.Number)
	})
	resting := 0
	for _, w := range m.curves.windows {
		if inUse[w] != noState {
			labels[w] = inUse[w]
		} else if labels[w] != noState && rests(values[labels[w]]) {
			resting++
		}
	}
	states := make([]state, len(values))
	for i, value := range values {
		// Among modes that take turns, 0 is a mode like any other.
		states[i] = state{name: strconv.FormatFloat(value, 'f', -1, 64), idle: rests(value) && 2*resting > len(m.curves.windows)}
	}
	return states, labels
}

// brief reports whether most uses last under half a window.
func (g grid) brief(uses []timeline.Use) bool {
	uses, short := g.usesWithin(uses), 0
	for _, u := range uses {
		if 2*(u.End-u.Start) < g.length(0) {
			short++
		}
	}
	return 2*short > len(uses)
}

func useStates(uses []int, threshold float64) ([]state, []int) {
	for w, n := range uses {
		uses[w] = min(n, 1)
	}
	return []state{{name: "idle", idle: true}, {name: "in use", meaning: fmt.Sprintf("above %g at some time", threshold)}}, uses
}
