package cluster

import (
	"cmp"
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// Noise labels a point that is in no cluster.
const Noise = -1

// neighbourhood finds squared distances from one point at a time, so memory stays linear.
type neighbourhood struct {
	x                lanes.Matrix
	point, distances []float32
}

func newNeighbourhood(x lanes.Matrix) *neighbourhood {
	return &neighbourhood{x: x, distances: make([]float32, x.Stride)}
}

// of returns the squared distance from point l to each point, valid until the next call.
func (n *neighbourhood) of(l int) []float32 {
	n.point = n.x.Lane(n.point[:0], l)
	lanes.SquaredDistances(n.distances, n.x, n.point)
	return n.distances[:n.x.Lanes]
}

// DBSCAN clusters by density (Ester and others, 1996). A point with minPoints points within the
// radius, itself among them, is a core; a cluster is the cores that reach each other and the
// points that they reach. It returns each point's cluster or Noise, and the clusters' sizes.
// Cluster 0 is the largest.
func DBSCAN(x lanes.Matrix, squaredRadius float32, minPoints int) (labels []int32, sizes []int) {
	around, visited := newNeighbourhood(x), make([]bool, x.Lanes)
	labels = slices.Repeat([]int32{Noise}, x.Lanes)
	var pending, near []int
	for start := range labels {
		cluster, size := int32(len(sizes)), 0
		for pending = append(pending[:0], start); len(pending) > 0; {
			l := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; visited[l] {
				continue
			}
			visited[l], near = true, near[:0]
			for other, d := range around.of(l) {
				if d <= squaredRadius {
					near = append(near, other)
				}
			}
			if len(near) < minPoints {
				continue
			}
			for _, other := range near {
				if labels[other] == Noise {
					labels[other], pending = cluster, append(pending, other)
					size++
				}
			}
		}
		if size > 0 {
			sizes = append(sizes, size)
		}
	}
	sortBySize(labels, sizes)
	return labels, sizes
}

// Directions returns the points scaled to a length of 1, but for those at the origin. The squared
// distance between two is then twice what the cosine of their angle lacks of 1.
func Directions(x lanes.Matrix) (unit lanes.Matrix) {
	unit.CopyOf(x)
	squares := make([]float32, x.Stride)
	lanes.SquaredDistances(squares, x, make([]float32, x.Rows))
	for i, v := range unit.Data {
		unit.Data[i] = f32.Divide(v, f32.Sqrt(squares[i%x.Stride]))
	}
	return unit
}

// JoinNearest gives each Noise point among some Directions to the cluster whose centre is nearest in
// angle, if the cosine of that is above least. It updates the labels and sizes.
func JoinNearest(directions lanes.Matrix, labels []int32, sizes []int, least float32) {
	nearest, best := slices.Clone(labels), slices.Repeat([]float32{least}, len(labels))
	centre, members, cosines := make([]float32, directions.Rows), make([]float32, directions.Stride), make([]float32, directions.Stride)
	for cluster := range int32(len(sizes)) {
		for l, label := range labels {
			if members[l] = 0; label == cluster {
				members[l] = 1
			}
		}
		lanes.Dots(centre, directions, members)
		f32.Scale(centre, f32.Divide(1, f32.Sqrt(f32.Dot(centre, centre))))
		lanes.WeightedSum(cosines, directions, centre)
		for l, label := range labels {
			if label == Noise && cosines[l] > best[l] {
				nearest[l], best[l] = cluster, cosines[l]
			}
		}
	}
	for l, cluster := range nearest {
		if cluster != labels[l] {
			labels[l] = cluster
			sizes[cluster]++
		}
	}
	sortBySize(labels, sizes)
}

// sortBySize renumbers clusters from the largest down, keeping the order of equals.
func sortBySize(labels []int32, sizes []int) {
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	rank := make([]int32, len(sizes))
	for i, cluster := range order {
		rank[cluster] = int32(i)
	}
	for l, label := range labels {
		if label != Noise {
			labels[l] = rank[label]
		}
	}
	slices.SortFunc(sizes, func(a, b int) int { return cmp.Compare(b, a) })
}
