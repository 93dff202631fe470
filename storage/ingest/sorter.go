package ingest

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hearth/hearth/kernels/timeline"
)

// sorter regroups rows by household in bounded memory. It gathers chunks until it holds too many,
// writes them to a temporary file in order of household, and in the end merges those runs.
type sorter struct {
	limit int // bytes

	mu      sync.Mutex
	index   map[string]int // in piles
	piles   []pile
	held    int
	scratch []byte

	file    *os.File
	runEnds []int64
}

// pile is one household's chunks.
type pile struct {
	household string
	chunks    []byte
}

// pileOverhead is about what a pile takes beside its bytes, with its entry in the index.
const pileOverhead = 112

func newSorter(limit int) *sorter { return &sorter{limit: limit, index: make(map[string]int)} }

// add takes a batch from a file. It is safe for concurrent use.
func (s *sorter) add(file int, logs []*timeline.Log) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, log := range logs {
		i, known := s.index[log.Household]
		if !known {
			i = len(s.piles)
			s.piles = append(s.piles, pile{household: strings.Clone(log.Household)})
			s.index[s.piles[i].household] = i
			s.held += pileOverhead + len(log.Household)
		}
		p := &s.piles[i]
		s.scratch = appendChunk(s.scratch[:0], file, log)
		s.held -= cap(p.chunks)
		p.chunks = append(p.chunks, s.scratch...)
		s.held += cap(p.chunks)
	}
	if s.held > s.limit {
		return s.spill()
	}
	return nil
}

// takeSorted empties the sorter's memory.
func (s *sorter) takeSorted() []pile {
	piles := s.piles
	slices.SortFunc(piles, func(a, b pile) int { return strings.Compare(a.household, b.household) })
	s.piles, s.index, s.held = nil, make(map[string]int), 0
	return piles
}

// scratchError is a failure of the temporary file, which ends the whole ingest.
type scratchError struct{ error }

func scratchFault(err error) error {
	if err == nil {
		return nil
	}
	return scratchError{fmt.Errorf("regrouping in %s (set TMPDIR to use another folder): %w", os.TempDir(), err)}
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "hearth-ingest-"); err != nil {
			return scratchFault(err)
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; on Windows, close does it
	}
	w := bufio.NewWriterSize(s.file, 1<<20)
	for _, p := range s.takeSorted() {
		_, _ = w.Write(binary.AppendUvarint(appendText(w.AvailableBuffer(), p.household), uint64(len(p.chunks))))
		_, _ = w.Write(p.chunks) // Flush reports a failure
	}
	if err := w.Flush(); err != nil {
		return scratchFault(err)
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runEnds = append(s.runEnds, end)
	return scratchFault(err)
}

func (s *sorter) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// finish ends the adding, and returns the sum of the sizes that drain will report.
func (s *sorter) finish() (size int64, err error) {
	if s.file == nil {
		for _, p := range s.piles {
			size += int64(len(p.chunks))
		}
		return size, nil
	}
	if err := s.spill(); err != nil {
		return 0, err
	}
	return s.runEnds[len(s.runEnds)-1], nil
}

// drain hands over each household's chunks, in order of name.
func (s *sorter) drain(use func(pile) error) error {
	if s.file == nil {
		piles := s.takeSorted()
		for i, p := range piles {
			piles[i] = pile{}
			if err := use(p); err != nil {
				return err
			}
		}
		return nil
	}
	runs, start := make(runHeap, 0, len(s.runEnds)), int64(0)
	for i, end := range s.runEnds {
		buffer := min(s.limit/2/len(s.runEnds), 1<<20)
		r := &run{Reader: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer), order: i}
		if more, err := r.advance(); err != nil {
			return scratchFault(err)
		} else if more {
			heap.Push(&runs, r)
		}
		start = end
	}
	for len(runs) > 0 {
		p, err := runs.next()
		if err = scratchFault(err); err == nil {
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
	order     int
	household string // whose chunks come next
}

func (r *run) advance() (more bool, err error) {
	if _, err := r.Peek(1); errors.Is(err, io.EOF) {
		return false, nil
	}
	name, err := r.appendField(nil)
	r.household = string(name)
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

// runHeap has the run with the first household on top, and of those the earliest.
type runHeap []*run

func (h *runHeap) Len() int      { return len(*h) }
func (h *runHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(r any)    { *h = append(*h, r.(*run)) }

func (h *runHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return cmp.Or(strings.Compare(a.household, b.household), a.order-b.order) < 0
}

func (h *runHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

// next gathers the first household's chunks from all runs.
func (h *runHeap) next() (p pile, err error) {
	p.household = (*h)[0].household
	for len(*h) > 0 && (*h)[0].household == p.household {
		top := (*h)[0]
		if p.chunks, err = top.appendField(p.chunks); err != nil {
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
