// Package svm is a one-against-one support vector classifier for rows of 0/1 features.
//
// It solves the same problem as libsvm's C-SVC. Because features are bits, a kernel value is a
// population count and a table look-up.
package svm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// defaultCacheBytes holds every column of a two-class problem of 2,900 rows.
const defaultCacheBytes = 32 << 20

// Params choose the machine.
type Params struct {
	Kernel Kernel
	Cost   float64 // of a training row on the wrong side of the margin
	Gamma  float64
	Coef0  float64
	Degree int
	// CacheBytes bounds the kernel cache; 32 MB if zero. It changes the speed, never the result.
	CacheBytes int
}

// Model is a trained classifier. It is safe for concurrent use.
type Model struct {
	classes  []int // those that had examples, in order
	vectors  index
	machines []machine // for classes (0,1), (0,2) ... (1,2) ...
}

// machine votes for the first of its two classes when its output is above zero.
type machine struct {
	terms []term
	bias  float64
}

type term struct {
	vector int32
	coef   float32
}

// Train fits one machine for each pair of classes.
func Train(examples []Example, p Params) (*Model, error) {
	if err := check(examples, p); err != nil {
		return nil, err
	}
	m, kernel := new(Model), newLikeness(p, len(examples[0].Row))
	members := map[int][]int{}
	for i, e := range examples {
		if self := float64(kernel.self(e.Row)); math.IsInf(self, 0) || math.IsNaN(self) {
			return nil, fmt.Errorf("the %s kernel overflows with gamma %g", p.Kernel, p.Gamma)
		}
		if members[e.Class] == nil {
			m.classes = append(m.classes, e.Class)
		}
		members[e.Class] = append(members[e.Class], i)
	}
	slices.Sort(m.classes)

	s := solver{kernel: kernel, cache: cache{limit: cmp.Or(p.CacheBytes, defaultCacheBytes) / 4}}
	var vectors []Row
	vectorOf := make([]int32, len(examples)) // counted from 1
	for i, first := range m.classes {
		for _, second := range m.classes[i+1:] {
			s.load(examples, members[first], members[second], p.Cost)
			trained := machine{bias: s.solve()}
			for _, pt := range s.points {
				if pt.coef == 0 {
					continue
				}
				if vectorOf[pt.example] == 0 {
					vectors = append(vectors, examples[pt.example].Row)
					vectorOf[pt.example] = int32(len(vectors))
				}
				trained.terms = append(trained.terms, term{vectorOf[pt.example] - 1, float32(pt.coef)})
			}
			m.machines = append(m.machines, trained)
		}
	}
	m.vectors = newIndex(kernel, vectors)
	return m, nil
}

func check(examples []Example, p Params) error {
	if len(examples) == 0 {
		return errors.New("there are no rows to learn from")
	}
	for i, e := range examples {
		if len(e.Row) != len(examples[0].Row) || len(e.Row) == 0 || len(e.Row)%2 != 0 {
			return fmt.Errorf("row %d was not made by NewRow with the length of the others", i)
		}
		if bound := e.Weight * p.Cost; !(e.Weight > 0 && bound > 0) || math.IsInf(bound, 0) {
			return fmt.Errorf("row %d has weight %g and cost %g: both must be above zero", i, e.Weight, p.Cost)
		}
	}
	return p.Kernel.Validate()
}

// SupportVectors returns the number of training rows that the model keeps.
func (m *Model) SupportVectors() int { return len(m.vectors.start) }

// Predict returns for each row the class with the most votes; the lowest, if several tie.
// Rows must be as long as those that the model was trained on. It is quickest when each row is
// like the one before.
func (m *Model) Predict(rows []Row) []int {
	classes := make([]int, len(rows))
	at, votes, winner := m.vectors.cursor(), make([]int, len(m.classes)), 0
	for r, row := range rows {
		if r > 0 && slices.Equal(row, rows[r-1]) {
			classes[r] = classes[r-1]
			continue
		}
		at.moveTo(row)
		// Neighbouring rows mostly share a class, and one that wins all its own contests has won.
		if !m.unbeaten(winner, at.values) {
			clear(votes)
			for a := range m.classes {
				for b := a + 1; b < len(m.classes); b++ {
					votes[m.contest(a, b, at.values)]++
				}
			}
			winner = slices.Index(votes, slices.Max(votes))
		}
		classes[r] = m.classes[winner]
	}
	return classes
}

func (m *Model) unbeaten(a int, values []float32) bool {
	for b := range m.classes {
		if b != a && m.contest(min(a, b), max(a, b), values) != a {
			return false
		}
	}
	return true
}

// contest returns the winner of classes a < b, given a row's kernel with each support vector.
func (m *Model) contest(a, b int, values []float32) int {
	machine := &m.machines[a*(2*len(m.classes)-a-1)/2+b-a-1]
	value := func(t term) float64 { return float64(float64(t.coef) * float64(values[t.vector])) }
	sum, terms := machine.bias, machine.terms
	for ; len(terms) >= 4; terms = terms[4:] { // in fours, so that additions need not wait for each other
		sum += (value(terms[0]) + value(terms[1])) + (value(terms[2]) + value(terms[3]))
	}
	for _, t := range terms {
		sum += value(t)
	}
	if sum > 0 {
		return a
	}
	return b
}
