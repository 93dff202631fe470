package activity

import (
	"encoding/binary"
	"slices"

	"github.com/hearth/hearth/kernels/svm"
)

// pool gathers one class's rows. Most slices repeat an earlier one, so equal rows are merged into
// a weight, and past a limit a sample stands for the rest.
type pool struct {
	examples []svm.Example
	index    map[string]int
	slices   int
	key      []byte
}

// add counts a row. It leaves at most twice limit distinct ones.
func (p *pool) add(row svm.Row, limit int) {
	p.slices++
	if last := len(p.examples) - 1; last >= 0 && slices.Equal(row, p.examples[last].Row) {
		p.examples[last].Weight++
		return
	}
	if i, known := p.index[string(p.keyOf(row))]; known {
		p.examples[i].Weight++
		return
	}
	p.keep(svm.Example{Row: slices.Clone(row), Weight: 1})
	if len(p.examples) >= 2*limit {
		p.thin(limit)
	}
}

func (p *pool) keyOf(row svm.Row) []byte {
	p.key = p.key[:0]
	for _, word := range row {
		p.key = binary.LittleEndian.AppendUint64(p.key, word)
	}
	return p.key
}

func (p *pool) keep(e svm.Example) {
	if p.index == nil {
		p.index = map[string]int{}
	}
	p.index[string(p.keyOf(e.Row))] = len(p.examples)
	p.examples = append(p.examples, e)
}

// thin leaves about limit rows with the same total weight. Rows above a common weight stay as they
// are, and the lighter ones are sampled evenly through time and raised to it.
func (p *pool) thin(limit int) {
	if len(p.examples) <= limit {
		return
	}
	common := 0.0
	for heavy := -1; ; {
		count, light := 0, 0.0
		for _, e := range p.examples {
			if common > 0 && e.Weight > common {
				count++
			} else {
				light += e.Weight
			}
		}
		if count <= heavy || count >= limit {
			break
		}
		heavy, common = count, light/float64(limit-count)
	}
	all, owed := p.examples, common/2
	p.examples = p.examples[:0]
	clear(p.index)
	for _, e := range all {
		if e.Weight > common {
			p.keep(e)
		} else if owed += e.Weight; owed >= common {
			owed -= common
			p.keep(svm.Example{Row: e.Row, Weight: common})
		}
	}
}
