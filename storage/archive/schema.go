package archive

import (
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/timeline"
)

// schema says what a table's columns mean. An index is negative if there is no such column.
// It does not change once made, so all batches share it.
type schema struct {
	names                  []string
	household, value, zone int
	start, end             timeColumns

	// channel holds the columns that together name a row's channel. If the row is not long they
	// name its device, and stand before the name of each wide column.
	channel []int
	long    bool // each row is one event of its channel and value
	wide    []wideColumn

	// fixed stands in for columns that the file lacks.
	fixed struct{ household, channel, zone string }
	notes []Column // where fixed came from

	suspects   *suspects // nil if there are none
	leastCells int       // a shorter row was cut off
	needsOrder bool
}

// wideColumn is a column that is a channel by itself.
type wideColumn struct {
	index   int
	channel string
}

// roles returns the columns that have a role.
func (s *schema) roles() (roles []Role, columns []int) {
	add := func(role Role, index int) {
		if index >= 0 {
			roles, columns = append(roles, role), append(columns, index)
		}
	}
	add(Household, s.household)
	add(Date, s.start.date)
	add(Time, s.start.time)
	add(Time, s.start.offset)
	if !s.end.sameDate {
		add(EndDate, s.end.date)
	}
	add(End, s.end.time)
	add(End, s.end.offset)
	for _, index := range s.channel {
		add(Channel, index)
	}
	add(Value, s.value)
	add(Timezone, s.zone)
	return roles, columns
}

// used returns, for each column, whether the rows' events depend on it.
func (s *schema) used() []bool {
	used := make([]bool, len(s.names))
	_, columns := s.roles()
	for _, index := range columns {
		used[index] = true
	}
	for _, column := range s.wide {
		used[column.index] = true
	}
	return used
}

func (s *schema) layout(file, format string, order DateOrder) Layout {
	l := Layout{File: file, Files: 1, Format: format, Columns: slices.Clone(s.notes)}
	if s.needsOrder {
		l.DateOrder = order
	}
	roles, columns := s.roles()
	for i, role := range roles {
		if i > 0 && roles[i-1] == role {
			l.Columns[len(l.Columns)-1].Name += " + " + s.names[columns[i]]
		} else {
			l.Columns = append(l.Columns, Column{role, s.names[columns[i]]})
		}
	}
	for _, column := range s.wide {
		l.Wide = append(l.Wide, s.names[column.index])
	}
	for index, used := range s.used() {
		if !used && s.names[index] != "" {
			l.Unused = append(l.Unused, s.names[index])
		}
	}
	return l
}

// isHeader reports whether a row repeats the names of the columns.
func (s *schema) isHeader(cells []string) bool {
	return slices.EqualFunc(cells, s.names, func(cell, name string) bool { return strings.EqualFold(tidyWord(cell), name) })
}

// with returns the schema with a JSON field that the sample did not have, or nil if that field
// means nothing. Writers leave out empty fields, so a channel or an end can first appear anywhere.
func (s *schema) with(name string, mapped map[Role]string) *schema {
	key, index := keyOf(name), len(s.names)
	wanted := func(role Role, present int, names []string) bool {
		_, settled := mapped[role]
		return present < 0 && !settled && slices.Contains(names, key)
	}
	grown := *s
	switch {
	case wanted(End, s.end.time, endNames[:3]):
		grown.end.time, grown.end.utc, grown.end.serial = index, s.start.utc, s.start.serial
	case wanted(Timezone, s.zone, zoneNames):
		grown.zone = index
	case s.long && wanted(Value, s.value, valueNames):
		grown.value = index
	case s.long && key == timeline.Labels:
		grown.wide = append(slices.Clip(s.wide), wideColumn{index, timeline.Labels})
	case s.long || slices.Contains(asideNames, key) || slices.Contains(timeNames, key) || mapped[Value] != "":
		return nil
	default:
		grown.wide = append(slices.Clip(s.wide), wideColumn{index, strings.Clone(name)})
	}
	grown.names = append(slices.Clip(s.names), strings.Clone(name))
	return &grown
}
