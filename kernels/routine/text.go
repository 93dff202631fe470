package routine

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/timeline"
)

// mostListed is how many dates a line of text names. The JSON has them all.
const mostListed = 4

// Text describes the result for a person. It does not repeat the home's gaps and odd days for each channel.
func (r *Result) Text() string {
	if len(r.Channels) == 0 {
		return "No routines: " + r.Reason + ".\n"
	}
	var b strings.Builder
	var first *Channel
	for i := range r.Channels {
		c := r.Channels[i]
		switch {
		case len(c.Of) == 1: // a whole home of one channel would say it all twice
			continue
		case first == nil:
			first = &c
		default:
			b.WriteByte('\n')
			if slices.Equal(c.Gaps, first.Gaps) {
				c.Gaps = nil
			}
			c.Unusual = slices.DeleteFunc(slices.Clone(c.Unusual), func(d timeline.Date) bool { return slices.Contains(first.Unusual, d) })
		}
		c.write(&b, r.BoxHours == 0)
	}
	return b.String()
}

// Summary says how much data a channel has, and how much it is used.
func (c *Channel) Summary() string {
	summary := count(c.Days, "day") + " with data"
	switch {
	case c.Amounts != nil && c.BaseLoad == 0:
		return fmt.Sprintf("%s, %s a day, with no base load", summary, c.Quantity(c.AmountPerDay))
	case c.Amounts != nil:
		return fmt.Sprintf("%s, %s a day, with a base load of %s an hour", summary, c.Quantity(c.AmountPerDay), c.Quantity(c.BaseLoad))
	case c.Automatic:
		return fmt.Sprintf("%s, runs %s times a day", summary, amount(c.UsesPerDay))
	case c.Channel == WholeHome:
		return summary
	case c.OnlyWhenUsed:
		all := c.Days
		for _, gap := range c.Gaps {
			all += gap.Len()
		}
		return fmt.Sprintf("used on %d of %d days, %s times on each; the other days have no data and are not counted", c.Days, all, amount(c.UsesPerDay))
	}
	return fmt.Sprintf("%s, used %s times a day", summary, amount(c.UsesPerDay))
}

// SameInEveryRoutine reports whether the channel has several routines that do not differ: the
// home's kinds of day are told apart by its other channels.
func (c *Channel) SameInEveryRoutine() bool {
	return len(c.Routines) > 1 && !slices.ContainsFunc(c.Routines, func(r Routine) bool {
		return !slices.Equal(r.Profile, c.Routines[0].Profile)
	})
}

func (c *Channel) writeRoutines(b *strings.Builder, daily bool) {
	var peak float64
	for _, r := range c.Routines {
		peak = max(peak, slices.Max(r.Profile))
	}
	active := "it is used"
	if c.Channel == WholeHome {
		active = "there is activity"
	}
	for i := range c.Routines {
		r := &c.Routines[i]
		if c.Amounts != nil {
			active = c.lately(r)
		}
		switch {
		case c.SameInEveryRoutine() && i > 0:
			continue
		case c.SameInEveryRoutine():
			fmt.Fprintf(b, "      On every kind of day alike, %s:\n", active)
		case len(r.Periods) == 0:
			fmt.Fprintf(b, "  %-3s %s\n", r.ID, strings.ReplaceAll(c.Describe(r), ". ", ".\n      "))
			continue
		default:
			fmt.Fprintf(b, "  %-3s %s (%s), %s:\n", r.ID, r.When(), count(len(r.Days), "day"), active)
		}
		for _, p := range r.Periods {
			fmt.Fprintf(b, "        %s\n", c.Phrase(p))
		}
		if daily && len(r.Profile) == Bins {
			fmt.Fprintf(b, "      |%s|\n       0     3     6     9     12    15    18    21   24\n", sparkline(r.Profile, peak))
		}
		if contrast := r.Unlike.Sentence(); contrast != "" && i > 0 {
			fmt.Fprintf(b, "      %s\n", contrast)
		}
	}
}

func (c *Channel) write(b *strings.Builder, daily bool) {
	if c.Channel == WholeHome {
		fmt.Fprintf(b, "The whole home (%s): %s\n", count(len(c.Of), "channel"), c.Summary())
	} else {
		fmt.Fprintf(b, "%s: %s\n", c.Channel, c.Summary())
	}
	if len(c.Routines) == 0 {
		fmt.Fprintf(b, "  No routine: %s.\n", c.Reason)
	}
	c.writeRoutines(b, daily)
	for i := range c.Changes {
		fmt.Fprintf(b, "  %s\n", strings.ReplaceAll(c.DescribeChange(&c.Changes[i]), ". ", ".\n    "))
	}
	if drift := c.DescribeDrift(); drift != "" {
		fmt.Fprintf(b, "  %s\n", drift)
	}
	writeDates(b, "Unusually quiet", c.Quiet, func(q QuietDay) string { return q.Date.String() })
	writeDates(b, "Fit no routine", c.Unusual, timeline.Date.String)
	if c.OnlyWhenUsed {
		return
	}
	writeDates(b, "No data", c.Gaps, func(gap timeline.Dates) string {
		if gap.Len() == 1 {
			return gap.From.String()
		}
		return gap.From.String() + " to " + gap.To.String()
	})
}

// writeDates writes a line with the latest of some dates, if there are any.
func writeDates[T any](b *strings.Builder, title string, items []T, name func(T) string) {
	if len(items) == 0 {
		return
	}
	earlier := max(0, len(items)-mostListed)
	var names []string
	for _, item := range items[earlier:] {
		names = append(names, name(item))
	}
	if earlier > 0 {
		names = append(names, fmt.Sprintf("%d earlier", earlier))
	}
	fmt.Fprintf(b, "  %s: %s.\n", title, list(names))
}

// sparkline draws a profile with one character for each half hour.
func sparkline(profile []float64, peak float64) string {
	bars := []rune(" ▁▂▃▄▅▆▇█")
	line := make([]rune, 0, len(profile)/2)
	for pair := range slices.Chunk(profile, 2) {
		line = append(line, bars[int(math.Round(slices.Max(pair)*8/max(peak, 1e-9)))])
	}
	return string(line)
}

// Headline describes the result in a few words.
func (r *Result) Headline() string {
	// The whole home speaks for all, unless only a single channel has a routine.
	i := slices.IndexFunc(r.Channels, func(c Channel) bool { return len(c.Routines) > 0 })
	if i < 0 {
		reason := r.Reason
		if len(r.Channels) > 0 {
			reason = r.Channels[0].Reason
		}
		if end := strings.IndexAny(reason, ":;"); end >= 0 {
			reason = reason[:end]
		}
		return "no routine: " + reason
	}
	c := &r.Channels[i]
	headline := count(len(c.Routines), "routine")
	if j := slices.IndexFunc(c.Routines, func(r Routine) bool { return len(r.Periods) > 0 && r.Ended == 0 }); j >= 0 {
		periods := times(c.Routines[j].Periods)
		if len(periods) > 3 {
			periods = append(periods[:2], fmt.Sprintf("%d more", len(periods)-2))
		}
		headline += ", mainly " + list(periods)
	}
	if n := len(c.Changes); n > 0 {
		headline += "; changed on " + c.Changes[n-1].Date.String()
	}
	return headline
}
