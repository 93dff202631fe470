// Package score compares the days of found routines with those of true ones.
package score

import (
	"math/bits"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// MostRoutines is the most true routines that F1 can match.
const MostRoutines = 12

// Truth gives the true routine of some days, numbered from 0 and below MostRoutines.
type Truth map[timeline.Date]int

// sizes returns the number of days of each routine.
func (t Truth) sizes() (days []int) {
	for _, routine := range t {
		for len(days) <= routine {
			days = append(days, 0)
		}
		days[routine]++
	}
	return days
}

// Routines returns how many routines have a day.
func (t Truth) Routines() (n int) {
	for _, days := range t.sizes() {
		n += min(days, 1)
	}
	return n
}

// F1 returns the true routines' mean F1 under their best one-to-one match with the found ones.
// Days that are not in the truth count for nothing; one that is, but in no found routine, is a miss.
// An empty truth scores 0.
func F1(truth Truth, found [][]timeline.Date) float64 {
	sizes := truth.sizes()
	// best[set] is the highest sum of F1 with that set of true routines open to a match.
	best := make([]float64, 1<<len(sizes))
	for _, days := range found {
		var shared [MostRoutines]int
		size := 0
		for _, date := range days {
			if routine, known := truth[date]; known {
				shared[routine]++
				size++
			}
		}
		for set := len(best) - 1; set > 0; set-- {
			for rest := uint(set); rest != 0; rest &= rest - 1 {
				if r := bits.TrailingZeros(rest); shared[r] > 0 {
					best[set] = max(best[set], best[set&^(1<<r)]+2*float64(shared[r])/float64(size+sizes[r]))
				}
			}
		}
	}
	return slices.Max(best) / float64(max(truth.Routines(), 1))
}
