package archive

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/hearth/hearth/kernels/timeline"
)

// builder turns rows of cells into one batch. Every format's rows go through it.
type builder struct {
	scan   *scan
	schema *schema
	times  timeReader
	line   int64 // of the row being added, from 0 at the batch's start

	households, channels, values, zones words
	wideCodes                           []uint32 // the channels of the wide columns, if they are fixed

	events   []event
	ends     []timeline.Stamp // beside events, up to the last that has an end
	homes    []home           // by household code
	kept     int64
	rejected []rejected
	samples  samples
	err      error // ends the file
	errLine  int64
	// unfinished is the first of the events that would differ if the file went on; negative for none.
	unfinished int

	name, wideName []byte // scratch
	padded         []string
	regroup        regrouper
}

type event struct {
	time                      int64
	household, channel, value uint32
	offset                    timeline.Offset
}

type home struct {
	events, zone uint32
	zoneTime     int64 // of the latest row that named a zone
}

type rejected struct {
	Rejection
	prose bool  // it has no time at all, as a footer has not
	after int64 // rows kept before it
}

var builders = sync.Pool{New: func() any {
	b := new(builder)
	b.households.tidy, b.channels.tidy, b.values.tidy, b.zones.tidy = tidyHousehold, tidyWord, tidyWord, tidyWord
	return b
}}

// newBuilder returns an empty builder. Its finish method gives it back.
func (s *scan) newBuilder(columns *schema) *builder {
	b := builders.Get().(*builder)
	b.reset(s, columns)
	return b
}

func (b *builder) reset(s *scan, columns *schema) {
	b.scan, b.line, b.kept, b.err = s, 0, 0, nil
	b.unfinished = -1
	b.samples = samples{b.samples.head[:0], b.samples.spread[:0]}
	b.times = timeReader{order: s.order, horizon: s.horizon()}
	b.events, b.ends, b.homes, b.rejected = b.events[:0], b.ends[:0], b.homes[:0], b.rejected[:0]
	for _, w := range []*words{&b.households, &b.channels, &b.values, &b.zones} {
		w.reset()
	}
	if s.only != "" {
		b.households.tidy = func(cell string) string { // the stored name stands, however it is spelled
			if cell = tidyHousehold(cell); cell == tidyHousehold(s.only) {
				return s.only
			}
			return cell
		}
	} else {
		b.households.tidy = tidyHousehold
	}
	b.use(columns)
}

// use changes the columns of the rows to come.
func (b *builder) use(columns *schema) {
	b.schema, b.wideCodes = columns, b.wideCodes[:0]
	for _, column := range columns.wide {
		b.wideCodes = append(b.wideCodes, b.channels.code(column.channel))
	}
}

// fail ends the file at the present row.
func (b *builder) fail(err error) {
	if b.err == nil {
		b.err, b.errLine = err, b.line
	}
}

// reject counts the present row out.
func (b *builder) reject(reason Reason, cell string) {
	const exampleBytes = 40
	cell = trim(cell)
	prose := (reason == BadTime || reason == Malformed) && leadingDigits(cell) == 0
	for i := len(b.rejected) - 1; i >= 0 && b.rejected[i].after == b.kept; i-- {
		if r := &b.rejected[i]; r.Reason == reason && r.prose == prose {
			r.Rows++
			return
		}
	}
	example := strings.Clone(strings.ToValidUTF8(cell[:min(len(cell), exampleBytes)], "?"))
	b.rejected = append(b.rejected, rejected{Rejection{reason, 1, b.scan.source.Name, b.line, example}, prose, b.kept})
}

// add takes one row, and reports whether it was kept. It retains no cell.
func (b *builder) add(cells []string) bool {
	s := b.schema
	if len(cells) != len(s.names) {
		if cells = b.fit(cells); cells == nil {
			return false
		}
	}
	at, reason := b.times.read(&s.start, cells, b.line)
	if reason != "" {
		b.rejectTimeless(reason, cells)
		return false
	}
	var end timeline.Stamp
	if s.end.time >= 0 {
		if end, reason = b.times.readEnd(&s.end, cells, at, b.line); reason != "" {
			b.reject(reason, cells[s.end.time])
			return false
		}
	}
	household, ok := b.household(cells)
	if !ok {
		return false
	}

	first := len(b.events)
	if reason = b.addEvents(at, household, cells); reason != "" {
		b.events = b.events[:first]
		b.reject(reason, "")
		return false
	}
	if end.Nanos != 0 {
		b.setEnds(first, end)
	}
	h := &b.homes[household]
	h.events += uint32(len(b.events) - first)
	if s.zone >= 0 {
		if zone := b.zones.code(cells[s.zone]); zone != emptyWord && zone != invalidWord {
			b.noteZone(h, zone, at.Nanos)
		}
	}
	if s.suspects != nil && s.suspects == b.scan.watch.schema.suspects { // a later InfluxDB table has other columns
		b.sample(cells, at.Nanos, end.Nanos)
	}
	b.kept++
	return true
}

func (b *builder) noteZone(h *home, zone uint32, nanos int64) {
	if zone == h.zone {
		h.zoneTime = max(h.zoneTime, nanos)
	} else if timeline.ZoneOutranks(b.zones.list[zone], nanos, b.zones.list[h.zone], h.zoneTime) {
		h.zone, h.zoneTime = zone, nanos
	}
}

// fit pads or trims a row to the table's width. It returns nil if the row cannot be used.
func (b *builder) fit(cells []string) []string {
	s := b.schema
	if len(cells) < s.leastCells || len(cells) > len(s.names) && !blank(cells[len(s.names):]) {
		b.rejectTimeless(Malformed, cells)
		return nil
	}
	b.padded = append(b.padded[:0], cells...)
	for len(b.padded) < len(s.names) {
		b.padded = append(b.padded, "")
	}
	return b.padded[:len(s.names)]
}

// rejectTimeless deals with a row whose time was not read, which may be no row of data at all.
func (b *builder) rejectTimeless(reason Reason, cells []string) {
	s := b.schema
	switch {
	case blank(cells):
	case reason != BadTime && reason != Malformed:
		b.reject(reason, s.start.text(cells))
	case s.isHeader(cells): // files were joined end to end
	case countKnown(cells) >= 2 && !slices.ContainsFunc(cells, isTime):
		b.fail(errors.New("a second header changes the columns: keep each table in a file of its own"))
	default:
		b.reject(reason, cmp.Or(trim(s.start.text(cells)), cells[0]))
	}
}

func (b *builder) household(cells []string) (code uint32, ok bool) {
	s, cell := b.schema, b.schema.fixed.household
	if s.household >= 0 {
		cell = cells[s.household]
	}
	if code = b.households.code(cell); code == emptyWord {
		code = b.households.code(b.scan.only)
	}
	switch {
	case code == emptyWord:
		b.reject(NoHousehold, "")
	case code == invalidWord:
		b.reject(NotUTF8, cell)
	case b.scan.only != "" && b.households.list[code] != b.scan.only:
		b.reject(OtherHousehold, cell)
	default:
		for int(code) >= len(b.homes) {
			b.homes = append(b.homes, home{})
		}
		return code, true
	}
	return 0, false
}

// addEvents appends a row's events: one for its channel and value, and one for each wide cell.
func (b *builder) addEvents(at timeline.Stamp, household uint32, cells []string) Reason {
	s := b.schema
	name := s.fixed.channel
	if len(s.channel) == 1 && name == "" {
		name = cells[s.channel[0]]
	} else if len(s.channel) > 0 {
		name = b.joinChannel(cells)
	}
	if s.long {
		channel, value := b.channels.code(name), emptyWord
		if s.value >= 0 {
			value = b.values.code(cells[s.value])
		}
		if channel == emptyWord {
			return NoChannel
		} else if channel == invalidWord || value == invalidWord {
			return NotUTF8
		}
		b.addEvent(at, household, channel, value)
		name = ""
	}
	for i := range s.wide {
		column := &s.wide[i]
		channel, value := b.wideCodes[i], b.values.code(cells[column.index])
		if value == emptyWord {
			continue // a pivoted table leaves a cell empty where nothing happened
		}
		if name != "" {
			b.wideName = append(append(append(b.wideName[:0], trim(name)...), '.'), column.channel...)
			channel = b.channels.code(view(b.wideName))
		}
		if channel == invalidWord || value == invalidWord {
			return NotUTF8
		}
		b.addEvent(at, household, channel, value)
	}
	return ""
}

func (b *builder) addEvent(at timeline.Stamp, household, channel, value uint32) {
	b.events = append(b.events, event{})
	e := &b.events[len(b.events)-1] // filled in place: copying a fresh event would stall on its fields
	e.time, e.offset, e.household, e.channel, e.value = at.Nanos, at.Offset, household, channel, value
}

// joinChannel names a channel by several cells, such as a device and its attribute.
func (b *builder) joinChannel(cells []string) string {
	b.name = append(b.name[:0], b.schema.fixed.channel...)
	for _, column := range b.schema.channel {
		part := trim(cells[column])
		if part == "" || len(b.name) > 0 && (strings.EqualFold(part, "value") || part == view(b.name)) {
			continue
		}
		if len(b.name) > 0 {
			b.name = append(b.name, '.')
		}
		b.name = append(b.name, part...)
	}
	return view(b.name)
}

// setEnds gives an end to the events from first on.
func (b *builder) setEnds(first int, end timeline.Stamp) {
	for len(b.ends) < first {
		b.ends = append(b.ends, timeline.Stamp{})
	}
	for len(b.ends) < len(b.events) {
		b.ends = append(b.ends, end)
	}
}

// addLabel adds an activity that a format has pieced together from several rows, all of them kept.
func (b *builder) addLabel(label string, start, end timeline.Stamp) {
	household, ok := b.household(nil)
	if value := b.values.code(label); ok && value != invalidWord {
		b.addEvent(start, household, b.channels.code(timeline.Labels), value)
		b.setEnds(len(b.events)-1, end)
		b.homes[household].events++
	}
}
