package routine

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// A day that moves by less than leastShift minutes has not changed, nor has one habit that moves
	// by less than leastOwnShift. A habit that moves by more than farthestShift slots is another one.
	leastShift, leastOwnShift = 30, 40
	farthestShift             = 150 / slotMinutes
	// shiftNoise is the least variance of a habit's time, in square minutes.
	shiftNoise = 25
	// latenessNoise is the least variance of a day's lateness.
	latenessNoise = 0.1
)

// shiftedCopies reports whether two kinds are one routine at different dates: one gives way to the
// other on the same weekdays, and it is either the other moved as a whole or has each habit near
// one of the other's.
func (m *miner) shiftedCopies(a, b []int) bool {
	s, rest := &m.series, a
	var weekdays [2][7]float32
	s.reset()
	for _, day := range union(a, b) {
		if w := m.days.weekdays[day]; len(rest) > 0 && rest[0] == day {
			s.add(day, 1)
			rest, weekdays[0][w] = rest[1:], weekdays[0][w]+ratio(1, len(a))
		} else {
			s.add(day, 0)
			weekdays[1][w] += ratio(1, len(b))
		}
	}
	var shared float32
	for w := range 7 {
		shared += min(weekdays[0][w], weekdays[1][w])
	}
	// The date must explain a good part of which kind a day is, and not just more than chance.
	if shared < 0.5 || bestStep(s.values, shareNoise).score() < max(successionScore, float32(min(len(s.values), enoughDays))/6) {
		return false
	}
	if lag, likeness := m.days.lag(a, b, span{0, slots}); abs(lag) >= leastShift && likeness > 0.8 {
		return true
	}
	near := func(some, others []habit) bool {
		return !slices.ContainsFunc(some, func(h habit) bool {
			return !slices.ContainsFunc(others, func(o habit) bool {
				return max(h.centre()-o.centre(), o.centre()-h.centre()) <= farthestShift
			})
		})
	}
	first, second := m.days.habits(a), m.days.habits(b)
	return near(first, second) && near(second, first)
}

// track follows one habit from day to day. Its values are the minute at which the habit happened.
type track struct {
	series
	kind   *kind
	window span
}

// between returns the part of the track from one day up to another.
func (t *track) between(from, to int) series {
	i, _ := slices.BinarySearch(t.days, from)
	j, _ := slices.BinarySearch(t.days, to)
	return series{t.days[i:j], t.values[i:j]}
}

// follow makes a track for each habit. It looks as far to either side as the habit may have moved.
func (m *miner) follow(kinds []*kind) []track {
	tracks := m.tracks[:0]
	m.kept = resized(m.kept, len(m.days.dates))
	for _, k := range kinds {
		for i, from := 0, 0; i < len(k.habits); i++ {
			w := k.habits[i].span
			if i+1 < len(k.habits) && k.habits[i+1].centre()-w.centre() <= farthestShift {
				i++ // perhaps one habit, before and after it moved
				w.to = k.habits[i].to
			}
			to := slots
			if i+1 < len(k.habits) {
				to = (w.to + k.habits[i+1].from) / 2
			}
			tracks = slices.Grow(tracks, 1)[:len(tracks)+1]
			t := &tracks[len(tracks)-1]
			t.kind, t.window = k, span{max(from, w.from-farthestShift), min(to, w.to+farthestShift)}
			t.reset()
			for _, day := range k.days {
				if marks := within(m.days.of(day), t.window); len(marks) > 0 {
					t.add(day, float32(marks[(len(marks)-1)/2].slot+marks[len(marks)/2].slot)*slotMinutes/2)
					m.kept[day]++
				}
			}
			from = to
		}
	}
	m.tracks = tracks
	return tracks
}

func within(marks []mark, s span) []mark {
	for len(marks) > 0 && int(marks[0].slot) < s.from {
		marks = marks[1:]
	}
	for len(marks) > 0 && int(marks[len(marks)-1].slot) >= s.to {
		marks = marks[:len(marks)-1]
	}
	return marks
}

// shifts finds where habits moved: first all of them together, then each alone. It leaves each
// kind with its habits at their present times.
func (m *miner) shifts(kinds []*kind) []Change {
	tracks := m.follow(kinds)
	changes := m.commonShifts(kinds, tracks)
	for _, k := range kinds {
		if now := k.current(); len(now) < len(k.days) {
			k.habits = m.days.habits(now)
		}
	}
	for i := range tracks {
		changes = append(changes, tracks[i].shifts(&m.days)...)
	}
	return changes
}

// shifts finds where one habit moved.
func (t *track) shifts(d *days) (changes []Change) {
	k, at := t.kind, bounds(t.values, shiftNoise, shiftScore)
	for i := 1; i < len(at)-1; i++ {
		part, cut := t.values[at[i-1]:at[i+1]], at[i]-at[i-1]
		if bestStep(part, shiftNoise).score() < shiftScore*persistence(part, cut) {
			continue
		}
		first, day, last := t.days[at[i-1]], t.days[at[i]], t.days[at[i+1]-1]
		before, after := daysBetween(k.days, first, day), daysBetween(k.days, day, last+1)
		// The median also moves when one of two habits in the window stops. The lag does not.
		minutes := median(part[cut:]) - median(part[:cut])
		lag, _ := d.lag(before, after, t.window)
		if abs(minutes+lag) < 2*leastOwnShift || abs(minutes) < leastShift || lag/minutes < 0.5 {
			continue
		}
		now := d.habitsIn(after, t.window)
		changes = append(changes, Change{
			Date: d.dates[day], Kind: Shifted, Routine: k.id, Minutes: wholeSlots((minutes + lag) / 2),
			Before: State{rounded(d.meanUses(before)), d.periods(d.habitsIn(before, t.window))},
			After:  State{rounded(d.meanUses(after)), d.periods(now)},
		})
		if len(now) > 0 && day > k.allMoved {
			k.habits = inOrder(append(slices.DeleteFunc(k.habits, func(h habit) bool { return h.in(t.window) }), now...))
		}
		k.since = max(k.since, day)
	}
	return changes
}

// lateness returns for each day how much more its uses look like late ones than like early ones,
// going by its kind's profile an hour or two to either side. Punctual habits weigh most.
func (m *miner) lateness(kinds []*kind) series {
	d, s := &m.days, &m.series
	m.late.Reshape(len(kinds), len(d.dates))
	var centres [mostKinds + 1]float32
	for k, own := range kinds {
		var rate, weights [Bins]float32
		m.sums = d.sumBins(&rate, own.days, m.sums)
		blur(rate[:], 2)
		floor := mean(rate[:]) + 1e-4
		for b := range weights {
			at := func(hour int) float32 { return rate[(b+Bins+hour*hourBins)%Bins] }
			weights[b] = ln((at(-1) + float32(at(-2)*0.2) + floor) / (at(1) + float32(at(2)*0.2) + floor))
		}
		lanes.WeightedSum(m.late.Row(k), d.bins, weights[:])
		centres[k] = dot(m.late.Row(k), m.sums) / float32(len(own.days))
	}
	s.reset()
	for day, kept := range m.kept {
		if kept > 0 {
			k := m.labels[day]
			s.add(day, m.late.Row(k)[day]-centres[k])
		}
	}
	return *s
}

// commonShifts finds where every habit moved by the same amount, and takes that out of the tracks.
func (m *miner) commonShifts(kinds []*kind, tracks []track) (changes []Change) {
	d, s := &m.days, m.lateness(kinds)
	at := bounds(s.values, latenessNoise, clockScore)
	for i := 1; i < len(at)-1; i++ {
		part := series{s.days[at[i-1]:at[i+1]], s.values[at[i-1]:at[i+1]]}
		first, day, end := part.days[0], s.days[at[i]], part.days[len(part.days)-1]+1
		minutes, ok := agreedShift(tracks, first, day, end)
		if !ok {
			continue
		}
		lag, _ := d.lag(part.days[:at[i]-at[i-1]], part.days[at[i]-at[i-1]:], span{0, slots})
		if abs(lag) < leastShift || lag/minutes < 0.5 {
			continue
		}
		contrast := d.contrast(part.days, at[i]-at[i-1])
		exact := bestStep(contrast.values, 1e-3)
		day = part.days[exact.at]
		c := Change{Date: d.dates[day], Kind: Shifted, Minutes: wholeSlots(lag)}
		if abs(lag-minutes) <= 20 { // then each corrects the other's chance error
			c.Minutes = wholeSlots((lag + minutes) / 2)
		}
		if date, where := d.clockChangeNear(contrast, exact, c.Minutes); where != "" {
			c.Date, c.Kind, c.Minutes = date, ClockShift, 60*cmp.Compare(c.Minutes, 0)
			c.Hint = "Clocks in " + where + " changed that day. " + zoneHint
			day, _ = slices.BinarySearch(d.dates, date)
		} else if bestStep(part.values, latenessNoise).score() < shiftScore {
			continue
		} else if len(kinds) == 1 {
			c.Routine = kinds[0].id
		}
		for _, t := range tracks {
			for later, j := t.between(day, len(d.dates)).values, 0; j < len(later); j++ {
				later[j] -= minutes
			}
			t.kind.since, t.kind.allMoved = day, day
		}
		main := m.commonest(kinds, part.days).days
		c.Before, c.After = d.state(daysBetween(main, first, day)), d.state(daysBetween(main, day, end))
		changes = append(changes, c)
	}
	return changes
}

// agreedShift returns the minutes by which the habits moved on a day, if they all moved alike.
func agreedShift(tracks []track, first, day, end int) (minutes float32, ok bool) {
	type move struct{ minutes, variance float32 }
	var moves []move
	var weights float32
	for _, t := range tracks {
		before, after := t.between(first, day).values, t.between(day, end).values
		if len(before) < 2 || len(after) < 2 {
			continue
		}
		var squares float32
		was, is := median(before), median(after)
		for i, v := range t.between(first, end).values {
			if i < len(before) {
				squares += square(v - was)
			} else {
				squares += square(v - is)
			}
		}
		variance := max(shiftNoise, squares/float32(len(before)+len(after)-2)) * (ratio(1, len(before)) + ratio(1, len(after)))
		moves = append(moves, move{is - was, variance})
		minutes, weights = minutes+(is-was)/variance, weights+1/variance
	}
	if len(moves) == 0 {
		return 0, false
	}
	minutes /= weights
	return minutes, abs(minutes) >= leastShift/2 && !slices.ContainsFunc(moves, func(m move) bool {
		return abs(m.minutes-minutes) > max(leastShift, 3.5*sqrt(m.variance))
	})
}

// habitsIn returns the habits of some days that lie in a window.
func (d *days) habitsIn(some []int, window span) []habit {
	return slices.DeleteFunc(d.habits(some), func(h habit) bool { return !h.in(window) })
}

func (h habit) in(window span) bool { return window.holds(uint16(h.centre() % slots)) }

// lag returns the minutes by which the uses in a window must move to turn some days most nearly
// into others, and how alike they then are, up to 1. Unlike a mean time, it is not pulled by the
// scattered uses around a habit.
func (d *days) lag(before, after []int, window span) (minutes, likeness float32) {
	was, is := d.shape(before, window), d.shape(after, window)
	var best float32
	for lag := -farthestShift; lag <= farthestShift; lag++ {
		cut := (lag + slots) % slots
		if overlap := dot(was[:slots-cut], is[cut:]) + dot(was[slots-cut:], is[:cut]); overlap > best {
			best, minutes = overlap, float32(lag*slotMinutes)
		}
	}
	return minutes, best / sqrt(max(dot(was[:], was[:])*dot(is[:], is[:]), 1e-9))
}

// shape returns the uses a day in each slot of a window, smoothed over about 20 minutes.
func (d *days) shape(some []int, window span) [slots]float32 {
	counts := d.histogram(some)
	clear(counts[:window.from])
	clear(counts[window.to:])
	blur(counts[:], 8)
	for slot := range counts {
		counts[slot] /= float32(max(len(some), 1))
	}
	return counts
}

// contrast returns how much more each of some days is like those from a cut on than like those
// before it. That places a shift more exactly than mean times do, since punctual habits weigh most.
func (d *days) contrast(some []int, cut int) series {
	was, is := d.shape(some[:cut], span{0, slots}), d.shape(some[cut:], span{0, slots})
	floor := mean(was[:]) + 1e-4
	s := series{some, make([]float32, len(some))}
	for i, day := range some {
		for _, m := range d.of(day) {
			s.values[i] += ln((is[m.slot] + floor) / (was[m.slot] + floor))
		}
	}
	return s
}

// daysBetween returns those of some days from one day up to another.
func daysBetween(some []int, from, to int) []int {
	i, _ := slices.BinarySearch(some, from)
	j, _ := slices.BinarySearch(some, to)
	return some[i:j]
}

func median(values []float32) float32 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// wholeSlots rounds minutes to the slot.
func wholeSlots(minutes float32) int {
	if minutes < 0 {
		return -wholeSlots(-minutes)
	}
	return int(minutes/slotMinutes+0.5) * slotMinutes
}
