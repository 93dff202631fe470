package synth

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Home is one household's habits.
type Home struct {
	Kind     string // a word for the kind of home, if it has one
	Channels []Channel
}

// Draw makes a Home the model of a fleet whose households all have its habits.
func (h Home) Draw(*rand.Rand, int, timeline.Dates) Home { return h }

// Channel is the habits that one sensor sees. Channels whose routines have the same weights follow
// the same routine on each day.
type Channel struct {
	Name     string
	On, Off  string        // the values that begin and end a use
	Duration time.Duration // the median length of a use
	Spread   float64       // the standard deviation of the logarithm of that length
	Routines []Routine
	Silent   []timeline.Dates // when the sensor sends nothing

	Every time.Duration // if set, a machine works it: a use begins this often, whatever the routines
	Meter *Meter        // if set, the uses are not written, but add to its readings
}

// Routine is a kind of day. One with no periods is a day with no routine.
type Routine struct {
	Weekdays [7]float64     // its weight against the other routines on each weekday, Monday first
	During   timeline.Dates // when it is followed; zero means always
	Moved    bool           // it is the routine before it at other times, and the truth counts the two as one
	Periods  []Period
	Strays   [24]float64 // the mean number of uses in each hour, apart from those of the periods
}

// Period is an active period.
type Period struct {
	Start   time.Duration // its usual start after midnight; from 24 hours on, it is in the night after
	Length  time.Duration
	Delta   time.Duration // the width of the window, centred on Start, in which it begins
	Missing float64       // the chance that it does not happen
	Uses    float64       // its mean number of uses when it does; there is at least one
}

// opening is a use: when it begins on the wall clock, and for how many seconds.
type opening struct {
	at      timeline.Wall
	seconds int64
}

// live draws each channel's uses, in no order.
func (h Home) live(random *rand.Rand, dates timeline.Dates) (openings [][]opening, days []Day) {
	lots := make([]float64, dates.Len())
	for i := range lots {
		lots[i] = random.Float64()
	}
	for _, c := range h.Channels {
		s := sensor{Channel: c, random: random, dates: dates}
		for i, lot := range lots {
			date := dates.From + timeline.Date(i)
			if r := c.routineOn(date, lot); r >= 0 && s.follow(&c.Routines[r], date) {
				for r > 0 && c.Routines[r].Moved {
					r--
				}
				days = append(days, Day{c.Name, date, r})
			}
		}
		if c.Every > 0 {
			s.cycle()
		}
		openings = append(openings, s.uses)
	}
	return openings, days
}

// sensor collects the uses that a channel records.
type sensor struct {
	Channel
	random *rand.Rand
	dates  timeline.Dates
	uses   []opening
}

// follow draws a day's uses, and reports whether any of a period was recorded.
func (s *sensor) follow(r *Routine, date timeline.Date) bool {
	random := s.random
	// A Poisson process: the gaps between uses are exponential in the running total of the rate.
	gap := random.ExpFloat64()
	for hour, rate := range r.Strays {
		for ; gap < rate; gap += random.ExpFloat64() {
			s.record(date, (float64(hour)+gap/rate)*3600)
		}
		gap -= rate
	}
	strays := len(s.uses)
	for _, p := range r.Periods {
		if random.Float64() < p.Missing {
			continue
		}
		begin := p.Start.Seconds() + (random.Float64()-0.5)*p.Delta.Seconds()
		for left := max(p.Uses-1, 0); left >= 0; left -= random.ExpFloat64() {
			s.record(date, begin+random.Float64()*p.Length.Seconds())
		}
	}
	return len(s.uses) > strays
}

// cycle draws a machine's uses, which keep to their beat within a tenth.
func (s *sensor) cycle() {
	for second := 0.0; second < float64(s.dates.Len()*timeline.DaySeconds); {
		second += s.Every.Seconds() * (0.9 + 0.2*s.random.Float64())
		s.record(s.dates.From, second)
	}
}

func (s *sensor) record(date timeline.Date, second float64) {
	at := date.Midnight() + timeline.Wall(second)
	holds := func(dates timeline.Dates) bool { return dates.Holds(at.Date()) }
	if holds(s.dates) && !slices.ContainsFunc(s.Silent, holds) {
		length := s.Duration.Seconds() * math.Exp(s.Spread*s.random.NormFloat64())
		s.uses = append(s.uses, opening{at, int64(max(1, min(math.Round(length), timeline.DaySeconds)))})
	}
}

// routineOn returns the routine that a lot from 0 to 1 picks for the date, or -1.
func (c *Channel) routineOn(date timeline.Date, lot float64) int {
	weight := func(r *Routine) float64 {
		if r.During != (timeline.Dates{}) && !r.During.Holds(date) {
			return 0
		}
		return r.Weekdays[date.Weekday()]
	}
	total := 0.0
	for i := range c.Routines {
		total += weight(&c.Routines[i])
	}
	lot *= total
	for i := range c.Routines {
		if lot -= weight(&c.Routines[i]); lot < 0 {
			return i
		}
	}
	return -1
}

// row is one end of a use, at a Unix time.
type row struct {
	at      int64
	channel uint16
	value   uint32
}

// write adds an on and an off row for each use. A use ends early if the next begins, or the log
// ends, before its time is up.
func (h Home) write(log *timeline.Log, openings [][]opening, dates timeline.Dates, clock clock, random *rand.Rand) {
	end := clock.instant((dates.To + 1).Midnight())
	var rows []row
	var keys []int64
	for i, uses := range openings {
		c := &h.Channels[i]
		if c.Meter != nil {
			rows = append(rows, c.Meter.readings(log, c.Name, uses, dates, clock, random)...)
			continue
		}
		if len(uses) == 0 {
			continue
		}
		channel, on, off := uint16(log.Channels.Code(c.Name)), log.Values.Code(c.On), log.Values.Code(c.Off)
		// Whole numbers sort several times faster than structs, and a length fits in 17 bits.
		const lengthBits = 17
		keys = keys[:0]
		for _, use := range uses {
			keys = append(keys, clock.instant(use.at)<<lengthBits|use.seconds)
		}
		slices.Sort(keys)
		rows = slices.Grow(rows, 2*len(keys))
		for k, key := range keys {
			from, next := key>>lengthBits, end
			if k+1 < len(keys) {
				next = keys[k+1] >> lengthBits
			}
			if until := min(from+key&(1<<lengthBits-1), next-1); until > from {
				rows = append(rows, row{from, channel, on}, row{until, channel, off})
			}
		}
	}
	if len(openings) > 1 {
		slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.channel, b.channel)) })
	}
	n := len(rows)
	log.Time, log.Offset = make([]int64, n), make([]timeline.Offset, n)
	log.Channel, log.Value = make([]uint16, n), make([]uint32, n)
	for i, r := range rows {
		log.Time[i], log.Offset[i] = r.at*int64(time.Second), timeline.Offset(clock.offsetAt(r.at)/60)
		log.Channel[i], log.Value[i] = r.channel, r.value
	}
}
