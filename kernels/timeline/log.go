// Package timeline turns a household's event rows into uses, coverage and time boxes.
//
// A [Log] keeps what the files said. [Resolve] applies the zone, kinds and thresholds to it and
// gives a [Home], which is what every analysis reads.
package timeline

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// Offset is the distance from UTC that a time was written with, in minutes east.
type Offset int16

// NoOffset marks a time that was written without one.
const NoOffset Offset = math.MinInt16

// Stamp is a time as a file wrote it. With an offset, Nanos is the instant in nanoseconds since
// 1970 UTC. With NoOffset it is the clock reading, counted as if that clock were on UTC.
// The zero Stamp means that there is no time.
type Stamp struct {
	Nanos  int64
	Offset Offset
}

// Event is one row of a log. End is zero unless the row is an interval.
type Event struct {
	Time, End      Stamp
	Channel, Value string
}

// MaxChannels is the most channels that a Log can hold. Readers refuse more.
const MaxChannels = 4096

// Log is one household's rows in source order, in columns of equal length.
type Log struct {
	Household string
	Zone      string // the timezone column of the latest row that had one
	ZoneTime  int64  // the Stamp.Nanos of that row; zero if it is not known

	Channels, Values Dictionary

	Channel []uint16 // codes in Channels
	Value   []uint32 // codes in Values
	Time    []int64  // Stamp.Nanos
	Offset  []Offset

	// End and EndOffset are nil while no row is an interval, and zero for a row that is not one.
	End       []int64
	EndOffset []Offset
}

// Len returns the number of rows.
func (l *Log) Len() int { return len(l.Time) }

// Event returns row i.
func (l *Log) Event(i int) Event {
	e := Event{
		Time:    Stamp{l.Time[i], l.Offset[i]},
		Channel: l.Channels.Words[l.Channel[i]],
		Value:   l.Values.Words[l.Value[i]],
	}
	if l.End != nil {
		e.End = Stamp{l.End[i], l.EndOffset[i]}
	}
	return e
}

// Append adds a row.
func (l *Log) Append(e Event) {
	l.AppendCoded(e.Time, e.End, uint16(l.Channels.Code(e.Channel)), l.Values.Code(e.Value))
}

// AppendCoded adds a row whose channel and value are already in the dictionaries.
func (l *Log) AppendCoded(at, end Stamp, channel uint16, value uint32) {
	if l.End == nil && end.Nanos != 0 {
		l.addEnds()
	}
	if l.End != nil {
		l.End, l.EndOffset = append(l.End, end.Nanos), append(l.EndOffset, end.Offset)
	}
	l.Time, l.Offset = append(l.Time, at.Nanos), append(l.Offset, at.Offset)
	l.Channel, l.Value = append(l.Channel, channel), append(l.Value, value)
}

// Grow makes room for n more rows, and no more than that, since a large log has no memory to spare.
func (l *Log) Grow(n int) {
	l.Time, l.Offset = grown(l.Time, n), grown(l.Offset, n)
	l.Channel, l.Value = grown(l.Channel, n), grown(l.Value, n)
	if l.End != nil {
		l.End, l.EndOffset = grown(l.End, n), grown(l.EndOffset, n)
	}
}

func grown[T any](column []T, n int) []T {
	if len(column)+n <= cap(column) {
		return column
	}
	return append(make([]T, 0, len(column)+n), column...)
}

func (l *Log) addEnds() {
	l.End, l.EndOffset = make([]int64, l.Len(), cap(l.Time)), make([]Offset, l.Len(), cap(l.Time))
}

// NoteZone takes the zone that a row of that time names, unless a later row has named one.
func (l *Log) NoteZone(zone string, nanos int64) {
	if ZoneOutranks(zone, nanos, l.Zone, l.ZoneTime) {
		l.Zone, l.ZoneTime = zone, nanos
	}
}

// ZoneOutranks reports whether a zone that was named at one time stands over one named at another.
// The names settle a tie, so that the order in which rows come never matters.
func ZoneOutranks(zone string, nanos int64, other string, otherNanos int64) bool {
	return zone != "" && (nanos > otherNanos || nanos == otherNanos && zone > other)
}

// Extend adds all of later's rows after l's own.
func (l *Log) Extend(later *Log) {
	l.NoteZone(later.Zone, later.ZoneTime)
	if later.End != nil && l.End == nil {
		l.addEnds()
	}
	if later.End != nil {
		l.End, l.EndOffset = append(l.End, later.End...), append(l.EndOffset, later.EndOffset...)
	} else if l.End != nil {
		l.End = append(l.End, make([]int64, later.Len())...)
		l.EndOffset = append(l.EndOffset, make([]Offset, later.Len())...)
	}
	l.Time, l.Offset = append(l.Time, later.Time...), append(l.Offset, later.Offset...)
	l.Channel = appendRecoded(l.Channel, &l.Channels, later.Channel, later.Channels.Words)
	l.Value = appendRecoded(l.Value, &l.Values, later.Value, later.Values.Words)
}

func appendRecoded[C uint16 | uint32](dst []C, into *Dictionary, codes []C, words []string) []C {
	recode := make([]C, len(words))
	for i, word := range words {
		recode[i] = C(into.Code(word))
	}
	dst = slices.Grow(dst, len(codes))
	for _, code := range codes {
		dst = append(dst, recode[code])
	}
	return dst
}

// ChannelKey returns what all the spellings of one channel's name have in common.
func ChannelKey(name string) string { return spellingKey(name) }

// Dictionary numbers distinct words in order of first appearance.
type Dictionary struct {
	Words []string
	// slots is a hash table, with linear probing, of each word's code plus one. A meter may have a
	// new value in every row, and a map would take five times the memory.
	slots []uint32
}

// Most channels have two values and most homes few channels: a scan beats a table up to here.
const scanWords = 8

var wordSeed = maphash.MakeSeed()

// Code returns the number of word, adding a copy of it if it is new.
func (d *Dictionary) Code(word string) uint32 {
	if len(d.Words) <= scanWords {
		if i := slices.Index(d.Words, word); i >= 0 {
			return uint32(i)
		}
		d.Words = append(d.Words, strings.Clone(word))
		return uint32(len(d.Words) - 1)
	}
	if 3*len(d.Words) >= 2*len(d.slots) {
		d.slots = make([]uint32, 1<<bits.Len(uint(2*len(d.Words))))
		for code, known := range d.Words {
			*d.slotOf(known) = uint32(code + 1)
		}
	}
	slot := d.slotOf(word)
	if *slot == 0 {
		d.Words = append(d.Words, strings.Clone(word))
		*slot = uint32(len(d.Words))
	}
	return *slot - 1
}

// slotOf returns the slot that has word, or else the empty one where it belongs.
func (d *Dictionary) slotOf(word string) *uint32 {
	mask := uint64(len(d.slots) - 1)
	at := maphash.String(wordSeed, word) & mask
	for d.slots[at] != 0 && d.Words[d.slots[at]-1] != word {
		at = (at + 1) & mask
	}
	return &d.slots[at]
}
