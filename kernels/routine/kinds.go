package routine

import "slices"

const (
	// mostKinds is more routines than a person can keep apart.
	mostKinds = 7
	// leastKindDays is the fewest days that make a routine.
	leastKindDays = 4
)

const (
	// furtherEvidence is what a third or later kind needs: there are more chances of a false one.
	furtherEvidence = 1.8
	// mostDoubt is the share of days that may be in doubt between kinds that count as distinct.
	mostDoubt = 0.07
	// faintEvidence is what independent hours reach in one home of 60.
	faintEvidence = 9.1
	// Faint kinds are sought in at least faintDays days with at most faintBurst marks to a busy hour.
	faintDays, faintBurst = 60, 1.45
)

// findKinds clusters the days that have uses. It cuts a kind in two while the features show that
// it holds two, and refines all kinds together after each cut. It leaves out a spell of days with
// no shape, such as a holiday, if that would hide the kinds among the others.
func (m *miner) findKinds(used []int, firstLook bool) [][]int {
	kinds := [][]int{used}
	if len(used) < 2*leastKindDays {
		return kinds
	}
	m.mixture.reset(&m.days, used)
	first := m.splitter.examine(&m.days, used)
	weekly := first.weekdays >= 1
	more, shapeless := m.cut(kinds, 0, first, 1, weekly)
	if more == nil || shapeless >= 0 {
		kinds = m.faintKinds(used)
		if len(kinds) == 1 && more != nil && firstLook && 2*len(more[1-shapeless]) > len(used) {
			return m.findKinds(more[1-shapeless], false)
		}
		return kinds
	}
	kinds = more
	for k := 0; k < len(kinds) && len(kinds) < mostKinds; {
		if more = nil; len(kinds[k]) >= 2*leastKindDays {
			more, shapeless = m.cut(kinds, k, m.splitter.examine(&m.days, kinds[k]), furtherEvidence, weekly)
		}
		if more != nil && shapeless < 0 {
			kinds = more
		} else {
			k++
		}
	}
	// An early cut can pass through a routine. Its halves are then alike.
	for len(kinds) > 2 {
		fewer := join(kinds, func(a, b []int) bool {
			e := m.splitter.examine(&m.days, union(a, b))
			return max(e.hours, e.weekdays) < 1
		})
		if fewer == nil {
			break
		}
		kinds = slices.DeleteFunc(m.refined(fewer, weekly), func(some []int) bool { return len(some) == 0 })
	}
	return kinds
}

// cut returns the kinds with kinds[k], which was just examined, cut in two, or nil if it is one
// routine. If that leaves a kind that is no routine, shapeless is its index, and otherwise -1.
func (m *miner) cut(kinds [][]int, k int, e evidence, needed float32, weekly bool) (more [][]int, shapeless int) {
	var halves [][]int
	byWeek := e.weekdays >= needed && e.weekdays > e.hours
	switch {
	case byWeek:
		halves = m.splitter.alongWeekdays()
	case e.hours >= needed:
		halves = m.splitter.alongTies(&m.splitter.ties)
	default:
		return nil, -1
	}
	more = m.refined(slices.Concat(kinds[:k], halves, kinds[k+1:]), weekly || byWeek)
	// Days that have nothing in common but missing a habit are no routine, unless they follow the week.
	return more, slices.IndexFunc(more, func(some []int) bool {
		return len(some) < leastKindDays || !m.days.standsOut(some) && !m.days.followWeek(some)
	})
}

// followWeek reports whether some days are most of the days on the weekdays where most of them fall.
func (d *days) followWeek(some []int) bool {
	var own [7]int
	for _, day := range some {
		own[d.weekdays[day]]++
	}
	held := 0
	for _, n := range own {
		if 3*7*n >= 2*len(d.dates) {
			held += n
		}
	}
	return 4*held >= 3*len(some)
}

// refined returns the kinds as the model that suits them leaves them.
func (m *miner) refined(kinds [][]int, weekly bool) [][]int {
	if m.mixture.refine(kinds, distinct()).doubt > mostDoubt {
		m.mixture.refine(kinds, overlapping(weekly))
	}
	return m.mixture.kinds()
}

// faintKinds looks closer at days that were just examined and showed no clear cut. A kettle is
// used a few times a day at loosely kept hours, so its kinds of day overlap, and only their
// likelihood shows them. That test takes the hours of one routine to be independent, which does
// not hold if uses come in bursts or a habit wanders.
func (m *miner) faintKinds(used []int) [][]int {
	one, s := [][]int{used}, &m.splitter
	if len(used) < faintDays || m.days.burst() > faintBurst || s.wanders() || !m.days.standsOut(used) {
		return one
	}
	// The more hours are in use, the more a chance split gains, and the harder the rates are held.
	inUse, n := total(s.trust[:]), float32(min(len(used), enoughDays))
	cautious := overlapping(false)
	cautious.rates, cautious.rounds = 0.55*sqrt(inUse/n), 15
	alone := m.mixture.refine(one, cautious).likelihood
	gain := m.mixture.refine(s.alongTies(&s.correlations), cautious).likelihood - alone
	gain -= float32(0.35*inUse) + s.neighbourGain()
	// Kinds most often differ in how busy they are, all day or for a part of it, so that has a test
	// of its own. It counts against a habit that wanders, which takes from one hour what it gives another.
	busier := max(s.dispersion(hours, m.mixture.unseen), s.dispersion(partHours, m.mixture.unseen)-0.5)
	if gain*n/float32(len(used))+float32(2*busier) < faintEvidence {
		return one
	}
	best := m.mixture.kinds()
	if min(len(best[0]), len(best[1])) < leastKindDays {
		return one
	}
	return best
}

// join returns the kinds with the first pair that is the same made one, or nil if there is none.
func join(kinds [][]int, same func(a, b []int) bool) [][]int {
	for b := range kinds {
		for a := range b {
			if same(kinds[a], kinds[b]) {
				kinds[a] = union(kinds[a], kinds[b])
				return slices.Delete(kinds, b, b+1)
			}
		}
	}
	return nil
}

// union merges two ordered lists of days.
func union(a, b []int) []int {
	both := make([]int, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if a[0] > b[0] {
			a, b = b, a
		}
		both, a = append(both, a[0]), a[1:]
	}
	return append(append(both, a...), b...)
}
