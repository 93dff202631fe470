package routine

import (
	"cmp"
	"slices"
)

// The scores that a step or a trend must reach. They are set for a home that is mined every night,
// and so has many chances of a false change.
const (
	turnScore  = 27
	rateScore  = 27
	trendScore = 16
	shiftScore = 31
	// Less will do on a date when clocks change, or to show that two like kinds follow one another.
	clockScore, successionScore = 22, 16
)

const (
	// shareNoise and rootNoise are the least variances of a 0/1 series and of the root of a count.
	shareNoise, rootNoise = 0.01, 0.01
	// absentShare is how small a routine's share must be, against its share when present.
	absentShare = 0.15
	// leastRateFactor is the smallest rise or fall that is worth telling.
	leastRateFactor = 1.25
)

// turns finds where routines appeared and ended.
func (m *miner) turns(kinds []*kind) (changes []Change) {
	if len(kinds) < 2 {
		return nil
	}
	d, s := &m.days, &m.series
	for k, own := range kinds {
		s.reset()
		for day, label := range m.labels {
			if label == k {
				s.add(day, 1)
			} else if label != noKind {
				s.add(day, 0)
			}
		}
		at := bounds(s.values, shareNoise, turnScore)
		for i := 1; i < len(at)-1; i++ {
			before, after := mean(s.values[at[i-1]:at[i]]), mean(s.values[at[i]:at[i+1]])
			if min(before, after) > absentShare*max(before, after) {
				continue
			}
			c := Change{Date: d.dates[s.days[at[i]]], Kind: Appeared, Routine: own.id}
			if after < before {
				c.Kind, c.Before, c.After = Ended, m.stateOf(own), m.stateOf(m.commonest(kinds, s.days[at[i]:at[i+1]]))
			} else {
				c.Before, c.After = m.stateOf(m.commonest(kinds, s.days[at[i-1]:at[i]])), m.stateOf(own)
			}
			changes = append(changes, c)
		}
	}
	// A weekday routine last seen on a Friday ended when its successor began, on the Monday.
	for i, ended := range changes {
		for _, next := range changes {
			if ended.Kind == Ended && next.Kind == Appeared && ended.Date < next.Date && next.Date < ended.Date+7 {
				changes[i].Date = next.Date
			}
		}
	}
	return changes
}

// commonest returns the kind that most of some days belong to.
func (m *miner) commonest(kinds []*kind, some []int) *kind {
	counts := make([]int, len(kinds))
	for _, day := range some {
		counts[m.labels[day]]++
	}
	return kinds[slices.Index(counts, slices.Max(counts))]
}

func (m *miner) stateOf(k *kind) State {
	return State{rounded(m.days.meanUses(k.days)), m.days.periods(k.habits)}
}

// state describes some days.
func (d *days) state(some []int) State {
	if !d.standsOut(some) {
		return State{rounded(d.meanUses(some)), []Period{}}
	}
	return State{rounded(d.meanUses(some)), d.periods(d.habits(some))}
}

func (d *days) meanUses(some []int) float32 {
	total := 0
	for _, day := range some {
		total += int(d.uses[day])
	}
	return ratio(total, len(some))
}

// rateChanges finds where the number of uses a day rose or fell, at once or slowly. It follows
// shifts, which counts the habits that were kept on each day.
func (m *miner) rateChanges() []Change {
	// The root of a count varies as much on busy days as on quiet ones.
	changes := m.rateChangesIn(func(day int) float32 { return sqrt(float32(m.days.uses[day]) + 0.375) })
	if len(changes) == 0 && len(m.tracks) > 1 {
		// When habits are skipped more and more, the size of those that remain is only noise.
		changes = m.rateChangesIn(func(day int) float32 { return float32(m.kept[day]) })
		// One bad week is a large step in so small a count, so only a trend is believed.
		changes = slices.DeleteFunc(changes, func(c Change) bool { return !c.Gradual })
	}
	return changes
}

func (m *miner) rateChangesIn(amount func(day int) float32) (changes []Change) {
	d, s := &m.days, &m.series
	var sums [7]float32
	var counts [7]int
	s.reset()
	for day, w := range d.weekdays {
		s.add(day, amount(day))
		sums[w], counts[w] = sums[w]+s.values[day], counts[w]+1
	}
	if len(s.values) >= 8*7 { // with fewer weeks, a weekday's mean would take up part of the change
		for w, n := range counts {
			sums[w] /= float32(max(n, 1))
		}
		for day, w := range d.weekdays {
			s.values[day] -= sums[w]
		}
	}
	whole := bestStep(s.values, rootNoise)
	if whole.score() < trendScore/2 {
		return nil
	}
	slack := persistence(s.values, whole.at)
	add := func(at int, before, after State, gradual bool) {
		low, high := min(before.UsesPerDay, after.UsesPerDay), max(before.UsesPerDay, after.UsesPerDay)
		if high < low*leastRateFactor {
			return
		}
		c := Change{Date: d.dates[at], Kind: Rose, Gradual: gradual, Before: before, After: after}
		if after.UsesPerDay < before.UsesPerDay {
			c.Kind = Fell
		}
		changes = append(changes, c)
	}

	// The best of all steps is flattered by about three variances, and a line is not.
	if gain := trendGain(s.values); gain+float32(3*whole.noise) > whole.gain && gain > trendScore*whole.noise*slack {
		ends := max(leastStretch, len(s.days)/5)
		add(whole.at, d.state(s.days[:ends]), d.state(s.days[len(s.days)-ends:]), true)
		return changes
	}
	at := bounds(s.values, rootNoise, rateScore*slack)
	for i := 1; i < len(at)-1; i++ {
		if before, after := s.values[at[i-1]:at[i]], s.values[at[i]:at[i+1]]; lasts(before, after) && lasts(after, before) {
			add(at[i], d.state(s.days[at[i-1]:at[i]]), d.state(s.days[at[i]:at[i+1]]), false)
		}
	}
	return changes
}

// lasts reports whether a stretch differs from another by more than a day or two that stand out.
func lasts(stretch, other []float32) bool {
	return len(stretch) >= 3*leastStretch || (median(stretch)-mean(other))/(mean(stretch)-mean(other)) > 0.5
}

// trendGain returns the sum of squares that a straight line through the values explains.
func trendGain(values []float32) float32 {
	var products, squares float32
	middle := float32(float32(len(values)-1) / 2)
	for i, v := range values {
		products, squares = products+float32(v*(float32(i)-middle)), squares+square(float32(i)-middle)
	}
	return square(products) / squares
}

// arrange sorts changes by date and gives each its first id.
func arrange(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Date, b.Date) })
	for i := range changes {
		changes[i].ID = freshChangeID(&changes[i], func(id string) bool {
			return slices.ContainsFunc(changes[:i], func(c Change) bool { return c.ID == id })
		})
	}
	return changes
}
