package archive

import (
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// A CASAS log has no header. Its lines are a date, a time, one or two names for the sensor and a
// value. Then comes a label on every line, or on some a label and "begin" or "end".

// casasFields splits a line at blanks, and at the comma or semicolon if one follows the date. The
// newer files write a mark as Sleep="begin".
func casasFields(dst []string, line string) []string {
	start, separator := 0, byte(' ')
	for i := range len(line) + 1 {
		if i < len(line) && (line[i] == ',' || line[i] == ';') && (len(dst) == 0 || len(dst) == 1 && i == start) {
			separator = line[i]
		}
		if i == len(line) || line[i] <= ' ' || line[i] == separator || line[i] == '"' || line[i] == '=' {
			if i > start {
				dst = append(dst, line[start:i])
			}
			start = i + 1
		}
	}
	return dst
}

// sniffCASAS returns nil if head is not a CASAS log.
func (s *scan) sniffCASAS(head string) (*textFormat, error) {
	var lines, matches, states, oneName, twoNames int
	var some sample
	var fields []string
	said := func(index int) bool {
		shape, _ := shapeOf(cellAt(fields, index))
		if shape == shapeSwitch {
			states++
		}
		return shape != shapeText
	}
	for line := range strings.Lines(head) {
		if fields = casasFields(fields[:0], line); len(fields) == 0 {
			continue
		}
		if lines++; lines > 1000 {
			break
		}
		date, _ := shapeOf(fields[0])
		clock, _ := shapeOf(cellAt(fields, 1))
		if date != shapeDate || clock != shapeClock || len(fields) < 4 {
			continue
		}
		if matches++; said(3) {
			oneName++
		} else if said(4) {
			twoNames++
		}
		some.offer(fields[:2])
	}
	if 2*matches <= lines || states == 0 {
		return nil, nil
	}
	h := heading{names: []string{"date", "time", "sensor", "value"}, rows: some.rows}
	if twoNames > oneName {
		h.names = []string{"date", "time", "sensor", "second name", "value"}
	}
	columns, err := s.chooseColumns(h)
	if err != nil {
		return nil, s.fault(0, err)
	}
	if twoNames > oneName {
		columns.channel = []int{2, 3}
	}
	return &textFormat{
		name: "CASAS", schema: columns, cut: cutLines, serial: true,
		begin: func() blockParser { return new(casasLabels).parse },
	}, nil
}

// casasLabels turns either style of label into intervals, as it reads the lines.
type casasLabels struct {
	begun   []activity // marked "begin" and not yet "end"
	current activity   // named on every line since its start
	last    timeline.Stamp
}

type activity struct {
	label string
	start timeline.Stamp
}

func (c *casasLabels) parse(b *builder, text string, last bool) {
	width := len(b.schema.names)
	var fields []string
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\n") {
			b.markUnfinished()
		}
		fields = casasFields(fields[:0], line)
		if b.add(fields[:min(width, len(fields))]) {
			e := b.events[len(b.events)-1]
			c.label(b, fields[width:], timeline.Stamp{Nanos: e.time, Offset: e.offset})
		}
		b.line++
	}
	if last {
		b.markUnfinished() // the last label may hold for longer
		c.change(b, "", c.last)
	}
}

func (c *casasLabels) label(b *builder, words []string, at timeline.Stamp) {
	// A label holds until the next, as sleep does between two movements, but not across an outage.
	const longestSilence = int64(24 * time.Hour)
	if gap := at.Nanos - c.last.Nanos; gap > longestSilence || gap < -longestSilence {
		c.change(b, "", c.last)
	}
	c.last = at

	text := strings.Join(words, " ")
	label, mark := text, ""
	if i := strings.LastIndexAny(text, " _"); i > 0 {
		label, mark = text[:i], text[i+1:]
	}
	switch begins := strings.EqualFold(mark, "begin"); {
	case begins || strings.EqualFold(mark, "end"):
		const mostBegun = 64 // marks that never end must not pile up
		i := slices.IndexFunc(c.begun, func(a activity) bool { return a.label == label })
		if i >= 0 && !begins && at.Nanos >= c.begun[i].start.Nanos {
			b.addLabel(label, c.begun[i].start, at)
		}
		if i >= 0 || len(c.begun) == mostBegun {
			c.begun = slices.Delete(c.begun, max(i, 0), max(i, 0)+1)
		}
		if begins {
			c.begun = append(c.begun, activity{strings.Clone(label), at})
		}
		c.change(b, "", at)
	case text != c.current.label:
		c.change(b, text, at)
	}
}

// change ends the current activity and starts the next, which may be none.
func (c *casasLabels) change(b *builder, label string, at timeline.Stamp) {
	if c.current.label != "" {
		b.addLabel(c.current.label, c.current.start, timeline.Stamp{Nanos: max(at.Nanos, c.current.start.Nanos), Offset: at.Offset})
	}
	c.current = activity{strings.Clone(label), at}
}
