package routine

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/hearth/hearth/kernels/change"
	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// rememberedDays is how far back a routine's days are kept, and so how long one that has
	// vanished can still return under its id.
	rememberedDays = 184
	// sameChangeDays is how close to a withdrawn change a new one must be to be the same.
	sameChangeDays = 21
)

// Memory is what one night hands to the next, by channel, so that results hold still. It encodes as JSON.
type Memory map[string]channelMemory

type channelMemory struct {
	Issued   int             `json:"issued,omitempty"` // the home's number of routine ids so far; none is given out twice
	Kinds    int             `json:"kinds,omitempty"`  // how many of the routines, from the first, it had last night
	Routines []routineMemory `json:"routines,omitempty"`
	Changes  []changeMemory  `json:"changes,omitempty"`
}

type routineMemory struct {
	ID   string        `json:"id"`
	Last timeline.Date `json:"last"`
	Days []byte        `json:"days"` // bit i is set if the date i days before Last was one of its days
}

type changeMemory struct {
	ID        string        `json:"id"` // its kind, a dash and more
	Date      timeline.Date `json:"date"`
	Routine   string        `json:"routine,omitempty"`
	Gradual   bool          `json:"gradual,omitempty"`
	Withdrawn bool          `json:"withdrawn,omitempty"`
}

func (c changeMemory) kind() ChangeKind {
	kind, _, _ := strings.Cut(c.ID, "-")
	return ChangeKind(kind)
}

// stepKind returns the kind of step that a change is told from.
func (k ChangeKind) stepKind() change.Kind {
	if k == Appeared || k == Ended {
		return change.Reshaped
	}
	return change.Kind(k)
}

// recollection reads last night's memory and writes tonight's.
type recollection struct {
	previous, next Memory
	issued         int
	from           timeline.Date // the window's first date
}

func recollect(previous Memory, from timeline.Date) *recollection {
	r := &recollection{previous: previous, next: Memory{}, from: from}
	for _, c := range previous {
		r.issued = max(r.issued, c.Issued)
	}
	return r
}

// lastKinds returns the days, among the dates, of each kind that a channel had of its own last
// night. It is nil only if there was no last night.
func (r *recollection) lastKinds(channel string, dates []timeline.Date) [][]int {
	own := r.previous[channel]
	if len(r.previous) == 0 || own.Kinds == 0 && len(own.Routines) > 0 {
		return nil
	}
	kinds := [][]int{}
	for _, old := range own.Routines[:min(own.Kinds, len(own.Routines), mostKinds)] {
		var days []int
		for day, date := range dates {
			if old.has(date) {
				days = append(days, day)
			}
		}
		if len(days) > 0 {
			kinds = append(kinds, days)
		}
	}
	return kinds
}

// knownChanges returns the changes that a channel was told and that still stood last night.
func (r *recollection) knownChanges(channel string) (known []change.Known) {
	for _, c := range r.previous[channel].Changes {
		if !c.Withdrawn {
			known = append(known, change.Known{Date: c.Date, Kind: c.kind().stepKind(), Gradual: c.Gradual})
		}
	}
	return known
}

// nameKinds gives each group of days the id of the remembered routine that shares most of them.
// So if a routine splits, its larger part keeps the id.
func (r *recollection) nameKinds(channel string, dates []timeline.Date, groups [][]int) []kind {
	type pair struct{ now, then, shared int }
	var pairs []pair
	previous := r.previous[channel]
	for now, days := range groups {
		for then, old := range previous.Routines {
			shared := 0
			for _, day := range days {
				if old.has(dates[day]) {
					shared++
				}
			}
			// Without this a new routine would inherit an id through a few days that changed sides.
			if shared > 0 && 3*shared >= min(len(days), old.size()) {
				pairs = append(pairs, pair{now, then, shared})
			}
		}
	}
	// Last night's routines choose before those that had vanished.
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(max(a.then+1-previous.Kinds, 0), max(b.then+1-previous.Kinds, 0)), b.shared-a.shared)
	})
	ids := make([]string, len(groups))
	for _, p := range pairs {
		if id := previous.Routines[p.then].ID; ids[p.now] == "" && !slices.Contains(ids, id) {
			ids[p.now] = id
		}
	}

	kinds, next := make([]kind, len(groups)), r.next[channel]
	for i, days := range groups {
		if ids[i] == "" {
			r.issued++
			ids[i] = routineID(r.issued)
		}
		kinds[i] = kind{ids[i], days}
		next.Routines = append(next.Routines, remember(kinds[i], dates))
	}
	for _, old := range previous.Routines {
		if !slices.Contains(ids, old.ID) && old.Last >= r.from && len(next.Routines) < mostKinds+1 {
			next.Routines = append(next.Routines, old)
		}
	}
	next.Issued, next.Kinds = r.issued, len(groups)
	r.next[channel] = next
	return kinds
}

func routineID(n int) string { return "r" + strconv.Itoa(n) }

func remember(k kind, dates []timeline.Date) routineMemory {
	m := routineMemory{ID: k.id, Days: make([]byte, rememberedDays/8)}
	for _, day := range slices.Backward(k.days) {
		m.Last = max(m.Last, dates[day])
		if age := m.Last - dates[day]; age < rememberedDays {
			m.Days[age/8] |= 1 << (age % 8)
		}
	}
	return m
}

func (m routineMemory) has(date timeline.Date) bool {
	age := int(m.Last - date)
	return 0 <= age && age < 8*len(m.Days) && m.Days[age/8]>>(age%8)&1 == 1
}

func (m routineMemory) size() (days int) {
	for _, b := range m.Days {
		days += bits.OnesCount8(b)
	}
	return days
}

// nameChanges gives the changes their ids. What was told of a date before is told again in the same
// way, and a change that was withdrawn and has come back is not news twice.
func (r *recollection) nameChanges(channel string, found []Change) []Change {
	previous := slices.Clone(r.previous[channel].Changes)
	told := make([]Change, 0, len(found))
	for from, to := 0, 0; from < len(found); from = to {
		for to < len(found) && found[to].Date == found[from].Date {
			to++
		}
		again := retell(found[from:to], previous)
		if len(again) == 0 {
			again = found[from:to]
		}
		told = append(told, again...)
	}

	var next []changeMemory
	taken := func(id string) bool {
		has := func(c changeMemory) bool { return c.ID == id }
		return slices.ContainsFunc(next, has) || slices.ContainsFunc(previous, has)
	}
	for i := range told {
		c := &told[i]
		if j := slices.IndexFunc(previous, func(old changeMemory) bool {
			near := max(old.Date-c.Date, c.Date-old.Date) <= sameChangeDays
			return old.ID == c.ID || c.ID == "" && old.Withdrawn && near && old.kind() == c.Kind
		}); j >= 0 {
			c.ID = previous[j].ID
			previous = slices.Delete(previous, j, j+1)
		} else {
			c.ID = freshChangeID(c, taken)
		}
		next = append(next, changeMemory{ID: c.ID, Date: c.Date, Routine: c.Routine, Gradual: c.Gradual})
	}
	for _, old := range previous {
		if old.Withdrawn = true; old.Date > r.from {
			next = append(next, old)
		}
	}
	if memory := r.next[channel]; len(next) > 0 {
		memory.Changes = next
		r.next[channel] = memory
	}
	return told
}

// retell returns the changes that were told of a date, with tonight's descriptions of it.
func retell(found []Change, previous []changeMemory) (again []Change) {
	for _, old := range previous {
		if old.Withdrawn || old.Date != found[0].Date {
			continue
		}
		c := found[max(0, slices.IndexFunc(found, func(c Change) bool { return c.Kind == old.kind() }))]
		if c.Kind != old.kind() {
			c.Kind, c.Routine = old.kind(), old.Routine
		}
		c.ID, c.Routine = old.ID, cmp.Or(old.Routine, c.Routine)
		again = append(again, c)
	}
	return again
}

// freshChangeID names a change by its kind and date, with a number if that name is taken.
func freshChangeID(c *Change, taken func(id string) bool) string {
	name := string(c.Kind) + "-" + c.Date.String()
	id := name
	for n := 2; taken(id); n++ {
		id = name + "-" + strconv.Itoa(n)
	}
	return id
}
