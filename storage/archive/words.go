package archive

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	emptyWord   uint32 = 0
	invalidWord uint32 = math.MaxUint32 // not UTF-8
)

// words numbers the distinct cells of a column within one batch. Spellings that differ only in
// padding or in how an accent is stored get one number.
type words struct {
	list   []string
	index  map[string]uint32
	recent [128]recentWord // most columns hold a few short words, and this spares them the map
	tidy   func(string) string
	bytes  int // of the words that a pool has added
}

// recentWord knows a cell by its length and its two ends, which are all of one up to 16 bytes.
type recentWord struct {
	head, tail   uint64
	length, code uint32
}

func (w *words) reset() {
	if w.index == nil {
		w.index = map[string]uint32{}
	}
	clear(w.index)
	clear(w.list)
	w.bytes = 0
	w.list, w.recent = append(w.list[:0], ""), [len(w.recent)]recentWord{}
}

// code returns the number of a cell, which it does not retain.
func (w *words) code(cell string) uint32 {
	var head, tail uint64
	n := len(cell)
	switch {
	case n >= 8:
		head, tail = load8(cell), load8(cell[n-8:])
	case n >= 4:
		head, tail = load4(cell), load4(cell[n-4:])
	case n > 0:
		head = uint64(cell[0]) | uint64(cell[n/2])<<8 | uint64(cell[n-1])<<16
	default:
		return emptyWord
	}
	const golden = 0x9e3779b97f4a7c15
	slot := &w.recent[(head*golden+tail+uint64(n))*golden>>57]
	if slot.head == head && slot.tail == tail && slot.length == uint32(n) && (n <= 16 || w.list[slot.code] == cell) {
		return slot.code
	}
	code, ok := w.index[cell]
	if !ok {
		code = w.add(strings.Clone(cell))
	}
	if code != invalidWord {
		*slot = recentWord{head, tail, uint32(n), code}
	}
	return code
}

// load8 and load4 return the first bytes of s, the first lowest.
func load8(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }
func load4(s string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(s[:4]))) }

func (w *words) add(cell string) uint32 {
	code := invalidWord
	if utf8.ValidString(cell) {
		if word := w.tidy(cell); word != cell {
			code = w.code(word)
		} else {
			code, w.list = uint32(len(w.list)), append(w.list, cell)
		}
	}
	w.index[cell] = code
	return code
}

// trim drops the padding around a cell.
func trim(cell string) string {
	if n := len(cell); n == 0 || ' ' < cell[0] && cell[0] < utf8.RuneSelf && ' ' < cell[n-1] && cell[n-1] < utf8.RuneSelf {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\uFEFF' })
}

func tidyWord(cell string) string { return norm.NFC.String(trim(cell)) }

// tidyHousehold also undoes what data frames do to a column of numbers with a gap: 17 becomes 17.0.
func tidyHousehold(cell string) string {
	cell = tidyWord(cell)
	if id, ok := strings.CutSuffix(cell, ".0"); ok && id != "" && leadingDigits(id) == len(id) {
		return id
	}
	return cell
}

func blank(cells []string) bool {
	for _, cell := range cells {
		if trim(cell) != "" {
			return false
		}
	}
	return true
}
