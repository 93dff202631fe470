package change

import (
	"math"
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

const (
	hours = 24
	// shortestPart is the fewest days that a cut leaves on either side.
	shortestPart = 5
	// awayShare is the share of the usual use below which nobody was at home. Such days would hide
	// a change of level among the others.
	awayShare = 0.1
)

// stretch is some days, ready to be tested in two ways: for their level, and for their shape.
type stretch struct {
	level, shape series

	days     []int
	weekdays []int
	members  lanes.Matrix // a row for each weekday
	block    lanes.Matrix // 24 features, a lane for each day
	smoothed lanes.Matrix
	row      []float32
	keys     []uint64
}

// load takes the days of two spans, the second of which may be empty.
func (s *stretch) load(days *Days, first, second Span) {
	s.days, s.weekdays = s.days[:0], s.weekdays[:0]
	for _, span := range []Span{first, second} {
		for day := span.From; day < span.To; day++ {
			s.days, s.weekdays = append(s.days, day), append(s.weekdays, days.Dates[day].Weekday())
		}
	}
	n := len(s.days)
	s.members.OneHot(7, s.weekdays)

	s.block.Reset(1, n)
	s.rank(days.Totals[:len(days.Dates)])
	lanes.RemoveMeans(s.block, s.members)
	s.level.reset(n, 1)
	s.level.setColumns(0, s.block)

	s.shape.reset(n, days.Features.Rows)
	for row := 0; row < days.Features.Rows; row += hours {
		s.block.Reset(hours, n)
		for h := range hours {
			from, to := days.Features.Row(row+h), s.block.Row(h)
			copy(to, from[first.From:first.To])
			copy(to[first.Len():], from[second.From:second.To])
		}
		lanes.RemoveMeans(s.block, s.members)
		s.whiten()
		// A change of habit spans neighbouring hours, and noise does not.
		s.smoothed.Reshape(hours, n)
		lanes.Filter(s.smoothed, s.block, []float32{0.1, 1, 0.1}, 1, 1, 1)
		s.shape.setColumns(row, s.smoothed)
	}
}

// rank sets the block to the rank of each day's total, so that one frantic day counts for little.
// A day away gets the middle rank, unless the home is empty for weeks.
func (s *stretch) rank(totals []float32) {
	s.keys = s.keys[:0]
	for i, day := range s.days {
		// The bits of a float that is not negative sort as it does.
		s.keys = append(s.keys, uint64(math.Float32bits(totals[day]))<<32|uint64(i))
	}
	slices.Sort(s.keys)
	total := func(key uint64) float32 { return math.Float32frombits(uint32(key >> 32)) }
	keys, least := s.keys, awayShare*total(s.keys[len(s.keys)/2])
	for ; total(keys[0]) < least; keys = keys[1:] {
		if i := int(uint32(keys[0])); mostlyBelow(least, totals, s.days[i]) {
			s.block.Data[i] = -1
		}
	}
	for from, to := 0, 0; from < len(keys); from = to {
		for to < len(keys) && total(keys[to]) == total(keys[from]) {
			to++
		}
		for _, key := range keys[from:to] {
			s.block.Data[uint32(key)] = f32.Ratio(from+to-len(keys), len(keys))
		}
	}
}

// mostlyBelow reports whether two thirds of the two weeks around a day are below some total.
func mostlyBelow(least float32, totals []float32, day int) bool {
	around, below := totals[max(0, day-7):min(len(totals), day+8)], 0
	for _, total := range around {
		if total < least {
			below++
		}
	}
	return 3*below >= 2*len(around)
}

// whiten makes the block's rows uncorrelated and of equal variance, by a Cholesky factor of their
// covariance. What varies from day to day anyway, such as how long people are out, then counts for
// less than what is usually steady. The fewer the days, the less the correlations are believed.
func (s *stretch) whiten() {
	block := s.block
	s.row = f32.Zeros(s.row, block.Stride)
	var factor [hours][hours]float32
	var mean float32
	for r := range hours {
		lanes.Dots(factor[r][:], block.Slice(0, r+1), block.Row(r))
		mean += factor[r][r] / hours
	}
	// Rounding errors are all that is left of days that are exactly alike.
	floor := float32(mean/10) + float32(1e-4*float32(block.Lanes))
	doubt := f32.Ratio(hours, hours+block.Lanes)
	for r := range hours {
		row := &factor[r]
		for c := range r {
			row[c] = (float32((1-doubt)*row[c]) - f32.Dot(row[:c], factor[c][:c])) / factor[c][c]
		}
		row[r] = f32.Sqrt(row[r] + float32(doubt*floor) - f32.Dot(row[:r], row[:r]))

		var weights [hours]float32
		for c := range r {
			weights[c] = -row[c] / row[r]
		}
		weights[r] = 1 / row[r]
		lanes.WeightedSum(s.row, block.Slice(0, r+1), weights[:])
		copy(block.Row(r), s.row)
	}
}

// evidence says which tests a cut passed.
type evidence struct {
	cut          int
	level, shape bool
}

// bestCut asks test to choose the cut.
const bestCut = -1

// anyCut returns the cuts that n days allow.
func anyCut(n int) Span { return Span{shortestPart, n - shortestPart + 1} }

// test judges a cut against the best of the allowed cuts in the same days, reshuffled.
func (s *stretch) test(allowed Span, cut int, levelChance, shapeChance, wander float32) evidence {
	found := evidence{cut: cut}
	found.level = s.level.test(allowed, cut, levelChance, wander)
	found.shape = s.shape.test(allowed, cut, shapeChance, wander)
	if cut != bestCut {
		return found
	}
	var best float32
	for at := allowed.From; at < allowed.To; at++ {
		var gain float32
		if found.level {
			gain += s.level.gains[at] / s.level.variance
		}
		if found.shape {
			gain += s.shape.gains[at] / s.shape.variance
		}
		if gain > best {
			best, found.cut = gain, at
		}
	}
	return found
}

// course follows the difference at a cut through the days. A meter's is gradual if either test
// finds it so, since the seasons move both its level and its shape.
func (s *stretch) course(found evidence, seasonal bool) course {
	if !found.shape {
		return s.level.course(found.cut)
	}
	c := s.shape.course(found.cut)
	if found.level && !c.plain {
		lead := s.level.rampLead(found.cut)
		if seasonal {
			lead = max(lead, c.rampLead)
		}
		c.rampLead = lead
	}
	return c
}
