package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/kernels/timeline"
)

// scan is one reading of one source.
type scan struct {
	ctx    context.Context
	source Source
	opts   Options
	emit   func([]*timeline.Log) error
	only   string // if set, the rows of other households are rejected

	order  DateOrder // given, or settled by a first pass
	watch  *watch
	report Report
}

// table is a source whose format and columns are known.
type table struct {
	format string
	schema *schema
	// pass reads the rows from the first. If again is set, another pass will follow.
	pass func(again bool, take func(*batch) error) error
}

func (s *scan) run() (Report, error) {
	if err := cmp.Or(s.opts.Validate(), s.ctx.Err()); err != nil {
		return Report{}, err
	}
	file, err := s.source.Open()
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	in := &meter{file: file, progress: s.opts.Progress}
	err = s.readBytes(in)
	if s.report.Tail != nil {
		s.report.Tail.FileBytes = in.count
	}
	if in.failure != nil { // whatever else went wrong followed from this
		err = fmt.Errorf("reading %s: %w", s.source.Name, in.failure)
	}
	return s.report, err
}

// fault blames the source's content.
func (s *scan) fault(line int64, err error) error {
	return &ContentError{File: s.source.Name, Line: line, Err: err}
}

// horizon is the latest time that a row may have, in nanoseconds. The slack covers clocks east of
// UTC that are written without their offset.
func (s *scan) horizon() int64 {
	if s.opts.Now.IsZero() {
		return math.MaxInt64
	}
	return s.opts.Now.Add(24 * time.Hour).UnixNano()
}

// readTable hands over a table's rows, and judges the file by what became of them.
func (s *scan) readTable(t table) error {
	s.watch = &watch{schema: t.schema, oneIn: spreadEvery}
	if s.order = s.opts.DateOrder; s.order == "" && t.schema.needsOrder {
		if err := s.settleOrder(t); err != nil {
			return err
		}
	}
	s.report.Layouts = []Layout{t.schema.layout(s.source.Name, t.format, s.order)}
	var dates dateVotes
	rows := pool{scan: s}
	err := t.pass(false, func(b *batch) error {
		s.report.Add(b.report)
		s.report.Tail = b.tail
		dates.add(b.dates)
		if err := s.watch.add(b.samples); err != nil {
			return s.fault(0, err)
		}
		return rows.add(b)
	})
	if err == nil {
		err = rows.flush()
	}
	if err != nil {
		return err
	}
	if err := s.watch.finish(s.report.Kept); err != nil {
		return s.fault(0, err)
	}
	s.report.Layouts[0].MaybeHousehold = s.watch.maybeHousehold
	if s.opts.DateOrder == "" {
		err = dates.confirm(s.order)
	} else {
		err = dates.allow(s.order)
	}
	if err != nil {
		return s.fault(dates.line, err)
	}
	return s.judge()
}

// settleOrder reads ahead until the dates show whether the day or the month comes first.
func (s *scan) settleOrder(t table) error {
	var dates dateVotes
	enough := errors.New("settled")
	err := t.pass(true, func(b *batch) error {
		if dates.add(b.dates); dates.plain() {
			return enough
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return err
	}
	if s.order, err = dates.order(); err != nil {
		return s.fault(dates.line, err)
	}
	return nil
}

// judge fails a file that is mostly unreadable, so that it cannot pass for a quiet household.
func (s *scan) judge() error {
	var worst Rejection
	var unreadable int64
	for _, r := range s.report.Rejections {
		// Another encoding spoils every row of some channels, which is more than a few bad rows.
		if r.Reason == NotUTF8 && r.Rows > 1 && r.Rows*1000 > s.report.Read {
			return s.fault(r.Line, errNotUTF8)
		}
		if s.report.Kept > 0 && (r.Reason == Footer || r.Reason == OtherHousehold) {
			continue
		}
		if unreadable += r.Rows; r.Rows > worst.Rows {
			worst = r
		}
	}
	if unreadable <= s.report.Kept {
		return nil
	}
	cause := string(worst.Reason)
	if worst.Example != "" {
		cause += fmt.Sprintf(", such as %q", worst.Example)
	}
	return s.fault(worst.Line, fmt.Errorf("%s of %s rows cannot be used, most often for this reason: %s",
		humanize.Comma(unreadable), humanize.Comma(s.report.Read), cause))
}
