package storage

import (
	"math"
	"slices"
	"time"
)

// withoutStrays returns the interval from the first of some times to the last, leaving out those
// that lie far from the rest, as the rows of a clock that was reset do. There must be one time.
//
// It grows the interval from the median, towards the nearer neighbour, and stops at a gap that is
// much too long for the few rows beyond it. So a holiday is crossed, since many rows follow.
func withoutStrays(times []int64) interval {
	if !slices.IsSorted(times) {
		times = slices.Sorted(slices.Values(times))
	}
	first, last := len(times)/2, len(times)/2
	for {
		before, after := int64(impassable), int64(impassable)
		if first > 0 {
			before = passableGap(times[first]-times[first-1], first, times[first:last+1])
		}
		if last+1 < len(times) {
			after = passableGap(times[last+1]-times[last], len(times)-last-1, times[first:last+1])
		}
		switch {
		case before == impassable && after == impassable:
			return interval{times[first], times[last]}
		case before < after:
			first--
		default:
			last++
		}
	}
}

const impassable = math.MaxInt64

// passableGap returns the gap, or impassable if the rows beyond it are strays: if it is over a
// day, and twenty times as long as they would take at the pace of the rows within.
func passableGap(gap int64, beyond int, within []int64) int64 {
	const day, tolerance = int64(24 * time.Hour), 20
	if gap <= day {
		return gap
	}
	length := within[len(within)-1] - within[0] + day // the day gives a pace to a single row
	pace := float64(length) / float64(len(within))
	if float64(gap) > tolerance*float64(beyond)*pace {
		return impassable
	}
	return gap
}
