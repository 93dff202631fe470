package routine

import "slices"

const (
	// mostKinds is more routines than a person can keep apart.
	mostKinds = 7
	// leastKindDays is the fewest days that make a routine.
	leastKindDays = 4
)

// furtherEvidence is what a third or later kind needs: there are more chances of a false one.
const furtherEvidence = 1.2

// findKinds clusters the days that have uses. It cuts a kind in two while the features show that
// it holds two, and refines all kinds together after each cut.
func (m *miner) findKinds(used []int) [][]int {
	kinds := [][]int{used}
	for k := 0; k < len(kinds) && len(kinds) < mostKinds; {
		needed := float32(1)
		if len(kinds) > 1 {
			needed = furtherEvidence
		}
		if more := m.cut(used, kinds, k, needed); more != nil {
			kinds = more
		} else {
			k++
		}
	}
	// An early cut can pass through a routine. Its halves are then alike.
	for len(kinds) > 2 {
		fewer := join(kinds, func(a, b []int) bool {
			return m.splitter.examine(&m.days, union(a, b)).evidence < 1
		})
		if fewer == nil {
			break
		}
		kinds = slices.DeleteFunc(m.mixture.refine(&m.days, used, fewer), func(some []int) bool { return len(some) == 0 })
	}
	return kinds
}

// cut returns the kinds with kinds[k] cut in two, or nil if it is one routine.
func (m *miner) cut(used []int, kinds [][]int, k int, needed float32) [][]int {
	some := kinds[k]
	if len(some) < 2*leastKindDays {
		return nil
	}
	p := m.splitter.examine(&m.days, some)
	if p.evidence < needed {
		return nil
	}
	more, far := append(slices.Clone(kinds), nil), m.splitter.sides(&m.days, some, p)
	near, other := make([]int, 0, len(some)), make([]int, 0, len(some))
	for i, day := range some {
		if far(i) {
			other = append(other, day)
		} else {
			near = append(near, day)
		}
	}
	more[k], more[len(kinds)] = near, other
	more = m.mixture.refine(&m.days, used, more)
	if slices.ContainsFunc(more, func(some []int) bool { return len(some) < leastKindDays }) {
		return nil
	}
	return more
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
