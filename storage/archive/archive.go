// Package archive reads event files in every format that hearth takes, and writes the Parquet
// archives that the store holds.
//
// [Scan] is the one reader. [ReadAll] and [Decode] gather what it hands over.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"github.com/hearth/hearth/kernels/timeline"
)

// Limits on one household and one file.
const MaxEvents = 50_000_000

// Scan reads a source in bounded memory, and hands its rows to emit in batches: a Log for each
// household with rows in that stretch of the file. Batches come in source order, on the calling
// goroutine, and emit may keep them. An error can come after some batches, and then none of them
// should be used. Faults in the content are a [*ContentError].
func Scan(ctx context.Context, source Source, opts Options, emit func([]*timeline.Log) error) (Report, error) {
	return scan(source, opts, "", emit)
}

// ReadAll reads the sources in turn, and returns a Log for each household, in order of name.
func ReadAll(ctx context.Context, sources []Source, opts Options) (logs []*timeline.Log, total Report, err error) {
	known := map[string]*timeline.Log{}
	for _, source := range sources {
		report, err := Scan(ctx, source, opts, func(batch []*timeline.Log) error {
			for _, log := range batch {
				if first := known[log.Household]; first != nil {
					first.Extend(log)
				} else {
					known[log.Household], logs = log, append(logs, log)
				}
			}
			return nil
		})
		if total.Add(report); err != nil {
			return nil, total, err
		}
	}
	slices.SortFunc(logs, func(a, b *timeline.Log) int { return cmp.Compare(a.Household, b.Household) })
	return logs, total, nil
}

// Decode reads one stored object, in any format, as the rows of opts.Household. Rows of other
// households are rejected. The Log is never nil without an error, and does not share data's memory.
func Decode(ctx context.Context, name string, data []byte, opts Options) (*timeline.Log, Report, error) {
	log := &timeline.Log{Household: opts.Household}
	report, err := scan(Bytes(name, data), opts, opts.Household, func(batch []*timeline.Log) error {
		for _, part := range batch {
			log.Extend(part)
		}
		return nil
	})
	return log, report, err
}

type archiveRow struct {
	Household string `parquet:"household,dict"`
	Time      int64  `parquet:"time,delta,timestamp(nanosecond:local)"`
	Offset    *int32 `parquet:"utc_offset_minutes"`
	End       *int64 `parquet:"end"`
	EndOffset *int32 `parquet:"end_utc_offset_minutes"`
	Channel   string `parquet:"channel,dict"`
	Value     string `parquet:"value,dict"`
	Timezone  string `parquet:"timezone,dict"`
}

// Encode appends log to dst as a Parquet archive. Equal rows give equal bytes.
func Encode(dst []byte, log *timeline.Log) ([]byte, error) {
	split := func(s timeline.Stamp) (int64, *int32) {
		if s.Offset == timeline.NoOffset {
			return s.Nanos, nil
		}
		return s.Nanos + int64(s.Offset)*60e9, new(int32(s.Offset))
	}
	rows := make([]archiveRow, log.Len())
	for i := range rows {
		e := log.Event(i)
		rows[i] = archiveRow{Household: log.Household, Channel: e.Channel, Value: e.Value, Timezone: log.Zone}
		rows[i].Time, rows[i].Offset = split(e.Time)
		if e.End.Nanos != 0 {
			end, offset := split(e.End)
			rows[i].End, rows[i].EndOffset = &end, offset
		}
	}
	out := bytes.NewBuffer(dst)
	err := parquet.Write(out, rows, parquet.Compression(&parquet.Zstd))
	return out.Bytes(), err
}

func scan(source Source, opts Options, only string, emit func([]*timeline.Log) error) (report Report, err error) {
	file, err := source.Open()
	if err != nil {
		return report, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return report, err
	}
	var logs []*timeline.Log
	known := map[string]*timeline.Log{}
	add := func(household, zone string, e timeline.Event) {
		if household = cmp.Or(household, opts.Household); only != "" && household != only {
			report.reject(Rejection{OtherHousehold, 1, source.Name, report.Read + 2})
			return
		}
		if known[household] == nil {
			known[household] = &timeline.Log{Household: household, Zone: zone}
			logs = append(logs, known[household])
		}
		known[household].Append(e)
		report.Add(Report{Kept: 1, Events: 1})
	}
	if bytes.HasPrefix(data, []byte("PAR1")) {
		err = scanArchive(data, add)
	} else {
		err = scanTable(data, opts, add)
	}
	if err != nil {
		return report, &ContentError{source.Name, report.Read + 2, err}
	}
	return report, emit(logs)
}

func scanArchive(data []byte, add func(string, string, timeline.Event)) error {
	join := func(clock int64, offset *int32) timeline.Stamp {
		if offset == nil {
			return timeline.Stamp{Nanos: clock, Offset: timeline.NoOffset}
		}
		return timeline.Stamp{Nanos: clock - int64(*offset)*60e9, Offset: timeline.Offset(*offset)}
	}
	rows, err := parquet.Read[archiveRow](bytes.NewReader(data), int64(len(data)))
	for _, row := range rows {
		e := timeline.Event{Time: join(row.Time, row.Offset), Channel: row.Channel, Value: row.Value}
		if row.End != nil {
			e.End = join(*row.End, row.EndOffset)
		}
		add(row.Household, row.Timezone, e)
	}
	return err
}

func scanTable(data []byte, opts Options, add func(string, string, timeline.Event)) (err error) {
	var text io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		if text, err = gzip.NewReader(text); err != nil {
			return err
		}
	}
	stamp := func(text string) (timeline.Stamp, error) {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			_, offset := t.Zone()
			return timeline.Stamp{Nanos: t.UnixNano(), Offset: timeline.Offset(offset / 60)}, nil
		}
		t, err := time.Parse("2006-01-02T15:04:05", text)
		return timeline.Stamp{Nanos: t.UnixNano(), Offset: timeline.NoOffset}, err
	}
	table := csv.NewReader(text)
	header, err := table.Read()
	if err == nil && opts.Household == "" && !slices.Contains(header, "household") {
		err = ErrNoHousehold
	}
	for err == nil {
		var row []string
		if row, err = table.Read(); errors.Is(err, io.EOF) {
			return nil
		}
		cell := func(name string) string {
			if i := slices.Index(header, name); i >= 0 && i < len(row) {
				return row[i]
			}
			return ""
		}
		e := timeline.Event{Channel: cell("channel"), Value: cell("value")}
		if err == nil {
			e.Time, err = stamp(cell("time"))
		}
		if err == nil && cell("end") != "" {
			e.End, err = stamp(cell("end"))
		}
		if err == nil {
			add(cell("household"), cell("timezone"), e)
		}
	}
	return err
}
