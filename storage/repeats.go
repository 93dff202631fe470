package storage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hearth/hearth/kernels/timeline"
)

// repeatFinder finds the rows that several sources have. The first source is the archive, and each
// file is another. Rows are numbered through all of them, in that order.
type repeatFinder struct {
	stored, incoming *timeline.Log
	ends             []int32  // for each source, the number after its last row
	channels         []uint32 // for each of incoming's channels, a code that compares with stored's
	shared           []int32  // the rows in time that several sources span, by time

	together, held, heldByValue, givenByValue []int32 // scratch
}

func newRepeatFinder(stored, incoming *timeline.Log, files []FileRows) *repeatFinder {
	f := &repeatFinder{stored: stored, incoming: incoming, ends: []int32{int32(stored.Len())}}
	sources := [][]int64{stored.Time}
	rest := incoming.Time
	for _, file := range files {
		sources = append(sources, rest[:file.Rows])
		rest = rest[file.Rows:]
		f.ends = append(f.ends, f.ends[len(f.ends)-1]+int32(file.Rows))
	}
	var spanned []interval
	for _, times := range sources {
		if len(times) > 0 {
			spanned = append(spanned, intervalOf(times))
		}
	}
	overlap := overlapOf(spanned)
	if len(overlap) == 0 {
		return f
	}
	f.shared = f.byTime(sources, 0, overlap)
	names := timeline.Dictionary{Words: slices.Clone(stored.Channels.Words)}
	for _, name := range incoming.Channels.Words {
		f.channels = append(f.channels, names.Code(name))
	}
	return f
}

func (f *repeatFinder) locate(row int32) (*timeline.Log, int) {
	if row < f.ends[0] {
		return f.stored, int(row)
	}
	return f.incoming, int(row - f.ends[0])
}

func (f *repeatFinder) timeOf(row int32) int64 {
	log, i := f.locate(row)
	return log.Time[i]
}

func (f *repeatFinder) channelOf(row int32) uint32 {
	if row < f.ends[0] {
		return uint32(f.stored.Channel[row])
	}
	return f.channels[f.incoming.Channel[row-f.ends[0]]]
}

// byTime returns the rows of some sources that lie in overlap, the first of whose rows has the
// number first. Sources are mostly in order already, so it sorts each alone and merges them.
func (f *repeatFinder) byTime(sources [][]int64, first int32, overlap intervalSet) (rows []int32) {
	if len(sources) == 1 {
		times := sources[0]
		rows = make([]int32, 0, len(times))
		for i, t := range times {
			if overlap.holds(t) {
				rows = append(rows, first+int32(i))
			}
		}
		if !slices.IsSorted(times) {
			slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(times[a-first], times[b-first]) })
		}
		return rows
	}
	half, middle := len(sources)/2, first
	for _, times := range sources[:half] {
		middle += int32(len(times))
	}
	left, right := f.byTime(sources[:half], first, overlap), f.byTime(sources[half:], middle, overlap)
	rows = make([]int32, 0, len(left)+len(right))
	for len(left) > 0 && len(right) > 0 {
		if f.timeOf(left[0]) <= f.timeOf(right[0]) {
			rows, left = append(rows, left[0]), left[1:]
		} else {
			rows, right = append(rows, right[0]), right[1:]
		}
	}
	return append(append(rows, left...), right...)
}

// dropRepeats adds marks to dropped, so that each row stays as often as the source that has it most
// often: on, off and on again within one second is not a repeat. It returns how many rows of each
// file no earlier source has. Rows that are marked already take no part.
func (f *repeatFinder) dropRepeats(dropped []bool) (newByFile []int) {
	newByFile = make([]int, len(f.ends)-1)
	for file := range newByFile {
		marks := dropped[f.ends[file]:f.ends[file+1]]
		newByFile[file] = len(marks) - countMarked(marks)
	}
	for rest := f.shared; len(rest) > 0; {
		at, n := f.timeOf(rest[0]), 1
		for n < len(rest) && f.timeOf(rest[n]) == at {
			n++
		}
		f.settleTime(rest[:n], dropped, newByFile)
		rest = rest[n:]
	}
	return newByFile
}

// settleTime drops the repeats among the rows of one time.
func (f *repeatFinder) settleTime(all []int32, dropped []bool, newByFile []int) {
	rows := f.together[:0]
	for _, row := range all {
		if !dropped[row] {
			rows = append(rows, row)
		}
	}
	f.together = rows
	if len(rows) == 2 { // nearly always, and worth sparing the general way
		first, second := min(rows[0], rows[1]), max(rows[0], rows[1])
		source := f.sourceOf(second)
		if first < f.start(source) && f.same(first, second) {
			dropped[second] = true
			newByFile[source-1]--
		}
		return
	}
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(f.compareSeries(a, b), cmp.Compare(a, b)) })
	for len(rows) > 1 {
		n := 1
		for n < len(rows) && f.compareSeries(rows[0], rows[n]) == 0 {
			n++
		}
		f.settleMoment(rows[:n], dropped, newByFile)
		rows = rows[n:]
	}
}

func (f *repeatFinder) sourceOf(row int32) int {
	source, _ := slices.BinarySearch(f.ends, row+1)
	return source
}

// start returns the number of a source's first row.
func (f *repeatFinder) start(source int) int32 {
	if source == 0 {
		return 0
	}
	return f.ends[source-1]
}

// same reports whether two rows of one time are alike in all else.
func (f *repeatFinder) same(a, b int32) bool {
	logA, i := f.locate(a)
	logB, j := f.locate(b)
	return f.channelOf(a) == f.channelOf(b) && logA.Offset[i] == logB.Offset[j] && endOf(logA, i) == endOf(logB, j) &&
		logA.Values.Words[logA.Value[i]] == logB.Values.Words[logB.Value[j]]
}

// settleMoment drops the repeats among the rows that one channel has at one time. Their order
// decides the state that follows, and a file may begin or end among them. So a later source's rows
// stay, in its order, unless it only has some of those before it.
func (f *repeatFinder) settleMoment(rows []int32, dropped []bool, newByFile []int) {
	held := f.held[:0]
	for len(rows) > 0 {
		source := f.sourceOf(rows[0])
		n, _ := slices.BinarySearch(rows, f.ends[source])
		given := rows[:n]
		rows = rows[n:]
		if len(held) == 0 {
			held = append(held, given...)
			continue
		}
		repeated := held
		same := slices.EqualFunc(held, given, f.same)
		if !same {
			repeated = f.repeatedIn(held, given)
		}
		newByFile[source-1] -= len(repeated)
		if same || len(repeated) == len(given) && len(given) < len(held) {
			markRows(dropped, given)
		} else {
			markRows(dropped, repeated)
			held = slices.DeleteFunc(held, func(row int32) bool { return dropped[row] })
			held = append(held, given...)
		}
	}
	f.held = held
}

func markRows(marks []bool, rows []int32) {
	for _, row := range rows {
		marks[row] = true
	}
}

// repeatedIn returns the held rows that are among the given ones, each of which pairs with one at most.
func (f *repeatFinder) repeatedIn(held, given []int32) []int32 {
	f.heldByValue = append(f.heldByValue[:0], held...)
	f.givenByValue = append(f.givenByValue[:0], given...)
	held, given = f.heldByValue, f.givenByValue
	slices.SortStableFunc(held, f.compareValues)
	slices.SortFunc(given, f.compareValues)
	repeated := held[:0]
	for len(held) > 0 && len(given) > 0 {
		switch order := f.compareValues(held[0], given[0]); {
		case order < 0:
			held = held[1:]
		case order > 0:
			given = given[1:]
		default:
			repeated = append(repeated, held[0])
			held, given = held[1:], given[1:]
		}
	}
	return repeated
}

// compareSeries orders rows of one time by their channel and the offset that they were written with.
func (f *repeatFinder) compareSeries(a, b int32) int {
	logA, i := f.locate(a)
	logB, j := f.locate(b)
	return cmp.Or(cmp.Compare(f.channelOf(a), f.channelOf(b)), cmp.Compare(logA.Offset[i], logB.Offset[j]))
}

// compareValues orders rows of one time and channel by all else that they say.
func (f *repeatFinder) compareValues(a, b int32) int {
	logA, i := f.locate(a)
	logB, j := f.locate(b)
	endA, endB := endOf(logA, i), endOf(logB, j)
	return cmp.Or(
		strings.Compare(logA.Values.Words[logA.Value[i]], logB.Values.Words[logB.Value[j]]),
		cmp.Compare(endA.Nanos, endB.Nanos),
		cmp.Compare(endA.Offset, endB.Offset),
	)
}
