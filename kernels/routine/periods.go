package routine

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// span is a run of slots or hours, without the one at to. It goes past the day's end if it crosses it.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// habit is a time of day at which some days are active.
type habit struct {
	span
	probability float32 // that a day has a use in it, or more than its usual amount
	perHour     float32
	timesUsual  float32 // its rate over that of the whole day
}

const (
	// halfLife is the age in days at which a day counts half in a description.
	halfLife = 45
	// A period has aboveUsual times the day's mean rate, and aboveZ standard errors across days to spare.
	aboveUsual, aboveZ = 1.3, 1.6
	// It must also be clearly above the mean rate itself, which matters if there are few days. A
	// sensor's period is chosen from many more spans than a meter's.
	meterZ, sensorZ = 3, 4.3
	// shortestPeak is the fewest slots that a meter's period is judged over. Shorter peaks are
	// mostly timers and thermostats, and seldom last.
	shortestPeak = 75 / slotMinutes
	// Two peaks are two periods if use drops to saddleShare of the lower between them, by saddleZ
	// standard errors.
	saddleShare, saddleZ = 0.7, 1.5
	// leastProbability is how often a habit must happen, unless none happens twice as often.
	leastProbability = 0.2
	// mostPeriods is as many as a person will read.
	mostPeriods = 6
)

// meanDay is the weighted mean of some days.
type meanDay struct {
	some    []int
	weights []float32 // by day; they add up to 1
	noise   float32   // the variance of the mean, as a share of one day's
	rate    [slots]float32
	usual   float32 // the mean of rate
}

// meanDay weighs recent days most. The result is valid until the next call.
func (d *days) meanDay(some []int) *meanDay {
	m, halfLife := &d.mean, d.halfLife()
	m.some, m.weights = some, f32.Zeros(m.weights, d.slots.Stride)
	for _, day := range some {
		m.weights[day] = f32.Halving(float32(d.dates[some[len(some)-1]]-d.dates[day]), halfLife)
	}
	f32.Scale(m.weights, f32.Divide(1, f32.Sum(m.weights)))
	m.noise = f32.Dot(m.weights, m.weights)
	lanes.Dots(m.rate[:], d.slots, m.weights)
	m.usual = f32.Mean(m.rate[:])
	return m
}

// halfLife is shorter while the heating is coming on: what stood out before is lost in it.
func (d *days) halfLife() float32 {
	const latest, rise, quickly = 10, 1.25, 14
	n := len(d.dates)
	if d.mayHeat && n > 2*latest && f32.Median(d.totals[n-latest:n]) > rise*f32.Median(d.totals[max(0, n-halfLife):n-latest]) {
		return quickly
	}
	return halfLife
}

// habits returns the times at which some days are active, in the order of the day.
func (d *days) habits(some []int) []habit { return d.habitsOf(d.meanDay(some)) }

func (d *days) habitsOf(m *meanDay) (found []habit) {
	noise := d.hourlyNoise(m)
	if !d.metered && !hoursDiffer(m, &noise) {
		return nil
	}
	var likeliest float32
	for _, hill := range hillsOf(m, &noise) {
		s := span{d.onGrain(hill.from*binSlots + 1), d.onGrain(hill.to*binSlots + 1)}
		if s.len() == 0 {
			continue
		}
		// The edges are where use has come a quarter of the way to the peak, but an hour that has
		// twice the usual use is never left out.
		level := min(max(hill.height/4, aboveUsual*m.usual), 2*m.usual)
		if h, ok := d.habitIn(greatestRun(m.rate[:], s, level), m); ok {
			found, likeliest = append(found, h), max(likeliest, h.probability)
		}
	}
	found = slices.DeleteFunc(found, func(h habit) bool { return h.probability < min(leastProbability, likeliest/2) })
	excess := func(h habit) float32 { return (h.timesUsual - 1) * float32(h.len()) }
	slices.SortStableFunc(found, func(a, b habit) int { return cmp.Compare(excess(b), excess(a)) })
	found = found[:min(len(found), mostPeriods)]
	slices.SortFunc(found, func(a, b habit) int { return a.from - b.from })
	return found
}

// hoursDiffer is an analysis of variance of a mean day's hours. Among all the spans of an even day,
// a search would find one that looks like a habit.
func hoursDiffer(m *meanDay, noise *[hours]float32) bool {
	const oneInAThousand = 2.2 // of the F distribution with 23 and many degrees of freedom
	var squares float32
	for hour := range slices.Chunk(m.rate[:], hourSlots) {
		squares += f32.Square(f32.Sum(hour) - float32(hourSlots*m.usual))
	}
	return squares/(hours-1) > oneInAThousand*f32.Mean(noise[:])
}

// onGrain rounds a slot to where a reading begins.
func (d *days) onGrain(slot int) int { return (slot + d.grain/2) / d.grain * d.grain }

// habitIn measures a span, and reports whether it is a habit.
func (d *days) habitIn(s span, m *meanDay) (h habit, ok bool) {
	s = s.withinADay()
	inside, usual := d.sumOver(s), float32(m.usual*float32(s.len()))
	activeDays := 0
	for _, day := range m.some {
		// A sensor's day is active with one use, and a meter's with more than its usual amount.
		active := min(1, inside[day]/d.oneUse)
		if d.metered {
			if active = 0; inside[day] > usual {
				active = 1
			}
		}
		h.probability += float32(m.weights[day] * active)
		activeDays += int(active + 0.5)
	}
	h.span, h.timesUsual = s, f32.Divide(f32.Dot(m.weights, inside), usual)
	h.perHour = h.timesUsual * m.usual * hourSlots

	if least := shortestPeak / d.grain * d.grain; d.metered && s.len() < least {
		from := d.onGrain(s.from + slots - (least-s.len())/2)
		s = span{from, from + least}.withinADay()
	}
	return h, activeDays >= leastKindDays && d.isClearlyBusy(s, m)
}

// withinADay returns the span that begins within the day.
func (s span) withinADay() span {
	days := s.from / slots * slots
	return span{s.from - days, s.to - days}
}

// isClearlyBusy reports whether a span has more than its share of each day's use, beyond chance.
func (d *days) isClearlyBusy(s span, m *meanDay) bool {
	inside, share := d.sumOver(s), f32.Ratio(s.len(), slots)
	var mean, squares float32
	for _, day := range m.some {
		excess := inside[day] - float32(share*d.totals[day])
		mean += float32(m.weights[day] * excess)
		squares += float32(m.weights[day] * f32.Square(excess))
	}
	standardError := f32.Sqrt((squares - f32.Square(mean)) * m.noise / max(1-m.noise, 0.1))
	needed := float32((aboveUsual - 1) * m.usual * float32(s.len()))
	clearly := float32(meterZ)
	if !d.metered {
		// Counts vary more the higher they are, so they are compared by their roots.
		usual := float32(m.usual * float32(s.len()))
		clearly = sensorZ * (1 + f32.Sqrt(f32.Divide(usual, usual+mean))) / 2
	}
	return mean >= max(needed+float32(aboveZ*standardError), clearly*standardError)
}

// sumOver returns each day's use in a span of slots, in scratch space.
func (d *days) sumOver(s span) []float32 {
	d.scratch = f32.Zeros(d.scratch, d.slots.Stride)
	lanes.WeightedSum(d.scratch, d.slots.Slice(s.from, min(s.to, slots)), allOnes[:])
	lanes.AddWeightedSum(d.scratch, d.slots.Slice(0, max(0, s.to-slots)), allOnes[:])
	return d.scratch
}

// hill is a peak of a smoothed mean day with the valleys on either side, in bins that run on past
// the day's end.
type hill struct {
	from, to int
	height   float32 // a rate for each slot
	peak     int
}

// hillsOf returns the peaks that are above the usual rate and stand clear of each other.
func hillsOf(m *meanDay, noise *[hours]float32) []hill {
	var rate [Bins]float32
	for b := range rate {
		rate[b] = f32.Mean(m.rate[b*binSlots:][:binSlots])
	}
	f32.Blur(rate[:], 4) // over about an hour
	at := func(bin int) float32 { return rate[bin%Bins] }
	lowest := slices.Index(rate[:], slices.Min(rate[:]))
	hills := make([]hill, 0, hours)
	for b := lowest; b < lowest+Bins; {
		h := hill{from: b}
		for b < lowest+Bins && at(b+1) >= at(b) {
			b++
		}
		h.peak, h.height = b, at(b)
		for b < lowest+Bins && at(b+1) <= at(b) {
			b++
		}
		h.to = b
		hills = append(hills, h)
	}

	for len(hills) > 1 {
		weakest, least := -1, float32(1)
		for i := range hills[1:] {
			lower := hills[i]
			if hills[i+1].height < lower.height {
				lower = hills[i+1]
			}
			saddle := hills[i].to
			drop := lower.height - at(saddle)
			standardError := f32.Sqrt(noise[lower.peak%Bins/hourBins]+noise[saddle%Bins/hourBins]) / hourSlots
			clear := min(f32.Divide(drop, (1-saddleShare)*lower.height), drop/max(saddleZ*standardError, 1e-12))
			// Peaks that the usual rate parts are never one period.
			if clear < least && (at(saddle) > m.usual || lower.height < aboveUsual*m.usual) {
				weakest, least = i, clear
			}
		}
		if weakest < 0 {
			break
		}
		left, right := &hills[weakest], hills[weakest+1]
		if left.to = right.to; right.height > left.height {
			left.peak, left.height = right.peak, right.height
		}
		hills = slices.Delete(hills, weakest+1, weakest+2)
	}
	return slices.DeleteFunc(hills, func(h hill) bool { return h.height <= m.usual })
}

// hourlyNoise returns the variance of each hour of a mean day.
func (d *days) hourlyNoise(m *meanDay) (noise [hours]float32) {
	d.cells.Reshape(hours, len(d.dates))
	for h := range hours {
		mean := f32.Sum(m.rate[h*hourSlots:][:hourSlots])
		lanes.SquaredDistances(d.cells.Row(h), d.hourly.Slice(h, h+1), []float32{mean})
	}
	lanes.Dots(noise[:], d.cells, m.weights)
	f32.Scale(noise[:], m.noise)
	return noise
}

// greatestRun returns the part of a span in which values, which lie in a ring, most exceed a level.
func greatestRun(values []float32, within span, level float32) span {
	best, from := span{within.from, within.from + 1}, within.from
	var sum, most float32
	for i := within.from; i < within.to; i++ {
		if sum += values[i%len(values)] - level; sum <= 0 {
			sum, from = 0, i+1
		} else if sum > most {
			most, best = sum, span{from, i + 1}
		}
	}
	return best
}

// periods gives habits their clock times.
func (d *days) periods(habits []habit) []Period {
	periods := make([]Period, len(habits))
	for i, h := range habits {
		periods[i] = Period{Start: d.clock(h.from), End: d.clock(h.to), Probability: rounded(h.probability)}
		if d.metered {
			periods[i].AmountPerHour, periods[i].TimesUsual = roundedAmount(h.perHour), rounded(h.timesUsual)
		}
	}
	return periods
}
