package rule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/hearth/hearth/kernels/apriori"
)

const (
	// minGain is how much more confident a rule must be than every shorter one, and than no rule.
	minGain = 0.1
	// The search may try this many sets of states, and fewer if that would read over mostWords.
	mostCandidates, mostWords = 3_000_000, 1_000_000_000
)

// finding is a rule while it is still made of states.
type finding struct {
	conditions       []*state
	result           *state
	both             int
	confidence, lift float64
}

// search finds the rules in columns that together know some windows. It returns the best first,
// and the most conditions that it tried.
func search(columns []*column, windows int, s Settings) (found []finding, conditions int, err error) {
	var items []*state
	var table []apriori.Bitset
	for _, c := range columns {
		for _, st := range c.states {
			// A state that nearly always holds cannot be made likelier by enough.
			if float64(st.count) <= (1-minGain)*float64(c.known.Count()) {
				items, table = append(items, st), append(table, st.windows)
			}
		}
	}
	conditions = cmp.Or(s.MaxConditions, defaultConditions)
	if len(items) == 0 {
		return nil, conditions, nil
	}
	limits := apriori.Limits{
		MinCount:      max(minWindows, int(math.Ceil(float64(cmp.Or(s.MinSupport, defaultSupport)*float64(windows))-1e-9))),
		MaxSize:       conditions + 1,
		MaxCandidates: min(mostCandidates, mostWords/len(table[0])),
	}
	frequent, err := apriori.Mine(table, limits)
	if tooMany := new(apriori.TooManyError); errors.As(err, &tooMany) {
		if conditions = tooMany.Size - 2; s.widensSearch() {
			return nil, 0, fmt.Errorf("the search would try %d sets of states and the limit is %d: lower --max-conditions, raise --min-support or choose channels with --channel",
				tooMany.Candidates, limits.MaxCandidates)
		}
	}
	j := judge{least: cmp.Or(s.MinConfidence, defaultConfidence), rows: make(apriori.Bitset, len(table[0]))}
	for size := range j.enough {
		j.enough[size] = enoughSurprise(len(items), size)
	}
	var set []*state
	for indexes, both := range frequent.All() {
		set = set[:0]
		for _, i := range indexes {
			set = append(set, items[i])
		}
		if len(set) > 1 {
			found = j.appendRules(found, set, both)
		}
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(b.lift, a.lift), len(a.conditions)-len(b.conditions), cmp.Compare(b.confidence, a.confidence), b.both-a.both)
	})
	return withoutEchoes(found), conditions, nil
}

// withoutEchoes drops a rule of several conditions that only retells a better one: the two share
// a condition and the result, and the better holds in more windows, nine tenths of its own among
// them. It looks no further than the rules that are listed.
func withoutEchoes(found []finding) []finding {
	type told struct {
		finding
		windows apriori.Bitset
	}
	kept, byResult := found[:0], map[*state][]told{}
	for _, f := range found {
		if len(f.conditions) > 1 && len(kept) < mostRules {
			windows := slices.Clone(f.result.windows)
			for _, c := range f.conditions {
				windows.Keep(c.windows)
			}
			if slices.ContainsFunc(byResult[f.result], func(better told) bool {
				shares := slices.ContainsFunc(f.conditions, func(c *state) bool { return slices.Contains(better.conditions, c) })
				return shares && better.both > f.both && 10*windows.Shared(better.windows) >= 9*f.both
			}) {
				continue
			}
			byResult[f.result] = append(byResult[f.result], told{f, windows})
		}
		kept = append(kept, f)
	}
	return kept
}

// judge decides which rules a frequent set of states gives. Subsets of it are masks.
type judge struct {
	least  float64                     // confidence
	enough [mostConditions + 2]float64 // surprise, by the size of the set

	set    []*state
	counts [1 << (mostConditions + 1)]int // by subset; -1 until needed
	rows   apriori.Bitset
}

// take turns to a set of two or more states, and returns the mask of all of them.
func (j *judge) take(set []*state) (whole int) {
	j.set, whole = set, 1<<len(set)-1
	for subset := range whole + 1 {
		j.counts[subset] = -1
	}
	return whole
}

// count returns the windows in which a subset holds and the set's other channels have data.
func (j *judge) count(subset int) int {
	if j.counts[subset] < 0 {
		side := func(i int) apriori.Bitset {
			if subset>>i&1 == 1 {
				return j.set[i].windows
			}
			return j.set[i].column.known
		}
		copy(j.rows, side(0))
		for i := 1; i < len(j.set)-1; i++ {
			j.rows.Keep(side(i))
		}
		j.counts[subset] = j.rows.Shared(side(len(j.set) - 1))
	}
	return j.counts[subset]
}

func (j *judge) confidence(conditions, result int) float64 {
	return float64(j.count(conditions|result)) / float64(j.count(conditions))
}

func (j *judge) lift(conditions, result int) float64 {
	return float64(j.count(conditions|result)*j.count(0)) / float64(j.count(conditions)*j.count(result))
}

func (j *judge) appendRules(found []finding, set []*state, both int) []finding {
	whole, idlers := j.take(set), 0
	j.counts[whole] = both
	for _, state := range set {
		if state.idle {
			idlers++
		}
	}
	for i, state := range set {
		result := 1 << i
		// That one thing is idle when another is says only that nothing is happening.
		if state.idle && idlers > 1 {
			continue
		}
		if conditions := whole &^ result; j.holds(conditions, result) {
			found = append(found, finding{
				conditions: slices.Delete(slices.Clone(set), i, i+1), result: state, both: both,
				confidence: j.confidence(conditions, result), lift: j.lift(conditions, result),
			})
		}
	}
	return found
}

// holds reports whether a rule is confident, is clearly better than every shorter one, and has no
// condition whose part chance could explain.
func (j *judge) holds(conditions, result int) bool {
	confidence := j.confidence(conditions, result)
	if confidence < j.least {
		return false
	}
	for fewer := conditions; fewer != 0; {
		fewer = (fewer - 1) & conditions
		// A further condition makes a rule harder to read, so it must also halve the misses.
		if shorter := j.confidence(fewer, result); confidence < shorter+minGain || fewer != 0 && 2*confidence < 1+shorter {
			return false
		}
	}
	for i, condition := range j.set {
		others := conditions &^ (1 << i)
		if others == conditions {
			continue
		}
		evidence := surprise(j.count(conditions|result), j.count(conditions), j.count(others|result), j.count(others))
		if evidence < j.enough[len(j.set)]*inertia(condition, j.set[bits.TrailingZeros(uint(result))]) {
			return false
		}
	}
	return true
}
