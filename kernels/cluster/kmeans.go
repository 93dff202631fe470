// Package cluster groups points. The points are the lanes of a [lanes.Matrix] and its rows are
// their features, which must be finite.
package cluster

import (
	"math/rand/v2"
	"slices"

	"github.com/hearth/hearth/kernels/lanes"
)

// FromPoints returns points of equal length as the lanes of a matrix.
func FromPoints(points [][]float32) lanes.Matrix {
	if len(points) == 0 {
		return lanes.Matrix{}
	}
	x := lanes.New(len(points[0]), len(points))
	for l, point := range points {
		x.SetLane(l, point)
	}
	return x
}

// KMeans is Lloyd's algorithm from a k-means++ start. It holds the result of the last Fit and
// reuses that memory for the next. The same points and Seed give the same bits on any CPU.
type KMeans struct {
	Seed   uint64
	Rounds int // the most times that centres move; 0 means 100

	Labels  []int32 // each point's cluster
	Sizes   []int   // each cluster's number of points, never zero
	Inertia float64 // the sum of squared distances from points to the centres that they chose

	features  int
	centres   []float32
	sums      []float64
	stale     []bool // whether a cluster has changed since its distances were found
	nearest   []int32
	least     []float32
	distances lanes.Matrix // squared, from each centre to each point
}

// Centre returns the mean of a cluster's points.
func (m *KMeans) Centre(cluster int) []float32 { return m.centres[cluster*m.features:][:m.features] }

// Fit splits the points into at most k clusters, and fewer if there are too few distinct points.
func (m *KMeans) Fit(x lanes.Matrix, k int) {
	m.features, m.Inertia = x.Rows, 0
	m.Labels, m.Sizes = zeros(m.Labels, x.Lanes), m.Sizes[:0]
	if x.Lanes == 0 {
		return
	}
	m.nearest, m.least = zeros(m.nearest, x.Stride), zeros(m.least, x.Stride)
	k = max(1, min(k, x.Lanes))
	m.distances.Reshape(k, x.Lanes)
	k = m.seed(x, k)
	m.Sizes, m.stale, m.sums = zeros(m.Sizes, k), zeros(m.stale, k), zeros(m.sums, k*x.Rows)
	for l := range m.Labels {
		m.Labels[l] = m.nearest[l]
		m.tally(x, l, 1)
	}
	m.recentre()

	rounds := m.Rounds
	if rounds == 0 {
		rounds = 100
	}
	for round := 1; round < rounds && m.reassign(x); round++ {
		m.recentre()
	}
	m.Inertia = sum(m.least[:x.Lanes])
	m.dropEmpty()
}

// seed picks centres among the points, each with a chance in proportion to its squared distance
// from those already picked, and returns how many it found.
func (m *KMeans) seed(x lanes.Matrix, k int) int {
	var random rand.PCG
	random.Seed(m.Seed, 0)
	m.centres = m.centres[:0]
	next := int(random.Uint64() % uint64(x.Lanes))
	for found := 1; ; found++ {
		m.centres = x.Lane(m.centres, next)
		lanes.SquaredDistances(m.distances.Row(found-1), x, m.Centre(found-1))
		lanes.Least(m.least, m.nearest, m.distances.Slice(0, found))
		total := sum(m.least[:x.Lanes])
		if found >= k || total == 0 {
			return found
		}
		left := float64(total * (float64(random.Uint64()>>11) / (1 << 53)))
		for l, d := range m.least[:x.Lanes] {
			if d > 0 {
				next = l
			}
			if left -= float64(d); left < 0 {
				break
			}
		}
	}
}

// reassign moves each point to its nearest centre and reports whether any moved.
func (m *KMeans) reassign(x lanes.Matrix) (moved bool) {
	for cluster, stale := range m.stale {
		if stale {
			lanes.SquaredDistances(m.distances.Row(cluster), x, m.Centre(cluster))
		}
	}
	clear(m.stale)
	lanes.Least(m.least, m.nearest, m.distances.Slice(0, len(m.Sizes)))
	for l, label := range m.Labels {
		if m.nearest[l] != label {
			m.tally(x, l, -1)
			m.Labels[l], moved = m.nearest[l], true
			m.tally(x, l, 1)
		}
	}
	return moved
}

// tally adds a point to its cluster's sums, or takes it out. Few points move after the first
// round, so this is cheaper than summing afresh.
func (m *KMeans) tally(x lanes.Matrix, l, sign int) {
	cluster, weight := int(m.Labels[l]), float32(sign)
	m.Sizes[cluster] += sign
	m.stale[cluster] = true
	sums := m.sums[cluster*x.Rows:][:x.Rows]
	for r := range sums {
		sums[r] += float64(weight * x.Data[l])
		l += x.Stride
	}
}

func (m *KMeans) recentre() {
	for cluster, size := range m.Sizes {
		if size == 0 || !m.stale[cluster] {
			continue
		}
		centre, share := m.Centre(cluster), 1/float64(size)
		for r, total := range m.sums[cluster*m.features:][:m.features] {
			centre[r] = float32(total * share)
		}
	}
}

// dropEmpty removes the clusters that lost all their points.
func (m *KMeans) dropEmpty() {
	for cluster := len(m.Sizes) - 1; cluster >= 0; cluster-- {
		if m.Sizes[cluster] > 0 {
			continue
		}
		m.Sizes = slices.Delete(m.Sizes, cluster, cluster+1)
		m.centres = slices.Delete(m.centres, cluster*m.features, (cluster+1)*m.features)
		for l, label := range m.Labels {
			if int(label) > cluster {
				m.Labels[l]--
			}
		}
	}
}

func sum(values []float32) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}

func zeros[T bool | int | int32 | float32 | float64](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
