package plot

import (
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Group is the days of one routine or cluster, each at its first two principal components.
type Group struct {
	Name   string // for the legend of a saved figure
	Ink    Ink
	Points [][2]float64
}

// Components draws days by their first two principal components. It fails on a point that is
// not finite.
func Components(title string, groups []Group) (*Figure, error) {
	f := newFigure(title, 260)
	for _, g := range groups {
		if len(g.Points) == 0 {
			continue
		}
		points := make(plotter.XYs, len(g.Points))
		for i, p := range g.Points {
			points[i] = plotter.XY{X: p[0], Y: p[1]}
		}
		dots, err := plotter.NewScatter(points)
		if err != nil {
			return nil, err
		}
		dots.GlyphStyle = draw.GlyphStyle{Color: g.Ink.shade(0.72), Radius: 3.5, Shape: draw.CircleGlyph{}}
		f.add(dots)
		f.plot.Legend.Add(g.Name, dots)
	}
	f.plot.Legend.Top = true
	f.plot.X.Label.Text, f.plot.Y.Label.Text = "PC1", "PC2"
	widen(&f.plot.X)
	widen(&f.plot.Y)
	return f, nil
}

// widen keeps dots off the frame, and gives a length to an axis that has one value or none.
func widen(a *gonum.Axis) {
	if a.Min > a.Max {
		a.Min, a.Max = 0, 0
	}
	margin := 0.06 * (a.Max - a.Min)
	if margin < 1e-6 {
		margin = 1
	}
	a.Min, a.Max = a.Min-margin, a.Max+margin
}
