package storage

import (
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// merged is an archive after an Addition.
type merged struct {
	rows        *timeline.Log
	changed     bool // the rows, their order or their zone differ from those stored
	added       Added
	corrections []Correction // that the addition makes
}

// merge returns the stored rows that stay, then the incoming rows that are new. It may use stored's
// memory, and may return the incoming log itself.
func merge(stored *timeline.Log, a Addition, state *State) (m merged, err error) {
	if stored.Len() == 0 && len(a.Files) == 1 && a.Replace == nil && len(state.Corrections) == 0 { // a first load
		n := a.Rows.Len()
		return merged{rows: a.Rows, changed: n > 0, added: Added{New: n, NewByFile: []int{n}}}, nil
	}
	var excluded exclusions
	retracted := &timeline.Log{}
	for _, event := range a.Retract {
		retracted.Append(event)
	}
	protected := make([]bool, retracted.Len())
	if a.Replace != nil || len(state.Corrections) > 0 {
		c := newCorrector(stored, a, state)
		if excluded, err = c.exclude(stored, a, state.Corrections); err != nil {
			return m, err
		}
		// A row in corrected time came from the correction, whatever file had it too.
		if protected, err = c.covered(c.timed(retracted), state.Corrections); err != nil {
			return m, err
		}
	}

	// The marks are for the stored rows and then the incoming ones.
	dropped := make([]bool, stored.Len()+a.Rows.Len())
	droppedStored, droppedIncoming := dropped[:stored.Len()], dropped[stored.Len():]
	repeats := newRepeatFinder(stored, a.Rows, a.Files)
	countNew := func() []int { return repeats.dropRepeats(slices.Clone(dropped)) }

	addMarks(droppedIncoming, excluded.outranked)
	brought := a.Rows.Len() - countMarked(excluded.outranked)
	if slices.Contains(excluded.corrected, true) {
		withCorrected := sum(countNew())
		addMarks(droppedIncoming, excluded.corrected)
		m.added.Corrected = withCorrected - sum(countNew())
	}
	if a.Replace == nil && len(a.Retract) == 0 {
		m.added.NewByFile = repeats.dropRepeats(dropped)
	} else {
		// All that is replaced goes, so that the correction decides the order too. A row that it
		// brings back counts as neither new nor removed.
		m.added.NewByFile = countNew()
		addMarks(droppedStored, excluded.replaced)
		markRetracted(droppedStored, stored, retracted, protected)
		repeats.dropRepeats(dropped)
	}
	m.added.New = sum(m.added.NewByFile)
	m.added.Removed = stored.Len() + m.added.New - (len(dropped) - countMarked(dropped))
	m.added.Strays, m.corrections = excluded.strays, excluded.corrections
	if a.Replace != nil {
		if err := checkRemoval(*a.Replace, brought, m.added.Removed); err != nil {
			return m, err
		}
	}

	zone, zoneTime := mergedZone(stored, a.Rows, m.corrections)
	m.changed = m.added.New+m.added.Removed > 0 || !sameOrder(stored, a.Rows, droppedStored, droppedIncoming)
	rows := *stored
	if m.changed {
		rows = joinRows(stored, a.Rows, droppedStored, droppedIncoming)
	}
	m.changed = m.changed || zone != rows.Zone || zoneTime != rows.ZoneTime
	rows.Zone, rows.ZoneTime = zone, zoneTime
	m.rows = &rows
	return m, nil
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func addMarks(marks, more []bool) {
	for row, marked := range more {
		marks[row] = marks[row] || marked
	}
}

// markRetracted marks the last stored copy of each retracted row that is not protected.
func markRetracted(marks []bool, stored, retracted *timeline.Log, protected []bool) {
	for i := range retracted.Len() {
		if protected[i] {
			continue
		}
		for row, t := range slices.Backward(stored.Time) {
			if t == retracted.Time[i] && !marks[row] && stored.Event(row) == retracted.Event(i) {
				marks[row] = true
				break
			}
		}
	}
}

// mergedZone returns the zone of the latest row that names one. A correction's zone counts as named
// just after the time that it replaces, so that none of the replaced rows can bring theirs back.
func mergedZone(stored, incoming *timeline.Log, corrections []Correction) (zone string, nanos int64) {
	nanos = incoming.ZoneTime
	for _, correction := range corrections {
		nanos = max(nanos, correction.Spans[0].To.Nanos+1)
	}
	correctsAgain := len(corrections) > 0 && incoming.Zone != "" && nanos == stored.ZoneTime
	if correctsAgain || timeline.ZoneOutranks(incoming.Zone, nanos, stored.Zone, stored.ZoneTime) {
		return incoming.Zone, nanos
	}
	return stored.Zone, stored.ZoneTime
}

// sameOrder reports whether the stored rows that are dropped are, row for row, the incoming rows
// that are not. There must be as many of each.
func sameOrder(stored, incoming *timeline.Log, droppedStored, droppedIncoming []bool) bool {
	next := 0
	for row, dropped := range droppedStored {
		if !dropped {
			continue
		}
		next += slices.Index(droppedIncoming[next:], false)
		if stored.Event(row) != incoming.Event(next) {
			return false
		}
		next++
	}
	return true
}

// joinRows returns the rows of both logs that are not dropped, in stored's memory or incoming's.
func joinRows(stored, incoming *timeline.Log, droppedStored, droppedIncoming []bool) timeline.Log {
	kept := incoming.Len() - countMarked(droppedIncoming)
	if kept == incoming.Len() && !slices.Contains(droppedStored, false) {
		return *incoming
	}
	if slices.Contains(droppedStored, true) {
		deleteRows(stored, droppedStored)
	}
	stored.Grow(kept)
	copier := newRowCopier(stored, incoming)
	for row, dropped := range droppedIncoming {
		if !dropped {
			copier.copy(row)
		}
	}
	return *stored
}
