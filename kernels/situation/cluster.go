package situation

import (
	"math"
	"slices"
)

const (
	// maxDeciding is the most fields that tell situations apart. More would not read as one line.
	maxDeciding = 5
	// maxClusters ends the search for further fields.
	maxClusters = 300
	// basicSize is the fewest records of a basic group.
	basicSize = 3
	// Beyond this many records chance has more places to look like a habit, so a group must bring
	// more evidence.
	fewRecords = 250
)

// cluster is the records that agree on some fields. A parent is a cluster as it was before a
// further field divided it.
type cluster struct {
	parent *cluster
	field  int   // that which divided the parent
	values []int // of that field; for an ordered one, from the first of the range to the last
	rest   bool  // the values are those left over from the basic groups
	rows   []int32
	judge  *judge
	hurdle float64 // the evidence that dividing it must exceed
	faded  tally
}

// group is some values of a field, and the cluster's records that have them.
type group struct {
	values   []int
	rest     bool
	size     int
	counts   tally
	evidence float64
}

// clustering is One-Pass Clustering, a field at a time. Each round groups every cluster's records
// by the field that tells most about the items. Groups with enough records and chances of their
// own are basic and become clusters; the noisy ones stay together.
type clustering struct {
	*records
	outcomes
	clusters []*cluster
	deciding []int // the fields that divided, in that order
	telling  []int // the fields that tell something on their own, the most telling first
	scratch  tally
	cost     float64 // the log evidence that each further group must bring
}

func newClustering(r *records, rows []int32) *clustering {
	c := &clustering{records: r, outcomes: r.outcomes(), cost: 1 + max(0, math.Log(float64(len(rows))/fewRecords))}
	root := &cluster{rows: rows}
	c.weigh(root, r.flat(rows))
	c.clusters = []*cluster{root}

	// Among many fields, one will stand out a little by chance.
	needed := math.Log(float64(len(r.fields)))
	for len(c.deciding) < maxDeciding && len(c.clusters) < maxClusters {
		gains := make([]float64, len(r.fields))
		var ranked []int
		for f := range r.fields {
			if slices.Contains(c.deciding, f) {
				continue
			}
			for _, old := range c.clusters {
				_, gain := c.groups(old, f)
				gains[f] += gain
			}
			if gains[f] = math.Round(gains[f]*1e6) / 1e6; gains[f] > needed { // CPUs differ in the last digits
				ranked = append(ranked, f)
			}
		}
		if len(ranked) == 0 {
			break
		}
		slices.SortStableFunc(ranked, func(a, b int) int { return descending(gains[a], gains[b]) })
		if c.telling == nil {
			c.telling = ranked
		}
		c.divide(ranked[0])
	}
	return c
}

func (c *clustering) weigh(young *cluster, parent tally) {
	counts := make(tally, c.cells)
	for _, row := range young.rows {
		c.count(counts, row, 1)
	}
	young.judge = newJudge(c.outcomes, c.shrink(slices.Clone(counts), parent), c.cost)
	// Shrinking leaves the chances a little off the counts, and groups get no credit for that.
	young.hurdle = max(0, young.judge.evidence(counts))
}

// divide replaces each cluster by its groups under a field.
func (c *clustering) divide(f int) {
	var next []*cluster
	codes := c.fields[f].codes
	for _, old := range c.clusters {
		groups, _ := c.groups(old, f)
		if groups == nil {
			next = append(next, old)
			continue
		}
		var byValue [256]*cluster
		first := len(next)
		for _, g := range groups {
			young := &cluster{parent: old, field: f, values: g.values, rest: g.rest, rows: make([]int32, 0, g.size)}
			for _, value := range g.values {
				byValue[value] = young
			}
			next = append(next, young)
		}
		for _, row := range old.rows {
			young := byValue[codes[row]]
			young.rows = append(young.rows, row)
		}
		for _, young := range next[first:] {
			c.weigh(young, old.judge.chances)
		}
	}
	c.clusters, c.deciding = next, append(c.deciding, f)
}

// groups returns how a field divides a cluster and the evidence for that, or nil if it does not.
func (c *clustering) groups(old *cluster, f int) (groups []group, gain float64) {
	if len(old.rows) < 2*basicSize {
		return nil, 0
	}
	column := &c.fields[f]
	groups = make([]group, len(column.Values))
	c.scratch = slices.Grow(c.scratch[:0], len(groups)*c.cells)
	for _, row := range old.rows {
		g := &groups[column.codes[row]]
		if g.size++; g.size == 1 {
			c.scratch = c.scratch[:len(c.scratch)+c.cells]
			g.counts = c.scratch[len(c.scratch)-c.cells:]
			clear(g.counts)
		}
		c.count(g.counts, row, 1)
	}
	if len(c.scratch) == c.cells {
		return nil, 0
	}
	for value := range groups {
		if g := &groups[value]; g.size > 0 {
			g.evidence = old.judge.evidence(g.counts)
		}
	}
	if column.order == nominal {
		groups = poolNoisy(groups, old.judge)
	} else {
		groups = joinNeighbours(groups, old.judge, column.order == circular)
	}
	if gain = old.judge.worth(groups) - old.hurdle; len(groups) < 2 || gain <= 0 {
		return nil, 0
	}
	return groups, gain
}

// worth is the evidence for some groups, less the cost of all but one.
func (j *judge) worth(groups []group) float64 {
	gain := j.cost
	for _, g := range groups {
		gain += g.evidence - j.cost
	}
	return gain
}

// poolNoisy keeps the basic groups among one for each value, and makes one more of the rest.
func poolNoisy(byValue []group, j *judge) (groups []group) {
	rest := group{rest: true}
	for value, g := range byValue {
		switch {
		case g.size >= basicSize && g.evidence > j.cost:
			g.values = []int{value}
			groups = append(groups, g)
			continue
		case rest.size == 0:
			rest.counts = g.counts
		default:
			rest.counts.add(g.counts)
		}
		rest.size += g.size
		rest.values = append(rest.values, value)
	}
	if rest.size == 0 || groups == nil {
		return groups
	}
	rest.evidence = j.evidence(rest.counts)
	return append(groups, rest)
}

// joinNeighbours makes ranges of an ordered field's values. It joins the most alike neighbours
// again and again, and returns the best division on the way in which every range is basic.
func joinNeighbours(byValue []group, j *judge, ring bool) (best []group) {
	// ranges[i] starts at the value starts[i]. Values with no records go to the nearer range.
	var ranges []group
	var starts []int
	n, first, last := len(byValue), -1, -1
	for value, g := range byValue {
		if g.size > 0 {
			if first < 0 {
				first = value
			}
			ranges, starts, last = append(ranges, g), append(starts, (last+value+2)/2), value
		}
	}
	if starts[0] = 0; ring {
		starts[0] = (last + first + n + 2) / 2 % n
	}

	both := make(tally, j.cells)
	withNext := func(i int) float64 {
		copy(both, ranges[i].counts)
		both.add(ranges[(i+1)%len(ranges)].counts)
		return j.evidence(both)
	}
	joined := make([]float64, len(ranges))
	for i := range joined {
		joined[i] = withNext(i)
	}
	var bestStarts []int
	for most := 0.0; len(ranges) > 1; {
		if gain := j.worth(ranges); gain > most && !slices.ContainsFunc(ranges, func(g group) bool { return g.size < basicSize }) {
			most, best, bestStarts = gain, append(best[:0], ranges...), append(bestStarts[:0], starts...)
		}
		pick, least := 0, math.Inf(1)
		for i := range ranges {
			next := (i + 1) % len(ranges)
			if loss := ranges[i].evidence + ranges[next].evidence - joined[i]; loss < least-1e-9 && (ring || next > 0) {
				pick, least = i, loss
			}
		}
		next := (pick + 1) % len(ranges)
		ranges[pick].counts.add(ranges[next].counts)
		ranges[pick].size += ranges[next].size
		ranges[pick].evidence = joined[pick]
		ranges, starts, joined = slices.Delete(ranges, next, next+1), slices.Delete(starts, next, next+1), slices.Delete(joined, next, next+1)
		pick = min(pick, len(ranges)-1)
		before := (pick + len(ranges) - 1) % len(ranges)
		joined[pick], joined[before] = withNext(pick), withNext(before)
	}
	for i, start := range bestStarts {
		for value := start; value != bestStarts[(i+1)%len(bestStarts)]; value = (value + 1) % n {
			best[i].values = append(best[i].values, value)
		}
	}
	return best
}
