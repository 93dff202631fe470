package synth

import (
	"math"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// clock converts between wall-clock and Unix seconds. It remembers the zone's latest offset,
// because looking one up costs more than drawing a use.
type clock struct {
	zone                *time.Location
	offset, from, until int64
}

func (c *clock) offsetAt(unix int64) int64 {
	if unix < c.from || unix >= c.until {
		t := time.Unix(unix, 0).In(c.zone)
		_, offset := t.Zone()
		c.offset, c.from, c.until = int64(offset), math.MinInt64, math.MaxInt64
		from, until := t.ZoneBounds()
		if !from.IsZero() {
			c.from = from.Unix()
		}
		if !until.IsZero() {
			c.until = until.Unix()
		}
	}
	return c.offset
}

// instant returns when the clock shows wall. A reading that daylight saving skips is taken an hour
// to one side.
func (c *clock) instant(wall timeline.Wall) int64 {
	guess := int64(wall) - c.offsetAt(int64(wall)-c.offset)
	return int64(wall) - c.offsetAt(guess)
}
