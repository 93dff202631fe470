package routine

import (
	"github.com/hearth/hearth/kernels/f32"
)

// profile returns a mean day's uses or amount an hour, for each quarter of an hour from midnight.
func (d *days) profile(m *meanDay) []float64 {
	var bins [Bins]float32
	for b := range bins {
		bins[b] = f32.Sum(m.rate[b*binSlots:][:binSlots]) * hourBins
	}
	round := roundedAmount
	if !d.metered {
		// The shape counts a burst once, so that one day's makes no peak. The scale is the true count.
		f32.Scale(bins[:], f32.Divide(f32.Dot(m.weights, d.tallies), f32.Dot(m.weights, d.totals)))
		smoothNoise(&bins, m.noise*hourBins)
		round = rounded
	}
	profile := make([]float64, Bins)
	for b, rate := range bins {
		profile[(b+d.start*hourBins)%Bins] = round(rate)
	}
	return profile
}

// smoothNoise smooths rates of counts wherever they differ from their neighbours by no more than
// chance: a punctual habit stays sharp, and a loose one comes out smooth. A rate's variance is
// noise times the rate.
func smoothNoise(rates *[Bins]float32, noise float32) {
	smooth := *rates
	f32.Blur(smooth[:], 2)
	total := f32.Sum(rates[:])
	for b, rate := range rates {
		if f32.Square(rate-smooth[b]) < 4*noise*smooth[b] {
			rates[b] = smooth[b]
		}
	}
	f32.Scale(rates[:], f32.Divide(total, f32.Sum(rates[:])))
}
