package timeline

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// addDays adds, for each of 60 days, the values that say returns, a minute apart from 07:00.
func addDays(log *Log, channel string, say func(day int) []string) *Log {
	for d := range 60 {
		for i, value := range say(d) {
			at := int64((firstDate + Date(d)).Midnight()) + int64(7*3600+60*i)
			log.Append(Event{Time: Stamp{Nanos: at * second}, Channel: channel, Value: value})
		}
	}
	return log
}

func usedOn(days func(int) bool) func(int) []string {
	return func(d int) []string {
		if days(d) {
			return []string{"on", "off"}
		}
		return nil
	}
}

// except is a channel that is used daily, but says something else from day 20 to day 29.
func except(first, rest []string) func(int) []string {
	return func(d int) []string {
		switch {
		case d == 20:
			return first
		case d > 20 && d < 30:
			return rest
		case d == 30:
			return []string{"off", "on", "off"}
		}
		return []string{"on", "off"}
	}
}

func coveredDays(c *Channel) (days [][2]int) {
	for _, s := range c.Covered {
		days = append(days, [2]int{int(s.From - firstDate), int(s.To - firstDate)})
	}
	return days
}

func TestCoverage(t *testing.T) {
	for name, tc := range map[string]struct {
		say  func(int) []string
		want [][2]int
	}{
		"installed late":      {usedOn(func(d int) bool { return d >= 10 }), [][2]int{{10, 59}}},
		"died":                {usedOn(func(d int) bool { return d < 50 }), [][2]int{{0, 49}}},
		"dead for a while":    {except(nil, nil), [][2]int{{0, 19}, {30, 59}}},
		"skipped two days":    {usedOn(func(d int) bool { return d != 20 && d != 21 }), [][2]int{{0, 59}}},
		"used once a week":    {usedOn(func(d int) bool { return d%7 == 0 }), [][2]int{{0, 59}}},
		"unavailable":         {except([]string{"unavailable"}, []string{"unavailable"}), [][2]int{{0, 19}, {30, 59}}},
		"stuck on":            {except([]string{"on"}, nil), [][2]int{{0, 20}, {30, 59}}},
		"stuck and repeating": {except([]string{"on"}, []string{"on"}), [][2]int{{0, 20}, {30, 59}}},
	} {
		log := addDays(addDays(&Log{}, "hall", usedOn(func(int) bool { return true })), "door", tc.say)
		if diff := cmp.Diff(tc.want, coveredDays(inUTC(log).Channel("door"))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSilentHouseholdHasNoData(t *testing.T) {
	c := inUTC(addDays(&Log{}, "door", usedOn(func(d int) bool { return d != 20 }))).Channel("door")
	if diff := cmp.Diff([][2]int{{0, 19}, {21, 59}}, coveredDays(c)); diff != "" || c.Covers(firstDate+20) || !c.Covers(firstDate+21) {
		t.Error(diff)
	}
	if want := 24*time.Hour - time.Minute; c.UsualSilence != want {
		t.Errorf("the usual silence is %v, want %v", c.UsualSilence, want)
	}
}

func TestOutageWrittenAsZerosIsNoData(t *testing.T) {
	meter := func(idle, burst float64) func(int) float64 {
		return func(minute int) float64 {
			switch d := minute / 1440; {
			case d >= 5 && d < 12:
				return 0
			case minute%1440 == 420 && d != 14:
				return burst
			}
			return idle
		}
	}
	log := addMeter(addMeter(&Log{}, "mains", 20, meter(120, 2600)), "kettle", 20, meter(0, 2500))
	home := Resolve(log, time.UTC, time.UTC, Settings{Channel: []string{"kettle"}})
	if diff := cmp.Diff([][2]int{{0, 4}, {12, 19}}, coveredDays(&home.Channels[0])); diff != "" || len(home.Channels) != 1 {
		t.Error(diff)
	}
}

func TestOneLongUseDoesNotMakeZeroAnOutage(t *testing.T) {
	log := addMeter(&Log{}, "microwave", 20, func(minute int) float64 {
		if doorLeftOpen := minute/1440/2 == 1; doorLeftOpen || minute%2880 == 420 {
			return 45
		}
		return 0
	})
	if c := inUTC(log).Channels[0]; !c.Covers(firstDate+1) || !c.Covers(firstDate+11) {
		t.Errorf("days without a use have no data: %v", coveredDays(&c))
	}
}
