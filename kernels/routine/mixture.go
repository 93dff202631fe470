package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

// model is a way to describe a kind of day, and so to score a day under it.
type model struct {
	fine   bool    // a Poisson rate for each bin, rather than a chance that each hour is busy
	weekly bool    // each kind has its own share of each weekday
	rates  float32 // how much of the home's overall rates each kind starts with, as a share of all days
	size   float32 // the size that each kind starts with, likewise
	temper float32 // the likelihood's weight: less than 1 if uses come in bursts and not one by one
	rounds int
}

// Kinds that are far apart are best told by the quarter of an hour. Where they overlap, that much
// detail is mostly noise, and a coarse and cautious model does better.
func distinct() model {
	return model{fine: true, weekly: true, rates: 0.006, size: 0.006, temper: 0.8, rounds: 4}
}

func overlapping(weekly bool) model {
	return model{weekly: weekly, rates: 0.12, size: 0.5, temper: 1, rounds: 25}
}

const (
	// weekDays is how many days' worth of a kind's overall share each weekday starts with.
	weekDays = 3
	// settled is the share of days that may still move in the last round.
	settled = 0.003
	// leastRate keeps one stray use from ruling a kind out.
	leastRate = 0.002
)

// mixture refines kinds of day by expectation-maximisation: it describes each kind, moves the days
// to the kinds that explain them best, and repeats.
type mixture struct {
	days *days
	used []int // the days that have uses

	belief lanes.Matrix // how much of each day, in its lane, belongs to each kind
	score  lanes.Matrix // the log-likelihood of each day under each kind

	// For the coarse model, once markBusy has run.
	busy   lanes.Matrix   // 1 where a day's feature is above that hour's mean
	counts [hours]float32 // of the days on which each hour was busy
	// A day without a use is often no data at all. Leaving such days out would tie all hours
	// together, so the model counts in as many as independent hours would give.
	unseen       float32
	unseenBelief [mostKinds]float32
}

// outcome is how a refinement ended.
type outcome struct {
	doubt      float32 // the share of days that is in doubt between kinds
	likelihood float32 // its logarithm
}

// offsets are the part of a day's log-likelihood that depends only on the kind and the weekday.
// The eighth column is for an unseen day.
type offsets [mostKinds][8]float32

func (m *mixture) reset(d *days, used []int) { m.days, m.used, m.busy.Rows = d, used, 0 }

// refine starts from the given kinds and improves them under a model.
func (m *mixture) refine(kinds [][]int, under model) (end outcome) {
	if !under.fine {
		m.markBusy()
	}
	m.belief.Reset(len(kinds), len(m.days.dates))
	m.score.Reshape(len(kinds), len(m.days.dates))
	for k, some := range kinds {
		row := m.belief.Row(k)
		for _, day := range some {
			row[day] = 1
		}
		m.unseenBelief[k] = ratio(len(some), len(m.used))
	}
	for range under.rounds {
		var moved float32
		if moved, end = m.reassign(m.fit(under), under); moved < settled {
			break
		}
	}
	return end
}

// kinds returns the days of each kind after refinement. Some kinds may have lost them all.
func (m *mixture) kinds() [][]int {
	kinds := make([][]int, m.belief.Rows)
	for k := range kinds {
		kinds[k] = make([]int, 0, len(m.used))
	}
	for _, day := range m.used {
		best := 0
		for k := range kinds {
			if m.belief.Data[k*m.belief.Stride+day] > m.belief.Data[best*m.belief.Stride+day] {
				best = k
			}
		}
		kinds[best] = append(kinds[best], day)
	}
	return kinds
}

func (m *mixture) markBusy() {
	if m.busy.Rows > 0 {
		return
	}
	n := float32(len(m.used))
	m.busy.Reset(hours, len(m.days.dates))
	for h := range hours {
		features, busy := m.days.features.Row(h)[:m.busy.Lanes], m.busy.Row(h)
		level := total(features) / n
		for day, v := range features {
			if v > level {
				busy[day] = 1
			}
		}
		m.counts[h] = total(busy)
	}
	m.unseen = 0
	for range 6 {
		none := float32(1)
		for _, count := range m.counts {
			none *= 1 - count/(n+m.unseen)
		}
		m.unseen = n * min(0.5, none/(1-none+1e-6))
	}
}

// fit describes each kind from the present beliefs, and scores every day under it.
func (m *mixture) fit(under model) (rest offsets) {
	x, unseen := m.busy, m.unseen
	if under.fine {
		x, unseen = m.days.bins, 0
	}
	var sums [mostKinds][Bins]float32
	var pooled [Bins]float32
	var onWeekday [mostKinds][7]float32
	var weekdays [7]float32
	for k := range m.belief.Rows {
		row := m.belief.Row(k)
		if lanes.Dots(sums[k][:], x, row); under.fine {
			blur(sums[k][:], 2)
		}
		for r := range x.Rows {
			pooled[r] += sums[k][r]
		}
		for _, day := range m.used {
			onWeekday[k][m.days.weekdays[day]] += row[day]
		}
		for w, v := range onWeekday[k] {
			weekdays[w] += v
		}
	}
	n := float32(len(m.used)) + unseen
	for k := range m.belief.Rows {
		size := total(onWeekday[k][:]) + float32(unseen*m.unseenBelief[k])
		var weights [Bins]float32
		var base float32
		if under.fine {
			base = binWeights(weights[:], sums[k][:], pooled[:], size, n, under.rates)
		} else {
			base = hourWeights(weights[:hours], sums[k][:hours], pooled[:hours], size, n, under.rates)
		}
		lanes.WeightedSum(m.score.Row(k), x, weights[:])
		share := (size/n + under.size) / (1 + float32(under.size*float32(m.belief.Rows)))
		for w := range rest[k] {
			chance := share
			if under.weekly && w < len(weekdays) {
				chance = (onWeekday[k][w] + float32(weekDays*share)) / (weekdays[w] + weekDays)
			}
			rest[k][w] = ln(chance) + float32(under.temper*base)
		}
	}
	return rest
}

// binWeights sets what a use in each bin adds to a day's log-likelihood under a kind, and returns
// that of an empty day. The sums are over the kind's size in days, and the pooled ones over all n.
func binWeights(weights, sums, pooled []float32, size, n, prior float32) (base float32) {
	scale := 1 / (size + float32(prior*n))
	for r := range weights {
		rate := float32((sums[r]+float32(pooled[r]*prior))*scale) + leastRate
		weights[r], base = ln(rate), base-rate
	}
	return base
}

// hourWeights is binWeights for busy hours. A kind starts from the home's usual day made as busy as
// the kind is, since all hours together tell that level far better than each tells its own chance.
// A rare hour is held less firmly: it may well belong to one kind alone.
func hourWeights(weights, sums, pooled []float32, size, n, prior float32) (base float32) {
	level := total(sums) * n / (float32(size*total(pooled)) + 1e-6)
	for h := range weights {
		usual := pooled[h] / n
		days := float32(prior * n * sqrt(float32(6*usual*(1-usual))+0.02)) // the root is 1 for one day in five
		start := min(usual*level, (1+usual)/2)
		chance := (sums[h]+float32(start*days))/(size+days) + leastRate
		idle := ln(1 + 2*leastRate - chance)
		weights[h], base = ln(chance)-idle, base+idle
	}
	return base
}

// reassign updates the beliefs, and returns the share of the days that moved.
func (m *mixture) reassign(rest offsets, under model) (moved float32, end outcome) {
	var buffer [mostKinds]float32
	odds, stride := buffer[:m.belief.Rows], m.belief.Stride
	for _, day := range m.used {
		w := m.days.weekdays[day]
		for k := range odds {
			odds[k] = float32(under.temper*m.score.Data[k*stride+day]) + rest[k][w]
		}
		best, likelihood := normalise(odds)
		end.doubt, end.likelihood = end.doubt+(1-best), end.likelihood+likelihood
		for k, now := range odds {
			belief := &m.belief.Data[k*stride+day]
			moved, *belief = moved+abs(now-*belief), now
		}
	}
	if !under.fine {
		for k := range odds {
			m.unseenBelief[k] = rest[k][7]
		}
		_, likelihood := normalise(m.unseenBelief[:len(odds)])
		end.likelihood += float32(m.unseen * likelihood)
	}
	end.doubt /= float32(len(m.used))
	return moved / float32(2*len(m.used)), end
}

// normalise turns log-likelihoods into chances. It returns the greatest chance, and the logarithm
// of the likelihoods' sum.
func normalise(odds []float32) (best, likelihood float32) {
	top, sum := slices.Max(odds), float32(0)
	for k, v := range odds {
		odds[k] = exp(v - top)
		sum += odds[k]
	}
	best = 1 / sum
	for k := range odds {
		odds[k] *= best
	}
	return best, top + ln(sum)
}
