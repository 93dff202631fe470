package archive

import (
	"slices"
	"strconv"
	"strings"
)

// header is the row of delimited text that names its columns.
type header struct {
	separator byte
	names     []string
	line      int64
	end       int // where the rows begin
	known     int // how many names are usual ones
	score     int
}

// headerRows is how far down a header is looked for, below titles and notes.
const headerRows = 100

// findHeader tries each separator on each row near the top, and returns the likeliest header.
// Its names are nil if the rows of data have none above them.
func findHeader(head string, mapped map[Role]string) header {
	best := header{separator: ',', score: -1}
	for _, separator := range []byte(",;\t|") {
		if separator != ',' && strings.IndexByte(head[:min(len(head), 64<<10)], separator) < 0 {
			continue
		}
		if h := headerWith(head, separator, mapped); h.score > best.score {
			best = h
		}
	}
	return best
}

func headerWith(head string, separator byte, mapped map[Role]string) header {
	// A few notes may bear a date. This many rows in a run that do are the data.
	const dataRun = 8
	best := header{separator: separator, score: -1}
	var above header // the last row, if it could be a header
	consider := func(bonus int) {
		if above.score += bonus; above.names != nil && above.score > best.score {
			best = above
		}
		above = header{}
	}
	rows := newSplitter(head, separator)
	line, run, timed := int64(1), 0, 0
	for n := 0; rows.more() && n < headerRows && run < dataRun; {
		cells, lines, _ := rows.next()
		if line += lines; blank(cells) {
			continue
		}
		n++
		if slices.ContainsFunc(cells, isTime) {
			if best.names == nil && above.names == nil && len(cells) > best.score {
				best.score = len(cells) // of a table with no header, to choose its separator
			}
			run, timed = run+1, timed+1
			if len(above.names) == len(cells) && slices.ContainsFunc(above.names, isTimeName) {
				run = dataRun // the data has begun: a better header further down must not hide these rows
			}
			consider(headerBonus(len(above.names), len(cells)))
			continue
		}
		consider(0)
		run = 0
		above = header{separator: separator, names: slices.Clone(cells), line: line - lines, end: rows.at, known: countKnown(cells)}
		for _, name := range mapped {
			if name != "" && slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(trim(cell), name) }) {
				above.known++
			}
		}
		if above.score = 100*above.known + min(len(cells), 20); above.known == 0 && timed > 3 {
			above = header{} // a damaged row among the data
		}
	}
	consider(0)
	return best
}

func isTimeName(name string) bool { return slices.Contains(timeNames, keyOf(name)) }

// headerBonus favours the row that stands right above the data and is as wide.
func headerBonus(names, cells int) int {
	if names == cells {
		return 150
	}
	return 30
}

// numbered returns the header of a table that has none: its columns are called 1, 2 and so on.
func numbered(head string, separator byte) header {
	h := header{separator: separator}
	for rows := newSplitter(head, separator); rows.more() && h.names == nil; {
		if cells, _, _ := rows.next(); !blank(cells) {
			for i := range cells {
				h.names = append(h.names, strconv.Itoa(i+1))
			}
		}
	}
	return h
}
