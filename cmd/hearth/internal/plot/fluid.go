package plot

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

const (
	fluidWidth    = 2880 // units; whole numbers then place a mark to half a minute of a day
	unitsPerPixel = 10   // upwards
)

// fluid is a canvas for SVG that stretches sideways. Gonum's own SVG scales its text with the
// picture, and styles it with attributes that the pages' content security policy forbids.
// It draws straight lines and dots, which is all that the figures' layers use.
type fluid struct {
	vg.Canvas // nil: the methods that no layer calls

	height       vg.Length
	colour       color.NRGBA
	lineWidth    vg.Length
	shapes, dots []byte
}

func newFluid(pixels int) *fluid { return &fluid{height: vg.Length(pixels * unitsPerPixel)} }

func (c *fluid) Size() (width, height vg.Length)    { return fluidWidth, c.height }
func (c *fluid) SetLineWidth(width vg.Length)       { c.lineWidth = width }
func (c *fluid) SetLineDash([]vg.Length, vg.Length) {}
func (c *fluid) SetColor(colour color.Color) {
	c.colour = color.NRGBAModel.Convert(colour).(color.NRGBA)
}

func (c *fluid) Stroke(path vg.Path) {
	c.shapes = fmt.Appendf(c.shapes, `<path fill="none" stroke="%s" stroke-width="%g" vector-effect="non-scaling-stroke"`,
		hex(c.colour), c.lineWidth)
	c.outline(path)
}

func (c *fluid) Fill(path vg.Path) {
	if len(path) > 1 && path[1].Type == vg.ArcComp {
		dot := path[1]
		c.dots = fmt.Appendf(c.dots, `<circle cx="%.1f%%" cy="%.1f%%" r="%g" fill="%s"/>`,
			100*dot.Pos.X/fluidWidth, 100-100*dot.Pos.Y/c.height, dot.Radius, hex(c.colour))
		return
	}
	c.shapes = fmt.Appendf(c.shapes, `<path fill="%s"`, hex(c.colour))
	c.outline(path)
}

// outline ends a path element. An actogram is thousands of boxes, so their sides take SVG's
// short forms.
func (c *fluid) outline(path vg.Path) {
	d := append(c.shapes, ` d="`...)
	var lastX, lastY int64
	for _, step := range path {
		x, y := int64(math.Round(float64(step.Pos.X))), int64(math.Round(float64(c.height-step.Pos.Y)))
		switch {
		case step.Type == vg.CloseComp:
			d = append(d, 'z')
		case step.Type == vg.MoveComp:
			d = appendPoint(append(d, 'M'), x, y)
		case y == lastY:
			d = strconv.AppendInt(append(d, 'h'), x-lastX, 10)
		case x == lastX:
			d = strconv.AppendInt(append(d, 'v'), y-lastY, 10)
		default:
			d = appendPoint(append(d, 'L'), x, y)
		}
		lastX, lastY = x, y
	}
	c.shapes = append(d, `"/>`...)
}

func appendPoint(d []byte, x, y int64) []byte {
	return strconv.AppendInt(append(strconv.AppendInt(d, x, 10), ' '), y, 10)
}

func (c *fluid) writeTo(svg *strings.Builder) {
	fmt.Fprintf(svg, `<svg viewBox="0 0 %d %g" preserveAspectRatio="none">%s</svg>%s`, fluidWidth, c.height, c.shapes, c.dots)
}
