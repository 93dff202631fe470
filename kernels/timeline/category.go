package timeline

import (
	"math"
	"strings"
)

// categoryUses returns a use for each interval and each row that changes the value, and the
// values in order of first use. A use that is no interval lasts until the next change.
func categoryUses(s *series) (uses []Use, values []string) {
	index := map[uint32]uint32{}
	open := -1
	for i, at := range s.at {
		m := s.meaning(i)
		if !m.observed() {
			continue
		}
		value, known := index[m.same]
		if !known {
			value, index[m.same] = uint32(len(values)), uint32(len(values))
			values = append(values, strings.TrimSpace(s.words[s.value[i]]))
		}
		end := s.endOf(i)
		if open >= 0 {
			if end == 0 && uses[open].Value == value && !isRating(values[value]) {
				continue
			}
			uses[open].End = Instant(at)
		}
		if open = -1; end == 0 {
			open = len(uses)
		}
		uses = append(uses, Use{Start: Instant(at), End: Instant(end), Value: value})
	}
	return uses, values
}

// isRating reports whether a value is a verdict such as "sport=1". That is no state, so saying it
// twice counts twice.
func isRating(value string) bool {
	i := strings.LastIndexByte(value, '=')
	return i > 0 && !math.IsNaN(parseNumber(strings.TrimSpace(value[i+1:])))
}

// categorySamples follows the latest use to start, and is not observed while none lasts.
func categorySamples(uses []Use) []Sample {
	var steps stepper
	for i, u := range uses {
		steps.add(u.Start, float64(u.Value))
		if u.End != 0 && (i+1 == len(uses) || u.End < uses[i+1].Start) {
			steps.add(u.End, math.NaN())
		}
	}
	return steps
}
