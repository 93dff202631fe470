package situation

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

const folds = 5

// The fixed chance from which an item counts as predicted.
const (
	denseCutoff    = 0.2
	feedbackCutoff = 0.5
)

// Score counts one method's answers on held-out records.
type Score struct {
	Split, Method string
	Time          time.Duration // to learn and to answer

	TruePositives, Positives int // of entries that were used or liked
	TrueNegatives, Negatives int // of the other known entries
	First, FirstThree        int // positives that were ranked so high
}

// Add counts another household's answers as well.
func (s *Score) Add(more Score) {
	s.Split, s.Method, s.Time = more.Split, more.Method, s.Time+more.Time
	s.TruePositives, s.Positives = s.TruePositives+more.TruePositives, s.Positives+more.Positives
	s.TrueNegatives, s.Negatives = s.TrueNegatives+more.TrueNegatives, s.Negatives+more.Negatives
	s.First, s.FirstThree = s.First+more.First, s.FirstThree+more.FirstThree
}

// guesser fills in each item's chance in the situation of a record.
type guesser func(row int32, chances []float64)

// Compare scores hearth's One-Pass Clustering, the paper's, the average and co-clustering on a
// home, both by five-fold cross-validation and in time order. An item counts as predicted from a
// chance of cutoff, or a default if that is 0. elapsed is a stopwatch.
func Compare(home *timeline.Home, window timeline.Window, s Settings, cutoff float64, elapsed func() time.Duration) ([]Score, error) {
	r, reason := newRecords(home, window, s)
	if reason != "" {
		return nil, errors.New(reason)
	}
	if len(r.at) < 4*folds {
		return nil, fmt.Errorf("%q has %d uses, and a comparison needs %d", r.target, len(r.at), 4*folds)
	}
	if r.score != nil {
		cutoff = cmp.Or(cutoff, feedbackCutoff)
	}
	cutoff = cmp.Or(cutoff, denseCutoff)
	matrix := newMatrix(r)
	methods := []struct {
		name  string
		learn func(rows []int32) guesser
	}{
		{"OPC", func(rows []int32) guesser { return r.guesser(fit(r, rows, s.HalfLife)) }},
		{"OPC as published", matrix.publishedOPC},
		{"AVG", matrix.average},
		{"co-clustering", matrix.coClustering},
	}
	var scores []Score
	for _, split := range []struct {
		name string
		fold func(rows []int32, k int) (train, test []int32)
	}{{"5-fold", randomFold}, {"time order", laterFold}} {
		for _, method := range methods {
			score, began := Score{Split: split.name, Method: method.name}, elapsed()
			for k := range folds {
				train, test := split.fold(r.rows(), k)
				r.test(&score, method.learn(train), test, cutoff, r.neverRepeats(train))
			}
			score.Time = elapsed() - began
			scores = append(scores, score)
		}
	}
	return scores, nil
}

// randomFold holds out a fifth of the records, dealt at random.
func randomFold(rows []int32, k int) (train, test []int32) {
	for i, place := range rand.New(rand.NewPCG(1, 1)).Perm(len(rows)) {
		if place%folds == k {
			test = append(test, rows[i])
		} else {
			train = append(train, rows[i])
		}
	}
	return train, test
}

// laterFold holds out one of the last five tenths, and learns only from what came before it.
func laterFold(rows []int32, k int) (train, test []int32) {
	from, to := len(rows)*(folds+k)/(2*folds), len(rows)*(folds+k+1)/(2*folds)
	return rows[:from], rows[from:to]
}

// guesser answers through the result's own predictor, so that what is scored is what is stored.
func (r *records) guesser(result *Result) guesser {
	p, columns := result.Predictor(), r.find(result.Fields)
	query, own, itemOf := p.blank(), make([]float64, len(p.items)), make([]int, len(p.items))
	for i, name := range p.items {
		itemOf[i] = slices.Index(r.items, name)
	}
	return func(row int32, chances []float64) {
		for i := range query {
			query[i] = int(columns[i].codes[row])
		}
		p.chances(query, own)
		clear(chances)
		for i, chance := range own {
			chances[itemOf[i]] = chance
		}
	}
}

// test adds a guesser's answers to a score. Where items never repeat, no method is left to guess
// the item just used. The pooled rest is no answer, so a rare item is a miss for every method.
func (r *records) test(s *Score, guess guesser, rows []int32, cutoff float64, noRepeats bool) {
	chances, pooled := make([]float64, len(r.items)), slices.Index(r.items, other)
	for _, row := range rows {
		if guess(row, chances); pooled >= 0 {
			chances[pooled] = 0
		}
		if noRepeats && row > 0 {
			strike(chances, int(r.item[row-1]))
		}
		item, rank := int(r.item[row]), 0
		for i, chance := range chances {
			if chance > chances[item] || chance == chances[item] && i < item {
				rank++
			}
			switch positive := i == item && (r.score == nil || r.score[row] >= 0.5); {
			case positive:
				s.Positives++
				s.TruePositives += one(chance >= cutoff)
			case i == item || r.score == nil:
				s.Negatives++
				s.TrueNegatives += one(chance < cutoff)
			}
		}
		if r.score == nil || r.score[row] >= 0.5 {
			s.First += one(rank < 1)
			s.FirstThree += one(rank < 3)
		}
	}
}

func one(is bool) int {
	if is {
		return 1
	}
	return 0
}

// Planted is a situation that generated events are known to hold.
type Planted struct {
	Contexts   []map[string]string // every combination of values that it covers
	Favourites []string
}

// Recovered counts the planted situations that the result has exactly: one situation of its own
// for all of its contexts, in which a favourite is the likeliest item.
func (r *Result) Recovered(planted []Planted) (recovered int) {
	p := r.Predictor()
	found, claims := make([]string, len(planted)), map[string]int{}
	for i, want := range planted {
		var ids []string
		right := true
		for _, context := range want.Contexts {
			query, _, err := p.Query(context)
			if err != nil {
				return 0
			}
			got := p.Predict(query)
			ids = append(ids, got.Situations...)
			right = right && slices.Contains(want.Favourites, got.Likely[0].Value)
		}
		slices.Sort(ids)
		if ids = slices.Compact(ids); right && len(ids) == 1 {
			found[i] = ids[0]
		}
		for _, id := range ids {
			claims[id]++
		}
	}
	for _, id := range found {
		recovered += one(claims[id] == 1)
	}
	return recovered
}
