package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// leeway is how many slots outside a habit a use may lie and still belong to it.
	leeway = 45 / slotMinutes
	// rarely is the chance below which a day that misses all of a routine's habits does not fit it.
	rarely = 0.05
	// leastUsual is the fewest uses a day from which a quiet day can be told.
	leastUsual = 5
)

// misfits returns those of a kind's days that do not fit it. Such a day has none of the habits,
// though they are seldom all missed, or has uses in far more other hours than is usual.
func (d *days) misfits(some []int, habits []habit) (odd []int) {
	if d.metered || len(habits) == 0 {
		return nil
	}
	kept := make([]uint8, len(some)) // a bit for each habit
	var other [hours]float32
	copy(other[:], allOnes[:])
	for i, h := range habits {
		from := (h.from - leeway + slots) % slots
		wide := span{from, from + min(h.len()+2*leeway, slots)}
		inside := d.sumOver(wide)
		for j, day := range some {
			if inside[day] > 0 {
				kept[j] |= 1 << i
			}
		}
		for slot := wide.from + hourSlots/2; slot < wide.to; slot += hourSlots {
			other[slot/hourSlots%hours] = 0
		}
	}
	d.markBusyHours()
	lanes.WeightedSum(d.scratch, d.cells, other[:])
	strays := make([]float32, len(some))
	for j, day := range some {
		strays[j] = d.scratch[day]
	}
	// The median is that of ordinary days, even if a sensor chattered for weeks.
	usual := f32.Median(strays)
	limit := usual + 3 + float32(4*f32.Sqrt(usual))
	seldomNone := chanceOfNone(kept, len(habits)) < rarely
	for j, day := range some {
		if kept[j] == 0 && seldomNone || strays[j] > limit {
			odd = append(odd, day)
		}
	}
	if len(some)-len(odd) < leastKindDays {
		return nil
	}
	return odd
}

// markBusyHours sets cells to 1 for each hour with a use.
func (d *days) markBusyHours() {
	d.cells.CopyOf(d.hourly)
	lanes.Cap(d.cells, 1/d.oneUse, 1)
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
		none *= f32.Ratio(missed+1, days+1)
	}
	return none
}

// quietDays returns the days with at most a quarter of the usual uses, where that is rare.
func (d *days) quietDays() []QuietDay {
	quiet, uses := []QuietDay{}, d.tallies[:len(d.dates)]
	if d.metered {
		return quiet
	}
	// Ordinary days after a frantic spell are not quiet, so the usual is at most a little over the median.
	most := slices.Sorted(slices.Values(uses))[len(uses)*3/5]
	for day, own := range uses {
		// A log seldom starts or breaks off at the end of a day.
		atAnEdge := day == 0 || d.dates[day-1] < d.dates[day]-2 || day+1 < len(uses) && d.dates[day+1] > d.dates[day]+2
		if atAnEdge || most < max(4*own, leastUsual) {
			continue
		}
		usual, spread := d.usualUses(day)
		if usual = min(usual, most); usual >= max(4*own, leastUsual) && f32.Sqrt(usual)-f32.Sqrt(own) >= 3*spread {
			quiet = append(quiet, QuietDay{d.dates[day], int(own + 0.5), rounded(usual)})
		}
	}
	return quiet
}

// usualUses returns the median of the four weeks before a day, or of its weekday if that is lower,
// and how far the root of a day's uses usually lies from it.
func (d *days) usualUses(day int) (usual, spread float32) {
	from := max(0, day-28)
	recent := slices.Clone(d.tallies[from:min(len(d.dates), from+28)])
	usual = f32.Median(recent)
	for i, v := range recent {
		recent[i] = f32.Abs(f32.Sqrt(v) - f32.Sqrt(usual))
	}
	spread = max(0.5, 1.48*f32.Median(recent)) // chance alone gives 0.5
	alike := recent[:0]
	for other := max(0, day-56); other < min(len(d.dates), max(day, 56)); other++ {
		if other != day && d.weekdays[other] == d.weekdays[day] {
			alike = append(alike, d.tallies[other])
		}
	}
	if len(alike) >= 2 {
		usual = min(usual, f32.Median(alike))
	}
	return usual, spread
}
