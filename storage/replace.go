package storage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/zones"
)

// Bounds set the time that a correction replaces, both ends included. A zero one is taken from
// each file's rows. One with no offset is read as such a time in a file would be.
type Bounds struct{ From, To timeline.Stamp }

// Unless both bounds are given, a correction may remove this many rows for each of its own, and
// always these few.
const (
	removalsPerRow = 5
	freeRemovals   = 20
)

// widestOffset is how far any zone's clock is from UTC.
const widestOffset = int64(14 * time.Hour)

var errNoZone = errors.New("a correction meets times both with and without an offset, and no known zone relates them: give --timezone or --zones")

// timedRows is some of a log's rows, with their times as instants.
type timedRows struct {
	log      *timeline.Log
	first    int // the log's row that instants begins with
	instants []int64
}

func (r timedRows) part(from, to int) timedRows {
	return timedRows{r.log, r.first + from, r.instants[from:to]}
}

// channelKeys returns the channels of the rows as a Correction lists them.
func (r timedRows) channelKeys() (keys []string) {
	seen := make([]bool, len(r.log.Channels.Words))
	for _, code := range r.log.Channel[r.first:][:len(r.instants)] {
		if !seen[code] {
			seen[code] = true
			keys = append(keys, timeline.ChannelKey(r.log.Channels.Words[code]))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// corrector decides which rows corrections stand in for.
type corrector struct {
	zone    *time.Location // of times with no offset
	guessed bool           // the zone matters, but is not known
}

// newCorrector finds the zone that mining would read times with no offset in.
func newCorrector(stored *timeline.Log, a Addition, state *State) corrector {
	if !mixesTimes(stored, a, state.Corrections) {
		return corrector{zone: time.UTC} // any zone would put them in the same order
	}
	named := timeline.Log{Zone: stored.Zone, ZoneTime: stored.ZoneTime}
	named.NoteZone(a.Rows.Zone, a.Rows.ZoneTime)
	var zone *time.Location
	if name := cmp.Or(state.Reading.InputTimezone, state.Stored(&named).Timezone, named.Zone); name != "" {
		zone, _ = zones.Load(name) // a misspelt zone is as good as none
	} else {
		zone = cmp.Or(timeline.CarriedZone(stored), timeline.CarriedZone(a.Rows))
	}
	return corrector{zone: cmp.Or(zone, time.UTC), guessed: zone == nil}
}

// mixesTimes reports whether some of the times have an offset and others have none.
func mixesTimes(stored *timeline.Log, a Addition, corrections []Correction) bool {
	var edges []timeline.Offset
	for _, correction := range corrections {
		for _, span := range correction.Spans {
			edges = append(edges, span.From.Offset, span.To.Offset)
		}
	}
	if a.Replace != nil {
		for _, bound := range []timeline.Stamp{a.Replace.From, a.Replace.To} {
			if bound != (timeline.Stamp{}) {
				edges = append(edges, bound.Offset)
			}
		}
	}
	var with, without bool
	for _, offsets := range [][]timeline.Offset{edges, stored.Offset, a.Rows.Offset} {
		with = with || slices.ContainsFunc(offsets, func(o timeline.Offset) bool { return o != timeline.NoOffset })
		without = without || slices.Contains(offsets, timeline.NoOffset)
	}
	return with && without
}

func (c corrector) timed(log *timeline.Log) timedRows {
	return timedRows{log: log, instants: timeline.Instants(log, c.zone)}
}

// covered marks the rows that lie in any of the corrections.
func (c corrector) covered(rows timedRows, corrections []Correction) ([]bool, error) {
	marks := make([]bool, len(rows.instants))
	if len(marks) == 0 {
		return marks, nil
	}
	near := intervalOf(rows.instants)
	near = interval{near.first - widestOffset, near.last + widestOffset}
	byKey := make(map[string][]interval)
	for _, correction := range corrections {
		for _, span := range correction.Spans {
			during := interval{span.From.Instant(c.zone), span.To.Instant(c.zone)}
			if !during.overlaps(near) {
				continue
			}
			if c.guessed && (dependsOnZone(rows, span.From) || dependsOnZone(rows, span.To)) {
				return nil, errNoZone
			}
			for _, key := range correction.Channels {
				byKey[key] = append(byKey[key], during)
			}
		}
	}
	if len(byKey) == 0 {
		return marks, nil
	}
	byCode := make([]intervalSet, len(rows.log.Channels.Words))
	for code, name := range rows.log.Channels.Words {
		byCode[code] = unionOf(slices.Clone(byKey[timeline.ChannelKey(name)]))
	}
	for i, t := range rows.instants {
		marks[i] = byCode[rows.log.Channel[rows.first+i]].holds(t)
	}
	return marks, nil
}

// dependsOnZone reports whether some row lies before an edge in one zone and after it in another.
func dependsOnZone(rows timedRows, edge timeline.Stamp) bool {
	for i := range rows.instants {
		t := startOf(rows.log, rows.first+i)
		if isLocal(t) != isLocal(edge) && max(t.Nanos-edge.Nanos, edge.Nanos-t.Nanos) <= widestOffset {
			return true
		}
	}
	return false
}

// stampAt returns the time of a row that has that instant, as a Span keeps it.
func (c corrector) stampAt(rows timedRows, instant int64) timeline.Stamp {
	t := startOf(rows.log, rows.first+slices.Index(rows.instants, instant))
	if t.Instant(c.zone) == instant {
		return t
	}
	// Only an offset can say that it is the second pass of the hour that autumn repeats.
	return timeline.Stamp{Nanos: instant, Offset: timeline.Offset(time.Duration(t.Nanos - instant).Minutes())}
}

// correctingFile is one file of a correction.
type correctingFile struct {
	rows     timedRows
	rank     int64
	channels []string
	bulk     Span // from its first row to its last, strays aside
}

func (f correctingFile) over(span Span) Correction { return Correction{f.channels, []Span{span}} }

func (c corrector) filesOf(incoming timedRows, shares []FileRows) (files []correctingFile) {
	first := 0
	for _, share := range shares {
		rows := incoming.part(first, first+share.Rows)
		first += share.Rows
		if share.Rows > 0 {
			bulk := withoutStrays(rows.instants)
			span := Span{c.stampAt(rows, bulk.first), c.stampAt(rows, bulk.last)}
			files = append(files, correctingFile{rows, share.Rank, rows.channelKeys(), span})
		}
	}
	return files
}

// settle returns the bounds as they are to be remembered.
func (c corrector) settle(given Bounds, stored, incoming timedRows) Bounds {
	for _, bound := range []*timeline.Stamp{&given.From, &given.To} {
		if c.guessed && isLocal(*bound) && incoming.log.Offset[0] != timeline.NoOffset {
			bound.Offset = 0 // with no zone, the household's days are those of UTC
		}
	}
	// Time that is not yet over must stay open to the rows that are still to come.
	if given.To.Nanos > time.Now().UnixNano()-widestOffset {
		rows := incoming
		if len(stored.instants) > 0 && slices.Max(stored.instants) > slices.Max(incoming.instants) {
			rows = stored
		}
		if latest := slices.Max(rows.instants); latest < given.To.Instant(c.zone) {
			given.To = c.stampAt(rows, latest)
		}
	}
	return given
}

// exclusions is what corrections keep out of an archive.
type exclusions struct {
	replaced    []bool // stored rows that this correction stands in for
	outranked   []bool // incoming rows that a file of a higher rank stands in for
	corrected   []bool // incoming rows that an earlier correction stands in for
	strays      int
	corrections []Correction // the new ones
}

// exclude applies the addition's own correction, if it is one, and those made earlier.
func (c corrector) exclude(stored *timeline.Log, a Addition, earlier []Correction) (e exclusions, err error) {
	incoming := c.timed(a.Rows)
	if a.Replace == nil || a.Rows.Len() == 0 {
		e.corrected, err = c.covered(incoming, earlier)
		return e, err
	}
	old := c.timed(stored)
	bounds := c.settle(*a.Replace, old, incoming)
	files := c.filesOf(incoming, a.Files)
	for _, f := range files {
		span := Span{cmp.Or(bounds.From, f.bulk.From), cmp.Or(bounds.To, f.bulk.To)}
		if span.From.Instant(c.zone) <= span.To.Instant(c.zone) {
			e.corrections = append(e.corrections, f.over(span))
		}
		outranked, err := c.outranked(f, files)
		if err != nil {
			return e, err
		}
		e.outranked = append(e.outranked, outranked...)
	}
	if e.replaced, err = c.covered(old, e.corrections); err != nil {
		return e, err
	}

	// A row that lies outside the correction is like that of any other file.
	inside, err := c.covered(incoming, e.corrections)
	if err != nil {
		return e, err
	}
	if bounds == (Bounds{}) {
		e.strays = len(inside) - countMarked(inside)
	}
	if !slices.Contains(inside, false) {
		return e, nil
	}
	if e.corrected, err = c.covered(incoming, earlier); err != nil {
		return e, err
	}
	for row := range inside {
		e.corrected[row] = e.corrected[row] && !inside[row]
	}
	return e, nil
}

// outranked marks the rows of f that files of a higher rank stand in for. Bounds play no part: they
// would let the latest of some daily files remove all the others.
func (c corrector) outranked(f correctingFile, files []correctingFile) ([]bool, error) {
	var higher []Correction
	for _, other := range files {
		if other.rank > f.rank {
			higher = append(higher, other.over(other.bulk))
		}
	}
	return c.covered(f.rows, higher)
}

// checkRemoval refuses a correction that removes far more than it brings, unless its time was given.
func checkRemoval(given Bounds, brought, removed int) error {
	bounded := given.From != (timeline.Stamp{}) && given.To != (timeline.Stamp{})
	if bounded || removed <= max(freeRemovals, removalsPerRow*brought) {
		return nil
	}
	return fmt.Errorf("--replace would remove %s stored events for only %s: if that is meant, give the time to replace with --from and --to",
		humanize.Comma(int64(removed)), humanize.Comma(int64(brought)))
}
