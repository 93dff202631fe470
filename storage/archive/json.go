package archive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/timeline"
)

// jsonStyle is how a file sets out its records.
type jsonStyle struct {
	lines   bool // one to a line, so that a damaged one is a bad row and not the end of the file
	array   bool // within brackets that must close
	grouped bool // Home Assistant's array for each entity, which only the first record names
	wrapped bool // in an array that is a field of the file's one object
}

func (s *scan) sniffJSON(head string, start int, ended bool) (*textFormat, error) {
	if head[start] == '[' {
		style := jsonStyle{array: true, grouped: strings.HasPrefix(strings.TrimSpace(head[start+1:]), "[")}
		return s.jsonFormat(head, start, ended, style, nil)
	}
	var outer []field
	w := walker{text: head, at: start}
	w.visit = func(path, value string) {
		if w.list == 0 {
			outer = append(outer, field{strings.Clone(path), value, path + ", above the list"})
		}
	}
	err := w.record()
	oneLine := w.lines == 0
	if next := w.peek(); w.list > 0 && (err != nil || next == 0) {
		if format, err := s.jsonFormat(head, w.list, ended, jsonStyle{array: true, wrapped: true}, outer); err == nil || errors.Is(err, ErrNoHousehold) {
			return format, err
		}
	}
	lines := err == nil && oneLine && w.lines > 0
	if err != nil { // the first line may be the one bad row
		_, below, _ := strings.Cut(head[start:], "\n")
		lines = strings.HasPrefix(below, "{")
	}
	return s.jsonFormat(head, start, ended, jsonStyle{lines: lines}, nil)
}

func (s *scan) jsonFormat(head string, start int, ended bool, style jsonStyle, outer []field) (*textFormat, error) {
	format := &textFormat{name: "JSON", skip: start, cut: cutRecords, serial: style.grouped || style.wrapped}
	if style.lines {
		format.name, format.cut = "JSON Lines", func(text string) int {
			if end := cutLines(text); end > 0 {
				return end
			}
			return cutRecords(text)
		}
	}
	line := 1 + int64(strings.Count(head[:start], "\n"))
	h, lines, err := sampleJSON(head[start:], style)
	switch {
	case errors.Is(err, errDeepJSON):
		return nil, s.fault(line+lines, err)
	case len(h.rows) == 0 && !ended:
		return nil, s.fault(line, errLongLine)
	case len(h.rows) == 0 && strings.Trim(head[start:], "[] \t\r\n") != "":
		return nil, s.fault(line+lines, cmp.Or(err, errors.New("the JSON holds no objects")))
	case len(h.rows) == 0:
		return nil, errEmpty
	}
	h.fields = outer
	if format.schema, err = s.chooseColumns(h); err != nil {
		return nil, s.fault(line, err)
	}
	format.begin = func() blockParser {
		if format.serial {
			return (&jsonRows{style: style}).parse
		}
		return func(b *builder, text string, last bool) { (&jsonRows{style: style}).parse(b, text, last) }
	}
	return format, nil
}

// sampleJSON returns every field's name and some records, up to the first fault and its line.
func sampleJSON(text string, style jsonStyle) (h heading, line int64, err error) {
	var fields fieldIndex
	var cells []string
	var some sample
	w := walker{text: text}
	w.visit = func(path, value string) {
		index := fields.find(path)
		if index < 0 && len(cells) < maxColumns {
			index, cells = fields.add(path), append(cells, "")
			some.seen = min(some.seen, sampleFirst-1) // so that the sample shows the new field
		}
		if index >= 0 {
			cells[index] = value
		}
	}
	for err == nil && w.peek() != 0 {
		if c := text[w.at]; c != '{' {
			if w.at++; c == ']' && style.wrapped {
				break
			}
			continue
		}
		start := w.at
		clear(cells)
		if err = w.record(); err == nil {
			some.offer(cells)
		} else if style.lines && !errors.Is(err, errDeepJSON) {
			w.at, err = lineEnd(text, start), nil
		}
	}
	return heading{names: fields.names, rows: some.rows, nested: true}, w.lines, err
}

func lineEnd(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}

// fieldIndex finds the column of a path. Records mostly repeat the order of the one before.
type fieldIndex struct {
	names []string
	index map[string]int
	next  int
}

func (f *fieldIndex) find(path string) int {
	if f.next == len(f.names) {
		f.next = 0
	}
	if f.next >= len(f.names) || f.names[f.next] != path {
		index, ok := f.index[path]
		if !ok {
			return -1
		}
		f.next = index
	}
	f.next++
	return f.next - 1
}

func (f *fieldIndex) add(path string) int {
	if f.index == nil {
		f.index = map[string]int{}
	}
	path = strings.Clone(path)
	f.index[path], f.names = len(f.names), append(f.names, path)
	return len(f.names) - 1
}

// jsonRows gives JSON records to a builder.
type jsonRows struct {
	style   jsonStyle
	builder *builder
	fields  fieldIndex
	ignored map[string]bool // fields that the sample lacked, and that mean nothing
	cells   []string
	filled  []int    // the cells that this record has
	entity  []string // of a grouped file: the channel's cells in the group's first record
}

func (j *jsonRows) parse(b *builder, text string, last bool) {
	j.builder, j.fields, j.ignored = b, fieldIndex{}, map[string]bool{}
	j.cells, j.filled = make([]string, len(b.schema.names)), nil
	for _, name := range b.schema.names {
		j.fields.add(name)
	}
	w := walker{text: text, visit: j.visit}
	closed := false
	for b.err == nil {
		first := w.peek()
		if b.line = w.lines; w.at == len(text) {
			break
		}
		start := w.at
		switch {
		case first == '{':
			closed = false
			for _, index := range j.filled {
				j.cells[index] = ""
			}
			j.filled = j.filled[:0]
			switch err := w.record(); {
			case err == nil:
				j.add()
			case j.style.lines && !errors.Is(err, errDeepJSON):
				w.at, w.lines = lineEnd(text, start), b.line
				b.reject(Malformed, text[start:w.at])
			default:
				b.fail(err)
			}
		case first == ']' && j.style.wrapped:
			b.fail(checkTrailer(text[w.at+1:], last))
			return
		case first == '[' || first == ']' || first == ',':
			if w.at++; first != ',' {
				j.entity, closed = nil, first == ']'
			}
		default:
			w.at = lineEnd(text, start)
			if junk := text[start:w.at]; !j.style.lines && strings.Contains(junk, "{") {
				b.fail(errBadJSON)
			} else if !strings.HasPrefix(junk, "```") {
				b.reject(Malformed, junk)
			}
		}
	}
	if last && j.style.array && !closed {
		b.fail(errBadJSON)
	}
}

func (j *jsonRows) visit(path, value string) {
	index := j.fields.find(path)
	if index < 0 {
		if index = j.meet(path); index < 0 {
			return
		}
	}
	j.cells[index], j.filled = value, append(j.filled, index)
}

// meet returns the column for a field that the sample lacked, or -1.
func (j *jsonRows) meet(path string) int {
	b := j.builder
	if j.ignored[path] {
		return -1
	}
	if index := j.fields.find(tidyWord(path)); index >= 0 {
		return index
	}
	grown := b.schema.with(path, b.scan.opts.Map)
	switch {
	case grown == nil:
		j.ignored[strings.Clone(path)] = true
	case len(grown.wide) > timeline.MaxChannels:
		b.fail(errManyColumns)
	default:
		b.use(grown)
		j.cells = append(j.cells, "")
		return j.fields.add(path)
	}
	return -1
}

func (j *jsonRows) add() {
	if j.style.grouped {
		for i, column := range j.builder.schema.channel {
			if i == len(j.entity) {
				j.entity = append(j.entity, strings.Clone(j.cells[column]))
			}
			j.cells[column], j.filled = cmp.Or(j.cells[column], j.entity[i]), append(j.filled, column)
		}
	}
	if blank(j.cells) {
		j.builder.reject(BadTime, "")
	} else {
		j.builder.add(j.cells)
	}
}

// checkTrailer reads what follows a wrapped file's array. It must not bear on the events, as they
// have been handed over.
func checkTrailer(text string, last bool) error {
	bears := !last
	w := walker{text: "{" + strings.TrimPrefix(strings.TrimSpace(text), ",")}
	w.visit = func(path, _ string) {
		bears = bears || slices.Contains(slices.Concat(householdNames, zoneNames, channelNames, sensorNames), keyOf(path))
	}
	err := w.record()
	if bears || w.list > 0 || err == nil && strings.Contains(w.text[w.at:], "{") {
		return errors.New("more follows the list of events: write each event as an object of its own, for example with jq")
	}
	return err
}
