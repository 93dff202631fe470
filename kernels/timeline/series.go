package timeline

import (
	"cmp"
	"slices"
)

// series is one channel's rows in time order, each once. Its columns may be the log's own, so
// they are never written.
type series struct {
	at, end  []int64 // end is nil if no row is an interval
	value    []uint32
	meanings []meaning // of the log's values
	words    []string
}

func (s *series) meaning(i int) meaning { return s.meanings[s.value[i]] }

func (s *series) endOf(i int) int64 {
	if s.end == nil {
		return 0
	}
	return s.end[i]
}

// splitByChannel returns a series for each of the log's channel codes. The spellings of one
// channel all go to the code of the commonest, and leave the others empty.
func splitByChannel(log *Log, times, ends []int64, ignore []string) []series {
	all := series{times, ends, log.Value, meaningsOf(log.Values.Words, ignore), log.Values.Words}
	if len(log.Channels.Words) == 1 && len(ignore) == 0 && strictlyRising(times) {
		return []series{all}
	}
	counts := make([]int, len(log.Channels.Words))
	for _, c := range log.Channel {
		counts[c]++
	}
	into := mergeSpellings(log.Channels.Words, counts)
	rows, free := make([][]int32, len(counts)), make([]int32, log.Len())
	for c, n := range counts {
		rows[c], free = free[:0:n], free[n:]
	}
	for i, c := range log.Channel {
		if c = into[c]; all.meaning(i).class != ignored {
			rows[c] = append(rows[c], int32(i))
		}
	}
	split := make([]series, len(rows))
	for c := range rows {
		split[c] = all.pick(all.distinct(all.inOrder(rows[c])))
	}
	return split
}

// mergeSpellings returns for each channel name the code of its commonest spelling, and moves its
// count of rows there.
func mergeSpellings(names []string, counts []int) []uint16 {
	keys, commonest := make([]string, len(names)), make(map[string]int, len(names))
	for c, name := range names {
		keys[c] = spellingKey(name)
		best, known := commonest[keys[c]]
		if !known || counts[c] > counts[best] || counts[c] == counts[best] && name > names[best] {
			commonest[keys[c]] = c
		}
	}
	into := make([]uint16, len(names))
	for c := range names {
		best := commonest[keys[c]]
		if into[c] = uint16(best); best != c {
			counts[best], counts[c] = counts[best]+counts[c], 0
		}
	}
	return into
}

func strictlyRising(times []int64) bool {
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] {
			return false
		}
	}
	return true
}

// inOrder sorts rows by time. Rows with the same time keep their source order.
func (s *series) inOrder(rows []int32) []int32 {
	for i := 1; i < len(rows); i++ {
		if s.at[rows[i]] < s.at[rows[i-1]] {
			slices.SortFunc(rows, func(a, b int32) int {
				if s.at[a] != s.at[b] {
					return cmp.Compare(s.at[a], s.at[b])
				}
				return int(a - b)
			})
			break
		}
	}
	return rows
}

// distinct drops repeats of a row. The last copy stays, so the state after that instant is the
// one that the source ended on.
func (s *series) distinct(rows []int32) []int32 {
	type key struct {
		value uint32
		end   int64
	}
	keyOf := func(row int32) key { return key{s.meaning(int(row)).same, s.endOf(int(row))} }
	kept := rows[:0]
	var to int
	for from := 0; from < len(rows); from = to {
		for to = from + 1; to < len(rows) && s.at[rows[to]] == s.at[rows[from]]; {
			to++
		}
		if to == from+1 {
			kept = append(kept, rows[from])
			continue
		}
		last := map[key]int32{}
		for _, row := range rows[from:to] {
			last[keyOf(row)] = row
		}
		for _, row := range rows[from:to] {
			if last[keyOf(row)] == row {
				kept = append(kept, row)
			}
		}
	}
	return kept
}

func (s *series) pick(rows []int32) series {
	picked := *s
	picked.at, picked.value, picked.end = gather(s.at, rows), gather(s.value, rows), nil
	if s.end != nil && slices.ContainsFunc(rows, func(row int32) bool { return s.end[row] != 0 }) {
		picked.end = gather(s.end, rows)
	}
	return picked
}

func gather[T uint16 | uint32 | int64 | Offset](column []T, rows []int32) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

// census counts a series's rows by class.
type census struct {
	rows     [classes]int
	numbers  int  // rows written as numbers, 0 and 1 among them
	subjects bool // they speak of several things, as "door_open" and "window_open" do
}

func (s *series) census() (c census) {
	var subject uint32
	for _, code := range s.value {
		m := &s.meanings[code]
		c.rows[m.class]++
		if m.number == m.number {
			c.numbers++
		} else if m.subject != 0 {
			c.subjects, subject = c.subjects || subject != 0 && subject != m.subject, m.subject
		}
	}
	return c
}

func (c census) observed() int { return c.rows[on] + c.rows[off] + c.rows[numeric] + c.rows[text] }

// tiles reports whether the intervals follow each other with next to no gaps, as a meter's
// half-hours do, whether they end at 00:30 or at 00:29. Such rows are samples rather than uses.
func (s *series) tiles() bool {
	joined := 0
	for i := 1; i < len(s.end); i++ {
		if s.at[i]-s.end[i-1] <= minute {
			joined++
		}
	}
	return joined > 0 && 10*joined >= 9*(len(s.end)-1)
}
