// Package forecast says what to expect in each hour of the coming weeks.
//
// The forecast is the mean day plus three corrections: for the weekend, for the weekday, and for
// recent days. Each correction is shrunk by the share of it that noise accounts for, as in
// empirical Bayes, and its smooth part and its rough part are shrunk separately.
package forecast

import (
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
)

const hours = 24

// day is a value for each hour.
type day = [hours]float32

const (
	// The ages in days at which a day counts half: for the mean day, and for recent days.
	halfLife, recentHalfLife = 120, 6.5
	// outdated is what a day counts for if the home has changed since.
	outdated = 0.4
	// What a correction's signal is taken to be, against its noise, before the data says more.
	weekendPrior, weekdayPrior, recentPrior = 0.3, 0.08, 0.1
	// roughTrust is how far the rough part of a correction is believed, against its smooth part.
	roughTrust = 0.5
)

// Forecaster holds scratch space. It serves one goroutine at a time.
type Forecaster struct {
	weekdays                []int
	weights, recent, level  []float32
	members, residual, band lanes.Matrix
}

// Week returns the expected value in each hour of each weekday, Monday first. x has a row for each
// hour and a lane for each of the dates. The days before the one at index changed count for less.
// seasonal says that the level follows the weather, as a meter's does.
func (f *Forecaster) Week(x lanes.Matrix, dates []timeline.Date, changed int, seasonal bool) (week [7][hours]float32) {
	if len(dates) == 0 {
		return week
	}
	f.weigh(x, dates, changed)
	all, weekdays := f.tally(x)
	mean, variance := all.mean(), f.variance(x, all)

	var workdays, weekend tally
	for w := range weekdays {
		if w < 5 {
			workdays.add(&weekdays[w])
		} else {
			weekend.add(&weekdays[w])
		}
	}
	var contrast [1]day
	if workdays.weight > 0 && weekend.weight > 0 {
		contrast[0] = difference(weekend.mean(), workdays.mean())
		shrink(contrast[:], variance, workdays.noise()+weekend.noise(), weekendPrior)
	}

	var own [7]day
	var noise float32
	for w := range week {
		side := -weekend.weight / all.weight
		if w >= 5 {
			side++
		}
		for h := range hours {
			week[w][h] = mean[h] + float32(side*contrast[0][h])
		}
		if weekdays[w].weight > 0 {
			own[w] = difference(weekdays[w].mean(), week[w])
			noise += weekdays[w].noise() / 7
		}
	}
	shrink(own[:], variance, noise, weekdayPrior)
	for w := range week {
		for h := range hours {
			week[w][h] += own[w][h]
		}
	}

	recent, chanceBumps := f.recentDrift(x, &week, mean, seasonal), roughNoise(mean, variance, all.noise())
	for w := range week {
		for h := range hours {
			week[w][h] = max(0, week[w][h]+recent[h]-chanceBumps[h])
		}
	}
	return week
}

func (f *Forecaster) weigh(x lanes.Matrix, dates []timeline.Date, changed int) {
	f.weights, f.recent, f.weekdays = f32.Zeros(f.weights, x.Stride), f32.Zeros(f.recent, x.Stride), f.weekdays[:0]
	for i, date := range dates {
		age := float32(dates[len(dates)-1] - date)
		f.weights[i], f.recent[i] = f32.Halving(age, halfLife), f32.Halving(age, recentHalfLife)
		if i < changed {
			f.weights[i] *= outdated
		}
		f.weekdays = append(f.weekdays, date.Weekday())
	}
	f32.Scale(f.recent, 1/f32.Sum(f.recent))
}

// tally is a weighted sum of days.
type tally struct {
	sum             day
	weight, squares float32
}

func (t *tally) add(other *tally) {
	for h, v := range other.sum {
		t.sum[h] += v
	}
	t.weight += other.weight
	t.squares += other.squares
}

func (t *tally) mean() day {
	mean := t.sum
	f32.Scale(mean[:], 1/t.weight)
	return mean
}

// noise returns the variance of the mean, as a share of one day's.
func (t *tally) noise() float32 { return f32.Divide(t.squares, f32.Square(t.weight)) }

func (f *Forecaster) tally(x lanes.Matrix) (all tally, weekdays [7]tally) {
	f.members.Reset(7, x.Lanes)
	for i, w := range f.weekdays {
		f.members.Row(w)[i] = f.weights[i]
		weekdays[w].weight += f.weights[i]
		weekdays[w].squares += f32.Square(f.weights[i])
	}
	for w := range weekdays {
		lanes.Dots(weekdays[w].sum[:], x, f.members.Row(w))
		all.add(&weekdays[w])
	}
	return all, weekdays
}

func (f *Forecaster) variance(x lanes.Matrix, all tally) (variance day) {
	mean := all.mean()
	f.band.Reshape(hours, x.Lanes)
	for h := range hours {
		lanes.SquaredDistances(f.band.Row(h), x.Slice(h, h+1), mean[h:])
	}
	lanes.Dots(variance[:], f.band, f.weights)
	f32.Scale(variance[:], 1/all.weight)
	return variance
}
