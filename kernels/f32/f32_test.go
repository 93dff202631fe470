package f32

import (
	"math"
	"testing"
)

func TestApproximationsKeepTheirBounds(t *testing.T) {
	for x := 1e-4; x < 1e4; x *= 1.003 {
		if got := float64(Ln(float32(x))); math.Abs(got-math.Log(x)) > 2e-4 {
			t.Fatalf("Ln(%v) = %v", x, got)
		}
	}
	for x := 0.0; x > -60; x -= 0.013 {
		if got := float64(Exp(float32(x))); math.Abs(got/math.Exp(x)-1) > 2e-4 {
			t.Fatalf("Exp(%v) = %v", x, got)
		}
	}
}
