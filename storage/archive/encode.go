package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hearth/hearth/kernels/timeline"
)

// An archive is Parquet with these columns, and these two marks in its footer. Times are the clock
// reading as written; an offset is null if none was.
const (
	archiveWriter     = "hearth"
	archiveVersionKey = "hearth.archive"
	archiveVersion    = "1"
)

// zoneTimeKey is where the footer keeps Log.ZoneTime. Without it, that is the time of the latest row.
const zoneTimeKey = "hearth.timezone_time"

const (
	householdChunk = iota
	timeChunk
	offsetChunk
	endChunk
	endOffsetChunk
	channelChunk
	valueChunk
	zoneChunk
	archiveChunks
)

// groupRows is the most rows in a row group, each of whose columns is one page.
const groupRows = 1 << 18

var archiveSchema = func() []format.SchemaElement {
	column := func(name string, kind format.Type, repetition format.FieldRepetitionType) format.SchemaElement {
		e := format.SchemaElement{Name: name, Type: thrift.New(kind), RepetitionType: thrift.New(repetition)}
		switch kind {
		case format.ByteArray:
			e.LogicalType, e.ConvertedType = *parquet.String().Type().LogicalType(), thrift.New(deprecated.UTF8)
		case format.Int64:
			e.LogicalType = *parquet.TimestampAdjusted(parquet.Nanosecond, false).Type().LogicalType()
		}
		return e
	}
	return []format.SchemaElement{
		{Name: "events", NumChildren: thrift.New[int32](archiveChunks)},
		1 + householdChunk: column("household", format.ByteArray, format.Required),
		1 + timeChunk:      column("time", format.Int64, format.Required),
		1 + offsetChunk:    column(offsetColumn, format.Int32, format.Optional),
		1 + endChunk:       column("end", format.Int64, format.Optional),
		1 + endOffsetChunk: column(endOffsetColumn, format.Int32, format.Optional),
		1 + channelChunk:   column("channel", format.ByteArray, format.Required),
		1 + valueChunk:     column("value", format.ByteArray, format.Required),
		1 + zoneChunk:      column("timezone", format.ByteArray, format.Optional),
	}
}()

var archiveOrders = slices.Repeat([]format.ColumnOrder{{Value: new(format.TypeDefinedOrder)}}, archiveChunks)

// Encode appends log to dst as a Parquet archive. Equal rows give equal bytes.
func Encode(dst []byte, log *timeline.Log) ([]byte, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out.Reset()
	e.err, e.first = nil, nil
	e.out.WriteString(magicParquet)
	footer := format.FileMetaData{
		Version: 2, Schema: archiveSchema, ColumnOrders: archiveOrders, NumRows: int64(log.Len()), CreatedBy: archiveWriter,
		KeyValueMetadata: []format.KeyValue{{Key: archiveVersionKey, Value: archiveVersion}},
		RowGroups:        []format.RowGroup{},
	}
	if log.ZoneTime != 0 {
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, format.KeyValue{Key: zoneTimeKey, Value: strconv.FormatInt(log.ZoneTime, 10)})
	}
	e.channels.reset(len(log.Channels.Words))
	e.values.reset(len(log.Values.Words))
	for from := 0; from < log.Len(); from += groupRows {
		group := e.group(log, from, min(from+groupRows, log.Len()))
		group.Ordinal = int16(len(footer.RowGroups))
		footer.RowGroups = append(footer.RowGroups, group)
		e.first = footer.RowGroups[0].Columns
	}
	start := e.out.Len()
	e.check(e.thrift.Encode(&footer))
	if e.err != nil {
		return dst, e.err
	}
	dst = append(slices.Grow(dst, e.out.Len()+8), e.out.Bytes()...)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(e.out.Len()-start)), magicParquet...), nil
}

// encoder lays out an archive from parquet-go's encodings. A Log's columns are already coded, and
// the library's own writer would look every row up in its dictionaries again.
type encoder struct {
	out    bytes.Buffer
	thrift *thrift.Encoder
	zstd   *zstd.Encoder
	err    error

	first  []format.ColumnChunk // of the first group, once it is written
	rows   int                  // in the present group
	chunks []format.ColumnChunk

	channels, values recoder
	words            []string
	readings         []int64
	codes            []int32
	levels           []uint8 // 1 for each row that is not null
	encoded, page    []byte
	dictionary       []byte
	packed           [2][]byte
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.thrift = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&e.out))
	// The options are constants, so this cannot fail.
	e.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	return e
}}

func (e *encoder) check(err error) { e.err = errors.Join(e.err, err) }

func (e *encoder) group(log *timeline.Log, from, to int) format.RowGroup {
	start := int64(e.out.Len())
	e.rows, e.chunks = to-from, make([]format.ColumnChunk, 0, archiveChunks)
	e.constant(log.Household)
	e.stamps(log.Time[from:to], log.Offset[from:to], false)
	if log.End != nil {
		e.stamps(log.End[from:to], log.EndOffset[from:to], true)
	} else {
		e.nulls()
		e.nulls()
	}
	e.codes = recode(e.codes[:0], &e.channels, log.Channel[from:to])
	e.coded(&e.channels, log.Channels.Words)
	e.codes = recode(e.codes[:0], &e.values, log.Value[from:to])
	e.coded(&e.values, log.Values.Words)
	if log.Zone != "" {
		e.constant(log.Zone)
	} else {
		e.nulls()
	}

	group := format.RowGroup{Columns: e.chunks, NumRows: int64(e.rows), FileOffset: start, TotalCompressedSize: int64(e.out.Len()) - start}
	for i := range e.chunks {
		group.TotalByteSize += e.chunks[i].MetaData.TotalUncompressedSize
	}
	return group
}

func recode[C uint16 | uint32](dst []int32, r *recoder, codes []C) []int32 {
	dst = slices.Grow(dst, len(codes))[:len(codes)]
	for i, code := range codes {
		dst[i] = int32(r.code(uint32(code)))
	}
	return dst
}

// run appends n of one number below 256 in Parquet's run-length encoding.
func run(dst []byte, n int, value byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(n)<<1), value)
}

// beginPage starts the next column's page, with the marks of its nulls if it may have any. Unless
// all rows or none are present, e.levels says which.
func (e *encoder) beginPage(present int) {
	e.page = e.page[:0]
	if archiveSchema[1+len(e.chunks)].RepetitionType.V == format.Required {
		return
	}
	var err error
	if present == 0 || present == e.rows {
		e.encoded = run(e.encoded[:0], e.rows, byte(min(present, 1)))
	} else {
		e.encoded, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(e.encoded[:0], e.levels)
	}
	e.check(err)
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.encoded))), e.encoded...)
}

func (e *encoder) nulls() {
	e.beginPage(0)
	e.chunk(format.Plain, nil, format.Statistics{NullCount: int64(e.rows)})
}

func (e *encoder) constant(word string) {
	e.beginPage(e.rows)
	e.page = run(append(e.page, 1), e.rows, 0) // codes of one bit
	e.chunk(format.RLEDictionary, []string{word}, format.Statistics{MinValue: []byte(word), MaxValue: []byte(word)})
}

// coded writes e.codes, which r gave.
func (e *encoder) coded(r *recoder, words []string) {
	e.words = r.flush(e.words[:0], words)
	if len(e.words) == 1 {
		e.constant(e.words[0])
		return
	}
	var err error
	e.page, err = parquet.RLEDictionary.EncodeInt32(e.page[:0], e.codes)
	e.check(err)
	e.chunk(format.RLEDictionary, e.words, format.Statistics{})
}

// stamps writes a column of clock readings and one of their offsets. If optional, zero is null.
func (e *encoder) stamps(nanos []int64, offsets []timeline.Offset, optional bool) {
	readings, levels := slices.Grow(e.readings[:0], e.rows)[:e.rows], slices.Grow(e.levels[:0], e.rows)[:e.rows]
	e.readings, e.levels = readings, levels
	n := 0
	for i, at := range nanos {
		if levels[i] = 0; at != 0 || !optional {
			readings[n], levels[i] = readingOf(timeline.Stamp{Nanos: at, Offset: offsets[i]}), 1
			n++
		}
	}
	writeNumbers(e, readings[:n], 8, parquet.DeltaBinaryPacked.EncodeInt64)

	minutes := slices.Grow(e.codes[:0], e.rows)[:e.rows]
	e.codes, n = minutes, 0
	for i, offset := range offsets {
		if offset == timeline.NoOffset {
			levels[i] = 0
		}
		minutes[n] = int32(offset)
		n += int(levels[i])
	}
	writeNumbers(e, minutes[:n], 4, parquet.DeltaBinaryPacked.EncodeInt32)
}

func writeNumbers[N int32 | int64](e *encoder, numbers []N, width int, encode func([]byte, []N) ([]byte, error)) {
	if len(numbers) == 0 {
		e.nulls()
		return
	}
	least, most := numbers[0], numbers[0]
	for _, n := range numbers {
		least, most = min(least, n), max(most, n)
	}
	e.beginPage(len(numbers))
	var err error
	e.encoded, err = encode(e.encoded[:0], numbers)
	e.check(err)
	e.page = append(e.page, e.encoded...)
	e.chunk(format.DeltaBinaryPacked, nil, format.Statistics{
		NullCount: int64(e.rows - len(numbers)),
		MinValue:  binary.LittleEndian.AppendUint64(nil, uint64(least))[:width],
		MaxValue:  binary.LittleEndian.AppendUint64(nil, uint64(most))[:width],
	})
}

// chunk writes e.page as the next column, after a dictionary of words if it has one.
func (e *encoder) chunk(encoding format.Encoding, words []string, statistics format.Statistics) {
	column := &archiveSchema[1+len(e.chunks)]
	start := int64(e.out.Len())
	meta := format.ColumnMetaData{
		Type: column.Type.V, PathInSchema: []string{column.Name}, NumValues: int64(e.rows), Statistics: statistics,
		Encoding: []format.Encoding{format.RLE, encoding},
	}
	e.dictionary = e.dictionary[:0]
	for _, word := range words {
		e.dictionary = append(binary.LittleEndian.AppendUint32(e.dictionary, uint32(len(word))), word...)
	}
	if len(e.dictionary) > maxParquetPage {
		e.check(errLargePage)
		return
	}
	plain := [2][]byte{e.dictionary, e.page}
	stored := plain
	if e.pack(plain) {
		stored, meta.Codec = e.packed, format.Zstd
	}
	if words != nil {
		meta.DictionaryPageOffset, meta.Encoding = start, append(meta.Encoding, format.Plain)
		e.writePage(format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(len(words)), Encoding: format.Plain}),
		}, plain[0], stored[0], &meta)
	}
	meta.DataPageOffset = int64(e.out.Len())
	e.writePage(format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(e.rows), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: statistics.NullCount},
		}),
	}, plain[1], stored[1], &meta)
	meta.TotalCompressedSize = int64(e.out.Len()) - start
	e.chunks = append(e.chunks, format.ColumnChunk{MetaData: meta})
}

// pack compresses a column's pages into e.packed, and reports whether that saves enough to be
// worth undoing at every read. The first group decides for all, as parquet-go reads a column with
// one codec throughout.
func (e *encoder) pack(pages [2][]byte) bool {
	const smallest = 32 << 10 // below this, a request costs more than its bytes
	size := len(pages[0]) + len(pages[1])
	if e.first == nil && size < smallest || e.first != nil && e.first[len(e.chunks)].MetaData.Codec != format.Zstd {
		return false
	}
	for i, page := range pages {
		e.packed[i] = e.zstd.EncodeAll(page, e.packed[i][:0])
	}
	return e.first != nil || len(e.packed[0])+len(e.packed[1]) < size*3/4
}

func (e *encoder) writePage(header format.PageHeader, plain, stored []byte, meta *format.ColumnMetaData) {
	start := e.out.Len()
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(plain)), int32(len(stored))
	header.CRC = int32(crc32.ChecksumIEEE(stored))
	e.check(e.thrift.Encode(&header))
	meta.TotalUncompressedSize += int64(e.out.Len() - start + len(plain))
	e.out.Write(stored)
}
