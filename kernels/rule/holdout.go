package rule

import (
	"errors"
	"slices"

	"github.com/hearth/hearth/kernels/apriori"
	"github.com/hearth/hearth/kernels/timeline"
)

// Retest is a rule from the first two thirds of a home's windows, and how it fared in the rest.
type Retest struct {
	Rule
	// LaterWindows are the later ones in which its conditions held. If there are none, the other
	// two figures are zero.
	LaterWindows    int     `json:"later_windows"`
	LaterConfidence float64 `json:"later_confidence"`
	LaterLift       float64 `json:"later_lift"`
}

// HoldOut tests rules on a real home, where nothing is planted. States are named from all the
// windows, since that looks at one channel at a time.
func HoldOut(home *timeline.Home, window timeline.Window, s Settings) ([]Retest, error) {
	t, err := newStateTable(home, window.Dates, s)
	if err != nil {
		return nil, err
	}
	if len(t.columns) < 2 {
		return nil, errors.New(tooFewChannels)
	}
	early, late := apriori.NewBitset(t.windows), apriori.NewBitset(t.windows)
	for w, left := 0, 2*t.known.Count()/3; w < t.windows; w++ {
		if left <= 0 {
			late.Add(w)
		} else if t.known.Has(w) {
			early.Add(w)
			left--
		}
	}
	var columns []*column
	laterOf := map[*state]*state{}
	for _, c := range t.columns {
		before, after := c.only(early), c.only(late)
		for i, st := range before.states {
			laterOf[st] = after.states[i]
		}
		columns = append(columns, before)
	}
	found, _, err := search(columns, early.Count(), s)
	if err != nil {
		return nil, err
	}
	retests, j := []Retest{}, judge{rows: apriori.NewBitset(t.windows)}
	for _, f := range found[:min(len(found), mostRules)] {
		set := []*state{laterOf[f.result]}
		for _, condition := range f.conditions {
			set = append(set, laterOf[condition])
		}
		const result = 1
		conditions := j.take(set) &^ result
		r := Retest{Rule: f.rule(early.Count()), LaterWindows: j.count(conditions)}
		if j.count(conditions|result) > 0 {
			r.LaterConfidence, r.LaterLift = rounded(j.confidence(conditions, result)), rounded(j.lift(conditions, result))
		}
		retests = append(retests, r)
	}
	return retests, nil
}

// only returns a copy of the column that has data in no other windows than these.
func (c *column) only(windows apriori.Bitset) *column {
	part := &column{name: c.name, known: slices.Clone(c.known)}
	part.known.Keep(windows)
	for _, s := range c.states {
		own := *s
		own.column, own.windows = part, slices.Clone(s.windows)
		own.windows.Keep(windows)
		own.count = own.windows.Count()
		part.states = append(part.states, &own)
	}
	return part
}
