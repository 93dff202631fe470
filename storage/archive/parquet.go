package archive

import (
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// readParquet reads a Parquet file, and tells progress how many of its bytes are done with.
func (s *scan) readParquet(in io.ReaderAt, size int64, progress func(bytes int64)) error {
	file, err := openParquet(in, size)
	if err != nil {
		return s.fault(0, damagedParquet(err))
	}
	defer progress(size)
	if file.NumRows() > cellsAtOnce/int64(max(1, len(file.Metadata().Schema))) {
		done, err := s.opts.Budget.admitLargeFile(s.ctx)
		if err != nil {
			return err
		}
		defer done()
	}
	rowsDone := func(rows int64) {
		progress(min(size, int64(float64(size)*float64(rows)/float64(max(file.NumRows(), 1)))))
	}
	own, err := isArchive(file)
	if err != nil {
		return s.fault(0, err)
	}
	if own {
		s.opts.Map = nil // it is meant for the other files
		if s.keepsAll(file.Metadata()) {
			return s.readArchive(file, rowsDone)
		}
	}

	h, leaves, err := sampleParquet(file)
	if err != nil {
		return s.fault(0, damagedParquet(err))
	}
	columns, err := s.chooseColumns(h)
	if err != nil {
		return s.fault(0, err)
	}
	bands := bandsOf(columns, leaves)
	return s.readTable(table{"Parquet", columns, func(again bool, take func(*batch) error) error {
		if again {
			return s.parseGroups(file, leaves, bands[0], func(int64) {}, take)
		}
		for i, band := range bands {
			progress := func(rows int64) { rowsDone((int64(i)*file.NumRows() + rows) / int64(len(bands))) }
			err := s.parseGroups(file, leaves, band, progress, func(b *batch) error {
				if i > 0 { // the first band has accounted for the rows
					b.report = Report{Events: b.report.Events}
				}
				return take(b)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}})
}

// bandColumns is how many channels of a wide table are read at a time. Each column that is open
// holds a page and a dictionary, of a megabyte or more.
const bandColumns = 32

// bandsOf divides a wide table into narrower ones, which are read in turn. Text can be a reason to
// reject a row, so all columns of text are in the first.
func bandsOf(columns *schema, leaves []*parquet.Column) []*schema {
	if len(columns.wide) <= bandColumns {
		return []*schema{columns}
	}
	first := *columns
	first.wide = nil
	var later []wideColumn
	for _, column := range columns.wide {
		kind := leaves[column.index].Type().Kind()
		if len(first.wide) < bandColumns || kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
			first.wide = append(first.wide, column)
		} else {
			later = append(later, column)
		}
	}
	bands := []*schema{&first}
	for wide := range slices.Chunk(later, bandColumns) {
		band := *columns
		band.wide, band.suspects = wide, nil
		bands = append(bands, &band)
	}
	return bands
}

// sampleParquet returns the columns that hold one value for each row, and the first rows.
func sampleParquet(file parquetFile) (h heading, leaves []*parquet.Column, err error) {
	defer recoverParquet(&err)
	var walk func(*parquet.Column)
	walk = func(column *parquet.Column) {
		for _, child := range column.Columns() {
			walk(child)
		}
		if column.Leaf() && column.MaxRepetitionLevel() == 0 {
			leaves, h.names = append(leaves, column), append(h.names, strings.Join(column.Path(), "."))
		}
	}
	walk(file.Root())
	h.nested, h.fields = true, arrowZone(file)

	first := stretch{}
	for band := range slices.Chunk(leaves, bandColumns) {
		rows := newParquetRows(file, band)
		rows.stride = strideOf(len(leaves))
		part, err := rows.next()
		rows.close()
		if err != nil {
			return h, nil, err
		}
		first = stretch{part.rows, append(first.columns, part.columns...)}
	}
	var some sample
	first.each(some.offer)
	h.rows = some.rows
	return h, leaves, nil
}

var zoneName = regexp.MustCompile(`((?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)/[\w/+-]+)\x00`)

// arrowZone returns the zone of a data frame's times. Parquet itself has only UTC, so pandas and
// polars keep the zone's name in an Arrow schema in the footer.
func arrowZone(file parquetFile) []field {
	text, _ := file.Lookup("ARROW:schema")
	schema, _ := base64.StdEncoding.DecodeString(text)
	if match := zoneName.FindSubmatch(schema); match != nil {
		return []field{{"timezone", string(match[1]), "the type of the time column"}}
	}
	return nil
}

// parseGroups decodes pages here, and turns their rows into batches on all cores.
func (s *scan) parseGroups(file parquetFile, leaves []*parquet.Column, columns *schema, progress func(rows int64), take func(*batch) error) error {
	leaves = slices.Clone(leaves)
	for index, used := range columns.used() {
		if !used && !columns.suspects.has(index) {
			leaves[index] = nil
		}
	}
	rows := newParquetRows(file, leaves)
	defer rows.close()
	parsing := line{budget: s.opts.Budget}
	defer parsing.abandon()
	read, delivered := int64(0), int64(1)
	for {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		stretch, err := rows.next()
		if err != nil {
			return s.fault(read+1, damagedParquet(err))
		}
		if stretch.rows == 0 {
			return parsing.finish()
		}
		if read == 0 && columns.suspects != nil && !columns.suspects.oneHome {
			rows.keepOnly(columns.used()) // with the households known, more samples are not worth decoding
		}
		read += int64(stretch.rows)
		progress(read)
		if err := parsing.reserve(s.ctx, eventBytes*cellsAtOnce); err != nil {
			return err
		}
		err = parsing.start(func() func() error {
			b := s.newBuilder(columns)
			stretch.each(func(cells []string) {
				if !b.add(cells) && blank(cells) {
					b.reject(BadTime, "") // rows of nulls cost a file nothing, so they must count against it
				}
				b.line++
			})
			parsed := b.finish(false)
			return func() error { return s.deliver(parsed, &delivered, take) }
		})
		if err != nil {
			return err
		}
	}
}
