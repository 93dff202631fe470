package routine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/kernels/wavelet"
)

// A day is cut three ways: into slots for clock times, into Bins for likelihoods and profiles,
// and into hours by the wavelet transform.
const (
	slotMinutes = 5
	slots       = dayMinutes / slotMinutes
	binSlots    = slots / Bins
	hours       = 24
	hourBins    = Bins / hours
	hourSlots   = slots / hours
)

// mark is a slot in which uses began.
type mark struct{ slot, uses uint16 }

// days are one channel's days with data. A day is known by its index in dates.
type days struct {
	start    int // the hour at which a day starts
	dates    []timeline.Date
	weekdays []uint8
	uses     []int32  // on each day
	hours    []uint32 // a bit for each hour of the day that had a use
	marks    []mark   // day by day
	first    []int32  // each day's first mark, and then the number of marks

	total, busyHours int // the uses, and the hours with any, over all days

	// One lane a day.
	bins     lanes.Matrix // how busy each quarter of an hour was
	features lanes.Matrix // the square roots of their approximation band, a row an hour

	transform wavelet.Transform
}

// fullBin is the most that a slot or a quarter of an hour counts for: a second use adds a half, and
// more add nothing. So one frantic quarter cannot outweigh the rest of its day.
const fullBin = 1.5

// weights is what so many uses count for.
var weights = [8]float32{0, 1, fullBin, fullBin, fullBin, fullBin, fullBin, fullBin}

// gather reads a channel's boxes, which must be days.
func (d *days) gather(boxes timeline.Boxes, start int) {
	n := boxes.Len()
	d.start, d.marks, d.total, d.busyHours = start, d.marks[:0], 0, 0
	d.dates, d.weekdays, d.hours = resized(d.dates, n), resized(d.weekdays, n), resized(d.hours, n)
	d.uses, d.first = resized(d.uses, n), resized(d.first, n+1)
	d.bins.Reset(Bins, n)
	for day, at := range boxes.Starts {
		d.dates[day] = at.Date()
		d.weekdays[day] = uint8(d.dates[day].Weekday())
		d.add(day, boxes.Uses(day), at)
		var busy uint32
		var uses [Bins]uint8
		bins, stride := d.bins.Data[day:], d.bins.Stride
		for _, m := range d.of(day) {
			bin := m.slot / binSlots
			uses[bin] += uint8(min(uint32(m.uses), 2))
			bins[int(bin)*stride], busy = weights[uses[bin]%8], busy|1<<(bin/hourBins)
		}
		d.hours[day], d.busyHours = busy, d.busyHours+bits.OnesCount32(busy)
	}
	d.features.Reshape(hours, n)
	d.transform.Wavelet, d.transform.Levels = wavelet.Haar, 2
	d.transform.Forward(d.features, d.bins)
	lanes.Sqrt(d.features)
}

// add appends the marks of the day that starts at the given time.
func (d *days) add(day int, uses []timeline.Use, start timeline.Wall) {
	marks, last, ordered := d.marks, -1, true
	for i := range uses {
		slot := int(min(uint64(max(uses[i].Wall-start, 0))/(slotMinutes*60), slots-1))
		if slot == last {
			m := &marks[len(marks)-1]
			m.uses = min(m.uses, math.MaxUint16-1) + 1
			continue
		}
		ordered = ordered && slot > last
		marks, last = append(marks, mark{uint16(slot), 1}), slot
	}
	if !ordered { // the clock went back in autumn
		slices.SortStableFunc(marks[len(d.marks):], func(a, b mark) int { return int(a.slot) - int(b.slot) })
	}
	d.total += len(uses)
	d.marks, d.uses[day], d.first[day+1] = marks, int32(len(uses)), int32(len(marks))
}

// of returns a day's marks, in order.
func (d *days) of(day int) []mark { return d.marks[d.first[day]:d.first[day+1]] }

// clock returns the time of day at which a slot begins.
func (d *days) clock(slot int) Clock { return Clock((d.start*60 + slot*slotMinutes) % dayMinutes) }

// datesOf returns the dates of some days.
func (d *days) datesOf(some []int) []timeline.Date {
	dates := make([]timeline.Date, len(some))
	for i, day := range some {
		dates[i] = d.dates[day]
	}
	return dates
}

// gaps returns the dates of the window that are over and have no data.
func (d *days) gaps(window timeline.Window) []timeline.Dates {
	gaps, next := []timeline.Dates{}, window.From
	for _, date := range d.dates {
		if date > next {
			gaps = append(gaps, timeline.Dates{From: next, To: date - 1})
		}
		next = date + 1
	}
	if last := min(window.To, (window.Now-timeline.Wall(d.start*3600)).Date()-1); next <= last {
		gaps = append(gaps, timeline.Dates{From: next, To: last})
	}
	return gaps
}

// Day is one day with data, as the default method sees it.
type Day struct {
	Date     timeline.Date
	Features []float32 // the wavelet features that are clustered
}

// Features returns a channel's days in order, for pictures. The channel may be WholeHome, and
// start is the result's DayStart.
func Features(home *timeline.Home, window timeline.Window, channel string, start Clock) []Day {
	var d days
	d.gather(DayBoxes(home, window, channel, start), int(start)/60)
	list := make([]Day, len(d.dates))
	for i, date := range d.dates {
		list[i] = Day{date, d.features.Lane(make([]float32, 0, hours), i)}
	}
	return list
}

// resized returns n zeros, in s's memory if that is large enough.
func resized[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// blur smooths a day's values in place, around the clock. Each pass reaches one value further.
func blur(x []float32, passes int) {
	for range passes {
		first, last := x[0], len(x)-1
		before, here := x[last], x[0]
		for i, after := range x[1:] {
			x[i], before, here = float32((before+after+(here+here))*0.25), here, after
		}
		x[last] = (before + first + (here + here)) * 0.25
	}
}

// sumBins adds up the bins of some days. It returns a 1 for each of them and a 0 for the others,
// in the memory of scratch.
func (d *days) sumBins(sums *[Bins]float32, some []int, scratch []float32) (members []float32) {
	members = resized(scratch, d.bins.Stride)
	for _, day := range some {
		members[day] = 1
	}
	lanes.Dots(sums[:], d.bins, members)
	return members
}

// histogram counts some days' uses in each slot, capped as in a bin.
func (d *days) histogram(some []int) (counts [slots]float32) {
	for _, day := range some {
		for _, m := range d.of(day) {
			counts[m.slot] += weights[min(uint32(m.uses), 2)]
		}
	}
	return counts
}

// burst returns the mean number of marks in an hour that has any.
func (d *days) burst() float32 { return max(1, ratio(len(d.marks), d.busyHours)) }
