package archive

import (
	"errors"
	"fmt"
)

// ErrNoHousehold means that a file does not name its household and [Options] did not either.
var ErrNoHousehold = errors.New("no column names the household: give --household NAME or --map household=COLUMN")

// ContentError is a fault in what a file holds. Reading the same bytes again gives the same error,
// so it is never worth a retry. Failures to fetch the bytes are not ContentErrors.
type ContentError struct {
	File string
	Line int64 // from 1; a Parquet file's row; 0 if the fault is in the file as a whole
	Err  error
}

func (e *ContentError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s, line %d: %v", e.File, e.Line, e.Err)
}

func (e *ContentError) Unwrap() error { return e.Err }
