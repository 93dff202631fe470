package ingest

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// A chunk is the rows of one household from one batch of one file, packed to about 7 bytes a row.
// It lives only as long as the process, so the format has no version and is trusted.
//
//	file, rows, length of the rest (4 bytes), zone, its time, channels, values, has ends, then each row

func appendChunk(dst []byte, file int, log *timeline.Log) []byte {
	dst = binary.AppendUvarint(dst, uint64(file))
	dst = binary.AppendUvarint(dst, uint64(log.Len()))
	dst = append(dst, 0, 0, 0, 0)
	body := len(dst)

	dst = appendText(dst, log.Zone)
	dst = binary.AppendVarint(dst, log.ZoneTime)
	for _, words := range [][]string{log.Channels.Words, log.Values.Words} {
		dst = binary.AppendUvarint(dst, uint64(len(words)))
		for _, word := range words {
			dst = appendText(dst, word)
		}
	}
	dst = append(dst, byte(min(len(log.End), 1)))
	var previous timeline.Stamp
	for row, nanos := range log.Time {
		at := timeline.Stamp{Nanos: nanos, Offset: log.Offset[row]}
		dst = binary.AppendUvarint(dst, uint64(log.Channel[row]))
		dst = binary.AppendUvarint(dst, uint64(log.Value[row]))
		dst = appendStamp(dst, at, previous)
		if log.End != nil {
			dst = appendStamp(dst, timeline.Stamp{Nanos: log.End[row], Offset: log.EndOffset[row]}, at)
		}
		previous = at
	}
	binary.LittleEndian.PutUint32(dst[body-4:], uint32(len(dst)-body))
	return dst
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// Flags in the low bits of a stamp's seconds, for the parts that follow.
const (
	hasFraction = 1 << iota
	hasOffset
	flagBits = iota
)

// appendStamp writes t as its difference from base.
func appendStamp(dst []byte, t, base timeline.Stamp) []byte {
	step := t.Nanos - base.Nanos
	head, fraction := step/1e9<<flagBits, step%1e9
	if fraction != 0 {
		head |= hasFraction
	}
	if t.Offset != base.Offset {
		head |= hasOffset
	}
	dst = binary.AppendVarint(dst, head)
	if fraction != 0 {
		dst = binary.AppendVarint(dst, fraction)
	}
	if t.Offset != base.Offset {
		dst = binary.AppendVarint(dst, int64(t.Offset))
	}
	return dst
}

// cursor is the bytes that are still to be unpacked.
type cursor struct {
	data []byte
	at   int
}

func (c *cursor) number() uint64 {
	if b := c.data[c.at]; b < 0x80 {
		c.at++
		return uint64(b)
	}
	n, size := binary.Uvarint(c.data[c.at:])
	c.at += size
	return n
}

func (c *cursor) signed() int64 {
	n := c.number()
	return int64(n>>1) ^ -int64(n&1)
}

func (c *cursor) take(n int) []byte {
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) text() []byte { return c.take(int(c.number())) }

func (c *cursor) stamp(base timeline.Stamp) timeline.Stamp {
	head := c.signed()
	base.Nanos += head >> flagBits * 1e9
	if head&hasFraction != 0 {
		base.Nanos += c.signed()
	}
	if head&hasOffset != 0 {
		base.Offset = timeline.Offset(c.signed())
	}
	return base
}

// words adds a list of words to a dictionary, and returns their codes in the memory of reuse.
func (c *cursor) words(into *timeline.Dictionary, reuse []uint32) []uint32 {
	codes := reuse[:0]
	for range c.number() {
		codes = append(codes, into.Code(string(c.text())))
	}
	return codes
}

type chunk struct {
	file, rows int
	body       []byte
	rank       int64 // of its file
}

func (c chunk) addChannels(to *timeline.Dictionary) {
	body := cursor{data: c.body}
	body.text()
	body.signed()
	body.words(to, nil)
}

// chunksIn returns the chunks of the files that are wanted, in the order of the files.
func chunksIn(data []byte, wanted func(file int) bool) (chunks []chunk) {
	for c := (cursor{data: data}); c.at < len(data); {
		next := chunk{file: int(c.number()), rows: int(c.number())}
		next.body = c.take(int(binary.LittleEndian.Uint32(c.take(4))))
		if wanted(next.file) {
			chunks = append(chunks, next)
		}
	}
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.file, b.file) })
	return chunks
}

func rowsIn(chunks []chunk) (rows int) {
	for _, c := range chunks {
		rows += c.rows
	}
	return rows
}

// unpack returns the rows of chunks as one log.
func unpack(household string, chunks []chunk) *timeline.Log {
	rows := rowsIn(chunks)
	log := &timeline.Log{
		Household: household,
		Time:      make([]int64, rows), Offset: make([]timeline.Offset, rows),
		Channel: make([]uint16, rows), Value: make([]uint32, rows),
	}
	row := 0
	var channels, values []uint32
	var ranks int64 // passed so far; in nanoseconds, they let a higher rank's zone win a tie
	for i, chunk := range chunks {
		if i > 0 && chunk.rank != chunks[i-1].rank {
			ranks++
		}
		c := cursor{data: chunk.body}
		zone := string(c.text())
		log.NoteZone(zone, c.signed()+ranks)
		channels, values = c.words(&log.Channels, channels), c.words(&log.Values, values)
		hasEnds := c.number() == 1
		if hasEnds && log.End == nil {
			log.End, log.EndOffset = make([]int64, rows), make([]timeline.Offset, rows)
		}
		var at timeline.Stamp
		for range chunk.rows {
			log.Channel[row] = uint16(channels[c.number()])
			log.Value[row] = values[c.number()]
			at = c.stamp(at)
			log.Time[row], log.Offset[row] = at.Nanos, at.Offset
			if hasEnds {
				end := c.stamp(at)
				log.End[row], log.EndOffset[row] = end.Nanos, end.Offset
			}
			row++
		}
	}
	return log
}
