package rule

import (
	"math"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/apriori"
	"github.com/hearth/hearth/kernels/timeline"
)

// points is the length of a curve: enough for a sample a minute in an hour, and a power of two.
const points = 64

// curve is one window of a channel of numbers, as the mean of each equal part.
type curve [points]float64

// curves are a channel's windows with data, scaled together to a mean of 0 and a deviation of 1.
// They are not scaled one by one: a steep ramp and a gentle one must stay apart.
type curves struct {
	windows     []int // in the grid
	all         []curve
	summaries   []summary
	mean, scale float64 // undo the scaling
	unit        string  // follows a number in a state's meaning
}

// summary is a curve's statistics.
type summary struct {
	level, wobble float64 // the mean and the standard deviation
	trend         float64 // the rise of the best straight line, from start to end
	low, high     float64
}

func (c *curves) load(g grid, samples []timeline.Sample, known apriori.Bitset) {
	c.windows, c.all = c.windows[:0], slices.Grow(c.all[:0], known.Count())
	var sums, weights curve
	window := -1
	finish := func() {
		if window >= 0 && known.Has(window) {
			c.windows, c.all = append(c.windows, window), append(c.all, meanCurve(&sums, &weights))
		}
		sums, weights = curve{}, curve{}
	}
	var perNanosecond float64
	for p := range g.pieces(samples) {
		if p.window != window {
			finish()
			window, perNanosecond = p.window, points/float64(g.length(p.window))
		}
		value := min(max(p.Number, -1e100), 1e100) // so that squares stay finite
		from, to := float64(float64(p.from)*perNanosecond), min(points, float64(float64(p.to)*perNanosecond))
		for i := int(from); from < to; i++ {
			until := min(to, float64(i+1))
			sums[i] += float64(value * (until - from))
			weights[i] += until - from
			from = until
		}
	}
	finish()
	c.standardise()
}

// meanCurve divides sums by weights. A part that was not observed repeats its neighbour.
func meanCurve(sums, weights *curve) (c curve) {
	first := max(0, slices.IndexFunc(weights[:], func(w float64) bool { return w > 0 }))
	held := sums[first] / max(weights[first], math.SmallestNonzeroFloat64)
	for i, weight := range weights {
		if weight > 0 {
			held = sums[i] / weight
		}
		c[i] = held
	}
	return c
}

// standardise also clips the most extreme windows, or one glitch would flatten all the others.
func (c *curves) standardise() {
	n := len(c.all)
	c.summaries = c.summaries[:0]
	if n == 0 {
		return
	}
	lows, highs := make([]float64, n), make([]float64, n)
	for i := range c.all {
		lows[i], highs[i] = c.all[i].bounds()
	}
	slices.Sort(lows)
	slices.Sort(highs)
	floor, ceiling := lows[n/200], highs[n-1-n/200]
	var sum, squares float64
	for i := range c.all {
		for j, x := range &c.all[i] {
			if x = x - floor; x < 0 {
				x = 0
			} else if x > ceiling-floor {
				x = ceiling - floor
			}
			c.all[i][j], sum, squares = x, sum+x, squares+float64(x*x)
		}
	}
	mean := sum / float64(n*points)
	// Below a billionth of the values, differences are only rounding.
	c.mean = floor + mean
	c.scale = max(math.Sqrt(max(0, squares/float64(n*points)-float64(mean*mean))), 1e-9*math.Abs(c.mean), 1e-100)
	shrink := 1 / c.scale
	for i := range c.all {
		for j, x := range &c.all[i] {
			c.all[i][j] = (x - mean) * shrink
		}
		c.summaries = append(c.summaries, c.all[i].summary())
	}
}

func (c *curve) bounds() (low, high float64) {
	low, high = c[0], c[0]
	for _, x := range c {
		if x < low {
			low = x
		} else if x > high {
			high = x
		}
	}
	return low, high
}

func (c *curve) summary() (s summary) {
	var sum, squares, moment float64
	for i, x := range c {
		x -= c[0] // a flat curve then has no wobble at all
		sum, squares, moment = sum+x, squares+float64(x*x), moment+float64(x*(float64(i)-(points-1)/2.0))
	}
	mean := sum / points
	s.level, s.wobble = c[0]+mean, math.Sqrt(max(0, float64(squares/points)-float64(mean*mean)))
	s.trend = 12 * moment / (points*points - 1)
	s.low, s.high = c.bounds()
	return s
}

// spread turns a label for each curve into one for each window of the grid.
func (c *curves) spread(labels []int, windows int) []int {
	all := slices.Repeat([]int{noState}, windows)
	for i, w := range c.windows {
		all[w] = labels[i]
	}
	return all
}

// isRunningTotal reports whether the numbers climb for many windows on end, as a meter's do.
func isRunningTotal(samples []timeline.Sample, windows int) bool {
	ups, downs := 0, 0
	for i := 1; i < len(samples); i++ {
		if samples[i].Number > samples[i-1].Number {
			ups++
		} else if samples[i].Number < samples[i-1].Number {
			downs++
		}
	}
	return ups > 15*downs && 12*downs < windows
}

// ratesOf returns how much a running total grows in an hour, from each sample to the next.
func ratesOf(samples []timeline.Sample) []timeline.Sample {
	rates := make([]timeline.Sample, len(samples))
	for i, s := range samples {
		rates[i].At = s.At
		if i+1 < len(samples) && samples[i+1].At > s.At {
			// A reset counts as no growth; NaN stays NaN.
			rates[i].Number = max(0, samples[i+1].Number-s.Number) * float64(time.Hour) / float64(samples[i+1].At-s.At)
		}
	}
	return rates
}
