// Package apriori finds the sets of items that often occur together (Agrawal and Srikant, 1994).
//
// Each item is a bitset of the rows that hold it, so counting a set is an AND and a population
// count. Frequent sets are kept as a tree of prefixes, one level for each size.
package apriori

import (
	"fmt"
	"iter"
	"slices"
)

// Limits bound a search.
type Limits struct {
	MinCount int // the rows that a set must occur in; at least 1
	MaxSize  int // the most items in a set; any number if zero
	// MaxCandidates is the most sets that may be tried; any number if zero. Time and memory are
	// in proportion to it.
	MaxCandidates int
}

// TooManyError says that the sets of one size would pass Limits.MaxCandidates.
type TooManyError struct{ Size, Candidates int }

func (e *TooManyError) Error() string {
	return fmt.Sprintf("sets of %d items would take the search to %d candidates", e.Size, e.Candidates)
}

// Sets are the frequent sets of a table.
type Sets struct {
	levels [][]node // levels[k] has the sets of k items, in order; levels[0] is the empty set
}

// node is its parent's set with one more item, which is greater than all of those.
type node struct {
	item, parent, count int32
	from, to            int32 // its children in the next level
}

// Mine returns the frequent sets of items, where columns[i] has the rows that hold item i.
// A size is refused with a *TooManyError before any of its sets is counted; the smaller sets are
// then returned with the error.
func Mine(columns []Bitset, limits Limits) (*Sets, error) {
	least := max(1, limits.MinCount)
	var singles []node
	for item, column := range columns {
		if count := column.Count(); count >= least {
			singles = append(singles, node{item: int32(item), count: int32(count)})
		}
	}
	s := &Sets{levels: [][]node{{{to: int32(len(singles))}}, singles}}
	tried := 0
	for size := 1; size != limits.MaxSize && len(s.levels[size]) > 1; size++ {
		for _, parent := range s.levels[size-1] {
			children := int(parent.to - parent.from)
			tried += children * (children - 1) / 2
		}
		if limits.MaxCandidates > 0 && tried > limits.MaxCandidates {
			return s, &TooManyError{size + 1, tried}
		}
		s.grow(columns, least)
	}
	return s, nil
}

// grow adds a level, by joining each set of the last with its later siblings.
func (s *Sets) grow(columns []Bitset, least int) {
	size := len(s.levels) - 1
	level := s.levels[size]
	var next []node
	var candidates []int32
	items, rows := make([]int, size), make(Bitset, len(columns[0]))
	for i := range level {
		candidates = candidates[:0]
		for _, sibling := range level[i+1 : s.levels[size-1][level[i].parent].to] {
			candidates = append(candidates, sibling.item)
		}
		s.spell(items, i)
		// Every subset of a frequent set is frequent. The join has seen to two of them.
		for skip := 0; skip < size-1 && len(candidates) > 0; skip++ {
			subset := s.find(items, skip)
			candidates = among(candidates, level[subset.from:subset.to])
		}
		if len(candidates) == 0 {
			continue
		}
		copy(rows, columns[items[0]])
		for _, item := range items[1:] {
			rows.Keep(columns[item])
		}
		level[i].from = int32(len(next))
		for _, item := range candidates {
			if count := rows.Shared(columns[item]); count >= least {
				next = append(next, node{item: item, parent: int32(i), count: int32(count)})
			}
		}
		level[i].to = int32(len(next))
	}
	s.levels = append(s.levels, next)
}

// among keeps the items that some node has. Both are in order.
func among(items []int32, nodes []node) []int32 {
	kept := items[:0]
	for _, item := range items {
		for len(nodes) > 0 && nodes[0].item < item {
			nodes = nodes[1:]
		}
		if len(nodes) > 0 && nodes[0].item == item {
			kept = append(kept, item)
		}
	}
	return kept
}

// spell fills items with the set at an index of the level of that size.
func (s *Sets) spell(items []int, index int) {
	for size := len(items); size > 0; size-- {
		n := s.levels[size][index]
		items[size-1], index = int(n.item), int(n.parent)
	}
}

// find returns the node of a frequent set without the item at position skip.
func (s *Sets) find(items []int, skip int) node {
	at, size := s.levels[0][0], 0
	for position, item := range items {
		if position != skip {
			size++
			children := s.levels[size][at.from:at.to]
			i, _ := slices.BinarySearchFunc(children, item, func(n node, item int) int { return int(n.item) - item })
			at = children[i]
		}
	}
	return at
}

// All yields each set's items in rising order, with its count, the small sets first. The slice is
// reused.
func (s *Sets) All() iter.Seq2[[]int, int] {
	return func(yield func([]int, int) bool) {
		for size := 1; size < len(s.levels); size++ {
			items := make([]int, size)
			for i, n := range s.levels[size] {
				s.spell(items, i)
				if !yield(items, int(n.count)) {
					return
				}
			}
		}
	}
}
