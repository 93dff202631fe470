package routine

import (
	"fmt"
	"time"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/timeline"
)

// WholeHome names the channel that stands for all of a home's channels together.
const WholeHome = "*"

// Bins is the number of values in a profile: a day's quarters of an hour.
const Bins = 96

// Result is the analysis's part of an artifact.
type Result struct {
	Method   Method    `json:"method"`
	DayStart Clock     `json:"day_start"`           // a day runs from here, and bears the date on which it starts
	BoxHours int       `json:"box_hours,omitempty"` // the length of a time box, if it is not a day
	Reason   string    `json:"reason,omitempty"`    // why Channels is empty
	Channels []Channel `json:"channels"`            // the one that stands for the home first
}

// Channel is what was found in one channel's uses or amounts.
type Channel struct {
	Channel    string   `json:"channel"`
	Of         []string `json:"of,omitempty"`        // the channels that make up the whole home
	Automatic  bool     `json:"automatic,omitempty"` // a machine works it, so it has no routines
	Days       int      `json:"days"`                // how many days had data
	UsesPerDay float64  `json:"uses_per_day"`        // their mean number of uses
	// OnlyWhenUsed says that a seldom used sensor has data only on the days when it is used, so
	// many of its gaps are probably days without use.
	OnlyWhenUsed bool `json:"only_when_used,omitempty"`
	*Amounts          // of a meter

	Routines []Routine        `json:"routines"`           // the home's largest first
	Reason   string           `json:"reason,omitempty"`   // why Routines is empty
	Expected *[7][24]float64  `json:"expected,omitempty"` // of a sensor: the chance that a use begins in each hour, Monday first
	Changes  []Change         `json:"changes"`            // by date
	Gaps     []timeline.Dates `json:"gaps"`               // dates with no data
	Unusual  []timeline.Date  `json:"unusual"`            // days that fit no routine
	Quiet    []QuietDay       `json:"quiet"`              // days far below the usual use
}

// Amounts is what is said only of a meter. Every amount is in Unit.
type Amounts struct {
	Unit            string          `json:"unit"` // empty if it is not known
	IntervalMinutes float64         `json:"interval_minutes"`
	AmountPerDay    float64         `json:"amount_per_day"`
	BaseLoad        float64         `json:"base_load"` // the amount in the lowest hour of a recent day
	Drift           *Drift          `json:"drift,omitempty"`
	ExpectedAmount  *[7][24]float64 `json:"expected_amount"` // in each hour, Monday first
}

// Drift is a slow rise or fall in a meter's amount a day, such as the seasons bring.
type Drift struct {
	Since  timeline.Date `json:"since"`
	Before float64       `json:"before"`
	After  float64       `json:"after"`
}

// Routine is a kind of day.
type Routine struct {
	ID           string          `json:"id"`
	Share        float64         `json:"share"`    // of the days with data
	Days         []timeline.Date `json:"days"`     // in order
	Weekdays     [7]float64      `json:"weekdays"` // its share of each weekday's days, Monday first
	Appeared     timeline.Date   `json:"appeared,omitempty"`
	Ended        timeline.Date   `json:"ended,omitempty"`
	AmountPerDay float64         `json:"amount_per_day,omitempty"`
	Profile      []float64       `json:"profile"` // uses or amount an hour, for each quarter of an hour from midnight
	Periods      []Period        `json:"periods"` // in the order of the day
	Unlike       *Contrast       `json:"unlike,omitempty"`
}

// Contrast says how a routine differs from another.
type Contrast struct {
	Routine     string       `json:"routine"`
	Differences []Difference `json:"differences"`
}

// Difference is a time of day at which a routine has more use than another, or less.
type Difference struct {
	Start Clock `json:"start"`
	End   Clock `json:"end"`
	More  bool  `json:"more"`
}

// Period is a time of day at which a routine is active. It crosses midnight if End is before Start.
type Period struct {
	Start         Clock   `json:"start"`
	End           Clock   `json:"end"`
	Probability   float64 `json:"probability"` // the share of the routine's days with a use in it, or more than the usual amount
	AmountPerHour float64 `json:"amount_per_hour,omitempty"`
	TimesUsual    float64 `json:"times_usual,omitempty"` // that amount over the routine's mean hour
	Day           int     `json:"day,omitempty"`         // in a box longer than a day, the days before the one it starts on
}

// QuietDay is a day with data but far less use than usual.
type QuietDay struct {
	Date  timeline.Date `json:"date"`
	Uses  int           `json:"uses"`
	Usual float64       `json:"usual"`
}

// ChangeKind says what changed.
type ChangeKind string

// The kinds of change.
const (
	Appeared   ChangeKind = "appeared" // a routine began
	Ended      ChangeKind = "ended"    // a routine stopped
	Reshaped              = ChangeKind(change.Reshaped)
	Shifted               = ChangeKind(change.Shifted)
	Rose                  = ChangeKind(change.Rose)
	Fell                  = ChangeKind(change.Fell)
	ClockShift            = ChangeKind(change.ClockShift)
)

// Change is a lasting difference between the days before a date and those from it on.
type Change struct {
	Date     timeline.Date `json:"date"`
	Kind     ChangeKind    `json:"kind"`
	ID       string        `json:"id"`                  // it and the date stay the same from night to night
	Routine  string        `json:"routine,omitempty"`   // the id of the routine that it concerns, if only one
	Minutes  int           `json:"minutes,omitempty"`   // of a shift: later if positive
	OneHabit bool          `json:"one_habit,omitempty"` // of a shift: only the periods given moved
	Gradual  bool          `json:"gradual,omitempty"`   // of a rise or fall: it is a trend, and Date lies within it
	Hint     string        `json:"hint,omitempty"`      // what to do about it
	Before   State         `json:"before"`
	After    State         `json:"after"`
}

// State describes the days on one side of a change.
type State struct {
	UsesPerDay   float64  `json:"uses_per_day"`
	AmountPerDay float64  `json:"amount_per_day,omitempty"`
	Periods      []Period `json:"periods"`
}

// Clock is a time of day, in minutes since midnight. Its text form is 15:04.
type Clock int

const dayMinutes = 24 * 60

// AppendText appends c as 15:04.
func (c Clock) AppendText(b []byte) ([]byte, error) {
	return append(b, byte('0'+c/600), byte('0'+c/60%10), ':', byte('0'+c%60/10), byte('0'+c%10)), nil
}

// MarshalText writes c as 15:04.
func (c Clock) MarshalText() ([]byte, error) { return c.AppendText(make([]byte, 0, 5)) }

// UnmarshalText reads a time written as 15:04.
func (c *Clock) UnmarshalText(text []byte) error {
	t, err := time.Parse("15:04", string(text))
	if err != nil {
		return fmt.Errorf("%q is not a time of day such as 07:30", text)
	}
	*c = Clock(t.Hour()*60 + t.Minute())
	return nil
}

func (c Clock) String() string {
	text, _ := c.MarshalText()
	return string(text)
}

// Minutes returns the period's length.
func (p Period) Minutes() int { return (int(p.End-p.Start) + dayMinutes) % dayMinutes }

func (p Period) String() string { return p.Start.String() + "-" + p.End.String() }

// Forecast returns the channel's Expected or ExpectedAmount, whichever it has.
func (c *Channel) Forecast() [7][24]float64 {
	switch {
	case c.Expected != nil:
		return *c.Expected
	case c.Amounts != nil && c.ExpectedAmount != nil:
		return *c.ExpectedAmount
	}
	return [7][24]float64{}
}
