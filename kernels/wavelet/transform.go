package wavelet

import (
	"fmt"
	"math/bits"

	"github.com/hearth/hearth/kernels/lanes"
)

// MaxLevels returns how often a signal of n samples halves evenly, which is the most levels that
// a decimated transform of it can have.
func MaxLevels(n int) int { return bits.TrailingZeros(uint(max(n, 1))) }

// Transform is a multi-level transform with its scratch space. Once that has grown it allocates
// nothing. It serves one goroutine at a time.
//
// Coefficients are stacked in the rows of one matrix: the approximation, then the details from the
// coarsest to the finest. A matrix may stop after any band. The forward transforms then leave the
// other bands out, and the inverses take them as zero. Each level scales a constant signal by √2.
// Source and destination must have the same lanes and must not overlap.
type Transform struct {
	Wavelet Wavelet
	Levels  int // at least 1

	scratch [2]lanes.Matrix // the approximations of alternate levels
}

// Rows returns the rows that the first bands of a decimated transform of n samples take up.
func (t *Transform) Rows(n, bands int) int { return n >> t.Levels << (bands - 1) }

// Forward writes the decimated transform of signals, whose length must halve evenly Levels times.
func (t *Transform) Forward(coefficients, signals lanes.Matrix) {
	t.checkDecimated(coefficients, signals)
	b, centre := &banks[t.Wavelet], t.Wavelet.Taps()/2
	for level := 1; level <= t.Levels; level++ {
		half := signals.Rows / 2
		if 2*half <= coefficients.Rows {
			lanes.Filter(coefficients.Slice(half, 2*half), signals, b.high.split, centre, 2, 1)
		}
		low := t.output(coefficients, level == t.Levels, level, half)
		lanes.Filter(low, signals, b.low.split, centre, 2, 1)
		signals = low
	}
}

// Inverse rebuilds signals from the result of Forward.
func (t *Transform) Inverse(signals, coefficients lanes.Matrix) {
	t.checkDecimated(coefficients, signals)
	b, centre := &banks[t.Wavelet], t.Wavelet.Taps()/2-1
	low := coefficients.Slice(0, signals.Rows>>t.Levels)
	for level := t.Levels; level >= 1; level-- {
		half := low.Rows
		joined := t.output(signals, level == 1, level, 2*half)
		for odd := range 2 {
			first, phase := (centre+odd)/2, (centre+odd)%2
			lanes.FilterInto(joined, odd, 2, low, b.low.phases[phase], first, 1, false)
			if 2*half <= coefficients.Rows {
				lanes.FilterInto(joined, odd, 2, coefficients.Slice(half, 2*half), b.high.phases[phase], first, 1, true)
			}
		}
		low = joined
	}
}

// Undecimated writes the stationary transform of signals of any length. Each band is as long as
// the signals, and moves with them when they are shifted.
func (t *Transform) Undecimated(coefficients, signals lanes.Matrix) {
	t.checkUndecimated(coefficients, signals)
	b, centre, n := &banks[t.Wavelet], t.Wavelet.Taps()/2, signals.Rows
	for level := 1; level <= t.Levels; level++ {
		gap := 1 << (level - 1)
		if at := (t.Levels + 1 - level) * n; at < coefficients.Rows {
			lanes.Filter(coefficients.Slice(at, at+n), signals, b.high.split, centre*gap, 1, gap)
		}
		low := t.output(coefficients, level == t.Levels, level, n)
		lanes.Filter(low, signals, b.low.split, centre*gap, 1, gap)
		signals = low
	}
}

// InverseUndecimated rebuilds signals from the result of Undecimated. From the approximation
// alone it gives the signals smoothed, at their own scale and with no shift.
func (t *Transform) InverseUndecimated(signals, coefficients lanes.Matrix) {
	t.checkUndecimated(coefficients, signals)
	b, centre, n := &banks[t.Wavelet], t.Wavelet.Taps()/2-1, signals.Rows
	low := coefficients.Slice(0, n)
	for level := t.Levels; level >= 1; level-- {
		gap := 1 << (level - 1)
		joined := t.output(signals, level == 1, level, n)
		lanes.Filter(joined, low, b.low.halved, centre*gap, 1, gap)
		if at := (t.Levels + 1 - level) * n; at < coefficients.Rows {
			lanes.FilterInto(joined, 0, 1, coefficients.Slice(at, at+n), b.high.halved, centre*gap, gap, true)
		}
		low = joined
	}
}

// output returns where a level puts its approximation: the last in dst, the others in scratch.
func (t *Transform) output(dst lanes.Matrix, last bool, level, rows int) lanes.Matrix {
	if last {
		return dst.Slice(0, rows)
	}
	t.scratch[level%2].Reshape(rows, dst.Lanes)
	return t.scratch[level%2]
}

func (t *Transform) checkDecimated(coefficients, signals lanes.Matrix) {
	if t.Levels < 1 || t.Levels > MaxLevels(signals.Rows) {
		panic(fmt.Sprintf("wavelet: %d samples do not make %d levels", signals.Rows, t.Levels))
	}
	for bands := 1; bands <= t.Levels+1; bands++ {
		if coefficients.Rows == t.Rows(signals.Rows, bands) {
			return
		}
	}
	panic(fmt.Sprintf("wavelet: %d rows are not whole bands of %d samples", coefficients.Rows, signals.Rows))
}

func (t *Transform) checkUndecimated(coefficients, signals lanes.Matrix) {
	n, rows := signals.Rows, coefficients.Rows
	if t.Levels < 1 || n < 1 || rows < n || rows > (t.Levels+1)*n || rows%n != 0 {
		panic(fmt.Sprintf("wavelet: %d rows are not whole bands of %d samples at %d levels", rows, n, t.Levels))
	}
}
