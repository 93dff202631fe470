package analysis

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/hearth/hearth/kernels/timeline"
	"github.com/hearth/hearth/storage/zones"
)

// Resolve applies zones, kinds and thresholds to a log. What is stored for the household wins
// over the log's own zone, and that over the given settings.
func Resolve(log *timeline.Log, given, stored timeline.Settings) (*timeline.Home, error) {
	s := given
	if !stored.IsZero() {
		s = overlay(given, stored)
	}
	zone, written, err := zonesOf(log, given, stored)
	if err != nil {
		return nil, err
	}
	home := timeline.Resolve(log, cmp.Or(zone, written), written, s)
	home.ZoneAssumed = zone == nil && written == time.UTC
	return home, nil
}

// zonesOf returns the household's zone, or nil if nothing says what it is, and the zone of times
// that were written without an offset.
func zonesOf(log *timeline.Log, given, stored timeline.Settings) (zone, written *time.Location, err error) {
	if name := cmp.Or(stored.Timezone, log.Zone, given.Timezone); name == "" {
		zone = timeline.CarriedZone(log)
	} else if zone, err = zones.Load(name); err != nil {
		return nil, nil, err
	}
	written = cmp.Or(zone, time.UTC)
	if name := cmp.Or(stored.InputTimezone, given.InputTimezone); name != "" {
		written, err = zones.Load(name)
	}
	return zone, written, err
}

// History returns a log's rows in time order, and the zone in which its days are cut.
func History(log *timeline.Log, given timeline.Settings) (*timeline.History, *time.Location, error) {
	zone, written, err := zonesOf(log, given, timeline.Settings{})
	if err != nil {
		return nil, nil, err
	}
	return timeline.NewHistory(log, written), cmp.Or(zone, written), nil
}

// CoveredDays returns how many days an artifact covers at most.
func (s Settings) CoveredDays() int { return cmp.Or(s.Days, defaultDays) }

// Window returns the days that the settings cover in a home as of now.
func (s Settings) Window(home *timeline.Home, now time.Time) timeline.Window {
	return home.Window(s.CoveredDays(), cmp.Or(s.Until, math.MaxInt32), now)
}

// Mine runs the chosen analyses on a home as of now, and returns an artifact for each.
func Mine(home *timeline.Home, s Settings, now time.Time) ([]*Artifact, error) {
	return MineAfter(new(Memory), home, s, now)
}

// MineAfter is Mine for a home that has been mined before. It replaces the memory with tonight's.
func MineAfter(memory *Memory, home *timeline.Home, s Settings, now time.Time) ([]*Artifact, error) {
	window := s.Window(home, now)
	header := Header{
		Schema: Schema, Household: home.Name, Timezone: home.Zone.String(),
		From: window.From, To: window.To, Input: make([]Source, len(home.Channels)),
	}
	if home.ZoneAssumed {
		header.Notes = append(header.Notes, "No time zone is set, so times are as written, or UTC. Set one with --timezone, such as Europe/London.")
	}
	for i, c := range home.Channels {
		header.Input[i] = Source{c.Name, c.Kind, c.Threshold, c.Rows, len(c.Uses)}
	}
	var artifacts []*Artifact
	for _, name := range s.Chosen() {
		a, err := lookup(name)
		if err != nil {
			return nil, err
		}
		result, err := a.mine(home, window, s.Tuning, memory)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		header.Analysis = name
		artifacts = append(artifacts, &Artifact{header, result})
	}
	return artifacts, nil
}

// latestDayStart is the latest hour at which a routine's day can start, and so end.
const latestDayStart = 5

// StaleAt returns the time from which Mine would cover other days with the same events, because
// a day that was not over at now has ended. It is zero if that never happens.
func StaleAt(home *timeline.Home, s Settings, now time.Time) time.Time {
	last := min(home.Heard.To, cmp.Or(s.Until, math.MaxInt32))
	for date := timeline.DateOf(now.In(home.Zone)); date <= last+1; date++ {
		for hour := range latestDayStart + 1 {
			if at := time.Date(1970, 1, 1+int(date), hour, 0, 0, 0, home.Zone); at.After(now) {
				return at
			}
		}
	}
	return time.Time{}
}
