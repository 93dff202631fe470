package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
)

// standard is the evidence that two kinds of day need.
type standard struct {
	chance     float32 // that days of one kind would give as much
	separation float32 // of the two, in standard deviations
	factor     float32 // by which their use differs at some time of day
	// A meter's kinds must also take turns this often, against a random order, or they are only the
	// cold weeks and the mild ones.
	alternation float32
}

// standards are the evidence for a cut in a home that is new to us, to add one that last night did
// not have, and to keep one that it had.
type standards struct{ fresh, add, keep standard }

// A home's days nearly always differ somehow, so any cut after the first must part two kinds that
// hardly overlap.
var (
	firstCut = standards{
		fresh: standard{chance: 0.017, factor: 1.5, alternation: 0.6},
		add:   standard{chance: 0.001, factor: 1.8, alternation: 0.7},
		keep:  standard{chance: 0.5, factor: 1.2, alternation: 0.3},
	}
	furtherCut = standards{
		fresh: standard{chance: 0.001, separation: 4, factor: 1.5, alternation: 0.6},
		add:   standard{chance: 0.001, separation: 5.5, factor: 1.8, alternation: 0.7},
		keep:  standard{chance: 0.05, separation: 3, factor: 1.2, alternation: 0.3},
	}
)

// mayDiffer is a quick look at a first guess at two kinds: those that end far apart start well apart.
func (f *kindFinder) mayDiffer(halves [][]int, needed standard) bool {
	if min(len(halves[0]), len(halves[1])) < 2 {
		return false
	}
	return needed.separation == 0 || f.sorter.separation(f.sample, halves) >= needed.separation/2
}

// differ reports whether two kinds are far enough apart, and can be told apart in words.
func (f *kindFinder) differ(two [][]int, needed standard) bool {
	switch {
	case len(two) != 2:
		return false
	case needed.separation > 0 && f.sorter.separation(f.sample, two) < needed.separation:
		return false
	case f.days.metered && alternation(two) < needed.alternation:
		return false
	}
	return len(f.days.differences(two[0], two[1], needed.factor)) > 0
}

// alternation returns how often two kinds follow one another, against how often they would in a
// random order.
func alternation(two [][]int) float32 {
	turns, wasFirst := 0, two[0][0] < two[1][0]
	for a, b := two[0], two[1]; len(a)+len(b) > 0; {
		isFirst := len(b) == 0 || len(a) > 0 && a[0] < b[0]
		if isFirst {
			a = a[1:]
		} else {
			b = b[1:]
		}
		if isFirst != wasFirst {
			turns, wasFirst = turns+1, isFirst
		}
	}
	return f32.Ratio(turns*(len(two[0])+len(two[1])), 2*len(two[0])*len(two[1]))
}

// areTwoRoutines rules out what else can part a sensor's days that do not follow the week: the use of
// one half has no time of day to it, or one habit is early or late.
func (f *kindFinder) areTwoRoutines(halves [][]int) bool {
	d := f.days
	if d.metered {
		return true
	}
	for i, own := range halves {
		a, b := meanOf(d.totals, own), meanOf(d.totals, halves[1-i])
		if max(a, b) > 2*min(a, b) && len(d.habits(own)) == 0 {
			return false
		}
	}
	found := d.differences(halves[0], halves[1], firstCut.keep.factor)
	if len(found) == 0 {
		return false
	}
	reach := Period{Start: found[0].Start, End: found[len(found)-1].End}.Minutes()
	return reach == 0 || reach >= wanderHours*60 // zero is the whole day
}

// oddFactor is how many times more or less than the median a day has in a spell of no routine.
const oddFactor = 4

// withoutSpells leaves out the spells in which a sensor chattered or people were away, which would
// hide the kinds among the rest. Odd days that come singly, or have a shape of their own, stay.
func (d *days) withoutSpells(every []int) []int {
	totals := d.totals[:len(every)]
	if least, most := slices.Min(totals), slices.Max(totals); most <= oddFactor*least {
		return every
	}
	median, rest := f32.Median(totals), every
	for _, isOdd := range []func(day int) bool{
		func(day int) bool { return totals[day] > oddFactor*median },
		func(day int) bool { return oddFactor*totals[day] < median && !d.metered },
	} {
		halves := partition(rest, isOdd)
		odd := halves[0]
		if len(odd) >= leastKindDays && len(odd) < len(halves[1]) && alternation(halves) < 0.5 && len(d.habits(odd)) == 0 {
			rest = halves[1]
		}
	}
	return rest
}
