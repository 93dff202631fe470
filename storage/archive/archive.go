// Package archive reads event files in every format that hearth takes, and writes the Parquet
// archives that the store holds.
//
// [Scan] is the one reader; [ReadAll] and [Decode] gather what it hands over. Each format only
// splits its bytes into rows of text cells. What the cells mean is decided once, from the column
// names and a sample (columns.go), and applied once (builder.go).
package archive

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/hearth/hearth/kernels/timeline"
)

// Scan reads a source in bounded memory, and hands its rows to emit in batches: a Log for each
// household with rows in that stretch of the file. Batches come in source order, on the calling
// goroutine, and emit may keep them, though the short Logs of a batch share their memory.
//
// An error can come after some batches, and then none of them should be used. Faults in the
// content are a [*ContentError].
func Scan(ctx context.Context, source Source, opts Options, emit func([]*timeline.Log) error) (Report, error) {
	return (&scan{ctx: ctx, source: source, opts: opts, emit: emit}).run()
}

// Decode reads one stored object, in any format, as the rows of opts.Household. Rows of other
// households are rejected. The Log does not share data's memory.
func Decode(ctx context.Context, name string, data []byte, opts Options) (*timeline.Log, Report, error) {
	if len(data) == 0 {
		return nil, Report{}, &ContentError{File: name, Err: errors.New("the file is empty")}
	}
	home := gathering{first: timeline.Log{Household: opts.Household}}
	s := scan{ctx: ctx, source: Bytes(name, data), opts: opts, only: opts.Household}
	s.emit = func(batch []*timeline.Log) error {
		for _, part := range batch {
			if err := home.add(part); err != nil {
				return s.fault(0, err)
			}
		}
		return nil
	}
	report, err := s.run()
	if err != nil {
		return nil, report, err
	}
	log, err := home.join()
	if err != nil {
		return nil, report, s.fault(0, err)
	}
	return log, report, nil
}

// ReadAll reads the sources, and returns a Log for each household, in order of name. A
// household's rows keep the order of the sources.
func ReadAll(ctx context.Context, sources []Source, opts Options) ([]*timeline.Log, Report, error) {
	if progress := opts.Progress; progress != nil {
		var one sync.Mutex
		opts.Progress = func(bytes int64) { one.Lock(); defer one.Unlock(); progress(bytes) }
	}
	all := fleet{index: map[string]*gathering{}}
	var ahead line
	defer ahead.abandon()
	for _, source := range sources {
		if err := all.read(ctx, source, opts, &ahead); err != nil {
			return nil, all.report, err
		}
	}
	if err := ahead.finish(); err != nil {
		return nil, all.report, err
	}
	logs := make([]*timeline.Log, len(all.homes))
	for i, home := range all.homes {
		var err error
		if logs[i], err = home.join(); err != nil {
			return nil, all.report, err
		}
	}
	slices.SortFunc(logs, func(a, b *timeline.Log) int { return strings.Compare(a.Household, b.Household) })
	return logs, all.report, nil
}

// fleet is what ReadAll has gathered so far.
type fleet struct {
	homes  []*gathering
	index  map[string]*gathering
	report Report
}

// read adds a source. A large one keeps all cores busy by itself; small ones are read side by side.
func (f *fleet) read(ctx context.Context, source Source, opts Options, ahead *line) error {
	if source.Size < 0 || source.Size > blockBytes {
		if err := ahead.finish(); err != nil {
			return err
		}
		report, err := Scan(ctx, source, opts, func(batch []*timeline.Log) error { return f.add(batch, source.Name) })
		f.report.Add(report)
		return err
	}
	return ahead.start(func() func() error {
		var parts []*timeline.Log
		report, err := Scan(ctx, source, opts, func(batch []*timeline.Log) error {
			parts = append(parts, batch...)
			return nil
		})
		return func() error {
			if f.report.Add(report); err != nil {
				return err
			}
			return f.add(parts, source.Name)
		}
	})
}

func (f *fleet) add(parts []*timeline.Log, file string) error {
	for _, part := range parts {
		home := f.index[part.Household]
		if home == nil {
			home = &gathering{first: timeline.Log{Household: part.Household}}
			f.index[part.Household], f.homes = home, append(f.homes, home)
		}
		if err := home.add(part); err != nil {
			return &ContentError{File: file, Err: err}
		}
	}
	return nil
}
