package archive

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// parquetFile is a Parquet file whose pages are held to the limits before they are unpacked.
type parquetFile struct {
	*parquet.File
	in io.ReaderAt
}

var parquetOptions = []parquet.FileOption{
	parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64 << 10),
	parquet.FileCompressionCodecs(boundedZstd{&parquet.Zstd}),
}

func openParquet(in io.ReaderAt, size int64) (file parquetFile, err error) {
	defer recoverParquet(&err)
	file.in = in
	file.File, err = parquet.OpenFile(in, size, parquetOptions...)
	return file, err
}

// pages opens one column of one row group.
func (f parquetFile) pages(group, column int) (parquet.Pages, error) {
	meta := &f.Metadata().RowGroups[group].Columns[column].MetaData
	at := meta.DataPageOffset
	if meta.DictionaryPageOffset != 0 {
		at = meta.DictionaryPageOffset
	}
	// The library sets memory aside for whatever a page's header claims.
	for end := at + meta.TotalCompressedSize; at < end; {
		header, length, err := f.pageHeader(at, end)
		if err != nil {
			return nil, err
		}
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if max(header.UncompressedPageSize, header.CompressedPageSize) > maxParquetPage || values > maxParquetValues {
			return nil, errLargePage
		}
		at += int64(length) + int64(max(header.CompressedPageSize, 0))
	}
	return f.RowGroups()[group].ColumnChunks()[column].Pages(), nil
}

func (f parquetFile) pageHeader(at, end int64) (header format.PageHeader, length int, err error) {
	for size := int64(128); ; size *= 32 { // a header's statistics may hold long text
		buffer := make([]byte, min(size, end-at))
		n, _ := f.in.ReadAt(buffer, at) // too few bytes fail below
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(buffer[:n])
		if err = thrift.NewDecoder(reader).Decode(&header); err == nil || int64(n) < size || size > maxLineBytes {
			return header, reader.BytesRead(), err
		}
	}
}

// boundedZstd unpacks no more than a page's header claims.
type boundedZstd struct{ compress.Codec }

var pageDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func (boundedZstd) Decode(dst, src []byte) ([]byte, error) {
	decoder, err := pageDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(src, dst[:0])
}

// recoverParquet turns the library's panics over a damaged file into an error.
func recoverParquet(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func damagedParquet(err error) error {
	if errors.Is(err, errLargePage) {
		return err
	}
	return fmt.Errorf("the Parquet file is damaged or cut off: %s", printable(err.Error()))
}
