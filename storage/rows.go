package storage

import (
	"fmt"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/archive"
)

// rowCopier appends chosen rows of one log to another, which takes only the words they use.
type rowCopier struct {
	to, from         *timeline.Log
	channels, values []uint32 // from's codes to to's, plus one; 0 until first needed
}

func newRowCopier(to, from *timeline.Log) *rowCopier {
	return &rowCopier{to, from, make([]uint32, len(from.Channels.Words)), make([]uint32, len(from.Values.Words))}
}

func (c *rowCopier) copy(row int) {
	from := c.from
	channel, value := from.Channel[row], from.Value[row]
	if c.channels[channel] == 0 {
		c.channels[channel] = c.to.Channels.Code(from.Channels.Words[channel]) + 1
	}
	if c.values[value] == 0 {
		c.values[value] = c.to.Values.Code(from.Values.Words[value]) + 1
	}
	c.to.AppendCoded(startOf(from, row), endOf(from, row), uint16(c.channels[channel]-1), c.values[value]-1)
}

func startOf(log *timeline.Log, row int) timeline.Stamp {
	return timeline.Stamp{Nanos: log.Time[row], Offset: log.Offset[row]}
}

func endOf(log *timeline.Log, row int) timeline.Stamp {
	if log.End == nil || log.End[row] == 0 {
		return timeline.Stamp{}
	}
	return timeline.Stamp{Nanos: log.End[row], Offset: log.EndOffset[row]}
}

// deleteRows removes the marked rows in place. The dictionaries keep their words.
func deleteRows(log *timeline.Log, marked []bool) {
	log.Time, log.Offset = unmarked(log.Time, marked), unmarked(log.Offset, marked)
	log.Channel, log.Value = unmarked(log.Channel, marked), unmarked(log.Value, marked)
	log.End, log.EndOffset = unmarked(log.End, marked), unmarked(log.EndOffset, marked)
}

func unmarked[T any](column []T, marked []bool) []T {
	kept := column[:0]
	for row, cell := range column {
		if !marked[row] {
			kept = append(kept, cell)
		}
	}
	return kept
}

func countMarked(marks []bool) (n int) {
	for _, marked := range marks {
		if marked {
			n++
		}
	}
	return n
}

// checkLimits refuses a log that has grown too large from parts that were each within the limits.
func checkLimits(log *timeline.Log) error {
	switch {
	case log.Len() > archive.MaxEvents:
		return &DataError{fmt.Errorf("household %q has more than the limit of %d events", log.Household, archive.MaxEvents)}
	case len(log.Channels.Words) > timeline.MaxChannels:
		return &DataError{fmt.Errorf("household %q has more than the limit of %d channels", log.Household, timeline.MaxChannels)}
	}
	return nil
}
