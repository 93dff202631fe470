package apriori

import "math/bits"

// Bitset is a set of rows. Sets that are used together have one length.
type Bitset []uint64

// NewBitset returns an empty set with room for that many rows.
func NewBitset(rows int) Bitset { return make(Bitset, (rows+63)/64) }

// Add puts a row in the set.
func (b Bitset) Add(row int) { b[row/64] |= 1 << (row % 64) }

// Has reports whether the set holds a row.
func (b Bitset) Has(row int) bool { return b[row/64]>>(row%64)&1 != 0 }

// Count returns the number of rows in the set.
func (b Bitset) Count() int { return b.Shared(b) }

// Shared returns the number of rows that are in both sets.
func (b Bitset) Shared(other Bitset) (count int) {
	other = other[:len(b)]
	for i, word := range b {
		count += bits.OnesCount64(word & other[i])
	}
	return count
}

// Keep removes the rows that are not in other.
func (b Bitset) Keep(other Bitset) {
	other = other[:len(b)]
	for i := range b {
		b[i] &= other[i]
	}
}

// Lagged returns the number of rows r for which the set holds both r and r+lag.
func (b Bitset) Lagged(lag int) (count int) {
	words, shift := lag/64, lag%64
	for i := 0; i+words < len(b); i++ {
		later := b[i+words] >> shift
		if i+words+1 < len(b) {
			later |= b[i+words+1] << (64 - shift)
		}
		count += bits.OnesCount64(b[i] & later)
	}
	return count
}
