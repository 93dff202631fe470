package timeline

import (
	"math"
	"time"
)

// sameUse is how soon after the row before it a repeated "on" still belongs to the same use.
const sameUse = int64(2 * time.Hour)

// switchReader reads a series as on and off. Any other value counts as not observed.
type switchReader struct {
	*series
	states   []class // on, off or unobserved, for each of the log's values
	instants bool    // nothing ever says off, so each on is a use of its own
}

// newSwitchReader takes the values' usual meanings, or onValue as the only one that means on.
func newSwitchReader(s *series, c census, onValue string, states []class) *switchReader {
	r := &switchReader{series: s, states: states, instants: true}
	// Rows with no values, and intervals with any, say by their presence that something happened.
	present := c.observed() == 0 || s.end != nil && c.rows[on] == 0
	for _, code := range s.value {
		if states[code] != empty {
			continue
		}
		m, state := s.meanings[code], unobserved
		switch {
		case onValue != "" && m.observed():
			if state = off; sameValue(onValue, s.words[code]) {
				state = on
			}
		case m.class == on || m.class == off:
			state = m.class
		case m.class == numeric && c.numbers > c.observed()/2, present && m.class != unobserved:
			state = on
		}
		states[code] = state
		r.instants = r.instants && state != off
	}
	return r
}

func (r *switchReader) state(i int) class { return r.states[r.value[i]] }

func (r *switchReader) uses(room int) []Use {
	uses := make([]Use, 0, room)
	open := -1 // the use that waits for its end
	states, values := r.states, r.value[:len(r.at)]
	for i, at := range r.at {
		switch state := states[values[i]]; {
		case state == on && (r.instants || r.endOf(i) != 0):
			uses = append(uses, Use{Start: Instant(at), End: Instant(r.endOf(i))})
		case state == on && (open < 0 || at-r.at[i-1] > sameUse):
			open, uses = len(uses), append(uses, Use{Start: Instant(at)})
		case state == off && open >= 0:
			// After a long blind spell, all that is known is that it ended at some time.
			if r.state(i-1) == on || at-r.at[i-1] <= sameUse {
				uses[open].End = Instant(at)
			}
			open = -1
		}
	}
	return uses
}

func (r *switchReader) samples(uses []Use) []Sample {
	var steps stepper
	if r.instants || r.end != nil {
		var until Instant
		for _, u := range uses {
			if until != 0 && u.Start > until {
				steps.add(until, 0)
			}
			steps.add(u.Start, 1)
			until = max(until, u.End, u.Start.Add(time.Second))
		}
		if until != 0 {
			steps.add(until, 0)
		}
		return steps
	}
	for i, at := range r.at {
		switch r.state(i) {
		case on:
			if i > 0 && r.state(i-1) == on && at-r.at[i-1] > sameUse {
				steps.add(Instant(r.at[i-1]).Add(time.Minute), math.NaN()) // its "off" was lost
			}
			steps.add(Instant(at), 1)
		case off:
			steps.add(Instant(at), 0)
		default:
			steps.add(Instant(at), math.NaN())
		}
	}
	return steps
}

// stepper collects the changes of a state that is a small whole number, or NaN.
type stepper []Sample

func (s *stepper) add(at Instant, state float64) {
	next := Sample{At: at, Number: state}
	if next.Observed() {
		next.Value = uint32(state)
	}
	if n := len(*s); n == 0 || (*s)[n-1].Value != next.Value || (*s)[n-1].Observed() != next.Observed() {
		*s = append(*s, next)
	}
}
