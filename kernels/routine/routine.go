// Package routine finds a household's kinds of day, the times at which each is active, and how
// they change. docs/routines.md explains the method.
package routine

import (
	"cmp"
	"sync"

	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 2

// miners keeps scratch space between households. Nothing in it affects a result.
var miners = sync.Pool{New: func() any { return new(miner) }}

// Mine analyses a home that has not been mined before.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	result, _, err := MineAfter(nil, home, window, s)
	return result, err
}

// MineAfter analyses a home with the memory of its last result, and returns that for the next.
// Routines and changes then keep their ids, and need less evidence to stay than to come.
func MineAfter(previous Memory, home *timeline.Home, window timeline.Window, s Settings) (*Result, Memory, error) {
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	if err := s.checkBoxes(window); err != nil {
		return nil, nil, err
	}
	m := miners.Get().(*miner)
	defer miners.Put(m)
	m.household, m.window, m.memory = householdOf(home, window.Dates), window, recollect(previous, window.From)
	defer func() { m.household = household{} }() // the pool must not keep the home alive

	r := &Result{Method: cmp.Or(s.Method, Default), DayStart: Clock(m.dayStart * 60)}
	if s.BoxHours != hours {
		r.BoxHours = s.BoxHours
	}
	if len(m.sources) == 0 {
		r.Reason = "no channel has uses or amounts; give a reading that should have them a --threshold, or --kind NAME=amount"
	}
	if s.published() {
		r.Channels = m.minePublished(s)
	} else {
		r.Channels = m.mine()
	}
	return r, m.memory.next, nil
}

// Day is one day with data, as the default method sees it.
type Day struct {
	Date     timeline.Date
	Features []float32 // the wavelet features that are clustered
	Slots    []float32 // the amount, or whether a use began, in each five minutes
}

// Days returns a channel's days in order, for pictures. The channel may be WholeHome, and start is
// the result's DayStart.
func Days(home *timeline.Home, window timeline.Window, channel string, start Clock) []Day {
	from, found := sourceNamed(home, window.Dates, channel)
	if !found {
		return nil
	}
	var d days
	d.load(from, calendarOf(from.Channel, window, int(start)/60))
	list := make([]Day, len(d.dates))
	for i, date := range d.dates {
		list[i] = Day{date, d.features.Lane(nil, i), d.slots.Lane(nil, i)}
	}
	return list
}

// DayBoxes returns the uses of a channel by day. The channel may be WholeHome, and start is the
// result's DayStart.
func DayBoxes(home *timeline.Home, window timeline.Window, channel string, start Clock) timeline.Boxes {
	from, found := sourceNamed(home, window.Dates, channel)
	if !found {
		return timeline.Boxes{Length: timeline.DaySeconds}
	}
	return from.boxes(window, int(start)/60, timeline.DaySeconds)
}
