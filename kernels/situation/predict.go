package situation

import (
	"math"
	"slices"
)

// Predictor answers queries from a result. It is safe for concurrent use.
type Predictor struct {
	result   *Result
	items    []string
	likely   [][]float64 // by situation and item
	shares   [][][]share // by field, value and situation
	previous int         // the field whose item cannot come next, or -1
}

// share is how usual a value is in a situation, or barred if the situation rules the value out.
type share float32

const (
	barred share = -1
	rare   share = 0.002
)

// Query holds, for each of a result's fields, the index of its value, or -1 if it is not known.
type Query []int

// Prediction is what is likely in a situation.
type Prediction struct {
	// Situations are the ids of the most similar situations. There are several when the query
	// leaves a deciding field out, and their chances are then mixed.
	Situations []string `json:"situations"`
	Likely     []Chance `json:"likely"`
}

// Predictor prepares the result for queries.
func (r *Result) Predictor() *Predictor {
	p := &Predictor{result: r, previous: -1}
	index := make(map[string]int, len(r.Average))
	for i, c := range r.Average {
		p.items, index[c.Value] = append(p.items, c.Value), i
	}
	for _, s := range r.Situations {
		chances := make([]float64, len(p.items))
		for _, c := range s.Likely {
			if i, ok := index[c.Value]; ok {
				chances[i] = c.Probability
			}
		}
		p.likely = append(p.likely, chances)
	}
	for i, f := range r.Fields {
		if f.Name == previousField && r.NoRepeats {
			p.previous = i
		}
		byValue := make([][]share, len(f.Values))
		for v, value := range f.Values {
			byValue[v] = make([]share, len(r.Situations))
			for k, s := range r.Situations {
				if allowed, deciding := s.When[f.Name]; deciding && !slices.Contains(allowed, value) {
					byValue[v][k] = barred
				} else {
					byValue[v][k] = max(share(s.Centre[f.Name][value]), rare)
				}
			}
		}
		p.shares = append(p.shares, byValue)
	}
	return p
}

func (p *Predictor) blank() Query { return slices.Repeat(Query{-1}, len(p.result.Fields)) }

// Predict ranks the items for a query.
func (p *Predictor) Predict(q Query) Prediction {
	chances := make([]float64, len(p.items))
	nearest := p.chances(q, chances)
	prediction := Prediction{Situations: make([]string, len(nearest)), Likely: ranking(p.items, chances, 0.00005)}
	for i, k := range nearest {
		prediction.Situations[i] = p.result.Situations[k].ID
	}
	return prediction
}

// chances fills in each item's chance, and returns the situations that they come from: those that
// match most fields, where an earlier field outweighs all later ones.
func (p *Predictor) chances(q Query, chances []float64) (nearest []int) {
	var known [][]share
	for f, value := range q {
		if value >= 0 {
			known = append(known, p.shares[f][value])
		}
	}
	fewest, total := math.MaxInt, 0.0
	for k := range p.likely {
		missed, weight := 0, max(p.result.Situations[k].Share, 0.0001)
		for _, shares := range known {
			if missed *= 2; shares[k] == barred {
				missed++
			} else {
				weight *= float64(shares[k])
			}
		}
		if missed > fewest {
			continue
		}
		if missed < fewest {
			fewest, total, nearest = missed, 0, nearest[:0]
			clear(chances)
		}
		total, nearest = total+weight, append(nearest, k)
		for item, chance := range p.likely[k] {
			chances[item] += float64(weight * chance)
		}
	}
	for item := range chances {
		chances[item] /= total
	}
	if p.previous >= 0 && q[p.previous] >= 0 {
		strike(chances, slices.Index(p.items, p.result.Fields[p.previous].Values[q[p.previous]]))
	}
	return nearest
}

// strike shares one item's chance out among the others.
func strike(chances []float64, item int) {
	if item < 0 || chances[item] >= 1 {
		return
	}
	left := 1 - chances[item]
	for i := range chances {
		chances[i] /= left
	}
	chances[item] = 0
}
