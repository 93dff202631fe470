// Package plot draws hearth's pictures with gonum/plot, for pages and as files.
package plot

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figure is a picture that is ready to go into a page or a file.
type Figure struct {
	plot   *gonum.Plot
	layers []gonum.Plotter
	title  string
	height int // of the area inside the axes, in CSS pixels
}

func newFigure(title string, height int) *Figure {
	p := gonum.New()
	p.Title.Text = title
	return &Figure{plot: p, title: title, height: height}
}

func (f *Figure) add(layers ...gonum.Plotter) {
	f.layers = append(f.layers, layers...)
	f.plot.Add(layers...)
}

// Save writes the figure with its title and legend, in the format that the path's extension
// names: .svg, .png or .pdf.
func (f *Figure) Save(path string) error {
	return f.plot.Save(18*vg.Centimeter, 13*vg.Centimeter, path)
}

// Inline returns the figure as SVG for a page. It takes the width that it is given, while its
// labels and dots keep their size, so one drawing serves a phone and a desk. The labels lie
// outside its box, and the page's style sheet leaves room for them.
func (f *Figure) Inline() template.HTML {
	c := newFluid(f.height)
	for _, layer := range f.layers {
		layer.Plot(draw.New(c), f.plot)
	}

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg class="figure" width="100%%" height="%d" role="img" aria-label="%s">`,
		f.height, html.EscapeString(f.title))
	x, y := f.plot.X, f.plot.Y
	for _, tick := range x.Tick.Marker.Ticks(x.Min, x.Max) {
		if !tick.IsMinor() {
			fmt.Fprintf(&svg, `<line x1="%.2f%%" x2="%.2[1]f%%" y2="100%%"/><text class="x" x="%.2[1]f%%" y="100%%" dy="17">%s</text>`,
				100*x.Norm(tick.Value), html.EscapeString(tick.Label))
		}
	}
	for _, tick := range y.Tick.Marker.Ticks(y.Min, y.Max) {
		if !tick.IsMinor() {
			fmt.Fprintf(&svg, `<line y1="%.2f%%" y2="%.2[1]f%%" x2="100%%"/><text class="y" x="-7" y="%.2[1]f%%" dy="4">%s</text>`,
				100-100*y.Norm(tick.Value), html.EscapeString(tick.Label))
		}
	}
	c.writeTo(&svg)
	svg.WriteString(`</svg>`)
	return template.HTML(svg.String())
}
