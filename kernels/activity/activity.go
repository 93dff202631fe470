// Package activity learns a household's activities from its labelled days and recognises them on
// the others.
//
// Time is cut into slices. Each slice is a row of 0/1 features and, on a labelled day, has a
// class. A one-against-one support vector machine maps the one to the other.
package activity

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 2

// Mine learns from all labelled days up to the window's end, and labels the window's other days.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	r := &Result{Activities: []Span{}, Totals: []Total{}, LabelledDays: []timeline.Dates{}, RecognisedDays: []timeline.Dates{}}
	d, reason := newDiary(home, window, s)
	if d == nil {
		r.Reason = reason
		return r, nil
	}
	r.LabelledDays, r.RecognisedDays = runsOf(d.labelled), runsOf(d.unlabelled)
	var found []label
	if len(d.unlabelled) == 0 {
		r.Reason = "every day has labels already, so there is none to recognise; `hearth eval activities` scores them"
	} else {
		model, about, err := d.fit(d.labelled, s)
		if err != nil {
			return nil, err
		}
		r.Model = about
		for _, date := range d.unlabelled {
			t := d.day(date)
			found = appendSpans(found, t, model.Predict(d.rows(t)))
		}
		if len(found) == 0 {
			r.Reason = "all the time on the days without labels looks idle"
		}
	}
	for _, l := range found {
		r.Activities = append(r.Activities, Span{l.start.In(d.zone), l.end.In(d.zone), d.classes[l.class]})
	}
	r.Totals = d.totals(found)
	return r, nil
}

// appendSpans adds a day's slices to spans, joining neighbours of one class and leaving out idle.
func appendSpans(spans []label, t day, classes []int) []label {
	for i, class := range classes {
		if last := len(spans) - 1; last >= 0 && spans[last].class == class && spans[last].end == t.at(i) {
			spans[last].end = t.at(i + 1)
		} else if class != idle {
			spans = append(spans, label{t.at(i), t.at(i + 1), class})
		}
	}
	return spans
}

func (d *diary) totals(found []label) []Total {
	type sum struct {
		times           int
		found, labelled time.Duration
	}
	sums := make([]sum, len(d.classes))
	for _, l := range found {
		sums[l.class].times++
		sums[l.class].found += l.end.Sub(l.start)
	}
	for _, date := range d.labelled {
		t := d.day(date)
		for _, l := range appendSpans(nil, t, d.truth(t)) {
			sums[l.class].labelled += l.end.Sub(l.start)
		}
	}
	minutes := func(length time.Duration) float64 { return math.Round(100*length.Minutes()) / 100 }
	totals := []Total{}
	for class, s := range sums {
		if class != idle {
			totals = append(totals, Total{d.classes[class], s.times, minutes(s.found), minutes(s.labelled)})
		}
	}
	slices.SortStableFunc(totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.Minutes, a.Minutes), cmp.Compare(b.LabelledMinutes, a.LabelledMinutes))
	})
	return totals
}

// runsOf joins dates that follow each other.
func runsOf(dates []timeline.Date) []timeline.Dates {
	runs := []timeline.Dates{}
	for _, date := range dates {
		if last := len(runs) - 1; last >= 0 && runs[last].To == date-1 {
			runs[last].To = date
		} else {
			runs = append(runs, timeline.Dates{From: date, To: date})
		}
	}
	return runs
}
