package routine

import (
	"slices"

	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// One sensor's days are scored as binomial counts.

// prepare readies the sorter for a sample.
func (s *sorter) prepare(in sample) {
	s.busy, s.chances = [hourSlots + 1]int{}, 0
	if in.isOneSensor() {
		s.onlyUsed = !slices.Contains(in.days.totals[:len(in.days.dates)], 0)
		for _, uses := range in.days.hourly.Data {
			s.busy[min(int(uses+0.5), hourSlots)]++
		}
	}
}

// capCounts makes a sensor's hour count as so many chances of a use: the fewest that hold most of
// its uses, since the rest are bursts that say no more. Kinds that overlap would be sorted by such
// bursts, so for them more is left out.
func (s *sorter) capCounts(in sample) {
	leftOut := float32(0.125)
	if s.doubt > overlapping {
		leftOut = 0.25
	}
	all, dropped, above := 0, 0, 0
	for uses, n := range s.busy {
		all += uses * n
	}
	chances := hourSlots
	for ; chances > 1; chances-- {
		above += s.busy[chances]
		if dropped += above; f32.Ratio(dropped, all) > leftOut {
			break
		}
	}
	if float32(chances) != s.chances {
		s.chances = float32(chances)
		s.counts.CopyOf(in.days.hourly)
		lanes.Cap(s.counts, 1, s.chances)
	}
}

func (s *sorter) scoreCounts(sizes, bases []float32) {
	var sums [mostKinds][hours]float32
	var usual [hours]float32
	days := f32.Sum(sizes)
	for k := range sizes {
		lanes.Dots(sums[k][:], s.counts, s.members.Row(k))
		f32.Scale(sums[k][:], 1/s.chances)
		for h, v := range sums[k] {
			usual[h] += v / days
		}
	}
	least := f32.Mean(usual[:])/50 + 1e-6 // one stray use must not rule a kind out
	for k, size := range sizes {
		// The usual day is made as busy as the kind is: all hours together tell that level well.
		level := f32.Divide(f32.Sum(sums[k][:]), float32(size*f32.Sum(usual[:])))
		prior := float32(priorShare*size*min(1, 10*s.doubt)) + 0.5
		var weights [hours]float32
		seen := s.seenShare(&sums[k], size)
		bases[k] -= f32.Ln(seen)
		for h := range weights {
			start := min(level*usual[h], (1+usual[h])/2)
			used := float32(seen * min((sums[k][h]+float32(prior*start))/(size+prior), 1))
			idle := f32.Ln(1 - used + least)
			weights[h] = f32.Ln(used+least) - idle
			bases[k] += float32(s.chances * idle)
		}
		lanes.WeightedSum(s.scores.Row(k), s.counts, weights[:])
	}
}

// seenShare estimates how many of a kind's days have a use, in a log where the others look like no
// data. A quiet kind would otherwise seem busier than it is.
func (s *sorter) seenShare(sums *[hours]float32, size float32) float32 {
	seen := float32(1)
	for round := 0; round < 4 && s.onlyUsed; round++ {
		none, perDay := float32(1), f32.Divide(seen, size)
		for _, sum := range sums {
			none *= 1 - float32(sum*perDay)
		}
		if none = f32.Exp(s.chances * f32.Ln(max(none, 1e-6))); none < 0.001 {
			break
		}
		seen = max(0.5, 1-none)
	}
	return seen
}
