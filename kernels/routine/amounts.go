package routine

import (
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

// addAmounts spreads meters' portions over the slots. Time that none of them observed gets the
// mean of the days that did.
func (d *days) addAmounts(meters []*timeline.Channel, interval time.Duration) {
	dates := timeline.Dates{From: d.dates[0], To: d.dates[len(d.dates)-1] + 1}
	d.grain = grainOf(meters[0].Meter.PortionsIn(dates), interval)
	d.cells.Reset(slots/d.grain, len(d.dates))
	d.observed.Reset(slots/d.grain, len(d.dates))
	for _, c := range meters {
		day := 0
		for _, p := range c.Meter.PortionsIn(dates) {
			for day+1 < len(d.dates) && d.startOf(day+1) <= p.Wall {
				day++
			}
			d.spread(p, day)
		}
	}
	for cell := range d.cells.Rows {
		amounts, observed := d.cells.Row(cell)[:len(d.dates)], d.observed.Row(cell)[:len(d.dates)]
		for day := range observed {
			observed[day] = min(observed[day], 1)
		}
		// A register may have no rows outside its own hours.
		if seen := f32.Sum(observed); 2*seen >= float32(len(observed)) {
			mean := f32.Sum(amounts) / seen
			for day, share := range observed {
				amounts[day] += float32((1 - share) * mean)
			}
		}
	}
	perHour := hourSlots / d.grain
	d.known.Reshape(hours, len(d.dates))
	lanes.Filter(d.known, d.observed, slices.Repeat([]float32{f32.Ratio(1, perHour)}, perHour), perHour-1, perHour, 1)
	for slot := range slots {
		cell := slot / d.grain
		lanes.WeightedSum(d.slots.Row(slot), d.cells.Slice(cell, cell+1), []float32{f32.Ratio(1, d.grain)})
	}
}

// grainOf returns the most slots, up to an hour's, that the readings are made of whole.
func grainOf(portions []timeline.Portion, interval time.Duration) int {
	for _, grain := range []int{hourSlots, hourSlots / 2, binSlots, 2} {
		seconds := grain * slotSeconds
		aligned := 0
		for _, p := range portions {
			if (p.Wall.Clock()+slotSeconds/2)%seconds < slotSeconds {
				aligned++
			}
		}
		if int(interval.Seconds())%seconds == 0 && 2*aligned > len(portions) {
			return grain
		}
	}
	return 1
}

// spread adds a portion to the cells that it overlaps, from a day on. What a home feeds back into
// the grid is no use of its own, and counts as none.
func (d *days) spread(p timeline.Portion, day int) {
	width, end := timeline.Wall(d.grain*slotSeconds), p.Wall+timeline.Wall(p.Seconds)
	rate := max(p.Amount, 0) / float32(p.Seconds)
	for ; day < len(d.dates) && d.startOf(day) < end; day++ {
		start := d.startOf(day)
		from, to := max(p.Wall-start, 0), min(end-start, timeline.DaySeconds)
		for cell := from / width; cell*width < to; cell++ {
			seconds := float32(max(0, min(to, (cell+1)*width)-max(from, cell*width)))
			at := int(cell)*d.cells.Stride + day
			d.cells.Data[at] += float32(rate * seconds)
			d.observed.Data[at] += seconds / float32(width)
		}
	}
}
