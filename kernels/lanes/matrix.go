// Package lanes does float32 arithmetic on many signals at once, one signal to each vector lane.
//
// Every kernel runs on AVX2 where the CPU has it, and otherwise, or under the purego build tag, as
// a plain Go twin that gives the same bits: a lane adds its terms in the scalar order, and no
// product is fused with a sum.
package lanes

// Width is the number of lanes in a vector.
const Width = 8

// Stride returns n rounded up to whole vectors.
func Stride(n int) int { return (n + Width - 1) / Width * Width }

// Matrix holds signals side by side: sample r of signal l is Data[r*Stride+l]. Kernels also
// compute the padding from Lanes to Stride, which never affects another lane.
type Matrix struct {
	Rows   int // samples in a signal
	Lanes  int // signals
	Stride int // Lanes rounded up to whole vectors
	Data   []float32
}

// New returns a matrix of zeros.
func New(rows, lanes int) Matrix {
	var m Matrix
	m.Reset(rows, lanes)
	return m
}

// Reset makes m a matrix of zeros, in its own memory if that is large enough.
func (m *Matrix) Reset(rows, lanes int) {
	m.Reshape(rows, lanes)
	clear(m.Data)
}

// Reshape is Reset for a matrix that is about to be overwritten: it leaves old values in it.
func (m *Matrix) Reshape(rows, lanes int) {
	m.Rows, m.Lanes, m.Stride = rows, lanes, Stride(lanes)
	if size := rows * m.Stride; size <= cap(m.Data) {
		m.Data = m.Data[:size]
	} else {
		m.Data = make([]float32, size)
	}
}

// Row returns sample r of every signal, with the padding.
func (m Matrix) Row(r int) []float32 { return m.Data[r*m.Stride:][:m.Stride:m.Stride] }

// Slice returns the rows from one up to another, in m's memory.
func (m Matrix) Slice(from, to int) Matrix {
	m.Rows, m.Data = to-from, m.Data[from*m.Stride:to*m.Stride:to*m.Stride]
	return m
}

// Lane appends signal l to dst.
func (m Matrix) Lane(dst []float32, l int) []float32 {
	for r := range m.Rows {
		dst = append(dst, m.Data[r*m.Stride+l])
	}
	return dst
}

// SetLane overwrites the start of signal l.
func (m Matrix) SetLane(l int, signal []float32) {
	for r, v := range signal {
		m.Data[r*m.Stride+l] = v
	}
}

// OneHot makes m a matrix with a lane for each label, which has a 1 in the label's row. The lane
// of a negative label has only zeros.
func (m *Matrix) OneHot(rows int, labels []int) {
	m.Reset(rows, len(labels))
	for l, label := range labels {
		if label >= 0 {
			m.Data[label*m.Stride+l] = 1
		}
	}
}

// CopyOf makes m a copy of x.
func (m *Matrix) CopyOf(x Matrix) {
	m.Reshape(x.Rows, x.Lanes)
	copy(m.Data, x.Data)
}

// OneRow returns values, which must be whole vectors, as a matrix in the same memory.
func OneRow(values []float32) Matrix {
	return Matrix{Rows: 1, Lanes: len(values), Stride: len(values), Data: values}
}
