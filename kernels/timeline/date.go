package timeline

import (
	"fmt"
	"time"
)

// Instant is a point in time, in nanoseconds since 1970-01-01 UTC.
type Instant int64

// At converts t to an Instant.
func At(t time.Time) Instant { return Instant(t.UnixNano()) }

// In returns i as a time in zone.
func (i Instant) In(zone *time.Location) time.Time { return time.Unix(0, int64(i)).In(zone) }

// Sub returns the time from earlier to i.
func (i Instant) Sub(earlier Instant) time.Duration { return time.Duration(i - earlier) }

// Add returns the instant d after i.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// DaySeconds is the length of a wall-clock day. On the wall clock every day has it: daylight
// saving leaves one hour empty or fills one twice.
const DaySeconds = 86_400

// Wall is what the household's clocks showed, in seconds since they showed 1970-01-01 00:00.
type Wall int64

// WallOf returns the clock reading of t in t's own zone.
func WallOf(t time.Time) Wall {
	_, offset := t.Zone()
	return Wall(t.Unix() + int64(offset))
}

// Date returns the calendar date of w.
func (w Wall) Date() Date { return Date(w / DaySeconds) }

// Clock returns the seconds since midnight.
func (w Wall) Clock() int { return int(w % DaySeconds) }

// Date is a calendar date, in days since 1970-01-01. Its text form is 2006-01-02.
type Date int32

// DateOf returns the date of t in t's own zone.
func DateOf(t time.Time) Date { return WallOf(t).Date() }

// ParseDate reads a date written as 2006-01-02.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date such as 2025-03-14", text)
	}
	return DateOf(t), nil
}

// Midnight returns the wall-clock start of d.
func (d Date) Midnight() Wall { return Wall(d) * DaySeconds }

// Time returns the start of d in zone.
func (d Date) Time(zone *time.Location) time.Time {
	return time.Date(1970, 1, 1+int(d), 0, 0, 0, 0, zone)
}

// Weekday returns 0 for Monday to 6 for Sunday, the order that artifacts use.
func (d Date) Weekday() int { return int(d+3) % 7 }

// AppendText appends d as 2006-01-02.
func (d Date) AppendText(b []byte) ([]byte, error) {
	y, m, day := time.Unix(int64(d)*DaySeconds, 0).UTC().Date()
	digit := func(n int) byte { return byte('0' + n%10) }
	return append(b, digit(y/1000), digit(y/100), digit(y/10), digit(y), '-',
		digit(int(m)/10), digit(int(m)), '-', digit(day/10), digit(day)), nil
}

// MarshalText writes d as 2006-01-02.
func (d Date) MarshalText() ([]byte, error) { return d.AppendText(make([]byte, 0, 10)) }

// UnmarshalText reads a date written as 2006-01-02.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

func (d Date) String() string {
	text, _ := d.MarshalText()
	return string(text)
}

// Dates is a run of dates, both ends included.
type Dates struct {
	From Date `json:"from"`
	To   Date `json:"to"`
}

// Len returns the number of dates.
func (s Dates) Len() int { return max(0, int(s.To-s.From)+1) }

// Holds reports whether d is among the dates.
func (s Dates) Holds(d Date) bool { return s.From <= d && d <= s.To }

// Window is the part of a household's history that an analysis covers.
type Window struct {
	Dates
	// Now is the present on the household's clock. The last date may not be over by then.
	Now Wall
}
