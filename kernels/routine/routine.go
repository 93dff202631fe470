// Package routine finds a household's kinds of day, the times at which each is active, and how
// they change.
package routine

import (
	"cmp"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
)

// Version changes whenever the same events and settings would give another result.
const Version = 1

// pattern is one cluster of time boxes, as a published pipeline finds it.
type pattern struct {
	boxes  []int     // indexes in Boxes.Starts, in order
	signal []float32 // the inverse transform of its centroid: equal bins from the box's start
}

// Mine analyses a home.
func Mine(home *timeline.Home, window timeline.Window, s Settings) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	r := &Result{Method: cmp.Or(s.Method, Default), Channels: []Channel{}}
	for i := range home.Channels {
		if c := &home.Channels[i]; s.published() {
			_ = minePaper(c.Boxes(window, 0, timeline.DaySeconds), s)
		}
	}
	return r, nil
}

// Text describes the result for a person.
func (r *Result) Text() string { return "" }

// Headline describes the result in a few words.
func (r *Result) Headline() string { return "" }

// Tables returns the result in flat form. The zero Result gives the same tables with no rows.
func (r *Result) Tables() []table.Table { return nil }

// Sentence describes the routine in words.
func (r *Routine) Sentence() string { return "" }

// Sentence describes the change in words.
func (c *Change) Sentence() string { return "" }

// Alert is a change or a quiet day.
type Alert struct {
	Key     string // the same from night to night, given KeepIDs; unique within the household
	Channel string
	Kind    string // a ChangeKind, or "quiet"
	Date    timeline.Date
	Text    string
}

// Alerts lists the result's changes and quiet days, channel by channel.
func (r *Result) Alerts() []Alert { return nil }

// Memory is what the next night needs to keep this night's ids. It encodes as JSON.
type Memory map[string]channelMemory

type channelMemory struct{}

// KeepIDs gives each routine and change the id that it had in the result that previous came from,
// and returns the Memory for the next night. The first night passes nil.
func (r *Result) KeepIDs(previous Memory) Memory { return previous }

// Day is one day with data, as the default method sees it.
type Day struct {
	Date     timeline.Date
	Counts   [Bins]uint8 // uses begun in each quarter of an hour from Result.DayStart, up to 255
	Features []float32   // the wavelet features that are clustered
}

// Days returns a channel's days in order, for pictures. The channel may be WholeHome.
func Days(home *timeline.Home, window timeline.Window, channel string) []Day { return nil }
