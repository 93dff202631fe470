package plot

import (
	"image/color"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type box struct{ left, right, top, bottom float64 }

// boxes is a layer of rectangles. It fills one path for each colour, in order of first use.
type boxes struct {
	colours []color.NRGBA
	of      map[color.NRGBA][]box
}

func (l *boxes) add(colour color.NRGBA, b box) {
	if l.of == nil {
		l.of = map[color.NRGBA][]box{}
	}
	if l.of[colour] == nil {
		l.colours = append(l.colours, colour)
	}
	l.of[colour] = append(l.of[colour], b)
}

func (l *boxes) Plot(c draw.Canvas, p *gonum.Plot) {
	x, y := p.Transforms(&c)
	var path vg.Path
	for _, colour := range l.colours {
		path = path[:0]
		for _, b := range l.of[colour] {
			left, right, top, bottom := x(b.left), x(b.right), y(b.top), y(b.bottom)
			path.Move(vg.Point{X: left, Y: top})
			path.Line(vg.Point{X: right, Y: top})
			path.Line(vg.Point{X: right, Y: bottom})
			path.Line(vg.Point{X: left, Y: bottom})
			path.Close()
		}
		c.SetColor(colour)
		c.Fill(path)
	}
}
