package archive

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// This file takes apart the ways in which dates, clocks and epochs are spelled. The time package
// needs the layout in advance, and takes longer over a time than the reader has for a whole row.

// dateForm says how much a date's spelling tells of the order of its parts.
type dateForm uint8

const (
	settled dateForm = iota // year, month, day
	slashed                 // day and month in either order, then the year
	dotted                  // the same, but no country writes the month first
	bare                    // 25-03-04: the year could be first too
)

// writtenDate is a date's three numbers, as its form orders them.
type writtenDate struct {
	a, b, c int
	form    dateForm
}

// clock is a time of day.
type clock struct {
	nanos  int64
	offset timeline.Offset
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func leadingDigits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func leadingLetters(s string) (n int) {
	for n < len(s) && isLetter(s[n]) {
		n++
	}
	return n
}

// number reads the digits at the start of s. The value is of no use past 18 of them.
func number(s string) (value, digits int) {
	for ; digits < len(s) && isDigit(s[digits]); digits++ {
		value = value*10 + int(s[digits]-'0')
	}
	return value, digits
}

// pair reads two digits, or returns a negative number large enough to spoil any sum of pairs.
func pair(s string, at int) int {
	tens, ones := s[at]-'0', s[at+1]-'0'
	if tens > 9 || ones > 9 {
		return -1 << 20
	}
	return int(tens)*10 + int(ones)
}

// skipSpaces also skips the no-break spaces that web pages and newer locales put in times.
func skipSpaces(s string) string {
	for s != "" {
		switch {
		case s[0] == ' ':
			s = s[1:]
		case s[0] < 0x80:
			return s
		default:
			return strings.TrimLeft(s, " \u00a0\u202f")
		}
	}
	return s
}

// cutDate reads the date at the start of s.
func cutDate(s string) (d writtenDate, rest string, ok bool) {
	if len(s) >= 10 && s[4] == '-' && s[7] == '-' {
		if d = (writtenDate{a: pair(s, 0)*100 + pair(s, 2), b: pair(s, 5), c: pair(s, 8)}); d.a|d.b|d.c >= 0 {
			return d, s[10:], true
		}
	}
	if digits := leadingDigits(s); digits == 8 || digits == 12 || digits == 14 { // 20250303, and its clock
		d = writtenDate{a: pair(s, 0)*100 + pair(s, 2), b: pair(s, 4), c: pair(s, 6)}
		return d, s[8:], 1900 <= d.a && d.a < 2100
	}
	if n := leadingLetters(s); n >= 3 && nameIndex(weekdayNames, s[:n]) > 0 {
		s = skipSpaces(strings.TrimLeft(s[n:], ".,"))
	}

	var parts, digits [3]int // a month's name has no digits
	var mark byte
	for i := range parts {
		if i > 0 {
			if s != "" && strings.IndexByte("-/.,", s[0]) >= 0 {
				mark, s = s[0], s[1:]
			}
			s = skipSpaces(s)
		}
		if parts[i], digits[i] = number(s); digits[i] > 0 {
			s = s[digits[i]:]
			if i < 2 && leadingLetters(s) == 2 { // 3rd
				s = s[2:]
			}
		} else if n := leadingLetters(s); n >= 3 && i < 2 {
			parts[i], s = nameIndex(monthNames, s[:n]), s[n:]
			if parts[i] == 0 {
				return d, "", false
			}
		} else {
			return d, "", false
		}
	}
	d, ok = arrangeDate(parts, digits, mark)
	return d, s, ok
}

func arrangeDate(parts, digits [3]int, mark byte) (writtenDate, bool) {
	a, b, c := parts[0], parts[1], parts[2]
	switch {
	case digits[0] == 4:
		return writtenDate{a, b, c, settled}, digits[1] <= 2 && digits[2] <= 2
	case digits[0] > 2 || digits[1] > 2 || digits[2] != 2 && digits[2] != 4 || digits[0]+digits[1] == 0:
		return writtenDate{}, false
	case digits[0] == 0:
		return writtenDate{fullYear(c), a, b, settled}, true
	case digits[1] == 0:
		return writtenDate{fullYear(c), b, a, settled}, true
	case mark == '.':
		return writtenDate{a, b, c, dotted}, true
	case mark == '-' && digits[2] == 2:
		return writtenDate{a, b, c, bare}, true
	}
	return writtenDate{a, b, c, slashed}, mark == '/' || mark == '-'
}

// fullYear reads a two-digit year as POSIX does.
func fullYear(year int) int {
	switch {
	case year < 69:
		return year + 2000
	case year < 100:
		return year + 1900
	}
	return year
}

var (
	monthNames   = strings.Fields("january february march april may june july august september october november december")
	weekdayNames = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// nameIndex returns the place, from 1, of the name that word abbreviates, or 0.
func nameIndex(names []string, word string) int {
	for i, name := range names {
		if len(word) <= len(name) && name[0] == word[0]|0x20 && strings.EqualFold(name[:len(word)], word) {
			return i + 1
		}
	}
	return 0
}

// clockAfterDate reads what follows a date. A date alone is its midnight.
func clockAfterDate(s string) (clock, Reason) {
	if s == "" {
		return clock{0, timeline.NoOffset}, ""
	}
	if s[0] == 'T' || s[0] == ' ' || s[0] == 't' || s[0] == '_' || s[0] == ',' {
		s = s[1:]
	}
	if s != "" && !isDigit(s[0]) {
		s = strings.TrimPrefix(skipSpaces(s), "at ")
	}
	return parseClock(s)
}

// parseClock reads all of s as a time of day, with any AM or PM and offset.
func parseClock(s string) (clock, Reason) {
	var hour, minute, second int
	if len(s) >= 8 && s[2] == ':' && s[5] == ':' {
		hour, minute, second, s = pair(s, 0), pair(s, 3), pair(s, 6), s[8:]
	} else {
		hour, minute, second, s = cutLooseClock(s)
	}
	if hour|minute|second < 0 {
		return clock{}, BadTime
	}
	c := clock{offset: timeline.NoOffset}
	if len(s) > 1 && (s[0] == '.' || s[0] == ',') {
		c.nanos, s = cutFraction(s[1:])
	}
	if s == "Z" {
		c.offset = 0
	} else if s != "" {
		var ok bool
		if hour, s = cutMeridiem(hour, skipSpaces(s)); hour < 0 {
			return clock{}, ImpossibleDate
		}
		if c.offset, ok = parseOffset(s); !ok {
			return clock{}, BadTime
		}
	}
	seconds := hour*3600 + minute*60 + second
	if minute > 59 || second > 60 || seconds > timeline.DaySeconds { // 24:00 and leap seconds exist
		return clock{}, ImpossibleDate
	}
	c.nanos += int64(seconds) * int64(time.Second)
	return c, ""
}

// cutLooseClock reads 7:05:10, 7:05, 07.05.10 or 070510. One of the numbers is negative if it cannot.
func cutLooseClock(s string) (hour, minute, second int, rest string) {
	hour, digits := number(s)
	switch s = s[digits:]; {
	case digits == 6:
		return hour / 10000, hour / 100 % 100, hour % 100, s
	case digits == 4:
		return hour / 100, hour % 100, 0, s
	case digits == 0 || digits > 2:
		return -1, 0, 0, ""
	case len(s) >= 6 && s[0] == s[3] && (s[0] == ':' || s[0] == '.' || s[0] == '-'):
		return hour, pair(s, 1), pair(s, 4), s[6:]
	case len(s) >= 3 && (s[0] == ':' || s[0] == '.') && (len(s) == 3 || s[3] != '.' && s[3] != ','):
		return hour, pair(s, 1), 0, s[3:]
	}
	if _, rest := cutMeridiem(hour, skipSpaces(s)); len(rest) < len(skipSpaces(s)) { // 7 AM
		return hour, 0, 0, s
	}
	return -1, 0, 0, ""
}

// cutFraction reads the digits after a decimal mark as billionths.
func cutFraction(s string) (billionths int64, rest string) {
	n := leadingDigits(s)
	for i := range 9 {
		if billionths *= 10; i < n {
			billionths += int64(s[i] - '0')
		}
	}
	return billionths, s[n:]
}

// cutMeridiem applies an AM or PM at the start of s. The hour is negative for one such as 15 AM.
func cutMeridiem(hour int, s string) (int, string) {
	if len(s) < 2 || s[0]|0x20 != 'a' && s[0]|0x20 != 'p' {
		return hour, s
	}
	rest := skipSpaces(strings.TrimPrefix(s[1:], "."))
	if leadingLetters(rest) != 1 || rest[0]|0x20 != 'm' {
		return hour, s
	}
	rest = skipSpaces(strings.TrimPrefix(rest[1:], "."))
	switch {
	case s[0]|0x20 == 'p' && hour < 12:
		return hour + 12, rest
	case s[0]|0x20 == 'p':
		return hour, rest
	case hour > 12:
		return -1, rest
	}
	return hour % 12, rest
}

// parseOffset reads all of s as a zone: Z, UTC, +01:00, GMT+0100 (CET) and the like. Other
// abbreviations mean different things in different countries, so their times count as wall-clock.
func parseOffset(s string) (timeline.Offset, bool) {
	offset := timeline.NoOffset
	if n := leadingLetters(s); n > 0 {
		switch name := s[:n]; {
		case name == "Z" || name == "z" || strings.EqualFold(name, "UTC") || strings.EqualFold(name, "GMT"):
			offset = 0
		case name != "Uhr" && (n < 3 || n > 5 || name[n-1] != 'T' && name != "MSK" && name[n-1] != 'Z'):
			return 0, false
		}
		s = skipSpaces(s[n:])
	}
	if s != "" && (s[0] == '+' || s[0] == '-') {
		hours, digits := number(s[1:])
		minutes, rest := 0, s[1+digits:]
		if digits == 4 {
			hours, minutes = hours/100, hours%100
		} else if len(rest) >= 3 && rest[0] == ':' {
			minutes, rest = pair(rest, 1), rest[3:]
		}
		if digits == 0 || digits == 3 || digits > 4 || hours > 18 || minutes < 0 || minutes > 59 {
			return 0, false
		}
		if offset = timeline.Offset(hours*60 + minutes); s[0] == '-' {
			offset = -offset
		}
		s = skipSpaces(rest)
		if s != "" && isLetter(s[0]) { // the zone's name, which adds nothing to its offset
			s = ""
		}
	}
	return offset, s == "" || offset != timeline.NoOffset && (s[0] == '[' || s[0] == '(')
}

// parseEpoch reads seconds, milliseconds, microseconds or nanoseconds since 1970. For the years
// that hearth takes, the number of digits tells which. A time too late to hold is math.MaxInt64.
func parseEpoch(s string) (nanos int64, ok bool) {
	if s == "" {
		return 0, false
	}
	digits := leadingDigits(s)
	var fraction int64
	rest := s[digits:]
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		fraction, rest = cutFraction(rest[1:])
	}
	if digits == 1 && rest != "" && rest[0]|0x20 == 'e' {
		// A spreadsheet's 1.74099E+12 has lost the time of day for good.
		const shortest = len("1.740985510E+12")
		f, err := strconv.ParseFloat(s, 64)
		if err != nil || strings.HasPrefix(rest, "E+") && len(s) < shortest {
			return 0, false
		}
		return parseEpoch(strconv.FormatFloat(f, 'f', -1, 64))
	}
	if digits == 0 || rest != "" {
		return 0, s[0] == '-' && len(s) > 1 && leadingDigits(s[1:]) == len(s)-1 // a clock that was never set
	}
	unit := [...]uint64{1e9, 1e6, 1e3, 1}[min(max(digits-9, 0)/3, 3)]
	var whole uint64
	for i := range min(digits, 19) {
		whole = whole*10 + uint64(s[i]-'0')
	}
	if digits > 19 || whole >= math.MaxInt64/unit {
		return math.MaxInt64, true
	}
	return int64(whole*unit) + fraction*int64(unit)/1e9, true
}

// parseSerial reads a spreadsheet's count of days since 30 December 1899, to the nearest second.
func parseSerial(s string) (nanos int64, ok bool) {
	const daysTo1970, lastDay = 25569, 100_000
	days, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	if err != nil || !(0 <= days && days < lastDay) {
		return 0, false
	}
	return int64(math.Round((days-daysTo1970)*timeline.DaySeconds)) * int64(time.Second), true
}
