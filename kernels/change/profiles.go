package change

import (
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// Slots is the number of five-minute slots in a day.
const Slots = 288

const (
	slotMinutes = 5
	hourSlots   = Slots / hours
	// A day that moves by less than leastShift minutes has not changed, nor has one habit that moves
	// by less than leastOwnShift. A habit that moves by more than farthestShift is another habit.
	leastShift, leastOwnShift, farthestShift = 30, 40, 150
	// leastFactor is the smallest rise or fall that is worth telling, and seasonalFactor the same
	// where a cold spell can bring about less.
	leastFactor, seasonalFactor = 1.25, 1.4
	// leastMoved is the share of a day's use that must have moved for a new shape to be worth telling.
	leastMoved = 0.09
)

// Shift is a move of part of the day.
type Shift struct {
	Minutes int  // later if positive
	Within  Span // the slots that moved

	explains float32 // its share of the difference between the two sides
}

// WholeDay reports whether everything moved.
func (s Shift) WholeDay() bool { return s.Within.Len() == Slots }

type profile = [Slots]float32

// profiles are the mean days on the two sides of a cut.
type profiles struct {
	before, after profile // each adds up to 1
	noise         float32 // the squared distance between them that chance gives
	factor        float32 // the use after, over the use before
	moved         float32 // the share of the use that is at other times, or on other channels

	weights, was, is []float32
}

func (p *profiles) load(days *Days, before, after Span) {
	var noiseBefore, noiseAfter float32
	p.before, noiseBefore = p.meanDay(days.Slots, before)
	p.after, noiseAfter = p.meanDay(days.Slots, after)
	p.noise = noiseBefore + noiseAfter
	was, is := f32.Mean(days.Totals[before.From:before.To]), f32.Mean(days.Totals[after.From:after.To])
	p.factor = is / max(was, is/1000, 1e-9)

	p.was, p.is = f32.Zeros(p.was, days.Features.Rows), f32.Zeros(p.is, days.Features.Rows)
	lanes.Dots(p.was, days.Features, p.every(1, before, days.Slots.Stride))
	lanes.Dots(p.is, days.Features, p.every(1, after, days.Slots.Stride))
	normalise(p.was)
	normalise(p.is)
	beyondNoise := f32.Sqrt(1 - f32.Divide(p.noise, p.distance(Span{0, Slots}, 0)))
	p.moved = beyondNoise * shareMoved(p.before[:], p.after[:])
	if days.Features.Rows > hours {
		p.moved = max(p.moved, shareMoved(p.was, p.is)/2)
	}
}

func shareMoved(was, is []float32) (moved float32) {
	for i := range was {
		moved += f32.Abs(was[i] - is[i])
	}
	return moved / 2
}

// every returns weights that pick every n-th of some days.
func (p *profiles) every(n int, days Span, stride int) []float32 {
	p.weights = f32.Zeros(p.weights, stride)
	for day := days.From; day < days.To; day += n {
		p.weights[day] = 1
	}
	return p.weights
}

func normalise(values []float32) { f32.Scale(values, f32.Divide(1, f32.Sum(values))) }

// meanDay returns some days' share of use in each slot, smoothed over about 20 minutes. Its noise
// comes from how the odd and the even days differ.
func (p *profiles) meanDay(slots lanes.Matrix, days Span) (mean profile, noise float32) {
	var halves [2]profile
	for i := range halves {
		lanes.Dots(halves[i][:], slots, p.every(2, Span{days.From + i, days.To}, slots.Stride))
		f32.Blur(halves[i][:], 12)
		for slot, v := range halves[i] {
			mean[slot] += v
		}
		normalise(halves[i][:])
	}
	normalise(mean[:])
	for slot := range mean {
		noise += f32.Square((halves[0][slot] - halves[1][slot]) / 2)
	}
	return mean, noise
}

// distance returns the squared distance between the sides within some slots, once those of the
// earlier side have been turned by lag slots.
func (p *profiles) distance(within Span, lag int) (sum float32) {
	was, is := p.before[within.From:within.To], p.after[within.From:within.To]
	to := (lag + len(is)) % len(is)
	for _, v := range was {
		sum += f32.Square(v - is[to])
		if to++; to == len(is) {
			to = 0
		}
	}
	return sum
}

// bestShift returns the move of the whole day that best explains the difference, unless that of
// one part of the day explains clearly more.
func (p *profiles) bestShift(grain int) Shift {
	day := Span{0, Slots}
	difference := max(p.distance(day, 0)-p.noise, p.noise, 1e-12)
	within := func(slots Span) (best Shift) {
		unmoved := p.distance(slots, 0)
		farthest := farthestShift / slotMinutes / grain * grain
		for lag := -farthest; lag <= farthest; lag += grain {
			if explains := (unmoved - p.distance(slots, lag)) / difference; explains > best.explains {
				best = Shift{lag * slotMinutes, slots, explains}
			}
		}
		return best
	}
	whole := within(day)
	var part Shift
	for _, width := range []int{5 * hourSlots, 8 * hourSlots} {
		for from := 0; from+width <= Slots; from += hourSlots {
			slots := Span{from, from + width}
			if p.distance(slots, 0) < difference/2 {
				continue
			}
			if shift := within(slots); shift.explains > part.explains {
				part = shift
			}
		}
	}
	if part.explains > whole.explains+0.2 {
		return part
	}
	return whole
}

// likeliestCut returns the day from which some days are likeliest to follow the later profile, and
// before which they follow the earlier one.
func (p *profiles) likeliestCut(slots lanes.Matrix, among Span) int {
	const floor = 0.2 / Slots // one stray use must not decide
	var odds profile
	for slot := range odds {
		odds[slot] = f32.Ln(p.after[slot]+floor) - f32.Ln(p.before[slot]+floor)
	}
	p.weights = f32.Zeros(p.weights, slots.Stride)
	lanes.WeightedSum(p.weights, slots, odds[:])
	best, lead := among.From, float32(0) // of the best cut over one after this day
	for day := among.From; day < among.To; day++ {
		if lead += p.weights[day]; lead < 0 {
			best, lead = day+1, 0
		}
	}
	return best
}

// kind names the difference, or returns nothing if it is too small to tell.
func (p *profiles) kind(found evidence, shift Shift, seasonal, plain bool) Kind {
	factor, level := p.factor, Rose
	if factor < 1 {
		factor, level = 1/max(factor, 0.001), Fell
	}
	least := float32(leastFactor)
	if seasonal {
		least = seasonalFactor
	}
	minutes := max(shift.Minutes, -shift.Minutes)
	dayMoved := shift.WholeDay() && minutes >= leastShift && shift.explains >= 0.6
	habitMoved := minutes >= leastOwnShift && shift.explains >= 0.8
	reshaped := found.shape && (p.moved >= leastMoved || plain && p.moved >= leastMoved/2)
	switch {
	case found.shape && (dayMoved || habitMoved) && factor < 1.5:
		return Shifted
	case factor >= least && (!reshaped || factor >= 2 || 1-1/factor >= p.moved):
		return level
	case reshaped:
		return Reshaped
	}
	return ""
}

// bearOut reports whether the sides still differ in the way that a known change says.
func (p *profiles) bearOut(kind Kind) bool {
	switch kind {
	case Rose:
		return p.factor > 1
	case Fell:
		return p.factor < 1
	}
	return true
}
