package archive

import (
	"errors"
	"slices"
	"strings"
)

var separatorFormats = map[byte]string{',': "CSV", ';': "CSV with semicolons", '\t': "TSV", '|': "CSV with bars"}

// delimitedFormat reads the rows below a header.
func (s *scan) delimitedFormat(head string, h header) (*textFormat, error) {
	if column := s.opts.Map[Time]; column != "" && leadingDigits(column) == len(column) && h.known == 0 {
		h = numbered(head, h.separator)
	}
	if h.names == nil {
		return nil, s.fault(1, errors.New("no header names the columns: add one such as household,time,channel,value, "+
			"or give their numbers, as in --map time=1 --map channel=2 --map value=3"))
	}
	influx := strings.Contains(head[:h.end], "#datatype") || slices.Contains(h.names, "_time")
	columns, err := s.chooseColumns(heading{names: h.names, rows: sampleRows(head[h.end:], h.separator, influx)})
	if err != nil {
		return nil, s.fault(h.line, err)
	}
	format := &textFormat{name: separatorFormats[h.separator], schema: columns, skip: h.end, cut: cutRows}
	format.begin = func() blockParser {
		return func(b *builder, text string, _ bool) { addRows(b, newSplitter(text, h.separator), nil) }
	}
	if influx {
		format.name, format.serial = "InfluxDB CSV", true
		format.begin = func() blockParser { return (&influxTables{h.separator, columns}).parse }
	}
	return format, nil
}

// sampleRows samples text; if oneTable is set, only up to the start of another table.
func sampleRows(text string, separator byte, oneTable bool) [][]string {
	var s sample
	for rows := newSplitter(text, separator); rows.more(); {
		cells, _, ok := rows.next()
		if oneTable && (isAnnotation(cells) || isInfluxHeader(cells)) {
			break
		}
		if ok && !blank(cells) {
			s.offer(cells)
		}
	}
	return s.rows
}

// addRows gives b every row, but for those that the format takes for its own.
func addRows(b *builder, rows *splitter, own func(cells []string) bool) {
	for rows.more() && b.err == nil {
		cells, lines, ok := rows.next()
		if !rows.more() && !strings.HasSuffix(rows.text, "\n") {
			b.markUnfinished()
		}
		if !ok {
			b.reject(Malformed, cells[0])
		} else if own == nil || !own(cells) {
			b.add(cells)
		}
		b.line += lines
	}
}

// influxTables reads InfluxDB's annotated CSV, in which each table may have other columns.
type influxTables struct {
	separator byte
	columns   *schema
}

func (t *influxTables) parse(b *builder, text string, _ bool) {
	b.use(t.columns)
	rows := newSplitter(text, t.separator)
	addRows(b, rows, func(cells []string) bool {
		if !isInfluxHeader(cells) {
			return isAnnotation(cells)
		}
		if t.columns.isHeader(cells) {
			return true
		}
		columns, err := b.scan.chooseColumns(heading{names: cells, rows: sampleRows(text[rows.at:], t.separator, true)})
		if err != nil {
			b.fail(err)
		} else {
			t.columns = columns
			b.use(columns)
		}
		return true
	})
}

func isAnnotation(cells []string) bool { return strings.HasPrefix(cells[0], "#") }

// isInfluxHeader also accepts the table in which InfluxDB reports a query that failed part-way.
// That has no time column, and so fails the file.
func isInfluxHeader(cells []string) bool {
	return slices.Contains(cells, "_time") || slices.Contains(cells, "time") && !slices.ContainsFunc(cells, isTime) ||
		len(cells) == 3 && cells[1] == "error" && cells[2] == "reference"
}
