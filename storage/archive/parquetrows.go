package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetRows reads the columns of any Parquet file as text, a stretch of rows at a time.
type parquetRows struct {
	groups  []parquet.RowGroup
	left    int64 // rows in the present group
	columns []*parquetColumn
	stride  int
}

// newParquetRows reads the given leaves. The cells of one that is nil are empty.
func newParquetRows(file *parquet.File, leaves []*parquet.Column) *parquetRows {
	const cellsAtOnce = 1 << 16
	r := &parquetRows{groups: file.RowGroups(), stride: max(16, cellsAtOnce/max(len(leaves), 1))}
	for _, leaf := range leaves {
		var column *parquetColumn
		if leaf != nil {
			column = &parquetColumn{index: leaf.Index(), spell: spellerFor(leaf.Type())}
		}
		r.columns = append(r.columns, column)
	}
	return r
}

// stretch is some rows, by column.
type stretch struct {
	rows    int
	columns [][]string
}

func (s stretch) each(visit func(cells []string)) {
	cells := make([]string, len(s.columns))
	for row := range s.rows {
		for i, column := range s.columns {
			if column != nil {
				cells[i] = column[row]
			}
		}
		visit(cells)
	}
}

// next returns the next stretch, which has no rows at the end of the file.
func (r *parquetRows) next() (s stretch, err error) {
	defer recoverParquet(&err)
	for r.left <= 0 {
		if r.close(); len(r.groups) == 0 {
			return s, nil
		}
		for _, column := range r.columns {
			if column != nil {
				column.pages = r.groups[0].ColumnChunks()[column.index].Pages()
			}
		}
		r.left, r.groups = r.groups[0].NumRows(), r.groups[1:]
	}
	s = stretch{rows: int(min(r.left, int64(r.stride))), columns: make([][]string, len(r.columns))}
	r.left -= int64(s.rows)
	for i, column := range r.columns {
		if column != nil {
			if s.columns[i], err = column.read(s.rows); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (r *parquetRows) close() {
	for _, column := range r.columns {
		if column != nil && column.pages != nil {
			parquet.Release(column.page)
			_ = column.pages.Close()
			*column = parquetColumn{index: column.index, spell: column.spell}
		}
	}
}

// parquetColumn is the reading of one column of one row group.
type parquetColumn struct {
	index int
	spell speller
	pages parquet.Pages

	page   parquet.Page
	left   int // rows in the page
	values parquet.ValueReader
	buffer []parquet.Value
	text   []byte // cells are views of it, so it is only ever appended to
}

func (c *parquetColumn) read(rows int) ([]string, error) {
	cells := make([]string, rows)
	for rest := cells; len(rest) > 0; {
		if c.left == 0 {
			if err := c.turnPage(); err != nil {
				return nil, err
			}
			continue
		}
		n := min(c.left, len(rest), 1024)
		if c.buffer == nil {
			c.buffer = make([]parquet.Value, 1024)
		}
		n, err := c.values.ReadValues(c.buffer[:n])
		if n == 0 {
			return nil, errors.Join(errShortColumn, err)
		}
		for i, value := range c.buffer[:n] {
			if !value.IsNull() {
				rest[i] = c.cell(value)
			}
		}
		c.left, rest = c.left-n, rest[n:]
	}
	return cells, nil
}

func (c *parquetColumn) turnPage() (err error) {
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
		return errShortColumn
	} else if err != nil {
		return err
	}
	c.left, c.values = int(c.page.NumValues()), c.page.Values()
	return nil
}

func (c *parquetColumn) cell(value parquet.Value) string {
	const room, piece = 64, 32 << 10
	if cap(c.text)-len(c.text) < room {
		c.text = make([]byte, 0, piece)
	}
	c.text = c.spell(c.text[len(c.text):], value)
	return view(c.text)
}

// speller appends a value as the text that a CSV file would have for it.
type speller func(dst []byte, v parquet.Value) []byte

func spellerFor(t parquet.Type) speller {
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.TimestampType:
			perSecond := int64(time.Second / l.Unit.Value.Duration())
			return func(dst []byte, v parquet.Value) []byte {
				return spellTime(dst, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond), l.IsAdjustedToUTC)
			}
		case *format.DateType:
			return func(dst []byte, v parquet.Value) []byte {
				return time.Unix(int64(v.Int32())*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
			}
		case *format.TimeType:
			return func(dst []byte, v parquet.Value) []byte {
				return time.Unix(0, integer(v)*int64(l.Unit.Value.Duration())).UTC().AppendFormat(dst, "15:04:05.999999999")
			}
		case *format.DecimalType:
			return func(dst []byte, v parquet.Value) []byte { return spellDecimal(dst, v, int(l.Scale)) }
		case *format.UUIDType:
			return func(dst []byte, v parquet.Value) []byte {
				id := v.ByteArray()
				return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
			}
		case *format.IntType:
			if !l.IsSigned {
				return func(dst []byte, v parquet.Value) []byte {
					return strconv.AppendUint(dst, uint64(integer(v))&(math.MaxUint64>>(64-l.BitWidth)), 10)
				}
			}
		}
	}
	return spellPlain
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func spellPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Int96: // Spark's timestamps: nanoseconds within a Julian day
		const julian1970 = 2_440_588
		raw := v.ByteArray()
		return spellTime(dst, (int64(binary.LittleEndian.Uint32(raw[8:]))-julian1970)*86400, int64(binary.LittleEndian.Uint64(raw)), true)
	case parquet.Float:
		return spellFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return spellFloat(dst, v.Double(), 64)
	}
	return append(dst, v.ByteArray()...)
}

func spellFloat(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) { // pandas' way to write nothing
		return dst
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

func spellTime(dst []byte, seconds, nanos int64, utc bool) []byte {
	dst = time.Unix(seconds, nanos).UTC().AppendFormat(dst, time.RFC3339Nano)
	if !utc {
		dst = dst[:len(dst)-len("Z")]
	}
	return dst
}

func spellDecimal(dst []byte, v parquet.Value, scale int) []byte {
	const mostDigits = 76 // of the widest decimals that any writer has
	var digits string
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		digits = strconv.FormatInt(integer(v), 10)
	} else if raw := v.ByteArray(); len(raw) > 0 && len(raw) <= 32 { // big-endian two's complement
		n := new(big.Int).SetBytes(raw)
		if raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		digits = n.String()
	}
	if digits == "" || scale <= 0 || scale > mostDigits {
		return append(dst, digits...)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}
