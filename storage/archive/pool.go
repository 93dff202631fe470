package archive

import (
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// An export in time order, or in none, has only a row or two for each household in a batch, and a
// Log for so few costs more than reading them did. Such batches are pooled before they are regrouped.
const (
	sparseHouseholds = 64 // a batch with fewer is never sparse
	sparseRows       = 16 // for each household

	// These bound the pool's memory.
	pooledEvents = 1 << 19
	pooledWords  = 1 << 16
	pooledText   = 8 << 20
)

func (b *builder) sparse() bool {
	return len(b.homes) > sparseHouseholds && len(b.events) < sparseRows*len(b.homes)
}

// pool passes batches on to emit in order, joining those that are sparse.
type pool struct {
	scan *scan
	held *builder // made when first needed, and too large to go back among the builders

	households, channels, values []uint32 // scratch: a batch's codes to held's
}

func (p *pool) add(b *batch) error {
	if b.sparse == nil {
		if err := p.flush(); err != nil || len(b.logs) == 0 {
			return err
		}
		return p.scan.emit(b.logs)
	}
	p.absorb(b.sparse)
	builders.Put(b.sparse)
	h := p.held
	words, text := len(h.homes)+len(h.channels.list)+len(h.values.list), h.households.bytes+h.channels.bytes+h.values.bytes
	if len(h.events) < pooledEvents && words < pooledWords && text < pooledText {
		return nil
	}
	return p.flush()
}

func (p *pool) absorb(from *builder) {
	if p.held == nil {
		p.held = p.scan.newBuilder(from.schema)
		p.held.events = slices.Grow(p.held.events, pooledEvents+len(from.events))
	}
	to := p.held
	p.households = to.households.codes(p.households[:0], from.households.list[:len(from.homes)])
	p.channels = to.channels.codes(p.channels[:0], from.channels.list)
	p.values = to.values.codes(p.values[:0], from.values.list)
	to.homes = append(to.homes, make([]home, len(to.households.list)-len(to.homes))...)
	for code, h := range from.homes {
		joined := &to.homes[p.households[code]]
		joined.events += h.events
		if h.zone != emptyWord {
			to.noteZone(joined, to.zones.code(from.zones.list[h.zone]), h.zoneTime)
		}
	}

	first := len(to.events)
	if len(from.ends) > 0 {
		to.setEnds(first, timeline.Stamp{})
		to.ends = append(to.ends, from.ends...)
	}
	to.events = append(to.events, from.events...)
	for i := first; i < len(to.events); i++ {
		e := &to.events[i]
		e.household, e.channel, e.value = p.households[e.household], p.channels[e.channel], p.values[e.value]
	}
}

// codes appends the number of each of another batch's words to dst.
func (w *words) codes(dst []uint32, tidied []string) []uint32 {
	for _, word := range tidied {
		code, known := w.index[word]
		if !known && word != "" {
			code, w.list = uint32(len(w.list)), append(w.list, word)
			w.index[word] = code
			w.bytes += len(word)
		}
		dst = append(dst, code)
	}
	return dst
}

func (p *pool) flush() error {
	b := p.held
	if b == nil || len(b.events) == 0 {
		return nil
	}
	defer b.reset(p.scan, b.schema)
	logs, err := b.regroup.logs(b)
	if err != nil {
		return p.scan.fault(0, err)
	}
	return p.scan.emit(logs)
}
