package activity

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
)

// spansShown keeps the text of a busy day to one screen.
const spansShown = 30

// Text describes the result for a person.
func (r *Result) Text() string {
	if len(r.Activities) == 0 {
		return "No activities: " + r.Reason + ".\n"
	}
	var text strings.Builder
	labelled, recognised := daysIn(r.LabelledDays), daysIn(r.RecognisedDays)
	fmt.Fprintf(&text, "Learned from %s and recognised activities on %s.\n\n",
		english.Plural(labelled, "labelled day", ""), english.Plural(recognised, "other day", ""))
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "  Activity\tTimes a day\tTime a day\tOn labelled days")
	for _, t := range r.Totals {
		fmt.Fprintf(columns, "  %s\t%.1f\t%s\t%s\n", t.Activity, float64(t.Times)/float64(recognised),
			hoursAndMinutes(t.Minutes/float64(recognised)), hoursAndMinutes(t.LabelledMinutes/float64(labelled)))
	}
	columns.Flush()

	last := r.Activities[len(r.Activities)-1].End
	first := len(r.Activities) - 1
	for first > 0 && len(r.Activities)-first < spansShown && last.Sub(r.Activities[first-1].End) < 24*time.Hour {
		first--
	}
	fmt.Fprintf(&text, "\nThe latest %d of %d; --json lists them all:\n", len(r.Activities)-first, len(r.Activities))
	for _, s := range r.Activities[first:] {
		fmt.Fprintf(&text, "  %s-%s  %s\n", s.Start.Format("Mon 2006-01-02 15:04"), s.End.Format("15:04"), s.Activity)
	}
	return text.String()
}

func daysIn(runs []timeline.Dates) (days int) {
	for _, run := range runs {
		days += run.Len()
	}
	return days
}

func hoursAndMinutes(minutes float64) string {
	switch whole := int(math.Round(minutes)); {
	case whole >= 60:
		return fmt.Sprintf("%d h %02d min", whole/60, whole%60)
	case whole == 0 && minutes > 0:
		return "under 1 min"
	default:
		return fmt.Sprintf("%d min", whole)
	}
}

// Headline describes the result in a few words.
func (r *Result) Headline() string {
	kinds := 0
	for _, t := range r.Totals {
		kinds += min(1, t.Times)
	}
	if kinds == 0 {
		return "no activities"
	}
	return english.Plural(kinds, "activity", "activities") + " on " + english.Plural(daysIn(r.RecognisedDays), "day", "")
}

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
func (r *Result) Tables() []table.Table {
	spans := table.Table{Name: "activities", Columns: []table.Column{
		{Name: "activity", Type: table.Text},
		{Name: "date", Type: table.Date}, // of the start, on the household's clock
		{Name: "start", Type: table.Time},
		{Name: "end", Type: table.Time},
		{Name: "minutes", Type: table.Number},
	}}
	for _, s := range r.Activities {
		spans.Add(table.OfText(s.Activity), table.OfDate(timeline.DateOf(s.Start)),
			table.OfTime(s.Start), table.OfTime(s.End), table.OfNumber(s.End.Sub(s.Start).Minutes()))
	}
	return []table.Table{spans}
}
