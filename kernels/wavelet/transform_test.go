package wavelet

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/hearth/hearth/kernels/lanes"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var near = cmpopts.EquateApprox(0, 2e-5)

func noise(seed uint64, rows, signals int) lanes.Matrix {
	random, x := rand.New(rand.NewPCG(seed, 0)), lanes.New(rows, signals)
	for i := range x.Data {
		x.Data[i] = 2*random.Float32() - 1
	}
	return x
}

func TestAgreesWithPyWavelets(t *testing.T) {
	data, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Wavelet                        string
		Levels                         int
		Signal, Decimated, Undecimated []float32
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) != len(All()) {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		w, err := Parse(c.Wavelet)
		if err != nil {
			t.Fatal(err)
		}
		const days, day = 11, 9
		transform, signals := Transform{Wavelet: w, Levels: c.Levels}, noise(1, len(c.Signal), days)
		signals.SetLane(day, c.Signal)
		decimated, undecimated := lanes.New(len(c.Decimated), days), lanes.New(len(c.Undecimated), days)
		transform.Forward(decimated, signals)
		transform.Undecimated(undecimated, signals)
		if diff := cmp.Diff(c.Decimated, decimated.Lane(nil, day), near); diff != "" {
			t.Errorf("%v, decimated: %s", w, diff)
		}
		if diff := cmp.Diff(c.Undecimated, undecimated.Lane(nil, day), near); diff != "" {
			t.Errorf("%v, undecimated: %s", w, diff)
		}
	}
}

// checkPair checks a transform and its inverse, where the first bands take up rows(bands) rows.
func checkPair(t *rapid.T, n, levels int, forward, inverse func(dst, src lanes.Matrix), rows func(bands int) int) {
	days := rapid.IntRange(1, 40).Draw(t, "days")
	signals := noise(rapid.Uint64().Draw(t, "seed"), n, days)
	before := slices.Clone(signals.Data)
	all, rebuilt := noise(1, rows(levels+1), days), noise(2, n, days)
	forward(all, signals)
	inverse(rebuilt, all)
	if !slices.Equal(signals.Data, before) {
		t.Fatal("the source changed")
	}
	for i, want := range before {
		if d := rebuilt.Data[i] - want; d < -2e-5 || d > 2e-5 {
			t.Fatalf("value %d is rebuilt as %v, not %v", i, rebuilt.Data[i], want)
		}
	}

	first, fromFirst := noise(3, rows(rapid.IntRange(1, levels).Draw(t, "bands")), days), noise(4, n, days)
	forward(first, signals)
	if !slices.Equal(first.Data, all.Data[:len(first.Data)]) {
		t.Fatal("the first bands differ when the others are left out")
	}
	clear(all.Data[len(first.Data):])
	inverse(rebuilt, all)
	inverse(fromFirst, first)
	if !slices.Equal(fromFirst.Data, rebuilt.Data) {
		t.Fatal("bands that are left out do not count as zero")
	}
}

func drawTransform(t *rapid.T) *Transform {
	return &Transform{Wavelet: rapid.SampledFrom(All()).Draw(t, "wavelet"), Levels: rapid.IntRange(1, 5).Draw(t, "levels")}
}

func TestDecimatedRebuilds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := drawTransform(t)
		n := rapid.IntRange(1, 9).Draw(t, "coarsest") << tr.Levels
		checkPair(t, n, tr.Levels, tr.Forward, tr.Inverse, func(bands int) int { return tr.Rows(n, bands) })
	})
}

func TestUndecimatedRebuilds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr, n := drawTransform(t), rapid.IntRange(1, 100).Draw(t, "samples")
		checkPair(t, n, tr.Levels, tr.Undecimated, tr.InverseUndecimated, func(bands int) int { return bands * n })
	})
}

func TestSmoothingKeepsTheTimeOfDay(t *testing.T) {
	for _, w := range All() {
		tr, day, low := Transform{Wavelet: w, Levels: 2}, lanes.New(96, 1), lanes.New(96, 1)
		day.Row(95)[0] = 1
		tr.Undecimated(low, day)
		tr.InverseUndecimated(day, low)
		if smooth := day.Lane(nil, 0); smooth[95] != slices.Max(smooth) || !cmp.Equal(smooth[94], smooth[0], near) {
			t.Errorf("%v: %v", w, smooth)
		}
	}
}

func TestAllocatesNothingOnceWarm(t *testing.T) {
	tr, signals, coefficients := Transform{Wavelet: DB4, Levels: 5}, noise(1, 96, 182), lanes.New(96, 182)
	if n := testing.AllocsPerRun(3, func() { tr.Forward(coefficients, signals); tr.Inverse(signals, coefficients) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
