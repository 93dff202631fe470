package change

import (
	"cmp"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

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

// blameClocks makes a shift a ClockShift if the whole day moved by about an hour, within a few days
// of a date on which clocks change. One that was told as another kind stays so.
func blameClocks(step *Step, isNew bool) {
	minutes := step.Shift.Minutes
	anHour := step.Shift.WholeDay() && 45 <= max(minutes, -minutes) && max(minutes, -minutes) <= 75
	if suspect := step.Kind == ClockShift || isNew && anHour; !suspect {
		return
	}
	for _, change := range clockChanges {
		date := timeline.DateOf(time.Date(step.Date.Time(time.UTC).Year(), change.month, change.from, 0, 0, 0, 0, time.UTC))
		date += timeline.Date(6 - date.Weekday())
		if max(date-step.Date, step.Date-date) <= 3 && change.way*minutes >= 0 {
			step.Date, step.Kind, step.Clocks = date, ClockShift, change.where
			step.Shift.Minutes = 60 * cmp.Compare(minutes, 0)
			return
		}
	}
}
