package monitor

import (
	"html/template"
	"slices"

	"github.com/hearth/hearth/cmd/hearth/internal/plot"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/activity"
	"github.com/hearth/hearth/kernels/timeline"
)

type activitiesView struct {
	*activity.Result
	Recognised, Labelled template.HTML
	Legend               []key
}

func viewActivities(h analysis.Header, r *activity.Result, home *timeline.Home) activitiesView {
	view, inks := activitiesView{Result: r}, map[string]plot.Ink{}
	for i, total := range r.Totals {
		k := key{plot.InkOf(i), total.Activity}
		if k.Ink == plot.Other {
			k.Label = "The rest"
		}
		inks[total.Activity], view.Legend = k.Ink, append(view.Legend, k)
	}
	view.Legend = slices.Compact(view.Legend)
	view.Recognised = drawSpans("Recognised activities by day and time of day", r.Activities, inks)
	if home != nil {
		view.Labelled = drawSpans("Labels by day and time of day", labels(home, timeline.Dates{From: h.From, To: h.To}, inks), inks)
	}
	return view
}

// labels returns the home's own labels that begin on the dates and have an ink.
func labels(home *timeline.Home, dates timeline.Dates, inks map[string]plot.Ink) (spans []activity.Span) {
	c := home.Channel(timeline.Labels)
	if c == nil || c.Kind != timeline.Category {
		return nil
	}
	for _, use := range c.UsesIn(dates) {
		if _, known := inks[c.Values[use.Value]]; known {
			start, end := use.Start.In(home.Zone), max(use.End, use.Start).In(home.Zone)
			spans = append(spans, activity.Span{Start: start, End: end, Activity: c.Values[use.Value]})
		}
	}
	return spans
}

func drawSpans(title string, spans []activity.Span, inks map[string]plot.Ink) template.HTML {
	if len(spans) == 0 {
		return ""
	}
	dates := timeline.Dates{From: timeline.DateOf(spans[0].Start), To: timeline.DateOf(spans[len(spans)-1].Start)}
	dates.To = max(dates.To, (timeline.WallOf(spans[len(spans)-1].End) - 1).Date())
	return plot.Timeline(title, dates, func(yield func(plot.Span, plot.Ink) bool) {
		for _, s := range spans {
			if !yield(plot.Span{From: timeline.WallOf(s.Start), To: timeline.WallOf(s.End)}, inks[s.Activity]) {
				return
			}
		}
	}).Inline()
}
