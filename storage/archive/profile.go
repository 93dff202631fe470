package archive

import (
	"strconv"
	"strings"
)

// shape is what a cell looks like.
type shape uint8

const (
	shapeText     shape = iota
	shapeDateTime       // a date and a clock
	shapeDate
	shapeClock
	shapeEpoch  // a number that could be a time since 1970
	shapeSerial // a number that could be a spreadsheet's date
	shapeInteger
	shapeDecimal
	shapeSwitch // on, off and the like
	shapes
)

func shapeOf(cell string) (s shape, form dateForm) {
	if date, rest, ok := cutDate(cell); ok {
		if _, reason := clockAfterDate(rest); rest == "" {
			return shapeDate, date.form
		} else if reason != BadTime {
			return shapeDateTime, date.form
		}
	}
	if strings.Contains(cell, ":") {
		if _, reason := parseClock(cell); reason == "" {
			return shapeClock, settled
		}
		return shapeText, settled
	}
	if nanos, ok := parseEpoch(cell); ok && earliest <= nanos && nanos <= latest {
		return shapeEpoch, settled
	}
	if cell != "" && !isLetter(cell[0]) {
		if nanos, ok := parseSerial(cell); ok && earliest <= nanos && nanos < 47_482*dayNanos { // to 2100
			return shapeSerial, settled
		}
		if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
			if strings.ContainsAny(strings.TrimSuffix(cell, ".0"), ".,") {
				return shapeDecimal, settled
			}
			return shapeInteger, settled
		}
	}
	switch strings.ToLower(cell) {
	case "on", "off", "open", "closed", "close", "true", "false", "present", "absent":
		return shapeSwitch, settled
	}
	return shapeText, settled
}

// isTime reports whether a cell could say when something happened.
func isTime(cell string) bool {
	s, _ := shapeOf(trim(cell))
	return shapeDateTime <= s && s <= shapeSerial
}

// profile is what a column holds in a sample of rows.
type profile struct {
	filled     int
	count      [shapes]int
	varies     bool
	fractions  bool // some cell has a decimal mark
	daytime    bool // some cell has a time of day other than midnight
	needsOrder bool // some date does not show its own order
}

func profileOf(rows [][]string, column int) *profile {
	p := new(profile)
	var first string
	for _, row := range rows {
		cell := cellAt(row, column)
		if missing(cell) || cell == "unavailable" || cell == "unknown" {
			continue
		}
		s, form := shapeOf(cell)
		if p.filled++; first == "" {
			first = cell
		}
		p.count[s]++
		p.varies = p.varies || cell != first
		p.fractions = p.fractions || s == shapeSerial && strings.ContainsAny(cell, ".,")
		p.daytime = p.daytime || s != shapeDate && !strings.Contains(cell, "00:00:00")
		p.needsOrder = p.needsOrder || form != settled
	}
	return p
}

// mostly reports whether at least half of the filled cells have one of the shapes.
func (p *profile) mostly(some ...shape) bool {
	n := 0
	for _, s := range some {
		n += p.count[s]
	}
	return n > 0 && 2*n >= p.filled
}

// serial reports whether the cells are a spreadsheet's dates. Small counts of seconds pass through
// the same range, so there must be no other numbers.
func (p *profile) serial() bool {
	return p.mostly(shapeSerial) && p.count[shapeInteger]+p.count[shapeDecimal]+p.count[shapeEpoch] == 0
}

// moments reports whether the cells each give a date and a time of day.
func (p *profile) moments() bool {
	return p.mostly(shapeDateTime, shapeDate, shapeEpoch) && p.count[shapeDateTime]+p.count[shapeEpoch] > 0 || p.serial() && p.fractions
}

func (p *profile) numeric() bool {
	return p.mostly(shapeEpoch, shapeSerial, shapeInteger, shapeDecimal)
}

// measured reports whether the cells are what a sensor says, which no name of anything is.
func (p *profile) measured() bool {
	return p.mostly(shapeSwitch) || p.numeric() && p.count[shapeDecimal] > 0
}
