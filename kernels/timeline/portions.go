package timeline

import (
	"math"
	"slices"
)

// meterReader turns a gauge's rows into a meter's portions.
type meterReader struct {
	*gauge
	*Meter
	interval int64
	wall     *clock
}

// longestPortion keeps a portion's seconds within their type, whatever a file's times are.
const longestPortion = 366 * day

// mostAmount is beyond any home in any unit. A larger number is a logger's error code.
const mostAmount = 1e9

func (r *meterReader) add(from, to int64, amount float64) {
	if !(math.Abs(amount) < mostAmount) {
		return
	}
	r.Total += amount
	seconds := max(1, (min(to, from+longestPortion)/second)-from/second)
	r.Portions = append(r.Portions, Portion{r.wall.wall(from), int32(seconds), float32(amount)})
}

// readIntervals takes each row as the quantity of the interval that begins with it.
func (r *meterReader) readIntervals() {
	for i, at := range r.at {
		if x := r.number(i); x == x {
			r.add(at, at+r.lengthOf(i), x)
		}
	}
}

// lengthOf returns how long row i's interval is. A longer wait for the next row is a gap, unless
// the rows around it are all that far apart, as before a meter was replaced by a faster one.
func (r *meterReader) lengthOf(i int) int64 {
	wait := func(i int) int64 {
		if i < 0 || i+1 >= len(r.at) {
			return 0
		}
		return r.at[i+1] - r.at[i]
	}
	length := r.interval
	if end := r.endOf(i); end > r.at[i] {
		length = (end - r.at[i] + minute) / (5 * minute) * (5 * minute) // 00:00 to 00:29 is half an hour
		length = max(length, end-r.at[i])
	} else if wait(i) > length && (wait(i) == wait(i-1) || wait(i) == wait(i+1)) {
		length = wait(i)
	}
	if next := wait(i); next > 0 && next <= length+length/20 {
		return next
	}
	return length
}

// readPower takes each row as a rate that holds until the next row, or for an hour if that is late.
func (r *meterReader) readPower(wattsPerUnit float64) {
	longest := max(hour, 2*r.interval)
	for i, at := range r.at {
		x := r.number(i)
		if x != x || x == 0 && r.zeroIsOutage {
			continue
		}
		end := at + r.interval
		if i+1 < len(r.at) && r.at[i+1]-at <= longest {
			end = r.at[i+1]
		}
		r.add(at, end, float64(x*wattsPerUnit/1000*float64(end-at)/float64(hour)))
	}
}

// reading is a running meter's value at a time.
type reading struct {
	at    int64
	value float64
}

// readRunningTotal takes the increments from each reading to the next.
func (r *meterReader) readRunningTotal() {
	readings := r.believableReadings()
	longest := max(hour, 2*r.interval)
	largest, repeats := ordinaryIncrement(readings, longest)
	for i := 1; i < len(readings); i++ {
		from, to := readings[i-1], readings[i]
		amount := to.value - from.value
		if amount < 0 {
			// After a reset the meter counts from zero. Any other fall is a new meter or a correction.
			if to.value > 2*largest || to.value > from.value/2 {
				continue
			}
			amount = to.value
		}
		switch {
		case to.at-from.at <= longest || amount == 0:
			r.add(from.at, to.at, amount)
		case !repeats && amount <= largest:
			// This logger writes only changes, so nothing passed until just before the row.
			r.add(from.at, to.at-r.interval, 0)
			r.add(to.at-r.interval, to.at, amount)
		case amount < mostAmount:
			r.Total += amount // it passed during a gap, at times that are not known
		}
	}
}

// believableReadings leaves out each run of one value after which the meter carries on from where
// it was: a dropout to zero, or a spike.
func (r *meterReader) believableReadings() []reading {
	all := make([]reading, 0, len(r.at))
	for i, at := range r.at {
		if x := r.number(i); x == x {
			all = append(all, reading{at, x})
		}
	}
	kept := all[:0]
	for from, to := 0, 0; from < len(all); from = to {
		value := all[from].value
		for to < len(all) && all[to].value == value {
			to++
		}
		if len(kept) > 0 && to < len(all) {
			before, after := kept[len(kept)-1].value, all[to].value
			// A counter that is reset each day can pass its last value in one step, but not by chance only just.
			resumes := before <= after && (value > after || after-before < before-value)
			if resumes && (value < before || value > after) {
				continue
			}
		}
		kept = append(kept, all[from:to]...)
	}
	return kept
}

// ordinaryIncrement returns the most that passes between two readings that are not far apart,
// glitches aside, and whether the logger repeats a value that has not changed.
func ordinaryIncrement(readings []reading, longest int64) (largest float64, repeats bool) {
	var increments []float64
	unchanged := 0
	for i := 1; i < len(readings); i++ {
		if amount := readings[i].value - readings[i-1].value; amount == 0 {
			unchanged++
		} else if amount > 0 && readings[i].at-readings[i-1].at <= longest {
			increments = append(increments, amount)
		}
	}
	if len(increments) == 0 {
		return math.Inf(1), false
	}
	slices.Sort(increments)
	return increments[len(increments)*999/1000], 20*unchanged > len(readings)
}
