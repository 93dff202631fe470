// Package f32 is float32 arithmetic that gives the same bits on every CPU.
//
// The math package's Log and Exp differ in their last bits between CPUs, and are more exact and
// slower than a likelihood needs. Here and in the packages that use this one, a product is
// converted to float32 before it is added, which keeps arm64 from fusing the two and rounding
// differently.
package f32

import (
	"math"
	"slices"
)

// Ln returns the natural logarithm of a positive x, to within 2e-4.
func Ln(x float32) float32 {
	bits := math.Float32bits(x)
	m := math.Float32frombits(bits&0x007f_ffff|0x3f80_0000) - 1 // x is (1+m) times a power of two
	p := float32(m*-0.0548628) + 0.2164104
	p = float32(m*p) - 0.4640704
	p = float32(m*p) + 0.9954273
	return float32(m*p) + 0.0001415 + float32(float32(int32(bits>>23)-127)*math.Ln2)
}

// Exp returns e to the power of an x that is not positive, to within 0.02% down to x = -60.
func Exp(x float32) float32 {
	if x < -60 {
		return 0
	}
	y := float32(x*math.Log2E) + 127
	whole := int32(y)
	f := y - float32(whole)
	p := float32(f*0.0780245) + 0.2260672
	p = float32(f*p) + 0.6958335
	return (float32(f*p) + 0.9999252) * math.Float32frombits(uint32(whole)<<23)
}

// Halving returns the weight of something whose weight halves with every halfLife of its age.
func Halving(age, halfLife float32) float32 { return Exp(-age / halfLife * math.Ln2) }

// Sqrt returns the square root of x, or zero if x is negative.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }

// Square returns x times x.
func Square(x float32) float32 { return float32(x * x) }

// Abs returns x without its sign.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Ratio returns a divided by b, or a if b is zero.
func Ratio(a, b int) float32 { return float32(a) / float32(max(b, 1)) }

// Divide returns a divided by b, or zero if b is not positive.
func Divide(a, b float32) float32 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// Dot returns the sum of the products of a's values and b's.
func Dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += float32(v * b[i])
	}
	return sum
}

// Sum adds up the values.
func Sum(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// Mean returns the mean of the values, or zero if there are none.
func Mean(values []float32) float32 { return Sum(values) / float32(max(len(values), 1)) }

// Median returns the median of at least one value.
func Median(values []float32) float32 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return float32((sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2)
}

// Scale multiplies each value by factor.
func Scale(values []float32, factor float32) {
	for i := range values {
		values[i] *= factor
	}
}

// Centre takes the values' mean from each of them.
func Centre(values []float32) {
	mean := Mean(values)
	for i := range values {
		values[i] -= mean
	}
}

// Blur smooths values that lie in a ring, as a day's do. Each pass reaches one value further.
func Blur(x []float32, passes int) {
	for range passes {
		first, last := x[0], len(x)-1
		before, here := x[last], x[0]
		for i, after := range x[1:] {
			x[i] = float32((before + after + (here + here)) * 0.25)
			before, here = here, after
		}
		x[last] = float32((before + first + (here + here)) * 0.25)
	}
}

// Zeros returns n zeros, in s's memory if that is large enough.
func Zeros(s []float32, n int) []float32 {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
