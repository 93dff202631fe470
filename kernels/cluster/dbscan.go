package cluster

import (
	"cmp"
	"slices"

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

// CoreDistances returns for each point the least squared radius that holds minPoints points,
// itself among them, or all points if there are fewer. DBSCAN's radius is chosen from these.
func CoreDistances(x lanes.Matrix, minPoints int) []float32 {
	around, core := newNeighbourhood(x), make([]float32, x.Lanes)
	least := make([]float32, max(1, min(minPoints, x.Lanes)))
	last := len(least) - 1
	for l := range core {
		distances := around.of(l)
		copy(least, distances)
		slices.Sort(least)
		for _, d := range distances[len(least):] {
			if d < least[last] {
				at := last
				for ; at > 0 && least[at-1] > d; at-- {
					least[at] = least[at-1]
				}
				least[at] = d
			}
		}
		core[l] = least[last]
	}
	return core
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
