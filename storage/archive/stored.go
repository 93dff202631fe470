package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hearth/hearth/kernels/timeline"
)

// An archive's pages are a Log's columns, so they are copied across whole. If some row may have to
// be rejected, the archive is read row by row, like Parquet from any other writer.

var errNotArchive = errors.New("the pages are not those of an archive")

var archiveColumns = []Column{
	{Household, "household"}, {Time, "time + " + offsetColumn}, {End, "end + " + endOffsetColumn},
	{Channel, "channel"}, {Value, "value"}, {Timezone, "timezone"},
}

// isArchive reports whether Encode wrote the file. Other tools copy the version when they rewrite one.
func isArchive(file parquetFile) (bool, error) {
	version, ok := file.Lookup(archiveVersionKey)
	if !ok || file.Metadata().CreatedBy != archiveWriter {
		return false, nil
	}
	if version != archiveVersion {
		return false, fmt.Errorf("the archive has format version %q, which needs a later hearth", version)
	}
	return true, nil
}

// Measure returns an archive's rows and its bytes when uncompressed, or zeros if it is damaged.
// Regular readings pack too well for its size to say either.
func Measure(data []byte) (rows, uncompressed int64) {
	const trailer = 8 // the footer's length, and the magic
	end := int64(len(data)) - trailer
	if end < 0 {
		return 0, 0
	}
	start := max(0, end-int64(binary.LittleEndian.Uint32(data[end:])))
	// These fields of format.FileMetaData take a fraction of the time that opening the file does.
	var footer struct {
		NumRows   int64 `thrift:"3,required"`
		RowGroups []struct {
			TotalByteSize int64 `thrift:"2,required"`
		} `thrift:"4,required"`
	}
	if thrift.Unmarshal(new(thrift.CompactProtocol), data[start:end], &footer) != nil {
		return 0, 0
	}
	for _, group := range footer.RowGroups {
		uncompressed += min(max(group.TotalByteSize, 0), archiveChunks*maxParquetPage)
	}
	return min(max(footer.NumRows, 0), MaxEvents), uncompressed
}

// keepsAll reports whether an archive's footer shows that no row will be rejected.
func (s *scan) keepsAll(footer *format.FileMetaData) bool {
	for _, group := range footer.RowGroups {
		if len(group.Columns) != archiveChunks || group.NumRows <= 0 || group.NumRows > groupRows {
			return false
		}
		household := string(group.Columns[householdChunk].MetaData.Statistics.MinValue)
		if household == "" || s.only != "" && household != s.only {
			return false
		}
		for _, chunk := range []int{timeChunk, endChunk} {
			const mostOffset = dayNanos * 3 / 4
			bounds := &group.Columns[chunk].MetaData.Statistics
			if len(bounds.MinValue) == 8 && len(bounds.MaxValue) == 8 &&
				(int64(binary.LittleEndian.Uint64(bounds.MinValue)) < earliest+mostOffset ||
					int64(binary.LittleEndian.Uint64(bounds.MaxValue)) > s.horizon()-mostOffset) {
				return false
			}
		}
	}
	return true
}

func (s *scan) readArchive(file parquetFile, progress func(rows int64)) error {
	s.report.Layouts = []Layout{{File: s.source.Name, Files: 1, Format: "hearth archive", Columns: archiveColumns}}
	for i, group := range file.RowGroups() {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		log, err := storedGroup{file, i, file.Metadata().RowGroups[i].Columns, int(group.NumRows())}.log()
		if err != nil {
			return s.fault(s.report.Read+1, damagedParquet(err))
		}
		s.report.Add(Report{Kept: int64(log.Len()), Events: int64(log.Len())})
		if err := s.emit([]*timeline.Log{log}); err != nil {
			return err
		}
		progress(s.report.Read)
	}
	return nil
}

// storedGroup is one row group of an archive.
type storedGroup struct {
	file   parquetFile
	index  int
	footer []format.ColumnChunk
	rows   int
}

func (g storedGroup) statistics(chunk int) *format.Statistics {
	return &g.footer[chunk].MetaData.Statistics
}

func (g storedGroup) log() (log *timeline.Log, err error) {
	defer recoverParquet(&err)
	log = &timeline.Log{Household: string(g.statistics(householdChunk).MinValue)}
	if log.Time, log.Offset, err = g.stamps(timeChunk, offsetChunk); err != nil {
		return nil, err
	}
	if zone := g.statistics(zoneChunk).MinValue; len(zone) > 0 {
		log.NoteZone(string(zone), g.zoneTime(log.Time))
	}
	if g.statistics(endChunk).NullCount < int64(g.rows) {
		if log.End, log.EndOffset, err = g.stamps(endChunk, endOffsetChunk); err != nil {
			return nil, err
		}
	}
	if log.Channel, log.Channels.Words, err = storedWords[uint16](g, channelChunk); err != nil {
		return nil, err
	}
	if log.Value, log.Values.Words, err = storedWords[uint32](g, valueChunk); err != nil {
		return nil, err
	}
	return log, checkSize(log.Household, g.rows, len(log.Channels.Words))
}

func (g storedGroup) zoneTime(times []int64) int64 {
	text, _ := g.file.Lookup(zoneTimeKey)
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && nanos > 0 {
		return nanos
	}
	return slices.Max(times)
}

// page passes a column's one page to use.
func (g storedGroup) page(chunk int, use func(page parquet.Page, data encoding.Values)) error {
	pages, err := g.file.pages(g.index, chunk)
	if err != nil {
		return err
	}
	defer pages.Close()
	page, err := pages.ReadPage()
	if err != nil {
		return err
	}
	defer parquet.Release(page)
	if page.NumRows() != int64(g.rows) {
		return errNotArchive
	}
	use(page, page.Data())
	return nil
}

// spread puts the values of a page at the rows that are not null.
func spread[To, From ~int16 | ~int32 | ~int64](rows []To, page parquet.Page, values []From) {
	n := 0
	for i, level := range page.DefinitionLevels() {
		if level > 0 {
			rows[i] = To(values[n])
			n++
		}
	}
}

func (g storedGroup) stamps(readings, minutes int) (nanos []int64, offsets []timeline.Offset, err error) {
	err = g.page(readings, func(page parquet.Page, data encoding.Values) {
		if page.NumNulls() == 0 {
			nanos = slices.Clone(data.Int64()[:g.rows])
		} else {
			nanos = make([]int64, g.rows)
			spread(nanos, page, data.Int64())
		}
	})
	if err != nil {
		return nil, nil, err
	}
	bounds := g.statistics(minutes)
	if bounds.NullCount == 0 && string(bounds.MinValue) == "\x00\x00\x00\x00" && string(bounds.MaxValue) == "\x00\x00\x00\x00" {
		return nanos, make([]timeline.Offset, g.rows), nil
	}
	offsets = slices.Repeat([]timeline.Offset{timeline.NoOffset}, g.rows)
	if bounds.NullCount < int64(g.rows) {
		err = g.page(minutes, func(page parquet.Page, data encoding.Values) { spread(offsets, page, data.Int32()) })
	} else if g.statistics(readings).NullCount == 0 {
		return nanos, offsets, nil
	}
	for i, reading := range nanos {
		if reading == 0 {
			offsets[i] = 0
		} else {
			nanos[i] = stampOf(reading, offsets[i]).Nanos
		}
	}
	return nanos, offsets, err
}

func storedWords[C uint16 | uint32](g storedGroup, chunk int) (codes []C, words []string, err error) {
	codes = make([]C, g.rows)
	if only := g.statistics(chunk).MinValue; len(only) > 0 {
		return codes, []string{string(only)}, nil
	}
	err = g.page(chunk, func(page parquet.Page, data encoding.Values) {
		for i, code := range data.Int32()[:len(codes)] { // the library has checked their range
			codes[i] = C(code)
		}
		dictionary := page.Dictionary().Page().Data()
		letters, ends := dictionary.ByteArray()
		all := string(letters)
		words = make([]string, len(ends)-1)
		for i := range words {
			words[i] = all[ends[i]:ends[i+1]]
		}
	})
	return codes, words, err
}
