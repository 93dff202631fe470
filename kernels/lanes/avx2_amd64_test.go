//go:build !purego

package lanes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/cpu"
)

// operands are what the kernels work on. Each slice lies between guard values in memory.
type operands struct {
	memory              []float32
	x, byLane, byRow    []float32
	byStep              []float32
	order               []int32
	labels, labelMemory []int32
	at, step            int
}

func newOperands(seed uint64, rows, vectors int, awkward bool) *operands {
	random := rand.New(rand.NewPCG(seed, 0))
	stride := vectors * Width
	o := &operands{memory: make([]float32, rows*stride+stride+rows+rows*Width+6*Width), labelMemory: make([]int32, stride+2*Width)}
	specials := []float32{0, float32(math.Copysign(0, -1)), 1e-42, math.MaxFloat32, float32(math.Inf(1)), float32(math.NaN())}
	for i := range o.memory {
		if o.memory[i] = float32(random.NormFloat64()); awkward && random.IntN(50) == 0 {
			o.memory[i] = specials[random.IntN(len(specials))]
		}
	}
	rest := o.memory
	take := func(n int) []float32 {
		guard := 1 + random.IntN(Width) // varies the alignment too
		part := rest[guard:][:n]
		rest = rest[guard+n:]
		return part
	}
	o.x, o.byLane, o.byRow, o.labels = take(rows*stride), take(stride), take(rows), o.labelMemory[Width:][:stride]
	o.byStep = take(rows * Width)
	for _, row := range random.Perm(rows) {
		o.order = append(o.order, int32(row))
	}
	o.at, o.step = random.IntN(rows)*stride, random.IntN(rows)*stride
	return o
}

func weighing(kernel func(dst, x, weights []float32, at, step int, add bool), taps int, add bool) func(*operands) {
	return func(o *operands) { kernel(o.byLane, o.x, o.byRow[:min(taps, len(o.byRow))], o.at, o.step, add) }
}

var pairs = []struct {
	name       string
	twin, avx2 func(*operands)
}{
	{"filter-2-taps", weighing(weighGo, 2, false), weighing(weighAVX2, 2, false)},
	{"filter-8-taps", weighing(weighGo, 8, false), weighing(weighAVX2, 8, false)},
	{"weighted-sum", weighing(weighGo, 96, true), weighing(weighAVX2, 96, true)},
	{"squared-distances",
		func(o *operands) { squaredDistancesGo(o.byLane, o.x, o.byRow) },
		func(o *operands) { squaredDistancesAVX2(o.byLane, o.x, o.byRow) }},
	{"dots",
		func(o *operands) { dotsGo(o.byRow, o.x, o.byLane) },
		func(o *operands) { dotsAVX2(o.byRow, o.x, o.byLane) }},
	{"running-squares",
		func(o *operands) { runningSquaresGo(o.byStep, o.x, o.order, len(o.byLane)) },
		func(o *operands) { runningSquaresAVX2(o.byStep, o.x, o.order, len(o.byLane)) }},
	{"cap", func(o *operands) { scaleAndCapGo(o.x, 1.5, 0.7) }, func(o *operands) { scaleAndCapAVX2(o.x, 1.5, 0.7) }},
	{"saturate", func(o *operands) { saturateGo(o.x, 0.7) }, func(o *operands) { saturateAVX2(o.x, 0.7) }},
	{"least",
		func(o *operands) { leastGo(o.byLane, o.labels, o.x) },
		func(o *operands) { leastAVX2(o.byLane, o.labels, o.x) }},
}

func needAVX2(t testing.TB) {
	if !cpu.X86.HasAVX2 {
		t.Skip("this CPU has no AVX2")
	}
}

// Comparing all of memory also shows that the guards and the inputs are untouched.
func TestAVX2GivesTheTwinsBits(t *testing.T) {
	needAVX2(t)
	same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b }
	for _, pair := range pairs {
		for seed := range 26 * 11 {
			rows, vectors := 1+seed%11, seed/11
			want, got := newOperands(uint64(seed), rows, vectors, seed%2 == 0), newOperands(uint64(seed), rows, vectors, seed%2 == 0)
			pair.twin(want)
			pair.avx2(got)
			if !slices.EqualFunc(got.memory, want.memory, same) || !slices.Equal(got.labelMemory, want.labelMemory) {
				t.Fatalf("%s differs on %d rows of %d vectors", pair.name, rows, vectors)
			}
		}
	}
}

// BenchmarkAVX2 times each kernel in turn with its twin, on half a year of quarters of an hour.
// It reports the best batch of each, which other work on the machine disturbs least.
func BenchmarkAVX2(b *testing.B) {
	needAVX2(b)
	const batch = 100
	for _, pair := range pairs {
		b.Run(pair.name, func(b *testing.B) {
			o, best := newOperands(1, 96, Stride(182)/Width, false), [2]time.Duration{time.Hour, time.Hour}
			for i, v := range o.x {
				o.x[i] = v * v // counts and distances are not negative
			}
			for b.Loop() {
				for i, kernel := range []func(*operands){pair.twin, pair.avx2} {
					start := time.Now()
					for range batch {
						kernel(o)
					}
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(best[1])/batch, "ns/op")
			b.ReportMetric(float64(best[0])/float64(best[1]), "x-twin")
		})
	}
}
