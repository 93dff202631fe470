package change

import (
	"slices"

	"github.com/hearth/hearth/kernels/chance"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// series is some numbers for each day of a stretch. Each column adds up to zero.
type series struct {
	values lanes.Matrix // a row for each day

	// Set by test.
	gains    []float32 // the sum of squares that a step before each day explains
	variance float32   // of one value, about the two levels of the cut that was tested

	shuffler         chance.Shuffler
	running          lanes.Matrix
	scales, shuffled []float32
	weights, sums    []float32
}

func (s *series) reset(days, columns int) { s.values.Reset(days, columns) }

// setColumns copies a block's rows to the columns from first on.
func (s *series) setColumns(first int, block lanes.Matrix) {
	for r := range block.Rows {
		s.values.SetLane(first+r, block.Row(r)[:block.Lanes])
	}
}

var ones = [lanes.Width]float32{1, 1, 1, 1, 1, 1, 1, 1}

// squaredSums sets dst[i] to the squared length of the sum of the first i days of an order.
func (s *series) squaredSums(dst []float32, order []int32) {
	s.running.Reshape(len(order), lanes.Width)
	lanes.RunningSquares(s.running, s.values, order)
	lanes.Dots(dst[1:], s.running, ones[:])
}

// measure sets the gains of the allowed cuts. It returns the cut, or the best one for bestCut.
func (s *series) measure(allowed Span, cut int) int {
	n := s.values.Rows
	s.gains, s.shuffled, s.scales = f32.Zeros(s.gains, n+1), f32.Zeros(s.shuffled, n+1), f32.Zeros(s.scales, n+1)
	s.squaredSums(s.gains, s.shuffler.Reset(n))
	for at := allowed.From; at < allowed.To; at++ {
		s.scales[at] = float32(n) / float32(float32(at)*float32(n-at))
		s.gains[at] *= s.scales[at]
		s.scales[at] *= shortDiscount(at, n)
	}
	if cut != bestCut {
		return cut
	}
	among := s.gains[allowed.From:allowed.To]
	return allowed.From + slices.Index(among, slices.Max(among))
}

// test reports whether a step at the cut, or at the best of the allowed ones, is beyond chance.
func (s *series) test(allowed Span, cut int, level, wander float32) bool {
	n := s.values.Rows
	cut = s.measure(allowed, cut)
	// Taking out the weekdays' means has left the reshuffled days less scatter than real ones have.
	observed := s.gains[cut] * shortDiscount(cut, n) * f32.Ratio(n-7, n-1)
	observed /= max(s.persistence(cut), 1+float32(wanderCaution*wander))
	return chance.Beyond(observed, level, func() (best float32) {
		s.squaredSums(s.shuffled, s.shuffler.Deal(allowed.To-1))
		for at := allowed.From; at < allowed.To; at++ {
			if gain := s.shuffled[at] * s.scales[at]; gain > best {
				best = gain
			}
		}
		return best
	})
}

// shortDiscount lowers the gain of a cut near either end. The mean of a few days strays further
// than a normal curve would, and would set the bar for all.
func shortDiscount(cut, n int) float32 {
	shorter := float32(min(cut, n-cut))
	return shorter / (shorter + 3)
}

// sum returns the sum of some days, in scratch space.
func (s *series) sum(days Span) []float32 {
	s.sums = f32.Zeros(s.sums, s.values.Stride)
	for from := days.From; from < days.To; from += len(ones) {
		lanes.AddWeightedSum(s.sums, s.values.Slice(from, min(from+len(ones), days.To)), ones[:])
	}
	return s.sums
}

func squaredLength(values []float32) float32 {
	var length [1]float32
	lanes.Dots(length[:], lanes.OneRow(values), values)
	return length[0]
}

// persistence returns how many times more whole weeks scatter, on either side of a cut, than they
// would if days were independent. Weather and holidays make it more than 1, and reshuffling hides
// that. It also sets the variance.
func (s *series) persistence(cut int) float32 {
	n, columns := s.values.Rows, s.values.Lanes
	betweenDays := max(squaredLength(s.values.Data)-s.gains[cut], 1e-9) / float32(max(n-8, 1))
	s.variance = betweenDays / float32(columns)

	var squares float32
	freedom := 0
	for _, side := range []Span{{0, cut}, {cut, n}} {
		weeks := side.Len() / 7
		if weeks < 2 {
			continue
		}
		for week := range weeks {
			squares += squaredLength(s.sum(Span{side.To - 7*week - 7, side.To - 7*week})) / 7
		}
		squares -= squaredLength(s.sum(Span{side.To - 7*weeks, side.To})) / float32(7*weeks)
		freedom += weeks - 1
	}
	if freedom == 0 {
		return 1
	}
	standardError := f32.Sqrt(f32.Ratio(2, freedom*columns))
	return max(1, squares/float32(freedom)/betweenDays-standardError)
}

const (
	// wanderDays is the length of the spells that show how much a home wanders.
	wanderDays = 14
	// wanderCaution allows for a wander's long tail: it runs along a few of the features, and in
	// some seasons more than in others.
	wanderCaution = 7
)

// wander returns by how much more a fortnight usually differs from the next than noise accounts
// for, as a share of that noise. The median leaves out the few that a change lies between.
func (s *series) wander() float32 {
	n := s.values.Rows
	if n < 4*wanderDays {
		return 0
	}
	var contrast [2 * wanderDays]float32
	for i := range wanderDays {
		contrast[i], contrast[wanderDays+i] = -1, 1
	}
	s.weights = s.weights[:0]
	for from := 0; from+len(contrast) <= n; from += 3 {
		s.sums = f32.Zeros(s.sums, s.values.Stride)
		lanes.WeightedSum(s.sums, s.values.Slice(from, from+len(contrast)), contrast[:])
		s.weights = append(s.weights, squaredLength(s.sums)/float32(len(contrast)))
	}
	noise := squaredLength(s.values.Data) / float32(n-7)
	standardError := f32.Sqrt(f32.Ratio(2*wanderDays, n*hours))
	return max(0, f32.Divide(f32.Median(s.weights), noise)-1-float32(1.3*standardError))
}

// course is how a difference came about.
type course struct {
	rampLead float32 // by how many variances a ramp of some weeks or months fits better than a step
	plain    bool    // nearly every single day shows which side it is on
	wentBack bool    // the latest days are like those before it again
}

const (
	// clearLead is by how many variances one fit must be better than another to be believed.
	clearLead = 5
	// plainSeparation is how many standard deviations apart two sides are if a day seldom crosses over.
	plainSeparation = 4
	// backEvidence is the log-likelihood by which the latest days must favour the old side. One day
	// can give a third of it at most.
	backEvidence = 6
)

func (s *series) course(cut int) (c course) {
	n := s.values.Rows
	c.rampLead = s.rampLead(cut)

	s.weights = f32.Zeros(s.weights, n)
	lanes.Dots(s.weights, s.values, s.sum(Span{cut, n}))
	for day := range n {
		// A day is left out of the difference that it is measured along, which it would otherwise pull.
		share := -f32.Ratio(n-cut, n)
		if day >= cut {
			share++
		}
		s.weights[day] -= float32(share * squaredLength(s.values.Row(day)))
	}
	before, after := s.weights[:cut], s.weights[cut:]
	old, current := f32.Mean(before), f32.Mean(after)
	variance := (f32.Dot(s.weights, s.weights) - float32(f32.Square(old)*float32(cut)) - float32(f32.Square(current)*float32(n-cut))) / float32(n-2)
	variance = max(variance, f32.Square(current-old)/1000)
	c.plain = f32.Square(current-old) >= plainSeparation*plainSeparation*variance

	var back float32
	for _, v := range slices.Backward(after) {
		back += min(backEvidence/3, (float32((old+current)/2)-v)*(current-old)/variance)
		c.wentBack = c.wentBack || back >= backEvidence
	}
	return c
}

func (s *series) rampLead(cut int) float32 {
	var best float32
	for _, width := range []int{28, 56, 112, 4 * s.values.Rows} {
		best = max(best, s.rampGain(cut, width))
	}
	return (best - s.gains[cut]) / s.variance
}

// drifts reports whether a ramp fits all the days clearly better than any step.
func (s *series) drifts() bool {
	cut := s.measure(anyCut(s.values.Rows), bestCut)
	s.persistence(cut)
	return s.rampLead(cut) > clearLead
}

// isTrend reports whether one straight line fits about as well as the step, which was free to choose its day.
func (s *series) isTrend(cut int) bool {
	return s.rampGain(cut, 4*s.values.Rows) > s.gains[cut]-float32(2*s.variance)
}

// rampGain returns the sum of squares that a ramp of some days' width, around the cut, explains.
func (s *series) rampGain(cut, width int) float32 {
	s.weights = f32.Zeros(s.weights, s.values.Rows)
	for day := range s.weights {
		s.weights[day] = float32(min(max(2*(day-cut)+1, -width), width))
	}
	f32.Centre(s.weights)
	s.sums = f32.Zeros(s.sums, s.values.Stride)
	lanes.WeightedSum(s.sums, s.values, s.weights)
	return squaredLength(s.sums) / f32.Dot(s.weights, s.weights)
}
