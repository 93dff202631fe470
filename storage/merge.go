package storage

import (
	"cmp"
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// Span is a stretch of one channel's time, both ends included.
type Span struct {
	Channel  string
	From, To timeline.Stamp
}

// holds compares instants where both times have an offset, and clock readings where one has none.
func (s Span) holds(t timeline.Stamp) bool { return compare(s.From, t) <= 0 && compare(t, s.To) <= 0 }

func compare(a, b timeline.Stamp) int {
	if a.Offset == timeline.NoOffset || b.Offset == timeline.NoOffset {
		return cmp.Compare(clockOf(a), clockOf(b))
	}
	return cmp.Compare(a.Nanos, b.Nanos)
}

func clockOf(t timeline.Stamp) int64 {
	if t.Offset == timeline.NoOffset {
		return t.Nanos
	}
	return t.Nanos + int64(t.Offset)*60e9
}

// SpansOf returns, for each channel of a log, the time from the log's first row to its last.
func SpansOf(log *timeline.Log) []Span {
	if log.Len() == 0 {
		return nil
	}
	whole := Span{From: startOf(log, 0), To: startOf(log, 0)}
	for row := range log.Len() {
		if t := startOf(log, row); compare(t, whole.From) < 0 {
			whole.From = t
		} else if compare(t, whole.To) > 0 {
			whole.To = t
		}
	}
	spans := make([]Span, len(log.Channels.Words))
	for i, channel := range log.Channels.Words {
		spans[i] = Span{channel, whole.From, whole.To}
	}
	return spans
}

// merge returns the stored rows less the replaced ones, then the incoming rows that are new. It
// may use stored's memory, and returns incoming itself if nothing is stored.
func merge(stored, incoming *timeline.Log, replaces []Span) (merged *timeline.Log, added Added, changed bool) {
	if stored.Len() == 0 {
		return incoming, Added{New: incoming.Len()}, incoming.Len() > 0
	}
	zone := cmp.Or(incoming.Zone, stored.Zone)
	storedAgain, incomingKnown := pairRows(stored, incoming)
	replaced := rowsWithin(stored, replaces)
	for _, known := range incomingKnown {
		if !known {
			added.New++
		}
	}
	for row, gone := range replaced {
		if gone && !storedAgain[row] {
			added.Removed++
		}
	}
	if added == (Added{}) && zone == stored.Zone && replaces == nil {
		return stored, added, false
	}

	merged = stored
	if replaces != nil { // all that is replaced goes, so that the correction decides the order too
		merged = &timeline.Log{Household: stored.Household}
		copier := newRowCopier(merged, stored)
		for row, gone := range replaced {
			if !gone {
				copier.copy(row)
			}
		}
		_, incomingKnown = pairRows(merged, incoming)
	}
	copier := newRowCopier(merged, incoming)
	for row, known := range incomingKnown {
		if !known {
			copier.copy(row)
		}
	}
	changed = added != (Added{}) || zone != stored.Zone || !sameOrder(stored, merged, replaced)
	merged.Zone = zone
	return merged, added, changed
}

// sameOrder reports whether the replaced rows of stored are, row for row, the last of merged.
func sameOrder(stored, merged *timeline.Log, replaced []bool) bool {
	at := merged.Len()
	for row, gone := range slices.Backward(replaced) {
		if gone {
			if at--; stored.Event(row) != merged.Event(at) {
				return false
			}
		}
	}
	return true
}

// rowsWithin marks the rows that lie in a span. It returns nil if there are no spans.
func rowsWithin(log *timeline.Log, spans []Span) []bool {
	if spans == nil {
		return nil
	}
	byName := make(map[string][]Span)
	for _, span := range spans {
		byName[span.Channel] = append(byName[span.Channel], span)
	}
	byCode := make([][]Span, len(log.Channels.Words))
	for code, channel := range log.Channels.Words {
		byCode[code] = byName[channel]
	}
	within := make([]bool, log.Len())
	for row := range within {
		t := startOf(log, row)
		within[row] = slices.ContainsFunc(byCode[log.Channel[row]], func(s Span) bool { return s.holds(t) })
	}
	return within
}

// pairRows marks the rows of each log that the other has too. A row pairs with one other at most,
// since on, off and on again within one second is not a repeat.
func pairRows(a, b *timeline.Log) (inB, inA []bool) {
	inB, inA = make([]bool, a.Len()), make([]bool, b.Len())
	rowsA, rowsB := rowsDuring(a, b), rowsDuring(b, a)
	for i, j := 0, 0; i < len(rowsA) && j < len(rowsB); {
		switch order := compareRows(a, rowsA[i], b, rowsB[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			inB[rowsA[i]], inA[rowsB[j]] = true, true
			i, j = i+1, j+1
		}
	}
	return inB, inA
}

// rowsDuring returns the rows of log between other's first and last time, sorted by compareRows.
func rowsDuring(log, other *timeline.Log) (rows []int32) {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, t := range other.Time {
		first, last = min(first, t), max(last, t)
	}
	for row, t := range log.Time {
		if first <= t && t <= last {
			rows = append(rows, int32(row))
		}
	}
	slices.SortFunc(rows, func(i, j int32) int { return cmp.Or(compareRows(log, i, log, j), cmp.Compare(i, j)) })
	return rows
}

func compareRows(a *timeline.Log, i int32, b *timeline.Log, j int32) int {
	if a.Time[i] != b.Time[j] {
		return cmp.Compare(a.Time[i], b.Time[j])
	}
	endA, endB := endOf(a, int(i)), endOf(b, int(j))
	return cmp.Or(
		cmp.Compare(a.Offset[i], b.Offset[j]),
		cmp.Compare(a.Channels.Words[a.Channel[i]], b.Channels.Words[b.Channel[j]]),
		cmp.Compare(a.Values.Words[a.Value[i]], b.Values.Words[b.Value[j]]),
		cmp.Compare(endA.Nanos, endB.Nanos),
		cmp.Compare(endA.Offset, endB.Offset),
	)
}
