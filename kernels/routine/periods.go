package routine

import "slices"

// span is a run of slots, without the one at to. It goes past slots if it crosses the day's end.
type span struct{ from, to int }

func (s span) holds(slot uint16) bool {
	return s.from <= int(slot) && int(slot) < s.to || int(slot) < s.to-slots
}

func (s span) centre() int { return (s.from + s.to) / 2 }

// habit is a time of day at which some days are active.
type habit struct {
	span
	days, of int // it happened on so many of so many days
}

const (
	// A peak is a habit of its own if use drops to saddleShare of it on the way to any higher one,
	saddleShare = 0.68
	// if that drop is this many standard errors,
	saddleZ = 2
	// and if it stands this many above the day's background.
	backgroundZ = 2.8
	// A period is where use stands this far from the valleys beside it to its peak.
	edgeShare = 0.22
	// evenF is the variance ratio up to which the hours of a day may all be alike.
	evenF = 2.6
	// peakBlur smooths a rate over about an hour.
	peakBlur = 4
)

const (
	// A period of more than longSlots says little, so it is narrowed to its busier part.
	longSlots = 4 * hourSlots
	// leastProbability is how often a habit must happen, unless none happens twice as often.
	leastProbability = 0.2
	// mostPeriods is as many as a person will read.
	mostPeriods = 6
)

// standsOut reports whether some hours of the days are busier than others, beyond chance.
func (d *days) standsOut(some []int) bool {
	var means [hours]float32
	var within float32
	n := float32(len(some))
	for h := range means {
		var sum, squares float32
		row := d.features.Row(h)
		for _, day := range some {
			sum, squares = sum+row[day], squares+square(row[day])
		}
		means[h], within = sum/n, within+squares-square(sum)/n
	}
	var between float32
	overall := mean(means[:])
	for _, m := range means {
		between += square(m - overall)
	}
	// The last term is for a sensor that is equally busy all day and so has no variance at all.
	return between*n/(hours-1) > evenF*within/(hours*max(n-1, 1)) && between > hours*square(overall/50)
}

// habits returns the times at which some days are active, in the order of the day.
func (d *days) habits(some []int) []habit {
	fine := d.histogram(some)
	var rate [Bins]float32
	for b := range rate {
		rate[b] = fine[b*binSlots] + fine[b*binSlots+1] + fine[b*binSlots+2]
	}
	blur(rate[:], peakBlur)

	var found []habit
	best := 0
	for _, h := range hillsOf(&rate, d.burst()) {
		base := max(rate[h.from%Bins], rate[h.to%Bins])
		s := span{h.from*binSlots + 1, h.to*binSlots + 1}
		for share := float32(edgeShare); ; share += 0.15 {
			level := base + float32(share*(rate[h.peak%Bins]-base))
			if s = busiest(&fine, s, level/binSlots); s.to-s.from <= longSlots || share > 0.5 {
				break
			}
		}
		if s.from >= slots {
			s = span{s.from - slots, s.to - slots}
		}
		if n := d.countActive(some, s); n >= min(leastKindDays, len(some)-1) {
			found, best = append(found, habit{s, n, len(some)}), max(best, n)
		}
	}
	found = slices.DeleteFunc(found, func(h habit) bool { return ratio(h.days, h.of) < leastProbability && 2*h.days < best })
	slices.SortStableFunc(found, func(a, b habit) int { return b.days - a.days })
	found = found[:min(len(found), mostPeriods)]
	return inOrder(found)
}

func inOrder(habits []habit) []habit {
	slices.SortFunc(habits, func(a, b habit) int { return a.from - b.from })
	return habits
}

// hill is a peak of a smoothed rate with the valleys on either side, in bins that run on past the
// day's end.
type hill struct{ from, peak, to int }

// hillsOf returns the peaks that stand clear of their neighbours and of the background.
func hillsOf(rate *[Bins]float32, burst float32) []hill {
	at := func(bin int) float32 { return rate[bin%Bins] }
	lowest := slices.Index(rate[:], slices.Min(rate[:]))
	hills := make([]hill, 0, 24)
	for b := lowest; b < lowest+Bins; {
		h := hill{from: b}
		for b < lowest+Bins && at(b+1) >= at(b) {
			b++
		}
		h.peak = b
		for b < lowest+Bins && at(b+1) <= at(b) {
			b++
		}
		h.to = b
		hills = append(hills, h)
	}
	// A smoothed rate is a mean of about five counts, and the root of a count has a variance of 1/4.
	// A burst's uses rise and fall together, and so count as one.
	scale := 3.2 / sqrt(min(burst, 3))
	z := func(high, low float32) float32 { return (sqrt(high) - sqrt(low)) * scale }
	for len(hills) > 1 {
		weakest, least := -1, float32(1)
		for i := range hills[1:] {
			peak, saddle := min(at(hills[i].peak), at(hills[i+1].peak)), at(hills[i].to)
			if clear := min((1-saddle/peak)/(1-saddleShare), z(peak, saddle)/saddleZ); clear < least {
				weakest, least = i, clear
			}
		}
		if weakest < 0 {
			break
		}
		left, right := &hills[weakest], hills[weakest+1]
		if left.to = right.to; at(right.peak) > at(left.peak) {
			left.peak = right.peak
		}
		hills = slices.Delete(hills, weakest+1, weakest+2)
	}
	var byHour [hours]float32
	for h := range byHour {
		byHour[h] = mean(rate[h*hourBins:][:hourBins])
	}
	slices.Sort(byHour[:])
	background, top := byHour[hours/4], slices.Max(rate[:])
	return slices.DeleteFunc(hills, func(h hill) bool {
		return at(h.peak) < top && z(at(h.peak), background) < backgroundZ
	})
}

// busiest returns the part of a span in which the counts most exceed a level.
func busiest(counts *[slots]float32, within span, level float32) span {
	best, from := span{within.from, within.from + 1}, within.from
	var sum, most float32
	for slot := within.from; slot < within.to; slot++ {
		if sum += counts[slot%slots] - level; sum <= 0 {
			sum, from = 0, slot+1
		} else if sum > most {
			most, best = sum, span{from, slot + 1}
		}
	}
	return best
}

// countActive returns how many of the days have a use in a span.
func (d *days) countActive(some []int, s span) (n int) {
	for _, day := range some {
		for _, m := range d.of(day) {
			if s.holds(m.slot) {
				n++
				break
			}
		}
	}
	return n
}

// periods gives habits their clock times and probabilities.
func (d *days) periods(habits []habit) []Period {
	periods := make([]Period, len(habits))
	for i, h := range habits {
		periods[i] = Period{Start: d.clock(h.from), End: d.clock(h.to), Probability: rounded(ratio(h.days, h.of))}
	}
	return periods
}
