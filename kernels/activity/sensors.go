package activity

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// valuesAsSensors is how many of a category's commonest values become a sensor each.
const valuesAsSensors = 12

// sensor is something that is on or off: the first and last instant of each use, in order. These
// are its changes. A use with no known end has one instant.
type sensor []timeline.Instant

// sensorsOf returns a channel's uses that begin before end, as sensors. Readings have no uses.
func sensorsOf(c *timeline.Channel, end timeline.Instant) []sensor {
	sensors := make([]sensor, max(1, len(c.Values)))
	for _, u := range c.Uses {
		if u.Start < end {
			sensors[u.Value] = sensors[u.Value].with(u.Start, max(u.Start, min(end, u.End)-1))
		}
	}
	sensors = slices.DeleteFunc(sensors, func(s sensor) bool { return len(s) == 0 })
	slices.SortStableFunc(sensors, func(a, b sensor) int { return cmp.Compare(len(b), len(a)) })
	return sensors[:min(len(sensors), valuesAsSensors)]
}

// with adds a use that starts no earlier than the others. Uses that overlap become one.
func (s sensor) with(start, end timeline.Instant) sensor {
	if last := len(s) - 1; last > 0 && start < s[last] {
		s[last] = max(s[last], end)
		return s
	}
	return append(s, start, end)
}

// before returns the number of changes before an instant.
func (s sensor) before(at timeline.Instant) int {
	i, _ := slices.BinarySearch(s, at)
	return i
}
