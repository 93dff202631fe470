package activity

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// The class of time that has no label on a labelled day, and its name.
const idle, idleName = 0, "idle"

// Training takes time in proportion to the sensors and to the square of the classes.
const maxSensors, maxClasses = 1000, 100

// diary is a home's sensors and labels, ready to be cut into time slices.
type diary struct {
	zone     *time.Location
	slice    time.Duration
	features Features
	sensors  []sensor
	classes  []string // by number
	labels   map[timeline.Date][]label
	// labelled and unlabelled are the dates with data, in order: all that have labels, and the
	// others in the window.
	labelled, unlabelled []timeline.Date
	// Nothing is known of the time before first or from last on.
	first, last timeline.Instant
}

type label struct {
	start, end timeline.Instant
	class      int
}

// day is the slices of one date that lie within the log.
type day struct {
	date       timeline.Date
	start, end timeline.Instant
	slice      time.Duration
	slices     int
	whole      bool
}

// newDiary returns a diary, or the reason why the home has nothing to learn from.
func newDiary(home *timeline.Home, window timeline.Window, s Settings) (*diary, string) {
	d := &diary{zone: home.Zone, slice: s.slice(), features: s.features(), first: math.MaxInt64}
	labels := home.Channel(timeline.Labels)
	if labels == nil || labels.Kind != timeline.Category || len(labels.Uses) == 0 {
		return nil, `there are no labels to learn from: name the activities of a few days in a channel called "activity"`
	}
	var channels []*timeline.Channel
	for i := range home.Channels {
		c := &home.Channels[i]
		if d.last = max(d.last, c.Last+1); c != labels && len(c.Uses) > 0 {
			channels = append(channels, c)
			d.first, d.last = min(d.first, c.Uses[0].Start), max(d.last, c.Uses[len(c.Uses)-1].End)
		}
	}
	if len(channels) == 0 {
		return nil, "no sensor has any use: activities are recognised from switches, levels and categories"
	}
	d.readLabels(labels, window.To)
	d.last = min(d.last, d.midnight(window.To+1))
	d.sortDates(channels, home.Heard.From, window)
	for _, c := range channels {
		// A sensor that came after the labels, or has gone since, would only mislead.
		gone := len(d.unlabelled) > 0 && c.Last < d.midnight(d.unlabelled[0]) && !slices.ContainsFunc(d.unlabelled, c.Covers)
		if !gone && slices.ContainsFunc(d.labelled, c.Covers) {
			d.sensors = append(d.sensors, sensorsOf(c, d.last)...)
		}
	}
	switch {
	case len(d.labelled) == 0:
		return nil, "no day has both labels and sensor data"
	case len(d.sensors) == 0:
		return nil, "no sensor has data both on the labelled days and on the others"
	case len(d.sensors) > maxSensors:
		return nil, fmt.Sprintf("there are %d sensors and the limit is %d: choose some with --channel", len(d.sensors), maxSensors)
	case len(d.classes) > maxClasses:
		return nil, fmt.Sprintf("the labels name %d activities and the limit is %d", len(d.classes)-1, maxClasses-1)
	}
	return d, ""
}

func (d *diary) midnight(date timeline.Date) timeline.Instant { return timeline.At(date.Time(d.zone)) }

// readLabels files each label under the labelled dates that it touches. A date is labelled when a
// label begins on it or fills it. One that only gets the end of last night's sleep is not: the
// rest of it was not idle.
func (d *diary) readLabels(c *timeline.Channel, until timeline.Date) {
	d.classes, d.labels = []string{idleName}, map[timeline.Date][]label{}
	classOf := map[uint32]int{}
	for i, u := range c.Uses {
		if u.Wall.Date() > until {
			break
		}
		class, known := classOf[u.Value]
		if name := c.Values[u.Value]; !known && !strings.EqualFold(name, idleName) {
			class, classOf[u.Value] = len(d.classes), len(d.classes)
			d.classes = append(d.classes, name)
		}
		l := label{u.Start, max(u.End, u.Start+1), class}
		if u.End == 0 {
			l.end = max(l.end, c.Last+1)
		}
		// A label with no end of its own runs to the next, even when labelling paused for weeks.
		ownEnd := u.End != 0 && (i+1 == len(c.Uses) || u.End != c.Uses[i+1].Start)
		for date := u.Wall.Date(); date <= until && d.midnight(date) < l.end; date++ {
			filled := ownEnd && l.end >= d.midnight(date+1)
			if date > u.Wall.Date() && !c.Covers(date) && !filled {
				break
			}
			d.labels[date] = append(d.labels[date], l)
		}
		d.first, d.last = min(d.first, l.start), max(d.last, l.end)
	}
}

// sortDates fills in labelled and unlabelled with the dates on which some sensor had data.
func (d *diary) sortDates(channels []*timeline.Channel, first timeline.Date, window timeline.Window) {
	for date := first; date <= window.To; date++ {
		labelled := len(d.labels[date]) > 0
		if !labelled && date < window.From || d.day(date).slices == 0 {
			continue
		}
		switch heard := slices.ContainsFunc(channels, func(c *timeline.Channel) bool { return c.Covers(date) }); {
		case heard && labelled:
			d.labelled = append(d.labelled, date)
		case heard:
			d.unlabelled = append(d.unlabelled, date)
		}
	}
}

// day cuts a date into slices from its midnight. The last may be short.
func (d *diary) day(date timeline.Date) day {
	start, end, slice := d.midnight(date), d.midnight(date+1), timeline.Instant(d.slice)
	skipped := max(0, d.first-start) / slice
	reached := max(0, (min(d.last, end)-start+slice-1)/slice)
	return day{
		date: date, start: start + skipped*slice, end: min(end, start+reached*slice),
		slice: d.slice, slices: int(max(0, reached-skipped)), whole: d.first <= start && d.last >= end,
	}
}

// index returns the slice that holds an instant, counting on beyond the day at either end.
func (t day) index(at timeline.Instant) int {
	since := at.Sub(t.start)
	if since < 0 {
		since -= t.slice - 1
	}
	return int(since / t.slice)
}

// at returns the start of a slice, or the day's end.
func (t day) at(slice int) timeline.Instant {
	return min(t.end, t.start.Add(time.Duration(slice)*t.slice))
}

// truth returns the label row: each slice's class. A label takes every slice that it touches,
// from those that began before it.
func (d *diary) truth(t day) []int {
	classes := make([]int, t.slices)
	for _, l := range d.labels[t.date] {
		for i, last := max(0, t.index(l.start)), min(t.slices-1, t.index(l.end-1)); i <= last; i++ {
			classes[i] = l.class
		}
	}
	return classes
}
