package routine

// leastStretch is the fewest days on either side of a change: a shorter spell is not yet lasting.
const leastStretch = 7

// series is one number for each of some days.
type series struct {
	days   []int
	values []float32
}

func (s *series) add(day int, value float32) {
	s.days = append(s.days, day)
	s.values = append(s.values, value)
}

func (s *series) reset() { s.days, s.values = s.days[:0], s.values[:0] }

// step is a fit of two levels to some values.
type step struct {
	at      int     // the first value of the second level
	shorter int     // the number of values on the shorter level
	gain    float32 // the sum of squares that it explains
	noise   float32 // the variance that it leaves
}

// score is the square of the step's t statistic, less an allowance if one level is short: the
// mean of a few days strays further than a normal curve would.
func (s step) score() float32 { return s.gain / s.noise * ratio(s.shorter, s.shorter+2) }

// bestStep returns the step that fits the values best. The noise is taken to be at least
// leastNoise, since some homes run like clockwork.
func bestStep(values []float32, leastNoise float32) step {
	n, centre := len(values), mean(values)
	best := step{noise: leastNoise}
	var sum, squares float32
	for i, v := range values {
		if leastStretch <= i && i <= n-leastStretch {
			if gain := square(sum) * float32(n) / (float32(i) * float32(n-i)); gain > best.gain {
				best.at, best.gain = i, gain
			}
		}
		sum, squares = sum+(v-centre), squares+square(v-centre)
	}
	best.shorter, best.noise = min(best.at, n-best.at), max(leastNoise, (squares-best.gain)/float32(max(n-2, 1)))
	return best
}

// gainAt returns the sum of squares that a step at an index explains.
func gainAt(values []float32, at int) float32 {
	if at <= 0 || at >= len(values) {
		return 0
	}
	return square(mean(values[:at])-mean(values[at:])) * float32(at) * ratio(len(values)-at, len(values))
}

// persistence returns how much the variance of a long mean exceeds that of independent days,
// because one day is like the next. It looks at what is left after a step.
func persistence(values []float32, at int) float32 {
	var products, squares float32
	for _, part := range [][]float32{values[:at], values[at:]} {
		centre, last := mean(part), float32(0)
		for _, v := range part {
			products, squares, last = products+float32(last*(v-centre)), squares+square(v-centre), v-centre
		}
	}
	r := min(max(products/max(squares, 1e-9), 0), 0.6)
	return (1 + r) / (1 - r)
}

// bounds cuts values into level stretches, wherever a step has the needed score. It returns the
// index at which each stretch starts and then len(values), or nil if there is only one.
func bounds(values []float32, leastNoise, needed float32) []int {
	var cuts []int
	var search func(from, to int)
	search = func(from, to int) {
		if s := bestStep(values[from:to], leastNoise); s.score() >= needed {
			search(from, from+s.at)
			cuts = append(cuts, from+s.at)
			search(from+s.at, to)
		}
	}
	search(0, len(values))
	if cuts == nil {
		return nil
	}
	return append(append([]int{0}, cuts...), len(values))
}
