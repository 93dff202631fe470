package archive

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

var errShortColumn = errors.New("a column has fewer values than there are rows")

const cellsAtOnce = 1 << 16

// strideOf returns how many rows of so many columns make a stretch.
func strideOf(columns int) int { return max(16, cellsAtOnce/max(columns, 1)) }

// parquetRows reads the columns of any Parquet file as text, a stretch of rows at a time.
type parquetRows struct {
	file    parquetFile
	group   int   // the next to open
	left    int64 // rows in the present group
	columns []*parquetColumn
	stride  int
}

// newParquetRows reads the given leaves. The cells of one that is nil are empty.
func newParquetRows(file parquetFile, leaves []*parquet.Column) *parquetRows {
	r := &parquetRows{file: file}
	read := 0
	for _, leaf := range leaves {
		var column *parquetColumn
		if leaf != nil {
			column = &parquetColumn{index: leaf.Index(), present: byte(leaf.MaxDefinitionLevel()), spell: spellerFor(leaf.Type())}
			read++
		}
		r.columns = append(r.columns, column)
	}
	r.stride = strideOf(read)
	return r
}

// stretch is some rows, by column.
type stretch struct {
	rows    int
	columns [][]string
}

func (s stretch) each(visit func(cells []string)) {
	cells := make([]string, len(s.columns))
	var read []int
	for i, column := range s.columns {
		if column != nil {
			read = append(read, i)
		}
	}
	for row := range s.rows {
		for _, i := range read {
			cells[i] = s.columns[i][row]
		}
		visit(cells)
	}
}

// next returns the next stretch, which has no rows at the end of the file.
func (r *parquetRows) next() (s stretch, err error) {
	defer recoverParquet(&err)
	for r.left <= 0 {
		if r.close(); r.group == len(r.file.RowGroups()) {
			return s, nil
		}
		for _, column := range r.columns {
			if column != nil {
				if column.pages, err = r.file.pages(r.group, column.index); err != nil {
					return s, err
				}
			}
		}
		r.left, r.group = r.file.RowGroups()[r.group].NumRows(), r.group+1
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

// keepOnly stops reading the other columns, whose cells are empty from here on.
func (r *parquetRows) keepOnly(wanted []bool) {
	for i, column := range r.columns {
		if !wanted[i] {
			column.close()
			r.columns[i] = nil
		}
	}
}

func (r *parquetRows) close() {
	for _, column := range r.columns {
		column.close()
	}
}

// parquetColumn is the reading of one column of one row group.
type parquetColumn struct {
	index   int
	present byte // the definition level of a row that is not null
	spell   speller
	pages   parquet.Pages
	words   []string // the dictionary, each word spelled when it is first met

	page   parquet.Page
	left   int // rows in the page
	levels []byte
	codes  []int32             // if the page has a dictionary
	values parquet.ValueReader // if it has not

	buffer []parquet.Value
	text   []byte // cells are views of it, so it is only ever appended to
}

func (c *parquetColumn) close() {
	if c != nil && c.pages != nil {
		parquet.Release(c.page)
		_ = c.pages.Close()
		*c = parquetColumn{index: c.index, present: c.present, spell: c.spell, buffer: c.buffer}
	}
}

func (c *parquetColumn) read(rows int) (cells []string, err error) {
	cells = make([]string, rows)
	for rest := cells; len(rest) > 0 && err == nil; {
		n := min(c.left, len(rest))
		switch {
		case n == 0:
			err = c.turnPage()
		case c.values == nil:
			c.lookUp(rest[:n])
		default:
			n, err = c.spellOut(rest[:n])
		}
		c.left, rest = c.left-n, rest[n:]
	}
	return cells, err
}

func (c *parquetColumn) turnPage() (err error) {
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
		return errShortColumn
	} else if err != nil {
		return err
	}
	c.left, c.levels, c.values = int(c.page.NumValues()), c.page.DefinitionLevels(), nil
	if dictionary := c.page.Dictionary(); dictionary == nil || c.page.NumNulls() == c.page.NumValues() {
		c.values = c.page.Values()
	} else {
		data := c.page.Data()
		if c.codes = data.Int32(); c.words == nil {
			c.words = make([]string, dictionary.Len())
		}
	}
	return nil
}

func (c *parquetColumn) lookUp(cells []string) {
	used := 0
	for i := range cells {
		if c.present > 0 && c.levels[i] < c.present {
			continue
		}
		code := c.codes[used]
		if used++; c.words[code] == "" {
			c.words[code] = c.cell(c.page.Dictionary().Index(code))
		}
		cells[i] = c.words[code]
	}
	if c.codes = c.codes[used:]; c.present > 0 {
		c.levels = c.levels[len(cells):]
	}
}

func (c *parquetColumn) spellOut(cells []string) (int, error) {
	if c.buffer == nil {
		c.buffer = make([]parquet.Value, 256)
	}
	n, err := c.values.ReadValues(c.buffer[:min(len(cells), len(c.buffer))])
	if n == 0 {
		return 0, errors.Join(errShortColumn, err)
	}
	for i, value := range c.buffer[:n] {
		if !value.IsNull() {
			cells[i] = c.cell(value)
		}
	}
	return n, nil
}

func (c *parquetColumn) cell(value parquet.Value) string {
	const room, piece = 64, 8 << 10
	if cap(c.text)-len(c.text) < room {
		c.text = make([]byte, 0, piece)
	}
	c.text = c.spell(c.text[len(c.text):], value)
	return view(c.text)
}
