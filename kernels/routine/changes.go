package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/timeline"
)

const zoneHint = "If these times ignore daylight saving, set the household's zone with --timezone. " +
	"Add --input-timezone UTC if they are UTC written without an offset."

// describeSteps says what the days were like on either side of each step. Its shifts must not have
// been undone yet.
func (d *days) describeSteps(steps []change.Step) []Change {
	changes := make([]Change, len(steps))
	for i, step := range steps {
		within := change.Span{To: slots}
		if step.Shift.Minutes != 0 {
			within = step.Shift.Within
		}
		changes[i] = Change{
			Date: step.Date, Kind: ChangeKind(step.Kind), Gradual: step.Gradual,
			Minutes: step.Shift.Minutes, OneHabit: within.Len() < slots,
			Before: d.state(step.Before, within), After: d.state(step.After, within),
		}
		if step.Clocks != "" {
			changes[i].Hint = "Clocks in " + step.Clocks + " changed that day. " + zoneHint
		}
	}
	return changes
}

// state describes a run of days, with the periods whose middle lies within some slots.
func (d *days) state(run, within change.Span) State {
	some := make([]int, run.Len())
	for i := range some {
		some[i] = run.From + i
	}
	habits := slices.DeleteFunc(d.habits(some), func(h habit) bool {
		middle := (h.from + h.to) / 2 % slots
		return middle < within.From || middle >= within.To
	})
	state := State{Periods: d.periods(habits)}
	if d.metered {
		state.AmountPerDay = roundedAmount(d.meanTally(run))
	} else {
		state.UsesPerDay = rounded(d.meanTally(run))
	}
	return state
}

// lastReshaped returns the day since which use has fallen at its present times, or zero. A meter's
// routines also tell how much, so any rise or fall counts.
func (d *days) lastReshaped(steps []change.Step) (day int) {
	for _, step := range steps {
		if step.Kind == change.Reshaped || d.metered && step.Shift.Minutes == 0 {
			day = d.firstFrom(step.Date)
		}
	}
	return day
}

// absentShare is how small a routine's share of the days must be, against its share when present.
const absentShare = 0.15

// tellTurnovers names the routines that a change concerns. A new shape that is the end of some
// routines and the start of others is told as those.
func tellTurnovers(changes []Change, routines []Routine, dates []timeline.Date) []Change {
	told := make([]Change, 0, len(changes))
	for i, c := range changes {
		around := timeline.Dates{From: dates[0], To: dates[len(dates)-1]}
		if i > 0 {
			around.From = changes[i-1].Date
		}
		if i+1 < len(changes) {
			around.To = changes[i+1].Date - 1
		}
		if turns := turnovers(c, routines, dates, around); c.Kind == Reshaped && len(turns) > 0 {
			told = append(told, turns...)
			continue
		}
		if c.Kind == Shifted && len(routines) == 1 {
			c.Routine = routines[0].ID
		}
		told = append(told, c)
	}
	return told
}

// turnovers returns a change for each routine that ended at c, and then for each that appeared.
func turnovers(c Change, routines []Routine, dates []timeline.Date, around timeline.Dates) []Change {
	share := func(days []timeline.Date, from, until timeline.Date) float32 {
		count := func(dates []timeline.Date) int {
			i, _ := slices.BinarySearch(dates, from)
			j, _ := slices.BinarySearch(dates, until)
			return j - i
		}
		return f32.Ratio(count(days), count(dates))
	}
	var ended, appeared []Change
	var lost, gained float32
	for _, r := range routines {
		before, after := share(r.Days, around.From, c.Date), share(r.Days, c.Date, around.To+1)
		if before-after > lost {
			lost, c.Before.Periods = before-after, r.Periods
		}
		if after-before > gained {
			gained, c.After.Periods = after-before, r.Periods
		}
	}
	for _, r := range routines {
		before, after := share(r.Days, around.From, c.Date), share(r.Days, c.Date, around.To+1)
		turn := c
		turn.Routine = r.ID
		switch {
		case max(before, after) < absentShare || min(before, after) > absentShare*max(before, after):
		case after < before:
			turn.Kind, turn.Before.Periods = Ended, r.Periods
			ended = append(ended, turn)
		default:
			turn.Kind, turn.After.Periods = Appeared, r.Periods
			appeared = append(appeared, turn)
		}
	}
	return append(ended, appeared...)
}

// dateRoutines notes on each routine when it appeared or ended, so that it has the change's date.
func (c *Channel) dateRoutines() {
	for _, change := range c.Changes {
		i := slices.IndexFunc(c.Routines, func(r Routine) bool { return r.ID == change.Routine })
		switch {
		case i < 0:
		case change.Kind == Appeared:
			c.Routines[i].Appeared, c.Routines[i].Ended = change.Date, 0
		case change.Kind == Ended:
			c.Routines[i].Ended = change.Date
		}
	}
}
