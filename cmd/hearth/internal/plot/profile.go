package plot

import (
	"cmp"
	"math"
	"strconv"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/hearth/hearth/kernels/routine"
)

// Profile draws a routine's uses or amount an hour through the day, over its shaded periods. The
// upright axis runs to peak, so that the routines of one channel can share a scale.
func Profile(title string, r *routine.Routine, dayStart routine.Clock, ink Ink, peak float64) *Figure {
	f := newFigure(title, 96)
	start := float64(dayStart) / 60
	top := 1.1 * cmp.Or(peak, 1)

	var periods boxes
	for _, p := range r.Periods {
		// A period that crosses the start of the day shows at both ends.
		for from := float64(p.Start)/60 - 24; from < start+24; from += 24 {
			if left, right := max(from, start), min(from+float64(p.Minutes())/60, start+24); left < right {
				periods.add(ink.shade(0.14), box{left, right, top, 0})
			}
		}
	}
	f.add(&periods)

	if bins := len(r.Profile); bins > 0 {
		width := 24 / float64(bins)
		first := int(start / width)
		line := &plotter.Line{FillColor: ink.shade(0.5)}
		line.Color, line.Width = ink.shade(1), 1.5
		for i := first; i < first+bins; i++ {
			line.XYs = append(line.XYs, plotter.XY{X: (float64(i) + 0.5) * width, Y: max(r.Profile[i%bins], 0)})
		}
		f.add(line)
	}

	clockAxis(&f.plot.X, 60*int(dayStart))
	f.plot.Y.Min, f.plot.Y.Max = 0, top
	mark := roundDown(top)
	f.plot.Y.Tick.Marker = gonum.ConstantTicks{{Label: "0"}, {Value: mark, Label: strconv.FormatFloat(mark, 'f', -1, 32)}}
	return f
}

// roundDown keeps the first digit of a positive number.
func roundDown(x float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(x))))
	return unit * math.Floor(x/unit)
}
