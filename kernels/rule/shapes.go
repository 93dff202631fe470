package rule

import (
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/cluster"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	// Windows are first split too finely, and the pieces then joined, so that nobody has to say
	// how many states there are.
	finePieces, windowsInPiece = 16, 5
	fineRounds                 = 12
	mostShapes                 = 10
	// Two pieces are one shape unless their centres are this many of their own deviations apart.
	// Neighbouring slices of an even spread reach 1.7.
	apart = 2.2
	// fringe is how many of its radii a piece reaches.
	fringe = 2.5
	// negligible is the share of a channel's deviation below which nobody would see a difference.
	negligible = 0.1
	// A shape with less support than this, or with fewer than minWindows, is noise.
	leastSupport = 0.005
)

func split(features lanes.Matrix) *cluster.KMeans {
	pieces := &cluster.KMeans{Rounds: fineRounds}
	pieces.Fit(features, max(1, min(finePieces, features.Lanes/windowsInPiece)))
	return pieces
}

func labelsOf(pieces *cluster.KMeans, curves int) []int {
	labels := make([]int, curves)
	for i := range labels {
		labels[i] = int(pieces.Labels[i])
	}
	return labels
}

// exactShapes returns a state for each shape and each curve's label if the channel keeps to a few
// distinct shapes, as a machine with programmes does. Otherwise it returns nil.
func (c *curves) exactShapes(views []View) ([]state, []int) {
	if len(c.all) == 0 {
		return nil, nil
	}
	features := c.features(views, 1)
	pieces := split(features)
	shapeOf, labels := joinPieces(features, pieces), labelsOf(pieces, len(c.all))
	// Features can differ where curves do not: APCA has several ways to cut one wave into steps.
	profiles := c.profiles(labels, len(shapeOf))
	for a := range profiles {
		for b := range a {
			if profiles[a].resembles(&profiles[b]) {
				shapeOf.join(a, b)
			}
		}
	}
	sizes := make([]int, len(shapeOf))
	for piece, size := range pieces.Sizes {
		sizes[shapeOf.root(piece)] += size
	}
	numbers, shapes, noise := make([]int, len(sizes)), 0, 0
	for shape, size := range sizes {
		if size < max(minWindows, int(leastSupport*float64(len(c.all)))) {
			numbers[shape], noise = noState, noise+size
		} else {
			numbers[shape], shapes = shapes, shapes+1
		}
	}
	if shapes < 2 || shapes > mostShapes || 10*noise > len(c.all)-slices.Max(sizes) {
		return nil, nil
	}
	for i, piece := range labels {
		labels[i] = numbers[shapeOf.root(piece)]
	}
	if !compact(features, labels, shapes) {
		return nil, nil
	}
	return c.nameExact(c.profiles(labels, shapes)), labels
}

// joinPieces joins the pieces that run into each other along the line between their centres.
func joinPieces(features lanes.Matrix, pieces *cluster.KMeans) sets {
	k := len(pieces.Sizes)
	distances := lanes.New(k, features.Lanes)
	for a := range k {
		lanes.SquaredDistances(distances.Row(a), features, pieces.Centre(a))
	}
	// How far a curve of piece a lies along the line to b follows from its distances to the two.
	between, scatter := make([]float64, k*k), make([]float64, k*k)
	for a := range k {
		for b := range k {
			between[a*k+b] = squaredDistance(pieces.Centre(a), pieces.Centre(b))
		}
	}
	radius := make([]float64, k) // squared
	for i, a := range pieces.Labels[:features.Lanes] {
		radius[a] += float64(distances.Row(int(a))[i]) / float64(pieces.Sizes[a])
	}
	for b := range k {
		for i, toB := range distances.Row(b)[:features.Lanes] {
			if a := int(pieces.Labels[i]); between[a*k+b] > 0 {
				along := float64(distances.Row(a)[i]) - float64(toB) + between[a*k+b]
				scatter[a*k+b] += along * along / (4 * between[a*k+b] * float64(pieces.Sizes[a]))
			}
		}
	}
	joined := newSets(k)
	for a := range k {
		// A piece of a few curves has no scatter to go by: it is the fringe of a near, larger one.
		nearest := -1
		for b := range k {
			if pieces.Sizes[b] > pieces.Sizes[a] && (nearest < 0 || between[a*k+b] < between[a*k+nearest]) {
				nearest = b
			}
		}
		if nearest >= 0 && pieces.Sizes[a] < 2*windowsInPiece && between[a*k+nearest] < fringe*fringe*radius[nearest] {
			joined.join(a, nearest)
		}
		for b := range a {
			if math.Sqrt(between[a*k+b]) <= apart*(math.Sqrt(scatter[a*k+b])+math.Sqrt(scatter[b*k+a])) {
				joined.join(a, b)
			}
		}
	}
	return joined
}

// compact reports whether every shape is narrower than its distance from the others. A chain of
// pieces that covers a whole range is no shape.
func compact(features lanes.Matrix, labels []int, shapes int) bool {
	centres, sizes, scatter := make([][]float32, shapes), make([]float64, shapes), make([]float64, shapes)
	for _, label := range labels {
		if label != noState {
			sizes[label]++
		}
	}
	sums, squares := make([]float64, shapes), make([]float64, shapes)
	for r := range features.Rows {
		clear(sums)
		clear(squares)
		for i, label := range labels {
			if x := float64(features.Row(r)[i]); label != noState {
				sums[label], squares[label] = sums[label]+x, squares[label]+float64(x*x)
			}
		}
		for shape, size := range sizes {
			mean := sums[shape] / size
			centres[shape] = append(centres[shape], float32(mean))
			scatter[shape] += squares[shape]/size - float64(mean*mean)
		}
	}
	for a := range shapes {
		for b := range shapes {
			if a != b && 2*scatter[a] > squaredDistance(centres[a], centres[b]) {
				return false
			}
		}
	}
	return true
}

func squaredDistance(a, b []float32) (sum float64) {
	for i := range a {
		gap := float64(a[i]) - float64(b[i])
		sum += float64(gap * gap)
	}
	return sum
}

// looseShapes is for a channel whose windows shade into each other, as a temperature's do. Each
// piece gets a broad name, and pieces with one name are one state.
func (c *curves) looseShapes(views []View) ([]state, []int) {
	if len(c.all) == 0 {
		return nil, nil
	}
	// A room warms little in an hour, next to its range over a year: weigh the two alike.
	pieces := split(c.features(views, min(20, 1/c.usualWobble())))
	labels := labelsOf(pieces, len(c.all))
	names := c.nameLoose(c.profiles(labels, len(pieces.Sizes)))
	for i, piece := range labels {
		labels[i] = slices.Index(names, names[piece])
	}
	states := make([]state, len(names))
	for i, p := range c.profiles(labels, len(names)) {
		states[i] = state{name: names[i], meaning: c.meaning(names[i], p), idle: names[i] == low && 2*p.count > len(labels)}
	}
	return states, labels
}

func (c *curves) usualWobble() float64 {
	squares := 0.0
	for _, s := range c.summaries {
		squares += float64(s.wobble * s.wobble)
	}
	return math.Sqrt(squares / float64(len(c.summaries)))
}

// sets is a union-find forest.
type sets []int

func newSets(n int) sets {
	s := make(sets, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func (s sets) root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s sets) join(a, b int) { s[s.root(a)] = s.root(b) }
