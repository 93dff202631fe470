package archive

import (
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
	recent [256]uint32 // by a weak hash: most columns hold a few words, and this spares them the map
	tidy   func(string) string
}

func (w *words) reset() {
	if w.index == nil {
		w.index = map[string]uint32{}
	}
	clear(w.index)
	clear(w.list)
	w.list, w.recent = append(w.list[:0], ""), [256]uint32{}
}

// code returns the number of a cell, which it does not retain.
func (w *words) code(cell string) uint32 {
	n := len(cell)
	if n == 0 {
		return emptyWord
	}
	slot := &w.recent[byte(n)*29+cell[0]*7+cell[n/2]*59+cell[max(n-2, 0)]*11+cell[n-1]]
	if w.list[*slot] == cell {
		return *slot
	}
	code, ok := w.index[cell]
	if !ok {
		code = w.add(strings.Clone(cell))
	}
	if code != invalidWord {
		*slot = code
	}
	return code
}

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
