package routine

import "math"

// The math package's Log and Exp differ in their last bits between CPUs, and are more exact and
// slower than a likelihood needs. Throughout this package a product is converted before it is
// added, which keeps arm64 from fusing the two and rounding differently.

// ln returns the natural logarithm of a positive x, to within 2e-4.
func ln(x float32) float32 {
	bits := math.Float32bits(x)
	m := math.Float32frombits(bits&0x007f_ffff|0x3f80_0000) - 1 // x is (1+m) times a power of two
	p := float32(m*-0.0548628) + 0.2164104
	p = float32(m*p) - 0.4640704
	p = float32(m*p) + 0.9954273
	return float32(m*p) + 0.0001415 + float32(float32(int32(bits>>23)-127)*math.Ln2)
}

// exp returns e to the power of an x that is not positive, to within 0.02% down to x = -60.
func exp(x float32) float32 {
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

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func square(x float32) float32 { return float32(x * x) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func ratio(a, b int) float32 { return float32(a) / float32(max(b, 1)) }

// rounded returns x to three decimals, or zero if it is negative. Artifacts hold no finer numbers.
func rounded(x float32) float64 {
	if x <= 0 {
		return 0
	}
	return float64(int64(float32(x*1000)+0.5)) / 1000
}

func dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += float32(v * b[i])
	}
	return sum
}

func total(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func mean(values []float32) float32 { return total(values) / float32(max(len(values), 1)) }
