package rule

import (
	"math"

	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// Two clusters run into each other unless their centres are this many of their own deviations
	// apart, along the line between them. Neighbouring slices of an even spread reach 1.7.
	apart = 2.2
	// clearlyApart is more than the gaps that chance leaves among a hundred windows.
	clearlyApart = 3.2
	// fringe is how many of its radii a cluster reaches.
	fringe = 2.5
	// unexplained is the most of a channel's variance that may lie within its exact shapes.
	unexplained = 0.25
)

// separation is how some clusters lie to each other. All its lengths are squared.
type separation struct {
	sizes   []int
	radius  []float64
	between [][]float64 // from centre to centre
	along   [][]float64 // the scatter of one cluster along the line to another
}

// measure takes each lane's cluster, or noState. No cluster may be empty.
func measure(features lanes.Matrix, labels []int, clusters int) separation {
	s := separation{sizes: make([]int, clusters), radius: make([]float64, clusters)}
	members, distances := lanes.New(clusters, features.Lanes), lanes.New(clusters, features.Lanes)
	for i, a := range labels {
		if a != noState {
			s.sizes[a]++
			members.Row(a)[i] = 1
		}
	}
	centres := make([][]float32, clusters)
	for a := range centres {
		centres[a] = make([]float32, features.Rows)
		lanes.Dots(centres[a], features, members.Row(a))
		for r := range centres[a] {
			centres[a][r] /= float32(s.sizes[a])
		}
		lanes.SquaredDistances(distances.Row(a), features, centres[a])
	}
	for _, from := range centres {
		row := make([]float64, clusters)
		for b, to := range centres {
			row[b] = squaredDistance(from, to)
		}
		s.between, s.along = append(s.between, row), append(s.along, make([]float64, clusters))
	}
	for i, a := range labels {
		if a == noState {
			continue
		}
		own, size := float64(distances.Row(a)[i]), float64(s.sizes[a])
		s.radius[a] += own / size
		// How far a point lies along the line to another centre follows from its distances to the two.
		for b, between := range s.between[a] {
			if between > 0 {
				offset := own - float64(distances.Data[b*distances.Stride+i]) + between
				s.along[a][b] += offset * offset / (4 * between * size)
			}
		}
	}
	return s
}

func squaredDistance(a, b []float32) (sum float64) {
	for i := range a {
		gap := float64(a[i]) - float64(b[i])
		sum += float64(gap * gap)
	}
	return sum
}

func (s separation) closerThan(deviations float64, a, b int) bool {
	return math.Sqrt(s.between[a][b]) <= deviations*(math.Sqrt(s.along[a][b])+math.Sqrt(s.along[b][a]))
}

// chains joins the clusters that run into each other.
func (s separation) chains() sets {
	joined := newSets(len(s.sizes))
	for a, size := range s.sizes {
		nearest := -1
		for b, between := range s.between[a] {
			if b < a && s.closerThan(apart, a, b) {
				joined.join(a, b)
			}
			if s.sizes[b] > size && (nearest < 0 || between < s.between[a][nearest]) {
				nearest = b
			}
		}
		// A few points have no scatter to go by: they may be the fringe of a larger cluster.
		if nearest >= 0 && size < 2*windowsInPiece && s.between[a][nearest] < fringe*fringe*s.radius[nearest] {
			joined.join(a, nearest)
		}
	}
	return joined
}

// distinct reports whether each cluster is narrow and stands clear of the others. A chain that
// covers a whole range does not, whatever outliers lie beyond it.
func (s separation) distinct() bool {
	var within, across, all float64
	for a, size := range s.sizes {
		for b, between := range s.between[a][:a] {
			if s.closerThan(clearlyApart, a, b) || 2*max(s.radius[a], s.radius[b]) > between {
				return false
			}
			across += float64(float64(size*s.sizes[b]) * between)
		}
		within, all = within+float64(float64(size)*s.radius[a]), all+float64(size)
	}
	return within <= unexplained*(within+across/all)
}
