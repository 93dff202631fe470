package timeline

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Meter is what an Amount channel measured.
type Meter struct {
	Unit     string // such as "kWh"; empty if the channel's name does not say
	Supply   Supply
	Interval time.Duration // the usual time between readings
	Total    float64       // over the whole history, with what passed during a running meter's gaps
	Portions []Portion     // in time order; the time between them was not observed

	WholeHouse bool // it includes whatever the home's other meters of this supply measure
	Outgoing   bool // it measures what the home exports or generates, not what it uses

	zeroIsOutage bool
}

// Portion is the amount that passed in one stretch of time.
type Portion struct {
	Wall    Wall // its start
	Seconds int32
	Amount  float32
}

// PortionsIn returns the portions that begin on the given dates, after the one before them, which
// may reach into them. It shares the meter's memory.
func (m *Meter) PortionsIn(dates Dates) []Portion {
	first := func(d Date) int {
		i, _ := slices.BinarySearchFunc(m.Portions, d, func(p Portion, d Date) int { return cmp.Compare(p.Wall.Date(), d) })
		return i
	}
	from := max(0, first(dates.From)-1)
	return m.Portions[from:max(from, first(dates.To+1))]
}

// covered returns the dates on which the meter observed at least a third of what it usually
// does. A tariff register may have rows for its own hours only.
func (m *Meter) covered() (covered []Dates) {
	type observation struct {
		date    Date
		seconds Wall
		flowed  bool
	}
	var days []observation
	for _, p := range m.Portions {
		for from, end := p.Wall, p.Wall+Wall(p.Seconds); from < end; {
			date := from.Date()
			if len(days) == 0 || days[len(days)-1].date < date {
				days = append(days, observation{date: date})
			}
			to, today := min(end, (date+1).Midnight()), &days[len(days)-1]
			today.seconds += to - from
			today.flowed = today.flowed || p.Amount != 0
			from = to
		}
	}
	if len(days) == 0 {
		return nil
	}
	seconds := make([]Wall, len(days))
	for i, d := range days {
		seconds[i] = min(d.seconds, DaySeconds)
	}
	slices.Sort(seconds)
	usual := seconds[len(seconds)/2]
	for _, d := range days {
		if 3*d.seconds < usual || m.zeroIsOutage && !d.flowed {
			continue
		}
		if n := len(covered); n > 0 && covered[n-1].To == d.date-1 {
			covered[n-1].To = d.date
		} else {
			covered = append(covered, Dates{d.date, d.date})
		}
	}
	return covered
}

const (
	minute = 60 * second
	hour   = 60 * minute
	// billingInterval is the shortest interval in which utilities commonly publish readings.
	billingInterval = 15 * minute
)

// isMeter reports whether the numbers measure a supply, rather than one appliance's power or the
// surroundings. bursts says whether they idle and burst as a plug's watts do.
func (g *gauge) isMeter(name nameHints, bursts bool) bool {
	interval, regular := g.spacing()
	billed := regular && interval >= billingInterval && interval%billingInterval == 0
	switch {
	case len(g.at) < 2:
		return false
	case name.unit != "" || name.mains:
		return true
	case name.power:
		return g.drawsLikeAHouse(g.wattsPerUnit(name)) || !bursts && g.jumps()
	case name.quantity && regular && (g.top < 50 || name.supply == Water):
		return true // too small for watts: a plug's "current consumption" is power
	case name.quantity || name.supply != "":
		return billed || g.counts() || g.drawsLikeAHouse(1) // "water heater" can be a plug, but then it reports often
	case billed:
		return g.counts() || g.jumps()
	}
	return g.drawsLikeAHouse(1)
}

// spacing returns the usual time between rows, and whether most rows keep to it.
func (g *gauge) spacing() (interval int64, regular bool) {
	const sampled = 201
	gaps := make([]int64, 0, 2*sampled)
	for i := 1; i < len(g.at); i += max(1, len(g.at)/sampled) {
		gaps = append(gaps, g.at[i]-g.at[i-1])
	}
	if len(gaps) == 0 {
		return hour, false
	}
	slices.Sort(gaps)
	interval = max(second, gaps[(len(gaps)-1)/2])
	if interval > 2*minute { // loggers are a few seconds early or late
		interval = (interval + minute/2) / minute * minute
	}
	onTime := 0
	for _, gap := range gaps {
		if abs(gap-interval) <= interval/20 {
			onTime++
		}
	}
	return interval, 4*onTime >= 3*len(gaps)
}

// jumps reports whether the values change from row to row by a good part of their size, and are
// not negative. Consumption does; a temperature does not.
func (g *gauge) jumps() bool {
	var steps, sum float64
	last := math.NaN()
	for i := range g.at {
		x := g.number(i)
		if x != x || x == 0 && g.neverZero {
			continue
		}
		if last == last {
			steps, sum = steps+math.Abs(x-last), sum+x
		}
		last = x
	}
	return steps > sum/5 && g.bottom > -g.top/50
}

// drawsLikeAHouse reports whether the numbers, taken as power, have a base load that is more than
// any appliance's standby, and peaks of a kettle or an oven far above it.
func (g *gauge) drawsLikeAHouse(wattsPerUnit float64) bool {
	const baseWatts, peakWatts = 25, 1000
	top := g.top * wattsPerUnit
	var all, idle, low float64
	for i := range g.at {
		x := g.number(i)
		if x != x || x == 0 && g.neverZero {
			continue
		}
		held := min(g.held(i), 3600)
		all += held
		if watts := x * wattsPerUnit; watts < baseWatts {
			idle += held
		} else if watts < top/5 {
			low += held
		}
	}
	return top >= peakWatts && idle < all/20 && low > all/2
}

// wattsPerUnit tells watts from kilowatts by their size if the name does not: no house draws 50 kW.
func (g *gauge) wattsPerUnit(name nameHints) float64 {
	switch {
	case name.watts > 0:
		return name.watts
	case g.top < 50:
		return 1000
	}
	return 1
}

// meter reads the numbers as a running total, as power, or as a quantity for each interval.
func (g *gauge) meter(name nameHints, wall *clock) *Meter {
	interval, _ := g.spacing()
	r := meterReader{gauge: g, interval: interval, wall: wall, Meter: &Meter{
		Unit: name.unit, Supply: name.supply, Interval: time.Duration(interval), Portions: make([]Portion, 0, len(g.at)),
		WholeHouse: name.wholeHouse, Outgoing: name.outgoing,
	}}
	// Numbers in the hundreds that come every minute or so, under no unit of quantity, are watts.
	unnamedWatts := name.unit == "" && interval < billingInterval && g.top >= 100 && name.supply != Water && name.supply != Gas
	switch {
	case !name.power && g.counts():
		r.readRunningTotal()
	case name.power || unnamedWatts:
		r.Unit, r.Supply, r.zeroIsOutage = "kWh", Electricity, g.neverZero
		r.WholeHouse = r.WholeHouse || !r.Outgoing && g.drawsLikeAHouse(g.wattsPerUnit(name))
		r.readPower(g.wattsPerUnit(name))
	default:
		r.zeroIsOutage = g.neverZero && name.supply != Water && name.supply != Gas
		r.readIntervals()
	}
	return r.Meter
}
