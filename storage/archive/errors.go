package archive

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// ErrNoHousehold means that a file does not name its household and [Options] did not either.
var ErrNoHousehold = errors.New("no column names the household: give --household NAME or --map household=COLUMN")

var errNotUTF8 = errors.New(`the text is not UTF-8: save the file as "CSV UTF-8", or convert it with iconv`)

// ContentError is a fault in what a file holds. Reading the same bytes again gives the same error,
// so it is never worth a retry. Failures to fetch the bytes are not ContentErrors.
type ContentError struct {
	File string
	Line int64 // from 1; a Parquet file's row; 0 if the fault is in the file as a whole
	Err  error
}

func (e *ContentError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", printable(e.File), e.Err)
	}
	return fmt.Sprintf("%s, line %d: %v", printable(e.File), e.Line, e.Err)
}

func (e *ContentError) Unwrap() error { return e.Err }

// printable quotes a file's name if it could steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
