package spill

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
)

// Sorter regroups bytes by key in bounded memory. It gathers them until it holds too many, writes
// them to a temporary file in order of key, and in the end merges those runs.
type Sorter struct {
	limit int // bytes

	index map[string]int // in piles
	piles []Pile
	held  int

	file    Spool
	runEnds []int64
}

// Pile is all that was added under one key, in the order of adding.
type Pile struct {
	Key  string
	Data []byte
}

// pileOverhead is about what a pile takes beside its bytes, with its entry in the index.
const pileOverhead = 112

// NewSorter returns a Sorter that holds about limit bytes. Close it after use.
func NewSorter(limit int) *Sorter { return &Sorter{limit: limit, index: make(map[string]int)} }

// Add appends a copy of data to the pile of key.
func (s *Sorter) Add(key string, data []byte) error {
	i, known := s.index[key]
	if !known {
		i = len(s.piles)
		s.piles = append(s.piles, Pile{Key: strings.Clone(key)})
		s.index[s.piles[i].Key] = i
		s.held += pileOverhead + len(key)
	}
	p := &s.piles[i]
	s.held -= cap(p.Data)
	p.Data = append(p.Data, data...)
	if s.held += cap(p.Data); s.held > s.limit {
		return s.spill()
	}
	return nil
}

// takeSorted empties the sorter's memory.
func (s *Sorter) takeSorted() []Pile {
	piles := s.piles
	slices.SortFunc(piles, func(a, b Pile) int { return strings.Compare(a.Key, b.Key) })
	s.piles, s.index, s.held = nil, make(map[string]int), 0
	return piles
}

func (s *Sorter) spill() error {
	w := bufio.NewWriterSize(&s.file, 1<<20)
	for _, p := range s.takeSorted() {
		key := append(binary.AppendUvarint(w.AvailableBuffer(), uint64(len(p.Key))), p.Key...)
		_, _ = w.Write(binary.AppendUvarint(key, uint64(len(p.Data))))
		_, _ = w.Write(p.Data) // Flush reports a failure
	}
	err := w.Flush()
	s.runEnds = append(s.runEnds, s.file.Size())
	return err
}

// Close removes the temporary file.
func (s *Sorter) Close() { s.file.Close() }

// Size returns about how many bytes have been added.
func (s *Sorter) Size() int64 {
	size := s.file.Size()
	for _, p := range s.piles {
		size += int64(len(p.Data))
	}
	return size
}

// Drain ends the adding, and hands over each pile, which use may keep, in order of key.
func (s *Sorter) Drain(use func(Pile) error) error {
	if s.runEnds == nil {
		piles := s.takeSorted()
		for i, p := range piles {
			piles[i] = Pile{}
			if err := use(p); err != nil {
				return err
			}
		}
		return nil
	}
	if err := s.spill(); err != nil {
		return err
	}
	runs, start := make(runHeap, 0, len(s.runEnds)), int64(0)
	for i, end := range s.runEnds {
		buffer := min(s.limit/2/len(s.runEnds), 1<<20)
		r := &run{Reader: bufio.NewReaderSize(io.NewSectionReader(s.file.Contents(), start, end-start), buffer), order: i}
		if more, err := r.advance(); err != nil {
			return fault(err)
		} else if more {
			heap.Push(&runs, r)
		}
		start = end
	}
	for len(runs) > 0 {
		p, err := runs.next()
		if err = fault(err); err == nil {
			err = use(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// run reads one sorted stretch of the temporary file.
type run struct {
	*bufio.Reader
	order int
	key   string // whose data comes next
}

func (r *run) advance() (more bool, err error) {
	if _, err := r.Peek(1); errors.Is(err, io.EOF) {
		return false, nil
	}
	name, err := r.appendField(nil)
	r.key = string(name)
	return true, err
}

func (r *run) appendField(dst []byte) ([]byte, error) {
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	at := len(dst)
	dst = slices.Grow(dst, int(size))[:at+int(size)]
	_, err = io.ReadFull(r, dst[at:])
	return dst, err
}

// runHeap has the run with the first key on top, and of those the earliest.
type runHeap []*run

func (h *runHeap) Len() int      { return len(*h) }
func (h *runHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(r any)    { *h = append(*h, r.(*run)) }

func (h *runHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return cmp.Or(strings.Compare(a.key, b.key), a.order-b.order) < 0
}

func (h *runHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

// next gathers the first key's data from all runs.
func (h *runHeap) next() (p Pile, err error) {
	p.Key = (*h)[0].key
	for len(*h) > 0 && (*h)[0].key == p.Key {
		top := (*h)[0]
		if p.Data, err = top.appendField(p.Data); err != nil {
			return p, err
		}
		if more, err := top.advance(); err != nil {
			return p, err
		} else if more {
			heap.Fix(h, 0)
		} else {
			heap.Pop(h)
		}
	}
	return p, nil
}
