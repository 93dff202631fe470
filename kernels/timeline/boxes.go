package timeline

import (
	"cmp"
	"slices"
)

// latestDayStart is the last hour at which a routine's day may start.
const latestDayStart = 5

// QuietestHour returns the hour from 0 to 5 at which a day is best cut: the one with the fewest
// uses in the hour on either side. The earliest of equals wins, so a meter's day is that of its bill.
func QuietestHour(channels []*Channel, dates Dates) int {
	var hours [24]int
	for _, c := range channels {
		uses := c.UsesIn(dates)
		for i := range uses {
			hours[uses[i].Wall.Clock()/3600]++
		}
	}
	around := func(h int) int { return hours[(h+23)%24] + hours[h] }
	best := 0
	for h := 1; h <= latestDayStart; h++ {
		if around(h) < around(best) {
			best = h
		}
	}
	return best
}

// UsesIn returns the uses that begin on the given dates. It shares the channel's memory.
func (c *Channel) UsesIn(dates Dates) []Use {
	first := func(d Date) int {
		i, _ := slices.BinarySearchFunc(c.Uses, d, func(u Use, d Date) int { return cmp.Compare(u.Wall.Date(), d) })
		return i
	}
	from := first(dates.From)
	return c.Uses[from:max(from, first(dates.To+1))]
}

// Boxes are a channel's time boxes: equal stretches of wall-clock time that have data and are over.
type Boxes struct {
	Length int    // of each box, in seconds
	Starts []Wall // in order; boxes without data are left out

	uses   []Use
	bounds [][2]int32 // of each box's uses
}

// Boxes cuts the window into boxes of length seconds, from startHour on its first date. Boxes of
// whole weeks start on Mondays. A box is kept if the channel has data on the date of each day in it.
func (c *Channel) Boxes(window Window, startHour, length int) Boxes {
	b := Boxes{Length: length, uses: c.UsesIn(Dates{window.From, window.To + 1})}
	if len(c.Covered) == 0 {
		return b
	}
	first, shift := window.From, Wall(startHour*3600)
	if length%(7*DaySeconds) == 0 {
		first += Date((7 - first.Weekday()) % 7)
	}
	origin, step := first.Midnight()+shift, Wall(length)
	b.Starts = make([]Wall, 0, window.Len()*DaySeconds/length)
	for _, run := range c.Covered {
		from := max(run.From.Midnight()+shift, origin)
		until := min((min(run.To, window.To)+1).Midnight()+shift, window.Now)
		for at := origin + (from-origin+step-1)/step*step; at+step <= until; at += step {
			b.Starts = append(b.Starts, at)
		}
	}
	b.bounds = make([][2]int32, len(b.Starts))
	i := 0
	for box, start := range b.Starts {
		for edge, at := range [2]Wall{start, start + step} {
			for i < len(b.uses) && b.uses[i].Wall < at {
				i++
			}
			b.bounds[box][edge] = int32(i)
		}
	}
	return b
}

// Len returns the number of boxes.
func (b Boxes) Len() int { return len(b.Starts) }

// Uses returns the uses that begin in a box. It shares the channel's memory.
func (b Boxes) Uses(box int) []Use { return b.uses[b.bounds[box][0]:b.bounds[box][1]] }

// Each calls visit for every use that begins in a box, in order, with the seconds from the box's
// start to the use's.
func (b Boxes) Each(visit func(box, second int, use *Use)) {
	for box, start := range b.Starts {
		for i, uses := 0, b.Uses(box); i < len(uses); i++ {
			// A use in autumn's repeated hour can show a time before its box began.
			visit(box, int(max(uses[i].Wall-start, 0)), &uses[i])
		}
	}
}

// Occupy cuts each box into bins, and adds to dst[bin*stride+box] the share of the bin that was
// in use: the box's 0/1 signal, averaged. A use with no known end lasts one second.
func (b Boxes) Occupy(dst []float32, bins, stride int) {
	width := float64(b.Length) / float64(bins)
	b.Each(func(box, second int, use *Use) {
		from := b.Starts[box] + Wall(second)
		until := from + 1
		if use.End != 0 {
			until = max(until, from+Wall(use.End.Sub(use.Start).Seconds()))
		}
		for ; box < len(b.Starts) && b.Starts[box] < until; box++ {
			begin := float64(max(from-b.Starts[box], 0)) / width
			end := min(float64(until-b.Starts[box])/width, float64(bins))
			for bin := int(begin); float64(bin) < end; bin++ {
				cell := &dst[bin*stride+box]
				*cell = min(1, *cell+float32(min(end, float64(bin+1))-max(begin, float64(bin))))
			}
		}
	})
}
