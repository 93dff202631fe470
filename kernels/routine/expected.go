package routine

import (
	"math"
	"math/bits"

	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// halfLife is the age in days at which a day counts half.
	halfLife = 60
	// outdated is what a day counts for if the routines have changed since.
	outdated = 0.15
	// leastShrink and mostShrink bound the days' worth of a wider mean that a narrower one starts with.
	leastShrink, mostShrink = 0.5, 200
	// spillDays is how many days' worth of its neighbours an hour takes in, since a habit near the
	// hour's edge may fall on either side of it.
	spillDays = 8
)

// tally is a weighted count of the days on which each hour had a use.
type tally struct {
	used            [hours]float32
	weight, squares float32 // of all the days
}

// days returns the number of equal days that would say as much.
func (t *tally) days() float32 { return square(t.weight) / t.squares }

func (t *tally) add(other *tally) {
	for h, v := range other.used {
		t.used[h] += v
	}
	t.weight, t.squares = t.weight+other.weight, t.squares+other.squares
}

// expected returns the chance of a use in each hour of each weekday. Recent days count for more.
// A weekday leans on the working week or the weekend, and those on all days, as far as their
// differences look like chance.
func (d *days) expected(changed timeline.Date) (chance [7][24]float64) {
	if len(d.dates) == 0 {
		return chance
	}
	var weekdays [7]tally
	last := d.dates[len(d.dates)-1]
	for day, date := range d.dates {
		weight := exp(float32(date-last) * (math.Ln2 / halfLife))
		if date < changed {
			weight *= outdated
		}
		t := &weekdays[d.weekdays[day]]
		t.weight, t.squares = t.weight+weight, t.squares+square(weight)
		for busy := d.hours[day]; busy != 0; busy &= busy - 1 {
			t.used[bits.TrailingZeros32(busy)] += weight
		}
	}
	var parts [2]tally // the working week and the weekend
	var all tally
	for w := range weekdays {
		parts[w/5].add(&weekdays[w])
		all.add(&weekdays[w])
	}
	var raw, overall [hours]float32
	for h, v := range all.used {
		raw[h] = v / all.weight
	}
	for h, v := range raw {
		share := min(0.25, spillDays/all.days())
		overall[h] = v + float32(share*(float32((raw[(h+1)%hours]+raw[(h+hours-1)%hours])/2)-v))
	}
	shrink(parts[:], &overall)
	shrink(weekdays[:5], &parts[0].used)
	shrink(weekdays[5:], &parts[1].used)
	for w := range weekdays {
		for h, rate := range weekdays[w].used {
			hour := d.start + h // a day's last hours lie on the next weekday
			chance[(w+hour/hours)%7][hour%hours] = rounded(min(rate, 1))
		}
	}
	return chance
}

// shrink replaces the tallies of some groups of days by their rates, each drawn toward the rates
// that they have in common by the share of their scatter that chance accounts for.
func shrink(groups []tally, common *[hours]float32) {
	var all tally
	for g := range groups {
		all.add(&groups[g])
	}
	var scatter, chance, days, present float32
	for g := range groups {
		if group := &groups[g]; group.squares > 0 {
			for h, v := range group.used {
				scatter += float32(group.days() * square(v/group.weight-all.used[h]/all.weight))
			}
			days, present = days+group.days(), present+1
		}
	}
	for _, v := range all.used {
		chance += float32(v / all.weight * (1 - v/all.weight) * (present - 1))
	}
	// The scatter exceeds chance by a group's days over the days that the common rates are worth.
	prior := float32(mostShrink)
	if present > 1 && scatter > 1.1*chance {
		prior = min(max(days/present*chance/(scatter-float32(1.1*chance)), leastShrink), mostShrink)
	}
	for g := range groups {
		group := &groups[g]
		if group.squares == 0 {
			group.used = *common
			continue
		}
		own := group.days() / (group.days() + prior)
		for h, v := range group.used {
			group.used[h] = common[h] + float32(own*(v/group.weight-common[h]))
		}
	}
}
