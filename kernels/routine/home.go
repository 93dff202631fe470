package routine

import (
	"cmp"
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// source is a channel to mine.
type source struct {
	*timeline.Channel
	of []string // of the whole home: the channels that it is made of
}

// sourcesOf returns the channels that have uses, the whole home first if there are several, and
// the hour at which their days start.
func sourcesOf(home *timeline.Home, window timeline.Window) (sources []source, start int) {
	sources = channelsWithUses(home)
	if len(sources) > 1 {
		sources = slices.Insert(sources, 0, wholeHome(sources, window.Dates))
	}
	if len(sources) == 0 {
		return nil, 0
	}
	return sources, timeline.QuietestHour(sources[0].UsesIn(window.Dates))
}

func channelsWithUses(home *timeline.Home) (sources []source) {
	for i := range home.Channels {
		if c := &home.Channels[i]; c.Name != timeline.Labels && len(c.Uses) > 0 {
			sources = append(sources, source{Channel: c})
		}
	}
	return sources
}

// leastCap is the number of slots a day that any channel may mark in the whole home.
const leastCap = 10

// wholeHome makes one channel out of many. Each gives at most one use a slot, and one that is
// busier than the median channel is thinned at random to that rate, so that it cannot drown the rest.
func wholeHome(channels []source, dates timeline.Dates) source {
	members, covered := steadyChannels(channels, dates)
	whole := source{Channel: &timeline.Channel{Name: WholeHome, Covered: covered}}
	if len(members) == 0 {
		return whole
	}
	dates.To++ // the last day runs past midnight
	origin := dates.From.Midnight()
	eachSlot := func(c source, visit func(slot int)) {
		last, uses := -1, c.UsesIn(dates)
		for i := range uses {
			if slot := int(uses[i].Wall-origin) / (slotMinutes * 60); slot > last && slot < dates.Len()*slots {
				last = slot
				visit(slot)
			}
		}
	}
	rates := make([]float32, len(members))
	for i, c := range members {
		marked := 0
		eachSlot(c.source, func(int) { marked++ })
		rates[i] = ratio(marked, c.days)
		whole.of = append(whole.of, c.Name)
	}
	slices.Sort(whole.of)
	limit := max(leastCap, slices.Sorted(slices.Values(rates))[(len(rates)-1)/2])

	var lot rand.PCG
	counts, total := make([]uint16, dates.Len()*slots), 0
	for i, c := range members {
		keep := uint64(min(1, limit/max(rates[i], 1)) * (1 << 32))
		salt := uint64(crc32.ChecksumIEEE([]byte(c.Name)))
		eachSlot(c.source, func(slot int) {
			// The lot depends on the channel and the time alone, so tomorrow's window keeps what today's did.
			if lot.Seed(salt, uint64(int(dates.From)*slots+slot)); keep == 1<<32 || lot.Uint64()>>32 < keep {
				counts[slot]++
				total++
			}
		})
	}
	whole.Uses = make([]timeline.Use, 0, total)
	for slot, count := range counts {
		for range count {
			whole.Uses = append(whole.Uses, timeline.Use{Wall: origin + timeline.Wall(slot*slotMinutes*60)})
		}
	}
	return whole
}

// member is a channel of the whole home.
type member struct {
	source
	days int // with data
}

// steadyChannels chooses the channels that make up the whole home, and returns the dates on which
// all of them have data. If a sensor that died or came late were counted on the other dates too,
// it would look like a change of habit.
func steadyChannels(channels []source, dates timeline.Dates) (members []member, covered []timeline.Dates) {
	var latest timeline.Date
	for _, c := range channels {
		if own := intersect(c.Covered, []timeline.Dates{dates}); len(own) > 0 && len(c.UsesIn(dates)) > 0 {
			members, latest = append(members, member{c, countDates(own)}), max(latest, own[len(own)-1].To)
		}
	}
	members = slices.DeleteFunc(members, func(m member) bool { return !m.Covers(latest) })
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(b.days, a.days) })

	// A further channel is worth some days: a second one 29% of them, a tenth 5%.
	common, best, count := []timeline.Dates{dates}, 0, 0
	for i, m := range members {
		common = intersect(common, m.Covered)
		if n := countDates(common); n*n*(i+1) >= best {
			best, count, covered = n*n*(i+1), i+1, common
		}
	}
	return members[:count], covered
}

func intersect(a, b []timeline.Dates) (both []timeline.Dates) {
	for len(a) > 0 && len(b) > 0 {
		if run := (timeline.Dates{From: max(a[0].From, b[0].From), To: min(a[0].To, b[0].To)}); run.Len() > 0 {
			both = append(both, run)
		}
		if a[0].To < b[0].To {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

func countDates(runs []timeline.Dates) (n int) {
	for _, run := range runs {
		n += run.Len()
	}
	return n
}
