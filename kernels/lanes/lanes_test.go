package lanes

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// squares has three signals: 1 4 9 16, twice that, and its negative.
func squares() Matrix {
	x := New(4, 3)
	x.SetLane(0, []float32{1, 4, 9, 16})
	x.SetLane(1, []float32{2, 8, 18, 32})
	x.SetLane(2, []float32{-1, -4, -9, -16})
	return x
}

func expect[T any](t *testing.T, name string, got []T, want ...T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func TestKernels(t *testing.T) {
	x, out := squares(), make([]float32, Width)
	WeightedSum(out, x, []float32{1, 0, -1, 2})
	expect(t, "WeightedSum", out[:3], 24, 48, -24)
	SquaredDistances(out, x, []float32{1, 4, 9, 16})
	expect(t, "SquaredDistances", out[:3], 0, 354, 4*354)
	Dots(out, x, []float32{1, 1, 0.5, 7: 0})
	expect(t, "Dots", out[:4], 2.5, 10, 22.5, 40)

	rows := make([]int32, Width)
	Least(out, rows, x)
	expect(t, "Least", out[:4], 1, 2, -16, 0)
	expect(t, "rows of Least", rows[:4], 0, 0, 3, 0)

	AddWeightedSum(out, x, []float32{1, 0, 0, 0})
	expect(t, "AddWeightedSum", out[:3], 2, 4, -17)
	running := New(2, Width)
	RunningSquares(running, x, []int32{1, 0})
	expect(t, "RunningSquares", slices.Concat(running.Row(0)[:3], running.Row(1)[:3]), 16, 64, 16, 25, 100, 25)

	var groups Matrix
	groups.OneHot(2, []int{1, 1, -1})
	centred := squares()
	RemoveMeans(centred, groups)
	expect(t, "RemoveMeans", centred.Row(1)[:3], -2, 2, -4)

	capped := squares()
	Cap(capped, 0.5, 4)
	expect(t, "Cap", capped.Lane(nil, 0), 0.5, 2, 4, 4)

	x.Row(0)[2] = float32(math.NaN())
	Saturate(x, 16)
	expect(t, "Saturate", x.Lane(x.Lane(nil, 0), 2), 1.0/17, 0.2, 0.36, 0.5, 0, 0, 0, 0)
}

func TestFilterWrapsAround(t *testing.T) {
	dst := New(4, 3)
	Filter(dst, squares(), []float32{1, 100}, 0, 1, 1)
	expect(t, "Filter", dst.Lane(nil, 0), 1601, 104, 409, 916)
	Filter(dst.Slice(0, 2), squares(), []float32{1, 100}, -3, 2, 6)
	expect(t, "Filter, decimated and dilated", dst.Lane(nil, 0), 1604, 416, 409, 916)
	FilterInto(dst, 1, 2, squares(), []float32{1}, 3, 1, true)
	expect(t, "FilterInto", dst.Lane(nil, 0), 1604, 432, 409, 917)
}

func TestShortOperandsPanicBeforeAnyKernelRuns(t *testing.T) {
	short := squares()
	short.Data = short.Data[:8:8]
	for name, call := range map[string]func(){
		"short result":  func() { SquaredDistances(make([]float32, 3), squares(), make([]float32, 4)) },
		"short weights": func() { Dots(make([]float32, 4), squares(), make([]float32, 3)) },
		"short data":    func() { Saturate(short, 1) },
		"odd stride":    func() { Saturate(Matrix{Rows: 1, Lanes: 3, Stride: 3, Data: make([]float32, 3)}, 1) },
		"no such row":   func() { RunningSquares(New(1, Width), squares(), []int32{4}) },
		"other width":   func() { Filter(New(4, 9), squares(), []float32{1}, 0, 1, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
