package export

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/kernels/timeline"
)

// encoder writes one table, whose first column is the household.
type encoder interface {
	write(household string, rows [][]table.Cell) error
	close() error
}

// csvEncoder quotes all text, which encoding/csv cannot: null then differs from empty text, and no
// separator that a spreadsheet guesses can split a name.
type csvEncoder struct {
	out     io.Writer
	columns []table.Column
	lines   []byte
}

func newCSVEncoder(out io.Writer, columns []table.Column) *csvEncoder {
	e := &csvEncoder{out: out, columns: columns}
	for _, c := range columns {
		e.lines = append(append(e.lines, c.Name...), ',')
	}
	e.lines[len(e.lines)-1] = '\n'
	return e
}

func (e *csvEncoder) write(household string, rows [][]table.Cell) error {
	line, name := e.lines, appendText(nil, household)
	for _, row := range rows {
		line = append(line, name...)
		for i, cell := range row {
			if line = append(line, ','); !cell.Valid {
				continue
			}
			switch e.columns[i+1].Type {
			case table.Text:
				line = appendText(line, cell.Text)
			case table.Integer:
				line = strconv.AppendInt(line, cell.Integer, 10)
			case table.Number:
				line = strconv.AppendFloat(line, cell.Number, 'f', -1, 64)
			case table.Date:
				line, _ = timeline.Date(cell.Integer).AppendText(line) // never fails
			case table.Time:
				line = time.UnixMicro(cell.Integer).UTC().AppendFormat(line, time.RFC3339Nano)
			}
		}
		line = append(line, '\n')
	}
	e.lines = line[:0]
	_, err := e.out.Write(line)
	return err
}

func (e *csvEncoder) close() error { return nil }

func appendText(line []byte, text string) []byte {
	return append(append(append(line, '"'), strings.ReplaceAll(table.Inert(text), `"`, `""`)...), '"')
}

// rowGroupBytes bounds what a Parquet writer holds in memory: its dictionaries of text as they are,
// and a few bytes for each compressed cell.
const (
	rowGroupBytes = 4 << 20
	cellBytes     = 2
)

// parquetEncoder writes column by column, which spares taking each row apart.
type parquetEncoder struct {
	writer  *parquet.GenericWriter[any]
	columns []table.Column
	values  []parquet.Value
	held    int
}

// orderedGroup keeps the columns in their order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquetEncoder(out io.Writer, name string, columns []table.Column) *parquetEncoder {
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		var node parquet.Node
		switch c.Type {
		case table.Text:
			node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		case table.Integer:
			node = parquet.Int(64)
		case table.Number:
			node = parquet.Leaf(parquet.DoubleType)
		case table.Date:
			node = parquet.Date()
		case table.Time:
			node = parquet.Timestamp(parquet.Microsecond)
		}
		root.Group[c.Name] = parquet.Optional(node)
		root.fields = append(root.fields, parquet.Group{c.Name: root.Group[c.Name]}.Fields()[0])
	}
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema(name, root), parquet.Compression(&parquet.Zstd))
	return &parquetEncoder{writer: writer, columns: columns}
}

func (e *parquetEncoder) write(household string, rows [][]table.Cell) error {
	if len(rows) == 0 {
		return nil
	}
	e.values = slices.Grow(e.values[:0], len(rows))[:len(rows)]
	name := table.OfText(household)
	for c, column := range e.writer.ColumnWriters() {
		kind := e.columns[c].Type
		for i, row := range rows {
			switch {
			case i > 0 && (c == 0 || kind == table.Text && row[c-1] == rows[i-1][c-1]):
				e.values[i] = e.values[i-1] // text is the slowest to convert, and comes in runs
			case c == 0:
				e.values[i] = parquetValue(&name, kind, c)
				e.held += len(household)
			default:
				e.values[i] = parquetValue(&row[c-1], kind, c)
				e.held += len(row[c-1].Text)
			}
		}
		if _, err := column.WriteRowValues(e.values); err != nil {
			return err
		}
	}
	if e.held += len(rows) * len(e.columns) * cellBytes; e.held < rowGroupBytes {
		return nil
	}
	e.held = 0
	return e.writer.Flush()
}

func parquetValue(cell *table.Cell, kind table.Type, column int) parquet.Value {
	switch {
	case !cell.Valid:
		return parquet.NullValue().Level(0, 0, column)
	case kind == table.Text:
		return parquet.ValueOf(cell.Text).Level(0, 1, column)
	case kind == table.Number:
		return parquet.DoubleValue(cell.Number).Level(0, 1, column)
	case kind == table.Date:
		return parquet.Int32Value(int32(cell.Integer)).Level(0, 1, column)
	}
	return parquet.Int64Value(cell.Integer).Level(0, 1, column)
}

func (e *parquetEncoder) close() error { return e.writer.Close() }
