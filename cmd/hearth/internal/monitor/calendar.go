package monitor

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
)

type month struct {
	Name string
	Lead int // blank places before the first, in a week that begins on Monday
	Days template.HTML
}

// calendar returns the whole months that the channel's dates touch.
func (v *channelView) calendar() []month {
	labels := map[plot.Ink]string{}
	for _, k := range v.Legend {
		labels[k.Ink] = html.EscapeString(k.Label)
	}
	var months []month
	d := v.dates.From - timeline.Date(v.dates.From.Time(time.UTC).Day()-1)
	for d <= v.dates.To {
		first := d.Time(time.UTC)
		m := month{Name: first.Format("January 2006"), Lead: d.Weekday()}
		var cells strings.Builder
		for day := range first.AddDate(0, 1, -1).Day() {
			class, title := "outside", "Not covered"
			if v.dates.Holds(d) {
				ink := v.inks[d-v.dates.From]
				class, title = ink.Class(), labels[ink]
			}
			if slices.ContainsFunc(v.Quiet, func(q routine.QuietDay) bool { return q.Date == d }) {
				class, title = class+" quiet", title+", unusually quiet"
			}
			if slices.ContainsFunc(v.Changes, func(c routine.Change) bool { return c.Date == d }) {
				class, title = class+" changed", title+", a change"
			}
			fmt.Fprintf(&cells, `<span class="%s" title="%s">%d</span>`, class, title, day+1)
			d++
		}
		m.Days = template.HTML(cells.String())
		months = append(months, m)
	}
	return months
}

// happening is a change, a quiet day or a gap.
type happening struct {
	Date             timeline.Date
	Kind, Tone, Text string
}

const (
	shownLapses = 4
	longDate    = "2 January 2006"
)

// history lists every change and any drift, and then the latest gaps and quiet days, each with the latest first.
func history(c *routine.Channel) (list []happening, leftOut int) {
	for _, gap := range c.Gaps {
		if c.OnlyWhenUsed { // most are days without use
			break
		}
		text := gap.From.Time(time.UTC).Format(longDate) + " has no data."
		if gap.Len() > 1 {
			text = fmt.Sprintf("The %s from %s have no data.", counted(gap.Len(), "day"), gap.From.Time(time.UTC).Format(longDate))
		}
		list = append(list, happening{gap.From, "Gap", "", text})
	}
	for _, q := range c.Quiet {
		list = append(list, happening{q.Date, "Quiet", "warn", q.Sentence()})
	}
	slices.SortStableFunc(list, func(a, b happening) int { return cmp.Compare(b.Date, a.Date) })
	list, leftOut = head(shownLapses, list), max(0, len(list)-shownLapses)
	var changes []happening
	for _, change := range slices.Backward(c.Changes) {
		changes = append(changes, happening{change.Date, kindName(string(change.Kind)), "busy", c.DescribeChange(&change)})
	}
	if drift := c.DescribeDrift(); drift != "" {
		changes = append(changes, happening{c.Drift.Since, "Drift", "", drift})
	}
	return append(changes, list...), leftOut
}

// kindName writes "clock_shift" as "Clock shift".
func kindName(kind string) string { return capital(strings.ReplaceAll(kind, "_", " ")) }
