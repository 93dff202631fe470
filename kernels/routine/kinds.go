package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// mostKinds is more routines than a person can keep apart.
	mostKinds = 7
	// leastKindDays is the fewest days that make a routine.
	leastKindDays = 4
)

// sample is what kinds of day are found from.
type sample struct {
	days     *days        // the channel, or the whole home
	features lanes.Matrix // of each of its channels, side by side
	steps    []change.Step
}

// kindFinder sorts days into kinds, by cutting them in two for as long as the evidence allows. It
// holds scratch space.
type kindFinder struct {
	sample
	all    []int // the days that take part
	weekly bool  // the kinds follow the week

	week   weekTest
	ties   tieTest
	sorter sorter
}

// find returns the days of each kind, the largest first. It starts from last night's kinds, which
// are nil if there was no last night. first is the evidence for the first cut.
func (f *kindFinder) find(s sample, last [][]int, first standards) (kinds [][]int) {
	every := make([]int, len(s.days.dates))
	for day := range every {
		every[day] = day
	}
	f.sample, f.all, f.weekly = s, s.days.withoutSpells(every), false
	f.sorter.prepare(s)
	needed, further := first.fresh, furtherCut.fresh
	if last != nil {
		needed, further = first.add, furtherCut.add
	}
	if len(last) > 1 {
		kinds = f.carryOn(last, first)
	}
	if len(kinds) < 2 {
		kinds, f.weekly = f.cut(f.all, needed)
	}
	if len(kinds) < 2 {
		return [][]int{every}
	}
	before := len(kinds)
	for k := 0; k < len(kinds) && len(kinds) < mostKinds; {
		if halves, byWeek := f.cut(kinds[k], further); halves != nil {
			kinds, f.weekly = slices.Replace(kinds, k, k+1, halves...), f.weekly || byWeek
		} else {
			k++
		}
	}
	if len(kinds) > before {
		// An early cut can pass through the middle of a routine.
		kinds = f.joinAlike(f.sorter.settle(s, f.all, kinds, f.weekly), first)
	}
	if len(f.all) < len(every) {
		kinds = f.sorter.extend(s, every, kinds, f.weekly)
	}
	slices.SortStableFunc(kinds, func(a, b []int) int { return len(b) - len(a) })
	return kinds
}

// carryOn sorts the days among last night's kinds, and keeps those that still differ. Two that
// have nothing to do with the week give way once the week clearly matters.
func (f *kindFinder) carryOn(last [][]int, first standards) [][]int {
	if byWeek := f.cutByWeek(f.all, first.fresh); byWeek != nil {
		f.weekly = true
		if len(last) == 2 && !explain(last, byWeek, len(f.days.dates)) && f.cutByWeek(f.all, first.add) != nil {
			return byWeek
		}
	}
	return f.joinAlike(f.sorter.settle(f.sample, f.all, last, f.weekly), first)
}

// cut parts some days in two, or returns nil. It tries the week first.
func (f *kindFinder) cut(some []int, needed standard) (halves [][]int, byWeek bool) {
	if len(some) < 2*leastKindDays {
		return nil, false
	}
	if halves = f.cutByWeek(some, needed); halves != nil {
		return halves, true
	}
	if halves = f.cutAtChange(some, needed); halves != nil {
		return halves, false
	}
	return f.cutByTies(some, needed), false
}

// weekShare is the part of a cut's allowance for chance that goes to the week.
const weekShare = 0.15

func (f *kindFinder) cutByWeek(some []int, needed standard) [][]int {
	strength, part := f.week.load(f.features, f.days.weekdays, some)
	halves := partition(some, func(day int) bool { return part>>f.days.weekdays[day]&1 == 1 })
	if !f.mayDiffer(halves, needed) || !f.week.beyond(strength, weekShare*needed.chance) {
		return nil
	}
	if halves = f.sorter.settle(f.sample, some, halves, true); !f.differ(halves, needed) {
		return nil
	}
	return halves
}

// cutAtChange looks for a kind of day that came or went when the day's shape changed. The change
// has been tested against chance already, so the days need show only that the cut will be kept.
func (f *kindFinder) cutAtChange(some []int, needed standard) [][]int {
	needed.separation = max(needed.separation, furtherCut.fresh.separation)
	for _, step := range slices.Backward(f.steps) {
		halves := partition(some, func(day int) bool { return f.days.dates[day] < step.Date })
		if step.Kind != change.Reshaped || min(len(halves[0]), len(halves[1])) < leastKindDays {
			continue
		}
		halves = f.sorter.settle(f.sample, some, halves, false)
		if f.differ(halves, needed) && f.areTwoRoutines(halves) && f.holdsTwo(some, firstCut.fresh.chance) {
			return halves
		}
	}
	return nil
}

func (f *kindFinder) cutByTies(some []int, needed standard) [][]int {
	strength := f.loadTies(some)
	halves := f.sorter.firstCut(f.sample, some, f.ties.direction)
	if !f.mayDiffer(halves, needed) {
		return nil
	}
	// Reshuffling costs most, so it comes last.
	halves = f.sorter.settle(f.sample, some, halves, false)
	if !f.differ(halves, needed) || !f.areTwoRoutines(halves) || !f.ties.beyond(strength, needed.chance) {
		return nil
	}
	return halves
}

func (f *kindFinder) loadTies(some []int) float32 {
	var levels []int
	for _, step := range f.steps {
		if step.Kind == change.Rose || step.Kind == change.Fell {
			levels = append(levels, f.days.firstFrom(step.Date))
		}
	}
	unseen := 0
	if len(some) == len(f.all) {
		unseen = f.days.unseenDays()
	}
	strength := f.ties.load(f.days.features, some, unseen, levels)
	if unseen > 0 && f.ties.wanders { // such a habit is missed far less often than its hours suggest
		return f.ties.load(f.days.features, some, 0, levels)
	}
	return strength
}

// joinAlike joins kinds that no longer meet the standard for keeping them apart.
func (f *kindFinder) joinAlike(kinds [][]int, first standards) [][]int {
	needed := first.keep
	if len(kinds) > 2 {
		needed.chance = furtherCut.keep.chance
	}
	type pair struct {
		a, b     int
		distinct bool
	}
	var pairs []pair
	distinct := 0
	for b := range kinds {
		for a := range b {
			p := pair{a, b, f.differ([][]int{kinds[a], kinds[b]}, furtherCut.keep)}
			if pairs = append(pairs, p); p.distinct {
				distinct++
			}
		}
	}
	for _, p := range pairs {
		both := slices.Sorted(slices.Values(slices.Concat(kinds[p.a], kinds[p.b])))
		// Each kind after the second came from a distinct cut.
		surplus := !p.distinct && distinct < len(kinds)-2
		if surplus || !f.differ([][]int{kinds[p.a], kinds[p.b]}, needed) || !f.holdsTwo(both, needed.chance) {
			kinds[p.a] = both
			return f.joinAlike(f.sorter.settle(f.sample, f.all, slices.Delete(kinds, p.b, p.b+1), f.weekly), first)
		}
	}
	return kinds
}

// holdsTwo reports whether some days show more than one kind, beyond chance.
func (f *kindFinder) holdsTwo(some []int, chance float32) bool {
	strength, _ := f.week.load(f.features, f.days.weekdays, some)
	return f.week.beyond(strength, weekShare*chance) || f.ties.beyond(f.loadTies(some), chance)
}

func partition(some []int, inFirst func(day int) bool) [][]int {
	halves := [][]int{make([]int, 0, len(some)), make([]int, 0, len(some))}
	for _, day := range some {
		if inFirst(day) {
			halves[0] = append(halves[0], day)
		} else {
			halves[1] = append(halves[1], day)
		}
	}
	return halves
}

// explain reports whether some kinds tell which of some other groups a day is in: they do if they
// save at least half the mistakes of always guessing the largest.
func explain(kinds, groups [][]int, days int) bool {
	group, largest := make([]int, days), 0
	for g, some := range groups {
		largest = max(largest, len(some))
		for _, day := range some {
			group[day] = g
		}
	}
	mistakes := 0
	for _, some := range kinds {
		var counts [mostKinds]int
		for _, day := range some {
			counts[group[day]]++
		}
		mistakes += len(some) - slices.Max(counts[:])
	}
	return 2*mistakes <= days-largest
}

func meanOf(values []float32, some []int) (mean float32) {
	for _, day := range some {
		mean += values[day]
	}
	return f32.Divide(mean, float32(len(some)))
}
