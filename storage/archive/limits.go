package archive

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/kernels/timeline"
)

// MaxEvents is the most events that one household can have.
const MaxEvents = 50_000_000

// The limits on a file. docs/input.md states them.
const (
	maxLineBytes = 1 << 20
	maxJSONDepth = 64
	maxColumns   = 2 * timeline.MaxChannels

	// Event logs shrink 5 to 100 times. One row over and over shrinks 300 times under gzip, and
	// thousands of times under zstd.
	maxGzipExpansion = 200
	maxZstdExpansion = 1000
	freeExpansion    = 32 << 20 // bytes that any file may grow to
	maxZstdWindow    = 128 << 20
	maxParquetPage   = 256 << 20
	maxParquetValues = 32 << 20 // in a page
)

var (
	errLongLine  = fmt.Errorf("a line or JSON record is longer than the limit of %s", humanize.IBytes(maxLineBytes))
	errDeepJSON  = fmt.Errorf("JSON is nested deeper than the limit of %d levels", maxJSONDepth)
	errLargePage = fmt.Errorf("a Parquet page is over the limit of %s or %s values",
		humanize.IBytes(maxParquetPage), humanize.Comma(maxParquetValues))
	errManyColumns = fmt.Errorf("the table is over the limit of %d channels or %d columns", timeline.MaxChannels, maxColumns)
)

func tooExpanded(times int64) error {
	return fmt.Errorf("the decompressed size is over the limit of %s plus %d times the compressed size; if the file is sound, unpack it first",
		humanize.IBytes(freeExpansion), times)
}

// checkSize reports a household that is over a limit.
func checkSize(household string, events, channels int) error {
	switch {
	case channels > timeline.MaxChannels:
		return fmt.Errorf("household %q has more than the limit of %d channels; if the wrong column was taken for the channel, give --map channel=COLUMN",
			household, timeline.MaxChannels)
	case events > MaxEvents:
		return fmt.Errorf("household %q has more than the limit of %s events", household, humanize.Comma(MaxEvents))
	}
	return nil
}

// spoolMemory is how much of a stream that must be read twice is held in memory, not in a file.
const spoolMemory = 16 << 20
