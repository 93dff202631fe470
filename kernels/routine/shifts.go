package routine

import (
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// A day that moves by less than leastShift minutes has not changed, nor has one habit that moves
	// by less than leastOwnShift. A habit that moves by more than farthestShift slots is another one.
	leastShift, leastOwnShift = 30, 40
	farthestShift             = 150 / slotMinutes
	// shiftNoise is the least variance of a habit's time, in square minutes.
	shiftNoise = 25

	clockHint = "If these times are in UTC or ignore daylight saving, set the household's zone with --timezone; " +
		"add --input-timezone UTC if they are written without an offset."
)

// shiftedCopies reports whether two kinds are one routine at different dates: one gives way to the
// other on the same weekdays, and each habit of one is near a habit of the other.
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
	if shared < 0.5 || bestStep(s.values, shareNoise).score() < successionScore {
		return false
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
		minutes, lag := median(part[cut:])-median(part[:cut]), float32(d.lag(before, after, t.window))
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

// commonShifts finds where every habit moved by the same amount, and takes that out of the tracks.
func (m *miner) commonShifts(kinds []*kind, tracks []track) (changes []Change) {
	d, s := &m.days, &m.series
	m.sums, m.kept = resized(m.sums, len(d.dates)), resized(m.kept, len(d.dates))
	for _, t := range tracks {
		centre := mean(t.values)
		for i, day := range t.days {
			m.sums[day] += t.values[i] - centre
			m.kept[day]++
		}
	}
	s.reset()
	for day, count := range m.kept {
		if count > 0 {
			s.add(day, m.sums[day]/float32(count))
		}
	}
	at := bounds(s.values, shiftNoise, shiftScore)
	for i := 1; i < len(at)-1; i++ {
		part := series{s.days[at[i-1]:at[i+1]], s.values[at[i-1]:at[i+1]]}
		first, day, end := part.days[0], s.days[at[i]], part.days[len(part.days)-1]+1
		minutes, ok := agreedShift(tracks, first, day, end)
		if !ok {
			continue
		}
		lag := float32(d.lag(part.days[:at[i]-at[i-1]], part.days[at[i]-at[i-1]:], span{0, slots}))
		if abs(lag) < leastShift || lag/minutes < 0.5 {
			continue
		}
		c := Change{Date: d.dates[day], Kind: Shifted, Minutes: wholeSlots(lag)}
		if abs(lag-minutes) <= 20 { // then each corrects the other's chance error
			c.Minutes = wholeSlots((lag + minutes) / 2)
		}
		if date, ok := d.clockChangeNear(part, at[i]-at[i-1]); ok && abs(abs(float32(c.Minutes))-60) <= 15 {
			c.Date, c.Kind, c.Hint, c.Minutes = date, ClockShift, clockHint, 60*c.Minutes/max(c.Minutes, -c.Minutes)
			day, _ = slices.BinarySearch(d.dates, date)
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

// clockChangeNear returns the date on which clocks change that best explains a step in a series,
// if it does so about as well as the step's own date.
func (d *days) clockChangeNear(s series, at int) (best timeline.Date, ok bool) {
	own := d.dates[s.days[at]]
	least := gainAt(s.values, at) - float32(8*bestStep(s.values, shiftNoise).noise)
	for date := own - 21; date <= own+21; date++ {
		if !clocksChange(date) {
			continue
		}
		i, _ := slices.BinarySearchFunc(s.days, date, func(day int, date timeline.Date) int { return int(d.dates[day] - date) })
		gain := gainAt(s.values, i)
		if max(i-at, at-i) <= 1 { // the night of the change belongs to both sides
			gain = max(gain, least)
		}
		if gain >= least && gain > 0 {
			best, ok, least = date, true, gain
		}
	}
	return best, ok
}

// clocksChange reports whether daylight saving begins or ends on a date in Europe, North America,
// Australia or New Zealand.
func clocksChange(date timeline.Date) bool {
	if date.Weekday() != 6 {
		return false
	}
	_, month, day := date.Time(time.UTC).Date()
	switch month {
	case time.March:
		return 8 <= day && day <= 14 || day >= 25
	case time.April, time.November:
		return day <= 7
	case time.September:
		return day >= 24
	case time.October:
		return day <= 7 || day >= 25
	}
	return false
}

// habitsIn returns the habits of some days that lie in a window.
func (d *days) habitsIn(some []int, window span) []habit {
	return slices.DeleteFunc(d.habits(some), func(h habit) bool { return !h.in(window) })
}

func (h habit) in(window span) bool { return window.holds(uint16(h.centre() % slots)) }

// lag returns the minutes by which the uses in a window must move to turn some days most nearly
// into others. Unlike a mean time, it is not pulled by the scattered uses around a habit.
func (d *days) lag(before, after []int, window span) (minutes int) {
	shape := func(some []int) [slots]float32 {
		counts := d.histogram(some)
		clear(counts[:window.from])
		clear(counts[window.to:])
		blur(counts[:], 8)
		return counts
	}
	was, is := shape(before), shape(after)
	var best float32
	for lag := -farthestShift; lag <= farthestShift; lag++ {
		cut := (lag + slots) % slots
		if overlap := dot(was[:slots-cut], is[cut:]) + dot(was[slots-cut:], is[:cut]); overlap > best {
			best, minutes = overlap, lag*slotMinutes
		}
	}
	return minutes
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
