package routine

import (
	"fmt"
	"time"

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
	Channels []Channel `json:"channels"`            // those with uses; the whole home first if there are several
}

// Channel is what was found in one channel's uses.
type Channel struct {
	Channel    string           `json:"channel"`
	Of         []string         `json:"of,omitempty"`     // the channels that make up the whole home
	Days       int              `json:"days"`             // how many days had data
	UsesPerDay float64          `json:"uses_per_day"`     // their mean number of uses
	Routines   []Routine        `json:"routines"`         // the largest first
	Reason     string           `json:"reason,omitempty"` // why Routines is empty
	Expected   [7][24]float64   `json:"expected"`         // the chance that a use begins in each hour, Monday first
	Changes    []Change         `json:"changes"`          // by date
	Gaps       []timeline.Dates `json:"gaps"`             // dates with no data
	Unusual    []timeline.Date  `json:"unusual"`          // days that fit no routine
	Quiet      []QuietDay       `json:"quiet"`            // days far below the usual use
}

// Routine is a kind of day.
type Routine struct {
	ID       string          `json:"id"`
	Share    float64         `json:"share"`    // of the days with data
	Days     []timeline.Date `json:"days"`     // in order
	Weekdays [7]float64      `json:"weekdays"` // its share of each weekday's days, Monday first
	Profile  []float64       `json:"profile"`  // uses an hour, for each quarter of an hour from midnight
	Periods  []Period        `json:"periods"`  // in the order of the day
}

// Period is a time of day at which a routine is active. It crosses midnight if End is before Start.
type Period struct {
	Start       Clock   `json:"start"`
	End         Clock   `json:"end"`
	Probability float64 `json:"probability"`   // the share of the routine's days with a use in it
	Day         int     `json:"day,omitempty"` // in a box longer than a day, the days before the one it starts on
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
	Appeared   ChangeKind = "appeared"    // a routine began
	Ended      ChangeKind = "ended"       // a routine stopped
	Shifted    ChangeKind = "shifted"     // a habit moved by Minutes
	Rose       ChangeKind = "rose"        // there are more uses a day
	Fell       ChangeKind = "fell"        // there are fewer
	ClockShift ChangeKind = "clock_shift" // everything moved by an hour as daylight saving began or ended
)

// Change is a lasting difference between the days before a date and those from it on.
type Change struct {
	Date    timeline.Date `json:"date"`
	Kind    ChangeKind    `json:"kind"`
	ID      string        `json:"id"`                // stays the same if a later night dates it a little differently
	Routine string        `json:"routine,omitempty"` // the id of the routine that it concerns, if only one
	Minutes int           `json:"minutes,omitempty"` // of a shift: later if positive
	Gradual bool          `json:"gradual,omitempty"` // of a rise or fall: it is a trend, and Date lies within it
	Hint    string        `json:"hint,omitempty"`    // what to do about it
	Before  State         `json:"before"`
	After   State         `json:"after"`
}

// State describes the days on one side of a change.
type State struct {
	UsesPerDay float64  `json:"uses_per_day"`
	Periods    []Period `json:"periods"`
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
