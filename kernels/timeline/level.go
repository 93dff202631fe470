package timeline

import (
	"math"
	"slices"
	"time"
)

const (
	// realShare is the least share of the time that counts as idling rather than as dropouts.
	realShare = 0.15
	// A dip is bridged if it is no longer than the use so far, within these bounds: a kettle's
	// second boil is a new use, and a dishwasher's soak is not.
	shortestBridge = int64(time.Minute)
	longestBridge  = int64(30 * time.Minute)
)

// gauge reads a series as numbers.
type gauge struct {
	*series
	top       float64 // the largest value that is more than a glitch
	bottom    float64 // the smallest value but zero
	neverZero bool    // zero means that the meter was out
}

func (g *gauge) number(i int) float64 { return g.meanings[g.value[i]].number }

// held returns how long row i's value stood, in seconds. Loggers write only changes, so rows
// must be weighed by time.
func (g *gauge) held(i int) float64 {
	if i+1 == len(g.at) {
		return 1
	}
	return float64(g.at[i+1]-g.at[i])/float64(second) + 1e-3
}

func newGauge(s *series) *gauge {
	g := &gauge{series: s, bottom: math.Inf(1)}
	var zero, other spells
	var largest [3]float64
	for i := range s.at {
		switch x := g.number(i); {
		case x == 0:
			zero.extend(g.held(i))
			other.current = 0
		case !math.IsNaN(x):
			other.extend(g.held(i))
			zero.current, g.bottom = 0, min(g.bottom, x)
			if x > largest[0] {
				largest[0] = x
				slices.Sort(largest[:])
			}
		}
	}
	if g.top = largest[2]; largest[0] > g.bottom && largest[2] > 10*largest[0] {
		g.top = largest[0]
	}
	rare := func(zeros float64) bool { return zeros < realShare*(zeros+other.total) }
	// However long its outages, a meter that has run for a week on end is no idling appliance.
	runsForDays := other.long > 7*DaySeconds && other.long > 0.8*other.total && rare(zero.total-zero.long)
	g.neverZero = other.total > 0 && (rare(zero.total) || runsForDays || g.driftsAcrossZeros())
	return g
}

// spells adds up seconds, and apart from that those in unbroken spells of over a day.
type spells struct{ total, long, current float64 }

func (s *spells) extend(seconds float64) {
	if s.current > DaySeconds {
		s.long += seconds
	} else if s.current+seconds > DaySeconds {
		s.long += s.current + seconds
	}
	s.total, s.current = s.total+seconds, s.current+seconds
}

// driftsAcrossZeros reports whether the other values behave as a temperature does between
// dropouts, and an appliance's power does not: they keep well away from zero, and either resume
// where they left off or wander smoothly within the range of degrees and percentages.
func (g *gauge) driftsAcrossZeros() bool {
	if g.bottom <= g.top/4 {
		return false
	}
	var jumps, gaps, steps, n, sum, squares, last float64
	afterZero := false
	for i := range g.at {
		x := min(g.number(i), g.top)
		if x == 0 || x != x {
			afterZero = afterZero || x == 0
			continue
		}
		if afterZero && n > 0 {
			jumps, gaps = jumps+math.Abs(x-last), gaps+1
		} else if n > 0 {
			steps += math.Abs(x - last)
		}
		n, sum, squares, last, afterZero = n+1, sum+x, squares+float64(x*x), x, false
	}
	mean := sum / n
	spread := math.Sqrt(squares/n - float64(mean*mean))
	resumes := gaps >= 5 && jumps/gaps < 0.4*spread
	wanders := g.top <= 100 && n > 20*(gaps+1) && spread > mean/40 && steps/n < spread/4
	return resumes || wanders
}

// threshold splits idle from busy by Otsu's method on the logarithm of the values, and reports
// whether the two are far enough apart, and idle common enough, for the channel to be a level.
func (g *gauge) threshold() (threshold float64, bursts bool) {
	if g.top <= 0 {
		return 0, false
	}
	// Adding a sliver of the peak keeps the unit out of it, and sensor noise near zero in one bin.
	sliver := g.top / 2000
	type bin struct{ weight, least, most float64 }
	var bins [12 * binsPerDoubling]bin
	var total, sum, squares float64
	for i := range g.at {
		x := g.number(i)
		if x != x || x == 0 && g.neverZero {
			continue
		}
		at := min(len(bins)-1, logBin(1+max(0, x)/sliver))
		b, held := &bins[at], g.held(i)
		if b.weight == 0 {
			b.least, b.most = x, x
		}
		b.weight, b.least, b.most = b.weight+held, min(b.least, x), max(b.most, x)
		total, sum, squares = total+held, sum+float64(held*float64(at)), squares+float64(held*float64(at*at))
	}

	var weight, moment, best, idleShare, apart float64
	below := -1
	for at, b := range bins {
		if b.weight == 0 {
			continue
		}
		if below >= 0 {
			gap := (sum-moment)/(total-weight) - moment/weight
			if between := weight * (total - weight) * gap * gap / total; between > best {
				best, idleShare, apart = between, weight/total, gap
				threshold = roundBetween(bins[below].most, b.least, sliver)
			}
		}
		weight, moment, below = weight+b.weight, moment+float64(b.weight*float64(at)), at
	}
	explained := best / (squares - sum*sum/total)
	return threshold, idleShare >= realShare && apart >= 2.5*binsPerDoubling && explained >= 0.6 &&
		g.bottom > -g.top/50 && !g.counts()
}

const binsPerDoubling = 8

// logBin is binsPerDoubling times the base-2 logarithm of x >= 1, read from the float's bits so
// that it is the same on every CPU.
func logBin(x float64) int { return int((math.Float64bits(x) - math.Float64bits(1)) >> (52 - 3)) }

// roundBetween returns a number with few digits, from low up to high and near their geometric middle.
func roundBetween(low, high, sliver float64) float64 {
	middle := math.Sqrt((max(0, low)+sliver)*(high+sliver)) - sliver
	for exponent := 9; exponent > -9; exponent-- {
		round := math.Round(middle/math.Pow10(exponent)) * math.Pow10(exponent)
		if exponent < 0 {
			round = math.Round(middle*math.Pow10(-exponent)) / math.Pow10(-exponent)
		}
		if round >= low && round < high && math.Abs(round-middle) <= middle/4 {
			return round
		}
	}
	return low
}

// counts reports whether the values only climb, but for resets, as a running total's do. One that
// is reset each day may rise only a few times in between, but it always falls to about zero.
func (g *gauge) counts() bool {
	rises, falls, resets, last := 0, 0, 0, math.NaN()
	for i := range g.at {
		x := g.number(i)
		if x > last {
			rises++
		} else if x < last {
			if falls++; x <= last/10 {
				resets++
			}
		}
		if x == x {
			last = x
		}
	}
	return rises > 5*(falls+1) || rises > 3*falls && falls > 2 && 20*resets >= 19*falls
}

// uses returns the runs above threshold, with short dips bridged.
func (g *gauge) uses(threshold float64) (uses []Use) {
	busy, seen := false, int64(0)
	for i, at := range g.at {
		x := g.number(i)
		if x != x {
			continue
		}
		blind := i > 0 && seen != g.at[i-1] && at-g.at[i-1] > sameUse
		if seen = at; blind {
			busy = false // the use before has no known end
		}
		last := len(uses) - 1
		switch {
		case x > threshold && !busy:
			if last >= 0 && bridges(uses[last], at) {
				uses[last].End = 0
			} else {
				uses = append(uses, Use{Start: Instant(at)})
			}
		case x <= threshold && busy:
			uses[last].End = Instant(at)
		}
		busy = x > threshold
	}
	if busy {
		uses[len(uses)-1].End = Instant(g.endOf(len(g.at) - 1))
	}
	return uses
}

func bridges(u Use, resumed int64) bool {
	return u.End != 0 && resumed-int64(u.End) <= min(max(int64(u.End-u.Start), shortestBridge), longestBridge)
}

func (g *gauge) samples() []Sample {
	samples := make([]Sample, len(g.at))
	dropouts := g.neverZero && g.bottom >= 5 // next to smaller values, zero may be true
	for i, at := range g.at {
		samples[i] = Sample{At: Instant(at), Number: g.number(i)}
		if dropouts && samples[i].Number == 0 {
			samples[i].Number = math.NaN()
		}
	}
	return samples
}
