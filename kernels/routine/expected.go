package routine

import "github.com/hearth/hearth/kernels/timeline"

const (
	// halfLife is the age in days at which a day counts half.
	halfLife = 60
	// outdated is what a day counts for if the routines have changed since.
	outdated = 0.15
	// leastShrink and mostShrink bound the days' worth of a wider mean that a narrower one starts with.
	leastShrink, mostShrink = 0.5, 200
	spill                   = 0.05
)

// tally is a weighted count of the days on which each hour had a use.
type tally struct {
	used            [hours]float32
	weight, squares float32 // of all the days
}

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
		weight := exp(float32(date-last) * (0.6931 / halfLife))
		if date < changed {
			weight *= outdated
		}
		t, hour := &weekdays[date.Weekday()], -1
		t.weight, t.squares = t.weight+weight, t.squares+square(weight)
		for _, m := range d.of(day) {
			if h := int(m.slot) / hourSlots; h != hour {
				t.used[h], hour = t.used[h]+weight, h
			}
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
		// A habit near the hour's edge may fall on either side of it; this matters less with more days.
		share := min(0.25, spill*100*all.squares/square(all.weight))
		overall[h] = v + float32(share*((raw[(h+1)%hours]+raw[(h+hours-1)%hours])/2-v))
	}
	for p, part := range shrink(parts[:], &overall) {
		for i, rates := range shrink(weekdays[p*5:min(p*5+5, 7)], &part) {
			for h, rate := range rates {
				hour := d.start + h
				chance[(p*5+i+hour/hours)%7][hour%hours] = rounded(min(rate, 1))
			}
		}
	}
	return chance
}

// shrink returns the rates of some groups of days, each drawn toward the rates that they have in
// common by the share of their scatter that chance accounts for.
func shrink(groups []tally, common *[hours]float32) [][hours]float32 {
	var all tally
	for g := range groups {
		all.add(&groups[g])
	}
	// Scatter is about (groups-1) in each hour if the groups are alike, and grows with the days if not.
	var scatter, variance [hours]float32
	var totalScatter, totalVariance, days float32
	present := 0
	for _, g := range groups {
		if g.squares == 0 {
			continue
		}
		present++
		n := square(g.weight) / g.squares
		days += n
		for h, v := range g.used {
			scatter[h] += float32(n * square(v/g.weight-all.used[h]/all.weight))
		}
	}
	rates := make([][hours]float32, len(groups))
	if present < 2 {
		for g := range rates {
			rates[g] = *common
		}
		return rates
	}
	for h, v := range all.used {
		p := v / all.weight
		variance[h] = float32(p*(1-p)*float32(present-1)) + 1e-4
		totalScatter, totalVariance = totalScatter+scatter[h], totalVariance+variance[h]
	}
	for h := range hours {
		// One hour says little by itself, so its excess is pooled with that of the whole day.
		own := float32(0.3)
		excess := float32(own*scatter[h]/variance[h]) + float32((1-own)*totalScatter/totalVariance) - 1
		prior := min(max(days/float32(present)/max(excess, 1e-3), leastShrink), mostShrink)
		for g, group := range groups {
			rates[g][h] = common[h]
			if group.squares > 0 {
				n := square(group.weight) / group.squares
				rates[g][h] += float32(n / (n + prior) * (group.used[h]/group.weight - common[h]))
			}
		}
	}
	return rates
}
