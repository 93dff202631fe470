// Package routine finds a household's kinds of day, the times at which each is active, and how
// they change. docs/routines.md explains the method.
package routine

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 1

// miners keeps scratch space between households. Nothing in it affects a result.
var miners = sync.Pool{New: func() any { return new(miner) }}

// Mine analyses a home.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if err := s.checkBoxes(window); err != nil {
		return nil, err
	}
	sources, start := sourcesOf(home, window)
	r := &Result{Method: cmp.Or(s.Method, Default), DayStart: Clock(start * 60), Channels: make([]Channel, len(sources))}
	if s.BoxHours != hours {
		r.BoxHours = s.BoxHours
	}
	if len(sources) == 0 {
		r.Reason = "no channel has uses; if a reading such as a temperature should have them, give it a --threshold"
	}
	m := miners.Get().(*miner)
	defer miners.Put(m)
	for i, source := range sources {
		r.Channels[i] = m.channel(source, window, start, s)
	}
	return r, nil
}

func (m *miner) channel(from source, window timeline.Window, start int, s Settings) Channel {
	d := &m.days
	d.gather(from.Boxes(window, start, timeline.DaySeconds), start)
	c := Channel{
		Channel: from.Name, Of: from.of, Days: len(d.dates), UsesPerDay: rounded(ratio(d.total, len(d.dates))),
		Routines: []Routine{}, Changes: []Change{}, Gaps: d.gaps(window), Unusual: []timeline.Date{}, Quiet: []QuietDay{},
	}
	switch {
	case len(d.dates) < leastDays:
		c.Reason = fmt.Sprintf("too few days: %d with data, and %d are needed", len(d.dates), leastDays)
		c.Expected = d.expected(0)
	case s.published():
		boxes := from.Boxes(window, start, cmp.Or(s.BoxHours, hours)*3600)
		c.addPatterns(boxes, start, minePaper(boxes, s))
		c.Expected = d.expected(0)
	default:
		m.mine(&c)
	}
	return c
}
