package routine

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/timeline"
)

// pattern is one cluster of time boxes, as a published pipeline finds it.
type pattern struct {
	boxes  []int     // indexes in Boxes.Starts, in order
	signal []float32 // the inverse transform of its centroid: equal bins from the box's start
}

// minePublished runs a published pipeline on each source that has uses.
func (m *miner) minePublished(s Settings) []Channel {
	channels := make([]Channel, len(m.sources))
	for i, from := range m.sources {
		d, c := &m.first, &channels[i]
		d.load(from, calendarOf(from.Channel, m.window, m.dayStart))
		if *c = m.outline(from, d); !hasRoutines(from, d) {
			continue
		}
		m.expect(c, d, 0)
		if d.metered {
			c.Reason = "the published pipelines need uses, and this is a meter"
			continue
		}
		boxes := from.boxes(m.window, m.dayStart, cmp.Or(s.BoxHours, hours)*3600)
		c.addPatterns(boxes, m.dayStart, minePaper(boxes, s))
	}
	return channels
}

// addPatterns turns a published pipeline's patterns into the channel's routines.
func (c *Channel) addPatterns(boxes timeline.Boxes, start int, patterns []pattern) {
	if len(patterns) == 0 {
		c.Reason = "DBSCAN found no cluster"
		return
	}
	all := make([]timeline.Date, boxes.Len())
	for i, at := range boxes.Starts {
		all[i] = (at - timeline.Wall(start*3600)).Date()
	}
	var placed []timeline.Date
	for rank, p := range patterns {
		dates := make([]timeline.Date, len(p.boxes))
		for i, box := range p.boxes {
			dates[i] = all[box]
		}
		r := newRoutine(routineID(rank+1), dates, all)
		r.Days, placed = slices.Compact(dates), append(placed, dates...)
		profile := resample(p.signal, boxes.Length*Bins/timeline.DaySeconds)
		r.Periods, r.Profile = p.periods(boxes, start, profile), make([]float64, len(profile))
		for bin, v := range profile {
			if boxes.Length == timeline.DaySeconds {
				bin = (bin + start*hourBins) % Bins
			}
			r.Profile[bin] = rounded(v * 60)
		}
		c.Routines = append(c.Routines, r)
	}
	slices.Sort(placed)
	c.Unusual = slices.DeleteFunc(slices.Compact(all), func(date timeline.Date) bool {
		_, found := slices.BinarySearch(placed, date)
		return found
	})
}

// periods returns the stretches in which a profile stands a fifth of the way from its least
// value to its peak.
func (p pattern) periods(boxes timeline.Boxes, start int, profile []float32) []Period {
	const binSeconds = timeline.DaySeconds / Bins
	low := max(0, slices.Min(profile))
	level, periods := low+(slices.Max(profile)-low)/5, []Period{}
	for from, to := 0, 0; from < len(profile); from = to + 1 {
		for to = from; to < len(profile) && to-from < Bins-1 && profile[to] > level; {
			to++
		}
		if to == from {
			continue
		}
		active := 0
		for _, box := range p.boxes {
			if slices.ContainsFunc(boxes.Uses(box), func(u timeline.Use) bool {
				bin := int(u.Wall-boxes.Starts[box]) / binSeconds
				return from <= bin && bin < to
			}) {
				active++
			}
		}
		minute := func(bin int) int { return start*60 + bin*binSeconds/60 }
		periods = append(periods, Period{
			Start: Clock(minute(from) % dayMinutes), End: Clock(minute(to) % dayMinutes),
			Probability: rounded(f32.Ratio(active, len(p.boxes))), Day: from / Bins,
		})
	}
	return periods
}

// resample returns n equal bins, each the mean of the part of the signal that it touches.
func resample(signal []float32, n int) []float32 {
	bins := make([]float32, n)
	for i := range bins {
		bins[i] = f32.Mean(signal[i*len(signal)/n : ((i+1)*len(signal)+n-1)/n])
	}
	return bins
}
