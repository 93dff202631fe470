package timeline

import (
	"slices"
	"time"
)

// Kind says how a channel's values are read, and so what a use of it is.
type Kind string

// The kinds of channel.
const (
	Switch   Kind = "switch"   // on and off; a use runs from one to the other
	Level    Kind = "level"    // numbers that idle and burst; a use is a run above a threshold
	Amount   Kind = "amount"   // a quantity of electricity, gas or water for each interval; no uses
	Reading  Kind = "reading"  // other numbers; no uses
	Category Kind = "category" // other text; a use is each change of value
)

// HasUses reports whether channels of the kind can have uses.
func (k Kind) HasUses() bool { return k != Amount && k != Reading }

// Labels is the channel that holds activity labels. It is no sensor.
const Labels = "activity"

// Home is a household's log with its zone, kinds and thresholds applied.
type Home struct {
	Name        string
	Zone        *time.Location
	ZoneAssumed bool      // nothing said what the zone is, so it is UTC
	Heard       Dates     // the first and last date with data; zero if there is none
	Channels    []Channel // by name, each with at least one row
}

// Channel returns the channel of that name, or nil.
func (h *Home) Channel(name string) *Channel {
	i := slices.IndexFunc(h.Channels, func(c Channel) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return &h.Channels[i]
}

// Window returns the latest days of the home's history, up to until and the present.
func (h *Home) Window(days int, until Date, now time.Time) Window {
	w := Window{Now: WallOf(now.In(h.Zone))}
	w.To = min(h.Heard.To, until, w.Now.Date())
	if h.Heard == (Dates{}) {
		w.To = min(until, w.Now.Date())
		w.From = w.To
		return w
	}
	w.From = min(w.To, max(h.Heard.From, w.To-Date(days-1)))
	return w
}

// Channel is one sensor's history.
type Channel struct {
	Name      string
	Kind      Kind
	Threshold float64 // of a Level: values above it are in use
	Rows      int     // after duplicates are dropped
	Automatic bool    // a machine works it, so it says nothing of people's habits
	Meter     *Meter  // of an Amount

	Uses    []Use    // by start
	Covered []Dates  // the dates with data, in order
	Last    Instant  // the time of the last row that observed something
	Values  []string // what Use.Value and Sample.Value index; "off" and "on" for a Switch

	// UsualSilence is how long the channel can go without a row, from its latest half year.
	UsualSilence time.Duration

	samples func() []Sample // made on demand: routines never ask
}

// Use is one opening, boil, visit or choice.
type Use struct {
	Start Instant
	End   Instant // zero if it is not known
	Wall  Wall    // Start on the household's clock
	Value uint32  // of a Category: the index in Channel.Values
}

// Sample is a channel's state from At until the next sample.
type Sample struct {
	At     Instant
	Number float64 // the number; 0 or 1 for a Switch; Value for a Category; NaN if not observed
	Value  uint32  // of a Switch or Category: the index in Channel.Values
}

// Observed reports whether the sensor knew its state.
func (s Sample) Observed() bool { return s.Number == s.Number }

// Samples returns the channel as a step function, in time order. A Switch is off between its
// uses. A Category given as intervals is not observed between them. The result is read-only.
func (c *Channel) Samples() []Sample {
	if c.samples == nil {
		return nil
	}
	return c.samples()
}

// Covers reports whether the channel has data for the date. A date without data counts neither
// for nor against a habit.
func (c *Channel) Covers(d Date) bool {
	i, _ := slices.BinarySearchFunc(c.Covered, d, func(s Dates, d Date) int { return int(s.To - d) })
	return i < len(c.Covered) && c.Covered[i].From <= d
}
