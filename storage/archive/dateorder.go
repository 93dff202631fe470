package archive

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// in returns the year, month and day of a date that is read in the given order. With none, the
// day comes first unless that is impossible.
func (d writtenDate) in(order DateOrder) [3]int {
	switch {
	case order == YearFirst:
		return [3]int{fullYear(d.a), d.b, d.c}
	case order == MonthFirst, order == "" && d.b > 12:
		return [3]int{fullYear(d.c), d.a, d.b}
	}
	return [3]int{fullYear(d.c), d.b, d.a}
}

// dateVotes is what a file's dates say about their order.
type dateVotes struct {
	dayFirst, monthFirst int64 // dates that can be read only so
	open                 int64 // dates that can be read either way, and differently
	doubtful             int64 // those of the open ones that custom does not settle

	example string // the first date that voted or is open
	line    int64
}

func (v *dateVotes) cast(d writtenDate, cell string, line int64) {
	switch {
	case d.form == bare || d.a <= 12 && d.b <= 12 && d.a != d.b:
		if v.open++; d.form != dotted {
			v.doubtful++
		}
	case d.a > 12 && possible(d.in(DayFirst)):
		v.dayFirst++
	case d.b > 12 && possible(d.in(MonthFirst)):
		v.monthFirst++
	default:
		return
	}
	if v.example == "" {
		v.example, v.line = strings.Clone(cell), line
	}
}

func (v *dateVotes) add(later dateVotes) {
	v.dayFirst += later.dayFirst
	v.monthFirst += later.monthFirst
	v.open += later.open
	v.doubtful += later.doubtful
	if v.example == "" {
		v.example, v.line = later.example, later.line
	}
}

// plain reports whether there is so much evidence that a few damaged rows cannot be its source.
func (v *dateVotes) plain() bool { return v.dayFirst+v.monthFirst >= 100 }

// order returns the order that the dates show. A few that disagree are bad rows.
func (v *dateVotes) order() (DateOrder, error) {
	switch {
	case min(v.dayFirst, v.monthFirst)*10 > max(v.dayFirst, v.monthFirst):
		return "", errMixedDates
	case v.monthFirst > v.dayFirst:
		return MonthFirst, nil
	case v.dayFirst > 0 || v.doubtful == 0:
		return DayFirst, nil
	}
	return "", fmt.Errorf("nothing in the file shows whether the day or the month comes first in %q: give --date-order dmy or --date-order mdy (or ymd)", v.example)
}

var errMixedDates = errors.New("the dates are not all written in one order: correct them, or give --date-order dmy or --date-order mdy")

// confirm checks that the whole file bears out the order in which it was read.
func (v *dateVotes) confirm(used DateOrder) error {
	order, err := v.order()
	if err == nil && order != cmp.Or(used, DayFirst) && (used != "" || v.open > 0) {
		return errMixedDates
	}
	return err
}

// allow checks an order that the user gave. If it is wrong for this file, the dates that it cannot
// read are the lesser harm: it has misread all the open ones.
func (v *dateVotes) allow(given DateOrder) error {
	agree, against := v.dayFirst, v.monthFirst
	if given == MonthFirst {
		agree, against = against, agree
	}
	if given != YearFirst && agree == 0 && against > 1 && against*20 > v.open {
		return fmt.Errorf("%d dates cannot be read with --date-order %s, and none needs it", against, given)
	}
	return nil
}
