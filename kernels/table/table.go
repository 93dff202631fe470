// Package table is the flat form in which an analysis offers its result to a warehouse.
package table

import (
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Type is what a column holds.
type Type uint8

// The types of column.
const (
	Text Type = iota
	Integer
	Number
	Date
	Time
)

// Column is one field of a table.
type Column struct {
	Name string
	Type Type
}

// Table is one household's rows. The exporter adds the household column.
type Table struct {
	Name    string
	Columns []Column
	Rows    [][]Cell
}

// Add appends a row with one cell for each column.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Cell is one value, in the field that its column's type names. The zero Cell is null.
type Cell struct {
	Valid   bool
	Text    string
	Integer int64 // also a Date, in days since 1970, and a Time, in microseconds since 1970 UTC
	Number  float64
}

// OfText returns a cell for a Text column.
func OfText(s string) Cell { return Cell{Valid: true, Text: s} }

// OfInteger returns a cell for an Integer column.
func OfInteger(n int) Cell { return Cell{Valid: true, Integer: int64(n)} }

// OfNumber returns a cell for a Number column.
func OfNumber(x float64) Cell { return Cell{Valid: true, Number: x} }

// OfDate returns a cell for a Date column.
func OfDate(d timeline.Date) Cell { return Cell{Valid: true, Integer: int64(d)} }

// OfTime returns a cell for a Time column.
func OfTime(t time.Time) Cell { return Cell{Valid: true, Integer: t.UnixMicro()} }

// Inert puts an apostrophe before text that a spreadsheet would run as a formula. Text that starts
// with an apostrophe gets one too, so that dropping the first always gives the original.
func Inert(text string) string {
	if start := strings.TrimLeft(text, " "); start != "" && strings.IndexByte("=+-@\t\r\n'", start[0]) >= 0 {
		return "'" + text
	}
	return text
}
