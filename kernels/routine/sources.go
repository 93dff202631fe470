package routine

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/timeline"
)

// source is a channel to mine, or the whole home.
type source struct {
	*timeline.Channel
	parts []part // of the whole home
}

// part is a channel of the whole home.
type part struct {
	*timeline.Channel
	weight float32
	// replaced says that it stopped as another sensor began, or the other way round. The two may be
	// one sensor under two names, so its missing days are not filled in.
	replaced bool
}

// household is a home's channels by their role.
type household struct {
	// sources are in the order of the result: the one that stands for the home, the other
	// channels that people work, and then the rest.
	sources []source
	// people are the channels that people work. Kinds of day are found from all of them.
	people   []*timeline.Channel
	dayStart int // an hour
}

// goneDays is how long a sensor must have been without data to be no part of the home any more.
const goneDays = 28

func householdOf(home *timeline.Home, dates timeline.Dates) (h household) {
	var others []source
	var latest timeline.Date
	for i := range home.Channels {
		c := &home.Channels[i]
		switch {
		case c.Name == timeline.Labels || len(c.Uses) == 0 && c.Meter == nil:
		case c.Automatic || c.Meter != nil && c.Meter.Outgoing:
			others = append(others, source{Channel: c})
		default:
			h.sources = append(h.sources, source{Channel: c})
			latest = max(latest, lastCovered(c, dates))
		}
	}
	for _, s := range h.sources {
		if last := lastCovered(s.Channel, dates); last > 0 && latest-last < goneDays {
			h.people = append(h.people, s.Channel)
		}
	}
	first := h.people
	if len(h.people) > 0 && len(h.sources)+len(others) > 1 {
		whole := wholeHome(h.people, dates)
		h.sources, first = slices.Insert(h.sources, 0, whole), whole.channels()
	}
	h.sources, h.dayStart = append(h.sources, others...), timeline.QuietestHour(first, dates)
	return h
}

func (s source) channels() (channels []*timeline.Channel) {
	for _, p := range s.parts {
		channels = append(channels, p.Channel)
	}
	return channels
}

// coveredIn returns the dates on which a channel has data, among the given ones.
func coveredIn(c *timeline.Channel, dates timeline.Dates) (runs []timeline.Dates) {
	for _, run := range c.Covered {
		if run = (timeline.Dates{From: max(run.From, dates.From), To: min(run.To, dates.To)}); run.Len() > 0 {
			runs = append(runs, run)
		}
	}
	return runs
}

func coveredDays(c *timeline.Channel, dates timeline.Dates) (days int) {
	for _, run := range coveredIn(c, dates) {
		days += run.Len()
	}
	return days
}

// lastCovered returns the last of the dates on which a channel has data, or zero.
func lastCovered(c *timeline.Channel, dates timeline.Dates) (last timeline.Date) {
	for _, run := range coveredIn(c, dates) {
		last = run.To
	}
	return last
}

// wholeHome makes one channel out of those with uses or, in a home that has only meters, out of
// its main supply. It has data whenever one of them has.
func wholeHome(people []*timeline.Channel, dates timeline.Dates) source {
	whole := source{Channel: &timeline.Channel{Name: WholeHome}}
	sensors := slices.DeleteFunc(slices.Clone(people), func(c *timeline.Channel) bool { return c.Meter != nil })
	if len(sensors) > 0 {
		whole.parts = weighed(sensors, dates)
	} else {
		whole.Meter = new(timeline.Meter)
		for _, c := range mainSupply(people) {
			whole.parts = append(whole.parts, part{Channel: c, weight: 1})
			whole.Meter.Unit, whole.Meter.Supply = c.Meter.Unit, c.Meter.Supply
			whole.Meter.Interval = max(whole.Meter.Interval, c.Meter.Interval)
		}
	}
	var runs []timeline.Dates
	for _, p := range whole.parts {
		runs = append(runs, coveredIn(p.Channel, dates)...)
	}
	slices.SortFunc(runs, func(a, b timeline.Dates) int { return cmp.Compare(a.From, b.From) })
	for _, run := range runs {
		if n := len(whole.Covered); n > 0 && run.From <= whole.Covered[n-1].To+1 {
			whole.Covered[n-1].To = max(whole.Covered[n-1].To, run.To)
		} else {
			whole.Covered = append(whole.Covered, run)
		}
	}
	return whole
}

// fullRate is how many uses a day any sensor may bring to the whole home at their full weight.
const fullRate = 10

// weighed scales a sensor that is busier than the median one down to its rate, so that it cannot
// drown the rest.
func weighed(sensors []*timeline.Channel, dates timeline.Dates) []part {
	rates := make([]float32, len(sensors))
	for i, c := range sensors {
		slotsUsed, last := 0, timeline.Wall(-1)
		for _, use := range c.UsesIn(dates) {
			if slot := use.Wall / slotSeconds; slot != last {
				slotsUsed, last = slotsUsed+1, slot
			}
		}
		rates[i] = f32.Ratio(slotsUsed, coveredDays(c, dates))
	}
	limit := max(fullRate, f32.Median(rates))
	parts := make([]part, len(sensors))
	for i, c := range sensors {
		parts[i] = part{c, limit / max(rates[i], limit), wasReplaced(c, sensors, dates)}
	}
	return parts
}

// wasReplaced reports whether a sensor stopped within two weeks of when another began, or began as
// another stopped, away from the ends of the dates.
func wasReplaced(c *timeline.Channel, sensors []*timeline.Channel, dates timeline.Dates) bool {
	const near = 14
	followed := func(old, next *timeline.Channel) bool {
		stopped, began := old.Covered[len(old.Covered)-1].To, next.Covered[0].From
		return began > dates.From+near && stopped < dates.To && max(began-stopped, stopped-began) <= near
	}
	return slices.ContainsFunc(sensors, func(other *timeline.Channel) bool {
		return other != c && (followed(c, other) || followed(other, c))
	})
}

// mainSupply returns the meters that add up to a home's electricity, or else to what else it
// measures: its tariff registers, or the one meter that includes the others.
func mainSupply(meters []*timeline.Channel) []*timeline.Channel {
	rank := func(c *timeline.Channel) int {
		return slices.Index([]timeline.Supply{timeline.Electricity, "", timeline.Water, timeline.Gas}, c.Meter.Supply)
	}
	first := slices.MinFunc(meters, func(a, b *timeline.Channel) int { return rank(a) - rank(b) }).Meter
	same := slices.DeleteFunc(slices.Clone(meters), func(c *timeline.Channel) bool {
		return c.Meter.Supply != first.Supply || c.Meter.Unit != first.Unit
	})
	largest := slices.MaxFunc(same, func(a, b *timeline.Channel) int { return cmp.Compare(a.Meter.Total, b.Meter.Total) })
	if largest.Meter.WholeHouse && !shareTheDay(same) {
		return []*timeline.Channel{largest}
	}
	return same
}

// shareTheDay reports whether meters take turns, as tariff registers do, and so cannot include
// one another.
func shareTheDay(meters []*timeline.Channel) bool {
	var flowing, span timeline.Wall
	for _, c := range meters {
		var observed timeline.Wall
		for _, p := range c.Meter.Portions {
			if observed += timeline.Wall(p.Seconds); p.Amount > 0 {
				flowing += timeline.Wall(p.Seconds)
			}
		}
		span = max(span, observed)
	}
	return 20*flowing <= 21*span
}

func sourceNamed(home *timeline.Home, dates timeline.Dates, name string) (source, bool) {
	for _, s := range householdOf(home, dates).sources {
		if s.Name == name {
			return s, true
		}
	}
	return source{}, false
}

// boxes cuts a source's uses into time boxes. The whole home's are those of all its parts.
func (s source) boxes(window timeline.Window, startHour, seconds int) timeline.Boxes {
	all := *s.Channel
	for _, p := range s.parts {
		all.Uses = append(all.Uses, p.Uses...)
	}
	if s.parts != nil {
		slices.SortStableFunc(all.Uses, func(a, b timeline.Use) int { return cmp.Compare(a.Start, b.Start) })
	}
	return all.Boxes(window, startHour, seconds)
}
