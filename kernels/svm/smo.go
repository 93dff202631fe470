package svm

import "math"

const (
	tolerance = 1e-3  // the largest violation of optimality that is accepted; libsvm's default
	flat      = 1e-12 // stands in for a curvature that is not positive
	// shrinkEvery is the number of steps between looks for rows that have settled.
	shrinkEvery = 100
	// maxSteps, with stepsPerRow, ends a search that crawls because its cost is far too high.
	maxSteps, stepsPerRow = 1_000_000, 100
)

// solver trains one two-class machine by sequential minimal optimisation, choosing each pair of
// rows by second-order information (Fan, Chen and Lin, 2005).
//
// It works on signed coefficients: in [0, cost] for the first class and [-cost, 0] for the second.
// Products are wrapped in float64() so that no compiler fuses them with an addition.
type solver struct {
	kernel likeness
	cache  cache

	// These are in step, with the active rows first.
	points []point
	rows   []uint64
	slope  []float64 // of the dual objective: the row's sign less the machine's output, without bias
	self   []float32
	// noRise and noFall are +Inf where a coefficient is at that bound, and 0 elsewhere. Adding
	// them keeps unpredictable branches out of the inner loops.
	noRise, noFall []float64
	active         int
}

type point struct {
	example         int
	coef, low, high float64
}

func (s *solver) row(i int) []uint64 { return s.rows[i*s.kernel.words:][:s.kernel.words] }

// load sets up the problem of telling the first examples from the second.
func (s *solver) load(examples []Example, first, second []int, cost float64) {
	s.points, s.rows, s.slope, s.self = s.points[:0], s.rows[:0], s.slope[:0], s.self[:0]
	s.noRise, s.noFall = s.noRise[:0], s.noFall[:0]
	for side, members := range [][]int{first, second} {
		sign := float64(1 - 2*side)
		for _, e := range members {
			bound := sign * cost * examples[e].Weight
			s.points = append(s.points, point{example: e, low: min(0, bound), high: max(0, bound)})
			s.rows = append(s.rows, examples[e].Row...)
			s.slope, s.self = append(s.slope, sign), append(s.self, s.kernel.self(examples[e].Row))
			s.noRise, s.noFall = append(s.noRise, 0), append(s.noFall, 0)
			s.set(len(s.points)-1, 0)
		}
	}
	s.active = len(s.points)
	s.cache.reset(s.active)
}

func (s *solver) set(i int, coef float64) {
	p := &s.points[i]
	p.coef, s.noRise[i], s.noFall[i] = coef, 0, 0
	if coef >= p.high {
		p.coef, s.noRise[i] = p.high, math.Inf(1)
	} else if coef <= p.low {
		p.coef, s.noFall[i] = p.low, math.Inf(1)
	}
}

func (s *solver) column(i, keep int) []float32 {
	values, filled := s.cache.get(i, keep)
	if !filled {
		s.kernel.fill(values, s.row(i), s.rows)
	}
	return values
}

// solve finds the coefficients and returns the bias.
func (s *solver) solve() float64 {
	up, top, bottom := s.extremes()
	for step := 1; step <= maxSteps+stepsPerRow*len(s.points); step++ {
		if top-bottom < tolerance {
			if s.active == len(s.points) {
				break
			}
			s.restore()
			up, top, bottom = s.extremes()
			continue
		}
		if step%shrinkEvery == 0 && s.shrink(top, bottom) {
			up, top, _ = s.extremes()
		}
		up, top, bottom = s.step(up, top)
	}
	s.restore()
	return s.bias()
}

// extremes returns the row with the greatest slope among those whose coefficient can rise, that
// slope, and the least slope among those that can fall. At the optimum the two meet.
func (s *solver) extremes() (up int, top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for t, slope := range s.slope[:s.active] {
		if v := slope - s.noRise[t]; v >= top {
			up, top = t, v
		}
		bottom = min(bottom, slope+s.noFall[t])
	}
	return up, top, bottom
}

// step moves weight to row i from the partner that gains most, and returns the new extremes.
func (s *solver) step(i int, top float64) (int, float64, float64) {
	ki := s.column(i, -1)
	j := s.partner(ki, s.self[i], top)
	kj := s.column(j, i)

	a, b := s.points[i], s.points[j]
	move := min((top-s.slope[j])/curvature(s.self[i], s.self[j], ki[j]), a.high-a.coef, b.coef-b.low)
	// A coefficient that reaches its bound must land on it exactly.
	rose, fell := a.coef+move, b.coef-move
	if move == a.high-a.coef {
		rose = a.high
	}
	if move == b.coef-b.low {
		fell = b.low
	}
	s.set(i, rose)
	s.set(j, fell)
	return s.shift(ki, kj, move)
}

func curvature(selfI, selfJ, between float32) float64 {
	k := float64(between)
	if c := float64(selfI) + float64(selfJ) - (k + k); c > 0 {
		return c
	}
	return flat
}

// partner returns the row that can fall and has the greatest gap²/curvature.
func (s *solver) partner(ki []float32, selfI float32, top float64) (j int) {
	slope, noFall, self := s.slope[:len(ki)], s.noFall[:len(ki)], s.self[:len(ki)]
	best := math.SmallestNonzeroFloat32
	for t, k := range ki {
		gap := top - slope[t] - noFall[t]
		gain, c := gap*math.Abs(gap), curvature(selfI, self[t], k)
		if gain >= best*c {
			j, best = t, gain/c
		}
	}
	return j
}

// shift updates the slopes after a step and finds their extremes in the same pass.
func (s *solver) shift(ki, kj []float32, move float64) (up int, top, bottom float64) {
	kj = kj[:len(ki)]
	slope, noRise, noFall := s.slope[:len(ki)], s.noRise[:len(ki)], s.noFall[:len(ki)]
	top, bottom = math.Inf(-1), math.Inf(1)
	for t, k := range ki {
		g := slope[t] - float64(move*(float64(k)-float64(kj[t])))
		slope[t] = g
		if v := g - noRise[t]; v >= top {
			up, top = t, v
		}
		if v := g + noFall[t]; v < bottom {
			bottom = v
		}
	}
	return up, top, bottom
}

// shrink sets aside the rows that sit at a bound and pull away from the other. That empties the
// cache, so it waits until a third of the rows can go.
func (s *solver) shrink(top, bottom float64) bool {
	settled := func(t int) bool {
		return s.noRise[t] > 0 && s.slope[t] > top || s.noFall[t] > 0 && s.slope[t] < bottom
	}
	count := 0
	for t := range s.active {
		if settled(t) {
			count++
		}
	}
	if 3*count < s.active {
		return false
	}
	kept := 0
	for t := range s.active {
		if !settled(t) {
			s.swap(kept, t)
			kept++
		}
	}
	s.active = kept
	s.cache.reset(kept)
	return true
}

func (s *solver) swap(i, j int) {
	s.points[i], s.points[j] = s.points[j], s.points[i]
	s.slope[i], s.slope[j] = s.slope[j], s.slope[i]
	s.self[i], s.self[j] = s.self[j], s.self[i]
	s.noRise[i], s.noRise[j] = s.noRise[j], s.noRise[i]
	s.noFall[i], s.noFall[j] = s.noFall[j], s.noFall[i]
	a, b := s.row(i), s.row(j)
	for w := range a {
		a[w], b[w] = b[w], a[w]
	}
}

// restore brings back the rows that were set aside, with their slopes worked out afresh.
func (s *solver) restore() {
	slope := s.slope[s.active:]
	if len(slope) == 0 {
		return
	}
	for t, p := range s.points[s.active:] {
		slope[t] = math.Copysign(1, p.low+p.high)
	}
	values := make([]float32, len(slope))
	for i, p := range s.points {
		if p.coef != 0 {
			s.kernel.fill(values, s.row(i), s.rows[s.active*s.kernel.words:])
			for t, k := range values {
				slope[t] -= float64(p.coef * float64(k))
			}
		}
	}
	s.active = len(s.points)
	s.cache.reset(s.active)
}

// bias is the mean slope of the rows on the margin or, with none, the middle of its range.
func (s *solver) bias() float64 {
	sum, free := 0.0, 0
	for t, slope := range s.slope {
		if s.noRise[t] == 0 && s.noFall[t] == 0 {
			sum, free = sum+slope, free+1
		}
	}
	if free > 0 {
		return sum / float64(free)
	}
	_, top, bottom := s.extremes()
	return (top + bottom) / 2
}
