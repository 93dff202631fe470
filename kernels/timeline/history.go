package timeline

import (
	"cmp"
	"slices"
	"time"
)

// History is a log's rows in time order, from which stretches of time can be cut.
type History struct {
	log   *Log
	times []int64 // of each of the log's rows
	order []int32
	codes []uint32 // scratch space: for each of the log's values, its code in a cut plus one
}

// NewHistory orders a log that has at least one row. Times with no offset are read on the clock of written.
func NewHistory(log *Log, written *time.Location) *History {
	h := &History{log: log, order: make([]int32, log.Len()), codes: make([]uint32, len(log.Values.Words))}
	h.times, _ = instantsOf(log, written)
	for i := range h.order {
		h.order[i] = int32(i)
	}
	slices.SortStableFunc(h.order, func(a, b int32) int { return cmp.Compare(h.times[a], h.times[b]) })
	return h
}

// Span returns the times of the first and the last row.
func (h *History) Span() (first, last Instant) {
	return Instant(h.times[h.order[0]]), Instant(h.times[h.order[len(h.order)-1]])
}

func (h *History) rowsBefore(at Instant) int {
	n, _ := slices.BinarySearchFunc(h.order, int64(at), func(row int32, at int64) int { return cmp.Compare(h.times[row], at) })
	return n
}

// Before returns a log of the rows before a time, as far back as length from the last of them.
// It takes time in proportion to those rows alone.
func (h *History) Before(until Instant, length time.Duration) *Log {
	log, rows := h.log, h.order[:h.rowsBefore(until)]
	if len(rows) > 0 {
		rows = rows[h.rowsBefore(Instant(h.times[rows[len(rows)-1]]).Add(-length)):]
	}
	cut := &Log{Household: log.Household, Zone: log.Zone, Channels: Dictionary{Words: slices.Clip(log.Channels.Words)}}
	cut.Time, cut.Offset, cut.Channel = gather(log.Time, rows), gather(log.Offset, rows), gather(log.Channel, rows)
	if log.End != nil {
		cut.End, cut.EndOffset = gather(log.End, rows), gather(log.EndOffset, rows)
	}
	cut.Value = gather(log.Value, rows)
	for i, value := range cut.Value {
		if h.codes[value] == 0 {
			cut.Values.Words = append(cut.Values.Words, log.Values.Words[value])
			h.codes[value] = uint32(len(cut.Values.Words))
		}
		cut.Value[i] = h.codes[value] - 1
	}
	for _, row := range rows {
		h.codes[log.Value[row]] = 0
	}
	return cut
}
