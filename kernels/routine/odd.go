package routine

import "slices"

const (
	// leeway is how many slots outside a habit a use may lie and still belong to it.
	leeway = 45 / slotMinutes
	// rarely is the chance below which a day that misses all of a routine's habits does not fit it.
	rarely = 0.05
	// leastUsual is the fewest uses a day from which a quiet day can be told.
	leastUsual = 5
)

// dropMisfits takes out of a kind the days that do not fit it. Such a day has none of the
// habits, though they are seldom all missed, or is busy in far more other hours than usual.
func (m *miner) dropMisfits(k *kind) {
	if len(k.habits) == 0 {
		return
	}
	var usual [slots]uint8 // a bit for each habit
	for i, h := range k.habits {
		for slot := h.from - leeway; slot < h.to+leeway; slot++ {
			usual[(slot+slots)%slots] |= 1 << i
		}
	}
	m.sums = resized(m.sums, len(k.days))
	other, kept := m.sums, make([]uint8, len(k.days))
	var squares float32
	for i, day := range k.days {
		hour := -1
		for _, mark := range m.days.of(day) {
			kept[i] |= usual[mark.slot]
			if h := int(mark.slot) / hourSlots; usual[mark.slot] == 0 && h != hour {
				other[i], hour = other[i]+1, h
			}
		}
		squares += square(other[i])
	}
	seldomNone := chanceOfNone(kept, len(k.habits)) < rarely
	centre := mean(other)
	limit := centre + 2 + float32(4*sqrt(max(0.5, squares/float32(len(other))-square(centre))))
	var odd []int
	fit := make([]int, 0, len(k.days))
	for i, day := range k.days {
		if kept[i] == 0 && seldomNone || other[i] > limit {
			odd = append(odd, day)
		} else {
			fit = append(fit, day)
		}
	}
	if len(odd) == 0 || len(fit) < leastKindDays {
		return
	}
	k.days = fit
	for i := range k.habits {
		k.habits[i].days -= m.days.countActive(odd, k.habits[i].span)
		k.habits[i].of = len(fit)
	}
}

// chanceOfNone returns the chance that a day misses all the habits, given which were kept on each
// day. A habit is judged on the days that kept another, so a holiday does not make itself look likely.
func chanceOfNone(kept []uint8, habits int) float32 {
	none := float32(1)
	for h := range habits {
		missed, days := 0, 0
		for _, set := range kept {
			if set&^(1<<h) != 0 || habits == 1 {
				missed, days = missed+int(^set>>h&1), days+1
			}
		}
		none *= ratio(missed+1, days+1)
	}
	return none
}

// idleDays returns the days without a use that fall on weekdays when there is seldom any, such
// as an office's weekends.
func (d *days) idleDays() (idle []int) {
	var empty, all [7]int
	for day, date := range d.dates {
		all[date.Weekday()]++
		if d.uses[day] == 0 {
			empty[date.Weekday()]++
		}
	}
	var off [7]bool
	otherEmpty, others := 0, 0
	for w := range off {
		if off[w] = all[w] >= 3 && 5*empty[w] >= 4*all[w]; !off[w] {
			otherEmpty, others = otherEmpty+empty[w], others+all[w]
		}
	}
	if others == 0 || 3*otherEmpty > others {
		return nil
	}
	for day, date := range d.dates {
		if off[date.Weekday()] && d.uses[day] == 0 {
			idle = append(idle, day)
		}
	}
	return idle
}

// quietDays returns the days with at most a quarter of the usual use, where that is rare. The
// usual is the median of the four weeks before, or of the same weekday if that is lower.
func (m *miner) quietDays() []QuietDay {
	d, quiet := &m.days, []QuietDay{}
	most, n := slices.Max(d.uses), len(d.dates)
	var recent, alike []float32
	var overall int32 = -1
	for day, uses := range d.uses {
		if 4*uses > most {
			continue
		}
		// A log seldom starts or breaks off at the end of a day.
		if day == 0 || d.dates[day-1] < d.dates[day]-2 || day+1 < n && d.dates[day+1] > d.dates[day]+2 {
			continue
		}
		from := max(0, day-28)
		around := d.uses[from:min(n, from+28)]
		above := 0
		for _, other := range around {
			if other >= max(4*uses, leastUsual) {
				above++
			}
		}
		if 2*above < len(around) {
			continue
		}
		recent, alike = recent[:0], alike[:0]
		for _, other := range around {
			recent = append(recent, float32(other))
		}
		for other := max(0, day-56); other < min(n, max(day, 56)); other++ {
			if other != day && (d.dates[day]-d.dates[other])%7 == 0 {
				alike = append(alike, float32(d.uses[other]))
			}
		}
		usual := median(recent)
		for i, v := range recent {
			recent[i] = abs(sqrt(v) - sqrt(usual))
		}
		spread := max(0.5, 1.48*median(recent)) // of the root of a count: 0.5 by chance alone
		if overall < 0 {                        // so that ordinary days after a frantic spell are not quiet
			sorted := slices.Clone(d.uses)
			slices.Sort(sorted)
			overall = sorted[n*3/5]
		}
		usual = min(usual, float32(overall))
		if len(alike) >= 2 {
			usual = min(usual, median(alike))
		}
		if usual >= max(float32(4*uses), leastUsual) && sqrt(usual)-sqrt(float32(uses)) >= 3*spread {
			quiet = append(quiet, QuietDay{d.dates[day], int(uses), rounded(usual)})
		}
	}
	return quiet
}
