package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Correction is the time in which some channels' rows were replaced. Only another correction can
// add rows there, so it does not matter whether the wrong rows arrive before it, after it or both.
type Correction struct {
	Channels []string `json:"channels"` // as timeline.ChannelKey spells them, sorted
	Spans    []Span   `json:"spans"`
}

// Span is a stretch of time, both ends included. They are kept as they were written, like the
// rows' times, so that they move with those rows if the household's zone is corrected.
type Span struct{ From, To timeline.Stamp }

const clockLayout = "2006-01-02T15:04:05.999999999"

// MarshalText writes the span as an ISO 8601 interval.
func (s Span) MarshalText() ([]byte, error) {
	return []byte(formatStamp(s.From) + "/" + formatStamp(s.To)), nil
}

// UnmarshalText undoes MarshalText.
func (s *Span) UnmarshalText(text []byte) (err error) {
	from, to, _ := strings.Cut(string(text), "/")
	if s.From, err = parseStamp(from); err != nil {
		return err
	}
	s.To, err = parseStamp(to)
	return err
}

func formatStamp(t timeline.Stamp) string {
	if t.Offset == timeline.NoOffset {
		return time.Unix(0, t.Nanos).UTC().Format(clockLayout)
	}
	return time.Unix(0, t.Nanos).In(time.FixedZone("", 60*int(t.Offset))).Format(time.RFC3339Nano)
}

func parseStamp(text string) (timeline.Stamp, error) {
	if t, err := time.Parse(clockLayout, text); err == nil {
		return timeline.Stamp{Nanos: t.UnixNano(), Offset: timeline.NoOffset}, nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return timeline.Stamp{}, fmt.Errorf("a correction's time: %w", err)
	}
	_, seconds := t.Zone()
	return timeline.Stamp{Nanos: t.UnixNano(), Offset: timeline.Offset(seconds / 60)}, nil
}

func isLocal(t timeline.Stamp) bool { return t.Offset == timeline.NoOffset }

// joins reports whether next, which starts no earlier, leaves no gap after s in any zone.
func (s Span) joins(next Span) bool {
	local := isLocal(s.From)
	alike := isLocal(s.To) == local && isLocal(next.From) == local && isLocal(next.To) == local
	return s == next || alike && next.From.Nanos <= s.To.Nanos+1
}

// addCorrection remembers a correction, and reports whether any of it was new. Spans that touch
// are joined, which keeps the state small for a household that is corrected again and again.
func (st *State) addCorrection(c Correction) (isNew bool) {
	i := slices.IndexFunc(st.Corrections, func(old Correction) bool { return slices.Equal(old.Channels, c.Channels) })
	if i < 0 {
		st.Corrections = append(st.Corrections, c)
		return true
	}
	known := &st.Corrections[i]
	all := slices.Concat(known.Spans, c.Spans)
	slices.SortStableFunc(all, func(a, b Span) int { return cmp.Compare(a.From.Nanos, b.From.Nanos) })
	joined := all[:1]
	for _, next := range all[1:] {
		last := &joined[len(joined)-1]
		if !last.joins(next) {
			joined = append(joined, next)
		} else if next.To.Nanos > last.To.Nanos {
			last.To = next.To
		}
	}
	isNew = !slices.Equal(joined, known.Spans)
	known.Spans = joined
	return isNew
}
