package synth

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Meter measures a supply that a channel's uses draw on. Its amounts are for an hour, in the unit
// that the channel's name gives.
type Meter struct {
	Interval time.Duration // it must divide a day
	Base     float64       // what is always on
	Draw     float64       // what a use adds while it lasts
	Winter   float64       // the share by which everything is more in mid-January, and less in July
}

// readings returns a row for each interval of the dates.
func (m *Meter) readings(log *timeline.Log, name string, uses []opening, dates timeline.Dates, clock clock, random *rand.Rand) []row {
	first, end := clock.instant(dates.From.Midnight()), clock.instant((dates.To + 1).Midnight())
	interval := int64(m.Interval.Seconds())
	busy := make([]int64, (end-first)/interval) // the seconds of use in each interval
	for _, use := range uses {
		from := clock.instant(use.at) - first
		for i := max(from/interval, 0); i < int64(len(busy)) && i*interval < from+use.seconds; i++ {
			busy[i] += min(from+use.seconds, (i+1)*interval) - max(from, i*interval)
		}
	}
	rows, channel := make([]row, len(busy)), uint16(log.Channels.Code(name))
	for i, seconds := range busy {
		at := first + int64(i)*interval
		sinceMidwinter := float64(time.Unix(at, 0).UTC().YearDay()-15) / 365
		season := 1 + m.Winter*math.Cos(2*math.Pi*sinceMidwinter)
		amount := season * (m.Base*float64(interval)*(0.7+0.6*random.Float64()) + m.Draw*float64(seconds)) / 3600
		rows[i] = row{at, channel, log.Values.Code(strconv.FormatFloat(amount, 'f', 3, 64))}
	}
	return rows
}
