package routine

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hearth/hearth/kernels/lanes"
	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/kernels/wavelet"
)

// leastDays is the fewest days with data from which anything is said.
const leastDays = 7

// noKind labels a day that fits no routine.
const noKind = -1

// miner runs the default method. It holds only scratch space, which one channel leaves to the next.
type miner struct {
	days     days
	splitter splitter
	mixture  mixture
	labels   []int // each day's kind

	series               series
	tracks               []track
	sums                 []float32
	kept                 []int32 // the number of habits that were kept on each day
	late, profile, bands lanes.Matrix
	smoother             wavelet.Transform
}

// kind is a routine in the making.
type kind struct {
	id     string
	days   []int
	habits []habit

	since, allMoved int // the days of its last shift, and of its last shift as a whole
}

// current returns the days that show the routine as it is now.
func (k *kind) current() []int {
	if i, _ := slices.BinarySearch(k.days, k.since); len(k.days)-i >= leastKindDays {
		return k.days[i:]
	}
	return k.days
}

// mine finds the routines and changes of the days that were gathered.
func (m *miner) mine(c *Channel) {
	d := &m.days
	used := make([]int, 0, len(d.dates))
	for day, uses := range d.uses {
		if uses > 0 {
			used = append(used, day)
		}
	}
	var kinds []*kind
	if len(used) < leastKindDays {
		c.Reason = fmt.Sprintf("too few uses: on only %d of %d days", len(used), len(d.dates))
	} else if kinds = m.describe(used); kinds == nil {
		c.Reason = "no time of day stands out"
	}
	c.Changes = append(append(c.Changes, m.turns(kinds)...), m.shifts(kinds)...)
	var changed timeline.Date
	for _, change := range c.Changes {
		changed = max(changed, change.Date)
	}
	c.Changes = arrange(append(c.Changes, m.rateChanges()...))
	c.Expected, c.Quiet = d.expected(changed), m.quietDays()
	if kinds == nil {
		return
	}
	for i, profile := range m.profiles(kinds) {
		r := newRoutine(i, d.datesOf(kinds[i].days), d.dates)
		r.Profile, r.Periods = profile, d.periods(kinds[i].habits)
		c.Routines = append(c.Routines, r)
	}
	for day, label := range m.labels {
		if label == noKind {
			c.Unusual = append(c.Unusual, d.dates[day])
		}
	}
}

// describe sorts the days into kinds, the largest first, and finds the habits of each. It
// returns nil if there is no habit at all.
func (m *miner) describe(used []int) (kinds []*kind) {
	d := &m.days
	clusters := m.findKinds(used, true)
	for fewer := clusters; fewer != nil; fewer = join(clusters, m.shiftedCopies) {
		clusters = fewer
	}
	idle := d.idleDays()
	if len(idle) < leastKindDays {
		idle = nil
	}
	m.spreadLightDays(clusters, idle)
	found := false
	for _, some := range clusters {
		k := &kind{days: some}
		if d.standsOut(some) {
			k.habits = d.habits(some)
		}
		m.dropMisfits(k)
		kinds, found = append(kinds, k), found || len(k.habits) > 0
	}
	if !found {
		return nil
	}
	if idle != nil {
		kinds = append(kinds, &kind{days: idle})
	}
	slices.SortStableFunc(kinds, func(a, b *kind) int { return len(b.days) - len(a.days) })
	clusters = clusters[:0]
	for i, k := range kinds {
		k.id, clusters = routineID(i+1), append(clusters, k.days)
	}
	m.label(clusters)
	return kinds
}

// spreadLightDays gives each day that is in no cluster to the cluster of the last same weekday,
// unless it is idle or busier than most. A dishwasher that runs on four days of ten has one
// routine, not one and many odd days.
func (m *miner) spreadLightDays(clusters [][]int, idle []int) {
	d, clustered := &m.days, 0
	for _, some := range clusters {
		clustered += len(some)
	}
	if clustered == len(d.dates) {
		return
	}
	usual := d.meanUses(clusters[0])
	m.label(clusters)
	var latest [7]int
	for day, k := range slices.Backward(m.labels) {
		if k != noKind {
			latest[d.weekdays[day]] = k
		}
	}
	for k := range clusters {
		clusters[k] = make([]int, 0, len(d.dates))
	}
	for day, k := range m.labels {
		if k != noKind {
			latest[d.weekdays[day]] = k
		} else if _, isIdle := slices.BinarySearch(idle, day); isIdle || float32(d.uses[day]) > usual {
			continue
		}
		k = latest[d.weekdays[day]]
		clusters[k] = append(clusters[k], day)
	}
}

// label sets each day's label to the index of its cluster.
func (m *miner) label(clusters [][]int) {
	m.labels = resized(m.labels, len(m.days.dates))
	for day := range m.labels {
		m.labels[day] = noKind
	}
	for k, some := range clusters {
		for _, day := range some {
			m.labels[day] = k
		}
	}
}

func routineID(n int) string { return "r" + strconv.Itoa(n) }

// newRoutine returns the routine of a rank, with its shares of all the dates that have data.
func newRoutine(rank int, dates, all []timeline.Date) Routine {
	r := Routine{ID: routineID(rank + 1), Days: dates, Share: rounded(ratio(len(dates), len(all)))}
	var own, total [7]int
	for _, date := range dates {
		own[date.Weekday()]++
	}
	for _, date := range all {
		total[date.Weekday()]++
	}
	for w := range own {
		r.Weekdays[w] = rounded(ratio(own[w], total[w]))
	}
	return r
}
