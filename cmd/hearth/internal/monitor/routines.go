package monitor

import (
	"cmp"
	"fmt"
	"html/template"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/cluster"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/timeline"
)

// channelChoice says which channels a page draws. A file holds all of them; the site draws the
// named one, or else the first, and links to the others.
type channelChoice struct {
	all  bool
	name string
	link func(channel string) string
}

type routinesView struct {
	Reason   string
	Choices  []link
	Channels []*channelView
}

type channelView struct {
	*routine.Channel
	Name       string
	DayStart   routine.Clock
	Routines   []routineView
	Legend     []key
	Actogram   template.HTML
	Components template.HTML
	Months     []month
	Expected   []expectedDay
	Likeliest  string // what the strongest colour of Expected stands for
	Darkest    string // likewise in a meter's Actogram
	History    []happening
	Earlier    int // happenings that History leaves out

	dates timeline.Dates
	inks  []plot.Ink // for each of the dates
}

type routineView struct {
	*routine.Routine
	Label    string
	Sentence string
	Ink      plot.Ink
	Week     []weekday
	Picture  template.HTML
	Caption  string
}

type weekday struct {
	Name  string
	Share float64
}

func weekdayName(mondayFirst int) string { return time.Weekday((mondayFirst + 1) % 7).String() }

func channelName(channel string) string {
	if channel == routine.WholeHome {
		return "Whole home"
	}
	return channel
}

func viewRoutines(h analysis.Header, r *routine.Result, home *timeline.Home, choice channelChoice) (routinesView, error) {
	view := routinesView{Reason: r.Reason}
	chosen := max(0, slices.IndexFunc(r.Channels, func(c routine.Channel) bool { return c.Channel == choice.name }))
	for i := range r.Channels {
		c := &r.Channels[i]
		if !choice.all && len(r.Channels) > 1 {
			view.Choices = append(view.Choices, link{
				Label: channelName(c.Channel), URL: choice.link(c.Channel), Current: i == chosen,
			})
		}
		if !choice.all && i != chosen {
			continue
		}
		v := viewChannel(c, timeline.Dates{From: h.From, To: h.To}, r.DayStart)
		if home != nil {
			days := routine.Days(home, timeline.Window{Dates: v.dates, Now: math.MaxInt64}, c.Channel, r.DayStart)
			v.drawDays(home, days)
			if err := v.drawComponents(days); err != nil {
				return view, err
			}
		}
		view.Channels = append(view.Channels, v)
	}
	return view, nil
}

func viewChannel(c *routine.Channel, dates timeline.Dates, dayStart routine.Clock) *channelView {
	v := &channelView{Channel: c, Name: channelName(c.Channel), DayStart: dayStart, dates: dates}
	v.inks = slices.Repeat([]plot.Ink{plot.Other}, dates.Len())
	for _, gap := range c.Gaps {
		for d := gap.From; d <= gap.To; d++ {
			v.paint(d, plot.NoData)
		}
	}
	var peak float64
	for _, r := range c.Routines {
		for _, rate := range r.Profile {
			peak = max(peak, rate)
		}
	}
	for i := range c.Routines {
		r := routineView{Routine: &c.Routines[i], Label: "Routine " + c.Routines[i].ID, Ink: plot.InkOf(i), Sentence: c.Describe(&c.Routines[i])}
		for day, share := range r.Weekdays {
			r.Week = append(r.Week, weekday{weekdayName(day), share})
		}
		for _, d := range r.Days {
			v.paint(d, r.Ink)
		}
		r.Caption = "The mean day, in " + unitOf(c) + " an hour"
		r.Picture = plot.Profile(r.Caption, r.Routine, dayStart, r.Ink, peak).Inline()
		v.Routines, v.Legend = append(v.Routines, r), append(v.Legend, key{r.Ink, r.Label})
	}
	// A last day that is in no list was not over when it was mined.
	if last := len(v.inks) - 1; last > 0 && len(c.Routines) > 0 && v.inks[last] == plot.Other && !slices.Contains(c.Unusual, dates.To) {
		v.inks, v.dates.To = v.inks[:last], dates.To-1
	}
	for _, k := range []key{{plot.Other, "In no routine"}, {plot.NoData, "No data"}} {
		if slices.Contains(v.inks, k.Ink) {
			v.Legend = append(v.Legend, k)
		}
	}
	v.Expected, v.Likeliest = expectedWeek(c)
	v.History, v.Earlier = history(c)
	v.Months = v.calendar()
	return v
}

func (v *channelView) paint(d timeline.Date, ink plot.Ink) {
	if v.dates.Holds(d) {
		v.inks[d-v.dates.From] = ink
	}
}

func unitOf(c *routine.Channel) string {
	if c.Amounts == nil {
		return "uses"
	}
	return cmp.Or(c.Unit, "units")
}

func (v *channelView) drawDays(home *timeline.Home, days []routine.Day) {
	if v.Amounts == nil {
		v.Actogram = plot.Actogram("Uses by day and time of day", v.dates, 60*int(v.DayStart), v.inks, v.uses(home)).Inline()
		return
	}
	amounts := make(map[timeline.Date][]float32, len(days))
	for _, day := range days {
		amounts[day.Date] = day.Slots
	}
	figure, strongest := plot.Amounts("Amounts by day and time of day", v.dates, 60*int(v.DayStart), v.inks, amounts)
	v.Actogram, v.Darkest = figure.Inline(), v.Quantity(12*strongest)
}

// uses yields what the actogram marks. Only a lone switch or level shows how long a use lasted:
// a bed among other channels, or a category, would fill the row.
func (v *channelView) uses(home *timeline.Home) iter.Seq[plot.Span] {
	return func(yield func(plot.Span) bool) {
		for i := range home.Channels {
			c := &home.Channels[i]
			alone := c.Name == v.Channel.Channel
			if !alone && !slices.Contains(v.Of, c.Name) {
				continue
			}
			for _, use := range c.UsesIn(timeline.Dates{From: v.dates.From, To: v.dates.To + 1}) {
				span := plot.Span{From: use.Wall, To: use.Wall}
				if alone && use.End != 0 && c.Kind != timeline.Category {
					span.To += timeline.Wall(use.End.Sub(use.Start) / time.Second)
				}
				if !yield(span) {
					return
				}
			}
		}
	}
}

func (v *channelView) drawComponents(days []routine.Day) error {
	if len(days) < 3 || v.Automatic {
		return nil
	}
	features := make([][]float32, len(days))
	for i, day := range days {
		features[i] = day.Features
	}
	components := cluster.PCA(cluster.FromPoints(features), 2)
	groups := make([]plot.Group, len(v.Legend))
	for i, k := range v.Legend {
		groups[i].Ink = k.Ink
		for lane, day := range days {
			if v.dates.Holds(day.Date) && v.inks[day.Date-v.dates.From] == k.Ink {
				groups[i].Points = append(groups[i].Points, [2]float64{components[0].Scores[lane], components[1].Scores[lane]})
			}
		}
	}
	figure, err := plot.Components("Days by their first two principal components", groups)
	if err == nil {
		v.Components = figure.Inline()
	}
	return err
}

// expectedDay is a row of the heat map. Its cells are written here because a template
// takes ten times as long over them.
type expectedDay struct {
	Weekday string
	Hours   template.HTML
}

func expectedWeek(c *routine.Channel) (week []expectedDay, strongest string) {
	describe := func(chance float64) string { return fmt.Sprintf("%.0f%%", 100*chance) }
	if c.Amounts != nil {
		describe = c.Quantity
	}
	var most float64
	for _, hours := range c.Forecast() {
		most = max(most, slices.Max(hours[:]))
	}
	for day, hours := range c.Forecast() {
		name := weekdayName(day)[:3]
		var cells strings.Builder
		for hour, x := range hours {
			fmt.Fprintf(&cells, `<td class="l%d" title="%s %02d:00, %s"></td>`, level(x/cmp.Or(most, 1)), name, hour, template.HTMLEscapeString(describe(x)))
		}
		week = append(week, expectedDay{name, template.HTML(cells.String())})
	}
	return week, describe(most)
}
