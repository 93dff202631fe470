package archive

import (
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// batch is what came of one stretch of a source. Its line numbers count from the stretch's start
// until it is delivered.
type batch struct {
	logs    []*timeline.Log
	sparse  *builder // instead of logs, for the pool
	tail    *Tail
	samples samples
	report  Report
	dates   dateVotes
	lines   int64
	err     error
	errLine int64 // negative if the fault has no line
}

// deliver numbers a batch's lines from *line on, advances that, and passes the batch to take.
func (s *scan) deliver(b *batch, line *int64, take func(*batch) error) error {
	switch {
	case b.err != nil && b.errLine < 0:
		return s.fault(0, b.err)
	case b.err != nil:
		return s.fault(*line+b.errLine, b.err)
	}
	for i := range b.report.Rejections {
		b.report.Rejections[i].Line += *line
	}
	b.dates.line += *line
	*line += b.lines
	return take(b)
}

// finish returns the rows so far as a batch, and ends the use of b. In the source's last batch,
// prose after the last good row is a footer.
func (b *builder) finish(last bool) *batch {
	out := &batch{
		report: Report{Read: b.kept, Kept: b.kept, Events: int64(len(b.events))},
		dates:  b.times.votes, lines: b.line, err: b.err, errLine: b.errLine,
	}
	for _, r := range b.rejected {
		if last && r.prose && r.after == b.kept && b.kept > 0 && r.Rows <= mostFooterRows {
			r.Reason = Footer
		}
		out.report.reject(r.Rejection)
	}
	out.tail = b.tail()
	out.samples = samples{slices.Clone(b.samples.head), slices.Clone(b.samples.spread)}
	if out.err == nil && !last && b.sparse() {
		out.sparse = b
		return out
	}
	defer builders.Put(b)
	if out.err == nil {
		out.logs, out.err = b.regroup.logs(b)
		out.errLine = -1
	}
	return out
}

// mostFooterRows keeps a long unreadable tail from passing as a footer.
const mostFooterRows = 20

// sharedRows is the most rows of a Log that is cut from memory shared with others of its batch. An
// export in time order can hold a household for every row, which would cost allocations by the row.
const sharedRows = 64

// regrouper sorts a builder's events into a Log for each household.
type regrouper struct {
	order            []uint32 // of events, by household
	next             []uint32 // by household: where its next event goes in order
	channels, values recoder
}

func (r *regrouper) logs(b *builder) ([]*timeline.Log, error) {
	r.next = r.next[:0]
	var start uint32
	var count, shared, sharedLogs int
	for _, h := range b.homes {
		r.next, start = append(r.next, start), start+h.events
		if h.events > 0 {
			count++
		}
		if 0 < h.events && h.events <= sharedRows {
			shared, sharedLogs = shared+int(h.events), sharedLogs+1
		}
	}
	r.order = slices.Grow(r.order[:0], len(b.events))[:len(b.events)]
	for i := range b.events {
		at := &r.next[b.events[i].household]
		r.order[*at] = uint32(i)
		*at++
	}
	if len(b.ends) > 0 {
		b.setEnds(len(b.events), timeline.Stamp{})
	}
	r.channels.reset(len(b.channels.list))
	r.values.reset(len(b.values.list))

	logs := make([]*timeline.Log, 0, count)
	common := newSlab(sharedLogs, shared, len(b.ends) > 0)
	common.words = make([]string, 2*shared)
	for code, h := range b.homes {
		if h.events == 0 {
			continue
		}
		memory := common
		if h.events > sharedRows {
			memory = newSlab(1, int(h.events), len(b.ends) > 0)
		}
		log := r.log(b, r.order[r.next[code]-h.events:r.next[code]], memory)
		log.Household = b.households.list[code]
		if h.zone != emptyWord {
			log.NoteZone(b.zones.list[h.zone], h.zoneTime)
		} else if b.schema.fixed.zone != "" {
			log.NoteZone(b.schema.fixed.zone, slices.Max(log.Time))
		}
		if err := checkSize(log.Household, log.Len(), len(log.Channels.Words)); err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, nil
}

// log makes a Log of the builder's events at the given places.
func (r *regrouper) log(b *builder, places []uint32, memory *slab) *timeline.Log {
	n := len(places)
	log := &carve(&memory.logs, 1)[0]
	times, offsets, channels, values := carve(&memory.times, n), carve(&memory.offsets, n), carve(&memory.channels, n), carve(&memory.values, n)
	// A loop with no branch fetches many scattered events at once. The second finds them in the cache.
	for i, place := range places {
		times[i], offsets[i] = b.events[place].time, b.events[place].offset
	}
	for i, place := range places {
		e := &b.events[place]
		channels[i], values[i] = uint16(r.channels.code(e.channel)), r.values.code(e.value)
	}
	log.Time, log.Offset, log.Channel, log.Value = times, offsets, channels, values
	log.Channels.Words = r.channels.flush(carve(&memory.words, len(r.channels.used))[:0], b.channels.list)
	log.Values.Words = r.values.flush(carve(&memory.words, len(r.values.used))[:0], b.values.list)

	if len(b.ends) > 0 && slices.ContainsFunc(places, func(place uint32) bool { return b.ends[place].Nanos != 0 }) {
		log.End, log.EndOffset = carve(&memory.times, n), carve(&memory.offsets, n)
		for i, place := range places {
			log.End[i], log.EndOffset[i] = b.ends[place].Nanos, b.ends[place].Offset
		}
	}
	return log
}

// slab is the memory for some Logs.
type slab struct {
	logs     []timeline.Log
	times    []int64
	offsets  []timeline.Offset
	channels []uint16
	values   []uint32
	words    []string
}

func newSlab(logs, rows int, ends bool) *slab {
	stamps := rows
	if ends {
		stamps *= 2
	}
	return &slab{
		logs: make([]timeline.Log, logs), times: make([]int64, stamps), offsets: make([]timeline.Offset, stamps),
		channels: make([]uint16, rows), values: make([]uint32, rows),
	}
}

// carve takes n items off the front of memory, or new ones if it has too few.
func carve[T any](memory *[]T, n int) []T {
	if len(*memory) < n {
		return make([]T, n)
	}
	part := (*memory)[:n:n]
	*memory = (*memory)[n:]
	return part
}

// recoder renumbers codes in order of first appearance, leaving out those that do not appear.
type recoder struct {
	plusOne []uint32 // by old code; 0 if it has not appeared
	used    []uint32 // old codes, by new code
}

func (r *recoder) reset(codes int) {
	r.plusOne, r.used = append(r.plusOne[:0], make([]uint32, codes)...), r.used[:0]
}

func (r *recoder) code(old uint32) uint32 {
	if r.plusOne[old] == 0 {
		r.used = append(r.used, old)
		r.plusOne[old] = uint32(len(r.used))
	}
	return r.plusOne[old] - 1
}

// flush appends to dst the words that appeared, by new code, and forgets them.
func (r *recoder) flush(dst, words []string) []string {
	for _, old := range r.used {
		dst, r.plusOne[old] = append(dst, words[old]), 0
	}
	r.used = r.used[:0]
	return dst
}
