package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// priorDays is how many days' worth of the home's overall rates each kind starts with.
	priorDays = 1
	// temper discounts the likelihood, since uses come in bursts and not one by one.
	temper = 0.8
	// weekPrior is how many days' worth of a kind's overall share each weekday starts with.
	weekPrior = 3
	// mostRounds bounds the refinement of kinds that overlap. Distinct ones settle in two.
	mostRounds = 20
	emBlur     = 2
	floorRate  = 0.002
	settle     = 0.003
)

// mixture refines kinds of day. It gives each a rate for every quarter of an hour and a share of
// every weekday, and moves the days to the kinds that explain them best, by expectation-maximisation.
type mixture struct {
	belief lanes.Matrix // how much of each day, in its lane, belongs to each kind
	score  lanes.Matrix // the log-likelihood of each day under each kind
}

// refine returns the kinds after refinement, in the same order. Some may have lost all their days.
func (m *mixture) refine(d *days, used []int, kinds [][]int) [][]int {
	m.belief.Reset(len(kinds), len(d.dates))
	m.score.Reshape(len(kinds), len(d.dates))
	for k, some := range kinds {
		row := m.belief.Row(k)
		for _, day := range some {
			row[day] = 1
		}
	}
	for range mostRounds {
		if m.reassign(d, used, m.fit(d, used)) < settle*float32(len(used)) {
			break
		}
	}
	refined := make([][]int, len(kinds))
	for k := range refined {
		refined[k] = make([]int, 0, len(used))
	}
	for _, day := range used {
		best := 0
		for k := range kinds {
			if m.belief.Data[k*m.belief.Stride+day] > m.belief.Data[best*m.belief.Stride+day] {
				best = k
			}
		}
		refined[best] = append(refined[best], day)
	}
	return refined
}

// fit estimates each kind from the present beliefs and scores every day's bins under it. It
// returns the rest of the log-likelihood, which depends only on the kind and the weekday.
func (m *mixture) fit(d *days, used []int) (rest [mostKinds][7]float32) {
	var sums [mostKinds][Bins]float32
	var pooled [Bins]float32
	var onWeekday [mostKinds][7]float32
	var weekdays [7]float32
	for k := range m.belief.Rows {
		row := m.belief.Row(k)
		lanes.Dots(sums[k][:], d.bins, row)
		blur(&sums[k], emBlur)
		for b, v := range sums[k] {
			pooled[b] += v
		}
		for _, day := range used {
			onWeekday[k][d.dates[day].Weekday()] += row[day]
		}
		for w, v := range onWeekday[k] {
			weekdays[w] += v
		}
	}
	n := float32(len(used))
	for k := range m.belief.Rows {
		size := float32(mean(onWeekday[k][:]) * 7)
		var logs [Bins]float32
		var total float32
		for b := range logs {
			rate := (sums[k][b]+float32(pooled[b]*(priorDays/n)))/(size+priorDays) + floorRate
			logs[b], total = ln(rate), total+rate
		}
		lanes.WeightedSum(m.score.Row(k), d.bins, logs[:])
		for w := range weekdays {
			share := (onWeekday[k][w] + weekPrior*(size+1)/n) / (weekdays[w] + weekPrior)
			rest[k][w] = ln(share) - float32(temper*total)
		}
	}
	return rest
}

// reassign updates the beliefs and returns how many days' worth of them moved.
func (m *mixture) reassign(d *days, used []int, rest [mostKinds][7]float32) (moved float32) {
	var buffer [mostKinds]float32
	odds, stride := buffer[:m.belief.Rows], m.belief.Stride
	for _, day := range used {
		w := d.dates[day].Weekday()
		for k := range odds {
			odds[k] = float32(temper*m.score.Data[k*stride+day]) + rest[k][w]
		}
		best, total := slices.Max(odds), float32(0)
		for k, v := range odds {
			odds[k] = exp(v - best)
			total += odds[k]
		}
		for k, v := range odds {
			belief := &m.belief.Data[k*stride+day]
			moved += abs(v/total - *belief)
			*belief = v / total
		}
	}
	return moved / 2
}
