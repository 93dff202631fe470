// Package rule finds the channels that vary together, and rules between their states.
//
// Time is cut into windows, and each channel gets a named state in each: its value, whether it
// was used, or the shape of its curve. Apriori finds the states that often coincide, and those
// that chance and shorter rules cannot explain become rules.
package rule

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/apriori"
	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 2

const (
	mostRules    = 1000
	mostChannels = 1000
	// mostWindows is half a year of minutes, or 34 years of hours.
	mostWindows = 300_000
	// mostCells bounds the windows of all channels together.
	mostCells = 30_000_000
)

const tooFewChannels = "rules need two channels whose state changes from one window to another"

// Mine finds the groups and rules in the window's dates.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	r := &Result{Groups: [][]string{}, GroupSupport: []float64{}, Rules: []Rule{}, Channels: []Channel{}, WindowMinutes: s.minutes()}
	if len(home.Channels) > mostChannels {
		r.Reason = fmt.Sprintf("there are %d channels and the limit is %d: choose some with --channel", len(home.Channels), mostChannels)
		return r, nil
	}
	t, err := newStateTable(home, window.Dates, s)
	if err != nil {
		return nil, err
	}
	r.Channels, r.Windows = t.channels, t.known.Count()
	if len(t.columns) < 2 {
		r.Reason = tooFewChannels
		return r, nil
	}
	found, conditions, err := search(t.columns, r.Windows, s)
	if err != nil {
		return nil, err
	}
	r.MaxConditions, r.MoreRules = conditions, max(0, len(found)-mostRules)
	for _, f := range found[:len(found)-r.MoreRules] {
		r.Rules = append(r.Rules, f.rule(r.Windows))
	}
	r.addGroups(t)
	switch {
	case conditions == 0:
		r.Reason = "there are too many states to compare: choose some channels with --channel"
	case len(found) == 0:
		r.Reason = fmt.Sprintf("in %d windows, no channel's state tells another's reliably and beyond chance", r.Windows)
	}
	return r, nil
}

func (r *Result) addGroups(t *stateTable) {
	windowsOf := func(columns []*column) (windows int) {
		for _, c := range columns {
			windows += c.known.Count()
		}
		return windows
	}
	for _, group := range groupsOf(t.columns, t.windows) {
		var names []string
		for _, c := range group {
			names = append(names, c.name)
		}
		r.Groups = append(r.Groups, names)
		r.GroupSupport = append(r.GroupSupport, share(windowsOf(group), windowsOf(t.columns)))
	}
}

func (f finding) rule(windows int) Rule {
	r := Rule{
		If: map[string]string{}, Then: map[string]string{f.result.column.name: f.result.name},
		Support: share(f.both, windows), Confidence: rounded(f.confidence), Lift: rounded(f.lift), Windows: f.both,
	}
	for _, s := range f.conditions {
		r.If[s.column.name] = s.name
	}
	return r
}

func rounded(x float64) float64 { return math.Round(x*1e5) / 1e5 }

func share(part, whole int) float64 { return rounded(float64(part) / float64(max(1, whole))) }

// stateTable is a home as a state for each channel and window.
type stateTable struct {
	windows  int
	known    apriori.Bitset // the windows in which some channel has data
	columns  []*column      // the channels that can be in a rule
	channels []Channel      // all of them, described
}

func newStateTable(home *timeline.Home, dates timeline.Dates, s Settings) (*stateTable, error) {
	windows := dates.Len() * (minutesInDay / s.minutes())
	if limit := min(mostWindows, mostCells/max(1, len(home.Channels))); windows > limit {
		return nil, fmt.Errorf("that is %d windows, and the limit for %d channels is %d: raise --window-minutes or lower --days", windows, len(home.Channels), limit)
	}
	maker := stateMaker{grid: newGrid(home, dates, s.minutes()), settings: s}
	t := &stateTable{windows: maker.len(), known: apriori.NewBitset(maker.len()), channels: []Channel{}}
	if t.windows == 0 {
		return t, nil
	}
	var switches []*timeline.Channel
	for i := range home.Channels {
		c := &home.Channels[i]
		if c.Name == timeline.Labels {
			continue
		}
		if c.Kind == timeline.Switch {
			if twin := slices.IndexFunc(switches, func(other *timeline.Channel) bool { return maker.sameUses(c, other) }); twin >= 0 {
				t.channels = append(t.channels, Channel{Channel: c.Name, States: []State{}, SameAs: switches[twin].Name})
				continue
			}
			switches = append(switches, c)
		}
		col := maker.column(c)
		for word, known := range col.known {
			t.known[word] |= known
		}
		if t.channels = append(t.channels, col.describe()); len(col.states) > 1 {
			t.columns = append(t.columns, col)
		}
	}
	return t, nil
}

func (c *column) describe() Channel {
	described, known := Channel{Channel: c.name, States: []State{}}, c.known.Count()
	noise := known
	for _, s := range c.states {
		described.States = append(described.States, State{s.name, share(s.count, known), s.meaning})
		noise -= s.count
	}
	described.Noise = share(noise, known)
	return described
}

// sameUses reports whether nine in ten of two switches' uses start and end within a second of
// each other. They are then two reports of one door, and their agreement is no finding.
func (g grid) sameUses(one, other *timeline.Channel) bool {
	a, b := g.usesWithin(one.Uses), g.usesWithin(other.Uses)
	if min(len(a), len(b)) < minWindows {
		return false
	}
	near := func(x, y timeline.Instant) bool { return x.Sub(y).Abs() <= time.Second }
	spare := (len(a) + len(b)) / 10
	for len(a) > 0 && len(b) > 0 && spare >= 0 {
		switch {
		case near(a[0].Start, b[0].Start) && near(a[0].End, b[0].End):
			a, b = a[1:], b[1:]
		case a[0].Start < b[0].Start:
			a, spare = a[1:], spare-1
		default:
			b, spare = b[1:], spare-1
		}
	}
	return spare >= len(a)+len(b)
}
