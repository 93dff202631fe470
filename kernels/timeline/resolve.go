package timeline

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Resolve reads a log as a home whose days are cut in zone. Times that were written without an
// offset are read on the clock of written. The zones named in s are the caller's to load. The
// home shares memory with the log, which must not change afterwards.
func Resolve(log *Log, zone, written *time.Location, s Settings) *Home {
	times, ends := instantsOf(log, written)
	wall := &clock{zone: zone}
	var channels []Channel
	var presences []presence
	states := make([]class, len(log.Values.Words))
	for code, rows := range splitByChannel(log, times, ends, s.IgnoreValue) {
		if len(rows.at) == 0 {
			continue
		}
		c := Channel{Name: log.Channels.Words[code], Rows: len(rows.at)}
		if strings.EqualFold(c.Name, Labels) {
			c.Name = Labels
		}
		presences = append(presences, c.read(&rows, s, states, wall))
		channels = append(channels, c)
	}

	// Channels that were not asked for still tell which days the household was heard on.
	home := &Home{Name: log.Household, Zone: zone}
	dates := homeDates(channels, presences)
	for i, c := range channels {
		switch {
		case c.Meter != nil:
			c.Covered = c.Meter.covered()
		case c.Name == Labels:
			c.Covered = presences[i].covered(presences[i].dates)
		default:
			c.Covered = presences[i].covered(dates)
		}
		if c.Name == Labels || s.selects(c.Name) {
			home.Channels = append(home.Channels, c)
		}
	}
	slices.SortFunc(home.Channels, func(a, b Channel) int { return strings.Compare(a.Name, b.Name) })
	if len(dates) > 0 {
		home.Heard = Dates{dates[0], dates[len(dates)-1]}
	}
	return home
}

// read fills in everything about the channel but its coverage. states is scratch space with a
// zero for each of the log's values.
func (c *Channel) read(rows *series, s Settings, states []class, wall *clock) presence {
	count := rows.census()
	onValue, _ := forChannel(s.On, c.Name)
	threshold, hasThreshold := forChannel(s.Threshold, c.Name)
	c.Kind, _ = forChannel(s.Kind, c.Name)
	c.Kind = Kind(strings.ToLower(string(c.Kind)))
	guessed := c.Kind == "" && !hasThreshold
	switch {
	case c.Kind != "":
	case hasThreshold:
		c.Kind = Level
	case onValue != "":
		c.Kind = Switch
	case c.Name == Labels:
		c.Kind = Category
	default:
		c.Kind = count.kind(rows, c.Name)
	}

	var samples func() []Sample
	var sightingOf func(row int) sighting
	endsExpected := false
	switch c.Kind {
	case Switch:
		r := newSwitchReader(rows, count, onValue, states)
		uses := r.uses(max(count.rows[on], count.rows[empty]))
		c.Uses, c.Values, endsExpected = uses, []string{"off", "on"}, !r.instants
		samples = func() []Sample {
			return newSwitchReader(rows, count, onValue, make([]class, len(rows.words))).samples(uses)
		}
		if count.rows[on]+count.rows[off] < c.Rows {
			sightingOf = func(row int) sighting { return seenIf(r.state(row) != unobserved) }
		}
		defer clear(states)
	case Category:
		uses, values := categoryUses(rows)
		c.Uses, c.Values = uses, values
		samples = func() []Sample { return categorySamples(uses) }
		sightingOf = func(row int) sighting { return seenIf(rows.meaning(row).observed()) }
	default:
		g := newGauge(rows)
		c.Threshold = threshold
		c.readNumbers(g, guessed, hasThreshold, wall)
		samples, endsExpected = g.samples, c.Kind == Level
		sightingOf = func(row int) sighting {
			// A meter judges its own zeros: a day on which no water ran is a day with data.
			if x := g.number(row); x != 0 || !g.neverZero || c.Meter != nil && !c.Meter.zeroIsOutage {
				return seenIf(x == x)
			}
			return zeroed
		}
	}
	c.samples = sync.OnceValue(samples)
	for i := range c.Uses {
		c.Uses[i].Wall = wall.wall(int64(c.Uses[i].Start))
	}
	automatic, given := forChannel(s.Automatic, c.Name)
	c.Automatic = automatic || !given && c.Name != Labels && runsByItself(c.Uses, count.rows[on] > 0 && !endsExpected)
	p := presenceOf(c, rows.at, sightingOf, wall)
	if c.Kind != Category {
		p.blind = append(p.blind, stuckDates(c.Uses, endsExpected, c.Last, wall)...)
	}
	return p
}

// readNumbers tells amounts, levels and readings apart if the kind was only guessed, and reads
// the channel as what it is.
func (c *Channel) readNumbers(g *gauge, guessed, hasThreshold bool, wall *clock) {
	name := readName(c.Name)
	bursts := true
	if c.Kind == Level && !hasThreshold {
		c.Threshold, bursts = g.threshold()
	}
	switch {
	case !guessed:
	case name.measuresSomethingElse:
		c.Kind = Reading
	case g.isMeter(name, bursts):
		c.Kind = Amount
	case !bursts:
		c.Kind = Reading
	}
	if c.Kind == Level {
		c.Uses = g.uses(c.Threshold)
		return
	}
	c.Threshold = 0
	if c.Kind == Amount {
		c.Meter = g.meter(name, wall)
	}
}

func seenIf(observed bool) sighting {
	if observed {
		return seen
	}
	return unseen
}

// kind guesses from the values. Level stands for any numbers: readNumbers tells those apart.
// An odd "error" or "tamper" among them does not change the kind.
func (c census) kind(rows *series, name string) Kind {
	observed := c.observed()
	odd := observed / 10
	if c.rows[on] > 0 && c.rows[off] > 0 {
		odd = max(odd, 1)
	}
	switch {
	case c.rows[text] > odd || c.subjects:
		return Category
	case c.rows[numeric] > 0 && 2*c.numbers > observed && (rows.end == nil || rows.tiles()):
		return Level
	case 2*c.numbers > observed && rows.end == nil && readName(name).unit != "":
		return Level // a meter that has read only 0 and 1
	}
	return Switch
}
