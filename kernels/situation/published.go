package situation

import (
	"cmp"
	"math"
	"slices"
)

// publishedCentres bounds the clusters of the published method. It is the most that its authors met.
const publishedCentres = 280

// matrix is the paper's view of the records: a 0/1 column for each value of each field.
type matrix struct {
	*records
	width      int
	situations []point
}

// point is a vector, as the cells that are not zero.
type point []cell

type cell struct {
	column int32
	value  float32
}

// newMatrix cuts the day into six parts and the week into two, since a group must agree on every field.
func newMatrix(r *records) *matrix {
	m := &matrix{records: r, situations: make([]point, len(r.at))}
	cells := make([]cell, len(r.at)*len(r.fields))
	for row := range m.situations {
		m.situations[row] = cells[row*len(r.fields) : (row+1)*len(r.fields)]
	}
	for i, f := range r.fields {
		step := cmp.Or(map[string]int{timeField: 4, dayField: 5}[f.Name], 1)
		for row, situation := range m.situations {
			situation[i] = cell{int32(m.width + int(f.codes[row])/step), 1}
		}
		m.width += (len(f.Values)-1)/step + 1
	}
	return m
}

func (p point) dot(v []float64) (sum float64) {
	for _, c := range p {
		sum += float64(float64(c.value) * v[c.column])
	}
	return sum
}

// centroid returns the mean of some points.
func centroid(points []point, members []int32, width int) []float64 {
	mean := make([]float64, width)
	for _, member := range members {
		for _, c := range points[member] {
			mean[c.column] += float64(c.value)
		}
	}
	for i := range mean {
		mean[i] /= float64(max(1, len(members)))
	}
	return mean
}

// entries returns, for each item, the sum and the number of its known entries.
func (m *matrix) entries(rows []int32) (sums, known []float64) {
	sums, known = make([]float64, len(m.items)), make([]float64, len(m.items))
	if m.score == nil {
		known = slices.Repeat([]float64{float64(len(rows))}, len(m.items))
	}
	for _, row := range rows {
		if item := m.item[row]; m.score == nil {
			sums[item]++
		} else {
			sums[item], known[item] = sums[item]+m.score[row], known[item]+1
		}
	}
	return sums, known
}

// means returns the mean of each item's known entries, or its fallback if it has none.
func (m *matrix) means(rows []int32, fallback []float64) []float64 {
	means, known := m.entries(rows)
	for item := range means {
		if means[item] /= known[item]; known[item] == 0 {
			means[item] = fallback[item]
		}
	}
	return means
}

func (m *matrix) columnMeans(rows []int32) []float64 {
	sums, known := m.entries(rows)
	return m.means(rows, slices.Repeat([]float64{tally(sums).sum() / tally(known).sum()}, len(m.items)))
}

// average is the paper's AVG, which takes no notice of the situation.
func (m *matrix) average(rows []int32) guesser {
	means := m.columnMeans(rows)
	return func(_ int32, chances []float64) { copy(chances, means) }
}

// publishedOPC is One-Pass Clustering on every field at once, with no shrinking or fading. The
// paper leaves the size of a basic group open, so it is chosen on the latest rows.
func (m *matrix) publishedOPC(rows []int32) guesser {
	latest := rows[max(0, len(rows)-20_000):]
	cut, chances := len(latest)*4/5, make([]float64, len(m.items))
	best, least := 0, math.Inf(1)
	for _, size := range []int{2, 4, 8, 16, 32} {
		guess, loss := m.onePass(latest[:cut], size), 0.0
		for _, row := range latest[cut:] {
			guess(row, chances)
			loss += m.squaredError(row, chances)
		}
		if loss < least {
			best, least = size, loss
		}
	}
	return m.onePass(rows, best)
}

// squaredError compares chances with a record's known entries.
func (m *matrix) squaredError(row int32, chances []float64) float64 {
	chance := chances[m.item[row]]
	if m.score != nil {
		return (chance - m.score[row]) * (chance - m.score[row])
	}
	return squaredLength(chances) + 1 - float64(2*chance)
}

func squaredLength(v []float64) (sum float64) {
	for _, x := range v {
		sum += float64(x * x)
	}
	return sum
}

func (m *matrix) onePass(rows []int32, basicSize int) guesser {
	var groups [][]int32
	var key []byte
	index := map[string]int{}
	for _, row := range rows {
		key = key[:0]
		for _, c := range m.situations[row] {
			key = append(key, byte(c.column)) // a field has at most 256 columns
		}
		i, seen := index[string(key)]
		if !seen {
			i, index[string(key)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], row)
	}
	slices.SortStableFunc(groups, func(a, b []int32) int { return len(b) - len(a) })

	var centres [][]float64
	for _, g := range groups[:min(len(groups), publishedCentres)] {
		if len(g) >= basicSize {
			centres = append(centres, centroid(m.situations, g, m.width))
		}
	}
	if centres == nil {
		return m.average(rows)
	}
	mostSimilar := func(row int32) (best int) {
		most := -1.0
		for k, centre := range centres {
			if matching := m.situations[row].dot(centre); matching > most {
				best, most = k, matching
			}
		}
		return best
	}
	for _, noisy := range groups[len(centres):] {
		k := mostSimilar(noisy[0])
		groups[k] = append(groups[k], noisy...)
	}
	overall, means := m.columnMeans(rows), make([][]float64, len(centres))
	for k := range centres {
		centres[k], means[k] = centroid(m.situations, groups[k], m.width), m.means(groups[k], overall)
	}
	return func(row int32, chances []float64) { copy(chances, means[mostSimilar(row)]) }
}
