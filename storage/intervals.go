package storage

import (
	"cmp"
	"slices"
)

// interval is a stretch of nanoseconds, both ends included.
type interval struct{ first, last int64 }

// intervalOf returns the interval from the least of some times to the greatest. There must be one.
func intervalOf(times []int64) interval { return interval{slices.Min(times), slices.Max(times)} }

func (i interval) overlaps(other interval) bool {
	return i.first <= other.last && other.first <= i.last
}

// intervalSet is intervals in order, none of which overlaps another.
type intervalSet []interval

func sortIntervals(intervals []interval) {
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.first, b.first) })
}

// unionOf returns the time that lies in any of the intervals. It uses their memory.
func unionOf(intervals []interval) intervalSet {
	sortIntervals(intervals)
	set := intervals[:0]
	for _, next := range intervals {
		if n := len(set); n > 0 && set[n-1].overlaps(next) {
			set[n-1].last = max(set[n-1].last, next.last)
		} else {
			set = append(set, next)
		}
	}
	return set
}

// overlapOf returns the time that lies in two or more of the intervals. It reorders them.
func overlapOf(intervals []interval) intervalSet {
	if len(intervals) < 2 {
		return nil
	}
	sortIntervals(intervals)
	var shared []interval
	reach := intervals[0].last
	for _, next := range intervals[1:] {
		if next.first <= reach {
			shared = append(shared, interval{next.first, min(next.last, reach)})
		}
		reach = max(reach, next.last)
	}
	return unionOf(shared)
}

func (s intervalSet) holds(t int64) bool {
	for len(s) > 1 {
		if half := len(s) / 2; t < s[half].first {
			s = s[:half]
		} else {
			s = s[half:]
		}
	}
	return len(s) == 1 && s[0].first <= t && t <= s[0].last
}
