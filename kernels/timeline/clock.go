package timeline

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	second = int64(time.Second)
	day    = DaySeconds * second
)

// clock converts between instants and a zone's wall time. It remembers the stretch between two
// changes of offset, since nearly every row lies in the same one as the row before.
type clock struct {
	zone     *time.Location
	from, to int64 // nanoseconds
	offset   int64
}

func (c *clock) offsetAt(at int64) int64 {
	if at < c.from || at >= c.to {
		c.move(at)
	}
	return c.offset
}

func (c *clock) move(at int64) {
	t := time.Unix(0, at).In(c.zone)
	_, seconds := t.Zone()
	from, to := t.ZoneBounds()
	c.from, c.to, c.offset = math.MinInt64, math.MaxInt64, int64(seconds)*second
	if !from.IsZero() && from.Unix() > 0 {
		c.from = from.UnixNano()
	}
	if !to.IsZero() && to.Unix() < math.MaxInt64/second {
		c.to = to.UnixNano()
	}
}

func (c *clock) wall(at int64) Wall { return Wall((at + c.offsetAt(at)) / second) }

// instants returns when the clock showed reading: the same instant twice, except in the hour that
// autumn repeats. A reading that spring skips is taken at the offset before the change.
func (c *clock) instants(reading int64) (early, late int64) {
	before, after := c.offsetAt(reading-day), c.offsetAt(reading+day)
	early, late = reading-before, reading-after
	switch {
	case before == after || c.offsetAt(late) != after:
		return early, early
	case c.offsetAt(early) != before:
		return late, late
	}
	return early, late
}

// Instants returns each row's time as an instant, as [Resolve] takes it. Times with no offset are
// read on zone's clock. The result may share the log's memory.
func Instants(log *Log, zone *time.Location) []int64 {
	times, _ := instantsOf(&Log{Time: log.Time, Offset: log.Offset}, zone)
	return times
}

// Instant returns the time as an instant. With no offset it is read on zone's clock, and in the
// hour that autumn repeats it is the earlier one.
func (s Stamp) Instant(zone *time.Location) int64 {
	if s.Offset != NoOffset {
		return s.Nanos
	}
	early, _ := (&clock{zone: zone}).instants(s.Nanos)
	return early
}

// instantsOf returns each row's time and end as instants. Times with no offset are read on zone's clock.
func instantsOf(log *Log, zone *time.Location) (times, ends []int64) {
	if zone == time.UTC || !slices.Contains(log.Offset, NoOffset) && !slices.Contains(log.EndOffset, NoOffset) {
		return log.Time, log.End
	}
	c := clock{zone: zone}
	times = slices.Clone(log.Time)
	var repeated []int // consecutive rows in an hour that happens twice
	for i, reading := range log.Time {
		early, late := reading, reading
		if log.Offset[i] == NoOffset {
			early, late = c.instants(reading)
		}
		times[i] = early
		if len(repeated) > 0 && (early == late || abs(reading-log.Time[i-1]) > day) {
			settleRepeatedHour(&c, log.Time, times, repeated)
			repeated = repeated[:0]
		}
		if early != late {
			repeated = append(repeated, i)
		}
	}
	settleRepeatedHour(&c, log.Time, times, repeated)

	ends = slices.Clone(log.End)
	for i, reading := range log.End {
		if reading != 0 && log.EndOffset[i] == NoOffset {
			early, late := c.instants(reading)
			if ends[i] = early; early < times[i] {
				ends[i] = late
			}
		}
	}
	return times, ends
}

// settleRepeatedHour moves to the second pass of the hour the rows that follow the clock's jump
// back. In a file with the newest row first, those are the rows before the jump.
func settleRepeatedHour(c *clock, readings, times []int64, rows []int) {
	if len(rows) < 2 {
		return
	}
	first, last := rows[0], rows[len(rows)-1]
	direction := int64(1)
	if newestFirst(readings, first, last) {
		direction = -1
	}
	jump, largest := 0, int64(time.Minute) // anything less is sensors reporting slightly out of order
	for i := first + 1; i <= last; i++ {
		if back := direction * (readings[i-1] - readings[i]); back > largest {
			jump, largest = i, back
		}
	}
	if jump == 0 {
		return
	}
	for _, i := range rows {
		if (i >= jump) == (direction > 0) {
			_, times[i] = c.instants(readings[i])
		}
	}
}

// newestFirst reports whether most of the rows around first..last step back in time.
func newestFirst(readings []int64, first, last int) bool {
	const around = 8
	votes := 0
	for i := max(1, first-around); i < min(len(readings), last+around); i++ {
		if readings[i] < readings[i-1] {
			votes++
		} else if readings[i] > readings[i-1] {
			votes--
		}
	}
	return votes > 1
}

func abs(x int64) int64 { return max(x, -x) }

type offsetChange struct {
	at     int64
	offset Offset
}

// CarriedZone returns the zone that the offsets on the log's rows trace out, named after the
// latest of them, or nil if they are all UTC or missing.
func CarriedZone(log *Log) *time.Location {
	if !slices.ContainsFunc(log.Offset, func(o Offset) bool { return o != 0 && o != NoOffset }) {
		return nil
	}
	var rows []offsetChange
	for i, offset := range log.Offset {
		if offset != NoOffset {
			rows = append(rows, offsetChange{log.Time[i], offset})
		}
	}
	slices.SortFunc(rows, func(a, b offsetChange) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Compare(a.offset, b.offset) // so that the order of the rows does not choose
	})

	// One source in UTC beside another in local time looks like a clock that changes all the time.
	believable := 2 + int((rows[len(rows)-1].at-rows[0].at)/(30*day))
	changes := changesIn(rows)
	if len(changes) > believable {
		changes = changesIn(slices.DeleteFunc(rows, func(r offsetChange) bool { return r.offset == 0 }))
	}
	return zoneWith(changes)
}

func changesIn(rows []offsetChange) []offsetChange {
	return slices.CompactFunc(slices.Clone(rows), func(a, b offsetChange) bool { return a.offset == b.offset })
}

// zoneWith builds a zone from its changes. Package time makes one only from the TZif format
// (RFC 8536), so this writes version 2 of that.
func zoneWith(changes []offsetChange) *time.Location {
	latest := changes[len(changes)-1].offset
	var offsets []Offset
	var instants, types []byte
	for _, c := range changes {
		if !slices.Contains(offsets, c.offset) {
			offsets = append(offsets, c.offset)
		}
		instants = binary.BigEndian.AppendUint64(instants, uint64(c.at/second))
		types = append(types, byte(slices.Index(offsets, c.offset)))
	}
	header := func(counts ...int) []byte {
		b := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, n := range counts {
			b = binary.BigEndian.AppendUint32(b, uint32(n))
		}
		return b
	}
	data := slices.Concat(header(0, 0, 0), header(len(changes), len(offsets), 1), instants, types)
	for _, offset := range offsets {
		data = append(binary.BigEndian.AppendUint32(data, uint32(int32(offset)*60)), 0, 0)
	}
	zone, err := time.LoadLocationFromTZData(latest.String(), append(data, 0))
	if err != nil || len(offsets) > math.MaxUint8 {
		return time.FixedZone(latest.String(), int(latest)*60)
	}
	return zone
}

// String returns the offset as +01:00.
func (o Offset) String() string {
	sign := '+'
	if o < 0 {
		sign, o = '-', -o
	}
	return fmt.Sprintf("%c%02d:%02d", sign, o/60, o%60)
}
