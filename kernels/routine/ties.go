package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/chance"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// Within one routine a habit may come early, come late or be missed, but that says nothing about
// the rest of the day. So days hold more than one routine when what happens at one time of day
// foretells what happens at a distant time, more than it does once the parts of the day have been
// dealt out afresh among the days.

const (
	// Hours that are less than burstHours apart can belong to one burst, and their ties do not count.
	burstHours = 3
	// wanderHours is how far one habit can wander. Within that, an hour that is busy when another
	// is quiet counts only if there is a lull between the two.
	wanderHours = 5
	// lullDepth is how far use must drop in a lull.
	lullDepth = 0.5
	// burstZ is the tie between nearby hours, in standard errors, that shows bursts, and wanderZ the
	// sum of such ties that shows a wandering habit.
	burstZ, wanderZ = 2.5, 3
	// burstCaution divides the level of the test for such days.
	burstCaution = 3
	// outlierFactor is how many times the mean squared distance makes a day an outlier.
	outlierFactor = 4
	// busierWeight adds the sum of the ties to their strength: kinds most often differ in how busy
	// they are, which ties all hours a little.
	busierWeight = 0.06
)

// tieTest looks for ties between distant hours.
type tieTest struct {
	direction [hours]float32 // in which the ties are strongest, for unscaled features
	bursts    bool           // some nearby hours are strongly tied
	wanders   bool           // use in one hour means less in those around it

	shuffler  chance.Shuffler
	x, dealt  lanes.Matrix // standardised features, with the days in a random order
	ties      lanes.Matrix // correlations, and zero for those that do not count
	scratch   []float32
	stretches lanes.Matrix          // a row for each run of days between two changes of level
	floors    [hours][hours]float32 // a correlation below this does not count
	parts     [hours]int            // the first hour of the part that each hour is in
}

// load takes the hourly features of some days and of so many empty ones, and returns the strength of
// their ties. levels are the days on which the use rose or fell, which must not count as a tie.
func (t *tieTest) load(features lanes.Matrix, some []int, empty int, levels []int) float32 {
	n := len(some) + empty
	t.shuffler.Reset(n)
	order := t.shuffler.Deal(n)
	t.dealt.Reset(hours, n)
	for h := range hours {
		from, to := features.Row(h), t.dealt.Row(h)
		for i, day := range some {
			to[order[i]] = from[day]
		}
	}
	t.stretches.Reset(len(levels)+1, n)
	for i, lane := range order {
		day := some[i%len(some)]
		if i >= len(some) { // the empty days are spread evenly
			day = some[(i-len(some))*len(some)/empty]
		}
		stretch, _ := slices.BinarySearch(levels, day+1)
		t.stretches.Row(stretch)[lane] = 1
	}
	means, scales := t.standardise()
	t.dropOutliers()
	t.findParts()
	t.setFloors(&means)
	strength := t.strength(t.x, &t.direction)
	for h, scale := range scales {
		t.direction[h] *= scale
	}
	return strength
}

// standardise sets x from dealt, and returns each hour's mean and scale.
func (t *tieTest) standardise() (means, scales [hours]float32) {
	t.x.Reshape(hours, t.dealt.Lanes)
	t.scratch = f32.Zeros(t.scratch, t.x.Stride)
	for i := range t.x.Lanes {
		t.scratch[i] = f32.Ratio(1, t.x.Lanes)
	}
	lanes.Dots(means[:], t.dealt, t.scratch)
	lanes.RemoveMeans(t.dealt, t.stretches)
	var squares [hours]float32
	for h := range hours {
		lanes.Dots(squares[h:], t.dealt.Slice(h, h+1), t.dealt.Row(h))
	}
	// An hour that is seldom used is damped: there a coincidence looks like a law.
	damping := f32.Mean(squares[:]) + 1e-3
	for h := range hours {
		scales[h] = 1 / f32.Sqrt(squares[h]+damping)
		lanes.WeightedSum(t.x.Row(h), t.dealt.Slice(h, h+1), scales[h:])
	}
	return means, scales
}

// dropOutliers blanks the few days that lie far from all others. Too few to be a routine, they
// would still tie their odd hours together.
func (t *tieTest) dropOutliers() {
	var centre [hours]float32
	distances := t.scratch
	lanes.SquaredDistances(distances, t.x, centre[:])
	limit := outlierFactor * f32.Mean(distances[:t.x.Lanes])
	for range leastKindDays - 1 {
		farthest := slices.Index(distances, slices.Max(distances))
		if distances[farthest] <= limit {
			return
		}
		distances[farthest] = 0
		t.x.SetLane(farthest, centre[:])
	}
}

// findParts cuts the day where nearby hours are least tied, since dealing must keep a burst or a
// wandering habit together.
func (t *tieTest) findParts() {
	var across [hours]float32 // the squared ties, in standard errors, that a cut before each hour would break
	var sum, squares float32
	t.bursts = false
	for h := range hours {
		t.parts[h] = h
		var ties [burstHours - 1]float32
		from := max(0, h-len(ties))
		lanes.Dots(ties[:], t.x.Slice(from, h), t.x.Row(h))
		for i, r := range ties[:h-from] {
			squared := float32(f32.Square(r) * float32(t.x.Lanes))
			t.bursts = t.bursts || squared > burstZ*burstZ
			sum, squares = sum+r, squares+f32.Square(r)
			for cut := from + i + 1; cut <= h; cut++ {
				across[cut] += squared
			}
		}
	}
	// Single uses that wander make no strong tie, but many small negative ones.
	t.wanders = sum < -wanderZ*f32.Sqrt(squares)
	for {
		h := slices.Index(across[:], slices.Max(across[:]))
		if across[h] <= 4 {
			return
		}
		across[h] = 0
		from, to := t.parts[h-1], h+1
		for to < hours && t.parts[to] == h {
			to++
		}
		for hour := h; hour < to && to-from <= wanderHours; hour++ {
			t.parts[hour] = from
		}
	}
}

func (t *tieTest) setFloors(means *[hours]float32) {
	for b := range hours {
		lull := means[b]
		for a := b - 1; a >= 0; a-- {
			switch {
			case t.parts[a] == t.parts[b]:
				t.floors[b][a] = 1
			case b-a > wanderHours || lull < lullDepth*min(means[a], means[b]):
				t.floors[b][a] = -1
			default:
				t.floors[b][a] = 0
			}
			lull = min(lull, means[a])
		}
	}
}

// beyond reports whether a strength is more than chance gives.
func (t *tieTest) beyond(strength, level float32) bool {
	if t.bursts || t.wanders {
		level /= burstCaution // dealing cannot keep every burst whole, which flatters the real days
	}
	var direction [hours]float32
	return chance.Beyond(strength, level, func() float32 {
		// The days are in a random order already, so turning each part by its own count deals it afresh.
		n := t.x.Lanes
		turns := t.shuffler.Deal(min(hours, n))
		for h := range hours {
			from, to, turn := t.x.Row(h), t.dealt.Row(h), int(turns[t.parts[h]%len(turns)])
			copy(to, from[turn:n])
			copy(to[n-turn:], from[:turn])
		}
		return t.strength(t.dealt, &direction)
	})
}

// strength is mainly the largest eigenvalue of the correlations that count. It sets direction to its vector.
func (t *tieTest) strength(x lanes.Matrix, direction *[hours]float32) float32 {
	t.ties.Reset(hours, hours)
	var sum float32
	for b := burstHours; b < hours; b++ {
		row := t.ties.Row(b)[:b-burstHours+1]
		lanes.Dots(row, x.Slice(0, len(row)), x.Row(b))
		for a, r := range row {
			if t.parts[a] != t.parts[b] {
				sum += r
			}
			if r < t.floors[b][a] {
				r = 0
			}
			row[a], t.ties.Data[a*hours+b] = r, r
		}
	}
	return leading(direction, t.ties) + float32(busierWeight*max(sum, 0))
}

// leading finds the largest eigenvalue of a symmetric matrix by power iteration, and sets v to
// its vector.
func leading(v *[hours]float32, m lanes.Matrix) (value float32) {
	// Start from the longest row. A shift by its length keeps a negative eigenvalue from winning.
	var lengths, next [hours]float32
	clear(v[:])
	lanes.SquaredDistances(lengths[:], m, v[:])
	longest := slices.Index(lengths[:], slices.Max(lengths[:]))
	shift := f32.Sqrt(lengths[longest])
	copy(v[:], m.Row(longest))
	v[longest] += shift
	for round := range 30 {
		f32.Scale(v[:], f32.Divide(1, f32.Sqrt(f32.Dot(v[:], v[:]))))
		lanes.WeightedSum(next[:], m, v[:])
		before := value
		if value = f32.Dot(v[:], next[:]); round > 1 && value-before <= 0.003*value {
			break
		}
		for i := range v {
			v[i] = next[i] + float32(shift*v[i])
		}
	}
	return value
}

// unseenDays estimates how many days had no use at all, in a log where such days look like no data.
// Without them a quiet morning would foretell a busy evening.
func (d *days) unseenDays() int {
	n := len(d.dates)
	if d.metered || slices.Contains(d.totals[:n], 0) {
		return 0
	}
	d.markBusyHours()
	var busy [hours]float32
	for h := range busy {
		busy[h] = f32.Sum(d.cells.Row(h)[:n])
	}
	var unseen float32
	for range 5 {
		none := float32(1)
		for _, days := range busy {
			none *= 1 - days/(float32(n)+unseen)
		}
		unseen = float32(float32(n) * min(0.5, none/(1-none+1e-6)))
	}
	return int(unseen + 0.5)
}
