package routine

import (
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

const zoneHint = "If these times ignore daylight saving, set the household's zone with --timezone. " +
	"Add --input-timezone UTC if they are UTC written without an offset."

// clockChanges are the Sundays on which daylight saving begins or ends, each by the first day of
// the month that it can fall on. A log that ignores it shows habits earlier in summer, and one that
// has it applied twice shows them later. For the south, where fewer homes are, only the first is
// likelier than a coincidence.
var clockChanges = [...]struct {
	month time.Month
	from  int
	where string
	way   int // the sign that the shift must have, or 0
}{
	{time.March, 8, "North America", 0},
	{time.March, 25, "Europe", 0},
	{time.April, 1, "Australia and New Zealand", +1},
	{time.September, 24, "New Zealand", -1},
	{time.October, 1, "Australia", -1},
	{time.October, 25, "Europe", 0},
	{time.November, 1, "North America", 0},
}

// clockChangeNear returns the date and place of the clock change that best explains a step of some
// minutes in a series, or no place if none does so about as well as the step's own date.
func (d *days) clockChangeNear(s series, found step, minutes int) (best timeline.Date, where string) {
	if max(minutes, -minutes) < 45 || max(minutes, -minutes) > 75 {
		return 0, ""
	}
	own := d.dates[s.days[found.at]]
	least := found.gain - float32(10*found.noise)
	for _, change := range clockChanges {
		date := timeline.DateOf(time.Date(own.Time(time.UTC).Year(), change.month, change.from, 0, 0, 0, 0, time.UTC))
		date += timeline.Date(6 - date.Weekday())
		i, _ := slices.BinarySearchFunc(s.days, date, func(day int, date timeline.Date) int { return int(d.dates[day] - date) })
		gain, apart := gainAt(s.values, i), max(date-own, own-date)
		if apart <= 1 { // the night of the change belongs to both sides
			gain = max(gain, least)
		}
		if apart <= 7 && change.way*minutes >= 0 && gain >= least && gain > 0 {
			best, where, least = date, change.where, gain
		}
	}
	return best, where
}
