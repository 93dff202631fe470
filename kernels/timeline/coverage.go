package timeline

import (
	"math"
	"slices"
	"time"
)

// presence is when one channel was heard from.
type presence struct {
	dates  []Date  // with a row that observed something, in order
	blind  []Dates // on which the channel said that it did not know, or was stuck
	outage []Date  // on which a meter that is never zero read zero throughout
}

// sighting is what one row says about a channel's health.
type sighting uint8

const (
	seen sighting = iota
	unseen
	zeroed // seen, but the zero of a meter that is never zero
)

// presenceOf walks a series once, and sets the channel's Last and UsualSilence on the way.
// With no sightingOf, every row counts as seen.
func presenceOf(c *Channel, at []int64, sightingOf func(row int) sighting, wall *clock) (p presence) {
	var silences [3]int64 // the longest, in rising order
	var last, dayEnd int64
	p.dates = make([]Date, 0, min(int64(len(at)), 2+(at[len(at)-1]-at[0])/day))
	recent := at[len(at)-1] - 182*day
	date, blindSince, alive := Date(0), Date(0), true
	for i, t := range at {
		if t >= dayEnd {
			offset := wall.offsetAt(t)
			date = Date((t + offset) / day)
			dayEnd = min(int64(date+1)*day-offset, wall.to)
		}
		what := seen
		if sightingOf != nil {
			what = sightingOf(i)
		}
		if what == unseen {
			if blindSince == 0 {
				blindSince = date + 1
			}
			continue
		}
		if blindSince != 0 {
			p.blind, blindSince = append(p.blind, Dates{blindSince, date - 1}), 0
		}
		if n := len(p.dates); n == 0 || p.dates[n-1] < date {
			if !alive {
				p.outage = append(p.outage, p.dates[n-1])
			}
			p.dates, alive = append(p.dates, date), false
		}
		alive = alive || what == seen
		if t > recent && last != 0 && t-last > silences[0] {
			silences[0] = t - last
			slices.Sort(silences[:])
		}
		last = t
	}
	if !alive {
		p.outage = append(p.outage, p.dates[len(p.dates)-1])
	}
	if blindSince != 0 {
		p.blind = append(p.blind, Dates{blindSince, math.MaxInt32 - 1})
	}
	// In a long history the longest silences are a holiday and an outage, not the usual.
	c.Last, c.UsualSilence = Instant(last), time.Duration(silences[2-min(2, len(p.dates)/45)])
	return p
}

// stuckDates returns the dates on which a channel was on throughout, or kept saying on and never off.
func stuckDates(uses []Use, endsExpected bool, last Instant, wall *clock) (stuck []Dates) {
	for i := 0; i < len(uses); i++ {
		first := i
		for endsExpected && uses[i].End == 0 && i+1 < len(uses) {
			i++
		}
		end := uses[i].End
		if end == 0 && endsExpected {
			end = last.Add(24 * time.Hour) // the last date too has seen nothing else
		}
		// One lost "off" between two ordinary uses is no sign of a stuck sensor.
		lostOff := i == first+1 && uses[i].End != 0
		if !lostOff && end.Sub(uses[first].Start) > 48*time.Hour {
			stuck = append(stuck, Dates{uses[first].Wall.Date() + 1, wall.wall(int64(end)).Date() - 1})
		}
	}
	return stuck
}

// homeDates returns the dates on which the household sent something. When a meter is out, so
// is the whole logger, unless some channel saw a use that day.
func homeDates(channels []Channel, presences []presence) []Date {
	var dates []Date
	out := map[Date]bool{}
	for i, p := range presences {
		if channels[i].Name == Labels && len(channels) > 1 {
			continue
		}
		dates = append(dates, p.dates...)
		for _, d := range p.outage {
			out[d] = true
		}
	}
	slices.Sort(dates)
	dates = slices.Compact(dates)
	if len(out) == 0 {
		return dates
	}
	for _, c := range channels {
		for _, u := range c.Uses {
			delete(out, u.Wall.Date())
		}
	}
	return slices.DeleteFunc(dates, func(d Date) bool { return out[d] })
}

// covered returns the household's dates from the channel's first on, less those on which the
// channel was blind, out or dead.
func (p presence) covered(home []Date) (covered []Dates) {
	if len(p.dates) == 0 {
		return nil
	}
	from, _ := slices.BinarySearch(home, p.dates[0])
	home = home[from:]
	drop := make([]bool, len(home))
	dropAll := func(s Dates) {
		for i, _ := slices.BinarySearch(home, s.From); i < len(home) && home[i] <= s.To; i++ {
			drop[i] = true
		}
	}
	for _, s := range slices.Concat(p.blind, p.deadSpells(home)) {
		dropAll(s)
	}
	for _, d := range p.outage {
		dropAll(Dates{d, d})
	}
	for i, d := range home {
		if n := len(covered); !drop[i] && n > 0 && covered[n-1].To == d-1 {
			covered[n-1].To = d
		} else if !drop[i] {
			covered = append(covered, Dates{d, d})
		}
	}
	return covered
}

// deadSpells returns the silences that are too long to be chance, given how often the channel
// otherwise lets one of the household's dates pass without a row.
func (p presence) deadSpells(home []Date) (dead []Dates) {
	type silence struct {
		Dates
		length int
	}
	var silences []silence
	silent, own, heard := 0, p.dates, true
	for _, d := range home {
		for len(own) > 0 && own[0] < d {
			own = own[1:]
		}
		if len(own) > 0 && own[0] == d {
			heard = true
			continue
		}
		if heard {
			silences, heard = append(silences, silence{Dates: Dates{From: d}}), false
		}
		s := &silences[len(silences)-1]
		s.To, s.length, silent = d, s.length+1, silent+1
	}
	// Longest first, so that one dead month does not make a dead week look ordinary.
	slices.SortStableFunc(silences, func(a, b silence) int { return b.length - a.length })
	dates := len(home)
	for _, s := range silences {
		silent, dates = silent-s.length, dates-s.length
		chance := float64(silent+1) / float64(dates+2)
		if s.length < 3 || math.Pow(chance, float64(s.length)) > 1e-4 {
			break
		}
		dead = append(dead, s.Dates)
	}
	return dead
}
