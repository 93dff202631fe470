package rule

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/apriori"
	"github.com/hearth/hearth/kernels/timeline"
)

// grid is the analysed time, cut into windows on the household's clock.
type grid struct {
	edges []timeline.Instant // one more than there are windows
	dates []timeline.Date
}

// newGrid cuts the dates into windows, up to the one that holds the household's last row.
func newGrid(home *timeline.Home, dates timeline.Dates, minutes int) grid {
	var last timeline.Instant
	for _, c := range home.Channels {
		last = max(last, c.Last)
		if len(c.Uses) > 0 {
			last = max(last, c.Uses[len(c.Uses)-1].End-1)
		}
	}
	g := grid{edges: []timeline.Instant{timeline.At(dates.From.Time(home.Zone))}}
	for date := dates.From; date <= dates.To; date++ {
		for minute := minutes; minute <= minutesInDay && g.end() <= last; minute += minutes {
			// The hour that spring skips gives no window, and the one that autumn repeats a long one.
			if edge := timeline.At(time.Date(1970, 1, 1+int(date), 0, minute, 0, 0, home.Zone)); edge > g.end() {
				g.edges, g.dates = append(g.edges, edge), append(g.dates, date)
			}
		}
	}
	return g
}

func (g grid) len() int { return len(g.dates) }

func (g grid) end() timeline.Instant { return g.edges[len(g.edges)-1] }

func (g grid) length(window int) timeline.Instant { return g.edges[window+1] - g.edges[window] }

// piece is the part of one sample's time that lies in one window.
type piece struct {
	window   int
	from, to timeline.Instant // since the window's start
	timeline.Sample
}

// pieces yields the observed parts of a step function, in time order.
func (g grid) pieces(samples []timeline.Sample) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		samples, window := g.within(samples), 0
		for i, s := range samples {
			from, to := max(s.At, g.edges[0]), g.end()
			if i+1 < len(samples) {
				to = samples[i+1].At
			}
			for s.Observed() && from < to {
				for g.edges[window+1] <= from {
					window++
				}
				start, until := g.edges[window], min(to, g.edges[window+1])
				if !yield(piece{window, from - start, until - start, s}) {
					return
				}
				from = until
			}
		}
	}
}

// within returns the samples that hold at some time in the grid.
func (g grid) within(samples []timeline.Sample) []timeline.Sample {
	before := func(at timeline.Instant) int {
		i, _ := slices.BinarySearchFunc(samples, at, func(s timeline.Sample, at timeline.Instant) int { return cmp.Compare(s.At, at) })
		return i
	}
	return samples[max(0, before(g.edges[0]+1)-1):before(g.end())]
}

// usesWithin returns the uses that start in the grid, and the one before them.
func (g grid) usesWithin(uses []timeline.Use) []timeline.Use {
	before := func(at timeline.Instant) int {
		i, _ := slices.BinarySearchFunc(uses, at, func(u timeline.Use, at timeline.Instant) int { return cmp.Compare(u.Start, at) })
		return i
	}
	return uses[max(0, before(g.edges[0])-1):before(g.end())]
}

// known returns the windows in which a channel has data: it covers the date and, unless it is a
// category, which has no value between its intervals, it was observed for half the window.
func (g grid) known(c *timeline.Channel) apriori.Bitset {
	observed := make([]timeline.Instant, g.len())
	for p := range g.pieces(c.Samples()) {
		observed[p.window] += p.to - p.from
	}
	known := apriori.NewBitset(g.len())
	for w, date := range g.dates {
		if (c.Kind == timeline.Category || 2*observed[w] >= g.length(w)) && c.Covers(date) {
			known.Add(w)
		}
	}
	return known
}

// count returns the number of uses in each window. A use counts where it spends half its own time
// or a tenth of the window's, so one that ends a moment late does not spill over.
func (g grid) count(uses []timeline.Use) []int {
	counts, first := make([]int, g.len()), 0
	var reached timeline.Instant
	for _, u := range g.usesWithin(uses) {
		for g.edges[first+1] <= u.Start {
			first++
		}
		end := max(u.End, u.Start+1)
		for w := first; w < g.len() && g.edges[w] < end; w++ {
			overlap := min(end, g.edges[w+1]) - max(u.Start, g.edges[w])
			if overlap >= min((end-u.Start+1)/2, g.length(w)/10) {
				counts[w]++
			}
			if end <= reached {
				break // an earlier use has marked the rest
			}
		}
		reached = max(reached, end)
	}
	return counts
}
