package archive

import (
	"fmt"
	"strings"
)

// evidence is what a sample shows of one suspect. A series is the rows of one household and channel,
// and a part is those of them that have the same cell in the suspect's column.
type evidence struct {
	rows, series, parts  int
	moments, partMoments int     // distinct times, counted for each series and for each part
	copies               int     // rows that have the time and value of another
	length, partLength   float64 // from the first row to the last, summed likewise

	// From one row of a series to its next: within a part, and from one part to another.
	stays, switches directions
	evenSteps       int // as long as the step before
	clashes         int
	// From one row of a part to its next.
	partClashes int
	intervals   bool // the rows have ends
}

type directions struct{ forward, back, all int }

func (d *directions) add(step int64) {
	d.all++
	if step > 0 {
		d.forward++
	} else if step < 0 {
		d.back++
	}
}

// progress is how far a series or a part has come.
type progress struct {
	first, last int64       // its earliest and latest times
	row         *sampledRow // its last
	step        int64       // from the row before that
}

func (p *progress) advance(row *sampledRow) {
	p.first, p.last = min(p.first, row.time), max(p.last, row.time)
	p.step = row.time - p.row.time
	p.row = row
}

// clash reports whether one sensor would hardly send these two rows in turn: they are intervals
// that overlap, or else they say the same.
func clash(before, row *sampledRow, column int) bool {
	if before.end != 0 && row.end != 0 {
		return before.time < row.end && row.time < before.end
	}
	return before.cells[column].value == row.cells[column].value
}

func gatherEvidence(rows []sampledRow, column int) (e evidence) {
	type key struct {
		series uint64
		cell   uint32
		time   int64
	}
	series, parts := map[key]*progress{}, map[key]*progress{}
	moments, partMoments, readings := map[key]bool{}, map[key]bool{}, map[key]bool{}
	for i := range rows {
		row, cell := &rows[i], rows[i].cells[column]
		if cell.suspect == 0 {
			continue
		}
		e.rows++
		e.intervals = e.intervals || row.end != 0
		moments[key{row.series, 0, row.time}] = true
		partMoments[key{row.series, cell.suspect, row.time}] = true
		readings[key{row.series, cell.value, row.time}] = true

		if whole := series[key{series: row.series}]; whole == nil {
			series[key{series: row.series}] = &progress{first: row.time, last: row.time, row: row}
		} else {
			e.addStep(whole, row, column)
			whole.advance(row)
		}
		partKey := key{series: row.series, cell: cell.suspect}
		if part := parts[partKey]; part == nil {
			parts[partKey] = &progress{first: row.time, last: row.time, row: row}
		} else {
			if clash(part.row, row, column) {
				e.partClashes++
			}
			part.advance(row)
		}
	}
	e.series, e.parts = len(series), len(parts)
	e.moments, e.partMoments = len(moments), len(partMoments)
	e.copies = e.rows - len(readings)
	e.length, e.partLength = totalLength(series), totalLength(parts)
	return e
}

func (e *evidence) addStep(from *progress, row *sampledRow, column int) {
	step := row.time - from.row.time
	if row.cells[column].suspect == from.row.cells[column].suspect {
		e.stays.add(step)
	} else {
		e.switches.add(step)
	}
	if step != 0 && step == from.step {
		e.evenSteps++
	}
	if clash(from.row, row, column) {
		e.clashes++
	}
}

func totalLength[K comparable](all map[K]*progress) (length float64) {
	for _, p := range all {
		length += float64(p.last - p.first)
	}
	return length
}

// fewRows are too few to show a pattern.
const fewRows = 8

// recurs reports whether parts have several rows each, as they do not if the column numbers the rows.
func (e evidence) recurs() bool { return e.rows >= 2*e.parts }

// concurrent reports whether the parts go on side by side, unlike versions of a firmware or sessions.
func (e evidence) concurrent() bool { return e.partLength > 1.25*e.length }

// restarts reports whether time runs one way within a part, and starts over with the next: the
// file is in order of the suspect.
func (e evidence) restarts() bool {
	against := func(d directions) int {
		if e.stays.forward >= e.stays.back {
			return d.back
		}
		return d.forward
	}
	return e.concurrent() && e.stays.all >= max(fewRows, 2*e.switches.all) &&
		20*against(e.stays) <= e.stays.all && 3*against(e.switches) >= e.switches.all
}

// sharesMoments reports whether most parts have one row at most times, as meters do.
func (e evidence) sharesMoments() bool {
	return 2*e.rows >= 3*e.moments && 50*e.partMoments >= 49*e.rows && e.parts*e.moments <= 2*e.rows*e.series
}

// expectedPartClashes is what partClashes would be if the parts were no more orderly than the series.
func (e evidence) expectedPartClashes() float64 {
	share := float64(e.clashes) / float64(max(1, e.rows-e.series))
	if e.intervals { // any division thins them out, and so overlaps become rarer
		share *= float64(e.series) / float64(e.parts)
	}
	return share * float64(e.rows-e.parts)
}

// untangles reports whether rows clash in the series, as when two homes' doors are open at once,
// but hardly ever within a part.
func (e evidence) untangles() bool {
	return e.concurrent() && e.expectedPartClashes() >= float64(fewRows*max(1, e.partClashes))
}

// tellsApart reports whether the suspect plainly divides series. It takes less to show that where
// nothing has said that the rows are one household's.
func (e evidence) tellsApart(column suspect, oneHome bool) bool {
	if !oneHome && e.copies > 0 && e.copies >= e.partMoments-e.moments {
		return false // where parts meet they agree, as exports that overlap do
	}
	mirrorsValue := e.partClashes == e.rows-e.parts && (column.valueIndex >= 0 || column.used)
	if e.restarts() || e.sharesMoments() && e.recurs() && !mirrorsValue {
		return true
	}
	crowded := e.sharesMoments() && e.rows >= fewRows*e.moments // more homes than the sample has rows
	return oneHome && (crowded || e.untangles() || column.identifier && e.rows >= fewRows && e.concurrent())
}

// couldNameHomes reports whether nothing speaks against a column that divides series.
func (e evidence) couldNameHomes(column suspect) bool {
	if e.rows < fewRows {
		return !column.used
	}
	oneMeter := 2*e.evenSteps > e.rows
	tangles := float64(e.partClashes) > e.expectedPartClashes()+float64(e.rows-e.parts)/10
	isTheReading := column.used || column.valueIndex >= 0 && e.clashes == e.rows-e.series // nothing else changes
	return (column.leads || !isTheReading) && e.concurrent() && !oneMeter && !tangles
}

// finding is a suspect that divides series.
type finding struct {
	suspect
	evidence
}

// likelier chooses between two findings, the first of which may be nil: a home's number over the
// number of the row, over a reading that follows the time, and over the home's region.
func likelier(a, b *finding) *finding {
	switch {
	case a == nil:
		return b
	case a.recurs() != b.recurs() && b.recurs():
		return b
	case a.recurs() != b.recurs():
		return a
	case !a.leads && b.leads, a.leads == b.leads && b.parts > a.parts:
		return b
	}
	return a
}

// runsOneWay reports whether time runs one way in all series, and mostly moves on. Then none restarts
// or shares moments, and this takes far less work to see than the evidence does.
func runsOneWay(rows []sampledRow) bool {
	var steps directions
	last := make(map[uint64]int64)
	for i := range rows {
		if before, known := last[rows[i].series]; known {
			steps.add(rows[i].time - before)
		}
		last[rows[i].series] = rows[i].time
	}
	still := steps.all - steps.forward - steps.back
	return min(steps.forward, steps.back) == 0 && 3*still < len(rows)
}

// judge refuses the table if a sample shows that its series are mixed, and else notes any column
// that could still name households.
func (w *watch) judge(rows []sampledRow) error {
	watched := w.schema.suspects
	if !watched.oneHome && runsOneWay(rows) {
		return nil
	}
	var plain, possible *finding
	for i, column := range watched.columns {
		f := &finding{column, gatherEvidence(rows, i)}
		switch {
		case f.parts == f.series:
		case f.tellsApart(column, watched.oneHome):
			plain = likelier(plain, f)
		case watched.oneHome && f.couldNameHomes(column):
			possible = likelier(possible, f)
		}
	}
	if plain != nil {
		return w.refusal(w.schema.names[plain.index])
	}
	if possible != nil && len(w.spread) == 0 { // only the head shows the order of values, which clears most columns
		w.maybeHousehold = w.schema.names[possible.index]
	}
	return nil
}

func (w *watch) refusal(column string) error {
	var channel []string
	for _, index := range w.schema.channel {
		channel = append(channel, w.schema.names[index])
	}
	oneSeries := fmt.Sprintf("--map channel=%q", strings.Join(channel, "+"))
	if w.schema.suspects.oneHome {
		oneSeries = "--household NAME " + oneSeries
	}
	return fmt.Errorf("the column %q tells apart rows that would be read as one series. If it names households, give --map household=%[1]q; "+
		"if devices or registers, --map channel=%q; if neither, %s", column, strings.Join(append([]string{column}, channel...), "+"), oneSeries)
}
