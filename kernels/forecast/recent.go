package forecast

import (
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// How alike days two to five apart are shows how much of a departure from the mean lasts.
	// Neighbouring days would flatter it.
	firstLag, lastLag = 2, 5
	// How much of what lasts some days still holds a week or two later. The level comes back
	// sooner than the shape, since a cold spell ends.
	shapeLasts, levelLasts = 0.7, 0.1
	// levelDays is how many days' median steadies the recent level.
	levelDays, medianShare = 14, 0.5
)

// recentDrift returns how the latest days differ from their weekdays, as far as this home's
// departures tend to last. It does so for the day's level, its smooth shape and its rough shape.
func (f *Forecaster) recentDrift(x lanes.Matrix, week *[7]day, mean day, seasonal bool) (drift day) {
	f.residual.CopyOf(x)
	f.members.OneHot(7, f.weekdays)
	for h := range hours {
		var expected [7]float32
		for w := range expected {
			expected[w] = -week[w][h]
		}
		lanes.AddWeightedSum(f.residual.Row(h), f.members, expected[:])
	}
	noise := f32.Dot(f.recent, f.recent)

	f32.Scale(mean[:], f32.Divide(1, f32.Sqrt(f32.Dot(mean[:], mean[:]))))
	f.level = f32.Zeros(f.level, x.Stride)
	lanes.WeightedSum(f.level, f.residual, mean[:])
	latest := f.level[max(0, x.Lanes-levelDays):x.Lanes]
	level := float32((1-medianShare)*f32.Dot(f.level, f.recent)) + float32(medianShare*f32.Median(latest))
	signal := float32(recentPrior)
	if seasonal { // a sensor's level drops for a holiday or a fault, and comes back
		signal += levelLasts * lastingSignal(f.level) / noise
	}
	level *= gain(signal)
	for h := range hours {
		drift[h] = level * mean[h]
		lanes.AddWeightedSum(f.residual.Row(h), lanes.OneRow(f.level), []float32{-mean[h]})
	}

	f.band.Reshape(hours, x.Lanes)
	for _, band := range []struct {
		taps  [3]float32
		trust float32
	}{{[3]float32{0.25, 0.5, 0.25}, 1}, {[3]float32{-0.25, 0.5, -0.25}, roughTrust}} {
		lanes.Filter(f.band, f.residual, band.taps[:], 1, 1, 1)
		var shape day
		lanes.Dots(shape[:], f.band, f.recent)
		kept := gain(shapeLasts*lastingSignal(f.band.Data)/noise + float32(band.trust*recentPrior))
		for h, v := range shape {
			drift[h] += float32(kept * v)
		}
	}
	return drift
}

func gain(signal float32) float32 { return signal / (1 + signal) }

// lastingSignal returns the variance that days a few apart share, over that which they do not.
// Several series may follow one another in values: few pairs straddle two.
func lastingSignal(values []float32) float32 {
	n := len(values) - lanes.Width
	if n <= 0 {
		return 0
	}
	var products [lastLag + 1]float32
	for lag := firstLag; lag <= lastLag; lag++ {
		lanes.Dots(products[lag:], lanes.OneRow(values[:n]), values[lag:])
	}
	lanes.Dots(products[:], lanes.OneRow(values), values)
	shared := min(max(f32.Divide(f32.Mean(products[firstLag:]), products[0]), 0), 0.95)
	return shared / (1 - shared)
}
