package plot

import (
	"fmt"
	"image/color"
	"strings"
)

// Ink is the colour of a routine, an activity or a cluster, by its place in their list.
type Ink int8

// The inks that are not of a group.
const (
	Other  Ink = -1 // belongs to no group
	NoData Ink = -2
)

// The first few differ in lightness as well as hue, for readers who confuse red and green, and
// all show on a light and on a dark page.
var palette = [...]uint32{
	0xe2662c, 0x2b7bd0, 0x1aa37f, 0x9a62d8, 0xd9a90f, 0xdc5a9b,
	0x35b6d6, 0x96653f, 0x86ad2d, 0x5a5fc4, 0xc13540, 0x2f7a6d,
}

const grey = 0x85888f

// InkOf returns the ink of the group at that place. Those past the last colour share Other, as
// does a negative place.
func InkOf(place int) Ink {
	if place < 0 || place >= len(palette) {
		return Other
	}
	return Ink(place)
}

func (i Ink) shade(opacity float64) color.NRGBA {
	rgb := uint32(grey)
	if i >= 0 {
		rgb = palette[i]
	}
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: uint8(255 * opacity)}
}

// Class returns the CSS class that sets --ink to the colour.
func (i Ink) Class() string {
	switch i {
	case Other:
		return "ink-other"
	case NoData:
		return "ink-none"
	}
	return fmt.Sprint("ink-", int(i))
}

// Styles returns the rules for every Class, so that a page's legends match its figures.
func Styles() string {
	var css strings.Builder
	for i := NoData; int(i) < len(palette); i++ {
		fmt.Fprintf(&css, ".%s{--ink:%s}\n", i.Class(), hex(i.shade(1)))
	}
	return css.String()
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A) }
