package rule

import (
	"cmp"
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// The correlations of deviation at which a channel joins a cluster, and two clusters merge.
	joinAbove, mergeAbove = 0.6, 0.5
	// sharedEnough is the share of one channel's information that joins it to another.
	sharedEnough = 0.3
)

// groupsOf returns the sets of columns that vary together, the largest first. Two columns are
// linked if they move in the same windows, or if one's state says much about the other's, as a
// mode that is constant within windows does. Either way, chance must not explain it.
func groupsOf(columns []*column, windows int) [][]*column {
	moves := deviations(columns, windows)
	clusters := thresholdClusters(moves, joinAbove, mergeAbove)
	items, restless := 0, make([]*column, len(columns))
	for i, c := range columns {
		items, restless[i] = items+len(c.states), c.splitAtZero(moves.Row(i)[:windows])
	}
	enough, linked := enoughSurprise(items, 2), newSets(len(columns))
	for a := range columns {
		for b := range a {
			if linked.root(a) == linked.root(b) {
				continue
			}
			if shared, surprise := compare(columns[a], columns[b]); shared >= sharedEnough && surprise > enough {
				linked.join(a, b)
			} else if clusters[a] == clusters[b] {
				if _, surprise := compare(restless[a], restless[b]); surprise > enough {
					linked.join(a, b)
				}
			}
		}
	}
	groups := make([][]*column, len(columns))
	for i, c := range columns {
		groups[linked.root(i)] = append(groups[linked.root(i)], c)
	}
	groups = slices.DeleteFunc(groups, func(g []*column) bool { return len(g) < 2 })
	slices.SortFunc(groups, func(a, b []*column) int { return cmp.Or(len(b)-len(a), cmp.Compare(a[0].name, b[0].name)) })
	return groups
}

// deviations returns a row for each column, such that the product of two is their correlation.
// The square root keeps a few wild windows from deciding it.
func deviations(columns []*column, windows int) lanes.Matrix {
	m := lanes.New(len(columns), windows)
	for i, c := range columns {
		row, sum := m.Row(i), 0.0
		for w, deviation := range c.deviation {
			if c.known.Has(w) {
				row[w] = float32(math.Sqrt(float64(deviation)))
				sum += float64(row[w])
			}
		}
		mean := float32(sum / float64(c.known.Count()))
		for w := range c.deviation {
			if c.known.Has(w) {
				row[w] -= mean
			}
		}
		normalise(row)
	}
	return m
}

// splitAtZero returns a column with the same data and two states: above zero and not.
func (c *column) splitAtZero(values []float32) *column {
	labels := make([]int, len(values))
	for w, value := range values {
		if value > 0 {
			labels[w] = 1
		}
	}
	split := &column{name: c.name, known: c.known}
	split.fill([]state{{name: low}, {name: high}}, labels)
	return split
}

// compare returns the mutual information of two columns' states as a share of the lesser entropy,
// and the greatest surprise among their pairs of states.
func compare(a, b *column) (shared, most float64) {
	var table [mostStates][mostStates]int32
	var rows, columns [mostStates]int
	all := 0
	for i, x := range a.states {
		for j, y := range b.states {
			both := x.windows.Shared(y.windows)
			table[i][j], rows[i], columns[j], all = int32(both), rows[i]+both, columns[j]+both, all+both
		}
	}
	var mutual, entropyA, entropyB float64
	for i, x := range a.states {
		entropyA += information(rows[i], rows[i], rows[i], all)
		for j, y := range b.states {
			both := int(table[i][j])
			mutual += information(both, rows[i], columns[j], all)
			if both >= minWindows {
				most = max(most, surprise(both, rows[i], columns[j], all)/inertia(x, y))
			}
		}
	}
	for _, n := range columns[:len(b.states)] {
		entropyB += information(n, n, n, all)
	}
	return mutual / max(1, min(entropyA, entropyB)), most
}
