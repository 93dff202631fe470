package svm

import (
	"fmt"
	"math"
	"math/bits"
)

// Kernel names a measure of likeness between two rows u and v.
type Kernel string

// The kernels, as libsvm defines them.
const (
	Linear     Kernel = "linear"     // u·v
	Polynomial Kernel = "polynomial" // (Gamma u·v + Coef0)^Degree
	Radial     Kernel = "radial"     // exp(-Gamma |u-v|²)
	Sigmoid    Kernel = "sigmoid"    // tanh(Gamma u·v + Coef0)
)

// Kernels returns every kernel.
func Kernels() []Kernel { return []Kernel{Linear, Polynomial, Radial, Sigmoid} }

// Validate reports a name that is no kernel.
func (k Kernel) Validate() error {
	switch k {
	case Linear, Polynomial, Radial, Sigmoid:
		return nil
	}
	return fmt.Errorf("there is no kernel %q: choose from linear, polynomial, radial and sigmoid", string(k))
}

// likeness is a kernel as a table. On 0/1 rows a kernel depends only on a count of bits: those
// that differ for Radial, and those that are shared for the others.
type likeness struct {
	byCount   []float32
	differing bool
	words     int
}

func newLikeness(p Params, words int) likeness {
	l := likeness{byCount: make([]float32, 64*words+1), differing: p.Kernel == Radial, words: words}
	for count := range l.byCount {
		value := float64(count)
		scaled := float64(p.Gamma * value)
		switch p.Kernel {
		case Polynomial:
			value = math.Pow(scaled+p.Coef0, float64(p.Degree))
		case Radial:
			value = math.Exp(-scaled)
		case Sigmoid:
			value = math.Tanh(scaled + p.Coef0)
		}
		// Rounding also drops the last bits, in which Exp differs from one CPU to another.
		l.byCount[count] = float32(value)
	}
	return l
}

// fill sets dst[i] to the kernel of row and the i-th row in rows.
func (l likeness) fill(dst []float32, row, rows []uint64) {
	// Two words a step halve the loop's overhead. Rows always have an even number.
	if l.differing {
		for i := range dst {
			other, count := rows[i*len(row):][:len(row)], 0
			for w := 1; w < len(row); w += 2 {
				count += bits.OnesCount64(row[w-1]^other[w-1]) + bits.OnesCount64(row[w]^other[w])
			}
			dst[i] = l.byCount[count]
		}
		return
	}
	for i := range dst {
		other, count := rows[i*len(row):][:len(row)], 0
		for w := 1; w < len(row); w += 2 {
			count += bits.OnesCount64(row[w-1]&other[w-1]) + bits.OnesCount64(row[w]&other[w])
		}
		dst[i] = l.byCount[count]
	}
}

// self returns the kernel of a row with itself.
func (l likeness) self(row []uint64) float32 {
	var value [1]float32
	l.fill(value[:], row, row)
	return value[0]
}
