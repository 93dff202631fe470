package archive

import (
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"sync/atomic"
)

// A column that was given no role by its name may still tell homes, devices or registers apart.
// Passing over it would merge their rows, with results that look right. This file picks the columns
// that could, and takes samples of them from all through the file. mixed.go judges the samples.

// mostSuspects bounds the cost for a table of many columns.
const mostSuspects = 8

// suspects are the columns of a table that are watched.
type suspects struct {
	columns []suspect
	// oneHome says that the rows are taken for one household only because nothing names any.
	oneHome bool
}

type suspect struct {
	index      int
	valueIndex int  // of another column that holds what the rows say; negative if there is none
	used       bool // it is read as a value or as a channel of a wide table
	text       bool
	identifier bool // by its name or its cells
	leads      bool // it stands before the time, as names mostly do and values seldom
}

func (s *suspects) has(column int) bool {
	return s != nil && slices.ContainsFunc(s.columns, func(c suspect) bool { return c.index == column })
}

var (
	identifierName = regexp.MustCompile(`(?i:(^|[^a-z])(id|ref|no|nr))$|[a-z](Id|ID)$`)
	// A code has letters and digits, and is no quantity with a unit, such as 40W.
	codeCell = regexp.MustCompile(`^([A-Za-z][\w-]*\d[\w-]*|\d[\dA-Fa-f-]{4,})$`)
	// A serial number is longer than anything that a sensor in a home measures.
	serialCell = regexp.MustCompile(`^\d{7,}$`)
)

// chooseSuspects returns nil if there are none, or if the user has said how to read the table.
func (c *chooser) chooseSuspects() *suspects {
	s := c.schema
	_, householdMapped := c.mapped[Household]
	_, channelMapped := c.mapped[Channel]
	_, inFolder := c.field(Household, householdNames)
	oneHome := c.scan.opts.HouseholdAssumed && !householdMapped && !inFolder && s.household < 0
	if c.scan.only != "" || channelMapped && !oneHome {
		return nil
	}
	used := s.used()
	var texts, numbers []suspect
	for index, key := range c.keys {
		bookkeeping := slices.Contains(asideNames, key) && key != "id" && key != "unit"
		if c.taken[index] || s.names[index] == "" || bookkeeping || describesState(s.names[index]) {
			continue
		}
		p := c.profiles[index]
		if p == nil { // a few cells show what kind of column it is, and the evidence does the rest
			p = profileOf(c.rows[:min(len(c.rows), fewRows)], index)
		}
		if p.filled == 0 || p.measured() || c.holdsTimes(index, p) || p.numeric() && len(numbers) == mostSuspects {
			continue
		}
		next := suspect{index: index, valueIndex: c.valueBeside(index), used: used[index], text: !p.numeric()}
		next.leads = index < s.start.time
		next.identifier = oneHome && c.isIdentifier(next)
		onlyValue := next.used && next.valueIndex < 0
		couldName := oneHome && (next.text || next.identifier || next.leads && len(s.channel) > 0)
		switch {
		case onlyValue && !couldName:
		case next.text:
			texts = append(texts, next)
		default:
			numbers = append(numbers, next)
		}
	}
	columns := append(texts, numbers...)
	if len(columns) == 0 {
		return nil
	}
	return &suspects{columns[:min(len(columns), mostSuspects)], oneHome}
}

// valueBeside returns a column other than the given one whose values vary, or -1.
func (c *chooser) valueBeside(column int) int {
	if value := c.schema.value; value >= 0 && value != column {
		return value
	}
	for _, wide := range c.schema.wide {
		if wide.index != column && c.profile(wide.index).varies {
			return wide.index
		}
	}
	return -1
}

func (c *chooser) isIdentifier(column suspect) bool {
	form := serialCell
	if column.text {
		form = codeCell
	}
	return identifierName.MatchString(c.schema.names[column.index]) || !slices.ContainsFunc(c.rows, func(row []string) bool {
		cell := cellAt(row, column.index)
		return !missing(cell) && !form.MatchString(cell)
	})
}

// sampledRow is a row with its cells hashed. An empty cell is zero.
type sampledRow struct {
	series    uint64 // its household and channel
	time, end int64
	cells     [mostSuspects]struct{ suspect, value uint32 }
}

// samples are some rows of a file, or of one batch.
type samples struct {
	head   []sampledRow // the first ones, to show how each follows from the last
	spread []sampledRow // evenly from all of it, since a file in order of household begins with one
}

const (
	headRows    = 1024
	spreadEvery = 64
	spreadRows  = 8192
)

var cellSeed = maphash.MakeSeed()

func hashCell(cells []string, index int) uint64 {
	if cell := cellAt(cells, index); cell != "" {
		return maphash.String(cellSeed, cell)
	}
	return 0
}

// sampledTime picks one time in so many. Going by the time keeps together the rows that share one.
func sampledTime(nanos int64, oneIn uint64) bool {
	const golden = 0x9e3779b97f4a7c15
	return uint64(nanos)*golden < math.MaxUint64/oneIn
}

// sample notes the row that is being kept, if it is among the batch's samples.
func (b *builder) sample(cells []string, nanos, end int64) {
	inHead, inSpread := b.kept < headRows && !b.scan.watch.hasHead.Load(), sampledTime(nanos, spreadEvery)
	if !inHead && !inSpread {
		return
	}
	row := sampledRow{series: hashCell(cells, b.schema.household), time: nanos, end: end}
	for _, index := range b.schema.channel {
		row.series = 31*row.series + hashCell(cells, index)
	}
	for i, column := range b.schema.suspects.columns {
		row.cells[i].suspect = uint32(hashCell(cells, column.index))
		row.cells[i].value = uint32(hashCell(cells, column.valueIndex))
	}
	if inHead {
		b.samples.head = append(b.samples.head, row)
	}
	if inSpread {
		b.samples.spread = append(b.samples.spread, row)
	}
}

// watch gathers the samples of a file's batches, and judges them as they come.
type watch struct {
	schema         *schema
	hasHead        atomic.Bool // builders ask, from their own goroutines
	headRows       int64
	spread         []sampledRow
	oneIn          uint64 // times that the spread keeps
	maybeHousehold string
}

func (w *watch) add(batch samples) error {
	if !w.hasHead.Load() && len(batch.head) > 0 {
		w.hasHead.Store(true)
		w.headRows = int64(len(batch.head))
		if err := w.judge(batch.head); err != nil {
			return err
		}
	}
	w.spread = append(w.spread, w.thinned(batch.spread)...)
	if len(w.spread) < spreadRows {
		return nil
	}
	err := w.judge(w.spread)
	w.oneIn *= 2
	w.spread = w.thinned(w.spread)
	return err
}

func (w *watch) thinned(rows []sampledRow) []sampledRow {
	return slices.DeleteFunc(rows, func(row sampledRow) bool { return !sampledTime(row.time, w.oneIn) })
}

// finish judges a file of so many rows, unless the head was all of it.
func (w *watch) finish(rows int64) error {
	if len(w.spread) == 0 || w.headRows == rows {
		return nil
	}
	return w.judge(w.spread)
}
