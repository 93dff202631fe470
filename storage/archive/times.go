package archive

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

const (
	dayNanos = int64(24 * time.Hour)
	// earliest is 1990. A time before it comes from a clock that began at 1970 or 1980.
	earliest = 7305 * dayNanos
	// lastYear is the last that nanoseconds since 1970 can count, with room for offsets.
	lastYear = 2261
	latest   = 106_650 * dayNanos
)

// timeColumns say where a row's start or end is. An index is negative if there is no such column.
type timeColumns struct {
	time   int
	date   int  // if time holds only the clock
	offset int  // minutes east of UTC, as archives have them
	utc    bool // the column's name says so
	serial bool // numbers are a spreadsheet's days, not epochs
	// sameDate marks an end that borrows the start's date, and so may be on the day after.
	sameDate bool
}

var noTime = timeColumns{time: -1, date: -1, offset: -1}

// text returns what a row, which may be short, has for its time.
func (c *timeColumns) text(cells []string) string {
	return strings.TrimSpace(cellAt(cells, c.date) + " " + cellAt(cells, c.time))
}

func cellAt(cells []string, index int) string {
	if index < 0 || index >= len(cells) {
		return ""
	}
	return trim(cells[index])
}

const isoDate = len("2025-03-03T")

// timeReader reads the times of one batch.
type timeReader struct {
	order   DateOrder
	horizon int64
	votes   dateVotes

	// Rows mostly share the date of the one before.
	lastDate     [3]int
	lastMidnight int64
	lastSpelling [2]uint64 // of lastDate and the mark after it, if that was as in 2025-03-03T
}

// read returns a row's time, or why it has none that can be used.
func (r *timeReader) read(c *timeColumns, cells []string, line int64) (at timeline.Stamp, reason Reason) {
	var day clock
	if cell := cells[c.time]; len(cell) > isoDate && load8(cell) == r.lastSpelling[0] && load8(cell[isoDate-8:]) == r.lastSpelling[1] && r.lastSpelling[0] != 0 && c.date < 0 {
		if day, reason = parseClock(cell[isoDate:]); reason != "" {
			day, reason = r.dateTime(c, trim(cell), line)
		} else {
			day.nanos += r.lastMidnight
		}
	} else if c.date < 0 {
		day, reason = r.dateTime(c, trim(cell), line)
	} else if day, reason = r.dateTime(c, trim(cells[c.date]), line); reason == "" {
		var within clock
		within, reason = c.clock(trim(cell))
		day = clock{day.nanos - day.nanos%dayNanos + within.nanos, within.offset}
	}
	if reason != "" {
		return at, reason
	}
	if day.offset == timeline.NoOffset && c.offset >= 0 && cells[c.offset] != "" {
		minutes, err := strconv.ParseFloat(trim(cells[c.offset]), 64)
		if err != nil || !(math.Abs(minutes) <= 18*60) {
			return at, BadTime
		}
		day.offset = timeline.Offset(minutes)
	} else if day.offset == timeline.NoOffset && c.utc {
		day.offset = 0
	}
	switch at = stampOf(day.nanos, day.offset); {
	case at.Nanos < earliest:
		return at, ClockUnset
	case at.Nanos > r.horizon:
		return at, ClockAhead
	}
	return at, ""
}

// ParseTime reads a date, with or without a time of day, as a file's is read. It takes none whose
// day and month could be swapped.
func ParseTime(text string) (at timeline.Stamp, ok bool) {
	if shape, form := shapeOf(text); shape != shapeDate && shape != shapeDateTime || form != settled {
		return at, false
	}
	reader := timeReader{horizon: latest}
	at, reason := reader.read(&timeColumns{date: -1, offset: -1}, []string{text}, 0)
	return at, reason == ""
}

// stampOf returns the stamp of a clock reading, counted as if that clock were on UTC.
func stampOf(reading int64, offset timeline.Offset) timeline.Stamp {
	if offset != timeline.NoOffset {
		reading -= int64(offset) * int64(time.Minute)
	}
	return timeline.Stamp{Nanos: reading, Offset: offset}
}

// readingOf undoes stampOf.
func readingOf(at timeline.Stamp) int64 {
	if at.Offset == timeline.NoOffset {
		return at.Nanos
	}
	return at.Nanos + int64(at.Offset)*int64(time.Minute)
}

// readEnd returns a row's end, which is zero if it has none.
func (r *timeReader) readEnd(c *timeColumns, cells []string, start timeline.Stamp, line int64) (timeline.Stamp, Reason) {
	if missing(trim(cells[c.time])) {
		return timeline.Stamp{}, ""
	}
	end, reason := r.read(c, cells, line)
	if reason == ClockUnset {
		return end, EndBeforeStart
	} else if reason != "" {
		return end, reason
	}
	length := end.Nanos - start.Nanos
	if (end.Offset == timeline.NoOffset) != (start.Offset == timeline.NoOffset) {
		length = readingOf(end) - readingOf(start)
	}
	// 23:00 to 07:00 is a night; 10:00 to 09:00 is a mistake.
	const longestNight = int64(18 * time.Hour)
	if c.sameDate && length < 0 && length+dayNanos <= longestNight {
		end.Nanos += dayNanos
	} else if length < 0 {
		return end, EndBeforeStart
	}
	return end, ""
}

// missing reports whether a cell is one of the ways in which exports write that there is nothing.
func missing(cell string) bool {
	if len(cell) > 4 {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", `\n`:
		return true
	}
	return false
}

// dateTime reads a cell that holds a date, and perhaps a clock, as a reading since 1970.
func (r *timeReader) dateTime(c *timeColumns, cell string, line int64) (clock, Reason) {
	date, rest, ok := cutDate(cell)
	if !ok {
		return c.count(cell)
	}
	within, reason := clockAfterDate(rest)
	if reason != "" {
		return clock{}, reason
	}
	civil := [3]int{date.a, date.b, date.c}
	if date.form != settled {
		r.votes.cast(date, cell, line)
		civil = date.in(r.order)
	}
	if civil != r.lastDate || r.lastMidnight == 0 {
		year, month, day := civil[0], civil[1], civil[2]
		switch {
		case year <= 1970:
			return clock{}, ClockUnset
		case !possible(civil):
			return clock{}, ImpossibleDate
		case year > lastYear:
			return clock{}, ClockAhead
		}
		r.lastDate, r.lastMidnight = civil, time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).UnixNano()
		r.lastSpelling = [2]uint64{}
		if date.form == settled && len(cell) > isoDate && len(cell)-len(rest) == isoDate-1 && !isDigit(rest[0]) {
			r.lastSpelling = [2]uint64{load8(cell), load8(cell[isoDate-8:])}
		}
	}
	return clock{r.lastMidnight + within.nanos, within.offset}, ""
}

// count reads a time that is given as one number.
func (c *timeColumns) count(cell string) (clock, Reason) {
	if c.serial {
		if nanos, ok := parseSerial(cell); ok {
			return clock{nanos, timeline.NoOffset}, ""
		}
	}
	switch nanos, ok := parseEpoch(cell); {
	case !ok:
		return clock{}, BadTime
	case nanos > latest:
		return clock{}, ClockAhead
	default:
		return clock{nanos, 0}, ""
	}
}

// clock reads a cell that holds a time of day, which a spreadsheet may give as a share of the day.
func (c *timeColumns) clock(cell string) (clock, Reason) {
	if isDayShare(cell) {
		nanos, _ := parseSerial(cell)
		return clock{(nanos%dayNanos + dayNanos) % dayNanos, timeline.NoOffset}, ""
	}
	return parseClock(cell)
}

func isDayShare(cell string) bool {
	return len(cell) > len("0.25") && cell[0] == '0' && (cell[1] == '.' || cell[1] == ',') && leadingDigits(cell[2:]) == len(cell)-2
}

// possible reports whether a year, month and day are in the calendar.
func possible(civil [3]int) bool {
	year, month, day := civil[0], civil[1], civil[2]
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}
