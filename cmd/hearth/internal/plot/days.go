package plot

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	gonum "gonum.org/v1/plot"

	"github.com/hearth/hearth/kernels/timeline"
)

// A day is drawn in cells of five minutes: a door opened for a second still shows, and a sensor
// that fires a thousand times a day costs no more than one that fires 288 times.
const (
	cellSeconds = 300
	dayCells    = timeline.DaySeconds / cellSeconds
)

// Span is a stretch of the household's clock.
type Span struct{ From, To timeline.Wall }

// Actogram draws uses with a row for each date, the earliest on top. A row begins dayStart
// seconds after midnight and has the ink at its place in inks. Where uses crowd, the busiest
// times are darkest.
func Actogram(title string, dates timeline.Dates, dayStart int, inks []Ink, uses iter.Seq[Span]) *Figure {
	g := grid{dates, dayStart}
	counts := make([]uint16, dates.Len()*dayCells)
	for use := range uses {
		for i, end := g.cells(use); i < end; i++ {
			counts[i] = min(counts[i]+1, 1000)
		}
	}
	busy := busyCount(counts)

	return g.figure(title, g.gaps(inks), func(cell int) (Ink, float64) {
		ink := inks[cell/dayCells]
		switch count := counts[cell]; {
		case count == 0:
			return ink, 0
		case count >= busy:
			return ink, 1
		case count >= busy/3:
			return ink, 0.6
		}
		return ink, 0.3
	})
}

// Amounts draws a meter as Actogram draws uses. amounts has the amount in each five minutes, by date.
// It also returns the amount in five minutes from which the colour is at its strongest.
func Amounts(title string, dates timeline.Dates, dayStart int, inks []Ink, amounts map[timeline.Date][]float32) (*Figure, float64) {
	const shades = 5
	var all []float32
	for _, day := range amounts {
		all = append(all, day...)
	}
	all = slices.DeleteFunc(all, func(x float32) bool { return x <= 0 })
	slices.Sort(all)
	strongest := 1.0
	if len(all) > 0 {
		strongest = float64(all[len(all)*97/100])
	}
	g := grid{dates, dayStart}
	return g.figure(title, g.gaps(inks), func(cell int) (Ink, float64) {
		day := amounts[dates.From+timeline.Date(cell/dayCells)]
		if day == nil {
			return NoData, 0
		}
		return inks[cell/dayCells], math.Round(shades*min(1, float64(day[cell%dayCells])/strongest)) / shades
	}), strongest
}

// gaps shades the rows that have no data.
func (g grid) gaps(inks []Ink) *boxes {
	var rows boxes
	for day, ink := range inks {
		if ink == NoData {
			rows.add(ink.shade(0.16), box{g.hour(0), g.hour(dayCells), float64(day), float64(day + 1)})
		}
	}
	return &rows
}

// busyCount returns the count that the busiest quarter of the cells in use reach, or 1 where
// uses are too sparse for shades to say anything.
func busyCount(counts []uint16) uint16 {
	used := slices.DeleteFunc(slices.Clone(counts), func(n uint16) bool { return n == 0 })
	slices.Sort(used)
	if len(used) == 0 || used[len(used)*3/4] < 4 {
		return 1
	}
	return used[len(used)*3/4]
}

// Timeline draws spans in their own inks, with a row for each date.
func Timeline(title string, dates timeline.Dates, spans iter.Seq2[Span, Ink]) *Figure {
	g := grid{dates: dates}
	inks := slices.Repeat([]Ink{NoData}, dates.Len()*dayCells)
	for span, ink := range spans {
		for i, end := g.cells(span); i < end; i++ {
			inks[i] = ink
		}
	}
	return g.figure(title, new(boxes), func(cell int) (Ink, float64) {
		if inks[cell] == NoData {
			return NoData, 0
		}
		return inks[cell], 0.85
	})
}

// grid numbers the cells of a run of days, row after row.
type grid struct {
	dates    timeline.Dates
	dayStart int
}

// cells returns the range of cells that s touches. It is empty if s lies outside the grid.
func (g grid) cells(s Span) (first, end int) {
	origin := g.dates.From.Midnight() + timeline.Wall(g.dayStart)
	from, to := s.From-origin, max(s.To, s.From+1)-origin
	return int(max(from, 0) / cellSeconds), min(int((to+cellSeconds-1)/cellSeconds), g.dates.Len()*dayCells)
}

func (g grid) hour(cell int) float64 { return float64(g.dayStart+cell*cellSeconds) / 3600 }

// figure joins each row's like cells into boxes, and puts axes around them.
func (g grid) figure(title string, marks *boxes, paint func(cell int) (ink Ink, opacity float64)) *Figure {
	days := g.dates.Len()
	rowPixels := min(16, max(3, 480/max(days, 1)))
	gap := 0.0
	if rowPixels >= 6 {
		gap = 1 / float64(rowPixels)
	}
	for day := range days {
		for from, to := 0, 1; from < dayCells; from, to = to, to+1 {
			ink, opacity := paint(day*dayCells + from)
			if opacity == 0 {
				continue
			}
			for ; to < dayCells; to++ {
				if nextInk, nextOpacity := paint(day*dayCells + to); nextInk != ink || nextOpacity != opacity {
					break
				}
			}
			marks.add(ink.shade(opacity), box{g.hour(from), g.hour(to), float64(day) + gap, float64(day+1) - gap})
		}
	}

	f := newFigure(title, min(max(days, 1)*rowPixels, 730))
	f.add(marks)
	clockAxis(&f.plot.X, g.dayStart)
	f.plot.Y.Min, f.plot.Y.Max = 0, float64(max(days, 1))
	f.plot.Y.Scale = gonum.InvertedScale{Normalizer: gonum.LinearScale{}}
	f.plot.Y.Tick.Marker = dateTicks(g.dates)
	return f
}

// clockAxis makes a run over one day, in hours since the midnight before its start.
func clockAxis(a *gonum.Axis, dayStart int) {
	a.Min = float64(dayStart) / 3600
	a.Max = a.Min + 24
	var ticks gonum.ConstantTicks
	for hour := 0; float64(hour) <= a.Max; hour += 3 {
		if float64(hour) >= a.Min {
			ticks = append(ticks, gonum.Tick{Value: float64(hour), Label: fmt.Sprintf("%02d", hour%24)})
		}
	}
	a.Tick.Marker = ticks
}

// dateTicks marks the top edge of some rows: as many as can be read.
func dateTicks(dates timeline.Dates) gonum.ConstantTicks {
	var ticks gonum.ConstantTicks
	days := dates.Len()
	for row := range days {
		date := dates.From + timeline.Date(row)
		t, layout := date.Time(time.UTC), "2 Jan"
		var marked bool
		switch {
		case days <= 14:
			marked = row%2 == 0
		case days <= 120:
			marked = date.Weekday() == 0
		case days <= 300:
			marked = t.Day() == 1 || t.Day() == 15
		default:
			months := 1 + days/800
			marked, layout = t.Day() == 1 && (12*t.Year()+int(t.Month())-1)%months == 0, "Jan ’06"
		}
		if marked {
			ticks = append(ticks, gonum.Tick{Value: float64(row), Label: t.Format(layout)})
		}
	}
	return ticks
}
