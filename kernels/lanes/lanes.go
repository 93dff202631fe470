package lanes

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

// Sqrt replaces each value by its square root, or by zero if it is not positive.
func Sqrt(x Matrix) { sqrt(x.whole()) }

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
