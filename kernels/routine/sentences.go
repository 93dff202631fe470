package routine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/hearth/hearth/kernels/timeline"
)

// Describe puts one of the channel's routines in words.
func (c *Channel) Describe(r *Routine) string {
	phrases := make([]string, len(r.Periods))
	for i, p := range r.Periods {
		phrases[i] = c.Phrase(p)
	}
	var what string
	switch {
	case c.Amounts != nil && len(phrases) == 0:
		what = c.lately(r) + ", " + c.spreadEvenly()
	case c.Amounts != nil:
		what = c.lately(r) + ", with " + strings.Join(phrases, "; ")
	case len(phrases) > 0 && c.Channel == WholeHome:
		what = "active " + list(phrases)
	case len(phrases) > 0:
		what = "used " + list(phrases)
	case floats.Sum(r.Profile)/hourBins >= 0.1: // uses a day
		what = "used at no particular time"
	default:
		what = "not used"
	}
	return strings.TrimSpace(r.When() + ": " + what + ". " + r.Unlike.Sentence())
}

// lately gives a routine's amount. Recent days count most in it, so it is not the channel's mean.
func (a *Amounts) lately(r *Routine) string { return "lately " + a.Quantity(r.AmountPerDay) + " a day" }

func (a *Amounts) spreadEvenly() string {
	if a.IntervalMinutes >= dayMinutes/2 {
		return "read too seldom to show a time of day"
	}
	return "with no time of day that stands out"
}

// Sentence says how a routine differs from another. It is empty if there is nothing to say.
func (c *Contrast) Sentence() string {
	if c == nil || len(c.Differences) == 0 {
		return ""
	}
	parts := make([]string, len(c.Differences))
	for i, d := range c.Differences {
		way := "less"
		if d.More {
			way = "more"
		}
		parts[i] = fmt.Sprintf("%s from %s to %s", way, d.Start, d.End)
		if rest := (Period{Start: d.End, End: d.Start}); rest.Minutes() <= 4*60 {
			parts[i] = way + " all day"
		}
	}
	return fmt.Sprintf("Compared with %s: %s.", c.Routine, list(parts))
}

// When says on which days the routine happens, such as "Monday to Friday". If it held for only a
// part of the time, it says which.
func (r *Routine) When() string {
	if len(r.Days) == 0 {
		return when(r.Share, r.Weekdays)
	}
	// The first and last twentieth of its days may be strays.
	span := timeline.Dates{From: r.Days[len(r.Days)/20], To: r.Days[len(r.Days)-1-len(r.Days)/20]}
	var during string
	switch {
	case r.Appeared != 0 && r.Ended != 0:
		during = fmt.Sprintf("from %s until %s", longDate(r.Appeared), longDate(r.Ended))
	case r.Appeared != 0:
		during = "since " + longDate(r.Appeared)
	case r.Ended != 0:
		during = "until " + longDate(r.Ended)
	case float64(span.Len()+7) < 0.6*float64(len(r.Days))/r.Share:
		during = "mainly " + months(span)
	default:
		return when(r.Share, r.Weekdays)
	}
	var all []timeline.Date
	for date := span.From; date <= span.To; date++ {
		all = append(all, date)
	}
	while := newRoutine("", slices.DeleteFunc(slices.Clone(r.Days), func(d timeline.Date) bool { return !span.Holds(d) }), all)
	return when(while.Share, while.Weekdays) + ", " + during
}

func months(span timeline.Dates) string {
	from, to := span.From.Time(time.UTC).Month(), span.To.Time(time.UTC).Month()
	if from == to {
		return "in " + from.String()
	}
	return fmt.Sprintf("from %s to %s", from, to)
}

// when names the weekdays on which a routine is much more common than on the others, if there are any.
func when(share float64, weekdays [7]float64) string {
	middle := (slices.Min(weekdays[:]) + slices.Max(weekdays[:])) / 2
	var usual []int
	var inside, outside float64
	for w, own := range weekdays {
		if own >= middle {
			usual, inside = append(usual, w), inside+own
		} else {
			outside += own
		}
	}
	inside, outside = inside/float64(len(usual)), outside/float64(max(7-len(usual), 1))
	weekly := len(usual) < 7 && inside-outside >= 0.4
	switch {
	case !weekly && share >= 0.85:
		return "All week"
	case !weekly:
		return "On " + often(share)
	case len(usual) >= 5 && !isRun(usual):
		others := slices.DeleteFunc([]int{0, 1, 2, 3, 4, 5, 6}, func(w int) bool { return slices.Contains(usual, w) })
		if inside >= 0.85 && outside < 0.15 {
			return "Every day but " + weekdayNames(others)
		}
		return "Most days, but seldom " + weekdayNames(others)
	case outside >= 0.15:
		return "Mostly " + weekdayNames(usual) + ", and some other days"
	case inside >= 0.85:
		return weekdayNames(usual)
	case inside >= 0.6:
		return "Mostly " + weekdayNames(usual)
	}
	return "Sometimes " + weekdayNames(usual)
}

func isRun(weekdays []int) bool { return weekdays[len(weekdays)-1]-weekdays[0] == len(weekdays)-1 }

func weekdayNames(weekdays []int) string {
	names := make([]string, len(weekdays))
	for i, w := range weekdays {
		names[i] = time.Weekday((w + 1) % 7).String()
	}
	if n := len(weekdays); n > 2 && isRun(weekdays) {
		return names[0] + " to " + names[n-1]
	}
	return list(names)
}

// Phrase describes a period, such as "in the morning 07:05-07:50 on 9 days of 10" or "0.9 kWh an
// hour from 17:30 to 21:00, twice the usual".
func (c *Channel) Phrase(p Period) string {
	if c.Amounts != nil {
		return fmt.Sprintf("%s an hour from %s to %s, %s the usual", c.Quantity(p.AmountPerHour), p.Start, p.End, multiple(p.TimesUsual))
	}
	phrase := p.PartOfDay() + " " + p.String() + " on " + often(p.Probability)
	if p.Day > 0 {
		phrase += fmt.Sprintf(" (day %d of the box)", p.Day+1)
	}
	return phrase
}

// PartOfDay places the period, such as "in the morning".
func (p Period) PartOfDay() string {
	middle := p.middle()
	switch {
	case p.Minutes() > 7*60 && (middle < 6*60 || middle >= 23*60):
		return "for much of the night"
	case p.Minutes() > 7*60:
		return "for much of the day"
	case middle < 4*60+30 || middle >= 23*60:
		return "at night"
	case middle < 11*60+30:
		return "in the morning"
	case middle < 13*60+30:
		return "at midday"
	case middle < 17*60+30:
		return "in the afternoon"
	}
	return "in the evening"
}

// often words a share of days, such as "9 days of 10".
func often(share float64) string {
	switch tenths := int(math.Round(share * 10)); {
	case share >= 1:
		return "all days"
	case tenths == 10:
		return "nearly all days"
	case tenths == 0:
		return fmt.Sprintf("1 day of %.0f", 1/max(share, 0.001))
	default:
		return count(tenths, "day") + " of 10"
	}
}

// Quantity writes an amount with the meter's unit.
func (a *Amounts) Quantity(x float64) string { return amount(x) + " " + cmp.Or(a.Unit, "units") }

func multiple(times float64) string {
	switch {
	case 1.9 <= times && times < 2.1:
		return "twice"
	case times < 3:
		return strconv.FormatFloat(times, 'f', 1, 64) + " times"
	}
	return strconv.FormatFloat(times, 'f', 0, 64) + " times"
}

// DescribeDrift puts the meter's drift in words. It is empty if there is none.
func (a *Amounts) DescribeDrift() string {
	if a == nil || a.Drift == nil {
		return ""
	}
	way := "up"
	if a.Drift.After < a.Drift.Before {
		way = "down"
	}
	return fmt.Sprintf("Since %s use has drifted %s from %s to %s a day.",
		a.Drift.Since.Time(time.UTC).Format("January 2006"), way, amount(a.Drift.Before), a.Quantity(a.Drift.After))
}

// DescribeChange puts one of the channel's changes in words.
func (c *Channel) DescribeChange(change *Change) string {
	date, before, after := longDate(change.Date), list(times(change.Before.Periods)), list(times(change.After.Periods))
	switch change.Kind {
	case Appeared:
		return fmt.Sprintf("On %s routine %s appeared%s.", date, change.Routine, aside(after))
	case Ended:
		return fmt.Sprintf("On %s routine %s ended%s.", date, change.Routine, aside(before))
	case ClockShift:
		return fmt.Sprintf("Since %s everything is %s. %s", date, moved(change.Minutes), change.Hint)
	case Shifted:
		return fmt.Sprintf("Since %s %s.", date, describeShift(change))
	case Reshaped:
		const none = "no particular time"
		if before == after {
			return fmt.Sprintf("Since %s the day has another shape, with the same busy times%s.", date, aside(after))
		}
		return fmt.Sprintf("Since %s the day has another shape: busiest at %s, instead of %s.", date, cmp.Or(after, none), cmp.Or(before, none))
	}
	rates := fmt.Sprintf("from %s to %s a day", amount(change.Before.UsesPerDay), amount(change.After.UsesPerDay))
	if c.Amounts != nil {
		rates = fmt.Sprintf("from %s to %s a day", amount(change.Before.AmountPerDay), c.Quantity(change.After.AmountPerDay))
	}
	if change.Gradual {
		return fmt.Sprintf("Over the weeks around %s use slowly %s %s.", date, change.Kind, rates)
	}
	return fmt.Sprintf("On %s use %s %s.", date, change.Kind, rates)
}

// describeShift gives the times on both sides only if they show the shift: in a real home a period
// also grows and shrinks.
func describeShift(c *Change) string {
	what := "everything"
	if c.OneHabit {
		if what = "part of the day"; len(c.After.Periods) == 1 {
			what = "use " + c.After.Periods[0].PartOfDay()
		}
		what += aside(c.Routine)
	}
	agree := len(c.After.Periods) > 0 && slices.EqualFunc(c.Before.Periods, c.After.Periods, func(was, is Period) bool {
		off := (is.middle() - was.middle() - c.Minutes + 2*dayMinutes) % dayMinutes
		return 3*min(off, dayMinutes-off) <= max(c.Minutes, -c.Minutes)
	})
	if !agree {
		return what + " is " + moved(c.Minutes)
	}
	return fmt.Sprintf("%s is %s: %s instead of %s", what, moved(c.Minutes), list(times(c.After.Periods)), list(times(c.Before.Periods)))
}

func (p Period) middle() int { return (int(p.Start) + p.Minutes()/2) % dayMinutes }

// Sentence describes the quiet day in words.
func (q QuietDay) Sentence() string {
	return fmt.Sprintf("%s was unusually quiet: %s, against a usual %s.", longDate(q.Date), count(q.Uses, "use"), strconv.Itoa(int(q.Usual+0.5)))
}

func moved(minutes int) string {
	way := " later"
	if minutes < 0 {
		way, minutes = " earlier", -minutes
	}
	switch {
	case minutes == 60:
		return "an hour" + way
	case minutes%60 == 0:
		return count(minutes/60, "hour") + way
	}
	return count(minutes, "minute") + way
}

func times(periods []Period) []string {
	texts := make([]string, len(periods))
	for i, p := range periods {
		texts[i] = p.String()
	}
	return texts
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// amount writes a number with no more digits than it deserves.
func amount(x float64) string {
	decimals := 0
	for scaled := x; scaled < 9.95 && decimals < 5 && x > 0; scaled *= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func longDate(d timeline.Date) string { return d.Time(time.UTC).Format("2 January 2006") }

func list(items []string) string { return english.WordSeries(items, "and") }
