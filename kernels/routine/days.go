package routine

import (
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/kernels/wavelet"
)

// A day is cut three ways: into slots for clock times, into Bins for profiles, and into hours by
// the wavelet transform.
const (
	slots       = change.Slots
	slotMinutes = dayMinutes / slots
	slotSeconds = slotMinutes * 60
	binSlots    = slots / Bins
	hours       = 24
	hourBins    = Bins / hours
	hourSlots   = slots / hours
)

// calendar is some days with data. A day is known by its index in dates.
type calendar struct {
	start    int // the hour at which a day starts
	dates    []timeline.Date
	weekdays []int
}

// calendarOf returns the days of the window that are over and on which a channel has data.
func calendarOf(c *timeline.Channel, window timeline.Window, start int) calendar {
	starts := (&timeline.Channel{Covered: c.Covered}).Boxes(window, start, timeline.DaySeconds).Starts
	days := calendar{start, make([]timeline.Date, len(starts)), make([]int, len(starts))}
	for day, at := range starts {
		days.dates[day] = at.Date()
		days.weekdays[day] = at.Date().Weekday()
	}
	return days
}

func (c *calendar) startOf(day int) timeline.Wall {
	return c.dates[day].Midnight() + timeline.Wall(c.start*3600)
}

// clock returns the time of day at which a slot begins.
func (c *calendar) clock(slot int) Clock { return Clock((c.start*60 + slot*slotMinutes) % dayMinutes) }

// gaps returns the dates of the window that are over and have no data.
func (c *calendar) gaps(window timeline.Window) []timeline.Dates {
	gaps, next := []timeline.Dates{}, window.From
	for _, date := range c.dates {
		if date > next {
			gaps = append(gaps, timeline.Dates{From: next, To: date - 1})
		}
		next = date + 1
	}
	if last := min(window.To, (window.Now-timeline.Wall(c.start*3600)).Date()-1); next <= last {
		gaps = append(gaps, timeline.Dates{From: next, To: last})
	}
	return gaps
}

// days are a source's use on the days of a calendar, each day in its own lane.
type days struct {
	calendar
	metered bool
	mayHeat bool    // the meter measures energy
	grain   int     // how many slots one reading spans
	oneUse  float32 // the least that a use counts for in a slot

	slots    lanes.Matrix // the amount in each slot, or 1 if a use began in it
	hourly   lanes.Matrix // the same for each hour: the approximation band
	features lanes.Matrix // that from 0 to 1, and a half in an hour of mean use
	known    lanes.Matrix // the share of each hour that was observed
	totals   []float32    // of each day's slots
	tallies  []float32    // each day's true number of uses, or its amount

	bins, cells, observed lanes.Matrix
	transform             wavelet.Transform
	mean                  meanDay
	scratch               []float32
}

// load reads a source on the given days.
func (d *days) load(from source, on calendar) {
	d.calendar, d.metered, d.grain, d.oneUse = on, from.Meter != nil, 1, 1
	d.mayHeat = d.metered && from.Meter.Supply != timeline.Water
	d.slots.Reset(slots, len(on.dates))
	d.tallies = f32.Zeros(d.tallies, d.slots.Stride)
	if len(on.dates) == 0 {
		return
	}
	switch {
	case d.metered && from.parts == nil:
		d.addAmounts([]*timeline.Channel{from.Channel}, from.Meter.Interval)
	case d.metered:
		d.addAmounts(from.channels(), from.Meter.Interval)
	case from.parts == nil:
		d.addUses(part{Channel: from.Channel, weight: 1})
	default:
		for _, p := range from.parts {
			d.addUses(p)
		}
	}
	if !d.metered {
		d.markKnown(from.Channel)
	}
	d.derive()
	if d.metered || from.parts != nil {
		copy(d.tallies, d.totals)
	}
}

// derive computes everything that follows from the slots.
func (d *days) derive() {
	n := len(d.dates)
	d.bins.Reshape(Bins, n)
	// Two levels of the Haar transform halve a sum, so the bins are doubled.
	lanes.Filter(d.bins, d.slots, []float32{2, 2, 2}, binSlots-1, binSlots, 1)
	d.hourly.Reshape(hours, n)
	d.transform.Wavelet, d.transform.Levels = wavelet.Haar, 2
	d.transform.Forward(d.hourly, d.bins)

	d.totals = f32.Zeros(d.totals, d.slots.Stride)
	lanes.WeightedSum(d.totals, d.hourly, allOnes[:])
	d.features.CopyOf(d.hourly)
	lanes.Saturate(d.features, max(f32.Mean(d.totals[:n])/hours, 1e-9))
	d.evenOut(d.features)
}

var allOnes = func() (ones [slots]float32) {
	for i := range ones {
		ones[i] = 1
	}
	return ones
}()

// addUses marks the slots in which a sensor's uses began. A burst within five minutes counts once.
// A day on which the sensor has no data gets its mean day, so that losing a sensor changes nothing.
func (d *days) addUses(p part) {
	d.oneUse = min(d.oneUse, p.weight)
	uses := p.UsesIn(timeline.Dates{From: d.dates[0], To: d.dates[len(d.dates)-1] + 1})
	var sum [slots]float32
	var missing []float32
	covered, next := 0, 0
	for day, date := range d.dates {
		if !p.Covers(date) {
			if missing == nil {
				missing = make([]float32, d.slots.Stride)
			}
			missing[day] = 1
			continue
		}
		covered++
		start, last := d.startOf(day), -1
		for next < len(uses) && uses[next].Wall < start {
			next++
		}
		for ; next < len(uses) && uses[next].Wall < start+timeline.DaySeconds; next++ {
			d.tallies[day]++
			// A use in autumn's repeated hour can show a time before its day began.
			if slot := int(max(uses[next].Wall-start, 0) / slotSeconds); slot != last {
				d.slots.Data[slot*d.slots.Stride+day] += p.weight
				sum[slot] += p.weight
				last = slot
			}
		}
	}
	if missing != nil && covered > 0 && !p.replaced {
		for slot, v := range sum {
			lanes.AddWeightedSum(d.slots.Row(slot), lanes.OneRow(missing), []float32{v / float32(covered)})
		}
	}
}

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

// undoShifts moves the days before each shift to the times that came after it. A routine that has
// moved is then still one routine, and shows its present times.
func (d *days) undoShifts(steps []change.Step) {
	moved := false
	for _, step := range steps {
		if step.Shift.Minutes == 0 {
			continue
		}
		moved = true
		within, before := step.Shift.Within, d.firstFrom(step.Date)
		d.cells.CopyOf(d.slots.Slice(within.From, within.To))
		for i := range within.Len() {
			to := within.From + (i+step.Shift.Minutes/slotMinutes+within.Len())%within.Len()
			copy(d.slots.Row(to), d.cells.Row(i)[:before])
		}
	}
	if moved {
		d.derive()
	}
}

// firstFrom returns the first day on or after a date.
func (c *calendar) firstFrom(date timeline.Date) int {
	day, _ := slices.BinarySearch(c.dates, date)
	return day
}

// markKnown notes the hours in which a sensor had data. A day's last hours lie on the next date.
func (d *days) markKnown(c *timeline.Channel) {
	d.known.Reset(hours, len(d.dates))
	before, after := d.known.Row(0), d.known.Row(hours-1)
	for day, date := range d.dates {
		if c.Covers(date) {
			before[day] = 1
		}
		if after[day] = before[day]; d.start > 0 && !c.Covers(date+1) {
			after[day] = 0
		}
	}
	for h := 1; h < hours-1; h++ {
		if h < hours-d.start {
			copy(d.known.Row(h), before)
		} else {
			copy(d.known.Row(h), after)
		}
	}
	// An outage seldom begins or ends at midnight. A busy sensor shows when it did.
	if f32.Mean(d.tallies[:len(d.dates)]) < hours {
		return
	}
	for day := 1; day < len(d.dates); day++ {
		if d.dates[day] > d.dates[day-1]+1 {
			d.forgetSilence(day-1, hours-1, -1)
			d.forgetSilence(day, 0, 1)
		}
	}
}

// forgetSilence marks a day's hours as unknown, from one of them in steps, until one has a use.
func (d *days) forgetSilence(day, hour, step int) {
	for ; 0 <= hour && hour < hours; hour += step {
		for slot := hour * hourSlots; slot < (hour+1)*hourSlots; slot++ {
			if d.slots.Row(slot)[day] >= d.oneUse {
				return
			}
		}
		d.known.Row(hour)[day] = 0
	}
}

// evenOut gives each hour of x that was not observed the mean of those that were, so that it speaks
// for no kind of day and for no change.
func (d *days) evenOut(x lanes.Matrix) {
	n := len(d.dates)
	for h := range hours {
		values, known := x.Row(h), d.known.Row(h)
		var sum, squares [1]float32
		if lanes.Dots(squares[:], lanes.OneRow(known), known); squares[0] >= float32(n)-0.01 {
			continue
		}
		lanes.Dots(sum[:], lanes.OneRow(values), known)
		mean := f32.Divide(sum[0], f32.Sum(known))
		for day, share := range known[:n] {
			if share < 1 {
				values[day] = mean + float32(share*(values[day]-mean))
			}
		}
	}
}
