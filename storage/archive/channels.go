package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/timeline"
)

// chooseChannels finds the table's shape: a channel and value on each row, or a column a channel.
func (c *chooser) chooseChannels() error {
	s := c.schema
	if s.value = c.take(Value, valueNames, func(p *profile) bool { return p.filled > 0 }); s.value < 0 {
		s.value = c.take(Value, valueNames, anything)
	}
	if columns, ok := c.mapped[Channel]; ok {
		s.channel = columns
	} else {
		s.channel = c.findChannel()
	}
	// A folder names the channel, or the device whose attributes the rows name.
	if len(s.channel) == 0 || len(s.channel) == 1 && c.mapped[Channel] == nil && c.named(s.channel[0], attributeNames) {
		s.fixed.channel = c.fix(Channel, slices.Concat(channelNames, sensorNames, deviceNames))
	}
	labels := c.reserve(c.find([]string{timeline.Labels}, anything))

	var err error
	if len(s.channel) > 0 || s.fixed.channel != "" {
		c.shapeNamed()
	} else {
		err = c.shapeUnnamed(labels >= 0)
	}
	if labels >= 0 {
		s.wide = append(s.wide, wideColumn{labels, timeline.Labels})
	}
	if len(s.wide) > timeline.MaxChannels {
		return errManyColumns
	}
	return err
}

func (c *chooser) named(index int, usual []string) bool {
	return slices.Contains(usual, c.keys[index]) || slices.Contains(usual, c.leaves[index])
}

// findChannel reserves the columns that name a row's channel, the most general first.
func (c *chooser) findChannel() (columns []int) {
	// With no value column, one called "sensor" may be a wide table's channel.
	fits := func(p *profile) bool { return c.schema.value >= 0 || !p.measured() }
	filled := func(p *profile) bool { return p.filled > 0 && fits(p) }
	if index := c.reserve(c.find(channelNames, fits)); index >= 0 {
		if c.schema.household >= 0 {
			return []int{index}
		}
		return c.qualify([]int{index}, filled) // a maker's export has a "door" on every fridge
	}
	for _, usual := range [][]string{sensorNames, deviceNames} {
		if index := c.find(usual, filled); index >= 0 {
			columns = []int{c.reserve(index)}
			break
		}
	}
	if measurement := slices.Index(c.schema.names, "_measurement"); measurement >= 0 {
		c.reserve(measurement)
		if len(columns) == 0 && c.schema.value >= 0 { // an InfluxDB series is its measurement and tags
			columns = []int{measurement}
			for _, index := range c.spare() {
				if !c.named(index, attributeNames) {
					columns = append(columns, c.reserve(index))
				}
			}
		}
	}
	if index := c.find(attributeNames, func(p *profile) bool { return filled(p) && !p.numeric() }); index >= 0 {
		columns = append(columns, c.reserve(index))
	}
	if len(columns) == 0 {
		if index := c.find(slices.Concat(sensorNames, deviceNames), fits); index >= 0 {
			return []int{c.reserve(index)}
		}
		return nil
	}
	return c.qualify(columns, filled)
}

// qualify puts a device and a place before a channel's columns, where they are needed.
func (c *chooser) qualify(columns []int, fits func(*profile) bool) []int {
	for _, usual := range [][]string{deviceNames, placeNames} {
		if index := c.find(usual, fits); index >= 0 && c.tellsApart(index, columns) {
			columns = slices.Insert(columns, 0, c.reserve(index))
		}
	}
	return columns
}

// tellsApart reports whether a column splits what would else be one channel of one household, as
// a room does where each has a sensor called "motion".
func (c *chooser) tellsApart(column int, channel []int) bool {
	seen := map[string]string{}
	for _, row := range c.rows {
		key := cellAt(row, c.schema.household)
		for _, index := range channel {
			key += "\x00" + cellAt(row, index)
		}
		cell := cellAt(row, column)
		if before := seen[key]; before == "" {
			seen[key] = cell
		} else if cell != "" && cell != before {
			return true
		}
	}
	return false
}

// spare returns the free columns that could hold something that a sensor said.
func (c *chooser) spare() (columns []int) {
	for index, key := range c.keys {
		if c.taken[index] || c.schema.names[index] == "" || slices.Contains(asideNames, key) {
			continue
		}
		if !c.holdsTimes(index, c.profile(index)) {
			columns = append(columns, index)
		}
	}
	return columns
}

func (c *chooser) holdsTimes(column int, p *profile) bool {
	return p.mostly(shapeDateTime, shapeDate, shapeClock) || p.moments() && c.named(column, timeNames)
}

// shapeNamed settles a table whose rows name their channel or device.
func (c *chooser) shapeNamed() {
	s := c.schema
	s.long = true
	if _, mapped := c.mapped[Value]; mapped || s.value >= 0 || s.end.time >= 0 {
		return
	}
	said := slices.DeleteFunc(c.spare(), func(index int) bool {
		p := c.profile(index)
		return c.named(index, placeNames) || !p.numeric() && !p.measured() && !p.varies
	})
	if len(said) == 1 {
		s.value = said[0]
	} else if len(said) > 1 {
		s.long = false
		c.widen(said)
	}
}

// shapeUnnamed settles a table in which no column has a usual name for the channel.
func (c *chooser) shapeUnnamed(labelled bool) error {
	s := c.schema
	others := c.spare()
	text := slices.DeleteFunc(slices.Clone(others), func(index int) bool {
		p := c.profile(index)
		return p.filled == 0 || p.numeric() || p.measured()
	})
	_, valueMapped := c.mapped[Value]
	_, channelMapped := c.mapped[Channel]
	if s.value >= 0 && !channelMapped && c.named(s.value, valueNames) {
		if id := c.find([]string{"id"}, func(p *profile) bool { return p.filled > 0 }); len(text) == 0 && id >= 0 && c.repeats(id) {
			text = []int{id}
		}
		if len(text) > 1 {
			return fmt.Errorf("it is not clear which column names the channel; %s: give --map channel=COLUMN", c.listing())
		}
		if len(text) == 1 {
			s.channel, s.long = text, true
			return nil
		}
	}
	if valueMapped {
		others = nil
	}
	if len(others) == 0 && (s.value >= 0 && c.named(s.value, valueNames) || s.value < 0 && !labelled) {
		s.long, s.fixed.channel = true, channelOfFile(c.scan.source.Name)
		s.notes = append(s.notes, Column{Channel, "the file's name"})
		return nil
	}
	if s.value >= 0 {
		others, s.value = append(others, s.value), -1
	}
	// Readings from several rooms, a row for each.
	if len(text) == 1 && len(others) > 1 && c.named(text[0], placeNames) && c.profile(text[0]).varies {
		s.channel, others = text, slices.DeleteFunc(others, func(index int) bool { return index == text[0] })
	}
	c.widen(others)
	return c.checkDistinct()
}

// repeats reports whether a column has some cell twice, as the numbers of rows have not.
func (c *chooser) repeats(column int) bool {
	seen := map[string]bool{}
	for _, row := range c.rows {
		seen[cellAt(row, column)] = true
	}
	return len(seen) < len(c.rows)
}

func (c *chooser) widen(columns []int) {
	for _, index := range columns {
		c.schema.wide = append(c.schema.wide, wideColumn{index, c.schema.names[index]})
	}
}

// checkDistinct refuses two channels of one name, whose values would be mixed.
func (c *chooser) checkDistinct() error {
	seen := map[string]bool{}
	for _, column := range c.schema.wide {
		key := strings.ToLower(column.channel)
		if seen[key] {
			return fmt.Errorf("two columns are called %q: give each channel a name of its own", column.channel)
		}
		seen[key] = true
	}
	return nil
}
