package lanes

import "slices"

//go:generate go run -C generator . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg lanes

// Filter sets dst to a circular convolution of src, keeping every skip-th sample:
//
//	dst[r] = taps[0]*src[first+r*skip] + taps[1]*src[first+r*skip-gap] + ...
//
// Rows of src wrap around. The two must not overlap.
func Filter(dst, src Matrix, taps []float32, first, skip, gap int) {
	filterRows(dst, 0, 1, src, taps, first, skip, gap, false)
}

// FilterInto is Filter with a skip of 1 for the rows start, start+every, ... of dst. If add is set
// it adds to them.
func FilterInto(dst Matrix, start, every int, src Matrix, taps []float32, first, gap int, add bool) {
	filterRows(dst, start, every, src, taps, first, 1, gap, add)
}

func filterRows(dst Matrix, start, every int, src Matrix, taps []float32, first, skip, gap int, add bool) {
	if dst.Stride != src.Stride {
		panic("lanes: matrices of different widths")
	}
	data := src.whole()
	if len(data) == 0 {
		return
	}
	wrap := func(row int) int { return (row%src.Rows + src.Rows) % src.Rows * src.Stride }
	at, next, step := wrap(first), wrap(skip), wrap(-gap)
	for r := start; r < dst.Rows; r += every {
		weigh(dst.Row(r), data, taps, at, step, add)
		if at += next; at >= len(data) {
			at -= len(data)
		}
	}
}

// WeightedSum sets dst[l] to the sum over rows r of weights[r]*x[r][l]. dst holds x.Stride values.
func WeightedSum(dst []float32, x Matrix, weights []float32) {
	weigh(dst[:x.Stride], x.whole(), weights[:x.Rows], 0, x.Stride, false)
}

// AddWeightedSum is WeightedSum that adds to dst.
func AddWeightedSum(dst []float32, x Matrix, weights []float32) {
	weigh(dst[:x.Stride], x.whole(), weights[:x.Rows], 0, x.Stride, true)
}

// RemoveMeans takes from each signal of x the mean of its group. groups has a row for each, with a 1
// in the lanes of its signals, as OneHot makes.
func RemoveMeans(x, groups Matrix) {
	var buffer [2 * Width]float32
	both := slices.Grow(buffer[:0], 2*groups.Rows)[:2*groups.Rows]
	sizes, means := both[:groups.Rows], both[groups.Rows:]
	for g := range sizes {
		Dots(sizes[g:], groups.Slice(g, g+1), groups.Row(g))
	}
	for r := range x.Rows {
		Dots(means, groups, x.Row(r))
		for g, size := range sizes {
			means[g] /= -max(size, 1)
		}
		AddWeightedSum(x.Row(r), groups, means)
	}
}

// RunningSquares adds up the rows of x in the given order. After the i-th it sets row i of dst, which
// is one vector wide, to values whose sum is the squared length of the total so far.
func RunningSquares(dst, x Matrix, order []int32) {
	if dst.Stride != Width || dst.Rows != len(order) {
		panic("lanes: running squares need one vector for each step")
	}
	for _, row := range order {
		if uint(row) >= uint(x.Rows) {
			panic("lanes: no such row")
		}
	}
	clear(dst.whole())
	runningSquares(dst.whole(), x.whole(), order, x.Stride)
}

// Cap multiplies each value by scale, and replaces a product that is not below limit by the limit.
func Cap(x Matrix, scale, limit float32) { scaleAndCap(x.whole(), scale, limit) }

// Saturate replaces each value v by v/(v+half), or by zero if it is not positive. half must be positive.
func Saturate(x Matrix, half float32) { saturate(x.whole(), half) }

// SquaredDistances sets dst[l] to the squared Euclidean distance from signal l to point. dst
// holds x.Stride values.
func SquaredDistances(dst []float32, x Matrix, point []float32) {
	squaredDistances(dst[:x.Stride], x.whole(), point[:x.Rows])
}

// Dots sets dst[r] to the sum over lanes l of weights[l]*x[r][l]. weights holds x.Stride values,
// with zeros for the padding.
func Dots(dst []float32, x Matrix, weights []float32) {
	dots(dst[:x.Rows], x.whole(), weights[:x.Stride])
}

// Least sets values[l] to the least sample of signal l, and rows[l] to the first row that has it.
// Both hold x.Stride values, and x has at least one row.
func Least(values []float32, rows []int32, x Matrix) {
	if x.Rows < 1 {
		panic("lanes: the least of no rows")
	}
	least(values[:x.Stride], rows[:x.Stride], x.whole())
}

// whole returns m's values, having checked what the assembly trusts.
func (m Matrix) whole() []float32 {
	if m.Stride%Width != 0 || m.Stride < 0 {
		panic("lanes: part of a vector")
	}
	return m.Data[:m.Rows*m.Stride]
}
