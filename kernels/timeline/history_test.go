package timeline

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestAHistoryGivesTheRowsBeforeATime(t *testing.T) {
	history := NewHistory(logOf(t, "03-09 07:00:00|c", "03-01 07:00:00|a", "03-03 07:00:00|b", "03-04 07:00:00|a"), time.UTC)
	for _, c := range []struct {
		until  string
		length time.Duration
		want   []string
	}{
		{"03-01 07:00:00", time.Hour, nil},
		{"03-09 07:00:00", 240 * time.Hour, []string{"a", "b", "a"}},
		{"03-09 07:00:00", 24 * time.Hour, []string{"b", "a"}}, // from the last row, however long ago that was
		{"03-10 00:00:00", time.Hour, []string{"c"}},
	} {
		log := history.Before(Instant(stampOf(t, c.until).Nanos), c.length)
		var got []string
		for row := range log.Len() {
			got = append(got, log.Event(row).Value)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || len(log.Values.Words) > len(got) {
			t.Errorf("before %s, with the values %q:\n%s", c.until, log.Values.Words, diff)
		}
	}
}
