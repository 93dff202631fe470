package rule

import (
	"math"

	"github.com/hearth/hearth/kernels/apriori"
)

const (
	// minWindows is the fewest windows that can make a state or a rule.
	minWindows = 5
	// falseAlarm bounds the chance that independent channels give any rule of one length.
	falseAlarm = 0.01
)

// memory is how much a state goes with itself some windows later: its autocorrelation at the lags
// that nextLag gives from 1, for as long as that is positive.
type memory []float64

func nextLag(lag int) int { return lag + max(1, lag/3) }

func memoryOf(windows, known apriori.Bitset) (m memory) {
	share := float64(windows.Count()) / float64(known.Count())
	for lag := 1; lag < 64*len(known)/2; lag = nextLag(lag) {
		both := float64(windows.Lagged(lag)) / float64(known.Lagged(lag))
		correlation := (both - float64(share*share)) / (share * (1 - share))
		if !(correlation > 0) {
			break
		}
		m = append(m, min(1, correlation))
	}
	return m
}

// inertia returns how many windows make one independent observation of two states, by Bartlett's
// formula. Without it, any two channels that drift slowly would seem to be related.
func inertia(a, b *state) float64 {
	sum, lag := 1.0, 1
	for i := range min(len(a.memory), len(b.memory)) {
		sum += float64(float64(2*(nextLag(lag)-lag)) * a.memory[i] * b.memory[i])
		lag = nextLag(lag)
	}
	return sum
}

// surprise is the log-likelihood ratio of two things going together against their being
// independent, given the windows with both, with each, and in all. Chance reaches a surprise of s
// with a probability under exp(-s). It is 0 if they go together no more than by chance.
func surprise(both, a, b, all int) float64 {
	if both*all <= a*b {
		return 0
	}
	return information(both, a, b, all) + information(a-both, a, all-b, all) +
		information(b-both, all-a, b, all) + information(all-a-b+both, all-a, all-b, all)
}

// information is one cell's term in a table's log-likelihood ratio.
func information(cell, row, column, all int) float64 {
	if cell == 0 {
		return 0
	}
	return float64(float64(cell) * math.Log(float64(cell)*float64(all)/(float64(row)*float64(column))))
}

// enoughSurprise returns the surprise that chance gives none of the sets of size among items.
func enoughSurprise(items, size int) float64 {
	tests := 1.0
	for i := range size {
		tests *= float64(max(1, items-i)) / float64(i+1)
	}
	return math.Log(max(1, tests) / falseAlarm)
}
