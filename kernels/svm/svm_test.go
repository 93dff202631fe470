package svm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// blobs returns rows in which each class favours its own features, with enough overlap that some
// cannot be told apart.
func blobs(seed uint64, n, classes, features int) (examples []Example, rows []Row) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		e := Example{Row: NewRow(features), Class: i % classes, Weight: float64(1 + random.IntN(3))}
		for f := range features {
			if random.Float64() < 0.2 || f%classes == e.Class && random.Float64() < 0.3 {
				e.Row.Set(f)
			}
		}
		examples, rows = append(examples, e), append(rows, e.Row)
	}
	return examples, rows
}

func paramsOf(kernel Kernel) Params {
	return Params{Kernel: kernel, Cost: 2, Gamma: 0.03, Coef0: 0.5, Degree: 3}
}

func train(t *testing.T, examples []Example, p Params) *Model {
	t.Helper()
	m, err := Train(examples, p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// plainKernel follows the definitions, feature by feature.
func plainKernel(p Params, u, v Row) float64 {
	var dot, distance float64
	for f := range 64 * len(u) {
		if u.Has(f) && v.Has(f) {
			dot++
		} else if u.Has(f) || v.Has(f) {
			distance++
		}
	}
	switch p.Kernel {
	case Polynomial:
		return math.Pow(p.Gamma*dot+p.Coef0, float64(p.Degree))
	case Radial:
		return math.Exp(-p.Gamma * distance)
	case Sigmoid:
		return math.Tanh(p.Gamma*dot + p.Coef0)
	}
	return dot
}

func TestTheSolutionIsOptimal(t *testing.T) {
	for _, kernel := range Kernels() {
		examples, _ := blobs(1, 400, 2, 40)
		var sides [2][]int
		for i, e := range examples {
			sides[e.Class] = append(sides[e.Class], i)
		}
		p := paramsOf(kernel)
		s := solver{kernel: newLikeness(p, len(examples[0].Row)), cache: cache{limit: 4000}}
		s.load(examples, sides[0], sides[1], p.Cost)
		bias, balance := s.solve(), 0.0
		for _, a := range s.points {
			e, output := examples[a.example], bias
			for _, b := range s.points {
				output += b.coef * plainKernel(p, e.Row, examples[b.example].Row)
			}
			sign := float64(1 - 2*e.Class)
			alpha, margin, bound := sign*a.coef, sign*output, p.Cost*e.Weight
			if alpha < 0 || alpha > bound || alpha < bound && margin < 0.998 || alpha > 0 && margin > 1.002 {
				t.Fatalf("%s: row %d has coefficient %g of %g and margin %g", kernel, a.example, alpha, bound, margin)
			}
			balance += a.coef
		}
		if math.Abs(balance) > 1e-9 {
			t.Errorf("%s: the coefficients sum to %g", kernel, balance)
		}
	}
}

func agreement(a, b []int) float64 {
	same := 0
	for i := range a {
		if a[i] == b[i] {
			same++
		}
	}
	return float64(same) / float64(len(a))
}

func TestItGeneralisesToNewRows(t *testing.T) {
	examples, _ := blobs(2, 600, 5, 200)
	fresh, rows := blobs(3, 500, 5, 200)
	var want []int
	for i := range examples {
		examples[i].Class *= 3 // numbers may be skipped
	}
	for _, e := range fresh {
		want = append(want, 3*e.Class)
	}
	for _, kernel := range Kernels() {
		p := paramsOf(kernel)
		p.Gamma = 0.005
		if got := agreement(train(t, examples, p).Predict(rows), want); got < 0.85 {
			t.Errorf("%s: %.2f of the rows are right", kernel, got)
		}
	}
}

func TestAWeightCountsAsRepeats(t *testing.T) {
	weighted, _ := blobs(4, 200, 3, 20)
	_, rows := blobs(5, 1000, 3, 20)
	var repeated []Example
	for _, e := range weighted {
		repeated = append(repeated, slices.Repeat([]Example{{e.Row, e.Class, 1}}, int(e.Weight))...)
	}
	p := paramsOf(Radial)
	if got := agreement(train(t, weighted, p).Predict(rows), train(t, repeated, p).Predict(rows)); got < 0.995 {
		t.Errorf("%.3f of the rows agree", got)
	}
}

func TestNeitherTheCacheNorRowOrderChangesAnAnswer(t *testing.T) {
	examples, _ := blobs(6, 400, 4, 30)
	_, rows := blobs(7, 500, 4, 30)
	p := paramsOf(Radial)
	want := train(t, examples, p).Predict(rows)
	p.CacheBytes = 4
	small := train(t, examples, p)
	slices.Reverse(rows)
	got := small.Predict(rows)
	if slices.Reverse(got); !slices.Equal(got, want) {
		t.Errorf("%.3f of the rows agree", agreement(got, want))
	}
}

func TestTheCacheKeepsToItsLimit(t *testing.T) {
	c := cache{limit: 500}
	c.reset(100)
	for column := range 100 {
		values, filled := c.get(column, 0)
		if values[0] = float32(column + 1); filled {
			t.Fatalf("column %d was never stored", column)
		}
	}
	if first, filled := c.get(0, -1); !filled || first[0] != 1 || len(c.space) > c.limit {
		t.Errorf("the kept column is %v, %v in a space of %d", first[0], filled, len(c.space))
	}
}

func TestDegenerateProblems(t *testing.T) {
	row := NewRow(1)
	for want, examples := range map[int][]Example{7: {{row, 7, 1}}, 2: {{row, 1, 1}, {row, 2, 3}}} {
		if got := train(t, examples, paramsOf(Radial)).Predict([]Row{row}); got[0] != want {
			t.Errorf("got class %d, want %d", got[0], want)
		}
	}
	for name, examples := range map[string][]Example{
		"no rows": nil, "no weight": {{row, 0, 0}}, "two lengths": {{row, 0, 1}, {NewRow(200), 1, 1}},
	} {
		if _, err := Train(examples, paramsOf(Radial)); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestACursorGivesTheKernelOfEachRow(t *testing.T) {
	_, vectors := blobs(8, 9, 2, 150)
	_, rows := blobs(9, 30, 3, 150)
	for _, kernel := range Kernels() {
		p := paramsOf(kernel)
		x := newIndex(newLikeness(p, len(rows[0])), vectors)
		at := x.cursor()
		for _, row := range rows {
			at.moveTo(row)
			for v, got := range at.values {
				if want := plainKernel(p, row, vectors[v]); math.Abs(float64(got)-want) > 1e-6*want {
					t.Fatalf("%s: got %g, want %g", kernel, got, want)
				}
			}
		}
	}
}
