package routine

import "github.com/hearth/hearth/kernels/lanes"

// Within one routine a habit may come early, come late or be missed, but that says nothing about
// the rest of the day. So days hold more than one routine when what happens at one time of day
// foretells what happens at a distant time, or when the weekday foretells it.

const (
	// nearHours is how far apart two hours can be and still belong to one wandering habit.
	nearHours = 5
	// partHours is how far apart two hours can be and still lie in one part of the day.
	partHours = 4
	// valleyDepth is how far use must drop between two near hours to show that they do not.
	valleyDepth = 0.4
	// rareDays damps hours that are used on only a few days, where a coincidence looks like a law.
	rareDays = 1
	// peculiar is how many times the usual share of rare hours makes a day an outlier.
	peculiar = 5
	// enoughDays caps the evidence, so that years of history do not make routines of trifles.
	enoughDays = 200
	// tiesZ is how many standard errors stronger than chance the ties between hours must be.
	tiesZ = 4
)

// splitter looks for two kinds of day in the features of some days.
type splitter struct {
	days    *days
	some    []int
	x       lanes.Matrix // their features, a lane each
	links   lanes.Matrix // the matrix whose leading eigenvector is sought
	counted []float32    // 1 in each lane, or 0 if its day is left out
	n       int          // of the days that count
	members []float32
	scores  []float32

	mean, scale  [hours]float32        // standardise a feature
	trust        [hours]float32        // near 0 for an hour that is seldom used
	correlations [hours][hours]float32 // below the diagonal
	ties         [hours][hours]float32 // those between distant hours, and zero for the others
	weekdays     [lanes.Width]float32  // the direction in which weekdays differ most
}

// evidence says how strongly some days ask to be cut in two. Chance hardly ever gives 1.
type evidence struct{ hours, weekdays float32 }

// examine weighs the evidence for two kinds among some days. The other methods then cut those days.
func (s *splitter) examine(d *days, some []int) evidence {
	s.days, s.some = d, some
	s.load()
	s.correlate()
	return evidence{s.distantTies(), s.weekdayTies()}
}

// load copies the days' features, but for the few that are far more peculiar than the rest. Too
// few to be a routine, they would still tie their odd hours together.
func (s *splitter) load() {
	s.x.Reset(hours, len(s.some))
	s.counted = resized(s.counted, s.x.Stride)
	for i := range s.some {
		s.counted[i] = 1
	}
	var rarity [hours]float32
	for h := range hours {
		from, to := s.days.features.Row(h), s.x.Row(h)
		for i, day := range s.some {
			to[i] = from[day]
		}
	}
	lanes.Dots(rarity[:], s.x, s.counted)
	for h, sum := range rarity {
		rarity[h] = 1 / (sum + rareDays)
	}
	s.scores = resized(s.scores, s.x.Stride)
	lanes.WeightedSum(s.scores, s.x, rarity[:])
	limit := peculiar * mean(s.scores[:len(s.some)])
	s.n = len(s.some)
	for range leastKindDays - 1 {
		worst := 0
		for i, score := range s.scores {
			if score > s.scores[worst] {
				worst = i
			}
		}
		if s.scores[worst] <= limit {
			break
		}
		s.scores[worst], s.counted[worst], s.n = 0, 0, s.n-1
		s.x.SetLane(worst, make([]float32, hours))
	}
}

// correlate finds the correlation of each pair of hours.
func (s *splitter) correlate() {
	n := float32(s.n)
	lanes.Dots(s.mean[:], s.x, s.counted)
	for b := range hours {
		row, sum := s.correlations[b][:b+1], s.mean[b]
		lanes.Dots(row, s.x.Slice(0, b+1), s.x.Row(b))
		spread := max(0, row[b]-square(sum)/n)
		s.mean[b], s.scale[b], s.trust[b] = sum/n, 1/sqrt(spread+rareDays), spread/(spread+rareDays)
		for a, product := range row {
			row[a] = (product - float32(sum*s.mean[a])) * s.scale[a] * s.scale[b]
		}
	}
}

// distantTies weighs the correlations between hours that no single habit spans.
func (s *splitter) distantTies() float32 {
	high, low := s.relief()
	n := float32(s.n - 1)
	var own, near, distant, chance, chanceSquares float32
	for b := range hours {
		own += square(s.trust[b])
		valley := high[b]
		for a := b - 1; a >= 0; a-- {
			r := s.correlations[b][a]
			if b-a > nearHours || b-a > 1 && valley < valleyDepth*min(high[a], high[b]) {
				trust := float32(s.trust[a] * s.trust[b])
				distant, chance, chanceSquares = distant+square(r), chance+trust, chanceSquares+square(trust)
			} else {
				near, r = near+square(r)-float32(s.trust[a]*s.trust[b])/n, 0
			}
			s.ties[b][a], valley = r, min(valley, low[a])
		}
	}
	if chance < 1e-6 {
		return 0
	}
	// Ties between near hours make chance ties between distant ones come in blocks. And the
	// fewer the pairs, the longer the tail of their sum.
	blocks := 1 + 2*max(0, near)/own
	needed := tiesZ - float32(1.4*max(0, 1-n/120)) // few days cannot give a correlation a long tail
	strength := (float32(distant*n) - chance) / ((float32(sqrt(2*chanceSquares)*blocks) + 1) * needed) * min(1, enoughDays/n)
	if strength < 0.5 || strength >= 1 {
		return strength
	}
	// A sum over all pairs dilutes ties among a few hours, but their eigenvalue stands out. Chance
	// gives one of about twice the root of a row's variance.
	var direction [hours]float32
	largest := s.strongest(&direction, &s.ties) * sqrt(min(n, enoughDays)/blocks)
	return max(strength, min(1, largest/(2.4+float32(2*sqrt(2*chanceSquares/own)))))
}

// relief returns the highest and the lowest smoothed rate of use within each hour.
func (s *splitter) relief() (high, low [hours]float32) {
	var rate [Bins]float32
	s.members = s.days.sumBins(&rate, s.some, s.members)
	blur(rate[:], 1)
	for h := range hours {
		q := rate[h*hourBins:][:hourBins]
		high[h], low[h] = max(q[0], q[1], q[2], q[3]), min(q[0], q[1], q[2], q[3])
	}
	return high, low
}

// weekdayTies weighs the correlations between weekdays and hours by their largest singular value.
func (s *splitter) weekdayTies() float32 {
	var z [7][hours]float32
	var count [7]int
	s.members = resized(s.members, 7*s.x.Stride)
	for i, day := range s.some {
		w := int(s.days.weekdays[day])
		s.members[w*s.x.Stride+i] = 1
		count[w] += int(s.counted[i])
	}
	present := 0
	for w := range z {
		if count[w] < 3 {
			continue
		}
		present++
		lanes.Dots(z[w][:], s.x, s.members[w*s.x.Stride:])
		root := sqrt(ratio(min(s.n, enoughDays), count[w]))
		for h := range hours {
			z[w][h] = (z[w][h] - float32(float32(count[w])*s.mean[h])) * s.scale[h] * root
		}
	}
	if present < 2 {
		return 0
	}
	s.links.Reset(lanes.Width, lanes.Width)
	for a := range z {
		for b := range a + 1 {
			link := dot(z[a][:], z[b][:])
			s.links.Data[a*lanes.Width+b], s.links.Data[b*lanes.Width+a] = link, link
		}
	}
	largest := sqrt(max(0, leading(s.weekdays[:], s.links)))
	for w, n := range count {
		s.weekdays[w] /= sqrt(float32(max(n, 1)))
	}
	// Chance gives about the sum of the roots of the matrix's two sizes.
	return largest / (1.5 + sqrt(total(s.trust[:])) + sqrt(float32(present-1)))
}

// wanders reports whether two near hours are so closely tied that a habit must move between them.
func (s *splitter) wanders() bool {
	limit := 4 / sqrt(float32(min(s.n, enoughDays)))
	for b := 1; b < hours; b++ {
		for _, r := range s.correlations[b][max(0, b-2):b] {
			if abs(r) > limit {
				return true
			}
		}
	}
	return false
}

// neighbourGain returns about how much log-likelihood a mixture gains from ties between
// neighbouring hours that are beyond chance. One habit on the edge of an hour explains those.
func (s *splitter) neighbourGain() float32 {
	var excess float32
	for h := 1; h < hours; h++ {
		excess += float32(square(s.correlations[h][h-1])*float32(s.n)) - float32(s.trust[h]*s.trust[h-1])
	}
	return float32(0.2 * max(0, excess-8)) // chance gives 0, give or take 5
}

// dispersion returns by how many standard errors a day that is busy at one time tends to be busy
// from two to reach hours away, if some unseen days without any use are counted in.
func (s *splitter) dispersion(reach int, unseen float32) float32 {
	n := float32(s.n)
	lost := n * unseen / (n + unseen) // what leaving those days out takes from a sum of products
	var squares [hours]float32
	var sum, variance float32
	for b := range hours {
		squares[b] = s.correlations[b][b]/square(s.scale[b]) + float32(lost*square(s.mean[b]))
		for a := max(0, b-reach); a < b-1; a++ {
			sum += s.correlations[b][a]/(s.scale[a]*s.scale[b]) + float32(lost*s.mean[a]*s.mean[b])
			variance += float32(squares[a] * squares[b])
		}
	}
	return sum * sqrt(min(n+unseen, float32(enoughDays))/(variance+1e-6))
}

// strongest finds the direction in which some correlations are strongest, and returns their strength.
func (s *splitter) strongest(direction *[hours]float32, ties *[hours][hours]float32) float32 {
	s.links.Reset(hours, hours)
	for b := range hours {
		for a, r := range ties[b][:b] {
			s.links.Data[a*hours+b], s.links.Data[b*hours+a] = r, r
		}
	}
	return leading(direction[:], s.links)
}

// alongTies cuts the days along the direction in which some correlations are strongest.
func (s *splitter) alongTies(ties *[hours][hours]float32) [][]int {
	var direction [hours]float32
	s.strongest(&direction, ties)
	for h := range direction {
		direction[h] *= s.scale[h]
	}
	s.scores = resized(s.scores, s.x.Stride)
	lanes.WeightedSum(s.scores, s.x, direction[:])
	return twoMeans(s.some, s.scores[:len(s.some)])
}

// alongWeekdays cuts the week in two.
func (s *splitter) alongWeekdays() [][]int {
	s.scores = resized(s.scores, len(s.some))
	for i, day := range s.some {
		s.scores[i] = s.weekdays[s.days.weekdays[day]]
	}
	return twoMeans(s.some, s.scores)
}

// twoMeans parts some days into those with low and those with high scores.
func twoMeans(some []int, scores []float32) [][]int {
	cut, sum, above := mean(scores), total(scores), 0
	for range 5 {
		high, before := float32(0), above
		above = 0
		for _, v := range scores {
			if v > cut {
				high, above = high+v, above+1
			}
		}
		if above == before || above == len(scores) {
			break
		}
		cut = ((sum-high)/float32(len(scores)-above) + high/float32(max(above, 1))) / 2
	}
	low, high := make([]int, 0, len(some)), make([]int, 0, len(some))
	for i, day := range some {
		if scores[i] > cut {
			high = append(high, day)
		} else {
			low = append(low, day)
		}
	}
	return [][]int{low, high}
}

// leading finds the largest eigenvalue of a symmetric matrix by power iteration, and sets v to
// its vector.
func leading(v []float32, m lanes.Matrix) (value float32) {
	var buffer [hours]float32
	next := buffer[:len(v)]
	// Start from the longest row. A shift by its length keeps a negative eigenvalue from winning.
	var shift float32
	for r := range v {
		if length := dot(m.Row(r), m.Row(r)); length > shift {
			shift = length
			copy(v, m.Row(r))
			v[r] += sqrt(length)
		}
	}
	if shift == 0 {
		return 0
	}
	shift = sqrt(shift)
	for round := range 30 {
		scale := 1 / sqrt(max(dot(v, v), 1e-20))
		for i := range v {
			v[i] *= scale
		}
		lanes.WeightedSum(next, m, v)
		before := value
		if value = dot(v, next); round > 2 && value-before < 0.002*value {
			break
		}
		for i := range v {
			v[i] = next[i] + float32(shift*v[i])
		}
	}
	return value
}
