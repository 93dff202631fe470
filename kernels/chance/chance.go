// Package chance judges a finding against the same data, reshuffled: a permutation test. It stops
// as soon as the answer is plain, after Besag and Clifford, "Sequential Monte Carlo p-values" (1991).
package chance

import (
	"math/rand/v2"

	"github.com/hearth/hearth/kernels/f32"
)

const (
	// expectedHits is how many reshuffles would reach a finding that is exactly on the line, by the
	// time that the test ends.
	expectedHits = 8
	// A finding that is farOut standard deviations above firstDraws or more reshuffles needs no more.
	farOut, firstDraws = 9, 8
)

// Beyond reports whether fewer than the share level of reshuffles would reach the observed value.
// reshuffled returns the value of one more reshuffle.
func Beyond(observed, level float32, reshuffled func() float32) bool {
	var hits, mean, squares float32
	for draws := float32(1); ; draws++ {
		value := reshuffled()
		if value >= observed {
			hits++
		}
		// The root of a Poisson count has a standard deviation of one half.
		expected := float32(draws * level)
		surplus := f32.Sqrt(hits) - f32.Sqrt(expected)
		if surplus > 0.8 {
			return false
		}
		if surplus < -1.5 || expected >= expectedHits {
			return surplus < 0
		}
		step := value - mean
		mean += step / draws
		squares += float32(step * (value - mean))
		if hits == 0 && draws >= firstDraws && observed-mean > farOut*f32.Sqrt(squares/(draws-1)) {
			return true
		}
	}
}

// Shuffler deals orders of the numbers below some n. Every series of deals is the same, so that a
// result depends on the data alone.
type Shuffler struct {
	source rand.PCG
	order  []int32
}

// Reset starts over, and returns the numbers below n in order.
func (s *Shuffler) Reset(n int) []int32 {
	s.source.Seed(1, 2)
	s.order = s.order[:0]
	for i := range int32(n) {
		s.order = append(s.order, i)
	}
	return s.order
}

// Deal returns count different numbers in a random order. They are valid until the next call.
func (s *Shuffler) Deal(count int) []int32 {
	var bits uint64
	for i := range count {
		if i%2 == 0 {
			bits = s.source.Uint64()
		}
		j := i + int(bits&0xffff_ffff*uint64(len(s.order)-i)>>32)
		s.order[i], s.order[j] = s.order[j], s.order[i]
		bits >>= 32
	}
	return s.order[:count]
}
