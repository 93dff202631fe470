package lanes

// These twins define the kernels. Each product is converted to float32, which keeps the compiler
// from fusing it with the sum on arm64.

// weighGo sums len(weights) rows of x, which is a ring: the first starts at x[at] and each further
// one step later.
func weighGo(dst, x, weights []float32, at, step int, add bool) {
	if !add {
		clear(dst)
	}
	for _, w := range weights {
		for l, v := range x[at:][:len(dst)] {
			dst[l] += float32(w * v)
		}
		if at += step; at >= len(x) {
			at -= len(x)
		}
	}
}

func squaredDistancesGo(dst, x, point []float32) {
	clear(dst)
	for r, p := range point {
		for l, v := range x[r*len(dst):][:len(dst)] {
			dst[l] += float32((v - p) * (v - p))
		}
	}
}

// dotsGo keeps a sum for each lane of a vector, and folds those in halves as the CPU does.
func dotsGo(dst, x, weights []float32) {
	for r := range dst {
		var s [Width]float32
		for l, v := range x[r*len(weights):][:len(weights)] {
			s[l%Width] += float32(v * weights[l])
		}
		dst[r] = ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]))
	}
}

// runningSquaresGo adds to dst, which has one vector for each step of order.
func runningSquaresGo(dst, x []float32, order []int32, stride int) {
	for first := 0; first < stride; first += Width {
		var sums [Width]float32
		for step, row := range order {
			for l, v := range x[int(row)*stride+first:][:Width] {
				sums[l] += v
				dst[step*Width+l] += float32(sums[l] * sums[l])
			}
		}
	}
}

func scaleAndCapGo(x []float32, scale, limit float32) {
	for i, v := range x {
		if x[i] = v * scale; !(x[i] < limit) {
			x[i] = limit
		}
	}
}

func saturateGo(x []float32, half float32) {
	for i, v := range x {
		if v > 0 {
			x[i] = v / (v + half)
		} else {
			x[i] = 0
		}
	}
}

func leastGo(values []float32, rows []int32, x []float32) {
	copy(values, x)
	clear(rows)
	for r := 1; r*len(values) < len(x); r++ {
		for l, v := range x[r*len(values):][:len(values)] {
			if v < values[l] {
				values[l], rows[l] = v, int32(r)
			}
		}
	}
}
