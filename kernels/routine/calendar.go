package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// calendar is some days with data. A day is known by its index in dates.
type calendar struct {
	start    int // the hour at which a day starts
	dates    []timeline.Date
	weekdays []int
}

// calendarOf returns the days of the window that are over and on which a channel has data.
func calendarOf(c *timeline.Channel, window timeline.Window, start int) calendar {
	starts := (&timeline.Channel{Covered: c.Covered}).Boxes(window, start, timeline.DaySeconds).Starts
	days := calendar{start, make([]timeline.Date, len(starts)), make([]int, len(starts))}
	for day, at := range starts {
		days.dates[day] = at.Date()
		days.weekdays[day] = at.Date().Weekday()
	}
	return days
}

func (c *calendar) startOf(day int) timeline.Wall {
	return c.dates[day].Midnight() + timeline.Wall(c.start*3600)
}

// clock returns the time of day at which a slot begins.
func (c *calendar) clock(slot int) Clock { return Clock((c.start*60 + slot*slotMinutes) % dayMinutes) }

// gaps returns the dates of the window that are over and have no data.
func (c *calendar) gaps(window timeline.Window) []timeline.Dates {
	gaps, next := []timeline.Dates{}, window.From
	for _, date := range c.dates {
		if date > next {
			gaps = append(gaps, timeline.Dates{From: next, To: date - 1})
		}
		next = date + 1
	}
	if last := min(window.To, (window.Now-timeline.Wall(c.start*3600)).Date()-1); next <= last {
		gaps = append(gaps, timeline.Dates{From: next, To: last})
	}
	return gaps
}

// firstFrom returns the first day on or after a date.
func (c *calendar) firstFrom(date timeline.Date) int {
	day, _ := slices.BinarySearch(c.dates, date)
	return day
}
