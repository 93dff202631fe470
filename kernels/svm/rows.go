package svm

// Row is a vector of 0/1 features, one to a bit.
type Row []uint64

// NewRow returns a row of zeros with room for that many features.
func NewRow(features int) Row { return make(Row, max(1, (features+127)/128)*2) }

// Set makes feature i 1.
func (r Row) Set(i int) { r[i/64] |= 1 << (i % 64) }

// Has reports whether feature i is 1.
func (r Row) Has(i int) bool { return r[i/64]>>(i%64)&1 != 0 }

// Example is a row to learn from.
type Example struct {
	Row   Row // from NewRow, and of one length in all examples
	Class int // from 0; numbers may be skipped
	// Weight multiplies the cost of getting the row wrong, so a row of weight 3 counts as three
	// equal rows. It must be above zero.
	Weight float64
}
