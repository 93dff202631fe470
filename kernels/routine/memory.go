package routine

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"github.com/hearth/hearth/kernels/timeline"
)

const (
	// rememberedDays is how far back a routine's days are kept, and so how long one that has
	// vanished can still return under its id.
	rememberedDays = 184
	// redating is how many days a later night may move a change's date by.
	redating = 21
)

// Memory is what the next night needs to keep this night's ids, by channel. It encodes as JSON.
type Memory map[string]channelMemory

type channelMemory struct {
	Issued   int             `json:"issued"` // the number of routine ids so far; none is given out twice
	Routines []routineMemory `json:"routines,omitempty"`
	Changes  []changeMemory  `json:"changes,omitempty"`
}

type routineMemory struct {
	ID   string        `json:"id"`
	Last timeline.Date `json:"last"`
	Days []byte        `json:"days"` // bit i is set if the date i days before Last was one of its days
}

type changeMemory struct {
	ID      string        `json:"id"`
	What    string        `json:"what"`
	Date    timeline.Date `json:"date"`
	Gradual bool          `json:"gradual,omitempty"`
}

// KeepIDs gives each routine and change the id that it had in the result that previous came from,
// and returns the Memory for the next night. The first night passes nil.
func (r *Result) KeepIDs(previous Memory) Memory {
	next := make(Memory, len(r.Channels))
	for i := range r.Channels {
		c := &r.Channels[i]
		memory := previous[c.Channel]
		memory.keepRoutines(c)
		memory.keepChanges(c)
		next[c.Channel] = memory
	}
	return next
}

// keepRoutines matches routines by the days that they share, the pair with the most first. So if
// a routine splits, its larger part keeps the id.
func (m *channelMemory) keepRoutines(c *Channel) {
	type pair struct{ now, then, shared int }
	var pairs []pair
	var latest timeline.Date
	for now, r := range c.Routines {
		for then, old := range m.Routines {
			shared := 0
			for _, date := range r.Days {
				if age := int(old.Last - date); 0 <= age && age < 8*len(old.Days) {
					shared += int(old.Days[age/8] >> (age % 8) & 1)
				}
				latest = max(latest, date)
			}
			// Without this a new routine would inherit an id through a few days that changed sides.
			if shared > 0 && 3*shared >= min(len(r.Days), old.size()) {
				pairs = append(pairs, pair{now, then, shared})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.shared - a.shared })
	ids := make([]string, len(c.Routines))
	for _, p := range pairs {
		if id := m.Routines[p.then].ID; ids[p.now] == "" && !slices.Contains(ids, id) {
			ids[p.now] = id
		}
	}

	renamed, kept := make(map[string]string, len(ids)), make([]routineMemory, 0, len(ids))
	for i := range c.Routines {
		r := &c.Routines[i]
		if ids[i] == "" {
			m.Issued++
			ids[i] = routineID(m.Issued)
		}
		renamed[r.ID], r.ID = ids[i], ids[i]
		kept = append(kept, remember(r))
	}
	for _, old := range m.Routines {
		if !slices.Contains(ids, old.ID) && latest-old.Last < rememberedDays && len(kept) < 2*mostKinds {
			kept = append(kept, old)
		}
	}
	m.Routines = kept
	for i := range c.Changes {
		c.Changes[i].Routine = renamed[c.Changes[i].Routine]
	}
}

func remember(r *Routine) routineMemory {
	m := routineMemory{ID: r.ID, Days: make([]byte, rememberedDays/8)}
	for _, date := range slices.Backward(r.Days) {
		m.Last = max(m.Last, date)
		if age := m.Last - date; age < rememberedDays {
			m.Days[age/8] |= 1 << (age % 8)
		}
	}
	return m
}

func (m routineMemory) size() (days int) {
	for _, b := range m.Days {
		days += bits.OnesCount8(b)
	}
	return days
}

// keepChanges matches each change with the nearest remembered one of its kind. Changes that are
// not found tonight stay in memory, so that one at the edge of significance is not news twice.
func (m *channelMemory) keepChanges(c *Channel) {
	old, kept := slices.Clone(m.Changes), []changeMemory(nil)
	var latest timeline.Date
	for i := range c.Changes {
		change := &c.Changes[i]
		distance := func(o changeMemory) int {
			days := int(max(o.Date-change.Date, change.Date-o.Date))
			if o.What != change.what() || days > redating && (days > rememberedDays/2 || !o.Gradual && !change.Gradual) {
				return rememberedDays
			}
			return days
		}
		nearest := -1
		for j, o := range old {
			if distance(o) < rememberedDays && (nearest < 0 || distance(o) < distance(old[nearest])) {
				nearest = j
			}
		}
		if nearest >= 0 {
			change.ID = old[nearest].ID
			old = slices.Delete(old, nearest, nearest+1)
		} else {
			change.ID = freshChangeID(change, func(id string) bool {
				return slices.ContainsFunc(slices.Concat(old, kept), func(o changeMemory) bool { return o.ID == id })
			})
		}
		kept, latest = append(kept, changeMemory{change.ID, change.what(), change.Date, change.Gradual}), max(latest, change.Date)
	}
	m.Changes = append(kept, slices.DeleteFunc(old, func(o changeMemory) bool { return latest-o.Date > rememberedDays })...)
	slices.SortStableFunc(m.Changes, func(a, b changeMemory) int { return cmp.Compare(a.Date, b.Date) })
}

// what is the change's kind, but for a shift only its direction: one habit's shift may turn out on
// a later night to be the clock's.
func (c *Change) what() string {
	switch {
	case c.Minutes > 0:
		return "later"
	case c.Minutes < 0:
		return "earlier"
	}
	return string(c.Kind)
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
