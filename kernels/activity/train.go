package activity

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/hearth/hearth/kernels/svm"
	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// rowsPerClass bounds training time. Only common classes reach it, and they have rows to spare.
	rowsPerClass = 1000
	// fullMinutes is the most labelled time that adds weight. With more, errors would cost ever
	// more, and training would slow down to fit noise.
	fullMinutes = 30 * 24 * 60
	// rarityPower leans the weights toward rare classes: at 1, every class would weigh the same.
	rarityPower = 0.4
	// idleWeight is low because idle time includes activities that someone forgot to label.
	idleWeight = 0.4
	// searchFolds is the number of parts into which the grid search deals the days.
	searchFolds = 5
)

// fit trains a machine on some labelled dates.
func (d *diary) fit(dates []timeline.Date, s Settings) (*svm.Model, *Model, error) {
	examples := d.examples(dates)
	p := s.params(examples)
	if s.GridSearch && len(dates) > 1 {
		var err error
		if p, err = d.search(dates, s.grid(p)); err != nil {
			return nil, nil, err
		}
	}
	model, err := svm.Train(examples, p)
	if err != nil {
		return nil, nil, err
	}
	return model, &Model{
		Kernel: string(p.Kernel), Cost: p.Cost, Gamma: p.Gamma,
		Features: string(d.features), SliceSeconds: int(d.slice.Seconds()),
		Sensors: len(d.sensors), Rows: len(examples), SupportVectors: model.SupportVectors(),
	}, nil
}

// examples returns the merged and weighted rows of some labelled dates.
func (d *diary) examples(dates []timeline.Date) []svm.Example {
	pools, all := make([]pool, len(d.classes)), 0
	for _, date := range dates {
		t := d.day(date)
		truth := d.truth(t)
		for i, row := range d.rows(t) {
			pools[truth[i]].add(row, rowsPerClass)
		}
		all += t.slices
	}
	minutes := min(d.slice.Minutes(), fullMinutes/float64(all))
	var examples []svm.Example
	for class := range pools {
		p := &pools[class]
		p.thin(rowsPerClass)
		// Rounding drops the last bits, in which Pow differs from one CPU to another.
		weight := minutes * float64(float32(math.Pow(float64(all)/float64(len(pools)*max(1, p.slices)), rarityPower)))
		if class == idle {
			weight *= idleWeight
		}
		for _, e := range p.examples {
			examples = append(examples, svm.Example{Row: e.Row, Class: class, Weight: e.Weight * weight})
		}
	}
	return examples
}

// params returns the settings' machine, with what they leave open scaled to the rows.
func (s Settings) params(examples []svm.Example) svm.Params {
	scale := 1 / spread(examples)
	var p svm.Params
	switch s.kernel() {
	case svm.Linear:
		return svm.Params{Kernel: svm.Linear, Cost: cmp.Or(s.Cost, 0.5*scale)}
	case svm.Polynomial:
		p = svm.Params{Cost: 0.5, Gamma: 0.3 * scale, Coef0: 1, Degree: 3}
	case svm.Radial:
		p = svm.Params{Cost: 0.7, Gamma: 0.8 * scale}
	case svm.Sigmoid:
		p = svm.Params{Cost: 4, Gamma: 0.3 * scale, Coef0: -1}
	}
	p.Kernel, p.Cost, p.Gamma = s.kernel(), cmp.Or(s.Cost, p.Cost), cmp.Or(s.Gamma, p.Gamma)
	return p
}

// spread returns the mean number of features in which two rows differ, and at least 1.
func spread(examples []svm.Example) float64 {
	set := make([]int, 64*len(examples[0].Row))
	for _, e := range examples {
		for w, word := range e.Row {
			for ; word != 0; word &= word - 1 {
				set[64*w+bits.TrailingZeros64(word)]++
			}
		}
	}
	pairs := 0
	for _, n := range set {
		pairs += 2 * n * (len(examples) - n)
	}
	return max(1, float64(pairs)/float64(len(examples)*len(examples)))
}

// grid returns machines around a centre, the centre first. A cost or gamma that is set stays.
func (s Settings) grid(centre svm.Params) (grid []svm.Params) {
	costs, gammas := []float64{1, 0.25, 4, 16}, []float64{1, 0.25, 4}
	if s.Cost != 0 {
		costs = costs[:1]
	}
	if s.Gamma != 0 || centre.Kernel == svm.Linear {
		gammas = gammas[:1]
	}
	for _, cost := range costs {
		for _, gamma := range gammas {
			p := centre
			p.Cost, p.Gamma = cost*p.Cost, gamma*p.Gamma
			grid = append(grid, p)
		}
	}
	return grid
}

// search returns the machine with the best F on days that it was not trained on.
func (d *diary) search(dates []timeline.Date, grid []svm.Params) (svm.Params, error) {
	scores := make([]float64, len(grid))
	for _, held := range deal(dates, searchFolds) {
		examples := d.examples(without(dates, held))
		for i, p := range grid {
			model, err := svm.Train(examples, p)
			if err != nil {
				return p, err
			}
			for _, date := range held {
				f, _ := d.test(model, date).measures()
				scores[i] += f
			}
		}
	}
	return grid[slices.Index(scores, slices.Max(scores))], nil
}

// deal shares dates out among at most that many folds. Days stay whole: neighbouring slices are
// so alike that splitting them would leak the answers.
func deal(dates []timeline.Date, folds int) [][]timeline.Date {
	dealt := make([][]timeline.Date, min(folds, len(dates)))
	for i, date := range dates {
		dealt[i%len(dealt)] = append(dealt[i%len(dealt)], date)
	}
	return dealt
}

func without(dates, held []timeline.Date) []timeline.Date {
	return slices.DeleteFunc(slices.Clone(dates), func(date timeline.Date) bool {
		_, found := slices.BinarySearch(held, date)
		return found
	})
}

// test compares what a model recognises on a labelled date with the labels.
func (d *diary) test(model *svm.Model, date timeline.Date) confusion {
	t, c := d.day(date), newConfusion(len(d.classes))
	truth := d.truth(t)
	for i, guess := range model.Predict(d.rows(t)) {
		c[truth[i]][guess]++
	}
	return c
}
