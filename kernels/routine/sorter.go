package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// sorter moves each day to the kind that explains it best. It holds scratch space.
//
// One sensor's uses are few, and how many there are tells as much as when, so they are scored as
// binomial counts. A meter or a whole home is busier on some days for reasons that say nothing of
// its routine, such as the weather, so its days go to the nearest mean shape, as in k-means.
type sorter struct {
	labels          []int
	members, scores lanes.Matrix
	weights, pooled []float32
	counts          lanes.Matrix // a sensor's uses in each hour, up to chances
	chances         float32
	busy            [hourSlots + 1]int // how many of its hours have each number of uses
	onlyUsed        bool               // it has no day without a use
	doubt           float32            // the share of days that lies between kinds
	mask, along     []float32
}

func (s sample) isOneSensor() bool { return !s.days.metered && s.features.Rows == hours }

// firstCut parts some days along the direction in which they differ most. For one
// sensor that is the given direction of its ties.
func (s *sorter) firstCut(in sample, some []int, ties [hours]float32) [][]int {
	s.along = f32.Zeros(s.along, in.features.Stride)
	lanes.WeightedSum(s.along, in.days.features, ties[:])
	if !in.isOneSensor() {
		// Power iteration turns the ties' direction into the shapes' first principal component.
		s.weights = f32.Zeros(s.weights, in.features.Rows)
		for range 20 {
			s.mask = f32.Zeros(s.mask, in.features.Stride)
			mean := meanOf(s.along, some)
			for _, day := range some {
				s.mask[day] = s.along[day] - mean
			}
			lanes.Dots(s.weights, in.features, s.mask)
			in.emphasise(s.weights)
			f32.Scale(s.weights, f32.Divide(1, f32.Sqrt(f32.Dot(s.weights, s.weights))))
			lanes.WeightedSum(s.along, in.features, s.weights)
		}
	}
	// A few rounds of 2-means along the line find the gap that a sensor's rare kind leaves.
	middle := meanOf(s.along, some)
	for round := 0; round < 4 && in.isOneSensor(); round++ {
		var sums, counts [2]float32
		for _, day := range some {
			side := 0
			if s.along[day] > middle {
				side = 1
			}
			sums[side], counts[side] = sums[side]+s.along[day], counts[side]+1
		}
		if counts[0] > 0 && counts[1] > 0 {
			middle = float32((sums[0]/counts[0] + sums[1]/counts[1]) / 2)
		}
	}
	return partition(some, func(day int) bool { return s.along[day] > middle })
}

// emphasise applies to a mean day what matters in its shape. How busy it is as a whole does not. The
// morning matters most, since a kind of day is set by when people get up and go out. Sensors fire
// too seldom for single hours to mean much.
func (in sample) emphasise(day []float32) {
	const dawn, eveningFade = 4, 0.6
	for channel := range slices.Chunk(day, hours) {
		f32.Centre(channel)
		in.blurSensor(channel)
		for h := range channel {
			sinceDawn := (in.days.start + h + hours - dawn) % hours
			channel[h] *= f32.Square(1 - float32(eveningFade*f32.Ratio(sinceDawn, hours)))
		}
		in.blurSensor(channel)
		f32.Centre(channel)
	}
}

func (in sample) blurSensor(channel []float32) {
	if !in.days.metered {
		f32.Blur(channel, 1)
	}
}

const (
	mostRounds = 20
	// settled is how many days may still change sides in the last round.
	settled = 0.5
	// overlapping is the share of days in doubt from which kinds are taken to overlap.
	overlapping = 0.05
	// priorShare is how much of the usual day each kind starts from, against its own days, if kinds overlap.
	priorShare = 0.2
	// priorWeekdays is how many days of each kind each weekday starts with.
	priorWeekdays = 1
	// weekdayWeight makes up for a day's hours being scored as independent, which overstates them.
	weekdayWeight = 1.5
)

// settle starts from the given kinds and sorts some days among them until none moves. If the kinds
// follow the week, a day's weekday counts too. It leaves out kinds that end with too few days.
func (s *sorter) settle(in sample, some []int, kinds [][]int, weekly bool) [][]int {
	s.start(in, kinds)
	for range mostRounds {
		if moved := s.reassign(in, some, s.score(in, some, len(kinds), weekly)); moved < settled {
			break
		}
	}
	sorted := slices.DeleteFunc(s.kinds(some), func(own []int) bool { return len(own) < leastKindDays })
	if len(sorted) < len(kinds) && len(sorted) > 0 {
		return s.settle(in, some, sorted, weekly)
	}
	return sorted
}

// extend gives the days that are in none of the kinds to the likeliest, and moves no other.
func (s *sorter) extend(in sample, every []int, kinds [][]int, weekly bool) [][]int {
	s.start(in, kinds)
	offsets := s.score(in, every, len(kinds), weekly)
	s.reassign(in, slices.DeleteFunc(slices.Clone(every), func(day int) bool { return s.labels[day] != noKind }), offsets)
	return s.kinds(every)
}

func (s *sorter) start(in sample, kinds [][]int) {
	s.labels = slices.Grow(s.labels[:0], len(in.days.dates))[:len(in.days.dates)]
	for day := range s.labels {
		s.labels[day] = noKind
	}
	for k, own := range kinds {
		for _, day := range own {
			s.labels[day] = k
		}
	}
	s.members.OneHot(len(kinds), s.labels)
	s.doubt = 0.03
}

func (s *sorter) kinds(some []int) [][]int {
	sorted := make([][]int, s.members.Rows)
	for k := range sorted {
		sorted[k] = make([]int, 0, len(some))
	}
	for _, day := range some {
		sorted[s.labels[day]] = append(sorted[s.labels[day]], day)
	}
	return sorted
}

// reassign labels each day with its likeliest kind, and returns how many days moved. A sensor's
// day that is in doubt is shared among the kinds, as in expectation-maximisation.
func (s *sorter) reassign(in sample, some []int, offsets [mostKinds][7]float32) (moved float32) {
	s.doubt = 0
	var buffer [mostKinds]float32
	odds, stride, share := buffer[:s.members.Rows], s.members.Stride, in.isOneSensor()
	for _, day := range some {
		best := 0
		for k := range odds {
			if odds[k] = s.scores.Data[k*stride+day] + offsets[k][in.days.weekdays[day]]; odds[k] > odds[best] {
				best = k
			}
		}
		top, sum := odds[best], float32(1)
		for k := range odds {
			if k != best && share {
				odds[k] = f32.Exp(odds[k] - top)
				sum += odds[k]
			} else {
				odds[k] = 0
			}
		}
		odds[best], s.labels[day] = 1, best
		s.doubt += (1 - 1/sum) / float32(len(some))
		for k, odd := range odds {
			member := &s.members.Data[k*stride+day]
			moved += f32.Abs(odd/sum - *member)
			*member = odd / sum
		}
	}
	return moved / 2
}

// score describes each kind from its days, and scores every day under it. A day's log-likelihood
// is its score plus the offset of the kind and its weekday.
func (s *sorter) score(in sample, some []int, kinds int, weekly bool) (offsets [mostKinds][7]float32) {
	s.scores.Reshape(kinds, len(s.labels))
	var counts [mostKinds][7]float32
	for k := range kinds {
		members := s.members.Row(k)
		for _, day := range some {
			counts[k][in.days.weekdays[day]] += members[day]
		}
	}
	var sizes, bases [mostKinds]float32
	for k := range kinds {
		sizes[k] = f32.Sum(counts[k][:])
	}
	if in.isOneSensor() {
		s.capCounts(in)
		s.scoreCounts(sizes[:kinds], bases[:])
	} else {
		s.scoreShapes(in, some, sizes[:kinds], bases[:])
	}
	for k := range kinds {
		for w := range 7 {
			switch offsets[k][w] = bases[k]; {
			case weekly:
				offsets[k][w] += float32(weekdayWeight * f32.Ln(counts[k][w]+priorWeekdays))
			case in.isOneSensor():
				offsets[k][w] += f32.Ln(sizes[k] + f32.Ratio(len(some), 2))
			}
		}
	}
	return offsets
}

func (s *sorter) scoreShapes(in sample, some []int, sizes, bases []float32) {
	features := in.features
	s.weights = f32.Zeros(s.weights, features.Rows)
	for k, size := range sizes {
		lanes.Dots(s.weights, features, s.members.Row(k))
		f32.Scale(s.weights, f32.Divide(1, size))
		s.pooled = append(s.pooled[:0], s.weights...)
		in.emphasise(s.weights)
		lanes.WeightedSum(s.scores.Row(k), features, s.weights)
		bases[k] = -f32.Dot(s.pooled, s.weights) / 2
	}
	// A day's lead over the next kind scatters by the variance along their difference, times the
	// squared length of that difference. Its mean is half that squared length.
	var leads, squares, days float32
	for _, day := range some {
		if k := s.labels[day]; k != noKind {
			other := (k + 1) % len(sizes)
			lead := s.scores.Row(k)[day] + bases[k] - s.scores.Row(other)[day] - bases[other]
			leads, squares, days = leads+lead, squares+f32.Square(lead), days+1
		}
	}
	mean := leads / days
	precision := 2 * mean / max(squares/days-f32.Square(mean), f32.Square(mean)/100, 1e-12)
	f32.Scale(s.scores.Data, precision)
	f32.Scale(bases, precision)
}

// separation returns by how many standard deviations two kinds differ, along the line between
// their means. Each day is left out of its own kind's mean, which it would otherwise pull along.
func (s *sorter) separation(in sample, halves [][]int) float32 {
	x := in.features
	s.weights, s.pooled = f32.Zeros(s.weights, x.Rows), f32.Zeros(s.pooled, x.Rows)
	means := [2][]float32{s.weights, s.pooled}
	s.scores.Reshape(2, x.Lanes)
	for k, own := range halves {
		s.mask = f32.Zeros(s.mask, x.Stride)
		for _, day := range own {
			s.mask[day] = f32.Ratio(1, len(own))
		}
		lanes.Dots(means[k], x, s.mask)
		lanes.SquaredDistances(s.scores.Row(k), x, means[k])
	}
	var apart, squares float32
	for k, own := range halves {
		leftOut := f32.Square(f32.Ratio(len(own), len(own)-1))
		for _, day := range own {
			s.mask[day] = s.scores.Row(1 - k)[day] - float32(leftOut*s.scores.Row(k)[day])
		}
		mean := meanOf(s.mask, own)
		apart += mean
		for _, day := range own {
			squares += f32.Square(s.mask[day] - mean)
		}
	}
	return apart / f32.Sqrt(squares/float32(len(halves[0])+len(halves[1])-2)+1e-12)
}
