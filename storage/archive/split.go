package archive

import (
	"bufio"
	"encoding/csv"
	"math/bits"
	"strings"
)

// splitter takes delimited text apart, a row at a time. Cells are views of the text.
type splitter struct {
	text      string
	separator byte
	at        int // where the next row starts
	quote     int // the first quote at or after at, if this is not below at
	cells     []string

	// Rows that need unquoting go through encoding/csv.
	source strings.Reader
	buffer *bufio.Reader
	csv    *csv.Reader
}

func newSplitter(text string, separator byte) *splitter {
	return &splitter{text: text, separator: separator, quote: -1}
}

func (s *splitter) more() bool { return s.at < len(s.text) }

// next returns the next row, which is valid until the one after, and how many lines it took.
// A row with broken quoting is its first line as one cell, and not ok.
func (s *splitter) next() (cells []string, lines int64, ok bool) {
	start := s.at
	s.splitLine()
	if s.quote < start {
		if s.quote = start + strings.IndexByte(s.text[start:], '"'); s.quote < start {
			s.quote = len(s.text)
		}
	}
	if s.quote >= s.at || s.unwrap() {
		return s.cells, 1, true
	}
	return s.unquote(start)
}

// splitLine cuts the next line at each separator, looking at eight bytes at a time.
func (s *splitter) splitLine() {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	text, cells, start := s.text, s.cells[:0], s.at
	separators := ones * uint64(s.separator)
	end := len(text)
scan:
	for i := start; i < len(text); i += 8 {
		var word uint64
		if len(text)-i >= 8 {
			word = load8(text[i:])
		} else {
			word = load8(text[i:] + "\x00\x00\x00\x00\x00\x00\x00")
		}
		a, b := word^separators, word^(ones*'\n')
		// The top bit of each byte that is zero in a or in b.
		for hits := ^((a&low7+low7|a)&(b&low7+low7|b) | low7); hits != 0; hits &= hits - 1 {
			at := i + bits.TrailingZeros64(hits)/8
			if text[at] == '\n' {
				end = at
				break scan
			}
			cells, start = append(cells, text[start:at]), at+1
		}
	}
	s.at = min(end+1, len(text))
	if end > start && text[end-1] == '\r' {
		end--
	}
	s.cells = append(cells, text[start:end])
}

// unwrap drops the quotes around cells, and reports whether that is all the row needs.
func (s *splitter) unwrap() bool {
	for i, cell := range s.cells {
		if cell = trim(cell); cell == "" || cell[0] != '"' {
			continue
		}
		if strings.IndexByte(cell[1:], '"') != len(cell)-2 || len(cell) < 2 {
			return false
		}
		s.cells[i] = cell[1 : len(cell)-1]
	}
	return true
}

func (s *splitter) unquote(start int) (cells []string, lines int64, ok bool) {
	if s.csv == nil {
		s.buffer = bufio.NewReader(nil)
		s.csv = csv.NewReader(s.buffer) // reads from s.buffer itself, as that is large enough
		s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = rune(s.separator), -1, true
		s.csv.TrimLeadingSpace = s.separator != '\t' // it would take a tab for a space
	}
	s.source.Reset(s.text[start:])
	s.buffer.Reset(&s.source)
	before := s.csv.InputOffset()
	cells, err := s.csv.Read()
	if err != nil {
		return append(s.cells[:0], s.text[start:s.at]), 1, false
	}
	s.at = start + int(s.csv.InputOffset()-before)
	return cells, int64(1 + strings.Count(s.text[start:s.at-1], "\n")), true
}

// cutRows is the cut of delimited text: at the last line end that is not within quotes. After a
// stray quote there may be none, and then any line end will do.
func cutRows(text string) int {
	last := cutLines(text)
	quotes := strings.Count(text[:last], `"`)
	for end := last; end > 0; {
		if quotes%2 == 0 {
			return end
		}
		before := cutLines(text[:end-1])
		quotes, end = quotes-strings.Count(text[before:end], `"`), before
	}
	return last
}
