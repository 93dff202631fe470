package routine

import (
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
		d.addSensors([]part{{Channel: from.Channel, weight: 1}})
	default:
		d.addSensors(from.parts)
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
