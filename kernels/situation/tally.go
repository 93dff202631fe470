package situation

import "math"

// A tally counts outcomes, in runs whose chances sum to 1. Dense records make one run, with a cell
// for each item. Feedback makes a run for each item, of disliked and liked, so that an item which
// nobody rated stays unknown rather than zero.
type tally []float64

// How many records' worth of trust a group puts in its parent's chances.
const (
	denseTrust    = 8.0
	feedbackTrust = 3.0
)

// outcomes is the layout of a tally.
type outcomes struct {
	cells, run int
	trust      float64
}

func (r *records) outcomes() outcomes {
	if r.score != nil {
		return outcomes{2 * len(r.items), 2, feedbackTrust}
	}
	return outcomes{len(r.items), len(r.items), denseTrust}
}

// count adds a record to t. Products are converted so that no CPU fuses them with the sum.
func (r *records) count(t tally, row int32, weight float64) {
	item := int(r.item[row])
	if r.score == nil {
		t[item] += weight
		return
	}
	liked := float64(weight * r.score[row])
	t[2*item] += weight - liked
	t[2*item+1] += liked
}

// perItem picks each item's chance of being used, or liked.
func (r *records) perItem(chances tally) []float64 {
	if r.score == nil {
		return chances
	}
	liked := make([]float64, len(r.items))
	for item := range liked {
		liked[item] = chances[2*item+1]
	}
	return liked
}

// flat returns the chances that the average itself is shrunk toward: every item alike.
func (r *records) flat(rows []int32) tally {
	o := r.outcomes()
	chances, liked := make(tally, o.cells), 1.0
	for cell := range chances {
		chances[cell] = 1 / float64(o.run)
	}
	if r.score != nil {
		for _, row := range rows {
			liked += r.score[row]
		}
		liked /= float64(len(rows) + 2)
		for item := range r.items {
			chances[2*item], chances[2*item+1] = 1-liked, liked
		}
	}
	return chances
}

func (t tally) add(u tally) {
	for i, n := range u {
		t[i] += n
	}
}

func (t tally) sum() (total float64) {
	for _, n := range t {
		total += n
	}
	return total
}

// shrink turns counts into chances, which stay near the parent's while the counts are few.
func (o outcomes) shrink(counts, parent tally) tally {
	for start := 0; start < o.cells; start += o.run {
		run := counts[start : start+o.run]
		total := run.sum() + o.trust
		for i := range run {
			run[i] = (run[i] + float64(o.trust*parent[start+i])) / total
		}
	}
	return counts
}

// judge weighs whether groups of a cluster's records have chances of their own.
type judge struct {
	outcomes
	cost                           float64 // of each further group, as log evidence
	chances, logChances, logGammas tally
}

func newJudge(o outcomes, chances tally, cost float64) *judge {
	j := &judge{o, cost, chances, make(tally, o.cells), make(tally, o.cells)}
	for i, chance := range chances {
		j.logChances[i], j.logGammas[i] = math.Log(chance), logGamma(o.trust*chance)
	}
	return j
}

// evidence is the log of how much likelier the counts are under chances of their own, drawn from
// a Dirichlet around the cluster's, than under the cluster's chances themselves.
func (j *judge) evidence(counts tally) (gain float64) {
	empty := logGamma(j.trust)
	for start := 0; start < j.cells; start += j.run {
		total := 0.0
		for i := start; i < start+j.run; i++ {
			if n := counts[i]; n > 0 {
				gain += logGamma(n+float64(j.trust*j.chances[i])) - j.logGammas[i] - float64(n*j.logChances[i])
				total += n
			}
		}
		if total > 0 {
			gain -= logGamma(total+j.trust) - empty
		}
	}
	return gain
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}
