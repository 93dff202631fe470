package situation

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// maxFields is the most fields that a result keeps. Those beyond the deciding ones help to guess
// a deciding field that a query leaves out.
const maxFields = 8

// fit learns from some of the records, given in time order. A halfLife of 0 is found from them.
func fit(r *records, rows []int32, halfLife int) *Result {
	c := newClustering(r, rows)
	root := c.clusters[0]
	for root.parent != nil {
		root = root.parent
	}
	if halfLife == 0 {
		halfLife = c.bestHalfLife(root)
	}
	weight := r.fading(rows, halfLife)
	result := &Result{
		Target: r.target, Feedback: r.score != nil, Records: len(rows), HalfLife: halfLife,
		NoRepeats: r.neverRepeats(rows), Next: []Chance{},
		Average: ranking(r.items, r.perItem(c.chances(root, weight)), 0),
	}

	kept := slices.Clone(c.deciding)
	for _, f := range c.telling {
		if len(kept) < maxFields && !slices.Contains(kept, f) {
			kept = append(kept, f)
		}
	}
	for f, column := range r.fields {
		switch {
		case slices.Contains(kept, f):
		case column.Name == previousField && result.NoRepeats:
			kept = append(kept, f)
		default:
			result.Unused = append(result.Unused, column.Name)
		}
	}
	result.Fields = make([]Field, len(kept))
	for i, f := range kept {
		result.Fields[i] = r.fields[f].Field
	}

	total := 0.0
	for _, row := range rows {
		total += weight(row)
	}
	for _, leaf := range c.clusters {
		result.Situations = append(result.Situations, c.situation(leaf, kept, weight, total))
	}
	slices.SortStableFunc(result.Situations, func(a, b Situation) int { return descending(a.Share, b.Share) })
	for i := range result.Situations {
		result.Situations[i].ID = "s" + strconv.Itoa(i+1)
	}
	return result
}

func (c *clustering) situation(leaf *cluster, kept []int, weight func(int32) float64, total float64) Situation {
	s := Situation{
		Description: c.describe(leaf), Records: len(leaf.rows),
		When: map[string][]string{}, Centre: map[string]map[string]float64{},
	}
	least := 0.0
	if c.score == nil {
		least = 0.0005 // of a long tail of items, each situation lists only its own
	}
	s.Likely = ranking(c.items, c.perItem(c.chances(leaf, weight)), least)
	for node := leaf; node.parent != nil; node = node.parent {
		f := &c.fields[node.field]
		for _, value := range node.values {
			s.When[f.Name] = append(s.When[f.Name], f.Values[value])
		}
	}
	for _, row := range leaf.rows {
		s.Share += weight(row)
	}
	s.Share = rounded(s.Share / total)
	for _, f := range kept {
		var counts [256]int
		column, shares := &c.fields[f], map[string]float64{}
		for _, row := range leaf.rows {
			counts[column.codes[row]]++
		}
		for value, name := range column.Values {
			if share := math.Round(100*float64(counts[value])/float64(len(leaf.rows))) / 100; share > 0 {
				shares[name] = share
			}
		}
		s.Centre[column.Name] = shares
	}
	return s
}

// chances returns a cluster's faded counts, shrunk toward its parent's chances.
func (c *clustering) chances(node *cluster, weight func(int32) float64) tally {
	if node.faded == nil {
		counts := make(tally, c.cells)
		for _, row := range node.rows {
			c.count(counts, row, weight(row))
		}
		if node.parent == nil {
			node.faded = c.shrink(counts, c.flat(node.rows))
		} else {
			node.faded = c.shrink(counts, c.chances(node.parent, weight))
		}
	}
	return node.faded
}

// fading returns how much each record counts on the day of the last. A halfLife of 0 is never.
func (r *records) fading(rows []int32, halfLife int) func(row int32) float64 {
	if halfLife == 0 {
		return func(int32) float64 { return 1 }
	}
	// Repeated products, unlike math.Exp2, are the same on every CPU.
	daily := math.Round(math.Exp2(-1/float64(halfLife))*1e9) / 1e9
	today := r.date[rows[len(rows)-1]]
	byAge := make([]float64, max(0, today-r.date[rows[0]])+1)
	for age := range byAge {
		if byAge[age] = 1; age > 0 {
			byAge[age] = max(byAge[age-1]*daily, 1e-200)
		}
	}
	return func(row int32) float64 { return byAge[min(max(0, int(today-r.date[row])), len(byAge)-1)] }
}

// bestHalfLife replays each cluster's records in order, and returns the half-life under which
// the latest fifth were best predicted by those before them. It is 0 if habits do not fade.
func (c *clustering) bestHalfLife(root *cluster) (best int) {
	const margin = 2 // of log likelihood, by which a shorter memory must win
	most, recent := math.Inf(-1), root.rows[len(root.rows)*4/5]
	counts, totals := make(tally, c.cells), make(tally, c.cells/c.run)
	for _, halfLife := range []int{0, 56, 14, 4} {
		weight, fit := c.fading(root.rows, halfLife), 0.0
		for _, leaf := range c.clusters {
			clear(counts)
			clear(totals)
			prior := cmp.Or(leaf.parent, leaf).judge.chances
			for _, row := range leaf.rows {
				w, cell, score := weight(row), int(c.item[row]), 1.0
				if c.score != nil {
					cell, score = 2*cell+1, c.score[row]
				}
				if row >= recent {
					chance := (counts[cell]/w + float64(c.trust*prior[cell])) / (totals[cell/c.run]/w + c.trust)
					fit += math.Log(float64(score*chance) + float64((1-score)*(1-chance)))
				}
				c.count(counts, row, w)
				totals[cell/c.run] += w
			}
		}
		if fit > most+margin {
			best, most = halfLife, fit
		}
	}
	return best
}

// neverRepeats reports whether no item follows itself, where by chance several would have.
func (r *records) neverRepeats(rows []int32) bool {
	if r.score != nil || len(rows) < 4*len(r.items) {
		return false
	}
	return !slices.ContainsFunc(rows, func(row int32) bool {
		return row > 0 && r.item[row] == r.item[row-1] && r.items[r.item[row]] != other
	})
}

// ranking lists the items whose chance is at least least, the likeliest first. The pooled rest is
// no answer, so it is left out.
func ranking(items []string, chances []float64, least float64) []Chance {
	list := make([]Chance, 0, len(items))
	for i, chance := range chances {
		if chance >= least && items[i] != other {
			list = append(list, Chance{items[i], rounded(chance)})
		}
	}
	slices.SortStableFunc(list, func(a, b Chance) int { return descending(a.Probability, b.Probability) })
	return list
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func descending(a, b float64) int { return cmp.Compare(b, a) }
