package archive

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Role is what a column means.
type Role string

// The roles that a column can have.
const (
	Household Role = "household"
	Date      Role = "date" // the date, where Time holds only the clock
	Time      Role = "time"
	EndDate   Role = "end_date"
	End       Role = "end"
	Channel   Role = "channel"
	Value     Role = "value"
	Timezone  Role = "timezone"
)

var mappable = []Role{Household, Date, Time, EndDate, End, Channel, Value, Timezone}

// DateOrder says how to read a date such as 03/04/2025.
type DateOrder string

// The date orders. With none, each file must settle its own.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd" // only needed for two-digit years
)

// Options say what a file cannot say for itself.
type Options struct {
	// Household names the rows of a file that has no household column or Hive folder. If it is
	// empty, such a file fails with [ErrNoHousehold].
	Household string
	// HouseholdAssumed says that Household is only a default, and not the user's word that such a
	// file is one home's.
	HouseholdAssumed bool
	// Map names the column for a role. A JSON field is named by its dotted path.
	Map       map[Role]string
	DateOrder DateOrder
	// Now is the present: rows well after it are rejected. If it is zero, none are.
	Now time.Time
	// Budget, if set, is shared with other scans.
	Budget *Budget
	// Progress, if set, is told of each further stretch of a source's own (compressed) bytes that
	// has been read. Calls never overlap, but may come from any goroutine.
	Progress func(bytes int64)
}

// Validate reports the first option that cannot be used, by its flag.
func (o Options) Validate() error {
	for _, role := range slices.Sorted(maps.Keys(o.Map)) {
		if !slices.Contains(mappable, role) {
			return fmt.Errorf("--map: %q is not one of the roles %v", role, mappable)
		}
	}
	if !slices.Contains([]DateOrder{"", DayFirst, MonthFirst, YearFirst}, o.DateOrder) {
		return fmt.Errorf("--date-order: %q is not dmy, mdy or ymd", o.DateOrder)
	}
	return nil
}
