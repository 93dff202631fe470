package routine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/kernels/timeline"
)

// Sentence describes the routine in words.
func (r *Routine) Sentence() string {
	if len(r.Periods) == 0 {
		if slices.ContainsFunc(r.Profile, func(rate float64) bool { return rate > 0 }) {
			return r.When() + ": used at no particular time."
		}
		return r.When() + ": not used."
	}
	parts := make([]string, len(r.Periods))
	for i, p := range r.Periods {
		parts[i] = p.Phrase()
	}
	return r.When() + ": used " + list(parts) + "."
}

// When says on which days the routine happens, such as "Monday to Friday". If it held for only a
// part of the time, it says which.
func (r *Routine) When() string {
	n := len(r.Days)
	if n == 0 || float64(r.Days[n-1]-r.Days[0]+7) > 0.9*float64(n)/r.Share {
		return when(r.Share, r.Weekdays)
	}
	var all []timeline.Date
	for date := r.Days[0]; date <= r.Days[n-1]; date++ {
		all = append(all, date)
	}
	while := newRoutine(0, r.Days, all)
	return fmt.Sprintf("%s, from %s to %s", when(while.Share, while.Weekdays), longDate(r.Days[0]), longDate(r.Days[n-1]))
}

func when(share float64, weekdays [7]float64) string {
	var usual []int
	var inside, outside float64
	for w, own := range weekdays {
		if own >= max(0.3, slices.Max(weekdays[:])/2) {
			usual, inside = append(usual, w), inside+own
		} else {
			outside += own
		}
	}
	typical := inside / float64(max(len(usual), 1))
	switch {
	case share >= 0.85 && len(usual) == 7:
		return "All week"
	case len(usual) == 0 || len(usual) == 7 || outside/float64(7-len(usual)) > typical/4:
		return "On " + often(share)
	case typical >= 0.85 && outside < 0.1*inside:
		return weekdayNames(usual)
	case typical >= 0.6:
		return "Mostly " + weekdayNames(usual)
	}
	return "Sometimes " + weekdayNames(usual)
}

func weekdayNames(weekdays []int) string {
	names := make([]string, len(weekdays))
	for i, w := range weekdays {
		names[i] = time.Weekday((w + 1) % 7).String()
	}
	if n := len(weekdays); n > 2 && weekdays[n-1]-weekdays[0] == n-1 {
		return names[0] + " to " + names[n-1]
	}
	return list(names)
}

// Phrase describes the period, such as "in the morning 07:05-07:50 on 9 days of 10".
func (p Period) Phrase() string {
	phrase := p.PartOfDay() + " " + p.String() + " on " + often(p.Probability)
	if p.Day > 0 {
		phrase += fmt.Sprintf(" (day %d of the box)", p.Day+1)
	}
	return phrase
}

// PartOfDay places the period, such as "in the morning".
func (p Period) PartOfDay() string {
	middle := (int(p.Start) + p.Minutes()/2) % dayMinutes
	switch {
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
	case share >= 0.995:
		return "all days"
	case tenths == 10:
		return "nearly all days"
	case tenths == 0:
		return fmt.Sprintf("1 day of %.0f", 1/max(share, 0.001))
	default:
		return count(tenths, "day") + " of 10"
	}
}

// Sentence describes the change in words.
func (c *Change) Sentence() string {
	date, before, after := longDate(c.Date), list(times(c.Before.Periods)), list(times(c.After.Periods))
	switch c.Kind {
	case Appeared:
		return fmt.Sprintf("On %s routine %s appeared%s.", date, c.Routine, aside(after))
	case Ended:
		return fmt.Sprintf("On %s routine %s ended%s.", date, c.Routine, aside(before))
	case ClockShift:
		return fmt.Sprintf("Since %s everything is %s. %s", date, moved(c.Minutes), c.Hint)
	case Shifted:
		what := "everything"
		if c.Routine != "" && len(c.After.Periods) == 1 {
			what = fmt.Sprintf("use %s (%s)", c.After.Periods[0].PartOfDay(), c.Routine)
		} else if c.Routine != "" {
			what = "routine " + c.Routine
		}
		if before == "" || after == "" {
			return fmt.Sprintf("Since %s %s is %s.", date, what, moved(c.Minutes))
		}
		return fmt.Sprintf("Since %s %s is %s: %s instead of %s.", date, what, moved(c.Minutes), after, before)
	}
	rates := fmt.Sprintf("from %s to %s a day", amount(c.Before.UsesPerDay), amount(c.After.UsesPerDay))
	if c.Gradual {
		return fmt.Sprintf("Over the weeks around %s use slowly %s %s.", date, c.Kind, rates)
	}
	return fmt.Sprintf("On %s use %s %s.", date, c.Kind, rates)
}

// Sentence describes the quiet day in words.
func (q QuietDay) Sentence() string {
	return fmt.Sprintf("%s was unusually quiet: %s, against a usual %s.", longDate(q.Date), count(q.Uses, "use"), strconv.Itoa(int(q.Usual+0.5)))
}

func moved(minutes int) string {
	way := " later"
	if minutes < 0 {
		way, minutes = " earlier", -minutes
	}
	if minutes == 60 {
		return "an hour" + way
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

// amount writes a number of uses with no more digits than it deserves.
func amount(x float64) string {
	decimals := 1
	if x >= 10 {
		decimals = 0
	} else if 0 < x && x < 0.5 {
		decimals = 2
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func longDate(d timeline.Date) string { return d.Time(time.UTC).Format("2 January 2006") }

func list(items []string) string { return english.WordSeries(items, "and") }
