package situation

import (
	"math"
	"slices"
)

// Limits of the co-clustering that One-Pass Clustering is compared with.
const (
	mostCoClusters = 16
	mostRounds     = 10
	// The search for a start runs Lloyd's method once for each size, so it gets a sample of the rows.
	mostStartCells = 1 << 15
)

// codebook is the centres of a clustering by squared distance.
type codebook struct {
	centres [][]float64
	lengths []float64 // squared
}

func newCodebook(points []point, groups [][]int32, width int) (b codebook) {
	for _, members := range groups {
		centre := centroid(points, members, width)
		b.centres, b.lengths = append(b.centres, centre), append(b.lengths, squaredLength(centre))
	}
	return b
}

func (b codebook) nearest(p point) (best int, distance float64) {
	distance = math.Inf(1)
	for k, centre := range b.centres {
		if d := b.lengths[k] - float64(2*p.dot(centre)); d < distance {
			best, distance = k, d
		}
	}
	for _, c := range p {
		distance += float64(float64(c.value) * float64(c.value))
	}
	return best, distance
}

// regroup puts each member into one of k groups, and drops the groups that stay empty.
func regroup(members []int32, k int, choose func(member int32) int) [][]int32 {
	groups := make([][]int32, k)
	for _, member := range members {
		g := choose(member)
		groups[g] = append(groups[g], member)
	}
	return slices.DeleteFunc(groups, func(g []int32) bool { return g == nil })
}

func sameGroups(a, b [][]int32) bool { return slices.EqualFunc(a, b, slices.Equal) }

// lbg clusters points by Linde, Buzo and Gray's method. It adds the farthest point as a centre
// each time, and returns the clustering whose size has the best Krzanowski-Lai index.
func lbg(points []point, members []int32, width int) [][]int32 {
	groups := [][]int32{members}
	var tried [][][]int32
	var scaled []float64 // k^(2/width) times the distortion, for k = 1, 2, ...
	for k := 1; k <= mostCoClusters+1; k++ {
		var distortion, worst float64
		var farthest int32
		for range mostRounds {
			book, before := newCodebook(points, groups, width), groups
			distortion, worst = 0, 0
			groups = regroup(members, len(groups), func(member int32) int {
				g, distance := book.nearest(points[member])
				if distortion += distance; distance > worst {
					farthest, worst = member, distance
				}
				return g
			})
			if sameGroups(before, groups) {
				break
			}
		}
		if worst < 1e-9 {
			return groups
		}
		tried, scaled = append(tried, groups), append(scaled, math.Pow(float64(k), 2/float64(width))*distortion)
		groups = append(slices.Clone(groups), []int32{farthest})
	}
	best, most := 1, 0.0
	for i := 1; i+1 < len(scaled); i++ {
		if index := math.Abs((scaled[i-1] - scaled[i]) / (scaled[i] - scaled[i+1])); index > most {
			best, most = i, index
		}
	}
	return tried[best]
}

// coClustering groups the rows and the columns in turn, so that each block of the matrix is near
// its mean. A situation gets the block means of the row group whose centre is nearest.
func (m *matrix) coClustering(rows []int32) guesser {
	var sample []int32
	for i := 0; i < len(rows); i += 1 + len(rows)/max(1000, mostStartCells/len(m.fields)) {
		sample = append(sample, rows[i])
	}
	start := newCodebook(m.situations, lbg(m.situations, sample, m.width), m.width)
	groups := regroup(rows, len(start.centres), func(row int32) int {
		g, _ := start.nearest(m.situations[row])
		return g
	})
	sums, known := m.columnSums(groups)
	profiles, columns := make([]point, len(sums[0])), make([]int32, len(sums[0]))
	for column := range profiles {
		columns[column] = int32(column)
		for g := range groups {
			profiles[column] = append(profiles[column], cell{int32(g), float32(sums[g][column] / max(1, known[g][column]))})
		}
	}
	columnGroups := lbg(profiles, columns, len(groups))

	var blocks [][]float64
	for round := 0; ; round++ {
		blocks = blockMeans(sums, known, columnGroups)
		columnGroups = regroup(columns, len(columnGroups), func(column int32) int {
			return cheapest(len(columnGroups), func(h int) (cost float64) {
				for g := range groups {
					mean := blocks[g][columnGroups[h][0]]
					cost += float64(mean * (float64(known[g][column]*mean) - float64(2*sums[g][column])))
				}
				return cost
			})
		})
		blocks = blockMeans(sums, known, columnGroups)
		lengths := make([]float64, len(groups))
		for g := range groups {
			lengths[g] = squaredLength(blocks[g][:m.width])
		}
		next := regroup(rows, len(groups), func(row int32) int {
			return cheapest(len(groups), func(g int) float64 {
				return lengths[g] - float64(2*m.situations[row].dot(blocks[g])) + m.squaredError(row, blocks[g][m.width:])
			})
		})
		if round == mostRounds || sameGroups(groups, next) {
			break
		}
		groups = next
		sums, known = m.columnSums(groups)
	}
	book := newCodebook(m.situations, groups, m.width)
	return func(row int32, chances []float64) {
		g, _ := book.nearest(m.situations[row])
		copy(chances, blocks[g][m.width:])
	}
}

// columnSums returns the sum and the number of the known entries, by row group and column. The
// items' columns follow the situation's.
func (m *matrix) columnSums(groups [][]int32) (sums, known [][]float64) {
	for _, rows := range groups {
		situation, size := centroid(m.situations, rows, m.width), float64(len(rows))
		for column := range situation {
			situation[column] *= size
		}
		itemSums, itemsKnown := m.entries(rows)
		sums = append(sums, append(situation, itemSums...))
		known = append(known, append(slices.Repeat([]float64{size}, m.width), itemsKnown...))
	}
	return sums, known
}

// blockMeans returns the mean of its block for each row group and column.
func blockMeans(sums, known [][]float64, columnGroups [][]int32) [][]float64 {
	blocks := make([][]float64, len(sums))
	for g := range blocks {
		blocks[g] = make([]float64, len(sums[g]))
		for _, columns := range columnGroups {
			var sum, count float64
			for _, column := range columns {
				sum, count = sum+sums[g][column], count+known[g][column]
			}
			for _, column := range columns {
				blocks[g][column] = sum / max(1, count)
			}
		}
	}
	return blocks
}

func cheapest(n int, cost func(int) float64) (best int) {
	least := math.Inf(1)
	for i := range n {
		if c := cost(i); c < least {
			best, least = i, c
		}
	}
	return best
}
