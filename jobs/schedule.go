package jobs

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is a cron expression in a zone.
//
// It is worked out on the wall clock, and each wall-clock time then becomes one instant. So a time
// that daylight saving skips still comes, an hour off, and one that it repeats comes once.
type Schedule struct {
	text string
	wall cron.Schedule
	zone *time.Location
}

// ParseSchedule reads five fields (six with seconds first), or a word such as @daily or @every 6h.
func ParseSchedule(text string, zone *time.Location) (Schedule, error) {
	if strings.Contains(text, "TZ=") {
		return Schedule{}, errors.New("give the zone with --cron-zone")
	}
	fields := cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
	wall, err := cron.NewParser(fields).Parse(strings.TrimSpace(text))
	if err != nil {
		return Schedule{}, fmt.Errorf("%q is not a schedule such as \"30 2 * * *\": %w", text, err)
	}
	if interval, ok := wall.(cron.ConstantDelaySchedule); ok {
		wall = multiples(interval.Delay)
	}
	if wall.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Schedule{}, fmt.Errorf("%q never comes", text)
	}
	return Schedule{text, wall, zone}, nil
}

// multiples is @every counted from a fixed time, so that all replicas agree.
type multiples time.Duration

func (m multiples) Next(t time.Time) time.Time {
	return t.Truncate(time.Duration(m)).Add(time.Duration(m))
}

// Around returns the latest time that was due at now, and the next one.
func (s Schedule) Around(now time.Time) (latest, next time.Time) {
	_, offset := now.In(s.zone).Zone()
	reading := now.UTC().Add(time.Duration(offset) * time.Second)
	for back := time.Second; latest.IsZero() && back < 20*365*day; back *= 4 {
		for t := s.wall.Next(reading.Add(-back)); !t.IsZero(); t = s.wall.Next(t) {
			if next = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, s.zone); next.After(now) {
				break
			}
			if next.After(latest) {
				latest = next
			}
		}
	}
	return latest, next
}
