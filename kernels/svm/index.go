package svm

import (
	"math/bits"
	"slices"
)

// index holds the support vectors by feature. Consecutive rows differ in few features, so moving
// from one row to the next touches far less than comparing the new row with every vector.
type index struct {
	kernel   likeness
	features []posting
	start    []int32 // each vector's count against a row of zeros
}

// posting lists the vectors that have a feature or, if they are the fewer, those that lack it.
type posting struct {
	vectors []int32
	lacking bool
}

func newIndex(kernel likeness, vectors []Row) index {
	x := index{kernel: kernel, features: make([]posting, 64*kernel.words), start: make([]int32, len(vectors))}
	for v, row := range vectors {
		for w, word := range row {
			if kernel.differing {
				x.start[v] += int32(bits.OnesCount64(word))
			}
			for ; word != 0; word &= word - 1 {
				p := &x.features[64*w+bits.TrailingZeros64(word)]
				p.vectors = append(p.vectors, int32(v))
			}
		}
	}
	for f := range x.features {
		if p := &x.features[f]; 2*len(p.vectors) > len(vectors) {
			*p = posting{p.vectors[:0], true}
			for v, row := range vectors {
				if !row.Has(f) {
					p.vectors = append(p.vectors, int32(v))
				}
			}
		}
	}
	return x
}

// cursor has the kernel of its current row with each support vector.
type cursor struct {
	*index
	row    Row
	counts []int32 // with common added, what the kernel's table is indexed by
	common int32
	values []float32
}

func (x *index) cursor() *cursor {
	return &cursor{index: x, row: make(Row, x.kernel.words), counts: slices.Clone(x.start), values: make([]float32, len(x.start))}
}

func (c *cursor) moveTo(row Row) {
	// A feature that a row gains adds this to its count with vectors that have it, and lack it.
	having, lacking := int32(1), int32(0)
	if c.kernel.differing {
		having, lacking = -1, 1
	}
	counts := c.counts
	for w, word := range row {
		for changed := word ^ c.row[w]; changed != 0; changed &= changed - 1 {
			bit := bits.TrailingZeros64(changed)
			p, sign := c.features[64*w+bit], int32(word>>bit&1)*2-1
			listed, others := sign*having, sign*lacking
			if p.lacking {
				listed, others = others, listed
			}
			c.common += others
			for _, v := range p.vectors {
				counts[v] += listed - others
			}
		}
	}
	copy(c.row, row)
	values, table, common := c.values[:len(counts)], c.kernel.byCount, c.common
	for v, count := range counts {
		values[v] = table[count+common]
	}
}
