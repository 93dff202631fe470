package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// leastDifference is the share of a day's use by which two kinds must differ at some time of day.
	leastDifference = 0.05
	// differenceZ is how many standard errors that difference must be.
	differenceZ = 3
)

// differences returns the time of day at which some days have the most use beyond the others, and
// that at which they have the least. Each is left out unless the use differs by factor there.
func (d *days) differences(own, others []int, factor float32) (found []Difference) {
	var means [2][hours]float32
	for i, some := range [][]int{own, others} {
		d.scratch = f32.Zeros(d.scratch, d.hourly.Stride)
		for _, day := range some {
			d.scratch[day] = f32.Ratio(1, len(some))
		}
		lanes.Dots(means[i][:], d.hourly, d.scratch)
	}
	least := leastDifference * (f32.Sum(means[0][:]) + f32.Sum(means[1][:])) / 2
	for side, sign := range []float32{1, -1} {
		more, less := &means[side], &means[1-side]
		var excess [hours]float32
		for h := range excess {
			// An hour in which nothing happens ends a stretch.
			excess[h] = more[h] - float32(factor*less[h]) - least/hours
		}
		s := greatestRun(excess[:], span{0, hours}, 0)
		if excess[s.from] <= 0 {
			continue
		}
		d.scratch = f32.Zeros(d.scratch, d.hourly.Stride)
		lanes.WeightedSum(d.scratch, d.hourly.Slice(s.from, s.to), allOnes[:])
		a, varianceA := meanAndVariance(d.scratch, own)
		b, varianceB := meanAndVariance(d.scratch, others)
		// A few days can agree by chance, so each side is taken to vary at least as much as both do together.
		pooled := (float32(varianceA*float32(len(own))) + float32(varianceB*float32(len(others)))) / float32(len(own)+len(others))
		noise := max(varianceA, pooled)/float32(len(own)) + max(varianceB, pooled)/float32(len(others))
		if gap := sign * (a - b); gap >= least && gap >= differenceZ*f32.Sqrt(noise) {
			found = append(found, Difference{Start: d.clock(s.from * hourSlots), End: d.clock(s.to * hourSlots), More: side == 0})
		}
	}
	start := Clock(d.start * 60)
	slices.SortFunc(found, func(a, b Difference) int {
		return int((a.Start-start+dayMinutes)%dayMinutes - (b.Start-start+dayMinutes)%dayMinutes)
	})
	return found
}

func meanAndVariance(values []float32, some []int) (mean, variance float32) {
	mean = meanOf(values, some)
	for _, day := range some {
		variance += f32.Square(values[day] - mean)
	}
	return mean, variance * f32.Ratio(1, len(some)-1)
}
