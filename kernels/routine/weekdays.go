package routine

import (
	"math/bits"

	"github.com/hearth/hearth/kernels/chance"
	"github.com/hearth/hearth/kernels/f32"
	"github.com/hearth/hearth/kernels/lanes"
)

// weekTest looks for the two parts of the week whose days differ most. It compares that with what
// the same days give when their weekdays are dealt out afresh.
type weekTest struct {
	shuffler       chance.Shuffler
	features       lanes.Matrix
	some, weekdays []int
	counts         [7]int
	means, scales  []float32    // standardise each feature
	members        lanes.Matrix // a row for each weekday
	sums           lanes.Matrix // of each weekday's standardised days
}

// load takes the features of some days, and returns their best cut: how strong it is, and a bit for
// each weekday on one side of it.
func (t *weekTest) load(features lanes.Matrix, weekdays, some []int) (strength float32, part uint) {
	t.features, t.weekdays, t.some, t.counts = features, weekdays, some, [7]int{}
	t.members.Reset(2, features.Lanes)
	mask, squares := t.members.Row(0), t.members.Slice(1, 2)
	for _, day := range some {
		t.counts[weekdays[day]]++
		mask[day] = 1
	}
	t.means, t.scales = f32.Zeros(t.means, features.Rows), f32.Zeros(t.scales, features.Rows)
	lanes.Dots(t.means, features, mask)
	f32.Scale(t.means, f32.Ratio(1, len(some)))
	for r := range features.Rows {
		lanes.SquaredDistances(squares.Data, features.Slice(r, r+1), t.means[r:])
		lanes.Dots(t.scales[r:], squares, mask)
	}
	damping := f32.Mean(t.scales) + 1e-3
	for r, squares := range t.scales {
		t.scales[r] = 1 / f32.Sqrt(squares+damping)
	}
	return t.bestCut(t.shuffler.Reset(len(some)))
}

// beyond reports whether a strength is more than chance gives.
func (t *weekTest) beyond(strength, level float32) bool {
	return chance.Beyond(strength, level, func() float32 {
		strength, _ := t.bestCut(t.shuffler.Deal(len(t.some)))
		return strength
	})
}

// bestCut gives the i-th day's weekday to the day at order[i], and returns the part of the week
// that differs most from the rest, with the sum of squares that it explains.
func (t *weekTest) bestCut(order []int32) (strength float32, part uint) {
	t.members.Reset(7, t.features.Lanes)
	for i, place := range order {
		t.members.Data[t.weekdays[t.some[i]]*t.members.Stride+t.some[place]] = 1
	}
	// Sunday is never in the part, so that no cut is tried twice.
	const choosable = 6
	t.sums.Reset(choosable, t.features.Rows)
	var products [choosable][choosable]float32
	for w := range choosable {
		sums := t.sums.Row(w)
		lanes.Dots(sums, t.features, t.members.Row(w))
		for r, mean := range t.means {
			sums[r] = (sums[r] - float32(float32(t.counts[w])*mean)) * t.scales[r]
		}
		lanes.Dots(products[w][:], t.sums.Slice(0, w+1), sums)
	}
	var squares [1 << choosable]float32
	var days [1 << choosable]int
	for set := uint(1); set < 1<<choosable; set++ {
		w := bits.Len(set) - 1
		rest := set &^ (1 << w)
		squares[set], days[set] = squares[rest]+products[w][w], days[rest]+t.counts[w]
		for others := rest; others != 0; others &= others - 1 {
			squares[set] += float32(2 * products[w][bits.TrailingZeros(others)])
		}
		inside, outside := days[set], len(order)-days[set]
		if min(inside, outside) < leastKindDays {
			continue
		}
		if explained := squares[set] * f32.Ratio(len(order), inside*outside); explained > strength {
			strength, part = explained, set
		}
	}
	return strength, part
}
