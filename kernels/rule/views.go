package rule

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/wavelet"
)

// View names a way to describe a window of numbers by a few features.
type View string

// The views. Each keeps scale and sign, and is scaled so that the distance between two windows'
// features is about the root mean square of the difference between their curves.
const (
	DFT   View = "dft"   // the mean, and the real and imaginary parts of the 7 slowest waves
	DWT   View = "dwt"   // the Haar approximation and the 3 coarsest bands of details
	PAA   View = "paa"   // the means of 16 equal parts
	APCA  View = "apca"  // the 16 means, joined into the 8 steps of any length that fit best
	Stats View = "stats" // mean, deviation, trend, lowest and highest
)

// Views returns every view.
func Views() []View { return []View{DFT, DWT, PAA, APCA, Stats} }

const (
	parts     = 16
	apcaSteps = 8
	// trendToWobble is the deviation of a straight line that rises by 1.
	trendToWobble = 0.288675
)

func (v View) size() int {
	if v == Stats {
		return 5
	}
	return parts
}

// features returns the curves' features in the given views, one curve to a lane. Each curve's
// movement about its own level is first multiplied by gain.
func (c *curves) features(views []View, gain float64) lanes.Matrix {
	size := 0
	for _, v := range views {
		size += v.size()
	}
	all, first := lanes.New(size, len(c.all)), 0
	for _, v := range views {
		part := all.Slice(first, first+v.size())
		first += v.size()
		switch v {
		case DFT:
			c.fourier(part, gain)
		case DWT:
			c.haar(part, gain)
		case PAA, APCA:
			c.steps(part, gain, v == APCA)
		case Stats:
			for i, s := range c.summaries {
				part.SetLane(i, []float32{
					float32(s.level), float32(gain * s.wobble), float32(gain * s.trend * trendToWobble),
					float32(gain * (s.low - s.level) / 4), float32(gain * (s.high - s.level) / 4),
				})
			}
		}
	}
	return all
}

func (c *curves) amplified(i int, gain float64) (amplified curve) {
	level := c.summaries[i].level
	for j, x := range &c.all[i] {
		amplified[j] = level + float64(gain*(x-level))
	}
	return amplified
}

func (c *curves) fourier(dst lanes.Matrix, gain float64) {
	fft, waves := fourier.NewFFT(points), make([]complex128, points/2+1)
	// The FFT's last bits depend on the CPU; rounding to a fixed step drops them.
	rounded := func(x float64) float32 { return float32(math.Round(x*1024) / (1024 * points)) }
	var signal curve
	for i := range c.all {
		signal = c.amplified(i, gain)
		fft.Coefficients(waves, signal[:])
		dst.Row(0)[i] = rounded(real(waves[0]))
		for k := 1; k < parts/2; k++ {
			dst.Row(2*k - 1)[i], dst.Row(2 * k)[i] = rounded(math.Sqrt2*real(waves[k])), rounded(math.Sqrt2*imag(waves[k]))
		}
	}
}

func (c *curves) haar(dst lanes.Matrix, gain float64) {
	signals := lanes.New(points, len(c.all))
	for i := range c.all {
		for j, x := range c.amplified(i, gain) {
			signals.Row(j)[i] = float32(x / math.Sqrt(points))
		}
	}
	(&wavelet.Transform{Wavelet: wavelet.Haar, Levels: 5}).Forward(dst, signals)
}

func (c *curves) steps(dst lanes.Matrix, gain float64, adaptive bool) {
	for i := range c.all {
		var means [parts]float64
		for j, x := range c.amplified(i, gain) {
			means[j/(points/parts)] += float64(x / (points / parts))
		}
		if adaptive {
			joinSteps(&means)
		}
		for j, mean := range means {
			dst.Data[j*dst.Stride+i] = float32(mean / math.Sqrt(parts))
		}
	}
}

// joinSteps joins the neighbours that cost the least squared error, until apcaSteps remain.
func joinSteps(means *[parts]float64) {
	type step struct{ sum, length float64 }
	steps := make([]step, parts)
	for i, mean := range means {
		steps[i] = step{mean, 1}
	}
	for len(steps) > apcaSteps {
		best, least := 0, math.Inf(1)
		for i, b := range steps[1:] {
			a := steps[i]
			gap := a.sum/a.length - b.sum/b.length
			if cost := gap * gap * a.length * b.length / (a.length + b.length); cost < least {
				best, least = i, cost
			}
		}
		steps[best] = step{steps[best].sum + steps[best+1].sum, steps[best].length + steps[best+1].length}
		steps = slices.Delete(steps, best+1, best+2)
	}
	i := 0
	for _, s := range steps {
		for range int(s.length) {
			means[i] = s.sum / s.length
			i++
		}
	}
}
