package routine

import (
	"github.com/hearth/hearth/kernels/lanes"
)

// Within one routine a habit may come early, come late or be missed, but that says nothing about
// the rest of the day. So days hold more than one routine exactly when what happens at one time
// of day foretells what happens at a distant time, or when the weekday foretells it.

const (
	// nearHours is how far apart two hours can be and still belong to one wandering habit.
	nearHours = 5
	// valleyDepth is how far use must drop between two near hours to show that they do not.
	valleyDepth = 0.4
	// rareDays damps hours that are used on only a few days, where a coincidence looks like a law.
	rareDays = 1
	// enoughDays caps the evidence, so that years of history do not make routines of trifles.
	enoughDays = 200

	distantBase, distantSlope = 1.5, 2
	weekBase, weekSlope       = 4.5, 1
)

// splitter looks for two kinds of day among some days.
type splitter struct {
	x      lanes.Matrix // their features, a lane each
	links  lanes.Matrix // the z-scores of the correlations between distant hours
	weight []float32
	scores []float32

	mean, scale, trust [hours]float32 // of each feature; trust is near 0 for a rarely used hour
}

// proposal is a way to cut some days in two.
type proposal struct {
	evidence float32        // 1 is the most that chance gives
	hours    [hours]float32 // the direction in which the kinds differ
	weekdays [7]float32     // or the weekdays, if they are what tells
	byWeek   bool
}

// examine returns the best cut of some days.
func (s *splitter) examine(d *days, some []int) proposal {
	s.standardise(d, some)
	distant, weekly := s.distantLinks(d, some), s.weekdayLinks(d, some)
	if weekly.evidence > distant.evidence {
		return weekly
	}
	return distant
}

// standardise copies the days' features and finds the mean and spread of each.
func (s *splitter) standardise(d *days, some []int) {
	n := float32(len(some))
	s.x.Reset(hours, len(some))
	for h := range hours {
		from, to := d.features.Row(h), s.x.Row(h)[:len(some)]
		var sum, squares float32
		for i, day := range some {
			v := from[day]
			to[i], sum, squares = v, sum+v, squares+square(v)
		}
		spread := max(0, squares-square(sum)/n)
		s.mean[h], s.scale[h], s.trust[h] = sum/n, 1/sqrt(spread+rareDays), spread/(spread+rareDays)
	}
}

// distantLinks weighs the correlations between hours that no single habit spans. Their leading
// eigenvalue is the evidence, and its vector the direction.
func (s *splitter) distantLinks(d *days, some []int) (p proposal) {
	var rate [Bins]float32
	s.weight = resized(s.weight, d.bins.Stride)
	for _, day := range some {
		s.weight[day] = 1
	}
	lanes.Dots(rate[:], d.bins, s.weight)
	blur(&rate, 1)
	var high, low [hours]float32
	for h := range hours {
		q := rate[h*hourBins:][:hourBins]
		high[h], low[h] = max(q[0], q[1], q[2], q[3]), min(q[0], q[1], q[2], q[3])
	}

	n, z := float32(len(some)), sqrt(float32(min(len(some), enoughDays)))
	s.links.Reset(hours, hours)
	var products, partners [hours]float32
	for b := 2; b < hours; b++ {
		lanes.Dots(products[:], s.x.Slice(0, b-1), s.x.Row(b))
		valley := low[b-1]
		for a := b - 2; a >= 0; a-- {
			if b-a > nearHours || valley < valleyDepth*min(high[a], high[b]) {
				link := (products[a] - float32(n*s.mean[a]*s.mean[b])) * s.scale[a] * s.scale[b] * z
				s.links.Data[a*hours+b], s.links.Data[b*hours+a] = link, link
				noise := float32(s.trust[a] * s.trust[b])
				partners[a], partners[b] = partners[a]+noise, partners[b]+noise
			}
			valley = min(valley, low[a])
		}
	}
	// Chance alone gives a random matrix an eigenvalue of twice the root of a row's variance.
	var sum, squares float32
	for _, v := range partners {
		sum, squares = sum+v, squares+square(v)
	}
	chance := distantBase + float32(distantSlope*sqrt(squares/max(sum, 1e-6)))
	p.evidence = leading(p.hours[:], s.links) / chance
	for h := range p.hours {
		p.hours[h] *= s.scale[h]
	}
	return p
}

// weekdayLinks weighs the correlations between weekdays and hours.
func (s *splitter) weekdayLinks(d *days, some []int) (p proposal) {
	var z [7][hours]float32
	var count [7]int
	s.weight = resized(s.weight, 7*s.x.Stride)
	for i, day := range some {
		w := d.dates[day].Weekday()
		s.weight[w*s.x.Stride+i] = 1
		count[w]++
	}
	n, present := len(some), 0
	for w := range z {
		if count[w] == 0 {
			continue
		}
		present++
		lanes.Dots(z[w][:], s.x, s.weight[w*s.x.Stride:])
		root := sqrt(ratio(min(n, enoughDays), count[w]))
		for h := range hours {
			z[w][h] = (z[w][h] - float32(float32(count[w])*s.mean[h])) * s.scale[h] * root
		}
	}
	s.links.Reset(lanes.Width, lanes.Width)
	for a := range z {
		for b := range a + 1 {
			link := dot(z[a][:], z[b][:])
			s.links.Data[a*lanes.Width+b], s.links.Data[b*lanes.Width+a] = link, link
		}
	}
	var direction [lanes.Width]float32
	var free float32
	for _, t := range s.trust {
		free += t
	}
	chance := 2 + float32(weekSlope*(sqrt(free)+sqrt(float32(present-1))))
	p.evidence, p.byWeek = sqrt(max(0, leading(direction[:], s.links)))/chance, true
	for w := range p.weekdays {
		p.weekdays[w] = direction[w] / sqrt(float32(max(count[w], 1)))
	}
	return p
}

// sides returns, for each of the days last examined, whether it lies on the far side of the cut.
// The cut is 2-means along the proposal's direction.
func (s *splitter) sides(d *days, some []int, p proposal) func(i int) bool {
	s.scores = resized(s.scores, s.x.Stride)
	if p.byWeek {
		for i, day := range some {
			s.scores[i] = p.weekdays[d.dates[day].Weekday()]
		}
	} else {
		lanes.WeightedSum(s.scores, s.x, p.hours[:])
	}
	scores := s.scores[:len(some)]
	cut := mean(scores)
	for range 5 {
		var sums [2]float32
		above := 0
		for _, v := range scores {
			if v > cut {
				sums[1], above = sums[1]+v, above+1
			} else {
				sums[0] += v
			}
		}
		if above == 0 || above == len(scores) {
			break
		}
		cut = (sums[0]/float32(len(scores)-above) + sums[1]/float32(above)) / 2
	}
	return func(i int) bool { return scores[i] > cut }
}

// leading finds the largest eigenvalue of a symmetric matrix by power iteration, and sets v to
// its vector.
func leading(v []float32, m lanes.Matrix) (value float32) {
	var buffer [hours]float32
	next := buffer[:len(v)]
	// Start from the strongest row. A shift by its length keeps a negative eigenvalue from winning.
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

func dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += float32(v * b[i])
	}
	return sum
}

func mean(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum / float32(max(len(values), 1))
}
