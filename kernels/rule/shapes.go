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
	// negligible is the share of a channel's deviation below which nobody would see a difference.
	negligible = 0.1
	// A shape with less support than this, or with fewer than minWindows, is noise.
	leastSupport = 0.005
)

// split returns each curve's piece, and each piece's size.
func split(features lanes.Matrix) (labels, sizes []int) {
	pieces := cluster.KMeans{Rounds: fineRounds}
	pieces.Fit(features, max(1, min(finePieces, features.Lanes/windowsInPiece)))
	labels = make([]int, features.Lanes)
	for i := range labels {
		labels[i] = int(pieces.Labels[i])
	}
	return labels, pieces.Sizes
}

// exactShapes returns a state for each shape and each curve's label if the channel keeps to a few
// distinct shapes, as a machine with programmes does. Otherwise it returns nil.
func (c *curves) exactShapes(views []View) ([]state, []int) {
	if len(c.all) == 0 {
		return nil, nil
	}
	features := c.features(views, 1)
	labels, pieces := split(features)
	shapeOf := measure(features, labels, len(pieces)).chains()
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
	for piece, size := range pieces {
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
	if !measure(features, labels, shapes).distinct() {
		return nil, nil
	}
	return c.nameExact(c.profiles(labels, shapes)), labels
}

// looseShapes is for a channel whose windows shade into each other, as a temperature's do. Each
// piece gets a broad name, and pieces with one name are one state.
func (c *curves) looseShapes(views []View) ([]state, []int) {
	if len(c.all) == 0 {
		return nil, nil
	}
	// A room warms little in an hour, next to its range over a year: weigh the two alike.
	labels, pieces := split(c.features(views, min(20, 1/c.usualWobble())))
	names := c.nameLoose(c.profiles(labels, len(pieces)))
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
